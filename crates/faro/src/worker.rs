//! One thread's memory, and the way of a function from its source to its fragment.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use faro_asm::{Assembler, Definitions, Footprint};
use faro_codegen::{Destination, Observer, PassSet, State};
use faro_dag::{Goal, Refusal};
use faro_dwarf::Recorder;
use faro_ir::{Function, Result};
use faro_isa::Feature;
use faro_mc::{DebugInfoSink, Finished, Fragment};
use faro_x86::Subtarget;
use rustc_hash::FxHashMap;

use crate::findings::Findings;
use crate::inspect::{self, Inspector};
use crate::session::{Job, Session};
use crate::target::{self, Request};
use crate::workspace::Workspace;
use crate::{Contraction, Error, Severity, attributes, forbidden, refusals, stack};

/// What one job gives.
#[derive(Default)]
pub struct Outcome {
    /// `None` if the findings have an error.
    pub fragment: Option<Finished>,
    pub findings: Findings,
    /// `None` if it has no assembly.
    pub footprint: Option<Box<Footprint>>,
}

pub struct Worker<'a, 'i> {
    session: &'a Session<'a, 'i>,
    buffers: faro_reader::Buffers,
    backend: Backend<'a>,
}

struct Backend<'a> {
    subtargets: FxHashMap<Request<'a>, Subtarget>,
    scratch: faro_lower::Scratch,
    debug_scratch: faro_dwarf::Scratch,
    workspace: Box<Workspace>,
    fragment: Fragment<'a>,
}

impl<'a, 'i> Worker<'a, 'i> {
    pub fn new(session: &'a Session<'a, 'i>) -> Self {
        let mut workspace = Workspace::take();
        workspace.compiler.disabled =
            PassSet::of(&session.options.disabled_passes).expect("the names were checked");
        let backend = Backend {
            subtargets: FxHashMap::default(),
            scratch: faro_lower::Scratch::default(),
            debug_scratch: faro_dwarf::Scratch::default(),
            workspace,
            fragment: Fragment::new(session.globals.symbols(), session.format),
        };
        Worker { session, buffers: faro_reader::Buffers::default(), backend }
    }

    /// Leaves what can be reused to this thread's next module.
    pub fn retire(self, input_bytes: usize) {
        self.backend.workspace.put_back(input_bytes);
    }

    /// `earlier` is what the assembly of the jobs before defines, if that is known. Fails only for a
    /// bug in faro.
    pub fn run(
        &mut self,
        job: Job,
        earlier: Option<Arc<Definitions>>,
        inspector: &mut Inspector,
    ) -> Result<Outcome, Error> {
        let session = self.session;
        let function = if let Job::Function(id, _) = job { Some(id.0) } else { None };
        let mut assembler = Assembler::new(session.include_folders.clone(), function, earlier);
        let subject = || match job {
            Job::Function(id, _) => {
                format!("@{}", session.reader.module().global(id).name.escape_ascii())
            }
            Job::ModuleAssembly | Job::Data => inspect::whole_module(),
        };
        let outcome =
            inspector.guard(subject, |inspector| Ok(self.work(job, &mut assembler, inspector)));
        // A job that stopped halfway may have left any state behind.
        if !outcome.as_ref().is_ok_and(|outcome| outcome.fragment.is_some()) {
            *self = Worker::new(session);
        }
        outcome.map(|outcome| Outcome { footprint: assembler.into_footprint(), ..outcome })
    }

    fn work(&mut self, job: Job, assembler: &mut Assembler, inspector: &mut Inspector) -> Outcome {
        let (module, mut findings) = (self.session.reader.module(), Findings::default());
        let place = |error: faro_ir::Error| match job {
            Job::Function(id, _) => {
                error.or_at(module.global(id).position).in_function(&module.global(id).name)
            }
            Job::ModuleAssembly => error.or_at(module.asm_position),
            Job::Data => error,
        };
        let finished = match self.write(job, assembler, inspector, &mut findings) {
            Ok(()) if findings.has_errors() => Ok(None),
            written => written.and_then(|()| finish(&mut self.backend.fragment)).map(Some),
        };
        let fragment = finished.unwrap_or_else(|error| {
            findings.error(place(error));
            None
        });
        Outcome { fragment, findings, footprint: None }
    }

    /// A fault after which more can be found goes to `findings`, and any other is returned.
    fn write(
        &mut self,
        job: Job,
        assembler: &mut Assembler,
        inspector: &mut Inspector,
        findings: &mut Findings,
    ) -> Result<()> {
        let (session, fragment) = (self.session, &mut self.backend.fragment);
        let module = session.reader.module();
        // The numbers of functions stay below this.
        let spare_number = module.globals.len() as u32;
        match job {
            Job::Function(id, number) => {
                inspector.start(inspect::READ);
                fragment.begin(number);
                let mut function = session.reader.function(id, &mut self.buffers)?;
                if faro_module::is_emitted(function.symbol) {
                    if attributes::goal(&function, session) != Goal::QuickCompile {
                        inspector.start(inspect::PROMOTE);
                        function = session.reader.promote(id, &mut self.buffers)?;
                    }
                    self.backend.compile(session, &function, assembler, inspector, findings)?;
                }
            }
            Job::ModuleAssembly => {
                inspector.start(inspect::GLOBALS);
                fragment.begin(spare_number);
                assembler
                    .module(fragment, &module.asm, session.options.syntax.in_stream())
                    .map_err(|error| faro_ir::Error::unplaced(error.to_string()))?;
            }
            Job::Data => {
                inspector.start(inspect::GLOBALS);
                fragment.begin(spare_number + 1);
                session.globals.write_data(fragment, &mut |error| findings.error(error));
            }
        }
        Ok(())
    }
}

pub fn finish(fragment: &mut Fragment) -> Result<Finished> {
    fragment.finish().map_err(|error| faro_ir::Error::unplaced(error.to_string()))
}

impl<'a> Backend<'a> {
    fn compile(
        &mut self,
        session: &Session<'a, '_>,
        function: &Function,
        assembler: &mut Assembler,
        inspector: &mut Inspector,
        findings: &mut Findings,
    ) -> Result<()> {
        inspector.start(inspect::LOWER);
        let refuse = |findings: &mut Findings, refusals: Vec<Refusal>| {
            for refusal in refusals {
                findings.add_in(function, Severity::Error, refusal);
            }
        };
        refuse(findings, refusals::of_function(function));
        let mut settings = attributes::settings(function, session)?;
        let request = target::request(session.reader.module().scope(), function.header.attrs);
        let subtarget = &*match self.subtargets.entry(request) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(session.machine.subtarget(request)?),
        };
        let contraction = if subtarget.has(Feature::FMA) {
            session.options.contraction
        } else {
            Contraction::Off
        };
        let mut recorder = match session.debug {
            Some(info) => Recorder::new(info, function, &mut self.debug_scratch)?,
            None => None,
        };
        let options = faro_lower::Options {
            goal: settings.goal,
            fuses_multiply_add: contraction != Contraction::Off,
            contracts_everywhere: contraction == Contraction::Fast,
            debug_uses: recorder.as_ref().map_or(&[], Recorder::uses),
        };
        let lowered = faro_lower::lower(
            function,
            &session.linking,
            options,
            subtarget,
            &mut self.scratch,
            &mut self.workspace.dag,
        );
        if let Err(refusals) = lowered {
            refuse(findings, refusals);
            return Ok(());
        }
        if let Some(profile) = &session.profile {
            settings.entry.temperature = profile.temperature(function, &self.workspace.dag);
        }

        let mut watcher = inspector.watch(&function.symbol.name, subtarget);
        watcher.end(inspect::LOWER, State::Dag(&self.workspace.dag));
        session.globals.begin_function(&mut self.fragment, function, settings.entry)?;
        if let Some(recorder) = &mut recorder {
            recorder.begin(&mut self.fragment)?;
        }
        let sink = recorder.as_mut().map(|recorder| recorder as &mut dyn DebugInfoSink);
        let compiled = self.workspace.compiler.compile(
            &mut self.workspace.dag,
            subtarget,
            &settings.code,
            Destination { fragment: &mut self.fragment, assembler, sink },
            &mut watcher,
        );
        if let Err(refusal) = compiled {
            refuse(findings, vec![refusal]);
            return Ok(());
        }
        if session.has_forbidden_callees {
            let severity = session.options.warnings.forbidden_calls;
            forbidden::report(function, &self.workspace.dag, severity, findings);
        }
        recorder.map_or(Ok(()), |recorder| recorder.finish(&mut self.fragment))?;
        session.globals.end_function(&mut self.fragment, function, settings.entry);
        let stack_use = self.workspace.compiler.stack_use();
        stack::report(session, function, stack_use, &mut self.fragment, findings);
        Ok(())
    }
}

//! One thread's memory, and the way of a function from its source to its fragment.

use std::collections::hash_map::Entry;

use faro_dag::Dag;
use faro_dwarf::Recorder;
use faro_ir::{Function, GlobalId, Result};
use faro_mc::{Describer, Finished, Fragment};
use faro_x86::{Compiler, Observer, State, Subtarget};
use rustc_hash::FxHashMap;

use crate::inspect::{self, Inspector};
use crate::session::{Job, Session};
use crate::target::Request;
use crate::{Error, attributes};

pub struct Worker<'a, 'i> {
    session: &'a Session<'a, 'i>,
    buffers: faro_reader::Buffers,
    backend: Backend<'a>,
}

struct Backend<'a> {
    subtargets: FxHashMap<Request<'a>, Subtarget>,
    scratch: faro_lower::Scratch,
    debug_scratch: faro_dwarf::Scratch,
    dag: Dag,
    compiler: Compiler,
    fragment: Fragment<'a>,
}

impl<'a, 'i> Worker<'a, 'i> {
    pub fn new(session: &'a Session<'a, 'i>) -> Self {
        let backend = Backend {
            subtargets: FxHashMap::default(),
            scratch: faro_lower::Scratch::default(),
            debug_scratch: faro_dwarf::Scratch::default(),
            dag: Dag::default(),
            compiler: Compiler::default(),
            fragment: Fragment::new(session.globals.symbols(), session.format),
        };
        Worker { session, buffers: faro_reader::Buffers::default(), backend }
    }

    pub fn run(&mut self, job: Job, inspector: &mut Inspector) -> Result<Finished, Error> {
        let session = self.session;
        let subject = || match job {
            Job::Function(id, _) => {
                format!("@{}", session.reader.module().global(id).name.escape_ascii())
            }
            Job::ModuleAssembly | Job::Data => inspect::whole_module(),
        };
        let work = |inspector: &mut Inspector| {
            self.try_run(job, inspector).map_err(|error| session.locate(&error))
        };
        // A job that stopped halfway may have left any state behind.
        inspector.guard(subject, work).inspect_err(|_| *self = Worker::new(session))
    }

    fn try_run(&mut self, job: Job, inspector: &mut Inspector) -> Result<Finished> {
        let (module, fragment) = (self.session.reader.module(), &mut self.backend.fragment);
        // The numbers of functions stay below this.
        let spare_number = module.globals.len() as u32;
        match job {
            Job::Function(id, number) => {
                fragment.begin(number);
                let global = module.global(id);
                self.function(id, inspector)
                    .map_err(|error| error.or_at(global.position).in_function(&global.name))
            }
            Job::ModuleAssembly => {
                inspector.start(inspect::GLOBALS);
                fragment.begin(spare_number);
                faro_asm::assemble(fragment, &module.asm, faro_mc::Syntax::Att)
                    .map_err(|error| faro_ir::Error::unplaced(error.to_string()))
                    .and_then(|()| finish(fragment))
                    .map_err(|error| error.or_at(module.asm_position))
            }
            Job::Data => {
                inspector.start(inspect::GLOBALS);
                fragment.begin(spare_number + 1);
                self.session.globals.write_data(fragment)?;
                finish(fragment)
            }
        }
    }

    fn function(&mut self, id: GlobalId, inspector: &mut Inspector) -> Result<Finished> {
        inspector.start(inspect::READ);
        let function = self.session.reader.function(id, &mut self.buffers)?;
        if faro_module::is_emitted(function.symbol) {
            self.backend.compile(self.session, &function, inspector)?;
        }
        finish(&mut self.backend.fragment)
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
        inspector: &mut Inspector,
    ) -> Result<()> {
        inspector.start(inspect::LOWER);
        let settings = attributes::settings(function, session)?;
        let scope = session.reader.module().scope();
        let request = ["target-cpu", "tune-cpu", "target-features"]
            .map(|key| scope.string_attr(function.header.attrs, key));
        let subtarget = &*match self.subtargets.entry(request) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(session.machine.subtarget(request)?),
        };
        let options = faro_lower::Options {
            goal: settings.goal,
            fuses_multiply_add: subtarget.has("fma"),
            has_avx512: subtarget.has("avx512f"),
            notes_variables: session.debug.is_some(),
        };
        faro_lower::lower(
            function,
            &session.linking,
            options,
            subtarget,
            &mut self.scratch,
            &mut self.dag,
        )?;

        let mut watcher = inspector.watch(&function.symbol.name, subtarget);
        watcher.end(inspect::LOWER, State::Dag(&self.dag));
        session.globals.begin_function(&mut self.fragment, function, settings.entry)?;
        let mut recorder = match session.debug {
            Some(unit) => {
                Recorder::begin(unit, function, &mut self.debug_scratch, &mut self.fragment)?
            }
            None => None,
        };
        let describer = recorder.as_mut().map(|recorder| recorder as &mut dyn Describer);
        self.compiler
            .compile(
                &mut self.dag,
                subtarget,
                &settings.code,
                &mut self.fragment,
                &mut watcher,
                describer,
            )
            .map_err(|refusal| faro_lower::explain(function, refusal))?;
        recorder.map_or(Ok(()), |recorder| recorder.finish(&mut self.fragment))?;
        session.globals.end_function(&mut self.fragment, function, settings.entry);
        Ok(())
    }
}

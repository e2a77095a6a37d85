//! Compiles one module: what all threads share, and the order of the output.

use std::path::PathBuf;
use std::sync::Arc;

use faro_ir::{GlobalId, Module, Placement};
use faro_lower::Linking;
use faro_mc::{CfiSection, Format, Header};
use faro_module::Globals;
use faro_reader::Reader;

use crate::findings::Findings;
use crate::inspect::{self, Inspector};
use crate::profile::Profile;
use crate::target::{self, Machine};
use crate::worker::{Outcome, Worker};
use crate::{
    CodeModel, Error, FileType, Inspect, Options, Output, RelocationModel, attributes, forbidden,
    refusals, schedule,
};

const PRODUCER: &str = concat!("faro ", env!("CARGO_PKG_VERSION"));

/// What does not change once the top-level entities are read.
pub struct Session<'a, 'i> {
    pub options: &'a Options,
    pub machine: Machine<'a>,
    pub reader: &'a Reader<'i>,
    pub globals: &'a Globals<'a>,
    pub debug: Option<&'a faro_dwarf::DebugInfo<'a>>,
    pub linking: Linking,
    pub format: Format,
    pub profile: Option<Profile>,
    pub has_forbidden_callees: bool,
    pub include_folders: Arc<[PathBuf]>,
}

/// What the jobs have given so far, in their order.
pub struct Results<'a> {
    output: faro_mc::Output<'a>,
    findings: Findings,
    assembly: Arc<faro_asm::Definitions>,
}

impl Results<'_> {
    /// If the job's assembly needs what earlier assembly defines, `worker` does the job again.
    pub fn append(
        &mut self,
        job: Job,
        mut outcome: Outcome,
        worker: &mut Worker,
        inspector: &mut Inspector,
    ) -> Result<(), Error> {
        if let Some(footprint) = &outcome.footprint
            && self.assembly.were_missed_by(footprint)
        {
            outcome = worker.run(job, Some(self.assembly.clone()), inspector)?;
        }
        if let Some(footprint) = outcome.footprint {
            Arc::make_mut(&mut self.assembly).add(*footprint);
        }
        self.findings.append(outcome.findings);
        // After an error the jobs go on only to find more.
        if let (Some(fragment), false) = (outcome.fragment, self.findings.has_errors()) {
            self.output.append(fragment);
        }
        Ok(())
    }
}

/// One fragment of the output, which any thread may make.
#[derive(Clone, Copy)]
pub enum Job {
    ModuleAssembly,
    /// With its number among the module's definitions.
    Function(GlobalId, u32),
    Data,
}

/// `adapt` may change the top-level entities before any code is made.
pub fn compile(source: &[u8], options: &Options, adapt: fn(&mut Module)) -> Result<Output, Error> {
    Inspector::new(&options.inspect)
        .guard(inspect::whole_module, |inspector| compile_module(source, options, adapt, inspector))
}

fn compile_module<'a>(
    source: &[u8],
    options: &'a Options,
    adapt: fn(&mut Module),
    inspector: &mut Inspector<'a>,
) -> Result<Output, Error> {
    let locate =
        |error: faro_ir::Error| Error::input(&error, options.input_name.as_deref(), source);
    let mut warnings = Vec::new();
    let machine = Machine::new(options, &mut warnings)?;
    if options.loop_alignment.is_some_and(|bytes| !bytes.is_power_of_two() || bytes > 1 << 16) {
        return Err(Error::options("the alignment of loops must be a power of two, up to 65536"));
    }
    inspect::check_pass_names(options)?;

    inspector.start(inspect::READ);
    let mut reader = Reader::new(source).map_err(locate)?;
    adapt(reader.module_mut());
    let module = reader.module();
    warnings.extend(reader.caveat());
    check_target(module, options, &mut warnings).map_err(locate)?;

    inspector.start(inspect::GLOBALS);
    let mut findings = Findings::default();
    refusals::of_module(module).into_iter().for_each(|refusal| findings.error(refusal));
    machine.check_functions(module, options.warnings, &mut findings);
    let placement = placement(module, options);
    let &Options { function_sections, data_sections, avoid_bss: avoids_bss, .. } = options;
    let layout = faro_module::Options { placement, function_sections, data_sections, avoids_bss };
    let globals = Globals::new(module, layout);
    let linking = Linking::new(module, placement, target::system(module, options));
    let debug = crate::debug::read(module, options).map_err(locate)?;
    let session = Session {
        options,
        machine,
        reader: &reader,
        globals: &globals,
        debug: debug.as_ref(),
        linking,
        format: format(options),
        profile: Profile::new(module),
        has_forbidden_callees: forbidden::has_marks(module),
        include_folders: options.include_folders[..].into(),
    };

    let significant = options.address_significance.then(|| globals.significant_addresses());
    let header =
        Header { significant_addresses: significant.as_deref(), ..header(module, &session) };
    let mut output = faro_mc::Output::new(globals.symbols(), session.format, &header);
    if let Some(debug) = &debug {
        debug.begin(&mut output);
    }
    let (jobs, mut results) =
        (jobs(module), Results { output, findings, assembly: Arc::default() });
    if options.inspect == Inspect::default() {
        // Each job reports its own panic, so any other comes from appending its fragment.
        inspector.start(inspect::WRITE);
        schedule::run(&session, &jobs, &mut results)?;
    } else {
        let mut worker = Worker::new(&session);
        for &job in &jobs {
            let outcome = worker.run(job, Some(results.assembly.clone()), inspector)?;
            results.append(job, outcome, &mut worker, inspector)?;
        }
    }
    let Results { mut output, mut findings, .. } = results;
    let stack_usage = std::mem::take(&mut findings.stack_usage);
    warnings.extend(findings.conclude(options.input_name.as_deref(), source)?);

    inspector.start(inspect::DEBUG);
    let split = crate::debug::write(&session, &mut output).map_err(locate)?;

    inspector.start(inspect::WRITE);
    let image =
        output.finish().map_err(|error| locate(faro_ir::Error::unplaced(error.to_string())))?;
    inspector.report_times();
    let split_dwarf = split.map(Output::of_image);
    Ok(Output { image, warnings, stack_usage, split_dwarf })
}

fn check_target(
    module: &Module,
    options: &Options,
    warnings: &mut Vec<String>,
) -> faro_ir::Result<()> {
    if options.triple.is_none() {
        if let Some((triple, position)) = &module.triple {
            target::check_triple(triple)
                .map_err(|message| faro_ir::Error::new(*position, message))?;
        }
        module.check_data_layout()?;
    } else if let Err(error) = module.check_data_layout() {
        // As in llc, the triple of the command line brings its own data layout.
        warnings.push(format!("{}, and is replaced along with the triple", error.message()));
    }
    Ok(())
}

fn placement(module: &Module, options: &Options) -> Placement {
    let model = faro_ir::CodeModel {
        is_medium: options.code_model == CodeModel::Medium,
        large_threshold: options.large_data_threshold,
    };
    Placement::new(module, options.relocation_model == RelocationModel::Pic, model)
}

fn format(options: &Options) -> Format {
    let syntax = options.syntax.in_stream();
    match options.file_type {
        FileType::Assembly => Format::Assembly { syntax, comments: !options.omit_comments },
        FileType::Object => Format::Object,
    }
}

fn header<'a>(module: &'a Module, session: &Session<'a, '_>) -> Header<'a> {
    let input_name = session.options.input_name.as_deref().unwrap_or_default();
    Header {
        source_name: module.source_filename.as_deref().unwrap_or(input_name.as_bytes()),
        producer: if session.options.omit_producer { "" } else { PRODUCER },
        significant_addresses: None,
        needs_v4: session.machine.is_all_for_v4(module),
        branch_tracking: session.linking.tracks_branches,
        shadow_stack: module
            .flag("cf-protection-return")
            .and_then(|flag| flag.as_int())
            .is_some_and(|on| on != 0),
        cfi_section: cfi_section(module, session),
    }
}

/// As in llc, debug information alone adds nothing to the loaded program.
fn cfi_section(module: &Module, session: &Session) -> CfiSection {
    let is_unwound = |id| module.global(id).header().is_some_and(attributes::is_unwound);
    let is_for_debugger = session.debug.is_some()
        && !module.definitions().any(is_unwound)
        && !String::from_utf8_lossy(&module.asm).contains(".cfi_startproc");
    if is_for_debugger { CfiSection::DebugFrame } else { CfiSection::EhFrame }
}

fn jobs(module: &Module) -> Vec<Job> {
    let assembly = (!module.asm.is_empty()).then_some(Job::ModuleAssembly);
    let functions = module.definitions().zip(0..).map(|(id, number)| Job::Function(id, number));
    assembly.into_iter().chain(functions).chain([Job::Data]).collect()
}

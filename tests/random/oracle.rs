//! What a program may do: its runs in the interpreter, before any pass.

use crate::program::{PRELUDE, Program};
use faro_dag::interpret::{FenvFunction, Interpreter, Memory, Mode, word};
use faro_dag::{Dag, Goal, Reg, SymbolName};
use faro_reader::{Buffers, Reader};

/// A defined run.
pub struct Expectation {
    pub input: Vec<u8>,
    allowed: Memory,
}

/// A memory whose first object holds the bytes, and its address.
fn memory_of(bytes: &[u8]) -> (Memory, u64) {
    let mut memory = Memory::default();
    let buffer = memory.allocate_holding(bytes, 64);
    (memory, buffer)
}

/// The entry function comes last.
fn lower(text: &str) -> faro_ir::Result<Vec<Dag>> {
    let reader = Reader::new(text.as_bytes())?;
    let placement = faro_ir::Placement::new(reader.module(), true, faro_ir::CodeModel::default());
    let linking = faro_lower::Linking::new(reader.module(), placement, faro_lower::System::Linux);
    let subtarget =
        faro_x86::Subtarget::new([faro_isa::Feature::AVX].into_iter().collect(), String::new());
    let options = faro_lower::Options {
        goal: Goal::QuickCompile,
        fuses_multiply_add: true,
        contracts_everywhere: false,
        debug_uses: &[],
    };
    let (mut buffers, mut scratch) = (Buffers::default(), faro_lower::Scratch::default());
    let lower_one = |id| {
        let (function, mut dag) = (reader.function(id, &mut buffers)?, Dag::default());
        faro_lower::lower(&function, &linking, options, &subtarget, &mut scratch, &mut dag)
            .map_err(|refusals| faro_ir::Error::unplaced(&*refusals[0].message))?;
        Ok(dag)
    };
    reader.module().definitions().map(lower_one).collect()
}

/// One for each input on which the program's run is defined.
pub fn expectations(program: &Program) -> Result<Vec<Expectation>, String> {
    let dags =
        lower(&format!("{PRELUDE}{}", program.model())).map_err(|error| format!("{error:?}"))?;
    let functions: Vec<&Dag> = dags.iter().collect();
    functions.iter().try_for_each(|dag| dag.verify())?;
    let run = |input: &Vec<u8>| {
        let (memory, buffer) = memory_of(input);
        let mut interpreter = Interpreter::new(memory, Mode::Reference, 0);
        interpreter.functions = &functions;
        interpreter.thrower = Some(SymbolName::Global(0));
        interpreter.fenv = &[
            (SymbolName::Global(1), FenvFunction::SetRounding),
            (SymbolName::Global(2), FenvFunction::ClearExceptions),
            (SymbolName::Global(3), FenvFunction::TestExceptions),
        ];
        interpreter.run(functions.last()?, &vec![(Reg::RDI, vec![word(buffer)])]).ok()?;
        Some(Expectation { input: input.clone(), allowed: interpreter.memory })
    };
    Ok(program.inputs.iter().filter_map(run).collect())
}

impl Expectation {
    /// Judges the buffer that a native run left.
    pub fn check(&self, program: &Program, output: &[u8]) -> Result<(), String> {
        let (found, buffer) = memory_of(output);
        program.cells.iter().try_for_each(|&(offset, ty)| {
            let verdict = found.refines(&self.allowed, buffer + u64::from(offset), ty);
            verdict.map_err(|fault| format!("at offset {offset}, {fault}"))
        })
    }
}

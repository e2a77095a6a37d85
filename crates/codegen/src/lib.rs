//! The way from a DAG to x86-64 code. Internal to faro, with no stable API.
//!
//! [`passes`] has a table for each of a function's three forms. [`Compiler`] runs them.

mod passes;
mod stack;

use std::fmt::Display;

use faro_dag::{Dag, Refusal};
use faro_machine::passes::allocate::{self, Allocator};
use faro_machine::{allocated, ssa, verify};
use faro_shuffle::Planner;
use faro_x86::Subtarget;

pub use faro_machine::{Destination, FramePointer, Options, ZeroedRegisters};
use passes::{ALLOCATE, DagStage, EMIT, Legality, Pass, SELECT};
pub use passes::{PassSet, dag_pass_names, pass_names};
pub use stack::StackUse;

/// A function between two passes.
pub enum State<'a> {
    Dag(&'a Dag),
    Machine(&'a dyn Display),
}

/// Lets the driver time and print passes.
pub trait Observer {
    fn begin(&mut self, _pass: &'static str) {}

    fn end(&mut self, _pass: &'static str, _state: State) {}

    fn wants_explanations(&self) -> bool {
        false
    }

    /// How the function's shuffles were planned, as lines of text.
    fn explain(&mut self, _text: &str) {}
}

/// Compiles functions one after another, reusing its memory.
#[derive(Default)]
pub struct Compiler {
    pub disabled: PassSet,
    planner: Planner,
    ssa: ssa::Function,
    allocator: Allocator,
    allocated: allocated::Function,
}

impl Compiler {
    /// Writes the function's code and its unwind, exception and jump tables. The caller chooses the
    /// section, and defines and sizes the symbol.
    pub fn compile(
        &mut self,
        dag: &mut Dag,
        subtarget: &Subtarget,
        options: &Options,
        destination: Destination,
        observer: &mut dyn Observer,
    ) -> Result<(), Refusal> {
        let Compiler { disabled, planner, ssa, allocator, allocated } = self;
        dag.refusal.take().map_or(Ok(()), Err)?;
        let explanations = observer.wants_explanations().then(String::new);
        let mut runner =
            Runner { observer, disabled, optimizes: dag.optimizes(), verifies: options.verifies };

        let mut stage =
            DagStage { dag, subtarget, planner, explanations, legality: Legality::Unknown };
        runner.check(&stage);
        runner.run_all(&passes::on_dag(), &mut stage)?;
        if let Some(text) = stage.explanations.filter(|text| !text.is_empty()) {
            runner.observer.explain(&text);
        }

        ssa.clear();
        ssa.info.options.clone_from(options);
        if let Some(sink) = &destination.sink {
            ssa.info.debug.tables.copy_from(sink.tables());
        }
        runner.run(SELECT, ssa, |ssa| faro_select::run(dag, subtarget, ssa))?;
        runner.run_all(passes::ON_SSA, ssa)?;

        runner.run(ALLOCATE, allocated, |allocated| allocate::run(ssa, allocator, allocated))?;
        runner.run_all(passes::ON_ALLOCATED, allocated)?;

        runner.run(EMIT, allocated, |allocated| faro_machine::emit(allocated, destination))
    }
}

/// One of the forms of a function.
trait Stage {
    fn state(&self) -> State<'_>;
    fn verify(&self) -> Result<(), String>;
}

impl Stage for DagStage<'_> {
    fn state(&self) -> State<'_> {
        State::Dag(self.dag)
    }

    fn verify(&self) -> Result<(), String> {
        self.dag.verify()
    }
}

impl Stage for ssa::Function {
    fn state(&self) -> State<'_> {
        State::Machine(self)
    }

    fn verify(&self) -> Result<(), String> {
        verify::ssa(self)
    }
}

impl Stage for allocated::Function {
    fn state(&self) -> State<'_> {
        State::Machine(self)
    }

    fn verify(&self) -> Result<(), String> {
        verify::allocated(self)
    }
}

struct Runner<'a> {
    observer: &'a mut dyn Observer,
    disabled: &'a PassSet,
    optimizes: bool,
    verifies: bool,
}

impl Runner<'_> {
    fn run_all<S: Stage>(&mut self, passes: &[Pass<S>], stage: &mut S) -> Result<(), Refusal> {
        for pass in passes {
            if pass.is_required || (self.optimizes && !self.disabled.contains(pass.name)) {
                self.run(pass.name, stage, |stage| pass.run(stage))?;
            }
        }
        Ok(())
    }

    fn run<S: Stage>(
        &mut self,
        name: &'static str,
        stage: &mut S,
        pass: impl FnOnce(&mut S) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        self.observer.begin(name);
        pass(stage)?;
        self.observer.end(name, stage.state());
        self.check(stage);
        Ok(())
    }

    /// A fault is a bug in the pass that ran last, which the driver names.
    fn check(&self, stage: &impl Stage) {
        if self.verifies
            && let Err(fault) = stage.verify()
        {
            panic!("the verifier found that {fault}");
        }
    }
}

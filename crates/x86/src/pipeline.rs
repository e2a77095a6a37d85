//! The table of passes, and the loop that runs it.

use crate::allocate::{self, Allocator};
use crate::frame::Needs;
use crate::variables::{self, Variables};
use crate::{Options, Subtarget, emit, late, mir, select, shuffles};
use faro_dag::{Dag, Location, Refusal, combine, legalize, place};
use faro_mc::{Claim, Describer, Fragment};
use faro_shuffle::Planner;

/// One function on its way through the passes.
pub(crate) struct Unit<'a> {
    pub dag: &'a mut Dag,
    pub mir: &'a mut mir::Function,
    pub allocator: &'a mut Allocator,
    pub planner: &'a mut Planner,
    pub subtarget: &'a Subtarget,
    pub options: &'a Options,
    /// What the debug records say, if they are wanted.
    pub claims: Vec<Claim>,
    pub variables: Variables,
    /// Settled by allocation.
    pub needs: Needs,
    /// Whether the first combine could legalise as well.
    pub is_legal: bool,
    /// How each shuffle was planned, if the observer wants to know.
    pub explanations: Option<String>,
}

struct Pass {
    name: &'static str,
    is_required: bool,
    run: fn(&mut Unit),
}

const fn required(name: &'static str, run: fn(&mut Unit)) -> Pass {
    Pass { name, is_required: true, run }
}

const fn optimizing(name: &'static str, run: fn(&mut Unit)) -> Pass {
    Pass { name, is_required: false, run }
}

const PASSES: &[Pass] = &[
    // Before `combine`, which splits products into steps and tidies what this leaves.
    optimizing("induction", |u| faro_dag::induction::run(u.dag, u.subtarget)),
    // Sees wide vector idioms before they are split.
    optimizing("combine", |u| {
        u.is_legal = combine::is_plain(u.dag);
        if u.is_legal {
            combine::run_legal(u.dag, u.subtarget)
        } else {
            combine::run(u.dag, u.subtarget)
        }
    }),
    // From here on, every value fits a register.
    required("legalize", |u| {
        if !u.is_legal {
            legalize::run(u.dag, u.subtarget);
        }
    }),
    optimizing("recombine", |u| {
        if !u.is_legal {
            combine::run_legal(u.dag, u.subtarget);
        }
    }),
    // After every pass that applies rules.
    required("shuffles", shuffles::run),
    // After `shuffles`, which makes control vectors.
    optimizing("place", |u| place::run(u.dag, u.subtarget)),
    required("select", select::run),
    optimizing("redundancy", select::remove_redundancy),
    required("demote", allocate::demote::run),
    optimizing("pins", select::join_pins),
    // After every pass that renames virtual registers.
    required("record-values", variables::record),
    required("allocate", allocate::run),
    optimizing("reloads", late::remove_reloads),
    optimizing("copies", late::remove_copies),
    // After every pass that adds or drops a copy.
    required("widths", late::narrow_copies),
    optimizing("shorten", late::shorten),
    // After `widths`, since a wide copy dirties the upper halves too.
    required("vzeroupper", late::clear_upper_halves),
    // After every pass that could use a register or a slot.
    optimizing("shrink-wrap", crate::frame::shrink_wrap),
    required("follow-variables", variables::follow),
    // After allocation, which shows what edge blocks are empty.
    required("layout", late::lay_out),
];

/// The last step, which [`Observer::begin`] hears of like a pass.
const EMIT: &str = "emit";

pub fn pass_names() -> impl Iterator<Item = &'static str> {
    PASSES.iter().map(|pass| pass.name).chain([EMIT])
}

/// A function between two passes.
pub enum State<'a> {
    Dag(&'a Dag),
    Machine(&'a dyn std::fmt::Display),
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
    mir: mir::Function,
    allocator: Allocator,
    planner: Planner,
}

impl Compiler {
    /// Writes the function's code and its unwind, exception and jump tables. The caller chooses the
    /// section, and defines and sizes the symbol.
    pub fn compile(
        &mut self,
        dag: &mut Dag,
        subtarget: &Subtarget,
        options: &Options,
        fragment: &mut Fragment,
        observer: &mut dyn Observer,
        describer: Option<&mut dyn Describer>,
    ) -> Result<(), Refusal> {
        self.mir.clear();
        let Compiler { mir, allocator, planner } = self;
        let explanations = observer.wants_explanations().then(String::new);
        let mut unit = Unit {
            dag,
            mir,
            allocator,
            planner,
            subtarget,
            options,
            claims: describer.as_ref().map_or(Vec::new(), |describer| describer.claims().to_vec()),
            variables: Variables::default(),
            needs: Needs::default(),
            is_legal: false,
            explanations,
        };
        unit.refusal()?;
        for pass in PASSES {
            if pass.is_required || unit.dag.optimizes() {
                observer.begin(pass.name);
                (pass.run)(&mut unit);
                unit.refusal()?;
                let state = if unit.mir.blocks.is_empty() {
                    State::Dag(unit.dag)
                } else {
                    State::Machine(unit.mir)
                };
                observer.end(pass.name, state);
            }
        }
        if let Some(text) = unit.explanations.as_deref().filter(|text| !text.is_empty()) {
            observer.explain(text);
        }
        observer.begin(EMIT);
        emit::run(&mut unit, fragment, describer);
        observer.end(EMIT, State::Machine(unit.mir));
        unit.refusal()
    }
}

impl Unit<'_> {
    fn refusal(&mut self) -> Result<(), Refusal> {
        self.dag.refusal.take().map_or(Ok(()), Err)
    }

    pub fn refuse(&mut self, location: Location, message: String) {
        self.dag.refusal.get_or_insert(Refusal { location, message });
    }
}

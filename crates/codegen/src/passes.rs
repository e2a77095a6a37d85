//! The passes, in order.

use faro_dag::{Dag, Refusal, combine, induction, legalize, place};
use faro_machine::passes as machine;
use faro_machine::{allocated, ssa};
use faro_shuffle::Planner;
use faro_x86::{Subtarget, shuffles};

/// The steps between the tables. An observer hears of them like passes.
pub(crate) const SELECT: &str = "select";
pub(crate) const ALLOCATE: &str = "allocate";
pub(crate) const EMIT: &str = "emit";

pub(crate) const fn on_dag<'a>() -> [Pass<DagStage<'a>>; 7] {
    [
        optional("induction", |s| induction::run(s.dag, s.subtarget)),
        optional("combine", DagStage::combine),
        checked("legalize", DagStage::legalize),
        optional("recombine", DagStage::recombine),
        checked("shuffles", DagStage::plan_shuffles),
        optional("fold-masks", |s| faro_x86::fold_masks(s.dag, s.subtarget)),
        optional("place", |s| place::run(s.dag, s.subtarget)),
    ]
}

pub(crate) const ON_SSA: &[Pass<ssa::Function>] = &[
    required("x87-stack", machine::x87_stack::run),
    optional("forward-flags", machine::forward_flags::run),
    optional("machine-cse", machine::machine_cse::run),
    optional("drop-extensions", machine::drop_extensions::run),
    optional("fold-updates", machine::fold_updates::run),
    optional("two-address", machine::two_address::run),
    checked("reserve-registers", machine::reserve_registers::run),
    required("record-values", machine::record_values::run),
    required("spill", machine::spill::run),
    optional("coalesce", machine::coalesce::run),
];

pub(crate) const ON_ALLOCATED: &[Pass<allocated::Function>] = &[
    required("share-slots", machine::share_slots::run),
    optional("propagate-copies", machine::propagate_copies::run),
    optional("trim-copies", machine::trim_copies::run),
    optional("peephole", machine::peephole::run),
    required("vzeroupper", machine::vzeroupper::run),
    checked("frame-layout", machine::frame_layout::run),
    optional("shrink-wrap", machine::shrink_wrap::run),
    required("track-variables", machine::track_variables::run),
    required("thread-jumps", machine::thread_jumps::run),
    optional("tail-merge", machine::tail_merge::run),
    required("block-layout", machine::block_layout::run),
    optional("tail-duplicate", machine::tail_duplicate::run),
];

/// A pass, one that must come later, and why.
#[cfg(test)]
const ORDER: &[(&str, &str, &str)] = &[
    ("induction", "combine", "combining splits products into steps, and tidies up afterwards"),
    ("combine", "legalize", "wide vector idioms are seen before they are split"),
    ("recombine", "shuffles", "no rule may run on a plan, which relies on cleared upper halves"),
    ("shuffles", "fold-masks", "the instructions of a plan take masks too"),
    ("shuffles", "place", "plans make nodes that need a place"),
    ("machine-cse", "fold-updates", "the compare that also read the sum must be gone"),
    ("fold-updates", "two-address", "the readers of a value are final only then"),
    ("drop-extensions", "record-values", "the record names values that are not renamed again"),
    ("reserve-registers", "spill", "the spiller must know how many registers there are"),
    ("record-values", "spill", "the record names the values, and not their reloads"),
    ("spill", "coalesce", "a value that is spilled around a call may take an argument's register"),
    ("coalesce", "allocate", "the choices name instructions, so no pass may come between"),
    (
        "share-slots",
        "trim-copies",
        "a slot is updated in place only once it is known to be one slot",
    ),
    ("propagate-copies", "trim-copies", "propagation takes every copy to be whole"),
    ("trim-copies", "vzeroupper", "a wide copy dirties the upper halves too"),
    ("vzeroupper", "shrink-wrap", "a copy that is put off must not cross one"),
    ("peephole", "frame-layout", "no later pass may use another register or slot"),
    ("frame-layout", "shrink-wrap", "only some frames can be set up late"),
    ("track-variables", "thread-jumps", "the jumps of edges say what the parameters are"),
    ("thread-jumps", "tail-merge", "tails are equal only if they go to the same blocks"),
    ("block-layout", "tail-duplicate", "a jump that falls through needs no copy"),
];

pub(crate) struct Pass<S> {
    pub name: &'static str,
    /// The others run only when optimising, and can be disabled.
    pub is_required: bool,
    body: Body<S>,
}

enum Body<S> {
    Plain(fn(&mut S)),
    Checked(fn(&mut S) -> Result<(), Refusal>),
}

const fn optional<S>(name: &'static str, run: fn(&mut S)) -> Pass<S> {
    Pass { name, is_required: false, body: Body::Plain(run) }
}

const fn required<S>(name: &'static str, run: fn(&mut S)) -> Pass<S> {
    Pass { name, is_required: true, body: Body::Plain(run) }
}

/// A required pass that may refuse the function.
const fn checked<S>(name: &'static str, run: fn(&mut S) -> Result<(), Refusal>) -> Pass<S> {
    Pass { name, is_required: true, body: Body::Checked(run) }
}

impl<S> Pass<S> {
    pub fn run(&self, stage: &mut S) -> Result<(), Refusal> {
        match self.body {
            Body::Plain(run) => run(stage),
            Body::Checked(run) => run(stage)?,
        }
        Ok(())
    }
}

/// How far the DAG has come toward what the selector takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Legality {
    Unknown,
    Legal,
    LegalAndCombined,
}

/// What the passes over the DAG may touch.
pub(crate) struct DagStage<'a> {
    pub dag: &'a mut Dag,
    pub subtarget: &'a Subtarget,
    pub planner: &'a mut Planner,
    /// How each shuffle was planned, if that is wanted.
    pub explanations: Option<String>,
    pub legality: Legality,
}

impl DagStage<'_> {
    /// A function with only legal types and no vector arithmetic is legalised in the same rebuild.
    fn combine(&mut self) {
        if combine::is_plain(self.dag) {
            combine::run_legal(self.dag, self.subtarget);
            self.legality = Legality::LegalAndCombined;
        } else {
            combine::run(self.dag, self.subtarget);
        }
    }

    fn legalize(&mut self) -> Result<(), Refusal> {
        if self.legality == Legality::Unknown && self.dag.refusal.is_none() {
            legalize::run(self.dag, self.subtarget);
            self.legality = Legality::Legal;
        }
        self.refusal()
    }

    fn recombine(&mut self) {
        if self.legality == Legality::Legal {
            combine::run_legal(self.dag, self.subtarget);
            self.legality = Legality::LegalAndCombined;
        }
    }

    fn plan_shuffles(&mut self) -> Result<(), Refusal> {
        self.refusal()?;
        shuffles::run(self.dag, self.subtarget, self.planner, self.explanations.as_mut());
        self.refusal()
    }

    /// What a rule has told the builder that it cannot do.
    fn refusal(&mut self) -> Result<(), Refusal> {
        self.dag.refusal.take().map_or(Ok(()), Err)
    }
}

/// Each pass and step, and whether it is required.
fn all() -> impl Iterator<Item = (&'static str, bool)> {
    fn rows<S>(passes: &[Pass<S>]) -> Vec<(&'static str, bool)> {
        passes.iter().map(|pass| (pass.name, pass.is_required)).collect()
    }
    let step = |name| vec![(name, true)];
    [rows(&on_dag()), step(SELECT), rows(ON_SSA), step(ALLOCATE), rows(ON_ALLOCATED), step(EMIT)]
        .into_iter()
        .flatten()
}

pub fn pass_names() -> impl Iterator<Item = &'static str> {
    all().map(|(name, _)| name)
}

/// Those that leave a DAG.
pub fn dag_pass_names() -> impl Iterator<Item = &'static str> {
    pass_names().take_while(|&name| name != SELECT)
}

/// Some optional passes.
#[derive(Clone, Default)]
pub struct PassSet(Vec<&'static str>);

impl PassSet {
    /// Says what is wrong with a name that is not an optional pass's.
    pub fn of(names: &[String]) -> Result<PassSet, String> {
        let optional = || all().filter(|(_, is_required)| !is_required).map(|(name, _)| name);
        let find = |wanted: &String| {
            optional().find(|name| name == wanted).ok_or_else(|| {
                let names = optional().collect::<Vec<_>>().join(", ");
                format!("`{}` is not one of the optional passes {names}", wanted.escape_debug())
            })
        };
        names.iter().map(find).collect::<Result<_, _>>().map(PassSet)
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.0.contains(&name)
    }
}

#[cfg(test)]
mod tests {
    use super::{ORDER, pass_names};

    #[test]
    fn the_tables_keep_the_order() {
        let position = |name| pass_names().position(|other| other == name).expect(name);
        for &(earlier, later, reason) in ORDER {
            assert!(position(earlier) < position(later), "{earlier} before {later}: {reason}");
        }
    }
}

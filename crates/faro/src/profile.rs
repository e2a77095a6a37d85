//! Tells hot functions from cold ones by a profile, so that the linker can keep each kind together.

use faro_dag::Dag;
use faro_ir::metadata::{Attachment, MdValue};
use faro_ir::{Function, Module};
use faro_module::Temperature;

/// In millionths of all counts, as in LLVM: the blocks that make up the first are hot, and those
/// that are left over after the second are cold.
const HOT_SHARE: i128 = 990_000;
const COLD_SHARE: i128 = 999_999;

/// What the module flag `ProfileSummary` says of the whole program.
pub struct Profile {
    least_hot_count: u64,
    greatest_cold_count: u64,
}

impl Profile {
    /// `None` without a well-formed summary, which is only a hint.
    pub fn new(module: &Module) -> Option<Profile> {
        let operands = |value: &MdValue| {
            let node = module.node(value.as_node()?).ok()?;
            Some(node.operands().cloned().collect::<Vec<_>>())
        };
        let fields: Vec<_> = operands(&module.flag("ProfileSummary")?)?;
        let field = |name: &str| {
            fields.iter().filter_map(operands).find_map(|field| match &field[..] {
                [key, value] if key.as_bytes() == Some(name.as_bytes()) => Some(value.clone()),
                _ => None,
            })
        };
        // Each row has a share, and the least count among the blocks that make it up.
        let rows = operands(&field("DetailedSummary")?)?;
        let count_at = |share| {
            rows.iter().filter_map(operands).find_map(|row| match &row[..] {
                [cutoff, count, ..] if cutoff.as_int()? >= share => Some(count.as_int()? as u64),
                _ => None,
            })
        };
        Some(Profile {
            least_hot_count: count_at(HOT_SHARE)?,
            greatest_cold_count: count_at(COLD_SHARE)?,
        })
    }

    /// A function is as hot as its hottest block.
    pub fn temperature(&self, function: &Function, dag: &Dag) -> Option<Temperature> {
        let count = hottest_count(function, dag)?;
        if count >= self.least_hot_count {
            Some(Temperature::Hot)
        } else {
            (count <= self.greatest_cold_count).then_some(Temperature::Cold)
        }
    }
}

fn hottest_count(function: &Function, dag: &Dag) -> Option<u64> {
    let node = function.module.node(function.own_attachment(Attachment::Prof)?).ok()?;
    let mut operands = node.operands();
    if operands.next()?.as_bytes()? != b"function_entry_count" {
        return None;
    }
    // -1 says that the count is not known.
    let entries = u64::try_from(operands.next()?.as_int()?).ok()?;
    Some((entries as f64 * f64::from(greatest_frequency(dag))).round() as u64)
}

/// How often the hottest block runs for each call.
fn greatest_frequency(dag: &Dag) -> f32 {
    let cfg = &dag.cfg;
    // Frequencies count only so many trips of a loop, so its own weights are asked too.
    let mut odds_of_leaving = vec![0.0; cfg.loops().len()];
    for &block in cfg.order() {
        let Some(index) = cfg.loop_of(block) else { continue };
        for (number, edge) in dag.edges(block).iter().enumerate() {
            if !cfg.is_in_loop(edge.target, &cfg.loops()[index]) {
                odds_of_leaving[index] += cfg.probability(block, number);
            }
        }
    }
    let loops = cfg.loops().iter().zip(odds_of_leaving).filter(|&(_, odds)| odds > 0.0);
    let headers = loops.map(|(each, odds)| cfg.frequency(cfg.dominator(each.header)) / odds);
    cfg.order().iter().map(|&block| cfg.frequency(block)).chain(headers).fold(1.0, f32::max)
}

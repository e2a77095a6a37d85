//! The moves that a choice of registers could save.

use crate::analysis::choices::FixedCopy;
use crate::analysis::live_ranges::{ValueRanges, late};
use crate::analysis::webs::Webs;
use crate::ids::{Groups, Id};
use crate::ir::ssa::{Function, VReg};

/// The size of a move, as a frequency.
pub const SIZE_COST: f32 = 1.0 / 32.0;

/// The moves that a value saves by sharing its register with `to`.
#[derive(Clone, Copy)]
pub struct Link {
    pub to: VReg,
    pub cost: f32,
}

pub struct Affinities {
    /// By value.
    pub copies: Groups<FixedCopy>,
    /// By value, in both directions.
    links: Groups<Link>,
}

impl Affinities {
    /// Also gives the webs that the links make.
    pub fn new(
        function: &Function,
        ranges: &ValueRanges,
        copies: &[FixedCopy],
    ) -> (Affinities, Webs) {
        let (cfg, mut webs) = (&function.code.cfg, Webs::apart(function));
        let mut links: Vec<(VReg, Link)> = Vec::with_capacity(function.code.insts.len() / 2);
        for block in cfg.blocks.ids() {
            let cost = cfg.frequency(block) + SIZE_COST;
            let mut join = |a: VReg, b: VReg| {
                webs.join(a, b);
                links.extend([(a, Link { to: b, cost }), (b, Link { to: a, cost })]);
            };
            for (id, inst) in cfg.blocks[block].insts.iter().zip(function.code.body(block)) {
                // A source that lives on has to be copied in any case.
                let ties = function.ties(inst);
                ties.filter(|&[source, _]| !ranges.may_be_live_at(source, late(id)))
                    .for_each(|[source, result]| join(source, result));
            }
            function.bindings(block).for_each(|(to, from)| join(to, from));
        }
        let count = function.vreg_count();
        let mut links = Groups::new(&links, count, |&(from, link)| (from.index(), link));
        links.shorten_each(merge_parallel);
        let copies = Groups::new(copies, count, |&copy| (copy.value.index(), copy));
        (Affinities { copies, links }, webs)
    }

    #[inline]
    pub fn copies(&self, value: VReg) -> &[FixedCopy] {
        self.copies.of(value.index())
    }

    #[inline]
    pub fn links(&self, value: VReg) -> &[Link] {
        self.links.of(value.index())
    }

    /// The cost of all the value's links.
    #[inline]
    pub fn total(&self, value: VReg) -> f32 {
        self.links(value).iter().map(|link| link.cost).sum()
    }
}

/// Makes one link of those that lead to the same value. Returns how many are left.
fn merge_parallel(links: &mut [Link]) -> usize {
    links.sort_unstable_by_key(|link| link.to);
    let mut kept = 0;
    for index in 1..links.len() {
        if links[index].to == links[kept].to {
            links[kept].cost += links[index].cost;
        } else {
            kept += 1;
            links[kept] = links[index];
        }
    }
    kept + 1
}

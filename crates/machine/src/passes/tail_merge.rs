//! Where blocks end in the same instructions and go on to the same place, keeps one copy of that tail
//! and has the others jump to it. Landing pads and error paths are full of these.
//!
//! A tail is numbered by its first instruction and the number of what follows, so equal numbers mean
//! equal behaviour from there on, across jumps as well. The blocks are numbered last first, and one
//! sweep finds chains of equal blocks too. Where a block turns out new, the rest of it is left
//! unnumbered: a later block that has come that far goes on by comparing itself with this one.

use std::hash::{Hash, Hasher};

use faro_dag::{FramePlace, Goal};
use faro_isa::Reg;
use rustc_hash::FxHasher;

use crate::HashMap;
use crate::ids::{BlockId, IdVec, InstId, PoolId, Span};
use crate::ir::Code;
use crate::ir::allocated::{Function, Implicit, Inst};
use crate::ir::cfg::{Block, Edge};
use crate::ir::debug::DebugInfo;
use crate::ir::info::Info;
use crate::ir::inst::{Address, Anchor, Opcode, flags_reach};

/// A block that runs more often than this for each call keeps its own tail, unless size comes first.
const MAX_FREQUENCY: f32 = 0.3;
/// One that runs this much less often than the hottest, as a handler of a large interpreter does,
/// still gives up a tail of this length, beside which the jump is little.
const MAX_SHARE_OF_HOTTEST: f32 = 1.0 / 128.0;
const MIN_WARM_TAIL: i32 = 6;
/// One with up to this share goes if all of it is another's tail, since that adds no jump.
const MAX_VANISHING_SHARE: f32 = 1.0 / 16.0;
/// A block that is too hot to lose its tail offers only this much of it to others.
const MAX_HOT_TAIL: usize = 8;

/// A tail, by its first instruction. Code that equals no other is its own tail.
type Tail = InstId;

/// `guest`, from the instruction `from` on, is the same as `tail`.
#[derive(Clone, Copy)]
struct Merge {
    guest: BlockId,
    from: InstId,
    tail: Tail,
}

#[derive(Clone, Copy)]
struct Hosted {
    tail: Tail,
    host: BlockId,
}

struct Numbering<'a> {
    function: &'a Function,
    /// For each block that has been numbered, the tail that it equals as a whole.
    starts: IdVec<BlockId, Hosted>,
    /// The greatest frequency of a block.
    hottest: f32,
    /// By hash: a tail, and the tail that follows its first instruction.
    known: HashMap<u64, (Hosted, Option<Tail>)>,
}

pub fn run(function: &mut Function) {
    let cfg = &function.code.cfg;
    if cfg.blocks.len() < 3 {
        return;
    }
    let is_reached = cfg.reachable();
    let mut numbering = Numbering {
        function,
        starts: cfg
            .blocks
            .ids()
            .map(|host| Hosted { tail: cfg.blocks[host].insts.start, host })
            .collect(),
        hottest: cfg.blocks.iter().map(|block| block.frequency).fold(0.0, f32::max),
        known: HashMap::with_capacity_and_hasher(cfg.blocks.len(), Default::default()),
    };
    let candidates =
        cfg.blocks.ids().rev().filter(|&id| is_reached[id] && !cfg.blocks[id].is_frameless);
    let merges: Vec<Merge> = candidates.filter_map(|block| numbering.number(block)).collect();
    if !merges.is_empty() {
        apply(function, &merges);
        super::thread_jumps::run(function);
    }
}

/// Whether no other instruction may stand for it.
#[inline]
fn is_unique(info: &Info, inst: &Inst) -> bool {
    match inst.opcode {
        Opcode::Call(id) => info.call(id).no_merge || info.call(id).returns_twice,
        Opcode::Asm(_) | Opcode::IndirectJump(_) => true,
        _ => false,
    }
}

/// The instruction's address, with one name for slots that share their bytes, and with a constant's
/// bytes in place of its number.
#[inline]
fn place<'a>(function: &'a Function, inst: &Inst) -> (Address<Reg>, &'a [u8]) {
    let (anchor, bytes) = match inst.address.anchor {
        Anchor::Frame(FramePlace::Slot(slot)) => {
            (Anchor::Frame(FramePlace::Slot(function.slot_owner(slot))), &[][..])
        }
        Anchor::Pool(entry) => (Anchor::Pool(PoolId(0)), &function.info.pool[entry][..]),
        other => (other, &[][..]),
    };
    (Address { anchor, ..inst.address }, bytes)
}

/// Compares all that decides what an instruction does.
#[inline]
fn are_equal(function: &Function, a: &Inst, b: &Inst) -> bool {
    let info = &function.info;
    let is_same_operation = match (a.opcode, b.opcode) {
        (Opcode::Call(a), Opcode::Call(b)) => info.call(a).clauses == info.call(b).clauses,
        (a, b) => a == b,
    };
    let details = |inst: &Inst| {
        // What a call clobbers decides whether the base pointer is made again after it.
        let implicit = (inst.extra.reads, inst.extra.writes);
        (inst.immediate, implicit, inst.prefixes, inst.decorations, inst.sets_live_flags)
    };
    is_same_operation
        && details(a) == details(b)
        && a.operands() == b.operands()
        && place(function, a) == place(function, b)
        && !is_unique(info, a)
        && !is_unique(info, b)
}

impl Numbering<'_> {
    fn successors(&self, block: BlockId) -> impl Iterator<Item = Tail> {
        self.function.code.cfg.successors(block).map(|target| self.starts[target].tail)
    }

    fn is_cold(&self, block: BlockId) -> bool {
        self.function.code.cfg.frequency(block) <= MAX_FREQUENCY
            || self.function.info.header.goal == Goal::Size
    }

    fn may_lose_tail(&self, block: BlockId) -> bool {
        self.is_cold(block)
            || self.function.code.cfg.frequency(block) <= MAX_SHARE_OF_HOTTEST * self.hottest
    }

    /// The longer tail in the same host, if that starts with the instruction.
    fn extend(&self, inst: &Inst, Hosted { tail, host }: Hosted) -> Option<Hosted> {
        let code = &self.function.code;
        let body = code.cfg.blocks[host].insts;
        let mut earlier = Span { start: body.start, end: tail }.iter();
        let tail = earlier.rfind(|&id| code.insts[id].opcode != Opcode::Nothing)?;
        let is_offered = Span { start: tail, end: body.end }.len()
            <= MAX_HOT_TAIL + usize::from(code.terminator(host).opcode == Opcode::Jump)
            || self.may_lose_tail(host);
        (is_offered && are_equal(self.function, inst, &code.insts[tail]))
            .then_some(Hosted { tail, host })
    }

    /// The tail of another block that equals the instruction followed by `next`, or if it ends
    /// `block`, by its edges. If there is none, its own is remembered.
    fn find_or_add(&mut self, block: BlockId, id: InstId, next: Option<Hosted>) -> Option<Hosted> {
        let Function { code, info, .. } = self.function;
        let inst = &code.insts[id];
        if let Some(longer) = next.and_then(|next| self.extend(inst, next)) {
            return Some(longer);
        }
        let (next, mut hasher) = (next.map(|next| next.tail), FxHasher::default());
        match inst.opcode {
            _ if is_unique(info, inst) => return None,
            Opcode::Call(call) => info.call(call).clauses.hash(&mut hasher),
            opcode => opcode.hash(&mut hasher),
        }
        (inst.operands(), place(self.function, inst), inst.immediate, inst.extra.reads, next)
            .hash(&mut hasher);
        if next.is_none() {
            self.successors(block).for_each(|target| target.hash(&mut hasher));
        }
        let own = Hosted { tail: id, host: block };
        let (found, its_next) = *self.known.entry(hasher.finish()).or_insert((own, next));
        let is_equal = found.tail != id
            && its_next == next
            && are_equal(self.function, inst, &code.insts[found.tail])
            && (next.is_some() || self.successors(found.host).eq(self.successors(block)));
        is_equal.then_some(found)
    }

    fn number(&mut self, block: BlockId) -> Option<Merge> {
        let Function { code, frame, .. } = self.function;
        let (body, may_merge) = (code.cfg.blocks[block].insts, self.may_lose_tail(block));
        let least = if self.is_cold(block) { 2 } else { MIN_WARM_TAIL };
        let may_vanish = code.cfg.frequency(block) <= MAX_VANISHING_SHARE * self.hottest;
        let terminator = code.terminator(block).opcode;
        // How many instructions a merge saves, less the jump that it takes.
        let (mut next, mut saved, end) = match terminator {
            Opcode::Jump => (Some(self.starts[code.cfg.edges(block)[0].target]), 0, body.last()),
            Opcode::Return | Opcode::TailCall => (None, frame.pushed.len() as i32 - 1, body.end),
            Opcode::Unreachable => (None, -2, body.end),
            _ => (None, -1, body.end),
        };
        let mut merge = None;
        let most = if may_merge { usize::MAX } else { MAX_HOT_TAIL };
        for id in (Span { start: body.start, end }).iter().rev().take(most) {
            if code.insts[id].opcode != Opcode::Nothing {
                let Some(found) = self.find_or_add(block, id, next) else { break };
                next = Some(found);
                saved += if code.insts[id].opcode.is_call() { 2 } else { 1 };
            }
            let found @ Hosted { tail, .. } = next.expect("a terminator makes code");
            // With the whole block gone, its edges lead to the tail, and there is no jump.
            let is_whole = id == body.start && block != BlockId::ENTRY;
            let pays = if is_whole { may_merge || may_vanish } else { may_merge && saved >= least };
            if pays && !body.range().contains(&(tail.0 as usize)) {
                merge = Some(Merge { guest: block, from: id, tail });
            }
            if is_whole {
                self.starts[block] = found;
            }
        }
        merge
    }
}

/// Splits each block that holds a tail there, and cuts each guest short. The last guest is first.
fn apply(function: &mut Function, merges: &[Merge]) {
    let code = &mut function.code;
    let old_count = code.cfg.blocks.len();
    for merge in merges {
        let guest = Span { start: merge.from, end: code.cfg.blocks[merge.guest].insts.end };
        blur_debug_info(code, &mut function.info.debug, guest, merge.tail);
    }

    // A guest's own cut comes last among its splits, since the tails before it are its own.
    let mut splits: Vec<InstId> = merges.iter().map(|merge| merge.tail).collect();
    splits.sort_unstable();
    splits.dedup();
    let mut entered = HashMap::default();
    let mut pieces: Vec<(BlockId, Span<InstId>, Option<Tail>)> = Vec::new();
    let (mut splits, mut cuts) =
        (splits.into_iter().peekable(), merges.iter().rev().copied().peekable());
    for original in (0..old_count).map(BlockId::from) {
        let data = code.cfg.blocks[original].clone();
        let cut = cuts.next_if(|merge| merge.guest == original);
        let (mut block, mut start) = (original, data.insts.start);
        while let Some(split) = splits.next_if(|&split| split < data.insts.end) {
            if split > start {
                pieces.push((block, Span { start, end: split }, Some(split)));
                let rest = &code.insts[Span { start: split, end: data.insts.end }];
                let reach = &rest[..flags_reach(rest)];
                let is_handed_on = !reach.iter().any(Inst::writes_flags)
                    && code.cfg.successors(original).any(|next| code.cfg.blocks[next].needs_flags);
                let needs_flags = is_handed_on || reach.iter().any(Inst::reads_flags);
                block = code.cfg.blocks.add(Block { label: None, needs_flags, ..data.clone() });
                start = split;
            }
            entered.insert(split, block);
        }
        match cut {
            Some(Merge { from, tail, .. }) => {
                pieces.push((block, Span { start, end: from }, Some(tail)))
            }
            None if block != original => {
                pieces.push((block, Span { start, end: data.insts.end }, None))
            }
            None => {}
        }
    }
    for merge in merges {
        let frequency = code.cfg.frequency(merge.guest);
        code.cfg.blocks[entered[&merge.tail]].frequency += frequency;
    }
    pieces.sort_unstable_by_key(|piece| piece.0);
    let mut bodies = Vec::with_capacity(pieces.len());
    for (block, insts, onward) in pieces {
        let mut body = code.insts[insts].to_vec();
        if let Some(tail) = onward {
            let debug_tag = code.insts[insts.end].debug_tag;
            body.push(Inst { debug_tag, ..Inst::new(Opcode::Jump, &[]) });
            let edge = Edge { target: entered[&tail], probability: 1.0 };
            code.cfg.blocks[block].edges = code.cfg.add_edges([edge]);
        }
        bodies.push((block, body));
    }
    function.replace_bodies(bodies);
}

/// Shared code says of its source and its variables only what holds for every way into it.
fn blur_debug_info(
    code: &mut Code<Reg, Implicit>,
    debug: &mut DebugInfo,
    guest: Span<InstId>,
    tail: Tail,
) {
    let holder = |id| BlockId::from(code.cfg.blocks.partition_point(|block| block.insts.end <= id));
    let is_skipped = |inst: &Inst| matches!(inst.opcode, Opcode::Nothing | Opcode::Jump);
    let mut kept = tail;
    for id in guest.iter() {
        let theirs = code.insts[id];
        if is_skipped(&theirs) {
            continue;
        }
        loop {
            let inst = &mut code.insts[kept];
            inst.location = debug.merge_sources(inst.location, theirs.location);
            inst.debug_tag = debug.locations.intersect(inst.debug_tag, theirs.debug_tag);
            let is_match = !is_skipped(inst);
            kept = match inst.opcode {
                Opcode::Jump => code.cfg.blocks[code.cfg.edges(holder(kept))[0].target].insts.start,
                _ => InstId(kept.0 + 1),
            };
            if is_match {
                break;
            }
        }
    }
}

//! Live ranges: the points at which a value, or the content of a slot, is still needed.
//!
//! An instruction has two points, as in regalloc2. Uses read at the early one and results are
//! written at the late one, so a result may take the register of an operand that dies.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use crate::ids::{BlockId, IdVec, InstId};
use crate::ir::cfg::Cfg;
use crate::ir::inst::Role;
use crate::ir::ssa::{Function, RegOperandExt, VReg};

/// Points that follow each other. It is never empty.
pub type Segment = Range<u32>;
/// In order, and not touching each other.
pub type Segments = SmallVec<[Segment; 2]>;

/// Each range may pass this many edges. Longer ones draw on an allowance for the whole function,
/// which keeps the work linear.
const FREE_STEPS: usize = 64;
const SHARED_STEPS: usize = 1 << 20;
const SHARED_STEPS_PER_BLOCK: usize = 64;

#[inline]
pub fn early(inst: InstId) -> u32 {
    2 * inst.0
}

#[inline]
pub fn late(inst: InstId) -> u32 {
    2 * inst.0 + 1
}

#[inline]
pub fn points(cfg: &Cfg, block: BlockId) -> Segment {
    let insts = cfg.blocks[block].insts;
    early(insts.start)..early(insts.end)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Write,
    Read,
}

/// They sort by their points.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Event {
    pub point: u32,
    pub access: Access,
    pub block: BlockId,
}

/// The blocks as a [`Tracer`] sees them.
pub trait Flow {
    fn points(&self, block: BlockId) -> Segment;
    /// The blocks that come just before it. Tracing is quickest if the latest is first.
    fn sources(&self, block: BlockId) -> impl Iterator<Item = BlockId>;
}

impl Flow for Cfg {
    fn points(&self, block: BlockId) -> Segment {
        points(self, block)
    }

    fn sources(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.predecessors(block).iter().rev().copied()
    }
}

/// Each field that is a number of a trace says that it holds for that trace.
#[derive(Clone, Copy, Default)]
struct Visit {
    is_live_in: u32,
    is_live_out: u32,
    is_written: u32,
    last_write: u32,
}

/// Follows reads back to the writes that reach them.
pub struct Tracer {
    visits: IdVec<BlockId, Visit>,
    trace: u32,
    pending: Vec<BlockId>,
    /// The range being traced. Its room is kept, since it has many pieces until they are joined.
    pieces: Segments,
    shared_steps: usize,
}

impl Tracer {
    pub fn new(cfg: &Cfg) -> Tracer {
        Tracer {
            visits: IdVec::filled(cfg.blocks.len(), Visit::default()),
            trace: 0,
            pending: Vec::new(),
            pieces: Segments::new(),
            shared_steps: SHARED_STEPS + SHARED_STEPS_PER_BLOCK * cfg.blocks.len(),
        }
    }

    /// The range of something with these events, which are in order within each block. `None`
    /// if that takes too long.
    pub fn trace(
        &mut self,
        flow: &impl Flow,
        events: impl IntoIterator<Item = Event>,
    ) -> Option<Segments> {
        self.trace += 1;
        self.pending.clear();
        self.pieces.clear();
        let (trace, segments) = (self.trace, &mut self.pieces);
        for Event { point, access, block } in events {
            let visit = &mut self.visits[block];
            if access == Access::Write {
                (visit.is_written, visit.last_write) = (trace, point);
            }
            let is_written = visit.is_written == trace;
            let start = if is_written { visit.last_write } else { flow.points(block).start };
            match segments.last_mut() {
                Some(last) if last.start == start => last.end = point + 1,
                _ => segments.push(start..point + 1),
            }
            if !is_written && std::mem::replace(&mut visit.is_live_in, trace) != trace {
                self.pending.push(block);
            }
        }
        let mut free_steps = FREE_STEPS;
        while let Some(block) = self.pending.pop() {
            for source in flow.sources(block) {
                match free_steps.checked_sub(1) {
                    Some(left) => free_steps = left,
                    None => self.shared_steps = self.shared_steps.checked_sub(1)?,
                }
                let visit = &mut self.visits[source];
                if std::mem::replace(&mut visit.is_live_out, trace) == trace {
                    continue;
                }
                let mut live = flow.points(source);
                if visit.is_written == trace {
                    live.start = visit.last_write;
                } else if std::mem::replace(&mut visit.is_live_in, trace) != trace {
                    self.pending.push(source);
                }
                match segments.last_mut() {
                    Some(last) if last.start == live.end => last.start = live.start,
                    _ => segments.push(live),
                }
            }
        }
        normalize(segments);
        Some(segments.clone())
    }
}

/// Sorts segments, and joins those that touch.
pub fn normalize(segments: &mut Segments) {
    segments.sort_unstable_by_key(|segment| segment.start);
    segments.dedup_by(|later, earlier| {
        let touches = later.start <= earlier.end;
        if touches {
            earlier.end = earlier.end.max(later.end);
        }
        touches
    });
}

/// Where an SSA value is defined, and last used in that block.
#[derive(Clone, Copy, Default)]
pub struct Definition {
    pub block: BlockId,
    pub point: u32,
    last_point: u32,
    /// Its newest entry in `far_uses`, counting from 1.
    far_use: u32,
    /// Its entry in `traced`, counting from 1.
    traced: u32,
}

/// The ranges of SSA values, worked out when asked for. Most values stay in their block, and cost
/// nothing more.
pub struct ValueRanges {
    definitions: IdVec<VReg, Definition>,
    /// A use outside the defining block, and the entry before it for the same value.
    far_uses: Vec<(Event, u32)>,
    /// The values that have any.
    far_values: Vec<VReg>,
    tracer: Tracer,
    /// The ranges that have been worked out. Most are asked for again.
    traced: Vec<Segments>,
}

impl ValueRanges {
    pub fn new(function: &Function) -> ValueRanges {
        let cfg = &function.code.cfg;
        let mut ranges = ValueRanges {
            definitions: function.per_vreg(Definition::default()),
            far_uses: Vec::new(),
            far_values: Vec::new(),
            tracer: Tracer::new(cfg),
            traced: Vec::new(),
        };
        for block in cfg.blocks.ids() {
            let whole = points(cfg, block);
            for &parameter in function.parameters(block) {
                ranges.define(parameter, block, whole.start);
            }
            for id in cfg.blocks[block].insts.iter() {
                let operands = function.operands(&function.code.insts[id]);
                // A tied result may have to be copied into place first, over no other operand.
                let tie = operands.array_windows().find(|[_, result]| result.role() == Role::Tied);
                for operand in operands {
                    match operand.role() {
                        Role::Use
                            if tie.is_some_and(|[source, _]| source.reg() != operand.reg()) =>
                        {
                            ranges.read(operand.reg(), block, late(id))
                        }
                        Role::Use => ranges.read(operand.reg(), block, early(id)),
                        Role::LateUse => ranges.read(operand.reg(), block, late(id)),
                        Role::EarlyDef => ranges.define(operand.reg(), block, early(id)),
                        Role::Def | Role::Tied => ranges.define(operand.reg(), block, late(id)),
                    }
                }
            }
            for &argument in function.arguments(block) {
                ranges.read(argument, block, whole.end - 1);
            }
        }
        ranges
    }

    #[inline]
    fn define(&mut self, reg: VReg, block: BlockId, point: u32) {
        self.definitions[reg] =
            Definition { block, point, last_point: point, far_use: 0, traced: 0 };
    }

    #[inline]
    fn read(&mut self, reg: VReg, block: BlockId, point: u32) {
        let definition = &mut self.definitions[reg];
        if definition.block == block {
            definition.last_point = definition.last_point.max(point);
            return;
        }
        match definition.far_use.checked_sub(1).map(|last| &mut self.far_uses[last as usize].0) {
            Some(last) if last.block == block => last.point = last.point.max(point),
            _ => {
                let event = Event { point, access: Access::Read, block };
                if definition.far_use == 0 {
                    self.far_values.push(reg);
                }
                self.far_uses.push((event, definition.far_use));
                definition.far_use = self.far_uses.len() as u32;
            }
        }
    }

    #[inline]
    pub fn definition(&self, reg: VReg) -> Definition {
        self.definitions[reg]
    }

    /// The values that are used outside the block that defines them.
    pub fn far_values(&self) -> &[VReg] {
        &self.far_values
    }

    /// The instruction that defines the value, or for a parameter the first of its block.
    pub fn first_inst(&self, reg: VReg) -> InstId {
        InstId(self.definitions[reg].point / 2)
    }

    pub fn is_live_at(&mut self, cfg: &Cfg, reg: VReg, point: u32) -> bool {
        if let Some(local) = self.local_segment(reg) {
            return local.contains(&point);
        }
        self.far_segments(cfg, reg).is_none_or(|segments| {
            let next = segments.partition_point(|each| each.end <= point);
            segments.get(next).is_some_and(|each| each.contains(&point))
        })
    }

    /// `None` if the function is too tangled to tell.
    #[inline]
    pub fn segments(&mut self, cfg: &Cfg, reg: VReg) -> Option<Segments> {
        match self.local_segment(reg) {
            Some(local) => Some(smallvec![local]),
            None => self.far_segments(cfg, reg).cloned(),
        }
    }

    /// The whole range of a value that stays in its block.
    #[inline]
    fn local_segment(&self, reg: VReg) -> Option<Segment> {
        let Definition { point, last_point, far_use, .. } = self.definitions[reg];
        (far_use == 0).then_some(point..last_point + 1)
    }

    fn far_segments(&mut self, cfg: &Cfg, reg: VReg) -> Option<&Segments> {
        let Definition { block, point, last_point, far_use, traced } = self.definitions[reg];
        if traced != 0 {
            return Some(&self.traced[traced as usize - 1]);
        }
        let entry = |number: u32| Some(self.far_uses[number.checked_sub(1)? as usize]);
        let far = std::iter::successors(entry(far_use), |&(_, before)| entry(before));
        let local = [(point, Access::Write), (last_point, Access::Read)];
        let local = local.map(|(point, access)| Event { point, access, block });
        let events = local.into_iter().chain(far.map(|(event, _)| event));
        self.traced.push(self.tracer.trace(cfg, events)?);
        self.definitions[reg].traced = self.traced.len() as u32;
        self.traced.last()
    }
}

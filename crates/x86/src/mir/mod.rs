//! Machine IR: x86 instructions in blocks. Before allocation it is in SSA form over virtual
//! registers; afterwards the same types hold physical registers and spill slots.
//!
//! - The bits of a register above its value's width are junk, unless an instruction's operand
//!   reads them. An `i1` is 0 or 1 in the low byte.
//! - No value lives in the flags: a reader follows its writer, with only moves between them.

mod inst;
mod print;
mod reg;

pub use inst::*;
pub use reg::*;
use std::ops::Range;

#[derive(Default)]
pub struct Function {
    pub insts: Vec<Inst>,
    /// The entry is first. Until layout, each block comes after its dominators.
    pub blocks: Vec<Block>,
    /// The order of the code. Empty until layout.
    pub layout: Vec<u32>,
    pub edges: Vec<Edge>,
    /// Block parameters and edge arguments.
    pub reg_lists: Vec<Reg>,
    /// The operands of instructions that their text does not show.
    pub implicit: Vec<Implicit>,
    /// The operands of the templates of inline assembly. A statement's start at its immediate.
    pub shown: Vec<Shown>,
    pub pool: Vec<PoolEntry>,
    /// Sorted by block, and then in order.
    pub notes: Vec<Note>,
    pub virtual_count: u32,
    /// The size of the spill area, in words of 8 bytes.
    pub spill_words: u32,
    /// Whether the stack pointer moves after the prologue.
    pub has_dynamic_stack: bool,
    /// The width of the widest vector operand, if there is any. The allocator finds it.
    pub vector_width: Option<faro_isa::Width>,
}

#[derive(Clone, Debug)]
pub struct Block {
    /// The last is a terminator.
    pub insts: Range<u32>,
    pub parameters: Range<u32>,
    pub edges: Range<u32>,
    /// For each call of the function.
    pub frequency: f32,
    /// The DAG's block, or the source of the edge that this block splits.
    pub origin: faro_dag::Block,
    /// The IR's number for the block, if its address is taken.
    pub label: Option<u32>,
    /// It reads the flags that its only predecessor leaves.
    pub needs_flags: bool,
    pub is_aligned: bool,
    /// It is entered before the prologue has run.
    pub is_frameless: bool,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub target: u32,
    pub probability: f32,
    pub arguments: Range<u32>,
}

/// An operand of inline assembly. Registers are positions among the instruction's hidden operands.
#[derive(Clone, Copy, Debug)]
pub enum Shown {
    Register(u32, faro_isa::Width),
    /// With its base and its index.
    Memory(Address, [Option<u32>; 2]),
    Other(faro_dag::AsmOperand),
}

/// A debug record, which takes effect before the code of a node of the DAG. It never counts as a use.
#[derive(Clone, Copy, Debug)]
pub struct Note {
    pub block: u32,
    pub before: u32,
    pub record: u32,
    pub value: Held,
}

/// The value of a note.
#[derive(Clone, Copy, Debug)]
pub enum Held {
    Gone,
    Reg(Reg),
    Integer(u64),
    /// An address at an offset from a place in the frame.
    Frame(faro_dag::FramePlace, i64),
}

/// The bytes of a constant in memory.
pub type PoolEntry = smallvec::SmallVec<[u8; 32]>;

pub fn indices(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Function {
    pub fn clear(&mut self) {
        self.insts.clear();
        self.blocks.clear();
        self.layout.clear();
        self.edges.clear();
        self.reg_lists.clear();
        self.implicit.clear();
        self.shown.clear();
        self.pool.clear();
        self.notes.clear();
        self.virtual_count = 0;
        self.spill_words = 0;
        self.has_dynamic_stack = false;
        self.vector_width = None;
    }

    pub fn new_reg(&mut self, class: Class) -> Reg {
        self.virtual_count += 1;
        Reg::numbered(self.virtual_count - 1, class)
    }

    pub fn body(&self, block: usize) -> &[Inst] {
        &self.insts[indices(&self.blocks[block].insts)]
    }

    pub fn terminator(&self, block: usize) -> &Inst {
        &self.insts[self.blocks[block].insts.end as usize - 1]
    }

    pub fn ends_block(&self, inst: usize) -> bool {
        self.blocks.binary_search_by_key(&(inst as u32 + 1), |block| block.insts.end).is_ok()
    }

    pub fn edges(&self, block: usize) -> &[Edge] {
        &self.edges[indices(&self.blocks[block].edges)]
    }

    pub fn successors(&self, block: usize) -> impl Iterator<Item = usize> {
        self.edges(block).iter().map(|edge| edge.target as usize)
    }

    pub fn parameters(&self, block: usize) -> &[Reg] {
        &self.reg_lists[indices(&self.blocks[block].parameters)]
    }

    pub fn arguments(&self, edge: &Edge) -> &[Reg] {
        &self.reg_lists[indices(&edge.arguments)]
    }

    pub fn implicit(&self, inst: &Inst) -> &[Implicit] {
        &self.implicit[indices(&inst.implicit())]
    }

    /// The registers that an instruction's hidden operands must be in, and those that assembly clobbers.
    pub fn named_registers(&self, inst: &Inst) -> u32 {
        let clobbers = if matches!(inst.opcode, Opcode::Asm(_)) { inst.clobbers } else { 0 };
        let fixed = self.implicit(inst).iter().filter(|hidden| hidden.fixed != Reg::NONE);
        fixed.fold(clobbers, |set, hidden| set | hidden.fixed.bit())
    }

    /// What every address is relative to.
    pub fn anchors(&self) -> impl Iterator<Item = Anchor> {
        let in_asm = self.shown.iter().filter_map(|shown| match shown {
            Shown::Memory(address, _) => Some(address.anchor),
            _ => None,
        });
        self.insts.iter().map(|inst| inst.address.anchor).chain(in_asm)
    }

    /// Each register of an instruction, hidden or not, in the order of [`Inst::visit`].
    #[inline(always)]
    pub fn accesses(&self, inst: &Inst, mut f: impl FnMut(Reg, faro_isa::Width, Role)) {
        inst.shown(&mut f);
        if !inst.implicit().is_empty() {
            self.implicit(inst).iter().for_each(|hidden| f(hidden.reg, hidden.width, hidden.role));
        }
    }

    /// For each block, the first and last block of the outermost cycle around it.
    pub fn cycles(&self) -> Vec<(u32, u32)> {
        let mut around: Vec<(u32, u32)> =
            (0..self.blocks.len() as u32).map(|block| (block, block)).collect();
        let (mut first, mut last) = (u32::MAX, 0);
        for block in (0..around.len() as u32).rev() {
            if block < first {
                (first, last) = (block, block);
            }
            first =
                self.edges(block as usize).iter().fold(first, |first, edge| first.min(edge.target));
            around[block as usize] = (first, last);
        }
        around
    }

    /// The registers that an allocated instruction may change. `vzeroupper` may precede a call.
    #[inline]
    pub fn written(&self, inst: &Inst) -> u32 {
        let mut set =
            inst.clobbers | if matches!(inst.opcode, Opcode::Call(_)) { VECTORS } else { 0 };
        self.accesses(inst, |reg, _, role| set |= if role.is_def() { reg.bit() } else { 0 });
        set
    }

    /// Replaces each virtual register that has an alias, by its number. An alias may have one too.
    pub fn rename(&mut self, mut aliases: Vec<Reg>) {
        let alias_of = |aliases: &[Reg], reg: Reg| {
            aliases.get(reg.virtual_index()).copied().filter(|&alias| alias != Reg::NONE)
        };
        let mut is_needed = false;
        for number in 0..aliases.len() {
            let Some(mut link) = Some(aliases[number]).filter(|&alias| alias != Reg::NONE) else {
                continue;
            };
            let mut last = link;
            while let Some(alias) = alias_of(&aliases, last) {
                last = alias;
            }
            (aliases[number], is_needed) = (last, true);
            while link != last {
                link = std::mem::replace(&mut aliases[link.index()], last);
            }
        }
        if !is_needed {
            return;
        }
        let resolve = |reg: &mut Reg| *reg = alias_of(&aliases, *reg).unwrap_or(*reg);
        for inst in &mut self.insts {
            inst.visit(|reg, _, _| resolve(reg));
        }
        self.implicit.iter_mut().for_each(|hidden| resolve(&mut hidden.reg));
        for note in &mut self.notes {
            if let Held::Reg(reg) = &mut note.value {
                resolve(reg);
            }
        }
        self.reg_lists.iter_mut().for_each(resolve);
    }

    /// Puts `inst` before each of these instructions, which are in order.
    pub fn insert_before(&mut self, places: &[usize], inst: Inst) {
        let mut end = self.insts.len();
        self.insts.resize(end + places.len(), inst);
        for (earlier, &place) in places.iter().enumerate().rev() {
            self.insts.copy_within(place..end, place + earlier + 1);
            (self.insts[place + earlier], end) = (inst, place);
        }
        let moved = |index: u32| index + places.partition_point(|&at| at < index as usize) as u32;
        for block in &mut self.blocks {
            block.insts = moved(block.insts.start)..moved(block.insts.end);
        }
    }

    /// Drops the instructions that a pass has turned into [`Opcode::Deleted`].
    pub fn sweep(&mut self) {
        let Some(mut kept) =
            self.insts.iter().position(|inst| matches!(inst.opcode, Opcode::Deleted))
        else {
            return;
        };
        let first = self.blocks.partition_point(|block| block.insts.end as usize <= kept);
        kept = self.blocks[first].insts.start as usize;
        for block in &mut self.blocks[first..] {
            let start = kept as u32;
            for index in indices(&block.insts) {
                if !matches!(self.insts[index].opcode, Opcode::Deleted) {
                    self.insts[kept] = self.insts[index];
                    kept += 1;
                }
            }
            block.insts = start..kept as u32;
        }
        self.insts.truncate(kept);
    }
}

/// The blocks that lead to each block.
pub struct Predecessors {
    starts: Vec<u32>,
    sources: Vec<regalloc2::Block>,
}

impl Predecessors {
    pub fn new(function: &Function) -> Predecessors {
        let count = function.blocks.len();
        let mut starts = vec![0u32; count + 2];
        for block in 0..count {
            function.successors(block).for_each(|target| starts[target + 2] += 1);
        }
        for block in 0..count {
            starts[block + 2] += starts[block + 1];
        }
        let mut sources = vec![regalloc2::Block::invalid(); starts[count + 1] as usize];
        for block in 0..count {
            for target in function.successors(block) {
                sources[starts[target + 1] as usize] = regalloc2::Block::new(block);
                starts[target + 1] += 1;
            }
        }
        Predecessors { starts, sources }
    }

    pub fn of(&self, block: usize) -> &[regalloc2::Block] {
        &self.sources[self.starts[block] as usize..self.starts[block + 1] as usize]
    }
}

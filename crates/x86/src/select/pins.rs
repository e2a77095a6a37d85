//! Decides which values may live in the fixed register that a call or an instruction wants.
//!
//! regalloc2 splits a value at each clash of fixed registers, and after two splits leaves it in
//! memory between uses. So selection puts a copy between every value and every fixed register, and
//! this pass takes away only those that can do no harm.

use crate::mir::{self, Opcode, Operand, Predecessors, Reg, Role, indices};
use crate::pipeline::Unit;

/// A use this much rarer than the definition does not choose the value's register.
const RARE: f32 = 0.25;
/// regalloc2 takes quadratic time over a web that has a fixed register.
const MAX_MEMBERS: u32 = 64;
/// How many blocks are searched for a call before one is assumed.
const MAX_SEARCH: usize = 64;

/// Virtual registers that the allocator will try to give one home: a parameter and its arguments,
/// or the two sides of a tied operand.
struct Webs {
    parents: Vec<u32>,
}

impl Webs {
    fn find(&mut self, reg: Reg) -> usize {
        let mut at = reg.index();
        while self.parents[at] as usize != at {
            self.parents[at] = self.parents[self.parents[at] as usize];
            at = self.parents[at] as usize;
        }
        at
    }

    fn join(&mut self, a: Reg, b: Reg) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b)] = a.min(b) as u32;
    }
}

/// Where a virtual register is defined, and how it is used.
#[derive(Clone, Copy)]
struct Life {
    block: u32,
    /// How many calls come before the definition, in the order of the code.
    calls: u32,
    last_use: u32,
    fixed: Reg,
    crosses_call: bool,
}

#[derive(Clone, Copy)]
struct Web {
    members: u32,
    is_pinned: bool,
    crosses_call: bool,
    /// The fixed registers that it has been joined to.
    fixed: u32,
}

/// `(value, temporary)`, if the instruction copies between a value and a fixed register.
fn pin(inst: &mir::Inst) -> Option<(Reg, Reg)> {
    match (inst.opcode, inst.operands()) {
        (Opcode::Pin, &[Operand::Reg(temporary, ..), Operand::Reg(value, ..)])
        | (Opcode::Unpin, &[Operand::Reg(value, ..), Operand::Reg(temporary, ..)]) => {
            Some((value, temporary))
        }
        _ => None,
    }
}

struct Lives {
    lives: Vec<Life>,
    /// For each block and one more, how many calls come before it.
    calls: Vec<u32>,
    /// A register, and a block other than its own that needs it on entry.
    live_in: Vec<(Reg, u32)>,
    /// `(result, source, instruction)`
    ties: Vec<(Reg, Reg, u32)>,
}

impl Lives {
    fn new(function: &mir::Function) -> Lives {
        let unseen =
            Life { block: 0, calls: 0, last_use: 0, fixed: Reg::NONE, crosses_call: false };
        let mut lives = vec![unseen; function.virtual_count as usize];
        let (mut calls_before, mut calls) = (Vec::with_capacity(function.blocks.len() + 1), 0);
        let (mut live_in, mut ties) =
            (Vec::with_capacity(lives.len()), Vec::with_capacity(lives.len()));
        for (block, data) in (0..).zip(&function.blocks) {
            calls_before.push(calls);
            let at_entry = calls;
            for parameter in function.parameters(block as usize) {
                lives[parameter.index()] = Life { block, calls, ..lives[parameter.index()] };
            }
            let mut read = |reg: Reg, life: &mut Life, index: u32, calls: u32| {
                life.last_use = index;
                life.crosses_call |=
                    calls != if life.block == block { life.calls } else { at_entry };
                if life.block != block && !life.crosses_call {
                    live_in.push((reg, block));
                }
            };
            for index in data.insts.clone() {
                let inst = &function.insts[index as usize];
                let after =
                    calls + u32::from(matches!(inst.opcode, Opcode::Call(_) | Opcode::TlsCall(_)));
                let mut previous = Reg::NONE;
                function.accesses(inst, |reg, _, role| {
                    if reg.is_physical() {
                        return;
                    }
                    let life = &mut lives[reg.index()];
                    if role.is_def() {
                        (life.block, life.calls) = (block, after);
                        if role == Role::Tied {
                            ties.push((reg, previous, index));
                        }
                    } else {
                        read(reg, life, index, calls);
                    }
                    previous = reg;
                });
                function
                    .implicit(inst)
                    .iter()
                    .for_each(|hidden| lives[hidden.reg.index()].fixed = hidden.fixed);
                calls = after;
            }
            for &argument in
                function.edges(block as usize).iter().flat_map(|edge| function.arguments(edge))
            {
                read(argument, &mut lives[argument.index()], data.insts.end - 1, calls);
            }
        }
        calls_before.push(calls);
        Lives { lives, calls: calls_before, live_in, ties }
    }

    /// Follows each register of a pinned web up from its uses, until a call is found.
    fn search_for_calls(&mut self, function: &mir::Function, webs: &mut Webs, facts: &mut [Web]) {
        self.live_in.retain(|&(reg, _)| {
            let web = facts[webs.find(reg)];
            web.is_pinned && !web.crosses_call
        });
        self.live_in.sort_unstable_by_key(|&(reg, block)| (reg.index(), block));
        let predecessors = Predecessors::new(function);
        let mut visited = vec![Reg::NONE; function.blocks.len()];
        let mut pending = Vec::new();
        for uses in self.live_in.chunk_by(|a, b| a.0 == b.0) {
            let (reg, mut steps) = (uses[0].0, 0);
            let (life, web) = (self.lives[reg.index()], &mut facts[webs.find(reg)]);
            pending.clear();
            pending.extend(uses.iter().map(|&(_, block)| block as usize));
            while let Some(block) = pending.pop().filter(|_| !web.crosses_call) {
                for source in
                    predecessors.of(block).iter().take(MAX_SEARCH + 1).map(|source| source.index())
                {
                    steps += 1;
                    let is_home = source == life.block as usize;
                    let before = if is_home { life.calls } else { self.calls[source] };
                    web.crosses_call |= steps > MAX_SEARCH || self.calls[source + 1] != before;
                    if !is_home && std::mem::replace(&mut visited[source], reg) != reg {
                        pending.push(source);
                    }
                }
            }
        }
    }
}

pub(crate) fn join_pins(unit: &mut Unit) {
    let function = &mut *unit.mir;
    let mut lives = Lives::new(function);
    let mut webs = Webs { parents: (0..function.virtual_count).collect() };
    for &(result, source, index) in &lives.ties {
        if lives.lives[source.index()].last_use == index {
            webs.join(result, source);
        }
    }
    for edge in function.edges.iter().filter(|edge| !edge.arguments.is_empty()) {
        let pairs = function.parameters(edge.target as usize).iter().zip(function.arguments(edge));
        pairs.for_each(|(&parameter, &argument)| webs.join(parameter, argument));
    }
    let mut facts = vec![
        Web { members: 0, is_pinned: false, crosses_call: false, fixed: 0 };
        webs.parents.len()
    ];
    for (number, life) in (0..).zip(&lives.lives) {
        let web = &mut facts[webs.find(Reg::numbered(number, mir::Class::Gpr))];
        web.members += 1;
        web.crosses_call |= life.crosses_call;
    }
    function
        .insts
        .iter()
        .filter_map(pin)
        .for_each(|(value, _)| facts[webs.find(value)].is_pinned = true);
    lives.search_for_calls(function, &mut webs, &mut facts);

    let mut aliases = vec![Reg::NONE; webs.parents.len()];
    for block in &function.blocks {
        for inst in &mut function.insts[indices(&block.insts)] {
            let Some((value, temporary)) = pin(inst) else { continue };
            let (web, fixed) = (&mut facts[webs.find(value)], lives.lives[temporary.index()].fixed);
            let home = &function.blocks[lives.lives[value.index()].block as usize];
            let is_new = fixed != Reg::NONE && web.fixed & fixed.bit() == 0;
            let is_full = web.fixed.count_ones() >= 2 || web.members > MAX_MEMBERS;
            if web.crosses_call || (is_new && (is_full || block.frequency < RARE * home.frequency))
            {
                continue;
            }
            web.fixed |= if is_new { fixed.bit() } else { 0 };
            let (replaced, kept) = if matches!(inst.opcode, Opcode::Pin) {
                (temporary, value)
            } else {
                (value, temporary)
            };
            aliases[replaced.index()] = kept;
            inst.opcode = Opcode::Deleted;
        }
    }
    function.sweep();
    function.rename(aliases);
}

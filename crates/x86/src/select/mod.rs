//! Instruction selection: a legal DAG to machine IR.
//!
//! The walk runs backward through the whole function, so every use is seen before its definition.
//! A rule looks at as much of the DAG as it likes, in any block, and then asks for its leaves in
//! registers. A pure node that nobody asked for makes no code.

mod address;
mod atomic;
mod blocks;
mod call;
mod carry;
mod constant;
mod cost;
mod flags;
mod float;
mod in_place;
mod inline_asm;
mod integer;
mod intrinsic;
mod machine;
mod memory;
mod multiply;
mod notes;
mod operand;
mod pins;
mod redundancy;
mod saved_flags;
mod vector;
mod x87;

pub(crate) use cost::constant_use;
pub(crate) use flags::float_predicate;
pub(crate) use float::rounding_control;
pub(crate) use pins::join_pins;
pub(crate) use redundancy::remove_redundancy;

use crate::mir::{self, Class, Inst, Opcode, Operand, Reg};
use crate::pipeline::Unit;
use crate::{Options, Subtarget};
use faro_dag::{Block, Dag, Kind, Location, Op, Refusal, Sweep, Type, Value};
use faro_isa::Width;
use operand::Arg;
use rustc_hash::FxHashMap;

pub(crate) struct Selector<'a> {
    dag: &'a Dag,
    subtarget: &'a Subtarget,
    options: &'a Options,
    /// Its instructions are in reverse until the walk ends.
    mir: &'a mut mir::Function,
    sweep: Sweep,
    /// For each node that some user wants in a register, that register.
    regs: Vec<Reg>,
    /// For a virtual register that was promised to users, the one that the rule really made.
    aliases: Vec<Reg>,
    /// For a node, the fixed register or the block parameter that it is bound for.
    destinations: Vec<Reg>,
    /// For a parameter of a join, its register, whether or not it is wanted yet.
    parameters: Vec<Reg>,
    /// That of the node being selected.
    destination: Reg,
    /// The registers of effects' results, by the effect and the result's number.
    results: FxHashMap<(Value, u32), Reg>,
    /// Overflow tests and high products, by their operation and operands.
    partners: FxHashMap<(Op, Value, Value), Value>,
    block: Block,
    /// The first node whose load could still be folded into the one being selected.
    epoch: u32,
    location: Location,
    /// The node being selected.
    node: u32,
    /// Where the current node's instructions start.
    sequence: usize,
    refusal: Option<Refusal>,
}

pub(crate) fn run(unit: &mut Unit) {
    let dag = &*unit.dag;
    unit.mir.insts.reserve(dag.node_count());
    let mut s = Selector {
        dag,
        subtarget: unit.subtarget,
        options: unit.options,
        mir: unit.mir,
        sweep: Sweep::new(dag),
        regs: vec![Reg::NONE; dag.node_count()],
        aliases: Vec::with_capacity(2 * dag.node_count()),
        destinations: vec![Reg::NONE; dag.node_count()],
        destination: Reg::NONE,
        parameters: vec![Reg::NONE; dag.node_count()],
        results: FxHashMap::default(),
        partners: FxHashMap::default(),
        block: Block::ENTRY,
        epoch: 0,
        location: Location::NONE,
        node: 0,
        sequence: 0,
        refusal: None,
    };
    s.find_partners();
    s.select_blocks();
    if !unit.claims.is_empty() {
        s.translate_notes();
    }
    let Selector { aliases, refusal, .. } = s;
    unit.mir.rename(aliases);
    unit.dag.refusal = refusal;
}

pub(crate) fn class_of(ty: Type) -> Class {
    if ty.is_word() { Class::Gpr } else { Class::Vector }
}

/// The part of a register that holds the type.
pub(crate) fn width_of(ty: Type) -> Width {
    let least = if ty.is_word() { 1 } else { 8 };
    Width::from_bytes(ty.bytes().max(least)).expect("a legal type")
}

/// The width to compute a small integer at: 32 bits need no prefix and merge with nothing.
fn full_width(ty: Type) -> Width {
    width_of(ty).max(Width::B32)
}

impl<'a> Selector<'a> {
    /// The block's nodes but for its terminator, last first.
    fn select_body(&mut self) {
        let dag = self.dag;
        for value in dag.body(self.block).rev().skip(1) {
            let promised = self.regs[value.index()];
            let makes_code = match dag.op(value) {
                Op::Parameter | Op::Argument(_) | Op::LifetimeStart(_) | Op::LifetimeEnd(_) => {
                    false
                }
                Op::CarryChain(_) => promised != Reg::NONE || self.has_wanted_limbs(value),
                _ => promised != Reg::NONE || dag.kind(value).is_root(),
            };
            if !makes_code {
                continue;
            }
            self.move_to(value);
            let made = self.select(value);
            if promised != Reg::NONE {
                self.alias(promised, made);
            }
            self.end_sequence();
        }
    }

    fn move_to(&mut self, value: Value) {
        (self.location, self.node) = (self.dag.node(value).location, value.0);
        self.destination = self.destinations[value.index()];
        if value.0 < self.epoch {
            let first = self.dag.body(self.block).next().expect("a block has a terminator").0;
            let barrier = (first..value.0)
                .rev()
                .find(|&earlier| self.dag.node(Value(earlier)).starts_epoch());
            self.epoch = barrier.map_or(first, |barrier| barrier + 1);
        }
    }

    fn end_sequence(&mut self) {
        self.mir.insts[self.sequence..].reverse();
        self.sequence = self.mir.insts.len();
    }

    fn alias(&mut self, promised: Reg, made: Reg) {
        debug_assert_eq!(promised.class(), made.class());
        if self.aliases.len() <= promised.index() {
            self.aliases.resize(2 * promised.index() + 16, Reg::NONE);
        }
        self.aliases[promised.index()] = made;
    }

    /// Emits a node, and gives the register of its value, if it has one.
    fn select(&mut self, value: Value) -> Reg {
        let dag = self.dag;
        let e = dag.expr(value);
        let made = match e.view() {
            (Op::Freeze, &[x]) => Some(self.reg(x)),
            (Op::Opaque, &[x]) => Some(self.pinned(x)),
            (Op::Result(_) | Op::Caught(_), _) => Some(self.result(value)),
            (Op::Asm(id), _) => Some(self.inline_asm(value, id)),
            (Op::Call(id), _) => Some(self.call(value, id)),
            (Op::Load | Op::OrderedLoad, &[address]) => Some(self.load(e.ty, address)),
            (Op::Store | Op::OrderedStore, &[address, stored]) => {
                Some(self.store(e, address, stored))
            }
            (Op::ThreadLocal(symbol), _) => Some(self.thread_local(symbol)),
            (Op::Alloca(_) | Op::StackSave | Op::StackRestore, _) => Some(self.move_stack(e)),
            (Op::KeepAlive, kept) => Some(self.keep_alive(kept)),
            (Op::Atomic(kind), _) => Some(self.atomic(value, kind)),
            (Op::CarryChain(checked), _) => Some(self.carry_chain(value, checked)),
            (Op::MachineEffect(machine), _) if x87::is_x87(machine) => Some(self.x87(e, machine)),
            (Op::Machine(machine) | Op::MachineEffect(machine), _) => {
                self.irregular(value, machine).or_else(|| Some(self.machine(e, machine)))
            }
            (Op::Bitcast | Op::Resize | Op::FromScalar, &[x]) => Some(self.transfer(e.ty, x)),
            (Op::Extract(lane), &[x]) => Some(self.extract(x, lane)),
            (Op::Select, &[condition, yes, no]) if !dag.ty(condition).is_vector() => {
                Some(self.choose(e.ty, condition, yes, no))
            }
            (Op::Fma, &[x, y, z]) => Some(self.multiply_add(e.ty, x, y, z)),
            _ if e.ty.is_vector()
                || e.operands.iter().any(|&x| dag.ty(x).is_vector()) && e.ty != Type::I1 =>
            {
                self.vector(value)
            }
            (
                Op::Compare(_)
                | Op::FCompare(_)
                | Op::Overflows(..)
                | Op::CompareLimbs(_)
                | Op::MachineTest(..),
                _,
            ) => Some(self.boolean(value, None)),
            _ if e.ty.is_float() || e.operands.iter().any(|&x| dag.ty(x).is_float()) => {
                self.float(e)
            }
            _ => self.integer(value),
        };
        made.unwrap_or_else(|| {
            let message =
                format!("no instruction for {} on {}", dag.describe(self.subtarget, value), e.ty);
            self.refuse(e.ty, message)
        })
    }

    fn refuse(&mut self, ty: Type, message: String) -> Reg {
        self.refusal.get_or_insert(Refusal { location: self.location, message });
        self.mir.new_reg(class_of(ty))
    }

    /// The operand, if the node is only another view of the same register.
    #[inline]
    fn viewed(&self, value: Value) -> Option<Value> {
        let (op, &[x]) = self.dag.view(value) else { return None };
        let (ty, source) = (self.dag.ty(value), self.dag.ty(x));
        let is_view = match op {
            // A `zeroext` boolean is clean by the calling convention.
            Op::Trunc if ty == Type::I1 => {
                self.dag.flags(value).contains(faro_dag::Flags::NUW)
                    && matches!(self.dag.op(x), Op::Argument(_) | Op::Result(_))
            }
            Op::Trunc => !ty.is_vector(),
            Op::Freeze | Op::Resize => true,
            Op::Opaque => ty == Type::I1,
            Op::Bitcast | Op::FromScalar | Op::Extract(0) => class_of(ty) == class_of(source),
            _ => false,
        };
        (is_view && !self.dag.is_constant(x)).then_some(x)
    }

    /// The node whose register holds the value. A longer chain of views is selected piecewise.
    #[inline]
    fn holder(&self, mut value: Value) -> Value {
        const MAX_VIEWS: usize = 5;
        for _ in 0..MAX_VIEWS {
            let Some(viewed) = self.viewed(value) else { break };
            value = viewed;
        }
        value
    }

    /// Asks for the value in a register. A constant is made here, with the flags left alone.
    fn reg(&mut self, value: Value) -> Reg {
        if self.dag.is_constant(value) {
            return self.constant(value);
        }
        let holder = self.holder(value);
        if self.regs[holder.index()] == Reg::NONE {
            self.regs[holder.index()] = match self.parameters[holder.index()] {
                Reg::NONE => self.mir.new_reg(class_of(self.dag.ty(holder))),
                parameter => parameter,
            };
        }
        self.regs[holder.index()]
    }

    /// Whether a later instruction has asked for the value in a register.
    fn is_wanted(&self, value: Value) -> bool {
        self.regs[self.holder(value).index()] != Reg::NONE
    }

    /// Whether the node is computed outside the loop that is being selected.
    fn is_outside_loop(&self, value: Value) -> bool {
        let cfg = &self.dag.cfg;
        cfg.loop_of(self.block)
            .is_some_and(|index| !cfg.is_in_loop(self.dag.node(value).block, &cfg.loops()[index]))
    }

    /// Whether the value's register is free after this use, so that a tied operand needs no copy.
    /// Ask before asking for the register.
    fn dies(&self, value: Value) -> bool {
        self.dag.is_constant(value)
            || (!self.is_wanted(value) && !self.is_outside_loop(self.holder(value)))
    }

    /// Whether looking through the node saves its instruction.
    fn is_absorbable(&self, value: Value) -> bool {
        self.sweep.uses(value) == 1
            && self.regs[value.index()] == Reg::NONE
            && !self.is_outside_loop(value)
    }

    /// The node's operation and operands if it is absorbable, and otherwise nothing that matches.
    fn inner(&self, value: Value) -> (Op, &'a [Value]) {
        if self.is_absorbable(value) { self.dag.view(value) } else { (Op::Opaque, &[]) }
    }

    fn undefined(&mut self, ty: Type) -> Reg {
        let reg = self.mir.new_reg(class_of(ty));
        self.push(Inst::new(Opcode::Nothing, &[Operand::def(reg, width_of(ty))]));
        reg
    }

    fn keep_alive(&mut self, values: &[Value]) -> Reg {
        for &value in values {
            let kept = self.arg(value, width_of(self.dag.ty(value)));
            self.emit_pseudo(Opcode::Nothing, &[kept]);
        }
        Reg::NONE
    }
}

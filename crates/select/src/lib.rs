//! Instruction selection: a legal DAG to x86-64 machine IR. Internal to faro, with no stable API.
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
mod flags;
mod float;
mod inline_asm;
mod integer;
mod intrinsic;
mod machine;
mod mask;
mod memory;
mod multiply;
mod notes;
mod operand;
mod vector;
mod x87;

use faro_dag::{Block, Dag, Flags, HashMap, HashSet, Location, Op, Refusal, Sweep, Type, Value};
use faro_isa::{Reg, Width};
use faro_machine::ssa::{Aliases, Draft, Function, VReg};
use faro_machine::{BlockId, Lifetime, LifetimeMarker, Opcode};
use faro_x86::{Subtarget, callee_saved, class_of};

use crate::constant::ConstantKey;

type Address = faro_machine::Address<VReg>;
type Operand = faro_machine::Operand<VReg>;

/// Where a value will end up, so that its rule can compute it there.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Destination {
    Fixed(Reg),
    Parameter(VReg),
}

struct Selector<'a> {
    dag: &'a Dag,
    subtarget: &'a Subtarget,
    /// Its instructions are in reverse until the walk ends.
    function: &'a mut Function,
    sweep: Sweep,
    /// For each node that some user has requested in a register, that register.
    regs: Vec<Option<VReg>>,
    /// For a requested register, the one that the node's rule really made.
    aliases: Aliases,
    /// For each node, where its users would like it.
    destinations: Vec<Option<Destination>>,
    /// For a parameter of a join, its register, whether or not it is requested yet.
    parameters: Vec<Option<VReg>>,
    /// The registers of effects' results, by the effect and the result's number.
    results: HashMap<(Value, u32), VReg>,
    /// Overflow tests and high products, by their operation and operands.
    partners: HashMap<(Op, Value, Value), Value>,
    constants: HashMap<ConstantKey, VReg>,
    /// The loads and arguments whose one register is to hold them with their sign extended.
    sign_extended: HashSet<Value>,
    /// The last value that was compared with zero. Its own instruction may do for that.
    last_tested: Option<Value>,
    /// The last constant that a select has made to overwrite it, with its block and its register.
    overwritten_constant: Option<(Value, Block, VReg)>,
    /// Whether an instruction has been taken back.
    has_deleted: bool,
    /// The last call that a return has made its tail call.
    tail_called: Option<Value>,
    /// The block being selected.
    block: Block,
    /// The first node whose load could still be folded into the one being selected.
    epoch: u32,
    /// The node being selected.
    node: Value,
    /// The source location of the node being selected.
    location: Location,
    /// Where the result of the node being selected will end up.
    destination: Option<Destination>,
    /// Where the instructions of the node being selected start.
    sequence: usize,
    refusal: Option<Refusal>,
}

/// Fills `function`, whose options and debug records the caller has set. It takes over the DAG's
/// slots, calls and symbols, so the DAG is of no use afterwards.
pub fn run(dag: &mut Dag, subtarget: &Subtarget, function: &mut Function) -> Result<(), Refusal> {
    function.code.insts.reserve(dag.node_count());
    let sweep = Sweep::of_placed(dag);
    let mut s = Selector {
        dag,
        subtarget,
        function,
        sweep,
        regs: vec![None; dag.node_count()],
        aliases: Aliases::default(),
        destinations: vec![None; dag.node_count()],
        parameters: vec![None; dag.node_count()],
        results: HashMap::default(),
        partners: HashMap::default(),
        constants: HashMap::default(),
        sign_extended: HashSet::default(),
        last_tested: None,
        overwritten_constant: None,
        has_deleted: false,
        tail_called: None,
        block: Block::ENTRY,
        epoch: 0,
        node: Value(0),
        location: Location::NONE,
        destination: None,
        sequence: 0,
        refusal: None,
    };
    s.find_partners();
    let numbers = s.select_blocks();
    if !s.function.info.debug.tables.records.is_empty() {
        s.translate_notes(&numbers);
    }
    let Selector { mut aliases, refusal, has_deleted, .. } = s;
    function.rename(&mut aliases);
    if has_deleted {
        function.code.sweep();
    }

    let (info, tables) = (&mut function.info, &mut dag.tables);
    info.header = std::mem::take(&mut dag.function);
    info.features = subtarget.features();
    info.callee_saved = callee_saved(info.header.signature.convention);
    tables.symbols.items().clone_into(&mut info.symbols);
    std::mem::swap(&mut info.slots, &mut tables.slots);
    std::mem::swap(&mut info.calls, &mut tables.calls);
    std::mem::swap(&mut info.asms, &mut tables.asms);
    std::mem::swap(&mut info.jump_tables, &mut tables.jump_tables);
    refusal.map_or(Ok(()), Err)
}

/// The part of a register that holds the type.
fn width_of(ty: Type) -> Width {
    let least = if ty.is_word() { 1 } else { 8 };
    Width::from_bytes(ty.bytes().max(least)).expect("a legal type")
}

/// The width to compute a small integer at: 32 bits need no prefix and merge with nothing.
fn full_width(ty: Type) -> Width {
    width_of(ty).max(Width::B32)
}

impl<'a> Selector<'a> {
    /// The block's nodes but for its terminator, last first.
    fn select_body(&mut self, block: BlockId) {
        let dag = self.dag;
        for value in dag.body(self.block).rev().skip(1) {
            let requested = self.regs[value.index()];
            let makes_code = match dag.op(value) {
                Op::Parameter | Op::Argument(_) => false,
                _ if self.is_constant(value) => false,
                op @ (Op::LifetimeStart(slot) | Op::LifetimeEnd(slot)) => {
                    let starts = matches!(op, Op::LifetimeStart(_));
                    let lifetime = if starts { Lifetime::Starts } else { Lifetime::Ends };
                    if dag.optimizes() {
                        self.function.info.lifetimes.push(LifetimeMarker { block, slot, lifetime });
                    }
                    false
                }
                Op::Call(_) => self.tail_called != Some(value),
                Op::CarryChain(_) => requested.is_some() || self.has_wanted_limbs(value),
                _ => requested.is_some() || dag.kind(value).is_root(),
            };
            if !makes_code {
                continue;
            }
            self.move_to(value);
            let made = self.select(value);
            if let (Some(requested), Some(made)) = (requested, made) {
                self.alias(requested, made);
            }
            self.end_sequence();
        }
    }

    fn move_to(&mut self, value: Value) {
        (self.location, self.node) = (self.dag.node(value).location, value);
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
        self.function.code.insts.as_mut_slice()[self.sequence..].reverse();
        self.sequence = self.function.code.insts.len();
    }

    /// Users may already have overwritten or passed on `requested`, so it cannot be a shared constant.
    fn alias(&mut self, requested: VReg, made: VReg) {
        let made = self.unshared(made);
        self.aliases.set(requested, made);
    }

    /// Emits a node, and gives the register of its value, if it has one.
    fn select(&mut self, value: Value) -> Option<VReg> {
        let dag = self.dag;
        let e = dag.expr(value);
        match e.view() {
            (Op::Asm(id), _) => self.inline_asm(value, id),
            (Op::Call(id), _) => self.call(value, id),
            (Op::Store | Op::OrderedStore, &[address, stored]) => self.store(e, address, stored),
            (Op::KeepAlive, kept) => self.keep_alive(kept),
            (Op::CarryChain(checked), _) => self.carry_chain(value, checked),
            (Op::Alloca(_) | Op::StackSave | Op::StackRestore, _) => return self.move_stack(e),
            (Op::Atomic(kind), _) => return self.atomic(value, kind),
            (Op::MachineEffect(machine), _) if x87::is_x87(machine) => return self.x87(e, machine),
            (Op::Machine(machine) | Op::MachineEffect(machine), _) => {
                return self.machine(value, machine);
            }
            _ => {
                return self.compute(value).or_else(|| {
                    let node = dag.describe(self.subtarget, value);
                    self.refuse(format!("no instruction for {node} on {}", e.ty))
                });
            }
        }
        None
    }

    /// Emits a node that only gives a value. `None` if there is no rule for it.
    fn compute(&mut self, value: Value) -> Option<VReg> {
        let dag = self.dag;
        let e = dag.expr(value);
        match e.view() {
            (Op::Freeze | Op::Opaque, &[x]) => Some(self.reg(x)),
            (Op::Result(_) | Op::Caught(_), _) => Some(self.result(value)),
            (Op::Load | Op::OrderedLoad, &[address]) => Some(self.load(e.ty, address)),
            (Op::ThreadLocal(symbol), _) => Some(self.thread_local(symbol)),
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
            (Op::Compare(cond), &[x, y]) if let Some(made) = self.sign_as_boolean(cond, x, y) => {
                Some(made)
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
        }
    }

    /// The walk goes on, but what it makes is not used.
    fn refuse(&mut self, message: String) -> Option<VReg> {
        self.refusal.get_or_insert(Refusal { location: self.location, message });
        None
    }

    /// The operand, if its register holds the node's value too.
    #[inline]
    fn same_register(&self, value: Value) -> Option<Value> {
        let dag = self.dag;
        let (op, &[x]) = dag.view(value) else { return None };
        let ty = dag.ty(value);
        let is_same = match op {
            // A `zeroext` boolean is clean by the calling convention, unless it is poison.
            Op::Trunc if ty == Type::I1 => {
                dag.flags(value).contains(Flags::NUW | Flags::EXACT)
                    && matches!(dag.op(x), Op::Argument(_) | Op::Result(_))
            }
            Op::Freeze => true,
            Op::Opaque => ty == Type::I1,
            _ => dag.viewed(value).is_some() && class_of(ty) == class_of(dag.ty(x)),
        };
        (is_same && !self.is_constant(x)).then_some(x)
    }

    /// The node whose register holds the value. A longer chain of views is selected piecewise.
    #[inline]
    fn holder(&self, mut value: Value) -> Value {
        const MAX_VIEWS: usize = 5;
        for _ in 0..MAX_VIEWS {
            let Some(operand) = self.same_register(value) else { break };
            value = operand;
        }
        value
    }

    /// Requests the value in a register.
    #[inline]
    fn reg(&mut self, value: Value) -> VReg {
        if self.is_constant(value) {
            return self.shared_constant(value);
        }
        let holder = self.holder(value);
        *self.regs[holder.index()].get_or_insert_with(|| {
            let parameter = self.parameters[holder.index()];
            parameter.unwrap_or_else(|| self.function.new_reg(class_of(self.dag.ty(holder))))
        })
    }

    /// [`Selector::reg`] for a value that is to be overwritten or passed on. A constant is made here.
    fn own_reg(&mut self, value: Value) -> VReg {
        if self.is_constant(value) { self.fresh_constant(value) } else { self.reg(value) }
    }

    /// Whether a later instruction has requested the value in a register.
    fn is_wanted(&self, value: Value) -> bool {
        self.regs[self.holder(value).index()].is_some()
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
        self.is_constant(value)
            || (!self.is_wanted(value) && !self.is_outside_loop(self.holder(value)))
    }

    /// Whether looking through the node saves its instruction.
    fn is_absorbable(&self, value: Value) -> bool {
        self.sweep.uses(value) == 1
            && self.regs[value.index()].is_none()
            && !self.is_outside_loop(value)
    }

    /// The node's operation and operands if it is absorbable, and otherwise nothing that matches.
    fn inner(&self, value: Value) -> (Op, &'a [Value]) {
        if self.is_absorbable(value) { self.dag.view(value) } else { (Op::Opaque, &[]) }
    }

    fn undefined(&mut self, ty: Type) -> VReg {
        let reg = self.function.new_reg(class_of(ty));
        self.push(Draft::new(Opcode::Nothing, &[Operand::def(reg, width_of(ty))]));
        reg
    }

    fn keep_alive(&mut self, values: &[Value]) {
        for &value in values {
            let kept = self.arg(value, width_of(self.dag.ty(value)));
            self.emit_pseudo(Opcode::Nothing, &[kept]);
        }
    }
}

//! Runs a graph by the semantics in the crate's documentation, with poison and undef for each lane.
//!
//! It is the judge of every pass, so it shares no arithmetic with the folder. To test a pass, run
//! the graph before it as [`Mode::Reference`] and the graph after it in another mode, and ask whether
//! the second memory [refines](Memory::refines) the first.

mod environment;
mod float;
mod integer;
mod lanes;
mod memory;

use crate::{
    Block, CallId, Dag, Expr, FramePlace, HashMap, Kind, Op, Reg, Scalar, Spread, Sweep,
    SymbolName, Type, Value,
};
use environment::Environment;
pub use environment::FenvFunction;
pub use memory::Memory;
use num_bigint::BigUint;

/// One lane of a value.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Cell {
    Bits(BigUint),
    /// Any NaN. Only a reference run has these.
    Nan,
    /// Any value. In a reference run also one that is fixed but unknown, or only partly known.
    Undef,
    Poison,
}

/// The lanes of a value.
pub type Cells = Vec<Cell>;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mode {
    /// Finds what any right run may give: whatever depends on an open choice is undef.
    Reference,
    /// Makes each open choice at random, and tracks poison.
    Strict,
    /// Takes poison for random bits too, as a processor does. For legal graphs, whose junk bits and
    /// padding lanes may be poison without harm.
    Hardware,
}

/// Why a run gave no result.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Stop {
    UndefinedBehavior(&'static str),
    /// The path depends on an open choice or is too long, or an operation has no model here.
    Undecided(String),
    /// No landing pad caught an exception.
    Unwound,
}

type Step<T> = Result<T, Stop>;
/// What registers hold at a call or a return.
pub type Registers = Vec<(Reg, Cells)>;

const MAX_STEPS: u32 = 200_000;
const MAX_CALL_DEPTH: u32 = 32;

pub struct Interpreter<'a> {
    pub memory: Memory,
    /// What a call may reach, by [`Function::symbol`].
    pub functions: &'a [&'a Dag],
    /// A function that starts an exception.
    pub thrower: Option<SymbolName>,
    /// The names under which the graph calls the functions of `<fenv.h>`.
    pub fenv: &'a [(SymbolName, FenvFunction)],
    environment: Environment,
    mode: Mode,
    random: fastrand::Rng,
    steps: u32,
    depth: u32,
}

/// One running function.
struct Activation<'a> {
    dag: &'a Dag,
    arguments: &'a Registers,
    values: Vec<Cells>,
    slots: Vec<u64>,
    incoming: u64,
    outgoing: u64,
    /// By the node that has them.
    results: HashMap<Value, Vec<Cells>>,
}

impl<'a> Interpreter<'a> {
    pub fn new(memory: Memory, mode: Mode, seed: u64) -> Self {
        Interpreter {
            memory,
            functions: &[],
            thrower: None,
            fenv: &[],
            environment: Environment::default(),
            mode,
            random: fastrand::Rng::with_seed(seed),
            steps: 0,
            depth: 0,
        }
    }

    /// Calls a function with no arguments on the stack.
    pub fn run(&mut self, dag: &Dag, arguments: &Registers) -> Step<Registers> {
        self.call(dag, arguments, 0)
    }

    fn call(&mut self, dag: &Dag, arguments: &Registers, incoming: u64) -> Step<Registers> {
        let stack_bytes = dag.tables.calls.iter().map(|call| call.stack_bytes).max().unwrap_or(0);
        let mut activation = Activation {
            dag,
            arguments,
            values: vec![Cells::new(); dag.node_count()],
            slots: dag
                .tables
                .slots
                .iter()
                .map(|s| self.memory.allocate(s.bytes, s.align))
                .collect(),
            incoming,
            outgoing: self.memory.allocate(stack_bytes.into(), 64),
            results: HashMap::default(),
        };
        let (sweep, mut block) = (Sweep::new(dag), Block::ENTRY);
        loop {
            let end = dag.terminator(block);
            let mut unwinds = false;
            for value in dag.body(block).filter(|&value| sweep.is_live(dag, value)) {
                let op = dag.op(value);
                if op != Op::Parameter && !matches!(op.kind(), Kind::Constant | Kind::Terminator) {
                    match self.node(&mut activation, value) {
                        Err(Stop::Unwound) if value == end => unwinds = true,
                        cells => activation.values[value.index()] = cells?,
                    }
                }
            }
            let operands = self.read_all(&activation, dag.operands(end));
            let edge = match dag.op(end) {
                Op::Jump | Op::Call(_) => usize::from(unwinds),
                Op::Branch => usize::from(number(&operands[0][0])? == 0),
                Op::JumpTable(id) => {
                    let table = &dag.tables.jump_tables[id.index()];
                    let edge = table.get(number(&operands[0][0])? as usize);
                    *edge.ok_or(Stop::UndefinedBehavior("a jump past a table"))? as usize
                }
                Op::Return(id) => {
                    return Ok(dag.call(id).arguments.iter().copied().zip(operands).collect());
                }
                Op::TailCall(id) => {
                    return self.call_out(dag, dag.expr(end), id, operands, incoming);
                }
                Op::Unreachable => return Err(Stop::UndefinedBehavior("unreachable code")),
                op => return Err(no_model(op)),
            };
            let edge = &dag.edges(block)[edge];
            let arguments = self.read_all(&activation, dag.arguments(edge));
            for (parameter, cells) in dag.parameters(edge.target).iter().zip(arguments) {
                activation.values[parameter.index()] = cells;
            }
            self.steps += dag.body(block).count() as u32;
            if self.steps > MAX_STEPS {
                return Err(Stop::Undecided("too many steps".into()));
            }
            block = edge.target;
        }
    }

    fn call_out(
        &mut self,
        dag: &Dag,
        e: Expr,
        id: CallId,
        operands: Vec<Cells>,
        stack: u64,
    ) -> Step<Registers> {
        let Op::Symbol(callee, 0) = dag.op(e.operands[0]) else { return Err(no_model(e.op)) };
        let name = dag.symbol(callee).name;
        if Some(name) == self.thrower || name == SymbolName::Runtime("_Unwind_Resume") {
            return Err(Stop::Unwound);
        }
        if let Some(&(_, function)) = self.fenv.iter().find(|row| row.0 == name) {
            let result = self.environment.call(function, &operands[1][0])?;
            let registers = dag.call(id).results.iter();
            return Ok(registers.map(|&(register, _)| (register, vec![result.clone()])).collect());
        }
        let callee = self.functions.iter().find(|f| name == SymbolName::Global(f.function.symbol));
        let (Some(callee), ..MAX_CALL_DEPTH) = (callee, self.depth) else {
            return Err(Stop::Undecided(format!("a call of {name:?}")));
        };
        let arguments = dag.call(id).arguments.iter().copied().zip(operands.into_iter().skip(1));
        self.depth += 1;
        let results = self.call(callee, &arguments.collect(), stack);
        self.depth -= 1;
        results
    }

    /// The values of operands. Each use of an undef lane makes its own choice.
    fn read_all(&mut self, activation: &Activation, values: &[Value]) -> Vec<Cells> {
        let dag = activation.dag;
        let read = |&value: &Value| {
            let cells = match dag.op(value).kind() {
                Kind::Constant => constant(activation, value),
                _ => activation.values[value.index()].clone(),
            };
            cells.into_iter().map(|cell| self.choose(cell, dag.ty(value))).collect()
        };
        values.iter().map(read).collect()
    }

    /// Makes the choices that this mode makes.
    fn choose(&mut self, cell: Cell, ty: Type) -> Cell {
        match (cell, self.mode) {
            (Cell::Poison, Mode::Strict) => Cell::Poison,
            (cell, Mode::Reference) | (cell @ Cell::Bits(_), _) => cell,
            (Cell::Nan, _) => Cell::Bits(float::quiet_nan(ty)),
            _ => {
                let digits = (0..ty.bits().div_ceil(32)).map(|_| self.random.u32(..)).collect();
                Cell::Bits(BigUint::new(digits) & ones(ty.bits()))
            }
        }
    }

    fn node(&mut self, activation: &mut Activation, value: Value) -> Step<Cells> {
        let (dag, e) = (activation.dag, activation.dag.expr(value));
        let operands = self.read_all(activation, e.operands);
        let source = e.operands.last().map_or(e.ty, |&last| dag.ty(last));
        if !dag.function.is_strict {
            self.environment.forget_exceptions();
        }
        Ok(match e.op {
            Op::Argument(register) => held_in(activation.arguments, register, e.ty),
            Op::Result(index) => activation.results[&e.operands[0]][index as usize].clone(),
            Op::Call(id) => {
                let returned = self.call_out(dag, e, id, operands, activation.outgoing)?;
                let results = dag.call(id).results.iter();
                activation
                    .results
                    .insert(value, results.map(|&(r, ty)| held_in(&returned, r, ty)).collect());
                Cells::new()
            }
            Op::CarryChain(checked) => {
                let results =
                    lanes::carry_chain(&mut self.environment, checked, source, &operands)?;
                activation.results.insert(value, results);
                Cells::new()
            }
            Op::Freeze => {
                let thawed =
                    |cell: &Cell| if *cell == Cell::Poison { Cell::Undef } else { cell.clone() };
                operands[0].iter().map(|cell| self.choose(thawed(cell), e.ty)).collect()
            }
            Op::Load | Op::OrderedLoad => self.load(number(&operands[0][0])?, e.ty)?,
            Op::Store | Op::OrderedStore => {
                self.memory.store(number(&operands[0][0])?, source, &operands[1])?;
                Cells::new()
            }
            Op::MaskedLoad(spread) | Op::MaskedStore(spread) => {
                self.masked(e.op, spread, source.element(), operands)?
            }
            Op::Alloca(log) => vec![word(self.memory.allocate(number(&operands[0][0])?, 1 << log))],
            Op::StackSave | Op::Caught(_) => vec![Cell::Undef],
            Op::StackRestore | Op::LifetimeStart(_) | Op::LifetimeEnd(_) | Op::KeepAlive => {
                Cells::new()
            }
            _ => lanes::node(&mut self.environment, dag, e, &operands)?,
        })
    }

    fn load(&mut self, address: u64, ty: Type) -> Step<Cells> {
        self.memory.settle(address, ty.bytes(), self.mode, &mut self.random)?;
        self.memory.load(address, ty)
    }

    fn masked(
        &mut self,
        op: Op,
        spread: Spread,
        element: Type,
        mut operands: Vec<Cells>,
    ) -> Step<Cells> {
        let (mut data, mut done) = (operands.remove(2), 0);
        for (lane, cell) in data.iter_mut().enumerate() {
            if number(&operands[1][lane])? == 0 {
                continue;
            }
            let (base, position) = match spread {
                Spread::InPlace => (0, lane as u64),
                Spread::Packed => (0, done),
                Spread::Scattered => (lane, 0),
            };
            let address = number(&operands[0][base])?
                .wrapping_add(position * u64::from(spread.stride(element)));
            match op {
                Op::MaskedLoad(_) => *cell = self.load(address, element)?.remove(0),
                _ => self.memory.store(address, element, std::slice::from_ref(cell))?,
            }
            done += 1;
        }
        Ok(data)
    }
}

fn held_in(registers: &Registers, register: Reg, ty: Type) -> Cells {
    let found = registers.iter().find(|(held, _)| *held == register);
    found.map_or_else(|| vec![Cell::Undef; ty.lanes()], |(_, cells)| cells.clone())
}

fn constant(activation: &Activation, value: Value) -> Cells {
    let dag = activation.dag;
    let lane = |lane| match (dag.op(value), dag.lane_of(value, lane), dag.limbs_of(value)) {
        (_, Some(Scalar::Bits(bits)), _) => word(bits),
        (_, _, Some(limbs)) => {
            Cell::Bits(limbs.iter().rfold(BigUint::ZERO, |high, &limb| (high << 64u8) + limb))
        }
        (Op::Poison, ..) | (_, Some(Scalar::Poison), _) => Cell::Poison,
        (Op::Frame(FramePlace::Slot(slot)), ..) => word(activation.slots[slot.index()]),
        (Op::Frame(FramePlace::Incoming), ..) => word(activation.incoming),
        (Op::Frame(FramePlace::Outgoing), ..) => word(activation.outgoing),
        _ => Cell::Undef,
    };
    (0..dag.ty(value).lanes()).map(lane).collect()
}

pub fn word(bits: u64) -> Cell {
    Cell::Bits(bits.into())
}

/// An address or a condition, which must be known.
fn number(cell: &Cell) -> Step<u64> {
    match cell {
        Cell::Bits(bits) => Ok(bits.iter_u64_digits().next().unwrap_or(0)),
        Cell::Poison => Err(Stop::UndefinedBehavior("an address or a condition is poison")),
        _ => Err(Stop::Undecided("an address or a condition is undef".into())),
    }
}

fn ones(bits: u32) -> BigUint {
    (BigUint::from(1u8) << bits) - 1u8
}

fn truth(holds: bool, ty: Type) -> Cell {
    Cell::Bits(if holds { ones(ty.bits()) } else { BigUint::ZERO })
}

fn no_model(op: Op) -> Stop {
    Stop::Undecided(format!("{op:?} has no model"))
}

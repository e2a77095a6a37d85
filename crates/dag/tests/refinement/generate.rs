//! Random graphs that load their inputs from cells of one buffer, and store their results to others.

use crate::numbers::interesting;
use faro_dag::interpret::Cell;
use faro_dag::{
    Builder, Context, Dag, Exit, Expr, Flags, Function, Goal, IntCond, Op, Scalar, Sign, Type,
    Value,
};
use fastrand::Rng;

/// The bytes of the buffer that each input or result has.
pub const CELL_BYTES: u64 = 256;

/// What the graphs of one test are made of.
pub struct Theme {
    pub elements: &'static [Type],
    /// 0 stands for a scalar.
    pub lanes: &'static [usize],
    pub has_control_flow: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Input,
    Result,
}

pub struct Generator<'a> {
    pub b: Builder<'a>,
    pub rng: Rng,
    /// The few elements of this graph, so that its values meet often.
    elements: Vec<Type>,
    lanes: &'static [usize],
    buffer: Value,
    /// Those that the current block may use.
    values: Vec<Value>,
    cells: Vec<(Role, Type)>,
}

pub fn input(rng: &mut Rng, ty: Type, has_poison: bool) -> Vec<Cell> {
    let lane = |_| match rng.u8(..12) {
        0 if has_poison => Cell::Poison,
        _ => Cell::Bits(interesting(rng, ty)),
    };
    (0..ty.lanes()).map(lane).collect()
}

/// Builds a function, and gives the cells of its buffer.
pub fn function(
    dag: &mut Dag,
    target: Context,
    theme: &Theme,
    goal: Goal,
    seed: u64,
) -> Vec<(Role, Type)> {
    let mut rng = Rng::with_seed(seed);
    let mut b = Builder::start(dag, Function { goal, ..Function::default() }, target);
    let buffer = target.enter(&mut b)[0];
    let elements =
        (0..rng.usize(1..4)).map(|_| theme.elements[rng.usize(..theme.elements.len())]).collect();
    let mut g = Generator {
        b,
        rng,
        elements,
        lanes: theme.lanes,
        buffer,
        values: Vec::new(),
        cells: Vec::new(),
    };
    for _ in 0..g.rng.usize(1..4) {
        let ty = g.any_type();
        let depth = g.rng.u32(1..5);
        let value = match g.rng.u8(..3) {
            0 if theme.has_control_flow => g.diamond(ty),
            1 if theme.has_control_flow => g.counted_loop(ty),
            _ => g.expression(ty, depth),
        };
        g.output(value);
    }
    target.leave(&mut g.b, &[]);
    g.b.finish();
    g.cells
}

impl Generator<'_> {
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    pub fn one_in(&mut self, times: u32) -> bool {
        self.rng.u32(..times) == 0
    }

    pub fn sign(&mut self) -> Sign {
        self.pick(&[Sign::Signed, Sign::Unsigned])
    }

    pub fn any_element(&mut self) -> Type {
        self.elements[self.rng.usize(..self.elements.len())]
    }

    pub fn any_lanes(&mut self) -> usize {
        self.pick(self.lanes)
    }

    fn any_type(&mut self) -> Type {
        let element = if self.one_in(6) { Type::I1 } else { self.any_element() };
        match self.any_lanes() {
            0 => element,
            lanes => element.by(lanes),
        }
    }

    /// The node as it is, so that the folder is tested too.
    pub fn node(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        let value = self.b.append(Expr { op, ty, flags, operands });
        self.values.push(value);
        value
    }

    pub fn new_cell(&mut self, role: Role, ty: Type) -> Value {
        self.cells.push((role, ty));
        self.b.offset(self.buffer, (self.cells.len() as u64 - 1) as i64 * CELL_BYTES as i64)
    }

    fn output(&mut self, value: Value) {
        let address = self.new_cell(Role::Result, self.b.ty(value));
        self.b.store(address, value);
    }

    pub fn constant(&mut self, ty: Type) -> Value {
        let lane = |g: &mut Self| interesting(&mut g.rng, ty).to_u64_digits();
        let first = lane(self);
        match self.rng.u8(..40) {
            0 => self.b.make(Op::Undef, ty, &[]),
            1 => self.b.make(Op::Poison, ty, &[]),
            kind @ 2..16 if ty.is_vector() && ty.bits() <= 64 => {
                let scalar = |_| match self.rng.u8(..24) {
                    0 => Scalar::Undef,
                    1 => Scalar::Poison,
                    _ => {
                        let digits = if kind < 6 { first.clone() } else { lane(self) };
                        Scalar::Bits(digits.first().copied().unwrap_or(0))
                    }
                };
                let lanes: Vec<Scalar> = (0..ty.lanes()).map(scalar).collect();
                self.b.lanes_constant(ty, &lanes)
            }
            _ => self.b.wide_constant(ty, &first),
        }
    }

    /// An earlier value, an input, or a new operation on shallower expressions.
    pub fn expression(&mut self, ty: Type, depth: u32) -> Value {
        let earlier: Vec<Value> =
            self.values.iter().copied().filter(|&x| self.b.ty(x) == ty).collect();
        if !earlier.is_empty() && self.one_in(2 + 2 * depth) {
            return self.pick(&earlier);
        }
        if depth > 0 {
            return crate::operations::any(self, ty, depth - 1);
        }
        let address = self.new_cell(Role::Input, ty);
        self.node(Op::Load, ty, Flags::empty(), &[address])
    }

    /// An expression, or as often a constant.
    pub fn operand(&mut self, ty: Type, depth: u32) -> Value {
        if self.rng.bool() { self.constant(ty) } else { self.expression(ty, depth) }
    }

    fn diamond(&mut self, ty: Type) -> Value {
        let condition = self.expression(Type::I1, 2);
        let [yes, no, join] = [(); 3].map(|()| self.b.new_block());
        self.b.branch(condition, yes.into(), no.into());
        for side in [yes, no] {
            let visible = self.values.len();
            self.b.begin(side);
            let depth = self.rng.u32(..3);
            let value = self.operand(ty, depth);
            self.b.jump(join, &[value]);
            self.values.truncate(visible);
        }
        self.b.begin(join);
        let merged = self.b.parameter(ty);
        self.values.push(merged);
        self.expression(ty, 1)
    }

    fn counted_loop(&mut self, ty: Type) -> Value {
        let counter = self.pick(&[Type::I32, Type::I64]);
        let (initial, zero) = (self.operand(ty, 1), self.b.constant(counter, 0));
        let (body, done) = (self.b.new_block(), self.b.new_block());
        self.b.jump(body, &[initial, zero]);
        self.b.begin(body);
        let (state, count) = (self.b.parameter(ty), self.b.parameter(counter));
        self.values.extend([state, count]);
        let next = self.expression(ty, 2);
        let one = self.b.constant(counter, 1);
        let count = self.node(Op::Add, counter, Flags::NUW | Flags::NSW, &[count, one]);
        let cond =
            self.pick(&[IntCond::Ne, IntCond::Lt(Sign::Signed), IntCond::Le(Sign::Unsigned)]);
        let continues = self.b.compare_with(cond, count, self.rng.u64(1..4));
        self.b.branch(
            continues,
            Exit { target: body, weight: 0, arguments: &[next, count] },
            done.into(),
        );
        self.b.begin(done);
        self.pick(&[state, next])
    }
}

//! Intrinsics that become calls of libm or libgcc.

use faro_dag::Sign::Signed;
use faro_dag::legalize::expand::{Names, name_for, power_of_two};
use faro_dag::{Flags, Goal, Op, Type, Value, Values, libm};
use faro_ir::{self as ir, Intrinsic};
use smallvec::{SmallVec, smallvec};

use crate::Lowering;
use crate::intrinsic::Use;

/// How a function takes and gives its values.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// Floats, and a float.
    Plain,
    /// A float and an `int`, and a float.
    Scaled,
    /// A float, and a `long`.
    ToLong,
    /// A float, and a float beside a second result that is written through a pointer.
    SecondInMemory,
    /// A float, and two results that are written through pointers.
    BothInMemory,
}

fn function_for(intrinsic: Intrinsic) -> Option<(Names, Shape)> {
    use Shape::{BothInMemory, Plain, Scaled, SecondInMemory, ToLong};
    Some(match intrinsic {
        Intrinsic::Sin => (libm!("sin"), Plain),
        Intrinsic::Cos => (libm!("cos"), Plain),
        Intrinsic::Tan => (libm!("tan"), Plain),
        Intrinsic::Asin => (libm!("asin"), Plain),
        Intrinsic::Acos => (libm!("acos"), Plain),
        Intrinsic::Atan => (libm!("atan"), Plain),
        Intrinsic::Atan2 => (libm!("atan2"), Plain),
        Intrinsic::Sinh => (libm!("sinh"), Plain),
        Intrinsic::Cosh => (libm!("cosh"), Plain),
        Intrinsic::Tanh => (libm!("tanh"), Plain),
        Intrinsic::Exp => (libm!("exp"), Plain),
        Intrinsic::Exp2 => (libm!("exp2"), Plain),
        Intrinsic::Exp10 => (libm!("exp10"), Plain),
        Intrinsic::Log => (libm!("log"), Plain),
        Intrinsic::Log2 => (libm!("log2"), Plain),
        Intrinsic::Log10 => (libm!("log10"), Plain),
        Intrinsic::Pow => (libm!("pow"), Plain),
        Intrinsic::Powi => (["__powisf2", "__powidf2", "__powixf2", "__powitf2"], Scaled),
        Intrinsic::Ldexp => (libm!("ldexp"), Scaled),
        Intrinsic::Lround => (libm!("lround"), ToLong),
        Intrinsic::Llround => (libm!("llround"), ToLong),
        Intrinsic::Frexp => (libm!("frexp"), SecondInMemory),
        Intrinsic::Modf => (libm!("modf"), SecondInMemory),
        Intrinsic::SinCos => (libm!("sincos"), BothInMemory),
        _ => return None,
    })
}

impl Lowering<'_> {
    /// An intrinsic that libm or libgcc implements, or `None` for any other.
    pub(crate) fn library_intrinsic(&mut self, u: &Use) -> Option<Values> {
        let (names, shape) = function_for(u.intrinsic)?;
        if u.intrinsic == Intrinsic::Powi
            && self.b.function.goal != Goal::Size
            && !self.b.function.is_strict
            && let Some(exponent) = self.b.signed_of(u.arguments[1])
        {
            return Some(smallvec![self.power(u.arguments[0], exponent, u.flags)]);
        }
        Some(self.call_for_each_lane(names, shape, u.arguments, u.results))
    }

    /// Lowers an intrinsic that is exactly one call, which may then be a tail call.
    pub(crate) fn delegate_to_libm(&mut self, inst: ir::Inst, u: &Use) -> bool {
        let Some((names, shape)) = function_for(u.intrinsic) else { return false };
        let Some(name) = name_for(names, u.ty) else { return false };
        match shape {
            Shape::Plain => self.delegate(inst, name, u.ty, u.arguments),
            Shape::SecondInMemory if let Some(place) = self.place_of_second(inst, u) => {
                let first = self.b.call_runtime(name, u.ty, &[u.arguments[0], place]);
                // Storing this again makes no code.
                let second = self.b.load(u.results[1], place);
                self.define(inst, &[first, second]);
            }
            _ => return false,
        }
        true
    }

    /// Where the call's second result is stored at once, if libm can write it there itself.
    fn place_of_second(&mut self, call: ir::Inst, u: &Use) -> Option<Value> {
        let second = u.results[1];
        let is_result = |i: &ir::Instruction| {
            i.op == ir::Op::ExtractValue && i.operands[0] == ir::Value::Inst(call)
        };
        let mut later = (call.0 + 1..).map(|index| self.f.inst(ir::Inst(index)));
        let store = later.find(|i| !is_result(i))?;
        let (ir::Op::Store(access), &[ir::Value::Inst(stored), pointer]) =
            (store.op, store.operands)
        else {
            return None;
        };
        let stored = self.f.inst(stored);
        let is_plain = !access.volatile
            && access.ordering.is_none()
            && access.align.bytes() >= second.bytes().next_power_of_two().into()
            && self.f.type_of(pointer) == ir::Type::PTR;
        let is_second = is_result(&stored) && self.f.unsigned(stored.operands[1]) == Some(1);
        (is_plain && is_second && (second == u.ty || second == Type::I32) && self.b.optimizes())
            .then(|| self.value(pointer))
    }

    /// A function of floats, whose result has their type.
    pub(crate) fn call_libm(&mut self, names: Names, arguments: &[Value]) -> Value {
        self.call_for_each_lane(names, Shape::Plain, arguments, &[self.b.ty(arguments[0])])[0]
    }

    fn call_for_each_lane(
        &mut self,
        names: Names,
        shape: Shape,
        arguments: &[Value],
        results: &[Type],
    ) -> Values {
        let ty = self.b.ty(arguments[0]);
        let mut lanes: SmallVec<[Values; 2]> = smallvec![Values::new(); results.len()];
        for lane in 0..ty.lanes() {
            let scalars: Values =
                arguments.iter().map(|&x| self.library_argument(x, lane)).collect();
            let given = self.call_scalar(names, shape, &scalars, results);
            for ((lanes, value), wanted) in lanes.iter_mut().zip(given).zip(results) {
                lanes.push(match wanted.element() {
                    wanted if wanted == self.b.ty(value) => value,
                    wanted if wanted.is_float() => self.b.make(Op::FloatTrunc, wanted, &[value]),
                    wanted => self.b.convert(Signed, value, wanted),
                });
            }
        }
        let whole = |(lanes, &ty): (&Values, &Type)| {
            if ty.is_vector() { self.b.make(Op::Build, ty, lanes) } else { lanes[0] }
        };
        lanes.iter().zip(results).map(whole).collect()
    }

    pub(crate) fn lane_or_scalar(&mut self, operand: Value, lane: usize) -> Value {
        if self.b.ty(operand).is_vector() { self.b.extract(operand, lane) } else { operand }
    }

    /// One lane of an operand, as a type that C has. An exponent is clamped to an `int`.
    fn library_argument(&mut self, operand: Value, lane: usize) -> Value {
        let ty = self.b.ty(operand);
        let mut x = self.lane_or_scalar(operand, lane);
        if ty.is_float() {
            return if ty.bits() == 16 { self.b.make(Op::FloatExtend, Type::F32, &[x]) } else { x };
        }
        if ty.bits() > 32 {
            for (op, limit) in [(Op::Max(Signed), i32::MIN), (Op::Min(Signed), i32::MAX)] {
                let limit = self.b.signed_constant(ty.element(), limit.into());
                x = self.b.binary(op, x, limit);
            }
        }
        self.b.convert(Signed, x, Type::I32)
    }

    fn call_scalar(
        &mut self,
        names: Names,
        shape: Shape,
        arguments: &[Value],
        results: &[Type],
    ) -> Values {
        let (x, ty) = (arguments[0], self.b.ty(arguments[0]));
        let name = name_for(names, ty).expect("a 16-bit float has been extended");
        match shape {
            Shape::Plain | Shape::Scaled => smallvec![self.b.call_arithmetic(name, ty, arguments)],
            Shape::ToLong => smallvec![self.b.call_arithmetic(name, Type::I64, arguments)],
            Shape::SecondInMemory => {
                let slot = self.scratch_slot();
                let first = self.b.call_runtime(name, ty, &[x, slot]);
                smallvec![
                    first,
                    self.b.load(if results[1].is_float() { ty } else { Type::I32 }, slot)
                ]
            }
            Shape::BothInMemory => {
                let first = self.scratch_slot();
                let second = self.b.offset(first, 16);
                self.b.call_runtime(name, Type::VOID, &[x, first, second]);
                smallvec![self.b.load(ty, first), self.b.load(ty, second)]
            }
        }
    }

    /// By squaring, in the order in which libgcc multiplies.
    fn power(&mut self, x: Value, exponent: i64, flags: Flags) -> Value {
        let ty = self.b.ty(x);
        let (mut square, mut product, mut rest) = (x, None, exponent.unsigned_abs());
        while rest != 0 {
            if rest & 1 == 1 {
                product = Some(
                    product.map_or(square, |p| self.flagged(Op::FMul, ty, &[p, square], flags)),
                );
            }
            rest >>= 1;
            square = self.flagged(Op::FMul, ty, &[square, square], flags);
        }
        let one = power_of_two(&mut self.b, ty, 0);
        match product {
            Some(product) if exponent < 0 => self.flagged(Op::FDiv, ty, &[one, product], flags),
            _ => product.unwrap_or(one),
        }
    }
}

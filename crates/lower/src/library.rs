//! Intrinsics that become calls of libm, and calls of libc and libm that become instructions.

use faro_dag::Sign::Signed;
use faro_dag::{Exit, Flags, FloatCond, Goal, Op, Type, Value, Values};
use faro_ir::{self as ir, Attr, Intrinsic};
use smallvec::{SmallVec, smallvec};

use crate::Lowering;
use crate::intrinsic::Use;

/// A function's names for `float`, `double`, `x86_fp80` and `fp128`.
type Names = [&'static str; 4];

macro_rules! libm {
    ($name:literal) => {
        [concat!($name, "f"), $name, concat!($name, "l"), concat!($name, "f128")]
    };
}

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
    use Shape::*;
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

/// The name for an element type. The 16-bit floats are computed as `float`.
fn name_for(names: Names, ty: Type) -> &'static str {
    match ty.element() {
        Type::F64 => names[1],
        Type::F80 => names[2],
        Type::F128 => names[3],
        _ => names[0],
    }
}

impl Lowering<'_> {
    /// An intrinsic that libm or libgcc implements, or `None` for any other.
    pub(crate) fn library_intrinsic(&mut self, u: &Use) -> Option<Values> {
        let (names, shape) = function_for(u.intrinsic)?;
        if u.intrinsic == Intrinsic::Powi
            && self.b.function.goal != Goal::Size
            && let Some(exponent) = self.b.signed_of(u.arguments[1])
        {
            return Some(smallvec![self.power(u.arguments[0], exponent, u.flags)]);
        }
        Some(self.call_for_each_lane(names, shape, u.arguments, u.results))
    }

    /// Lowers an intrinsic that is exactly one call, which may then be a tail call.
    pub(crate) fn delegate_to_libm(&mut self, inst: ir::Inst, u: &Use) -> bool {
        let Some((names, Shape::Plain)) = function_for(u.intrinsic) else { return false };
        let is_one_call = !u.ty.is_vector() && u.ty.bits() > 16;
        if is_one_call {
            self.delegate(inst, name_for(names, u.ty), u.ty, u.arguments);
        }
        is_one_call
    }

    pub(crate) fn float_remainder(&mut self, x: Value, y: Value) -> Value {
        self.call_for_each_lane(libm!("fmod"), Shape::Plain, &[x, y], &[self.b.ty(x)])[0]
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
            let given = self.call_scalar(name_for(names, ty), shape, &scalars, results);
            for ((lanes, value), wanted) in lanes.iter_mut().zip(given).zip(results) {
                lanes.push(match wanted.element() {
                    wanted if wanted == self.b.ty(value) => value,
                    wanted if wanted.is_float() => self.b.make(Op::FloatTrunc, wanted, &[value]),
                    wanted => self.b.convert(Signed, value, wanted),
                });
            }
        }
        let whole = |(lanes, &ty): (&Values, &Type)| match ty.is_vector() {
            true => self.b.make(Op::Build, ty, lanes),
            false => lanes[0],
        };
        lanes.iter().zip(results).map(whole).collect()
    }

    /// One lane of an operand, as a type that C has. An exponent is clamped to an `int`.
    fn library_argument(&mut self, operand: Value, lane: usize) -> Value {
        let ty = self.b.ty(operand);
        let mut x = if ty.is_vector() { self.b.extract(operand, lane) } else { operand };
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
        name: &'static str,
        shape: Shape,
        arguments: &[Value],
        results: &[Type],
    ) -> Values {
        let (x, ty) = (arguments[0], self.b.ty(arguments[0]));
        match shape {
            Shape::Plain | Shape::Scaled => smallvec![self.b.call_runtime(name, ty, arguments)],
            Shape::ToLong => smallvec![self.b.call_runtime(name, Type::I64, arguments)],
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
        let one = match ty.element() {
            Type::F16 => 0x3c00,
            Type::BF16 => 0x3f80,
            Type::F32 => 1f32.to_bits().into(),
            Type::F64 => 1f64.to_bits().into(),
            Type::F80 => 0x3fff_8000u128 << 48,
            _ => 0x3fff << 112,
        };
        let one = self.b.wide_constant(ty, &[one as u64, (one >> 64) as u64]);
        match product {
            Some(product) if exponent < 0 => self.flagged(Op::FDiv, ty, &[one, product], flags),
            _ => product.unwrap_or(one),
        }
    }

    /// Lowers a call of `bcmp`, `memcmp` or `sqrt` in place, if that pays.
    pub(crate) fn inline_library_call(
        &mut self,
        inst: ir::Inst,
        i: &ir::Instruction,
        call: &ir::Call,
        callee: ir::Value,
    ) -> bool {
        let Some(global) = self.f.global(callee).map(|id| self.f.module.global(id)) else {
            return false;
        };
        let compares =
            Some((ir::Type::I32, &[ir::Type::PTR, ir::Type::PTR, ir::Type::I64][..], false));
        let (expected, switch) = match &*global.name {
            b"bcmp" => (compares, "no-builtin-bcmp"),
            b"memcmp" => (compares, "no-builtin-memcmp"),
            b"sqrt" => {
                (Some((ir::Type::DOUBLE, &[ir::Type::DOUBLE][..], false)), "no-builtin-sqrt")
            }
            b"sqrtf" => {
                (Some((ir::Type::FLOAT, &[ir::Type::FLOAT][..], false)), "no-builtin-sqrtf")
            }
            _ => return false,
        };
        let is_builtin = self.b.optimizes()
            && global.is_declaration()
            && self.f.scope.signature(call.signature) == expected
            && call.tail != Some(ir::TailKind::MustTail)
            && [Attr::NoBuiltin, Attr::StrictFp].iter().all(|&attr| !self.f.call_has(call, attr))
            && [switch, "no-builtins"].iter().all(|key| self.string_attr(key).is_none());
        if !is_builtin {
            return false;
        }
        let result = match (&*global.name, &*self.parts(i.operands)) {
            (b"bcmp", &[x, y, size]) => self.blocks_differ(x, y, size),
            (_, &[x, y, size]) => self.order_blocks(x, y, size),
            (_, &[x]) if self.f.call_has(call, Attr::ReadNone) => Some(self.b.unary(Op::Sqrt, x)),
            (_, &[x]) => Some(self.square_root_with_errno(x)),
            _ => None,
        };
        result.inspect(|&value| self.define(inst, &[value])).is_some()
    }

    /// Only a negative operand sets `errno`, so only that needs the call.
    fn square_root_with_errno(&mut self, x: Value) -> Value {
        let ty = self.b.ty(x);
        let [fast, slow, join] = [(); 3].map(|()| self.b.new_block());
        let zero = self.b.constant(ty, 0);
        let is_negative = self.b.compare_floats(FloatCond::LESS, x, zero);
        self.b.branch(is_negative, Exit::from(slow), Exit::from(fast));
        self.b.begin(fast);
        let root = self.b.unary(Op::Sqrt, x);
        self.b.jump(join, &[root]);
        self.b.begin(slow);
        self.b.mark_cold();
        let root = self.b.call_runtime(name_for(libm!("sqrt"), ty), ty, &[x]);
        self.b.jump(join, &[root]);
        self.b.begin(join);
        self.b.parameter(ty)
    }
}

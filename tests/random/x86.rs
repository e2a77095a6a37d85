//! Random `llvm.x86.*` intrinsics, with the plain IR that does the same.

use crate::expressions::choose;
use crate::generate::{Generator, Value};
use crate::idioms::shuffle;
use crate::program::spell;
use faro_dag::Type;

/// Writes the plain IR for the result's type and the operands.
type Model = fn(&mut Generator, Type, &[Value]) -> Value;

/// A name, the result's type, the operands' types and the model.
fn intrinsics() -> Vec<(&'static str, Type, Vec<Type>, Model)> {
    let (bytes, words, dwords) = (Type::I8.by(16), Type::I16.by(8), Type::I32.by(4));
    let (wide_bytes, wide_words) = (Type::I8.by(32), Type::I16.by(16));
    let (wide_dwords, wide_qwords) = (Type::I32.by(8), Type::I64.by(4));
    let alike = |name, ty, count, model: Model| (name, ty, vec![ty; count], model);
    vec![
        alike("sse2.pavg.b", bytes, 2, average),
        alike("avx2.pavg.w", wide_words, 2, average),
        alike("sse2.pmulh.w", words, 2, |g, ty, x| high_product(g, ty, x, "sext")),
        alike("avx2.pmulhu.w", wide_words, 2, |g, ty, x| high_product(g, ty, x, "zext")),
        alike("avx2.psllv.d.256", wide_dwords, 2, |g, _, x| shift(g, "shl", x)),
        alike("avx2.psrlv.q.256", wide_qwords, 2, |g, _, x| shift(g, "lshr", x)),
        alike("avx2.psrav.d", dwords, 2, |g, _, x| shift(g, "ashr", x)),
        ("sse2.psrai.w", words, vec![words, Type::I32], |g, _, x| shift(g, "ashr", x)),
        ("avx2.psrli.d", wide_dwords, vec![wide_dwords, Type::I32], |g, _, x| shift(g, "lshr", x)),
        ("avx2.pslli.q", wide_qwords, vec![wide_qwords, Type::I32], |g, _, x| shift(g, "shl", x)),
        alike("ssse3.psign.w.128", words, 2, sign),
        alike("sse41.pblendvb", bytes, 3, blend),
        alike("avx2.pblendvb", wide_bytes, 3, blend),
        alike("avx2.permd", wide_dwords, 2, look_up),
        alike("ssse3.pshuf.b.128", bytes, 2, shuffle_bytes),
        ("sse2.packssdw.128", words, vec![dwords; 2], |g, ty, x| pack(g, ty, x, -32768, 32767)),
        ("sse2.packuswb.128", bytes, vec![words; 2], |g, ty, x| pack(g, ty, x, 0, 255)),
        ("avx2.pmadd.wd", wide_dwords, vec![wide_words; 2], sums_of_products),
        ("sse2.pmovmskb.128", Type::I32, vec![bytes], signs),
        ("avx2.pmovmskb", Type::I32, vec![wide_bytes], signs),
        ("avx.ptestz.256", Type::I32, vec![wide_qwords; 2], are_disjoint),
        alike("bmi.bzhi.32", Type::I32, 2, low_bits),
        alike("bmi.bzhi.64", Type::I64, 2, low_bits),
    ]
}

impl Generator {
    /// The intrinsic's result often goes on into another operation, which may be combined with it.
    pub fn x86_intrinsic(&mut self) {
        let (name, ty, types, model) = self.pick(&intrinsics());
        let operands: Vec<Value> =
            types.iter().map(|&ty| self.cleanly(|g| g.operand(ty, 1))).collect();
        let (lines, values) = (self.body.lines.len(), self.body.values.len());
        let plain = model(self, ty, &operands);
        self.body.values.truncate(values);
        let model: String = self
            .body
            .lines
            .drain(lines..)
            .map(|line| line.text.trim().to_owned() + "\n  ")
            .collect();
        let list: Vec<String> = operands.iter().map(Value::typed).collect();
        let result = self.define_modelled(
            ty,
            &format!("%_ = call {} @llvm.x86.{name}({})", spell(ty), list.join(", ")),
            &format!("{model}%_ = or {}, zeroinitializer", plain.typed()),
        );
        let other = self.operand(ty, 1);
        let result = match self.pick(&["", "and", "add", "ult", "sgt"]) {
            "" => result,
            op @ ("and" | "add") => self.binary(op, &result, &other),
            predicate => compare(self, predicate, &result, &other),
        };
        self.output(&result);
    }
}

fn with_number(g: &mut Generator, op: &str, x: &Value, number: i64) -> Value {
    let (ty, y) = (x.ty, g.splat(x.ty, number));
    match op {
        "smin" | "smax" | "umin" => g.intrinsic(ty, &format!("{op}.{ty}"), &[x, &y]),
        "eq" | "slt" | "ult" => compare(g, op, x, &y),
        _ => g.binary(op, x, &y),
    }
}

fn compare(g: &mut Generator, predicate: &str, x: &Value, y: &Value) -> Value {
    g.define(x.ty.of(Type::I1), &[x, y], format!("icmp {predicate} {}, {y}", x.typed()))
}

/// The operation on two operands in lanes of 32 bits.
fn widened(g: &mut Generator, extension: &str, op: &str, x: &[Value]) -> Value {
    let [x, y] = [&x[0], &x[1]].map(|x| g.cast(extension, x, x.ty.of(Type::I32)));
    g.binary(op, &x, &y)
}

fn average(g: &mut Generator, ty: Type, x: &[Value]) -> Value {
    let sum = widened(g, "zext", "add", x);
    let rounded = with_number(g, "add", &sum, 1);
    let half = with_number(g, "lshr", &rounded, 1);
    g.cast("trunc", &half, ty)
}

fn high_product(g: &mut Generator, ty: Type, x: &[Value], extension: &str) -> Value {
    let product = widened(g, extension, "mul", x);
    let high = with_number(g, "lshr", &product, 16);
    g.cast("trunc", &high, ty)
}

fn sums_of_products(g: &mut Generator, _: Type, x: &[Value]) -> Value {
    let products = widened(g, "sext", "mul", x);
    let [even, odd] = [0, 1].map(|first| shuffle(g, &products, &products, (first..16).step_by(2)));
    g.binary("add", &even, &odd)
}

/// By any count, which may be one scalar for all lanes.
fn shift(g: &mut Generator, op: &str, operands: &[Value]) -> Value {
    let (x, mut count) = (&operands[0], operands[1].clone());
    let (ty, bits) = (x.ty, i64::from(x.ty.bits()));
    if !count.ty.is_vector() {
        count = with_number(g, "umin", &count, bits);
        if count.ty != ty.element() {
            count = g.cast(if bits < 32 { "trunc" } else { "zext" }, &count, ty.element());
        }
        count = g.broadcast(&count, ty);
    }
    let most = with_number(g, "umin", &count, bits - 1);
    let shifted = g.binary(op, x, &most);
    if op == "ashr" {
        return shifted;
    }
    let (is_in_range, zero) = (with_number(g, "ult", &count, bits), g.splat(ty, 0));
    choose(g, &is_in_range, &shifted, &zero)
}

fn sign(g: &mut Generator, _: Type, x: &[Value]) -> Value {
    let at_most_one = with_number(g, "smin", &x[1], 1);
    let factor = with_number(g, "smax", &at_most_one, -1);
    g.binary("mul", &x[0], &factor)
}

fn blend(g: &mut Generator, _: Type, x: &[Value]) -> Value {
    let is_negative = with_number(g, "slt", &x[2], 0);
    choose(g, &is_negative, &x[1], &x[0])
}

fn look_up(g: &mut Generator, ty: Type, x: &[Value]) -> Value {
    let indices = with_number(g, "and", &x[1], ty.lanes() as i64 - 1);
    (0..ty.lanes()).fold(x[0].clone(), |so_far, lane| {
        let text = format!("extractelement {}, i32 {lane}", indices.typed());
        let index = g.define(ty.element(), &[], text).typed();
        let found =
            g.define(ty.element(), &[], format!("extractelement {}, {index}", x[0].typed()));
        g.define(
            ty,
            &[],
            format!("insertelement {}, {}, i32 {lane}", so_far.typed(), found.typed()),
        )
    })
}

fn shuffle_bytes(g: &mut Generator, ty: Type, x: &[Value]) -> Value {
    let operands = [look_up(g, ty, x), g.splat(ty, 0), x[1].clone()];
    blend(g, ty, &operands)
}

fn pack(g: &mut Generator, ty: Type, x: &[Value], least: i64, most: i64) -> Value {
    let both = shuffle(g, &x[0], &x[1], 0..ty.lanes());
    let raised = with_number(g, "smax", &both, least);
    let clamped = with_number(g, "smin", &raised, most);
    g.cast("trunc", &clamped, ty)
}

fn signs(g: &mut Generator, ty: Type, x: &[Value]) -> Value {
    let is_negative = with_number(g, "slt", &x[0], 0);
    let bits = g.cast("bitcast", &is_negative, Type::int(x[0].ty.lanes() as u32));
    if bits.ty == ty { bits } else { g.cast("zext", &bits, ty) }
}

fn are_disjoint(g: &mut Generator, ty: Type, x: &[Value]) -> Value {
    let common = g.binary("and", &x[0], &x[1]);
    let any = g.intrinsic(Type::I64, &format!("vector.reduce.or.{}", common.ty), &[&common]);
    let is_none = with_number(g, "eq", &any, 0);
    g.cast("zext", &is_none, ty)
}

fn low_bits(g: &mut Generator, ty: Type, x: &[Value]) -> Value {
    let (count, ones) = (with_number(g, "and", &x[1], 255), g.splat(ty, -1));
    let is_in_range = with_number(g, "ult", &count, ty.bits().into());
    let high = g.binary("shl", &ones, &count);
    let low = g.binary("xor", &high, &ones);
    let kept = g.binary("and", &x[0], &low);
    choose(g, &is_in_range, &kept, &x[0])
}

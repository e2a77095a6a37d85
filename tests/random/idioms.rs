//! The shapes that vectorisers leave, and near misses of them, which chance would seldom build.

use crate::generate::{Generator, Value};
use crate::program::spell;
use faro_dag::Type;

fn is_narrow_vector(ty: Type) -> bool {
    ty.is_vector() && matches!(ty.element(), Type::I8 | Type::I16 | Type::I32)
}

/// C's arithmetic on bytes and words: done in `int`, then truncated or added up.
pub fn promoted(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    if ty == Type::I32 {
        let lanes = g.pick(&[8, 16, 24, 32]);
        let terms = tree(g, ty.by(lanes), 0, 2);
        return Some(g.intrinsic(ty, &format!("vector.reduce.add.{}", terms.ty), &[&terms]));
    }
    is_narrow_vector(ty).then_some(())?;
    let wide = tree(g, ty.of(Type::I32), depth, 3);
    Some(if wide.ty == ty { wide } else { g.cast("trunc", &wide, ty) })
}

fn tree(g: &mut Generator, ty: Type, depth: u32, height: u32) -> Value {
    if height == 0 || g.one_in(6) {
        let (element, extension) =
            (g.pick(&[Type::I8, Type::I8, Type::I16]), g.pick(&["zext", "zext", "sext"]));
        let narrow = g.expression(ty.of(element), depth);
        return g.cast(extension, &narrow, ty);
    }
    let x = tree(g, ty, depth, height - 1);
    let op = g.pick(&[
        "add", "add", "sub", "mul", "xor", "shl", "lshr", "ashr", "smin", "smax", "umin", "abs",
    ]);
    let y = match op {
        "abs" => g.splat(Type::I1, false),
        "shl" | "lshr" | "ashr" => {
            let count = g.pick(&[1, 1, 2, 7, 8, 15, 16]);
            g.splat(ty, count)
        }
        _ if g.one_in(3) => {
            let number = g.pick(&[0, 1, 1, 77, 127, 128, 255, -128, 0x4000, 32767, -32768, 65535]);
            g.splat(ty, number)
        }
        _ => tree(g, ty, depth, height - 1),
    };
    match op {
        "smin" | "smax" | "umin" | "abs" => g.intrinsic(ty, &format!("{op}.{ty}"), &[&x, &y]),
        _ => g.binary(op, &x, &y),
    }
}

/// The even lanes and the odd ones.
fn deinterleave(g: &mut Generator, x: &Value) -> [Value; 2] {
    [0, 1].map(|first| shuffle(g, x, x, (first..x.ty.lanes()).step_by(2)))
}

pub fn shuffle(
    g: &mut Generator,
    x: &Value,
    y: &Value,
    lanes: impl Iterator<Item = usize>,
) -> Value {
    let mask: Vec<String> = lanes.map(|lane| format!("i32 {lane}")).collect();
    let (ty, mask_type) = (x.ty.by(mask.len()), spell(Type::I32.by(mask.len())));
    g.define(
        ty,
        &[x, y],
        format!("shufflevector {}, {}, {mask_type} <{}>", x.typed(), y.typed(), mask.join(", ")),
    )
}

/// Sums of the products of neighbouring lanes.
pub fn paired_products(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    (is_narrow_vector(ty) && ty.bits() > 8).then_some(())?;
    let [x, y] = [false, true].map(|may_be_constant| {
        if may_be_constant && g.one_in(3) {
            return [(); 2].map(|()| {
                let factor = g.pick(&[3, -50, 64, 127, -128, 300, -32768]);
                g.splat(ty, factor)
            });
        }
        let element = if ty.bits() == 16 || g.one_in(3) { Type::I8 } else { Type::I16 };
        let (pairs, extension) =
            (g.expression(element.by(2 * ty.lanes()), depth), g.pick(&["zext", "sext"]));
        deinterleave(g, &pairs).map(|half| g.cast(extension, &half, ty))
    });
    let [even, odd] = [0, 1].map(|i| g.binary("mul", &x[i], &y[i]));
    Some(if g.one_in(3) {
        g.intrinsic(ty, &format!("sadd.sat.{ty}"), &[&even, &odd])
    } else {
        g.binary("add", &even, &odd)
    })
}

/// Integers added to or subtracted from their neighbours.
pub fn horizontal(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    is_narrow_vector(ty).then_some(())?;
    let pairs = g.expression(ty.by(2 * ty.lanes()), depth);
    let ([even, odd], op) = (deinterleave(g, &pairs), g.pick(&["add", "sub"]));
    Some(if g.one_in(4) { g.binary(op, &odd, &even) } else { g.binary(op, &even, &odd) })
}

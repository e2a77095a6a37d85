//! Random instructions that compute a value of a given type.

use crate::generate::{Dialect, Generator, Value};
use crate::numbers::interesting;
use crate::program::{spell, takes_any_bytes};
use crate::{idioms, patterns};
use faro_dag::Type;

/// Builds a value from expressions of a depth, or gives `None` if the type does not suit.
type Shape = fn(&mut Generator, Type, u32) -> Option<Value>;

/// With their weights.
const SHAPES: &[(u32, Shape)] = &[
    (24, integer),
    (7, shift),
    (3, division),
    (7, integer_intrinsic),
    (2, checked),
    (3, widened),
    (20, patterns::any),
    (2, idioms::promoted),
    (1, idioms::paired_products),
    (1, idioms::horizontal),
    (20, float),
    (30, compare),
    (3, class),
    (6, select),
    (3, extreme),
    (12, conversion),
    (4, bitcast),
    (1, freeze),
    (10, shuffle),
    (4, insertion),
    (4, extraction),
    (4, scratch_load),
    (1, masked_load),
];

impl Generator {
    pub fn operation(&mut self, ty: Type, depth: u32) -> Value {
        loop {
            let shape = self.weighted(SHAPES);
            if let Some(value) = shape(self, ty, depth) {
                return value;
            }
        }
    }

    pub fn binary(&mut self, op: &str, x: &Value, y: &Value) -> Value {
        self.define(x.ty, &[x, y], format!("{op} {}, {y}", x.typed()))
    }

    pub fn cast(&mut self, op: &str, x: &Value, ty: Type) -> Value {
        self.define(ty, &[x], format!("{op} {} to {}", x.typed(), spell(ty)))
    }

    /// `name` has all the types that the intrinsic is overloaded on.
    pub fn intrinsic(&mut self, ty: Type, name: &str, operands: &[&Value]) -> Value {
        let list: Vec<String> = operands.iter().map(|x| x.typed()).collect();
        self.define(ty, operands, format!("call {} @llvm.{name}({})", spell(ty), list.join(", ")))
    }

    pub fn broadcast(&mut self, scalar: &Value, ty: Type) -> Value {
        let (shown, mask) = (spell(ty), spell(ty.of(Type::I32)));
        let first =
            self.temporary(format!("insertelement {shown} poison, {}, i64 0", scalar.typed()));
        let text = format!("shufflevector {shown} {first}, {shown} poison, {mask} zeroinitializer");
        self.define(ty, &[scalar], text)
    }

    /// `op`, seldom with one of the `flags`.
    fn flagged(&mut self, op: &str, flags: &[&str]) -> String {
        if !flags.is_empty() && self.risks(12) {
            format!("{op} {}", self.pick(flags))
        } else {
            op.into()
        }
    }

    /// A clean integer below `limit`, which is a power of two.
    pub fn index(&mut self, ty: Type, limit: usize) -> Value {
        let (any, mask) = (self.cleanly(|g| g.expression(ty, 1)), self.splat(ty, limit - 1));
        self.binary("and", &any, &mask)
    }

    /// An element that has vectors if `ty` is one.
    fn element_beside(&mut self, ty: Type) -> Type {
        let element = if self.one_in(6) { Type::I1 } else { self.any_element() };
        let is_too_wide = element.bits() > 64 && (element.is_float() || ty.lanes() > 4);
        if ty.is_vector() && is_too_wide { Type::I32 } else { element }
    }
}

const WRAP: &[&str] = &["nuw", "nsw", "nuw nsw"];

fn integer(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    ty.is_int().then_some(())?;
    let rows = [
        ("add", WRAP),
        ("sub", WRAP),
        ("mul", WRAP),
        ("and", &[]),
        ("or", &["disjoint"]),
        ("xor", &[]),
    ];
    let (op, flags) = g.pick(&rows);
    let (x, y) = (g.expression(ty, depth), g.operand(ty, depth));
    let op = g.flagged(op, flags);
    Some(if g.one_in(6) { g.binary(&op, &y, &x) } else { g.binary(&op, &x, &y) })
}

fn shift(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    ty.is_int().then_some(())?;
    let (op, flags) = g.pick(&[("shl", WRAP), ("lshr", &["exact"]), ("ashr", &["exact"])]);
    let x = if g.one_in(8) { g.constant(ty) } else { g.expression(ty, depth) };
    let amount = match g.one_in(3) {
        true => g.index(ty, 1 << ty.bits().ilog2()),
        false => g.constant_of(ty, |rng| rng.u32(..ty.bits()).into()),
    };
    let op = g.flagged(op, flags);
    Some(g.binary(&op, &x, &amount))
}

fn division(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    (ty.is_int() && ty.bits() > 2).then_some(())?;
    let (op, x) = (g.pick(&["udiv", "sdiv", "urem", "srem"]), g.expression(ty, depth));
    // Neither 0 nor -1.
    let divisor = g.cleanly(|g| {
        if g.one_in(3) {
            let (any, [two, rest]) = (g.expression(ty, depth), [2, -2].map(|n| g.splat(ty, n)));
            let nonzero = g.binary("or", &any, &two);
            return g.binary("and", &nonzero, &rest);
        }
        g.constant_of(ty, |rng| match interesting(rng, ty) {
            bits if bits.bits() == 0 || bits.count_ones() == ty.bits().into() => 3u8.into(),
            bits => bits,
        })
    });
    Some(g.binary(op, &x, &divisor))
}

fn integer_intrinsic(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    ty.is_int().then_some(())?;
    let name = g.pick(&[
        "smin",
        "smax",
        "umin",
        "umax",
        "sadd.sat",
        "uadd.sat",
        "ssub.sat",
        "usub.sat",
        "ctpop",
        "ctlz",
        "cttz",
        "abs",
        "bswap",
        "bitreverse",
        "fshl",
        "fshr",
    ]);
    (name != "bswap" || ty.bits().is_multiple_of(16)).then_some(())?;
    let x = g.expression(ty, depth);
    let others = match name {
        "ctpop" | "bswap" | "bitreverse" => vec![],
        "ctlz" | "cttz" | "abs" => {
            let edge_is_poison = g.risks(6);
            vec![g.splat(Type::I1, edge_is_poison)]
        }
        "fshl" | "fshr" => {
            vec![if g.rng.bool() { x.clone() } else { g.operand(ty, depth) }, g.operand(ty, depth)]
        }
        _ => vec![g.operand(ty, depth)],
    };
    let operands: Vec<&Value> = [&x].into_iter().chain(&others).collect();
    Some(g.intrinsic(ty, &format!("{name}.{ty}"), &operands))
}

/// Both results of an operation that reports overflow become available.
fn checked(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    let number = if ty.bits() == 1 { ty.of(g.element_beside(ty)) } else { ty };
    number.is_int().then_some(())?;
    let (name, flag) = (g.pick(&["sadd", "uadd", "ssub", "usub", "smul", "umul"]), ty.of(Type::I1));
    let (x, y) = (g.expression(number, depth), g.operand(number, depth));
    let pair = format!("{{ {}, {} }}", spell(number), spell(flag));
    let both = g.temporary(format!(
        "call {pair} @llvm.{name}.with.overflow.{number}({}, {})",
        x.typed(),
        y.typed()
    ));
    let result = g.define(number, &[&x, &y], format!("extractvalue {pair} {both}, 0"));
    let overflows = g.define(flag, &[&x, &y], format!("extractvalue {pair} {both}, 1"));
    Some(match (ty.bits(), g.operand(ty, 0)) {
        (1, _) => overflows,
        (_, other) if g.rng.bool() => choose(g, &overflows, &other, &result),
        _ => result,
    })
}

/// Extend, operate, shift or clamp, truncate: the shape of most idioms that x86 has an instruction for.
fn widened(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    (ty.is_int() && (8..=64).contains(&ty.bits())).then_some(())?;
    let wide = ty.of(Type::int(ty.bits() * if ty.bits() <= 16 { g.pick(&[2, 4]) } else { 2 }));
    let extension = g.pick(&["zext", "sext"]);
    let [x, y] = [(); 2].map(|()| {
        let narrow = g.expression(ty, depth);
        let extension = if g.one_in(8) { g.pick(&["zext", "sext"]) } else { extension };
        g.cast(extension, &narrow, wide)
    });
    let op = g.pick(&["add", "sub", "mul"]);
    let mut result = g.binary(op, &x, &y);
    let half = 1i128 << (ty.bits() - 1);
    let recipes: [&[(&str, i128)]; 8] = [
        &[("lshr", ty.bits().into())],
        &[("ashr", ty.bits().into())],
        &[("add", 1), ("lshr", 1)],
        &[("add", half / 2), ("ashr", (ty.bits() - 1).into())],
        &[("smax", -half), ("smin", half - 1)],
        &[("smin", 2 * half - 1), ("smax", 0)],
        &[("umin", 2 * half - 1)],
        &[("smax", 0)],
    ];
    for &(op, number) in g.pick(&recipes) {
        let is_clamp = op.contains('m');
        let near_miss = i128::from(g.one_in(12));
        let constant = g.splat(wide, number + near_miss);
        result = match is_clamp {
            true => g.intrinsic(wide, &format!("{op}.{wide}"), &[&result, &constant]),
            false => g.binary(op, &result, &constant),
        };
    }
    Some(g.cast("trunc", &result, ty))
}

fn float(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    ty.is_float().then_some(())?;
    let x = g.expression(ty, depth);
    if g.rng.bool() {
        let (op, y) = (g.pick(&["fadd", "fsub", "fmul", "fdiv"]), g.operand(ty, depth));
        let op = g.flagged(op, &["nnan", "ninf", "nsz"]);
        return Some(if g.one_in(4) { g.binary(&op, &y, &x) } else { g.binary(&op, &x, &y) });
    }
    let (name, arity) = g.pick(&[
        ("fneg", 1),
        ("fneg", 1),
        ("fabs", 1),
        ("sqrt", 1),
        ("floor", 1),
        ("ceil", 1),
        ("trunc", 1),
        ("rint", 1),
        ("roundeven", 1),
        ("nearbyint", 1),
        ("round", 1),
        ("minimum", 2),
        ("maximum", 2),
        ("minimumnum", 2),
        ("maximumnum", 2),
        ("minnum", 2),
        ("maxnum", 2),
        ("copysign", 2),
        ("fma", 3),
    ]);
    let others: Vec<Value> = (1..arity).map(|_| g.operand(ty, depth)).collect();
    match name {
        "fneg" => return Some(g.define(ty, &[&x], format!("fneg {}", x.typed()))),
        "sqrt" | "fma" if !matches!(ty.bits(), 32 | 64) => return Some(x),
        // llc cannot select these.
        "minimum" | "maximum" if ty.bits() > 64 && g.dialect == Dialect::Common => return Some(x),
        "minnum" | "maxnum" | "copysign" if !g.risks(1) => return Some(x),
        _ => {}
    }
    let operands: Vec<&Value> = [&x].into_iter().chain(&others).collect();
    Some(g.intrinsic(ty, &format!("{name}.{ty}"), &operands))
}

fn comparison(g: &mut Generator, x: &Value, y: &Value) -> Value {
    let (op, predicates) = match x.ty.is_float() {
        true => ("fcmp", "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno"),
        false => ("icmp", "eq ne eq ne ugt uge ult ule sgt sge slt sle"),
    };
    let predicate = g.pick(&predicates.split(' ').collect::<Vec<_>>());
    g.define(x.ty.of(Type::I1), &[x, y], format!("{op} {predicate} {}, {y}", x.typed()))
}

fn compare(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    (ty.element() == Type::I1).then_some(())?;
    let source = ty.of(g.element_beside(ty));
    let x = g.expression(source, depth);
    let y =
        if source.is_int() && g.one_in(4) { g.splat(source, 0) } else { g.operand(source, depth) };
    Some(comparison(g, &x, &y))
}

fn class(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    let source = ty.of(g.element_beside(ty));
    (ty.element() == Type::I1 && source.is_float()).then_some(())?;
    // Both kinds of NaN or neither, since a computed one may be either.
    let numbers = if g.one_in(4) { g.pick(&[0, 255]) } else { g.rng.u32(..256) };
    let classes = numbers << 2 | g.pick(&[0, 3]);
    let (x, classes) = (g.expression(source, depth), g.splat(Type::I32, classes));
    Some(g.intrinsic(ty, &format!("is.fpclass.{source}"), &[&x, &classes]))
}

pub fn choose(g: &mut Generator, condition: &Value, yes: &Value, no: &Value) -> Value {
    let text = format!("select {}, {}, {}", condition.typed(), yes.typed(), no.typed());
    g.define(yes.ty, &[condition, yes, no], text)
}

fn select(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    let shape = if g.one_in(4) { Type::I1 } else { ty.of(Type::I1) };
    let (condition, yes, no) =
        (g.expression(shape, depth.max(1)), g.operand(ty, depth), g.operand(ty, depth));
    Some(choose(g, &condition, &yes, &no))
}

/// A select between the operands of its own compare, or of one and its negation.
fn extreme(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    let (x, mut y) = (g.expression(ty, depth), g.operand(ty, depth));
    let condition = comparison(g, &x, &y);
    if ty.is_int() && g.one_in(4) {
        let first = if g.rng.bool() { g.splat(ty, 0) } else { y };
        y = g.binary("sub", &first, &x);
    }
    Some(if g.rng.bool() { choose(g, &condition, &x, &y) } else { choose(g, &condition, &y, &x) })
}

fn conversion(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    let source = ty.of(g.element_beside(ty));
    (source.bits() != ty.bits() || source.is_float() != ty.is_float()).then_some(())?;
    // llc has no such conversions.
    let is_too_wide = source.is_float() != ty.is_float() && source.bits().max(ty.bits()) > 128;
    (!is_too_wide || g.dialect == Dialect::Whole).then_some(())?;
    let (x, grows) = (g.expression(source, depth), source.bits() < ty.bits());
    let sign = g.pick(&["s", "u"]);
    let op = match (source.is_float(), ty.is_float()) {
        (false, false) if ty.bits() > 1 && g.one_in(16) => {
            let y = g.operand(source, depth);
            return Some(g.intrinsic(ty, &format!("{sign}cmp.{ty}.{source}"), &[&x, &y]));
        }
        (true, false) if g.risks(2) => format!("fpto{sign}i"),
        (true, false) => {
            return Some(g.intrinsic(ty, &format!("fpto{sign}i.sat.{ty}.{source}"), &[&x]));
        }
        (false, true) => format!("{sign}itofp"),
        (true, true) => if grows { "fpext" } else { "fptrunc" }.into(),
        _ if !grows => g.flagged("trunc", WRAP),
        _ if sign == "s" => "sext".into(),
        _ => g.flagged("zext", &["nneg"]),
    };
    Some(g.cast(&op, &x, ty))
}

fn bitcast(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    let element = g.element_beside(ty.by(8));
    let source = match (ty.total_bits() / element.bits()) as usize {
        1 => element,
        lanes @ 2..=64 if g.any_lanes() != 0 => element.by(lanes),
        _ => Type::int(ty.total_bits()),
    };
    let is_possible =
        source != ty && source.total_bits() == ty.total_bits() && source.bits() <= 256;
    (is_possible && ty != Type::F80 && !(source.is_float() && g.wants_clean)).then_some(())?;
    let x = g.expression(source, depth);
    if source.is_float() {
        g.risks(1);
    }
    Some(g.cast("bitcast", &x, ty))
}

fn freeze(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    let x = g.expression(ty, depth);
    Some(g.define(ty, &[&x], format!("freeze {}", x.typed())))
}

fn shuffle(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    ty.is_vector().then_some(())?;
    let count = if g.rng.bool() || ty.bits() > 64 { ty.lanes() } else { g.any_lanes().max(1) };
    let (x, has_two) = (g.expression(ty.by(count), depth), g.rng.bool());
    let y = match has_two {
        true => g.operand(x.ty, depth),
        false => Value { text: g.pick(&["poison", "undef"]).into(), ty: x.ty, is_clean: true },
    };
    let total = if has_two { 2 * count } else { count };
    let (style, start, has_holes) = (g.rng.u8(..9), g.rng.usize(..count), g.risks(4));
    let lane = |i: usize| {
        let position = match style {
            0 => start,
            1 => i + start,
            2 => 2 * i + start % 2,
            3 => i + count * g.rng.usize(..2),
            4 => i / 2 + count * (i % 2) + start % 2 * count / 2,
            5 => i ^ start,
            _ => g.rng.usize(..total),
        };
        if has_holes && g.one_in(4) {
            "i32 poison".into()
        } else {
            format!("i32 {}", position % total)
        }
    };
    let mask = (0..ty.lanes()).map(lane).collect::<Vec<String>>().join(", ");
    let text =
        format!("shufflevector {}, {}, {} <{mask}>", x.typed(), y.typed(), spell(ty.of(Type::I32)));
    Some(g.define(ty, &[&x, &y], text))
}

fn lane_number(g: &mut Generator, vector: Type) -> Value {
    let (ty, lane) = (g.pick(&[Type::I32, Type::I64]), g.rng.usize(..vector.lanes()));
    if g.one_in(4) { g.index(ty, 1 << vector.lanes().ilog2()) } else { g.splat(ty, lane) }
}

fn insertion(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    ty.is_vector().then_some(())?;
    if g.one_in(3) {
        let scalar = g.expression(ty.element(), depth);
        return Some(g.broadcast(&scalar, ty));
    }
    let mut vector = g.operand(ty, depth);
    for _ in 0..g.rng.usize(1..=ty.lanes().min(4)) {
        let (scalar, lane) = (g.operand(ty.element(), depth / 2), lane_number(g, ty));
        let text =
            format!("insertelement {}, {}, {}", vector.typed(), scalar.typed(), lane.typed());
        vector = g.define(ty, &[&vector, &scalar], text);
    }
    Some(vector)
}

fn extraction(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    let lanes = g.any_lanes();
    (!ty.is_vector() && lanes != 0 && ty.bits() <= 64).then_some(())?;
    let vector = g.expression(ty.by(lanes), depth);
    if g.rng.bool() {
        let lane = lane_number(g, vector.ty);
        return Some(g.define(
            ty,
            &[&vector],
            format!("extractelement {}, {}", vector.typed(), lane.typed()),
        ));
    }
    let kinds = if ty.is_int() {
        "add mul and or xor smin smax umin umax"
    } else {
        "fminimum fmaximum fadd"
    };
    let kind = g.pick(&kinds.split(' ').collect::<Vec<_>>());
    let start = (kind == "fadd").then(|| g.operand(ty, 0));
    let operands: Vec<&Value> = start.iter().chain([&vector]).collect();
    Some(g.intrinsic(ty, &format!("vector.reduce.{kind}.{}", vector.ty), &operands))
}

fn scratch_load(g: &mut Generator, ty: Type, _: u32) -> Option<Value> {
    takes_any_bytes(ty).then_some(())?;
    let (address, volatile) =
        (g.scratch_address(ty.bytes())?, if g.one_in(8) { "volatile " } else { "" });
    Some(g.define(ty, &[], format!("load {volatile}{}, ptr {address}, align 1", spell(ty))))
}

fn masked_load(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    (ty.is_vector() && matches!(ty.bits(), 8 | 16 | 32 | 64)).then_some(())?;
    let (suffix, address) = g.masked_place(ty)?;
    let (mask, off) = (g.cleanly(|g| g.operand(ty.of(Type::I1), depth)), g.operand(ty, depth));
    let name = match &suffix[..] {
        "p0" if g.one_in(3) => format!("expandload.{ty}"),
        "p0" => format!("load.{ty}.p0"),
        _ => format!("gather.{ty}.{suffix}"),
    };
    let operands = format!("{address}, {}, {}", mask.typed(), off.typed());
    Some(g.define(ty, &[&off], format!("call {} @llvm.masked.{name}({operands})", spell(ty))))
}

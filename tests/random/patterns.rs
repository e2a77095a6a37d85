//! The trees that rules look for and chance would seldom build, one a row, and near misses of them.
//!
//! A row is in prefix notation. A word that occurs twice stands for the same thing, but for a miss.
//!
//! | Word | Meaning |
//! |---|---|
//! | `a\|b` | Either. |
//! | `x`, `y`, `z`; `c` | Any value; any constant. |
//! | `k`, `n`, `s` | A shift's count: constant, variable, and variable but alike in all lanes. |
//! | `top`, `half`, `low`, `bit`, `high` | The width less 1; half of it; its low half's mask; a power of two, and its negation. |
//! | `add`, `lshr,exact`, `@smin`, `slt`, `?` | An instruction, with flags; an intrinsic; a compare; a select. |
//! | `zext`, `zext.1`, `trunc` | A cast from half the width, from so many bits, and from twice the width. |
//! | `blend`, `even`, `odd` | Lanes from each of two vectors in turn; their even lanes; their odd ones. |
//! | `low-lane` | The first lane of one vector, and the others of another. |
//! | `mask`, `sum` | The bits of a vector of `i1`; the sum of a vector's lanes. |
//! | `reduce.or` | Another reduction of a vector. |
//! | `look-up` | The lanes of one vector, in the order that the lanes of another give. |
//! | `halves` | A vector made of lanes half as wide, from the odd and the even lanes of two such. |
//! | `!`, first | The row may give poison. |

use crate::expressions::choose;
use crate::generate::{Dialect, Generator, Value};
use crate::idioms::shuffle;
use crate::program::spell;
use faro_dag::Type;

const INTEGERS: &[&str] = &[
    "shl|lshr|ashr lshr|ashr|shl x k|1|half k|top|half|2",
    "shl|lshr|ashr x|c s",
    "shl|lshr|ashr c n",
    "! shl lshr,exact|ashr,exact x 1|k k",
    "lshr ashr|sub x k top",
    "add|sub x zext.1|sext.1 y",
    "add|sub x zext.1|sext.1 ult|ugt y z",
    "? eq|ne|ult|sgt zext|sext x zext|sext y z c",
    "? eq|ne|ult|sgt zext|sext x sext y z c",
    "? slt|sgt|ugt|eq x 0|-1 y z",
    "? sgt|slt 0|-1 x y z",
    "? and|or|xor slt x 0 slt y 0|1 z c",
    "? eq|ne and x bit|high bit|0 y z",
    "? eq|ne and x high|c 0 y z",
    "? eq|ne and|or|xor|sub x y 0 z x",
    "? slt|sgt ashr x k 0 y z",
    "? trunc ashr sext x top y z",
    "? ult|ugt|ule x c y z",
    "? x 1|-1|c|y 0|1|c",
    "? x add|sub|or|xor y 1|z y",
    "? ult|ugt add x y x|y z add x y",
    "mul and x low and|lshr y low|half",
    "mul ashr shl x half half ashr shl y half half",
    "mul ashr shl x half half 7|-7|c",
    "mul and x low 7|c",
    "mul zext|sext x zext|sext y",
    "mul sext x 7|-7|c",
    "mul ashr x half zext.8|sext y",
    "mul x bit|high|7|15|17|-3",
    "lshr|ashr mul zext|sext x zext|sext y half|k",
    "trunc mul x y|x|c",
    "trunc @abs sub zext|sext x zext|sext y",
    "trunc lshr|ashr add zext|sext x zext|sext y 1",
    "trunc lshr|ashr add add zext|sext x 1 zext|sext y 1",
    "trunc lshr|ashr add zext|sext x add zext|sext y 1 1",
    "trunc lshr|ashr x half|8|k",
    "add|sub even x y odd x y",
    "add even mul sext x sext y z odd mul sext x sext y z",
    "odd and x blend -1 0 0",
    "@fshl|@fshr x x|y k|s|8|0",
    "! @ushl.sat|@sshl.sat x k|n",
    "! udiv,exact|sdiv,exact mul and x 3 6|7|24 6|7|24",
    "? slt|eq|sgt @scmp|@ucmp x y 0|1 z c",
    "trunc ashr add mul sext x sext y 16384 15",
    "@smin|@smax|@umin|@umax x 0|-1|high",
    "? eq|ne urem|srem x 3|6|7|8|20|100|-6 0 y z",
    "add x shl sext.1 y k|2",
    "add x shl sub 0 y k|2",
    "sub x sub x y",
    "sub add x y x|y",
    "mul halves x|c 0 and y low",
    "mul halves shl|lshr|add x 1 and y 0|1|c lshr z half",
    "mul halves x ashr x top ashr y half|k",
    "mul ashr|lshr x half|k ashr shl y half|k half|k",
    "and|shl mul x y low|half",
    "trunc mul x y",
    "shl|lshr|ashr x lshr y top",
    "shl|lshr|ashr x zext.1 ult|eq y z",
    "? eq|ne urem|srem x 3|6|7|8|20|-6 0 y z",
    "? eq|ne|ult|ugt @ctpop x 0|1|2 y z",
    "or|add|xor blend x 0 blend 0 y",
    "look-up x y",
    "look-up x and y 3|7|15",
];

const SCALARS: &[&str] = &[
    "and|or|xor x shl 1 n",
    "shl and lshr x k 1|7|63|255 k|4|5",
    "shl zext and lshr x k 1|7|63 k|4|5",
    "shl zext trunc lshr x k k|4|5",
    "shl and x low|c half|k",
    "shl zext|sext x half|top|k",
    "add y and shl x 1|2|3 c|30",
    "and shl x half high|bit|c",
    "and shl x n shl y|1 n",
    "and add|sub|mul|or|xor|shl x c|k low",
    "add x sub c y",
    "add|sub x|c zext.1 eq|ne|ult|ugt|ule|uge y 0|c|z",
    "add add x y zext.1 ult|ugt|eq z 0|c|x",
    "sub sub x y zext.1 ult|ugt|eq z 0|c|x",
    "add add x y zext.1 ult add z c z",
    "? or|xor ult add x y x ult add add x y zext.1 z add x y c add add x y zext.1 z",
    "? or ult|slt|ugt x y and eq x y ult|ule|ugt z c x z",
    "? ? eq|ne x y ult|uge z c ult|sgt x y y z",
    "? and|or|xor trunc x and|or|xor trunc y ult x z y z",
    "zext.1|sext.1 ? trunc x 0|1|y 0|1|z",
    "? x 2|3|24|-7 2|3|8|-8",
    "zext.1|sext.1 slt x 0",
    "? eq|ne x bit|0|c bit|0|c y",
    "? ult x bit y z",
    "? ugt x low y z",
    "? eq|ne xor x y x z c",
    "? eq|ne shl zext x k 0 y z",
    "? ult|ugt|slt|sgt|eq x 0|1|2|3 add x -1|-2|-3 y",
    "? eq|ne|ult|sgt y x sub x y add y z",
    "@umax x 1",
    "? slt x 0 y 0",
    "? and|or eq|ne x 0 eq|ne y 0 z x",
    "and shl x 2|4|8 1020|4080|65280",
    "! sext add,nsw|mul,nsw|shl,nsw x 1|2|3|6|-1",
    "! shl sub 0 ashr,exact x 3 3|2",
    "and x xor shl 1|-1 n -1",
    "and x add shl 1 n -1",
    "and|xor x add x -1",
    "and x sub 0 x",
    "and xor x -1 y",
    "and|or|xor x bit|high|low",
    "? eq|ne and x shl 1 n 0 y z",
    "? eq|ne and lshr|ashr x n|k 1 0 y z",
    "! shl|lshr|ashr x and sub 0|y z top",
    "! shl|lshr|ashr x and y 7|15|31|top",
    "add|or mul x 3|5|9|6|12|20|72 y|c",
    "add add shl x 1|2|3|4 y c|bit",
    "? eq|ne|slt|sgt sub|add|and|or|xor x y 0 z sub|add|and|or|xor x y",
    "? ult|slt|eq x y sub x y z",
    "? eq|ne mask x 0|-1 y z",
    "@ctpop|@cttz mask x",
    "sum zext.1|sext.1|zext.8|sext x",
    "sum @abs sub zext.8|sext.8 x zext.8|sext.8 y",
    "sum zext.8 sub @umax x y @umin x y",
    "sum zext @abs sub zext.8 x zext.8 y",
    "sum add add zext.8|sext x mul sext y sext z zext.8|sext y",
    "? eq|ne|slt|sgt reduce.or|reduce.and|reduce.umax|reduce.umin x|c 0|-1 y z",
    "? ult|ugt|slt|sgt reduce.smax|reduce.smin|reduce.umax|reduce.umin x c y z",
    "? eq|ne and reduce.or|reduce.and x bit|low 0|bit|low y z",
    "? eq|ne sum zext.1 x 0|8|16 y z",
    "or zext x shl zext y half",
    "or shl zext x half zext y",
    "sum mul sext|zext.8 x sext|zext.8 y",
    "mul x 34|36|72|66|-15|-31|-3|-5|-9|127|129",
    "shl mul x 1001|-77777|c k|4",
    "shl lshr|ashr x k k",
    "! lshr shl,nuw zext x 1|half 1|half|top",
    "shl add x 1|-3|c 1|2|3",
    "shl zext.8|zext.16 x 16|24",
    "and lshr x 4 268435455|c",
    "and add zext x 7 8589934584|c",
    "and zext x y",
    "add x sub y x",
    "xor ? ult|eq x y 0|c add x z ? slt|eq x z xor y z 0|c",
    "add mul shl x 1|2|3 y c",
    "add x shl sext.1 xor y 1 2",
    "! lshr -1 sub 32|64 add and x 15 1",
    "? eq|ne and shl 1 n c 0 y z",
    "@ucmp y xor x y",
    "add shl x 1|k -1150833019|1899447441",
    "! or,disjoint shl x half and y low",
    "! shl|lshr x and shl y 2|3 56|60|28",
    "@fshl zext.8|zext x y 56|half|k",
    "@usub.sat x 1",
    "? eq|ne and zext|zext.8 x y 0 z x",
    "? eq|ne and x y x|y z c",
    "? eq|ne x sub 0 y z c",
    "? ugt|ult x xor y -1 z c",
    "? eq|ne|ult|ugt and x 255|low|high 7|bit|c y z",
    "? eq|ne and x 4503599627370495|-4294967296|68719476720 0 0|y z",
    "? eq|ne urem x 3|6|7|8|20 1|2|5 y z",
    "? and|or slt x 0 slt y 0 z x",
    "? and|or sgt x -1 sgt y -1 z x",
    "! ? sgt|slt add,nsw|sub,nsw x y 0|1 z add,nsw|sub,nsw x y",
    "? eq|ne xor x y 0 ? eq|ne x y z c xor x y",
    "? eq|ne @ctpop|@cttz x 0 y @ctpop|@cttz x",
    "add ? ult|slt|sgt|eq x 0|1|2 y z ? ult|ugt|sgt|ne x 0|1|2 z add x -1|-2",
    "xor add ? ult|eq x y z c y ? ult|eq x y c z",
    "xor sub x y and x shl y k",
    "zext.1 ? ult x y trunc z trunc x",
];

/// Sums and products of bytes are exact, so contraction and reassociation do not change them.
const FLOATS: &[&str] = &[
    "fadd,contract|fsub,contract fmul,contract sitofp.8 x sitofp.8 y z",
    "fadd,contract|fsub,contract z fmul,contract sitofp.8 x sitofp.8 y",
    "blend fsub,contract fmul,contract sitofp.8 x sitofp.8 y z fadd,contract fmul,contract sitofp.8 x sitofp.8 y z",
    "blend fsub|fadd x y fadd x y",
    "blend @fma x y fneg z @fma x y z",
    "blend @fma x y z @fma x y fneg z",
    "@fma fneg|@fabs x y fneg|@fabs z",
    "! fneg,nsz|fneg @fma x y z",
    "fadd|fsub fneg x y",
    "fadd|fsub x fneg y",
    "fadd|fsub|fmul|fdiv x 0.0|-0.0|1.0|2.0|0.25|3.0",
    "fadd|fsub even x y odd x y",
    "sum fmul @fabs|fneg sitofp.8 x -0.0|1.0",
    "fneg @fabs|fneg x",
    "fsub 1.0|3.0 fmul x 0.25|3.0",
    "low-lane fadd|fsub|fmul|fdiv x|y y|x x",
    "low-lane @fma x|y y fneg|@fabs z x|z",
    "? olt|oeq|une|ule x y z|0.0 0.0|x",
    "! ? olt,nnan|ole,nnan|oeq,nnan|une,nnan x y x|z y",
    "! sitofp.8|sitofp.16|sitofp.32 fptosi x",
    "! uitofp.8|uitofp.16|uitofp.32 fptoui x",
];

/// One word in so many misses.
const MISS: u32 = 24;

pub fn any(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    let rows = match ty.element() {
        Type::F32 | Type::F64 => FLOATS,
        _ if ty.is_float() || !(8..=64).contains(&ty.bits()) => return None,
        _ if g.dialect == Dialect::Common && !ty.bits().is_power_of_two() => return None,
        _ if ty.is_vector() || g.rng.bool() => INTEGERS,
        _ => SCALARS,
    };
    let mut words = g.pick(rows).split(' ').peekable();
    (!ty.is_vector() || words.peek() != Some(&"sum")).then_some(())?;
    let is_risky = words.next_if_eq(&"!").is_some();
    (!is_risky || !g.wants_clean).then_some(())?;
    let (choices, values) = Default::default();
    let mut tree = Tree { words, subject: ty.element(), depth, is_risky, choices, values };
    let value = tree.term(g, ty);
    assert_eq!(tree.words.next(), None, "a row has too many words");
    Some(value)
}

struct Tree {
    words: std::iter::Peekable<std::str::Split<'static, char>>,
    /// What compares compare.
    subject: Type,
    depth: u32,
    is_risky: bool,
    choices: Vec<(&'static str, &'static str)>,
    values: Vec<(String, Value)>,
}

impl Tree {
    fn word(&mut self, g: &mut Generator) -> &'static str {
        let word = self.words.next().expect("a row has too few words");
        let earlier = self.choices.iter().find(|choice| choice.0 == word && !g.one_in(MISS));
        let choice = earlier.map_or_else(|| g.pick(&Vec::from_iter(word.split('|'))), |old| old.1);
        self.choices.push((word, choice));
        choice
    }

    fn term(&mut self, g: &mut Generator, ty: Type) -> Value {
        let word = self.word(g);
        if let Some(leaf) = self.leaf(g, word, ty) {
            return leaf;
        }
        let (name, width) = match word.split_once('.') {
            Some((name, width)) if let Ok(width) = width.parse() => (name, Some(width)),
            _ => (word, None),
        };
        let (op, compared) = (name.replace(',', " "), ty.of(self.subject));
        let integers = |usual: u32| ty.of(Type::int(width.unwrap_or(usual)));
        let types = match op.split(' ').next().unwrap_or_default() {
            "zext" | "sext" | "sitofp" | "uitofp" => vec![integers(ty.bits() / 2)],
            "trunc" => vec![integers((2 * ty.bits()).max(self.subject.bits()))],
            "fptosi" | "fptoui" => vec![compared],
            "mask" => vec![Type::I1.by(ty.bits() as usize)],
            "sum" => vec![ty.by(g.pick(&[4, 7, 8, 16, 24, 32]))],
            _ if op.starts_with("reduce.") => vec![ty.by(g.pick(&[3, 4, 8, 16, 32]))],
            "halves" if ty.is_vector() && ty.bits() >= 16 && ty.bits().is_power_of_two() => {
                vec![Type::int(ty.bits() / 2).by(2 * ty.lanes()); 2]
            }
            "look-up" if ty.is_vector() => vec![ty.by(g.pick(&[ty.lanes(), 2, 4, 8, 16, 32])), ty],
            "fneg" | "@abs" | "@fabs" | "@ctpop" | "@cttz" => vec![ty],
            "?" => vec![ty.of(Type::I1), ty, ty],
            "@fma" | "@fshl" | "@fshr" => vec![ty; 3],
            "and" | "or" | "xor" => vec![ty; 2],
            _ if ty.bits() == 1 => vec![compared; 2],
            _ => vec![ty; 2],
        };
        let operands: Vec<Value> = types.into_iter().map(|ty| self.term(g, ty)).collect();
        // Equal subtrees are one value.
        let key = operands.iter().fold(format!("{ty} {word}"), |key, x| format!("{key} {x}"));
        let is_risky = self.is_risky;
        self.shared(g, key, |g| {
            if is_risky {
                g.risks(1);
            }
            instruction(g, &op, ty, &operands)
        })
    }

    fn shared(
        &mut self,
        g: &mut Generator,
        key: String,
        make: impl FnOnce(&mut Generator) -> Value,
    ) -> Value {
        let earlier = self.values.iter().find(|old| old.0 == key && !g.one_in(MISS));
        let value = earlier.map_or_else(|| make(g), |old| old.1.clone());
        self.values.push((key, value.clone()));
        value
    }

    fn leaf(&mut self, g: &mut Generator, word: &str, ty: Type) -> Option<Value> {
        let (bits, depth) = (ty.bits(), if ty.bits() == 1 { 1 } else { self.depth / 2 });
        let key = format!("{ty} {word}");
        let number: i128 = match word {
            "x" | "y" | "z" => return Some(self.shared(g, key, |g| g.expression(ty, depth))),
            "c" => return Some(self.shared(g, key, |g| g.constant(ty))),
            "n" => return Some(self.shared(g, key, |g| g.index(ty, 1 << bits.ilog2()))),
            "s" => {
                let count = g.index(ty.element(), 1 << bits.ilog2());
                return Some(if ty.is_vector() { g.broadcast(&count, ty) } else { count });
            }
            _ if ty.is_float() => return word.parse::<f64>().ok().map(|_| g.splat(ty, word)),
            "k" => g.rng.u32(..bits).into(),
            "top" => (bits - 1).into(),
            "half" => (bits / 2).into(),
            "low" => (1 << (bits / 2)) - 1,
            "bit" => 1 << g.rng.u32(..bits),
            "high" => -1 << g.rng.u32(..bits),
            _ => word.parse().ok()?,
        };
        Some(self.shared(g, key, |g| {
            let miss = if g.one_in(MISS) { g.pick(&[-1, 1]) } else { 0 };
            g.splat(ty, number + miss)
        }))
    }
}

fn look_up(g: &mut Generator, table: &Value, indices: &Value) -> Value {
    let in_range = g.splat(indices.ty, (1 << table.ty.lanes().ilog2()) - 1);
    let indices = g.binary("and", indices, &in_range);
    let (shown, element) = (spell(indices.ty), spell(table.ty.element()));
    let mut found = "poison".to_owned();
    for lane in 0..indices.ty.lanes() {
        let index = g.temporary(format!("extractelement {}, i64 {lane}", indices.typed()));
        let entry = g.temporary(format!("extractelement {}, {element} {index}", table.typed()));
        found =
            g.temporary(format!("insertelement {shown} {found}, {element} {entry}, i64 {lane}"));
    }
    g.define(indices.ty, &[table, &indices], format!("bitcast {shown} {found} to {shown}"))
}

fn instruction(g: &mut Generator, op: &str, ty: Type, operands: &[Value]) -> Value {
    let lanes = ty.lanes();
    match (op, operands) {
        ("?", [condition, yes, no]) => choose(g, condition, yes, no),
        ("blend" | "even" | "odd" | "low-lane" | "look-up", [x, _]) if !ty.is_vector() => x.clone(),
        ("halves", [x, _]) if x.ty == ty => x.clone(),
        ("halves", [x, y]) => {
            let both = shuffle(g, x, y, (0..2 * lanes).map(|i| i + i % 2 * 2 * lanes));
            g.cast("bitcast", &both, ty)
        }
        ("low-lane", [x, y]) => shuffle(g, x, y, (0..lanes).map(|i| i + i.min(1) * lanes)),
        ("look-up", [table, indices]) => look_up(g, table, indices),
        (_, [x]) if op.starts_with("reduce.") => {
            g.intrinsic(ty, &format!("vector.{op}.{}", x.ty), &[x])
        }
        ("blend", [x, y]) => shuffle(g, x, y, (0..lanes).map(|i| i + i % 2 * lanes)),
        ("even", [x, y]) => shuffle(g, x, y, (0..2 * lanes).step_by(2)),
        ("odd", [x, y]) => shuffle(g, x, y, (1..2 * lanes).step_by(2)),
        ("mask", [x]) => g.cast("bitcast", x, ty),
        ("sum", [x]) if ty.is_float() => {
            let (shown, name) = (spell(ty), format!("@llvm.vector.reduce.fadd.{}", x.ty));
            g.define(ty, &[x], format!("call reassoc {shown} {name}({shown} -0.0, {})", x.typed()))
        }
        ("sum", [x]) => g.intrinsic(ty, &format!("vector.reduce.add.{}", x.ty), &[x]),
        ("@abs" | "@cttz", [x]) => {
            let edge_is_poison = g.splat(Type::I1, false);
            g.intrinsic(ty, &format!("{}.{ty}", &op[1..]), &[x, &edge_is_poison])
        }
        _ if let Some(name) = op.strip_prefix('@') => {
            g.intrinsic(ty, &format!("{name}.{ty}"), &Vec::from_iter(operands))
        }
        (_, [x]) if op.starts_with("fneg") => g.define(ty, &[x], format!("{op} {}", x.typed())),
        (_, [x]) if x.ty == ty => x.clone(),
        ("zext" | "sext", [x]) if x.ty.bits() > ty.bits() => g.cast("trunc", x, ty),
        (_, [x]) => g.cast(op, x, ty),
        (_, [x, y]) if x.ty != ty => {
            let (predicate, flags) = op.split_once(' ').unwrap_or((op, ""));
            let op = if x.ty.is_float() { "fcmp" } else { "icmp" };
            g.define(ty, &[x, y], format!("{op} {flags} {predicate} {} {x}, {y}", spell(x.ty)))
        }
        (_, [x, y]) if op.contains("sh") && !is_count(y) && !g.risks(1) => x.clone(),
        (_, [x, y]) => g.binary(op, x, y),
        _ => unreachable!("`{op}` has no such operands"),
    }
}

/// False for a constant that may be too large to shift by.
fn is_count(value: &Value) -> bool {
    let number = value.text.trim_end_matches(')').rsplit(' ').next().map(str::parse::<i128>);
    number.and_then(Result::ok).is_none_or(|number| (0..value.ty.bits().into()).contains(&number))
}

//! The generator's state, and its values: inputs, constants and earlier results.
//!
//! Poison and undef are welcome in results, whose open lanes go unchecked. Conditions, divisors and
//! indices are built from *clean* values only, so that nearly every run is defined.

use crate::globals::Variable;
use crate::numbers::interesting;
use crate::program::{Line, Program, Role, spell};
use faro_dag::Type;
use fastrand::Rng;
use num_bigint::BigUint;

/// The first cell is bytes that statements read and write at computed places.
pub const SCRATCH_BYTES: u32 = 512;
/// The entry function has at least this many instructions.
pub const LEAST_INSTRUCTIONS: usize = 100;
const INPUTS: usize = 3;

const WORDS: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];
const RARE: [Type; 13] = [
    Type::int(3),
    Type::int(4),
    Type::int(7),
    Type::int(24),
    Type::int(33),
    Type::int(48),
    Type::int(65),
    Type::I128,
    Type::I128,
    Type::int(200),
    Type::F16,
    Type::F80,
    Type::F128,
];

#[derive(Clone)]
pub struct Value {
    /// A name or a constant.
    pub text: String,
    pub ty: Type,
    /// No lane is poison or undef, or depends on the bits of a computed NaN.
    pub is_clean: bool,
}

impl Value {
    pub fn typed(&self) -> String {
        format!("{} {}", spell(self.ty), self.text)
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

/// The function that is being written.
#[derive(Default)]
pub struct Body {
    /// With its `@`.
    pub function: String,
    pub lines: Vec<Line>,
    /// Those that the current block may use.
    pub values: Vec<Value>,
    /// Clean integers that are less than 8: the counters of the loops round the current block.
    pub counters: Vec<Value>,
    pub block: String,
    /// How many statements and calls enclose the current one.
    pub nesting: u32,
    /// Whether a caller has a landing pad.
    pub may_throw: bool,
}

pub struct Generator {
    pub rng: Rng,
    pub body: Body,
    pub program: Program,
    pub variable: Option<Variable>,
    /// Whether the expression being built must be clean.
    pub wants_clean: bool,
    /// Whether the instruction being built has something that is not.
    is_tainted: bool,
    /// The few elements and lengths of this program, so that its values meet often.
    elements: Vec<Type>,
    lanes: Vec<usize>,
    names: u32,
    pub lines_made: u32,
    pub dialect: Dialect,
    /// Whether every function is `strictfp`.
    pub is_strict: bool,
    /// These need rbx. Such a program leaves r15 alone, which a frame may then have as its base pointer.
    pub has_wide_atomics: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Whole,
    /// Without what llc gets wrong, or may do otherwise than faro's lowering.
    Common,
}

pub fn program(seed: u64, dialect: Dialect) -> Program {
    let mut rng = Rng::with_seed(seed);
    let element = |rng: &mut Rng| match rng.u8(..10) {
        0 => RARE[rng.usize(..RARE.len())],
        1 => Type::F32,
        2 => Type::F64,
        _ => WORDS[rng.usize(..WORDS.len())],
    };
    let elements = (0..rng.usize(2..5)).map(|_| element(&mut rng)).collect();
    let lengths: &[usize] = match rng.u8(..5) {
        0 | 1 => &[0],
        2 | 3 => &[2, 2, 4, 4, 4, 4, 8, 8, 8, 8, 16, 16, 32, 32, 64],
        // llc misplaces the lanes of longer ones in memory, unless each lane fills its bytes.
        _ if dialect == Dialect::Common => &[1, 2, 3, 4, 5, 6, 7, 8],
        _ => &[1, 2, 3, 4, 5, 6, 7, 8, 12, 24],
    };
    let mut lanes: Vec<usize> = (0..3).map(|_| lengths[rng.usize(..lengths.len())]).collect();
    lanes.push(0);
    let cells = vec![(0, Type::I8.by(SCRATCH_BYTES as usize))];
    let program =
        Program { seed, lines: Vec::new(), statements: Vec::new(), cells, inputs: Vec::new() };
    let body = Body::default();
    let mut g = Generator {
        rng,
        body,
        program,
        variable: None,
        // Lowering may choose a value for an open lane, and the interpreter then expects that one.
        wants_clean: dialect == Dialect::Common,
        is_tainted: false,
        elements,
        lanes,
        names: 0,
        lines_made: 0,
        dialect,
        // LLVM takes only constrained operations in such a function.
        is_strict: dialect == Dialect::Whole && seed % 4 == 3,
        has_wide_atomics: seed.is_multiple_of(5),
    };
    g.begin_function(format!("define void @case{seed}(ptr %m)"));
    if g.one_in(3) {
        g.begin_variable();
    }
    while g.body.lines.iter().filter(|line| line.text.starts_with(' ')).count() < LEAST_INSTRUCTIONS
    {
        g.statement();
    }
    g.end_variable();
    g.end_function("void".into());
    g.program.inputs = (0..INPUTS).map(|_| g.input()).collect();
    g.program
}

impl Generator {
    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    pub fn one_in(&mut self, times: u32) -> bool {
        self.rng.u32(..times) == 0
    }

    /// One of the items, by their weights.
    pub fn weighted<T: Copy>(&mut self, items: &[(u32, T)]) -> T {
        let mut ticket = self.rng.u32(..items.iter().map(|item| item.0).sum::<u32>());
        let wins = |&&(weight, _): &&(u32, T)| {
            let wins = ticket < weight;
            ticket = ticket.wrapping_sub(weight);
            wins
        };
        items.iter().find(wins).expect("a ticket below the total").1
    }

    /// Now and then, where that is allowed, makes the next instruction one that may not be clean.
    pub fn risks(&mut self, times: u32) -> bool {
        let risks = !self.wants_clean && self.one_in(times);
        self.is_tainted |= risks;
        risks
    }

    pub fn any_element(&mut self) -> Type {
        self.elements[self.rng.usize(..self.elements.len())]
    }

    /// 0 stands for a scalar.
    pub fn any_lanes(&mut self) -> usize {
        self.lanes[self.rng.usize(..self.lanes.len())]
    }

    pub fn any_type(&mut self) -> Type {
        let element = if self.one_in(10) { Type::I1 } else { self.any_element() };
        match self.any_lanes() {
            lanes @ 1.. if element.bits() <= 64 || (lanes <= 4 && element.is_int()) => {
                element.by(lanes)
            }
            _ => element,
        }
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn line(&mut self, role: Role, text: String) {
        self.push(role, format!("  {text}"));
    }

    fn push(&mut self, role: Role, text: String) {
        self.body.lines.push(Line { text, model: None, role, serial: self.lines_made });
        self.lines_made += 1;
    }

    /// Instructions, and the plain IR that the interpreter runs in their place. In both, `%_` stands
    /// for a new name, and may start others.
    pub fn modelled_line(&mut self, role: Role, text: &str, model: &str) {
        let name = self.name("%own");
        self.push_modelled(role, &name, text, model);
    }

    /// Likewise, where `%_` is a result.
    pub fn modelled_temporary(&mut self, text: &str, model: &str) -> String {
        let name = self.name("%t");
        self.push_modelled(Role::Defines(name.clone(), None), &name, text, model);
        name
    }

    /// Likewise, where that is offered to later expressions. All its operands must be clean.
    ///
    /// The model's result goes through memory. If lowering saw a constant there, it might choose a
    /// value for an undefined lane further on, which the real line does not lead it to.
    pub fn define_modelled(&mut self, ty: Type, text: &str, model: &str) -> Value {
        let value = Value { text: self.name("%v"), ty, is_clean: true };
        let (plain, shown) = (model.replace("%_", "%_.plain"), spell(ty));
        let model = format!(
            "{plain}\n  %_.slot = alloca {shown}\n  store {shown} %_.plain, ptr %_.slot\n  \
             %_ = load volatile {shown}, ptr %_.slot"
        );
        self.push_modelled(Role::Defines(value.text.clone(), Some(ty)), &value.text, text, &model);
        self.body.values.push(value.clone());
        value
    }

    fn push_modelled(&mut self, role: Role, name: &str, text: &str, model: &str) {
        self.line(role, text.replace("%_", name));
        let line = self.body.lines.last_mut().expect("just written");
        line.model = Some(format!("  {}", model.replace("%_", name)));
    }

    /// Names a global that the model goes without. In its definition, `@_` stands for the name.
    pub fn global(&mut self, definition: &str) -> String {
        let name = self.name(&format!("@case{}.", self.program.seed));
        self.push(Role::Structure, format!("{name} = {}", definition.replace("@_", &name)));
        let line = self.body.lines.pop().expect("just written");
        self.program.lines.push(Line { model: Some(String::new()), ..line });
        name
    }

    /// Makes the last line the function's first.
    pub fn move_to_entry(&mut self) {
        self.body.lines[2..].rotate_right(1);
    }

    /// An instruction whose result is not offered to later expressions.
    pub fn temporary(&mut self, text: String) -> String {
        let name = self.name("%t");
        self.line(Role::Defines(name.clone(), None), format!("{name} = {text}"));
        name
    }

    /// An instruction, which is clean if its `operands` are and it took no risk.
    pub fn define(&mut self, ty: Type, operands: &[&Value], text: String) -> Value {
        let is_clean = !std::mem::take(&mut self.is_tainted) && operands.iter().all(|x| x.is_clean);
        let value = Value { text: self.name("%v"), ty, is_clean };
        self.line(Role::Defines(value.text.clone(), Some(ty)), format!("{value} = {text}"));
        self.body.values.push(value.clone());
        value
    }

    pub fn label(&mut self, name: &str) {
        self.push(Role::Structure, format!("{name}:"));
        self.body.block = name.to_owned();
    }

    pub fn begin_function(&mut self, head: String) {
        let name = head.split([' ', '(']).find(|word| word.starts_with('@'));
        self.body.function = name.expect("a function has a name").to_owned();
        let attributes = self.pick(&["", "", "", "", "optsize ", "\"frame-pointer\"=\"all\" "]);
        let strict = if self.is_strict { "strictfp " } else { "" };
        let text = format!("{head} {strict}{attributes}personality ptr @__gcc_personality_v0 {{");
        self.push(Role::Structure, text);
        self.label("entry");
    }

    pub fn end_function(&mut self, result: String) {
        self.line(Role::Structure, format!("ret {result}"));
        self.push(Role::Structure, "}".into());
        self.program.lines.append(&mut self.body.lines);
    }

    /// The address of a new cell.
    pub fn cell(&mut self, ty: Type) -> String {
        let offset = self.buffer_bytes();
        self.program.cells.push((offset, ty));
        self.temporary(format!("getelementptr inbounds i8, ptr %m, i64 {offset}"))
    }

    pub fn buffer_bytes(&self) -> u32 {
        self.program.cells.last().map_or(0, |&(offset, ty)| offset + ty.bytes())
    }

    fn input(&mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for &(offset, ty) in &self.program.cells {
            let lanes = (0..ty.lanes()).map(|_| interesting(&mut self.rng, ty));
            // Joining hundreds of lanes into one number would take most of the generator's time.
            if ty.element() == Type::I8 {
                bytes.extend(lanes.map(|lane| u8::try_from(lane).expect("it has 8 bits")));
                continue;
            }
            bytes.extend(
                lanes.fold(BigUint::ZERO, |all, lane| all << ty.bits() | lane).to_bytes_le(),
            );
            bytes.resize((offset + ty.bytes()) as usize, 0);
        }
        bytes
    }

    pub fn splat(&mut self, ty: Type, number: impl std::fmt::Display) -> Value {
        let text = if ty.is_vector() {
            format!("splat ({} {number})", spell(ty.element()))
        } else {
            number.to_string()
        };
        Value { text, ty, is_clean: true }
    }

    /// A constant whose lanes are `bits`, now all alike and now not, and a few of them open.
    pub fn constant_of(&mut self, ty: Type, bits: impl Fn(&mut Rng) -> BigUint) -> Value {
        let first = literal(ty, &bits(&mut self.rng));
        if !ty.is_vector() || self.rng.bool() {
            return self.splat(ty, first);
        }
        let (varies, has_holes) = (!self.one_in(4), !self.wants_clean && self.one_in(8));
        let lane = |_| {
            let text = match self.rng.u8(..8) {
                0 if has_holes => "undef".to_owned(),
                1 if has_holes => "poison".to_owned(),
                _ if varies => literal(ty, &bits(&mut self.rng)),
                _ => first.clone(),
            };
            format!("{} {text}", spell(ty.element()))
        };
        let lanes: Vec<String> = (0..ty.lanes()).map(lane).collect();
        Value { text: format!("<{}>", lanes.join(", ")), ty, is_clean: !has_holes }
    }

    pub fn constant(&mut self, ty: Type) -> Value {
        if !self.wants_clean && self.one_in(60) {
            return Value { text: self.pick(&["undef", "poison"]).into(), ty, is_clean: false };
        }
        self.constant_of(ty, |rng| interesting(rng, ty))
    }

    /// An earlier value, an input, or a new operation on shallower expressions.
    pub fn expression(&mut self, ty: Type, depth: u32) -> Value {
        let suits = |value: &&Value| value.ty == ty && (value.is_clean || !self.wants_clean);
        let earlier: Vec<Value> = self.body.values.iter().filter(suits).cloned().collect();
        if !earlier.is_empty() && self.one_in(2 + 3 * depth) {
            return self.pick(&earlier);
        }
        if depth > 0 {
            return self.operation(ty, depth - 1);
        }
        let address = self.cell(ty);
        self.define(ty, &[], format!("load {}, ptr {address}, align 1", spell(ty)))
    }

    /// An expression, or nearly as often a constant.
    pub fn operand(&mut self, ty: Type, depth: u32) -> Value {
        if self.rng.u8(..5) < 2 { self.constant(ty) } else { self.expression(ty, depth) }
    }

    /// What `build` makes when it may make nothing that is not clean.
    pub fn cleanly<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let wanted = std::mem::replace(&mut self.wants_clean, true);
        let built = build(self);
        self.wants_clean = wanted;
        built
    }
}

fn literal(ty: Type, bits: &BigUint) -> String {
    let float = u128::try_from(bits).unwrap_or(0);
    match ty.element() {
        Type::F16 => format!("0xH{float:04X}"),
        // A `float` is written as a `double`. Converting a NaN would make it quiet.
        Type::F32 if f32::from_bits(float as u32).is_nan() => {
            format!("0x{:016X}", (float >> 31 << 63) | 0x7ff << 52 | (float & 0x7f_ffff) << 29)
        }
        Type::F32 => format!("0x{:016X}", f64::from(f32::from_bits(float as u32)).to_bits()),
        Type::F64 => format!("0x{float:016X}"),
        Type::F80 => format!("0xK{float:020X}"),
        Type::F128 => format!("0xL{:032X}", float.rotate_left(64)),
        _ => bits.to_string(),
    }
}

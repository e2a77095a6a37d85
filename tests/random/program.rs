//! A generated program: functions that read and write cells of one buffer.

use faro_dag::Type;
use std::fmt::{self, Display};

#[derive(Clone)]
pub struct Program {
    /// The entry is `void @caseSEED(ptr %m)`.
    pub seed: u64,
    pub lines: Vec<Line>,
    /// Each comes after those that it encloses.
    pub statements: Vec<Extent>,
    /// The offset and the type of each cell. They leave no gaps, so a stray store is noticed.
    pub cells: Vec<(u32, Type)>,
    /// What the buffer holds before each run.
    pub inputs: Vec<Vec<u8>>,
}

#[derive(Clone)]
pub struct Line {
    pub text: String,
    /// Plain IR that does the same, for the interpreter, if that cannot run the text.
    pub model: Option<String>,
    pub role: Role,
    /// Counts lines in the order of their making.
    pub serial: u32,
}

/// A statement, with the functions that it calls.
#[derive(Clone)]
pub struct Extent {
    pub serials: std::ops::Range<u32>,
    pub first_block: String,
    pub last_block: String,
}

/// What shrinking may do with a line.
#[derive(Clone, PartialEq, Eq)]
pub enum Role {
    /// It stays.
    Structure,
    /// It may go.
    Effect,
    /// It may go once nothing uses the name. With a type, it may become a load or a constant.
    Defines(String, Option<Type>),
}

/// What every module of programs needs once. The oracle knows the first four globals by number.
pub const PRELUDE: &str = "declare void @throw()
declare i32 @fesetround(i32)
declare i32 @feclearexcept(i32)
declare i32 @fetestexcept(i32)
declare i32 @__gcc_personality_v0(...)
";

/// What a module needs besides, unless it is a model.
pub const NATIVE_PRELUDE: &str = "declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32)
define internal void @builtin_longjmp(ptr %buffer) noinline {
  call void @llvm.eh.sjlj.longjmp(ptr %buffer)
  unreachable
}
";

impl Program {
    /// The program as the interpreter sees it.
    pub fn model(&self) -> String {
        let lines = self.lines.iter().map(|line| line.model.as_deref().unwrap_or(&line.text));
        lines.flat_map(|line| [line, "\n"]).collect()
    }

    /// The entry function comes last, and only instructions are indented.
    pub fn entry_instructions(&self) -> usize {
        let entry = self.lines.iter().rev().take_while(|line| !line.text.starts_with("define "));
        entry.filter(|line| line.text.starts_with(' ')).count()
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(f, "{}", line.text))
    }
}

/// A type as IR spells it.
pub fn spell(ty: Type) -> String {
    let element = match ty.element() {
        Type::F16 => "half".to_owned(),
        Type::F32 => "float".to_owned(),
        Type::F64 => "double".to_owned(),
        Type::F80 => "x86_fp80".to_owned(),
        Type::F128 => "fp128".to_owned(),
        integer => integer.to_string(),
    };
    if ty.is_vector() { format!("<{} x {element}>", ty.lanes()) } else { element }
}

/// Whether any bytes are a value of the type, and it fills them.
pub fn takes_any_bytes(ty: Type) -> bool {
    ty.bits().is_multiple_of(8) && ty.element() != Type::F80
}

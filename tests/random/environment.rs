//! Random statements that change the rounding mode, and look at the exceptions.

use crate::generate::{Dialect, Generator, Value};
use crate::program::{Role, spell};
use faro_dag::Type;

const ROUNDING_MODES: [u32; 4] = [0, 0x400, 0x800, 0xc00];
const ALL_EXCEPTIONS: u32 = 0x3d;
/// Invalid, divide by zero and inexact: those that the interpreter models.
const TESTED_EXCEPTIONS: u32 = 0x25;

const FLOATS: [Type; 7] =
    [Type::F16, Type::F32, Type::F32, Type::F64, Type::F64, Type::F80, Type::F128];
const WORDS: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];

/// One instruction, which a statement may write several times.
#[derive(Clone)]
struct Operation {
    ty: Type,
    text: String,
}

impl Generator {
    /// Does one operation under some rounding modes. Its results are wanted only later, perhaps on
    /// a rare path, which tempts a compiler to share them or to sink them.
    pub fn under_rounding_modes(&mut self) {
        // llc shares operations across calls, in a function that is not strict.
        if self.dialect == Dialect::Common {
            return;
        }
        let operation = match self.is_strict && self.one_in(4) {
            true => self.integer_operation(),
            false => self.float_operation(),
        };
        let mut results = Vec::new();
        for _ in 0..self.rng.usize(1..3) {
            let mode = self.pick(&ROUNDING_MODES);
            self.fenv("fesetround", mode);
            if self.is_strict {
                self.fenv("feclearexcept", ALL_EXCEPTIONS);
            }
            let text = self.name("%rounded");
            self.line(Role::Structure, format!("{text} = {}", operation.text));
            // A strict operation raises its exceptions even if nothing uses it.
            if !self.one_in(5) {
                results.push(Value { text, ty: operation.ty, is_clean: false });
            }
            if self.is_strict {
                results.push(self.fenv("fetestexcept", TESTED_EXCEPTIONS));
            }
        }
        self.fenv("fesetround", 0);
        if self.rng.bool() {
            return results.iter().for_each(|result| self.output(result));
        }
        let (condition, [wanted, done]) =
            (self.condition(), ["wanted", "done"].map(|name| self.name(name)));
        self.line(Role::Structure, format!("br i1 {condition}, label %{wanted}, label %{done}"));
        self.label(&wanted);
        results.iter().for_each(|result| self.output(result));
        self.line(Role::Structure, format!("br label %{done}"));
        self.label(&done);
    }

    fn fenv(&mut self, function: &str, argument: u32) -> Value {
        let text = self.name("%fenv");
        self.line(Role::Structure, format!("{text} = call i32 @{function}(i32 {argument})"));
        Value { text, ty: Type::I32, is_clean: false }
    }

    /// An input that no rule can see through, since identities may assume rounding to nearest.
    fn unknown(&mut self, ty: Type) -> String {
        let address = self.cell(ty);
        let loaded = self.temporary(format!("load {}, ptr {address}, align 1", spell(ty)));
        format!("{} {loaded}", spell(ty))
    }

    fn shaped(&mut self, element: Type) -> Type {
        match self.any_lanes() {
            lanes @ 1.. if element.bits() <= 64 => element.by(lanes),
            _ => element,
        }
    }

    /// One that a compiler may be tempted to do in floats.
    fn integer_operation(&mut self) -> Operation {
        let element = self.pick(&WORDS);
        let ty = self.shaped(element);
        let x = self.unknown(ty);
        let text = match self.pick(&["ctlz", "cttz", "udiv", "srem"]) {
            name @ ("ctlz" | "cttz") => {
                format!("call {} @llvm.{name}.{ty}({x}, i1 false)", spell(ty))
            }
            op => {
                let (any, one) = (self.index(ty, 64), self.splat(ty, 1));
                format!("{op} {x}, {}", self.binary("or", &any, &one))
            }
        };
        Operation { ty, text }
    }

    fn float_operation(&mut self) -> Operation {
        let element = self.pick(&FLOATS);
        let float = self.shaped(element);
        let (word, other) = (float.of(self.pick(&WORDS)), float.of(self.pick(&FLOATS[..5])));
        let is_native = matches!(float.bits(), 32 | 64);
        let (name, ty, source, arity) = match self.rng.u8(..10) {
            0 if is_native => self.pick(&[("sqrt", float, float, 1), ("fma", float, float, 3)]),
            1 if is_native => (self.pick(&["rint", "nearbyint", "floor"]), float, float, 1),
            2 if other.bits() < float.bits() => ("fptrunc", other, float, 1),
            3 if other.bits() < float.bits() => ("fpext", float, other, 1),
            // The quick forms of these assume rounding to nearest.
            4 | 5 if self.is_strict => (self.pick(&["sitofp", "uitofp"]), float, word, 1),
            6 if self.is_strict => (self.pick(&["fptosi", "fptoui"]), word, float, 1),
            7 | 8 if self.is_strict => {
                (self.pick(&["fcmp", "fcmps"]), float.of(Type::I1), float, 2)
            }
            _ => (self.pick(&["fadd", "fsub", "fmul", "fdiv"]), float, float, 2),
        };
        let operands: Vec<String> = (0..arity).map(|_| self.unknown(source)).collect();
        let (list, result) = (operands.join(", "), spell(ty));
        let text = match name {
            _ if self.is_strict => {
                let extra = match name {
                    "fcmp" | "fcmps" => {
                        let predicates = ["oeq", "olt", "oge", "one", "ord", "une", "ugt", "ueq"];
                        format!("metadata !\"{}\", ", self.pick(&predicates))
                    }
                    "fpext" | "fptosi" | "fptoui" | "floor" => String::new(),
                    _ => "metadata !\"round.dynamic\", ".into(),
                };
                format!(
                    "call {result} @llvm.experimental.constrained.{name}\
                     ({list}, {extra}metadata !\"fpexcept.strict\")"
                )
            }
            "fptrunc" | "fpext" => format!("{name} {list} to {result}"),
            "fadd" | "fsub" | "fmul" | "fdiv" => {
                format!("{name} {}, {}", operands[0], &operands[1][result.len()..])
            }
            _ => format!("call {result} @llvm.{name}.{ty}({list})"),
        };
        Operation { ty, text }
    }
}

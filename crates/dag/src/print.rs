//! The DAG as text, for `-print-after`.

use crate::{Context, Dag, Kind, Machine, Op, Scalar, Sweep, Value, sign_extend};
use std::fmt::{self, Write};

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

impl Dag {
    /// A node's operation, with what it refers to spelt out, and its flags.
    pub fn describe(&self, target: Context, value: Value) -> String {
        let lane =
            |lane: &Scalar| lane.bits().map_or(format!("{lane:?}"), |bits| format!("{bits:#x}"));
        let machine = |Machine { code, immediate, .. }| {
            let immediate = immediate.map_or(String::new(), |byte| format!(" ${byte}"));
            format!("{}{immediate}", target.instruction_name(code))
        };
        let mut text = match self.op(value) {
            Op::Const(bits) if self.ty(value).is_int() => {
                sign_extend(bits, self.ty(value).bits()).to_string()
            }
            Op::Const(bits) => format!("{bits:#x}"),
            Op::WideConst(id) => {
                format!("{:#x?}", self.tables.limbs.get(id.0)).replace(['\n', ' '], "")
            }
            Op::Lanes(id) => format!(
                "<{}>",
                self.tables.lanes.get(id.0).iter().map(lane).collect::<Vec<_>>().join(", ")
            ),
            Op::Symbol(id, offset) => format!("{:?}{offset:+}", self.symbol(id).name),
            Op::Shuffle(id) => format!("Shuffle{:?}", self.mask(id)),
            Op::Machine(instruction) | Op::MachineEffect(instruction) => machine(instruction),
            Op::MachineTest(instruction, condition) => {
                format!("{} if {condition}", machine(instruction))
            }
            op => format!("{op:?}"),
        };
        for (name, _) in self.flags(value).iter_names() {
            text = text + " " + &name.to_lowercase();
        }
        text
    }

    /// Constants are spelt out where they are used.
    fn list(&self, target: Context, values: &[Value]) -> String {
        let operand = |&value: &Value| match self.op(value).kind() {
            Kind::Constant => format!("{} {}", self.ty(value), self.describe(target, value)),
            _ => value.to_string(),
        };
        values.iter().map(operand).collect::<Vec<_>>().join(", ")
    }

    /// A node on one line, with its type and operands.
    pub fn statement(&self, target: Context, value: Value) -> String {
        let (what, operands) =
            (self.describe(target, value), self.list(target, self.operands(value)));
        format!("{value}: {} = {what} {operands}", self.ty(value)).trim_end().to_owned()
    }

    /// Every live node, block by block.
    pub fn print(&self, target: Context) -> String {
        let sweep = Sweep::new(self);
        let mut text = String::new();
        for &block in self.cfg.order() {
            let _ = writeln!(text, "{block}:");
            for value in self.body(block) {
                let op = self.op(value);
                if op == Op::Parameter
                    || (op.kind() != Kind::Constant && sweep.is_live(self, value))
                {
                    let _ = writeln!(text, "  {}", self.statement(target, value));
                }
            }
            for edge in self.edges(block) {
                let arguments = self.list(target, self.arguments(edge));
                let _ = writeln!(text, "    -> {}({arguments})", edge.target);
            }
        }
        text
    }
}

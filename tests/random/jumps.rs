//! The ways to leave a block that the interpreter lacks: computed goto, `asm goto` and `longjmp`.

use crate::generate::{Dialect, Generator, Value};
use crate::program::Role;
use faro_dag::Type;

const UNLIKELY: &str = ", !prof !{!\"branch_weights\", i32 1, i32 2000}";
const LIKELY: &str = ", !prof !{!\"branch_weights\", i32 2000, i32 1}";

/// A terminator, and its model.
pub struct Jump {
    text: String,
    model: String,
}

impl Generator {
    pub fn leave_by(&mut self, jump: Jump) {
        self.modelled_line(Role::Structure, &jump.text, &jump.model);
    }

    fn block_address(&self, block: &str) -> String {
        format!("ptr blockaddress({}, %{block})", self.body.function)
    }

    /// A branch in any of its forms. Its hint may well be wrong.
    pub fn two_way(&mut self, condition: &str, yes: &str, no: &str) -> Jump {
        let model = format!("br i1 {condition}, label %{yes}, label %{no}");
        let text = match self.rng.u8(..12) {
            0 => format!(
                "%_ = select i1 {condition}, {}, {}\n  indirectbr ptr %_, [label %{yes}, label %{no}]",
                self.block_address(yes),
                self.block_address(no)
            ),
            1 => format!(
                "%_ = zext i1 {condition} to i32\n  callbr void {}(i32 %_) to label %{no} [label %{yes}]",
                self.with_clobbers("test $0, $0; jnz ${1:l}", "r,!i")
            ),
            2 => format!("{model}{UNLIKELY}"),
            3 => format!("{model}{LIKELY}"),
            _ => model.clone(),
        };
        Jump { text, model }
    }

    /// A `switch` on a number below `range`, or a computed goto with the same edges.
    pub fn many_way(
        &mut self,
        chosen: &Value,
        range: usize,
        cases: &[(usize, &str)],
        default: &str,
    ) -> Jump {
        let ty = chosen.ty;
        let rows: String = cases
            .iter()
            .map(|(number, target)| format!(" {ty} {number}, label %{target}"))
            .collect();
        let model = format!("switch {}, label %{default} [{rows} ]", chosen.typed());
        if !self.one_in(3) {
            return Jump { text: model.clone(), model };
        }
        let target_of =
            |number| cases.iter().find(|case| case.0 == number).map_or(default, |case| case.1);
        let entries: Vec<String> =
            (0..range).map(|number| self.block_address(target_of(number))).collect();
        let table =
            self.global(&format!("private constant [{range} x ptr] [{}]", entries.join(", ")));
        let labels: String = cases.iter().map(|(_, target)| format!(", label %{target}")).collect();
        let text = format!(
            "%_.at = getelementptr ptr, ptr {table}, {}\n  %_ = load ptr, ptr %_.at\n  \
             indirectbr ptr %_, [label %{default}{labels}]",
            chosen.typed()
        );
        Jump { text, model }
    }

    /// Does something on a path that is said to be cold.
    pub fn rarely(&mut self, condition: &Value, work: impl FnOnce(&mut Self)) {
        let ([cold, on], visible) =
            (["cold", "on"].map(|name| self.name(name)), self.body.values.len());
        self.line(
            Role::Structure,
            format!("br i1 {condition}, label %{cold}, label %{on}{UNLIKELY}"),
        );
        self.label(&cold);
        work(self);
        self.line(Role::Structure, format!("br label %{on}"));
        self.body.values.truncate(visible);
        self.label(&on);
    }

    /// Stores a boolean, or branches on it.
    pub fn act_on(&mut self, condition: &Value) {
        if self.rng.bool() {
            return self.output(condition);
        }
        let one = self.splat(Type::I8, 1);
        self.rarely(condition, |g| g.output(&one));
    }

    /// `setjmp`, code that runs after both its returns, and then other code that ends in `longjmp`.
    /// The model is a loop, which keeps the result in the buffer.
    pub fn return_twice(&mut self) {
        let [again, first, second, buffer] =
            ["again", "first", "second", "%buffer"].map(|name| self.name(name));
        self.line(Role::Structure, format!("{buffer} = alloca [32 x i64]"));
        self.move_to_entry();
        let kept: Vec<Value> = (0..self.rng.usize(..6)).map(|_| self.any_value(1)).collect();
        let (set, jump) = match self.dialect == Dialect::Whole && self.one_in(3) {
            false => (
                format!("%_ = call i32 @_setjmp(ptr {buffer})"),
                format!("call void @_longjmp(ptr {buffer}, i32 1)"),
            ),
            true => (
                format!(
                    "%_.frame = call ptr @llvm.frameaddress.p0(i32 0)\n  store ptr %_.frame, ptr {buffer}\n  \
                     %_.stack = call ptr @llvm.stacksave()\n  \
                     %_.third = getelementptr ptr, ptr {buffer}, i64 2\n  store ptr %_.stack, ptr %_.third\n  \
                     %_ = call i32 @llvm.eh.sjlj.setjmp(ptr {buffer})"
                ),
                format!("call void @builtin_longjmp(ptr {buffer})"),
            ),
        };
        let result = self.modelled_temporary(
            &set,
            &format!(
                "store i32 0, ptr {buffer}\n  br label %{again}\n{again}:\n  %_ = load i32, ptr {buffer}"
            ),
        );
        let (early, late) = kept.split_at(kept.len() / 2);
        for value in early {
            let other = self.expression(value.ty, 1);
            let both = self.binary(if value.ty.is_float() { "fadd" } else { "xor" }, value, &other);
            self.output(&both);
        }
        let is_first = self.temporary(format!("icmp eq i32 {result}, 0"));
        self.line(Role::Structure, format!("br i1 {is_first}, label %{first}, label %{second}"));
        let visible = self.body.values.len();
        self.label(&first);
        self.statement();
        self.modelled_line(
            Role::Structure,
            &format!("{jump}\n  unreachable"),
            &format!("store i32 1, ptr {buffer}\n  br label %{again}"),
        );
        self.body.values.truncate(visible);
        self.label(&second);
        late.iter().for_each(|value| self.output(value));
    }
}

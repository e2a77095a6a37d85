//! Random globals, of every linkage and model of thread-local storage.
//!
//! A program's variable is a second stretch of scratch bytes. The entry function copies it in from a
//! cell and out again, and the model works on that cell itself.

use crate::generate::{Generator, SCRATCH_BYTES};
use crate::program::{Role, spell};
use faro_dag::Type;

/// What comes before `global`.
const KINDS: [&str; 11] = [
    "",
    "weak",
    "internal",
    "private",
    "hidden",
    "dso_local",
    "thread_local",
    "internal thread_local",
    "thread_local(initialexec)",
    "dso_local thread_local(localexec)",
    "linkonce_odr hidden thread_local",
];

#[derive(Clone)]
pub struct Variable {
    name: String,
    kind: &'static str,
    /// That of its cell.
    offset: u32,
}

impl Generator {
    pub fn begin_variable(&mut self) {
        let kind = self.pick(&KINDS);
        let name =
            self.global(&format!("{kind} global [{SCRATCH_BYTES} x i8] zeroinitializer, align 16"));
        let offset = self.buffer_bytes();
        self.program.cells.push((offset, Type::I8.by(SCRATCH_BYTES as usize)));
        self.variable = Some(Variable { name, kind, offset });
        self.copy_variable("%_.variable", "%_.cell");
    }

    pub fn end_variable(&mut self) {
        self.copy_variable("%_.cell", "%_.variable");
    }

    fn copy_variable(&mut self, to: &str, from: &str) {
        let Some(variable) = &self.variable else { return };
        let text = format!(
            "%_.variable = {}\n  %_.cell = getelementptr i8, ptr %m, i64 {}\n  \
             call void @llvm.memcpy.p0.p0.i64(ptr {to}, ptr {from}, i64 {SCRATCH_BYTES}, i1 false)",
            variable.start(),
            variable.offset
        );
        self.modelled_line(Role::Structure, &text, "");
    }

    /// The address of a scratch byte, in the buffer or in the variable.
    pub fn scratch_at(&mut self, offset: u32) -> String {
        let variable = match self.variable.clone() {
            Some(variable) if self.rng.bool() => variable,
            _ => return self.temporary(format!("getelementptr inbounds i8, ptr %m, i64 {offset}")),
        };
        let place = format!("ptr getelementptr (i8, ptr {}, i64 {offset})", variable.name);
        let is_near = matches!(variable.kind, "internal" | "private" | "hidden" | "dso_local");
        let text = match self.rng.u8(..6) {
            0 if !variable.is_thread_local() => {
                format!("%_ = load ptr, ptr {}", self.global(&format!("private constant {place}")))
            }
            1 if is_near => {
                let alias = self.global(&format!("internal alias i8, {place}"));
                format!("%_ = getelementptr i8, ptr {alias}, i64 0")
            }
            2 if is_near => {
                let distance = self.global(&format!(
                    "private constant i32 trunc (i64 sub (i64 ptrtoint ({place} to i64), \
                     i64 ptrtoint (ptr @_ to i64)) to i32)"
                ));
                format!("%_ = call ptr @llvm.load.relative.i32(ptr {distance}, i32 0)")
            }
            _ => format!(
                "%_.start = {}\n  %_ = getelementptr inbounds i8, ptr %_.start, i64 {offset}",
                variable.start()
            ),
        };
        let model = format!("%_ = getelementptr i8, ptr %m, i64 {}", variable.offset + offset);
        self.modelled_temporary(&text, &model)
    }

    /// Reads a constant table at a computed index.
    pub fn look_up(&mut self) {
        let ty = self.pick(&[Type::I8, Type::I16, Type::I32, Type::I64, Type::F32, Type::F64]);
        let (table, index) =
            (self.cleanly(|g| g.constant(ty.by(8))).typed(), self.index(Type::I64, 8));
        let kind = self.pick(&["private unnamed_addr", "internal", "", "weak_odr"]);
        let (name, shown) = (self.global(&format!("{kind} constant {table}")), spell(ty));
        let found = self.define_modelled(
            ty,
            &format!(
                "%_.at = getelementptr inbounds {shown}, ptr {name}, i64 {index}\n  \
                 %_ = load {shown}, ptr %_.at"
            ),
            &format!("%_ = extractelement {table}, i64 {index}"),
        );
        self.output(&found);
    }
}

impl Variable {
    fn is_thread_local(&self) -> bool {
        self.kind.contains("thread_local")
    }

    /// An instruction that gives its address.
    fn start(&self) -> String {
        match self.is_thread_local() {
            true => format!("call ptr @llvm.threadlocal.address.p0(ptr {})", self.name),
            false => format!("getelementptr i8, ptr {}, i64 0", self.name),
        }
    }
}

//! The arrays with `appending` linkage: constructors, destructors, and what must be kept.

use faro_ir::{Const, Constant, Global, GlobalId, GlobalKind, Module, Result, Scope, bail};
use faro_mc::{Fragment, Section};
use rustc_hash::FxHashSet;

use crate::{Globals, is_emitted};

/// The priority of a constructor that names none. It runs last.
const DEFAULT_PRIORITY: u64 = 65535;

fn members<'a>(scope: Scope<'a>, list: Const) -> &'a [Const] {
    match scope.constant(list) {
        Constant::Aggregate(members) => members,
        _ => &[],
    }
}

fn named_global(scope: Scope, value: Const) -> Option<GlobalId> {
    match scope.constant(value) {
        Constant::Global(global) => Some(global),
        Constant::Cast(_, inner) => named_global(scope, inner),
        _ => None,
    }
}

/// The globals in `llvm.used`.
pub fn used(module: &Module) -> FxHashSet<GlobalId> {
    let list = module.globals.iter().find_map(|global| match &global.kind {
        GlobalKind::Variable(variable) if *global.name == *b"llvm.used" => variable.initializer,
        _ => None,
    });
    let scope = module.scope();
    let entries = list.map_or(&[][..], |list| members(scope, list));
    entries.iter().filter_map(|&entry| named_global(scope, entry)).collect()
}

impl Globals<'_> {
    pub(crate) fn write_list(&self, f: &mut Fragment, global: &Global, list: Const) -> Result<()> {
        match &*global.name {
            b"llvm.global_ctors" => self.write_constructors(f, list, Section::INIT_ARRAY),
            b"llvm.global_dtors" => self.write_constructors(f, list, Section::FINI_ARRAY),
            b"llvm.used" | b"llvm.compiler.used" => Ok(()),
            _ => bail!("`appending` linkage is only for LLVM's own arrays"),
        }
    }

    /// Each entry is a priority, a function, and perhaps a global with which it is kept or dropped.
    fn write_constructors(&self, f: &mut Fragment, list: Const, base: Section) -> Result<()> {
        let scope = self.module.scope();
        for &entry in members(scope, list) {
            let &[priority, function, ref key @ ..] = members(scope, entry) else { break };
            let Some(priority) = scope.unsigned(priority) else {
                bail!("a priority must be a number")
            };
            if scope.is_zero(function) {
                break;
            }
            let mut section = match priority {
                DEFAULT_PRIORITY.. => base.clone(),
                _ => base.clone().suffixed(format!("{priority:05}")),
            };
            match key.first().and_then(|&key| crate::base_object(self.module, key)) {
                // The module that defines it will construct it.
                Some(key) if !is_emitted(key) => continue,
                Some(key) => section = self.sections.grouped(section, key),
                None => {}
            }
            f.section(&section);
            f.align(8);
            self.write_constant(f, function)?;
        }
        Ok(())
    }
}

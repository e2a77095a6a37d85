//! Top-level entities: initialisers, linkage, headers and aliases.

use hashbrown::HashSet;
use rustc_hash::FxBuildHasher;

use super::calls::check_param_attrs;
use crate::{
    Attrs, Const, Constant, Global, GlobalId, GlobalKind, Linkage, Module, Result, Type, limits,
};

/// Verifies everything but the bodies of functions.
pub fn verify_module(module: &Module) -> Result<()> {
    let mut aliases = Aliases { module, depths: vec![None; module.globals.len()] };
    let mut checked = CheckedLists::default();
    for (id, global) in module.iter() {
        check_global(module, global)
            .and_then(|()| check_parameters(module, global, &mut checked))
            .and_then(|()| aliases.depth_of_global(id, 0))
            .map_err(|error| error.or_at(global.position).in_function(&global.name))?;
    }
    Ok(())
}

fn check_global(module: &Module, global: &Global) -> Result<()> {
    let scope = module.scope();
    let (linkage, shown) = (global.linkage.keyword(), scope.display(global.value_type));
    let is_variable = matches!(global.kind, GlobalKind::Variable(_));
    let suits = match global.linkage {
        Linkage::External => true,
        Linkage::ExternWeak => global.is_declaration(),
        Linkage::Common | Linkage::Appending => is_variable && !global.is_declaration(),
        _ => !global.is_declaration(),
    };
    ensure!(suits, "this global cannot have `{linkage}` linkage");
    ensure!(!global.name.contains(&0), "a name cannot contain a null byte");
    let is_pointer = |constant| scope.is_pointer(scope.const_type(constant));
    match &global.kind {
        GlobalKind::Variable(variable) => {
            let Some(initializer) = variable.initializer else { return Ok(()) };
            ensure!(scope.is_sized(global.value_type), "`{shown}` has no size");
            ensure!(
                scope.const_type(initializer) == global.value_type,
                "the initialiser is not a `{shown}`"
            );
            ensure!(
                global.linkage != Linkage::Common || scope.is_zero(initializer),
                "a `common` variable must be zero"
            );
        }
        GlobalKind::Function(header) => {
            ensure!(
                scope.signature(global.value_type).is_some(),
                "`{shown}` is not a function type"
            );
            ensure!(
                global.is_declaration() || !global.name.starts_with(b"llvm."),
                "an intrinsic cannot be defined"
            );
            ensure!(header.personality.is_none_or(is_pointer), "a personality must be a pointer");
            for data in header.prefix.iter().chain(&header.prologue) {
                ensure!(
                    scope.is_sized(scope.const_type(*data)),
                    "prefix and prologue data need a size"
                );
            }
        }
        &GlobalKind::Alias(target) | &GlobalKind::IFunc(target) => {
            ensure!(is_pointer(target), "an alias or ifunc needs a pointer");
        }
    }
    Ok(())
}

/// The long lists of attributes that have been checked, each with the function type it was for.
type CheckedLists = HashSet<(*const (u32, Attrs), Type), FxBuildHasher>;

fn check_parameters(module: &Module, global: &Global, checked: &mut CheckedLists) -> Result<()> {
    const LONG_LIST: usize = 32;
    let scope = module.scope();
    let (Some(header), Some((_, params, _))) =
        (global.header(), scope.signature(global.value_type))
    else {
        return Ok(());
    };
    let entries = header.param_attrs.entries();
    if entries.len() > LONG_LIST && !checked.insert((entries.as_ptr(), global.value_type)) {
        return Ok(());
    }
    for &(index, attrs) in entries {
        let Some(&ty) = params.get(index as usize) else { break };
        check_param_attrs(scope, attrs, ty)?;
    }
    Ok(())
}

/// Measures how deeply a later stage recurses to resolve each alias, which also finds cycles.
struct Aliases<'a> {
    module: &'a Module<'a>,
    depths: Vec<Option<u32>>,
}

impl Aliases<'_> {
    fn depth_of_global(&mut self, id: GlobalId, above: u32) -> Result<u32> {
        let global = self.module.global(id);
        let (GlobalKind::Alias(target) | GlobalKind::IFunc(target)) = global.kind else {
            ensure!(
                above == 0 || !global.is_declaration(),
                "an alias or ifunc must point to a definition"
            );
            return Ok(0);
        };
        let depth = match self.depths[id.index()] {
            Some(depth) => depth,
            None => self.depth_of(target, above + 1)?,
        };
        self.depths[id.index()] = Some(depth);
        check_depth(above + depth)?;
        Ok(depth)
    }

    fn depth_of(&mut self, constant: Const, above: u32) -> Result<u32> {
        check_depth(above)?;
        let operands = match self.module.scope().constant(constant) {
            Constant::Global(id) => return Ok(1 + self.depth_of_global(id, above)?),
            Constant::Cast(_, operand) => &[operand][..],
            Constant::Binary(_, left, right) => &[left, right],
            Constant::Gep { operands, .. } | Constant::Operation(_, operands) => operands,
            _ => &[],
        };
        let deepest = |depth: u32, &operand| Ok(depth.max(1 + self.depth_of(operand, above + 1)?));
        operands.iter().try_fold(0, deepest)
    }
}

fn check_depth(depth: u32) -> Result<()> {
    let limit = limits::NESTING;
    ensure!(depth <= limit, "aliases form a cycle, or a chain longer than {limit}");
    Ok(())
}

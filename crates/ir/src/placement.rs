//! What both code and data must agree on about where a global lies.

use crate::{Global, GlobalKind, Linkage, Module, Result, Variable, Visibility};

/// The numbers of code models in the module flag.
const SMALL: i128 = 1;
const MEDIUM: i128 = 3;
const LARGE_DATA_BYTES: u64 = 65_536;

/// The relocation model and code model, as they apply to one module.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub is_position_independent: bool,
    /// Position-independent, and not known to be part of an executable.
    pub is_shared_library: bool,
    /// In the medium code model, the size above which a variable may lie far from the code.
    large_threshold: Option<u64>,
}

impl Placement {
    /// The module's own flag may also ask for the medium code model.
    pub fn new(
        module: &Module,
        is_position_independent: bool,
        is_medium: bool,
    ) -> Result<Placement> {
        let number = |name| module.flag(name).and_then(|flag| flag.as_int());
        let model = number("Code Model").unwrap_or(SMALL);
        ensure!(
            matches!(model, SMALL | MEDIUM),
            "only the small and medium code models are supported"
        );
        let threshold =
            number("Large Data Threshold").map_or(LARGE_DATA_BYTES, |bytes| bytes as u64);
        Ok(Placement {
            is_position_independent,
            is_shared_library: is_position_independent && number("PIE Level").unwrap_or(0) == 0,
            large_threshold: (is_medium || model == MEDIUM).then_some(threshold),
        })
    }

    /// Whether the global may be more than 2 GiB from the code.
    pub fn is_large(&self, module: &Module, global: &Global) -> bool {
        let scope = module.scope();
        match (&global.kind, global.section.as_deref()) {
            (GlobalKind::Function(_) | GlobalKind::IFunc(_), _) => false,
            _ if global.thread_local.is_some() => false,
            (&GlobalKind::Variable(Variable { is_large: Some(is_large), .. }), _) => is_large,
            (GlobalKind::Alias(_), _) => self.large_threshold.is_some(),
            (_, Some(name)) => [".lbss", ".ldata", ".lrodata"].iter().any(|large| {
                name.strip_prefix(large.as_bytes())
                    .is_some_and(|rest| matches!(rest, [] | [b'.', ..]))
            }),
            // A declaration of size 0 says nothing of the definition.
            _ => self
                .large_threshold
                .is_some_and(|bytes| !(1..=bytes).contains(&scope.size(global.value_type))),
        }
    }

    /// Whether a shared library both defines the global and lets other modules see it. The linker
    /// refuses a direct reference to such a name.
    pub fn is_exported(&self, global: &Global) -> bool {
        self.is_shared_library
            && global.visibility == Visibility::Default
            && !global.linkage.is_local()
            && !global.is_declaration()
    }

    /// Whether the global is exported, yet the library's own code is to use its own definition, as
    /// `-fno-semantic-interposition` asks. It then has a second, local name.
    pub fn has_local_name(&self, global: &Global) -> bool {
        global.dso_local
            && self.is_exported(global)
            && global.linkage == Linkage::External
            && global.comdat.is_none()
            && global.thread_local.is_none()
            && matches!(global.kind, GlobalKind::Function(_) | GlobalKind::Variable(_))
    }
}

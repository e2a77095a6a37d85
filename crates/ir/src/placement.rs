//! What both code and data must agree on about where a global lies.

use crate::{Global, GlobalKind, Linkage, Module, Variable, Visibility};

/// The number of the medium code model in the module flag.
const MEDIUM: i128 = 3;
const LARGE_DATA_BYTES: u64 = 65_536;

/// The code model that the command line asks for.
#[derive(Clone, Copy, Debug, Default)]
pub struct CodeModel {
    pub is_medium: bool,
    /// The size above which a variable is large, if the model is medium.
    pub large_threshold: Option<u64>,
}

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
    /// The module's own flags may also ask for the medium code model, and give its threshold.
    pub fn new(module: &Module, is_position_independent: bool, model: CodeModel) -> Placement {
        let number = |name| module.flag(name).and_then(|flag| flag.as_int());
        let threshold = number("Large Data Threshold").map(|bytes| bytes as u64);
        let is_medium = model.is_medium || number("Code Model") == Some(MEDIUM);
        let threshold = threshold.or(model.large_threshold).unwrap_or(LARGE_DATA_BYTES);
        Placement {
            is_position_independent,
            is_shared_library: is_position_independent && number("PIE Level").unwrap_or(0) == 0,
            large_threshold: is_medium.then_some(threshold),
        }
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
            // The linker puts these anywhere: a common symbol may follow a large one.
            _ if global.linkage == Linkage::Common || is_linker_boundary(global) => {
                self.large_threshold.is_some()
            }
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

/// Whether the linker defines the global, to mark where something begins or ends.
fn is_linker_boundary(global: &Global) -> bool {
    let starts = [&b"__start_"[..], b"__stop_", b"__ehdr_start"];
    global.is_declaration() && starts.iter().any(|start| global.name.starts_with(start))
}

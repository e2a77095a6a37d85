//! How code reaches each symbol, from the relocation model and the module's flags.

use faro_dag::{Reach, Segment, Symbol, SymbolName, TlsModel};
use faro_ir::metadata::Attachment;
use faro_ir::{self as ir, Attr, GlobalId, Linkage, Module, Placement};

/// What holds for every function of a module.
#[derive(Clone, Copy, Debug)]
pub struct Linking {
    placement: Placement,
    /// `-fno-plt`, for the calls that faro adds.
    pub runtime_skips_plt: bool,
    /// Whether indirect calls must land on `endbr64`.
    pub tracks_branches: bool,
    pub(crate) guard: Guard,
}

/// The operating system that the triple names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Linux,
    None,
}

/// Where the stack protector's value lives.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Guard {
    /// At an offset in a segment, which is the thread's own unless the module names one.
    Thread(Option<Segment>, i64),
    Global,
}

impl Linking {
    /// Only the C libraries of Linux keep the stack protector's value in the thread's own block.
    pub fn new(module: &Module, placement: Placement, system: System) -> Linking {
        let number = |name| module.flag(name).and_then(|flag| flag.as_int());
        let is_set = |name| number(name).is_some_and(|value| value != 0);
        let text = |name| module.flag(name).and_then(|flag| flag.as_bytes().map(<[u8]>::to_vec));
        let asks_for_global = text("stack-protector-guard").as_deref() == Some(b"global");
        let guard = if asks_for_global || system == System::None {
            Guard::Global
        } else {
            let segment = text("stack-protector-guard-reg").and_then(|name| Segment::named(&name));
            let offset = number("stack-protector-guard-offset").unwrap_or(40) as i64;
            Guard::Thread(segment, offset)
        };
        Linking {
            placement,
            runtime_skips_plt: is_set("RtLibUseGOT"),
            tracks_branches: is_set("cf-protection-branch"),
            guard,
        }
    }

    pub(crate) fn symbol(&self, module: &Module, id: GlobalId) -> Symbol {
        Symbol { name: SymbolName::Global(id.0), reach: self.reach(module, module.global(id)) }
    }

    /// The symbol by which instructions refer to a global.
    pub(crate) fn symbol_in_code(&self, module: &Module, id: GlobalId) -> Symbol {
        let global = module.global(id);
        if self.placement.has_local_name(global) && !self.placement.is_large(module, global) {
            return Symbol { name: SymbolName::LocalName(id.0), reach: Reach::Local };
        }
        self.symbol(module, id)
    }

    fn reach(&self, module: &Module, global: &ir::Global) -> Reach {
        if let Some(asked) = global.thread_local {
            return Reach::ThreadLocal(self.tls_model(global.dso_local, asked));
        }
        if global.attachment(Attachment::AbsoluteSymbol).is_some() {
            return Reach::Absolute;
        } else if self.placement.is_large(module, global) {
            return if self.placement.is_position_independent {
                Reach::Far
            } else {
                Reach::Absolute
            };
        }
        // Only the GOT can hold an address that is null.
        let is_near = global.dso_local
            && global.linkage != Linkage::ExternWeak
            && !self.placement.is_exported(global);
        if is_near {
            Reach::Local
        } else if global.header().is_some_and(|header| header.attrs.has(Attr::NonLazyBind)) {
            Reach::NoPlt
        } else {
            Reach::Preemptible
        }
    }

    /// The quicker of the model that is asked for and the one that is known to work.
    fn tls_model(&self, is_local: bool, asked: ir::TlsModel) -> TlsModel {
        let known = match (self.placement.is_shared_library, is_local) {
            (true, false) => TlsModel::GeneralDynamic,
            (true, true) => TlsModel::LocalDynamic,
            (false, false) => TlsModel::InitialExec,
            (false, true) => TlsModel::LocalExec,
        };
        known.max(match asked {
            ir::TlsModel::GeneralDynamic => TlsModel::GeneralDynamic,
            ir::TlsModel::LocalDynamic => TlsModel::LocalDynamic,
            ir::TlsModel::InitialExec => TlsModel::InitialExec,
            ir::TlsModel::LocalExec => TlsModel::LocalExec,
        })
    }
}

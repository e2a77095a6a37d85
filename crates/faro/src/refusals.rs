//! Finds what [`faro_ir::verdicts`] refuses in a module and in its functions. Lowering checks the
//! attributes of calls and parameters.

use faro_dag::{Location, Refusal};
use faro_ir::metadata::{Attachment, MdValue};
use faro_ir::verdicts::{ATTACHMENTS, MODULE_FLAGS, NAMED_METADATA, STRING_ATTRIBUTES};
use faro_ir::{ComdatKind, Error, Function, Module};

pub fn of_module(module: &Module) -> Vec<Error> {
    let mut refusals = Vec::new();
    for (name, nodes) in &module.named_metadata {
        if !nodes.is_empty() && NAMED_METADATA.refuses(name, b"") {
            refusals.push(Error::unplaced(format!("`!{}` is not supported", name.escape_ascii())));
        }
    }
    for &flag in module.named("llvm.module.flags") {
        let Ok(flag) = module.node(flag) else { continue };
        let mut operands = flag.operands().skip(1);
        let Some(name) = operands.next().and_then(MdValue::as_bytes) else { continue };
        let number = operands.next().and_then(MdValue::as_int);
        let value = number.map_or(String::new(), |number| number.to_string());
        if MODULE_FLAGS.refuses(name, value.as_bytes()) {
            refusals.push(Error::unplaced(match name {
                b"Code Model" => "only the small and medium code models are supported".to_owned(),
                _ => format!("the module flag `{}` is not supported", name.escape_ascii()),
            }));
        }
    }
    for global in module.globals.iter().filter(|global| faro_module::is_emitted(global)) {
        let messages = global.attachments.iter().filter_map(|&(kind, _)| refusal_of(kind));
        refusals.extend(messages.map(|message| global.error(message)));
        // An ELF linker keeps the first group of a name, whatever the others hold.
        let kind = global.comdat.map_or(ComdatKind::Any, |id| module.comdats[id.index()].kind);
        if !matches!(kind, ComdatKind::Any | ComdatKind::NoDeduplicate) {
            refusals.push(global.error(format!("ELF has no `{}` comdats", kind.keyword())));
        }
    }
    refusals
}

pub fn of_function(function: &Function) -> Vec<Refusal> {
    let attrs = function.header.attrs;
    let keywords =
        attrs.refused().map(|attr| format!("the attribute `{}` is not supported", attr.keyword()));
    let strings = function.scope.string_attrs(attrs);
    let strings = strings.filter(|(key, value)| STRING_ATTRIBUTES.refuses(key, value));
    let own = function.own_attachments.iter().filter_map(|&(kind, _)| refusal_of(kind));
    let on_instructions = function.attachments.iter().filter_map(|&(inst, kind, _)| {
        Some(Refusal { location: Location(inst.0), message: refusal_of(kind)? })
    });
    keywords
        .chain(strings.map(|(key, value)| unsupported_attribute(key, value)))
        .chain(own)
        .map(|message| Refusal { location: Location::NONE, message })
        .chain(on_instructions)
        .collect()
}

pub fn unsupported_attribute(key: &[u8], value: &[u8]) -> String {
    let (key, value) = (key.escape_ascii(), value.escape_ascii());
    format!("the attribute \"{key}\"=\"{value}\" is not supported")
}

fn refusal_of(kind: Attachment) -> Option<String> {
    let name = kind.keyword();
    ATTACHMENTS.refuses(name.as_bytes(), b"").then(|| format!("`!{name}` is not supported"))
}

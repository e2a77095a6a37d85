//! Tells of each function's use of the stack, in the ways that the options and its attributes ask.

use std::fmt::Write;

use faro_codegen::StackUse;
use faro_dag::{Location, Refusal};
use faro_ir::Function;
use faro_mc::Fragment;

use crate::findings::{self, Findings};
use crate::session::Session;

/// Goes after the function's end.
pub fn report(
    session: &Session,
    function: &Function,
    StackUse { bytes, is_dynamic }: StackUse,
    fragment: &mut Fragment,
    findings: &mut Findings,
) {
    let limit = function.scope.string_attr(function.header.attrs, "warn-stack-size");
    let limit = limit.and_then(|text| str::from_utf8(text).ok()?.parse::<u64>().ok());
    if let Some(limit) = limit.filter(|&limit| bytes > limit) {
        let message = format!("stack frame size ({bytes}) exceeds limit ({limit})");
        let severity = session.options.warnings.large_frames;
        findings.add_in(function, severity, Refusal { location: Location::NONE, message });
    }
    if session.options.stack_usage {
        let file = || session.options.input_name.clone().unwrap_or_default();
        let origin = findings::origin_of(function).unwrap_or_else(file);
        let name = function.symbol.name.escape_ascii();
        let kind = if is_dynamic { "dynamic" } else { "static" };
        writeln!(findings.stack_usage, "{origin}:{name}\t{bytes}\t{kind}").expect("it is a string");
    }
    if session.options.stack_size_section && !is_dynamic {
        session.globals.write_stack_size(fragment, function, bytes);
    }
}

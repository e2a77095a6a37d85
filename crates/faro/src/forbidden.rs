//! Reports calls of functions that are marked `dontcall-error` or `dontcall-warn`, as C's
//! `__attribute__((error))` and `((warning))` do. Only a call that is left in the code counts.

use faro_dag::{Block, Dag, Op, Refusal, SymbolName, Value};
use faro_ir::{Function, GlobalId, Module};

use crate::Severity;
use crate::findings::Findings;

const ERROR: &str = "dontcall-error";
const WARNING: &str = "dontcall-warn";

/// Whether any function has such a mark. Most modules have none, and need no search.
pub fn has_marks(module: &Module) -> bool {
    let headers = module.globals.iter().filter_map(|global| global.header());
    let mut attributes = headers.flat_map(|header| module.scope().string_attrs(header.attrs));
    attributes.any(|(key, _)| key == ERROR.as_bytes() || key == WARNING.as_bytes())
}

/// `dag` has been through the passes. `warning` is what a warning counts as.
pub fn report(function: &Function, dag: &Dag, warning: Severity, findings: &mut Findings) {
    let module = function.module;
    let nodes = live_blocks(dag).into_iter().flat_map(|block| dag.body(block));
    let mut calls: Vec<_> =
        nodes.filter_map(|node| Some((dag.node(node).location, callee(dag, node)?))).collect();
    calls.sort_by_key(|(location, _)| location.0);
    calls.dedup();
    for (location, callee) in calls {
        let callee = module.global(callee);
        let Some(header) = callee.header() else { continue };
        for (key, severity) in [(ERROR, Severity::Error), (WARNING, warning)] {
            let Some(note) = module.scope().string_attr(header.attrs, key) else { continue };
            let mut message = format!("call to `{}` marked \"{key}\"", callee.name.escape_ascii());
            if !note.is_empty() {
                message += ": ";
                message += &String::from_utf8_lossy(note).replace(char::is_control, " ");
            }
            findings.add_in(function, severity, Refusal { location, message });
        }
    }
}

fn callee(dag: &Dag, node: Value) -> Option<GlobalId> {
    let (Op::Call(_) | Op::TailCall(_), &[callee, ..]) = dag.view(node) else { return None };
    let Op::Symbol(symbol, 0) = dag.op(callee) else { return None };
    match dag.symbol(symbol).name {
        SymbolName::Global(index) | SymbolName::LocalName(index) => Some(GlobalId(index)),
        _ => None,
    }
}

/// The blocks that can run. Without optimisation, a branch on `llvm.is.constant` is still there.
fn live_blocks(dag: &Dag) -> Vec<Block> {
    let mut is_live = vec![false; dag.block_count()];
    let (mut live, mut pending) = (Vec::new(), vec![Block::ENTRY]);
    while let Some(block) = pending.pop() {
        if std::mem::replace(&mut is_live[block.index()], true) {
            continue;
        }
        live.push(block);
        let edges = dag.edges(block);
        let condition = match dag.view(dag.terminator(block)) {
            (Op::Branch, &[condition]) => dag.bits_of(condition),
            _ => None,
        };
        match condition {
            Some(bit) => pending.push(edges[usize::from(bit == 0)].target),
            None => pending.extend(edges.iter().map(|edge| edge.target)),
        }
    }
    live
}

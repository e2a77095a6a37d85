//! Leads each edge past the blocks that only jump on. Most are edges' own blocks, which allocation
//! has left empty.

use crate::ids::{BlockId, IdVec};
use crate::ir::allocated::Function;
use crate::ir::inst::Opcode;

pub fn run(function: &mut Function) {
    let code = &mut function.code;
    let mut onward: IdVec<BlockId, Option<BlockId>> = IdVec::filled(code.cfg.blocks.len(), None);
    for block in code.cfg.blocks.ids().skip(1) {
        if code.body(block).iter().all(|inst| matches!(inst.opcode, Opcode::Jump | Opcode::Nothing))
        {
            // An empty loop keeps one block, which jumps to itself.
            let target = destination(&mut onward, code.cfg.edges(block)[0].target);
            // Two labels keep different addresses, which the program may compare.
            let label = code.cfg.blocks[block].label;
            if target != block && (label.is_none() || code.cfg.blocks[target].label.is_none()) {
                onward[block] = Some(target);
                if label.is_some() {
                    (code.cfg.blocks[block].label, code.cfg.blocks[target].label) = (None, label);
                }
            }
        }
    }
    for edge in code.cfg.edges.iter_mut() {
        edge.target = destination(&mut onward, edge.target);
    }
    for block in code.cfg.blocks.iter_mut() {
        let terminator = &mut code.insts[block.insts.last()];
        if let (Opcode::Branch(_), [yes, no]) =
            (terminator.opcode, &mut code.cfg.edges[block.edges])
            && yes.target == no.target
        {
            (terminator.opcode, yes.probability) = (Opcode::Jump, 1.0);
            block.edges.end.0 -= 1;
        }
    }
}

fn destination(onward: &mut IdVec<BlockId, Option<BlockId>>, mut block: BlockId) -> BlockId {
    while let Some(next) = onward[block] {
        onward[block] = onward[next].or(Some(next));
        block = next;
    }
    block
}

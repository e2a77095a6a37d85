//! No live flags are overwritten: on every path to a reader, the last instruction to write the flags
//! is one that was meant to set them, and it writes all that are read.

use faro_isa::Flags;

use crate::ids::{BlockId, IdVec};
use crate::ir::Code;
use crate::ir::inst::{Inst, Opcode};

pub fn check<R: Copy, X: Copy>(code: &Code<R, X>) -> Result<(), String> {
    let cfg = &code.cfg;
    let mut sources: IdVec<BlockId, Vec<BlockId>> = IdVec::filled(cfg.blocks.len(), Vec::new());
    let is_reached = cfg.reachable();
    let mut is_seen = IdVec::filled(cfg.edges.len() + 1, false);
    for block in cfg.blocks.ids().filter(|&block| is_reached[block]) {
        // Following every copy of a computed goto would be quadratic, so the first stands for all.
        let is_copy = matches!(code.terminator(block).opcode, Opcode::IndirectJump(None))
            && std::mem::replace(&mut is_seen[cfg.blocks[block].edges.start], true);
        if !is_copy {
            let needy = cfg.successors(block).filter(|&target| cfg.blocks[target].needs_flags);
            needy.for_each(|target| sources[target].push(block));
        }
    }
    let mut last_search = IdVec::filled(cfg.blocks.len(), None);
    for block in cfg.blocks.ids().filter(|&block| is_reached[block]) {
        let body = code.body(block);
        for (position, reader) in body.iter().enumerate().filter(|(_, inst)| inst.reads_flags()) {
            let fault = |what: &str| format!("{block:?}: {:?} reads flags {what}", reader.opcode);
            let mut pending = vec![(block, &body[..position])];
            while let Some((home, earlier)) = pending.pop() {
                match earlier.iter().rfind(|inst| inst.writes_flags()) {
                    Some(writer) if sets(writer, reader.flags_read()) => {}
                    Some(writer) => {
                        return Err(fault(&format!("that {:?} has overwritten", writer.opcode)));
                    }
                    None if sources[home].is_empty() => {
                        return Err(fault("that nothing is known to set"));
                    }
                    None => {
                        for &source in &sources[home] {
                            if last_search[source].replace((block, position))
                                != Some((block, position))
                            {
                                pending.push((source, code.body(source)));
                            }
                        }
                    }
                }
            }
        }
    }
    Ok(())
}

fn sets<R, X>(writer: &Inst<R, X>, read: Flags) -> bool {
    writer.sets_live_flags
        && match writer.opcode {
            Opcode::Native(op) | Opcode::Idiom(op) => op.flags_written().contains(read),
            _ => true,
        }
}

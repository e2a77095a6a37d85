//! Drops what selection repeated: an instruction that serves two nodes, such as `div`, and a compare
//! whose flags are still there.

use std::num::NonZeroU32;

use faro_isa::{self as isa, Flags};
use faro_mc::Reloc;
use smallvec::SmallVec;

use crate::HashMap;
use crate::ids::{BlockId, IdVec, InstId, Span};
use crate::ir::inst::{Anchor, Opcode, Operand, Role, flags_reach};
use crate::ir::ssa::{Aliases, Function, Inst, VReg};

/// How far up the dominator tree an equal instruction is sought.
const MAX_CLIMB: usize = 64;

#[derive(Clone, Copy)]
struct Site {
    inst: InstId,
    block: BlockId,
}

pub fn run(function: &mut Function) {
    // At the end of each block, the instruction that last wrote the flags.
    let mut writers: IdVec<BlockId, Option<Site>> = IdVec::default();
    let mut originals: HashMap<NonZeroU32, Site> = HashMap::default();
    let mut aliases = Aliases::default();
    let mut has_dropped_keyed = false;
    for block in function.code.cfg.blocks.ids() {
        let mut writer = function.code.cfg.only_predecessor(block).and_then(|only| writers[only]);
        let body = function.code.cfg.blocks[block].insts;
        for id in body.iter() {
            let inst = &function.code.insts[id];
            let (key, writes_flags) = (inst.extra.cse_key, inst.writes_flags());
            if !writes_flags && key.is_none() {
                continue;
            }
            let original = key.and_then(|key| originals.get(&key));
            let original = original.filter(|site| dominates(function, site.block, block));
            let original = original.map(|site| site.inst);
            let later = &function.code.insts[Span { start: InstId(id.0 + 1), end: body.end }];
            let standing = writer.filter(|writer| {
                inst.sets_live_flags
                    && (original == Some(writer.inst)
                        || stands_in(function, &function.code.insts[writer.inst], inst, later))
            });
            if standing.is_none() && (original.is_none() || inst.sets_live_flags) {
                originals.extend(key.map(|key| (key, Site { inst: id, block })));
                if writes_flags {
                    writer = Some(Site { inst: id, block });
                }
                continue;
            }
            if let Some(original) = original {
                let results = |id| function.results(&function.code.insts[id]);
                results(id).zip(results(original)).for_each(|(new, old)| aliases.set(new, old));
                has_dropped_keyed = true;
            }
            function.delete(id);
            if let Some(writer) = standing {
                keep_flags(function, writer, block);
            }
        }
        writers.add(writer);
    }
    function.rename(&mut aliases);
    if has_dropped_keyed {
        drop_unused_operands(function);
    }
    function.code.sweep();
}

fn dominates(function: &Function, outer: BlockId, inner: BlockId) -> bool {
    let above = std::iter::successors(Some(inner), |&block| Some(function.links[block].dominator));
    above.take(MAX_CLIMB).find(|&block| block <= outer) == Some(outer)
}

/// Records that the writer's flags are read in `reader`, and so pass through the blocks between.
fn keep_flags(function: &mut Function, writer: Site, mut reader: BlockId) {
    function.code.insts[writer.inst].sets_live_flags = true;
    let cfg = &mut function.code.cfg;
    while reader != writer.block && !cfg.blocks[reader].needs_flags {
        cfg.blocks[reader].needs_flags = true;
        reader = cfg.only_predecessor(reader).expect("flags pass along single edges");
    }
}

/// Whether `writer` has left the flags as `compare` would, as far as its readers among the `later`
/// instructions can tell.
///
/// The compare must read only registers. They are SSA values, so they are what they were at the
/// writer, which memory need not be.
fn stands_in(function: &Function, writer: &Inst, compare: &Inst, later: &[Inst]) -> bool {
    let (Opcode::Native(written), Opcode::Native(op)) = (writer.opcode, compare.opcode) else {
        return false;
    };
    let only_reads = |operand| matches!(operand, &Operand::Reg(_, _, Role::Use) | Operand::Imm);
    if compare.has_implicit() || !compare.operands().iter().all(only_reads) {
        return false;
    }
    let (writer, compare) = (function.decode(writer), function.decode(compare));
    match (op, compare.operands(), writer.operands()) {
        (_, same, operands) if op == written && !op.reads_flags() => {
            !same.is_empty() && same == operands && compare.immediate == writer.immediate
        }
        (isa::CMP, &[x, y], &[Operand::Tied { source, width, .. }, other])
            if written == isa::SUB =>
        {
            x == Operand::read(source, width) && y == other && compare.immediate == writer.immediate
        }
        (
            isa::TEST,
            &[x @ Operand::Reg(tested, width, _), y],
            &[Operand::Tied { result, width: at, .. } | Operand::Reg(result, at, Role::Def), ..],
        ) if x == y && result == tested && at == width => match written {
            // The linker may turn this addition into a `lea`.
            _ if matches!(writer.address.anchor, Anchor::Symbol(_, Reloc::GotTpOff)) => false,
            isa::AND | isa::OR | isa::XOR | isa::ANDN => true,
            // These set the carry and overflow flags, which `test` clears. A shift by a register,
            // which may be 0 and leave all flags alone, is never selected as one of them.
            isa::ADD
            | isa::SUB
            | isa::NEG
            | isa::BLSR
            | isa::BLSI
            | isa::SHL
            | isa::SHR
            | isa::SAR => later[..flags_reach(later)].iter().all(|reader| {
                [Flags::CF, Flags::OF].iter().all(|&flag| !reader.flags_read().intersects(flag))
            }),
            _ => false,
        },
        _ => false,
    }
}

/// A dropped instruction may have been the only user of a number or a copy.
fn drop_unused_operands(function: &mut Function) {
    let uses = function.use_counts();
    for id in function.code.insts.ids() {
        let inst = &function.code.insts[id];
        let is_removable = matches!(
            (inst.opcode, inst.operands()),
            (Opcode::Native(isa::MOV | isa::MOVABS), [Operand::Reg(..), Operand::Imm])
                | (Opcode::CopyToFixed, _)
        );
        if is_removable {
            let results: SmallVec<[VReg; 1]> = function.results(inst).collect();
            if uses[results[0]] == 0 {
                function.delete(id);
            }
        }
    }
}

//! Drops what selection repeated: an instruction that serves two nodes, such as `div`, and a compare
//! whose flags are still there.

mod compares;

use std::num::NonZeroU32;

use faro_isa::{self as isa, Cond, RegClass, Width};
use smallvec::SmallVec;

use crate::HashMap;
use crate::ids::{BlockId, IdVec, InstId, Span};
use crate::ir::inst::{Opcode, Operand, flags_reach};
use crate::ir::ssa::{Aliases, Draft, Function, Inst, VReg};
use crate::passes::forward_flags::{is_saver, rewire};

pub(super) use compares::is_shared_constant;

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
    let mut savers = Vec::new();
    for block in function.code.cfg.blocks.ids() {
        let mut writer = function.code.cfg.only_predecessor(block).and_then(|only| writers[only]);
        let body = function.code.cfg.blocks[block].insts;
        compares::gather(function, body);
        for id in body.iter() {
            let inst = &function.code.insts[id];
            let (key, writes_flags) = (inst.extra.cse_key, inst.writes_flags());
            if !writes_flags && key.is_none() {
                continue;
            }
            let original = key.and_then(|key| originals.get(&key));
            let original = original.filter(|site| dominates(function, site.block, block));
            let original = original.map(|site| site.inst);
            let sets_live_flags = inst.sets_live_flags;
            let standing = match writer {
                _ if !sets_live_flags => None,
                Some(writer) if original == Some(writer.inst) => Some(writer),
                Some(writer) if compares::stands_in(function, writer.inst, id, body) => {
                    Some(writer)
                }
                _ => compares::arrange_writer(function, id, body).map(|inst| Site { inst, block }),
            };
            let is_needless = standing.is_some() || (original.is_some() && !sets_live_flags);
            let later = Span { start: InstId(id.0 + 1), end: body.end };
            let saved = match original {
                Some(_) if !is_needless => saved_flags(function, id, later),
                _ => None,
            };
            if !is_needless && saved.is_none() {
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
            if let (Some(original), Some(Saved { saver, test })) = (original, saved) {
                function.code.insts[original].sets_live_flags = true;
                savers.push((InstId(original.0 + 1), saver));
                if let Some(test) = test {
                    function.code.insts[id] = test;
                    writer = Some(Site { inst: id, block });
                }
            }
            if let Some(standing) = standing {
                keep_flags(function, standing, block);
                writer = Some(standing);
            }
        }
        writers.add(writer);
    }
    savers.sort_by_key(|&(before, _)| before);
    function.code.insert(&savers);
    function.rename(&mut aliases);
    if has_dropped_keyed {
        drop_unused_operands(function);
    }
    function.code.sweep();
}

/// A `setcc` to follow an instruction, and the test of it that takes the place of a repeat.
struct Saved {
    saver: Inst,
    test: Option<Inst>,
}

/// Lets the readers of a repeated instruction's flags do with a condition that the original saves.
/// That pays if they only save it themselves, or if the instruction multiplies.
fn saved_flags(function: &mut Function, repeat: InstId, later: Span<InstId>) -> Option<Saved> {
    let insts = &function.code.insts;
    let reach = flags_reach(&insts[later]);
    let repeat = insts[repeat];
    let readers: SmallVec<[InstId; 2]> =
        later.iter().take(reach).filter(|&id| insts[id].reads_flags()).collect();
    if let [only] = readers[..]
        && is_saver(function, only)
    {
        let saver = Inst { debug_tag: 0, ..insts[only] };
        function.delete(only);
        return Some(Saved { saver, test: None });
    }
    let as_test = |cond| match cond {
        Cond::O => Some(Cond::Ne),
        Cond::No => Some(Cond::E),
        _ => None,
    };
    if !matches!(repeat.opcode, Opcode::Native(isa::MUL | isa::IMUL))
        || !rewire(&mut function.code.insts[later], as_test)
    {
        return None;
    }
    let overflows = function.new_reg(RegClass::Gpr);
    let saver = Draft::native(Cond::O.set(), &[Operand::def(overflows, Width::B8)]);
    let mut test = Draft::native(isa::TEST, &[Operand::read(overflows, Width::B8); 2]);
    test.sets_live_flags = true;
    let test = Some(function.encode(&test.in_place_of(&repeat)));
    Some(Saved { saver: function.encode(&saver), test })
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

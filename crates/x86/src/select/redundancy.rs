//! Drops what selection repeated: twins, compares whose flags are still there, and zero extensions
//! of registers that are already clean.

use crate::mir::{self, Anchor, Class, Inst, Opcode, Operand, Predecessors, Reg, indices};
use crate::pipeline::Unit;
use faro_isa::{self as isa, Width};
use faro_mc::Reloc;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) fn remove_redundancy(unit: &mut Unit) {
    let function = &mut *unit.mir;
    let mut aliases = vec![Reg::NONE; function.virtual_count as usize];
    super::saved_flags::reuse(function);
    drop_extensions(function, &mut aliases);
    drop_repeats(function, &unit.dag.cfg, &mut aliases);
    function.rename(aliases);
    drop_unused_constants(function);
    function.sweep();
    super::in_place::update(function);
    function.sweep();
}

/// For each general register, how many of its low bits may be set.
struct CleanBits(Vec<u8>);

impl CleanBits {
    fn of(&self, reg: Reg) -> u8 {
        if reg.is_physical() { 64 } else { self.0[reg.index()] }
    }

    fn of_operand(&self, inst: &Inst, operand: Operand) -> u8 {
        match operand {
            Operand::Reg(reg, width, _) | Operand::Tied { source: reg, width, .. } => {
                self.of(reg).min(width.bits().min(64) as u8)
            }
            Operand::Mem(bytes) => 8 * bytes.min(8),
            Operand::Imm => 64 - inst.immediate.leading_zeros() as u8,
            _ => 64,
        }
    }

    fn note(&mut self, function: &mir::Function, inst: &Inst) {
        let op = match inst.opcode {
            Opcode::Native(op) | Opcode::Idiom(op) => op,
            Opcode::Divide(_) => isa::DIV,
            Opcode::Pin | Opcode::Unpin => isa::MOV,
            _ => return,
        };
        if matches!(op, isa::DIV | isa::MUL | isa::IMUL) {
            let halves = function
                .implicit(inst)
                .iter()
                .filter(|hidden| hidden.role.is_def() && hidden.width == Width::B32);
            halves.for_each(|hidden| self.0[hidden.reg.index()] = 32);
        }
        let (result, width, kept) = match inst.operands().first() {
            Some(&Operand::Reg(result, width, role)) if role.is_def() => (result, width, 64),
            // A twin that overwrites the other operand may take its place.
            Some(&Operand::Tied { result, width, .. }) if inst.twin.is_some() => {
                (result, width, 64)
            }
            Some(&Operand::Tied { result, source, width }) => (result, width, self.of(source)),
            _ => return,
        };
        if result.is_physical() || result.class() != Class::Gpr {
            return;
        }
        let source = |index: usize| self.of_operand(inst, inst.operands()[index]);
        let bits = match op {
            isa::MOV | isa::MOVZX => source(1),
            isa::AND => source(0).min(source(1)),
            isa::OR | isa::XOR if inst.operands().len() == 2 => source(0).max(source(1)),
            isa::SHR if inst.operands()[1] == Operand::Imm => {
                source(0).saturating_sub(inst.immediate as u8)
            }
            isa::VPEXTRB | isa::POPCNT | isa::LZCNT | isa::TZCNT => 8,
            isa::VPEXTRW => 16,
            // `setcc`, then `cmovcc`.
            _ if op.reads_flags() && inst.operands().len() == 1 && !op.writes_flags() => 1,
            _ if op.reads_flags() && !op.writes_flags() => source(0).max(source(1)),
            _ => 64,
        };
        // A write of 32 bits clears the rest; a narrower one leaves it.
        let is_partial = width < Width::B32 && kept > width.bits() as u8;
        self.0[result.index()] = if is_partial { kept } else { bits.min(width.bits() as u8) };
    }

    /// Assumes that parameters are clean, until their arguments show otherwise.
    fn settle_parameters(&mut self, function: &mir::Function) {
        const MAX_ROUNDS: usize = 6;
        let set_all = |bits: &mut Vec<u8>, to| {
            (0..function.blocks.len())
                .flat_map(|block| function.parameters(block))
                .for_each(|reg| bits[reg.index()] = to);
        };
        set_all(&mut self.0, 0);
        for _ in 0..MAX_ROUNDS {
            let mut changed = false;
            for edge in function.edges.iter().filter(|edge| !edge.arguments.is_empty()) {
                for (parameter, &argument) in
                    function.parameters(edge.target as usize).iter().zip(function.arguments(edge))
                {
                    changed |= self.of(argument) > self.of(*parameter);
                    self.0[parameter.index()] = self.of(*parameter).max(self.of(argument));
                }
            }
            if !changed {
                return;
            }
        }
        set_all(&mut self.0, 64);
    }
}

/// `(result, source, bits)`, if the instruction only clears the source above so many bits.
fn extension(inst: &Inst) -> Option<(Reg, Reg, u32)> {
    match (inst.opcode, inst.operands()) {
        (
            Opcode::Native(isa::MOV | isa::MOVZX),
            &[Operand::Reg(result, Width::B32, _), Operand::Reg(source, width, _)],
        ) => Some((result, source, width.bits())),
        (
            Opcode::Native(isa::AND),
            &[Operand::Tied { result, source, width: Width::B32 }, Operand::Imm],
        ) if inst.immediate == 1 => Some((result, source, 1)),
        _ => None,
    }
}

fn drop_extensions(function: &mut mir::Function, aliases: &mut [Reg]) {
    if !function.insts.iter().any(|inst| extension(inst).is_some()) {
        return;
    }
    let mut clean = CleanBits(vec![64; aliases.len()]);
    function.insts.iter().for_each(|inst| clean.note(function, inst));
    clean.settle_parameters(function);
    for inst in &mut function.insts {
        if let Some((result, source, bits)) = extension(inst)
            && u32::from(clean.of(source)) <= bits
            && !result.is_physical()
        {
            aliases[result.index()] = source;
            inst.opcode = Opcode::Deleted;
        }
    }
}

fn results(function: &mir::Function, inst: &Inst) -> SmallVec<[Reg; 2]> {
    let mut found = SmallVec::new();
    function.accesses(inst, |reg, _, role| found.extend(role.is_def().then_some(reg)));
    found
}

/// Whether `writer` has left the flags as `compare` would, as far as `readers` can tell.
fn stands_in<'a>(
    writer: &Inst,
    compare: &Inst,
    mut readers: impl Iterator<Item = &'a Inst>,
) -> bool {
    let (Opcode::Native(written), Opcode::Native(op)) = (writer.opcode, compare.opcode) else {
        return false;
    };
    if compare.has_memory()
        || !compare
            .operands()
            .iter()
            .all(|operand| matches!(operand, Operand::Reg(_, _, mir::Role::Use) | Operand::Imm))
    {
        return false;
    }
    match (op, compare.operands(), writer.operands()) {
        (_, same, operands)
            if op == written && !op.reads_flags() && compare.implicit().is_empty() =>
        {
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
            &[
                Operand::Tied { result, width: at, .. } | Operand::Reg(result, at, mir::Role::Def),
                ..,
            ],
        ) if x == y && result == tested && at == width => {
            match written {
                // The linker may turn this addition into a `lea`.
                _ if matches!(writer.address.anchor, Anchor::Symbol(_, Reloc::GotTpOff)) => false,
                isa::AND | isa::OR | isa::XOR | isa::ANDN => true,
                // A shift by a register, which may be 0, is never selected as one of these.
                isa::ADD
                | isa::SUB
                | isa::NEG
                | isa::BLSR
                | isa::BLSI
                | isa::SHL
                | isa::SHR
                | isa::SAR => readers.all(|reader| {
                    [isa::Flags::CF, isa::Flags::OF]
                        .iter()
                        .all(|&flag| !reader.flags_read().intersects(flag))
                }),
                _ => false,
            }
        }
        _ => false,
    }
}

fn drop_repeats(function: &mut mir::Function, cfg: &faro_dag::Cfg, aliases: &mut [Reg]) {
    let predecessors = Predecessors::new(function);
    let only_predecessor = |block| match predecessors.of(block) {
        [only] => Some(only.index()),
        _ => None,
    };
    // At the end of each block, the instruction that last wrote the flags, and its block.
    let mut writers: Vec<Option<(usize, usize)>> = Vec::with_capacity(function.blocks.len());
    let mut twins = FxHashMap::default();
    for block in 0..function.blocks.len() {
        let mut writer = only_predecessor(block).and_then(|only| writers[only]);
        let (body, origin) =
            (indices(&function.blocks[block].insts), function.blocks[block].origin);
        for index in body.clone() {
            let inst = &function.insts[index];
            if !inst.writes_flags() && inst.twin.is_none() {
                continue;
            }
            let readers = || {
                let mut is_over = false;
                let until_written =
                    move |later: &&Inst| !std::mem::replace(&mut is_over, later.writes_flags());
                function.insts[index + 1..body.end]
                    .iter()
                    .take_while(until_written)
                    .filter(|later| later.flags_read() != isa::Flags::NONE)
            };
            let twin = inst
                .twin
                .and_then(|key| twins.get(&key))
                .filter(|&&(_, home)| cfg.dominates(home, origin));
            let twin = twin.map(|&(twin, _): &(usize, _)| twin);
            let is_read = inst.writes_flags() && readers().next().is_some();
            let finds_flags = is_read
                && writer.is_some_and(|(writer, _)| {
                    twin == Some(writer) || stands_in(&function.insts[writer], inst, readers())
                });
            if !finds_flags && (twin.is_none() || is_read) {
                if let Some(key) = inst.twin {
                    twins.insert(key, (index, origin));
                }
                writer = if inst.writes_flags() { Some((index, block)) } else { writer };
                continue;
            }
            if let Some(twin) = twin {
                for (repeated, original) in results(function, inst)
                    .into_iter()
                    .zip(results(function, &function.insts[twin]))
                {
                    aliases[repeated.index()] = original;
                }
            }
            function.insts[index].opcode = Opcode::Deleted;
            let mut reader = block;
            while finds_flags
                && writer.is_some_and(|(_, home)| home != reader)
                && !function.blocks[reader].needs_flags
            {
                function.blocks[reader].needs_flags = true;
                reader = only_predecessor(reader).expect("flags pass along single edges");
            }
        }
        writers.push(writer);
    }
}

/// A dropped twin may have been the only user of a constant.
fn drop_unused_constants(function: &mut mir::Function) {
    if !function
        .insts
        .iter()
        .any(|inst| matches!(inst.opcode, Opcode::Deleted) && inst.twin.is_some())
    {
        return;
    }
    let is_used = used_registers(function);
    for inst in &mut function.insts {
        if let (Opcode::Native(isa::MOV | isa::MOVABS), &[Operand::Reg(result, ..), Operand::Imm]) =
            (inst.opcode, inst.operands())
            && !result.is_physical()
            && !is_used[result.index()]
        {
            inst.opcode = Opcode::Deleted;
        }
    }
}

/// For each virtual register, whether anything reads it.
pub(super) fn used_registers(function: &mir::Function) -> Vec<bool> {
    let mut is_used = vec![false; function.virtual_count as usize];
    function.reg_lists.iter().for_each(|reg| is_used[reg.index()] = true);
    for inst in function.insts.iter().filter(|inst| !matches!(inst.opcode, Opcode::Deleted)) {
        function.accesses(inst, |reg, _, role| {
            if !reg.is_physical() && !role.is_def() {
                is_used[reg.index()] = true;
            }
        });
    }
    is_used
}

//! For debug information: puts on record which values each instruction defines, of those that notes
//! need. `track-variables` starts from that record. The code does not change.

use faro_mc::DebugRecordKind;

use crate::HashMap;
use crate::ids::{BlockId, Id, IdVec};
use crate::ir::debug::{
    Constant, DebugInfo, NoteEvent, NoteValue, Origin, ResultSite, SizedValue, ValueId,
};
use crate::ir::inst::{Opcode, Operand};
use crate::ir::ssa::{Aliases, Function, Inst, RegOperandExt, VReg};

pub fn run(function: &mut Function) {
    if function.info.debug.notes.is_empty() {
        return;
    }
    let mut debug = std::mem::take(&mut function.info.debug);
    intern_constants(&mut debug);
    let is_fixed = |event| match event {
        NoteEvent::Record(record, value) => debug.declared_place(record, value).is_some(),
        NoteEvent::Lifetime(..) => false,
    };
    if !debug.notes.iter().all(|note| is_fixed(note.event)) {
        Recorder::new(function, &mut debug).record(function);
    }
    function.info.debug = debug;
}

/// Equal constants get one number, so that a variable which has the same one on all ways into a
/// join keeps it.
fn intern_constants(debug: &mut DebugInfo) {
    let mut numbers = HashMap::default();
    for note in &mut debug.notes {
        let NoteEvent::Record(record, value) = &mut note.event else { continue };
        let constant = match (debug.tables.records[*record as usize].kind, *value) {
            (DebugRecordKind::Constant, _) => Constant::Integer(0),
            (_, NoteValue::Constant(constant)) => constant,
            _ => continue,
        };
        *value = NoteValue::Interned(*numbers.entry(constant).or_insert_with(|| {
            debug.constants.push(constant);
            debug.constants.len() as u32 - 1
        }));
    }
}

struct Recorder<'a> {
    debug: &'a mut DebugInfo,
    /// The source of each copy into or out of a fixed register. Both sides are one value, which the
    /// analysis follows like any other that is copied.
    originals: Aliases,
    /// The most bytes of each value that a note needs; 0 if none needs it.
    wanted: IdVec<VReg, u8>,
    /// The block and the node of the instruction that defines each wanted value.
    definitions: IdVec<VReg, Option<(BlockId, u32)>>,
}

fn id(reg: VReg) -> ValueId {
    ValueId(reg.index() as u32)
}

impl<'a> Recorder<'a> {
    fn new(function: &Function, debug: &'a mut DebugInfo) -> Self {
        let mut originals = Aliases::default();
        for inst in function.code.insts.iter().filter(|inst| inst.opcode.is_copy()) {
            if let [Operand::Reg(to, ..), Operand::Reg(from, ..)] =
                *function.decode(inst).operands()
            {
                originals.set(to, from);
            }
        }
        let mut wanted: IdVec<VReg, u8> = function.per_vreg(0);
        for note in &mut debug.notes {
            if let NoteEvent::Record(record, NoteValue::Reg(reg)) = &mut note.event {
                *reg = originals.resolve(*reg);
                wanted[*reg] =
                    wanted[*reg].max(debug.tables.records[*record as usize].operand_bytes);
            }
        }
        // So is what flows into them. The second round follows the edges that close loops.
        let blocks = || function.code.cfg.blocks.ids().rev();
        for (parameter, argument) in
            blocks().chain(blocks()).flat_map(|block| function.bindings(block))
        {
            if wanted[parameter] != 0 {
                let argument = originals.resolve(argument);
                wanted[argument] = wanted[argument].max(wanted[parameter]);
            }
        }
        Recorder { debug, originals, wanted, definitions: function.per_vreg(None) }
    }

    fn sized(&self, reg: VReg) -> Option<SizedValue> {
        (self.wanted[reg] != 0).then(|| SizedValue { id: id(reg), bytes: self.wanted[reg] })
    }

    fn record(mut self, function: &mut Function) {
        for block in function.code.cfg.blocks.ids() {
            for index in function.code.cfg.blocks[block].insts.iter() {
                function.code.insts[index].debug_tag =
                    self.instruction(function, block, &function.code.insts[index]);
            }
        }
        for constant in &mut function.constants {
            if let Some(value) = self.sized(constant.reg) {
                let first = self.debug.results.len() as u32;
                self.debug.results.push((ResultSite::Operand(0), value));
                self.debug.origins.push(Origin {
                    position: None,
                    results: first..first + 1,
                    bindings: 0..0,
                });
                constant.maker.debug_tag = self.debug.origins.len() as u32;
            }
        }
        for note in &mut self.debug.notes {
            if let NoteEvent::Record(_, value) = &mut note.event
                && let NoteValue::Reg(reg) = *value
            {
                let is_early = self.definitions[reg] >= Some((note.block, note.before));
                *value = if is_early {
                    NoteValue::Awaited(id(reg))
                } else {
                    NoteValue::Recorded(id(reg))
                };
            }
        }
    }

    /// Returns its tag.
    fn instruction(&mut self, function: &Function, block: BlockId, inst: &Inst) -> u32 {
        let position = Some((block, inst.debug_tag));
        let first_result = self.debug.results.len() as u32;
        let first_binding = self.debug.bindings.len() as u32;
        if function.operands(inst).iter().any(|each| each.is_def() && self.wanted[each.reg()] != 0)
        {
            let draft = function.decode(inst);
            let explicit =
                (0..).zip(draft.operands()).filter_map(|(index, operand)| match *operand {
                    Operand::Reg(reg, _, role) if role.is_def() => {
                        Some((ResultSite::Operand(index), reg))
                    }
                    Operand::Tied { result, .. } => Some((ResultSite::Operand(index), result)),
                    _ => None,
                });
            let implicit = function.implicit(inst).filter(|operand| operand.role.is_def());
            let implicit = implicit
                .filter_map(|operand| Some((ResultSite::Fixed(operand.fixed?), operand.reg)));
            for (site, reg) in explicit.chain(implicit) {
                self.debug.results.extend(self.sized(reg).map(|value| (site, value)));
                self.definitions[reg] = position;
            }
        }
        if inst.opcode == Opcode::Jump {
            for (parameter, argument) in function.bindings(block) {
                if let Some(parameter) = self.sized(parameter) {
                    self.debug.bindings.push((parameter, id(self.originals.resolve(argument))));
                }
            }
        }
        self.debug.origins.push(Origin {
            position,
            results: first_result..self.debug.results.len() as u32,
            bindings: first_binding..self.debug.bindings.len() as u32,
        });
        self.debug.origins.len() as u32
    }
}

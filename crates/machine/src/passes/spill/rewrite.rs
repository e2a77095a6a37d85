//! Carries out a plan, less the parameters and reloads that turned out to have no use.

use faro_isa::Width;
use smallvec::SmallVec;

use super::fold::Fold;
use super::plan::{Action, Home, Insertion, Plan};
use super::stores::StorePlacer;
use super::values::{Source, Values};
use crate::analysis::dataflow;
use crate::ids::{BlockId, Id, IdVec, InstId, SpillSlot};
use crate::ir::inst::{Address, Anchor, Opcode, Operand, Role};
use crate::ir::ssa::{Aliases, Draft, Function, Inst, RegOperandExt, VReg};

struct Rewriter<'a> {
    function: &'a mut Function,
    values: &'a Values,
    plan: Plan,
    /// The number of the first name. All below it are values.
    first_name: usize,
    aliases: Aliases,
    /// How often each name is read.
    uses: IdVec<VReg, u32>,
    slots: IdVec<VReg, Option<SpillSlot>>,
    /// Each value that is read from its slot, with the block.
    reloads: Vec<(VReg, BlockId)>,
    /// Stores come before the others at one place, which may read their slots.
    stores: Vec<(InstId, Inst)>,
    others: Vec<(InstId, Inst)>,
}

pub fn apply(function: &mut Function, values: &Values, mut plan: Plan) {
    std::mem::swap(&mut function.info.spill_slots, &mut plan.slots);
    function.vregs = plan.vregs;
    let mut rewriter = Rewriter {
        first_name: values.count(),
        aliases: Aliases::default(),
        uses: function.per_vreg(0),
        slots: IdVec::filled(values.count(), None),
        reloads: Vec::new(),
        stores: Vec::new(),
        others: Vec::new(),
        function,
        values,
        plan,
    };
    rewriter.drop_trivial_parameters();
    rewriter.count_uses();
    rewriter.rename_operands();
    rewriter.carry_out_insertions();
    rewriter.place_stores();
    rewriter.set_parameters();
    rewriter.mark_calls();
    let Rewriter { function, mut stores, mut others, .. } = rewriter;
    stores.append(&mut others);
    stores.sort_by_cached_key(|&(before, _)| before);
    function.code.insert(&stores);
    function.constants.clear();
}

impl Rewriter<'_> {
    fn joins(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        let cfg = &self.function.code.cfg;
        cfg.blocks.ids().filter(|&block| cfg.predecessors(block).len() > 1)
    }

    /// Whether the name at a position of the join's residents is a parameter that the plan adds.
    #[inline]
    fn is_new_parameter(&self, join: BlockId, position: usize) -> bool {
        let name = self.plan.entry(join)[position].name;
        let first = || self.function.code.cfg.predecessors(join)[0];
        name.index() >= self.first_name && self.plan.passed(first())[position].name != name
    }

    /// A loop's header gets a parameter for each resident, before it is known which are reloaded on
    /// the way round. One whose arguments are itself and one other name is that name.
    fn drop_trivial_parameters(&mut self) {
        const MAX_ROUNDS: usize = 12;
        let (cfg, mut aliases) = (&self.function.code.cfg, Aliases::default());
        if !self.joins().any(|join| cfg.predecessors(join).last() >= Some(&join)) {
            return;
        }
        // Those that are left cost regalloc2 time, and nothing more.
        _ = dataflow::repeat(cfg, MAX_ROUNDS, |join| {
            let (sources, mut has_changed) = (cfg.predecessors(join), false);
            if sources.len() < 2 {
                return false;
            }
            for (position, resident) in self.plan.entry(join).iter().enumerate() {
                if !self.is_new_parameter(join, position) || aliases.get(resident.name).is_some() {
                    continue;
                }
                let mut passed =
                    sources.iter().map(|&source| self.plan.passed(source)[position].name);
                let first = aliases.resolve(passed.next().expect("a join has predecessors"));
                if passed.all(|name| [first, resident.name].contains(&aliases.resolve(name))) {
                    aliases.set(resident.name, first);
                    has_changed = true;
                }
            }
            has_changed
        });
        self.aliases = aliases;
    }

    fn count_uses(&mut self) {
        let cfg = &self.function.code.cfg;
        let mut pending: Vec<VReg> = self.plan.renames.iter().map(|&(_, name)| name).collect();
        pending.extend(self.plan.insertions.iter().filter_map(
            |insertion| match insertion.action {
                Action::Store { name, .. } => Some(name),
                Action::CopySlot { name, .. } => name,
                Action::Reload { .. } => None,
            },
        ));
        let mut parameters: IdVec<VReg, Option<(BlockId, u32)>> = self.function.per_vreg(None);
        for join in self.joins() {
            for (position, resident) in self.plan.entry(join).iter().enumerate() {
                if self.is_new_parameter(join, position) {
                    parameters[resident.name] = Some((join, position as u32));
                } else if self.values[resident.value].position_in(join).is_some() {
                    let sources = cfg.predecessors(join).iter();
                    pending.extend(sources.map(|&source| self.plan.passed(source)[position].name));
                }
            }
        }
        while let Some(name) = pending.pop() {
            let name = self.aliases.resolve(name);
            self.uses[name] += 1;
            if let (1, Some((join, position))) = (self.uses[name], parameters[name]) {
                let sources = cfg.predecessors(join).iter();
                pending.extend(
                    sources.map(|&source| self.plan.passed(source)[position as usize].name),
                );
            }
        }
    }

    /// The name as it is to be written, unless it is never defined.
    fn existing(&mut self, name: VReg) -> Option<VReg> {
        let name = self.aliases.resolve(name);
        (name.index() < self.first_name || self.uses[name] > 0).then_some(name)
    }

    fn rename_operands(&mut self) {
        for &(index, name) in &self.plan.renames {
            let operand = &mut self.function.operands[index as usize];
            *operand = operand.with_reg(self.aliases.resolve(name));
        }
    }

    fn slot(&mut self, home: Home) -> (SpillSlot, Width) {
        let slots = &mut self.function.info.spill_slots;
        let slot = match home {
            Home::Scratch(slot) => slot,
            Home::Of(value) => {
                *self.slots[value].get_or_insert_with(|| slots.add(self.values[value].width))
            }
        };
        (slot, slots[slot])
    }

    /// [`Rewriter::slot`], for reading it in a block.
    fn filled_slot(&mut self, home: Home, block: BlockId) -> (SpillSlot, Width) {
        if let Home::Of(value) = home {
            self.reloads.push((value, block));
        }
        self.slot(home)
    }

    fn fold(&mut self, block: BlockId, id: InstId, fold: Fold) {
        let anchor = match self.values[fold.value].source {
            Source::Constant(index) => {
                let bytes = self.function.constants[index as usize].bytes.clone();
                let mut bytes = bytes.expect("only a constant with bytes is folded");
                bytes.resize(fold.bytes(), 0);
                Anchor::Pool(self.function.info.pool.add(bytes))
            }
            _ => Anchor::Spill(self.filled_slot(Home::Of(fold.value), block).0),
        };
        let draft = self.function.decode(&self.function.code.insts[id]);
        self.function.replace(id, &fold.apply(draft, Address::anchored(anchor)));
    }

    fn carry_out_insertions(&mut self) {
        for (block, id, fold) in std::mem::take(&mut self.plan.folds) {
            self.fold(block, id, fold);
        }
        for Insertion { block, before, action } in std::mem::take(&mut self.plan.insertions) {
            let draft = match action {
                Action::Reload { name, .. } if self.uses[name] == 0 => continue,
                Action::Reload { name, fold: Some(fold), .. }
                    if self.uses[name] == 1 && !self.function.code.insts[before].has_memory() =>
                {
                    self.uses[name] = 0;
                    self.fold(block, before, fold);
                    continue;
                }
                Action::Reload { from, name, .. } => self.reload(block, from, name),
                Action::Store { to, name } => {
                    let (slot, width) = self.slot(to);
                    Draft::spill(slot, self.aliases.resolve(name), width)
                }
                Action::CopySlot { to, from, name } => self.copy_slot(block, to, from, name),
            };
            let location = self.function.code.insts[before].location;
            let inst = self.function.encode(&draft);
            self.others.push((before, Inst { location, ..inst }));
        }
    }

    fn reload(&mut self, block: BlockId, from: Home, name: VReg) -> Draft {
        if let Home::Of(value) = from
            && let Source::Constant(index) = self.values[value].source
        {
            return self.function.constants[index as usize].maker.map((), |_, _, _| name);
        }
        let (slot, width) = self.filled_slot(from, block);
        Draft::reload(name, slot, width)
    }

    fn copy_slot(&mut self, block: BlockId, to: Home, from: Home, name: Option<VReg>) -> Draft {
        let ((to_slot, width), (from_slot, _)) = (self.slot(to), self.filled_slot(from, block));
        let (reg, role) = match (name, to, from) {
            (Some(name), ..) => (self.aliases.resolve(name), Role::Use),
            (None, Home::Of(value), _) | (None, _, Home::Of(value)) => {
                (self.function.new_reg(value.class()), Role::Def)
            }
            _ => unreachable!("a copy between two scratch slots"),
        };
        Draft::new(
            Opcode::CopySlot(from_slot),
            &[Operand::memory(width), Operand::Reg(reg, width, role)],
        )
        .with_address(Address::anchored(Anchor::Spill(to_slot)))
    }

    fn place_stores(&mut self) {
        if self.reloads.is_empty() {
            return;
        }
        let mut reloads = std::mem::take(&mut self.reloads);
        reloads.sort_unstable();
        reloads.dedup();
        let mut placer = StorePlacer::new(self.function);
        for reloads in reloads.chunk_by(|a, b| a.0 == b.0) {
            let value = reloads[0].0;
            let name_on_entry = |block| {
                let name = self.plan.entry(block).iter().find(|each| each.value == value)?.name;
                let name = self.aliases.peek(name);
                (name.index() < self.first_name || self.uses[name] > 0).then_some(name)
            };
            let (cfg, facts) = (&self.function.code.cfg, self.values[value]);
            let start = |block: BlockId| cfg.blocks[block].insts.start;
            let at_definition: SmallVec<[InstId; 2]> = match facts.source {
                // Each edge has stored it.
                Source::Parameter(_) if name_on_entry(facts.block).is_none() => continue,
                Source::Parameter(_) => [start(facts.block)][..].into(),
                Source::Result(id) if id == cfg.blocks[facts.block].insts.last() => {
                    cfg.successors(facts.block).map(start).collect()
                }
                Source::Result(id) => [InstId(id.0 + 1)][..].into(),
                Source::Constant(_) | Source::Unused => unreachable!("{value:?} has no definition"),
            };
            let blocks = reloads.iter().map(|&(_, block)| block);
            let stores: SmallVec<[(InstId, VReg); 2]> =
                match placer.place(self.function, facts.block, blocks, name_on_entry) {
                    Some(cut) => {
                        cut.into_iter().map(|(block, name)| (start(block), name)).collect()
                    }
                    None => at_definition.into_iter().map(|before| (before, value)).collect(),
                };
            let (slot, width) = self.slot(Home::Of(value));
            for (before, name) in stores {
                self.stores.push((before, self.function.encode(&Draft::spill(slot, name, width))));
            }
        }
    }

    fn set_parameters(&mut self) {
        let joins: Vec<BlockId> = self.joins().collect();
        for join in joins {
            let mut kept = SmallVec::<[usize; 16]>::new();
            for position in 0..self.plan.entry(join).len() {
                let resident = self.plan.entry(join)[position];
                let is_original = self.values[resident.value].position_in(join).is_some();
                if is_original || self.is_kept_parameter(join, position) {
                    kept.push(position);
                }
            }
            if kept.is_empty() && self.function.parameters(join).is_empty() {
                continue;
            }
            let names = kept.iter().map(|&position| self.plan.entry(join)[position].name);
            self.function.set_parameters(join, names);
            for index in 0..self.function.code.cfg.predecessors(join).len() {
                let source = self.function.code.cfg.predecessors(join)[index];
                let passed = self.plan.passed(source);
                let names =
                    kept.iter().map(|&position| self.aliases.resolve(passed[position].name));
                self.function.set_arguments(source, names);
            }
        }
    }

    fn is_kept_parameter(&mut self, join: BlockId, position: usize) -> bool {
        let name = self.plan.entry(join)[position].name;
        self.is_new_parameter(join, position) && self.existing(name) == Some(name)
    }

    fn mark_calls(&mut self) {
        for &(id, is_uncrossed) in &self.plan.uncrossed {
            self.function.code.insts[id].extra.is_uncrossed = is_uncrossed;
        }
        for (name, reg) in std::mem::take(&mut self.plan.preserved) {
            let name = self.existing(name);
            self.function.preserved.extend(name.map(|name| (name, reg)));
        }
        std::mem::swap(&mut self.function.crowded, &mut self.plan.crowded);
        self.function.peak_pressure = self.plan.peak_pressure;
    }
}

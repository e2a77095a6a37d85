//! Lists the instructions that could come last, by inverting each kind of lane semantics.
//!
//! Nearly any instruction can end a plan for nearly any want, so each inversion also asks whether
//! the instruction does a part of the want's work.

use super::Setting;
use super::menu::InstructionChoice;
use super::pattern::Pattern;
use super::want::{
    HIGH_HALF, LOW_HALF, Profile, WantedBytes, ZERO, elements_touched, places, repeated,
};
use crate::{Control, Cost, Source, Step};
use faro_isa::{Lanes, LastOperand, Reach, Route, Side};
use smallvec::SmallVec;

/// No instruction costs less, so a move with an operand still to make costs at least this more.
pub const CHEAPEST_STEP: u32 = 125;

type Inputs = SmallVec<[Input; 3]>;

pub struct Move<'a> {
    pub instruction: &'a InstructionChoice,
    pub immediate: u8,
    /// In Intel order.
    pub inputs: Inputs,
    /// With its control, but none of its other operands.
    pub cost: Cost,
    /// Whether every operand is at hand.
    pub is_complete: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    Wanted(WantedBytes),
    /// The same register as the first operand.
    Repeat,
    Control(Control),
    /// Memory or a general register.
    Given(Step),
}

impl Move<'_> {
    pub fn wants(&self) -> impl Iterator<Item = &WantedBytes> {
        self.inputs
            .iter()
            .filter_map(|input| if let Input::Wanted(want) = input { Some(want) } else { None })
    }
}

/// The moves for one want, as they are found.
pub(super) struct Moves<'a, 'p> {
    pub setting: &'a Setting<'a>,
    pub profile: &'p Profile,
    list: Vec<Move<'a>>,
    /// The cost of the best complete move.
    bound: u32,
}

pub(super) fn list<'a>(setting: &'a Setting, profile: &Profile) -> Vec<Move<'a>> {
    let mut moves = Moves { setting, profile, list: Vec::with_capacity(24), bound: u32::MAX };
    let choices = setting.menu.choices(profile.width());
    let mut is_merged = false;
    let kinds = [LastOperand::Vector, LastOperand::Memory, LastOperand::Gpr];
    let is_supplied = kinds.map(|last| setting.could_supply(profile, last));
    for instruction in choices.all.iter().filter(|choice| is_supplied[choice.form.last as usize]) {
        if instruction.is_merge() {
            if !std::mem::replace(&mut is_merged, true) {
                moves.merges(choices);
            }
        } else {
            moves.invert(instruction);
        }
    }
    if profile.is_narrow() && profile.crossing != 0 {
        let crosses = |instruction: &&InstructionChoice| {
            matches!(instruction.form.lanes, Lanes::Permute(_, Reach::Whole) | Lanes::LookUp(4))
        };
        setting
            .menu
            .wide
            .all
            .iter()
            .filter(crosses)
            .for_each(|instruction| moves.invert(instruction));
    }
    let Moves { mut list, bound, .. } = moves;
    list.retain(|next| {
        next.cost.total() + if next.is_complete { 0 } else { CHEAPEST_STEP } <= bound
    });
    list
}

impl Setting<'_> {
    fn could_supply(&self, profile: &Profile, last: LastOperand) -> bool {
        let mut sources = profile.sources.iter().map(|&mask| self.source_of(profile.first(mask)));
        match last {
            LastOperand::Vector => true,
            LastOperand::Memory => sources.any(|source| matches!(source, Source::Memory { .. })),
            LastOperand::Gpr => sources.any(|source| matches!(source, Source::Gpr { .. })),
        }
    }

    /// The memory or general register whose first `bytes` bytes are what is wanted.
    fn given(&self, want: &WantedBytes, last: LastOperand, bytes: u8) -> Option<Step> {
        let at = places(want.data()).next()?;
        let (first, source) = (want.0[at], u16::from(want.0[at] / 32));
        let offset = (first % 32).checked_sub(at as u8)?;
        let step = match (self.source_of(first), last) {
            (Source::Memory { bytes: size }, LastOperand::Memory) if offset + bytes <= size => {
                Step::Memory { source, offset, bytes }
            }
            (Source::Gpr { bytes: size }, LastOperand::Gpr)
                if offset == 0 && bytes <= size.max(4) =>
            {
                Step::Source(source)
            }
            _ => return None,
        };
        want.union(&WantedBytes::run(first - at as u8, 32))?;
        Some(step)
    }
}

impl<'a> Moves<'a, '_> {
    fn invert(&mut self, instruction: &'a InstructionChoice) {
        if instruction.cost.total() >= self.bound {
            return;
        }
        match (instruction.form.lanes, instruction.pattern) {
            (_, Some(pattern)) => self.fixed(instruction, pattern),
            (Lanes::Permute(size, reach), _) => self.permute(instruction, size, reach),
            (Lanes::Shuffle(size), _) => self.permute(instruction, size, Reach::Half),
            (Lanes::LookUp(4), _) => self.permute(instruction, 4, Reach::Whole),
            (Lanes::LookUpBytes, _) => self.look_up_bytes(instruction),
            (Lanes::Shift(size, side), _) => self.shift(instruction, size, side),
            (Lanes::Align, _) => self.align(instruction),
            (Lanes::Insert(16), _) => self.insert_half(instruction),
            (Lanes::Insert(size), _) => self.insert(instruction, size),
            (Lanes::InsertAndZero, _) => self.insert_and_zero(instruction),
            (Lanes::Extract(_), _) => self.extract_half(instruction),
            (Lanes::PermuteHalves, _) => self.permute_halves(instruction),
            (Lanes::And, _) => self.and(instruction),
            (other, None) => unreachable!("{other:?} has a pattern or is a merge"),
        }
    }

    /// The places whose zeros an instruction of the want's width has to make.
    pub fn zeros(&self) -> u32 {
        self.profile.zero & if self.profile.is_narrow() { LOW_HALF } else { !0 }
    }

    /// Adds a move, given what its data operands must hold.
    pub fn push(
        &mut self,
        instruction: &'a InstructionChoice,
        immediate: u8,
        wants: &[WantedBytes],
        control: Option<Control>,
    ) {
        let form = instruction.form;
        let mut inputs = Inputs::new();
        wants.iter().for_each(|&want| inputs.push(Input::Wanted(want)));
        if form.last != LastOperand::Vector {
            let last = wants.len() - 1;
            let Some(step) =
                self.setting.given(&wants[last], form.last, form.operand_bytes(last) as u8)
            else {
                return;
            };
            inputs[last] = Input::Given(step);
        } else if let [first, second] = wants
            && !instruction.is_merge()
            && let Some(both) = first.union(second)
        {
            self.add(
                instruction,
                immediate,
                Inputs::from_slice(&[Input::Wanted(both), Input::Repeat]),
                control,
            );
            if both == *first || both == *second {
                return;
            }
        }
        self.add(instruction, immediate, inputs, control);
    }

    fn add(
        &mut self,
        instruction: &'a InstructionChoice,
        immediate: u8,
        mut inputs: Inputs,
        control: Option<Control>,
    ) {
        let mut cost = instruction.cost;
        if let Some((at, control)) = instruction.form.lanes.control_operand().zip(control) {
            inputs.insert(at, Input::Control(control));
            cost = cost.then(self.setting.menu.control);
        }
        let mut next = Move { instruction, immediate, inputs, cost, is_complete: false };
        let same_form =
            self.list.iter().rev().take_while(|other| other.instruction.form == instruction.form);
        if next.wants().any(|want| *want == self.profile.want) || { same_form }
            .any(|other| other.inputs == next.inputs)
        {
            return;
        }
        let ready = |sum: Cost, want| Some(sum.then(self.setting.ready_made(want)?.1));
        let whole = next.wants().try_fold(cost, ready);
        if let Some(whole) = whole {
            next.is_complete = true;
            self.bound = self.bound.min(whole.total());
        }
        self.list.push(next);
    }

    /// Adds the move that sends each wanted byte back along its route.
    fn pull(
        &mut self,
        instruction: &'a InstructionChoice,
        immediate: u8,
        route: impl Fn(usize) -> Route,
    ) -> Option<()> {
        let mut wants = [WantedBytes::FREE; 2];
        for at in places(self.profile.data | self.profile.zero) {
            let byte = self.profile.want.0[at];
            match (route(at), instruction.form.lanes) {
                (Route::Zero, _) if byte == ZERO => {}
                (Route::Byte { operand, index }, _) => {
                    wants[usize::from(operand)].put(index.into(), byte)?
                }
                (Route::Narrowed { operand, index }, Lanes::Pack(size)) => {
                    let want = &mut wants[usize::from(operand)];
                    want.put(index.into(), byte)?;
                    want.0[usize::from(index & !(size - 1) | size)..][..size.into()].fill(ZERO);
                }
                _ => return None,
            }
        }
        self.push(instruction, immediate, &wants[..instruction.form.lanes.operand_count()], None);
        Some(())
    }

    fn pull_with(&mut self, instruction: &'a InstructionChoice, immediate: u8) {
        self.pull(instruction, immediate, |at| instruction.form.route(at as u8, immediate, &[]));
    }

    /// An instruction that always does the same.
    fn fixed(&mut self, instruction: &'a InstructionChoice, pattern: &Pattern) {
        let p = self.profile;
        let filled = pattern.operands[0] | pattern.operands[1];
        if p.data & !filled != 0 {
            return;
        }
        // The data that the instruction would not fetch from its own place in a half, ignoring
        // some bits of that place.
        let astray = |ignored: u8| p.data & p.want.differs(&pattern.indices, 15 & !ignored);
        let helps = match instruction.form.lanes {
            _ if instruction.form.last != LastOperand::Vector => {
                let offset = p
                    .first(p.data)
                    .wrapping_sub(pattern.indices.0[p.data.trailing_zeros() as usize]);
                p.data & p.want.differs(&pattern.indices.plus(offset), !0) == 0
            }
            Lanes::Lowest(_) => p.zero & !filled != 0,
            Lanes::Broadcast(size) => {
                (p.crossing != 0 || astray(0) == 0) && (size > 8 || p.want.repeats_in_quads())
            }
            Lanes::Duplicate(..) => astray(0) == 0,
            Lanes::Extend(..) => self.zeros() & !filled != 0 || astray(0) == 0,
            Lanes::Pack(size) => p.grain <= size && astray(size) == 0,
            Lanes::Unpack(size, side) => {
                let astray = astray(0);
                let settles = |&places: &u32| p.data & places != 0 && astray & places == 0;
                let is_its_side = (p.first(p.data) & 8 != 0) == (side == Side::High);
                let doubles = || {
                    p.grain == size
                        && size < 8
                        && p.want.union(&p.want.with_pairs_swapped(size)).is_some()
                };
                pattern.operands.iter().any(settles)
                    || (is_its_side && (self.separates(pattern, size) || doubles()))
            }
            other => unreachable!("{other:?} has no pattern"),
        };
        if helps {
            self.pull(instruction, 0, |at| pattern.routes[at]);
        }
    }

    /// Whether each operand of an unpack has less to draw on than the result.
    fn separates(&self, pattern: &Pattern, size: u8) -> bool {
        let p = self.profile;
        let is_one_sided =
            |mask: u32| mask != 0 && pattern.operands.iter().any(|&places| mask & places == 0);
        p.grain <= size
            && (is_one_sided(self.zeros())
                || p.sources.iter().any(|&source| is_one_sided(source))
                || [LOW_HALF, HIGH_HALF].iter().any(|&half| {
                    is_one_sided(p.crossing & half) && is_one_sided(p.data & !p.crossing & half)
                }))
    }

    /// A shift that puts the first byte of data in its place, or else makes the zeros beside it.
    fn shift(&mut self, instruction: &'a InstructionChoice, size: u8, side: Side) {
        let p = self.profile;
        let filled = |count: u8| match side {
            Side::High => repeated((1 << count) - 1, size),
            Side::Low => repeated(((1 << count) - 1) << (size - count), size),
        };
        let rotation = p.rotation_of(p.data);
        let count = if side == Side::Low { rotation } else { 16 - rotation };
        let fits = |count: &u8| (1..size).contains(count) && p.data & filled(*count) == 0;
        let count = Some(count)
            .filter(|count| fits(count) && p.rotated_by(rotation) == p.data)
            .or_else(|| {
                let zeros = self.zeros();
                if zeros == 0 || p.moved == 0 {
                    return None;
                }
                (1..size).take_while(fits).find(|&count| zeros & !filled(count) == 0)
            });
        if let Some(count) = count {
            self.pull_with(instruction, if size < 16 { 8 * count } else { count });
        }
    }

    /// A rotation that puts all of one operand in its place.
    fn align(&mut self, instruction: &'a InstructionChoice) {
        let p = self.profile;
        let last = 1 << p.data.ilog2();
        let rotations = [p.rotation_of(p.data), p.rotation_of(last)];
        for &rotation in &rotations[..1 + usize::from(rotations[0] != rotations[1])] {
            let lower = repeated((1 << (16 - rotation)) - 1, 16);
            let astray = p.data & !p.rotated_by(rotation);
            let settles = |places: u32| p.data & places != 0 && astray & places == 0;
            if rotation != 0 && (settles(lower) || settles(!lower)) {
                self.pull_with(instruction, rotation);
            }
        }
    }

    /// One element straight from memory or a general register.
    fn insert(&mut self, instruction: &'a InstructionChoice, size: u8) {
        for &source in self.profile.sources.iter().rev() {
            let is_alone = source == self.profile.data && self.zeros() == 0 && source & 1 != 0;
            let is_register = matches!(
                self.setting.source_of(self.profile.first(source)),
                Source::Register { .. }
            );
            if !is_alone
                && !is_register
                && elements_touched(source, size).count_ones() == u32::from(size)
            {
                self.pull_with(instruction, source.trailing_zeros() as u8 / size);
            }
        }
    }

    /// One dword from anywhere, among others that are in place or zero.
    fn insert_and_zero(&mut self, instruction: &'a InstructionChoice) {
        let p = self.profile;
        if p.grain < 4 {
            return;
        }
        let zeros = places(elements_touched(self.zeros(), 4) & 0x1111)
            .fold(0, |bits, at| bits | 1 << (at / 4));
        for at in places(elements_touched(p.data, 4) & 0x1111) {
            let dword = p.data & 0xf << at;
            if p.moved & !dword == 0 && (p.moved != 0 || zeros != 0) {
                self.pull_with(
                    instruction,
                    (p.first(dword) / 4 % 4) << 6 | (at as u8 / 4) << 4 | zeros,
                );
            }
        }
    }

    fn extract_half(&mut self, instruction: &'a InstructionChoice) {
        if self.profile.crossing == self.profile.data {
            self.push(instruction, 1, &[self.profile.want.half(0, 1)], None);
        }
    }

    fn insert_half(&mut self, instruction: &'a InstructionChoice) {
        let p = self.profile;
        if p.crossing & HIGH_HALF != 0 || instruction.form.last == LastOperand::Memory {
            self.push(instruction, 1, &[p.want.half(0, 0), p.want.half(1, 0)], None);
        }
    }

    /// Each half is made in the half where most of its data lies.
    fn permute_halves(&mut self, instruction: &'a InstructionChoice) {
        let p = self.profile;
        let (mut wants, mut immediate, mut crosses) = ([WantedBytes::FREE; 2], 0, false);
        for (half, places) in [LOW_HALF, HIGH_HALF].into_iter().enumerate() {
            let data = p.data & places;
            let is_crossed = 2 * (p.crossing & places).count_ones() > data.count_ones();
            let from = half ^ usize::from(is_crossed);
            crosses |= is_crossed;
            if data == 0 && p.zero & places != 0 {
                immediate |= 8 << (4 * half);
            } else if data == 0 {
                // As a plain swap, it may be shared with one that uses both halves.
                immediate |= ((2 * half + (1 - half)) << (4 * half)) as u8;
            } else {
                wants[half] = p.want.half(half, from);
                immediate |= ((2 * half + from) << (4 * half)) as u8;
            }
        }
        if crosses {
            self.push(instruction, immediate, &wants, None);
        }
    }

    fn and(&mut self, instruction: &'a InstructionChoice) {
        let p = self.profile;
        if self.zeros() != 0 {
            let mut control = Control::new(p.width());
            places(p.data).for_each(|at| control.set(at, 0xff));
            places(self.zeros()).for_each(|at| control.set(at, 0));
            self.push(instruction, 0, &[p.want.only(p.data)], Some(control));
        }
    }
}

//! Lists the instructions of AVX-512 that could come last.
//!
//! Its permutations do any shuffle of two registers, so a longer plan pays only where the operands
//! are plainly simpler. Each operand of a move is therefore *at hand*, that is a value as it stands,
//! or else it is narrower, reads fewer values, has no zeros, or takes over from a want
//! of single bytes either the moving of whole words or the work within blocks. Those last two can
//! undo each other, so the search also cuts cycles.

use super::Choice;
use super::want::{Read, Want, Wanted};
use crate::{Graph, Source, Step};
use faro_isa::{Lanes, LastOperand, Reach, Side, Width};

/// With more values than this, the halves are better built apart.
const MOST_BLENDED: usize = 16;

pub struct Move<'a> {
    pub choice: &'a Choice,
    pub immediate: u8,
    pub control: Steering,
    /// In Intel order. That of the control is free.
    pub operands: [Want; 3],
    /// The last operand, if it is memory or a general register.
    pub given: Option<Step>,
}

/// The bytes of a control, and a bit for each that matters.
#[derive(Clone, Copy)]
pub struct Steering {
    pub bytes: [u8; 64],
    pub needed: u64,
}

impl Steering {
    const NONE: Steering = Steering { bytes: [0; 64], needed: 0 };

    /// Sets the element of this size that a place lies in.
    fn set(&mut self, at: u8, size: u8, number: u8) {
        let start = at & !(size - 1);
        self.bytes[usize::from(start)] = number;
        self.needed |= ((1 << size) - 1) << start;
    }
}

/// Whether it is only zeros, or bytes of one vector where that has them.
pub fn is_at_hand(graph: &Graph, want: &Want) -> bool {
    let Some(first) = want.reads().next() else { return true };
    !matches!(graph.source(first.value.into()), Source::Gpr { .. })
        && want.zeros() == 0
        && want.reads().all(|read| read.value == first.value && read.index == read.at)
}

/// `want` has data.
pub fn list<'a>(graph: &Graph, menu: &'a [Choice], want: &Want) -> Vec<Move<'a>> {
    let mut moves = Moves {
        graph,
        want,
        first: want.reads().next().expect("it has data"),
        values: &want.values(),
        data: want.data(),
        zeros: want.zeros(),
        crosses: want.reads().any(|read| read.at / 16 != read.index / 16),
        permutes_bytes: menu.iter().any(|choice| choice.form.lanes == Lanes::LookUp(1)),
        list: Vec::new(),
    };
    // A function that is kept to ymm registers has no want that could use more.
    let needs_zmm = want.is_zmm() || want.reads().any(|read| read.index >= 32);
    let is_at_hand = is_at_hand(graph, want);
    for choice in menu {
        let form = choice.form;
        let uses_zmm = form.width == Width::B512 || form.operand_bytes(0) == 64;
        if moves.data.ilog2() < form.width.bytes()
            && (needs_zmm || !uses_zmm)
            && (!is_at_hand || form.last == LastOperand::Memory)
        {
            moves.invert(choice);
        }
    }
    moves.list
}

/// The position of an element of this size among those of a block, which gains it if there is room.
fn rank<T: PartialEq>(block: &mut Vec<T>, element: T, size: u8) -> Option<u8> {
    let position = block.iter().position(|other| *other == element).unwrap_or_else(|| {
        block.push(element);
        block.len() - 1
    });
    (position < usize::from(16 / size)).then_some(position as u8)
}

struct Moves<'a, 'w> {
    graph: &'w Graph,
    want: &'w Want,
    first: Read,
    values: &'w [u16],
    data: u64,
    zeros: u64,
    /// Whether any byte leaves its block of 16.
    crosses: bool,
    permutes_bytes: bool,
    list: Vec<Move<'a>>,
}

impl<'a> Moves<'a, '_> {
    fn invert(&mut self, choice: &'a Choice) {
        let width = choice.form.width.bytes() as u8;
        let distance = self.first.index.wrapping_sub(self.first.at);
        let immediate = match choice.form.lanes {
            Lanes::Permute(size, reach) => self.fields(size, reach),
            Lanes::Shuffle(size) => self.fields(size, Reach::Half),
            Lanes::Shift(size, side) => {
                let count =
                    if side == Side::Low { distance } else { distance.wrapping_neg() } % size;
                if size < 16 { 8 * count } else { count }
            }
            Lanes::Align => distance % 16,
            Lanes::AlignWhole(size) => distance % width / size,
            Lanes::Extract(_) => self.first.index / width,
            Lanes::ShuffleBlocks => {
                self.want.reads().fold(0, |all, read| all | (read.index / 16) << (read.at / 16 * 2))
            }
            Lanes::Insert(size) => {
                return (0..width / size).rev().for_each(|place| self.plain(choice, place));
            }
            Lanes::LookUp(size) | Lanes::LookUpTwo(size) => return self.look_up(choice, size),
            Lanes::LookUpBytes => return self.look_up_bytes(choice),
            Lanes::BlendMasked(size) => return self.blend(choice, size),
            Lanes::And => return self.and(choice),
            _ => 0,
        };
        self.plain(choice, immediate);
    }

    /// The only immediate that could do.
    fn fields(&self, size: u8, reach: Reach) -> u8 {
        self.want.reads().filter(|read| reach.covers(read.at)).fold(0, |immediate, read| {
            let (shift, mask) = reach.field(size, read.at);
            immediate | ((read.index / size) & mask) << shift
        })
    }

    /// An instruction with no control. One that widens may take operands that are still to be made.
    fn plain(&mut self, choice: &'a Choice, immediate: u8) {
        let form = choice.form;
        // One vector that stays in its blocks needs no more than `vpshufb`.
        let widens = self.want.is_zmm() && (self.crosses || self.values.len() > 1);
        let is_open = |operand: &usize| match form.lanes {
            _ if form.last != LastOperand::Vector && operand + 1 == form.lanes.operand_count() => {
                true
            }
            Lanes::Insert(32) if immediate == 1 => widens,
            _ => widens && form.operand_bytes(*operand) < 64,
        };
        let open = (0..form.lanes.operand_count()).filter(is_open).map(|at| 1 << at).sum();
        self.push(choice, immediate, Steering::NONE, open);
    }

    /// Adds a move, if it gives the want. An operand must be at hand unless it has a bit in `open`.
    fn push(
        &mut self,
        choice: &'a Choice,
        immediate: u8,
        control: Steering,
        open: u8,
    ) -> Option<()> {
        let form = choice.form;
        let mut operands = self.want.before(form, immediate, &control.bytes, !open)?;
        let mut given = None;
        if form.last != LastOperand::Vector {
            let last = form.lanes.operand_count() - 1;
            given = Some(self.given(&operands[last], form.last, form.operand_bytes(last))?);
            operands[last] = Want::FREE;
        }
        for (at, operand) in operands.iter_mut().enumerate() {
            if open >> at & 1 == 0 {
                *operand = self.whole_load(operand, form.operand_bytes(at)).unwrap_or(*operand);
            }
        }
        let is_allowed = |(at, operand): (usize, &Want)| {
            operand != self.want && (open >> at & 1 != 0 || is_at_hand(self.graph, operand))
        };
        operands.iter().enumerate().all(is_allowed).then(|| {
            self.list.push(Move { choice, immediate, control, operands, given });
        })
    }

    /// All of an operand that is at hand in memory, since only such a load can fold into its user.
    fn whole_load(&self, operand: &Want, bytes: usize) -> Option<Want> {
        let value = operand.reads().next()?.value;
        let is_whole = matches!(self.graph.source(value.into()), Source::Memory { .. })
            && (16..=self.graph.whole_bytes(value.into())).contains(&bytes)
            && is_at_hand(self.graph, operand);
        let byte =
            |at| if at < bytes { Wanted::From { value, index: at as u8 } } else { Wanted::Free };
        is_whole.then(|| Want(std::array::from_fn(byte)))
    }

    /// The memory or general register whose first `bytes` bytes are what is wanted.
    fn given(&self, want: &Want, last: LastOperand, bytes: usize) -> Option<Step> {
        let first = want.reads().next()?;
        let (source, offset) = (first.value, first.index.checked_sub(first.at)?);
        let is_run = |read: Read| read.value == source && read.index == read.at + offset;
        if want.zeros() != 0 || !want.reads().all(is_run) {
            return None;
        }
        let size = self.graph.whole_bytes(source.into());
        match (self.graph.source(source.into()), last) {
            (Source::Memory { .. }, LastOperand::Memory) if usize::from(offset) + bytes <= size => {
                Some(Step::Memory { source, offset, bytes: bytes as u8 })
            }
            (Source::Gpr { .. }, LastOperand::Gpr) if offset == 0 && bytes <= size.max(4) => {
                Some(Step::Source(source))
            }
            _ => None,
        }
    }

    /// Of three values, two are first put in place, as the first table.
    fn look_up(&mut self, choice: &'a Choice, size: u8) {
        let is_binary = choice.form.lanes == Lanes::LookUpTwo(size);
        let is_memory =
            |value: u16| matches!(self.graph.source(value.into()), Source::Memory { .. });
        // Only the second table can be memory.
        let (second, open) = match (self.values, is_binary) {
            _ if self.zeros << (64 - choice.form.width.bytes()) != 0 => return,
            ([_], false) => (None, 0),
            (&[first, second], true) => (Some(if is_memory(first) { first } else { second }), 0),
            (&[_, _, third], true) => (Some(third), 1),
            _ => return,
        };
        if !self.want.moves_whole(size) {
            if open == 0
                && !self.permutes_bytes
                && let Some(control) = self.after_blocks(choice, size, second)
            {
                self.push(choice, 0, control, 0b111);
            }
            return;
        }
        let mut control = Steering::NONE;
        for read in self.want.reads() {
            let place = match second {
                Some(second) if read.value == second => {
                    read.index + choice.form.width.bytes() as u8
                }
                _ if open != 0 => read.at,
                _ => read.index,
            };
            control.set(read.at, size, place / size);
        }
        self.push(choice, 0, control, open);
    }

    /// The control of a permutation whose elements are each made of bytes first, in the block where
    /// those lie.
    fn after_blocks(&self, choice: &Choice, size: u8, second: Option<u16>) -> Option<Steering> {
        if !self.crosses || self.want.moves_whole(2) {
            return None;
        }
        let (width, mut control) = (choice.form.width.bytes() as u8, Steering::NONE);
        let mut blocks: [Vec<&[Wanted]>; 8] = Default::default();
        let start =
            |read: &Read| (read.index & !15) + if Some(read.value) == second { width } else { 0 };
        for read in self.want.reads() {
            let element = &self.want.0[usize::from(read.at & !(size - 1))..][..size.into()];
            let block = &mut blocks[usize::from(start(&read) / 16)];
            let place = start(&read) / size + rank(block, element, size)?;
            let is_set = control.needed >> read.at & 1 != 0;
            if read.index >= width
                || is_set && control.bytes[usize::from(read.at & !(size - 1))] != place
            {
                return None;
            }
            control.set(read.at, size, place);
        }
        Some(control)
    }

    /// Bytes that are in their blocks already, or that a permutation of wider elements brings there.
    fn look_up_bytes(&mut self, choice: &'a Choice) {
        let mut natural = self.zeroing(0x80);
        self.want.reads().for_each(|read| natural.set(read.at, 1, read.index % 16));
        if self.want.moves_whole(2) {
            self.push(choice, 0, natural, 0);
            return;
        }
        let operand = self.want.before(choice.form, 0, &natural.bytes, 0);
        if operand.is_some_and(|[operand, ..]| operand.moves_whole(2)) {
            self.push(choice, 0, natural, 1);
        }
        if let Some(control) = self.gathered(4).or_else(|| self.gathered(2)) {
            self.push(choice, 0, control, 1);
        }
    }

    /// The control for an operand that has, in each block, the elements that the block reads.
    fn gathered(&self, size: u8) -> Option<Steering> {
        let mut control = self.zeroing(0x80);
        let mut blocks: [Vec<(u16, u8)>; 4] = Default::default();
        for read in self.want.reads() {
            let block = &mut blocks[usize::from(read.at / 16)];
            let place = rank(block, (read.value, read.index / size), size)?;
            control.set(read.at, 1, place * size + read.index % size);
        }
        Some(control)
    }

    /// A control with this byte for each zero.
    fn zeroing(&self, byte: u8) -> Steering {
        let bytes = self.want.0.map(|wanted| if wanted == Wanted::Zero { byte } else { 0 });
        Steering { bytes, needed: self.zeros }
    }

    fn and(&mut self, choice: &'a Choice) {
        if self.zeros != 0 {
            let mut control = self.zeroing(0);
            self.want.reads().for_each(|read| control.set(read.at, 1, 0xff));
            self.push(choice, 0, control, 1);
        }
    }

    /// Parts the odd bytes from the even ones, each of which are few enough to be gathered in words,
    /// or else the zeros from the data, or else half of the values from the others.
    fn blend(&mut self, choice: &'a Choice, size: u8) {
        let width = choice.form.width.bytes() as u8;
        let zeros = self.zeros & u64::MAX >> (64 - width);
        let second = match self.values.len() {
            1 if size == 1 && !self.permutes_bytes && self.gathered(2).is_none() => {
                self.want.places(|read| read.at % 2 == 1)
            }
            _ if zeros != 0 => self.data,
            count @ 2..=MOST_BLENDED => {
                self.want.places(|read| read.value >= self.values[count.div_ceil(2)])
            }
            _ => return,
        };
        let first = (self.data | zeros) & !second;
        let mut bits = 0u64;
        for element in 0..width / size {
            let places = ((1 << size) - 1) << (element * size);
            if second & places != 0 && first & places != 0 {
                return;
            }
            bits |= u64::from(second & places != 0) << element;
        }
        let mut control = Steering::NONE;
        control.bytes[..8].copy_from_slice(&bits.to_le_bytes());
        self.push(choice, 0, control, 0b11);
    }
}

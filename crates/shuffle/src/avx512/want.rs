//! What a register of up to 64 bytes has to hold.

use crate::{Byte, Graph};
use faro_isa::{LaneForm, Route};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Wanted {
    Free,
    Zero,
    /// A byte of a whole register, or of memory, which goes by the value that is its lower half.
    From {
        value: u16,
        index: u8,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Want(pub [Wanted; 64]);

/// A wanted byte of a value.
#[derive(Clone, Copy)]
pub struct Read {
    pub at: u8,
    pub value: u16,
    pub index: u8,
}

impl Want {
    pub const FREE: Want = Want([Wanted::Free; 64]);

    /// A node, with its upper half if it has one.
    pub fn of(graph: &Graph, node: usize) -> Want {
        let halves = node..=node + usize::from(graph.is_upper(node + 1));
        let mut want = Want::FREE;
        for (wanted, byte) in want.0.iter_mut().zip(halves.flat_map(|half| graph.map(half).0)) {
            *wanted = match graph.locate(byte) {
                Some((value, index)) => Wanted::From { value: value as u16, index: index as u8 },
                None if byte == Byte::ZERO => Wanted::Zero,
                None => Wanted::Free,
            };
        }
        want
    }

    pub fn reads(&self) -> impl DoubleEndedIterator<Item = Read> {
        (0..64).zip(&self.0).filter_map(|(at, wanted)| match *wanted {
            Wanted::From { value, index } => Some(Read { at, value, index }),
            _ => None,
        })
    }

    /// A bit for each place that has such a read.
    pub fn places(&self, is_counted: impl Fn(&Read) -> bool) -> u64 {
        self.reads().filter(is_counted).fold(0, |places, read| places | 1 << read.at)
    }

    pub fn data(&self) -> u64 {
        self.places(|_| true)
    }

    pub fn zeros(&self) -> u64 {
        (0..64).filter(|&at| self.0[at] == Wanted::Zero).fold(0, |places, at| places | 1 << at)
    }

    /// Whether it has data beyond a ymm register.
    pub fn is_zmm(&self) -> bool {
        self.0[32..].iter().any(|wanted| matches!(wanted, Wanted::From { .. }))
    }

    /// Those that it reads, in order.
    pub fn values(&self) -> SmallVec<[u16; 8]> {
        let mut values = SmallVec::new();
        for read in self.reads() {
            if let Err(position) = values.binary_search(&read.value) {
                values.insert(position, read.value);
            }
        }
        values
    }

    /// Whether it moves whole elements of this size, if zeros count as free.
    pub fn moves_whole(&self, size: u8) -> bool {
        let element = |read: &Read| (read.at / size, read.value, read.index / size);
        let mut pairs = self.reads().zip(self.reads().skip(1));
        self.reads().all(|read| read.at % size == read.index % size)
            && pairs.all(|(a, b)| a.at / size != b.at / size || element(&a) == element(&b))
    }

    /// What each operand of an instruction must hold for it to give this, if it can. An operand with
    /// a bit in `in_place` may only be asked for zeros, or for bytes where their value has them.
    pub fn before(
        &self,
        form: &LaneForm,
        immediate: u8,
        control: &[u8],
        in_place: u8,
    ) -> Option<[Want; 3]> {
        let mut operands = [Want::FREE; 3];
        for (at, &wanted) in (0..).zip(&self.0).filter(|&(_, &wanted)| wanted != Wanted::Free) {
            let (operand, place) = match form.route(at, immediate, control) {
                Route::Zero if wanted == Wanted::Zero => continue,
                Route::Byte { operand, index } => (operand, index),
                _ => return None,
            };
            let is_moved = matches!(wanted, Wanted::From { index, .. } if index != place);
            let slot = &mut operands[usize::from(operand)].0[usize::from(place)];
            if (is_moved && in_place >> operand & 1 != 0) || ![Wanted::Free, wanted].contains(slot)
            {
                return None;
            }
            *slot = wanted;
        }
        Some(operands)
    }
}

//! Memory, and values as bits, each of which may be undef or poison.

use super::{Cell, Cells, Mode, Step, Stop, float};
use crate::Type;
use fastrand::Rng;
use num_bigint::BigUint;
use rustc_apfloat::Category;
use std::collections::BTreeMap;
use std::ops::Range;

/// In order of how much they leave open.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Bit {
    Zero,
    One,
    Undef,
    Poison,
}

fn to_bits(cells: &[Cell], width: u32) -> impl Iterator<Item = Bit> {
    cells.iter().flat_map(move |cell| {
        (0..width).map(move |i| match cell {
            Cell::Bits(bits) if bits.bit(i.into()) => Bit::One,
            Cell::Bits(_) => Bit::Zero,
            Cell::Poison => Bit::Poison,
            Cell::Nan | Cell::Undef => Bit::Undef,
        })
    })
}

fn to_cell(bits: &[Bit]) -> Cell {
    let byte = |bits: &[Bit]| bits.iter().rfold(0, |high, &bit| high << 1 | bit as u8);
    match bits.iter().max() {
        Some(Bit::Poison) => Cell::Poison,
        Some(Bit::Undef) => Cell::Undef,
        _ => Cell::Bits(BigUint::from_bytes_le(&bits.chunks(8).map(byte).collect::<Vec<_>>())),
    }
}

/// The same bits as another type. Any that only that type has are undef.
pub(super) fn regroup(cells: &[Cell], from: Type, to: Type) -> Cells {
    let mut bits: Vec<Bit> = to_bits(cells, from.bits()).collect();
    bits.resize(to.total_bits() as usize, Bit::Undef);
    bits.chunks(to.bits() as usize).map(to_cell).collect()
}

#[derive(Clone, Default)]
pub struct Memory {
    /// By address.
    objects: BTreeMap<u64, Vec<Bit>>,
    /// The places of undef bits that must make a NaN.
    nans: Vec<(u64, Type)>,
}

impl Memory {
    /// A new object of undef bytes, which touches no other.
    pub fn allocate(&mut self, bytes: u64, align: u64) -> u64 {
        let end =
            self.objects.last_key_value().map_or(0, |(start, bits)| start + bits.len() as u64 / 8);
        let address = (end + 0x1000).next_multiple_of(align.max(1));
        self.objects.insert(address, vec![Bit::Undef; 8 * bytes as usize]);
        address
    }

    /// A new object that holds the bytes.
    pub fn allocate_holding(&mut self, bytes: &[u8], align: u64) -> u64 {
        let address = self.allocate(0, align);
        let bits = |byte: &u8| -> [Bit; 8] {
            std::array::from_fn(|i| if byte >> i & 1 == 0 { Bit::Zero } else { Bit::One })
        };
        self.objects.insert(address, bytes.iter().map(bits).collect::<Vec<_>>().into_flattened());
        address
    }

    /// The object that holds so many bytes at an address, and their bits in it.
    fn find(&self, address: u64, bytes: u32) -> Step<(u64, Range<usize>)> {
        let found = self.objects.range(..=address).next_back().and_then(|(&start, bits)| {
            let first = usize::try_from(address - start).ok()?.checked_mul(8)?;
            let end = first.checked_add(8 * bytes as usize)?;
            (end <= bits.len()).then_some((start, first..end))
        });
        found.ok_or(Stop::UndefinedBehavior("an access outside every object"))
    }

    /// Makes the open choices in so many bytes, so that one open bit does not spoil its neighbours.
    pub(super) fn settle(
        &mut self,
        address: u64,
        bytes: u32,
        mode: Mode,
        random: &mut Rng,
    ) -> Step<()> {
        let (object, range) = self.find(address, bytes)?;
        for bit in &mut self.objects.entry(object).or_default()[range] {
            if matches!(
                (*bit, mode),
                (Bit::Undef, Mode::Strict) | (Bit::Undef | Bit::Poison, Mode::Hardware)
            ) {
                *bit = if random.bool() { Bit::One } else { Bit::Zero };
            }
        }
        Ok(())
    }

    pub fn load(&self, address: u64, ty: Type) -> Step<Cells> {
        let (object, range) = self.find(address, ty.bytes())?;
        let bits = &self.objects[&object][range][..ty.total_bits() as usize];
        let cell = |(bits, lane): (_, u64)| {
            let place = (address + lane * u64::from(ty.element().bytes()), ty.element());
            if self.nans.contains(&place) { Cell::Nan } else { to_cell(bits) }
        };
        Ok(bits.chunks(ty.bits() as usize).zip(0..).map(cell).collect())
    }

    /// The spare bits of the last byte become zero.
    pub fn store(&mut self, address: u64, ty: Type, cells: &[Cell]) -> Step<()> {
        let (object, range) = self.find(address, ty.bytes())?;
        let bits = to_bits(cells, ty.bits()).chain(std::iter::repeat(Bit::Zero));
        self.objects.entry(object).or_default()[range]
            .iter_mut()
            .zip(bits)
            .for_each(|(to, bit)| *to = bit);
        let end = address + u64::from(ty.bytes());
        self.nans.retain(|&(start, ty)| start >= end || start + u64::from(ty.bytes()) <= address);
        let places = (address..).step_by(ty.element().bytes() as usize).zip(cells);
        self.nans.extend(
            places.filter(|(_, cell)| **cell == Cell::Nan).map(|(at, _)| (at, ty.element())),
        );
        Ok(())
    }

    /// Whether a value here is one that the `reference` allows. An error gives the first other lane.
    pub fn refines(&self, reference: &Memory, address: u64, ty: Type) -> Result<(), String> {
        let bits = [self, reference].map(|memory| {
            let (object, range) = memory.find(address, ty.bytes()).ok()?;
            Some(&memory.objects[&object][range])
        });
        if bits[0] == bits[1] && bits[0].is_some_and(|bits| !bits.contains(&Bit::Undef)) {
            return Ok(());
        }
        let load = |memory: &Memory| memory.load(address, ty).map_err(|stop| format!("{stop:?}"));
        let (found, wanted) = (load(self)?, load(reference)?);
        match found.iter().zip(&wanted).position(|(found, wanted)| !found.refines(wanted, ty)) {
            Some(lane) => {
                Err(format!("lane {lane} of {ty} is {:x?}, not {:x?}", found[lane], wanted[lane]))
            }
            None => Ok(()),
        }
    }
}

impl Cell {
    /// Whether this lane of a value of the type `ty` may stand in for another.
    pub fn refines(&self, wanted: &Cell, ty: Type) -> bool {
        match wanted {
            Cell::Poison => true,
            Cell::Undef => *self != Cell::Poison,
            Cell::Nan => float::category(self, ty) == Some(Category::NaN),
            Cell::Bits(_) => self == wanted,
        }
    }
}

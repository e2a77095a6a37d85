//! Gives each jump, alignment and variable-length number its size, then its bytes.
//!
//! Jumps and numbers start at their smallest and only grow, so the passes end.

use super::encode::Jump;
use super::fixup::{Expr, Fixup, Usage};
use super::{Assembler, MAX_SIZE, Spot, write_nops};
use crate::data::Data;
use crate::{Alignment, Error, Reference, Reloc, SectionFlags, Symbol, leb};

/// Real code settles in a handful of passes, but a chain of jumps can be built to need one for each.
/// After this many, and once this many gaps have been visited, everything takes its largest size.
const MAX_PASSES: usize = 32;
const MAX_VISITS: usize = 1 << 20;
pub(super) const SHORT_JUMP: u64 = 2;
const LONGEST_LEB: u64 = 10;

/// Something whose size depends on where things are, or that is too long to store.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    /// The bytes before it, not counting gaps.
    pub bytes: u32,
    pub size: u64,
    /// The size of this gap and all before it.
    pub total: u64,
    pub kind: GapKind,
}

#[derive(Clone, Copy)]
pub(super) enum GapKind {
    /// `to` is the target's spot, if the jump can be settled in this piece.
    Jump {
        jump: Jump,
        target: Reference,
        to: Option<Spot>,
    },
    Align(Alignment),
    Fill(u8),
    Leb {
        signed: bool,
        plus: Symbol,
        minus: Symbol,
    },
}

fn padding(offset: u64, alignment: Alignment) -> u64 {
    let padding = offset.wrapping_neg() & ((1 << alignment.log2) - 1);
    if alignment.max_skip.is_some_and(|max| padding > max.into()) { 0 } else { padding }
}

impl Assembler {
    pub(super) fn relax(&mut self) -> Result<(), Error> {
        for piece in 0..self.pieces.len() {
            self.find_targets(piece);
            self.lay_out(piece)?;
        }
        let gaps: usize =
            self.drafts[..self.pieces.len()].iter().map(|draft| draft.gaps.len()).sum();
        for pass in 0.. {
            let is_too_slow = pass >= MAX_PASSES && pass * gaps >= MAX_VISITS;
            let mut has_grown = false;
            for piece in 0..self.pieces.len() {
                if self.grow(piece, is_too_slow)? {
                    self.lay_out(piece)?;
                    has_grown = true;
                }
            }
            if !has_grown {
                break;
            }
        }
        Ok(())
    }

    fn find_targets(&mut self, piece: usize) {
        for index in 0..self.drafts[piece].gaps.len() {
            if let GapKind::Jump { jump, target, .. } = self.drafts[piece].gaps[index].kind {
                let is_fixed = matches!(target.symbol, Symbol::Label(_))
                    || !self.exported.contains(&target.symbol);
                let is_plain = matches!(target.reloc, Reloc::None | Reloc::Plt);
                let to = self
                    .spot(target.symbol)
                    .filter(|to| to.piece as usize == piece && is_fixed && is_plain);
                let gap = &mut self.drafts[piece].gaps[index];
                gap.kind = GapKind::Jump { jump, target, to };
                if to.is_none() {
                    gap.size = jump.near_length.into();
                }
            }
        }
    }

    /// Works out the padding and the totals from the other gaps' sizes.
    fn lay_out(&mut self, piece: usize) -> Result<(), Error> {
        let mut total = 0;
        for gap in &mut self.drafts[piece].gaps {
            if let GapKind::Align(alignment) = gap.kind {
                gap.size = padding(u64::from(gap.bytes) + total, alignment);
            }
            total += gap.size;
            gap.total = total;
            if total > MAX_SIZE {
                return Err(super::module::too_large(&self.pieces[piece].section));
            }
        }
        Ok(())
    }

    /// Enlarges the gaps that are too small, or `all` that can be. Returns whether there were any.
    fn grow(&mut self, piece: usize, all: bool) -> Result<bool, Error> {
        let mut has_grown = false;
        for index in 0..self.drafts[piece].gaps.len() {
            let gap = &self.drafts[piece].gaps[index];
            let needed = match gap.kind {
                GapKind::Jump { jump, target, to: Some(to), .. } if gap.size == SHORT_JUMP => {
                    let end = u64::from(gap.bytes) + gap.total;
                    let distance =
                        (self.offset(to).wrapping_sub(end) as i64).wrapping_add(target.addend);
                    if all || i8::try_from(distance).is_err() {
                        jump.near_length.into()
                    } else {
                        continue;
                    }
                }
                GapKind::Leb { .. } if all => LONGEST_LEB,
                GapKind::Leb { signed, plus, minus } => {
                    leb::length(self.distance(plus, minus)?, signed).into()
                }
                _ => continue,
            };
            if needed > gap.size {
                self.drafts[piece].gaps[index].size = needed;
                has_grown = true;
            }
        }
        Ok(has_grown)
    }

    fn distance(&self, plus: Symbol, minus: Symbol) -> Result<i64, Error> {
        match (self.spot(plus), self.spot(minus)) {
            (Some(plus), Some(minus)) if plus.piece == minus.piece => {
                Ok(self.offset(plus) as i64 - self.offset(minus) as i64)
            }
            _ => Err(Error::new("a LEB128 difference needs two nearby labels in one section")),
        }
    }

    /// Gives each piece its final bytes.
    pub(super) fn fill_gaps(&mut self) -> Result<(), Error> {
        for piece in 0..self.pieces.len() {
            let draft = &self.drafts[piece];
            let stored = |gap: &Gap| gap.size.min(16) as usize;
            let mut data = Data::from(Vec::with_capacity(
                draft.bytes.len() + draft.gaps.iter().map(stored).sum::<usize>(),
            ));
            let mut copied = 0;
            for index in 0..draft.gaps.len() {
                let draft = &self.drafts[piece];
                let gap = draft.gaps[index];
                data.bytes.extend_from_slice(&draft.bytes[copied..gap.bytes as usize]);
                copied = gap.bytes as usize;
                self.fill_gap(piece, gap, &mut data)?;
            }
            data.bytes.extend_from_slice(&self.drafts[piece].bytes[copied..]);
            self.pieces[piece].data = data;
            // The jumps' fixups came last, and linkers want relocations in order.
            self.pieces[piece].fixups.sort_by_key(|fixup| fixup.offset);
        }
        Ok(())
    }

    fn fill_gap(&mut self, piece: usize, gap: Gap, data: &mut Data) -> Result<(), Error> {
        let end = u64::from(gap.bytes) + gap.total;
        match gap.kind {
            GapKind::Jump { jump, target, to } => {
                let distance = to.map_or(0, |to| {
                    (self.offset(to).wrapping_sub(end) as i64).wrapping_add(target.addend)
                });
                let too_far = |_| Error::new(format!("a jump cannot reach {distance} bytes"));
                let size: u8 = if gap.size == SHORT_JUMP { 1 } else { 4 };
                if size == 1 {
                    data.bytes.extend([jump.short, i8::try_from(distance).map_err(too_far)? as u8]);
                } else {
                    data.bytes.extend(&jump.near[..usize::from(jump.near_length - size)]);
                    data.bytes.extend(i32::try_from(distance).map_err(too_far)?.to_le_bytes());
                }
                if to.is_none() {
                    let value = self.without_labels(Expr::new(
                        target.symbol,
                        None,
                        target.addend.wrapping_sub(size.into()),
                    ))?;
                    let fixup = Fixup {
                        offset: end - u64::from(size),
                        value,
                        size,
                        usage: Usage::Branch,
                        reloc: target.reloc,
                    };
                    self.pieces[piece].fixups.push(fixup);
                }
            }
            GapKind::Align(Alignment { fill: Some(byte), .. }) | GapKind::Fill(byte) => {
                data.fill(gap.size, byte)
            }
            GapKind::Align(_) => pad(data, gap.size, self.pieces[piece].section.flags),
            GapKind::Leb { plus, minus, .. } => {
                leb::padded(&mut data.bytes, self.distance(plus, minus)?, gap.size as u8)
            }
        }
        Ok(())
    }
}

/// Appends padding that suits a section with these flags.
pub(super) fn pad(data: &mut Data, size: u64, flags: SectionFlags) {
    const PAGE: u64 = 4096;
    match size {
        _ if !flags.contains(SectionFlags::EXECUTE) => data.fill(size, 0),
        ..PAGE => write_nops(&mut data.bytes, size as usize),
        _ => data.fill(size, 0x90),
    }
}

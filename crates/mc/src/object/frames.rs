//! `.eh_frame` and `.debug_frame`: each fragment encodes its FDEs' programs, and the module adds the
//! headers.

use std::ops::Range;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::fixup::{Base, Expr, Fixup, Usage};
use super::{Assembler, Piece};
use crate::fragment::RELATIVE_POINTER;
use crate::{
    Cfi, CfiSection, Error, RegName, Reloc, Section, SectionFlags, SectionKind, Symbol, leb,
};

/// What saved registers' offsets are multiples of.
const DATA_ALIGNMENT: i64 = -8;

/// `DW_EH_PE_udata4` and `DW_EH_PE_absptr`.
const OFFSET_POINTER: u8 = 3;
const WHOLE_POINTER: u8 = 0;

/// The `DW_CFA_*` opcodes.
mod opcode {
    pub const ADVANCE: u8 = 0x40;
    pub const OFFSET: u8 = 0x80;
    pub const RESTORE: u8 = 0xc0;
    pub const ADVANCE_1: u8 = 2;
    pub const ADVANCE_2: u8 = 3;
    pub const ADVANCE_4: u8 = 4;
    pub const RESTORE_EXTENDED: u8 = 6;
    pub const UNDEFINED: u8 = 7;
    pub const SAME_VALUE: u8 = 8;
    pub const REGISTER: u8 = 9;
    pub const REMEMBER_STATE: u8 = 10;
    pub const RESTORE_STATE: u8 = 11;
    pub const DEF_CFA: u8 = 12;
    pub const DEF_CFA_REGISTER: u8 = 13;
    pub const DEF_CFA_OFFSET: u8 = 14;
    pub const OFFSET_SIGNED: u8 = 17;
    pub const DEF_CFA_SIGNED: u8 = 18;
    pub const DEF_CFA_OFFSET_SIGNED: u8 = 19;
}

#[derive(Clone, Copy)]
pub(super) enum FrameItem {
    Start,
    Cfi(Cfi),
    Personality(u8, Symbol),
    Lsda(u8, Symbol),
    End,
}

/// A pointer and its `DW_EH_PE_*` encoding.
type Pointer = (u8, Expr);

/// A frame description entry: how to unwind one function.
struct Fde {
    start: Expr,
    length: u32,
    personality: Option<Pointer>,
    lsda: Option<Pointer>,
    is_signal_frame: bool,
    program: Range<usize>,
}

#[derive(Default)]
pub(super) struct Frames {
    fdes: Vec<Fde>,
    programs: Vec<u8>,
}

/// An FDE that has started and not ended.
struct OpenFde {
    fde: Fde,
    piece: u32,
    /// The offset that the program has advanced to.
    reached: u64,
    cfa_offset: i64,
    remembered: Vec<i64>,
}

impl Assembler {
    pub(super) fn frames(&self) -> Result<Frames, Error> {
        let (mut frames, mut open) = (Frames::default(), None::<OpenFde>);
        for &(spot, item) in &self.frame_items {
            let (offset, end) = (self.offset(spot), frames.programs.len());
            let pointer = |encoding, symbol| {
                Ok(Some((encoding, self.without_labels(Expr::new(symbol, None, 0))?)))
            };
            match (item, &mut open) {
                (FrameItem::Start, None) => {
                    let start = Expr::in_section(spot.piece, offset);
                    let fde = Fde {
                        start,
                        length: 0,
                        personality: None,
                        lsda: None,
                        is_signal_frame: false,
                        program: end..end,
                    };
                    open = Some(OpenFde {
                        fde,
                        piece: spot.piece,
                        reached: offset,
                        cfa_offset: 8,
                        remembered: Vec::new(),
                    });
                }
                (FrameItem::Start, Some(_)) => {
                    return Err(Error::new("`.cfi_startproc` inside a procedure"));
                }
                (_, None) => {
                    return Err(Error::new(
                        "a `.cfi` directive outside `.cfi_startproc` and `.cfi_endproc`",
                    ));
                }
                (_, Some(open)) if open.piece != spot.piece => {
                    return Err(Error::new("a `.cfi` directive outside its procedure's section"));
                }
                (FrameItem::Personality(encoding, symbol), Some(open)) => {
                    open.fde.personality = pointer(encoding, symbol)?
                }
                (FrameItem::Lsda(encoding, symbol), Some(open)) => {
                    open.fde.lsda = pointer(encoding, symbol)?
                }
                (FrameItem::Cfi(directive), Some(open)) => {
                    open.advance(offset, &mut frames.programs);
                    open.directive(directive, &mut frames.programs)?;
                }
                (FrameItem::End, Some(_)) => {
                    frames.fdes.extend(open.take().map(|OpenFde { fde, .. }| Fde {
                        length: (offset - fde.start.addend as u64) as u32,
                        program: fde.program.start..end,
                        ..fde
                    }))
                }
            }
        }
        open.map_or(Ok(frames), |_| Err(Error::new("`.cfi_startproc` without `.cfi_endproc`")))
    }
}

impl OpenFde {
    fn advance(&mut self, offset: u64, out: &mut Vec<u8>) {
        let distance = (offset - self.reached) as u32;
        let [a, b, c, d] = distance.to_le_bytes();
        match distance {
            0 => {}
            1..0x40 => out.push(opcode::ADVANCE | a),
            0x40..0x100 => out.extend([opcode::ADVANCE_1, a]),
            0x100..0x1_0000 => out.extend([opcode::ADVANCE_2, a, b]),
            _ => out.extend([opcode::ADVANCE_4, a, b, c, d]),
        }
        self.reached = offset;
    }

    fn directive(&mut self, directive: Cfi, out: &mut Vec<u8>) -> Result<(), Error> {
        match directive {
            Cfi::DefCfa(reg, offset) => self.define_cfa(Some(reg), offset, out)?,
            Cfi::DefCfaOffset(offset) => self.define_cfa(None, offset, out)?,
            Cfi::AdjustCfaOffset(change) => {
                self.define_cfa(None, self.cfa_offset.wrapping_add(change), out)?
            }
            Cfi::DefCfaRegister(reg) => out.extend([opcode::DEF_CFA_REGISTER, reg.dwarf_number()]),
            Cfi::Offset(reg, offset) => saved_at(reg, offset, out)?,
            Cfi::RelOffset(reg, offset) => {
                saved_at(reg, offset.wrapping_sub(self.cfa_offset), out)?
            }
            Cfi::Register(saved, holder) => {
                out.extend([opcode::REGISTER, saved.dwarf_number(), holder.dwarf_number()])
            }
            Cfi::Restore(reg) if reg.dwarf_number() < 0x40 => {
                out.push(opcode::RESTORE | reg.dwarf_number())
            }
            Cfi::Restore(reg) => out.extend([opcode::RESTORE_EXTENDED, reg.dwarf_number()]),
            Cfi::Undefined(reg) => out.extend([opcode::UNDEFINED, reg.dwarf_number()]),
            Cfi::SameValue(reg) => out.extend([opcode::SAME_VALUE, reg.dwarf_number()]),
            Cfi::RememberState => {
                self.remembered.push(self.cfa_offset);
                out.push(opcode::REMEMBER_STATE);
            }
            Cfi::RestoreState => {
                let unmatched = || Error::new("`.cfi_restore_state` without `.cfi_remember_state`");
                self.cfa_offset = self.remembered.pop().ok_or_else(unmatched)?;
                out.push(opcode::RESTORE_STATE);
            }
            Cfi::Escape(byte) => out.push(byte),
            Cfi::SignalFrame => self.fde.is_signal_frame = true,
        }
        Ok(())
    }

    fn define_cfa(
        &mut self,
        reg: Option<RegName>,
        offset: i64,
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        self.cfa_offset = offset;
        out.push(match (reg, offset) {
            (Some(_), 0..) => opcode::DEF_CFA,
            (Some(_), _) => opcode::DEF_CFA_SIGNED,
            (None, 0..) => opcode::DEF_CFA_OFFSET,
            (None, _) => opcode::DEF_CFA_OFFSET_SIGNED,
        });
        out.extend(reg.map(RegName::dwarf_number));
        if offset >= 0 {
            leb::unsigned(out, offset as u64)
        } else {
            leb::signed(out, factored(offset)?)
        }
        Ok(())
    }
}

fn factored(offset: i64) -> Result<i64, Error> {
    if offset % DATA_ALIGNMENT != 0 {
        return Err(Error::new(format!("the `.cfi` offset {offset} is not a multiple of 8")));
    }
    Ok(offset / DATA_ALIGNMENT)
}

fn saved_at(reg: RegName, offset: i64, out: &mut Vec<u8>) -> Result<(), Error> {
    match (reg.dwarf_number(), factored(offset)?) {
        (number @ ..0x40, slots @ 0..) => {
            out.push(opcode::OFFSET | number);
            leb::unsigned(out, slots as u64);
        }
        (number, slots) => {
            out.extend([opcode::OFFSET_SIGNED, number]);
            leb::signed(out, slots);
        }
    }
    Ok(())
}

impl Frames {
    pub fn is_empty(&self) -> bool {
        self.fdes.is_empty()
    }

    pub fn rebase(
        &mut self,
        mut new: impl FnMut(Base) -> Result<(Base, u64), Error>,
    ) -> Result<(), Error> {
        for fde in &mut self.fdes {
            let pointers = fde.personality.iter_mut().chain(&mut fde.lsda).map(|(_, expr)| expr);
            pointers.chain([&mut fde.start]).try_for_each(|expr| expr.rebase(&mut new))?;
        }
        Ok(())
    }
}

/// A common information entry: what the FDEs that share it agree on.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
struct Cie {
    personality: Option<Pointer>,
    lsda_encoding: Option<u8>,
    is_signal_frame: bool,
}

#[derive(Default)]
pub(super) struct FrameTable {
    pub section: CfiSection,
    /// The offset of each CIE written so far.
    cies: HashMap<Cie, u64, FxBuildHasher>,
}

impl FrameTable {
    pub fn elf_section(&self) -> Section {
        match self.section {
            CfiSection::EhFrame => {
                Section::fixed(".eh_frame", SectionKind::Unwind, SectionFlags::ALLOC)
            }
            CfiSection::DebugFrame => {
                Section::fixed(".debug_frame", SectionKind::Progbits, SectionFlags::NONE)
            }
        }
    }

    /// `out` is the module's section number `index`.
    pub fn append(&mut self, frames: &Frames, index: u32, out: &mut Piece) -> Result<(), Error> {
        match self.section {
            CfiSection::EhFrame => self.append_for_unwinder(frames, out),
            CfiSection::DebugFrame => self.append_for_debugger(frames, index, out),
        }
    }

    /// A debugger runs no handlers, so one plain CIE serves all.
    fn append_for_debugger(
        &mut self,
        frames: &Frames,
        index: u32,
        out: &mut Piece,
    ) -> Result<(), Error> {
        let cie_offset = *self.cies.entry(Cie::default()).or_insert(out.data.len());
        if cie_offset == out.data.len() {
            record(out, |out| {
                // The mark of a CIE, the version, and no augmentation.
                out.data.bytes.extend(b"\xff\xff\xff\xff\x01\0");
                write_factors(&mut out.data.bytes);
                write_state_at_entry(&mut out.data.bytes);
                Ok(())
            })?;
        }
        frames.fdes.iter().try_for_each(|fde| {
            record(out, |out| {
                pointer((OFFSET_POINTER, Expr::in_section(index, cie_offset)), out)?;
                pointer((WHOLE_POINTER, fde.start), out)?;
                out.data.bytes.extend(u64::from(fde.length).to_le_bytes());
                out.data.bytes.extend_from_slice(&frames.programs[fde.program.clone()]);
                Ok(())
            })
        })
    }

    fn append_for_unwinder(&mut self, frames: &Frames, out: &mut Piece) -> Result<(), Error> {
        out.log2_alignment = out.log2_alignment.max(3);
        for fde in &frames.fdes {
            let cie = Cie {
                personality: fde.personality,
                lsda_encoding: fde.lsda.map(|(encoding, _)| encoding),
                is_signal_frame: fde.is_signal_frame,
            };
            let cie_offset = *self.cies.entry(cie).or_insert(out.data.len());
            if cie_offset == out.data.len() {
                record(out, |out| write_cie(cie, out))?;
            }
            record(out, |out| {
                let back = (out.data.len() - cie_offset) as u32;
                out.data.bytes.extend(back.to_le_bytes());
                pointer((RELATIVE_POINTER, fde.start), out)?;
                out.data.bytes.extend(fde.length.to_le_bytes());
                out.data.bytes.push(cie.lsda_encoding.map_or(Ok(0), pointer_size)?);
                fde.lsda.map_or(Ok(()), |lsda| pointer(lsda, out))?;
                out.data.bytes.extend_from_slice(&frames.programs[fde.program.clone()]);
                Ok(())
            })?;
        }
        Ok(())
    }
}

/// Writes a length, then what `body` writes, padded with no-ops.
fn record(
    out: &mut Piece,
    body: impl FnOnce(&mut Piece) -> Result<(), Error>,
) -> Result<(), Error> {
    let start = out.data.len();
    out.data.fill(4, 0);
    body(out)?;
    out.data.fill(out.data.len().wrapping_neg() % 4, 0);
    out.data.patch(start, &((out.data.len() - start - 4) as u32).to_le_bytes());
    Ok(())
}

fn write_cie(cie: Cie, out: &mut Piece) -> Result<(), Error> {
    let personality_size = cie
        .personality
        .map_or(Ok(0), |(encoding, _)| pointer_size(encoding).map(|size| 1 + size))?;
    let bytes = &mut out.data.bytes;
    // The mark of a CIE, the version, and letters that announce the fields to come.
    bytes.extend(b"\0\0\0\0\x01z");
    bytes.extend(cie.personality.map(|_| b'P'));
    bytes.extend(cie.lsda_encoding.map(|_| b'L'));
    bytes.extend(if cie.is_signal_frame { b"RS\0".as_slice() } else { b"R\0" });
    write_factors(bytes);
    bytes.push(personality_size + u8::from(cie.lsda_encoding.is_some()) + 1);
    if let Some(personality) = cie.personality {
        bytes.push(personality.0);
        pointer(personality, out)?;
    }
    let bytes = &mut out.data.bytes;
    bytes.extend(cie.lsda_encoding);
    bytes.push(RELATIVE_POINTER);
    write_state_at_entry(bytes);
    Ok(())
}

/// What advances and offsets are multiples of, and the column of the return address.
fn write_factors(bytes: &mut Vec<u8>) {
    bytes.push(1);
    leb::signed(bytes, DATA_ALIGNMENT);
    bytes.push(RegName::RIP.dwarf_number());
}

fn write_state_at_entry(bytes: &mut Vec<u8>) {
    bytes.extend([opcode::DEF_CFA, RegName::RSP.dwarf_number(), 8]);
    bytes.extend([opcode::OFFSET | RegName::RIP.dwarf_number(), 1]);
}

fn pointer_size(encoding: u8) -> Result<u8, Error> {
    // The high bit makes the pointer indirect, 0x10 relative, and 8 signed.
    match encoding & !0x98 {
        0 | 4 => Ok(8),
        3 => Ok(4),
        _ => Err(Error::new(format!("the pointer encoding {encoding:#x} is not supported"))),
    }
}

fn pointer((encoding, value): Pointer, out: &mut Piece) -> Result<(), Error> {
    let size = pointer_size(encoding)?;
    let usage = if encoding & 0x10 != 0 { Usage::Relative } else { Usage::Absolute };
    out.fixups.push(Fixup { offset: out.data.len(), value, size, usage, reloc: Reloc::None });
    out.data.fill(size.into(), 0);
    Ok(())
}

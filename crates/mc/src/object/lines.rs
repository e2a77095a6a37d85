//! `.debug_line`, as an assembler makes it from `.file` and `.loc`.

use super::fixup::{Expr, Fixup, Usage};
use super::{Assembler, Piece};
use crate::line_tables::LineTable;
use crate::symbol::Interner;
use crate::{Location, Reloc, leb};

const LINE_BASE: i64 = -5;
const LINE_RANGE: u64 = 14;
/// The number of operands of each standard opcode, from 1 up.
const OPERAND_COUNTS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const FIRST_SPECIAL: u64 = OPERAND_COUNTS.len() as u64 + 1;

/// The `DW_LNS_*` and `DW_LNE_*` opcodes.
mod opcode {
    pub const ADVANCE_PC: u8 = 2;
    pub const ADVANCE_LINE: u8 = 3;
    pub const SET_FILE: u8 = 4;
    pub const SET_COLUMN: u8 = 5;
    pub const NEGATE_STATEMENT: u8 = 6;
    pub const SET_PROLOGUE_END: u8 = 10;
    pub const END_SEQUENCE: [u8; 3] = [0, 1, 1];
    pub const SET_ADDRESS: [u8; 3] = [0, 9, 2];
}

/// Sequences of rows: one for each piece that has locations.
#[derive(Default)]
pub(super) struct Program {
    bytes: Vec<u8>,
    pub fixups: Vec<Fixup>,
    /// Where the module's number for a file goes, and the fragment's number for it.
    file_gaps: Vec<(usize, u32)>,
}

impl Assembler {
    pub(super) fn line_program(&mut self) -> Program {
        self.locations.sort_by_key(|(spot, _)| spot.piece);
        let mut program = Program::default();
        for rows in self.locations.chunk_by(|a, b| a.0.piece == b.0.piece) {
            let (piece, mut address) = (rows[0].0.piece, self.offset(rows[0].0));
            let out = &mut program.bytes;
            out.extend(opcode::SET_ADDRESS);
            let value = Expr::in_section(piece, address);
            program.fixups.push(Fixup {
                offset: out.len() as u64,
                value,
                size: 8,
                usage: Usage::Absolute,
                reloc: Reloc::None,
            });
            out.extend([0; 8]);
            let mut last = Location {
                file: u32::MAX,
                line: 1,
                column: 0,
                is_statement: true,
                ends_prologue: false,
            };
            for &(spot, location) in rows {
                if location.file != last.file {
                    out.push(opcode::SET_FILE);
                    program.file_gaps.push((out.len(), location.file));
                }
                row(out, &last, &location, self.offset(spot) - address);
                (last, address) = (location, self.offset(spot));
            }
            with_operand(out, opcode::ADVANCE_PC, self.pieces[piece as usize].data.len() - address);
            out.extend(opcode::END_SEQUENCE);
        }
        program
    }
}

fn with_operand(out: &mut Vec<u8>, opcode: u8, operand: u64) {
    out.push(opcode);
    leb::unsigned(out, operand);
}

fn row(out: &mut Vec<u8>, last: &Location, next: &Location, mut bytes: u64) {
    if next.column != last.column {
        with_operand(out, opcode::SET_COLUMN, next.column.into());
    }
    out.extend((next.is_statement != last.is_statement).then_some(opcode::NEGATE_STATEMENT));
    out.extend(next.ends_prologue.then_some(opcode::SET_PROLOGUE_END));
    let mut lines = i64::from(next.line) - i64::from(last.line);
    if !(LINE_BASE..LINE_BASE + LINE_RANGE as i64).contains(&lines) {
        out.push(opcode::ADVANCE_LINE);
        leb::signed(out, std::mem::take(&mut lines));
    }
    let special = FIRST_SPECIAL + (lines - LINE_BASE) as u64;
    if special + LINE_RANGE * bytes > 0xff {
        with_operand(out, opcode::ADVANCE_PC, std::mem::take(&mut bytes));
    }
    out.push((special + LINE_RANGE * bytes) as u8);
}

impl Program {
    /// A table with no rows yet, and no length.
    pub fn header(files: &LineTable) -> Program {
        const PATH_AS_STRING: [u8; 2] = [1, 0x08];
        const DIRECTORY_AS_ULEB: [u8; 2] = [2, 0x0f];
        let is_v5 = files.version >= 5;
        let mut directories = Interner::default();
        let numbers: Vec<_> =
            files.files.iter().map(|file| directories.intern(&file.directory)).collect();

        let mut fields = vec![1];
        fields.extend((files.version >= 4).then_some(1));
        fields.extend([1, LINE_BASE as u8, LINE_RANGE as u8, FIRST_SPECIAL as u8]);
        fields.extend(OPERAND_COUNTS);
        let string = |out: &mut Vec<u8>, text: &[u8]| {
            // An empty string would end the list.
            out.extend(
                if text.is_empty() { b"." } else { text }
                    .iter()
                    .filter(|&&byte| byte != 0)
                    .chain(&[0]),
            );
        };
        if is_v5 {
            fields.push(1);
            fields.extend(PATH_AS_STRING);
            leb::unsigned(&mut fields, directories.strings.len().into());
        }
        // Before version 5, directory 0 and file 0 are not in the table.
        directories
            .strings
            .iter()
            .skip(usize::from(!is_v5))
            .for_each(|directory| string(&mut fields, directory));
        if is_v5 {
            fields.push(2);
            fields.extend([PATH_AS_STRING, DIRECTORY_AS_ULEB].as_flattened());
            leb::unsigned(&mut fields, files.files.len() as u64 + 1);
        } else {
            fields.push(0);
        }
        let entries = files.files.iter().zip(numbers);
        for (file, directory) in entries.clone().take(is_v5.into()).chain(entries) {
            string(&mut fields, &file.name);
            leb::unsigned(&mut fields, directory.into());
            fields.extend(if is_v5 { [].as_slice() } else { &[0, 0] });
        }
        fields.extend((!is_v5).then_some(0));

        let mut bytes = vec![0; 4];
        bytes.extend(files.version.to_le_bytes());
        bytes.extend(if is_v5 { [8, 0].as_slice() } else { &[] });
        bytes.extend((fields.len() as u32).to_le_bytes());
        bytes.extend(fields);
        Program { bytes, ..Program::default() }
    }

    /// `files` has the module's number for each file of `other`.
    pub fn append(&mut self, other: Program, files: &[u32]) {
        let (mut fixups, mut copied) = (other.fixups.into_iter().peekable(), 0);
        let gaps = other.file_gaps.iter().map(|&(at, file)| (at, Some(files[file as usize])));
        for (at, file) in gaps.chain([(other.bytes.len(), None)]) {
            let shift = (self.bytes.len() - copied) as u64;
            while let Some(fixup) = fixups.next_if(|fixup| fixup.offset < at as u64) {
                self.fixups.push(Fixup { offset: fixup.offset + shift, ..fixup });
            }
            self.bytes.extend(&other.bytes[std::mem::replace(&mut copied, at)..at]);
            file.into_iter().for_each(|file| leb::unsigned(&mut self.bytes, file.into()));
        }
    }

    pub fn into_piece(mut self) -> Piece {
        let length = self.bytes.len() as u32 - 4;
        self.bytes[..4].copy_from_slice(&length.to_le_bytes());
        Piece {
            section: LineTable::SECTION,
            log2_alignment: 0,
            data: self.bytes.into(),
            fixups: self.fixups,
        }
    }
}

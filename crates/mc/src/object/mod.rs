//! Turns the stream into an ELF object.
//!
//! An [`Assembler`] encodes a fragment's items as they come, leaving a gap for whatever has no size
//! yet. When the fragment ends, `relax` sizes the gaps. A [`Module`] joins the fragments, and once
//! it has all of them resolves symbols and writes the file.

mod compress;
mod elf;
mod encode;
mod fixup;
mod frames;
mod lines;
mod memo;
mod module;
mod relax;
mod resolve;

use std::hash::BuildHasher;

use hashbrown::{HashMap, HashSet, HashTable};
use rustc_hash::FxBuildHasher;

use crate::data::{Data, SHORT_RUN};
use crate::item::{Item, Scope};
use crate::symbol::Strings;
use crate::{
    Binding, Error, Inst, Label, Location, Mem, Operand, Reference, Reloc, Section, Symbol,
    SymbolKind, Visibility, leb,
};
use fixup::{Base, Expr, Fixup, Usage};
use memo::Encoder;
use relax::{Gap, GapKind};

pub use compress::Compression;
pub(crate) use encode::write_nops;
pub(crate) use module::Module;

/// No section or run of bytes may be longer, so that sums of sizes cannot overflow.
const MAX_SIZE: u64 = 1 << 47;

/// A position in a fragment, known before the gaps have their sizes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
struct Spot {
    piece: u32,
    /// The bytes before it, not counting gaps.
    bytes: u32,
    /// The gaps before it.
    gaps: u32,
}

/// A fragment's part of one section, before relaxation.
#[derive(Default)]
struct Draft {
    bytes: Vec<u8>,
    gaps: Vec<Gap>,
}

/// A fragment's part of one section, or in a module the whole section.
struct Piece {
    section: Section,
    log2_alignment: u8,
    data: Data,
    fixups: Vec<Fixup>,
}

/// Something that a fragment says about a symbol.
#[derive(Clone, Copy)]
enum Fact {
    /// It is at this position in a section.
    At(Expr),
    Alias(Expr),
    Absolute(i64),
    Common {
        size: u64,
        alignment: u64,
    },
    Binding(Binding),
    Visibility(Visibility),
    Kind(SymbolKind),
    Size(u64),
    /// It ends at this position in a section.
    End(Expr),
    Version {
        versioned: Symbol,
        renames: bool,
    },
}

pub(crate) struct Assembled {
    names: Strings,
    pieces: Vec<Piece>,
    facts: Vec<(Symbol, Fact)>,
    frames: frames::Frames,
    lines: lines::Program,
    /// From the first mark to each.
    pub mark_offsets: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct Assembler {
    encoder: Encoder,
    pieces: Vec<Piece>,
    piece_indices: HashTable<u32>,
    /// One for each piece, and spares from earlier fragments.
    drafts: Vec<Draft>,
    current: usize,
    /// Indexed by a label's kind, then its number.
    labels: [Vec<Option<Spot>>; 4],
    /// Where the symbols that are not labels are defined.
    definitions: HashMap<Symbol, Spot, FxBuildHasher>,
    /// The symbols that this fragment itself makes global or weak.
    exported: HashSet<Symbol, FxBuildHasher>,
    fixups: Vec<(Spot, Fixup)>,
    facts: Vec<(Symbol, Fact, Spot)>,
    frame_items: Vec<(Spot, frames::FrameItem)>,
    locations: Vec<(Spot, Location)>,
}

impl Assembler {
    pub fn clear(&mut self) {
        self.pieces.clear();
        self.piece_indices.clear();
        self.labels.iter_mut().for_each(Vec::clear);
        self.definitions.clear();
        self.exported.clear();
        self.fixups.clear();
        self.facts.clear();
        self.frame_items.clear();
        self.locations.clear();
    }

    #[inline]
    pub fn emit(&mut self, item: Item, scope: Scope) -> Result<(), Error> {
        match item {
            Item::Inst(inst) => self.inst(inst),
            Item::Section(section) => {
                self.switch_to(section);
                Ok(())
            }
            _ => self.directive(item, scope),
        }
    }

    #[inline]
    fn inst(&mut self, inst: &Inst) -> Result<(), Error> {
        if let [Operand::Mem(mem @ Mem { reloc: Reloc::TlsCall, .. })] = *inst.operands() {
            return self.descriptor_call(inst.op, mem);
        }
        let encoding = self.encoder.encode(inst)?;
        let draft = &mut self.drafts[self.current];
        encode::write_prefixes(inst.prefixes, &mut draft.bytes);
        if let (Some(jump), &[Operand::Target(target)]) = (encoding.jump, inst.operands()) {
            self.gap(relax::SHORT_JUMP, GapKind::Jump { jump, target, to: None });
            return Ok(());
        }
        let start = draft.bytes.len();
        // A copy of fixed length needs no call.
        draft.bytes.extend_from_slice(&encoding.bytes);
        draft.bytes.truncate(start + usize::from(encoding.length));
        for hole in encoding.holes.iter().map_while(Option::as_ref) {
            let Reference { symbol, reloc, addend } = inst.operands()[usize::from(hole.operand)]
                .reference()
                .expect("a hole is for a symbol");
            // The processor counts from the end of the instruction, the linker from the field.
            let to_end = if hole.usage.is_relative() { encoding.length - hole.offset } else { 0 };
            let value = Expr::new(symbol, None, addend.wrapping_sub(to_end.into()));
            let spot = Spot {
                piece: self.current as u32,
                bytes: start as u32 + u32::from(hole.offset),
                gaps: draft.gaps.len() as u32,
            };
            self.fixups.push((
                spot,
                Fixup { offset: 0, value, size: hole.size, usage: hole.usage, reloc },
            ));
        }
        Ok(())
    }

    /// `call *symbol@TLSCALL(%rax)` is `call *(%rax)`, with a relocation at its start.
    #[cold]
    fn descriptor_call(&mut self, op: faro_isa::Op, mem: Mem) -> Result<(), Error> {
        let value = Expr::new(mem.symbol.expect("a modifier has a symbol"), None, 0);
        let fixup = Fixup { offset: 0, value, size: 0, usage: Usage::Absolute, reloc: mem.reloc };
        self.fixups.push((self.here(), fixup));
        self.inst(&Inst::new(op, &[Mem { symbol: None, reloc: Reloc::None, ..mem }.into()]))
    }

    fn directive(&mut self, item: Item, scope: Scope) -> Result<(), Error> {
        use frames::FrameItem;
        let here = self.here();
        let mut state = |symbol, fact| self.facts.push((symbol, fact, here));
        match item {
            Item::Inst(_) | Item::Section(_) => unreachable!("`emit` takes these"),
            Item::Align(alignment) => {
                let piece = &mut self.pieces[self.current];
                piece.log2_alignment = piece.log2_alignment.max(alignment.log2);
                self.gap(0, GapKind::Align(alignment));
            }

            Item::Bytes(bytes) if bytes.len() + here.bytes as usize > i32::MAX as usize => {
                return Err(Error::new("more than 2 GiB of data that is not zeros"));
            }
            Item::Bytes(bytes) => self.bytes().extend_from_slice(bytes),
            Item::Integer { size, value } => {
                self.bytes().extend_from_slice(&value.to_le_bytes()[..size.into()])
            }
            Item::Fill { count: count @ ..=SHORT_RUN, byte } => {
                self.bytes().extend(std::iter::repeat_n(byte, count as usize))
            }
            Item::Fill { count, byte } => self.gap(count.min(MAX_SIZE + 1), GapKind::Fill(byte)),
            Item::Value { size, plus, minus } => {
                let value = Expr::new(plus.symbol, minus, plus.addend);
                self.fixups.push((
                    here,
                    Fixup { offset: 0, value, size, usage: Usage::Absolute, reloc: plus.reloc },
                ));
                self.bytes().extend_from_slice(&[0; 8][..size.into()]);
            }
            Item::Uleb(value) => leb::unsigned(self.bytes(), value),
            Item::Sleb(value) => leb::signed(self.bytes(), value),
            Item::LebDifference { signed, plus, minus } => {
                self.gap(1, GapKind::Leb { signed, plus, minus })
            }

            Item::Define(symbol) => return self.define(symbol, scope),
            Item::Alias { symbol, plus, .. } if plus.reloc != Reloc::None => {
                return Err(Error::about(
                    scope.name(symbol),
                    "cannot stand for an expression with `@`",
                ));
            }
            Item::Alias { symbol, plus, minus } => {
                state(symbol, Fact::Alias(Expr::new(plus.symbol, minus, plus.addend)))
            }
            Item::Absolute(symbol, value) => state(symbol, Fact::Absolute(value)),
            Item::Common { symbol, size, alignment } => {
                state(symbol, Fact::Common { size, alignment })
            }
            Item::Binding(symbol, binding) => {
                state(symbol, Fact::Binding(binding));
                if matches!(binding, Binding::Global | Binding::Weak) {
                    self.exported.insert(symbol);
                }
            }
            Item::Visibility(symbol, visibility) => state(symbol, Fact::Visibility(visibility)),
            Item::Kind(symbol, kind) => {
                state(symbol, Fact::Kind(kind));
                // A jump must not go straight to the resolver.
                if kind == crate::SymbolKind::Ifunc {
                    self.exported.insert(symbol);
                }
            }
            Item::Size(symbol, bytes) => state(symbol, Fact::Size(bytes)),
            Item::SizeToHere(symbol) => state(symbol, Fact::End(Expr::in_section(here.piece, 0))),
            Item::SizeUpTo(symbol, end) => state(symbol, Fact::End(Expr::new(end, None, 0))),
            Item::Version { symbol, versioned, renames } => {
                state(symbol, Fact::Version { versioned, renames })
            }

            Item::StartFde => self.frame_items.push((here, FrameItem::Start)),
            Item::Cfi(directive) => self.frame_items.push((here, FrameItem::Cfi(directive))),
            Item::Personality { encoding, symbol } => {
                self.frame_items.push((here, FrameItem::Personality(encoding, symbol)))
            }
            Item::Lsda { encoding, symbol } => {
                self.frame_items.push((here, FrameItem::Lsda(encoding, symbol)))
            }
            Item::EndFde => self.frame_items.push((here, FrameItem::End)),

            Item::Location(location) => self.locations.push((here, location)),
            Item::Ident(text) => {
                self.switch_to(&Section::COMMENT);
                self.bytes().extend(text.iter().chain(&[0]));
                self.current = here.piece as usize;
            }
        }
        Ok(())
    }

    fn switch_to(&mut self, section: &Section) {
        let count = self.pieces.len();
        self.current = find_or_add(&mut self.pieces, &mut self.piece_indices, section) as usize;
        match self.drafts.get_mut(self.current) {
            None => self.drafts.push(Draft::default()),
            Some(spare) if self.current == count => {
                spare.bytes.clear();
                spare.gaps.clear();
            }
            Some(_) => {}
        }
    }

    fn define(&mut self, symbol: Symbol, scope: Scope) -> Result<(), Error> {
        let here = self.here();
        let earlier = if let Symbol::Label(label) = symbol {
            let (spots, number) = (&mut self.labels[label.kind()], label.number() as usize);
            if spots.len() <= number {
                spots.resize(number + 1, None);
            }
            spots[number].replace(here)
        } else {
            if let Symbol::Global(index) = symbol
                && matches!(
                    scope.symbols.attributes(index).binding,
                    Binding::Global | Binding::Weak
                )
            {
                self.exported.insert(symbol);
            }
            self.facts.push((symbol, Fact::At(Expr::in_section(here.piece, 0)), here));
            self.definitions.insert(symbol, here)
        };
        earlier.map_or(Ok(()), |_| Err(Error::about(scope.name(symbol), "is already defined")))
    }

    #[inline]
    fn bytes(&mut self) -> &mut Vec<u8> {
        &mut self.drafts[self.current].bytes
    }

    #[inline]
    fn here(&self) -> Spot {
        let draft = &self.drafts[self.current];
        Spot {
            piece: self.current as u32,
            bytes: draft.bytes.len() as u32,
            gaps: draft.gaps.len() as u32,
        }
    }

    fn gap(&mut self, size: u64, kind: GapKind) {
        let draft = &mut self.drafts[self.current];
        draft.gaps.push(Gap { bytes: draft.bytes.len() as u32, size, total: 0, kind });
    }

    /// Where this fragment defines `symbol`.
    fn spot(&self, symbol: Symbol) -> Option<Spot> {
        match symbol {
            Symbol::Label(label) => *self.labels[label.kind()].get(label.number() as usize)?,
            _ => self.definitions.get(&symbol).copied(),
        }
    }

    /// The offset of `spot` in its piece, with the gaps as they now are.
    #[inline]
    fn offset(&self, spot: Spot) -> u64 {
        let gaps = &self.drafts[spot.piece as usize].gaps[..spot.gaps as usize];
        u64::from(spot.bytes) + gaps.last().map_or(0, |gap| gap.total)
    }

    /// Rewrites the labels in `expr` as offsets in pieces, as they mean nothing outside the fragment.
    fn without_labels(&self, mut expr: Expr) -> Result<Expr, Error> {
        expr.rebase(|base| match base {
            Base::Symbol(symbol @ Symbol::Label(label)) => match self.spot(symbol) {
                Some(spot) => Ok((Base::Section(spot.piece), self.offset(spot))),
                None => Err(Error::new(format!(
                    "label {}{} is not defined",
                    label.stem(),
                    label.number()
                ))),
            },
            _ => Ok((base, 0)),
        })?;
        Ok(expr)
    }

    pub fn finish(&mut self, names: Strings) -> Result<Assembled, Error> {
        self.relax()?;
        for index in 0..self.fixups.len() {
            let (spot, fixup) = self.fixups[index];
            let fixup = Fixup {
                offset: self.offset(spot),
                value: self.without_labels(fixup.value)?,
                ..fixup
            };
            self.pieces[spot.piece as usize].fixups.push(fixup);
        }
        self.fill_gaps()?;
        let settle = |&(symbol, fact, spot): &(Symbol, Fact, Spot)| {
            let spot = match fact {
                Fact::End(Expr { plus: Base::Symbol(end), .. }) => self
                    .spot(end)
                    .ok_or_else(|| Error::new("the end of a `.size` is not defined"))?,
                _ => spot,
            };
            let position = Expr::in_section(spot.piece, self.offset(spot));
            let fact = match fact {
                _ if matches!(symbol, Symbol::Label(_)) => {
                    return Err(Error::new("a local label has only a place"));
                }
                Fact::At(_) => Fact::At(position),
                Fact::End(_) => Fact::End(position),
                Fact::Alias(value) => Fact::Alias(self.without_labels(value)?),
                other => other,
            };
            Ok((symbol, fact))
        };
        let facts = self.facts.iter().map(settle).collect::<Result<_, _>>()?;
        let (frames, lines) = (self.frames()?, self.line_program());
        let marks =
            self.labels[Label::mark(0).kind()].iter().flatten().map(|&spot| self.offset(spot));
        let first = marks.clone().next().unwrap_or(0);
        let mark_offsets = marks.map(|offset| offset.wrapping_sub(first) as u32).collect();
        let pieces = std::mem::take(&mut self.pieces);
        Ok(Assembled { names, pieces, facts, frames, lines, mark_offsets })
    }
}

/// The index of the piece for `section`. Descriptions that differ only in type and flags mean one
/// section, as they do in assembly, where only the first mention need give them.
fn find_or_add(pieces: &mut Vec<Piece>, indices: &mut HashTable<u32>, section: &Section) -> u32 {
    fn key(section: &Section) -> impl std::hash::Hash + Eq {
        (&section.name, &section.group, &section.linked_to, section.unique)
    }
    let hash = FxBuildHasher.hash_one(key(section));
    if let Some(&index) =
        indices.find(hash, |&index| key(&pieces[index as usize].section) == key(section))
    {
        let known = &mut pieces[index as usize].section;
        let merging = crate::SectionFlags::MERGE | crate::SectionFlags::STRINGS;
        known.flags = known.flags | section.flags.without(merging);
        return index;
    }
    let index = pieces.len() as u32;
    pieces.push(Piece {
        section: section.clone(),
        log2_alignment: 0,
        data: Data::default(),
        fixups: Vec::new(),
    });
    indices.insert_unique(hash, index, |&index| {
        FxBuildHasher.hash_one(key(&pieces[index as usize].section))
    });
    index
}

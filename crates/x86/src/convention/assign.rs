//! Which register or stack slot each piece of a signature gets.

use super::pieces::Cut;
use crate::Subtarget;
use faro_dag::{Convention, Passed, Passing, Reg, RegSet, Signature, Type};
use smallvec::SmallVec;

pub(super) const SYSTEM_V_INTEGERS: [Reg; 6] =
    [Reg::RDI, Reg::RSI, Reg::RDX, Reg::RCX, Reg::R8, Reg::R9];
pub(super) const WIN64_INTEGERS: [Reg; 4] = [Reg::RCX, Reg::RDX, Reg::R8, Reg::R9];
/// It starts with those that a C function would preserve.
#[rustfmt::skip]
const PRESERVE_NONE_INTEGERS: [Reg; 12] = [
    Reg::R12, Reg::R13, Reg::R14, Reg::R15,
    Reg::RDI, Reg::RSI, Reg::RDX, Reg::RCX, Reg::R8, Reg::R9, Reg::R11, Reg::RAX,
];
pub(super) const VECTOR_ARGUMENTS: usize = 8;

pub(super) fn xmm(number: usize) -> Reg {
    Reg::xmm(number as u8)
}

/// The registers that a function of the convention leaves as they were, unless a result is in one.
pub fn callee_saved(convention: Convention) -> RegSet {
    const SYSTEM_V: RegSet =
        RegSet::of(&[Reg::RBX, Reg::RBP, Reg::R12, Reg::R13, Reg::R14, Reg::R15]);
    match convention {
        Convention::C | Convention::Fast | Convention::Swift | Convention::Tail => SYSTEM_V,
        Convention::SwiftTail => SYSTEM_V - Reg::R13 - Reg::R14,
        Convention::Cold => RegSet::ALL - Reg::RSP - Reg::RAX,
        Convention::PreserveMost => RegSet::GPRS - Reg::RSP - Reg::R11,
        Convention::PreserveAll => RegSet::ALL - Reg::RSP - Reg::R11,
        Convention::PreserveNone => Reg::RBP.into(),
        Convention::Win64 => SYSTEM_V | Reg::RSI | Reg::RDI | RegSet::xmm(6..=15),
    }
}

pub(super) fn keeps(convention: Convention, register: Reg) -> bool {
    callee_saved(convention).contains(register)
}

pub(super) const SWIFT_ERROR: Reg = Reg::R12;

fn is_swift(convention: Convention) -> bool {
    matches!(convention, Convention::Swift | Convention::SwiftTail)
}

/// The register that is set aside for an argument of this kind.
fn dedicated_register(convention: Convention, passed: &Passed) -> Option<Reg> {
    match passed.how {
        _ if convention == Convention::PreserveNone || !passed.ty.is_word() => None,
        Passing::Nest => Some(Reg::R10),
        Passing::SwiftError if passed.ty == Type::I64 => Some(SWIFT_ERROR),
        Passing::SwiftSelf => Some(Reg::R13),
        Passing::SwiftAsync => Some(Reg::R14),
        Passing::ResultAddress if is_swift(convention) => Some(Reg::RAX),
        _ => None,
    }
}

/// The position of the parameter whose pointee goes both ways in [`SWIFT_ERROR`].
pub(super) fn swift_error(signature: &Signature) -> Option<usize> {
    let is_it = |passed| dedicated_register(signature.convention, passed) == Some(SWIFT_ERROR);
    signature.parameters.iter().position(is_it)
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum ArgLocation {
    Register(Reg),
    /// At an offset from the first stack argument.
    Stack(u32),
    /// On the x87's stack, where the first is on top.
    X87,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub ty: Type,
    pub place: ArgLocation,
    /// The place holds the address of a copy.
    pub is_indirect: bool,
    /// The piece is the address of this many bytes, with this alignment, which are what is passed.
    pub bytes: Option<(u64, u64)>,
}

/// The places of all arguments, or of all results.
#[derive(Default)]
pub(super) struct Assignment {
    /// One for each value. Their pieces follow each other.
    pub cuts: SmallVec<[Cut; 8]>,
    pub pieces: SmallVec<[Piece; 8]>,
    pub integers: usize,
    /// The general registers that hold arguments.
    taken: RegSet,
    pub vectors: usize,
    pub stack_bytes: u32,
    pub stack_align: u32,
    /// How many of the stack's bytes the callee pops: none, or all.
    pub popped_bytes: u32,
}

fn cut(subtarget: &Subtarget, passed: &Passed, extended_bits: u32) -> Cut {
    let extension = if let Passing::Extended(sign) = passed.how { Some(sign) } else { None };
    Cut::new(subtarget, passed.ty, extension, extended_bits)
}

impl Assignment {
    /// `None` if the results go through memory.
    pub fn of_results(subtarget: &Subtarget, signature: &Signature) -> Option<Assignment> {
        let (mut all, mut x87) = (Assignment::default(), 0);
        let convention = signature.convention;
        let integers =
            &[Reg::RAX, Reg::RDX, Reg::RCX, Reg::R8][..3 + usize::from(is_swift(convention))];
        for result in &signature.results {
            let cut = cut(subtarget, result, 8);
            let ty = cut.piece;
            let vector_limit = match ty.bits() {
                _ if ty.is_vector() => 4,
                16 => 3,
                80 => 0,
                _ if is_swift(convention) => 4,
                32 | 64 if matches!(convention, Convention::Fast | Convention::Tail) => 3,
                _ => 2,
            };
            for _ in 0..cut.count {
                let place = if ty.is_word() {
                    all.integers += 1;
                    ArgLocation::Register(*integers.get(all.integers - 1)?)
                } else if all.vectors < vector_limit {
                    all.vectors += 1;
                    ArgLocation::Register(xmm(all.vectors - 1))
                } else if matches!(ty, Type::F32 | Type::F64 | Type::F80) && x87 < 2 {
                    x87 += 1;
                    ArgLocation::X87
                } else {
                    return None;
                };
                all.pieces.push(Piece { ty, place, is_indirect: false, bytes: None });
            }
            all.cuts.push(cut);
        }
        Some(all)
    }

    /// With `has_hidden_address`, the address for the results comes first.
    pub fn of_arguments(
        subtarget: &Subtarget,
        signature: &Signature,
        has_hidden_address: bool,
    ) -> Self {
        let mut all = Assignment::default();
        let is_win64 = signature.convention == Convention::Win64;
        if is_win64 {
            all.stack_bytes = 8 * WIN64_INTEGERS.len() as u32;
        }
        let hidden =
            has_hidden_address.then_some(Passed { ty: Type::I64, how: Passing::ResultAddress });
        for passed in hidden.iter().chain(&signature.parameters) {
            let cut = cut(subtarget, passed, if is_win64 { 8 } else { 32 });
            all.cuts.push(cut);
            let bytes = match passed.how {
                Passing::ByValue { bytes, align } => Some((bytes, align)),
                _ => None,
            };
            let piece =
                Piece { ty: cut.piece, place: ArgLocation::Stack(0), is_indirect: false, bytes };
            if let Some(register) = dedicated_register(signature.convention, passed)
                && !all.taken.contains(register)
            {
                all.taken |= register;
                all.pieces.push(Piece { place: ArgLocation::Register(register), ..piece });
            } else if is_win64 {
                (0..cut.count).for_each(|_| all.add_win64(piece));
            } else {
                all.add_system_v(signature, passed, piece, cut.count);
            }
        }
        if signature.convention.guarantees_tail_calls() {
            // With the return address, the area is a multiple of 16 bytes. So a tail call that swaps
            // one such area for another leaves the stack aligned.
            let padding = if all.stack_bytes.is_multiple_of(16) { 8 } else { 0 };
            all.stack_bytes = all.stack_bytes.saturating_add(padding);
            all.popped_bytes = all.stack_bytes;
        }
        all
    }

    fn add_system_v(&mut self, signature: &Signature, passed: &Passed, piece: Piece, count: usize) {
        // As in llc, `preserve_none` has its own registers only for words of 32 and 64 bits. The
        // address of `byval` bytes is one.
        let is_own = signature.convention == Convention::PreserveNone && passed.ty.bits() > 16;
        let mut integers = if is_own { &PRESERVE_NONE_INTEGERS[..] } else { &SYSTEM_V_INTEGERS };
        // A pair goes wholly in registers or wholly on the stack.
        let is_pair = passed.ty == Type::I128 && !matches!(passed.how, Passing::Field(_));
        if is_pair && self.integers + 2 > integers.len() {
            integers = &[];
            self.reserve(0, 16);
        }
        let ty = piece.ty;
        let may_use_gpr = ty.is_word() && (piece.bytes.is_none() || is_own);
        let may_use_xmm =
            !ty.is_word() && ty != Type::F80 && (ty.bytes() <= 16 || signature.named.is_none());
        for _ in 0..count {
            let place = if may_use_gpr && let Some(register) = self.take_first(integers) {
                ArgLocation::Register(register)
            } else if may_use_xmm && self.vectors < VECTOR_ARGUMENTS {
                self.vectors += 1;
                ArgLocation::Register(xmm(self.vectors - 1))
            } else if let Some((bytes, align)) = piece.bytes {
                self.reserve(bytes.max(1), align)
            } else {
                self.reserve(ty.bytes().into(), ty.bytes().next_power_of_two().into())
            };
            let is_indirect = piece.bytes.is_some() && matches!(place, ArgLocation::Register(_));
            self.pieces.push(Piece { place, is_indirect, ..piece });
        }
    }

    fn take_first(&mut self, integers: &[Reg]) -> Option<Reg> {
        let &register = integers.iter().find(|&&register| !self.taken.contains(register))?;
        self.taken |= register;
        self.integers += 1;
        Some(register)
    }

    /// Every piece takes one position, of which the first four are registers.
    fn add_win64(&mut self, piece: Piece) {
        let is_indirect = piece.bytes.is_some() || piece.ty.bytes() > 8;
        let place = match WIN64_INTEGERS.get(self.integers) {
            Some(&register) if is_indirect || piece.ty.is_word() => ArgLocation::Register(register),
            Some(_) => ArgLocation::Register(xmm(self.integers)),
            None => self.reserve(8, 8),
        };
        self.integers += 1;
        self.pieces.push(Piece { place, is_indirect, ..piece });
    }

    /// An absurd size saturates, and is refused with the frame.
    fn reserve(&mut self, bytes: u64, align: u64) -> ArgLocation {
        let narrow = |number: u64| u32::try_from(number).unwrap_or(u32::MAX);
        let offset = u64::from(self.stack_bytes).next_multiple_of(align.max(8));
        self.stack_bytes = narrow((offset + bytes).next_multiple_of(8));
        self.stack_align = self.stack_align.max(narrow(align));
        ArgLocation::Stack(narrow(offset))
    }

    pub fn places(&self) -> impl Iterator<Item = ArgLocation> {
        self.pieces.iter().map(|piece| piece.place)
    }

    /// Each piece that is in a register, with its index.
    pub fn in_registers(&self) -> impl Iterator<Item = (usize, Reg)> {
        self.pieces.iter().enumerate().filter_map(|(i, piece)| match piece.place {
            ArgLocation::Register(register) => Some((i, register)),
            _ => None,
        })
    }
}

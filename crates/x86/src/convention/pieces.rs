//! How a value is cut into pieces that each fit a register, as LLVM cuts it.

use crate::Subtarget;
use faro_dag::{Builder, Expr, Flags, Op, Sign, Type, Value, Values};
use faro_isa::Feature;

/// The pieces of a value. All have one type.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cut {
    pub piece: Type,
    pub count: usize,
    whole: Type,
    /// The sender extends an integer to its piece.
    extension: Option<Sign>,
}

impl Cut {
    /// An integer that is to be extended becomes at least `extended_bits` wide.
    pub fn new(
        subtarget: &Subtarget,
        whole: Type,
        extension: Option<Sign>,
        extended_bits: u32,
    ) -> Cut {
        if whole.is_vector() {
            let (piece, count) = vector_registers(subtarget, whole).unwrap_or_else(|| {
                let lane = Cut::new(subtarget, whole.element(), None, 0);
                (lane.piece, lane.count * whole.lanes())
            });
            return Cut { piece, count, whole, extension: None };
        }
        let least = if extension.is_some() { extended_bits } else { 8 };
        let (piece, count) = match whole.bits() {
            _ if whole.is_float() => (whole, 1),
            bits => {
                (Type::int(bits.next_power_of_two().clamp(least, 64)), bits.div_ceil(64) as usize)
            }
        };
        Cut { piece, count, whole, extension }
    }

    /// The cut of each lane, for a vector that is passed as scalars.
    fn of_lane(self) -> Cut {
        Cut { whole: self.whole.element(), count: self.count / self.whole.lanes(), ..self }
    }

    /// Appends the pieces of a value.
    pub fn split(self, b: &mut Builder, value: Value, out: &mut Values) {
        if self.piece == self.whole {
            out.push(value);
        } else if self.piece.is_vector() {
            let value = if self.whole.bits() < self.piece.bits() {
                // The further bits are the receiver's to ignore. A mask is held with its sign.
                let sign = if self.whole.bits() == 1 { Sign::Signed } else { Sign::Unsigned };
                b.convert(sign, value, self.whole.of(self.piece))
            } else {
                b.bitcast(value, self.whole.of(self.piece))
            };
            let lanes = self.piece.lanes();
            out.extend((0..self.count).map(|i| b.subvector(value, i * lanes, lanes)));
        } else if self.whole.is_vector() {
            for lane in 0..self.whole.lanes() {
                let scalar = b.extract(value, lane);
                self.of_lane().split(b, scalar, out);
            }
        } else {
            let sign = self.extension.unwrap_or(Sign::Unsigned);
            let value = b.convert(sign, value, self.filled());
            if self.count == 1 {
                return out.push(value);
            }
            out.extend((0..self.count as u64).map(|i| {
                let shifted = b.binary_with(Op::Shr(Sign::Unsigned), value, 64 * i);
                b.convert(sign, shifted, self.piece)
            }));
        }
    }

    /// For each piece, how many low bits the receiver may look at, or 64 for all.
    pub fn significant_bits(self) -> impl Iterator<Item = u8> {
        let has_junk = self.whole.is_int() && !self.whole.is_vector() && self.extension.is_none();
        (0..self.count as u32)
            .map(move |i| if has_junk { (self.whole.bits() - 64 * i).min(64) as u8 } else { 64 })
    }

    /// The integer that the pieces fill.
    fn filled(self) -> Type {
        Type::int(self.piece.bits() * self.count as u32)
    }

    pub fn join(self, b: &mut Builder, pieces: &[Value]) -> Value {
        if self.piece == self.whole {
            pieces[0]
        } else if self.piece.is_vector() {
            let all = b.concatenate(pieces);
            let lanes = b.subvector(all, 0, self.whole.lanes());
            let op = if self.whole.bits() < self.piece.bits() { Op::Trunc } else { Op::Bitcast };
            b.make(op, self.whole, &[lanes])
        } else if self.whole.is_vector() {
            let lane = self.of_lane();
            let lanes: Values = pieces.chunks(lane.count).map(|own| lane.join(b, own)).collect();
            b.make(Op::Build, self.whole, &lanes)
        } else {
            let lowest = b.convert(Sign::Unsigned, pieces[0], self.filled());
            let all = pieces.iter().zip(0..).skip(1).fold(lowest, |lower, (&piece, i)| {
                let piece = b.convert(Sign::Unsigned, piece, self.filled());
                let piece = b.binary_with(Op::Shl, piece, 64 * i);
                b.binary(Op::Or, lower, piece)
            });
            let flags = match self.extension {
                Some(Sign::Unsigned) => Flags::NUW,
                Some(Sign::Signed) => Flags::NSW,
                None => Flags::empty(),
            };
            b.build(Expr::new(Op::Trunc, self.whole, &[all]).with_flags(flags))
        }
    }
}

/// The type and number of the vector registers that hold a vector, unless it goes as scalars.
fn vector_registers(subtarget: &Subtarget, ty: Type) -> Option<(Type, usize)> {
    let widest = if subtarget.has(Feature::AVX) { subtarget.vectors.widest } else { 128 };
    if ty == Type::I1.by(64) {
        let bytes = widest as usize / 8;
        return subtarget.has(Feature::AVX512BW).then(|| (Type::I8.by(bytes), 64 / bytes));
    }
    let fills_register = |bits: u32| (128..=widest).contains(&bits);
    let is_half = ty.is_float() && ty.bits() == 16;
    let element = if is_half { Type::I16 } else { ty.element() };
    let lanes = ty.lanes().next_power_of_two().max(if is_half { 8 } else { 1 });
    let is_padded = lanes != ty.lanes();
    if lanes == 1 || ty.bits() > 64 {
        return None;
    }
    if !matches!(ty.bits(), 8 | 16 | 32 | 64) {
        // Odd lanes grow until they fill a register.
        let fits = |&bits: &u32| bits > ty.bits() && fills_register(bits * lanes as u32);
        let bits = [8, 16, 32, 64].into_iter().find(fits)?;
        return (!is_padded).then(|| (Type::int(bits).by(lanes), 1));
    }
    let bits = ty.bits() * lanes as u32;
    let register = bits.clamp(128, widest);
    (!is_padded || fills_register(bits))
        .then(|| (element.by((register / ty.bits()) as usize), bits.div_ceil(register) as usize))
}

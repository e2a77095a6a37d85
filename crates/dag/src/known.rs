//! Known bits and sign bits: what holds in every lane of an integer that is not poison.

use crate::{
    Builder, Context, Dag, FramePlace, Lane, Op, Scalar, Sign, Type, Value, low_bits, sign_extend,
};

/// Bounds the work of one question, and its recursion.
const MAX_DEPTH: u32 = 6;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct KnownBits {
    pub zeros: u64,
    pub ones: u64,
}

impl KnownBits {
    pub fn exactly(bits: u64, ty: Type) -> KnownBits {
        KnownBits { zeros: !bits & ty.ones(), ones: bits }
    }

    /// What is known of a number that is at most `limit`.
    pub fn at_most(limit: u64) -> KnownBits {
        KnownBits { zeros: !low_bits(64 - limit.leading_zeros()), ones: 0 }
    }

    /// What holds of both.
    pub fn common(self, other: KnownBits) -> KnownBits {
        KnownBits { zeros: self.zeros & other.zeros, ones: self.ones & other.ones }
    }

    /// The greatest unsigned value, which has every bit that may be set.
    pub fn max(self, ty: Type) -> u64 {
        !self.zeros & ty.ones()
    }

    fn map(self, f: impl Fn(u64) -> u64) -> KnownBits {
        KnownBits { zeros: f(self.zeros), ones: f(self.ones) }
    }

    fn add(self, other: KnownBits, carry: u64) -> KnownBits {
        let most = (!self.zeros).wrapping_add(!other.zeros).wrapping_add(carry);
        let least = self.ones.wrapping_add(other.ones).wrapping_add(carry);
        let carries_known = !(most ^ self.zeros ^ other.zeros) | (least ^ self.ones ^ other.ones);
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & carries_known;
        KnownBits { zeros: !most & known, ones: least & known }
    }
}

impl Builder<'_> {
    pub fn known_bits(&self, value: Value) -> KnownBits {
        self.dag.known_bits(self.target, value, 0)
    }

    /// The greatest unsigned value of an integer of at most 64 bits.
    pub fn max_value(&self, value: Value) -> u64 {
        self.known_bits(value).max(self.ty(value))
    }

    pub fn is_nonnegative(&self, value: Value) -> bool {
        self.ty(value).bits() <= 64 && self.known_bits(value).zeros & self.ty(value).sign_bit() != 0
    }

    /// How many of the top bits are equal: at least 1.
    pub fn sign_bits(&self, value: Value) -> u32 {
        self.dag.sign_bits(self.target, value, 0)
    }
}

impl Dag {
    /// Nothing is known of an element wider than 64 bits, or through `Freeze`, which may turn
    /// poison into any bits.
    pub fn known_bits(&self, target: Context, value: Value, depth: u32) -> KnownBits {
        let (ty, unknown) = (self.ty(value), KnownBits::default());
        if let Op::Const(bits) = self.op(value) {
            return KnownBits::exactly(bits, ty);
        }
        if depth >= MAX_DEPTH || ty.bits() > 64 {
            return unknown;
        }
        let of = |operand| self.known_bits(target, operand, depth + 1);
        let most = |operand| of(operand).max(self.ty(operand));
        let everything = KnownBits { zeros: !0, ones: !0 };
        let known = match self.view(value) {
            (Op::Lanes(id), _) => {
                self.tables.lanes.get(id.0).iter().fold(everything, |known, lane| match lane {
                    Scalar::Bits(bits) => known.common(KnownBits::exactly(*bits, ty)),
                    Scalar::Undef => unknown,
                    Scalar::Poison => known,
                })
            }
            (Op::Frame(FramePlace::Slot(slot)), _) => {
                KnownBits { zeros: self.tables.slots[slot.index()].align - 1, ones: 0 }
            }
            (Op::And, &[x, y]) => {
                let (x, y) = (of(x), of(y));
                KnownBits { zeros: x.zeros | y.zeros, ones: x.ones & y.ones }
            }
            (Op::Or, &[x, y]) => {
                let (x, y) = (of(x), of(y));
                KnownBits { zeros: x.zeros & y.zeros, ones: x.ones | y.ones }
            }
            (Op::Xor, &[x, y]) => {
                let (x, y) = (of(x), of(y));
                KnownBits {
                    zeros: (x.zeros & y.zeros) | (x.ones & y.ones),
                    ones: (x.zeros & y.ones) | (x.ones & y.zeros),
                }
            }
            (Op::Add, &[x, y]) => match of(x) {
                x if x == unknown => unknown,
                x => x.add(of(y), 0),
            },
            (Op::Sub, &[x, y]) => {
                let y = of(y);
                of(x).add(KnownBits { zeros: y.ones, ones: y.zeros }, 1)
            }
            (Op::Mul, &[x, y]) => {
                let (x, y) = (most(x), most(y));
                let low = low_bits(x.trailing_zeros() + y.trailing_zeros());
                KnownBits { zeros: KnownBits::at_most(x.saturating_mul(y)).zeros | low, ones: 0 }
            }
            (Op::MulHigh(Sign::Unsigned), &[x, y]) => KnownBits::at_most(
                ((u128::from(most(x)) * u128::from(most(y))) >> ty.bits()) as u64,
            ),
            (Op::Div(Sign::Unsigned), &[x, y]) => KnownBits::at_most(most(x) / of(y).ones.max(1)),
            (Op::Rem(Sign::Unsigned), &[x, y]) => {
                KnownBits::at_most(most(x).min(most(y).saturating_sub(1)))
            }
            (Op::Min(Sign::Unsigned), &[x, y]) => KnownBits::at_most(most(x).min(most(y))),
            (Op::SubSat(Sign::Unsigned), &[x, _]) => KnownBits::at_most(most(x)),
            (Op::Max(Sign::Signed), &[x, y]) => {
                let (x, y) = (of(x), of(y));
                KnownBits {
                    zeros: x.common(y).zeros | ((x.zeros | y.zeros) & ty.sign_bit()),
                    ones: x.common(y).ones,
                }
            }
            (Op::Min(Sign::Signed), &[x, y]) => match (most(x), most(y)) {
                (x, y) if (x | y) & ty.sign_bit() == 0 => KnownBits::at_most(x.min(y)),
                _ => unknown,
            },
            (Op::Max(_), &[x, y]) | (Op::Select, &[_, x, y]) => of(y).common(of(x)),
            (Op::Shl, &[x, amount]) => match self.bits_of(amount) {
                Some(n) if n < 64 => KnownBits {
                    zeros: (of(x).zeros << n) | low_bits(n as u32),
                    ones: of(x).ones << n,
                },
                _ => KnownBits { zeros: low_bits(most(x).trailing_zeros()), ones: 0 },
            },
            (Op::Shr(sign), &[x, amount]) => match (sign, self.bits_of(amount).filter(|&n| n < 64))
            {
                (Sign::Unsigned, Some(n)) => {
                    let x = of(x);
                    KnownBits { zeros: !(x.max(ty) >> n), ones: x.ones >> n }
                }
                (Sign::Unsigned, None) => KnownBits::at_most(most(x)),
                (Sign::Signed, Some(n)) => {
                    of(x).map(|bits| (sign_extend(bits, ty.bits()) >> n) as u64)
                }
                (Sign::Signed, None) => unknown,
            },
            (Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros, _) => {
                KnownBits::at_most(ty.bits().into())
            }
            (Op::Trunc, &[x]) => of(x),
            (Op::Extend(Sign::Unsigned), &[x]) => {
                let known = of(x);
                KnownBits { zeros: known.zeros | !self.ty(x).ones(), ones: known.ones }
            }
            (Op::Extend(Sign::Signed), &[x]) => {
                of(x).map(|bits| sign_extend(bits, self.ty(x).bits()) as u64)
            }
            (Op::Extract(_) | Op::ExtractAt, &[x, ..]) => of(x),
            (Op::Bitcast, &[x]) if self.ty(x).bits() == ty.bits() => of(x),
            (Op::Bitcast, &[x]) => match self.op(x) {
                Op::Shuffle(id) => zero_lanes(self.mask(id), self.ty(x), ty),
                _ => unknown,
            },
            (Op::Parts, parts) if self.is_in_own_lanes(value) => {
                parts.iter().fold(everything, |known, &x| known.common(of(x)))
            }
            (Op::Shuffle(id), sources) if sources.len() <= 2 => {
                let known = self.mask(id).iter().fold(everything, |known, lane| match lane {
                    Lane::Zero => known.common(KnownBits::exactly(0, ty)),
                    Lane::Undef => unknown,
                    _ => known,
                });
                sources.iter().fold(known, |known, &source| known.common(of(source)))
            }
            (Op::Machine(_), _) => target.known_bits(self, value, depth + 1),
            _ => unknown,
        };
        known.map(|bits| bits & ty.ones())
    }

    /// Whether a `Parts` node is a few registers with the same lanes as itself.
    fn is_in_own_lanes(&self, parts: Value) -> bool {
        let (ty, registers) = (self.ty(parts), self.operands(parts));
        let first = self.ty(registers[0]);
        registers.len() <= 8 && first.is_vector() && first.element() == ty.element()
    }

    pub fn sign_bits(&self, target: Context, value: Value, depth: u32) -> u32 {
        let ty = self.ty(value);
        if depth >= MAX_DEPTH {
            return 1;
        }
        let of = |operand| self.sign_bits(target, operand, depth + 1);
        let amount = |operand| self.bits_of(operand).map(|n| n.min(ty.bits().into()) as u32);
        let by_structure = match self.view(value) {
            (Op::Compare(_) | Op::FCompare(_), _) => return ty.bits(),
            (Op::Lanes(id), _) => {
                let of_lane = |lane: &Scalar| match *lane {
                    Scalar::Bits(bits) => KnownBits::exactly(bits, ty).sign_bits(ty),
                    Scalar::Undef => 1,
                    Scalar::Poison => ty.bits(),
                };
                return self.tables.lanes.get(id.0).iter().map(of_lane).min().unwrap_or(1);
            }
            (Op::Extend(Sign::Signed), &[x]) => return of(x) + ty.bits() - self.ty(x).bits(),
            (Op::Extend(Sign::Unsigned), &[x]) => ty.bits() - self.ty(x).bits(),
            (Op::Trunc, &[x]) => of(x).saturating_sub(self.ty(x).bits() - ty.bits()),
            (Op::Shr(Sign::Signed), &[x, n]) => of(x) + amount(n).unwrap_or(0),
            (Op::Shl, &[x, n]) => amount(n).map_or(1, |n| of(x).saturating_sub(n)),
            (Op::And | Op::Or | Op::Xor | Op::Min(_) | Op::Max(_), &[x, y])
            | (Op::Select, &[_, x, y]) => of(x).min(of(y)),
            (Op::Add | Op::Sub, &[x, y]) => of(x).min(of(y)) - 1,
            (Op::Mul, &[x, y]) => (of(x) + of(y)).saturating_sub(ty.bits() + 1),
            (Op::Extract(_), &[x]) => of(x),
            (Op::Machine(_), _) => target.sign_bits(self, value, depth + 1),
            (Op::Parts, parts) if self.is_in_own_lanes(value) => {
                parts.iter().map(|&x| of(x)).min().unwrap_or(1)
            }
            (Op::Bitcast, &[x]) if self.ty(x).bits() == ty.bits() => of(x),
            (Op::Bitcast, &[x])
                if self.ty(x).bits().is_multiple_of(ty.bits()) && of(x) == self.ty(x).bits() =>
            {
                ty.bits()
            }
            (Op::Shuffle(id), sources)
                if sources.len() <= 2 && !self.mask(id).contains(&Lane::Undef) =>
            {
                sources.iter().map(|&source| of(source)).min().unwrap_or(1)
            }
            _ => 1,
        };
        let by_bits =
            if ty.bits() <= 64 { self.known_bits(target, value, depth).sign_bits(ty) } else { 1 };
        by_structure.max(by_bits).min(ty.bits())
    }
}

/// What a shuffle's zero lanes say of the same bits as wider lanes: a legal zero extension.
fn zero_lanes(mask: &[Lane], narrow: Type, wide: Type) -> KnownBits {
    if !wide.bits().is_multiple_of(narrow.bits()) {
        return KnownBits::default();
    }
    let ratio = (wide.bits() / narrow.bits()) as usize;
    let is_zero =
        |&place: &usize| mask[place..].iter().step_by(ratio).all(|&lane| lane == Lane::Zero);
    let zeros =
        (0..ratio).filter(is_zero).map(|place| narrow.ones() << (place as u32 * narrow.bits()));
    KnownBits { zeros: zeros.sum(), ones: 0 }
}

impl KnownBits {
    fn sign_bits(self, ty: Type) -> u32 {
        let leading = |bits: u64| (bits << (64 - ty.bits())).leading_ones();
        leading(self.zeros).max(leading(self.ones)).max(1)
    }
}

//! Known bits and sign bits: what holds in every lane of an integer that is not poison.
//!
//! A question may be about some lanes only. That carries it through shuffles, and through casts
//! between lane widths: the high half of each quadword is every second doubleword.

use crate::graph::Facts;
use crate::{
    Builder, Context, Dag, FramePlace, Graph, Lane, Op, Scalar, Sign, Type, Value, low_bits,
    sign_extend,
};

/// Bounds the work of one question, and its recursion.
const MAX_DEPTH: u32 = 6;
/// A shuffle of more sources than this, or a parameter with more edges, is not looked into.
const MAX_SOURCES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct KnownBits {
    pub zeros: u64,
    pub ones: u64,
}

impl KnownBits {
    /// What holds of no lane at all, and so the start for [`KnownBits::common`].
    const EVERYTHING: KnownBits = KnownBits { zeros: !0, ones: !0 };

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

    fn sign_bits(self, ty: Type) -> u32 {
        let leading = |bits: u64| (bits << (64 - ty.bits())).leading_ones();
        leading(self.zeros).max(leading(self.ones)).max(1)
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
        Question { dag: self, target, lanes: LaneSet::ALL, depth }.known_bits(value)
    }

    pub fn sign_bits(&self, target: Context, value: Value, depth: u32) -> u32 {
        Question { dag: self, target, lanes: LaneSet::ALL, depth }.sign_bits(value)
    }

    /// Finds the [`Facts`] of each parameter that is a vector of integers. A rebuild meets a loop's
    /// parameters before their arguments, so it cannot ask then. An argument that depends on its
    /// own parameter is judged without them.
    pub(crate) fn learn_parameter_facts(&mut self, target: Context) {
        if !self.has_vectors() || !self.optimizes() {
            return;
        }
        for position in 0..self.cfg.order().len() {
            let block = self.cfg.order()[position];
            if self.cfg.predecessors(block).len() > MAX_SOURCES {
                continue;
            }
            for index in 0..self.parameters(block).len() {
                let parameter = self.parameters(block)[index];
                let ty = self.ty(parameter);
                if !ty.is_vector() || !ty.is_int() || !(8..=64).contains(&ty.bits()) {
                    continue;
                }
                let mut facts = Facts { bits: KnownBits::EVERYTHING, sign_bits: ty.bits() };
                for (_, argument) in self.incoming(parameter) {
                    facts.bits = facts.bits.common(self.known_bits(target, argument, 0));
                    facts.sign_bits = facts.sign_bits.min(self.sign_bits(target, argument, 0));
                }
                self.graph.parameter_facts.insert(parameter, facts);
            }
        }
    }
}

impl Builder<'_> {
    /// A parameter for the `old` one, with its facts. The pass must keep every bit of its arguments.
    pub(crate) fn parameter_with_facts(&mut self, old: &Graph, parameter: Value) -> Value {
        let new = self.parameter(old.ty(parameter));
        if old.ty(parameter).is_vector()
            && let Some(&facts) = old.parameter_facts.get(&parameter)
        {
            self.dag.graph.parameter_facts.insert(new, facts);
        }
        new
    }
}

/// Some lanes of a vector, a bit for each. Every lane from 64 on counts as lane 63.
#[derive(Clone, Copy, PartialEq, Eq)]
struct LaneSet(u64);

impl LaneSet {
    const ALL: LaneSet = LaneSet(u64::MAX);

    fn of(lanes: impl IntoIterator<Item = usize>) -> LaneSet {
        LaneSet(lanes.into_iter().fold(0, |set, lane| set | 1 << lane.min(63)))
    }

    fn members(self, ty: Type) -> impl Iterator<Item = usize> + Clone {
        (0..ty.lanes()).filter(move |&lane| self.0 >> lane.min(63) & 1 != 0)
    }
}

#[derive(Clone, Copy)]
struct Question<'a> {
    dag: &'a Dag,
    target: Context<'a>,
    lanes: LaneSet,
    depth: u32,
}

impl<'a> Question<'a> {
    /// The question to put to an operand.
    fn about(self, lanes: LaneSet) -> Question<'a> {
        Question { lanes, depth: self.depth + 1, ..self }
    }

    /// For a node that only moves lanes, each operand that the lanes come from, and the question to
    /// put to it. The other lanes are zero or poison. `None` if any may be undef.
    fn sources(self, value: Value) -> Option<impl Iterator<Item = (Value, Question<'a>)>> {
        let (dag, ty) = (self.dag, self.dag.ty(value));
        let (op, operands) = dag.view(value);
        let mut read = [LaneSet(0); MAX_SOURCES];
        if operands.len() > MAX_SOURCES {
            return None;
        }
        for lane in self.lanes.members(ty) {
            let origin = match op {
                Op::Shuffle(id) => dag.mask(id)[lane],
                Op::Build => Lane::of(lane, 0),
                Op::FromScalar if lane == 0 => Lane::of(0, 0),
                _ => Lane::Undef,
            };
            match origin {
                Lane::From { source, index } => {
                    read[usize::from(source)].0 |= LaneSet::of([index.into()]).0;
                }
                Lane::Undef => return None,
                Lane::Zero | Lane::Poison => {}
            }
        }
        let used = operands.iter().zip(read).filter(|&(_, lanes)| lanes != LaneSet(0));
        Some(used.map(move |(&source, lanes)| (source, self.about(lanes))))
    }

    /// The question about the piece number `piece` of each wide lane, to the `narrow` vector that
    /// was cast to the `wide` one.
    fn about_piece(self, narrow: Type, wide: Type, piece: u32) -> Question<'a> {
        let ratio = (wide.bits() / narrow.bits()) as usize;
        self.about(LaneSet::of(self.lanes.members(wide).map(|lane| lane * ratio + piece as usize)))
    }

    /// For a cast from `wide` to `narrow` lanes: the question to put to its operand, and the place
    /// in a wide lane of each piece that is asked about, as a number of bits.
    fn about_whole(self, wide: Type, narrow: Type) -> (Question<'a>, impl Iterator<Item = u32>) {
        let ratio = (wide.bits() / narrow.bits()) as usize;
        let members = self.lanes.members(narrow);
        let pieces = LaneSet::of(members.clone().map(|lane| lane % ratio));
        let places = pieces.members(narrow.by(ratio)).map(move |at| at as u32 * narrow.bits());
        (self.about(LaneSet::of(members.map(|lane| lane / ratio))), places)
    }

    fn known_bits(self, value: Value) -> KnownBits {
        let Question { dag, target, lanes, depth } = self;
        let (ty, unknown) = (dag.ty(value), KnownBits::default());
        if let Op::Const(bits) = dag.op(value) {
            return KnownBits::exactly(bits, ty);
        }
        if depth >= MAX_DEPTH || ty.bits() > 64 {
            return unknown;
        }
        let of = |operand| self.about(lanes).known_bits(operand);
        let of_all = |operand| self.about(LaneSet::ALL).known_bits(operand);
        let most = |operand| of(operand).max(dag.ty(operand));
        let known = match dag.view(value) {
            (Op::Lanes(id), _) => lanes.members(ty).fold(KnownBits::EVERYTHING, |known, lane| {
                match dag.tables.lanes.get(id.0)[lane] {
                    Scalar::Bits(bits) => known.common(KnownBits::exactly(bits, ty)),
                    Scalar::Undef => unknown,
                    Scalar::Poison => known,
                }
            }),
            (Op::Parameter, _) if ty.is_vector() => {
                dag.parameter_facts.get(&value).map_or(unknown, |facts| facts.bits)
            }
            (Op::Frame(FramePlace::Slot(slot)), _) => {
                KnownBits { zeros: dag.tables.slots[slot.index()].align - 1, ones: 0 }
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
            (Op::Shl, &[x, amount]) => match dag.bits_of(amount) {
                Some(n) if n < 64 => KnownBits {
                    zeros: (of(x).zeros << n) | low_bits(n as u32),
                    ones: of(x).ones << n,
                },
                _ => KnownBits { zeros: low_bits(most(x).trailing_zeros()), ones: 0 },
            },
            (Op::Shr(sign), &[x, amount]) => {
                match (sign, dag.bits_of(amount).filter(|&n| n < 64)) {
                    (Sign::Unsigned, Some(n)) => {
                        let x = of(x);
                        KnownBits { zeros: !(x.max(ty) >> n), ones: x.ones >> n }
                    }
                    (Sign::Unsigned, None) => KnownBits::at_most(most(x)),
                    (Sign::Signed, Some(n)) => {
                        of(x).map(|bits| (sign_extend(bits, ty.bits()) >> n) as u64)
                    }
                    (Sign::Signed, None) => unknown,
                }
            }
            (Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros, _) => {
                KnownBits::at_most(ty.bits().into())
            }
            (Op::Trunc, &[x]) => of(x),
            (Op::Extend(Sign::Unsigned), &[x]) => {
                let known = of(x);
                KnownBits { zeros: known.zeros | !dag.ty(x).ones(), ones: known.ones }
            }
            (Op::Extend(Sign::Signed), &[x]) => {
                of(x).map(|bits| sign_extend(bits, dag.ty(x).bits()) as u64)
            }
            (Op::Extract(lane), &[x]) => self.about(LaneSet::of([lane as usize])).known_bits(x),
            (Op::ExtractAt, &[x, _]) => of_all(x),
            (Op::Bitcast, &[x]) => self.bits_of_cast(x, ty),
            (Op::Parts, parts) if is_in_own_lanes(dag, value) => {
                parts.iter().fold(KnownBits::EVERYTHING, |known, &x| known.common(of_all(x)))
            }
            (op @ (Op::Shuffle(_) | Op::Build | Op::FromScalar), _) => {
                let Some(sources) = self.sources(value) else { return unknown };
                let has_zero = matches!(op, Op::Shuffle(id)
                    if lanes.members(ty).any(|lane| dag.mask(id)[lane] == Lane::Zero));
                let start =
                    if has_zero { KnownBits::exactly(0, ty) } else { KnownBits::EVERYTHING };
                sources.fold(start, |known, (x, question)| known.common(question.known_bits(x)))
            }
            (Op::Machine(_), _) => target.known_bits(dag, value, depth + 1),
            _ => unknown,
        };
        known.map(|bits| bits & ty.ones())
    }

    fn bits_of_cast(self, x: Value, to: Type) -> KnownBits {
        let from = self.dag.ty(x);
        if from.bits() == to.bits() {
            return self.about(self.lanes).known_bits(x);
        }
        if from.bits().min(to.bits()) < 8 || from.bits() > 64 {
            return KnownBits::default();
        }
        if from.bits().is_multiple_of(to.bits()) {
            let (question, places) = self.about_whole(from, to);
            let whole = question.known_bits(x);
            let piece = |place: u32| whole.map(|bits| bits >> place);
            return places.map(piece).fold(KnownBits::EVERYTHING, KnownBits::common);
        }
        if !to.bits().is_multiple_of(from.bits()) {
            return KnownBits::default();
        }
        (0..to.bits() / from.bits()).fold(KnownBits::default(), |lower, piece| {
            let known = self.about_piece(from, to, piece).bits_of_piece(x);
            let placed = known.map(|bits| bits << (piece * from.bits()));
            KnownBits { zeros: lower.zeros | placed.zeros, ones: lower.ones | placed.ones }
        })
    }

    /// What is known of narrow lanes that are pieces of wide ones.
    ///
    /// In the source a poison piece makes its whole wide lane poison, so it may be overlooked like
    /// any poison lane. An expansion, though, works on wide lanes and still needs the good pieces
    /// beside a poison one. From then on only the zeros that a shuffle really writes count.
    fn bits_of_piece(self, narrow: Value) -> KnownBits {
        let (dag, ty) = (self.dag, self.dag.ty(narrow));
        if !dag.function.has_junk_lanes {
            return self.known_bits(narrow);
        }
        let is_zero = matches!(dag.op(narrow), Op::Shuffle(id)
            if self.lanes.members(ty).all(|lane| dag.mask(id)[lane] == Lane::Zero));
        if is_zero { KnownBits::exactly(0, ty) } else { KnownBits::default() }
    }

    fn sign_bits(self, value: Value) -> u32 {
        let Question { dag, target, lanes, depth } = self;
        let ty = dag.ty(value);
        if depth >= MAX_DEPTH {
            return 1;
        }
        let of = |operand| self.about(lanes).sign_bits(operand);
        let amount = |operand| dag.bits_of(operand).map(|n| n.min(ty.bits().into()) as u32);
        let by_structure = match dag.view(value) {
            (Op::Compare(_) | Op::FCompare(_), _) => return ty.bits(),
            (Op::Lanes(id), _) => {
                let of_lane = |lane: usize| match dag.tables.lanes.get(id.0)[lane] {
                    Scalar::Bits(bits) => KnownBits::exactly(bits, ty).sign_bits(ty),
                    Scalar::Undef => 1,
                    Scalar::Poison => ty.bits(),
                };
                return lanes.members(ty).map(of_lane).min().unwrap_or(1);
            }
            (Op::Parameter, _) if ty.is_vector() => {
                dag.parameter_facts.get(&value).map_or(1, |facts| facts.sign_bits)
            }
            (Op::Extend(Sign::Signed), &[x]) => return of(x) + ty.bits() - dag.ty(x).bits(),
            (Op::Extend(Sign::Unsigned), &[x]) => ty.bits() - dag.ty(x).bits(),
            (Op::Trunc, &[x]) => of(x).saturating_sub(dag.ty(x).bits() - ty.bits()),
            (Op::Shr(Sign::Signed), &[x, n]) => of(x) + amount(n).unwrap_or(0),
            (Op::Shl, &[x, n]) => amount(n).map_or(1, |n| of(x).saturating_sub(n)),
            (Op::And | Op::Or | Op::Xor | Op::Min(_) | Op::Max(_), &[x, y])
            | (Op::Select, &[_, x, y]) => of(x).min(of(y)),
            (Op::Add | Op::Sub, &[x, y]) => of(x).min(of(y)) - 1,
            (Op::Mul, &[x, y]) => (of(x) + of(y)).saturating_sub(ty.bits() + 1),
            (Op::Extract(lane), &[x]) => self.about(LaneSet::of([lane as usize])).sign_bits(x),
            (Op::Machine(_), _) => target.sign_bits(dag, value, depth + 1),
            (Op::Parts, parts) if is_in_own_lanes(dag, value) => {
                parts.iter().map(|&x| self.about(LaneSet::ALL).sign_bits(x)).min().unwrap_or(1)
            }
            (Op::Bitcast, &[x]) => self.sign_bits_of_cast(x, ty),
            (Op::Shuffle(_) | Op::Build | Op::FromScalar, _) => match self.sources(value) {
                Some(sources) => {
                    sources.map(|(x, question)| question.sign_bits(x)).min().unwrap_or(ty.bits())
                }
                None => 1,
            },
            _ => 1,
        };
        let by_bits = if ty.bits() <= 64 { self.known_bits(value).sign_bits(ty) } else { 1 };
        by_structure.max(by_bits).min(ty.bits())
    }

    fn sign_bits_of_cast(self, x: Value, to: Type) -> u32 {
        let from = self.dag.ty(x);
        if from.bits() == to.bits() {
            self.about(self.lanes).sign_bits(x)
        } else if from.bits().is_multiple_of(to.bits()) && from.bits() <= 64 {
            // A piece has the copies of the sign that the pieces above it leave over.
            let (question, places) = self.about_whole(from, to);
            let above = from.bits() - to.bits() - places.min().unwrap_or(0);
            question.sign_bits(x).saturating_sub(above)
        } else if to.bits().is_multiple_of(from.bits()) && !self.dag.function.has_junk_lanes {
            self.about_piece(from, to, to.bits() / from.bits() - 1).sign_bits(x)
        } else {
            1
        }
    }
}

/// Whether a `Parts` node is a few registers with the same lanes as itself.
fn is_in_own_lanes(dag: &Dag, parts: Value) -> bool {
    let (ty, registers) = (dag.ty(parts), dag.operands(parts));
    let first = dag.ty(registers[0]);
    registers.len() <= MAX_SOURCES && first.is_vector() && first.element() == ty.element()
}

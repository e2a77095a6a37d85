//! Address modes: as much of a sum as fits `segment:[base + index * scale + displacement]`.

use faro_dag::{Flags, Op, Reach, Segment, TlsModel, Value};
use faro_isa::{self as isa, Width};
use faro_machine::Anchor;
use faro_machine::ssa::VReg;
use faro_mc::Reloc;

use crate::operand::Arg;
use crate::{Address, Selector};

const MAX_DEPTH: u32 = 4;
/// Leaves room for a frame offset or a symbol's address to be added.
const MAX_DISPLACEMENT: i64 = 1 << 30;
const MAX_SYMBOL_DISPLACEMENT: i64 = 1 << 24;

/// An address before its registers are asked for.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    base: Option<Value>,
    index: Option<(Value, u8)>,
    displacement: i64,
    /// A symbol that the linker adds to the displacement.
    absolute: Anchor,
    segment: Option<Segment>,
    purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Access,
    /// A `lea` takes no segment, and gains nothing by recomputing what others need anyway.
    Sum,
}

impl Terms {
    fn new(purpose: Purpose) -> Terms {
        Terms {
            base: None,
            index: None,
            displacement: 0,
            absolute: Anchor::None,
            segment: None,
            purpose,
        }
    }

    fn is_access(&self) -> bool {
        self.purpose == Purpose::Access
    }

    fn registers(&self) -> impl Iterator<Item = Value> {
        self.base.into_iter().chain(self.index.map(|(index, _)| index))
    }

    fn with_register(mut self, value: Value, scale: u8) -> Option<Terms> {
        match (self.base, self.index) {
            (None, _) if scale == 1 => self.base = Some(value),
            (_, None) => self.index = Some((value, scale)),
            _ => return None,
        }
        Some(self)
    }

    fn displaced(mut self, by: i64) -> Option<Terms> {
        self.displacement = self.displacement.checked_add(by)?;
        let limit =
            if self.absolute == Anchor::None { MAX_DISPLACEMENT } else { MAX_SYMBOL_DISPLACEMENT };
        (-limit..limit).contains(&self.displacement).then_some(self)
    }

    /// How many `add` and `shl` instructions the same sum would take.
    pub fn operations(&self) -> usize {
        let terms = [
            self.base.is_some(),
            self.index.is_some(),
            self.displacement != 0,
            self.absolute != Anchor::None,
        ];
        let is_scaled = self.index.is_some_and(|(_, scale)| scale > 1);
        (terms.into_iter().filter(|&term| term).count() + usize::from(is_scaled)).saturating_sub(1)
    }
}

impl Selector<'_> {
    pub(crate) fn address(&mut self, value: Value) -> Address {
        let none = Terms::new(Purpose::Access);
        let terms = self
            .add_term(none, value, 1, 0)
            .or(none.with_register(value, 1))
            .expect("one term fits");
        self.commit(terms)
    }

    /// `x + y` as the address of a `lea`.
    pub(crate) fn sum(&self, x: Value, y: Value) -> Terms {
        let none = Terms::new(Purpose::Sum);
        // Nothing is added to the displacement later, so it may have all its 32 bits.
        if let Some(number) = self.immediate(y)
            && none.displaced(number).is_none()
            && let Some(terms) = self.add_term(none, x, 1, 1)
            && terms.displacement == 0
            && terms.absolute == Anchor::None
            && terms.registers().all(|term| !self.dag.is_constant(term))
        {
            return Terms { displacement: number, ..terms };
        }
        self.add_both(none, x, y, 0).expect("two terms fit")
    }

    /// `(index + c) << count` as the address of a `lea`.
    pub(crate) fn scaled_offset(&self, sum: Value, count: u64) -> Option<Terms> {
        let (Op::Add, &[index, offset]) = self.inner(sum) else { return None };
        let scale = (1..=3).contains(&count).then(|| 1 << count)?;
        let terms = Terms::new(Purpose::Sum).displaced(self.immediate(offset)? << count)?;
        terms.with_register(index, scale)
    }

    fn add_both(&self, terms: Terms, x: Value, y: Value, depth: u32) -> Option<Terms> {
        let in_order =
            |x, y| self.add_term(self.add_term(terms, x, 1, depth + 1)?, y, 1, depth + 1);
        let unopened = || terms.with_register(x, 1)?.with_register(y, 1);
        in_order(x, y).or_else(|| in_order(y, x)).or_else(unopened)
    }

    /// Adds `value * scale`.
    fn add_term(&self, terms: Terms, value: Value, scale: u8, depth: u32) -> Option<Terms> {
        self.open_term(terms, value, scale, depth).or_else(|| terms.with_register(value, scale))
    }

    fn open_term(&self, terms: Terms, value: Value, scale: u8, depth: u32) -> Option<Terms> {
        let dag = self.dag;
        let takes_symbol = scale == 1 && terms.absolute == Anchor::None;
        let takes_segment = scale == 1 && terms.is_access() && terms.segment.is_none();
        match dag.view(value) {
            (Op::Const(_), _) => terms.displaced(dag.signed_of(value)?.checked_mul(scale.into())?),
            (Op::Symbol(id, offset), _)
                if takes_symbol
                    && !self.function.info.options.is_position_independent
                    && dag.symbol(id).reach == Reach::Local =>
            {
                Terms { absolute: Anchor::Symbol(id, Reloc::None), ..terms }
                    .displaced(offset.into())
            }
            (Op::SegmentBase(segment), _) if takes_segment => {
                Some(Terms { segment: Some(segment), ..terms })
            }
            (Op::ThreadLocal(id), _)
                if takes_symbol
                    && takes_segment
                    && dag.symbol(id).reach == Reach::ThreadLocal(TlsModel::LocalExec) =>
            {
                Terms {
                    absolute: Anchor::Symbol(id, Reloc::TpOff),
                    segment: Some(Segment::Fs),
                    ..terms
                }
                .displaced(0)
            }
            (op @ (Op::Add | Op::Or | Op::Shl | Op::Mul), &[x, y])
                if depth < MAX_DEPTH && self.may_open(terms, value, x, y) =>
            {
                match (op, dag.signed_of(y)) {
                    (Op::Or, _) if !self.is_sum(value, x, y) => None,
                    (Op::Add | Op::Or, Some(number)) => self.add_term(
                        terms.displaced(number.checked_mul(scale.into())?)?,
                        x,
                        scale,
                        depth + 1,
                    ),
                    (Op::Add | Op::Or, None) if scale == 1 => self.add_both(terms, x, y, depth),
                    (Op::Shl, Some(count @ 1..=3)) if scale << count <= 8 => {
                        self.add_term(terms, x, scale << count, depth + 1)
                    }
                    (Op::Mul, Some(factor @ (3 | 5 | 9))) if scale == 1 && terms.base.is_none() => {
                        terms.with_register(x, 1)?.with_register(x, factor as u8 - 1)
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Whether `value`, which is `x | y`, carries nowhere.
    pub(crate) fn is_sum(&self, value: Value, x: Value, y: Value) -> bool {
        let is_clear = |bits| bits & !self.dag.known_bits(self.subtarget, x, 3).zeros == 0;
        self.dag.flags(value).contains(Flags::DISJOINT) || self.dag.bits_of(y).is_some_and(is_clear)
    }

    /// Whether folding `value`, which is `x op y`, keeps no more registers alive than using it would.
    fn may_open(&self, terms: Terms, value: Value, x: Value, y: Value) -> bool {
        let dag = self.dag;
        let is_free = |operand| {
            matches!(dag.op(operand), Op::Const(_) | Op::Frame(_)) || self.is_wanted(operand)
        };
        if matches!((dag.op(x), dag.op(y)), (Op::Frame(_), Op::Const(_)))
            || self.is_absorbable(value)
        {
            return true;
        }
        if terms.is_access() && self.is_in_segment(value) {
            return true;
        }
        // Every `lea` and access can scale for itself, so the shift may never be needed.
        let is_scaling = dag.op(value) == Op::Shl && dag.node(value).block == self.block;
        if !(terms.is_access() || is_scaling)
            || (!dag.optimizes() && dag.node(value).block != self.block)
        {
            return false;
        }
        let is_near = dag.node(value).block == self.block || dag.bits_of(y).is_some();
        (is_near && !self.is_wanted(value))
            || (is_free(x) && is_free(y) && !self.is_outside_loop(value))
    }

    /// Whether a segment's base is a term of the sum. It is dear to read, and free as a prefix.
    fn is_in_segment(&self, sum: Value) -> bool {
        let is_base = |&term: &Value| matches!(self.dag.op(term), Op::SegmentBase(_));
        let adds_base =
            |&x: &Value| self.dag.op(x) == Op::Add && self.dag.operands(x).iter().any(is_base);
        adds_base(&sum) || self.dag.operands(sum).iter().any(adds_base)
    }

    pub(crate) fn segment_base(&mut self, segment: Segment) -> VReg {
        let op = if segment == Segment::Fs { isa::RDFSBASE } else { isa::RDGSBASE };
        self.define_gpr(op, Width::B64, &[])
    }

    pub(crate) fn commit(&mut self, mut terms: Terms) -> Address {
        let dag = self.dag;
        let is_frame = |value| matches!(dag.op(value), Op::Frame(_));
        match (terms.base, terms.index) {
            (Some(base), Some((index, 1))) if is_frame(index) => {
                (terms.base, terms.index) = (Some(index), Some((base, 1)))
            }
            // With no base, an address needs four bytes of displacement.
            (None, Some((index, 2))) => (terms.base, terms.index) = (Some(index), Some((index, 1))),
            _ => {}
        }
        let mut address = Address { segment: terms.segment, ..Address::anchored(terms.absolute) };
        let is_near =
            (-MAX_SYMBOL_DISPLACEMENT..MAX_SYMBOL_DISPLACEMENT).contains(&terms.displacement);
        match terms.base.map(|base| (base, dag.op(base))) {
            Some((_, Op::Frame(place))) if terms.absolute == Anchor::None => {
                address.anchor = Anchor::Frame(place)
            }
            Some((_, Op::Symbol(id, offset)))
                if address == Address::NONE
                    && terms.index.is_none()
                    && is_near
                    && dag.symbol(id).reach == Reach::Local =>
            {
                address.anchor = Anchor::Symbol(id, Reloc::None);
                terms.displacement += i64::from(offset);
            }
            Some((base, _)) => address.base = Some(self.reg(base)),
            None => {}
        }
        if let Some((index, scale)) = terms.index {
            (address.index, address.scale) = (Some(self.reg(index)), scale);
        }
        Address { displacement: terms.displacement as i32, ..address }
    }

    pub(crate) fn lea(&mut self, width: Width, address: Address) -> VReg {
        self.define_gpr(isa::LEA, width, &[Arg::Mem(address, 0)])
    }
}

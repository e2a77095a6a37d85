//! Shuffles that read or give a zmm register.
//!
//! The planner's maps are 32 bytes, so these are matched against a list of single instructions,
//! cheapest first. Each is taken only if what it does to every byte is what is wanted. The
//! permutations of AVX-512 come last and do any shuffle of two registers. What is left, and what
//! needs no more than a ymm register, is cut into halves for the planner.

use faro_dag::{
    Builder, Dag, Expr, Graph, Lane, Mask, Op, Rewrite, Sweep, Type, Value, Values, rebuild,
};
use faro_isa::{self as isa, Feature, LANE_FORMS, Lanes, LastOperand, Reach, Route, Width};
use smallvec::SmallVec;

use crate::Subtarget;
use crate::avx512::{by_lane, is_zmm, masks};
use crate::nodes::{MachineNodes, instruction};
use crate::vector::uncast;

const BYTES: usize = 64;

pub fn run(dag: &mut Dag, subtarget: &Subtarget) {
    let sweep = Sweep::new(dag);
    let has_byte_permutes = subtarget.has(Feature::AVX512VBMI);
    rebuild(dag, subtarget, &sweep, &mut Lowerer { has_byte_permutes });
}

struct Lowerer {
    has_byte_permutes: bool,
}

impl Rewrite for Lowerer {
    const IS_LEGAL: bool = true;

    fn node(&mut self, b: &mut Builder, _: &Graph, _: Value, e: Expr) -> Value {
        let Op::Shuffle(id) = e.op else { return b.build(e) };
        if !is_zmm(e.ty) && !e.operands.iter().any(|&source| is_zmm(b.ty(source))) {
            return b.build(e);
        }
        let size = e.ty.element().bytes() as usize;
        let byte = |at: usize| match b.mask(id).get(at / size) {
            Some(&Lane::From { source, index }) => {
                Lane::of(source.into(), usize::from(index) * size + at % size)
            }
            Some(Lane::Zero) => Lane::Zero,
            _ => Lane::Undef,
        };
        let wanted = Wanted::new(e.ty.element(), e.operands, (0..BYTES).map(byte).collect());
        let made = if is_zmm(e.ty) { self.whole(b, &wanted) } else { self.part(b, &wanted, e.ty) };
        view(b, made, e.ty)
    }
}

/// The low bytes of a register as another type, with anything above them.
fn view(b: &mut Builder, value: Value, ty: Type) -> Value {
    let lanes = ty.total_bits() / b.ty(value).bits();
    let resized = b.make(Op::Resize, b.ty(value).by(lanes as usize), &[value]);
    b.bitcast(resized, ty)
}

/// For each byte of a zmm register, the byte of a source that it is.
struct Wanted {
    element: Type,
    /// In the order in which they are first read.
    sources: Values,
    bytes: Mask,
}

impl Wanted {
    fn new(element: Type, all: &[Value], bytes: Mask) -> Wanted {
        let mut sources = Values::new();
        let bytes = faro_dag::mask::substitute(&bytes, |source, index| {
            if !sources.contains(&all[source]) {
                sources.push(all[source]);
            }
            Lane::of(sources.iter().take_while(|&&other| other != all[source]).count(), index)
        });
        Wanted { element, sources, bytes }
    }

    /// Whether an instruction that puts `gives(at)` in each byte will do.
    fn is(&self, gives: impl Fn(usize) -> Lane) -> bool {
        self.bytes.iter().enumerate().all(|(at, &byte)| byte.is_free() || byte == gives(at))
    }

    /// The source and the index of each byte that has them, with its place.
    fn reads(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        self.bytes.iter().enumerate().filter_map(|(at, byte)| match *byte {
            Lane::From { source, index } => Some((at, source.into(), index.into())),
            _ => None,
        })
    }

    /// The same in elements of `size` bytes, if it moves whole ones. Zeros count as free.
    fn in_elements(&self, size: usize) -> Option<Mask> {
        let mut lanes = Mask::from_elem(Lane::Undef, BYTES / size);
        for (at, source, index) in self.reads() {
            let (lane, own) = (&mut lanes[at / size], Lane::of(source, index / size));
            if index % size != at % size || (!lane.is_free() && *lane != own) {
                return None;
            }
            *lane = own;
        }
        Some(lanes)
    }

    /// A vector of the element with so many bytes.
    fn ty(&self, bytes: usize) -> Type {
        self.element.by(bytes / self.element.bytes() as usize)
    }

    /// The low bytes of a source.
    fn source(&self, b: &mut Builder, number: usize, bytes: usize) -> Value {
        view(b, self.sources[number], self.ty(bytes))
    }

    fn apply(
        &self,
        b: &mut Builder,
        op: isa::Op,
        numbers: &[usize],
        immediate: Option<u8>,
    ) -> Value {
        let sources: Values = numbers.iter().map(|&number| self.source(b, number, BYTES)).collect();
        b.make(Op::Machine(instruction(op, immediate)), self.ty(BYTES), &sources)
    }

    /// Each way to give an instruction its two operands.
    fn pairs(&self) -> &'static [[usize; 2]] {
        match self.sources.len() {
            1 => &[[0, 0]],
            2 => &[[0, 1], [1, 0]],
            _ => &[],
        }
    }

    /// Of two instructions that differ only in their masks, the one for the element.
    fn pick(&self, dwords: isa::Op, qwords: isa::Op) -> isa::Op {
        if self.element.bits() == 64 { qwords } else { dwords }
    }
}

impl Lowerer {
    /// A result of at most 256 bits.
    fn part(&self, b: &mut Builder, wanted: &Wanted, ty: Type) -> Value {
        let mut halves: SmallVec<[_; 32]> =
            wanted.reads().map(|(_, source, index)| (source, index / 32)).collect();
        halves.sort_unstable();
        halves.dedup();
        let reads_both = halves.windows(2).any(|pair| pair[0].0 == pair[1].0);
        let permuted = if reads_both { self.permutation(b, wanted) } else { None };
        permuted.unwrap_or_else(|| for_planner(b, wanted, 0, ty.bytes() as usize))
    }

    fn whole(&self, b: &mut Builder, wanted: &Wanted) -> Value {
        if wanted.sources.is_empty() {
            return b.constant(wanted.ty(BYTES), 0);
        }
        if wanted.is(|at| Lane::of(0, at)) {
            return wanted.sources[0];
        }
        if wanted.bytes[32..].iter().all(|byte| byte.is_free()) {
            return self.part(b, wanted, wanted.ty(32));
        }
        let rules =
            [zero_extension, broadcast, insertion, within_blocks, blend, of_blocks, rotation];
        let single = rules.into_iter().find_map(|rule| rule(b, wanted));
        single.or_else(|| self.permutation(b, wanted)).unwrap_or_else(|| {
            let [low, high] = [0, 32].map(|start| for_planner(b, wanted, start, 32));
            let ty = wanted.ty(BYTES);
            let low = view(b, low, ty);
            b.machine_with(wanted.pick(isa::VINSERTI32X8, isa::VINSERTI64X4), ty, &[low, high], 1)
        })
    }

    /// By a vector of indices, one instruction for each source after the first.
    fn permutation(&self, b: &mut Builder, wanted: &Wanted) -> Option<Value> {
        const OF_ONE: [isa::Op; 4] = [isa::VPERMB, isa::VPERMW, isa::VPERMD, isa::VPERMQ];
        const OF_TWO: [isa::Op; 4] = [isa::VPERMT2B, isa::VPERMT2W, isa::VPERMT2D, isa::VPERMT2Q];
        let count = wanted.sources.len();
        if count > 2 && !wanted.sources.iter().all(|&source| is_zmm(b.ty(source))) {
            return None;
        }
        let sizes = [wanted.element.bytes().max(4) as usize, 2, 1];
        let (size, lanes) =
            sizes.into_iter().find_map(|size| Some((size, wanted.in_elements(size)?)))?;
        let stays_in_block = wanted.reads().all(|(at, _, index)| at / 16 == index / 16);
        if size < 4 && count == 1 && stays_in_block {
            let control = b.constant_by(Type::I8.by(BYTES), |at| match wanted.bytes[at] {
                Lane::From { index, .. } => u64::from(index % 16),
                _ => 0x80,
            });
            let source = wanted.source(b, 0, BYTES);
            return Some(b.machine(isa::VPSHUFB, wanted.ty(BYTES), &[source, control]));
        }
        if size == 1 && !self.has_byte_permutes {
            return None;
        }
        let ty = Type::int(8 * size as u32).by(lanes.len());
        let indices = |b: &mut Builder, step: usize| {
            b.constant_by(ty, |at| match lanes[at] {
                Lane::From { source, index } if usize::from(source) == step.max(1) => {
                    usize::from(index) + lanes.len()
                }
                Lane::From { source: 0, index } if step <= 1 => index.into(),
                _ => at,
            } as u64)
        };
        let mut made = wanted.source(b, 0, BYTES);
        if count == 1 {
            let indices = indices(b, 0);
            made = b.machine(by_lane(ty, OF_ONE), ty, &[indices, made]);
        }
        for step in 1..count {
            let sources = [made, indices(b, step), wanted.source(b, step, BYTES)];
            made = b.machine(by_lane(ty, OF_TWO), ty, &sources);
        }
        Some(with_zeros(b, wanted, made))
    }
}

/// Clears the bytes that are wanted as zeros.
fn with_zeros(b: &mut Builder, wanted: &Wanted, value: Value) -> Value {
    if !wanted.bytes.contains(&Lane::Zero) {
        return value;
    }
    let ty = Type::I8.by(BYTES);
    let kept = b.constant_by(ty, |at| if wanted.bytes[at] == Lane::Zero { 0 } else { 0xff });
    let value = view(b, value, ty);
    b.machine(isa::VPAND, ty, &[value, kept])
}

/// So many bytes from `start` on, as a shuffle of xmm and ymm registers.
fn for_planner(b: &mut Builder, wanted: &Wanted, start: usize, bytes: usize) -> Value {
    let size = wanted.element.bytes() as usize;
    let own = &wanted.bytes[start..start + bytes];
    let mut pieces = Values::new();
    let firsts: Mask = own.iter().copied().step_by(size).collect();
    let lanes = faro_dag::mask::substitute(&firsts, |source, index| {
        let whole = wanted.sources[source];
        let is_near = |byte: &Lane| match *byte {
            Lane::From { source: other, index: at } if usize::from(other) == source => {
                usize::from(at) / 32 != index / 32 || usize::from(at) / 16 == index / 16
            }
            _ => true,
        };
        let width = if own.iter().all(is_near) { 16 } else { 32 };
        let (piece, index) = match (index / width, width) {
            _ if !is_zmm(b.ty(whole)) => (whole, index),
            (0, _) => (view(b, whole, wanted.ty(width)), index),
            (number, _) => {
                let op = if width == 16 {
                    wanted.pick(isa::VEXTRACTI32X4, isa::VEXTRACTI64X2)
                } else {
                    wanted.pick(isa::VEXTRACTI32X8, isa::VEXTRACTI64X4)
                };
                (b.machine_with(op, wanted.ty(width), &[whole], number as u8), index % width)
            }
        };
        if !pieces.contains(&piece) {
            pieces.push(piece);
        }
        Lane::of(pieces.iter().take_while(|&&other| other != piece).count(), index / size)
    });
    let is_in_place = |(at, lane): (usize, &Lane)| lane.is_free() || *lane == Lane::of(0, at);
    match *pieces {
        [] => b.constant(wanted.ty(bytes), 0),
        [only] if lanes.iter().enumerate().all(is_in_place) => view(b, only, wanted.ty(bytes)),
        _ => b.shuffle(&pieces, &lanes),
    }
}

fn zero_extension(b: &mut Builder, wanted: &Wanted) -> Option<Value> {
    // A move of an xmm or a ymm register clears the rest.
    for bytes in [16, 32] {
        if wanted.is(|at| if at < bytes { Lane::of(0, at) } else { Lane::Zero }) {
            let low = wanted.source(b, 0, bytes);
            return Some(b.machine(isa::VMOVDQA, wanted.ty(bytes), &[low]));
        }
    }
    let (op, ratio) = LANE_FORMS.iter().find_map(|form| {
        let Lanes::Extend(from, to) = form.lanes else { return None };
        let (from, to) = (usize::from(from), usize::from(to));
        let gives =
            |at| if at % to < from { Lane::of(0, at / to * from + at % to) } else { Lane::Zero };
        wanted.is(gives).then_some((form.op, to / from))
    })?;
    let low = wanted.source(b, 0, (BYTES / ratio).max(16));
    Some(b.machine(op, wanted.ty(BYTES), &[low]))
}

fn broadcast(b: &mut Builder, wanted: &Wanted) -> Option<Value> {
    const OPS: [isa::Op; 4] =
        [isa::VPBROADCASTB, isa::VPBROADCASTW, isa::VPBROADCASTD, isa::VPBROADCASTQ];
    let mut sizes =
        [1, 2, 4, 8, 16].into_iter().filter(|&size| size >= wanted.element.bytes() as usize);
    let size = sizes.find(|&size| wanted.is(|at| Lane::of(0, at % size)))?;
    let low = match b.view(uncast(b, wanted.sources[0])) {
        (Op::FromScalar, &[word])
            if b.ty(word).is_word()
                && b.ty(word).bytes() as usize == size
                && b.op(word) != Op::Load =>
        {
            word
        }
        _ => wanted.source(b, 0, 16),
    };
    let op = OPS.get(size.ilog2() as usize).copied().unwrap_or(isa::VBROADCASTI32X4);
    Some(b.machine(op, wanted.ty(BYTES), &[low]))
}

/// The low 128 or 256 bits of one source, in place of such a part of another.
fn insertion(b: &mut Builder, wanted: &Wanted) -> Option<Value> {
    let places = [(32, 1), (32, 0), (16, 1), (16, 2), (16, 3), (16, 0)];
    for (&[outer, inner], (bytes, place)) in
        wanted.pairs().iter().flat_map(|pair| places.map(|place| (pair, place)))
    {
        if wanted.is(|at| {
            if at / bytes == place { Lane::of(inner, at % bytes) } else { Lane::of(outer, at) }
        }) {
            let op = if bytes == 16 {
                wanted.pick(isa::VINSERTI32X4, isa::VINSERTI64X2)
            } else {
                wanted.pick(isa::VINSERTI32X8, isa::VINSERTI64X4)
            };
            let sources = [wanted.source(b, outer, BYTES), wanted.source(b, inner, bytes)];
            return Some(b.machine_with(op, wanted.ty(BYTES), &sources, place as u8));
        }
    }
    None
}

/// The instructions of `lanes.txt` that do to each half of a zmm register what they do to a ymm one.
fn within_blocks(b: &mut Builder, wanted: &Wanted) -> Option<Value> {
    let mut forms: SmallVec<[_; 64]> = LANE_FORMS
        .iter()
        .filter(|form| form.width == Width::B256 && form.last == LastOperand::Vector)
        .collect();
    let element_bytes = Some(wanted.element.bytes());
    forms.sort_by_key(|form| {
        (form.op.masked_lane_bytes() != element_bytes, form.is_float != wanted.element.is_float())
    });
    for form in forms {
        let chosen = |size: u8, reach: Reach| {
            let field = |(at, _, index): (usize, usize, usize)| {
                // Only these have fields enough for the upper half to have its own.
                let (shift, mask) = match (size, reach) {
                    (8, Reach::Half) => (at as u8 / 8, 1),
                    _ => reach.field(size, at as u8 % 32),
                };
                if reach.covers(at as u8) { ((index as u8 / size) & mask) << shift } else { 0 }
            };
            let immediate = wanted.reads().map(field).fold(0, |all, one| all | one);
            immediate..=immediate
        };
        let (immediates, step) = match form.lanes {
            Lanes::Permute(size, reach) => (chosen(size, reach), 1),
            Lanes::Shuffle(size) => (chosen(size, Reach::Half), 1),
            Lanes::Duplicate(..) | Lanes::Unpack(..) => (0..=0, 1),
            Lanes::Shift(16, _) | Lanes::Align => (1..=15, 1),
            Lanes::Shift(size, _) => (8..=8 * (size - 1), 8),
            _ => continue,
        };
        let has_own_fields =
            matches!(form.lanes, Lanes::Permute(8, Reach::Half) | Lanes::Shuffle(8));
        for immediate in immediates.step_by(step) {
            let upper = if has_own_fields { immediate >> 4 } else { immediate };
            let routes = [immediate, upper].map(|immediate| form.routes(immediate, &[0; 32]));
            for pair in wanted.pairs() {
                let gives = |at: usize| match routes[at / 32][at % 32] {
                    Route::Byte { operand, index } => {
                        Lane::of(pair[usize::from(operand)], at / 32 * 32 + usize::from(index))
                    }
                    Route::Zero => Lane::Zero,
                    _ => Lane::Undef,
                };
                if wanted.is(gives) {
                    let immediate = form.lanes.has_immediate().then_some(immediate);
                    return Some(wanted.apply(
                        b,
                        form.op,
                        &pair[..form.lanes.operand_count()],
                        immediate,
                    ));
                }
            }
        }
    }
    None
}

/// Every byte stays in its place.
fn blend(b: &mut Builder, wanted: &Wanted) -> Option<Value> {
    if wanted.sources.len() > 2 || wanted.reads().any(|(at, _, index)| at != index) {
        return None;
    }
    let mut made = wanted.source(b, 0, BYTES);
    if wanted.sources.len() == 2 {
        let (size, ty) = (wanted.element.bytes() as usize, wanted.ty(BYTES));
        let bits =
            wanted.reads().fold(0, |bits, (at, source, _)| bits | (source as u64) << (at / size));
        let word = b.constant(masks::word_for(ty.lanes()), bits);
        let (on, second) = (masks::to_register(b, word, ty.lanes()), wanted.source(b, 1, BYTES));
        made = masks::blend(b, on, second, made);
    }
    Some(with_zeros(b, wanted, made))
}

/// Two blocks of 128 bits from one source, then two from another.
fn of_blocks(b: &mut Builder, wanted: &Wanted) -> Option<Value> {
    let immediate =
        wanted.reads().fold(0, |all, (at, _, index)| all | (index / 16) << (at / 16 * 2));
    let block = |at: usize| immediate >> (at / 16 * 2) & 3;
    let fits =
        |pair: &&[usize; 2]| wanted.is(|at| Lane::of(pair[at / 32], 16 * block(at) + at % 16));
    let pair = wanted.pairs().iter().find(fits)?;
    Some(wanted.apply(
        b,
        wanted.pick(isa::VSHUFI32X4, isa::VSHUFI64X2),
        pair,
        Some(immediate as u8),
    ))
}

/// Two sources end to end, from some doubleword on.
fn rotation(b: &mut Builder, wanted: &Wanted) -> Option<Value> {
    let (at, _, index) = wanted.reads().next()?;
    let (distance, size) = ((index + BYTES - at) % BYTES, wanted.element.bytes().max(4) as usize);
    let fits = |&&[high, low]: &&[usize; 2]| {
        wanted.is(|at| {
            Lane::of(if at + distance < BYTES { low } else { high }, (at + distance) % BYTES)
        })
    };
    if !distance.is_multiple_of(size) {
        return None;
    }
    let pair = wanted.pairs().iter().find(fits)?;
    Some(wanted.apply(
        b,
        wanted.pick(isa::VALIGND, isa::VALIGNQ),
        pair,
        Some((distance / size) as u8),
    ))
}

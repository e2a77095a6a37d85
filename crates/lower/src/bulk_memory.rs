//! Copying, filling and comparing blocks of memory: in a few moves if the size is small and known,
//! and otherwise by libc.

use faro_dag::Sign::Unsigned;
use faro_dag::{Exit, Goal, IntCond, Op, Reduction, Type, Value, Values};
use faro_ir::{self as ir, Intrinsic};
use smallvec::SmallVec;

use crate::Lowering;

/// The most moves of the widest kind for a copy, a fill and a comparison. Half as many for size.
const COPY_MOVES: u64 = 8;
const FILL_MOVES: u64 = 16;
const COMPARE_MOVES: u64 = 4;
/// The same for `memcpy.inline` and `memset.inline`, which become a loop beyond it.
const INLINE_MOVES: u64 = 128;

/// The type and offset of each move.
type Moves = SmallVec<[(Type, i64); 16]>;

fn move_type(bytes: u64) -> Type {
    if bytes <= 8 { Type::int(8 * bytes as u32) } else { Type::I8.by(bytes as usize) }
}

/// The moves that touch each of `size` bytes once, as a device's registers may need.
fn disjoint_moves(size: u64, widest: u64) -> Moves {
    let (mut moves, mut offset) = (Moves::new(), 0);
    while let Some(log2) = (size - offset).checked_ilog2() {
        let width = widest.min(1 << log2);
        moves.push((move_type(width), offset as i64));
        offset += width;
    }
    moves
}

/// The fewest moves that cover `size` bytes. The last may overlap the one before:
/// 31 bytes are two moves of 16, at 0 and 15.
fn moves(size: u64, widest: u64, narrowest: u64) -> Moves {
    let Some(log2) = size.checked_ilog2() else { return SmallVec::new() };
    let width = widest.min(1 << log2);
    let mut moves: Moves =
        (0..size / width).map(|i| (move_type(width), (i * width) as i64)).collect();
    if !size.is_multiple_of(width) {
        let last = (size % width).next_power_of_two().max(narrowest.min(width));
        moves.push((move_type(last), (size - last) as i64));
    }
    moves
}

impl Lowering<'_> {
    fn widest_move(&self) -> u64 {
        if self.b.function.avoids_vectors { 8 } else { 32 }
    }

    fn moves_for(&self, store: Op, size: u64, narrowest: u64) -> Moves {
        match store {
            Op::OrderedStore => disjoint_moves(size, self.widest_move()),
            _ => moves(size, self.widest_move(), narrowest),
        }
    }

    /// The size, if it is known and takes at most so many moves.
    fn short_size(&self, size: Value, moves: u64) -> Option<u64> {
        let moves = if self.b.function.goal == Goal::Size { moves / 2 } else { moves };
        self.b.bits_of(size).filter(|&size| size <= moves * self.widest_move())
    }

    /// `memcpy`, `memmove`, `memset` and their `.inline` forms.
    pub(crate) fn bulk_memory(
        &mut self,
        inst: ir::Inst,
        intrinsic: Intrinsic,
        operands: &[ir::Value],
    ) {
        let (to, source) = (self.address(operands[0]), self.address(operands[1]));
        let size = self.value(operands[2]);
        let size = self.b.convert(Unsigned, size, Type::I64);
        let is_volatile = self.f.unsigned(operands[3]) != Some(0);
        let accesses =
            if is_volatile { (Op::OrderedLoad, Op::OrderedStore) } else { (Op::Load, Op::Store) };
        let is_fill = matches!(intrinsic, Intrinsic::Memset | Intrinsic::MemsetInline);
        let (name, limit) = match intrinsic {
            Intrinsic::Memcpy => (Some("memcpy"), COPY_MOVES),
            Intrinsic::Memmove => (Some("memmove"), COPY_MOVES),
            Intrinsic::Memset => (Some("memset"), FILL_MOVES),
            _ => (None, INLINE_MOVES),
        };
        match (self.short_size(size, limit), name) {
            (Some(size), _) if is_fill => self.fill(to, source, size, accesses.1),
            (Some(size), _) => {
                self.copy(to, source, size, accesses, intrinsic == Intrinsic::Memmove)
            }
            (None, Some(name)) => {
                let source =
                    if is_fill { self.b.convert(Unsigned, source, Type::I32) } else { source };
                self.delegate(inst, name, Type::VOID, &[to, source, size]);
            }
            (None, None) => self.for_each_byte(size, |l, index| {
                let from = (!is_fill).then(|| l.b.binary(Op::Add, source, index));
                let byte = from.map_or(source, |from| l.b.make(accesses.0, Type::I8, &[from]));
                let to = l.b.binary(Op::Add, to, index);
                l.b.effect(accesses.1, &[to, byte]);
            }),
        }
    }

    /// Where the blocks may overlap, everything is read before anything is written.
    pub(crate) fn copy(
        &mut self,
        to: Value,
        from: Value,
        size: u64,
        (load, store): (Op, Op),
        may_overlap: bool,
    ) {
        let moves = self.moves_for(store, size, 1);
        for group in moves.chunks(if may_overlap { usize::MAX } else { 2 }) {
            let loaded = group.iter().map(|&(ty, offset)| {
                let address = self.b.offset(from, offset);
                self.b.make(load, ty, &[address])
            });
            let loaded: Values = loaded.collect();
            for (&(_, offset), value) in group.iter().zip(loaded) {
                let address = self.b.offset(to, offset);
                self.b.effect(store, &[address, value]);
            }
        }
    }

    fn fill(&mut self, to: Value, byte: Value, size: u64, store: Op) {
        const EVERY_BYTE: u64 = u64::MAX / 0xff;
        let known = self.b.bits_of(byte);
        // One splat serves every move, where a narrower move would need a value of its own.
        let moves = self.moves_for(store, size, if known == Some(0) { 1 } else { 32 });
        for (ty, offset) in moves {
            let value = match known {
                Some(byte) => self.b.constant(ty, byte * EVERY_BYTE),
                None if ty.is_vector() => self.b.splat(byte, ty.lanes()),
                None => {
                    let wide = self.b.convert(Unsigned, byte, ty);
                    self.b.binary_with(Op::Mul, wide, EVERY_BYTE)
                }
            };
            let address = self.b.offset(to, offset);
            self.b.effect(store, &[address, value]);
        }
    }

    fn for_each_byte(&mut self, size: Value, body: impl FnOnce(&mut Self, Value)) {
        let [head, step, done] = [(); 3].map(|()| self.b.new_block());
        let zero = self.b.constant(Type::I64, 0);
        self.b.jump(head, &[zero]);
        self.b.begin(head);
        let index = self.b.parameter(Type::I64);
        let goes_on = self.b.compare(IntCond::Ne, index, size);
        self.b.branch(goes_on, Exit::from(step), Exit::from(done));
        self.b.begin(step);
        body(self, index);
        let next = self.b.offset(index, 1);
        self.b.jump(head, &[next]);
        self.b.begin(done);
    }

    /// `bcmp` of a short, known size: 0 if the blocks are equal, else 1.
    pub(crate) fn blocks_differ(&mut self, x: Value, y: Value, size: Value) -> Option<Value> {
        let size = self.short_size(size, COMPARE_MOVES)?;
        let moves = moves(size, self.widest_move(), 32);
        let mut pairs =
            moves.iter().map(|&(ty, offset)| [x, y].map(|base| self.load_at(ty, base, offset)));
        let differs = match *pairs.by_ref().collect::<SmallVec<[_; 4]>>() {
            [] => self.b.constant(Type::I1, 0),
            [[x, y]] => self.b.compare(IntCond::Ne, x, y),
            ref pairs => {
                let differences: Values =
                    pairs.iter().map(|&[x, y]| self.b.binary(Op::Xor, x, y)).collect();
                let any = differences.into_iter().reduce(|x, y| self.b.binary(Op::Or, x, y))?;
                self.b.compare_with(IntCond::Ne, any, 0)
            }
        };
        let differs = match self.b.ty(differs).is_vector() {
            true => self.b.make(Op::Reduce(Reduction::Or), Type::I1, &[differs]),
            false => differs,
        };
        Some(self.b.convert(Unsigned, differs, Type::I32))
    }

    /// `memcmp` of up to 16 bytes, as big-endian numbers. The first pair that differs decides.
    pub(crate) fn order_blocks(&mut self, x: Value, y: Value, size: Value) -> Option<Value> {
        let size = self.b.bits_of(size).filter(|size| (1..=16).contains(size))?;
        let mut deciding: Option<[Value; 2]> = None;
        for &(ty, offset) in moves(size, 8, 8).iter().rev() {
            let pair = [x, y].map(|base| self.load_at(ty, base, offset));
            deciding = Some(deciding.map_or(pair, |later| {
                let differs = self.b.compare(IntCond::Ne, pair[0], pair[1]);
                [0, 1].map(|side| self.b.select(differs, pair[side], later[side]))
            }));
        }
        let pair = deciding?.map(|x| if size == 1 { x } else { self.b.unary(Op::ByteSwap, x) });
        if size < 4 {
            let [x, y] = pair.map(|x| self.b.convert(Unsigned, x, Type::I32));
            return Some(self.b.binary(Op::Sub, x, y));
        }
        Some(self.b.make(Op::ThreeWay(Unsigned), Type::I32, &pair))
    }

    fn load_at(&mut self, ty: Type, base: Value, offset: i64) -> Value {
        let address = self.b.offset(base, offset);
        self.b.load(ty, address)
    }
}

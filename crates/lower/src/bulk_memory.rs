//! Copying, filling and comparing blocks of memory: in a few moves if the size is small and known,
//! and otherwise by libc.

use faro_dag::Sign::Unsigned;
use faro_dag::{
    Exit, Goal, IntCond, Op, Overlap, Reduction, Type, Value, Values, Volatility, covering_moves,
};
use faro_ir::{self as ir, Intrinsic};
use smallvec::SmallVec;

use crate::Lowering;

/// The most moves of the widest kind for a copy, a fill and a comparison. Half as many for size.
const COPY_MOVES: u64 = 8;
const FILL_MOVES: u64 = 16;
const COMPARE_MOVES: u64 = 4;
/// The same for `memcpy.inline` and `memset.inline`, which become a loop beyond it.
const INLINE_MOVES: u64 = 128;

impl Lowering<'_> {
    /// The size, if it is known and takes at most so many moves.
    fn short_size(&self, size: Value, moves: u64) -> Option<u64> {
        let moves = if self.b.function.goal == Goal::Size { moves / 2 } else { moves };
        self.b.bits_of(size).filter(|&size| size <= moves * self.b.widest_move())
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
        let volatility = match self.f.unsigned(operands[3]) {
            Some(0) => Volatility::Plain,
            _ => Volatility::Volatile,
        };
        let overlap = if intrinsic == Intrinsic::Memmove { Overlap::Maybe } else { Overlap::Never };
        let is_fill = matches!(intrinsic, Intrinsic::Memset | Intrinsic::MemsetInline);
        let (name, limit) = match intrinsic {
            Intrinsic::Memcpy => (Some("memcpy"), COPY_MOVES),
            Intrinsic::Memmove => (Some("memmove"), COPY_MOVES),
            Intrinsic::Memset => (Some("memset"), FILL_MOVES),
            _ => (None, INLINE_MOVES),
        };
        match (self.short_size(size, limit), name) {
            (Some(size), _) if is_fill => self.b.fill_block(to, source, size, volatility),
            (Some(size), _) => self.b.copy_block(to, source, size, volatility, overlap),
            (None, Some(name)) => {
                let source =
                    if is_fill { self.b.convert(Unsigned, source, Type::I32) } else { source };
                self.delegate(inst, name, Type::VOID, &[to, source, size]);
            }
            (None, None) => self.for_each_byte(size, |l, index| {
                let from = (!is_fill).then(|| l.b.binary(Op::Add, source, index));
                let byte =
                    from.map_or(source, |from| l.b.make(volatility.load(), Type::I8, &[from]));
                let to = l.b.binary(Op::Add, to, index);
                l.b.effect(volatility.store(), &[to, byte]);
            }),
        }
    }

    fn is_short_block(&self, bytes: u64) -> bool {
        /// All are loaded before the first is stored, so they have to fit the registers.
        const MOST_MOVES: u64 = 14;
        bytes <= MOST_MOVES * self.b.widest_move()
    }

    /// A function that wants no builtins may have no `memmove` to call, or may be it.
    pub(crate) fn may_move_block(&self, bytes: u64) -> bool {
        let switches = ["no-builtins", "no-builtin-memmove"];
        self.is_short_block(bytes) || switches.iter().all(|key| self.string_attr(key).is_none())
    }

    /// `memmove`, for a copy that the source spells as a load and a store.
    pub(crate) fn move_block(&mut self, to: Value, from: Value, bytes: u64) {
        if self.is_short_block(bytes) {
            return self.b.copy_block(to, from, bytes, Volatility::Plain, Overlap::Maybe);
        }
        let bytes = self.b.constant(Type::I64, bytes);
        self.b.call_runtime("memmove", Type::VOID, &[to, from, bytes]);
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
        let moves = covering_moves(size, self.b.widest_move(), self.b.widest_move());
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
        let differs = if self.b.ty(differs).is_vector() {
            self.b.make(Op::Reduce(Reduction::Or), Type::I1, &[differs])
        } else {
            differs
        };
        Some(self.b.convert(Unsigned, differs, Type::I32))
    }

    /// `memcmp` of up to 16 bytes, as big-endian numbers. The first pair that differs decides.
    pub(crate) fn order_blocks(&mut self, x: Value, y: Value, size: Value) -> Option<Value> {
        let size = self.b.bits_of(size).filter(|size| (1..=16).contains(size))?;
        let mut deciding: Option<[Value; 2]> = None;
        for &(ty, offset) in covering_moves(size, 8, 8).iter().rev() {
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

//! Atomic accesses and fences.
//!
//! All are done on integers. What x86 has no instruction for is a loop round a compare-and-exchange,
//! and what is misaligned or over 16 bytes goes to libatomic.

use faro_dag::{Atomic, Builder, Exit, Expr, Extremum, Flags, IntCond, Op, Sign, Type, Value};
use faro_ir::{self as ir, Access, BinaryOp, IntPredicate, Ordering, Result, RmwOp, ensure};

use crate::Lowering;

/// `__ATOMIC_SEQ_CST`, which serves for every ordering.
const STRONGEST_ORDER: u64 = 5;

/// What an atomic instruction accesses.
#[derive(Clone, Copy)]
struct AtomicAccess {
    address: Value,
    /// The integer that fills it.
    ty: Type,
    is_lock_free: bool,
}

/// How far after an `atomicrmw` its only user is sought.
const MAX_USER_DISTANCE: usize = 4;

/// How much is seen of what an `atomicrmw` replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OldValue {
    Used,
    /// Only the bits of this mask.
    Masked(Value),
    /// Only whether it equals the operand.
    ComparedWithOperand,
    Unused,
}

impl Lowering<'_> {
    /// Any atomic instruction.
    pub(crate) fn atomic(&mut self, inst: ir::Inst, i: &ir::Instruction) -> Result<()> {
        match (i.op, i.operands) {
            (ir::Op::Load(access), &[pointer]) => {
                let place = self.place(pointer, i.ty, access)?;
                let bits = place.load(&mut self.b);
                let ty = self.ty(i.ty);
                let value = self.b.bitcast(bits, ty);
                self.define(inst, &[value]);
            }
            (ir::Op::Store(access), &[value, pointer]) => {
                let place = self.place(pointer, self.f.type_of(value), access)?;
                let bits = self.bits(value, place);
                place.store(&mut self.b, bits, access.ordering);
            }
            (ir::Op::CmpXchg { access, .. }, &[pointer, expected, new]) => {
                let place = self.place(pointer, self.f.type_of(new), access)?;
                let (expected, new) = (self.bits(expected, place), self.bits(new, place));
                let results = place.compare_exchange(&mut self.b, expected, new);
                self.define(inst, &results);
            }
            (ir::Op::AtomicRmw(op, access), &[pointer, operand]) => {
                let place = self.place(pointer, i.ty, access)?;
                let wanted = self.use_of_old_value(inst, operand);
                let operand = self.value(operand);
                let old = place.update(&mut self.b, op, operand, wanted);
                self.define(inst, &[old]);
            }
            // The processor keeps every order but that of a store before a load.
            (ir::Op::Fence { ordering: Ordering::SeqCst, single_thread: false }, _) => {
                self.b.effect(Op::Atomic(Atomic::Fence), &[]);
            }
            _ => _ = self.b.effect(Op::Atomic(Atomic::CompilerFence), &[]),
        }
        Ok(())
    }

    fn use_of_old_value(&mut self, update: ir::Inst, operand: ir::Value) -> OldValue {
        let (body, old) = (self.f.body, ir::Value::Inst(update));
        match self.definitions.use_count(body, update) {
            0 => return OldValue::Unused,
            1 if self.b.optimizes() => {}
            _ => return OldValue::Used,
        }
        let end = body.terminator(body.block_of(update)).0;
        let following = (update.0..end).skip(1).take(MAX_USER_DISTANCE).map(ir::Inst);
        for user in following.map(|inst| body.inst(inst)) {
            let other = match *user.operands {
                [own, other] | [other, own] if own == old => other,
                _ => continue,
            };
            match user.op {
                ir::Op::ICmp(IntPredicate::Eq | IntPredicate::Ne) if other == operand => {
                    return OldValue::ComparedWithOperand;
                }
                ir::Op::Binary(BinaryOp::And) => {
                    let mask = match other {
                        ir::Value::Const(_) => Some(self.value(other)),
                        _ => self.definitions.lone_part(other),
                    };
                    return mask.map_or(OldValue::Used, OldValue::Masked);
                }
                _ => break,
            }
        }
        OldValue::Used
    }

    fn place(&mut self, pointer: ir::Value, ty: ir::Type, access: Access) -> Result<AtomicAccess> {
        let bits = self.ty(ty).total_bits();
        ensure!(
            bits >= 8 && bits.is_power_of_two() && bits <= Type::MAX_INT_BITS,
            "an atomic access of {bits} bits is not supported"
        );
        let is_lock_free = u64::from(bits / 8) <= access.align.bytes().min(16);
        Ok(AtomicAccess { address: self.address(pointer), ty: Type::int(bits), is_lock_free })
    }

    fn bits(&mut self, value: ir::Value, place: AtomicAccess) -> Value {
        let value = self.value(value);
        self.b.bitcast(value, place.ty)
    }
}

impl AtomicAccess {
    fn is_word(self) -> bool {
        self.is_lock_free && self.ty.is_word()
    }

    /// Calls libatomic with the size, the address, the address of a copy of each of `values`, and
    /// so many orderings. Gives the address of the first copy.
    fn call(self, b: &mut Builder, name: &'static str, values: &[Value], orders: usize) -> Value {
        let mut arguments = vec![b.constant(Type::I64, self.ty.bytes().into()), self.address];
        for &value in values {
            let copy = b.temporary(self.ty.bytes().into(), 16);
            b.store(copy, value);
            arguments.push(copy);
        }
        arguments.extend(vec![b.constant(Type::I32, STRONGEST_ORDER); orders]);
        b.call_runtime(name, Type::VOID, &arguments);
        arguments[2]
    }

    fn load(self, b: &mut Builder) -> Value {
        if self.is_word() {
            b.make(Op::OrderedLoad, self.ty, &[self.address])
        } else if self.is_lock_free && b.function.avoids_vectors {
            // Replacing zero by zero changes nothing.
            let zero = b.constant(self.ty, 0);
            self.compare_exchange(b, zero, zero)[0]
        } else if self.is_lock_free {
            let vector = b.make(Op::Atomic(Atomic::Load), Type::I64.by(2), &[self.address]);
            b.bitcast(vector, self.ty)
        } else {
            let nothing = b.make(Op::Undef, self.ty, &[]);
            let copy = self.call(b, "__atomic_load", &[nothing], 1);
            b.load(self.ty, copy)
        }
    }

    fn store(self, b: &mut Builder, value: Value, ordering: Option<Ordering>) {
        // A plain store is already a release. Only a later load can pass it, which `seq_cst` forbids.
        let is_fenced = ordering == Some(Ordering::SeqCst);
        if !self.is_lock_free {
            self.call(b, "__atomic_store", &[value], 1);
        } else if !self.ty.is_word() && b.function.avoids_vectors {
            self.update_in_loop(b, RmwOp::Xchg, value);
        } else if !self.ty.is_word() {
            let vector = b.bitcast(value, Type::I64.by(2));
            b.effect(Op::Atomic(Atomic::Store), &[self.address, vector]);
            if is_fenced {
                b.effect(Op::Atomic(Atomic::Fence), &[]);
            }
        } else if is_fenced {
            b.make(Op::Atomic(Atomic::Exchange), self.ty, &[self.address, value]);
        } else {
            b.effect(Op::OrderedStore, &[self.address, value]);
        }
    }

    /// Gives the old value, and whether it was replaced.
    fn compare_exchange(self, b: &mut Builder, expected: Value, new: Value) -> [Value; 2] {
        if self.is_lock_free {
            let old = b.make(
                Op::Atomic(Atomic::CompareExchange),
                self.ty,
                &[self.address, expected, new],
            );
            return [old, b.make(Op::Result(0), Type::I1, &[old])];
        }
        let copy = self.call(b, "__atomic_compare_exchange", &[expected, new], 2);
        let old = b.load(self.ty, copy);
        [old, b.compare(IntCond::Eq, old, expected)]
    }

    /// Gives a value that is like the old one in what is seen of it.
    fn update(self, b: &mut Builder, op: RmwOp, operand: Value, old: OldValue) -> Value {
        let ty = b.ty(operand);
        match old {
            _ if !self.is_word() || ty != self.ty => {}
            OldValue::Masked(mask) if let Some(bit) = self.update_bit(b, op, operand, mask) => {
                return bit;
            }
            OldValue::ComparedWithOperand if op == RmwOp::Xor => {
                let update = b.effect(Op::Atomic(Atomic::Xor), &[self.address, operand]);
                let differs = b.make(Op::Result(0), Type::I1, &[update]);
                let difference = b.convert(Sign::Unsigned, differs, ty);
                return b.binary(Op::Xor, operand, difference);
            }
            _ => {}
        }
        let kind = match op {
            _ if !self.is_word() => None,
            RmwOp::Xchg => Some(Atomic::Exchange),
            RmwOp::Add | RmwOp::Sub => Some(Atomic::Add),
            RmwOp::And if old == OldValue::Unused => Some(Atomic::And),
            RmwOp::Or if old == OldValue::Unused => Some(Atomic::Or),
            RmwOp::Xor if old == OldValue::Unused => Some(Atomic::Xor),
            _ => None,
        };
        let Some(kind) = kind else { return self.update_in_loop(b, op, operand) };
        let bits = if op == RmwOp::Sub { b.negate(operand) } else { b.bitcast(operand, self.ty) };
        if !matches!(kind, Atomic::Exchange | Atomic::Add) {
            b.effect(Op::Atomic(kind), &[self.address, bits]);
            return b.make(Op::Poison, ty, &[]);
        }
        let old = b.make(Op::Atomic(kind), self.ty, &[self.address, bits]);
        b.bitcast(old, ty)
    }

    /// Gives the old value under `mask`, if that is the one bit that the update may change.
    fn update_bit(self, b: &mut Builder, op: RmwOp, operand: Value, mask: Value) -> Option<Value> {
        let is_inverse = match (b.bits_of(operand), b.bits_of(mask)) {
            (Some(kept), Some(bit)) => kept ^ bit == self.ty.ones(),
            _ => b.not_of(operand) == Some(mask),
        };
        let kind = match op {
            _ if self.ty == Type::I8 => return None,
            RmwOp::Or if operand == mask => Atomic::SetBit,
            RmwOp::Xor if operand == mask => Atomic::FlipBit,
            RmwOp::And if is_inverse => Atomic::ClearBit,
            _ => return None,
        };
        let count = match b.view(mask) {
            (Op::Const(bit), _) if bit.is_power_of_two() => b.constant(self.ty, bit.ilog2().into()),
            (Op::Shl, &[one, count]) if b.bits_of(one) == Some(1) => count,
            _ => return None,
        };
        // A count that is poison or too large must still leave the neighbouring words alone.
        let last = u64::from(self.ty.bits() - 1);
        let unmasked = b.with_constant(Op::And, count).filter(|&(_, kept)| kept == last);
        let frozen = b.unary(Op::Freeze, unmasked.map_or(count, |(whole, _)| whole));
        let position = b.binary_with(Op::And, frozen, last);
        let update = b.effect(Op::Atomic(kind), &[self.address, position]);
        let was_set = b.make(Op::Result(0), Type::I1, &[update]);
        let bit = b.convert(Sign::Unsigned, was_set, self.ty);
        Some(b.build(Expr::new(Op::Shl, self.ty, &[bit, count]).with_flags(Flags::NUW)))
    }

    fn update_in_loop(self, b: &mut Builder, op: RmwOp, operand: Value) -> Value {
        let (retry, done) = (b.new_block(), b.new_block());
        // A torn first guess only costs another round.
        let guess = b.make(Op::OrderedLoad, self.ty, &[self.address]);
        b.jump(retry, &[guess]);

        b.begin(retry);
        let guess = b.parameter(self.ty);
        let current = b.bitcast(guess, b.ty(operand));
        let new = updated(b, op, current, operand);
        let new = b.bitcast(new, self.ty);
        let [old, succeeded] = self.compare_exchange(b, guess, new);
        let again = Exit { target: retry, weight: 1, arguments: &[old] };
        b.branch(succeeded, Exit { target: done, weight: 8, arguments: &[] }, again);
        b.begin(done);
        b.bitcast(old, b.ty(operand))
    }
}

/// What `atomicrmw` stores in place of `old`.
fn updated(b: &mut Builder, op: RmwOp, old: Value, x: Value) -> Value {
    use Sign::{Signed, Unsigned};
    let plain = match op {
        RmwOp::Xchg => return x,
        RmwOp::Add => Op::Add,
        RmwOp::Sub => Op::Sub,
        RmwOp::And => Op::And,
        RmwOp::Or => Op::Or,
        RmwOp::Xor => Op::Xor,
        RmwOp::Max => Op::Max(Signed),
        RmwOp::Min => Op::Min(Signed),
        RmwOp::UMax => Op::Max(Unsigned),
        RmwOp::UMin => Op::Min(Unsigned),
        RmwOp::USubSat => Op::SubSat(Unsigned),
        RmwOp::FAdd => Op::FAdd,
        RmwOp::FSub => Op::FSub,
        RmwOp::FMax => Op::FMax(Extremum::SkipNan),
        RmwOp::FMin => Op::FMin(Extremum::SkipNan),
        RmwOp::FMaximum => Op::FMax(Extremum::KeepNan),
        RmwOp::FMinimum => Op::FMin(Extremum::KeepNan),
        RmwOp::Nand => {
            let both = b.binary(Op::And, old, x);
            return b.not(both);
        }
        RmwOp::UIncWrap => {
            let (next, zero) = (b.binary_with(Op::Add, old, 1), b.constant(b.ty(x), 0));
            let wraps = b.compare(IntCond::Ge(Unsigned), old, x);
            return b.select(wraps, zero, next);
        }
        // Below 0 the difference wraps to the greatest number, so `x` is chosen there too.
        RmwOp::UDecWrap => {
            let previous = b.binary_with(Op::Sub, old, 1);
            return b.binary(Op::Min(Unsigned), previous, x);
        }
        RmwOp::USubCond => {
            let (rest, fits) =
                (b.binary(Op::Sub, old, x), b.compare(IntCond::Ge(Unsigned), old, x));
            return b.select(fits, rest, old);
        }
    };
    b.binary(plain, old, x)
}

//! Scalar integer arithmetic, logic, shifts and extensions.

use faro_dag::{Block, Checked, Flags, IntCond, Op, Sign, Type, Value, low_bits};
use faro_isa::{self as isa, Reg, Width};
use faro_machine::Opcode;
use faro_machine::ssa::VReg;

use crate::multiply::extension_key;
use crate::operand::{Arg, TieMerit};
use crate::{Address, Selector, flags, full_width, width_of};

/// The instruction for `x = x op y`.
pub(crate) fn two_operand(op: Op) -> Option<isa::Op> {
    Some(match op {
        Op::Add => isa::ADD,
        Op::Sub => isa::SUB,
        Op::And => isa::AND,
        Op::Or => isa::OR,
        Op::Xor => isa::XOR,
        Op::Shl => isa::SHL,
        Op::Shr(Sign::Unsigned) => isa::SHR,
        Op::Shr(Sign::Signed) => isa::SAR,
        _ => return None,
    })
}

impl Selector<'_> {
    pub(crate) fn integer(&mut self, value: Value) -> Option<VReg> {
        let e = self.dag.expr(value);
        let (ty, width) = (e.ty, full_width(e.ty));
        if let Some(made) = self.logic(value) {
            return Some(made);
        }
        if let &[x, y] = e.operands
            && let Some(made) = self.with_partner(e.op, x, y)
        {
            return Some(made);
        }
        if let (Op::Sub | Op::Shl | Op::Shr(_) | Op::And | Op::Extend(_), Some(_)) =
            (e.op, self.destination)
            && (e.op != Op::And || self.dag.is_constant(e.operands[1]))
            && self.dies(e.operands[0])
        {
            self.bind(e.operands[0], self.destination);
        }
        Some(match e.view() {
            (Op::SegmentBase(segment), _) => self.segment_base(segment),
            (Op::Add, &[x, y]) => self.add(ty, x, y),
            (Op::Sub, &[x, y]) => self.subtract(ty, x, y),
            (Op::And, &[x, y]) => self.and(ty, x, y),
            // A sum can become a `lea` even after allocation.
            (Op::Or, &[x, y])
                if !self.is_tested() && self.is_sum(value, x, y) && !self.sets_single_bit(x, y) =>
            {
                self.add(ty, x, y)
            }
            (Op::Or | Op::Xor, &[x, y]) => self.or_or_xor(e.op, ty, x, y),
            (Op::Mul, &[x, y]) => self.multiply(ty, x, y),
            (Op::MulHigh(sign), &[x, y]) => self.multiply_wide(value, sign, x, y).1,
            (Op::Div(sign) | Op::Rem(sign), &[x, y]) => {
                let (quotient, remainder) = self.divide(sign, x, y);
                self.copied_from_fixed(if e.op == Op::Div(sign) { quotient } else { remainder }, ty)
            }
            (Op::Shl | Op::Shr(_), &[x, count]) => self.shift(e.op, ty, x, count),
            (Op::FunnelLeft | Op::FunnelRight, &[high, low, count]) => {
                self.funnel(e.op, high, low, count)
            }
            // Only zero is below one.
            (Op::Max(Sign::Unsigned), &[x, one]) if self.dag.bits_of(one) == Some(1) => {
                let source = self.reg(x);
                self.compare_with_number(x, 1);
                self.keep_flags();
                self.tied(isa::ADC, width, source, &[Arg::Imm(0)])
            }
            (Op::Min(sign) | Op::Max(sign), &[x, y]) => {
                // The operand order of `Compare`, so that an index's compare is the same instruction.
                let cond =
                    if matches!(e.op, Op::Min(_)) { IntCond::Lt(sign) } else { IntCond::Gt(sign) };
                self.extremum(ty, cond, x, y)
            }
            (Op::Abs, &[x]) => {
                let x = self.reg(x);
                let negated = self.tied(isa::NEG, width_of(ty), x, &[]);
                self.keep_flags();
                self.tied(isa::CMOVS, width, negated, &[Arg::reg(x, width)])
            }
            (Op::CountOnes, sources) => self.instruction(isa::POPCNT, ty, sources, None),
            (Op::LeadingZeros, sources) => self.instruction(isa::LZCNT, ty, sources, None),
            // The count ends within the narrow value, before the junk above it.
            (Op::TrailingZeros, &[x])
                if e.flags.contains(Flags::EDGE_POISON)
                    && let Some(narrow) = self.unextended(x) =>
            {
                let narrow = self.arg(narrow, width);
                self.define_gpr(isa::TZCNT, width, &[narrow])
            }
            (Op::TrailingZeros, sources) => self.instruction(isa::TZCNT, ty, sources, None),
            (Op::ByteSwap, &[x]) => self.byte_swap(ty, x),
            (Op::Trunc, &[x]) => match self.reg(x) {
                x if ty == Type::I1 => self.tied(isa::AND, Width::B32, x, &[Arg::Imm(1)]),
                x => x,
            },
            (Op::Extend(sign), &[x]) if self.dag.ty(x) == Type::I1 => {
                self.extend_boolean(sign, ty, x)
            }
            (Op::Extend(Sign::Signed), &[x]) if self.extends_at_source(x) => {
                self.sign_extended.insert(x);
                self.reg(x)
            }
            (Op::Extend(sign), &[x]) => {
                let from = width_of(self.dag.ty(x));
                let made = self.extend(sign, x, from, width);
                // One zero extension serves every width.
                if sign == Sign::Unsigned && self.sweep.uses(x) > 1 {
                    self.last().extra.cse_key = extension_key(x);
                }
                made
            }
            _ => return None,
        })
    }

    /// A two-operand instruction. It has the type's own width if it reads memory, or if its flags
    /// may save a test.
    pub(crate) fn binary(&mut self, op: isa::Op, ty: Type, x: Value, y: Value) -> VReg {
        let (x, y) = if op.commutes() { self.commuted(x, y) } else { (x, y) };
        // A 16-bit immediate stalls the decoders.
        let has_short_operand = || self.immediate(y).is_none_or(|n| i8::try_from(n).is_ok());
        let has_own_width = self.is_foldable(y) || (self.is_tested() && has_short_operand());
        let width = if has_own_width { width_of(ty) } else { full_width(ty) };
        let (source, other) = (self.reg(x), self.any_arg(y, width));
        self.tied(op, width, source, &[other])
    }

    /// Whether the value's sign is best extended where it is made, so that its other users need no
    /// register of their own.
    fn extends_at_source(&self, value: Value) -> bool {
        match self.dag.op(value) {
            _ if !self.dag.optimizes() => false,
            Op::Load => !self.is_foldable(value),
            Op::Argument(_) => self.block == Block::ENTRY && self.sweep.uses(value) > 1,
            _ => false,
        }
    }

    fn is_tested(&self) -> bool {
        self.last_tested == Some(self.node)
    }

    fn prefers_lea(&self, x: Value, y: Value) -> bool {
        let needs_copy = |side| match self.tie_merit(side) {
            TieMerit::Constant => self.immediate(side).is_some(),
            TieMerit::Elsewhere => !self.is_tested(),
            merit => merit <= TieMerit::NeedsCopy,
        };
        let needs_copy = needs_copy(x) && needs_copy(y);
        let is_frame = |value| matches!(self.dag.op(value), Op::Frame(_));
        is_frame(x)
            || is_frame(y)
            || self.sum(x, y).operations() > 1
            || (needs_copy && self.sum(x, y).operations() == 1)
    }

    fn add(&mut self, ty: Type, x: Value, y: Value) -> VReg {
        for (x, y) in [(x, y), (y, x)] {
            if let Some(made) = self.with_carry(Checked::Add, ty, x, y) {
                return made;
            }
        }
        if self.prefers_lea(x, y) && !self.is_foldable(x) && !self.is_foldable(y) {
            let address = self.commit(self.sum(x, y));
            return self.lea(full_width(ty), address);
        }
        // 128 and 2^31 are just too large for an immediate, but their negations fit.
        if let Some(number @ (0x80 | 0x8000_0000)) = self.dag.signed_of(y) {
            let source = self.reg(x);
            return self.tied(isa::SUB, full_width(ty), source, &[Arg::Imm(-number)]);
        }
        self.binary(isa::ADD, ty, x, y)
    }

    fn subtract(&mut self, ty: Type, x: Value, y: Value) -> VReg {
        if self.dag.is_zero(x) {
            let source = self.reg(y);
            return self.tied(isa::NEG, full_width(ty), source, &[]);
        }
        self.with_carry(Checked::Sub, ty, x, y).unwrap_or_else(|| self.binary(isa::SUB, ty, x, y))
    }

    /// What the value extends, for a user that does not see the difference. A load extends for nothing.
    fn unextended(&self, value: Value) -> Option<Value> {
        let (Op::Extend(_), &[narrow]) = self.inner(value) else { return None };
        (self.dag.ty(narrow) != Type::I1 && !self.is_foldable(narrow)).then_some(narrow)
    }

    /// The BMI instruction for `x & y`, if `y` is `x - 1` or `-x`.
    fn lowest_bit_instruction(&self, x: Value, y: Value) -> Option<isa::Op> {
        match self.inner(y) {
            (Op::Add, &[same, ones]) if same == x && self.dag.is_all_ones(ones) => Some(isa::BLSR),
            (Op::Sub, &[zero, same]) if same == x && self.dag.is_zero(zero) => Some(isa::BLSI),
            _ => None,
        }
    }

    /// `(other, narrow)`, if one of the two is a zero extension that its user could do without.
    pub(crate) fn with_zero_extension(&self, x: Value, y: Value) -> Option<(Value, Value)> {
        [(x, y), (y, x)].into_iter().find_map(|(other, extended)| {
            let is_zero_extension = self.dag.op(extended) == Op::Extend(Sign::Unsigned);
            is_zero_extension.then(|| Some((other, self.unextended(extended)?)))?
        })
    }

    /// Whether `x & y` is one instruction with its operand, and sets the flags as `test` would.
    pub(crate) fn is_bmi_and(&self, x: Value, y: Value) -> bool {
        let is_inverted = |side| self.is_absorbable(side) && self.dag.not_of(side).is_some();
        self.lowest_bit_instruction(x, y).is_some()
            || (self.dag.ty(x).bits() >= 32 && (is_inverted(x) || is_inverted(y)))
    }

    /// Whether `x & y` leaves its operands as they are.
    pub(crate) fn has_three_operand_and(&self, x: Value, y: Value) -> bool {
        matches!(self.dag.bits_of(y), Some(0xff | 0xffff | 0xffff_ffff)) || self.is_bmi_and(x, y)
    }

    /// Whether `x | y` is a `bts`.
    fn sets_single_bit(&self, x: Value, y: Value) -> bool {
        self.with_single_bit(x, y).is_some() || self.long_bit(y).is_some()
    }

    /// The position of a constant's only bit, if no immediate can hold it.
    fn long_bit(&self, value: Value) -> Option<u32> {
        let bit = self.dag.bits_of(value)?;
        (bit.is_power_of_two() && self.immediate(value).is_none()).then(|| bit.ilog2())
    }

    /// `n`, if the value is `!(-1 << n)` or `(1 << n) - 1`.
    fn low_mask_length(&self, value: Value) -> Option<Value> {
        let (op @ (Op::Add | Op::Xor), &[shifted, ones]) = self.inner(value) else { return None };
        let (Op::Shl, &[start, count]) = self.dag.view(shifted) else { return None };
        let expected = if op == Op::Add { 1 } else { -1 };
        (self.dag.is_all_ones(ones) && self.dag.signed_of(start) == Some(expected)).then_some(count)
    }

    fn and(&mut self, ty: Type, x: Value, y: Value) -> VReg {
        let width = full_width(ty);
        match self.dag.bits_of(y) {
            Some(bits @ (0xff | 0xffff | 0xffff_ffff)) => {
                return self.extend(
                    Sign::Unsigned,
                    x,
                    width_of(Type::int(bits.count_ones())),
                    width,
                );
            }
            // The 32-bit form clears the high half itself.
            Some(bits @ ..=0xffff_ffff) if ty == Type::I64 => {
                let source = self.reg(x);
                return self.tied(isa::AND, Width::B32, source, &[Arg::Imm((bits as i32).into())]);
            }
            Some(_) => return self.binary(isa::AND, ty, x, y),
            None => {}
        }
        for (x, y) in [(x, y), (y, x)] {
            if let Some(op) = self.lowest_bit_instruction(x, y) {
                let from = self.arg(x, width);
                return self.define_gpr(op, width, &[from]);
            }
            if let Some(count) = self.low_mask_length(y) {
                let args = [self.arg_or_load(x, width), self.arg(count, width)];
                return self.define_gpr(isa::BZHI, width, &args);
            }
            if let Some(inverted) = self.dag.not_of(y)
                && !self.is_outside_loop(y)
            {
                if let Some((x, position)) =
                    self.with_single_bit(inverted, inverted).map(|(_, position)| (x, position))
                {
                    return self.change_bit(isa::BTR, width, x, position);
                }
                let args = [self.arg(inverted, width), self.arg_or_load(x, width)];
                return self.define_gpr(isa::ANDN, width, &args);
            }
        }
        // The 32-bit form clears the high half itself.
        if let Some((other, narrow)) = self.with_zero_extension(x, y)
            && self.dag.ty(narrow) == Type::I32
        {
            return self.binary(isa::AND, Type::I32, other, narrow);
        }
        self.binary(isa::AND, ty, x, y)
    }

    fn or_or_xor(&mut self, op: Op, ty: Type, x: Value, y: Value) -> VReg {
        let (width, is_xor) = (full_width(ty), op == Op::Xor);
        let (plain, single_bit) = if is_xor { (isa::XOR, isa::BTC) } else { (isa::OR, isa::BTS) };
        if is_xor && self.dag.is_all_ones(y) {
            let source = self.reg(x);
            return self.tied(isa::NOT, width, source, &[]);
        }
        if is_xor && self.lowest_bit_instruction(x, y) == Some(isa::BLSR) {
            let from = self.arg(x, width);
            return self.define_gpr(isa::BLSMSK, width, &[from]);
        }
        if let Some((x, position)) = self.with_single_bit(x, y) {
            return self.change_bit(single_bit, width, x, position);
        }
        if let Some(position) = self.long_bit(y) {
            let source = self.reg(x);
            return self.tied(single_bit, width, source, &[Arg::Imm(position.into())]);
        }
        self.binary(plain, ty, x, y)
    }

    fn change_bit(&mut self, op: isa::Op, width: Width, x: Value, position: Value) -> VReg {
        let (source, position) = (self.reg(x), self.shift_count(position, width));
        self.tied(op, width, source, &[Arg::reg(position, width)])
    }

    /// A count of which the instruction reads only the bits that `width` needs.
    pub(crate) fn shift_count(&mut self, mut count: Value, width: Width) -> VReg {
        const MAX_STEPS: usize = 4;
        let read = u64::from(width.bits() - 1);
        for _ in 0..MAX_STEPS {
            count = match self.dag.view(count) {
                _ if self.is_wanted(count) && !matches!(self.dag.op(count), Op::Trunc) => break,
                (Op::Extend(_) | Op::Trunc, &[x])
                    if self.dag.ty(x) != Type::I1 && self.dag.ty(count) != Type::I1 =>
                {
                    x
                }
                (Op::And, &[x, mask])
                    if let Some(mask) = self.dag.bits_of(mask)
                        && let shifted_in =
                            self.dag.with_constant(Op::Shl, x).map_or(0, |(_, n)| n)
                        && (mask | low_bits(shifted_in as u32)) & read == read =>
                {
                    x
                }
                (Op::Sub, &[whole, x])
                    if self.is_absorbable(count)
                        && self.dag.bits_of(whole).is_some_and(|bits| bits & read == 0) =>
                {
                    let source = self.reg(x);
                    return self.tied(isa::NEG, Width::B32, source, &[]);
                }
                _ => break,
            };
        }
        self.reg(count)
    }

    /// `n`, if the count is the type's width less `n`. Only the low byte of `n` then matters.
    fn complement_of_count(&self, count: Value, ty: Type) -> Option<Value> {
        let (Op::Sub, &[width, n]) = self.inner(self.unextended(count).unwrap_or(count)) else {
            return None;
        };
        (self.dag.bits_of(width) == Some(ty.bits().into())).then_some(n)
    }

    fn shift(&mut self, op: Op, ty: Type, x: Value, count: Value) -> VReg {
        let width = full_width(ty);
        if let Some(count) = self.dag.bits_of(count) {
            let top = |narrow| count + u64::from(self.dag.ty(narrow).bits());
            let is_zero_extension = self.dag.op(x) == Op::Extend(Sign::Unsigned);
            let (x, width) = match self.unextended(x) {
                Some(narrow) if op == Op::Shl && top(narrow) >= ty.bits().into() => (narrow, width),
                Some(narrow) if op == Op::Shl && top(narrow) == 32 && is_zero_extension => {
                    (narrow, Width::B32)
                }
                _ => (x, width),
            };
            if op == Op::Shl
                && let Some(scaled) = self.scaled_offset(x, count)
            {
                let address = self.commit(scaled);
                return self.lea(width, address);
            }
            if op == Op::Shl && count <= 3 && !self.dies(x) {
                let index = self.reg(x);
                let (base, scale) = if count == 1 { (Some(index), 1) } else { (None, 1 << count) };
                return self.lea(width, Address::indexed(base, index, scale));
            }
            let (source, instruction) = (self.reg(x), two_operand(op).expect("a shift"));
            return self.tied(
                instruction,
                if op == Op::Shl { width } else { width_of(ty) },
                source,
                &[Arg::Imm(count as i64)],
            );
        }
        if op == Op::Shr(Sign::Unsigned)
            && width == width_of(ty)
            && self.dag.is_all_ones(x)
            && let Some(kept) = self.complement_of_count(count, ty)
        {
            let args = [self.arg(x, width), self.arg(kept, width)];
            return self.define_gpr(isa::BZHI, width, &args);
        }
        let from = match op {
            Op::Shr(sign) if width != width_of(ty) => {
                Arg::reg(self.extend(sign, x, width_of(ty), width), width)
            }
            _ => self.arg_or_load(x, width),
        };
        let instruction = match op {
            Op::Shl => isa::SHLX,
            Op::Shr(Sign::Unsigned) => isa::SHRX,
            _ => isa::SARX,
        };
        let count = Arg::reg(self.shift_count(count, width), width);
        self.define_gpr(instruction, width, &[from, count])
    }

    fn funnel(&mut self, op: Op, high: Value, low: Value, count: Value) -> VReg {
        let (ty, is_left) = (self.dag.ty(high), op == Op::FunnelLeft);
        let (width, bits) = (width_of(ty), u64::from(ty.bits()));
        let (is_left, amount) = match self.dag.bits_of(count).map(|count| count % bits) {
            Some(0) => return self.reg(if is_left { high } else { low }),
            Some(count) => {
                let right = if is_left { bits - count } else { count };
                if high == low && width >= Width::B32 {
                    let from = self.arg_or_load(high, width);
                    return self.define_gpr(isa::RORX, width, &[from, Arg::Imm(right as i64)]);
                }
                let overwrites_high = self.dies(high) || !self.dies(low);
                (
                    overwrites_high,
                    Arg::Imm(if overwrites_high { bits - right } else { right } as i64),
                )
            }
            None => {
                let count = self.shift_count(count, width);
                (is_left, Arg::reg(self.isolate(Opcode::CopyToFixed, count, Type::I8), Width::B8))
            }
        };
        let (kept, other) = if is_left { (high, low) } else { (low, high) };
        // The bits that an extension adds may all be shifted out.
        let kept = match (amount, self.unextended(kept)) {
            (Arg::Imm(count), Some(narrow))
                if is_left
                    && high != low
                    && count + i64::from(self.dag.ty(narrow).bits()) >= bits as i64 =>
            {
                narrow
            }
            _ => kept,
        };
        let source = self.reg(kept);
        let result = if high == low {
            self.tied(if is_left { isa::ROL } else { isa::ROR }, width, source, &[amount])
        } else {
            let other = self.arg(other, width);
            self.tied(if is_left { isa::SHLD } else { isa::SHRD }, width, source, &[other, amount])
        };
        if matches!(amount, Arg::Operand(_)) {
            self.fix_last_operand(Reg::RCX);
        }
        result
    }

    fn extremum(&mut self, ty: Type, cond: IntCond, x: Value, y: Value) -> VReg {
        // Both are read twice, so neither may be a folded load.
        let overwrites_x = self.is_better_overwritten(x, y);
        let (x_reg, mut y_reg) = (self.reg(x), self.reg(y));
        let holds = if self.dag.is_constant(y) && self.immediate(y).is_none() {
            if !overwrites_x {
                y_reg = self.unshared(y_reg);
            }
            self.emit(isa::CMP, &[x_reg, y_reg].map(|reg| Arg::reg(reg, width_of(ty))));
            flags::code(cond)
        } else {
            self.compare(cond, x, y)
        };
        self.keep_flags();
        let (holds, kept, moved) =
            if overwrites_x { (holds.invert(), x_reg, y_reg) } else { (holds, y_reg, x_reg) };
        self.tied(holds.cmov(), full_width(ty), kept, &[Arg::reg(moved, full_width(ty))])
    }

    fn byte_swap(&mut self, ty: Type, x: Value) -> VReg {
        let width = width_of(ty);
        if width >= Width::B32
            && let Some(memory) = self.memory(x, ty.bytes())
        {
            return self.define_gpr(isa::MOVBE, width, &[memory]);
        }
        let source = self.reg(x);
        if width == Width::B16 {
            self.tied(isa::ROL, width, source, &[Arg::Imm(8)])
        } else {
            self.tied(isa::BSWAP, width, source, &[])
        }
    }

    /// A zero extension that the register already has is dropped afterwards, by `drop-extensions`.
    pub(crate) fn extend(&mut self, sign: Sign, x: Value, from: Width, to: Width) -> VReg {
        let source = self.arg_or_load(x, from);
        match (sign, from) {
            (Sign::Unsigned, Width::B32) => self.define_gpr(isa::MOV, Width::B32, &[source]),
            (Sign::Unsigned, _) => self.define_gpr(isa::MOVZX, Width::B32, &[source]),
            (Sign::Signed, Width::B32) => self.define_gpr(isa::MOVSXD, to, &[source]),
            (Sign::Signed, _) => self.define_gpr(isa::MOVSX, to, &[source]),
        }
    }
}

//! Scalar floats, and fused multiply-adds at every width.

use faro_dag::{Expr, Extremum, Op, Sign, Type, Value};
use faro_isa::{self as isa, Reg, RegClass, Width};
use faro_machine::ssa::{Constrained, VReg};
use faro_machine::{InstId, Opcode};
use faro_x86::native::rounding_control;

use crate::operand::Arg;
use crate::{Selector, width_of};

/// By negations (none, addend, product, both), operand order (132, 213, 231) and type.
const MULTIPLY_ADDS: [[[isa::Op; 4]; 3]; 4] = [
    [
        [isa::VFMADD132SS, isa::VFMADD132SD, isa::VFMADD132PS, isa::VFMADD132PD],
        [isa::VFMADD213SS, isa::VFMADD213SD, isa::VFMADD213PS, isa::VFMADD213PD],
        [isa::VFMADD231SS, isa::VFMADD231SD, isa::VFMADD231PS, isa::VFMADD231PD],
    ],
    [
        [isa::VFMSUB132SS, isa::VFMSUB132SD, isa::VFMSUB132PS, isa::VFMSUB132PD],
        [isa::VFMSUB213SS, isa::VFMSUB213SD, isa::VFMSUB213PS, isa::VFMSUB213PD],
        [isa::VFMSUB231SS, isa::VFMSUB231SD, isa::VFMSUB231PS, isa::VFMSUB231PD],
    ],
    [
        [isa::VFNMADD132SS, isa::VFNMADD132SD, isa::VFNMADD132PS, isa::VFNMADD132PD],
        [isa::VFNMADD213SS, isa::VFNMADD213SD, isa::VFNMADD213PS, isa::VFNMADD213PD],
        [isa::VFNMADD231SS, isa::VFNMADD231SD, isa::VFNMADD231PS, isa::VFNMADD231PD],
    ],
    [
        [isa::VFNMSUB132SS, isa::VFNMSUB132SD, isa::VFNMSUB132PS, isa::VFNMSUB132PD],
        [isa::VFNMSUB213SS, isa::VFNMSUB213SD, isa::VFNMSUB213PS, isa::VFNMSUB213PD],
        [isa::VFNMSUB231SS, isa::VFNMSUB231SD, isa::VFNMSUB231PS, isa::VFNMSUB231PD],
    ],
];

impl Selector<'_> {
    pub(crate) fn float(&mut self, e: Expr) -> Option<VReg> {
        let float = if e.ty.is_float() { e.ty } else { self.dag.ty(e.operands[0]) };
        let pick = |single, double| if float == Type::F32 { single } else { double };
        let op = match e.op {
            Op::FAdd => pick(isa::VADDSS, isa::VADDSD),
            Op::FSub => pick(isa::VSUBSS, isa::VSUBSD),
            Op::FMul => pick(isa::VMULSS, isa::VMULSD),
            Op::FDiv => pick(isa::VDIVSS, isa::VDIVSD),
            Op::FMin(Extremum::Second) => pick(isa::VMINSS, isa::VMINSD),
            Op::FMax(Extremum::Second) => pick(isa::VMAXSS, isa::VMAXSD),
            Op::FloatToInt(Sign::Signed) => pick(isa::VCVTTSS2SI, isa::VCVTTSD2SI),
            Op::RoundToInt => pick(isa::VCVTSS2SI, isa::VCVTSD2SI),
            Op::Sqrt => {
                return Some(self.merging(pick(isa::VSQRTSS, isa::VSQRTSD), e.operands[0], None));
            }
            Op::FloatExtend | Op::FloatTrunc => {
                return Some(self.merging(
                    pick(isa::VCVTSD2SS, isa::VCVTSS2SD),
                    e.operands[0],
                    None,
                ));
            }
            Op::IntToFloat(Sign::Signed) => {
                return Some(self.merging(
                    pick(isa::VCVTSI2SS, isa::VCVTSI2SD),
                    e.operands[0],
                    None,
                ));
            }
            Op::Round(rounding) => {
                let control = rounding_control(rounding)?;
                return Some(self.merging(
                    pick(isa::VROUNDSS, isa::VROUNDSD),
                    e.operands[0],
                    Some(control),
                ));
            }
            Op::FNeg | Op::FAbs | Op::CopySign => return Some(self.change_sign(e)),
            _ => return None,
        };
        Some(self.instruction(op, e.ty, e.operands, None))
    }

    /// An instruction that copies its other lanes from an extra source, and would wait for it.
    fn merging(&mut self, op: isa::Op, x: Value, immediate: Option<u8>) -> VReg {
        let source = self.dag.ty(x);
        let from = if source.is_word() {
            self.arg_or_load(x, width_of(source))
        } else {
            self.arg(x, Width::B64)
        };
        if source.is_word() && self.dag.optimizes() && self.dag.cfg.loop_of(self.block).is_none() {
            return self.merging_with_idle(op, from);
        }
        let rest =
            if source.is_word() { Arg::reg(self.zero_vector(Type::F32), Width::B64) } else { from };
        let from = [rest, from, Arg::Imm(immediate.unwrap_or(0).into())];
        self.define(op, RegClass::Vector, Width::B64, &from[..2 + usize::from(immediate.is_some())])
    }

    /// Outside a loop, clearing a register costs more than waiting for the one that is used least.
    fn merging_with_idle(&mut self, op: isa::Op, from: Arg) -> VReg {
        const IDLE: Reg = Reg::xmm(15);
        let rest = self.function.new_reg(RegClass::Vector);
        self.emit_pseudo(Opcode::Nothing, &[]);
        self.with_implicit(&[Constrained::def_in(rest, Width::B64, IDLE)]);
        let result =
            self.define(op, RegClass::Vector, Width::B64, &[Arg::reg(rest, Width::B64), from]);
        self.function.fix_explicit(InstId::from(self.function.code.insts.len() - 1), 1, IDLE);
        result
    }

    fn change_sign(&mut self, e: Expr) -> VReg {
        let sign = e.ty.sign_bit();
        match e.view() {
            (Op::FNeg, &[x]) => match self.inner(x) {
                (Op::FAbs, &[x]) => self.bitwise(isa::VORPS, x, sign),
                _ => self.bitwise(isa::VXORPS, x, sign),
            },
            (Op::CopySign, &[magnitude, x]) => {
                let sign_of_x = self.bitwise(isa::VANDPS, x, sign);
                let magnitude = match self.dag.bits_of(magnitude) {
                    Some(bits) if bits & !sign == 0 => return sign_of_x,
                    Some(bits) => self.low_lane(bits & !sign),
                    None => Arg::reg(self.bitwise(isa::VANDPS, magnitude, sign - 1), Width::B64),
                };
                self.define(
                    isa::VORPS,
                    RegClass::Vector,
                    Width::B64,
                    &[Arg::reg(sign_of_x, Width::B64), magnitude],
                )
            }
            _ => self.bitwise(isa::VANDPS, e.operands[0], sign - 1),
        }
    }

    fn low_lane(&mut self, bits: u64) -> Arg {
        self.float_bits(u128::from(bits).to_le_bytes().into_iter().collect(), Width::B64)
    }

    fn bitwise(&mut self, op: isa::Op, x: Value, bits: u64) -> VReg {
        let args = [self.arg(x, Width::B64), self.low_lane(bits)];
        self.define(op, RegClass::Vector, Width::B64, &args)
    }

    /// `x * y + z`. The form overwrites an operand that dies, and reads from memory one that can.
    pub(crate) fn multiply_add(&mut self, ty: Type, x: Value, y: Value, z: Value) -> VReg {
        let unsigned = |value| match self.dag.view(value) {
            (Op::FNeg, &[positive]) => (positive, true),
            _ => (value, false),
        };
        let [(mut x, x_negated), (mut y, y_negated), (z, z_negated)] = [x, y, z].map(unsigned);
        let forms = MULTIPLY_ADDS[2 * usize::from(x_negated != y_negated) + usize::from(z_negated)];
        let fits = |value| self.fits_memory(value, ty.bytes());
        if !fits(y) && (fits(x) || self.tie_merit(y) > self.tie_merit(x)) {
            (x, y) = (y, x);
        }
        let (form, sources) = if fits(z) && self.dies(x) && !fits(y) {
            (1, [x, y, z])
        } else if self.tie_merit(z) >= self.tie_merit(x) {
            (2, [z, x, y])
        } else if fits(y) {
            (0, [x, z, y])
        } else {
            (1, [x, y, z])
        };
        let op = forms[form][2 * usize::from(ty.is_vector()) + usize::from(ty.bits() == 64)];
        self.instruction(op, ty, &sources, None)
    }
}

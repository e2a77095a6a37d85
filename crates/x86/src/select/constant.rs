//! Constants in registers and in the pool. None of this code touches the flags.

use super::*;
use crate::mir::{Address, Anchor, PoolEntry};
use faro_dag::{Reach, Segment};
use faro_isa as isa;
use faro_mc::Reloc;
use smallvec::SmallVec;

/// A constant's bytes, with `None` where any will do.
type Bytes = SmallVec<[Option<u8>; 32]>;

/// The pattern of `period` bytes that the constant repeats, if it does.
fn repeated(bytes: &[Option<u8>], period: usize) -> Option<PoolEntry> {
    let mut pattern = Bytes::from_elem(None, period);
    for (index, byte) in bytes.iter().enumerate() {
        if byte.is_some_and(|byte| *pattern[index % period].get_or_insert(byte) != byte) {
            return None;
        }
    }
    Some(pattern.iter().map(|byte| byte.unwrap_or(0)).collect())
}

impl Selector<'_> {
    pub(super) fn constant(&mut self, value: Value) -> Reg {
        let ty = self.dag.ty(value);
        match self.dag.op(value) {
            Op::Undef | Op::Poison if ty == Type::I1 => self.number(0),
            Op::Undef | Op::Poison => self.undefined(ty),
            Op::Const(bits) if ty.is_word() => self.number(bits),
            Op::Frame(place) => self.lea(Width::B64, Address::anchored(Anchor::Frame(place))),
            Op::SegmentBase(Segment::Fs) => self.thread_pointer(),
            Op::SegmentBase(Segment::Gs) => self.define_gpr(isa::RDGSBASE, Width::B64, &[]),
            Op::Symbol(id, displacement) => {
                let at = |reloc| Address {
                    displacement,
                    ..Address::anchored(Anchor::Symbol(id, reloc))
                };
                match self.dag.symbol(id).reach {
                    Reach::Local if !self.options.is_position_independent && displacement >= 0 => {
                        self.define_gpr(isa::MOV, Width::B32, &[Arg::Symbol(at(Reloc::None))])
                    }
                    Reach::Local => self.lea(Width::B64, at(Reloc::None)),
                    _ => self.define_gpr(isa::MOV, Width::B64, &[Arg::Mem(at(Reloc::GotPcRel), 8)]),
                }
            }
            _ => {
                let bytes = self.constant_bytes(value).expect("a legal constant");
                self.vector_constant(ty, &bytes)
            }
        }
    }

    /// Zero becomes `xor` later, where the flags are dead.
    pub(super) fn number(&mut self, bits: u64) -> Reg {
        let (op, width) = match bits {
            0..=0xffff_ffff => (isa::MOV, Width::B32),
            0xffff_ffff_8000_0000.. => (isa::MOV, Width::B64),
            _ => (isa::MOVABS, Width::B64),
        };
        let number = if width == Width::B32 { (bits as i32).into() } else { bits as i64 };
        self.define_gpr(op, width, &[Arg::Imm(number)])
    }

    /// The thread's control block starts with its own address.
    pub(super) fn thread_pointer(&mut self) -> Reg {
        self.define_gpr(
            isa::MOV,
            Width::B64,
            &[Arg::Mem(Address { segment: Some(Segment::Fs), ..Address::NONE }, 8)],
        )
    }

    pub(super) fn zero_vector(&mut self, ty: Type) -> Reg {
        self.idiom(if ty.is_float() { isa::VXORPS } else { isa::VPXOR }, Class::Vector, Width::B128)
    }

    fn vector_constant(&mut self, ty: Type, bytes: &[Option<u8>]) -> Reg {
        let width = width_of(ty);
        match repeated(bytes, 1).as_deref() {
            Some([0]) => return self.zero_vector(ty),
            Some([0xff]) => {
                return self.idiom(isa::VPCMPEQD, Class::Vector, width.max(Width::B128));
            }
            _ => {}
        }
        let pick = |float, integer| if ty.is_float() { float } else { integer };
        let (period, pattern) = [4, 8, 16, 32]
            .into_iter()
            .find_map(|period| {
                Some((period, repeated(bytes, period)?))
                    .filter(|_| ty.is_vector() || period >= bytes.len())
            })
            .expect("a constant fits a register");
        let op = match (period, width) {
            (4, Width::B64) => isa::VMOVSS,
            (8, Width::B64) => isa::VMOVSD,
            (4, _) => pick(isa::VBROADCASTSS, isa::VPBROADCASTD),
            (8, Width::B128) => pick(isa::VMOVDDUP, isa::VPBROADCASTQ),
            (8, _) => pick(isa::VBROADCASTSD, isa::VPBROADCASTQ),
            (16, Width::B256) => pick(isa::VBROADCASTF128, isa::VBROADCASTI128),
            _ => pick(isa::VMOVAPS, isa::VMOVDQA),
        };
        let source = Arg::Mem(self.pool(pattern), period as u8);
        self.define(op, Class::Vector, width, &[source])
    }

    pub(super) fn pool(&mut self, entry: PoolEntry) -> Address {
        self.mir.pool.push(entry);
        Address::anchored(Anchor::Pool(self.mir.pool.len() as u32 - 1))
    }

    fn constant_bytes(&self, value: Value) -> Option<Bytes> {
        let value = match self.dag.view(value) {
            (Op::Bitcast | Op::Resize | Op::FromScalar, &[x]) => x,
            _ => value,
        };
        let ty = self.dag.ty(value);
        if let Op::WideConst(id) = self.dag.op(value) {
            return Some(
                self.dag
                    .tables
                    .limbs
                    .get(id.0)
                    .iter()
                    .flat_map(|limb| limb.to_le_bytes())
                    .map(Some)
                    .collect(),
            );
        }
        let mut bytes = Bytes::new();
        for lane in 0..ty.lanes() {
            let bits = self.dag.lane_of(value, lane)?.bits();
            bytes
                .extend((0..ty.bits() / 8).map(|byte| bits.map(|bits| (bits >> (8 * byte)) as u8)));
        }
        Some(bytes)
    }

    /// Whether the value belongs in a vector register and is better read from the pool than made.
    pub(super) fn is_poolable(&self, value: Value) -> bool {
        class_of(self.dag.ty(value)) == Class::Vector
            && self
                .constant_bytes(value)
                .is_some_and(|bytes| !matches!(repeated(&bytes, 1).as_deref(), Some([0 | 0xff])))
    }

    /// The value's low `length` bytes in the pool, padded if it has fewer.
    pub(super) fn pooled(&mut self, value: Value, length: u32) -> Option<Address> {
        if !self.is_poolable(value) {
            return None;
        }
        let bytes = self.constant_bytes(value)?;
        Some(
            self.pool(
                (0..length as usize)
                    .map(|index| bytes.get(index).copied().flatten().unwrap_or(0))
                    .collect(),
            ),
        )
    }
}

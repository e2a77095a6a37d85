//! Constants in registers and in the pool. None of this code touches the flags.
//!
//! When optimising, all readers of a constant share one register, which has no definition: `spill`
//! decides where to make it. An instruction that overwrites a constant, or wants it in a certain
//! register, gets a fresh one.

use faro_dag::{CallId, FramePlace, Op, Reach, Segment, SlotRole, Type, Value};
use faro_isa::{self as isa, Reg, RegClass, Width};
use faro_machine::ssa::{Constant, ConstantArgument, Draft, VReg};
use faro_machine::{Anchor, Opcode, PoolEntry};
use faro_mc::Reloc;
use smallvec::SmallVec;

use crate::operand::{Arg, draft};
use crate::{Address, Operand, Selector, class_of};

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

/// Fills in the bytes that do not matter so that the constant repeats, if it can.
fn vector_key(bytes: &[Option<u8>]) -> ConstantKey {
    let periods = [1, 4, 8, 16].into_iter().filter(|&period| period < bytes.len());
    let pattern = periods.chain([bytes.len()]).find_map(|period| repeated(bytes, period));
    let pattern = pattern.expect("it repeats once");
    let length = if pattern[..] == [0] { 16 } else { bytes.len().max(4) };
    ConstantKey::Vector(pattern.into_iter().cycle().take(length).collect())
}

/// What tells one shared constant from another.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum ConstantKey {
    Number(u64),
    Address(Address),
    /// The address that this place in the GOT holds.
    Loaded(Address),
    /// The same, where the linker must leave the load as it is.
    LoadedFar(Address),
    /// A symbol's address as an immediate of 64 bits.
    Absolute(Address),
    /// Every byte of the register that matters. Zero needs only 16 at any width.
    Vector(PoolEntry),
}

/// A constant, and whether it is for the float units.
struct Recipe {
    key: ConstantKey,
    is_float: bool,
}

impl From<ConstantKey> for Recipe {
    fn from(key: ConstantKey) -> Recipe {
        Recipe { key, is_float: false }
    }
}

impl Selector<'_> {
    /// Whether the value needs no register to be made. So it is with an offset into the frame too.
    #[inline]
    pub(crate) fn is_constant(&self, value: Value) -> bool {
        self.dag.is_constant(value) || self.frame_address(value).is_some()
    }

    #[inline]
    fn frame_address(&self, value: Value) -> Option<Address> {
        /// Leaves room for the slot's own offset.
        const MAX_OFFSET: i64 = 1 << 24;
        let (Op::Add, &[base, offset]) = self.dag.view(value) else { return None };
        let Op::Frame(place) = self.dag.op(base) else { return None };
        let offset =
            self.dag.signed_of(offset).filter(|offset| (0..MAX_OFFSET).contains(offset))?;
        Some(Address { displacement: offset as i32, ..Address::anchored(Anchor::Frame(place)) })
    }

    /// `None` for a constant that is not worth sharing, or is not the same everywhere.
    fn recipe(&self, value: Value) -> Option<Recipe> {
        let ty = self.dag.ty(value);
        let key = match self.dag.op(value) {
            Op::Undef | Op::Poison if ty == Type::I1 => ConstantKey::Number(0),
            Op::Undef | Op::Poison => return None,
            Op::Const(bits) if ty.is_word() => ConstantKey::Number(bits),
            Op::Frame(place) => ConstantKey::Address(Address::anchored(Anchor::Frame(place))),
            Op::Add => ConstantKey::Address(self.frame_address(value)?),
            Op::Symbol(id, displacement) => {
                let at = |reloc| Address {
                    displacement,
                    ..Address::anchored(Anchor::Symbol(id, reloc))
                };
                match self.dag.symbol(id).reach {
                    Reach::Local => ConstantKey::Address(at(Reloc::None)),
                    Reach::Absolute => ConstantKey::Absolute(at(Reloc::None)),
                    Reach::Far => ConstantKey::LoadedFar(at(Reloc::GotPcRel)),
                    _ => ConstantKey::Loaded(at(Reloc::GotPcRel)),
                }
            }
            _ => vector_key(&self.constant_bytes(value).expect("a legal constant")),
        };
        Some(Recipe { key, is_float: ty.is_float() })
    }

    pub(crate) fn shared_constant(&mut self, value: Value) -> VReg {
        if let Some(reg) = self.regs[value.index()] {
            return reg;
        }
        match self.recipe(value) {
            Some(recipe) if self.dag.optimizes() => {
                let reg = self.share(recipe);
                *self.regs[value.index()].insert(reg)
            }
            _ => self.fresh_constant(value),
        }
    }

    pub(crate) fn fresh_constant(&mut self, value: Value) -> VReg {
        match self.recipe(value) {
            Some(recipe) => self.make(&recipe),
            None => self.undefined(self.dag.ty(value)),
        }
    }

    /// Has the value made in a general register just before the call, if it is a constant that no
    /// pass over SSA form needs to see. Says whether it was.
    pub(crate) fn pass_constant(&mut self, call: CallId, value: Value, reg: Reg) -> bool {
        if reg.class() != RegClass::Gpr || !self.is_constant(value) {
            return false;
        }
        let Some(recipe) = self.recipe(value) else { return false };
        if let ConstantKey::Address(Address { anchor: Anchor::Frame(place), .. }) = recipe.key {
            // `reserve-registers` and `x87-stack` look for these two.
            match place {
                FramePlace::FramePointer => return false,
                FramePlace::Slot(slot)
                    if self.dag.tables.slots[slot.index()].role == SlotRole::WrittenOnce =>
                {
                    return false;
                }
                _ => {}
            }
        }
        let mut maker = self.maker(&recipe).1.map(Default::default(), |_, _, _| reg);
        maker.location = self.location;
        self.function.constant_arguments.push(ConstantArgument { call, maker });
        true
    }

    /// `reg`, or if that is a shared constant, a fresh one that equals it.
    #[inline]
    pub(crate) fn unshared(&mut self, reg: VReg) -> VReg {
        let constants = &self.function.constants;
        let Ok(index) = constants.binary_search_by_key(&reg, |constant| constant.reg) else {
            return reg;
        };
        let (maker, fresh) = (constants[index].maker, self.function.new_reg(reg.class()));
        self.push(maker.map((), |_, _, _| fresh));
        fresh
    }

    pub(crate) fn shared_number(&mut self, bits: u64) -> VReg {
        self.share(ConstantKey::Number(bits).into())
    }

    pub(crate) fn fresh_number(&mut self, bits: u64) -> VReg {
        self.make(&ConstantKey::Number(bits).into())
    }

    pub(crate) fn shared_address(&mut self, address: Address) -> VReg {
        self.share(ConstantKey::Address(address).into())
    }

    pub(crate) fn zero_vector(&mut self, ty: Type) -> VReg {
        self.share(Recipe { key: vector_key(&[Some(0)]), is_float: ty.is_float() })
    }

    /// A whole vector of floats, as the last source of an instruction that works at `width`.
    pub(crate) fn float_bits(&mut self, bytes: PoolEntry, width: Width) -> Arg {
        if !self.dag.optimizes() {
            let length = bytes.len() as u8;
            return Arg::Mem(self.pool(bytes), length);
        }
        Arg::reg(self.share(Recipe { key: ConstantKey::Vector(bytes), is_float: true }), width)
    }

    fn share(&mut self, recipe: Recipe) -> VReg {
        if !self.dag.optimizes() {
            return self.make(&recipe);
        }
        if let Some(&reg) = self.constants.get(&recipe.key) {
            return reg;
        }
        let (reg, maker) = self.maker(&recipe);
        let bytes = match &recipe.key {
            ConstantKey::Vector(bytes) if maker.has_memory() => Some(bytes.clone()),
            _ => None,
        };
        self.function.constants.push(Constant { reg, maker, bytes });
        self.constants.insert(recipe.key, reg);
        reg
    }

    fn make(&mut self, recipe: &Recipe) -> VReg {
        let (reg, maker) = self.maker(recipe);
        self.push(maker);
        reg
    }

    /// A new register, and the instruction that puts the constant in it.
    fn maker(&mut self, recipe: &Recipe) -> (VReg, Draft) {
        let is_fixed_address = !self.function.info.options.is_position_independent;
        let (op, width, source) = match recipe.key {
            // Zero becomes `xor` later, where the flags are dead.
            ConstantKey::Number(bits @ ..=0xffff_ffff) => {
                (isa::MOV, Width::B32, Arg::Imm((bits as i32).into()))
            }
            ConstantKey::Number(bits @ 0xffff_ffff_8000_0000..) => {
                (isa::MOV, Width::B64, Arg::Imm(bits as i64))
            }
            ConstantKey::Number(bits) => (isa::MOVABS, Width::B64, Arg::Imm(bits as i64)),
            ConstantKey::Address(
                address @ Address { anchor: Anchor::Symbol(..), displacement: 0.., .. },
            ) if is_fixed_address => (isa::MOV, Width::B32, Arg::Symbol(address)),
            ConstantKey::Address(address) => (isa::LEA, Width::B64, Arg::Mem(address, 0)),
            ConstantKey::Loaded(address) => (isa::MOV, Width::B64, Arg::Mem(address, 8)),
            // Linkers turn a `mov` from the GOT into a `lea`, and GNU's do so even if that cannot
            // reach. A rotation by zero is a load that they leave alone, and it keeps the flags.
            ConstantKey::LoadedFar(address) => {
                let reg = self.function.new_reg(RegClass::Gpr);
                let (result, sources) =
                    (Operand::def(reg, Width::B64), [Arg::Mem(address, 8), Arg::Imm(0)]);
                return (reg, draft(Opcode::Native(isa::RORX), Some(result), &sources));
            }
            ConstantKey::Absolute(address) => (isa::MOVABS, Width::B64, Arg::Symbol(address)),
            ConstantKey::Vector(ref bytes) => return self.vector_maker(bytes, recipe.is_float),
        };
        let reg = self.function.new_reg(RegClass::Gpr);
        (reg, draft(Opcode::Native(op), Some(Operand::def(reg, width)), &[source]))
    }

    fn vector_maker(&mut self, bytes: &[u8], is_float: bool) -> (VReg, Draft) {
        let reg = self.function.new_reg(RegClass::Vector);
        let width =
            Width::from_bytes(bytes.len().max(8) as u32).expect("a constant fits a register");
        let pick = |float, integer| if is_float { float } else { integer };
        let idiom =
            |op| (reg, Draft::new(Opcode::Idiom(op), &[Operand::def(reg, width.max(Width::B128))]));
        let repeats = |period: usize| bytes.iter().skip(period).zip(bytes).all(|(a, b)| a == b);
        match bytes[0] {
            0 if repeats(1) => return idiom(pick(isa::VXORPS, isa::VPXOR)),
            // The compare has no EVEX form that writes a vector.
            0xff if repeats(1) && self.subtarget.has(isa::Feature::AVX512F) => {
                let (reg, maker) = idiom(isa::VPTERNLOGD);
                return (reg, maker.with_immediate(0xff));
            }
            0xff if repeats(1) => return idiom(isa::VPCMPEQD),
            _ => {}
        }
        let period = [4, 8, 16].into_iter().find(|&period| width > Width::B64 && repeats(period));
        let period = period.unwrap_or(bytes.len());
        let op = match (period, width) {
            (4, Width::B64) => isa::VMOVSS,
            (8, Width::B64) => isa::VMOVSD,
            (4, _) => pick(isa::VBROADCASTSS, isa::VPBROADCASTD),
            (8, Width::B128) => pick(isa::VMOVDDUP, isa::VPBROADCASTQ),
            (8, _) => pick(isa::VBROADCASTSD, isa::VPBROADCASTQ),
            (16, Width::B256 | Width::B512) => pick(isa::VBROADCASTF128, isa::VBROADCASTI128),
            _ => pick(isa::VMOVAPS, isa::VMOVDQA),
        };
        let source = Arg::Mem(self.pool(bytes[..period].into()), period as u8);
        (reg, draft(Opcode::Native(op), Some(Operand::def(reg, width)), &[source]))
    }

    /// The thread's control block starts with its own address.
    pub(crate) fn thread_pointer(&mut self) -> VReg {
        self.define_gpr(
            isa::MOV,
            Width::B64,
            &[Arg::Mem(Address { segment: Some(Segment::Fs), ..Address::NONE }, 8)],
        )
    }

    fn pool(&mut self, entry: PoolEntry) -> Address {
        Address::anchored(Anchor::Pool(self.function.info.pool.add(entry)))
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
    pub(crate) fn is_poolable(&self, value: Value) -> bool {
        class_of(self.dag.ty(value)) == RegClass::Vector
            && self
                .constant_bytes(value)
                .is_some_and(|bytes| !matches!(repeated(&bytes, 1).as_deref(), Some([0 | 0xff])))
    }

    /// The value's low `length` bytes in the pool, padded if it has fewer.
    pub(crate) fn pooled(&mut self, value: Value, length: u32) -> Option<Address> {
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

//! Encodes one instruction with iced-x86.

use faro_isa::form::{Field, Form, Slot};
use faro_isa::{self as isa, Decorations, StaticRounding, Width};
use iced_x86::{Code, ConstantOffsets, Instruction, OpKind, Register, RoundingControl};

use super::fixup::Usage;
use crate::{Error, Inst, Mem, Operand, Prefixes, RegKind, RegName, Reloc};

const PREFIX_BYTES: [(Prefixes, u8); 4] = [
    (Prefixes::LOCK, 0xf0),
    (Prefixes::REP, 0xf3),
    (Prefixes::REPNE, 0xf2),
    (Prefixes::NOTRACK, 0x3e),
];

/// A field of an encoded instruction that waits for a symbol's value.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Hole {
    pub operand: u8,
    pub offset: u8,
    pub size: u8,
    pub usage: Usage,
}

/// An instruction's bytes, without its prefixes and with zeros for its symbols.
#[derive(Clone, Copy, PartialEq, Default)]
pub(super) struct Encoding {
    pub bytes: [u8; 16],
    pub length: u8,
    pub holes: [Option<Hole>; 2],
    /// Set for a jump that has a short form, which then has no bytes yet.
    pub jump: Option<Jump>,
    /// The offset and the size of the displacement and of the immediate, if they are plain numbers.
    numbers: [(u8, u8); 2],
    /// EVEX counts a short displacement in operands, so whether one fits depends on its low bits.
    pub scales_displacement: bool,
}

/// The opcodes of a jump, before its 8-bit and its 32-bit displacement.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Jump {
    pub short: u8,
    pub near: [u8; 2],
    /// With the displacement. That of the short form if there is no other.
    pub near_length: u8,
}

pub(super) fn encode(encoder: &mut iced_x86::Encoder, inst: &Inst) -> Result<Encoding, Error> {
    let form = inst.form()?;
    let encoding = encode_form(encoder, inst, form)?;
    if form.field(0) != Field::Rel8 {
        return Ok(encoding);
    }
    let near = inst.forms().nth(1).map_or(Ok(encoding), |form| encode_form(encoder, inst, form))?;
    let jump = Jump {
        short: encoding.bytes[0],
        near: [near.bytes[0], near.bytes[1]],
        near_length: near.length,
    };
    Ok(Encoding { jump: Some(jump), ..Encoding::default() })
}

fn encode_form(
    encoder: &mut iced_x86::Encoder,
    inst: &Inst,
    form: &Form,
) -> Result<Encoding, Error> {
    let mut encoded = Instruction::new();
    encoded.set_code(shortest_code(inst, form));
    for (position, slot) in (0..).zip(form.slots) {
        match slot {
            Slot::Unused => break,
            Slot::Operand(index, field) => {
                set_operand(&mut encoded, position, &inst.operands()[usize::from(index)], field)
            }
            Slot::Fixed(register) => encoded.set_op_register(position, register),
            Slot::AtRsi => encoded.set_op_kind(position, OpKind::MemorySegRSI),
            Slot::AtRdi => encoded.set_op_kind(position, OpKind::MemorySegRDI),
            Slot::AtEsRdi => encoded.set_op_kind(position, OpKind::MemoryESRDI),
        }
    }
    if !inst.decorations.is_empty() {
        decorate(&mut encoded, inst);
    }
    let outcome = encoder.encode(&encoded, 0);
    let (mut encoding, mut buffer) = (Encoding::default(), encoder.take_buffer());
    if let Ok(length) = outcome {
        encoding.bytes[..length].copy_from_slice(&buffer);
        encoding.length = length as u8;
    }
    buffer.clear();
    encoder.set_buffer(buffer);
    outcome.map_err(|error| inst.error(&format!("cannot be encoded: {error}")))?;

    let offsets = encoder.get_constant_offsets();
    for (index, operand) in inst.operands().iter().enumerate() {
        let usage = match *operand {
            Operand::Mem(ref mem) => {
                let offset = offsets.displacement_offset();
                if mem.symbol.is_some() {
                    let usage = memory_usage(inst, mem, &encoding.bytes[..offset]);
                    encoding.add_hole(index, offset, 4, usage);
                    continue;
                }
                encoding.numbers[0] = (offset as u8, offsets.displacement_size() as u8);
                encoding.scales_displacement = form.evex.is_some() && mem.displacement != 0;
                // iced takes a displacement from rip for an absolute address.
                if mem.base == Some(RegName::RIP) {
                    encoding.bytes[offset..][..4].copy_from_slice(&mem.displacement.to_le_bytes());
                }
                continue;
            }
            Operand::Imm(_) => {
                let (offset, size) = immediate_field(&offsets, index + 1 == inst.operands().len());
                encoding.numbers[1] = (offset as u8, size as u8);
                continue;
            }
            Operand::Symbol(_) if form.field(index) == Field::Imm32To64 => Usage::Signed,
            Operand::Symbol(_) => Usage::Absolute,
            Operand::Target(_) => Usage::Branch,
            _ => continue,
        };
        let (offset, size) = immediate_field(&offsets, index + 1 == inst.operands().len());
        encoding.add_hole(index, offset, size, usage);
    }
    Ok(encoding)
}

fn decorate(encoded: &mut Instruction, inst: &Inst) {
    if inst.decorations.is_masked() {
        encoded.set_op_mask(Register::K0 + u32::from(inst.mask));
    }
    encoded.set_zeroing_masking(inst.decorations.contains(Decorations::ZEROING));
    encoded.set_is_broadcast(inst.decorations.contains(Decorations::BROADCAST));
    let rounding = inst.decorations.rounding();
    encoded.set_suppress_all_exceptions(rounding == Some(StaticRounding::Unchanged));
    encoded.set_rounding_control(match rounding {
        Some(StaticRounding::Nearest) => RoundingControl::RoundToNearest,
        Some(StaticRounding::Down) => RoundingControl::RoundDown,
        Some(StaticRounding::Up) => RoundingControl::RoundUp,
        Some(StaticRounding::TowardZero) => RoundingControl::RoundTowardZero,
        Some(StaticRounding::Unchanged) | None => RoundingControl::None,
    });
}

fn immediate_field(offsets: &ConstantOffsets, is_last: bool) -> (usize, usize) {
    if offsets.has_immediate2() && is_last {
        (offsets.immediate_offset2(), offsets.immediate_size2())
    } else {
        (offsets.immediate_offset(), offsets.immediate_size())
    }
}

impl Encoding {
    /// Makes it the encoding of an instruction that differs only in numbers of the same sizes.
    #[inline]
    pub fn set_numbers(&mut self, displacement: i64, immediate: i64) {
        for ((offset, size), number) in self.numbers.into_iter().zip([displacement, immediate]) {
            if size != 0 {
                let field = (u128::MAX >> (128 - 8 * size)) << (8 * offset);
                let old = u128::from_le_bytes(self.bytes);
                self.bytes =
                    (old & !field | (number as u128) << (8 * offset) & field).to_le_bytes();
            }
        }
    }

    fn add_hole(&mut self, operand: usize, offset: usize, size: usize, usage: Usage) {
        self.bytes[offset..][..size].fill(0);
        let hole = Hole { operand: operand as u8, offset: offset as u8, size: size as u8, usage };
        self.holes[usize::from(self.holes[0].is_some())] = Some(hole);
    }
}

#[inline]
pub(super) fn write_prefixes(prefixes: Prefixes, out: &mut Vec<u8>) {
    if prefixes != Prefixes::NONE {
        out.extend(
            PREFIX_BYTES
                .iter()
                .filter(|(prefix, _)| prefixes.contains(*prefix))
                .map(|(_, byte)| byte),
        );
    }
}

/// The two-byte VEX prefix can extend only the `reg` field, so a move from a high register is encoded as a store.
#[inline]
fn shortest_code(inst: &Inst, form: &Form) -> Code {
    match (form.store_twin, inst.operands()) {
        (Some(twin), [Operand::Reg(to), .., Operand::Reg(from)])
            if to.number < 8 && from.number >= 8 =>
        {
            twin
        }
        _ => form.code,
    }
}

#[inline]
fn set_operand(encoded: &mut Instruction, position: u32, operand: &Operand, field: Field) {
    let value = match *operand {
        Operand::Reg(reg) => {
            let reg = if field == Field::Low32 { reg.resized(Width::B32) } else { reg };
            encoded.set_op_register(position, register(reg));
            return;
        }
        Operand::Mem(ref mem) => {
            encoded.set_op_kind(position, OpKind::Memory);
            set_memory(encoded, mem);
            return;
        }
        Operand::Target(_) => {
            encoded.set_op_kind(position, OpKind::NearBranch64);
            return;
        }
        Operand::Imm(value) => value,
        Operand::Symbol(_) => 0,
    };
    let kind = match field {
        Field::Imm8 if encoded.code() == Code::Enterq_imm16_imm8 => OpKind::Immediate8_2nd,
        Field::Imm8 if position > 0 && encoded.op_kind(position - 1) == OpKind::Immediate8 => {
            OpKind::Immediate8_2nd
        }
        Field::Imm8To16 => OpKind::Immediate8to16,
        Field::Imm8To32 => OpKind::Immediate8to32,
        Field::Imm8To64 => OpKind::Immediate8to64,
        Field::Imm16 => OpKind::Immediate16,
        Field::Imm32 => OpKind::Immediate32,
        Field::Imm32To64 => OpKind::Immediate32to64,
        Field::Imm64 => OpKind::Immediate64,
        _ => OpKind::Immediate8,
    };
    encoded.set_op_kind(position, kind);
    encoded.set_immediate_i64(position, value);
}

#[inline]
fn set_memory(encoded: &mut Instruction, mem: &Mem) {
    let is_32_bit = |reg: Option<RegName>| reg.is_some_and(|reg| reg.kind == RegKind::Gpr32);
    let full_size = if is_32_bit(mem.base) || is_32_bit(mem.index) { 4 } else { 8 };
    let is_relative = mem.base == Some(RegName::RIP);
    encoded.set_memory_base(mem.base.map_or(Register::None, register));
    encoded.set_memory_index(mem.index.map_or(Register::None, register));
    encoded.set_memory_index_scale(if mem.index.is_some() { mem.scale.into() } else { 1 });
    encoded.set_memory_displacement64(if is_relative {
        0
    } else {
        i64::from(mem.displacement) as u64
    });
    encoded.set_memory_displ_size(if is_relative || mem.symbol.is_some() || mem.base.is_none() {
        full_size
    } else {
        (mem.displacement != 0).into()
    });
    if let Some(segment) = mem.segment {
        encoded.set_segment_prefix(register(segment));
    }
}

/// `before` is the instruction up to its displacement.
fn memory_usage(inst: &Inst, mem: &Mem, before: &[u8]) -> Usage {
    match mem.base {
        Some(RegName::RIP) => {}
        Some(RegName { kind: RegKind::Gpr32, .. }) => return Usage::Absolute,
        _ if inst.op == isa::LEA
            && !matches!(
                inst.operands()[0],
                Operand::Reg(RegName { kind: RegKind::Gpr64, .. })
            ) =>
        {
            return Usage::Absolute;
        }
        _ => return Usage::Signed,
    }
    let is_wide = |reg: &RegName| matches!(reg.kind, RegKind::Gpr32 | RegKind::Gpr64);
    let linker_may_rewrite = match (inst.op, inst.operands()) {
        (isa::CALL | isa::JMP, _) => true,
        (isa::TEST, [Operand::Mem(_), Operand::Reg(reg)]) => is_wide(reg),
        (
            isa::MOV
            | isa::TEST
            | isa::ADC
            | isa::ADD
            | isa::AND
            | isa::CMP
            | isa::OR
            | isa::SBB
            | isa::SUB
            | isa::XOR,
            [Operand::Reg(reg), Operand::Mem(_)],
        ) => is_wide(reg),
        _ => false,
    };
    if linker_may_rewrite && mem.reloc == Reloc::GotPcRel && mem.displacement == 0 {
        Usage::GotLoad { has_rex: matches!(before, [.., 0x40..=0x4f, _, _]) }
    } else {
        Usage::Relative
    }
}

#[inline]
fn register(reg: RegName) -> Register {
    let first = match reg.kind {
        // iced numbers `ah` to `bh` between `bl` and `spl`.
        RegKind::Gpr8 if reg.number >= 4 => Register::AH,
        RegKind::Gpr8 => Register::AL,
        RegKind::HighByte => Register::AH,
        RegKind::Gpr16 => Register::AX,
        RegKind::Gpr32 => Register::EAX,
        RegKind::Gpr64 => Register::RAX,
        RegKind::Xmm => Register::XMM0,
        RegKind::Ymm => Register::YMM0,
        RegKind::Zmm => Register::ZMM0,
        RegKind::St => Register::ST0,
        RegKind::Mm => Register::MM0,
        RegKind::Mask => Register::K0,
        RegKind::Segment => Register::ES,
        RegKind::Control => Register::CR0,
        RegKind::Debug => Register::DR0,
        RegKind::Rip => Register::RIP,
    };
    first + u32::from(reg.number)
}

/// Appends `count` bytes of the no-ops that GNU as pads with.
pub(crate) fn write_nops(out: &mut Vec<u8>, count: usize) {
    const NOPS: [&[u8]; 12] = [
        b"",
        b"\x90",
        b"\x66\x90",
        b"\x0f\x1f\x00",
        b"\x0f\x1f\x40\x00",
        b"\x0f\x1f\x44\x00\x00",
        b"\x66\x0f\x1f\x44\x00\x00",
        b"\x0f\x1f\x80\x00\x00\x00\x00",
        b"\x0f\x1f\x84\x00\x00\x00\x00\x00",
        b"\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
        b"\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00",
        b"\x66\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00",
    ];
    let longest = NOPS.len() - 1;
    (0..count / longest).for_each(|_| out.extend_from_slice(NOPS[longest]));
    out.extend_from_slice(NOPS[count % longest]);
}

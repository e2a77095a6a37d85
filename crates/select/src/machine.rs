//! Instructions that are described by their mnemonic alone, and moves between register files.

use faro_dag::{Machine, Op, Type, Value, low_bits};
use faro_isa::{self as isa, Decorations, Feature, RegClass, Shape, Width};
use faro_machine::ssa::VReg;
use faro_x86::op_of;
use smallvec::SmallVec;

use crate::mask::moved_bytes;
use crate::operand::Arg;
use crate::{Selector, class_of, full_width, width_of};

fn shape_of(ty: Type) -> Shape {
    Shape::register(class_of(ty), width_of(ty))
}

pub(crate) fn lane_extraction(element: Type) -> isa::Op {
    [isa::VPEXTRB, isa::VPEXTRW, isa::VPEXTRD, isa::VPEXTRQ][element.bytes().ilog2() as usize]
}

/// How many bits of its immediate a blend reads. With those inverted, its sources commute.
fn blended_lanes(op: isa::Op, ty: Type) -> Option<u32> {
    let bytes = ty.bytes().max(16);
    match op {
        isa::VPBLENDW => Some(8),
        isa::VPBLENDD | isa::VBLENDPS => Some(bytes / 4),
        isa::VBLENDPD => Some(bytes / 8),
        _ => None,
    }
}

impl Selector<'_> {
    pub(crate) fn machine(&mut self, value: Value, machine: Machine) -> Option<VReg> {
        if machine.decorations.is_masked() && matches!(self.dag.op(value), Op::MachineEffect(_)) {
            return self.masked_access(value, machine);
        }
        if let Some(result) = self.irregular(value, machine) {
            return result;
        }
        let (e, op) = (self.dag.expr(value), op_of(machine));
        match (op, e.ty, e.operands) {
            (_, Type::VOID, &[address]) if !op.has_form(&[Shape::Gpr(Width::B64)]) => {
                let place = Arg::Mem(self.address(address), 0);
                self.emit(op, &[place]);
                None
            }
            (_, _, &[x]) if let Some(bytes) = moved_bytes(op) => {
                Some(self.move_mask(op, bytes, e.ty, x))
            }
            (isa::VBROADCASTI32X4, _, &[block]) => Some(match self.memory(block, 16) {
                Some(memory) => self.define(op, RegClass::Vector, Width::B512, &[memory]),
                None => {
                    let whole = self.arg(block, Width::B512);
                    self.define(
                        isa::VSHUFI32X4,
                        RegClass::Vector,
                        Width::B512,
                        &[whole, whole, Arg::Imm(0)],
                    )
                }
            }),
            (isa::VBROADCASTI128 | isa::VBROADCASTF128, ..) => {
                Some(self.broadcast_half(op, e.operands[0]))
            }
            _ => self.any_instruction(op, e.ty, e.operands, machine.immediate, machine.decorations),
        }
    }

    /// These take only memory, so a half that is in a register is inserted above itself.
    fn broadcast_half(&mut self, op: isa::Op, half: Value) -> VReg {
        if let Some(memory) = self.memory(half, 16) {
            return self.define(op, RegClass::Vector, Width::B256, &[memory]);
        }
        let args = [self.arg(half, Width::B256), self.arg(half, Width::B128), Arg::Imm(1)];
        self.define(isa::VINSERTF128, RegClass::Vector, Width::B256, &args)
    }

    pub(crate) fn instruction(
        &mut self,
        op: isa::Op,
        ty: Type,
        sources: &[Value],
        immediate: Option<u8>,
    ) -> VReg {
        self.any_instruction(op, ty, sources, immediate, Decorations::NONE)
            .expect("its type is not void")
    }

    pub(crate) fn instruction_for_flags(
        &mut self,
        op: isa::Op,
        sources: &[Value],
        immediate: Option<u8>,
    ) {
        self.any_instruction(op, Type::VOID, sources, immediate, Decorations::NONE);
    }

    /// One instruction with a result of type `ty`, which may be `VOID`. `isa/` says whether it
    /// overwrites its first source, whether its sources commute, and which may be memory.
    fn any_instruction(
        &mut self,
        op: isa::Op,
        ty: Type,
        sources: &[Value],
        mut immediate: Option<u8>,
        mut decorations: Decorations,
    ) -> Option<VReg> {
        let has_result = ty != Type::VOID;
        let mut sources = SmallVec::<[Value; 4]>::from_slice(sources);
        let mask = if decorations.is_masked() { sources.pop() } else { None };
        let mut shapes: SmallVec<[Shape; 5]> =
            has_result.then(|| shape_of(ty)).into_iter().collect();
        // A byte or a word enters a vector from a 32-bit register.
        let read_as = |source: Type| {
            if ty.is_vector() && source.is_word() && source.bits() < 32 {
                Type::I32
            } else {
                source
            }
        };
        shapes.extend(sources.iter().map(|&source| shape_of(read_as(self.dag.ty(source)))));
        shapes.extend(immediate.map(|_| Shape::Imm));
        let is_tied = has_result && (shapes.len() > 4 || !op.has_form(&shapes));
        let shapes = &shapes[usize::from(is_tied)..];
        let first_source = usize::from(has_result && !is_tied);

        // A rounding mode takes the bit of the encoding that memory would need.
        let memory = if decorations.rounding().is_some() {
            Default::default()
        } else {
            op.memory_operands(shapes)
        };
        let bytes_at = |index: usize| {
            if is_tied && index == 0 {
                None
            } else {
                memory.bytes(first_source + index).map(u32::from)
            }
        };
        // A scalar operation on vectors takes its other lanes from the first source.
        let first = usize::from(is_tied && mask.is_some());
        if let ([x, y], Some(bytes)) = (&sources[first..], bytes_at(first + 1))
            && (op.commutes() || blended_lanes(op, ty).is_some())
            && bytes >= self.dag.ty(*x).bytes()
            && !self.is_in_memory(*y, bytes)
            && (self.is_in_memory(*x, bytes) || (self.is_poolable(*x) && !self.is_poolable(*y)))
        {
            sources.swap(first, first + 1);
            if let (Some(choice), Some(lanes)) = (&mut immediate, blended_lanes(op, ty)) {
                *choice ^= low_bits(lanes) as u8;
            }
        }
        let mut folded = (0..sources.len())
            .rev()
            .find_map(|index| Some((index, self.memory(sources[index], bytes_at(index)?)?)));
        if self.subtarget.has(Feature::AVX512F)
            && let Some(form) = op.evex_form_of(shapes)
        {
            let last = sources.len().saturating_sub(1);
            if folded.is_none()
                && bytes_at(last).is_some()
                && let Some((memory, broadcast)) = self.broadcast_operand(sources[last], form)
            {
                (folded, decorations) = (Some((last, memory)), decorations | broadcast);
            }
            // Some VEX forms are newer than their EVEX ones.
            let older = &op.forms()[0];
            if older.marks_vex && !older.feature.is_some_and(|feature| self.subtarget.has(feature))
            {
                decorations = decorations | Decorations::EVEX;
            }
        }
        let mut args = SmallVec::<[Arg; 4]>::new();
        for (index, &source) in sources.iter().enumerate().skip(usize::from(is_tied)) {
            args.push(match folded {
                Some((at, memory)) if at == index => memory,
                _ => self.arg(source, width_of(read_as(self.dag.ty(source)))),
            });
        }
        args.extend(immediate.map(|byte| Arg::Imm(byte.into())));
        args.extend(mask.map(|mask| self.arg(mask, Width::B64)));
        let result = if is_tied {
            let source = self.reg(sources[0]);
            Some(self.tied(op, width_of(self.dag.ty(sources[0])), source, &args))
        } else if has_result {
            Some(self.define(op, class_of(ty), width_of(ty), &args))
        } else {
            self.emit(op, &args);
            None
        };
        self.last().decorations = decorations;
        result
    }

    /// Whether a vector instruction could read the value where the program has it.
    fn is_in_memory(&self, value: Value, bytes: u32) -> bool {
        self.foldable_load(value, bytes).is_some() || self.foldable_broadcast(value).is_some()
    }

    pub(crate) fn fits_memory(&self, value: Value, bytes: u32) -> bool {
        self.is_in_memory(value, bytes) || self.is_poolable(value)
    }

    /// The low bytes of `x` in a register for `ty`.
    pub(crate) fn transfer(&mut self, ty: Type, x: Value) -> VReg {
        let source = self.dag.ty(x);
        // A 16-bit float is held in integer lanes, and need not leave them to be a scalar.
        if let (RegClass::Vector, (Op::Extract(0), &[vector])) = (class_of(ty), self.inner(x))
            && !ty.is_vector()
        {
            return self.reg(vector);
        }
        let (op, width) = if ty.bytes().min(source.bytes()) == 8 {
            (isa::VMOVQ, Width::B64)
        } else {
            (isa::VMOVD, Width::B32)
        };
        match (class_of(ty), class_of(source)) {
            (RegClass::Vector, RegClass::Gpr)
                if matches!(source, Type::I8 | Type::I16)
                    && let Some(memory) = self.memory(x, source.bytes()) =>
            {
                let op = if source == Type::I8 { isa::VPBROADCASTB } else { isa::VPBROADCASTW };
                self.define(op, RegClass::Vector, Width::B128, &[memory])
            }
            (RegClass::Vector, RegClass::Gpr) => match self.foldable_load(x, width.bytes()) {
                Some(address) => self.load_lane(source, ty, address),
                None => {
                    let from = self.arg(x, width);
                    self.define(op, RegClass::Vector, Width::B64, &[from])
                }
            },
            (RegClass::Gpr, RegClass::Vector) => match self.foldable_load(x, ty.bytes()) {
                Some(address) => self.load(ty, address),
                None => {
                    let from = self.arg(x, Width::B64);
                    self.define_gpr(op, width, &[from])
                }
            },
            _ => self.reg(x),
        }
    }

    /// A lane of the low 128 bits.
    pub(crate) fn extract(&mut self, vector: Value, lane: u32) -> VReg {
        let element = self.dag.ty(vector).element();
        if lane == 0 {
            return self.transfer(element, vector);
        }
        assert!(lane * element.bytes() < 16, "a lane of the high half is not legal");
        let from = self.arg(vector, Width::B128);
        match (element, lane) {
            (Type::F32, 1) => self.define(isa::VMOVSHDUP, RegClass::Vector, Width::B64, &[from]),
            (Type::F32, 3) => self.define(
                isa::VSHUFPS,
                RegClass::Vector,
                Width::B64,
                &[from, from, Arg::Imm(0xff)],
            ),
            (Type::F32 | Type::F64, _) => {
                self.define(isa::VSHUFPD, RegClass::Vector, Width::B64, &[from, from, Arg::Imm(1)])
            }
            _ => self.define_gpr(
                lane_extraction(element),
                full_width(element),
                &[from, Arg::Imm(lane.into())],
            ),
        }
    }
}

//! Writes allocated machine IR to the output stream, and expands its pseudo-instructions.

mod control;
mod describe;
mod inline_asm;
mod prologue;

use crate::Options;
use crate::frame::{self, Frame};
use crate::mir::{self, Address, Anchor, Class, Inst, Opcode, Operand, Reg};
use crate::pipeline::Unit;
use faro_dag::{Dag, Location, Reach, Segment, Sign, SymbolId, SymbolName, TlsModel};
use faro_isa::{self as isa, Width};
use faro_mc::{self as mc, Action, ExceptionTable, Fragment, Label, Mem, Reference, Reloc};

pub(crate) struct Emitter<'a, 'f> {
    dag: &'a Dag,
    function: &'a mir::Function,
    options: &'a Options,
    out: &'a mut Fragment<'f>,
    description: Option<describe::Description<'a>>,
    frame: Frame,
    /// By the index of the landing pad.
    actions: Vec<Action>,
    /// The block whose code comes next.
    following: Option<u32>,
    /// Whether the prologue has run, at the point being written.
    has_frame: bool,
    /// How many calls that return twice have been written.
    spill_copies: u64,
    assembler: faro_asm::Assembler,
    refusal: Option<faro_dag::Refusal>,
}

pub(crate) fn run(unit: &mut Unit, out: &mut Fragment, describer: Option<&mut dyn mc::Describer>) {
    let frame = Frame::new(unit);
    if frame.is_too_large() {
        return unit.refuse(
            Location::NONE,
            format!("a stack frame of more than {} bytes is not supported", frame::MAX_BYTES),
        );
    }
    let (exceptions, actions) = control::exception_table(unit.dag);
    let (dag, function, options) = (&*unit.dag, &*unit.mir, unit.options);
    let description =
        describer.map(|describer| describe::Description::new(unit, &frame, describer));
    let mut emitter = Emitter {
        dag,
        function,
        options,
        out,
        description,
        frame,
        actions,
        following: None,
        has_frame: false,
        spill_copies: 0,
        assembler: Default::default(),
        refusal: None,
    };
    emitter.function(&exceptions);
    unit.dag.refusal = emitter.refusal;
}

impl Emitter<'_, '_> {
    fn function(&mut self, exceptions: &ExceptionTable) {
        let function = self.function;
        if self.options.has_unwind_table {
            let personality = self.dag.function.personality.filter(|_| !self.actions.is_empty());
            self.out.begin_frame(personality.map(control::global_index));
        }
        self.entry();
        let targets = self.branch_targets();
        for (position, &number) in function.layout.iter().enumerate() {
            self.following = function.layout.get(position + 1).copied();
            self.begin_block(number, targets[number as usize]);
            self.block(number as usize);
        }
        self.end_inline_asm();
        self.define_lost_labels();
        self.jump_tables();
        if self.options.has_unwind_table {
            self.out.end_frame(exceptions);
        }
    }

    fn symbol(&mut self, id: SymbolId) -> mc::Symbol {
        match self.dag.symbol(id).name {
            SymbolName::Global(index) => mc::Symbol::Global(index),
            SymbolName::LocalName(index) => self.out.local_name(index),
            SymbolName::Runtime(name) => self.out.named(name),
            SymbolName::Label { function, block } => self.out.block_address(function, block),
        }
    }

    fn memory(&mut self, address: &Address, bytes: u8) -> Mem {
        let register = |reg: Reg, width| (reg != Reg::NONE).then(|| reg.at(width));
        let mut mem = Mem {
            base: register(address.base, Width::B64),
            index: register(address.index, address.index_width),
            scale: address.scale,
            displacement: address.displacement,
            segment: address
                .segment
                .map(|segment| if segment == Segment::Fs { mc::Reg::FS } else { mc::Reg::GS }),
            bytes,
            ..Mem::ZERO
        };
        (mem.symbol, mem.reloc) = match address.anchor {
            Anchor::None => return mem,
            Anchor::Frame(place) => {
                let (base, offset) = self.frame.place(place);
                return Mem {
                    base: Some(base.at(Width::B64)),
                    displacement: mem.displacement.wrapping_add(offset as i32),
                    ..mem
                };
            }
            Anchor::Symbol(id, reloc) => (Some(self.symbol(id)), reloc),
            Anchor::Pool(index) => {
                (Some(self.out.constant(&self.function.pool[index as usize])), Reloc::None)
            }
            Anchor::JumpTable(table) => (Some(Label::table(table.0).into()), Reloc::None),
        };
        if mem.base.is_none() && mem.index.is_none() && mem.segment.is_none() {
            mem.base = Some(mc::Reg::RIP);
        }
        mem
    }

    fn reference(&mut self, address: &Address) -> Reference {
        self.memory(address, 0).reference().expect("a symbol operand has a symbol")
    }

    #[inline]
    fn operand(&mut self, inst: &Inst, operand: Operand) -> mc::Operand {
        match operand {
            Operand::Reg(reg, width, _) | Operand::Tied { result: reg, width, .. } => {
                reg.at(width).into()
            }
            Operand::Mem(bytes) => self.memory(&inst.address, bytes).into(),
            Operand::Spill(word, bytes) => in_frame(self.frame.spill(word), bytes),
            Operand::X87(depth) => mc::Reg::st(depth).into(),
            Operand::Imm => inst.immediate.into(),
            Operand::Symbol => mc::Operand::Symbol(self.reference(&inst.address)),
        }
    }

    fn native(&mut self, op: isa::Op, inst: &Inst) {
        let mut native = mc::Inst::new(op, &[]).prefixed(inst.prefixes);
        for &operand in inst.operands() {
            native.push(self.operand(inst, operand));
        }
        native.commute_for_short_vex();
        self.out.inst(&native);
        if self.out.wants_comments()
            && let Some(lanes) = crate::shuffles::comment(&native)
        {
            self.out.comment(lanes);
        }
    }

    /// Anything but a terminator.
    fn instruction(&mut self, inst: &Inst) {
        match inst.opcode {
            Opcode::Native(op) => self.native(op, inst),
            Opcode::Nothing => {}
            Opcode::Prologue => self.prologue(),
            Opcode::Copy => self.copy(inst),
            Opcode::Idiom(op) => {
                let result = inst.operands()[0];
                let count = if result.reg().map(Reg::class) == Some(Class::Gpr) { 2 } else { 3 };
                self.native(op, &Inst::native(op, &[result; 3][..count]));
            }
            Opcode::Divide(sign) => {
                match (sign, inst.operands()[0]) {
                    (Sign::Unsigned, _) => self.out.op(isa::XOR, &[mc::Reg::EDX.into(); 2]),
                    (Sign::Signed, Operand::Reg(_, Width::B64, _)) => self.out.op(isa::CQO, &[]),
                    (Sign::Signed, _) => self.out.op(isa::CDQ, &[]),
                }
                self.native(if sign == Sign::Signed { isa::IDIV } else { isa::DIV }, inst);
            }
            Opcode::CopyIf(condition) => {
                let past = self.out.label();
                self.jump_if(condition.invert(), past);
                self.copy(inst);
                self.out.define(past);
            }
            Opcode::TlsCall(id) => {
                let (symbol, through_got) = (self.symbol(id), self.dag.function.runtime_skips_plt);
                if self.dag.symbol(id).reach == Reach::ThreadLocal(TlsModel::GeneralDynamic) {
                    self.out.tls_general_dynamic(symbol, through_got);
                } else {
                    self.out.tls_local_dynamic(symbol, through_got);
                }
            }
            Opcode::Alloca(alignment) => {
                self.grow_frame(inst.operands()[0].reg().expect("a tied size"), 1 << alignment)
            }
            Opcode::Call(id) => self.call(inst, id, None),
            Opcode::Asm(id) => self.inline_asm(inst, id, &[]),
            other => unreachable!("{other:?} inside a block"),
        }
    }

    fn copy(&mut self, inst: &Inst) {
        let (reg, width) = inst
            .operands()
            .iter()
            .find_map(|operand| match *operand {
                Operand::Reg(reg, width, _) => Some((reg, width)),
                _ => None,
            })
            .expect("a copy has a register");
        let op = match (reg.class(), inst.has_memory(), width) {
            (Class::Gpr, ..) => isa::MOV,
            (Class::Vector, false, _) => isa::VMOVAPS,
            (Class::Vector, true, Width::B64) => isa::VMOVSD,
            (Class::Vector, true, _) => isa::VMOVUPS,
        };
        self.native(op, inst);
    }
}

fn in_frame((base, offset): (Reg, i64), bytes: u8) -> mc::Operand {
    Mem::at(base.at(Width::B64), offset as i32).sized(bytes).into()
}

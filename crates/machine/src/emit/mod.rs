//! Writes allocated machine IR to the output stream, and expands its pseudo-instructions.

mod control;
mod describe;
mod inline_asm;
mod lane_comment;
mod prologue;
mod setjmp;
mod tail_call;
mod zero_registers;

use faro_dag::{Reach, Refusal, Segment, Sign, SymbolId, SymbolName, TlsModel};
use faro_isa::{self as isa, Reg, RegClass, RegSet, Width};
use faro_mc::{self as mc, Action, ExceptionTable, Fragment, Label, Mem, Reference, Reloc};

use crate::frame::Frame;
use crate::ids::BlockId;
use crate::ir::allocated::{Function, Inst};
use crate::ir::info::Info;
use crate::ir::inst::{Address, Anchor, Opcode, Operand};

struct Emitter<'a, 'f> {
    function: &'a Function,
    info: &'a Info,
    frame: &'a Frame,
    out: &'a mut Fragment<'f>,
    description: Option<describe::Description<'a>>,
    /// By the index of the landing pad.
    actions: Vec<Action>,
    /// The block whose code comes next.
    following: Option<BlockId>,
    /// Whether the prologue has run, at the point being written.
    has_frame: bool,
    /// What `zero-call-used-regs` asks to clear before each way out.
    zeroed: RegSet,
    assembler: &'a mut faro_asm::Assembler,
}

/// Where a function's code goes.
pub struct Destination<'a, 'f> {
    pub fragment: &'a mut Fragment<'f>,
    /// For its inline assembly.
    pub assembler: &'a mut faro_asm::Assembler,
    pub sink: Option<&'a mut dyn mc::DebugInfoSink>,
}

/// Writes the function's code and its unwind, exception and jump tables. The caller chooses the
/// section, and defines and sizes the symbol.
pub fn emit(
    function: &Function,
    Destination { fragment: out, assembler, sink }: Destination,
) -> Result<(), Refusal> {
    let (exceptions, actions) = control::exception_table(&function.info.header);
    let mut emitter = Emitter {
        function,
        info: &function.info,
        frame: &function.frame,
        out,
        description: sink.map(|sink| describe::Description::new(function, sink)),
        actions,
        following: None,
        has_frame: false,
        zeroed: zero_registers::chosen(function),
        assembler,
    };
    emitter.function(&exceptions)
}

impl Emitter<'_, '_> {
    fn function(&mut self, exceptions: &ExceptionTable) -> Result<(), Refusal> {
        let function = self.function;
        if self.info.options.has_unwind_table {
            self.out.begin_frame(self.info.header.personality.map(control::global_index));
        }
        self.describe_entry();
        if self.info.header.needs_executable_stack {
            self.out.require_executable_stack();
        }
        self.entry();
        let targets = self.branch_targets();
        for (position, &number) in function.layout.iter().enumerate() {
            self.following = function.layout.get(position + 1).copied();
            self.begin_block(number, targets[number]);
            self.block(number)?;
        }
        self.end_inline_asm()?;
        self.define_lost_labels();
        self.jump_tables();
        if self.info.options.has_unwind_table {
            self.out.end_frame(exceptions);
        }
        Ok(())
    }

    fn symbol(&mut self, id: SymbolId) -> mc::Symbol {
        match self.info.symbol(id).name {
            SymbolName::Global(index) => mc::Symbol::Global(index),
            SymbolName::LocalName(index) => self.out.local_name(index),
            SymbolName::Runtime(name) => self.out.named(name),
            SymbolName::Label { function, block } => self.out.block_address(function, block),
        }
    }

    fn memory(&mut self, address: &Address<Reg>, bytes: u8) -> Mem {
        let mut mem = Mem {
            base: address.base.map(whole),
            index: address.index.map(|index| mc::RegName::of(index, address.index_width)),
            scale: address.scale,
            displacement: address.displacement,
            segment: address.segment.map(|segment| {
                if segment == Segment::Fs { mc::RegName::FS } else { mc::RegName::GS }
            }),
            bytes,
            ..Mem::ZERO
        };
        (mem.symbol, mem.reloc) = match address.anchor {
            Anchor::None => return mem,
            Anchor::Frame(place) => {
                return in_frame_at(mem, self.frame.place(place).expect("a slot in use has room"));
            }
            Anchor::Spill(slot) => return in_frame_at(mem, self.frame.spill(slot)),
            Anchor::Symbol(id, reloc) => (Some(self.symbol(id)), reloc),
            Anchor::Pool(index) => (Some(self.out.constant(&self.info.pool[index])), Reloc::None),
            Anchor::JumpTable(table) => (Some(Label::table(table.0).into()), Reloc::None),
        };
        if mem.base.is_none() && mem.index.is_none() && mem.segment.is_none() {
            mem.base = Some(mc::RegName::RIP);
        }
        mem
    }

    fn reference(&mut self, address: &Address<Reg>) -> Reference {
        self.memory(address, 0).reference().expect("a symbol operand has a symbol")
    }

    #[inline]
    fn operand(&mut self, inst: &Inst, operand: Operand<Reg>) -> mc::Operand {
        match operand {
            Operand::Reg(reg, width, _) | Operand::Tied { result: reg, width, .. } => {
                mc::RegName::of(reg, width).into()
            }
            Operand::Mem(bytes) => self.memory(&inst.address, bytes).into(),
            Operand::X87(depth) => mc::RegName::st(depth).into(),
            Operand::Imm => inst.immediate.into(),
            Operand::Symbol => mc::Operand::Symbol(self.reference(&inst.address)),
        }
    }

    fn native(&mut self, op: isa::Op, inst: &Inst) {
        let mut native = mc::Inst::new(op, &[]).prefixed(inst.prefixes);
        for &operand in inst.listed_operands() {
            native.push(self.operand(inst, operand));
        }
        native.decorations = inst.decorations;
        if let Some(mask) = inst.operands().get(inst.listed_operands().len()) {
            native.mask = mask.reg().expect("a mask is a register").number();
        }
        native.shorten();
        self.out.inst(&native);
        if self.out.wants_comments()
            && let Some(lanes) = lane_comment::comment(&native)
        {
            self.out.comment(lanes);
        }
    }

    /// Anything but a terminator.
    fn instruction(&mut self, inst: &Inst) -> Result<(), Refusal> {
        match inst.opcode {
            Opcode::Native(op) => self.native(op, inst),
            Opcode::Nothing => {}
            Opcode::Prologue => self.prologue(),
            Opcode::Copy => self.copy(inst),
            Opcode::Idiom(op) => {
                let result = inst.operands()[0];
                let count = if result.reg().map(Reg::class) == Some(RegClass::Gpr) { 2 } else { 3 };
                let mut whole =
                    Inst::native(op, &[result; 3][..count]).with_immediate(inst.immediate);
                if op == isa::VPTERNLOGD {
                    whole.push(Operand::Imm);
                }
                self.native(op, &whole);
            }
            Opcode::Divide(sign) => {
                match (sign, inst.operands()[0]) {
                    (Sign::Unsigned, _) => self.out.op(isa::XOR, &[mc::RegName::EDX.into(); 2]),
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
                let (symbol, through_got) = (self.symbol(id), self.info.header.runtime_skips_plt);
                let is_general =
                    self.info.symbol(id).reach == Reach::ThreadLocal(TlsModel::GeneralDynamic);
                match (self.info.options.uses_tls_descriptors, is_general) {
                    (true, true) => self.out.tls_descriptor(symbol),
                    (true, false) => self.out.tls_module_descriptor(),
                    (false, true) => self.out.tls_general_dynamic(symbol, through_got),
                    (false, false) => self.out.tls_local_dynamic(symbol, through_got),
                }
            }
            Opcode::Alloca(alignment) => {
                self.grow_frame(inst.operands()[0].reg().expect("a tied size"), 1 << alignment)
            }
            Opcode::StackSave => {
                let result = self.operand(inst, inst.operands()[0]);
                self.out.op(isa::MOV, &[result, mc::RegName::RSP.into()]);
            }
            Opcode::StackRestore => {
                let saved = self.operand(inst, inst.operands()[0]);
                self.out.op(isa::MOV, &[mc::RegName::RSP.into(), saved]);
            }
            Opcode::Call(id) => self.call(inst, id, None),
            Opcode::Asm(id) => self.inline_asm(inst, id, &[])?,
            other => unreachable!("{other:?} inside a block"),
        }
        Ok(())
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
            (RegClass::Gpr, ..) => isa::MOV,
            (RegClass::Vector, false, _) => isa::VMOVAPS,
            (RegClass::Vector, true, Width::B64) => isa::VMOVSD,
            (RegClass::Vector, true, _) => isa::VMOVUPS,
            (RegClass::Mask, ..) => isa::KMOVQ,
        };
        self.native(op, inst);
    }
}

/// A general register's name at 64 bits.
fn whole(reg: Reg) -> mc::RegName {
    mc::RegName::of(reg, Width::B64)
}

/// `mem`, with a place in the frame as its base.
fn in_frame_at(mem: Mem, (base, offset): (Reg, i64)) -> Mem {
    Mem {
        base: Some(whole(base)),
        displacement: mem.displacement.wrapping_add(offset as i32),
        ..mem
    }
}

//! Every form, and jumps at every distance, give the bytes that GNU as gives.

use faro_isa::form::{Form, class};
use faro_isa::{self as isa, Decorations, Op, StaticRounding, Width};
use faro_mc::{
    Alignment, Inst, Item, Label, Mem, Operand, Reference, RegKind, RegName, Reloc, Symbol, Symbols,
};
use fastrand::Rng;

use crate::{assert_same_lines, each_way};

/// Features that GNU as 2.40 does not know.
const TOO_NEW: [&str; 5] = ["sha512", "sm3", "sm4", "avxvnniint16", "pbndkb"];
const DISASSEMBLE: &str = "objdump -drw out.o | grep -v 'int3$'";

fn operand(rng: &mut Rng, form: &Form, index: usize, class: u64, symbol: Symbol) -> Operand {
    // Distinct registers, as gathers need. rax is left to the forms that name it.
    let number = [[1, 9], [6, 14], [3, 12], [5, 13]][index][rng.usize(..2)];
    let vector = if form.evex.is_some() && rng.bool() { number + 16 } else { number };
    let reg = |kind, number| Operand::Reg(RegName { kind, number });
    let mut one_of = |values: &[i64]| Operand::Imm(values[rng.usize(..values.len())]);
    match class {
        class::R8 => reg(RegKind::Gpr8, number),
        class::R16 => reg(RegKind::Gpr16, number),
        class::R32 => reg(RegKind::Gpr32, number),
        class::R64 => reg(RegKind::Gpr64, number),
        class::AL => RegName::AL.into(),
        class::AX => RegName::AX.into(),
        class::EAX => RegName::EAX.into(),
        class::RAX => RegName::RAX.into(),
        class::CL => RegName::CL.into(),
        class::DX => RegName::DX.into(),
        class::XMM => reg(RegKind::Xmm, vector),
        class::YMM => reg(RegKind::Ymm, vector),
        class::ZMM => reg(RegKind::Zmm, vector),
        class::ST => reg(RegKind::St, number % 8),
        class::ST0 => RegName::ST0.into(),
        class::MM => reg(RegKind::Mm, number % 8),
        class::MASK => reg(RegKind::Mask, number % 8),
        class::SEGMENT => RegName::FS.into(),
        class::CONTROL => reg(RegKind::Control, 3),
        class::DEBUG => reg(RegKind::Debug, 7),
        class::TARGET => Operand::target(symbol),
        class::ONE => Operand::Imm(1),
        class::IMM8 => one_of(&[0, 5, 17, 127, 200, -2]),
        class::IMM8_TO_16 => one_of(&[-128, 127, 0xffff]),
        class::IMM8_TO_32 => one_of(&[-128, 127, 0xffff_ff80]),
        class::IMM8_TO_64 => one_of(&[-128, 127]),
        class::IMM16 => one_of(&[128, 0x8000]),
        class::IMM32 | class::IMM32_TO_64 | class::IMM64 if number > 8 => {
            Operand::Symbol(Reference::new(symbol, Reloc::None, 3))
        }
        class::IMM32 => one_of(&[128, -129, 0x8000_0000]),
        class::IMM32_TO_64 => one_of(&[128, -0x8000_0000]),
        class::IMM64 => one_of(&[0x8000_0000, i64::MIN]),
        class::GATHER_XMM => Mem::at(RegName::RBP, 0)
            .indexed(RegName { kind: RegKind::Xmm, number: vector }, 4)
            .into(),
        class::GATHER_YMM => Mem::ZERO.indexed(RegName { kind: RegKind::Ymm, number }, 1).into(),
        class::GATHER_ZMM => {
            Mem::at(RegName::R9, 64).indexed(RegName::vector(vector, Width::B512), 8).into()
        }
        _ => address(rng, symbol).sized(form.memory_bytes).into(),
    }
}

/// Some of the decorations that the form allows with these operands.
fn decorate(rng: &mut Rng, inst: &mut Inst, form: &Form) {
    let Some(evex) = form.evex else { return };
    let memory = inst.operands().iter().position(|operand| matches!(operand, Operand::Mem(_)));
    let is_own = form.intel_name() == inst.op.name();
    inst.decorations = if evex.needs_mask { Decorations::MASKED } else { Decorations::NONE };
    if is_own {
        inst.decorations = inst.decorations | Decorations::EVEX;
    }
    inst.mask = rng.u8(1..8);
    let rounding = StaticRounding::ALL[rng.usize(..5)].into();
    for more in [Decorations::MASKED, Decorations::ZEROING, Decorations::BROADCAST, rounding] {
        if rng.bool() && evex.allows(inst.decorations | more, memory) {
            inst.decorations = inst.decorations | more;
        }
    }
}

fn address(rng: &mut Rng, symbol: Symbol) -> Mem {
    let choices = [
        Mem::at(RegName::RAX, 0),
        Mem::at(RegName::RSP, -128),
        Mem::at(RegName::R13, 0).indexed(RegName::R12, 8),
        Mem::at(RegName::RBX, 128).indexed(RegName::RBP, 1),
        Mem::at(RegName::RIP, -9),
        Mem::ZERO.indexed(RegName::RDX, 2),
        Mem::ZERO.indexed(RegName::RDX, 1),
        Mem { displacement: 12, ..Mem::rip(symbol, Reloc::None) },
        Mem::rip(symbol, Reloc::GotPcRel),
        Mem { symbol: Some(symbol), ..Mem::at(RegName::RCX, -4) },
        Mem { segment: Some(RegName::GS), displacement: -40, ..Mem::ZERO },
    ];
    choices[rng.usize(..choices.len())]
}

#[test]
fn every_form_agrees_with_gnu_as() {
    let ops: Vec<_> = Op::all()
        .filter(|op| !op.feature().is_some_and(|feature| TOO_NEW.contains(&feature.name())))
        .collect();
    let write = |f: &mut faro_mc::Fragment, _| {
        let (mut rng, external) = (Rng::with_seed(1), f.named("external"));
        for (op, form) in ops.iter().flat_map(|&op| op.forms().iter().map(move |form| (op, form))) {
            for _ in 0..12 {
                let mut inst = Inst::new(op, &[]);
                for (index, accepts) in form.accepts[..form.operand_count.into()].iter().enumerate()
                {
                    let classes: Vec<_> =
                        (0..64).map(|bit| 1 << bit & accepts).filter(|&class| class != 0).collect();
                    let class = classes[rng.usize(..classes.len())];
                    let symbol = if class == class::TARGET && op.forms().len() == 1 {
                        f.here().into()
                    } else {
                        external
                    };
                    inst.push(operand(&mut rng, form, index, class, symbol));
                }
                decorate(&mut rng, &mut inst, form);
                if op != isa::LEA || inst.memory().is_some_and(|mem| mem.segment.is_none()) {
                    f.inst(&inst);
                }
                f.emit(Item::Align(Alignment { log2: 4, max_skip: None, fill: Some(0xcc) }));
            }
        }
    };
    assert_same_lines(each_way(&Symbols::default(), 1, write, &[], DISASSEMBLE));
}

/// Each side of every limit between two sizes. An encoding that was remembered for one number is
/// reused for the next, so each instruction takes them all, upward and then downward.
fn edges() -> Vec<i64> {
    let limits = [0, 1 << 7, 1 << 8, 0xff80, 1 << 15, 1 << 16, 1 << 31, 0xffff_ff80, 1 << 32];
    let mut edges: Vec<i64> = limits
        .into_iter()
        .flat_map(|limit| [limit, -limit])
        .flat_map(|limit| limit - 2..=limit + 2)
        .chain([i64::MIN, 0x0123_4567_89ab_cdef, i64::MAX])
        .collect();
    edges.sort_unstable();
    edges.iter().chain(edges.iter().rev()).copied().collect()
}

#[test]
fn a_repeated_instruction_gets_its_own_numbers() {
    let write = |f: &mut faro_mc::Fragment, _| {
        let (edges, external) = (edges(), f.named("external"));
        let addresses = [
            Mem::at(RegName::RAX, 0),
            Mem::at(RegName::RBP, 0),
            Mem::at(RegName::RSP, 0),
            Mem::at(RegName::R13, 0).indexed(RegName::R12, 8),
            Mem::at(RegName::ECX, 0),
            Mem::at(RegName::RIP, 0),
            Mem::ZERO.indexed(RegName::RDX, 2),
            Mem { segment: Some(RegName::FS), ..Mem::ZERO },
            Mem::rip(external, Reloc::None),
        ];
        let ymm = |number| Operand::Reg(RegName { kind: RegKind::Ymm, number });
        // It takes only the numbers that some form holds.
        let mut with_each_immediate = |op, first: &dyn Fn(i32) -> Vec<Operand>| {
            let displacements = edges.iter().filter_map(|&edge| i32::try_from(edge).ok());
            let mut written = 0;
            for (&immediate, displacement) in
                edges.iter().cycle().take(2 * edges.len()).zip(displacements.cycle())
            {
                let mut inst = Inst::new(op, &first(displacement));
                inst.push(immediate);
                if inst.form().is_ok() {
                    f.inst(&inst);
                    written += 1;
                }
            }
            assert!(written > 50, "{op}");
        };
        for width in [Width::B8, Width::B16, Width::B32, Width::B64] {
            for op in [isa::ADD, isa::MOV, isa::TEST, isa::SHL] {
                for reg in [RegName::RAX, RegName::R9] {
                    with_each_immediate(op, &|_| vec![reg.resized(width).into()]);
                }
                for mem in addresses.map(|mem| mem.sized(width.bytes() as u8)) {
                    // GNU as puts the two size prefixes in the other order.
                    if width == Width::B16 && mem.base == Some(RegName::ECX) {
                        continue;
                    }
                    with_each_immediate(op, &|displacement| {
                        vec![Mem { displacement, ..mem }.into()]
                    });
                }
            }
        }
        with_each_immediate(isa::PUSH, &|_| vec![]);
        for mem in addresses {
            let at = |displacement| Operand::Mem(Mem { displacement, ..mem });
            with_each_immediate(isa::IMUL, &|displacement| {
                vec![RegName::R9.into(), at(displacement)]
            });
            with_each_immediate(isa::VPALIGNR, &|displacement| {
                vec![ymm(1), ymm(9), at(displacement)]
            });
            // These would share keys with ymm1 and ymm9 if a key had four bits for a number.
            for width in [Width::B128, Width::B512] {
                let [to, from] = [17, 25].map(|number| RegName::vector(number, width).into());
                with_each_immediate(isa::VPALIGNR, &|displacement| {
                    vec![to, from, at(displacement)]
                });
            }
        }
        // The last register of a blend lies where an immediate would.
        for mem in addresses {
            for displacement in edges.iter().filter_map(|&edge| i32::try_from(edge).ok()) {
                let at = Mem { displacement, ..mem }.into();
                f.op(isa::MOV, &[RegName::RAX.into(), at]);
                f.op(isa::VBLENDVPS, &[ymm(1), ymm(2), at, ymm(11)]);
            }
        }
    };
    assert_same_lines(each_way(&Symbols::default(), 1, write, &[], DISASSEMBLE));
}

#[test]
fn jumps_relax_as_in_gnu_as() {
    const BLOCKS: u32 = 400;
    let write = |f: &mut faro_mc::Fragment, number| {
        let mut rng = Rng::with_seed(u64::from(number));
        f.align(16);
        for block in 0..BLOCKS {
            f.define(Label::block(block));
            f.nops(rng.u32(..24));
            let target = (block + rng.u32(..20)).saturating_sub(10).min(BLOCKS - 1);
            f.jump(if rng.bool() { isa::JMP } else { isa::JNE }, Label::block(target));
        }
    };
    assert_same_lines(each_way(&Symbols::default(), 8, write, &[], DISASSEMBLE));
}

#[test]
fn an_instruction_without_a_form_is_an_error() {
    let at = Mem::at(RegName::RAX, 0);
    let cases: [(Op, &[Operand], &str); 5] = [
        (isa::ADD, &[RegName::RAX.into(), RegName::ECX.into()], "`add rax, ecx` has no form"),
        (isa::ADD, &[RegName::RAX.into(), (1 << 31).into()], "has no form"),
        (isa::ADD, &[RegName::RAX.into(), at.sized(4).into()], "has no form"),
        (isa::INC, &[at.into()], "needs the size"),
        (isa::MOVZX, &[RegName::R8.into(), RegName::AH.into()], "cannot be encoded"),
    ];
    let symbols = Symbols::default();
    let mut f = faro_mc::Fragment::new(&symbols, faro_mc::Format::Object);
    for (op, operands, message) in cases {
        f.op(op, operands);
        assert!(f.take_error().unwrap_err().to_string().contains(message), "{op}");
    }
}

//! Each check is shown a sound function with one fault planted in it.

use faro_isa::{self as isa, Cond, Reg, RegClass, Width};

use crate::ir::allocated;
use crate::ir::ssa::{Draft, Function, VReg};
use crate::{Block, BlockId, Condition, Edge, Opcode, Operand, Span};

/// `x = 1; if x == 1 { y = x + 1 } else { z = 2 }; w = y or z`
struct Diamond {
    function: Function,
    bodies: [Vec<Draft>; 4],
    targets: [Vec<u32>; 4],
    arguments: [Vec<VReg>; 4],
    regs: [VReg; 4],
}

fn number(reg: VReg, value: i64) -> Draft {
    Draft::native(isa::MOV, &[Operand::def(reg, Width::B32), Operand::Imm]).with_immediate(value)
}

fn increment(result: VReg, source: VReg) -> Draft {
    Draft::native(isa::INC, &[Operand::Tied { result, source, width: Width::B32 }])
}

fn bare(opcode: Opcode) -> Draft {
    Draft::new(opcode, &[])
}

fn check(plant: impl FnOnce(&mut Diamond)) -> Result<(), String> {
    let mut function = Function::default();
    let regs @ [x, y, z, w] = [(); 4].map(|()| function.new_reg(RegClass::Gpr));
    let mut compare = Draft::native(isa::CMP, &[Operand::read(x, Width::B32), Operand::Imm]);
    compare.sets_live_flags = true;
    let mut diamond = Diamond {
        function,
        bodies: [
            vec![number(x, 1), compare, bare(Opcode::Branch(Condition::Simple(Cond::B)))],
            vec![increment(y, x), bare(Opcode::Jump)],
            vec![number(z, 2), bare(Opcode::Jump)],
            vec![bare(Opcode::Return)],
        ],
        targets: [vec![1, 2], vec![3], vec![3], vec![]],
        arguments: [vec![], vec![y], vec![z], vec![]],
        regs,
    };
    plant(&mut diamond);
    let Diamond { mut function, bodies, targets, arguments, .. } = diamond;
    for ((body, targets), arguments) in bodies.iter().zip(targets).zip(arguments) {
        let start = function.code.insts.len();
        for draft in body {
            let inst = function.encode(draft);
            function.code.insts.push(inst);
        }
        let edges =
            targets.into_iter().map(|target| Edge { target: BlockId(target), probability: 0.5 });
        let mut block = Block::new(function.code.cfg.add_edges(edges), 1.0);
        block.insts = Span::new(start..function.code.insts.len());
        let id = function.code.cfg.blocks.add(block);
        function.links.push(Default::default());
        function.set_arguments(id, arguments);
    }
    function.set_parameters(BlockId(3), [w]);
    function.code.cfg.find_predecessors();
    super::ssa(&function)
}

#[track_caller]
fn assert_finds(fault: &str, plant: impl FnOnce(&mut Diamond)) {
    let message = check(plant).expect_err(fault);
    assert!(message.contains(fault), "{message}");
}

#[test]
fn the_sound_function_passes() {
    assert_eq!(check(|_| {}), Ok(()));
}

#[test]
fn faults_of_ssa_form() {
    assert_finds("defined twice", |d| d.bodies[2].insert(0, number(d.regs[0], 3)));
    assert_finds("used before it is defined", |d| d.bodies[0].swap(0, 1));
    assert_finds("does not dominate", |d| d.arguments[2] = vec![d.regs[1]]);
    assert_finds("do not fit", |d| d.arguments[1].clear());
    assert_finds("critical", |d| d.targets[0][1] = 3);
    assert_finds("with 2 edges", |d| d.targets[1].push(2));
}

#[test]
fn faults_of_operands() {
    assert_finds("no such form", |d| d.bodies[1][0].push(Operand::Imm));
    assert_finds("no such form", |d| {
        let vector = d.function.new_reg(RegClass::Vector);
        d.bodies[1].insert(0, number(vector, 0));
    });
    assert_finds("crosses register classes", |d| {
        let to = Operand::def(d.function.new_reg(RegClass::Vector), Width::B64);
        let copy = Draft::new(Opcode::CopyToFixed, &[to, Operand::read(d.regs[0], Width::B64)]);
        d.bodies[1].insert(0, copy);
    });
}

#[test]
fn faults_of_flags() {
    let clobber = |d: &mut Diamond| increment(d.function.new_reg(RegClass::Gpr), d.regs[0]);
    assert_finds("has overwritten", |d| {
        let inst = clobber(d);
        d.bodies[0].insert(2, inst);
    });
    // `inc` leaves the carry, which the branch reads.
    assert_finds("has overwritten", |d| {
        d.bodies[0][1] = clobber(d);
        d.bodies[0][1].sets_live_flags = true;
    });
    assert_finds("nothing is known to set", |d| _ = d.bodies[0].remove(1));
}

#[test]
fn faults_of_allocated_code() {
    let check = |result, source| {
        let mut function = allocated::Function::default();
        let operand = Operand::Tied { result, source, width: Width::B64 };
        function.code.insts.push(allocated::Inst::native(isa::NOT, &[operand]));
        function.code.insts.push(allocated::Inst::new(Opcode::Return, &[]));
        function
            .code
            .cfg
            .blocks
            .push(Block { insts: Span::new(0..2), ..Block::new(Span::default(), 1.0) });
        super::allocated(&function)
    };
    assert_eq!(check(Reg::RAX, Reg::RAX), Ok(()));
    assert!(check(Reg::RAX, Reg::RCX).unwrap_err().contains("two registers"));
    assert!(check(Reg::RSP, Reg::RSP).unwrap_err().contains("reserved"));
}

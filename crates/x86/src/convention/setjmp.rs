//! `__builtin_setjmp` and `__builtin_longjmp`.
//!
//! Their buffer is LLVM's: the frame pointer, the address to resume at, the stack pointer, and the
//! shadow stack's pointer. The front end stores the first and the third.

use faro_dag::{Builder, Call, FramePlace, Op, Reg, RegSet, Type, Value};

use crate::Subtarget;
use crate::hints::assembly;

/// To the allocator this is a call that returns twice, and keeps no register but the two that the
/// buffer restores. Emission writes a few instructions in its place.
pub(crate) fn builtin_setjmp(b: &mut Builder, buffer: Value) -> Value {
    let id = b.new_call(Call {
        arguments: [Reg::RDI, Reg::RSI][..].into(),
        results: [(Reg::RAX, Type::I32)][..].into(),
        clobbers: (RegSet::ALL | RegSet::AVX512) - Reg::RSP - Reg::RBP,
        returns_twice: true,
        is_builtin_setjmp: true,
        ..Call::default()
    });
    // Asking for the frame pointer makes sure that rbp holds nothing else.
    let operands =
        [b.runtime_address("__builtin_setjmp"), buffer, b.frame(FramePlace::FramePointer)];
    let call = b.effect(Op::Call(id), &operands);
    b.make(Op::Result(0), Type::I32, &[call])
}

/// Without a shadow stack, `rdssp` does nothing. The buffer may lie in a frame that is left, so all
/// of it is read before rsp moves.
pub(crate) fn builtin_longjmp(subtarget: &Subtarget, b: &mut Builder, buffer: Value) {
    const TEXT: &str = "
        xorl %ecx, %ecx
        rdsspq %rcx
        testq %rcx, %rcx
        je .Ljump${:uid}
        movq 24($0), %rax
        subq %rcx, %rax
        jbe .Ljump${:uid}
        movl $$1, %ecx
    .Lpop${:uid}:
        incsspq %rcx
        subq $$8, %rax
        ja .Lpop${:uid}
    .Ljump${:uid}:
        movq 8($0), %rax
        movq 16($0), %rcx
        movq ($0), %rbp
        movq %rcx, %rsp
        jmpq *%rax";
    assembly(subtarget, b, TEXT, buffer, &["rax", "rcx", "memory"]);
}

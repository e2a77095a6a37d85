//! Holds the assembler against GNU as, and checks its templates and its errors.

use std::path::Path;
use std::process::Command;

use faro_isa::{Decorations, Op, Width};
use faro_mc::{
    Format, Fragment, Header, Inst, Label, Mem, Operand, Output, RegName, Symbols, Syntax,
};

const ATT: Format = Format::Assembly { syntax: Syntax::Att, comments: false };

fn build(
    format: Format,
    write: impl Fn(&mut Fragment) -> Result<(), faro_asm::Error>,
    count: u32,
) -> Result<Vec<u8>, String> {
    let symbols = Symbols::default();
    let (mut output, mut fragment) =
        (Output::new(&symbols, format, &Header::default()), Fragment::new(&symbols, format));
    for number in 0..count {
        fragment.begin(number);
        write(&mut fragment).map_err(|error| error.to_string())?;
        output.append(fragment.finish().map_err(|error| error.to_string())?);
    }
    let mut bytes = Vec::new();
    output.finish().map_err(|error| error.to_string())?.write_to(&mut bytes).unwrap();
    Ok(bytes)
}

fn assemble(text: &[u8], format: Format) -> Result<Vec<u8>, String> {
    build(format, |fragment| faro_asm::Assembler::default().module(fragment, text, Syntax::Att), 1)
}

/// The code, data, relocations, symbols and unwind rules in `file`, after GNU as if it is assembly.
fn contents(folder: &Path, name: &str, file: &[u8]) -> String {
    std::fs::write(folder.join(name), file).unwrap();
    let script = format!(
        "set -e; case {name} in *.s) as {name} -o x.o;; esac; objdump -drw x.o | sed 's/<.*>//; s/\\.L[^-+]*/.L/'
         objdump -sr -j .table -j .rodata.str1.1 x.o 2>&1 || true; nm -S x.o | grep -v 'GLOBAL_OFFSET\\| \\.L' || true
         readelf --debug-dump=frames-interp x.o | grep -v 'FDE\\|CIE' || true"
    );
    let output = Command::new("sh").args(["-c", &script]).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

#[test]
fn samples_agree_with_gnu_as() {
    let folder = tempfile::tempdir().unwrap();
    for sample in [
        include_str!("samples/att.s"),
        include_str!("samples/intel.s"),
        include_str!("samples/evex.s"),
        include_str!("samples/directives.s"),
    ] {
        let theirs = contents(folder.path(), "x.s", sample.as_bytes());
        for (format, name) in [(Format::Object, "x.o"), (ATT, "x.s")] {
            let ours = contents(folder.path(), name, &assemble(sample.as_bytes(), format).unwrap());
            ours.lines()
                .zip(theirs.lines())
                .for_each(|(ours, theirs)| assert_eq!(ours, theirs, "{format:?}"));
            assert_eq!(ours.lines().count(), theirs.lines().count());
        }
    }
}

#[test]
fn what_is_printed_reads_back() {
    let registers = RegName::all().filter(|reg| {
        reg.number == 1
            || [RegName::ST0, RegName::DX].contains(reg)
            || reg.is_gpr() && reg.number == 0 && *reg != RegName::AH
    });
    let mut pool: Vec<Operand> =
        registers.filter(|reg| reg.kind != faro_mc::RegKind::HighByte).map(Operand::from).collect();
    pool.extend([1, 2, 1 << 40].map(Operand::Imm));
    let write = |f: &mut Fragment| {
        let target = Operand::target(f.here());
        for op in Op::all() {
            for form in op.forms() {
                let address = Mem::at(RegName::RAX, 8).sized(form.memory_bytes);
                let gathers = [Width::B128, Width::B256, Width::B512]
                    .map(|width| address.indexed(RegName::vector(2, width), 2).into());
                for first in [Operand::from(address), target] {
                    let candidates = || {
                        [first]
                            .into_iter()
                            .chain(pool.iter().copied())
                            .chain(gathers)
                            .chain([address.into(), target])
                    };
                    let fitting = |accepts: &u64| {
                        candidates().find(|operand| operand.class() & accepts != 0).unwrap()
                    };
                    let operands: Vec<_> =
                        form.accepts[..form.operand_count.into()].iter().map(fitting).collect();
                    let mut inst = Inst::new(op, &operands);
                    if let Some(evex) = form.evex {
                        inst.mask = 3;
                        inst.decorations =
                            if evex.takes_mask { Decorations::MASKED } else { Decorations::EVEX };
                    }
                    f.inst(&inst);
                }
            }
        }
        Ok(())
    };
    let instructions = |text: Vec<u8>| {
        let text = String::from_utf8(text).unwrap();
        text.lines().filter(|line| !line.starts_with("\t.")).map(str::to_owned).collect::<Vec<_>>()
    };
    let expected = instructions(build(ATT, write, 1).unwrap());
    for syntax in [Syntax::Att, Syntax::Intel] {
        let printed = build(Format::Assembly { syntax, comments: false }, write, 1).unwrap();
        let again = instructions(assemble(&printed, ATT).unwrap());
        assert_eq!(again.len(), expected.len());
        again
            .iter()
            .zip(&expected)
            .for_each(|(again, expected)| assert_eq!(again, expected, "{syntax:?}"));
    }
}

#[test]
fn templates_take_modifiers_and_dialects() {
    let operands = [
        RegName::ECX.into(),
        Mem::at(RegName::RSP, 8).into(),
        5.into(),
        RegName::vector(3, Width::B256).into(),
        Operand::target(Label::block(2)),
    ];
    let cases = [
        (Syntax::Att, "xchg$(q$|$) $(%$|$)rbx,${0:q}", "xchgq %rbx, %rcx"),
        (Syntax::Intel, "xchg$(q$|$) $(%$|$)rbx,${0:q}", "xchgq %rcx, %rbx"),
        (Syntax::Att, "mov ${0:h}, ${0:b}; addw $$1, ${1:H}", "movb %ch, %cl addw $1, 16(%rsp)"),
        (Syntax::Att, "lea ${2:n}(${0:q}), $0; and $2, $0", "leal -5(%rcx), %ecx andl $5, %ecx"),
        (
            Syntax::Intel,
            "vmovd dword ptr $1, ${3:x}; shl $0, $2",
            "vmovd %xmm3, 8(%rsp) shll $5, %ecx",
        ),
        (Syntax::Att, "jc ${4:l} ${:comment} $0", "jb .LBB0_2"),
        (Syntax::Att, ".data; .asciz \"-4@$1\"", ".data .asciz \"-4@8(%rsp)\" .text"),
    ];
    for (syntax, template, expected) in cases {
        let text = build(
            ATT,
            |f| faro_asm::Assembler::default().statement(f, template.as_bytes(), syntax, &operands),
            1,
        )
        .unwrap();
        let text =
            String::from_utf8(text).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(text.contains(expected), "{template}: {text}");
    }
}

#[test]
fn errors_quote_the_statement() {
    let long_macro = format!(".macro m {}; .endm", "p ".repeat(257));
    let cases = [
        (&*long_macro, "at most 256 parameters"),
        ("nop\n frobnicate %eax # why", "`frobnicate %eax`: faro does not know the instruction"),
        ("addl %rax, %rbx", "the suffix does not fit"),
        ("inc (%rax)", "needs the size"),
        ("vpaddd %zmm0, %zmm1, %zmm2 {z}", "needs a mask"),
        ("vpaddd %zmm0, %zmm1, %zmm2 {%k0}", "cannot stand here"),
        ("vpaddd %zmm0 {%k1}, %zmm1, %zmm2", "only the destination"),
        ("vpaddd (%rax){1to8}, %zmm1, %zmm2", "cannot broadcast"),
        ("vpaddd {rn-sae}, %zmm0, %zmm1, %zmm2", "has no form"),
        ("vpblendd $1, %ymm16, %ymm1, %ymm2", "has no form"),
        ("{vex} vpaddd %zmm0, %zmm1, %zmm2", "no VEX form"),
        ("mov (%rax,%rsp), %eax", "cannot form an address"),
        ("mov 0x80000000(%rax), %eax", "does not fit in 32 bits"),
        ("mov %ah, %sil", "cannot be encoded"),
        ("jmp 3f", "no label `3:` follows"),
        ("a: a:", "is already defined"),
        ("a = b; b = a", "is defined by itself"),
        ("jrcxz 1f; .skip 200; 1:", "cannot reach"),
        (".byte 256", "does not fit in 8 bits"),
        (".long 1/0", "division by zero"),
        (". = . + 4", "cannot be moved"),
        (".long x; x = 1; x = 2", "cannot be set again"),
        ("add $_GLOBAL_OFFSET_TABLE_, %rax", "only relative"),
        ("pcmpestriq $0, %xmm0, %xmm1", "suffix does not fit"),
        (".org 8", "`.org` is not supported"),
        (".macro m; m; .endm; m", "nested more than"),
        (".rept 1<<40; .endr", "expands to more than"),
        (".cfi_endproc", "outside `.cfi_startproc`"),
    ];
    for (text, message) in cases {
        let error = assemble(text.as_bytes(), Format::Object).unwrap_err();
        assert!(error.contains(message), "{text}: {error}");
    }
}

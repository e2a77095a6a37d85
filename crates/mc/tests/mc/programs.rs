//! Small modules that are linked and run.

use faro_isa::{self as isa, Width};
use faro_mc::{
    Attributes, Binding, Cfi, ExceptionTable, Fragment, Label, Landing, Location, Mem, Reference,
    RegName, Reloc, Section, Symbol, SymbolKind, Symbols,
};

use crate::{assert_same_lines, each_way};

fn symbols(entries: &[(&str, Binding, SymbolKind)]) -> Symbols {
    let mut symbols = Symbols::default();
    for &(name, binding, kind) in entries {
        symbols.push(name, Attributes { binding, kind, ..Attributes::default() });
    }
    symbols
}

/// Writes the global `index` as a function that keeps the stack aligned, in a group of its own.
fn function(
    f: &mut Fragment,
    index: u32,
    personality: Option<u32>,
    body: impl FnOnce(&mut Fragment, &mut ExceptionTable),
) {
    let (name, mut table) = (f.symbols().name(index), ExceptionTable::default());
    f.section(&Section::TEXT.suffixed(name).in_group(name, true));
    f.align(16);
    f.define(Symbol::Global(index));
    f.begin_frame(personality);
    f.op(isa::PUSH, &[RegName::RBX.into()]);
    f.cfi(Cfi::DefCfaOffset(16));
    f.cfi(Cfi::Offset(RegName::RBX, -16));
    body(f, &mut table);
    f.op(isa::POP, &[RegName::RBX.into()]);
    f.cfi(Cfi::DefCfaOffset(8));
    f.op(isa::RET, &[]);
    f.end_symbol(Symbol::Global(index));
    f.end_frame(&table);
}

fn call(f: &mut Fragment, name: &str) {
    let callee = f.named(name);
    f.jump(isa::CALL, Reference::new(callee, Reloc::Plt, 0));
}

#[test]
fn exceptions_reach_their_landing_pads() {
    let external = |name| (name, Binding::Global, SymbolKind::Function);
    let symbols = symbols(&["selector", "__gxx_personality_v0", "_ZTIi", "_ZTId"].map(external));
    let write = |f: &mut Fragment, _| {
        function(f, 0, Some(1), |f, table| {
            let clauses = [table.type_id(Some(2)), table.type_id(Some(3)), table.type_id(None)];
            f.call_site(None);
            call(f, "before");
            f.call_site(Some(Landing {
                pad: Label::block(0),
                action: table.action(&clauses, false),
            }));
            call(f, "thrower");
            f.zeros(200);
            f.define(Label::block(0));
            f.op(isa::MOV, &[RegName::EAX.into(), RegName::EDX.into()]);
        });
    };
    let main = r#"
        #include <stdio.h>
        int turn;
        extern "C" int selector();
        extern "C" void before() { if (turn == 3) throw 9; }
        extern "C" void thrower() { if (turn == 0) throw 1; if (turn == 1) throw 1.0; throw "other"; }
        int main() { for (; turn < 4; turn++) try { printf("%d", selector()); } catch (int n) { printf("%d", n); } }
    "#;
    let outputs =
        each_way(&symbols, 1, write, &[("main.cpp", main)], "c++ main.cpp out.o out.o && ./a.out");
    assert_eq!(outputs, ["1239"; 3]);
}

#[test]
fn tables_constants_and_thread_locals_link_every_way() {
    let symbols = symbols(&[
        ("pick", Binding::Global, SymbolKind::Function),
        ("sum", Binding::Global, SymbolKind::Function),
        ("local", Binding::Local, SymbolKind::ThreadLocal),
        ("theirs", Binding::Global, SymbolKind::ThreadLocal),
        ("chosen", Binding::Global, SymbolKind::Ifunc),
        ("BB0_0", Binding::Private, SymbolKind::Function),
        ("absent", Binding::Weak, SymbolKind::Function),
        ("shared", Binding::Global, SymbolKind::Object),
    ]);
    let [pick, _, local, theirs, chosen, resolver, absent, shared] =
        std::array::from_fn(|index| Symbol::Global(index as u32));
    let ebx = RegName::RBX.resized(Width::B32).into();
    let write = |f: &mut Fragment, number| match number {
        0 => function(f, 0, None, |f, _| {
            f.op(isa::LEA, &[RegName::RCX.into(), Mem::rip(Label::table(0), Reloc::None).into()]);
            f.op(
                isa::MOVSXD,
                &[
                    RegName::RAX.into(),
                    Mem::at(RegName::RCX, 0).indexed(RegName::RDI, 4).sized(4).into(),
                ],
            );
            f.op(isa::ADD, &[RegName::RAX.into(), RegName::RCX.into()]);
            f.op(isa::JMP, &[RegName::RAX.into()]);
            for block in 0..3 {
                let constant = f.constant(&(block % 2 + 4u32).to_le_bytes());
                f.define(Label::block(block));
                f.op(
                    isa::IMUL,
                    &[
                        RegName::EAX.into(),
                        Mem::rip(constant, Reloc::None).into(),
                        i64::from(block + 1).into(),
                    ],
                );
                f.comment("two\nlines");
                f.jump(isa::JMP, Label::block(3));
            }
            f.define(Label::block(3));
            f.jump_table(Label::table(0), [2, 0, 1].map(Label::block));
        }),
        1 => function(f, 1, None, |f, _| {
            f.op(isa::MOV, &[RegName::RBX.into(), Mem::rip(absent, Reloc::GotPcRel).into()]);
            for through_got in [false, true] {
                f.tls_general_dynamic(theirs, through_got);
                f.op(isa::ADD, &[ebx, Mem::at(RegName::RAX, 0).into()]);
                f.tls_local_dynamic(local, through_got);
                f.op(
                    isa::ADD,
                    &[
                        ebx,
                        Mem {
                            symbol: Some(local),
                            reloc: Reloc::DtpOff,
                            ..Mem::at(RegName::RAX, 0)
                        }
                        .into(),
                    ],
                );
            }
            f.op(isa::MOV, &[RegName::RAX.into(), Mem::rip(theirs, Reloc::GotTpOff).into()]);
            f.op(
                isa::ADD,
                &[ebx, Mem { segment: Some(RegName::FS), ..Mem::at(RegName::RAX, 0) }.into()],
            );
            f.op(isa::MOV, &[RegName::EAX.into(), ebx]);
        }),
        _ => {
            f.alias(chosen, resolver);
            f.define(resolver);
            f.op(isa::MOV, &[RegName::RAX.into(), Mem::rip(pick, Reloc::GotPcRel).into()]);
            f.op(isa::RET, &[]);
            f.common(shared, 4, 4);
            f.section(&Section::TDATA);
            f.zeros(1000);
            f.define(local);
            f.integer(4, 100);
        }
    };
    let main = r#"
        #include <stdio.h>
        __thread int theirs = 1;
        extern int shared;
        int pick(long), chosen(long), sum(void);
        int main() { printf("%d %d %d %d %d;", pick(0), pick(1), chosen(2), sum(), shared); }
    "#;
    let command = "cc main.c out.o && ./a.out && cc -shared out.o -o l.so && cc -fPIC main.c ./l.so && ./a.out";
    assert_eq!(
        each_way(&symbols, 3, write, &[("main.c", main)], command),
        ["12 4 10 203 0;12 4 10 203 0;"; 3]
    );
}

#[test]
fn odd_names_stay_data() {
    let names = ["a b;c#d", "x,y", "q\"r\\s", "$1", "1x", "rax", "BYTE", "é", "a(b", "xmm20", "/*"];
    let symbols = symbols(&names.map(|name| (name, Binding::Global, SymbolKind::Function)));
    let write = |f: &mut Fragment, number| {
        let symbol = Symbol::Global(number);
        function(f, number, None, |f, _| {
            f.jump(isa::CALL, Reference::new(symbol, Reloc::Plt, 0));
            f.op(isa::MOV, &[RegName::RAX.into(), Mem::rip(symbol, Reloc::GotPcRel).into()]);
            f.op(isa::LEA, &[RegName::RAX.into(), Mem::rip(symbol, Reloc::None).into()]);
            f.address(8, symbol);
        });
    };
    let command = "objdump -r out.o | grep -v GLOBAL_OFFSET | sort; nm -S --defined-only out.o";
    let outputs = each_way(&symbols, names.len() as u32, write, &[], command);
    assert!(names.iter().all(|name| outputs[0].contains(&format!("T {name}\n"))));
    assert_same_lines(outputs);
}

#[test]
fn unwind_and_line_tables_agree_with_gnu_as() {
    let symbols = symbols(&[("f", Binding::Global, SymbolKind::Function)]);
    let write = |f: &mut Fragment, _| {
        function(f, 0, None, |f, _| {
            for (step, line) in [(1, 7), (20, 8), (70, 3), (300, 900), (70_000, 1)] {
                let name = ["a.c", "b.h"][line as usize % 2].into();
                let file =
                    f.source_file(faro_mc::SourceFile { directory: b"/src".into(), name }.into());
                f.location(Location {
                    file,
                    line,
                    column: step,
                    is_statement: line != 3,
                    ends_prologue: line == 7,
                });
                f.op(isa::NOP, &[]);
                f.zeros(step.into());
                f.cfi(Cfi::RememberState);
                f.cfi(Cfi::AdjustCfaOffset(1024));
                f.cfi(Cfi::RelOffset(RegName::R12, 2048));
                f.op(isa::NOP, &[]);
                f.cfi(Cfi::RestoreState);
            }
        });
    };
    let command = "readelf -W --debug-dump=frames-interp out.o | grep -v 'FDE\\|CIE'; readelf -W --debug-dump=decodedline out.o | grep 0x";
    assert_same_lines(each_way(&symbols, 1, write, &[], command));
}

#[test]
fn more_sections_than_the_header_can_count() {
    const COUNT: u32 = 66_000;
    let write = |f: &mut Fragment, _| {
        for number in 0..COUNT {
            f.section(&Section::RODATA.suffixed(number.to_string()));
        }
        f.define(Symbol::Global(0));
        f.integer(4, 42);
    };
    let symbols = symbols(&[("last", Binding::Global, SymbolKind::Object)]);
    let main = "#include <stdio.h>\nextern int last; int main() { printf(\"%d\", last); }";
    assert_eq!(
        each_way(&symbols, 1, write, &[("main.c", main)], "cc main.c out.o && ./a.out"),
        ["42"; 3]
    );
}

//! The tables of verdicts hold all that LLVM has, and faro does as they say.

use std::fs;

use faro_ir::Attr;
use faro_ir::metadata::Attachment;
use faro_ir::verdicts::{
    ATTACHMENTS, CALL_ATTRIBUTES, KEYWORD_ATTRIBUTES, MODULE_FLAGS, NAMED_METADATA,
    STRING_ATTRIBUTES, Table, Verdict,
};

fn rows(table: &Table) -> impl Iterator<Item = (&'static str, Verdict)> {
    table.names.iter().map(|name| (str::from_utf8(name).unwrap(), table.verdict(name).unwrap()))
}

fn compile(ir: &str) -> Result<Vec<u8>, faro::Error> {
    faro::compile(ir.as_bytes(), &faro::Options::default()).map(|output| output.to_vec())
}

/// `module` gives IR that says a name, or with `None` the same IR without it.
#[track_caller]
fn check_rows(table: &Table, module: impl Fn(Option<&str>) -> String) {
    let plain = compile(&module(None)).unwrap();
    for (name, verdict) in rows(table) {
        let result = compile(&module(Some(name)));
        match verdict {
            Verdict::Harmless => assert_eq!(result.as_ref(), Ok(&plain), "{name}"),
            Verdict::Refused | Verdict::RefusedUnless(_) => {
                let error = result.expect_err(name);
                let is_named = error.message().to_lowercase().contains(&name.to_lowercase());
                assert!(is_named && error.is_unsupported(), "{name}: {error}");
            }
            Verdict::Implemented | Verdict::Partial => {}
        }
    }
    assert_eq!(compile(&module(Some("unknown.to.llvm"))), Ok(plain));
}

#[test]
fn strings_and_metadata_get_their_verdicts() {
    let attribute =
        |name: Option<&str>| name.map_or(String::new(), |name| format!("\"{name}\"=\"7\""));
    check_rows(&STRING_ATTRIBUTES, |name| {
        format!("define void @f() {} {{ ret void }}", attribute(name))
    });
    for (declared, called) in [(true, false), (false, true)] {
        check_rows(&CALL_ATTRIBUTES, |name| {
            let [declared, called] = [declared, called].map(|has| attribute(name.filter(|_| has)));
            format!(
                "declare void @g() {declared}\ndefine void @f() {{ call void @g() {called} ret void }}"
            )
        });
    }
    let attachment = |before, name: Option<&str>| {
        name.map_or(String::new(), |name| format!("{before} !{name} !0"))
    };
    check_rows(&ATTACHMENTS, |name| {
        format!("define void @f() {} {{ ret void }}\n!0 = !{{}}", attachment("", name))
    });
    check_rows(&ATTACHMENTS, |name| {
        format!("define void @f() {{ ret void {} }}\n!0 = !{{}}", attachment(",", name))
    });
    check_rows(&ATTACHMENTS, |name| {
        format!("@v = global i8 1 {}\n!0 = !{{}}", attachment(",", name))
    });
    check_rows(&NAMED_METADATA, |name| format!("!{} = !{{!0}}\n!0 = !{{}}", name.unwrap_or("x")));
    check_rows(&MODULE_FLAGS, |name| {
        let name = name.unwrap_or("x");
        format!("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"{name}\", i32 7}}")
    });
}

#[test]
fn keywords_get_their_verdicts() {
    for (name, verdict) in rows(&KEYWORD_ATTRIBUTES) {
        let attr = Attr::from_keyword(name.as_bytes());
        let has_own_field = matches!(name, "align" | "alignstack" | "memory");
        assert!(verdict == Verdict::Harmless || attr.is_some() || has_own_field, "{name} is lost");
        if verdict == Verdict::Refused {
            let argument = if attr.is_some_and(Attr::takes_type) { "(i8)" } else { "" };
            for ir in [
                format!("define void @f(ptr %p) {name}{argument} {{ ret void }}"),
                format!("define void @f(ptr {name}{argument} %p) {{ ret void }}"),
            ] {
                assert!(compile(&ir).expect_err(name).message().contains(name), "{ir}");
            }
        }
    }
    for attr in Attr::ALL {
        assert!(KEYWORD_ATTRIBUTES.verdict(attr.keyword().as_bytes()).is_some(), "{attr:?}");
    }
    for kind in Attachment::ALL {
        assert!(ATTACHMENTS.verdict(kind.keyword().as_bytes()).is_some(), "{kind:?}");
    }
}

fn header(name: &str) -> String {
    fs::read_to_string(format!("/usr/include/llvm-22/llvm/{name}")).unwrap()
}

/// What stands between each `start` and the next `end`.
fn between<'a>(text: &'a str, start: &str, end: &str) -> Vec<&'a str> {
    let found: Vec<_> =
        text.split(start).skip(1).map(|rest| rest.split(end).next().unwrap()).collect();
    assert!(!found.is_empty(), "nothing follows {start}");
    found
}

#[track_caller]
fn assert_has_rows<'a>(tables: &[&Table], names: impl IntoIterator<Item = &'a str>) {
    let lacks = |name: &&str| tables.iter().all(|table| table.verdict(name.as_bytes()).is_none());
    let missing: Vec<&str> = names.into_iter().filter(lacks).collect();
    assert!(missing.is_empty(), "no verdict on {missing:?}");
}

#[test]
#[ignore = "needs LLVM's headers, from llvm-22-dev"]
fn all_in_llvms_headers_has_a_row() {
    let attributes = header("IR/Attributes.td");
    // The rules for inlining follow the list.
    let attributes = attributes.split_once("class CompatRule").unwrap().0;
    assert_has_rows(
        &[&KEYWORD_ATTRIBUTES, &STRING_ATTRIBUTES],
        between(attributes, "Attr<\"", "\""),
    );
    assert_has_rows(&[&ATTACHMENTS], {
        let kinds = header("IR/FixedMetadataKinds.def").leak();
        between(kinds, "\nLLVM_FIXED_MD_KIND(", ")")
            .into_iter()
            .map(|row| between(row, "\"", "\"")[0])
    });
    let codes = header("Bitcode/LLVMBitCodes.h");
    let codes = between(&codes, "  ATTR_KIND_", ",");
    for row in &codes {
        let code = row.split_once(" = ").unwrap().1.parse().unwrap();
        assert!(KEYWORD_ATTRIBUTES.name_of(code).is_some(), "no verdict on {row}");
    }
    assert_eq!(KEYWORD_ATTRIBUTES.codes.len(), codes.len());
}

/// LLVM has no list of its string attributes, named metadata and module flags but its manual.
#[test]
#[ignore = "needs LLVM's manual, from llvm-22-doc"]
fn all_in_llvms_manual_has_a_row() {
    let path = "/usr/share/doc/llvm-22-doc/html/_sources/LangRef.rst.txt";
    let manual = fs::read_to_string(path).unwrap();
    let attributes = between(&manual, "\n.. _fnattrs:", "\n.. _opbundles:")[0];
    assert_has_rows(&[&STRING_ATTRIBUTES, &CALL_ATTRIBUTES], between(attributes, "\n``\"", "\""));
    let named = manual.lines().filter_map(|line| line.trim().strip_prefix('!')?.split_once(" = "));
    assert_has_rows(
        &[&NAMED_METADATA],
        named.map(|row| row.0).filter(|name| name.starts_with("llvm.")),
    );
}

#[test]
#[ignore = "needs clang"]
fn all_that_clang_writes_has_a_row() {
    const SOURCE: &str = r#"
        #pragma comment(lib, "m")
        #pragma clang section bss="b" data="d" rodata="r" relro="l" text="t"
        __attribute__((error("no"))) void never(void);
        __attribute__((no_caller_saved_registers, force_align_arg_pointer)) void odd(void) {}
        int count, step = 1;
        int f(int (*g)(void), float x) { if (g()) never(); return count += step * x; }"#;
    const FLAGS: [&str; 7] = [
        "-O2 -g -gdwarf64 -fPIC -fno-plt -fcf-protection -mcmodel=medium -frecord-command-line",
        "-O2 -ffast-math -mrecip -mprefer-vector-width=128 -fno-jump-tables -fno-builtin -ftrap-function=t",
        "-fstack-protector -mstack-protector-guard=tls -mstack-protector-guard-reg=gs -fstack-clash-protection \
         -mstack-protector-guard-offset=8 -mstack-protector-guard-symbol=s -mstack-alignment=32",
        "-pg -mfentry -fsplit-stack -fzero-call-used-regs=all -fpatchable-function-entry=4,2,s -Wframe-larger-than=9",
        "-mfunction-return=thunk-extern -mindirect-branch-cs-prefix -mskip-rax-setup -mno-tls-direct-seg-refs \
         -fsanitize=kcfi -fno-optimize-sibling-calls -fpic -fsemantic-interposition",
        "-O2 -flto=thin -fxray-instrument -fxray-ignore-loops -fopenmp -fpseudo-probe-for-profiling",
        "-O1 -flto -fsanitize=address --coverage -finstrument-functions-after-inlining -gcodeview -g",
    ];
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.c"), SOURCE).unwrap();
    for flags in FLAGS {
        let mut clang = std::process::Command::new("clang-22");
        clang.args(["-c", "-emit-llvm", "a.c"]).args(flags.split_whitespace()).current_dir(&folder);
        assert!(clang.status().unwrap().success(), "{flags}");
        let bitcode = fs::read(folder.path().join("a.bc")).unwrap();
        let reader = faro_reader::Reader::new(&bitcode).unwrap();
        let (module, text) = (reader.module(), |name| str::from_utf8(name).unwrap());

        assert_has_rows(&[&NAMED_METADATA], module.named_metadata.iter().map(|row| text(&row.0)));
        for &flag in module.named("llvm.module.flags") {
            let node = module.node(flag).unwrap();
            let name = node.operands().nth(1).unwrap().as_bytes().unwrap();
            assert_has_rows(&[&MODULE_FLAGS], [str::from_utf8(name).unwrap()]);
        }
        let headers = module.globals.iter().filter_map(|global| global.header());
        let attributes = headers.flat_map(|header| module.scope().string_attrs(header.attrs));
        assert_has_rows(&[&STRING_ATTRIBUTES, &CALL_ATTRIBUTES], attributes.map(|row| text(row.0)));
    }
}

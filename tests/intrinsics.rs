//! Every row of the table of `llvm.x86.*` intrinsics compiles, and to its instruction.

use faro_isa::{Cond, Intrinsic, Lowering, Passed};
use std::fmt::Write;

fn spell(passed: Passed) -> String {
    match passed {
        Passed::Integer(bits) => format!("i{bits}"),
        Passed::Integers { bits, lanes } => format!("<{lanes} x i{bits}>"),
        Passed::Floats { bits: 32, lanes } => format!("<{lanes} x float>"),
        Passed::Floats { lanes, .. } => format!("<{lanes} x double>"),
        Passed::Float(32) => "float".into(),
        Passed::Float(_) => "double".into(),
        Passed::Mask(lanes) | Passed::WriteMask(lanes) => format!("i{}", lanes.max(8)),
        Passed::Immediate | Passed::Rounding => "i32".into(),
        Passed::Kept => unreachable!("it is spelt as the result"),
    }
}

/// A function that loads the operands and stores the result, so that any width will do.
fn caller(name: &str, intrinsic: Intrinsic) -> String {
    let results: Vec<_> = intrinsic.results.iter().copied().map(spell).collect();
    let mut features =
        intrinsic.features.iter().next().map_or("avx2", |feature| feature.name()).to_owned();
    if name.ends_with(".512") {
        features += ",+avx512f";
    }
    let mut text = format!("define void @f(ptr %p) \"target-features\"=\"+{}\" {{\n", features);
    let mut arguments = Vec::new();
    for (index, &passed) in intrinsic.operands.iter().enumerate() {
        let ty = if passed == Passed::Kept { results[0].clone() } else { spell(passed) };
        writeln!(text, "%a{index} = load volatile {ty}, ptr %p").unwrap();
        arguments.push(if matches!(passed, Passed::Immediate | Passed::Rounding) {
            "i32 4".into()
        } else {
            format!("{ty} %a{index}")
        });
    }
    let call = format!("@llvm.x86.{name}({})", arguments.join(", "));
    let ty = match &results[..] {
        [] => return format!("{text}call void {call}\nret void\n}}\n"),
        [only] => only.clone(),
        several => format!("{{ {} }}", several.join(", ")),
    };
    format!("{text}%r = call {ty} {call}\nstore {ty} %r, ptr %p\nret void\n}}\n")
}

#[test]
fn each_intrinsic_gives_its_instruction() {
    let mut options = faro::Options::default();
    options.cpu = Some("x86-64-v3".into());
    for (name, intrinsic) in Intrinsic::all() {
        let module = caller(name, intrinsic);
        let compile = |options: &faro::Options| {
            faro::compile(module.as_bytes(), options)
                .unwrap_or_else(|error| panic!("{module}{error}"))
                .to_vec()
        };
        options.file_type = faro::FileType::Object;
        compile(&options);
        options.file_type = faro::FileType::Assembly;
        let listing = String::from_utf8(compile(&options)).unwrap();
        // The printer spells a compare's predicate into its name, and a multiply-add has three forms.
        let stem = match intrinsic.op.name() {
            // Equality is not one test of the flags.
            _ if matches!(intrinsic.lowering, Lowering::Order(Cond::E | Cond::Ne)) => "vcmp",
            name if name.starts_with("vcmp") || name.starts_with("vfma") => &name[..4],
            name => name,
        };
        let is_generic =
            matches!(intrinsic.lowering, Lowering::Insert | Lowering::Load | Lowering::Store);
        assert!(is_generic || listing.contains(&format!("\t{stem}")), "{module}{listing}");
    }
}

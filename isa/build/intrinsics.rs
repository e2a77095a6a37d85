//! Generates the sorted table of `llvm.x86.*` intrinsics.

use std::collections::BTreeMap;

use crate::features;
use crate::rows::{self, Row};

pub fn generate() -> String {
    let mut entries = BTreeMap::new();
    for row in rows::read("intrinsics.txt") {
        let [op, lowering, signature, names @ ..] = &row.words[..] else {
            row.fail("expected an instruction, a lowering, a signature and names")
        };
        let Some((results, operands)) = signature.split_once('=') else {
            row.fail("a signature is `results=operands`")
        };
        for (name, bits) in names.iter().zip([128, 256, 512]).filter(|(name, _)| *name != "-") {
            let default = if name.starts_with("avx512.") { "avx512f" } else { "" };
            let (name, needed) = name.split_once('+').unwrap_or((name, default));
            let with = |name| format!(".with({})", features::constant(name));
            let features: String = needed.split_terminator('/').map(with).collect();
            let entry = format!(
                "op: crate::{}, lowering: {}, results: {}, operands: {}, features: FeatureSet::EMPTY{features}",
                op.to_uppercase(),
                variant(lowering),
                types(&row, results, bits),
                types(&row, operands, bits),
            );
            if entries.insert(name.to_owned(), entry).is_some() {
                row.fail(format_args!("`{name}` has a row already"));
            }
        }
    }
    // Text is packed, so that the table holds no pointers for the loader to relocate.
    let (mut names, mut table, mut arms) = (String::new(), String::new(), String::new());
    for (index, (name, entry)) in entries.iter().enumerate() {
        table += &format!("({}, {}),", names.len(), names.len() + name.len());
        arms += &format!("{index} => Intrinsic {{ {entry} }},\n");
        names += name;
    }
    format!(
        "static NAMES: &str = {names:?};\nstatic BOUNDS: [(u16, u16); {}] = [{table}];\n\
         fn entry(index: usize) -> Intrinsic {{ match index {{\n{arms}_ => unreachable!() }} }}\n",
        entries.len()
    )
}

/// `low-lane` is `Lowering::LowLane`, and `test:E` is `Lowering::Test(Cond::E)`.
fn variant(word: &str) -> String {
    let (name, cond) = word.split_once(':').unzip();
    let capitalized = |part: &str| part[..1].to_uppercase() + &part[1..];
    let name: String = name.unwrap_or(word).split('-').map(capitalized).collect();
    format!("Lowering::{name}{}", cond.map_or(String::new(), |cond| format!("(Cond::{cond})")))
}

fn types(row: &Row, list: &str, vector_bits: u32) -> String {
    let one = |word: &str| {
        let (element, total) = match word.split_at(1) {
            ("x", element) => (element, 128),
            ("m", element) => (element, 64),
            ("h", element) => (element, (vector_bits / 2).max(128)),
            _ => (word, vector_bits),
        };
        let vector =
            |kind, bits| format!("Passed::{kind} {{ bits: {bits}, lanes: {} }}", total / bits);
        let mask_bits = |lanes: &str| match lanes {
            "b" => vector_bits / 8,
            "w" => vector_bits / 16,
            "d" => vector_bits / 32,
            "q" => vector_bits / 64,
            _ => lanes.parse().unwrap_or_else(|_| row.fail(format_args!("`{word}` is no mask"))),
        };
        match element {
            "b" => vector("Integers", 8),
            "w" => vector("Integers", 16),
            "d" => vector("Integers", 32),
            "q" => vector("Integers", 64),
            "ps" => vector("Floats", 32),
            "pd" => vector("Floats", 64),
            "i8" | "i16" | "i32" | "i64" => format!("Passed::Integer({})", &element[1..]),
            "f32" | "f64" => format!("Passed::Float({})", &element[1..]),
            "round" | "zround" => "Passed::Rounding".to_owned(),
            "kept" => "Passed::Kept".to_owned(),
            _ if word.starts_with('k') => format!("Passed::Mask({})", mask_bits(&word[1..])),
            _ if word.starts_with('{') => {
                format!("Passed::WriteMask({})", mask_bits(word.trim_matches(['{', '}'])))
            }
            "ptr" => "Passed::Integer(64)".to_owned(),
            "imm" => "Passed::Immediate".to_owned(),
            _ => row.fail(format_args!("`{word}` is no type")),
        }
    };
    let words = list.split_terminator(',').filter(|&word| word != "zround" || vector_bits == 512);
    format!("&[{}]", words.map(one).collect::<Vec<_>>().join(", "))
}

//! Generates the `Feature` constants: those that forms need, and the `asked` rows of `features.txt`.

use std::collections::BTreeSet;

use crate::{forms, rows};

pub fn generate() -> String {
    let needed = forms::by_mnemonic().into_values().flatten().map(|form| form.feature);
    let asked = rows::read("features.txt").into_iter().filter(|row| row.words[0] == "asked");
    let mut names: BTreeSet<String> =
        needed.chain(asked.flat_map(|row| row.words.into_iter().skip(1))).collect();
    names.remove("");
    let declare = |(index, name): (usize, &String)| {
        format!("pub const {}: Feature = Feature({index});\n", name.to_uppercase())
    };
    format!(
        "impl Feature {{\n{}}}\nstatic NAMES: [&str; {}] = {:?};\n",
        names.iter().enumerate().map(declare).collect::<String>(),
        names.len(),
        Vec::from_iter(&names),
    )
}

/// The constant for a feature, by LLVM's name.
pub fn constant(name: &str) -> String {
    format!("crate::Feature::{}", name.to_uppercase())
}

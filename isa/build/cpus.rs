//! Generates `Cpu` from `cost-models.txt`.

use crate::rows::{self, Row};

/// Each row has a variant and at least one processor.
pub fn models() -> Vec<Row> {
    let models = rows::read("cost-models.txt");
    if let Some(row) = models.iter().find(|row| row.words.len() < 2) {
        row.fail("expected a variant and processors");
    }
    models
}

pub fn generate() -> String {
    let (mut variants, mut all, mut arms) = (String::new(), Vec::new(), String::new());
    for row in models() {
        let variant = &row.words[0];
        let names: Vec<_> = row.words[1..].iter().map(|name| format!("{name:?}")).collect();
        variants += &format!("{variant},");
        all.push(format!("Cpu::{variant}"));
        arms += &format!("{} => Cpu::{variant},\n", names.join(" | "));
    }
    format!(
        "/// A processor to tune for.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
        pub enum Cpu {{ #[default] {variants} }}

        impl Cpu {{
            pub const ALL: [Cpu; {}] = [{}];

            /// The nearest model to a processor, by LLVM's name for it.
            pub fn nearest(name: &str) -> Cpu {{
                match name {{ {arms} _ => Cpu::default() }}
            }}
        }}",
        all.len(),
        all.join(", ")
    )
}

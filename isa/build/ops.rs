//! Generates the `Op` constants and the tables of mnemonics and forms.

use std::collections::{BTreeMap, BTreeSet};

use iced_x86::{EncodingKind, OpCodeTableKind};

use crate::features;
use crate::forms::{self, Form};

/// All names in one string, so that the tables hold no pointers for the loader to relocate.
#[derive(Default)]
struct Names {
    text: String,
    starts: BTreeMap<String, usize>,
}

impl Names {
    fn add(&mut self, name: &str) -> String {
        let start = *self.starts.entry(name.to_owned()).or_insert_with(|| {
            self.text += name;
            self.text.len() - name.len()
        });
        format!("Name({start}, {})", name.len())
    }
}

pub fn generate() -> String {
    let mnemonics = forms::by_mnemonic();
    let mut names = Names::default();
    let (mut constants, mut ops, mut rows) = (String::new(), Vec::new(), Vec::new());
    let mut spellings = BTreeSet::new();
    for (index, (name, forms)) in mnemonics.iter().enumerate() {
        constants += &format!("pub const {}: Op = Op({index});\n", name.to_uppercase());
        let flags = forms.iter().filter(|form| !form.has("own-flags")).map(Form::flags);
        let (read, written) = flags.fold((0, 0), |all, one| (all.0 | one.0, all.1 | one.1));
        ops.push(format!(
            "OpRow {{ name: {}, forms: ({}, {}), commutes: {}, is_float_math: {}, accesses_mxcsr: {}, masked_bytes: {}, read: Flags({read}), written: Flags({written}) }}",
            names.add(name),
            rows.len(),
            rows.len() + forms.len(),
            forms[0].has("commutes"), forms[0].has("float-math"), forms[0].has("mxcsr"),
forms[0].value("masks").unwrap_or("0"),
        ));
        for form in forms {
            rows.push(form_row(form, forms, &mut names));
            spellings.extend([(&form.att, index), (&form.att_with_memory, index)]);
        }
    }
    let spellings: Vec<_> =
        spellings.iter().map(|(name, op)| format!("({}, Op({op}))", names.add(name))).collect();
    let table = |name, item, rows: &[String]| {
        format!(
            "pub(crate) static {name}: [{item}; {}] = [\n{}\n];\n",
            rows.len(),
            rows.join(",\n")
        )
    };
    format!(
        "pub(crate) mod constants {{\nuse super::Op;\n{constants}}}\npub(crate) static NAMES: &str = {:?};\n{}{}{}",
        names.text,
        table("OPS", "OpRow", &ops),
        table("FORMS", "Form", &rows),
        table("ATT_NAMES", "(Name, Op)", &spellings),
    )
}

fn form_row(form: &Form, siblings: &[Form], names: &mut Names) -> String {
    let classes = |names: &Vec<&str>| {
        names.iter().map(|name| format!("class::{name}")).collect::<Vec<_>>().join(" | ")
    };
    let mut accepts: Vec<_> = form.operands.iter().map(classes).collect();
    accepts.resize(4, "0".to_owned());
    let mut slots = form.slots.clone();
    slots.resize(4, "Slot::Unused".to_owned());
    let info = form.code.op_code();
    format!(
        "Form {{ code: Code::{:?}, store_twin: {}, accepts: [{}], slots: [{}], operand_count: {}, memory_bytes: {}, \
         fold: {}, signed: {}, marks_vex: {}, has_short_vex: {}, att: {}, att_with_memory: {}, \
         intel: {}, feature: {}, evex: {} }}",
        form.code,
        form.store_twin(siblings).map_or("None".to_owned(), |code| format!("Some(Code::{code:?})")),
        accepts.join(", "),
        slots.join(", "),
        form.operands.len(),
        form.memory_bytes,
        form.fold
            .map_or("None".to_owned(), |(index, class)| format!("Some(({index}, class::{class}))")),
        form.has("signed"),
        form.has("marks-vex") && !form.is_evex(),
        info.encoding() == EncodingKind::VEX
            && info.table() == OpCodeTableKind::T0F
            && info.w() == 0,
        names.add(&form.att),
        names.add(&form.att_with_memory),
        names.add(&form.mnemonic()),
        match form.feature.as_str() {
            "" => "None".to_owned(),
            name => format!("Some({})", features::constant(name)),
        },
        evex(form),
    )
}

fn evex(form: &Form) -> String {
    if !form.is_evex() {
        return "None".to_owned();
    }
    let info = form.code.op_code();
    format!(
        "Some(Evex {{ takes_mask: {}, needs_mask: {}, can_zero: {}, can_round: {}, \
         can_suppress: {}, broadcast_bytes: {} }})",
        info.can_use_op_mask_register(),
        info.require_op_mask_register(),
        info.can_use_zeroing_masking(),
        info.can_use_rounding_control() && !info.ignores_rounding_control(),
        info.can_suppress_all_exceptions() && !info.ignores_rounding_control(),
        info.broadcast_memory_size().size(),
    )
}

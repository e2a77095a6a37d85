//! Joins iced-x86's description of each encoding with `instructions.txt` and `features.txt`.

use std::collections::BTreeMap;

use iced_x86::{Code, EncodingKind, Instruction, OpCodeOperandKind as Kind, RflagsBits};

use crate::rows::{self, Row};

/// One encoding of a mnemonic.
#[derive(Clone)]
pub struct Form {
    pub code: Code,
    /// For each written operand, the names of the classes that it accepts.
    pub operands: Vec<Vec<&'static str>>,
    /// For each of iced's operands, the `Slot` that fills it.
    pub slots: Vec<String>,
    pub memory_bytes: usize,
    /// The operand that memory may replace, and the register class that it replaces.
    pub fold: Option<(usize, &'static str)>,
    pub feature: String,
    pub att: String,
    pub att_with_memory: String,
    properties: Vec<String>,
}

/// Every mnemonic in lower case, with its forms, shortest first.
pub fn by_mnemonic() -> BTreeMap<String, Vec<Form>> {
    let (table, features) = (rows::read("instructions.txt"), rows::read("features.txt"));
    let codes: Vec<_> = Code::values().filter(|&code| is_in_scope(code)).collect();
    let mut mnemonics = BTreeMap::<_, Vec<_>>::new();
    for (&code, properties) in codes.iter().zip(properties(&table, &codes)) {
        let Some(form) = feature(code, &features).and_then(|f| Form::new(code, properties, f))
        else {
            continue;
        };
        if let Some(name) = form.value("also") {
            mnemonics.entry(name.to_owned()).or_default().push(form.clone());
        }
        let forms = mnemonics.entry(form.mnemonic()).or_default();
        let exchanged = form.exchanged();
        forms.push(form);
        forms.extend(exchanged);
    }
    for forms in mnemonics.values_mut() {
        forms.sort_by_key(Form::length_rank);
    }
    mnemonics
}

fn is_in_scope(code: Code) -> bool {
    let info = code.op_code();
    info.is_instruction()
        && info.mode64()
        && info.intel_decoder64()
        && info.address_size() != 32
        && matches!(info.encoding(), EncodingKind::Legacy | EncodingKind::VEX | EncodingKind::EVEX)
}

fn mnemonic(code: Code) -> String {
    format!("{:?}", code.mnemonic()).to_lowercase()
}

/// The properties that `table` gives each of `codes`.
fn properties(table: &[Row], codes: &[Code]) -> Vec<Vec<String>> {
    let mut named = BTreeMap::<_, Vec<_>>::new();
    for (index, &code) in codes.iter().enumerate() {
        named.entry(mnemonic(code)).or_default().push(index);
        named.entry(format!("{code:?}")).or_default().push(index);
    }
    let mut properties = vec![Vec::new(); codes.len()];
    for row in table {
        for pattern in &row.words[1..] {
            let stem = pattern.trim_end_matches('*');
            let matches = |name: &str| name == pattern || stem != pattern && name.starts_with(stem);
            let found = named.range(stem.to_owned()..).take_while(|(name, _)| matches(name));
            let found: Vec<usize> = found.flat_map(|(_, codes)| codes).copied().collect();
            if found.is_empty() {
                row.fail(format_args!("iced-x86 has no `{pattern}`"));
            }
            for index in found {
                properties[index].push(row.words[0].clone());
            }
        }
    }
    properties
}

/// LLVM's name of the feature beyond v3 that `code` needs, or an empty name; `None` to skip it.
fn feature(code: Code, table: &[Row]) -> Option<String> {
    let mut needed = String::new();
    for feature in code.cpuid_features() {
        let name = format!("{feature:?}");
        match table.iter().find(|row| row.words[1..].contains(&name)).map(|row| &*row.words[0]) {
            Some("skip") => return None,
            Some("v3") => {}
            // Whatever else an EVEX form needs says more.
            Some("avx512f") if !needed.is_empty() => {}
            Some(other) => needed = other.to_owned(),
            None => needed = name.to_lowercase(),
        }
    }
    Some(needed)
}

/// The classes that an operand accepts and the kind of its slot; `None` if faro has no such operand.
fn operand(kind: Kind) -> Option<(&'static [&'static str], &'static str)> {
    use Kind::*;
    let classes: &[&str] = match kind {
        r8_or_mem => &["R8", "MEMORY"],
        r16_or_mem => &["R16", "MEMORY"],
        r32_or_mem => &["R32", "MEMORY"],
        r64_or_mem => &["R64", "MEMORY"],
        mm_or_mem => &["MM", "MEMORY"],
        xmm_or_mem => &["XMM", "MEMORY"],
        ymm_or_mem => &["YMM", "MEMORY"],
        zmm_or_mem => &["ZMM", "MEMORY"],
        k_or_mem => &["MASK", "MEMORY"],
        mem => &["MEMORY"],
        mem_vsib32x | mem_vsib64x => &["GATHER_XMM"],
        mem_vsib32y | mem_vsib64y => &["GATHER_YMM"],
        mem_vsib32z | mem_vsib64z => &["GATHER_ZMM"],
        r8_reg | r8_opcode => &["R8"],
        r16_reg | r16_rm | r16_opcode => &["R16"],
        r32_reg | r32_rm | r32_opcode | r32_vvvv => &["R32"],
        r64_reg | r64_rm | r64_opcode | r64_vvvv | r64_reg_mem => &["R64"],
        mm_reg | mm_rm => &["MM"],
        xmm_reg | xmm_rm | xmm_vvvv | xmm_is4 => &["XMM"],
        ymm_reg | ymm_rm | ymm_vvvv | ymm_is4 => &["YMM"],
        zmm_reg | zmm_rm | zmm_vvvv => &["ZMM"],
        k_reg | k_rm | k_vvvv => &["MASK"],
        seg_reg => &["SEGMENT"],
        cr_reg => &["CONTROL"],
        dr_reg => &["DEBUG"],
        al => &["AL"],
        ax => &["AX"],
        eax => &["EAX"],
        rax => &["RAX"],
        cl => &["CL"],
        dx => &["DX"],
        st0 => &["ST0"],
        sti_opcode => &["ST"],
        imm8_const_1 => return Some((&["ONE"], "Imm8")),
        imm8 => return Some((&["IMM8"], "Imm8")),
        imm8sex16 => return Some((&["IMM8_TO_16"], "Imm8To16")),
        imm8sex32 => return Some((&["IMM8_TO_32"], "Imm8To32")),
        imm8sex64 => return Some((&["IMM8_TO_64"], "Imm8To64")),
        imm16 => return Some((&["IMM16"], "Imm16")),
        imm32 => return Some((&["IMM32"], "Imm32")),
        imm32sex64 => return Some((&["IMM32_TO_64"], "Imm32To64")),
        imm64 => return Some((&["IMM64"], "Imm64")),
        br64_1 => return Some((&["TARGET"], "Rel8")),
        br64_4 | xbegin_4 => return Some((&["TARGET"], "Rel32")),
        _ => return Option::None,
    };
    Some((classes, "Plain"))
}

/// The slot of an operand that assembly leaves out.
fn implicit_slot(kind: Kind, form: &Form) -> Option<String> {
    let is_string = form.code.is_string_instruction();
    let slot = match kind {
        Kind::seg_rSI => "Slot::AtRsi".to_owned(),
        Kind::es_rDI => "Slot::AtEsRdi".to_owned(),
        Kind::seg_rDI => "Slot::AtRdi".to_owned(),
        Kind::st0 if form.has("hides-st0") => "Slot::Fixed(Register::ST0)".to_owned(),
        _ if is_string => format!("Slot::Fixed(Register::{})", format!("{kind:?}").to_uppercase()),
        _ => return None,
    };
    Some(slot)
}

fn gpr_suffix(classes: &[&str]) -> Option<&'static str> {
    match classes[0] {
        "R8" | "AL" => Some("b"),
        "R16" | "AX" => Some("w"),
        "R32" | "EAX" => Some("l"),
        "R64" | "RAX" => Some("q"),
        _ => None,
    }
}

impl Form {
    fn new(code: Code, properties: Vec<String>, feature: String) -> Option<Self> {
        let info = code.op_code();
        let mut form = Form {
            code,
            operands: Vec::new(),
            slots: Vec::new(),
            memory_bytes: info.memory_size().size(),
            fold: None,
            feature,
            att: String::new(),
            att_with_memory: String::new(),
            properties,
        };
        if form.has("skip") {
            return None;
        }
        for &kind in info.op_kinds() {
            if let Some(slot) = implicit_slot(kind, &form) {
                form.slots.push(slot);
                continue;
            }
            let (classes, mut field) = operand(kind)?;
            let mut classes = classes.to_vec();
            if form.has("any-gpr") && classes[0] == "R64" {
                return None;
            } else if form.has("any-gpr") && classes[0] == "R32" {
                classes.push("R64");
                field = "Low32";
            }
            form.slots.push(format!("Slot::Operand({}, Field::{field})", form.operands.len()));
            form.operands.push(classes);
        }
        form.fold = form.find_fold();
        form.spell();
        if form.has("register-only") {
            form.operands.iter_mut().for_each(|classes| classes.retain(|&c| c != "MEMORY"));
        }
        let has_size = [1, 2, 4, 8, 10, 16, 32].contains(&form.memory_bytes) || form.is_evex();
        if form.has("any-size") || !has_size {
            form.memory_bytes = 0;
        }
        Some(form)
    }

    pub fn has(&self, property: &str) -> bool {
        self.properties.iter().any(|p| p == property)
    }

    pub fn is_evex(&self) -> bool {
        self.code.encoding() == EncodingKind::EVEX
    }

    pub fn value(&self, key: &str) -> Option<&str> {
        self.properties.iter().find_map(|p| p.strip_prefix(key)?.strip_prefix('='))
    }

    pub fn mnemonic(&self) -> String {
        self.value("only").map_or_else(|| mnemonic(self.code), str::to_owned)
    }

    fn find_fold(&self) -> Option<(usize, &'static str)> {
        let index = self.operands.iter().position(|classes| classes.contains(&"MEMORY"))?;
        let needs_alignment =
            self.code.encoding() == EncodingKind::Legacy && self.memory_bytes == 16;
        match self.operands[index][0] {
            _ if self.has("no-fold") || needs_alignment => None,
            "MEMORY" => self.has("folds-xmm").then_some((index, "XMM")),
            register => Some((index, register)),
        }
    }

    fn spell(&mut self) {
        let is_vector = |classes: &Vec<_>| ["XMM", "YMM", "ZMM", "MM"].contains(&classes[0]);
        let mut widths = self.operands.iter().filter_map(|classes| gpr_suffix(classes));
        let (first, last) = (widths.clone().next().unwrap_or(""), widths.next_back().unwrap_or(""));
        let (always, with_memory) = match (self.value("suffix"), self.memory_bytes) {
            (None, _) if self.operands.iter().any(is_vector) => (String::new(), ""),
            (None, _) => (first.to_owned(), ""),
            (Some("none"), _) => (String::new(), ""),
            (Some("last"), _) => (last.to_owned(), ""),
            (Some("both"), _) => (format!("{last}{first}"), ""),
            (Some("memory"), 4) | (Some("float"), 8) | (Some("integer"), 4) => (String::new(), "l"),
            (Some("memory"), 8) => (String::new(), "q"),
            (Some("memory"), 16) => (String::new(), "x"),
            (Some("memory"), 64) if self.operands[0][0] == "MASK" => (String::new(), "z"),
            (Some("memory"), 64) => (String::new(), ""),
            (Some("memory"), _) => (String::new(), "y"),
            (Some("float"), 10) => (String::new(), "t"),
            (Some("integer"), 8) => (String::new(), "ll"),
            (Some("float" | "integer"), _) => (String::new(), "s"),
            (Some(fixed), _) => (fixed.to_owned(), ""),
        };
        self.att = self.value("att").map_or_else(|| self.mnemonic(), str::to_owned) + &always;
        self.att_with_memory = format!("{}{with_memory}", self.att);
    }

    /// The same encoding with its two operands written the other way round, where that is allowed.
    fn exchanged(&self) -> Option<Form> {
        let is_immediate = self.operands.last()?[0].starts_with("IMM");
        if !self.has("symmetric") || is_immediate {
            return None;
        }
        let mut form = self.clone();
        form.operands.reverse();
        form.slots.reverse();
        form.fold = form.fold.map(|(index, class)| (1 - index, class));
        Some(form)
    }

    /// Orders the forms that take the same operands as GNU as prefers them.
    fn length_rank(&self) -> (bool, usize, usize, bool) {
        let immediate_bytes = |classes: &Vec<_>| match classes[0] {
            "IMM8" | "IMM8_TO_16" | "IMM8_TO_32" | "IMM8_TO_64" => 1,
            "IMM16" => 2,
            "IMM32" | "IMM32_TO_64" => 4,
            "IMM64" => 8,
            _ => 0,
        };
        let is_near_jump = self.slots.iter().any(|slot| slot.contains("Rel32"));
        let immediate =
            if is_near_jump { 4 } else { self.operands.iter().map(immediate_bytes).sum() };
        let is_modrm = |kind: &Kind| {
            let name = format!("{kind:?}");
            name.contains("mem") || name.ends_with("_rm")
        };
        let modrm = self.code.op_code().op_kinds().iter().any(is_modrm);
        // FMA4 has two encodings of four registers.
        let ends_in_is4 = matches!(self.code.op_code().op3_kind(), Kind::xmm_is4 | Kind::ymm_is4);
        (self.is_evex(), immediate + usize::from(modrm), immediate, ends_in_is4)
    }

    /// The status flags read, and those changed, as bits of `Flags`.
    pub fn flags(&self) -> (u32, u32) {
        const STATUS: u32 = RflagsBits::OF
            | RflagsBits::SF
            | RflagsBits::ZF
            | RflagsBits::AF
            | RflagsBits::CF
            | RflagsBits::PF;
        let mut sample = Instruction::new();
        sample.set_code(self.code);
        // iced knows that a shift by zero changes no flag.
        sample.set_immediate8(1);
        (sample.rflags_read() & STATUS, sample.rflags_modified() & STATUS)
    }

    /// The VEX form among `others` that moves the same registers with their fields exchanged.
    pub fn store_twin(&self, others: &[Form]) -> Option<Code> {
        let registers =
            |form: &Form| form.operands.iter().map(|classes| classes[0]).collect::<Vec<_>>();
        let first_kind = |form: &Form| form.code.op_code().op0_kind();
        let is_load = self.code.encoding() == EncodingKind::VEX
            && matches!(first_kind(self), Kind::xmm_reg | Kind::ymm_reg);
        let is_store = |form: &&Form| {
            matches!(first_kind(form), Kind::xmm_or_mem | Kind::ymm_or_mem | Kind::xmm_rm)
                && registers(form) == registers(self)
        };
        others.iter().find(is_store).filter(|_| is_load).map(|form| form.code)
    }
}

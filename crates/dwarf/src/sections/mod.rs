//! Encodes the compilation units, whole or split, in the forms of DWARF 4 or 5.
//!
//! A whole unit holds its addresses and the offsets of its strings and lists itself. Version 5 also
//! lets it index tables, but valgrind 3.19 and binutils 2.40 then lose its inlined frames.
//! A split unit has no relocations, so it must index them.

mod chunk;
mod code;
mod lists;
mod names;
mod strings;
mod units;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use faro_ir::metadata::Field;
use faro_mc::{Fragment, Output, Reference, Section, SectionFlags, SectionKind};
use gimli as dw;

use crate::DebugInfo;
use crate::tree::{Attribute, Entry, Tree, Value};
pub use chunk::Hole;
pub use code::Code;
pub use lists::Lists;
use names::NamedUnit;
use units::Encoder;

const ADDRESS_BYTES: u8 = 8;
/// `nameTableKind: GNU`, which `-ggnu-pubnames` and `-gsplit-dwarf` set.
const GNU_NAME_TABLES: i128 = 1;

#[derive(Clone, Copy)]
pub struct Format<'m> {
    pub version: u16,
    /// The name of the file that has the split units.
    pub split_file: Option<&'m [u8]>,
}

impl Format<'_> {
    pub fn is_split(self) -> bool {
        self.split_file.is_some()
    }

    /// A section that goes in the `.dwo` file if units are split. Linkers leave such sections out.
    fn section(self, name: &'static str) -> Section {
        match self.split_file {
            Some(_) => {
                section(name).renamed(format!("{name}.dwo")).with_flags(SectionFlags::EXCLUDE)
            }
            None => section(name),
        }
    }
}

const fn section(name: &'static str) -> Section {
    Section::fixed(name, SectionKind::Progbits, SectionFlags::NONE)
}

/// Writes everything. The `.dwo` sections go in `split`, if there is one.
pub fn write<'m, 'f>(
    info: &'m DebugInfo<'m>,
    tree: Tree<'m>,
    lists: Lists<'m>,
    output: &mut Output,
    f: &mut Fragment<'f>,
    mut split: Option<&mut Fragment<'f>>,
) {
    // Of a linked module's units, many have nothing left. A `.dwo` file must have one.
    let has_entries = |&unit: &u32| unit == 0 || tree.first_child(Entry(unit)).is_some();
    let units = (0..info.units.len() as u32).filter(has_entries).collect();
    let mut writer = Writer { info, units, lists: &lists, output };
    match info.format.split_file {
        None => writer.whole_units(tree, f),
        Some(name) => writer.split_units(tree, name, f, split.as_deref_mut()),
    }
    lists.write(f, split);
}

struct Writer<'m, 'a, 'o> {
    info: &'m DebugInfo<'m>,
    /// Those that are written.
    units: Vec<u32>,
    lists: &'a Lists<'m>,
    output: &'a mut Output<'o>,
}

impl<'m> Writer<'m, '_, '_> {
    fn whole_units(&mut self, mut tree: Tree<'m>, f: &mut Fragment) {
        for unit in self.units.clone() {
            let source = self.source_attributes(unit, &mut tree);
            let code = self.code_attributes(unit, &mut tree, f);
            tree.set(Entry(unit), &[source, code].concat());
        }
        let encoder = Encoder::run(&tree, self.info.format, dw::DW_UT_compile, &self.units, f);
        self.write_names(&tree, &encoder, &encoder, f);
        encoder.write(f);
    }

    fn split_units<'f>(
        &mut self,
        mut tree: Tree<'m>,
        file_name: &'m [u8],
        f: &mut Fragment<'f>,
        split: Option<&mut Fragment<'f>>,
    ) {
        let format = self.info.format;
        let is_version_5 = format.version >= 5;
        let (tag, name, base) = match is_version_5 {
            true => (dw::DW_TAG_skeleton_unit, dw::DW_AT_dwo_name, dw::DW_AT_addr_base),
            false => (dw::DW_TAG_compile_unit, dw::DW_AT_GNU_dwo_name, dw::DW_AT_GNU_addr_base),
        };
        let addresses = self.lists.write_addresses(f);
        let mut skeletons = Tree::new(self.info.units.len(), tag);
        for unit in self.units.clone() {
            let mut source = self.source_attributes(unit, &mut tree);
            let mut code = self.code_attributes(unit, &mut skeletons, f);
            source.push((name, tree.string(file_name.into())));
            code.push((name, skeletons.string(file_name.into())));
            code.push((base, skeletons.section_offset(addresses)));
            if !is_version_5 {
                source.push((dw::DW_AT_GNU_dwo_id, Value::UnitId));
                code.push((dw::DW_AT_GNU_dwo_id, Value::UnitId));
                if let Some(ranges) = self.lists.ranges_base() {
                    code.push((dw::DW_AT_GNU_ranges_base, skeletons.section_offset(ranges)));
                }
            }
            tree.set(Entry(unit), &source);
            skeletons.set(Entry(unit), &code);
        }
        let mut full = Encoder::run(&tree, format, dw::DW_UT_split_compile, &self.units, f);
        let mut skeleton = Encoder::run(&skeletons, format, dw::DW_UT_skeleton, &self.units, f);
        // An id tells units apart in a package, and a stale `.dwo` file from the right one.
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let content = hasher.hash_one((
            full.bytes(),
            &tree.strings,
            &skeletons.strings,
            self.lists.split_bytes(),
        ));
        let ids: Vec<u64> =
            self.units.iter().map(|unit| hasher.hash_one((content, unit))).collect();
        full.identify(&ids);
        skeleton.identify(&ids);
        self.write_names(&tree, &full, &skeleton, f);
        skeleton.write(f);
        full.write(split.unwrap_or(f));
    }

    fn source_attributes(&self, unit: u32, tree: &mut Tree<'m>) -> Vec<Attribute> {
        let source = &self.info.units[unit as usize];
        let faro = concat!(", faro ", env!("CARGO_PKG_VERSION")).as_bytes();
        let mut producer = [source.string(Field::Producer), faro].concat();
        // The command line, under `-grecord-command-line`.
        if let flags @ [_, ..] = source.string(Field::Flags) {
            producer.extend([b" ", flags].concat());
        }
        vec![
            (dw::DW_AT_producer, tree.string(producer.into())),
            (dw::DW_AT_language, Value::number(language(source).0)),
            (dw::DW_AT_name, tree.string(self.info.main_files[unit as usize].name[..].into())),
        ]
    }

    /// Those that stay in the object when the unit is split.
    fn code_attributes(
        &mut self,
        unit: u32,
        tree: &mut Tree<'m>,
        f: &mut Fragment,
    ) -> Vec<Attribute> {
        let directory = &self.info.main_files[unit as usize].directory;
        let mut attributes = vec![
            (dw::DW_AT_comp_dir, tree.string(directory[..].into())),
            (dw::DW_AT_stmt_list, tree.section_offset(self.output.line_table_start(unit, f))),
        ];
        if let Some(list) = self.lists.of_unit(unit) {
            attributes.push((dw::DW_AT_low_pc, Value::Null));
            attributes.push((dw::DW_AT_ranges, tree.section_offset(list)));
        }
        if self.wants_names(unit) {
            attributes.push((dw::DW_AT_GNU_pubnames, Value::Present));
        }
        attributes
    }

    fn wants_names(&self, unit: u32) -> bool {
        self.info.units[unit as usize].int(Field::NameTableKind) == GNU_NAME_TABLES
    }

    /// `in_object` has the units themselves, or their skeletons.
    fn write_names(&self, tree: &Tree, full: &Encoder, in_object: &Encoder, f: &mut Fragment) {
        for (index, &unit) in self.units.iter().enumerate() {
            if self.wants_names(unit) {
                let bytes = &in_object.places[index].bytes;
                let unit = NamedUnit {
                    root: Entry(unit),
                    first_offset: full.places[index].bytes.start,
                    start: Reference { addend: bytes.start.into(), ..in_object.start() },
                    size: bytes.end - bytes.start,
                };
                names::write(tree, &full.offsets, &unit, f);
            }
        }
    }
}

/// A unit that names its language as DWARF 6 does gets the nearest that debuggers know.
fn language(unit: &faro_ir::metadata::Node) -> dw::DwLang {
    match dw::DwLname(unit.int(Field::SourceLanguageName) as u16) {
        dw::DW_LNAME_C => dw::DW_LANG_C11,
        dw::DW_LNAME_C_plus_plus => dw::DW_LANG_C_plus_plus_14,
        dw::DW_LNAME_Fortran => dw::DW_LANG_Fortran08,
        dw::DW_LNAME_ObjC => dw::DW_LANG_ObjC,
        dw::DW_LNAME_ObjC_plus_plus => dw::DW_LANG_ObjC_plus_plus,
        dw::DW_LNAME_Rust => dw::DW_LANG_Rust,
        _ => dw::DwLang(unit.int(Field::Language) as u16),
    }
}

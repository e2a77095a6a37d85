//! Named metadata that is for the linker, or for whoever reads the object.

use faro_ir::{Result, bail, ensure};
use faro_mc::{Fragment, Item, Section, SectionFlags, SectionKind};

use crate::Globals;

impl Globals<'_> {
    pub(crate) fn write_notes(&self, f: &mut Fragment) -> Result<()> {
        // Each is a key and its value.
        let options = self.strings_of("llvm.linker.options", 2)?;
        let kind = SectionKind::LinkerOptions;
        write_strings(f, Section::fixed(".linker-options", kind, SectionFlags::EXCLUDE), &options);

        let libraries = self.strings_of("llvm.dependent-libraries", 1)?;
        let section = Section::notes(".deplibs", SectionKind::DependentLibraries);
        write_strings(f, section, &libraries);

        let commands = self.strings_of("llvm.commandline", 1)?;
        write_strings(f, Section::notes(".GCC.command.line", SectionKind::Progbits), &commands);

        let mut producers = self.strings_of("llvm.ident", 1)?;
        producers.dedup();
        producers.iter().for_each(|producer| f.emit(Item::Ident(producer)));
        Ok(())
    }

    /// The strings in all the nodes of `!name`, each of which must have `count` of them.
    fn strings_of(&self, name: &str, count: usize) -> Result<Vec<Vec<u8>>> {
        let mut strings = Vec::new();
        for &node in self.module.named(name) {
            let node = self.module.node(node)?;
            let wanted = if count == 1 { "one string" } else { "two strings" };
            ensure!(node.operands().len() == count, "each node of `!{name}` must have {wanted}");
            for operand in node.operands() {
                match operand.as_bytes() {
                    Some(text) if !text.contains(&0) => strings.push(text.to_vec()),
                    _ => bail!("`!{name}` may hold only strings without a zero byte"),
                }
            }
        }
        Ok(strings)
    }
}

fn write_strings(f: &mut Fragment, section: Section, strings: &[Vec<u8>]) {
    if !strings.is_empty() {
        f.section(&section);
        strings.iter().for_each(|text| f.bytes(&[text, &[0][..]].concat()));
    }
}

//! Internal to faro, with no stable API: debug information, as DWARF 4 or 5.
//!
//! While a function is written, on any thread, a [`Recorder`] gives it line numbers, and writes the
//! lists of code ranges and of variables' places into the function's own fragment. What is left is
//! a [`Code`]. When every function is done, [`Unit::write`] builds the one tree of entries.
//!
//! A module always becomes one compilation unit, even if it was linked from several: assembly has
//! only one line table, and types that the units share are then described once.

mod code;
mod constants;
mod entries;
mod expression;
mod globals;
mod lists;
mod recorder;
mod scopes;
mod tree;
mod variables;

use std::sync::Mutex;

use faro_ir::metadata::Node;
use faro_ir::{Global, Md, Module, Result};
use faro_mc::{Fragment, Output, SourceFile};

use code::Code;
use lists::Lists;
pub use recorder::{Recorder, Scratch};

/// The version of debug metadata that LLVM has written since 3.7. It drops any other.
const METADATA_VERSION: i128 = 3;

/// The debug information of a module. Threads share it.
pub struct Unit<'m> {
    module: &'m Module<'m>,
    lists: Lists,
    /// Each `DICompileUnit` that asks for debug information. The first stands for all.
    sources: Vec<Md>,
    main_file: SourceFile,
    functions: Mutex<Vec<Code>>,
}

impl<'m> Unit<'m> {
    /// `None` if the module has no debug information.
    pub fn new(module: &'m Module<'m>) -> Result<Option<Unit<'m>>> {
        let flag = |name| module.flag(name).and_then(|value| value.as_int());
        if flag("Debug Info Version") != Some(METADATA_VERSION) {
            return Ok(None);
        }
        let (mut sources, mut main_file) = (Vec::new(), None);
        for &source in module.named("llvm.dbg.cu") {
            let node = module.node(source)?;
            if let (true, Some(file)) = (node.int("emissionKind") != 0, node.node("file")) {
                sources.push(source);
                main_file.get_or_insert(source_file(&module.node(file)?));
            }
        }
        let lists =
            Lists { is_version_5: flag("Dwarf Version").is_some_and(|version| version >= 5) };
        let functions = Mutex::default();
        Ok(main_file.map(|main_file| Unit { module, lists, sources, main_file, functions }))
    }

    /// Asks for a line table, and writes what must come before any function into `fragment`.
    pub fn begin(&self, fragment: &mut Fragment, output: &mut Output) {
        output.begin_line_table(self.lists.version(), &self.main_file);
        self.lists.write_headers(fragment);
    }

    /// Writes the tree of entries into `fragment`, once every function has been appended.
    /// `is_defined` tells the variables that the output has.
    pub fn write(
        &self,
        fragment: &mut Fragment,
        output: &mut Output,
        is_defined: fn(&Global) -> bool,
    ) -> Result<()> {
        let mut functions =
            std::mem::take(&mut *self.functions.lock().expect("pushing does not panic"));
        functions.sort_by_key(|code| code.fragment);
        let ranges = self.lists.write_unit_ranges(fragment, &functions);
        let mut entries = entries::Entries::new(self, fragment, output, &functions);
        entries.describe_unit(ranges)?;
        entries.describe_globals(is_defined)?;
        functions.iter().try_for_each(|code| entries.describe_code(code))?;
        entries.describe_retained()?;
        entries.tree.write(entries.fragment, self.lists.version());
        self.lists.write_ends(entries.fragment);
        Ok(())
    }
}

fn source_file(node: &Node) -> SourceFile {
    SourceFile {
        directory: node.string("directory").to_vec(),
        name: node.string("filename").to_vec(),
    }
}

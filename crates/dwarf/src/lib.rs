//! Internal to faro, with no stable API: debug information, as DWARF 4 or 5.
//!
//! | Module | When | Job |
//! |---|---|---|
//! | `function` | With each function, on any thread | A [`Recorder`] reads its debug records, writes its line rows, and keeps its scopes and variable locations. |
//! | `entries` | After the last function | Builds the `tree` of debugging information entries from the metadata that was used. |
//! | `sections` | Last | Encodes the tree, its strings and its lists. |

mod entries;
mod expression;
mod function;
mod sections;
mod tree;

use std::sync::{Arc, Mutex};

use faro_ir::metadata::{Field, Node};
use faro_ir::{Global, Md, Module, Result};
use faro_mc::{Fragment, Output, SourceFile};

use entries::Entries;
use function::FunctionInfo;
pub use function::{Recorder, Scratch};
use sections::{Format, Lists};

type Map<K, V> = hashbrown::HashMap<K, V, rustc_hash::FxBuildHasher>;
type Set<K> = hashbrown::HashSet<K, rustc_hash::FxBuildHasher>;

/// The version of debug metadata that LLVM has written since 3.7. It drops any other.
const METADATA_VERSION: i128 = 3;

/// The debug information of a module. Threads share it.
pub struct DebugInfo<'m> {
    module: &'m Module<'m>,
    format: Format<'m>,
    /// Each `DICompileUnit` that asks for debug information. A linked module has several.
    units: Vec<Node<'m>>,
    main_files: Vec<Arc<SourceFile>>,
    unit_numbers: Map<Md, u32>,
    functions: Mutex<Vec<FunctionInfo>>,
}

impl<'m> DebugInfo<'m> {
    /// `None` if the module has no debug information. With a `split_file`, most of it goes in `.dwo`
    /// sections, and the rest says that a file of that name has them.
    pub fn new(module: &'m Module<'m>, split_file: Option<&'m [u8]>) -> Result<Option<Self>> {
        let flag = |name| module.flag(name).and_then(|value| value.as_int());
        if flag("Debug Info Version") != Some(METADATA_VERSION) {
            return Ok(None);
        }
        let version = if flag("Dwarf Version") >= Some(5) { 5 } else { 4 };
        let mut info = DebugInfo {
            module,
            format: Format { version, split_file },
            units: Vec::new(),
            main_files: Vec::new(),
            unit_numbers: Map::default(),
            functions: Mutex::default(),
        };
        for &md in module.named("llvm.dbg.cu") {
            let unit = module.node(md)?;
            if let Some(file) = unit.node(Field::File)
                && unit.int(Field::EmissionKind) != 0
                && info.unit_numbers.try_insert(md, info.units.len() as u32).is_ok()
            {
                info.main_files.push(source_file(module, file)?);
                info.units.push(unit);
            }
        }
        Ok((!info.units.is_empty()).then_some(info))
    }

    /// Asks for the line tables, before any function is appended.
    pub fn begin(&self, output: &mut Output) {
        output.begin_line_tables(self.format.version, &self.main_files);
    }

    /// Writes all but the line tables, once every function has been appended. The `.dwo` sections go
    /// in `split_fragment`, if there is one. `is_defined` tells the variables that the output has.
    pub fn write<'f>(
        &self,
        output: &mut Output,
        fragment: &mut Fragment<'f>,
        split_fragment: Option<&mut Fragment<'f>>,
        is_defined: fn(&Global) -> bool,
    ) -> Result<()> {
        let mut functions =
            std::mem::take(&mut *self.functions.lock().expect("pushing does not panic"));
        // A function that was compiled twice keeps its last record.
        functions.reverse();
        functions.sort_by_key(|function| function.fragment);
        functions.dedup_by_key(|function| function.fragment);
        let lists = Lists::new(self.format, self.units.len(), fragment);
        let mut entries = Entries::new(self, output, fragment, lists, &functions);
        entries.describe_globals(is_defined)?;
        functions.into_iter().try_for_each(|function| entries.describe_function(function))?;
        entries.describe_retained()?;
        let (tree, lists) = entries.finish();
        sections::write(self, tree, lists, output, fragment, split_fragment);
        Ok(())
    }
}

fn source_file(module: &Module, file: Md) -> Result<Arc<SourceFile>> {
    let node = module.node(file)?;
    let directory = node.string(Field::Directory).to_vec();
    Ok(Arc::new(SourceFile { directory, name: node.string(Field::Filename).to_vec() }))
}

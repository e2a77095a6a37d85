//! Reads textual IR and bitcode into `faro-ir`'s modules.
//!
//! This crate is internal to faro; its interface may change in any release.
//!
//! [`Reader::new`] reads the top-level entities and notes where each body and metadata node lies.
//! After that nothing changes, so any thread may read any body.

mod bitcode;
mod calls;
mod dwarf_names;
mod text;

use faro_ir::{Body, Error, Function, GlobalId, Module, Pool, Result, Verifier};
use faro_ir::{bail, limits, refuse, verify_module};

/// Until a body ends, `Value::Argument(FORWARD + n)` stands for its `n`th use of a later value.
const FORWARD: u32 = 1 << 31;

/// A module whose top-level entities have been read and verified. Threads share it.
pub struct Reader<'s> {
    module: Module<'s>,
    intrinsics: calls::Declared,
    format: Format<'s>,
}

enum Format<'s> {
    Text(text::Text<'s>),
    Bitcode(bitcode::Bitcode<'s>),
}

/// The memory that one thread reads bodies into, one after another.
#[derive(Default)]
pub struct Buffers {
    body: Body,
    overlay: Pool,
    verifier: Verifier,
    arguments: calls::Arguments,
    locals: text::Locals,
    bitcode: bitcode::Scratch,
}

impl<'s> Reader<'s> {
    /// Reads everything but the bodies of functions. Bitcode is told by its magic number.
    pub fn new(source: &'s [u8]) -> Result<Reader<'s>> {
        Reader::read_module(source).map_err(Error::or_invalid)
    }

    fn read_module(source: &'s [u8]) -> Result<Reader<'s>> {
        if source.len() > limits::INPUT_BYTES {
            refuse!("the input is past the limit of 2 GiB");
        }
        let mut module = Module::default();
        let format = match source {
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => {
                bail!("the input is UTF-16; save it as UTF-8")
            }
            [0x7f, b'E', b'L', b'F', ..] => bail!("the input is an ELF file, not LLVM IR"),
            _ => match bitcode::recognize(source) {
                Some(bitcode) => Format::Bitcode(bitcode::Bitcode::read(bitcode, &mut module)?),
                None => Format::Text(text::Text::read(source, &mut module)?),
            },
        };
        for global in &mut module.globals {
            global.dso_local |= global.linkage.is_local()
                || global.visibility != faro_ir::Visibility::Default
                    && global.linkage != faro_ir::Linkage::ExternWeak;
        }
        renumber_comdats(&mut module);
        let intrinsics = calls::Declared::new(&mut module);
        let reader = Reader { module, intrinsics, format };
        verify_module(&reader.module).map_err(|error| with_caveat(error, reader.caveat()))?;
        Ok(reader)
    }

    /// The top-level entities.
    pub fn module(&self) -> &Module<'s> {
        &self.module
    }

    /// The same, to change how its globals link.
    pub fn module_mut(&mut self) -> &mut Module<'s> {
        &mut self.module
    }

    /// A warning, if the input is bitcode from a release of LLVM that faro does not support.
    /// Most such files read all the same, and an error in any other carries the same words.
    pub fn caveat(&self) -> Option<String> {
        match &self.format {
            Format::Text(_) => None,
            Format::Bitcode(bitcode) => bitcode.producer.caveat(),
        }
    }

    /// Reads and verifies the body of one of [`Module::definitions`].
    pub fn function<'a>(&'a self, id: GlobalId, buffers: &'a mut Buffers) -> Result<Function<'a>> {
        let name = &self.module.global(id).name;
        self.read_function(id, buffers)
            .map_err(|error| with_caveat(error.or_invalid(), self.caveat()).in_function(name))
    }

    /// The function that was just read into `buffers`, with its `alloca`s promoted to values.
    pub fn promote<'a>(&'a self, id: GlobalId, buffers: &'a mut Buffers) -> Result<Function<'a>> {
        let Buffers { body, overlay, verifier, .. } = buffers;
        faro_ir::promote(&self.module, id, body, overlay, verifier)?;
        Function::new(&self.module, id, body, overlay)
    }

    fn read_function<'a>(&'a self, id: GlobalId, buffers: &'a mut Buffers) -> Result<Function<'a>> {
        buffers.body.clear(&mut buffers.overlay);
        buffers.arguments.clear();
        match &self.format {
            Format::Text(text) => text.read_body(self, id, buffers)?,
            Format::Bitcode(bitcode) => bitcode.read_body(self, id, buffers)?,
        }
        let function = Function::new(&self.module, id, &buffers.body, &buffers.overlay)?;
        buffers.verifier.verify(&function)?;
        Ok(function)
    }

    /// The whole module as textual IR.
    pub fn print(&self) -> Result<String> {
        let (mut printer, mut buffers) = (faro_ir::Printer::new(&self.module), Buffers::default());
        for id in self.module.definitions() {
            printer.function(&self.function(id, &mut buffers)?);
        }
        printer.finish()
    }
}

fn with_caveat(error: Error, caveat: Option<String>) -> Error {
    match caveat {
        Some(caveat) => error.with_note(&caveat),
        None => error,
    }
}

/// Keeps the comdats that are used, in order of first use: the two formats list them differently.
fn renumber_comdats(module: &mut Module) {
    let listed = std::mem::take(&mut module.comdats);
    let mut new_ids = vec![None; listed.len()];
    for id in module.globals.iter_mut().filter_map(|global| global.comdat.as_mut()) {
        *id = *new_ids[id.index()].get_or_insert_with(|| {
            module.comdats.push(listed[id.index()].clone());
            faro_ir::ComdatId(module.comdats.len() as u32 - 1)
        });
    }
}

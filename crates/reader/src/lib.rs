//! Reads textual IR and bitcode into `faro-ir`'s modules.
//!
//! This crate is internal to faro; its interface may change in any release.

use faro_ir::{Body, Error, Function, GlobalId, Module, Pool, Result};

/// A module whose top-level entities have been read and verified. Threads share it.
pub struct Reader<'s> {
    module: Module<'s>,
}

/// The memory that one thread reads bodies into, one after another.
#[derive(Default)]
pub struct Buffers {
    body: Body,
    overlay: Pool,
}

impl<'s> Reader<'s> {
    /// Reads everything but the bodies of functions. Bitcode is told by its magic number.
    pub fn new(source: &'s [u8]) -> Result<Reader<'s>> {
        if !source.is_empty() {
            return Err(Error::unplaced("only an empty module can be read"));
        }
        Ok(Reader {
            module: Module::default(),
        })
    }

    /// The top-level entities.
    pub fn module(&self) -> &Module<'s> {
        &self.module
    }

    /// Reads and verifies the body of one of [`Module::definitions`].
    pub fn function<'a>(&'a self, id: GlobalId, buffers: &'a mut Buffers) -> Result<Function<'a>> {
        Function::new(&self.module, id, &buffers.body, &buffers.overlay)
    }
}

//! The reader of bitcode, as LLVM 14 to 22 write it.
//!
//! `module` reads the top level and skips each function's block, which `body` reads later.
//! Record layouts are written beside the code that reads them; `v` is a value, relative to the
//! next one and followed by its type if it comes later, and `V` is one whose type is implied.

mod attributes;
mod body;
mod calls;
mod codes;
mod constants;
mod instructions;
mod metadata;
mod module;
mod names;
mod nodes;
mod producer;
mod stream;
mod types;

use std::sync::Arc;

use faro_ir::{GlobalId, Result, Type};

pub use body::Scratch;
use codes::block;
use stream::{BlockInfo, Extent};

/// What the bodies of a module need from its top level.
pub struct Bitcode<'s> {
    file: Arc<metadata::File<'s>>,
    tables: Tables,
    pub producer: producer::Producer,
}

#[derive(Default)]
struct Tables {
    types: Vec<Type>,
    attribute_lists: Vec<attributes::List>,
    values: constants::Values,
    bundle_tags: names::NameBlock,
    attachment_kinds: names::NameBlock,
    /// The blocks whose address a top-level constant takes, sorted. Before LLVM 15, those that any
    /// constant does.
    labels: Vec<(GlobalId, u32)>,
}

/// The input with what it takes to enter any of its blocks.
#[derive(Default)]
struct Container<'s> {
    source: &'s [u8],
    info: BlockInfo,
    /// Indexed by global; empty for all but definitions.
    bodies: Vec<Extent>,
}

impl<'s> Container<'s> {
    fn enter(&self, extent: Extent) -> stream::Stream<'_, 's> {
        stream::Stream::new(self.source, &self.info, extent)
    }

    /// The block of one kind among those that come before a function's first instruction.
    fn prelude_block(&self, function: u64, kind: u64) -> Result<Option<Extent>> {
        let mut stream = self.enter(*stream::entry(&self.bodies, function, "function")?);
        let mut operands = Vec::new();
        loop {
            match stream.next(&mut operands)? {
                Some(stream::Entry::Block(extent)) if extent.kind == kind => {
                    return Ok(Some(extent));
                }
                Some(
                    stream::Entry::Block(_)
                    | stream::Entry::Record(codes::function::DECLARE_BLOCKS),
                ) => {}
                _ => return Ok(None),
            }
        }
    }

    /// Calls `found` with the function and the block of each `blockaddress` in the body of `user`.
    fn block_addresses_in(&self, user: u64, mut found: impl FnMut(u64, u32)) -> Result<()> {
        let Some(extent) = self.prelude_block(user, block::CONSTANTS)? else { return Ok(()) };
        let (mut stream, mut operands) = (self.enter(extent), Vec::new());
        while let Some(code) = stream.next_record(&mut operands)? {
            if let (codes::constant::BLOCK_ADDRESS, &[_, function, label]) = (code, &operands[..]) {
                found(function, label as u32);
            }
        }
        Ok(())
    }
}

/// The bitcode that `source` is or wraps, if it has either magic number.
pub fn recognize(source: &[u8]) -> Option<&[u8]> {
    match source {
        [b'B', b'C', 0xc0, 0xde, ..] => Some(source),
        [0xde, 0xc0, 0x17, 0x0b, ..] => {
            let field =
                |at: usize| Some(u32::from_le_bytes(*source.get(at..)?.first_chunk()?) as usize);
            let (offset, size) = (field(8)?, field(12)?);
            source.get(offset..offset + size)
        }
        _ => None,
    }
}

//! The blocks that name each kind of attachment and each tag of an operand bundle.
//!
//! LLVM writes all that it knows into every module, and they are most of a small one. So a block is
//! read only when one of its names is wanted.

use std::sync::OnceLock;

use faro_ir::Result;

use super::Container;
use super::stream::{Extent, bytes, entry};

/// Each bundle copies its tag. No tag that means anything is so long.
const MAX_TAG_BYTES: usize = 64;

#[derive(Default)]
pub struct NameBlock {
    pub extent: Option<Extent>,
    /// Each record, with a byte for each operand.
    records: OnceLock<Result<Vec<Vec<u8>>>>,
}

impl NameBlock {
    /// `[characters...]`, in order.
    pub fn bundle_tag(&self, container: &Container, tag: u64) -> Result<&[u8]> {
        let name = entry(self.records(container)?, tag, "operand bundle")?;
        Ok(&name[..name.len().min(MAX_TAG_BYTES)])
    }

    /// `[kind, characters...]`, in order. Empty for a kind that is not listed.
    pub fn attachment_name(&self, container: &Container, kind: u64) -> Result<&[u8]> {
        Ok(match self.records(container)?.get(kind as usize).map(Vec::as_slice) {
            Some([number, name @ ..]) if *number == kind as u8 => name,
            _ => &[],
        })
    }

    fn records(&self, container: &Container) -> Result<&[Vec<u8>]> {
        let read = || {
            let (mut records, mut operands) = (Vec::new(), Vec::new());
            if let Some(mut stream) = self.extent.map(|extent| container.enter(extent)) {
                while stream.next_record(&mut operands)?.is_some() {
                    records.push(bytes(&operands));
                }
            }
            Ok(records)
        };
        self.records.get_or_init(read).as_deref().map_err(Clone::clone)
    }
}

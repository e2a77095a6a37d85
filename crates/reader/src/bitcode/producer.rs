//! Which release of LLVM wrote a file, and what follows from that.

use std::ops::RangeInclusive;

use faro_ir::Result;

use super::stream::{Extent, bytes};
use super::{Container, block};

/// The releases whose bitcode the reader follows.
const SUPPORTED: RangeInclusive<u32> = 14..=22;

/// What the identification block says. Other writers than LLVM name no release, and ThinLTO's
/// summaries have no such block.
#[derive(Default)]
pub struct Producer {
    /// Such as `14.0.6`.
    version: String,
    major: Option<u32>,
}

impl Producer {
    pub(super) fn read(container: &Container, blocks: &[Extent]) -> Result<Producer> {
        let Some(&extent) = blocks.iter().find(|block| block.kind == block::IDENTIFICATION) else {
            return Ok(Producer::default());
        };
        let mut operands = Vec::new();
        container.enter(extent).next_record(&mut operands)?;
        let name = bytes(&operands);
        let version = name.strip_prefix(b"LLVM").unwrap_or_default().iter();
        let version = version.take_while(|&&byte| byte.is_ascii_digit() || byte == b'.');
        let version: String = version.map(|&byte| char::from(byte)).collect();
        let major = version.split('.').next().and_then(|major| major.parse().ok());
        Ok(Producer { version, major })
    }

    pub fn is_before(&self, release: u32) -> bool {
        self.major.is_some_and(|major| major < release)
    }

    /// What to tell the user of a file from outside the supported releases.
    pub fn caveat(&self) -> Option<String> {
        let (version, oldest, newest) = (&self.version, SUPPORTED.start(), SUPPORTED.end());
        let remedy = match self.major? {
            major if SUPPORTED.contains(&major) => return None,
            major if major < *oldest => "; `opt in.bc -o new.bc` will upgrade it",
            _ => "",
        };
        Some(format!(
            "this bitcode is from LLVM {version}, and faro supports LLVM {oldest} to {newest}{remedy}"
        ))
    }
}

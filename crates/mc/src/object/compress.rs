//! Compresses the sections of debug information, as ELF's `SHF_COMPRESSED` describes.

use object::elf;
use ruzstd::encoding::CompressionLevel;

use super::Piece;
use crate::SectionFlags;

/// zlib's default, from 1 to 9.
const ZLIB_LEVEL: u8 = 6;
/// Zeros take no memory until they are compressed, and assembly can ask for any number.
const MAX_BYTES: u64 = u32::MAX as u64;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Compression {
    Zlib,
    Zstd,
}

impl Compression {
    /// Compresses a finished section, if it is debug information and becomes smaller. Its
    /// relocations stay as they are, since the linker applies them after decompressing.
    pub(super) fn apply(self, piece: &mut Piece) {
        let size = piece.data.len();
        if !piece.section.name.starts_with(b".debug_")
            || piece.section.flags.contains(SectionFlags::ALLOC)
            || size > MAX_BYTES
        {
            return;
        }
        let mut plain = Vec::with_capacity(size as usize);
        piece.data.write_to(&mut plain).expect("writing to memory");
        let (kind, packed) = match self {
            Compression::Zlib => (
                elf::ELFCOMPRESS_ZLIB,
                miniz_oxide::deflate::compress_to_vec_zlib(&plain, ZLIB_LEVEL),
            ),
            Compression::Zstd => (
                elf::ELFCOMPRESS_ZSTD,
                ruzstd::encoding::compress_to_vec(&plain[..], CompressionLevel::Fastest),
            ),
        };
        let header = [kind.0.into(), size, 1 << piece.log2_alignment].map(u64::to_le_bytes);
        let bytes = [header.as_flattened(), &packed].concat();
        if (bytes.len() as u64) < size {
            piece.data = bytes.into();
            piece.section.flags = piece.section.flags | SectionFlags::COMPRESSED;
            piece.log2_alignment = 3;
        }
    }
}

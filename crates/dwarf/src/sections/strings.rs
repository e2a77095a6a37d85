//! `.debug_str`, and the table of offsets into it that split units index.

use std::borrow::Cow;

use faro_mc::{Fragment, Label, Section, SectionFlags};

use super::Format;

fn mergeable(section: Section) -> Section {
    Section { entry_size: 1, ..section.with_flags(SectionFlags::MERGE | SectionFlags::STRINGS) }
}

/// Each string has a label, since the linker moves them as it merges them.
pub fn write_labelled<'a>(strings: impl Iterator<Item = (Label, &'a [u8])>, f: &mut Fragment) {
    f.section(&mergeable(super::section(".debug_str")));
    let mut terminated = Vec::new();
    for (label, text) in strings {
        terminated.clear();
        terminated.extend_from_slice(text);
        terminated.push(0);
        f.define(label);
        f.bytes(&terminated);
    }
}

pub fn write_indexed(strings: &[Cow<[u8]>], format: Format, f: &mut Fragment) {
    let (mut texts, mut offsets) = (Vec::new(), Vec::new());
    if format.version >= 5 {
        offsets.extend((4 + 4 * strings.len() as u32).to_le_bytes());
        offsets.extend([5, 0, 0, 0]);
    }
    for text in strings {
        offsets.extend((texts.len() as u32).to_le_bytes());
        texts.extend_from_slice(text);
        texts.push(0);
    }
    f.section(&mergeable(format.section(".debug_str")));
    f.bytes(&texts);
    f.section(&format.section(".debug_str_offsets"));
    f.bytes(&offsets);
}

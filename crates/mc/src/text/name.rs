//! Names and strings, quoted so that the assembler reads them as data.

use crate::RegName;

fn is_plain(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit() && *first != b'$')
        && name
            .iter()
            .all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$'))
}

/// Writes a symbol's name, in quotes if it needs them.
pub(super) fn write_name(out: &mut Vec<u8>, name: &[u8]) {
    if is_plain(name) {
        return out.extend_from_slice(name);
    }
    out.push(b'"');
    for &byte in name {
        if matches!(byte, b'"' | b'\\') {
            out.push(b'\\');
        }
        out.push(byte);
    }
    out.push(b'"');
}

/// Writes a section's name, which is a string and not a symbol.
pub(super) fn write_section_name(out: &mut Vec<u8>, name: &[u8]) {
    if is_plain(name) { out.extend_from_slice(name) } else { write_string(out, name) }
}

pub(super) fn write_string(out: &mut Vec<u8>, bytes: &[u8]) {
    out.push(b'"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => out.extend(b"\\n"),
            b'\t' => out.extend(b"\\t"),
            b' '..=b'~' => out.push(byte),
            _ => out.extend([b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]),
        }
    }
    out.push(b'"');
}

/// Whether `name` has a character that GNU as looks for in an operand without regard to quotes.
pub(super) fn is_misread_in_operand(name: &[u8]) -> bool {
    name.iter().any(|byte| matches!(byte, b'@' | b',' | b';' | b'"' | b'\\' | b'%'))
}

/// Whether GNU as in Intel syntax may take `name` for something other than a symbol.
pub(super) fn is_special_in_intel(name: &[u8]) -> bool {
    const WORDS: &str = "and axl bxl byte cxl dword dxl eip eiz eq far flat fword ge gt le lt mmword mod ne near \
                         not offset or oword ptr qword riz shl short shr st tbyte word xmmword xor ymmword zmmword";
    const NUMBERED: [&str; 9] = ["bnd", "cr", "db", "dr", "tmm", "tr", "xmm", "ymm", "zmm"];
    if name.len() > "xmmword".len() {
        return !is_plain(name);
    }
    let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let stem = &name[..name.len() - digits];
    !is_plain(name)
        || RegName::from_name(name).is_some()
        || WORDS.split(' ').any(|word| word.as_bytes().eq_ignore_ascii_case(name))
        || NUMBERED.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(stem))
}

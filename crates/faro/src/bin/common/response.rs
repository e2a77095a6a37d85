//! Response files: `@FILE` on a command line stands for the words in that file.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::{fs, io};

const MAX_DEPTH: usize = 100;

/// Replaces each `@FILE` by the file's words. As in GCC and LLVM, it stays a word if there is no
/// such file.
pub fn expand_response_files(
    words: impl IntoIterator<Item = OsString>,
) -> Result<Vec<OsString>, String> {
    let mut expanded = Vec::new();
    words.into_iter().try_for_each(|word| expand(word, &mut Vec::new(), &mut expanded))?;
    Ok(expanded)
}

/// `open` has the files that led to this word.
fn expand(
    word: OsString,
    open: &mut Vec<PathBuf>,
    expanded: &mut Vec<OsString>,
) -> Result<(), String> {
    let Some(name) = word.as_bytes().strip_prefix(b"@") else {
        expanded.push(word);
        return Ok(());
    };
    let path = Path::new(OsStr::from_bytes(name));
    let fault =
        |cause: &str| format!("cannot read the response file `{}`: {cause}", path.display());
    if open.iter().any(|outer| outer == path) || open.len() == MAX_DEPTH {
        return Err(fault("it includes itself, or is nested too deeply"));
    }
    let text = match fs::read(path) {
        Ok(text) => text,
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
            expanded.push(word);
            return Ok(());
        }
        Err(cause) => return Err(fault(&cause.to_string())),
    };
    if text.contains(&0) {
        return Err(fault("it is not text, or is UTF-16; save it as UTF-8"));
    }
    open.push(path.to_owned());
    for inner in split(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text)) {
        expand(inner, open, expanded)?;
    }
    open.pop();
    Ok(())
}

/// Blanks part words. Either kind of quote protects them, and a backslash protects any byte.
fn split(text: &[u8]) -> Vec<OsString> {
    let mut words = Vec::new();
    let (mut word, mut quote) = (None::<Vec<u8>>, None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', _) => word.get_or_insert_default().push(bytes.next().unwrap_or(byte)),
            (b'"' | b'\'', None) => {
                word.get_or_insert_default();
                quote = Some(byte);
            }
            _ if quote == Some(byte) => quote = None,
            (_, None) if byte.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn quotes_and_backslashes() {
        let words = super::split(b" a\\ b \"c 'd'\"e\r\n'' -D'X=\\'' #f\t\\");
        assert_eq!(words, ["a b", "c 'd'e", "", "-DX='", "#f", "\\"]);
    }
}

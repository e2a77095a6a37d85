//! Reads what `clang -###` prints: the commands of a build, among the driver's messages.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

/// The starts of the lines that introduce a plan.
const BANNER: [&str; 7] = [
    "Target: ",
    "Thread model: ",
    "InstalledDir: ",
    "Build config: ",
    "Configuration file: ",
    "System configuration file directory: ",
    " (in-process)",
];

#[derive(Default)]
pub struct Plan {
    /// Each a program and its arguments.
    pub steps: Vec<Vec<OsString>>,
    /// The driver's own warnings and errors.
    pub messages: Vec<u8>,
}

impl Plan {
    pub fn parse(mut listing: &[u8]) -> Plan {
        let mut plan = Plan::default();
        while let Some(line) = listing.split_inclusive(|&byte| byte == b'\n').next() {
            let words: Vec<OsString> = std::iter::from_fn(|| take_word(&mut listing)).collect();
            if !words.is_empty() {
                plan.steps.push(words);
                listing = listing.strip_prefix(b"\n").unwrap_or(listing);
                continue;
            }
            listing = &listing[line.len()..];
            // The version comes just before the target.
            let is_banner = listing.starts_with(BANNER[0].as_bytes())
                || BANNER.iter().any(|start| line.starts_with(start.as_bytes()));
            if !is_banner {
                plan.messages.extend_from_slice(line);
            }
        }
        plan
    }
}

/// A space, then a word in double quotes, in which a backslash protects the next byte.
fn take_word(text: &mut &[u8]) -> Option<OsString> {
    let mut bytes = text.strip_prefix(b" \"")?.iter();
    let mut word = Vec::new();
    loop {
        match *bytes.next()? {
            b'"' => break,
            b'\\' => word.push(*bytes.next()?),
            byte => word.push(byte),
        }
    }
    *text = bytes.as_slice();
    Some(OsString::from_vec(word))
}

#[cfg(test)]
mod tests {
    use super::Plan;

    #[test]
    fn words_stay_data() {
        let plan = Plan::parse(
            b"clang version 22\nTarget: x\nclang: warning: unused\n (in-process)\n \
              \"cc\" \"a \\\"b\\\" \\$c\\\\\" \"two\n \\\"lines\"\n \"ld\"\n",
        );
        assert_eq!(plan.steps, [vec!["cc", "a \"b\" $c\\", "two\n \"lines"], vec!["ld"]]);
        assert_eq!(plan.messages, b"clang: warning: unused\n");
    }
}

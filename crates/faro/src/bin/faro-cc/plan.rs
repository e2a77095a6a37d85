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
    /// All that the driver printed.
    pub listing: Vec<u8>,
    /// Whether the driver refused the command.
    pub has_failed: bool,
}

impl Plan {
    pub fn parse(printed: Vec<u8>) -> Plan {
        let (mut plan, mut listing) = (Plan::default(), &printed[..]);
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
        Plan { listing: printed, ..plan }
    }

    pub fn compiles_for_lto(&self) -> bool {
        self.steps.iter().flatten().any(|word| word.as_encoded_bytes().starts_with(b"-flto="))
    }

    /// Drops the linker's options for LLVM's plugin, which GNU ld refuses if it has none loaded.
    pub fn drop_plugin_options(&mut self) {
        for step in &mut self.steps {
            if step.iter().any(|word| word == "-plugin") {
                continue;
            }
            let mut words = std::mem::take(step).into_iter();
            while let Some(word) = words.next() {
                match word.to_string_lossy().split_once('=') {
                    Some(("-plugin-opt" | "--plugin-opt", _)) => {}
                    None if word == "-plugin-opt" || word == "--plugin-opt" => _ = words.next(),
                    _ => step.push(word),
                }
            }
        }
    }
}

/// The file that a step makes, if a later one could read it.
pub fn output_of(step: &[OsString]) -> Option<&OsString> {
    let output = step.windows(2).rfind(|pair| pair[0] == "-o").map(|pair| &pair[1]);
    output.filter(|&name| name != "-" && name != "/dev/null")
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
              \"cc\" \"a \\\"b\\\" \\$c\\\\\" \"two\n \\\"lines\"\n \"ld\"\n"
                .to_vec(),
        );
        assert_eq!(plan.steps, [vec!["cc", "a \"b\" $c\\", "two\n \"lines"], vec!["ld"]]);
        assert_eq!(plan.messages, b"clang: warning: unused\n");
    }
}

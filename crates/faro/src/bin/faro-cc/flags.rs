//! The verdict on each flag of clang's compile job, from `flags.txt`.

use std::ffi::{OsStr, OsString};
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Verdict {
    Faro,
    Harmless,
    Warning,
    Error,
    FrontEnd,
}

struct Row {
    pattern: &'static str,
    verdict: Verdict,
    /// The flag as users write it, if that differs.
    spelling: Option<&'static str>,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let mut rows = Vec::new();
    for line in include_str!("flags.txt").lines().filter(|line| !line.starts_with('#')) {
        let (line, spelling) = match line.split_once(" | ") {
            Some((line, spelling)) => (line, Some(spelling)),
            None => (line, None),
        };
        let mut words = line.split_ascii_whitespace();
        let verdict = match words.next() {
            None => continue,
            Some("faro") => Verdict::Faro,
            Some("harmless") => Verdict::Harmless,
            Some("warning") => Verdict::Warning,
            Some("error") => Verdict::Error,
            Some("front-end") => Verdict::FrontEnd,
            Some(other) => unreachable!("`{other}` in flags.txt is no verdict"),
        };
        rows.extend(words.map(|pattern| Row { pattern, verdict, spelling }));
    }
    rows
});

/// One flag of a compile job.
pub struct Flag<'a> {
    /// Its index among the job's words.
    pub index: usize,
    pub name: &'a OsStr,
    /// The next word, if that belongs to the flag.
    pub value: Option<&'a OsStr>,
    row: Option<&'static Row>,
}

impl Flag<'_> {
    /// `None` for a flag of another release of clang.
    pub fn verdict(&self) -> Option<Verdict> {
        self.row.map(|row| row.verdict)
    }

    /// The flag as its user wrote it.
    pub fn spelling(&self) -> String {
        match (self.row.and_then(|row| row.spelling), self.value) {
            (Some(spelling), _) => spelling.to_owned(),
            (None, Some(value)) => format!("{} {}", self.name.display(), value.display()),
            (None, None) => self.name.display().to_string(),
        }
    }
}

/// The flags among a job's words.
pub fn parse(words: &[OsString]) -> Vec<Flag<'_>> {
    let mut flags = Vec::new();
    let mut words = words.iter().enumerate();
    while let Some((index, name)) = words.next() {
        let mut key = name.to_string_lossy().into_owned();
        if !key.starts_with('-') || key == "-" {
            continue;
        }
        let value = if takes_value(&key) { words.next().map(|(_, value)| &**value) } else { None };
        if let Some(value) = value {
            // LLVM's own flags may have one dash or two.
            key = format!("{key}:{}", value.display()).replacen("-mllvm:--", "-mllvm:-", 1);
        }
        flags.push(Flag { index, name, value, row: find(&key) });
    }
    flags
}

fn takes_value(name: &str) -> bool {
    let is_with_value =
        |row: &Row| row.pattern.strip_prefix(name).is_some_and(|rest| rest.starts_with(':'));
    name.starts_with("-plugin-arg-") || ROWS.iter().any(is_with_value)
}

fn find(key: &str) -> Option<&'static Row> {
    let matched_length = |row: &Row| match row.pattern.strip_suffix('*') {
        Some(start) => key.starts_with(start).then_some(start.len()),
        None => (key == row.pattern).then_some(usize::MAX),
    };
    let matches = ROWS.iter().filter_map(|row| Some((matched_length(row)?, row)));
    matches.max_by_key(|&(length, _)| length).map(|(_, row)| row)
}

#[cfg(test)]
mod tests {
    use super::{ROWS, Verdict, find, parse, takes_value};

    #[test]
    fn no_flag_has_two_rows() {
        let mut patterns: Vec<&str> = ROWS.iter().map(|row| row.pattern).collect();
        patterns.sort_unstable();
        assert_eq!(patterns.windows(2).find(|pair| pair[0] == pair[1]), None);
    }

    #[test]
    fn a_value_is_never_taken_for_a_flag() {
        let words =
            ["clang", "-MT", "-femulated-tls", "-mllvm", "--trap-unreachable", "-fnew", "-"];
        let words = words.map(Into::into);
        let verdicts: Vec<_> = parse(&words).iter().map(|flag| flag.verdict()).collect();
        assert_eq!(verdicts, [Some(Verdict::FrontEnd), Some(Verdict::Error), None]);
    }

    #[test]
    #[ignore = "needs clang's headers, from libclang-22-dev"]
    fn every_flag_of_clang_has_a_row() {
        let path = "/usr/lib/llvm-22/include/clang/Options/Options.inc";
        let table = std::fs::read_to_string(path).unwrap();
        // OPTION(1, 6697 /* -faddrsig */, faddrsig, Flag, ..., DefaultVis | CC1Option, ...
        let options = table.lines().filter(|line| line.starts_with("OPTION("));
        let mut checked = 0;
        for line in options.filter(|line| line.contains("CC1Option")) {
            let (name, rest) = line.split_once("/* ").unwrap().1.split_once(" */, ").unwrap();
            let kind = rest.split(", ").nth(1).unwrap();
            // Those with a slash are for DirectX.
            if name.starts_with('/') {
                continue;
            }
            assert_eq!(takes_value(name), kind.contains("Separate"), "the value of {name}");
            let key = match kind {
                "Flag" => name.to_owned(),
                "Separate" | "JoinedOrSeparate" => format!("{name}:value"),
                _ => format!("{name}value"),
            };
            assert!(find(&key).is_some(), "{name} has no row");
            checked += 1;
        }
        assert!(checked > 1000);
    }
}

//! Reads a table: one row a line, words separated by blanks, `#` starting a comment.

use std::{fmt::Display, fs, process};

/// A line of a table that has at least one word.
pub struct Row {
    pub words: Vec<String>,
    place: String,
}

impl Row {
    /// Stops the build with a message that points at this row.
    pub fn fail(&self, message: impl Display) -> ! {
        eprintln!("{}: error: {message}", self.place);
        process::exit(1)
    }
}

/// The rows of `tables/{file}`.
pub fn read(file: &str) -> Vec<Row> {
    let path = format!("tables/{file}");
    let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
    let row = |(index, line): (usize, &str)| {
        let content = line.split('#').next()?;
        let words: Vec<_> = content.split_whitespace().map(str::to_owned).collect();
        let place = format!("isa/{path}:{}", index + 1);
        (!words.is_empty()).then_some(Row { words, place })
    };
    text.lines().enumerate().filter_map(row).collect()
}

//! Checks objects against what GNU as makes of the assembly from the same stream, and runs both.

mod forms;
mod programs;

use std::fs::File;
use std::path::Path;
use std::process::Command;

use faro_mc::{Format, Fragment, Header, Output, Symbols, Syntax};

const ATT: Format = Format::Assembly { syntax: Syntax::Att, comments: true };
const INTEL: Format = Format::Assembly { syntax: Syntax::Intel, comments: true };

/// Runs a shell command in `folder`, and returns what it prints. It must succeed without a warning.
fn shell(folder: &Path, command: &str) -> String {
    let output = Command::new("sh").args(["-c", command]).current_dir(folder).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && errors.is_empty(), "{command}: {}\n{errors}", output.status);
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Writes `count` fragments in each format, and returns what `command` prints for each as `out.o`.
fn each_way(
    symbols: &Symbols,
    count: u32,
    write: impl Fn(&mut Fragment, u32),
    files: &[(&str, &str)],
    command: &str,
) -> [String; 3] {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (name, text) in files {
        std::fs::write(folder.join(name), text).unwrap();
    }
    [Format::Object, ATT, INTEL].map(|format| {
        let header = Header { source_name: b"test", producer: "faro", ..Header::default() };
        let (mut output, mut fragment) =
            (Output::new(symbols, format, &header), Fragment::new(symbols, format));
        let file =
            |name: &str| faro_mc::SourceFile { directory: b"/src".into(), name: name.into() };
        if command.contains("decodedline") {
            output.begin_line_tables(5, &[file("a.c").into()]);
        }
        for number in 0..count {
            fragment.begin(number);
            write(&mut fragment, number);
            output.append(fragment.finish().unwrap());
        }
        let name = if format == Format::Object { "out.o" } else { "out.s" };
        output.finish().unwrap().write_to(&mut File::create(folder.join(name)).unwrap()).unwrap();
        if format != Format::Object {
            shell(folder, "as out.s -o out.o");
        }
        shell(folder, command)
    })
}

fn assert_same_lines([object, att, intel]: [String; 3]) {
    for other in [att, intel] {
        let pairs = object.lines().zip(other.lines()).filter(|(ours, theirs)| ours != theirs);
        let differences: Vec<_> =
            pairs.take(20).map(|(ours, theirs)| format!("faro: {ours}\n  as: {theirs}")).collect();
        assert!(differences.is_empty(), "{}", differences.join("\n"));
        assert_eq!(object.lines().count(), other.lines().count());
    }
}

//! Reads and verifies each file that is named, so that the readers can be profiled alone.
//! After `--print`, it prints each module as textual IR.

use std::process::ExitCode;

use faro_reader::{Buffers, Reader};

fn describe(source: &[u8], print: bool) -> faro_ir::Result<String> {
    let (reader, mut buffers) = (Reader::new(source)?, Buffers::default());
    if print {
        return reader.print();
    }
    let counts =
        reader.module().definitions().map(|id| Ok(reader.function(id, &mut buffers)?.inst_count()));
    Ok(format!("{} instructions", counts.sum::<faro_ir::Result<usize>>()?))
}

fn main() -> std::io::Result<ExitCode> {
    let mut paths = std::env::args().skip(1).peekable();
    let print = paths.next_if_eq("--print").is_some();
    let mut status = ExitCode::SUCCESS;
    for path in paths {
        let source = std::fs::read(&path)?;
        match describe(&source, print) {
            Ok(description) => println!("{description}"),
            Err(error) => {
                eprintln!("{}", error.locate(&path, &source));
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

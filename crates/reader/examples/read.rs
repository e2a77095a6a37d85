//! Reads and verifies each file that is named, so that the readers can be profiled alone.

use std::process::ExitCode;

use faro_reader::{Buffers, Reader};

fn count_instructions(source: &[u8]) -> faro_ir::Result<usize> {
    let (reader, mut buffers) = (Reader::new(source)?, Buffers::default());
    let bodies = reader.module().definitions();
    bodies.map(|id| Ok(reader.function(id, &mut buffers)?.inst_count())).sum()
}

fn main() -> std::io::Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    for path in std::env::args().skip(1) {
        let source = std::fs::read(&path)?;
        match count_instructions(&source) {
            Ok(count) => println!("{path}: {count} instructions"),
            Err(error) => {
                eprintln!("{}", error.locate(&path, &source));
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

//! Splits a step of clang's that generates code into clang's part and faro's.

use std::ffi::OsString;
use std::path::PathBuf;

use faro::{FileType, OptLevel, Options, RelocationModel, Syntax};

const NOT_IMPLEMENTED: &str = "faro does not implement it";

/// Flags of `clang -cc1` that change the output but leave no trace in the IR: how each starts, what
/// the user wrote, and why it is refused.
const REFUSED: [(&str, &str, &str); 11] = [
    ("-flto=", "-flto", "the linker would have LLVM generate the code, not faro"),
    ("-split-dwarf-file", "-gsplit-dwarf", "faro keeps debug information in the object; use -g"),
    ("-femulated-tls", "-femulated-tls", NOT_IMPLEMENTED),
    ("-fno-use-init-array", "-fno-use-init-array", NOT_IMPLEMENTED),
    ("-fno-zero-initialized-in-bss", "-fno-zero-initialized-in-bss", NOT_IMPLEMENTED),
    ("-fbasic-block-", "-fbasic-block-sections", NOT_IMPLEMENTED),
    ("-fsplit-machine-functions", "-fsplit-machine-functions", NOT_IMPLEMENTED),
    ("-fstack-size-section", "-fstack-size-section", NOT_IMPLEMENTED),
    ("-stack-usage-file", "-fstack-usage", NOT_IMPLEMENTED),
    ("-exception-model=sjlj", "-fsjlj-exceptions", NOT_IMPLEMENTED),
    ("-x86-", "-mllvm -x86-...", "it is a flag of LLVM's code generator"),
];

pub struct Generation {
    /// The step, changed to write bitcode to standard output.
    pub front_end: Vec<OsString>,
    pub options: Options,
    pub output: PathBuf,
}

impl Generation {
    /// `None` for a step that generates no code.
    pub fn of(step: &[OsString]) -> Result<Option<Generation>, String> {
        if step.get(1).is_none_or(|mode| mode != "-cc1") {
            return Ok(None);
        }
        let mut front_end = step.to_vec();
        let mut options = Options::default();
        options.opt_level = OptLevel::None;
        let (mut generates, mut output, mut refusal) = (false, PathBuf::from("-"), None);
        let mut words = front_end.iter_mut();
        while let Some(word) = words.next() {
            match word.to_str().unwrap_or("") {
                action @ ("-emit-obj" | "-S") => {
                    options.file_type =
                        if action == "-S" { FileType::Assembly } else { FileType::Object };
                    (generates, *word) = (true, "-emit-llvm-bc".into());
                }
                "-o" => {
                    output = words
                        .next()
                        .map_or(output, |path| std::mem::replace(path, "-".into()).into())
                }
                "-mrelocation-model" => {
                    let is_pic = words.next().is_some_and(|model| model == "pic");
                    options.relocation_model =
                        if is_pic { RelocationModel::Pic } else { RelocationModel::Static };
                }
                // What follows these is a name, whatever it looks like.
                "-D" | "-U" | "-I" | "-include" | "-MT" | "-dependency-file"
                | "-main-file-name" => _ = words.next(),
                "-O0" => options.opt_level = OptLevel::None,
                level if level.starts_with("-O") => options.opt_level = OptLevel::Speed,
                "-ffunction-sections" => options.function_sections = true,
                "-fdata-sections" => options.data_sections = true,
                "-fno-verbose-asm" => options.omit_comments = true,
                "-x86-asm-syntax=intel" => options.syntax = Syntax::Intel,
                "-x86-asm-syntax=att" => options.syntax = Syntax::Att,
                flag => {
                    refusal = refusal.or(REFUSED.iter().position(|row| flag.starts_with(row.0)))
                }
            }
        }
        // Older clangs spell `-S -emit-llvm` with both words.
        generates &= !step.iter().any(|word| word == "-emit-llvm");
        let is_lto = |word: &OsString| word.as_encoded_bytes().starts_with(REFUSED[0].0.as_bytes());
        let writes_lto = step.iter().any(is_lto) && step.iter().any(|word| word == "-emit-llvm-bc");
        if let Some(row) = if writes_lto { Some(0) } else { refusal.filter(|_| generates) } {
            let (_, flag, reason) = REFUSED[row];
            return Err(format!("`{flag}` is not supported: {reason}"));
        }
        options.input_name = step.last().map(|input| input.to_string_lossy().into_owned());
        Ok(generates.then_some(Generation { front_end, options, output }))
    }
}

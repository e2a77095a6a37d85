//! Splits a step of clang's that generates code into clang's part and faro's.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};

use faro::{
    CodeModel, DebugCompression, FileType, OptLevel, Options, RelocationModel, Severity, Syntax,
};

use crate::flags::{self, Flag, Verdict};
use crate::warnings::WarningFlags;
use crate::{FAILED, common, process};

pub struct Generation {
    front_end: Vec<OsString>,
    /// The indices in it of the words that say what to write, and where.
    action: usize,
    destination: Option<usize>,
    options: Options,
    output: PathBuf,
    split_dwarf_output: PathBuf,
    stack_usage_output: PathBuf,
    /// About the flags that faro goes without.
    pub warnings: Vec<String>,
    /// About those that it cannot go without.
    pub errors: Vec<String>,
    working_directory: PathBuf,
}

impl Generation {
    /// `None` for a step that generates no code.
    pub fn of(step: &[OsString]) -> Option<Generation> {
        if step.get(1).is_none_or(|mode| mode != "-cc1") {
            return None;
        }
        let flags = flags::parse(step);
        let has = |name: &str| flags.iter().any(|flag| flag.name == name);
        // Older clangs spell `-S -emit-llvm` with both words.
        if !(has("-emit-obj") || has("-S")) || has("-emit-llvm") {
            return None;
        }
        let mut generation = Generation::with_defaults(step);
        for flag in &flags {
            generation.judge(flag);
        }
        generation.apply_warning_flags(&WarningFlags::new(&flags));
        generation.output = generation.in_working_directory(&generation.output);
        Some(generation)
    }

    /// Runs both parts, and returns the exit status.
    ///
    /// To write bitcode, clang assembles the module's assembly for a table of its symbols, and does
    /// so without the dialect and the folders of the flags. Where that fails, it writes text instead.
    pub fn run(&self, program: &str, scratch: Option<&Path>) -> Result<u8, String> {
        let input = self.front_end.last().map(Path::new);
        if input.is_some_and(|input| input != "-" && self.in_working_directory(input).is_file()) {
            let bitcode = self.run_front_end("-emit-llvm-bc", scratch)?;
            let blames_assembly =
                || String::from_utf8_lossy(&bitcode.stderr).contains("<inline asm>:");
            if bitcode.status.success() || !blames_assembly() {
                return self.run_back_end(program, &bitcode, &self.options);
            }
        }
        // An input that cannot be read twice comes here at once.
        let mut options = self.options.clone();
        options.input_name = options.input_name.map(|name| format!("<IR of {name}>"));
        self.run_back_end(program, &self.run_front_end("-emit-llvm", scratch)?, &options)
    }

    /// The IR comes back in place of standard output. If it can, it goes by a file, since flags such
    /// as `-MF -` have clang print other things there.
    fn run_front_end(&self, action: &str, scratch: Option<&Path>) -> Result<Output, String> {
        let mut words = self.front_end.clone();
        words[self.action] = action.into();
        let file = self.destination.and(scratch).map(|folder| folder.join("module"));
        if let Some(index) = self.destination {
            words[index] = file.clone().map_or("-".into(), OsString::from);
        }
        let stdout = || if file.is_some() { Stdio::inherit() } else { Stdio::piped() };
        let mut output =
            process::run(&words, |command| _ = command.stdout(stdout()).stderr(Stdio::piped()))?;
        if let Some(file) = file.filter(|file| file.exists()) {
            output.stdout = fs::read(&file)
                .and_then(|ir| fs::remove_file(&file).map(|()| ir))
                .map_err(|cause| format!("cannot read `{}`: {cause}", file.display()))?;
        }
        Ok(output)
    }

    fn run_back_end(&self, program: &str, ir: &Output, options: &Options) -> Result<u8, String> {
        _ = io::stderr().write_all(&ir.stderr);
        let status = process::status(&self.front_end, ir)?;
        // A flag such as `-Xclang -ast-dump` asks for no code after all.
        if status != 0 || ir.stdout.is_empty() {
            return Ok(status);
        }
        let Some(compiled) = common::compile(program, &ir.stdout, options) else {
            return Ok(FAILED);
        };
        if let Some(split) = compiled.split_dwarf() {
            common::write_output(&self.in_working_directory(&self.split_dwarf_output), split)?;
        }
        if options.stack_usage {
            let path = self.in_working_directory(&self.stack_usage_output);
            fs::write(&path, compiled.stack_usage())
                .map_err(|cause| format!("cannot write `{}`: {cause}", path.display()))?;
        }
        common::write_output(&self.output, &compiled)?;
        Ok(0)
    }

    /// What a job without flags does, which is not what llc does.
    fn with_defaults(step: &[OsString]) -> Generation {
        let mut options = Options::default();
        options.opt_level = OptLevel::None;
        options.relocation_model = RelocationModel::Pic;
        // The last job of `-fembed-bitcode` names no processor.
        options.cpu = Some("x86-64-v3".to_owned());
        options.input_name = step.last().map(|input| input.to_string_lossy().into_owned());
        // The command names x86-64-v3 by default, so the baseline is there only if asked for.
        options.warnings.baseline_processor = Severity::Warning;
        Generation {
            front_end: step.to_vec(),
            action: 0,
            destination: None,
            options,
            output: "-".into(),
            split_dwarf_output: PathBuf::new(),
            stack_usage_output: PathBuf::new(),
            warnings: Vec::new(),
            errors: Vec::new(),
            working_directory: PathBuf::new(),
        }
    }

    fn judge(&mut self, flag: &Flag) {
        let verdict = match flag.verdict() {
            Some(Verdict::Faro) => self.carry_out(flag).map_or(Verdict::Error, |()| Verdict::Faro),
            Some(verdict) => verdict,
            None => Verdict::Warning,
        };
        match verdict {
            Verdict::Faro | Verdict::Harmless | Verdict::FrontEnd => {}
            Verdict::Warning => self.go_without(flag),
            Verdict::Error => self.errors.push(format!("`{}` is not supported", flag.spelling())),
        }
    }

    fn go_without(&mut self, flag: &Flag) {
        self.warnings.push(format!("faro's code generator ignores `{}`", flag.spelling()));
    }

    /// `None` if the flag has a value that faro does not know.
    fn carry_out(&mut self, flag: &Flag) -> Option<()> {
        let options = &mut self.options;
        if let Some(folder) = include_folder(flag) {
            options.include_folders.push(folder.into());
            return Some(());
        }
        let name = flag.name.to_string_lossy();
        let (name, text) = match flag.value {
            Some(value) => (&*name, value.to_str().unwrap_or_default()),
            None => name.split_once('=').unwrap_or((&name, "")),
        };
        match (name, text) {
            ("-emit-obj" | "-S", _) => {
                options.file_type =
                    if name == "-S" { FileType::Assembly } else { FileType::Object };
                self.action = flag.index;
            }
            ("-o", _) => {
                self.output = flag.value?.into();
                self.destination = Some(flag.index + 1);
            }
            ("-working-directory", _) => self.working_directory = flag.value?.into(),
            ("-O0", _) => options.opt_level = OptLevel::None,
            _ if name.starts_with("-O") => options.opt_level = OptLevel::Speed,

            ("-mrelocation-model", "pic") => options.relocation_model = RelocationModel::Pic,
            ("-mrelocation-model", "static" | "dynamic-no-pic") => {
                options.relocation_model = RelocationModel::Static
            }
            ("-mcmodel", "small" | "default") => options.code_model = CodeModel::Small,
            ("-mcmodel", "medium") => options.code_model = CodeModel::Medium,
            ("-mlarge-data-threshold", _) => {
                options.large_data_threshold = Some(text.parse().ok()?)
            }
            // The functions of IR that is given as input may name no processor.
            ("-target-cpu", _) => options.cpu = Some(text.to_owned()),
            ("-target-feature", _) => options.default_features.push(text.to_owned()),

            ("-enable-tlsdesc", _) => options.tls_descriptors = true,
            ("-falign-loops", _) => options.loop_alignment = Some(text.parse().ok()?),
            ("-ffunction-sections", _) => options.function_sections = true,
            ("-fdata-sections", _) => options.data_sections = true,
            ("-fno-zero-initialized-in-bss", _) => options.avoid_bss = true,
            ("-faddrsig", _) => options.address_significance = true,
            ("-fstack-size-section", _) => options.stack_size_section = true,
            ("-stack-usage-file", _) => {
                options.stack_usage = true;
                self.stack_usage_output = flag.value?.into();
            }
            ("-Qn", _) => options.omit_producer = true,
            ("-fno-verbose-asm", _) => options.omit_comments = true,
            ("-mllvm", _) => match text.trim_start_matches('-') {
                "x86-asm-syntax=intel" => options.syntax = Syntax::Intel,
                "x86-asm-syntax=att" => options.syntax = Syntax::Att,
                _ => return None,
            },

            ("-split-dwarf-file", _) => options.split_dwarf_file = Some(flag.value?.into()),
            ("-split-dwarf-output", _) => {
                options.extract_split_dwarf = true;
                self.split_dwarf_output = flag.value?.into();
            }
            ("-compress-debug-sections" | "--compress-debug-sections", _) => {
                options.debug_compression = match text {
                    "none" => None,
                    "" | "zlib" => Some(DebugCompression::Zlib),
                    "zstd" => Some(DebugCompression::Zstd),
                    _ => return None,
                }
            }
            // It only makes jumps longer, and older clangs pass it unasked at -O0.
            ("-mrelax-all", _) if options.opt_level == OptLevel::None => {}
            ("-mrelax-all", _) => self.go_without(flag),
            // `WarningFlags` reads these.
            _ if name == "-w" || name.starts_with("-W") => {}
            _ => return None,
        }
        Some(())
    }

    fn apply_warning_flags(&mut self, flags: &WarningFlags) {
        self.options.warnings.forbidden_calls = flags.severity("attribute-warning");
        self.options.warnings.large_frames = flags.severity("frame-larger-than");
        if flags.is_silent() {
            self.warnings.clear();
        }
    }

    fn in_working_directory(&self, path: &Path) -> PathBuf {
        if path == "-" { path.to_owned() } else { self.working_directory.join(path) }
    }
}

/// The folder of a flag that clang's assembler also searches.
fn include_folder<'a>(flag: &Flag<'a>) -> Option<&'a OsStr> {
    let starts = ["-I", "-iquote", "-isystem"];
    let joined =
        starts.iter().find_map(|start| flag.name.as_bytes().strip_prefix(start.as_bytes()))?;
    Some(flag.value.unwrap_or(OsStr::from_bytes(joined)))
}

//! llc's command line.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{ArgAction, CommandFactory, Parser, ValueEnum};

/// Compiles LLVM IR (.ll or .bc) to x86-64-v3 assembly or an ELF object, as llc does.
#[derive(Parser)]
#[command(
    name = "faro",
    version,
    args_override_self = true,
    after_help = "One dash serves as well as two: -filetype=obj."
)]
pub struct Arguments {
    /// The input [default: standard input]
    pub input: Option<PathBuf>,
    /// The output, or - [default: INPUT with .s or .o]
    #[arg(short, alias = "o", value_name = "FILE", allow_hyphen_values = true)]
    pub output: Option<PathBuf>,
    /// 0, or 1 to 3, which are alike
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 2, value_parser = clap::value_parser!(u8).range(..=3))]
    level: u8,
    /// The most threads to use [default: by input size]
    #[arg(short = 'j', value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// asm (the default), obj or null
    #[arg(
        long,
        value_name = "TYPE",
        default_value = "asm",
        hide_possible_values = true,
        hide_default_value = true
    )]
    pub filetype: FileType,
    /// static (the default) or pic
    #[arg(long, value_name = "MODEL", hide_possible_values = true)]
    relocation_model: Option<RelocationModel>,
    /// small (the default) or medium
    #[arg(long, value_name = "MODEL", hide_possible_values = true)]
    code_model: Option<CodeModel>,
    /// An x86_64 Linux triple, in place of the module's
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// The processor to tune for, or native
    #[arg(long, value_name = "CPU")]
    mcpu: Option<String>,
    /// Features, such as +avx2,+aes
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// none (the default), non-leaf or all
    #[arg(long, value_name = "WHEN", hide_possible_values = true)]
    frame_pointer: Option<FramePointer>,
    /// When to fuse a * b + c: on (the default), off or fast
    #[arg(long, value_name = "WHEN", hide_possible_values = true)]
    fp_contract: Option<Contraction>,
    /// Reach thread-local variables through descriptors
    #[arg(long, hide = true)]
    enable_tlsdesc: bool,
    /// Align hot loops to this power of two
    #[arg(long, hide = true, value_name = "BYTES")]
    align_loops: Option<u32>,
    /// A section for each function
    #[arg(long)]
    function_sections: bool,
    /// A section for each variable
    #[arg(long)]
    data_sections: bool,
    /// att (the default) or intel
    #[arg(long, value_name = "NAME", hide_possible_values = true)]
    x86_asm_syntax: Option<Syntax>,
    /// Split debug information, for a .dwo of this name
    #[arg(long, value_name = "NAME")]
    split_dwarf_file: Option<PathBuf>,
    /// Write that .dwo file here
    #[arg(long, value_name = "FILE")]
    pub split_dwarf_output: Option<PathBuf>,
    /// none (the default), zlib or zstd
    #[arg(long, value_name = "HOW", hide_possible_values = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "zlib")]
    compress_debug_sections: Option<Compression>,
    /// Print each function after these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    print_after: Vec<String>,
    /// Print each function after every pass
    #[arg(long)]
    print_after_all: bool,
    /// Print each DAG after a pass, for Graphviz
    #[arg(long, value_name = "PASS")]
    dump_dag: Option<String>,
    /// Print how each shuffle is done, and its cost
    #[arg(long)]
    explain_shuffles: bool,
    /// Print only these functions
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    filter_print_funcs: Vec<String>,
    /// Print the time spent in each pass
    #[arg(long)]
    time_passes: bool,
    /// Check each function after every pass
    #[arg(long)]
    verify_machineinstrs: bool,
    /// Do not run these optional passes
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    disable_pass: Vec<String>,
    #[command(flatten)]
    pub jit: JitFlags,

    // Rare flags, which the manual lists.
    #[arg(short = 'I', hide = true)]
    include_folders: Vec<PathBuf>,
    #[arg(long, hide = true)]
    addrsig: bool,
    #[arg(long, hide = true)]
    large_data_threshold: Option<u64>,
    #[arg(long, hide = true)]
    nozero_initialized_in_bss: bool,
    #[arg(long, hide = true)]
    stack_size_section: bool,

    // Flags that have only one useful value, or that cannot change the code.
    #[arg(long, hide = true, value_parser = ["x86-64", "x86_64"])]
    march: Option<String>,
    #[arg(long, hide = true, value_parser = ["dwarf", "default"])]
    exception_model: Option<String>,
    #[arg(long, hide = true, value_parser = ["ir"], short = 'x')]
    language: Option<String>,
    #[arg(long, hide = true)]
    asm_verbose: Option<bool>,
    #[arg(long, hide = true, alias = "opaque-pointers")]
    disable_verify: bool,
}

#[derive(clap::Args)]
pub struct JitFlags {
    /// Run INPUT's main with the words that follow INPUT
    #[arg(long, conflicts_with = "output")]
    pub run: bool,
    /// With --run: a shared library to load first
    #[arg(long, value_name = "LIBRARY", requires = "run", alias = "dlopen")]
    pub load: Vec<OsString>,
    /// With --run: name the functions for perf
    #[arg(long, requires = "run")]
    pub perf_map: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum FileType {
    Asm,
    Obj,
    Null,
}

#[derive(Clone, Copy, ValueEnum)]
enum RelocationModel {
    #[value(alias = "dynamic-no-pic")]
    Static,
    Pic,
}

#[derive(Clone, Copy, ValueEnum)]
enum CodeModel {
    Small,
    Medium,
}

#[derive(Clone, Copy, ValueEnum)]
enum FramePointer {
    None,
    NonLeaf,
    #[value(alias = "reserved")]
    All,
}

#[derive(Clone, Copy, ValueEnum)]
enum Contraction {
    Off,
    On,
    Fast,
}

#[derive(Clone, Copy, ValueEnum)]
enum Syntax {
    Att,
    Intel,
}

#[derive(Clone, Copy, ValueEnum)]
enum Compression {
    None,
    Zlib,
    Zstd,
}

impl Arguments {
    pub fn read(words: impl Iterator<Item = OsString>) -> Result<Arguments, clap::Error> {
        // As in llc, a switch may be given a value: `-function-sections=false`.
        let command = Arguments::command().mut_args(|flag| {
            let is_switch =
                matches!(flag.get_action(), ArgAction::SetTrue) || flag.get_id() == "asm_verbose";
            if !is_switch {
                return flag;
            }
            let flag = flag.num_args(0..=1).require_equals(true).default_missing_value("true");
            flag.hide_default_value(true)
                .value_name("BOOL")
                .value_parser(BoolishValueParser::new())
                .hide_possible_values(true)
        });
        let matches = command.try_get_matches_from(with_two_dashes(words))?;
        clap::FromArgMatches::from_arg_matches(&matches)
    }

    pub fn options(&self) -> faro::Options {
        let mut options = faro::Options::default();
        if self.level == 0 {
            options.opt_level = faro::OptLevel::None;
        }
        if self.filetype != FileType::Asm {
            options.file_type = faro::FileType::Object;
        }
        if let Some(RelocationModel::Pic) = self.relocation_model {
            options.relocation_model = faro::RelocationModel::Pic;
        }
        if let Some(CodeModel::Medium) = self.code_model {
            options.code_model = faro::CodeModel::Medium;
        }
        if let Some(Syntax::Intel) = self.x86_asm_syntax {
            options.syntax = faro::Syntax::Intel;
        }
        options.frame_pointer = match self.frame_pointer {
            None | Some(FramePointer::None) => faro::FramePointer::None,
            Some(FramePointer::NonLeaf) => faro::FramePointer::NonLeaf,
            Some(FramePointer::All) => faro::FramePointer::All,
        };
        options.contraction = match self.fp_contract {
            Some(Contraction::Off) => faro::Contraction::Off,
            None | Some(Contraction::On) => faro::Contraction::On,
            Some(Contraction::Fast) => faro::Contraction::Fast,
        };
        options.tls_descriptors = self.enable_tlsdesc;
        options.loop_alignment = self.align_loops.filter(|&bytes| bytes != 0);
        options.triple = self.mtriple.clone();
        options.cpu = self.mcpu.clone();
        options.features = self.mattr.clone();
        options.function_sections = self.function_sections;
        options.data_sections = self.data_sections;
        options.omit_comments = self.asm_verbose == Some(false);
        options.include_folders = self.include_folders.clone();
        options.address_significance = self.addrsig;
        options.large_data_threshold = self.large_data_threshold;
        options.stack_size_section = self.stack_size_section;
        options.avoid_bss = self.nozero_initialized_in_bss;
        options.split_dwarf_file = self.split_dwarf_file.clone();
        options.extract_split_dwarf = self.split_dwarf_output.is_some();
        options.debug_compression = match self.compress_debug_sections {
            None | Some(Compression::None) => None,
            Some(Compression::Zlib) => Some(faro::DebugCompression::Zlib),
            Some(Compression::Zstd) => Some(faro::DebugCompression::Zstd),
        };
        options.threads = self.threads;
        options.inspect.print_after = self.print_after.clone();
        options.inspect.print_after_all = self.print_after_all;
        options.inspect.dump_dag = self.dump_dag.clone();
        options.inspect.explain_shuffles = self.explain_shuffles;
        options.inspect.functions = self.filter_print_funcs.clone();
        options.inspect.time_passes = self.time_passes;
        options.verify = self.verify_machineinstrs;
        options.disabled_passes = self.disable_pass.clone();
        options
    }
}

/// Respells llc's `-filetype=obj` as `--filetype=obj`. `-O2`, `-j4` and `-o=x` stay short flags.
fn with_two_dashes(words: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    let (mut is_value, mut are_all_values) = (false, false);
    words.map(move |word| {
        let bytes = word.as_encoded_bytes();
        let is_flag = !is_value && !are_all_values;
        is_value = is_flag && matches!(bytes, b"-o" | b"--o" | b"-mattr" | b"--mattr" | b"-I");
        are_all_values |= is_flag && bytes == b"--";
        if !is_flag
            || !matches!(
                bytes,
                [b'-', b'a'..=b'z', b'a'..=b'z' | b'-', ..] | [b'-', b'x', b'8', ..]
            )
        {
            return word;
        }
        let mut long = OsString::from("-");
        long.push(word);
        long
    })
}

//! What a caller may ask for.

use std::num::NonZeroUsize;
use std::path::PathBuf;

/// How to compile. Start from [`Options::default`], which matches `llc` without flags.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The input's name, for messages.
    pub input_name: Option<String>,
    /// Assembly or an object.
    pub file_type: FileType,
    /// How hard to work on the code.
    pub opt_level: OptLevel,
    /// Whether the code may be loaded at any address.
    pub relocation_model: RelocationModel,
    /// How large the program may be. A module may ask for more by its own flag.
    pub code_model: CodeModel,
    /// In the medium code model, the size above which a variable is large, if the module does not say.
    pub large_data_threshold: Option<u64>,
    /// Overrides the module's triple. Either must name x86-64 and ELF.
    pub triple: Option<String>,
    /// LLVM's name of a processor, or `native`, for functions that name none.
    pub cpu: Option<String>,
    /// Features such as `+avx2` or `-avx512f`, applied after each function's own.
    pub features: Vec<String>,
    /// Features for the functions that name none.
    pub default_features: Vec<String>,
    /// When a multiplication and an addition may round only once.
    pub contraction: Contraction,
    /// For functions that do not say.
    pub frame_pointer: FramePointer,
    /// Reaches dynamic thread-local variables through descriptors, as `-mtls-dialect=gnu2` asks.
    pub tls_descriptors: bool,
    /// Aligns hot loops to this many bytes, a power of two up to 65536, in place of faro's own choice.
    pub loop_alignment: Option<u32>,
    /// Gives each function a section of its own.
    pub function_sections: bool,
    /// Gives each variable a section of its own.
    pub data_sections: bool,
    /// Stores variables that are zero in the file, like any others.
    pub avoid_bss: bool,
    /// Lists in an object the symbols whose addresses matter, as a linker's `--icf=safe` needs.
    pub address_significance: bool,
    /// Fills [`Output::stack_usage`](crate::Output::stack_usage).
    pub stack_usage: bool,
    /// Lists the size of each fixed frame in the section `.stack_sizes`.
    pub stack_size_section: bool,
    /// Leaves faro's name out of `.comment`.
    pub omit_producer: bool,
    /// Where assembly's `.incbin` and `.include` look, after the current folder.
    pub include_folders: Vec<PathBuf>,
    /// The dialect of assembly output, and of the module's own assembly.
    pub syntax: Syntax,
    /// Leaves comments out of assembly output.
    pub omit_comments: bool,
    /// What each kind of warning counts as.
    pub warnings: Warnings,
    /// Puts most debug information in `.dwo` sections, which linkers leave out. The rest tells a
    /// debugger to find them in the file of this name.
    pub split_dwarf_file: Option<PathBuf>,
    /// Moves those sections from an object to [`Output::split_dwarf`](crate::Output::split_dwarf).
    pub extract_split_dwarf: bool,
    /// How to compress an object's debug information.
    pub debug_compression: Option<DebugCompression>,
    /// The most threads to use; with `None`, as many as the input and the cores make worthwhile.
    pub threads: Option<NonZeroUsize>,
    /// What to report on standard error.
    pub inspect: Inspect,
    /// Checks each function after every pass, and reports a fault as an internal error.
    pub verify: bool,
    /// Optional passes that are not to run. Their names may change in any release.
    pub disabled_passes: Vec<String>,
}

/// The kind of output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileType {
    /// Text for the GNU assembler.
    #[default]
    Assembly,
    /// A relocatable ELF file.
    Object,
}

/// How hard to work on the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptLevel {
    /// `-O0`: only the passes that are needed, and the quick register allocator.
    None,
    /// `-O1` to `-O3`: every pass. A function's `optsize` and `optnone` still hold.
    #[default]
    Speed,
}

/// Whether the code may be loaded at any address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RelocationModel {
    /// For an executable that is linked with `-no-pie`.
    #[default]
    Static,
    /// For a position-independent executable or a shared library.
    Pic,
}

/// How large the program may be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CodeModel {
    /// All code and data lie within 2 GiB.
    #[default]
    Small,
    /// Variables larger than 64 KiB may lie anywhere.
    Medium,
}

/// When a multiplication and an addition may be fused. The `contract` flag of the IR always allows it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Contraction {
    /// Only under that flag: `llvm.fmuladd` rounds twice.
    Off,
    /// Also in `llvm.fmuladd`.
    #[default]
    On,
    /// Everywhere.
    Fast,
}

/// Which functions keep a frame pointer in `rbp`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FramePointer {
    /// Only those whose frame needs one.
    #[default]
    None,
    /// Also those that call.
    NonLeaf,
    /// All.
    All,
}

/// A dialect of assembly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// `movl %edi, %eax`
    #[default]
    Att,
    /// `mov eax, edi`
    Intel,
}

impl Syntax {
    pub(crate) fn in_stream(self) -> faro_mc::Syntax {
        match self {
            Syntax::Att => faro_mc::Syntax::Att,
            Syntax::Intel => faro_mc::Syntax::Intel,
        }
    }
}

/// What each kind of warning counts as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warnings {
    /// A call of a function that is marked `dontcall-warn`.
    pub forbidden_calls: Severity,
    /// A stack frame that is larger than the function's `warn-stack-size`.
    pub large_frames: Severity,
    /// A function whose own processor is older than x86-64-v3, and is not the baseline.
    pub old_processors: Severity,
    /// A function whose own processor is the baseline, `x86-64`. By default this is ignored, since
    /// front ends name that one when nobody has asked for any.
    pub baseline_processor: Severity,
}

impl Default for Warnings {
    fn default() -> Self {
        Warnings {
            forbidden_calls: Severity::Warning,
            large_frames: Severity::Warning,
            old_processors: Severity::Warning,
            baseline_processor: Severity::Ignored,
        }
    }
}

/// What becomes of a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// Nothing is said.
    Ignored,
    /// It is among [`Output::warnings`](crate::Output::warnings).
    Warning,
    /// The module does not compile.
    Error,
}

/// A format of compressed ELF sections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DebugCompression {
    /// What `-gz` means.
    Zlib,
    /// Needs binutils 2.40, gdb 13 or LLVM 16.
    Zstd,
}

/// Reports on faro's work, written to standard error. Asking for any makes faro use one thread.
///
/// The names of passes and the reports' formats may change in any release.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inspect {
    /// Prints each function after these passes.
    pub print_after: Vec<String>,
    /// Prints each function after every pass.
    pub print_after_all: bool,
    /// Prints each function's DAG after this pass, in Graphviz's language.
    pub dump_dag: Option<String>,
    /// Prints the instructions chosen for each shuffle, with their cost.
    pub explain_shuffles: bool,
    /// Limits the above to these functions, unless it is empty.
    pub functions: Vec<String>,
    /// Prints the time spent in each pass.
    pub time_passes: bool,
}

//! The verdict on everything that IR can say beside its instructions: each attribute, kind of
//! metadata, named metadata and module flag of LLVM 22.
//!
//! The readers and the checks for refusals go by these tables, and `crates/faro/tests/verdicts.rs`
//! fails if LLVM has a name that they lack. A string that has no row is one that LLVM's x86 code
//! generator does not know either, and so changes nothing.

use Verdict::{Harmless, Implemented, Partial, Refused, RefusedUnless};

/// What faro does about one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Implemented,
    /// Implemented, but for some values or uses, which the code that reads it refuses.
    Partial,
    /// The code is right without it. It is for the optimiser or another target, or it only allows
    /// or tunes something.
    Harmless,
    Refused,
    /// Refused, unless it has one of these values.
    RefusedUnless(&'static [&'static str]),
}

impl Verdict {
    /// Whether the name is refused when it has this value.
    pub fn refuses(self, value: &[u8]) -> bool {
        match self {
            Implemented | Partial | Harmless => false,
            Refused => true,
            RefusedUnless(accepted) => !accepted.iter().any(|text| text.as_bytes() == value),
        }
    }
}

/// The verdicts on one kind of name.
pub struct Table {
    /// Every name that has a row.
    pub names: &'static [&'static [u8]],
    /// The names that bitcode writes as numbers.
    pub codes: &'static [(u64, &'static [u8])],
    find: fn(&[u8]) -> Option<Verdict>,
}

impl Table {
    /// The verdict on a name, if it has a row.
    #[inline]
    pub fn verdict(&self, name: &[u8]) -> Option<Verdict> {
        (self.find)(name)
    }

    /// Whether the name is refused when it has this value.
    #[inline]
    pub fn refuses(&self, name: &[u8], value: &[u8]) -> bool {
        self.verdict(name).is_some_and(|verdict| verdict.refuses(value))
    }

    /// The name that has this number in bitcode.
    pub fn name_of(&self, code: u64) -> Option<&'static [u8]> {
        self.codes.iter().find(|row| row.0 == code).map(|row| row.1)
    }
}

/// A table is a `match`, since the text reader asks about every word that could be an attribute.
macro_rules! tables {
    ($($(#[$doc:meta])* $table:ident {
        $($verdict:expr => [$($name:literal $(= $code:literal)?),* $(,)?],)*
    })*) => {
        $($(#[$doc])*
        pub const $table: Table = Table {
            names: &[$($($name,)*)*],
            codes: &[$($($(($code, $name),)?)*)*],
            find: |name| match name {
                $($($name)|* => Some($verdict),)*
                _ => None,
            },
        };)*
    };
}

tables! {
    /// Attributes that are keywords, on functions, calls, parameters and results.
    KEYWORD_ATTRIBUTES {
        Implemented => [
            b"align" = 1, b"alignstack" = 25, b"builtin" = 35, b"byval" = 3, b"cold" = 36,
            b"elementtype" = 77, b"hot" = 72, b"memory" = 86, b"minsize" = 6, b"naked" = 7,
            b"nest" = 8, b"nobuiltin" = 10, b"noimplicitfloat" = 13, b"nomerge" = 66,
            b"nonlazybind" = 15, b"noredzone" = 16, b"noreturn" = 17, b"nounwind" = 18,
            b"optnone" = 37, b"optsize" = 19, b"readnone" = 20, b"readonly" = 21,
            b"returns_twice" = 23, b"signext" = 24, b"sret" = 29, b"ssp" = 26, b"sspreq" = 27,
            b"sspstrong" = 28, b"strictfp" = 54, b"swiftasync" = 75, b"swifterror" = 47,
            b"swiftself" = 46, b"uwtable" = 33, b"zeroext" = 34,
        ],
        Partial => [b"nocf_check" = 56],
        Refused => [
            b"fn_ret_thunk_extern" = 84, b"inalloca" = 38, b"preallocated" = 65, b"safestack" = 44,
            b"shadowcallstack" = 58, b"speculative_load_hardening" = 59,
        ],
        // Promises about values, memory and control.
        Harmless => [
            b"allocalign" = 80, b"allockind" = 82, b"allocptr" = 81, b"allocsize" = 51,
            b"argmemonly" = 45, b"byref" = 69, b"captures" = 102, b"dead_on_return" = 103,
            b"dead_on_unwind" = 91, b"denormal_fpenv", b"dereferenceable" = 41,
            b"dereferenceable_or_null" = 42, b"immarg" = 60, b"inaccessiblemem_or_argmemonly" = 50,
            b"inaccessiblememonly" = 49, b"initializes" = 94, b"mustprogress" = 70, b"noalias" = 9,
            b"nocallback" = 71, b"nocapture" = 11, b"nocreateundeforpoison" = 105,
            b"nofpclass" = 87, b"nofree" = 62, b"nonnull" = 39, b"norecurse" = 48, b"nosync" = 63,
            b"noundef" = 68, b"range" = 92, b"returned" = 22, b"speculatable" = 53,
            b"willreturn" = 61, b"writable" = 89, b"writeonly" = 52,
        ],
        // For passes that have run before the code generator.
        Harmless => [
            b"alwaysinline" = 2, b"coro_elide_safe" = 98, b"coro_only_destroy_when_complete" = 90,
            b"disable_sanitizer_instrumentation" = 78, b"inlinehint" = 4, b"jumptable" = 40,
            b"noduplicate" = 12, b"noinline" = 14, b"nooutline", b"noprofile" = 73,
            b"nosanitize_bounds" = 79, b"nosanitize_coverage" = 76, b"null_pointer_is_valid" = 67,
            b"optdebug" = 88, b"optforfuzzing" = 57, b"presplitcoroutine" = 83,
            b"sanitize_address" = 30, b"sanitize_alloc_token" = 104, b"sanitize_hwaddress" = 55,
            b"sanitize_memory" = 32, b"sanitize_numerical_stability" = 93,
            b"sanitize_realtime" = 96, b"sanitize_realtime_blocking" = 97, b"sanitize_thread" = 31,
            b"sanitize_type" = 101, b"skipprofile" = 85,
        ],
        // For other targets.
        Harmless => [
            b"convergent" = 43, b"hybrid_patchable" = 95, b"inreg" = 5, b"nodivergencesource" = 100,
            b"noext" = 99, b"sanitize_memtag" = 64, b"vscale_range" = 74,
        ],
    }

    /// Attributes that are strings, on the functions and variables that a module defines. Lowering
    /// also reads `no-builtin-NAME`, for each library function that it knows.
    STRING_ATTRIBUTES {
        Implemented => [
            b"bss-section", b"data-section", b"disable-tail-calls", b"fentry-call",
            b"implicit-section-name", b"no-builtins", b"no-frame-pointer-elim",
            b"no-frame-pointer-elim-non-leaf", b"no-jump-tables",
            b"patchable-function-entry-section", b"probe-stack", b"relro-section",
            b"rodata-section", b"stack-protector-buffer-size", b"stackrealign", b"target-cpu",
            b"tune-cpu", b"warn-stack-size",
        ],
        Partial => [
            b"frame-pointer", b"instrument-function-entry-inlined",
            b"instrument-function-exit-inlined", b"patchable-function-entry",
            b"patchable-function-prefix", b"stack-probe-size", b"target-features",
            b"zero-call-used-regs",
        ],
        Refused => [
            b"mnop-mcount", b"mrecord-mcount", b"no_callee_saved_registers",
            b"no_caller_saved_registers", b"patchable-function", b"split-stack",
            b"xray-instruction-threshold",
        ],
        RefusedUnless(&["false"]) => [b"use-soft-float"],
        RefusedUnless(&["xray-never"]) => [b"function-instrument"],
        // These allow what faro need not do.
        Harmless => [
            b"approx-func-fp-math", b"denormal-fp-math", b"denormal-fp-math-f32",
            b"less-precise-fpmad", b"min-legal-vector-width", b"no-infs-fp-math",
            b"no-nans-fp-math", b"no-realign-stack", b"no-signed-zeros-fp-math",
            b"no-stack-arg-probe", b"no-trapping-math", b"prefer-vector-width",
            b"reciprocal-estimates", b"unsafe-fp-math",
        ],
        // These choose among ways to the same result, or refine what is refused.
        Harmless => [
            b"indirect-tls-seg-refs", b"nooutline", b"thunk", b"xray-ignore-loops",
            b"xray-log-args", b"xray-skip-entry", b"xray-skip-exit",
        ],
        // For passes that have run before the code generator.
        Harmless => [
            b"alloc-family", b"alloc-variant-zeroed", b"inline-max-stacksize",
            b"instrument-function-entry", b"instrument-function-exit", b"modular-format",
            b"no-inline-line-tables", b"null-pointer-is-valid", b"profile-sample-accurate",
            b"sample-profile-suffix-elision-policy", b"strict-float-cast-overflow",
            b"use-sample-profile",
        ],
        // For Windows.
        Harmless => [
            b"allow_direct_access_in_hot_patch_function", b"loader-replaceable",
            b"marked_for_windows_hot_patching",
        ],
    }

    /// Attributes that are strings, as they bear on a call: its own, and its callee's.
    CALL_ATTRIBUTES {
        Implemented => [b"dontcall-error", b"dontcall-warn"],
        Partial => [b"trap-func-name"],
        Refused => [b"no_callee_saved_registers"],
        // Such a callee keeps more registers than the caller counts on.
        Harmless => [b"no_caller_saved_registers"],
        // For the optimiser, for the operand bundles that are refused, and for Windows.
        Harmless => [
            b"deopt-lowering", b"gc-leaf-function", b"guard_nocf", b"statepoint-id",
            b"statepoint-num-patch-bytes", b"vector-function-abi-variant",
        ],
    }

    /// The kinds of metadata that are attached to instructions and to definitions.
    ATTACHMENTS {
        Implemented => [
            b"absolute_symbol", b"associated", b"dbg", b"DIAssignID", b"exclude", b"func_sanitize",
            b"nontemporal", b"prof", b"section_prefix", b"unpredictable",
        ],
        Refused => [b"kcfi_type", b"pcsections"],
        // Promises about values and memory.
        Harmless => [
            b"alias.scope", b"align", b"callback", b"callees", b"captures", b"dereferenceable",
            b"dereferenceable_or_null", b"fpmath", b"invariant.group", b"invariant.load",
            b"llvm.access.group", b"llvm.mem.parallel_loop_access", b"mmra", b"noalias",
            b"noalias.addrspace", b"nofree", b"nonnull", b"noundef", b"range", b"tbaa",
            b"tbaa.struct",
        ],
        // For passes that have run before, that llc runs only on request, or for other targets.
        Harmless => [
            b"alloc_token", b"annotation", b"callee_type", b"callsite", b"coro.outside.frame",
            b"heapallocsite", b"implicit.ref", b"irr_loop", b"llvm.loop",
            b"llvm.preserve.access.index", b"make.implicit", b"memprof", b"nosanitize", b"type",
            b"vcall_visibility",
        ],
        // Only clang can turn this number into a place in the source.
        Harmless => [b"srcloc"],
    }

    /// `!name = !{...}`.
    NAMED_METADATA {
        Implemented => [
            b"llvm.commandline", b"llvm.dbg.cu", b"llvm.dependent-libraries", b"llvm.ident",
            b"llvm.linker.options", b"llvm.module.flags",
        ],
        Refused => [b"llvm.pseudo_probe_desc", b"llvm.stats"],
        Harmless => [
            b"llvm.asan.globals", b"llvm.debugify", b"llvm.embedded.objects", b"llvm.errno.tbaa",
            b"llvm.gcov", b"llvm.mir.debugify", b"omp_offload.info",
        ],
    }

    /// The keys in `!llvm.module.flags`. A number is compared as decimal text.
    MODULE_FLAGS {
        Implemented => [
            b"cf-protection-branch", b"cf-protection-return", b"Debug Info Version",
            b"debug-info-assignment-tracking", b"Dwarf Version", b"Large Data Threshold",
            b"PIE Level", b"ProfileSummary", b"RtLibUseGOT", b"stack-protector-guard",
            b"stack-protector-guard-offset", b"stack-protector-guard-reg",
        ],
        Refused => [
            b"Linker Options", b"Objective-C Image Info Section", b"stack-protector-guard-symbol",
        ],
        // The small and the medium model.
        RefusedUnless(&["1", "3"]) => [b"Code Model"],
        RefusedUnless(&["0", "16"]) => [b"override-stack-alignment"],
        RefusedUnless(&["0"]) => [b"kcfi"],
        // Each global and function says the same for itself, or is refused.
        Harmless => [
            b"cfi-normalize-integers", b"direct-access-external-data", b"frame-pointer",
            b"function_return_thunk_extern", b"indirect_branch_cs_prefix", b"kcfi-arity",
            b"kcfi-hash", b"kcfi-offset", b"PIC Level", b"probe-stack", b"SemanticInterposition",
            b"SkipRaxSetup", b"stack-probe-size", b"uwtable",
        ],
        // These tune the order of functions, and the width of offsets in debug information.
        Harmless => [b"CG Profile", b"CSProfileSummary", b"DWARF64"],
        // For passes that have run before, and for linking IR.
        Harmless => [
            b"CFI Canonical Jump Tables", b"Cross-DSO CFI", b"EnableSplitLTOUnit", b"MaxTLSAlign",
            b"MemProfProfileFilename", b"nosanitize_address", b"nosanitize_hwaddress",
            b"nosanitize_memory", b"nosanitize_thread", b"Objective-C Class Properties",
            b"Objective-C Garbage Collection", b"Objective-C Image Info Version",
            b"Objective-C Version", b"openmp", b"short_enum", b"short_wchar",
            b"StrictVTablePointers", b"StrictVTablePointersRequirement", b"ThinLTO", b"UnifiedLTO",
            b"Virtual Function Elim", b"wchar_size",
        ],
        // For other targets.
        Harmless => [
            b"cfguard", b"CodeView", b"CodeViewGHash", b"darwin.target_variant.SDK Version",
            b"darwin.target_variant.triple", b"eh-asynch", b"ehcontguard",
            b"import-call-optimization", b"ms-hotpatch", b"ms-kernel", b"NumRegisterParameters",
            b"ptrauth-sign-personality", b"SDK Version", b"target-abi", b"winx64-eh-unwindv2",
        ],
    }
}

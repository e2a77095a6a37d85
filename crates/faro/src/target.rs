//! Checks that the triple, processor and features are ones that faro can serve.

use std::sync::LazyLock;

use faro_ir::{Attrs, Module, Scope, bail, ensure};
use faro_isa::Feature;
use faro_lower::System;
use faro_x86::Subtarget;
use hashbrown::HashSet;
use rustc_hash::FxBuildHasher;
use target_lexicon::{Architecture, BinaryFormat, Environment, OperatingSystem};

use crate::findings::Findings;
use crate::processor::{self, Features};
use crate::{Error, Options, Severity, Warnings};

/// All code uses these, whatever a function says.
pub const FLOOR: &str = "x86-64-v3";

/// The parts of the floor that faro chooses instructions from. They imply the older ones.
const USED_FEATURES: [&str; 10] =
    ["avx2", "avx", "bmi2", "bmi", "fma", "f16c", "lzcnt", "movbe", "popcnt", "cx16"];

/// The starts of features that ask for a mitigation or a convention that faro lacks.
const REFUSED_FEATURES: [&str; 6] =
    ["retpoline", "lvi-", "seses", "harden-sls", "soft-float", "reserve-r"];

/// Says why faro cannot compile for a triple.
pub fn check_triple(text: &str) -> Result<(), String> {
    let mut parts = text.split('-');
    let is_x86_64 = parts.next().is_some_and(|architecture| {
        architecture == "amd64" || architecture.parse() == Ok(Architecture::X86_64)
    });
    let parts: Vec<&str> = parts.collect();
    // As in LLVM, the parts may be missing or out of place, and a vendor may have any name.
    let after_vendor = match &parts[..] {
        [vendor, rest @ ..] if !rest.is_empty() && vendor.parse::<OperatingSystem>().is_err() => {
            rest
        }
        all => all,
    };
    let is_served = is_x86_64 && after_vendor.iter().all(|part| is_served_part(part));
    if is_served || text.is_empty() {
        return Ok(());
    }
    Err(format!(
        "the target `{}` is not supported; faro compiles for x86_64 Linux only",
        text.escape_debug()
    ))
}

/// Whether a system, environment or format is one of ours. It may end in a version: `gnu2.31.0`.
fn is_served_part(part: &str) -> bool {
    let name = part.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    matches!(name, "" | "pc" | "none")
        || matches!(name.parse(), Ok(OperatingSystem::Linux | OperatingSystem::Unknown))
        || matches!(name.parse(), Ok(Environment::Gnu | Environment::Musl))
        || name.parse() == Ok(BinaryFormat::Elf)
}

/// The system of a triple that has been checked. Without any, llc takes its own.
pub fn system(module: &Module, options: &Options) -> System {
    let own = module.triple.as_ref().map(|(triple, _)| &**triple);
    match options.triple.as_deref().or(own) {
        None | Some("") => System::Linux,
        Some(triple) if triple.split('-').any(|part| part.starts_with("linux")) => System::Linux,
        Some(_) => System::None,
    }
}

/// The processor and features of the command line.
pub struct Machine<'a> {
    cpu: &'a str,
    /// What `native` adds to `cpu`.
    host_changes: Vec<&'static str>,
    /// For the functions that name no features.
    default_changes: Vec<&'a str>,
    changes: Vec<&'a str>,
    /// Whether the user has heard that the code needs more than was asked for.
    has_warned: bool,
}

/// A function's `target-cpu`, `tune-cpu`, `target-features`, and its preferred and least vector widths.
pub type Request<'a> = [Option<&'a [u8]>; 5];

pub fn request(scope: Scope<'_>, attrs: Attrs) -> Request<'_> {
    ["target-cpu", "tune-cpu", "target-features", "prefer-vector-width", "min-legal-vector-width"]
        .map(|key| scope.string_attr(attrs, key))
}

fn changes_in(lists: &[String]) -> Vec<&str> {
    lists.iter().flat_map(|list| list.split(',')).collect()
}

fn floor() -> &'static Features<'static> {
    static FEATURES: LazyLock<Features> =
        LazyLock::new(|| Features::of(FLOOR).expect("it is in the table"));
    &FEATURES
}

/// The first part of the floor that `features` lacks.
fn missing(features: &Features) -> Option<&'static str> {
    USED_FEATURES.into_iter().find(|name| !features.has(name))
}

/// The first part of the floor that `changes` take away.
fn taken_away<'a>(changes: impl Iterator<Item = &'a str>) -> Option<&'static str> {
    let mut kept = floor().clone();
    changes.for_each(|change| kept.change(change));
    missing(&kept)
}

fn has_v4(features: &Features) -> bool {
    ["avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"]
        .iter()
        .all(|name| features.has(name))
}

fn needs_floor(cause: std::fmt::Arguments) -> String {
    format!("{cause}, but the code will need all of {FLOOR} regardless")
}

impl<'a> Machine<'a> {
    pub fn new(options: &'a Options, warnings: &mut Vec<String>) -> Result<Machine<'a>, Error> {
        options.triple.as_deref().map_or(Ok(()), check_triple).map_err(Error::options)?;
        let (cpu, host_changes) = match options.cpu.as_deref() {
            None | Some("") => ("generic", Vec::new()),
            Some("native") => processor::host(),
            Some(cpu) => (cpu, Vec::new()),
        };
        let Some(mut features) = Features::of(cpu) else {
            return Err(Error::options(format!(
                "`{}` is not a known x86-64 processor",
                cpu.escape_debug()
            )));
        };
        let default_changes = changes_in(&options.default_features);
        default_changes.iter().for_each(|change| features.change(change));
        let changes = changes_in(&options.features);
        let floor = floor();
        let mut kept = floor.clone();
        for &change in &changes {
            features.change(change);
            kept.change(change);
        }
        let removed = changes.iter().rev().filter_map(|change| change.strip_prefix('-'));
        if let Some(feature) =
            removed.into_iter().find(|feature| floor.has(feature) && !kept.has(feature))
        {
            return Err(Error::options(format!(
                "`-{feature}` is not supported: all of faro's code may use {FLOOR}"
            )));
        }
        refuse_features(&features).map_err(|error| Error::options(error.message()))?;
        let warning = match taken_away(default_changes.iter().chain(&changes).copied()) {
            Some(feature) => Some(needs_floor(format_args!("`{feature}` is turned off"))),
            None if cpu != "generic" && missing(&features).is_some() => {
                Some(needs_floor(format_args!("`{cpu}` is older than {FLOOR}")))
            }
            None => None,
        };
        let has_warned = warning.is_some();
        warnings.extend(warning);
        Ok(Machine { cpu, host_changes, default_changes, changes, has_warned })
    }

    /// Tells of the first function that asks for less than the floor.
    pub fn check_functions(&self, module: &Module, warnings: Warnings, findings: &mut Findings) {
        if self.has_warned {
            return;
        }
        let mut seen = HashSet::with_hasher(FxBuildHasher);
        for global in module.globals.iter().filter(|global| faro_module::is_emitted(global)) {
            let Some(header) = global.header() else { continue };
            let request = request(module.scope(), header.attrs);
            if !seen.insert(request) {
                continue;
            }
            let [cpu, _, changes, ..] = texts(request);
            let changes =
                changes.unwrap_or_default().split(',').chain(self.changes.iter().copied());
            let if_old = match cpu {
                Some("x86-64" | "generic") => warnings.baseline_processor,
                _ => warnings.old_processors,
            };
            let (severity, message) = match (taken_away(changes), cpu) {
                (Some(feature), _) => {
                    (Severity::Warning, needs_floor(format_args!("`{feature}` is turned off")))
                }
                (None, Some(cpu))
                    if if_old != Severity::Ignored
                        && missing(&self.features(request)).is_some() =>
                {
                    (
                        if_old,
                        needs_floor(format_args!("`{}` is older than {FLOOR}", cpu.escape_debug())),
                    )
                }
                (None, _) => continue,
            };
            return findings.add(severity, global.error(message));
        }
    }

    /// Whether every function is for a processor with x86-64-v4, and keeps that. Features alone do
    /// not count, since they are how a library builds a kernel that it may never call.
    pub fn is_all_for_v4(&self, module: &Module) -> bool {
        let is_for_v4 = |request: Request| {
            let cpu = Features::of(texts(request)[0].unwrap_or(self.cpu));
            cpu.is_some_and(|cpu| has_v4(&cpu)) && has_v4(&self.features(request))
        };
        let emitted = module.globals.iter().filter(|global| faro_module::is_emitted(global));
        let mut requests =
            emitted.filter_map(|global| Some(request(module.scope(), global.header()?.attrs)));
        let first = requests.next().unwrap_or_default();
        let mut seen = HashSet::with_hasher(FxBuildHasher);
        is_for_v4(first) && requests.all(|request| !seen.insert(request) || is_for_v4(request))
    }

    /// As in llc, a function's own processor wins, and the command line's features do.
    fn features<'r>(&'r self, request: Request<'r>) -> Features<'r> {
        let [cpu, _, own_changes, ..] = texts(request);
        let mut features = Features::of(cpu.unwrap_or(self.cpu)).unwrap_or_else(Features::baseline);
        if cpu.is_none() {
            self.host_changes.iter().for_each(|change| features.change(change));
        }
        match own_changes {
            Some(list) => list.split(',').for_each(|change| features.change(change)),
            None => self.default_changes.iter().for_each(|change| features.change(change)),
        }
        self.changes.iter().for_each(|change| features.change(change));
        features
    }

    pub fn subtarget(&self, request: Request) -> faro_ir::Result<Subtarget> {
        let ([cpu, tuning, _, preferred, required], features) =
            (texts(request), self.features(request));
        refuse_features(&features)?;
        ensure!(
            features.has("sse2"),
            "code without SSE2, such as `-mgeneral-regs-only` asks for, is not supported"
        );
        let tuning = tuning.or(cpu).unwrap_or(self.cpu);
        let subtarget = Subtarget::new(
            features.names().filter_map(Feature::from_name).collect(),
            tuning.to_owned(),
        );
        if !subtarget.has(Feature::AVX512F) {
            return Ok(subtarget);
        }
        let cpu = cpu.unwrap_or(self.cpu);
        ensure!(
            !matches!(cpu, "knl" | "knm"),
            "`{cpu}` is not supported: AVX-512 code needs all of x86-64-v4"
        );
        let bits = |text: Option<&str>| text?.parse().ok();
        let preferred = bits(preferred).unwrap_or_else(|| processor::preferred_vector_bits(tuning));
        Ok(subtarget.with_vector_widths(preferred, bits(required).unwrap_or(u32::MAX)))
    }
}

/// What is empty, or is not text, counts as absent.
fn texts(request: Request<'_>) -> [Option<&str>; 5] {
    request.map(|text| str::from_utf8(text?).ok().filter(|text| !text.is_empty()))
}

fn refuse_features(features: &Features) -> faro_ir::Result<()> {
    match features.names().find(|name| REFUSED_FEATURES.iter().any(|start| name.starts_with(start)))
    {
        Some(name) => bail!("the feature `{}` is not supported", name.escape_debug()),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::check_triple;

    #[test]
    fn triples() {
        for good in [
            "x86_64",
            "x86_64--",
            "x86_64-unknown",
            "x86_64-linux",
            "x86_64-linux-gnu",
            "x86_64--linux-gnu",
            "x86_64-pc-linux-gnu",
            "x86_64-redhat-linux",
            "x86_64-alpine-linux-musl",
            "x86_64-unknown-unknown",
            "amd64-pc-linux",
            "x86_64-conda_cos6-linux-gnu",
            "x86_64-unknown-linux5.10.0-gnu2.31.0",
            "x86_64-unknown-linux4.19.0-musl",
            "x86_64-unknown-linux-none",
            "x86_64-unknown-linux-gnu-elf",
            "x86_64-unknown-none-elf",
            "x86_64-unknown-unknown-unknown",
            "x86_64-elf",
        ] {
            assert_eq!(check_triple(good), Ok(()));
        }
        for bad in [
            "aarch64-linux-gnu",
            "i686-linux",
            "x86_64-apple-darwin",
            "x86_64-darwin",
            "x86_64-win32",
            "x86_64-pc-windows-msvc",
            "x86_64-unknown-linux-gnux32",
            "x86_64-linux-android",
            "x86_64-unknown-freebsd",
            "x86_64-unknown-freebsd14.0-elf",
            "x86_64-windows-gnu",
            "x86_64-w64-mingw32",
            "x86_64-unknown-linux5.10.0-gnux32",
            "x86_64-unknown-unknown-coff",
            "x86_64-unknown-uefi",
        ] {
            assert!(check_triple(bad).is_err(), "{bad}");
        }
    }
}

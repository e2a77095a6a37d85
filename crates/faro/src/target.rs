//! Checks that the triple, processor and features are ones that faro can serve.

use faro_ir::{bail, ensure};
use faro_x86::Subtarget;
use target_lexicon::{Architecture, BinaryFormat, Environment, OperatingSystem};

use crate::processor::{self, Features};
use crate::{Error, Options};

/// All code uses these, whatever a function says.
pub const FLOOR: &str = "x86-64-v3";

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

/// The processor and features of the command line.
pub struct Machine<'a> {
    cpu: &'a str,
    /// What `native` adds to `cpu`.
    host_changes: Vec<&'static str>,
    changes: Vec<&'a str>,
}

/// A function's `target-cpu`, `tune-cpu` and `target-features`.
pub type Request<'a> = [Option<&'a [u8]>; 3];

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
        let changes: Vec<&str> = options.features.iter().flat_map(|list| list.split(',')).collect();
        let floor = Features::of(FLOOR).expect("it is in the table");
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
        if cpu != "generic" && !features.has("avx2") {
            warnings.push(format!(
                "`{cpu}` is older than {FLOOR}, which the code will need all the same"
            ));
        }
        Ok(Machine { cpu, host_changes, changes })
    }

    /// As in llc, a function's own processor wins, and the command line's features do.
    pub fn subtarget(&self, request: Request) -> faro_ir::Result<Subtarget> {
        let [cpu, tuning, changes] =
            request.map(|text| text.and_then(|text| str::from_utf8(text).ok()));
        let cpu = cpu.filter(|cpu| !cpu.is_empty());
        let mut features = Features::of(cpu.unwrap_or(self.cpu)).unwrap_or_else(Features::baseline);
        let host_changes = if cpu.is_none() { &self.host_changes[..] } else { &[] };
        let own_changes = changes.unwrap_or_default().split(',');
        for change in
            host_changes.iter().copied().chain(own_changes).chain(self.changes.iter().copied())
        {
            features.change(change);
        }
        refuse_features(&features)?;
        ensure!(
            features.has("sse2"),
            "code without SSE2, such as `-mgeneral-regs-only` asks for, is not supported"
        );
        let tuning = tuning.or(cpu).unwrap_or(self.cpu);
        Ok(Subtarget::new(features.names().map(str::to_owned).collect(), tuning.to_owned()))
    }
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

//! Checks that the triple, processor and features are ones that faro can serve.

use faro_ir::{bail, ensure};
use faro_x86::Subtarget;
use target_lexicon::{Architecture, BinaryFormat, Environment, OperatingSystem, Triple};

use crate::processor::{self, Features};
use crate::{Error, Options};

/// All code uses these, whatever a function says.
const FLOOR: &str = "x86-64-v3";

/// The starts of features that ask for a mitigation or a convention that faro lacks.
const REFUSED_FEATURES: [&str; 6] =
    ["retpoline", "lvi-", "seses", "harden-sls", "soft-float", "reserve-r"];

/// Says why faro cannot compile for a triple.
pub fn check_triple(text: &str) -> Result<(), String> {
    // LLVM reads an empty or missing part as `unknown`.
    let mut parts: Vec<_> =
        text.split('-').map(|part| if part.is_empty() { "unknown" } else { part }).collect();
    if parts[0] == "amd64" {
        parts[0] = "x86_64";
    }
    if parts.get(1).is_some_and(|part| !matches!(*part, "unknown" | "pc")) && parts.len() == 2 {
        parts.insert(1, "unknown");
    }
    parts.resize(parts.len().max(3), "unknown");
    let is_served = parts.join("-").parse().is_ok_and(|triple: Triple| {
        triple.architecture == Architecture::X86_64
            && matches!(triple.operating_system, OperatingSystem::Linux | OperatingSystem::Unknown)
            && matches!(
                triple.environment,
                Environment::Unknown | Environment::Gnu | Environment::Musl
            )
            && matches!(triple.binary_format, BinaryFormat::Elf | BinaryFormat::Unknown)
    });
    if is_served || text.is_empty() {
        return Ok(());
    }
    Err(format!(
        "the target `{}` is not supported; faro compiles for x86_64 Linux only",
        text.escape_debug()
    ))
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
        ] {
            assert!(check_triple(bad).is_err(), "{bad}");
        }
    }
}

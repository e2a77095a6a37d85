//! clang's driver: where it is, and what it is asked.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{ExitCode, Stdio};
use std::{env, fs, io, io::IsTerminal, io::Write};

use crate::plan::Plan;
use crate::process;

/// The newest clang whose bitcode faro knows comes first.
const CLANGS: [&str; 9] = [
    "clang-22", "clang", "clang-21", "clang-20", "clang-19", "clang-18", "clang-17", "clang-16",
    "clang-15",
];

/// Undoes `-flto` and the flags that need it.
const WITHOUT_LTO: [&str; 4] = [
    "-Qunused-arguments",
    "-fno-lto",
    "-fno-whole-program-vtables",
    "-fno-virtual-function-elimination",
];

/// clang, with the flags of one command.
pub struct Driver {
    program: PathBuf,
    flags: Vec<OsString>,
}

impl Driver {
    pub fn new(flags: Vec<OsString>) -> Result<Driver, String> {
        Ok(Driver { program: find_clang()?, flags })
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|own| own == flag)
    }

    /// The command, with `added` as its last flags. What follows `--` is input.
    fn command(&self, added: &[&str]) -> Vec<OsString> {
        let end = self.flags.iter().position(|flag| flag == "--").unwrap_or(self.flags.len());
        let mut words = [&[self.program.clone().into()], &self.flags[..]].concat();
        words.splice(1 + end..1 + end, added.iter().map(OsString::from));
        words
    }

    /// Lets clang run the whole command.
    pub fn hand_over(&self) -> Result<ExitCode, String> {
        process::hand_over(&self.command(&[]))
    }

    /// The steps of the command, with their intermediate files in `scratch`.
    ///
    /// With `-flto`, the linker would have LLVM generate the code. So such a command is planned
    /// again without it, and each file is compiled by itself.
    pub fn plan(&self, scratch: Option<&Path>) -> Result<Plan, String> {
        let plan = self.plan_with(&[], scratch)?;
        if plan.has_failed || !plan.compiles_for_lto() {
            return Ok(plan);
        }
        let mut per_file = self.plan_with(&WITHOUT_LTO, scratch)?;
        if per_file.has_failed {
            _ = io::stderr().write_all(&per_file.messages);
            return Err("that needs link-time optimisation, which faro-cc does not do".to_owned());
        }
        per_file.drop_plugin_options();
        Ok(Plan { messages: plan.messages, ..per_file })
    }

    fn plan_with(&self, added: &[&str], scratch: Option<&Path>) -> Result<Plan, String> {
        let mut words = self.command(added);
        words.insert(1, "-###".into());
        // The driver would see only the pipe below. The command's own flags come later, and win.
        if shows_colour() {
            let flags =
                ["--start-no-unused-arguments", "-fcolor-diagnostics", "--end-no-unused-arguments"];
            words.splice(1..1, flags.map(OsString::from));
        }
        let output = process::run(&words, |command| {
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
            command.envs(scratch.map(|folder| ("TMPDIR", folder)));
        })?;
        Ok(Plan { has_failed: !output.status.success(), ..Plan::parse(output.stderr) })
    }

    /// Writes the entry of a compilation database that `-MJ` asks for, which planning leaves out.
    pub fn write_database_entry(&self) -> Result<(), String> {
        let named =
            |(index, flag): (usize, &OsString)| match flag.as_bytes().strip_prefix(b"-MJ")? {
                b"" => self.flags.get(index + 1).map(PathBuf::from),
                joined => Some(OsStr::from_bytes(joined).into()),
            };
        let Some(path) = self.flags.iter().enumerate().rev().find_map(named) else { return Ok(()) };
        let output = process::run(&self.command(&["-fdriver-only", "-MJ", "-"]), |command| {
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        })?;
        // The entry lists the command, and with this flag that would compile nothing.
        let entry = String::from_utf8_lossy(&output.stdout).replace(r#", "-fdriver-only""#, "");
        let written = if path == Path::new("-") {
            io::stdout().write_all(entry.as_bytes())
        } else {
            fs::write(&path, entry)
        };
        written.map_err(|cause| format!("cannot write `{}`: {cause}", path.display()))
    }

    /// Build systems take the first number for clang's version, so faro's own comes last.
    pub fn print_version(&self, program: &str) -> Result<ExitCode, String> {
        let words = self.command(&[]);
        let output = process::run(&words, |command| _ = command.stdout(Stdio::piped()))?;
        let (clang, faro) = (String::from_utf8_lossy(&output.stdout), env!("CARGO_PKG_VERSION"));
        // A script that wants only the first line closes the pipe.
        if let Err(cause) =
            writeln!(io::stdout(), "{program} with {clang}Code generator: faro {faro}")
            && cause.kind() != io::ErrorKind::BrokenPipe
        {
            return Err(format!("cannot write the version: {cause}"));
        }
        process::status(&words, &output).map(ExitCode::from)
    }
}

fn shows_colour() -> bool {
    io::stderr().is_terminal()
        && env::var_os("TERM").is_some_and(|name| name != "dumb")
        && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

fn find_clang() -> Result<PathBuf, String> {
    if let Some(chosen) = env::var_os("FARO_CLANG").filter(|chosen| !chosen.is_empty()) {
        return Ok(chosen.into());
    }
    // A link named `clang` may lead back to this program.
    let own = env::current_exe().ok();
    let is_clang =
        |path: &Path| path.canonicalize().is_ok_and(|real| real.is_file() && Some(real) != own);
    let path = env::var_os("PATH").unwrap_or_default();
    let mut places =
        CLANGS.iter().flat_map(|name| env::split_paths(&path).map(move |folder| folder.join(name)));
    places.find(|place| is_clang(place)).ok_or_else(|| {
        "clang is not on the PATH. Install clang 22 (on Debian and Ubuntu, the package clang-22), \
         or set FARO_CLANG to its path"
            .to_owned()
    })
}

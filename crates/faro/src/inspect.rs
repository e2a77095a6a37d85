//! Follows the passes: which one is running, how long each takes, and what each leaves.

use std::fmt::{Display, Write as _};
use std::io::{self, Write as _};
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use faro_codegen::{Observer, PassSet, State, dag_pass_names, pass_names};
use faro_x86::Subtarget;

use crate::{Error, Inspect, Options, graphviz};

/// The steps around the code generator's passes.
pub const READ: &str = "read";
pub const GLOBALS: &str = "globals";
pub const PROMOTE: &str = "promote";
pub const LOWER: &str = "lower";
pub const DEBUG: &str = "debug-info";
pub const WRITE: &str = "write";

pub fn check_pass_names(options: &Options) -> Result<(), Error> {
    let inspect = &options.inspect;
    let check = |name: &String, passes: Vec<&str>| match passes.contains(&name.as_str()) {
        true => Ok(()),
        false => Err(Error::options(format!(
            "`{}` is not one of the passes {}",
            name.escape_debug(),
            passes.join(", ")
        ))),
    };
    let after_lowering =
        |passes: &mut dyn Iterator<Item = _>| [LOWER].into_iter().chain(passes).collect();
    inspect
        .print_after
        .iter()
        .try_for_each(|name| check(name, after_lowering(&mut pass_names())))?;
    inspect
        .dump_dag
        .iter()
        .try_for_each(|name| check(name, after_lowering(&mut dag_pass_names())))?;
    PassSet::of(&options.disabled_passes).map(drop).map_err(Error::options)
}

/// The subject of an internal error that is in no function.
pub fn whole_module() -> String {
    "the module".to_owned()
}

pub struct Inspector<'a> {
    inspect: &'a Inspect,
    pass: &'static str,
    /// When that pass began, if passes are timed.
    since: Option<Instant>,
    times: Vec<(&'static str, Duration)>,
}

impl<'a> Inspector<'a> {
    pub fn new(inspect: &'a Inspect) -> Inspector<'a> {
        Inspector {
            inspect,
            pass: READ,
            since: inspect.time_passes.then(Instant::now),
            times: Vec::new(),
        }
    }

    /// Turns a panic in `work` into an error that names the subject and the pass that began last.
    pub fn guard<T>(
        &mut self,
        subject: impl FnOnce() -> String,
        work: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        panic::catch_unwind(AssertUnwindSafe(|| work(self)))
            .unwrap_or_else(|panic| Err(Error::internal(&subject(), self.pass, &*panic)))
    }

    pub fn start(&mut self, pass: &'static str) {
        if let Some(since) = &mut self.since {
            let now = Instant::now();
            let spent = now - std::mem::replace(since, now);
            match self.times.iter_mut().find(|row| row.0 == self.pass) {
                Some(row) => row.1 += spent,
                None => self.times.push((self.pass, spent)),
            }
        }
        self.pass = pass;
    }

    pub fn report_times(&mut self) {
        self.start(self.pass);
        if self.inspect.time_passes {
            let total: Duration = self.times.iter().map(|row| row.1).sum();
            let mut table = format!("{:>10} {:>7}  pass\n", "ms", "share");
            for &(pass, time) in self.times.iter().chain([&("total", total)]) {
                let (milliseconds, share) =
                    (1e3 * time.as_secs_f64(), 100.0 * time.div_duration_f64(total));
                writeln!(table, "{milliseconds:10.2} {share:6.1}%  {pass}")
                    .expect("writing to memory");
            }
            report(&table);
        }
    }

    /// Follows one function through the code generator.
    pub fn watch<'w>(&'w mut self, name: &'w [u8], subtarget: &'w Subtarget) -> Watcher<'w, 'a> {
        let wanted = &self.inspect.functions;
        let is_shown = wanted.is_empty() || wanted.iter().any(|wanted| wanted.as_bytes() == name);
        let Inspect { print_after_all, print_after, dump_dag, .. } = self.inspect;
        let is_printed =
            is_shown && (*print_after_all || !print_after.is_empty() || dump_dag.is_some());
        Watcher { inspector: self, name, subtarget, is_shown, is_printed }
    }
}

pub struct Watcher<'w, 'a> {
    inspector: &'w mut Inspector<'a>,
    name: &'w [u8],
    subtarget: &'w Subtarget,
    is_shown: bool,
    /// Whether it is to be printed or drawn after some pass.
    is_printed: bool,
}

impl Observer for Watcher<'_, '_> {
    fn begin(&mut self, pass: &'static str) {
        self.inspector.start(pass);
        #[cfg(test)]
        assert!(self.name != pass.as_bytes(), "a planted bug");
    }

    fn wants_explanations(&self) -> bool {
        self.is_shown && self.inspector.inspect.explain_shuffles
    }

    fn explain(&mut self, text: &str) {
        if !text.is_empty() {
            report(&format_args!("# @{}\n{text}", self.name.escape_ascii()));
        }
    }

    fn end(&mut self, pass: &'static str, state: State) {
        if self.is_printed {
            self.print(pass, state);
        }
    }
}

impl Watcher<'_, '_> {
    #[cold]
    fn print(&self, pass: &'static str, state: State) {
        let inspect = self.inspector.inspect;
        if inspect.print_after_all || inspect.print_after.iter().any(|name| name == pass) {
            let text = match state {
                State::Dag(dag) => dag.print(self.subtarget),
                State::Machine(function) => function.to_string(),
            };
            report(&format_args!("# @{} after {pass}\n{text}\n", self.name.escape_ascii()));
        }
        if let State::Dag(dag) = state
            && inspect.dump_dag.as_deref() == Some(pass)
        {
            let title = format!("@{} after {pass}", self.name.escape_ascii());
            report(&graphviz::draw(dag, self.subtarget, &title));
        }
    }
}

/// A report that cannot be written is no reason to fail the compilation.
fn report(text: &dyn Display) {
    _ = io::stderr().write_all(text.to_string().as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    fn assert_reports(error: Error, start: &str) {
        assert_eq!(error.kind(), ErrorKind::Internal);
        assert!(error.message().starts_with(start), "{error}");
        assert!(error.message().contains("Please report it"), "{error}");
    }

    /// In these tests, a function that is named after a pass panics there.
    #[test]
    fn a_panic_on_any_thread_names_the_first_function_and_its_pass() {
        let function = |name| format!("define void @{name}() {{ ret void }}\n");
        let ir = ["sound", "shuffles", "select", "emit"].map(function).concat();
        for threads in [1, 4] {
            let options = Options { threads: threads.try_into().ok(), ..Options::default() };
            let error = crate::compile(ir.as_bytes(), &options).unwrap_err();
            assert_reports(
                error,
                "internal error in @shuffles, in the pass `shuffles`: a planted bug",
            );
        }
    }

    #[test]
    fn a_panic_outside_a_function_names_the_step() {
        let outcome = Inspector::new(&Inspect::default()).guard::<()>(whole_module, |inspector| {
            inspector.start(DEBUG);
            panic!("index {}", std::hint::black_box(7));
        });
        assert_reports(
            outcome.unwrap_err(),
            "internal error in the module, in the pass `debug-info`: index 7",
        );
    }
}

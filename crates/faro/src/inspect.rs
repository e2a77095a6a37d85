//! Follows the passes: which one is running, how long each takes, and what each leaves.

use std::fmt::{Display, Write as _};
use std::io::{self, Write as _};
use std::time::{Duration, Instant};

use faro_x86::{Observer, State, Subtarget};

use crate::{Error, Inspect, graphviz};

/// The steps around the code generator's passes.
pub const READ: &str = "read";
pub const GLOBALS: &str = "globals";
pub const LOWER: &str = "lower";
pub const DEBUG: &str = "debug-info";
pub const WRITE: &str = "write";

/// The first pass that leaves machine instructions in place of a DAG.
const SELECT: &str = "select";

pub fn check_pass_names(inspect: &Inspect) -> Result<(), Error> {
    let check = |name: &String, passes: Vec<&str>| match passes.contains(&name.as_str()) {
        true => Ok(()),
        false => Err(Error::options(format!(
            "`{}` is not one of the passes {}",
            name.escape_debug(),
            passes.join(", ")
        ))),
    };
    let passes = || [LOWER].into_iter().chain(faro_x86::pass_names());
    inspect.print_after.iter().try_for_each(|name| check(name, passes().collect()))?;
    inspect
        .dump_dag
        .iter()
        .try_for_each(|name| check(name, passes().take_while(|&pass| pass != SELECT).collect()))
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

    /// The pass that began last.
    pub fn pass(&self) -> &'static str {
        self.pass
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
        Watcher { inspector: self, name, subtarget, is_shown }
    }
}

pub struct Watcher<'w, 'a> {
    inspector: &'w mut Inspector<'a>,
    name: &'w [u8],
    subtarget: &'w Subtarget,
    is_shown: bool,
}

impl Observer for Watcher<'_, '_> {
    fn begin(&mut self, pass: &'static str) {
        self.inspector.start(pass);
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
        let inspect = self.inspector.inspect;
        if !self.is_shown {
            return;
        }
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

//! The errors and warnings of one module, which are gathered so that one run shows them all.

use faro_dag::{Location, Refusal};
use faro_ir::metadata::{Attachment, Field};
use faro_ir::{Function, Inst, Md, Module};
use hashbrown::HashSet;
use rustc_hash::FxBuildHasher;

use crate::{Error, Severity};

/// The most errors that are listed.
const SCREENFUL: usize = 20;

struct Finding {
    error: faro_ir::Error,
    /// `file:line:column` in the program's source.
    origin: Option<String>,
}

/// Each list is in source order.
#[derive(Default)]
pub struct Findings {
    errors: Vec<Finding>,
    warnings: Vec<Finding>,
    /// The lines of [`Output::stack_usage`](crate::Output::stack_usage).
    pub stack_usage: String,
}

impl Findings {
    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub fn error(&mut self, error: faro_ir::Error) {
        self.errors.push(Finding { error, origin: None });
    }

    /// Adds something about the whole module, or about a global.
    pub fn add(&mut self, severity: Severity, error: faro_ir::Error) {
        self.push(severity, Finding { error, origin: None });
    }

    /// Adds something about a function, or about one of its instructions.
    pub fn add_in(&mut self, function: &Function, severity: Severity, refusal: Refusal) {
        let inst = (refusal.location != Location::NONE).then_some(Inst(refusal.location.0));
        let position = inst.map_or(function.symbol.position, |inst| function.inst(inst).position);
        let error =
            faro_ir::Error::new(position, refusal.message).in_function(&function.symbol.name);
        let origin = inst.and_then(|inst| origin_of_instruction(function, inst));
        self.push(severity, Finding { error, origin: origin.or_else(|| origin_of(function)) });
    }

    fn push(&mut self, severity: Severity, finding: Finding) {
        match severity {
            Severity::Ignored => {}
            Severity::Warning => self.warnings.push(finding),
            Severity::Error => self.errors.push(finding),
        }
    }

    pub fn append(&mut self, later: Findings) {
        self.errors.extend(later.errors);
        self.warnings.extend(later.warnings);
        self.stack_usage += &later.stack_usage;
    }

    /// The errors if there are any, or else the warnings.
    pub fn conclude(self, input_name: Option<&str>, source: &[u8]) -> Result<Vec<String>, Error> {
        let total = self.errors.len();
        let locate =
            |Finding { error, origin }| Error::input(&error, input_name, source).at(origin);
        let mut listed = choose(self.errors).into_iter().map(locate);
        if let Some(first) = listed.next() {
            let others: Vec<Error> = listed.collect();
            let unlisted = total - 1 - others.len();
            return Err(first.followed_by(others, unlisted));
        }
        let sentence = |Finding { error, origin }| match origin {
            Some(origin) => format!("{origin}: {error}"),
            None => error.to_string(),
        };
        Ok(self.warnings.into_iter().map(sentence).collect())
    }
}

/// A screenful, in order. The first of each message has priority, so that a construct that occurs
/// a thousand times does not hide the next.
fn choose(errors: Vec<Finding>) -> Vec<Finding> {
    let mut seen = HashSet::with_hasher(FxBuildHasher);
    let (firsts, repeats): (Vec<usize>, Vec<usize>) =
        (0..errors.len()).partition(|&index| seen.insert(errors[index].error.message()));
    drop(seen);
    let chosen: Vec<usize> = firsts.into_iter().chain(repeats).take(SCREENFUL).collect();
    let errors = errors.into_iter().enumerate();
    errors.filter(|(index, _)| chosen.contains(index)).map(|(_, error)| error).collect()
}

/// `file:line` of the function in the program's source, if it has debug information.
pub fn origin_of(function: &Function) -> Option<String> {
    let subprogram = function.own_attachment(Attachment::Dbg)?;
    let line = function.module.node(subprogram).ok()?.int(Field::Line);
    Some(format!("{}:{line}", file_of(function.module, subprogram)?))
}

fn origin_of_instruction(function: &Function, inst: Inst) -> Option<String> {
    let location = function.location(inst).ok()?.filter(|location| location.line != 0)?;
    let file = file_of(function.module, location.scope)?;
    Some(format!("{file}:{}:{}", location.line, location.column))
}

fn file_of(module: &Module, scope: Md) -> Option<String> {
    let file = module.node(module.node(scope).ok()?.node(Field::File)?).ok()?;
    Some(
        String::from_utf8_lossy(file.string(Field::Filename)).replace(char::is_control, "\u{fffd}"),
    )
}

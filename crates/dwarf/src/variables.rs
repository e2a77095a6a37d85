//! The local variables of one function, and the history of where each is.

use std::cmp::Reverse;
use std::ops::Range;

use faro_ir::metadata::{DebugRecord, RecordKind};
use faro_ir::{Constant, Function, Md, Result};
use faro_mc::{Claim, Place};
use rustc_hash::FxHashMap;

use crate::expression::{MAX_LOCATION_BYTES, Pieces, Recipe, WHOLE};
use crate::scopes::Scopes;

/// One copy of a `DILocalVariable`.
pub struct Variable {
    pub node: Md,
    pub scope: u32,
    /// Its place among the parameters, from 1; 0 for any other variable.
    pub parameter: u32,
    /// The subjects that stay in one place.
    fixed: Vec<(u32, Place)>,
    /// The index in `history` of the stretch that has not ended.
    open: Option<usize>,
}

/// How some bits of a variable follow from a value of some width.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Subject {
    variable: u32,
    recipe: Recipe,
    width: u32,
}

/// From one mark up to another, a variable has one location.
pub struct Stretch {
    pub variable: u32,
    pub marks: Range<u32>,
    pub location: Range<usize>,
}

#[derive(Default)]
pub struct Variables {
    pub list: Vec<Variable>,
    /// For each debug record.
    pub claims: Vec<Claim>,
    /// Sorted by variable, then by bit.
    subjects: Vec<Subject>,
    literals: Vec<Vec<u8>>,
    /// As last reported.
    places: Vec<(u32, Place)>,
    pub history: Vec<Stretch>,
    pub locations: Vec<u8>,
}

impl Variables {
    pub fn new(function: &Function, scopes: &mut Scopes) -> Result<Variables> {
        let mut survey = Survey {
            function,
            scopes,
            found: Variables::default(),
            variables: FxHashMap::default(),
            subjects: FxHashMap::default(),
            literals: FxHashMap::default(),
        };
        function.debug_records.iter().try_for_each(|record| survey.record(record))?;
        let mut found = survey.found;

        let mut subjects: Vec<(Subject, u32)> = survey.subjects.into_iter().collect();
        subjects.sort_by_key(|(subject, first_seen)| {
            (
                subject.variable,
                subject.recipe.bits.start,
                Reverse(subject.recipe.bits.end),
                *first_seen,
            )
        });
        let mut numbers = vec![0; subjects.len()];
        (0..).zip(&subjects).for_each(|(number, subject)| numbers[subject.1 as usize] = number);
        found.subjects = subjects.into_iter().map(|subject| subject.0).collect();
        for claim in &mut found.claims {
            claim.subject = numbers[claim.subject as usize];
            let variable = found.subjects[claim.subject as usize].variable;
            let first_from = |variable| {
                found.subjects.partition_point(|subject| subject.variable < variable) as u32
            };
            claim.siblings = first_from(variable)..first_from(variable + 1);
        }
        Ok(found)
    }

    pub fn fix(&mut self, subject: u32, place: Place) {
        if let Some(variable) = self.list.get_mut(self.subjects[subject as usize].variable as usize)
        {
            variable.fixed.push((subject, place));
        }
    }

    /// Ends the stretch of each variable whose places differ from `places`, and begins another.
    /// `mark` is asked only if there is such a variable.
    pub fn update(&mut self, places: &[(u32, Place)], mut mark: impl FnMut() -> u32) {
        let before = std::mem::take(&mut self.places);
        let (mut old, mut new, mut here) = (&before[..], places, None);
        while let Some(first) =
            old.first().into_iter().chain(new.first()).map(|place| place.0).min()
        {
            let variable = self.subjects[first as usize].variable;
            let count = |places: &[(u32, Place)]| {
                places
                    .iter()
                    .take_while(|place| self.subjects[place.0 as usize].variable == variable)
                    .count()
            };
            let ((was, old_rest), (is, new_rest)) =
                (old.split_at(count(old)), new.split_at(count(new)));
            (old, new) = (old_rest, new_rest);
            if was != is
                && self
                    .list
                    .get(variable as usize)
                    .is_some_and(|variable| variable.fixed.is_empty())
            {
                self.restart(variable, is, *here.get_or_insert_with(&mut mark));
            }
        }
        self.places = before;
        places.clone_into(&mut self.places);
    }

    fn restart(&mut self, variable: u32, places: &[(u32, Place)], mark: u32) {
        if let Some(open) = self.list[variable as usize].open.take() {
            self.history[open].marks.end = mark;
        }
        let location = self.write_location(places);
        if !location.is_empty() {
            self.list[variable as usize].open = Some(self.history.len());
            self.history.push(Stretch { variable, marks: mark..mark, location });
        }
    }

    /// The location of a variable that never moves; empty for any other.
    pub fn fixed_location(&mut self, variable: usize) -> Range<usize> {
        let mut places = std::mem::take(&mut self.list[variable].fixed);
        places.sort_by_key(|place| place.0);
        self.write_location(&places)
    }

    /// Appends the location that `places`, all of one variable and sorted, add up to.
    fn write_location(&mut self, places: &[(u32, Place)]) -> Range<usize> {
        let (start, mut pieces) = (self.locations.len(), Pieces::default());
        for &(subject, place) in places {
            let Subject { recipe, width, .. } = &self.subjects[subject as usize];
            let literal = |index| &self.literals[index as usize][..];
            pieces.add(&mut self.locations, &recipe.bits, |out| {
                recipe.locate(place, *width, literal, out)
            });
        }
        if self.locations.len() - start > MAX_LOCATION_BYTES {
            self.locations.truncate(start);
        }
        start..self.locations.len()
    }
}

/// Reads a function's debug records.
struct Survey<'a> {
    function: &'a Function<'a>,
    scopes: &'a mut Scopes,
    found: Variables,
    /// By the node and the call that it was inlined into.
    variables: FxHashMap<(Md, Option<Md>), u32>,
    /// Numbered in order of appearance.
    subjects: FxHashMap<Subject, u32>,
    literals: FxHashMap<faro_ir::Const, u32>,
}

impl Survey<'_> {
    fn record(&mut self, record: &DebugRecord) -> Result<()> {
        /// What a label's record is about.
        const NO_VARIABLE: u32 = u32::MAX - 1;
        let (function, module) = (self.function, self.function.module);
        let is_declaration = record.kind == RecordKind::Declare;
        let expression = record.expression.map(|expression| module.node(expression)).transpose()?;
        let variable = if expression.is_some() { self.variable(record)? } else { NO_VARIABLE };
        let mut recipe = Recipe::new(&expression.unwrap_or_default(), is_declaration);
        if let Some(field) = &record.field {
            let within = |bit: u32| recipe.bits.start.saturating_add(bit).min(recipe.bits.end);
            recipe.bits = within(field.start)..within(field.end);
        }
        let (width, literal) = match *function.record_operands(record) {
            [operand] => (
                function.scope.bits(function.type_of(operand)),
                operand.as_const().and_then(|constant| self.literal(constant)),
            ),
            _ => (0, None),
        };
        let (bits, next) = (
            if recipe.bits.is_empty() { WHOLE } else { recipe.bits.clone() },
            self.subjects.len() as u32,
        );
        let subject = *self.subjects.entry(Subject { variable, recipe, width }).or_insert(next);
        self.found.claims.push(Claim { subject, siblings: 0..0, bits, literal, is_declaration });
        Ok(())
    }

    fn variable(&mut self, record: &DebugRecord) -> Result<u32> {
        let module = self.function.module;
        let location = module.location(record.location)?;
        let key = (record.variable, location.inlined_at);
        if let Some(&known) = self.variables.get(&key) {
            return Ok(known);
        }
        let (node, number) = (
            module.partial_node(record.variable, &["scope", "arg"])?,
            self.found.list.len() as u32,
        );
        let (scope, _) = self.scopes.resolve(
            module,
            node.node("scope").unwrap_or(location.scope),
            location.inlined_at,
        )?;
        let parameter = node.int("arg") as u32;
        self.found.list.push(Variable {
            node: record.variable,
            scope,
            parameter,
            fixed: Vec::new(),
            open: None,
        });
        self.variables.insert(key, number);
        Ok(number)
    }

    fn literal(&mut self, constant: faro_ir::Const) -> Option<u32> {
        let scope = self.function.scope;
        let size = scope.store_size(scope.const_type(constant)) as usize;
        let bits = match scope.constant(constant) {
            Constant::Int(bits) | Constant::Float(bits) => bits,
            Constant::Zero if size <= 16 => 0,
            _ => return None,
        };
        let literals = &mut self.found.literals;
        Some(*self.literals.entry(constant).or_insert_with(|| {
            literals.push(bits.to_le_bytes()[..size].to_vec());
            literals.len() as u32 - 1
        }))
    }
}

//! Reads a function's debug records, and numbers the variables and expressions that they name.

use std::cmp::Reverse;
use std::ops::Range;

use faro_ir::metadata::{self as md, DebugUse, RecordKind};
use faro_ir::{Constant, Function, Inst, Md, Result, Value};
use faro_mc::{DebugRecord, DebugRecordKind, DebugTables, DebugVariable, ExpressionId, VariableId};
use smallvec::SmallVec;

use super::assignments::{self, Assignment};
use super::empty;
use super::metadata::Cache;
use super::scopes::Scopes;
use crate::Map;
use crate::expression::{Expression, Gives, WHOLE, split_fragment};

/// Each location of a variable lists all its fragments, so one that has more gets none.
const MAX_FRAGMENTS: usize = 256;

/// One copy of a `DILocalVariable`.
pub struct Local {
    pub node: Md,
    pub scope: u32,
    pub parameter: u32,
    /// In bits. 0 if that is not known, or if only the whole is ever described.
    pub size: u32,
    /// In [`DebugTables::variables`].
    pub fragments: Range<u32>,
}

/// A record whose fragment has no number yet.
#[derive(Clone)]
pub struct Draft {
    pub before: Inst,
    pub local: u32,
    pub bits: Range<u32>,
    pub operand: Option<Value>,
    pub operand_bytes: u8,
    pub expression: ExpressionId,
    /// Whether it is meant to hold for as long as the variable lives.
    pub is_declaration: bool,
}

/// Numbers expressions, so that equal ones have one number.
#[derive(Default)]
pub struct Expressions {
    list: Vec<Expression>,
    numbers: Map<Expression, ExpressionId>,
}

impl Expressions {
    pub const UNKNOWN: ExpressionId = ExpressionId(0);
    const OPERAND: ExpressionId = ExpressionId(1);

    fn reset(&mut self) {
        self.list.clear();
        self.list.extend([Expression::Unknown, Expression::Operand]);
        empty(&mut self.numbers);
    }

    pub fn number(&mut self, expression: Expression) -> ExpressionId {
        match expression {
            Expression::Unknown => Self::UNKNOWN,
            Expression::Operand => Self::OPERAND,
            _ => *self.numbers.entry(expression).or_insert_with_key(|expression| {
                self.list.push(expression.clone());
                ExpressionId(self.list.len() as u32 - 1)
            }),
        }
    }

    pub fn get(&self, number: ExpressionId) -> &Expression {
        &self.list[number.0 as usize]
    }
}

#[derive(Default)]
pub struct Variables {
    pub locals: Vec<Local>,
    /// Its variables are the locals' fragments: by local, then by first bit, then the larger first.
    pub tables: DebugTables,
    /// The local of each.
    pub owners: Vec<u32>,
    pub expressions: Expressions,
    /// One for each record.
    pub uses: Vec<DebugUse>,
    /// By the node and the call that it was inlined into.
    local_numbers: Map<(Md, Option<Md>), u32>,
    drafts: Vec<Draft>,
    words: Vec<u64>,
}

impl Variables {
    /// Replaces everything by what the records of `function` say.
    pub fn read(
        &mut self,
        function: &Function,
        cache: &mut Cache,
        scopes: &mut Scopes,
    ) -> Result<()> {
        self.locals.clear();
        self.expressions.reset();
        empty(&mut self.local_numbers);
        self.drafts.clear();
        self.tables.scopes.clear();
        if function.debug_records.iter().any(|record| record.kind != RecordKind::Declare) {
            for instruction in 0..function.inst_count() as u32 {
                let source = scopes.source(function, cache, instruction)?;
                self.tables.scopes.push(source.map_or(0, |source| source.scope));
            }
        }
        let mut assigned = Vec::new();
        for record in &function.debug_records {
            let Some(expression) = record.expression else { continue };
            if record.kind == RecordKind::Label {
                continue;
            }
            let local = self.local(function, record, cache, scopes)?;
            if !self.tables.scopes.is_empty()
                && !scopes.has_instructions(self.locals[local as usize].scope)
            {
                continue;
            }
            let draft = self.draft(function, record, local, expression)?;
            if draft.bits.is_empty() {
                continue;
            }
            let local = &mut self.locals[local as usize];
            if draft.bits != WHOLE
                && local.size == 0
                && let Some(ty) = cache.variable(function.module, local.node)?.ty
            {
                local.size = cache.size(function.module, ty)?;
            }
            if let Some(assignment) = Assignment::of(function, record, &draft, &mut self.words)? {
                assigned.push((self.drafts.len(), assignment));
            }
            self.drafts.push(draft);
        }
        if !assigned.is_empty() {
            let Variables { drafts, locals, expressions, .. } = self;
            assignments::resolve(function, drafts, &assigned, locals, expressions);
        }
        self.number_fragments();
        self.tables.parents.clear();
        self.tables.parents.extend(scopes.parents());
        Ok(())
    }

    fn local(
        &mut self,
        function: &Function,
        record: &md::DebugRecord,
        cache: &mut Cache,
        scopes: &mut Scopes,
    ) -> Result<u32> {
        let module = function.module;
        let location = module.location(record.location)?;
        let key = (record.variable, location.inlined_at);
        if let Some(&known) = self.local_numbers.get(&key) {
            return Ok(known);
        }
        let source = cache.variable(module, record.variable)?;
        let node = source.scope.unwrap_or(location.scope);
        let (scope, _) = scopes.resolve(module, cache, node, location.inlined_at)?;
        let number = self.locals.len() as u32;
        let parameter = source.parameter;
        self.locals.push(Local {
            node: record.variable,
            scope,
            parameter,
            size: 0,
            fragments: 0..0,
        });
        self.local_numbers.insert(key, number);
        Ok(number)
    }

    fn draft(
        &mut self,
        function: &Function,
        record: &md::DebugRecord,
        local: u32,
        expression: Md,
    ) -> Result<Draft> {
        function.module.expression(expression, &mut self.words)?;
        let (words, mut bits) = split_fragment(&self.words);
        if let Some(field) = &record.field {
            let within = |bit: u32| bits.start.saturating_add(bit).min(bits.end);
            bits = within(field.start)..within(field.end);
        }
        let is_declaration = record.kind == RecordKind::Declare;
        let gives = if is_declaration { Gives::Address } else { Gives::Value };
        let (mut expression, mut operand, mut operand_bytes) = (Expression::Unknown, None, 0);
        if let [value] = *function.record_operands(record) {
            let width = function.scope.bits(function.type_of(value));
            expression = Expression::new(words, gives, width);
            // An aggregate has no width, and no register is as wide as this makes it.
            operand_bytes =
                u8::try_from(width.div_ceil(8)).ok().filter(|&bytes| bytes != 0).unwrap_or(u8::MAX);
            // A debugger would make up the rest of the fragment from junk.
            let is_short = bits != WHOLE && (width.next_multiple_of(8) as usize) < bits.len();
            match value {
                _ if is_short && expression == Expression::Operand => {
                    expression = Expression::Unknown
                }
                Value::Const(constant) => {
                    let bytes = bytes_of(function, constant);
                    expression =
                        bytes.map_or(Expression::Unknown, |bytes| expression.of_constant(&bytes));
                }
                _ if expression != Expression::Unknown => operand = Some(value),
                _ => {}
            }
        }
        let expression = self.expressions.number(expression);
        Ok(Draft {
            before: record.before,
            local,
            bits,
            operand,
            operand_bytes,
            expression,
            is_declaration,
        })
    }

    /// Turns the drafts into variables, records and uses.
    fn number_fragments(&mut self) {
        self.collect_fragments();
        let DebugTables { records, variables, .. } = &mut self.tables;
        records.clear();
        self.uses.clear();
        // A declaration holds throughout only if no other record says anything else.
        let mut firsts: Vec<Option<&Draft>> = vec![None; variables.len()];
        let mut is_declared: Vec<bool> =
            variables.iter().map(|each| each.neighbours.len() == 1).collect();
        for draft in &self.drafts {
            let all = &self.locals[draft.local as usize].fragments;
            let own = &variables[all.start as usize..all.end as usize];
            let Ok(index) = own.binary_search_by_key(&order(&draft.bits), |own| order(&own.bits))
            else {
                continue;
            };
            let variable = VariableId(all.start + index as u32);
            let first = firsts[variable.index()].get_or_insert(draft);
            is_declared[variable.index()] &= draft.is_declaration
                && (first.operand, first.expression) == (draft.operand, draft.expression);
            let kind = match self.expressions.get(draft.expression) {
                Expression::Constant(_) => DebugRecordKind::Constant,
                _ => DebugRecordKind::Value,
            };
            let Draft { expression, operand_bytes, .. } = *draft;
            records.push(DebugRecord { variable, expression, kind, operand_bytes });
            self.uses.push(DebugUse { before: draft.before, value: draft.operand });
        }
        for record in records {
            if is_declared[record.variable.index()] && record.kind == DebugRecordKind::Value {
                record.kind = DebugRecordKind::Declaration;
            }
        }
    }

    fn collect_fragments(&mut self) {
        let mut is_whole = vec![false; self.locals.len()];
        let mut parts = Vec::new();
        for draft in &self.drafts {
            if draft.bits == WHOLE {
                is_whole[draft.local as usize] = true;
            } else {
                parts.push((draft.local, order(&draft.bits)));
            }
        }
        parts.sort_unstable();
        parts.dedup();
        let mut parts = parts.chunk_by(|a, b| a.0 == b.0).peekable();
        let variables = &mut self.tables.variables;
        variables.clear();
        self.owners.clear();
        for (number, local) in (0..).zip(&mut self.locals) {
            let own = parts.next_if(|own| own[0].0 == number).unwrap_or_default();
            let first = variables.len();
            if own.len() <= MAX_FRAGMENTS {
                let whole = is_whole[number as usize].then_some(WHOLE);
                let all =
                    whole.into_iter().chain(own.iter().map(|&(_, (start, end))| start..end.0));
                variables.extend(all.map(|bits| DebugVariable {
                    scope: local.scope,
                    bits,
                    neighbours: 0..0,
                }));
            }
            self.owners.resize(variables.len(), number);
            local.fragments = first as u32..variables.len() as u32;
            find_neighbours(&mut variables[first..], first as u32);
        }
    }
}

fn order(bits: &Range<u32>) -> (u32, Reverse<u32>) {
    (bits.start, Reverse(bits.end))
}

/// `fragments` are those of one local, and are numbered from `first`.
fn find_neighbours(fragments: &mut [DebugVariable], first: u32) {
    let mut low = 0;
    for index in 0..fragments.len() {
        let bits = fragments[index].bits.clone();
        while fragments[low].bits.end <= bits.start {
            low += 1;
        }
        let high = fragments.partition_point(|other| other.bits.start < bits.end);
        fragments[index].neighbours = first + low as u32..first + high as u32;
    }
}

/// Those of a number, or of a small vector of zeros.
fn bytes_of(function: &Function, constant: faro_ir::Const) -> Option<SmallVec<[u8; 16]>> {
    let scope = function.scope;
    let bits = match scope.constant(constant) {
        Constant::Int(bits) | Constant::Float(bits) => bits,
        Constant::Zero => 0,
        _ => return None,
    };
    let size = scope.store_size(scope.const_type(constant));
    bits.to_le_bytes().get(..size.try_into().ok()?).map(SmallVec::from_slice)
}

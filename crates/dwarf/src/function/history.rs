//! Turns the moves of each variable's fragments into its location list.

use std::ops::Range;

use faro_mc::{DebugVariable, VarBinding, VariableId};

use super::variables::{Local, Variables};
use super::{FunctionInfo, LocalInfo, MarkRange};
use crate::expression::{Expression, Pieces};

/// A list of version 4 has 16 bits for the length of a location description.
const MAX_DESCRIPTION_BYTES: usize = u16::MAX as usize;

pub enum Whereabouts {
    Unknown,
    /// The same wherever the variable is in scope. It is in [`FunctionInfo::descriptions`].
    Fixed(Range<u32>),
    /// In [`FunctionInfo::location_entries`].
    Listed(Range<u32>),
}

pub struct LocationEntry {
    pub marks: MarkRange,
    /// In [`FunctionInfo::descriptions`].
    pub description: Range<u32>,
}

/// From a mark on, a fragment has another binding.
#[derive(Clone, Copy)]
struct Move {
    mark: u32,
    fragment: VariableId,
    binding: Option<VarBinding>,
}

#[derive(Default)]
pub struct History {
    /// In order of their marks.
    moves: Vec<Move>,
    /// Those of the fragments of one local.
    bindings: Vec<Option<VarBinding>>,
}

impl History {
    pub fn clear(&mut self) {
        self.moves.clear();
    }

    #[inline]
    pub fn push(&mut self, mark: u32, fragment: VariableId, binding: Option<VarBinding>) {
        self.moves.push(Move { mark, fragment, binding });
    }

    /// Gives `info` the locals whose scopes it has, under their `scope_numbers`.
    pub fn finish(
        &mut self,
        variables: &Variables,
        scope_numbers: &[Option<u32>],
        info: &mut FunctionInfo,
    ) {
        // Each local's moves are a linked list, which spares sorting them.
        const END: u32 = u32::MAX;
        let mut firsts = vec![END; variables.locals.len()];
        let mut nexts = vec![END; self.moves.len()];
        for (index, step) in self.moves.iter().enumerate().rev() {
            let first = &mut firsts[variables.owners[step.fragment.index()] as usize];
            nexts[index] = std::mem::replace(first, index as u32);
        }
        for (local, mut next) in variables.locals.iter().zip(firsts) {
            let Some(scope) = scope_numbers[local.scope as usize] else { continue };
            let moves = std::iter::from_fn(|| {
                let step = *self.moves.get(next as usize)?;
                next = nexts[next as usize];
                Some(step)
            });
            let whereabouts = whereabouts(variables, local, scope, moves, &mut self.bindings, info);
            let Local { node, parameter, .. } = *local;
            info.locals.push(LocalInfo { node, scope, parameter, whereabouts });
        }
        info.locals.sort_by_key(|local| (local.scope, local.parameter.wrapping_sub(1)));
    }
}

/// Nobody asks for a variable outside its scope. So what happens there is left out, and an entry
/// may run across it.
fn whereabouts(
    variables: &Variables,
    local: &Local,
    scope: u32,
    moves: impl Iterator<Item = Move>,
    bindings: &mut Vec<Option<VarBinding>>,
    info: &mut FunctionInfo,
) -> Whereabouts {
    let FunctionInfo { location_entries: entries, descriptions, .. } = info;
    let fragments =
        &variables.tables.variables[local.fragments.start as usize..local.fragments.end as usize];
    let mut in_scope = &info.ranges[info.scopes[scope as usize].ranges.clone()];
    let last_mark = in_scope.last().map_or(0, |range| range.end);
    let first_entry = entries.len();
    let mut moves = moves.peekable();
    let (mut has_gap, mut follows_entry) = (false, false);
    bindings.clear();
    bindings.resize(fragments.len(), None);
    let mut start = 0;
    while let Some(range) = in_scope.first() {
        start = start.max(range.start);
        while let Some(step) = moves.next_if(|step| step.mark <= start) {
            bindings[(step.fragment.0 - local.fragments.start) as usize] = step.binding;
        }
        let end = moves.peek().map_or(last_mark, |step| step.mark.min(last_mark));
        let at = descriptions.len();
        describe(variables, local, fragments, bindings, descriptions);
        let (earlier, new) = descriptions.split_at(at);
        let is_known = !new.is_empty();
        match entries.last_mut() {
            _ if !is_known => has_gap = true,
            Some(last) if follows_entry && earlier[last.description.start as usize..] == *new => {
                last.marks.end = end;
                descriptions.truncate(at);
            }
            _ => {
                let description = at as u32..descriptions.len() as u32;
                entries.push(LocationEntry { marks: start..end, description });
            }
        }
        follows_entry = is_known;
        start = end;
        in_scope = &in_scope[in_scope.partition_point(|range| range.end <= end)..];
    }
    match &entries[first_entry..] {
        [] => Whereabouts::Unknown,
        [_] if !has_gap => Whereabouts::Fixed(entries.pop().expect("there is one").description),
        _ => Whereabouts::Listed(first_entry as u32..entries.len() as u32),
    }
}

/// Appends the location description that the `bindings` of a local's `fragments` add up to.
fn describe(
    variables: &Variables,
    local: &Local,
    fragments: &[DebugVariable],
    bindings: &[Option<VarBinding>],
    out: &mut Vec<u8>,
) {
    let start = out.len();
    let mut pieces = Pieces::new(local.size);
    let bound = fragments.iter().zip(bindings);
    let mut bound =
        bound.filter_map(|(fragment, &binding)| Some((&fragment.bits, binding?))).peekable();
    while let Some((bits, binding @ (expression, operand))) = bound.next() {
        let (mut bits, expression) = (bits.clone(), variables.expressions.get(expression));
        // One piece for neighbours in memory, so that a variable that is all there has an address.
        while matches!(expression, Expression::InMemory(_))
            && let Some((more, _)) =
                bound.next_if(|next| next.0.start == bits.end && next.1 == binding)
        {
            bits.end = more.end;
        }
        let first_bit = bits.start;
        pieces.add(out, bits, |out| expression.locate(operand, first_bit, out));
    }
    pieces.finish(out);
    if out.len() - start > MAX_DESCRIPTION_BYTES {
        out.truncate(start);
    }
}

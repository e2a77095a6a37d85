//! Runs a plan on symbolic bytes, and compares the results with the request.
//!
//! It knows only what each instruction does, and shares nothing with the search that inverts them.

use crate::{Byte, Graph, Map, Plan, Source, Step, StepId};
use faro_isa::{LaneForm, Lanes, LastOperand, Route};
use std::fmt;

/// A plan that does not do what was asked: a bug in the planner.
#[derive(Debug)]
pub struct Mismatch {
    wanted: Map,
    found: Map,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a shuffle plan gives the bytes {:?} for {:?}", self.found.0, self.wanted.0)
    }
}

impl std::error::Error for Mismatch {}

/// `wanted` reads only sources, and `held` is what [`evaluate`] gives for its plan.
pub(crate) fn check(wanted: &Graph, held: &[Map], results: &[StepId]) -> Result<(), Box<Mismatch>> {
    for (&output, &result) in wanted.outputs.iter().zip(results) {
        let map =
            wanted.map(output).substitute(|value, index| known(&wanted.sources, value, index));
        let found = held[usize::from(result)];
        if map.0.iter().zip(found.0).any(|(&want, found)| want != Byte::FREE && want != found) {
            return Err(Box::new(Mismatch { wanted: map, found }));
        }
    }
    Ok(())
}

/// A byte of a source, or the zero that it is known to be.
fn known(sources: &[Source], value: usize, index: usize) -> Byte {
    match sources[value] {
        Source::Register { zeros, .. } if zeros >> index & 1 != 0 => Byte::ZERO,
        _ => Byte::of(value, index),
    }
}

/// What each step holds. A byte that is not known is free, which meets no request.
pub(crate) fn evaluate(sources: &[Source], plan: &Plan) -> Vec<Map> {
    let mut held: Vec<Map> = Vec::with_capacity(plan.steps().len());
    let window = |source: u16, offset: u8, bytes: u8| {
        let byte = |at| known(sources, source.into(), usize::from(offset) + at);
        Map::from_fn(|at| if at < bytes.into() { byte(at) } else { Byte::FREE })
    };
    for step in plan.steps() {
        held.push(match *step {
            Step::Undefined | Step::Control(_) => Map::FREE,
            Step::Zero => Map([Byte::ZERO; 32]),
            Step::Source(source) => match sources[usize::from(source)] {
                Source::Register { bytes, .. } | Source::Gpr { bytes } => window(source, 0, bytes),
                Source::Memory { .. } => Map::FREE,
            },
            Step::Memory { source, offset, bytes } => match sources[usize::from(source)] {
                Source::Memory { bytes: size } if offset + bytes <= size => {
                    window(source, offset, bytes)
                }
                _ => Map::FREE,
            },
            Step::Apply { form, .. } if !operands_fit(sources, plan, form, step.operands()) => {
                Map::FREE
            }
            Step::Apply { form, immediate, operands } => {
                let control = match form.lanes.control_operand().map(|at| plan.step(operands[at])) {
                    Some(Step::Control(control)) => control.bytes(),
                    _ => [0; 32],
                };
                let routes = form.routes(immediate, &control);
                apply(form, &routes, operands.map(|id| &held[usize::from(id)]))
            }
        });
    }
    held
}

/// Whether each operand is of the kind and size that the form takes.
fn operands_fit(sources: &[Source], plan: &Plan, form: &LaneForm, operands: &[StepId]) -> bool {
    operands.iter().enumerate().all(|(at, &id)| {
        let expected = if at + 1 == operands.len() { form.last } else { LastOperand::Vector };
        let is_control = form.lanes.control_operand() == Some(at);
        match *plan.step(id) {
            Step::Control(control) => {
                is_control && (control.is_wide || form.operand_bytes(at) == 16)
            }
            _ if is_control => false,
            Step::Memory { bytes, .. } => {
                expected == LastOperand::Memory && usize::from(bytes) == form.operand_bytes(at)
            }
            Step::Source(source) if matches!(sources[usize::from(source)], Source::Gpr { .. }) => {
                expected == LastOperand::Gpr
            }
            _ => expected == LastOperand::Vector,
        }
    })
}

fn apply(form: &LaneForm, routes: &[Route; 32], operands: [&Map; 3]) -> Map {
    let byte = |operand: u8, index: u8| operands[usize::from(operand)].0[usize::from(index)];
    Map::from_fn(|at| match (routes[at], form.lanes) {
        (Route::Zero, _) => Byte::ZERO,
        (Route::Byte { operand, index }, _) => byte(operand, index),
        (Route::Narrowed { operand, index }, Lanes::Pack(size)) => {
            let high = index & !(size - 1) | size;
            let fits = (high..high + size).all(|index| byte(operand, index) == Byte::ZERO);
            if fits { byte(operand, index) } else { Byte::FREE }
        }
        (Route::Either, _) => match [0, 1].map(|operand| byte(operand, at as u8)) {
            [Byte::ZERO, other] | [other, Byte::ZERO] => other,
            _ => Byte::FREE,
        },
        _ => Byte::FREE,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cost;
    use faro_isa::{LANE_FORMS, Op, VPBROADCASTD, VPSHUFD, Width};

    /// Whether one xmm instruction on one operand passes as a splat of the source's dword 1.
    fn passes(source: Source, operand: Step, op: Op, last: LastOperand, immediate: u8) -> bool {
        let mut wanted = Graph { sources: vec![source], ..Graph::default() };
        let splat = Map::from_fn(|at| if at < 16 { Byte::of(0, 4 + at % 4) } else { Byte::FREE });
        wanted.outputs = vec![wanted.push(splat)];
        let is_form =
            |form: &&LaneForm| (form.op, form.width, form.last) == (op, Width::B128, last);
        let form = LANE_FORMS.iter().find(is_form).unwrap();
        let mut plan = Plan::default();
        let operands = [plan.add(operand, Cost::NONE), 0, 0];
        let result = plan.add(Step::Apply { form, immediate, operands }, Cost::NONE);
        check(&wanted, &evaluate(&wanted.sources, &plan), &[result]).is_ok()
    }

    #[test]
    fn a_wrong_immediate_is_caught() {
        let passes = |immediate| {
            passes(Source::REGISTER, Step::Source(0), VPSHUFD, LastOperand::Vector, immediate)
        };
        assert_eq!(
            (0..=u8::MAX).filter(|&immediate| passes(immediate)).collect::<Vec<_>>(),
            [0x55]
        );
    }

    #[test]
    fn a_load_of_the_wrong_size_or_out_of_bounds_is_caught() {
        let passes = |size, bytes| {
            let load = Step::Memory { source: 0, offset: 4, bytes };
            passes(Source::Memory { bytes: size }, load, VPBROADCASTD, LastOperand::Memory, 0)
        };
        assert_eq!([passes(8, 4), passes(4, 4), passes(16, 8)], [true, false, false]);
    }
}

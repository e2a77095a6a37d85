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

/// What each step of a plan holds. A byte that is not known is free, which meets no request.
#[derive(Debug)]
pub struct Held {
    bytes: Vec<Byte>,
    /// That of the widest register in the request.
    width: usize,
}

impl Held {
    /// 32 bytes, or 64 if the request has such a value.
    pub fn of(&self, step: StepId) -> &[Byte] {
        &self.bytes[usize::from(step) * self.width..][..self.width]
    }
}

/// `wanted` reads only sources, and `held` is what [`evaluate`] gives for its plan.
pub(crate) fn check(wanted: &Graph, held: &Held, results: &[StepId]) -> Result<(), Box<Mismatch>> {
    for (&output, &result) in wanted.outputs.iter().zip(results) {
        let map =
            wanted.map(output).substitute(|value, index| known(&wanted.sources, value, index));
        let found = Map(held.of(result).as_chunks().0[usize::from(wanted.is_upper(output))]);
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

/// Only the sources of `request` matter.
pub(crate) fn evaluate(request: &Graph, plan: &Plan) -> Held {
    let width = if request.uppers.is_empty() { 32 } else { 64 };
    let mut bytes = vec![Byte::FREE; width * plan.steps().len()];
    let is_memory = |source: u16| matches!(request.source(source.into()), Source::Memory { .. });
    let read = |own: &mut [Byte], source: usize, offset: usize| {
        for (byte, at) in own.iter_mut().zip(offset..) {
            *byte = known(&request.sources, source + at / 32, at % 32);
        }
    };
    for (id, step) in plan.steps().enumerate() {
        let (earlier, rest) = bytes.split_at_mut(id * width);
        let own = &mut rest[..width];
        match *step {
            Step::Zero => own.fill(Byte::ZERO),
            // An upper half is in no register of its own.
            Step::Source(source) if !is_memory(source) && !request.is_upper(source.into()) => {
                read(&mut own[..request.whole_bytes(source.into())], source.into(), 0);
            }
            Step::Memory { source, offset, bytes }
                if is_memory(source)
                    && usize::from(offset + bytes) <= request.whole_bytes(source.into()) =>
            {
                read(&mut own[..bytes.into()], source.into(), offset.into());
            }
            Step::Apply { form, immediate, operands }
                if operands_fit(&request.sources, plan, form, step.operands()) =>
            {
                let steering = form.lanes.control_operand();
                let control = steering.map_or([0; 64], |at| plan.control(operands[at]));
                let operands = operands.map(|id| &earlier[usize::from(id) * width..][..width]);
                for (at, byte) in (0..).zip(own) {
                    *byte = follow(form, form.route(at, immediate, &control), at, operands);
                }
            }
            _ => {}
        }
    }
    Held { bytes, width }
}

/// Whether each operand is of the kind and size that the form takes.
fn operands_fit(sources: &[Source], plan: &Plan, form: &LaneForm, operands: &[StepId]) -> bool {
    let takes_mask = matches!(form.lanes, Lanes::BlendMasked(_));
    let vector_bytes = |id: StepId| match plan.step(id) {
        Step::Control(control) => Some(if control.is_wide { 32 } else { 16 }),
        Step::Controls(_) => Some(64),
        _ => None,
    };
    operands.iter().enumerate().all(|(at, &id)| {
        let expected = if at + 1 == operands.len() { form.last } else { LastOperand::Vector };
        let is_control = form.lanes.control_operand() == Some(at);
        match *plan.step(id) {
            Step::Mask(_) => is_control && takes_mask,
            _ if let Some(bytes) = vector_bytes(id) => {
                is_control && !takes_mask && bytes >= form.operand_bytes(at)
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

/// The byte that a route brings to a place.
fn follow(form: &LaneForm, route: Route, at: u8, operands: [&[Byte]; 3]) -> Byte {
    let byte = |operand: u8, index: u8| operands[usize::from(operand)][usize::from(index)];
    match (route, form.lanes) {
        (Route::Zero, _) => Byte::ZERO,
        (Route::Byte { operand, index }, _) => byte(operand, index),
        (Route::Narrowed { operand, index }, Lanes::Pack(size)) => {
            let high = index & !(size - 1) | size;
            let fits = (high..high + size).all(|index| byte(operand, index) == Byte::ZERO);
            if fits { byte(operand, index) } else { Byte::FREE }
        }
        (Route::Either, _) => match [byte(0, at), byte(1, at)] {
            [Byte::ZERO, other] | [other, Byte::ZERO] => other,
            _ => Byte::FREE,
        },
        _ => Byte::FREE,
    }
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
        check(&wanted, &evaluate(&wanted, &plan), &[result]).is_ok()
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

//! Describes a solution for a reader: the lanes wanted, and the lanes after each instruction.

use crate::{Byte, Graph, Map, Solution, Source, Step, StepId};
use faro_isa::Width;
use std::fmt::{self, Display};

/// Sources are called `a`, `b` and so on, and `a3` is lane 3 of `a`. Lanes have at most
/// `element` bytes, and fewer if the shuffles part such lanes.
pub fn explain<'a>(
    request: &'a Graph,
    solution: &'a Solution,
    element: usize,
) -> impl Display + 'a {
    fmt::from_fn(move |f| {
        let flat = request.flattened();
        let wanted = || flat.outputs.iter().map(|&output| flat.map(output));
        let is_whole = |&size: &usize| {
            wanted().all(|map| map.0.chunks(size).all(|lane| whole(lane).is_some()))
        };
        let size =
            [8, 4, 2].into_iter().filter(|&size| size <= element).find(is_whole).unwrap_or(1);

        for (number, source) in request.sources.iter().enumerate() {
            match source {
                Source::Register { .. } => {}
                Source::Memory { bytes } => {
                    writeln!(f, "  given   {}: {bytes} bytes of memory", name(number))?
                }
                Source::Gpr { .. } => {
                    writeln!(f, "  given   {}: a general register", name(number))?
                }
            }
        }
        for (map, &result) in wanted().zip(&solution.results) {
            let bytes = if map.half(1) == Map::FREE { 16 } else { 32 };
            let (lanes, result) = (lanes(&map.0[..bytes], size), operand(solution, result));
            writeln!(f, "  want    {lanes} in {}-bit lanes, as {result}", 8 * size)?;
        }
        solution.folds.iter().try_for_each(|fold| writeln!(f, "  fold    {fold}"))?;
        for (id, step) in (0..).zip(solution.plan.steps()) {
            let Step::Apply { form, immediate, .. } = *step else { continue };
            let mut operands: Vec<_> =
                step.operands().iter().map(|&id| operand(solution, id)).collect();
            operands.extend(form.lanes.has_immediate().then(|| format!("{immediate:#x}")));
            let text = format!("{} = {} {}", operand(solution, id), form.op, operands.join(", "));
            let bytes = if form.width == Width::B256 { 32 } else { 16 };
            writeln!(
                f,
                "  {text:<38} {}",
                lanes(&solution.held[usize::from(id)].0[..bytes], size)
            )?;
        }
        writeln!(f, "  cost    {}", solution.plan.cost())
    })
}

fn name(source: usize) -> String {
    match u8::try_from(source) {
        Ok(letter @ 0..26) => char::from(b'a' + letter).into(),
        _ => format!("s{source}_"),
    }
}

fn operand(solution: &Solution, id: StepId) -> String {
    match *solution.plan.step(id) {
        Step::Undefined => "anything".into(),
        Step::Zero => "zero".into(),
        Step::Control(_) => "control".into(),
        Step::Source(source) => name(source.into()),
        Step::Memory { source, offset, bytes } => {
            format!("{}[{offset}..{}]", name(source.into()), offset + bytes)
        }
        Step::Apply { .. } => {
            let earlier = solution.plan.steps().take(id.into());
            format!("%{}", earlier.filter(|step| matches!(step, Step::Apply { .. })).count())
        }
    }
}

/// The first byte of the lane that these bytes are all part of, if there is one.
fn whole(lane: &[Byte]) -> Option<Byte> {
    let mut first = Byte::FREE;
    for (at, &byte) in lane.iter().enumerate() {
        first.absorb(match byte.origin() {
            Some((value, index)) if index % lane.len() == at => Byte::of(value, index - at),
            Some(_) => return None,
            None => byte,
        })?;
    }
    Some(first)
}

/// `_` is a lane that may hold anything, and `?` one that is made of parts of several.
fn lanes(bytes: &[Byte], size: usize) -> String {
    let lane = |lane: &[Byte]| match whole(lane) {
        Some(first) => first.origin().map_or_else(
            || format!("{first:?}"),
            |(value, index)| format!("{}{}", name(value), index / size),
        ),
        None => "?".into(),
    };
    let half = |half: &[Byte]| half.chunks(size).map(lane).collect::<Vec<_>>().join(" ");
    format!("[{}]", bytes.chunks(16).map(half).collect::<Vec<_>>().join(" | "))
}

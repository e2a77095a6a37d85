//! Describes a solution for a reader: the lanes wanted, and the lanes after each instruction.

use crate::{Byte, Graph, Map, Solution, Source, Step, StepId};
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
                _ if request.is_upper(number) => {}
                Source::Register { .. } => {}
                Source::Memory { .. } => {
                    let bytes = request.whole_bytes(number);
                    writeln!(f, "  given   {}: {bytes} bytes of memory", name(request, number))?
                }
                Source::Gpr { .. } => {
                    writeln!(f, "  given   {}: a general register", name(request, number))?
                }
            }
        }
        for (&output, &result) in flat.outputs.iter().zip(&solution.results) {
            let mut bytes = flat.map(output).0.to_vec();
            if flat.is_upper(output) {
                continue;
            } else if flat.is_half(output) {
                bytes.extend(flat.map(output + 1).0);
            } else if flat.map(output).half(1) == Map::FREE {
                bytes.truncate(16);
            }
            let (lanes, result) =
                (lanes(request, &bytes, size), operand(request, solution, result));
            writeln!(f, "  want    {lanes} in {}-bit lanes, as {result}", 8 * size)?;
        }
        solution.folds.iter().try_for_each(|fold| writeln!(f, "  fold    {fold}"))?;
        for (id, step) in (0..).zip(solution.plan.steps()) {
            let Step::Apply { form, immediate, .. } = *step else { continue };
            let mut operands: Vec<_> =
                step.operands().iter().map(|&id| operand(request, solution, id)).collect();
            operands.extend(form.lanes.has_immediate().then(|| format!("{immediate:#x}")));
            let text =
                format!("{} = {} {}", operand(request, solution, id), form.op, operands.join(", "));
            let bytes = &solution.held.of(id)[..form.width.bytes() as usize];
            writeln!(f, "  {text:<38} {}", lanes(request, bytes, size))?;
        }
        writeln!(f, "  cost    {}", solution.plan.cost())
    })
}

/// Both halves of a zmm register have one name.
fn name(request: &Graph, source: usize) -> String {
    let source = source - request.uppers.partition_point(|&upper| upper <= source);
    match u8::try_from(source) {
        Ok(letter @ 0..26) => char::from(b'a' + letter).into(),
        _ => format!("s{source}_"),
    }
}

fn operand(request: &Graph, solution: &Solution, id: StepId) -> String {
    match *solution.plan.step(id) {
        Step::Undefined => "anything".into(),
        Step::Zero => "zero".into(),
        Step::Control(_) | Step::Controls(_) => "control".into(),
        Step::Mask(_) => "mask".into(),
        Step::Source(source) => name(request, source.into()),
        Step::Memory { source, offset, bytes } => {
            let offset = offset + 32 * u8::from(request.is_upper(source.into()));
            format!("{}[{offset}..{}]", name(request, source.into()), offset + bytes)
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
fn lanes(request: &Graph, bytes: &[Byte], size: usize) -> String {
    let lane = |lane: &[Byte]| match whole(lane) {
        Some(first) => request.locate(first).map_or_else(
            || format!("{first:?}"),
            |(value, index)| format!("{}{}", name(request, value), index / size),
        ),
        None => "?".into(),
    };
    let half = |half: &[Byte]| half.chunks(size).map(lane).collect::<Vec<_>>().join(" ");
    format!("[{}]", bytes.chunks(16).map(half).collect::<Vec<_>>().join(" | "))
}

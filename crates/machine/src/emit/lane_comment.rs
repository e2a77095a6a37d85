//! The comment that shows what an instruction does to lanes: `xmm0 = xmm0[1,0],zero,mem[3]`.

use faro_isa::{LaneForm, Lanes, Route, Width};
use faro_mc::{Inst, Operand, RegKind};
use std::fmt::{self, Display};

/// `None` unless the instruction moves lanes in a way that its own operands show.
pub fn comment(inst: &Inst) -> Option<impl Display> {
    let [Operand::Reg(result), sources @ ..] = inst.operands() else { return None };
    let width = match result.kind {
        RegKind::Xmm => Width::B128,
        RegKind::Ymm => Width::B256,
        _ => return None,
    };
    if !inst.decorations.is_empty() {
        return None;
    }
    let form = LaneForm::of(inst.op, width)?;
    let size = element_size(form.lanes)?;
    let immediate = match sources.last()? {
        Operand::Imm(immediate) => *immediate as u8,
        Operand::Reg(reg) if !matches!(reg.kind, RegKind::Xmm | RegKind::Ymm) => return None,
        _ if form.lanes.has_immediate() => return None,
        _ => 0,
    };
    // From memory, `vinsertps` reads one dword and ignores which the immediate names.
    let is_one_dword = form.lanes == Lanes::InsertAndZero && matches!(sources[1], Operand::Mem(_));
    let immediate = if is_one_dword { immediate & 0x3f } else { immediate };

    let lane = move |at| match form.route(at, immediate, &[]) {
        Route::Byte { operand, index } => Some((sources[usize::from(operand)], index / size)),
        _ => None,
    };
    let lanes: Vec<_> = (0..width.bytes() as u8).step_by(size.into()).map(lane).collect();
    Some(fmt::from_fn(move |f| {
        let is_run = |a: &Option<(Operand, u8)>, b: &Option<(Operand, u8)>| {
            a.zip(*b).is_some_and(|(a, b)| a.0 == b.0)
        };
        let runs: Vec<String> = lanes.chunk_by(is_run).map(run).collect();
        write!(f, "{} = {}", result.name(), runs.join(","))
    }))
}

fn run(lanes: &[Option<(Operand, u8)>]) -> String {
    let indices: Vec<String> = lanes.iter().flatten().map(|(_, index)| index.to_string()).collect();
    match lanes[0] {
        Some((Operand::Reg(reg), _)) => format!("{}[{}]", reg.name(), indices.join(",")),
        Some(_) => format!("mem[{}]", indices.join(",")),
        None => "zero".into(),
    }
}

/// The lanes that a comment counts in, for the instructions that llc comments on.
fn element_size(lanes: Lanes) -> Option<u8> {
    use Lanes::*;
    match lanes {
        Lowest(size @ ..16) | Duplicate(size, _) | Extend(size, _) | Blend(size) => Some(size),
        Permute(size, _) | Shuffle(size) | Unpack(size, _) => Some(size),
        Shift(16, _) | Align => Some(1),
        InsertAndZero => Some(4),
        PermuteHalves | Broadcast(16) => Some(8),
        _ => None,
    }
}

//! The `fold-masks` pass: a select becomes the mask of the instruction that feeds it, trees of logic
//! become `vpternlog`, and masks stay in their registers.
//!
//! It follows `shuffles`, so that the instructions of a plan can be masked too.

use faro_dag::{
    Builder, Cfg, Dag, Expr, Graph, Machine, Op, Rewrite, Sweep, Type, Value, Values, rebuild,
};
use faro_isa::{self as isa, Decorations};

use super::multiply_add::MultiplyAdd;
use super::parameters::MaskParameters;
use super::ternary::Tree;
use super::{is_enabled, mask_logic, masks, memory};
use crate::Subtarget;
use crate::nodes::{MachineNodes, instruction, op_of, shapes_of};
use crate::vector::{native, uncast};

pub fn run(dag: &mut Dag, subtarget: &Subtarget) {
    if is_enabled(dag) {
        let sweep = Sweep::new(dag);
        let parameters = MaskParameters::new(dag);
        rebuild(dag, subtarget, &sweep, &mut Folder { subtarget, parameters });
    }
}

/// Whether a value, and the vector that it may be a cast of, can go into the node being built: they
/// have no other user, and do not move into a loop or past a change of the rounding mode.
pub(super) fn is_private(b: &Builder, value: Value) -> bool {
    let inner = uncast(b, value);
    b.has_one_use(value)
        && b.has_one_use(inner)
        && b.node(inner).block == b.block()
        && b.may_recompute(inner)
}

struct Folder<'a> {
    subtarget: &'a Subtarget,
    parameters: MaskParameters,
}

impl Rewrite for Folder<'_> {
    const IS_LEGAL: bool = true;

    fn node(&mut self, b: &mut Builder, old: &Graph, value: Value, e: Expr) -> Value {
        let words: Values;
        let mut e = e;
        if old.operands(value).iter().any(|&operand| self.parameters.is_retyped(operand)) {
            let as_before = |(&old, &new): (&Value, &Value)| {
                if self.parameters.is_retyped(old) { self.parameters.word_of(b, new) } else { new }
            };
            words = old.operands(value).iter().zip(e.operands).map(as_before).collect();
            e.operands = &words;
        }
        let folded = match e.view() {
            (Op::Machine(machine), &[no, yes, on]) if masks::is_blend(op_of(machine)) => {
                self.blend(b, e.ty, on, yes, no)
            }
            _ => mask_logic::simplify(b, e)
                .or_else(|| ternary_logic(b, e))
                .or_else(|| with_signs(b, e)),
        };
        folded.unwrap_or_else(|| b.build(e))
    }

    fn parameter(&mut self, b: &mut Builder, old: &Graph, parameter: Value) -> Value {
        self.parameters.add(b, parameter, old.ty(parameter))
    }

    fn argument(&mut self, b: &mut Builder, parameter: Value, new: Value, out: &mut Vec<Value>) {
        out.push(self.parameters.argument(b, parameter, new));
    }

    fn approximated(&self, _: &Graph, _: &Cfg) -> Vec<Value> {
        self.parameters.chosen().collect()
    }
}

fn ternary_logic(b: &mut Builder, e: Expr) -> Option<Value> {
    let tree = Tree::of(b, e)?;
    if tree.instructions < 2 {
        return None;
    }
    let (sources, table) = tree.instruction(b, None);
    Some(b.machine_with(isa::VPTERNLOGD, e.ty, &sources, table))
}

/// Selection absorbs negations only into a multiply-add that rounds as usual.
fn with_signs(b: &mut Builder, e: Expr) -> Option<Value> {
    let Op::Machine(machine) = e.op else { return None };
    let is_negated = e.operands.iter().any(|&operand| b.op(operand) == Op::FNeg);
    if machine.decorations.rounding().is_none() || !is_negated {
        return None;
    }
    let (op, sources) = MultiplyAdd::of(b, e.op, e.operands)?.overwriting(b, None);
    Some(b.decorated(instruction(op, None), machine.decorations, e.ty, &sources))
}

impl Folder<'_> {
    fn blend(&self, b: &mut Builder, ty: Type, on: Value, yes: Value, no: Value) -> Option<Value> {
        if let Some(masked) = self.masked(b, ty, on, yes, no) {
            return Some(masked);
        }
        if !is_cleared(b, yes) && !is_private(b, no) {
            return None;
        }
        let off = mask_logic::inverse(b, on, ty.lanes())?;
        self.masked(b, ty, off, no, yes)
    }

    /// `yes` as one instruction that leaves `no` in the lanes that are off.
    fn masked(&self, b: &mut Builder, ty: Type, on: Value, yes: Value, no: Value) -> Option<Value> {
        let kept = (!is_cleared(b, no)).then_some(no);
        let found = self.maskable(b, ty, yes, kept);
        let (machine, mut sources) = match (found, kept) {
            (Some(found), _) => found,
            (None, None) => (instruction(memory::move_for(ty), None), [yes][..].into()),
            (None, Some(_)) => return None,
        };
        if let Some(kept) = kept {
            let shapes = shapes_of(b, ty, &sources, machine.immediate);
            let overwrites = shapes.len() > 4 || !op_of(machine).has_form(&shapes);
            if !overwrites {
                sources.insert(0, kept);
            } else if uncast(b, sources[0]) != uncast(b, kept) {
                return None;
            }
        }
        sources.push(on);
        let masking = if kept.is_some() { Decorations::MASKED } else { Decorations::ZEROING };
        Some(b.decorated(machine, masking, ty, &sources))
    }

    /// The instruction of `value`, if a bit of its mask would stand for a lane of `ty`. One that
    /// overwrites a source is arranged to overwrite `kept`.
    fn maskable(
        &self,
        b: &Builder,
        ty: Type,
        value: Value,
        kept: Option<Value>,
    ) -> Option<(Machine, Values)> {
        if !is_private(b, value) {
            return None;
        }
        let e = b.expr(uncast(b, value));
        let own =
            if let Op::Machine(machine) = e.op { machine.decorations } else { Decorations::NONE };
        if let Some(fused) = MultiplyAdd::of(b, e.op, e.operands) {
            let (op, sources) = fused.overwriting(b, kept);
            let machine = Machine { decorations: own, ..instruction(op, None) };
            return (e.ty.bits() == ty.bits()).then(|| (machine, sources[..].into()));
        }
        let (mut machine, mut sources) = match e.op {
            _ if own.is_masked() || !e.ty.is_vector() => return None,
            _ if let Some(tree) = Tree::of(b, e) => logic(b, e, &tree, ty, kept),
            Op::Machine(machine) => (machine, Values::from(e.operands)),
            _ => {
                let native = native::instruction(b, e)?;
                (instruction(native.op, native.immediate), native.sources[..].into())
            }
        };
        if let (Some(other), Some(kept)) = (overwriting_indices(op_of(machine)), kept)
            && uncast(b, sources[1]) == uncast(b, kept)
        {
            machine = instruction(other, None);
            sources.swap(0, 1);
        }
        let op = op_of(machine);
        let shapes = shapes_of(b, ty, &sources, machine.immediate);
        let form = [&shapes[..], &shapes[1..]]
            .into_iter()
            .find_map(|shapes| (shapes.len() <= 4).then(|| op.evex_form_of(shapes))?)?;
        // From an xmm register, these clear the upper lanes whatever the mask says.
        let narrows = matches!(
            op,
            isa::VPMOVWB
                | isa::VPMOVDW
                | isa::VPMOVQD
                | isa::VCVTPD2PS
                | isa::VCVTPD2DQ
                | isa::VCVTTPD2DQ
                | isa::VCVTTPD2UDQ
                | isa::VCVTQQ2PS
                | isa::VCVTUQQ2PS
        );
        let fits = op.masked_lane_bytes() == Some(ty.bits() / 8)
            && !(narrows && b.ty(sources[0]).total_bits() == 128)
            && form.feature.is_none_or(|feature| self.subtarget.has(feature));
        fits.then_some((machine, sources))
    }
}

/// Whether zeros will do for it.
fn is_cleared(b: &Builder, value: Value) -> bool {
    b.is_zero(value) || b.is_unspecified(value)
}

/// Logic has an instruction for doublewords, and one for quadwords.
fn logic(b: &Builder, e: Expr, tree: &Tree, ty: Type, kept: Option<Value>) -> (Machine, Values) {
    let pick = |dwords, qwords| if ty.bits() == 32 { dwords } else { qwords };
    let inverted = |(x, other)| Some([b.not_of(uncast(b, x))?, other]);
    let (op, sources) = match e.view() {
        (Op::And, &[x, y]) => match [(x, y), (y, x)].into_iter().find_map(inverted) {
            Some(sources) => (pick(isa::VPANDND, isa::VPANDNQ), sources),
            None => (pick(isa::VPANDD, isa::VPANDQ), [x, y]),
        },
        (Op::Or, &[x, y]) => (pick(isa::VPORD, isa::VPORQ), [x, y]),
        (Op::Xor, &[x, y]) => (pick(isa::VPXORD, isa::VPXORQ), [x, y]),
        _ => {
            let (sources, table) = tree.instruction(b, kept);
            let op = pick(isa::VPTERNLOGD, isa::VPTERNLOGQ);
            return (instruction(op, Some(table)), sources[..].into());
        }
    };
    (instruction(op, None), sources[..].into())
}

/// The permutation of two tables that overwrites its indices, for one that overwrites a table.
fn overwriting_indices(op: isa::Op) -> Option<isa::Op> {
    Some(match op {
        isa::VPERMT2B => isa::VPERMI2B,
        isa::VPERMT2W => isa::VPERMI2W,
        isa::VPERMT2D => isa::VPERMI2D,
        isa::VPERMT2Q => isa::VPERMI2Q,
        isa::VPERMT2PS => isa::VPERMI2PS,
        isa::VPERMT2PD => isa::VPERMI2PD,
        _ => return None,
    })
}

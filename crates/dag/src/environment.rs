//! The floating-point environment: which nodes use it, and which may change or inspect it.
//!
//! The crate's documentation states the rules that rest on these questions.

use crate::{Builder, EnvironmentUse, Kind, Node, Op, Reduction, Type, Value};

impl Op {
    /// Whether the result depends on the rounding mode or on how denormals are treated, or the
    /// operation may raise an exception.
    #[inline]
    pub fn uses_environment(self) -> bool {
        match self {
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::Sqrt | Op::Fma | Op::Round(_) => true,
            Op::FMin(_) | Op::FMax(_) | Op::Canonicalize | Op::FCompare(_) => true,
            Op::FloatExtend | Op::FloatTrunc | Op::IntToFloat(_) => true,
            Op::FloatToInt(_) | Op::FloatToIntSat(_) | Op::RoundToInt => true,
            Op::Reduce(kind) => matches!(
                kind,
                Reduction::FAdd | Reduction::FMul | Reduction::FMin(_) | Reduction::FMax(_)
            ),
            Op::Machine(machine) | Op::MachineTest(machine, _) => {
                machine.environment == EnvironmentUse::Computes
            }
            _ => false,
        }
    }

    /// Whether the effect may change the environment, or look at the exceptions raised so far.
    #[inline]
    pub fn is_float_barrier(self) -> bool {
        match self {
            Op::Call(_) | Op::Asm(_) => true,
            Op::MachineEffect(machine) => machine.environment == EnvironmentUse::Controls,
            _ => false,
        }
    }

    /// Whether a node of the type `ty` must stay between the float barriers around it.
    ///
    /// A scalar compare need not, outside a strict function: no rounding mode affects it, and the
    /// selector repeats it beside each reader of its flags, as llc does.
    #[inline]
    pub(crate) fn stays_between_barriers(self, ty: Type) -> bool {
        self.uses_environment() && ty != Type::I1
    }
}

impl Node {
    /// Whether no pass may move the node across one that [`Op::is_float_barrier`].
    #[inline]
    pub fn stays_between_barriers(&self) -> bool {
        self.op.stays_between_barriers(self.ty)
    }
}

impl Builder<'_> {
    /// Whether a node made of the operation is an effect, since the function is strict.
    #[inline]
    pub fn is_strict(&self, op: Op) -> bool {
        self.function.is_strict && op.uses_environment()
    }

    /// Whether the operation that gave `value` may be done again here, in its place. A rule must
    /// ask before it looks through a float operation and builds another from its operands.
    pub fn may_recompute(&self, value: Value) -> bool {
        let node = self.node(value);
        let has_crossed = self.function.has_float_barriers && value.0 < self.after_float_barrier;
        node.kind == Kind::Pure && !(has_crossed && node.stays_between_barriers())
    }
}

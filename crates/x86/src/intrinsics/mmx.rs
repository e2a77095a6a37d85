//! MMX's intrinsics, which clang wrote until release 20. Each is done by its SSE namesake in the low
//! half of an xmm register, so the x87's state is never touched.

use faro_dag::{Builder, Lane, Op, Type, Value, Values};
use faro_isa::{self as isa, Lowering};

use super::Call;
use crate::nodes::MachineNodes;

fn is_mmx(ty: Type) -> bool {
    ty.total_bits() == 64 && ty.is_vector()
}

impl Call {
    pub(super) fn uses_mmx(&self, b: &Builder) -> bool {
        is_mmx(self.ty) || self.sources.iter().any(|&source| is_mmx(b.ty(source)))
    }

    pub(super) fn in_low_half(&self, b: &mut Builder) -> Value {
        let ty = if is_mmx(self.ty) { self.ty.by(2 * self.ty.lanes()) } else { self.ty };
        let sources: Values = match (self.op, &self.sources[..]) {
            (_, &[x, y]) if self.lowering == Lowering::Joined => {
                [b.concatenate(&[x, y]); 2][..].into()
            }
            // `palignr`.
            (isa::VPSRLDQ, &[high, low]) => [b.concatenate(&[low, high])][..].into(),
            // `cvtpi2ps` keeps the upper lanes of its first operand.
            (isa::VCVTDQ2PS, &[kept, integers]) => {
                let integers = self.widened(b, integers);
                let converted = b.machine(self.op, ty, &[integers]);
                return b.shuffle_by(&[converted, kept], 4, |i| Lane::of(i / 2, i));
            }
            (_, sources) => sources.iter().map(|&source| self.widened(b, source)).collect(),
        };
        let whole = Call { ty, sources, ..*self }.value(b);
        match self.op {
            isa::VPMOVMSKB => b.binary_with(Op::And, whole, 0xff),
            _ if is_mmx(self.ty) => b.subvector(whole, 0, self.ty.lanes()),
            _ => whole,
        }
    }

    /// The operand in both halves, so that the bit of an index that MMX ignores makes no difference.
    fn widened(&self, b: &mut Builder, source: Value) -> Value {
        let ty = b.ty(source);
        let lanes = ty.lanes();
        match self.op {
            _ if !is_mmx(ty) => source,
            // These read on from the middle of their operands.
            isa::VPUNPCKHBW | isa::VPUNPCKHWD | isa::VPUNPCKHDQ => {
                b.shuffle_by(&[source], 2 * lanes, |i| Lane::of(0, (i + lanes / 2) % lanes))
            }
            _ => b.concatenate(&[source, source]),
        }
    }
}

//! A machine with no instructions of its own, so that the interpreter can run all that it selects.

use faro_dag::{
    Builder, Call, CallSite, Dag, Expr, Extremum, Function, KnownBits, MaskForm, Op, Reg, Rounding,
    Segment, Sign, Spread, Target, Type, Value, Values, VectorRegisters,
};

pub struct Plain {
    /// Whether it selects every operation on legal types, or only those that have no expansion.
    pub is_rich: bool,
    pub vectors: VectorRegisters,
}

impl Plain {
    /// Each of a few machines in turn.
    pub fn numbered(seed: u64) -> Plain {
        let (widest, masks) = match seed % 5 {
            0 => (128, MaskForm::Lanes),
            1 => (512, MaskForm::Bits),
            _ => (256, MaskForm::Lanes),
        };
        Plain {
            is_rich: seed.is_multiple_of(2),
            vectors: VectorRegisters { narrowest: 128, widest, preferred: widest, masks },
        }
    }
}

impl Target for Plain {
    fn vector_registers(&self) -> VectorRegisters {
        self.vectors
    }

    fn is_cheap_multiplier(&self, factor: u64) -> bool {
        matches!(factor, 1..=5 | 8 | 9)
    }
    fn thread_segment(&self) -> Segment {
        unreachable!("no graph here has a thread")
    }
    fn selects(&self, dag: &Dag, e: Expr) -> bool {
        use Op::*;
        let Some(&last) = e.operands.last() else { return true };
        let source = dag.ty(last);
        let is_native = |ty: Type| matches!(ty.bits(), 32 | 64);
        match e.op {
            Load | Store => e.ty != Type::I1 && source != Type::I1,
            Add | Sub | Mul | Shl | Shr(_) | Compare(_) => source != Type::I1,
            Div(_) | Rem(_) => {
                source.is_word() && source != Type::I1 && dag.bits_of(last).is_none()
            }
            MulHigh(_) => source == Type::I64 || (self.is_rich && source != Type::I1),
            Min(_) | Max(_) | Abs | Overflows(..) | FunnelLeft | FunnelRight | ByteSwap => {
                self.is_rich && source != Type::I1
            }
            CountOnes | LeadingZeros | TrailingZeros => self.is_rich && source != Type::I1,
            AddSat(_) | SubSat(_) | ShlSat(_) | BitReverse | ThreeWay(_) => false,
            FAdd | FSub | FMul | FDiv | Sqrt | Fma | FCompare(_) => is_native(source),
            FNeg | FAbs | CopySign | FMin(Extremum::Second) | FMax(Extremum::Second) => {
                self.is_rich && is_native(source)
            }
            Round(how) => is_native(source) && how != Rounding::NearestAway,
            FMin(_) | FMax(_) | Canonicalize | IsClass(_) | FloatToIntSat(_) => false,
            FloatToInt(sign) | IntToFloat(sign) => {
                sign == Sign::Signed && is_native(source) && is_native(e.ty)
            }
            RoundToInt => is_native(source) && is_native(e.ty),
            FloatExtend => source.element() != Type::BF16,
            FloatTrunc => e.ty.element() != Type::BF16 || source.element() != Type::F32,
            Reduce(_) | ExtractAt | InsertAt => false,
            MaskedLoad(spread) | MaskedStore(spread) => self.is_rich && spread == Spread::InPlace,
            _ => true,
        }
    }

    fn expand(&self, _: &mut Builder, _: Expr) -> Option<Value> {
        None
    }

    fn combine(&self, _: &mut Builder, _: Expr) -> Option<Value> {
        None
    }

    fn known_bits(&self, _: &Dag, _: Value, _: u32) -> KnownBits {
        KnownBits::default()
    }

    fn instruction_name(&self, _: u16) -> &'static str {
        unreachable!("it has no instructions")
    }

    /// The one argument is an address.
    fn enter(&self, b: &mut Builder) -> Values {
        [b.make(Op::Argument(Reg::RAX), Type::I64, &[])][..].into()
    }

    /// There is no library to call.
    fn call(&self, b: &mut Builder, site: &CallSite) -> Option<Values> {
        Some(
            site.signature
                .results
                .iter()
                .map(|result| b.refuse(result.ty, NO_LIBRARY.into()))
                .collect(),
        )
    }

    fn leave(&self, b: &mut Builder, _: &[Value]) {
        let id = b.new_call(Call::default());
        b.effect(Op::Return(id), &[]);
    }

    fn start_variadic(&self, _: &mut Builder, _: Value) {
        unreachable!("no graph is variadic")
    }

    fn variadic_list_bytes(&self, _: &Function) -> u64 {
        unreachable!("no graph is variadic")
    }

    fn next_variadic(&self, _: &mut Builder, _: Value, _: Type) -> Value {
        unreachable!("no graph is variadic")
    }

    fn intrinsic(&self, _: &mut Builder, _: &str, _: &[Value], _: &[Type]) -> Option<Values> {
        None
    }
}

pub const NO_LIBRARY: &str = "a library call";

//! Answers the DAG's questions about x86, by handing each to the module that knows.

use crate::{Subtarget, avx512, convention, hints, inline_asm, intrinsics, scalar, vector};
use faro_dag::{
    AsmSite, Builder, CallSite, Convention, Dag, Expr, Function, KnownBits, Segment, Target, Type,
    Value, Values, VectorRegisters,
};

impl Target for Subtarget {
    fn vector_registers(&self) -> VectorRegisters {
        self.vectors
    }

    /// What `lea` can do: an index scaled by 1, 2, 4 or 8, with or without itself as the base.
    fn is_cheap_multiplier(&self, factor: u64) -> bool {
        matches!(factor, 1..=5 | 8 | 9)
    }

    fn segment_of(&self, address_space: u32) -> Option<Segment> {
        match address_space {
            256 => Some(Segment::Gs),
            257 => Some(Segment::Fs),
            _ => None,
        }
    }

    fn thread_segment(&self) -> Segment {
        Segment::Fs
    }

    fn selects(&self, dag: &Dag, e: Expr) -> bool {
        if dag.involves_vectors(e) {
            vector::selects(dag, e)
        } else {
            scalar::selects(self, dag, e)
        }
    }

    fn expand(&self, b: &mut Builder, e: Expr) -> Option<Value> {
        if !b.involves_vectors(e) {
            return scalar::expand(self, b, e);
        }
        let with_avx512 = if avx512::is_enabled(b) { avx512::expand(self, b, e) } else { None };
        with_avx512.or_else(|| vector::expand(b, e))
    }

    fn combine(&self, b: &mut Builder, e: Expr) -> Option<Value> {
        if b.involves_vectors(e) { vector::combine(b, e) } else { None }
    }

    fn known_bits(&self, dag: &Dag, value: Value, depth: u32) -> KnownBits {
        vector::known_bits(self, dag, value, depth)
    }

    fn sign_bits(&self, dag: &Dag, value: Value, depth: u32) -> u32 {
        vector::sign_bits(self, dag, value, depth)
    }

    fn same_sum(&self, b: &mut Builder, e: Expr) -> Option<Value> {
        vector::same_sum(b, e)
    }

    fn instruction_name(&self, code: u16) -> &'static str {
        faro_isa::Op::from_u16(code).name()
    }

    fn enter(&self, b: &mut Builder) -> Values {
        convention::enter(self, b)
    }

    fn call(&self, b: &mut Builder, site: &CallSite) -> Option<Values> {
        convention::call(self, b, site)
    }

    fn leave(&self, b: &mut Builder, results: &[Value]) {
        convention::leave(self, b, results);
    }

    fn start_variadic(&self, b: &mut Builder, list: Value) {
        convention::start_variadic(self, b, list);
    }

    fn variadic_list_bytes(&self, function: &Function) -> u64 {
        if function.signature.convention == Convention::Win64 { 8 } else { 24 }
    }

    fn next_variadic(&self, b: &mut Builder, list: Value, ty: Type) -> Value {
        convention::next_variadic(self, b, list, ty)
    }

    fn inline_asm(
        &self,
        b: &mut Builder,
        site: &AsmSite,
        leave: &mut dyn FnMut(&mut Builder, usize, &[Value]),
    ) -> Result<(), String> {
        inline_asm::lower(b, site, leave)
    }

    fn intrinsic(
        &self,
        b: &mut Builder,
        name: &str,
        arguments: &[Value],
        results: &[Type],
    ) -> Option<Values> {
        hints::lower(self, b, name, arguments)
            .or_else(|| intrinsics::lower(self, b, name, arguments, results))
    }
}

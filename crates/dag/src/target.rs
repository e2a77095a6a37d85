//! What the DAG asks of the machine.

use crate::{
    AsmSite, Builder, CallSite, Dag, Expr, Function, KnownBits, Segment, Type, Value, Values,
    VectorRegisters,
};

/// What every pass is given beside the DAG.
pub type Context<'a> = &'a dyn Target;

/// A machine, with one function's features and tuning.
pub trait Target {
    fn vector_registers(&self) -> VectorRegisters;

    /// Whether a word times `factor`, plus a constant, is one instruction as quick as an addition.
    fn is_cheap_multiplier(&self, factor: u64) -> bool;

    /// The segment that the pointers of an address space are relative to, if any.
    fn segment_of(&self, _address_space: u32) -> Option<Segment> {
        None
    }

    /// The segment that starts with the running thread's control block.
    fn thread_segment(&self) -> Segment;

    /// Whether the selector takes the node as it is. Its types are legal. It must take any scalar
    /// that has no operands.
    fn selects(&self, dag: &Dag, e: Expr) -> bool;

    /// The target's own way to do what [`Target::selects`] refuses. With `None`, the legaliser
    /// falls back on a generic expansion. A node with an illegal vector type is offered too, before
    /// it is split or padded.
    fn expand(&self, b: &mut Builder, e: Expr) -> Option<Value>;

    /// The target's own combine rules, tried after the generic ones for vectors, and before the algebra.
    fn combine(&self, b: &mut Builder, e: Expr) -> Option<Value>;

    /// What is known of every lane of a `Machine` node.
    fn known_bits(&self, dag: &Dag, value: Value, depth: u32) -> KnownBits;

    /// How many of the top bits are equal in every lane of a `Machine` node.
    fn sign_bits(&self, _dag: &Dag, _value: Value, _depth: u32) -> u32 {
        1
    }

    /// A cheaper vector of the node's type, whose lanes add up to the same.
    fn same_sum(&self, _b: &mut Builder, _e: Expr) -> Option<Value> {
        None
    }

    /// The name of a `Machine` code.
    fn instruction_name(&self, code: u16) -> &'static str;

    /// The parameters of the function that `b` has just begun.
    fn enter(&self, b: &mut Builder) -> Values;

    /// Makes a call and gives its results, or `None` for a tail call, which ends the block.
    fn call(&self, b: &mut Builder, site: &CallSite) -> Option<Values>;

    /// Ends the block with a return.
    fn leave(&self, b: &mut Builder, results: &[Value]);

    /// Fills in the `va_list` at an address.
    fn start_variadic(&self, b: &mut Builder, list: Value);

    /// The size of the function's `va_list`.
    fn variadic_list_bytes(&self, function: &Function) -> u64;

    /// The next argument from the `va_list` at an address.
    fn next_variadic(&self, b: &mut Builder, list: Value, ty: Type) -> Value;

    /// Makes a statement of inline assembly, or says why it cannot. `leave` is called with the number
    /// of each exit and the outputs there, and must end that block; with no exits, once, in this one.
    fn inline_asm(
        &self,
        _b: &mut Builder,
        _site: &AsmSite,
        _leave: &mut dyn FnMut(&mut Builder, usize, &[Value]),
    ) -> Result<(), String> {
        Err("this target has no assembler".into())
    }

    /// A call of `llvm.NAME`, or `None` if the target has no such intrinsic.
    fn intrinsic(
        &self,
        b: &mut Builder,
        name: &str,
        arguments: &[Value],
        results: &[Type],
    ) -> Option<Values>;
}

//! Lowers one IR function to the selection DAG. Internal to faro, with no stable API.
//!
//! Phis become block parameters, an aggregate becomes its scalars and vectors, and a pointer becomes
//! an `i64`. IR block `n` is DAG block `n`, unless an `invoke` runs on into it. Types that the
//! machine lacks are left to the legaliser, and everything that depends on the calling convention
//! goes through [`Target`].

mod address;
mod asm;
mod atomic;
mod blocks;
mod builtin;
mod bulk_memory;
mod call;
mod constant;
mod constrained;
mod control;
mod exception;
mod fixed_point;
mod frame;
mod indirect;
mod instruction;
mod intrinsic;
mod library;
mod linking;
mod protector;
mod tail;
mod values;
mod vector;

use faro_dag::HashMap;
use faro_dag::{Block, Builder, Dag, Goal, Location, Refusal, Target, Value};
use faro_ir::metadata::DebugUse;
use faro_ir::{self as ir, Attr, Result, bail};

pub use linking::{Linking, System};

/// What the driver decides for one function.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub goal: Goal,
    /// Whether `llvm.fmuladd` rounds once.
    pub fuses_multiply_add: bool,
    /// Whether all arithmetic on floats is taken to have the `contract` flag.
    pub contracts_everywhere: bool,
    /// In order. Each becomes a note with its index here.
    pub debug_uses: &'a [DebugUse],
}

/// The memory that one thread lowers with, reused from one function to the next.
#[derive(Default)]
pub struct Scratch {
    flow: blocks::Flow,
    definitions: values::Definitions,
}

/// Replaces `dag` by the graph of `function`, or lists all that is refused, in source order.
pub fn lower(
    function: &ir::Function,
    linking: &Linking,
    options: Options,
    target: &dyn Target,
    scratch: &mut Scratch,
    dag: &mut Dag,
) -> Result<(), Vec<Refusal>> {
    // Without its parameters, the body cannot be searched for more.
    let of_function = |error| vec![refusal_at(Location::NONE, error)];
    let is_musttail = |call: &ir::Call| call.tail == Some(ir::TailKind::MustTail);
    let header = faro_dag::Function {
        symbol: function.id.0,
        signature: call::own_signature(function).map_err(of_function)?,
        goal: options.goal,
        is_strict: function.header.attrs.has(Attr::StrictFp) || constrained::has_any(function),
        avoids_vectors: function.header.attrs.has(Attr::NoImplicitFloat),
        labels: function.labels.iter().map(|&(label, _)| (label, None)).collect(),
        runtime_skips_plt: linking.runtime_skips_plt,
        forwarded: (function.variadic && function.body.calls().iter().any(is_musttail))
            .then(Vec::new),
        ..Default::default()
    };

    scratch.flow.analyse(function);
    scratch.definitions.reset(function);
    let mut lowering = Lowering {
        b: Builder::start(dag, header, target),
        f: *function,
        linking,
        options,
        flow: &mut scratch.flow,
        definitions: &mut scratch.definitions,
        block: ir::Block(0),
        position: 0,
        is_open: true,
        has_left: false,
        expressions: HashMap::default(),
        segment_base: None,
        frame: frame::Frame::default(),
        pads: exception::Pads::default(),
        dispatches: indirect::Dispatches::default(),
        refusals: Vec::new(),
    };
    lowering.function();
    let Lowering { b, mut refusals, .. } = lowering;
    if !refusals.is_empty() {
        refusals.sort_by_key(|refusal| refusal.location.0.wrapping_add(1));
        return Err(refusals);
    }
    b.finish();
    Ok(())
}

fn refusal_at(location: Location, error: ir::Error) -> Refusal {
    Refusal { location, message: error.message().to_owned() }
}

struct Lowering<'a> {
    b: Builder<'a>,
    f: ir::Function<'a>,
    linking: &'a Linking,
    options: Options<'a>,
    flow: &'a mut blocks::Flow,
    definitions: &'a mut values::Definitions,
    /// The IR block being lowered.
    block: ir::Block,
    /// Its place in the order.
    position: usize,
    /// Whether the DAG block has been begun, and is left for the next IR block to go on in.
    is_open: bool,
    /// Whether a tail call has ended that block early.
    has_left: bool,
    /// The constant expressions made in that block. They may share operands without limit.
    expressions: HashMap<ir::Const, Value>,
    /// The last segment base that was read. The accesses of one epoch share it.
    segment_base: Option<Value>,
    frame: frame::Frame,
    pads: exception::Pads,
    dispatches: indirect::Dispatches,
    refusals: Vec<Refusal>,
}

impl<'a> Lowering<'a> {
    fn function(&mut self) {
        if self.f.header.has_gc {
            let message = "garbage collection (`gc`) is not supported".to_owned();
            self.refusals.push(Refusal { location: Location::NONE, message });
        }
        for _ in 1..self.f.block_count() {
            self.b.new_block();
        }
        let entered = self.keep_unknown_personality().and_then(|()| self.enter());
        if self.note_refusals(entered) {
            return;
        }
        for position in 0..self.flow.order().len() {
            self.position = position;
            if let Some(block) = self.flow.pass(position) {
                self.lower_block(block);
            }
        }
        self.position = self.flow.order().len();
        while let Some(block) = self.flow.late.pop() {
            self.lower_block(block);
        }
        self.b.location = Location::NONE;
        self.finish_frame();
        self.note_refusals(Ok(()));
    }

    /// Keeps what a step and the builder have refused, and says whether there was anything.
    #[inline]
    fn note_refusals(&mut self, outcome: Result<()>) -> bool {
        if outcome.is_ok() && self.b.refusal.is_none() {
            return false;
        }
        self.refusals.extend(self.b.dag.refusal.take());
        self.refusals.extend(outcome.err().map(|error| refusal_at(self.b.location, error)));
        true
    }

    /// Stands in for a refused instruction, so that the search for more can go on.
    #[cold]
    fn skip(&mut self, inst: ir::Inst, instruction: &ir::Instruction) {
        let types = values::part_types(self.f.scope, instruction.ty);
        let parts: faro_dag::Values =
            types.iter().map(|&ty| self.b.make(faro_dag::Op::Undef, ty, &[])).collect();
        self.define(inst, &parts);
        if instruction.op.is_terminator() {
            instruction.blocks.iter().for_each(|&target| self.flow.enter(target));
        }
    }

    fn enter(&mut self) -> Result<()> {
        if self.has_attr(Attr::Naked) {
            // Its assembly finds the arguments where the caller left them.
            let parts = self.b.function.signature.parameters.clone();
            let parts = parts.iter().map(|part| self.b.make(faro_dag::Op::Undef, part.ty, &[]));
            let parts: faro_dag::Values = parts.collect();
            self.define_arguments(&parts);
            return Ok(());
        }
        let parts = { self.b.target }.enter(&mut self.b);
        self.define_arguments(&parts);
        self.prepare_pads();
        self.begin_frame()
    }

    fn lower_block(&mut self, block: ir::Block) {
        let body = self.f.body;
        if !std::mem::take(&mut self.is_open) {
            self.b.begin(Block(block.0));
        }
        (self.block, self.has_left) = (block, false);
        if !self.expressions.is_empty() {
            self.expressions = HashMap::default();
        }
        let mut record = self.first_debug_use(block);
        for inst in body.insts(block) {
            let instruction = body.inst(inst);
            self.b.location = Location(inst.0);
            if !matches!(instruction.op, ir::Op::Phi) {
                while let Some(next) = self.options.debug_uses.get(record)
                    && next.before <= inst
                {
                    let value = next.value.and_then(|value| self.definitions.lone_part(value));
                    self.b.note(record as u32, value);
                    record += 1;
                }
            }
            let outcome = self.instruction(inst, &instruction);
            if self.note_refusals(outcome) {
                self.skip(inst, &instruction);
            }
            if self.has_left {
                break;
            }
        }
    }

    /// The index of the block's first debug use, or else that of a later block.
    fn first_debug_use(&self, block: ir::Block) -> usize {
        let first = self.f.insts(block).next().expect("a block has a terminator");
        self.options.debug_uses.partition_point(|debug_use| debug_use.before < first)
    }

    fn has_attr(&self, attr: Attr) -> bool {
        self.f.header.attrs.has(attr)
    }

    fn string_attr(&self, key: &str) -> Option<&'a [u8]> {
        self.f.scope.string_attr(self.f.header.attrs, key)
    }
}

/// Refuses a construct that the input names.
fn unsupported<T>(name: &[u8]) -> Result<T> {
    bail!("`{}` is not supported", name.escape_ascii())
}

//! A function's body as text.

use std::fmt::{self, Display};

use super::constants::flags;
use super::{Speller, convention, list, quoted, word};
use crate::metadata::{Attachment, DebugRecord, RecordKind};
use crate::{
    Access, Block, Call, Callee, Flags, Function, Inst, Instruction, Op, TailKind, Type, Value,
};

pub(super) fn body(f: &mut fmt::Formatter, speller: Speller, function: &Function) -> fmt::Result {
    let printer = BodyPrinter { speller, function };
    let mut records = function.debug_records.iter().peekable();
    writeln!(f, " {{")?;
    for block in function.blocks() {
        writeln!(f, "{}:", printer.block(block))?;
        for inst in function.insts(block) {
            while let Some(record) = records.next_if(|record| record.before <= inst) {
                printer.debug_record(f, record)?;
            }
            printer.statement(f, inst)?;
        }
    }
    writeln!(f, "}}")
}

#[derive(Clone, Copy)]
struct BodyPrinter<'a> {
    speller: Speller<'a>,
    function: &'a Function<'a>,
}

/// The scope and ordering of an access, if it is atomic.
fn atomicity(access: Access) -> String {
    format!(
        "{}{}",
        scope(access.single_thread),
        word(access.ordering.map(|ordering| ordering.keyword()))
    )
}

fn scope(single_thread: bool) -> impl Display {
    word(single_thread.then_some("syncscope(\"singlethread\")"))
}

fn volatile(access: Access) -> impl Display {
    word(access.volatile.then_some("volatile"))
}

impl<'a> BodyPrinter<'a> {
    fn block(self, block: Block) -> String {
        let labels = &self.function.labels;
        match labels.binary_search_by_key(&block, |label| label.1) {
            Ok(found) => self.speller.label(self.function.id, labels[found].0),
            Err(_) => format!("b{}", block.0),
        }
    }

    fn target(self, block: Block) -> String {
        format!("label %{}", self.block(block))
    }

    fn value(self, value: Value) -> impl Display + 'a {
        fmt::from_fn(move |f| match value {
            Value::Argument(index) => write!(f, "%a{index}"),
            Value::Inst(inst) => write!(f, "%v{}", inst.0),
            Value::Const(constant) => self.speller.constant(constant).fmt(f),
        })
    }

    fn typed(self, value: Value) -> impl Display + 'a {
        fmt::from_fn(move |f| {
            write!(f, "{} {}", self.speller.ty(self.function.type_of(value)), self.value(value))
        })
    }

    fn all_typed(self, values: &'a [Value]) -> impl Display + 'a {
        list(values.iter().map(move |&value| self.typed(value)))
    }

    fn statement(self, f: &mut fmt::Formatter, id: Inst) -> fmt::Result {
        let (function, inst) = (self.function, self.function.inst(id));
        f.write_str("  ")?;
        if inst.ty != Type::VOID {
            write!(f, "%v{} = ", id.0)?;
        }
        if let Some(tail) = inst.op.call().and_then(|call| function.call(call).tail) {
            write!(f, "{} ", tail.keyword())?;
        }
        write!(f, "{}{}", inst.op.keyword(), flags(inst.flags, matches!(inst.op, Op::Gep { .. })))?;
        self.operands(f, inst)?;
        if let Some(&Some(location)) = function.locations.get(id.index()) {
            write!(f, ", !dbg {}", self.speller.location(location))?;
        }
        for &kind in Attachment::ALL {
            if let Some(node) = function.attachment(id, kind) {
                write!(f, ", !{} {}", kind.keyword(), self.speller.node(node))?;
            }
        }
        for (name, node) in
            [("nontemporal", "!{i32 1}"), ("unpredictable", "!{}"), ("invariant.load", "!{}")]
        {
            if inst.flags.contains(Flags::from_attachment(name.as_bytes())) {
                write!(f, ", !{name} {node}")?;
            }
        }
        writeln!(f)
    }

    /// All that follows the opcode and its flags.
    fn operands(self, f: &mut fmt::Formatter, inst: Instruction<'a>) -> fmt::Result {
        let Instruction { op, operands, blocks, .. } = inst;
        let (all, result) = (self.all_typed(operands), self.speller.ty(inst.ty));
        let targets =
            |blocks: &'a [Block]| list(blocks.iter().map(move |&block| self.target(block)));
        let pair =
            fmt::from_fn(|f| write!(f, "{}, {}", self.typed(operands[0]), self.value(operands[1])));
        let atomic = |access: Access| word(access.ordering.map(|_| "atomic"));
        let ending = |access| format!("{}, align {}", atomicity(access), access.align.bytes());
        match op {
            Op::Ret if operands.is_empty() => f.write_str(" void"),
            Op::Unreachable => Ok(()),
            Op::Ret | Op::Resume | Op::FNeg | Op::Select | Op::Freeze => write!(f, " {all}"),
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => write!(f, " {all}"),
            Op::Br => write!(f, " {}", targets(blocks)),
            Op::CondBr => write!(f, " {all}, {}", targets(blocks)),
            Op::IndirectBr => write!(f, " {all}, [{}]", targets(blocks)),
            Op::Switch => {
                for (index, (&value, &block)) in operands.iter().zip(blocks).enumerate() {
                    let after = if index == 0 { " [" } else { "" };
                    write!(f, " {}, {}{after}", self.typed(value), self.target(block))?;
                }
                f.write_str(" ]")
            }
            Op::Binary(_) => write!(f, " {pair}"),
            Op::ICmp(predicate) => write!(f, " {} {pair}", predicate.keyword()),
            Op::FCmp(predicate) => write!(f, " {} {pair}", predicate.keyword()),
            Op::Cast(_) => write!(f, " {all} to {result}"),
            Op::VaArg => write!(f, " {all}, {result}"),
            Op::Phi => {
                let edges = operands.iter().zip(blocks).map(|(&value, &from)| {
                    format!("[ {}, %{} ]", self.value(value), self.block(from))
                });
                write!(f, " {result} {}", list(edges))
            }
            Op::ExtractValue | Op::InsertValue => {
                let (values, indices) =
                    operands.split_at(if op == Op::InsertValue { 2 } else { 1 });
                let indices = indices.iter().filter_map(|&index| self.function.unsigned(index));
                write!(f, " {}, {}", self.all_typed(values), list(indices))
            }
            Op::Alloca { allocated, align } => {
                write!(f, " {}, {all}, align {}", self.speller.ty(allocated), align.bytes())?;
                match self.function.scope.kind(inst.ty) {
                    crate::TypeKind::Pointer { address_space: space @ 1.. } => {
                        write!(f, ", addrspace({space})")
                    }
                    _ => Ok(()),
                }
            }
            Op::Load(access) => write!(
                f,
                "{}{} {result}, {all}{}",
                atomic(access),
                volatile(access),
                ending(access)
            ),
            Op::Store(access) => {
                write!(f, "{}{} {all}{}", atomic(access), volatile(access), ending(access))
            }
            Op::Gep { source } => write!(f, " {}, {all}", self.speller.ty(source)),
            Op::Fence { ordering, single_thread } => {
                write!(f, "{} {}", scope(single_thread), ordering.keyword())
            }
            Op::CmpXchg { access, failure, weak } => {
                write!(
                    f,
                    "{}{} {all}{}",
                    word(weak.then_some("weak")),
                    volatile(access),
                    atomicity(access)
                )?;
                write!(f, " {}, align {}", failure.keyword(), access.align.bytes())
            }
            Op::AtomicRmw(rmw, access) => {
                write!(f, "{} {} {all}{}", volatile(access), rmw.keyword(), ending(access))
            }
            Op::LandingPad { cleanup } => {
                write!(f, " {result}{}", word(cleanup.then_some("cleanup")))?;
                operands.iter().try_for_each(|&clause| {
                    let is_filter = self.function.scope.is_aggregate(self.function.type_of(clause));
                    write!(
                        f,
                        " {} {}",
                        if is_filter { "filter" } else { "catch" },
                        self.typed(clause)
                    )
                })
            }
            Op::Call(call) => self.call(f, self.function.call(call), operands),
            Op::Invoke(call) => {
                self.call(f, self.function.call(call), operands)?;
                write!(f, " to {} unwind {}", self.target(blocks[0]), self.target(blocks[1]))
            }
            Op::CallBr(call) => {
                self.call(f, self.function.call(call), operands)?;
                write!(f, " to {} [{}]", self.target(blocks[0]), targets(&blocks[1..]))
            }
        }
    }

    fn call(self, f: &mut fmt::Formatter, call: &Call, arguments: &[Value]) -> fmt::Result {
        let (speller, function, scope) = (self.speller, self.function, self.function.scope);
        write!(f, "{}{}", convention(call.convention), speller.attrs(call.result_attrs, false))?;
        if let Callee::Value(callee) = call.callee
            && let crate::TypeKind::Pointer { address_space: space @ 1.. } =
                scope.kind(function.type_of(callee))
        {
            write!(f, " addrspace({space})")?;
        }
        write!(f, " {} ", speller.ty(call.signature))?;
        match call.callee {
            Callee::Value(callee) => self.value(callee).fmt(f)?,
            Callee::Intrinsic(_, name) => write!(f, "@{}", quoted(scope.bytes(name)))?,
            Callee::Asm(asm) => {
                f.write_str("asm")?;
                let marks = [asm.side_effects, asm.align_stack, asm.intel_dialect, asm.can_unwind];
                for (is_set, mark) in
                    marks.into_iter().zip(["sideeffect", "alignstack", "inteldialect", "unwind"])
                {
                    word(is_set.then_some(mark)).fmt(f)?;
                }
                write!(
                    f,
                    " {}, {}",
                    quoted(scope.bytes(asm.text)),
                    quoted(scope.bytes(asm.constraints))
                )?;
            }
        }
        let arguments =
            arguments.iter().zip(function.argument_attrs(call)).map(|(&value, &attrs)| {
                format!(
                    "{}{} {}",
                    speller.ty(function.type_of(value)),
                    speller.attrs(attrs, false),
                    self.value(value)
                )
            });
        let forwards = function.variadic && call.tail == Some(TailKind::MustTail);
        write!(
            f,
            "({}){}",
            list(arguments.chain(forwards.then(|| "...".to_owned()))),
            speller.attrs(call.attrs, true)
        )?;
        match function.bundles(call) {
            [] => Ok(()),
            bundles => write!(
                f,
                " [ {} ]",
                list(bundles.iter().map(|bundle| format!("{}()", quoted(scope.bytes(bundle.tag)))))
            ),
        }
    }

    fn debug_record(self, f: &mut fmt::Formatter, record: &DebugRecord) -> fmt::Result {
        write!(f, "    #{}(", record.kind.keyword())?;
        match self.function.body.record_operands(record) {
            _ if record.kind == RecordKind::Label => {}
            [] => f.write_str("!{}, ")?,
            &[value] => write!(f, "{}, ", self.typed(value))?,
            values => write!(f, "!DIArgList({}), ", self.all_typed(values))?,
        }
        let nodes = [Some(record.variable), record.expression].into_iter().flatten();
        write!(f, "{}, ", list(nodes.map(|node| self.speller.node(node))))?;
        if let Some(assignment) = record.assignment {
            write!(f, "{}, ", self.speller.node(assignment.id))?;
            match self.function.body.assigned_address(assignment) {
                Some(address) => write!(f, "{}, ", self.typed(address))?,
                None => f.write_str("!{}, ")?,
            }
            write!(f, "{}, ", self.speller.node(assignment.address_expression))?;
        }
        writeln!(f, "{})", self.speller.location(record.location))
    }
}

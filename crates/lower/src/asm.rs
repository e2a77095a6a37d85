//! Inline assembly: pairs each constraint with its operand, and leaves their meaning to the target.

use faro_dag::{AsmSite, Block, Constrained, Direction, Exit, IntCond, Type, Values};
use faro_ir::{self as ir, Result, bail, ensure};
use smallvec::SmallVec;

use crate::Lowering;
use crate::values::part_types;

type Operands<'a> = SmallVec<[Constrained<'a>; 8]>;

impl<'a> Lowering<'a> {
    /// A `call`, `invoke` or `callbr` of assembly. The last two end the block.
    pub(crate) fn inline_asm(
        &mut self,
        inst: ir::Inst,
        i: &ir::Instruction,
        call: &ir::Call,
        asm: ir::InlineAsm,
    ) -> Result<()> {
        let scope = self.f.scope;
        let is_invoke = matches!(i.op, ir::Op::Invoke(_));
        ensure!(
            !(is_invoke && asm.can_unwind),
            "inline assembly that unwinds to a landing pad is not supported"
        );
        let Ok(constraints) = str::from_utf8(scope.bytes(asm.constraints)) else {
            bail!("the constraints of inline assembly must be text");
        };
        let constraints = constraints.split(',').filter(|constraint| !constraint.is_empty());
        let clobbers = constraints.clone().filter_map(|constraint| constraint.strip_prefix('~'));
        let clobbers: SmallVec<[_; 8]> =
            clobbers.map(|name| name.trim_matches(['{', '}'])).collect();
        let operands =
            self.constrain(i, call, constraints.filter(|constraint| !constraint.starts_with('~')))?;

        let targets = if matches!(i.op, ir::Op::CallBr(_)) { i.blocks } else { &[] };
        let labels =
            operands.iter().filter(|operand| operand.direction == Direction::Label).count();
        ensure!(
            labels == targets.len().saturating_sub(1),
            "inline assembly needs a `!i` constraint for each label"
        );
        let exits: SmallVec<[Block; 4]> = targets.iter().map(|_| self.b.new_block()).collect();
        let site = AsmSite {
            template: scope.bytes(asm.text),
            is_intel: asm.intel_dialect,
            aligns_stack: asm.align_stack || asm.can_unwind,
            operands: &operands,
            clobbers: &clobbers,
            exits: &exits,
        };
        // Outputs reach the labels too, and an IR value needs one definition. So the ways out join,
        // and then part again by their number.
        let types = part_types(scope, i.ty);
        let join = (!exits.is_empty() && !types.is_empty()).then(|| self.b.new_block());
        let mut onward: SmallVec<[Block; 4]> = SmallVec::new();
        let mut results = Values::new();
        let outcome =
            { self.b.target }.inline_asm(&mut self.b, &site, &mut |b, exit, values| match join {
                Some(join) => {
                    let number = b.constant(Type::I32, exit as u64);
                    b.jump(join, &[values, &[number]].concat());
                }
                None if exits.is_empty() => results = values.into(),
                None => {
                    onward.push(b.new_block());
                    b.jump(onward[exit], &[]);
                }
            });
        if let Err(message) = outcome {
            bail!("inline assembly: {message}");
        }
        if let Some(join) = join {
            self.b.begin(join);
            results = types.iter().map(|&ty| self.b.parameter(ty)).collect();
            onward = self.part_ways(targets.len());
        }
        self.define(inst, &results);
        for (&block, &target) in onward.iter().zip(targets) {
            self.b.begin(block);
            // No way out passes through another, so they cannot share what they compute.
            self.expressions.clear();
            self.jump_to(target);
        }
        if is_invoke {
            self.jump_to(i.blocks[0]);
        }
        Ok(())
    }

    /// Ends the block by branching on a last parameter, and returns a new block for each of its `count` values.
    fn part_ways(&mut self, count: usize) -> SmallVec<[Block; 4]> {
        let number = self.b.parameter(Type::I32);
        let ways: SmallVec<[Block; 4]> = (0..count).map(|_| self.b.new_block()).collect();
        for (index, &way) in ways[..count - 1].iter().enumerate() {
            let (is_taken, next) =
                (self.b.compare_with(IntCond::Eq, number, index as u64), self.b.new_block());
            self.b.branch(is_taken, Exit::from(way), Exit::from(next));
            self.b.begin(next);
        }
        self.b.jump(ways[count - 1], &[]);
        ways
    }

    /// How many of the last arguments stand for labels. Before LLVM 15, a `callbr` had no `!i`
    /// constraints, and took the `blockaddress` of each label instead.
    fn old_label_arguments<'c>(
        &self,
        i: &ir::Instruction,
        mut constraints: impl Iterator<Item = &'c str>,
    ) -> usize {
        let ir::Op::CallBr(_) = i.op else { return 0 };
        let labels = i.blocks.len() - 1;
        let is_address = |&&argument: &&ir::Value| {
            matches!(self.f.constant(argument), Some(ir::Constant::BlockAddress { .. }))
        };
        let addresses = i.operands.iter().rev().take_while(is_address).count();
        let is_new = constraints.any(|constraint| constraint.starts_with('!'));
        if is_new || addresses < labels { 0 } else { labels }
    }

    /// Gives each constraint the next argument, or the type of the next result.
    fn constrain<'c>(
        &mut self,
        i: &ir::Instruction,
        call: &ir::Call,
        constraints: impl Iterator<Item = &'c str> + Clone,
    ) -> Result<Operands<'c>> {
        let scope = self.f.scope;
        let mut results = part_types(scope, i.ty).into_iter();
        let mut arguments = i.operands.iter().zip(self.f.body.argument_attrs(call));
        let mut operands = Operands::new();
        let old_labels = self.old_label_arguments(i, constraints.clone());
        for constraint in constraints {
            let codes = constraint.trim_start_matches(['=', '!', '*', '&', '%']);
            let has = |mark| constraint[..constraint.len() - codes.len()].contains(mark);
            let direction = match (has('='), has('&')) {
                _ if has('!') => Direction::Label,
                (false, _) if (1..=old_labels).contains(&arguments.len()) => {
                    arguments.next();
                    Direction::Label
                }
                (true, true) => Direction::EarlyOut,
                (true, false) => Direction::Out,
                (false, _) => Direction::In,
            };
            let mut operand = Constrained {
                direction,
                codes,
                ty: Type::VOID,
                value: None,
                is_indirect: has('*'),
            };
            if operand.is_indirect || direction == Direction::In {
                let Some((&argument, attrs)) = arguments.next() else {
                    bail!("the constraint `{constraint}` has no argument")
                };
                let ty = self.f.type_of(argument);
                ensure!(
                    part_types(scope, ty).len() == 1,
                    "inline assembly cannot take `{}` by value",
                    scope.display(ty)
                );
                let value =
                    if operand.is_indirect { self.address(argument) } else { self.value(argument) };
                operand.value = Some(value);
                operand.ty = self.b.ty(value);
                if operand.is_indirect {
                    ensure!(
                        operand.ty == Type::I64,
                        "the constraint `{constraint}` needs a pointer"
                    );
                    operand.ty = attrs.ty.map_or(Type::VOID, |ty| self.ty(ty));
                }
            } else if direction != Direction::Label {
                let Some(ty) = results.next() else {
                    bail!("the constraint `{constraint}` has no result")
                };
                operand.ty = ty;
            }
            operands.push(operand);
        }
        ensure!(
            arguments.next().is_none() && results.next().is_none(),
            "inline assembly has more operands than constraints"
        );
        Ok(operands)
    }
}

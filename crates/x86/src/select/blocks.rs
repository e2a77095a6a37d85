//! Blocks, edges and terminators.
//!
//! The allocator puts an edge's moves in a block of the edge's own, unless the edge is the only way
//! out of its source or into its target. Layout drops the edge blocks that stay empty.

use super::*;
use crate::mir::{Address, Anchor, Implicit};
use faro_dag::{Edge, JumpTableId};
use faro_isa as isa;
use std::ops::Range;

/// A constant for an edge is made before the branch, which saves a jump, if the edge is this likely.
const LIKELY_ENOUGH: f32 = 0.2;

impl Selector<'_> {
    pub(super) fn select_blocks(&mut self) {
        let numbers = self.create_blocks();
        for &block in self.dag.cfg.order().iter().rev() {
            let number = numbers[block.index()] as usize;
            self.block = block;
            self.epoch = u32::MAX;
            self.move_to(self.dag.terminator(block));
            self.select_edge_blocks(number);
            let start = self.sequence;
            self.pass_arguments(number);
            self.terminator();
            self.end_sequence();
            self.select_body();
            if block == Block::ENTRY {
                self.define_arguments();
            }
            self.mir.blocks[number].insts = start as u32..self.sequence as u32;
        }
        self.mir.insts.reverse();
        let total = self.mir.insts.len() as u32;
        self.mir
            .blocks
            .iter_mut()
            .for_each(|block| block.insts = total - block.insts.end..total - block.insts.start);
    }

    fn is_join(&self, block: Block) -> bool {
        self.dag.cfg.predecessors(block).len() > 1
    }

    fn is_split(&self, source: Block, edge: &Edge) -> bool {
        self.is_join(edge.target) && self.dag.op(self.dag.terminator(source)) != Op::Jump
    }

    /// Makes every block and edge, without code. Returns each DAG block's number.
    fn create_blocks(&mut self) -> Vec<u32> {
        let (dag, cfg) = (self.dag, &self.dag.cfg);
        let mut numbers = vec![0; dag.block_count()];
        let mut count = 0;
        for &block in cfg.order() {
            numbers[block.index()] = count;
            count += 1 + dag.edges(block).iter().filter(|edge| self.is_split(block, edge)).count()
                as u32;
        }
        for &block in cfg.order() {
            let (number, edges) = (self.mir.blocks.len(), dag.edges(block));
            let targets = edges
                .iter()
                .enumerate()
                .map(|(index, edge)| (numbers[edge.target.index()], cfg.probability(block, index)));
            self.add_block(block, cfg.frequency(block), targets);
            if self.is_join(block) {
                let start = self.mir.reg_lists.len() as u32;
                for &parameter in dag.parameters(block) {
                    if self.sweep.uses(parameter) != 0 {
                        let reg = self.mir.new_reg(class_of(dag.ty(parameter)));
                        self.parameters[parameter.index()] = reg;
                        self.mir.reg_lists.push(reg);
                    }
                }
                self.mir.blocks[number].parameters = start..self.mir.reg_lists.len() as u32;
            }
            // The allocator takes a loop to end at its last backward jump, so those come first.
            for is_backward in [true, false] {
                for (index, edge) in (self.mir.blocks[number].edges.start as usize..).zip(edges) {
                    if self.is_split(block, edge)
                        && is_backward == (cfg.position(edge.target) <= cfg.position(block))
                    {
                        let mir::Edge { target, probability, .. } = self.mir.edges[index];
                        self.mir.edges[index].target = self.mir.blocks.len() as u32;
                        self.add_block(
                            block,
                            cfg.frequency(block) * probability,
                            [(target, 1.0)].into_iter(),
                        );
                    }
                }
            }
        }
        for &(label, block) in &dag.function.labels {
            if let Some(block) = block.filter(|&block| cfg.is_reachable(block)) {
                self.mir.blocks[numbers[block.index()] as usize].label = Some(label);
            }
        }
        numbers
    }

    fn add_block(
        &mut self,
        origin: Block,
        frequency: f32,
        targets: impl Iterator<Item = (u32, f32)>,
    ) {
        let start = self.mir.edges.len() as u32;
        self.mir.edges.extend(targets.map(|(target, probability)| mir::Edge {
            target,
            probability,
            arguments: 0..0,
        }));
        let edges = start..self.mir.edges.len() as u32;
        let (label, needs_flags, is_aligned) = (None, false, false);
        self.mir.blocks.push(mir::Block {
            insts: 0..0,
            parameters: 0..0,
            edges,
            frequency,
            origin,
            label,
            needs_flags,
            is_aligned,
            is_frameless: false,
        });
    }

    /// The number of the block that splits one of a block's edges.
    fn edge_block(&self, number: usize, edge: usize) -> usize {
        self.mir.edges(number)[edge].target as usize
    }

    fn prepares_before_branch(&self, edge: usize) -> bool {
        self.dag.op(self.dag.terminator(self.block)) == Op::Branch
            && self.dag.cfg.probability(self.block, edge) >= LIKELY_ENOUGH
    }

    fn select_edge_blocks(&mut self, number: usize) {
        let edges = self.dag.edges(self.block);
        let split = (0..edges.len()).filter(|&index| self.is_split(self.block, &edges[index]));
        let mut split: smallvec::SmallVec<[usize; 2]> = split.collect();
        split.sort_by_key(|&index| std::cmp::Reverse(self.edge_block(number, index)));
        for index in split {
            let (start, block) = (self.sequence as u32, self.edge_block(number, index));
            if !self.prepares_before_branch(index) {
                self.set_arguments(block, &edges[index]);
            }
            self.push(Inst::new(Opcode::Jump, &[]));
            self.end_sequence();
            self.mir.blocks[block].insts = start..self.sequence as u32;
        }
    }

    fn pass_arguments(&mut self, number: usize) {
        let dag = self.dag;
        for (index, edge) in dag.edges(self.block).iter().enumerate() {
            if !self.is_join(edge.target) {
                for (parameter, &argument) in
                    dag.parameters(edge.target).iter().zip(dag.arguments(edge))
                {
                    let promised = self.regs[parameter.index()];
                    if promised != Reg::NONE {
                        let made = self.reg(argument);
                        self.alias(promised, made);
                    }
                }
            } else if !self.is_split(self.block, edge) {
                self.set_arguments(number, edge);
            } else if self.prepares_before_branch(index) {
                self.set_arguments(self.edge_block(number, index), edge);
            }
        }
    }

    /// Gives the arguments of `edge` to the only edge of the block `number`.
    fn set_arguments(&mut self, number: usize, edge: &Edge) {
        let dag = self.dag;
        let start = self.mir.reg_lists.len() as u32;
        for (&parameter, &argument) in dag.parameters(edge.target).iter().zip(dag.arguments(edge)) {
            if self.sweep.uses(parameter) != 0 {
                let reg = self.reg(argument);
                let onward =
                    Some(self.destinations[parameter.index()]).filter(|reg| reg.is_physical());
                self.bind(argument, onward.unwrap_or(self.parameters[parameter.index()]));
                self.mir.reg_lists.push(reg);
            }
        }
        let arguments: Range<u32> = start..self.mir.reg_lists.len() as u32;
        self.mir.edges[self.mir.blocks[number].edges.start as usize].arguments = arguments;
    }

    fn terminator(&mut self) {
        let value = self.dag.terminator(self.block);
        let opcode = match self.dag.view(value) {
            (Op::Jump, _) => Opcode::Jump,
            (Op::Unreachable, _) => Opcode::Unreachable,
            (Op::Branch, &[condition]) => Opcode::Branch(self.flags(condition)),
            (Op::JumpTable(table), &[index]) => return self.jump_through_table(table, index),
            (Op::IndirectJump, &[address]) => {
                let target = self.arg_or_load(address, Width::B64);
                self.emit_pseudo(Opcode::IndirectJump(None), &[target]);
                return;
            }
            (Op::Return(id), results) => return self.leave(id, results),
            (Op::TailCall(id), operands) => return self.tail_call(id, operands),
            _ => {
                self.select(value);
                return;
            }
        };
        self.push(Inst::new(opcode, &[]));
    }

    fn jump_through_table(&mut self, table: JumpTableId, index: Value) {
        let (start, index) = (Address::anchored(Anchor::JumpTable(table)), self.reg(index));
        let target = if self.options.is_position_independent {
            let base = self.define_gpr(isa::LEA, Width::B64, &[Arg::Mem(start, 0)]);
            let entry = Address { index, scale: 4, ..Address::at(base, 0) };
            let offset = self.define_gpr(isa::MOVSXD, Width::B64, &[Arg::Mem(entry, 4)]);
            Arg::reg(
                self.tied(isa::ADD, Width::B64, offset, &[Arg::reg(base, Width::B64)]),
                Width::B64,
            )
        } else {
            Arg::Mem(Address { index, scale: 8, ..start }, 8)
        };
        self.emit_pseudo(Opcode::IndirectJump(Some(table)), &[target]);
    }

    fn define_arguments(&mut self) {
        let mut arguments = smallvec::SmallVec::<[Implicit; 8]>::new();
        self.location = Location::NONE;
        let entry = self.mir.insts.len();
        self.push(Inst::new(Opcode::Nothing, &[]));
        for value in self.dag.body(Block::ENTRY) {
            let (ty, promised) = (self.dag.ty(value), self.regs[value.index()]);
            let (Op::Argument(register), true) = (self.dag.op(value), promised != Reg::NONE) else {
                continue;
            };
            let known = arguments
                .iter()
                .find(|other| other.fixed == register.into())
                .map(|other| other.reg);
            let arrived = known.unwrap_or_else(|| self.mir.new_reg(class_of(ty)));
            arguments.extend(
                known.is_none().then(|| Implicit::def_in(arrived, width_of(ty), register.into())),
            );
            let made = self.unpinned(arrived, ty);
            self.alias(promised, made);
        }
        let start = self.mir.implicit.len() as u32;
        self.mir.implicit.extend(arguments);
        self.mir.insts[entry].set_implicit(start..self.mir.implicit.len() as u32);
        self.end_sequence();
    }
}

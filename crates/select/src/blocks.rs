//! Blocks, edges and terminators.
//!
//! The allocator puts an edge's moves in a block of the edge's own, unless the edge is the only way
//! out of its source or into its target. `thread-jumps` drops the edge blocks that stay empty.

use std::borrow::Cow;

use faro_dag::{Block, Edge, IntCond, JumpTableId, Location, Op, Value};
use faro_isa::{self as isa, Width};
use faro_machine::ssa::{BlockLinks, Constrained, Draft, Function, VReg};
use faro_machine::{self as machine, Anchor, BlockId, InstId, Opcode, Span};
use smallvec::SmallVec;

use crate::operand::Arg;
use crate::{Address, Destination, Selector, class_of, width_of};

/// A constant for an edge is made before the branch, which saves a jump, if the edge is this likely.
const LIKELY_ENOUGH: f32 = 0.2;

impl<'a> Selector<'a> {
    /// Returns the machine block of each of the DAG's.
    pub(crate) fn select_blocks(&mut self) -> Vec<BlockId> {
        let order = self.block_order();
        let numbers = self.create_blocks(&order);
        for &block in order.iter().rev() {
            let number = numbers[block.index()];
            self.block = block;
            self.epoch = u32::MAX;
            self.move_to(self.dag.terminator(block));
            self.select_edge_blocks(number);
            let start = self.sequence;
            self.pass_arguments(number);
            self.terminator();
            self.end_sequence();
            self.select_body(number);
            if block == Block::ENTRY {
                self.define_arguments();
            }
            self.function.code.cfg.blocks[number].insts = Span::new(start..self.sequence);
        }
        let Function { code, info, .. } = self.function;
        code.insts.reverse();
        info.lifetimes.reverse();
        if self.dag.function.has_unknown_lifetimes {
            info.lifetimes.clear();
        }
        for block in code.cfg.blocks.iter_mut() {
            let reversed = block.insts.range();
            block.insts =
                Span::new(code.insts.len() - reversed.end..code.insts.len() - reversed.start);
        }
        code.cfg.find_predecessors();
        numbers
    }

    /// The DAG's order, but with the block where a call lands right after that call. Far from it, the
    /// exception's registers would be alive all the way there for the quick allocator.
    fn block_order(&self) -> Cow<'a, [Block]> {
        let (dag, cfg) = (self.dag, &self.dag.cfg);
        if dag.function.landing_pads.is_empty() {
            return Cow::Borrowed(cfg.order());
        }
        let follows_call = |block: Block| match (cfg.predecessors(block), dag.edges(block)) {
            (&[(source, 1)], [onward]) => {
                matches!(dag.op(dag.terminator(source)), Op::Call(_))
                    && cfg.position(onward.target) > cfg.position(block)
            }
            _ => false,
        };
        let others = cfg.order().iter().copied().filter(|&block| !follows_call(block));
        let with_landing = others.flat_map(|block| {
            let landing = dag.edges(block).get(1).map(|edge| edge.target);
            std::iter::once(block).chain(landing.filter(|&landing| follows_call(landing)))
        });
        with_landing.collect()
    }

    fn is_join(&self, block: Block) -> bool {
        self.dag.cfg.predecessors(block).len() > 1
    }

    fn is_split(&self, source: Block, edge: &Edge) -> bool {
        self.is_join(edge.target) && !matches!(self.dag.op(self.dag.terminator(source)), Op::Jump)
    }

    /// Makes every block and edge, without code.
    fn create_blocks(&mut self, order: &[Block]) -> Vec<BlockId> {
        let (dag, cfg) = (self.dag, &self.dag.cfg);
        let mut numbers = vec![BlockId::ENTRY; dag.block_count()];
        let mut count = 0;
        for &block in order {
            numbers[block.index()] = BlockId::from(count);
            count += 1 + dag.edges(block).iter().filter(|edge| self.is_split(block, edge)).count();
        }
        for &block in order {
            let edges = dag.edges(block);
            let targets = edges.iter().enumerate().map(|(index, edge)| machine::Edge {
                target: numbers[edge.target.index()],
                probability: cfg.probability(block, index),
            });
            let dominator = if dag.optimizes() { cfg.dominator(block) } else { Block::ENTRY };
            let number = self.add_block(numbers[dominator.index()], cfg.frequency(block), targets);
            if self.is_join(block) {
                let live = dag.parameters(block).iter().filter(|&&each| self.sweep.uses(each) != 0);
                let regs: SmallVec<[VReg; 8]> = live
                    .map(|&each| {
                        *self.parameters[each.index()]
                            .insert(self.function.new_reg(class_of(dag.ty(each))))
                    })
                    .collect();
                self.function.set_parameters(number, regs);
            }
            // The allocator takes a loop to end at its last backward jump, so those come first.
            for is_backward in [true, false] {
                for (id, edge) in self.function.code.cfg.blocks[number].edges.iter().zip(edges) {
                    if self.is_split(block, edge)
                        && is_backward == (cfg.position(edge.target) <= cfg.position(block))
                    {
                        let machine::Edge { target, probability } =
                            self.function.code.cfg.edges[id];
                        let onward = [machine::Edge { target, probability: 1.0 }];
                        self.function.code.cfg.edges[id].target =
                            self.add_block(number, cfg.frequency(block) * probability, onward);
                    }
                }
            }
        }
        for &(label, block) in &dag.function.labels {
            if let Some(block) = block.filter(|&block| cfg.is_reachable(block)) {
                self.function.code.cfg.blocks[numbers[block.index()]].label = Some(label);
            }
        }
        numbers
    }

    fn add_block(
        &mut self,
        dominator: BlockId,
        frequency: f32,
        edges: impl IntoIterator<Item = machine::Edge>,
    ) -> BlockId {
        let cfg = &mut self.function.code.cfg;
        let block = machine::Block::new(cfg.add_edges(edges), frequency);
        self.function.links.push(BlockLinks::dominated_by(dominator));
        cfg.blocks.add(block)
    }

    /// The block that splits one of a block's edges.
    fn edge_block(&self, number: BlockId, edge: usize) -> BlockId {
        self.function.code.cfg.edges(number)[edge].target
    }

    fn prepares_before_branch(&self, edge: usize) -> bool {
        matches!(self.dag.op(self.dag.terminator(self.block)), Op::Branch)
            && self.dag.cfg.probability(self.block, edge) >= LIKELY_ENOUGH
    }

    fn select_edge_blocks(&mut self, number: BlockId) {
        let edges = self.dag.edges(self.block);
        let split = (0..edges.len()).filter(|&index| self.is_split(self.block, &edges[index]));
        let mut split: SmallVec<[usize; 2]> = split.collect();
        split.sort_by_key(|&index| std::cmp::Reverse(self.edge_block(number, index)));
        for index in split {
            let (start, block) = (self.sequence, self.edge_block(number, index));
            if !self.prepares_before_branch(index) {
                self.set_arguments(block, index);
            }
            self.push(Draft::new(Opcode::Jump, &[]));
            self.end_sequence();
            self.function.code.cfg.blocks[block].insts = Span::new(start..self.sequence);
        }
    }

    fn pass_arguments(&mut self, number: BlockId) {
        let dag = self.dag;
        for (index, edge) in dag.edges(self.block).iter().enumerate() {
            if !self.is_join(edge.target) {
                for (parameter, &argument) in
                    dag.parameters(edge.target).iter().zip(dag.arguments(edge))
                {
                    if let Some(requested) = self.regs[parameter.index()] {
                        let made = self.own_reg(argument);
                        self.alias(requested, made);
                    }
                }
            } else if !self.is_split(self.block, edge) {
                self.set_arguments(number, index);
            } else if self.prepares_before_branch(index) {
                self.set_arguments(self.edge_block(number, index), index);
            }
        }
    }

    /// The value that the branch has found equal to a constant, if it takes this edge.
    fn known_equal(&self, edge: usize, constant: Value) -> Option<Value> {
        let (Op::Branch, &[condition]) = self.dag.view(self.dag.terminator(self.block)) else {
            return None;
        };
        let (Op::Compare(cond), &[x, y]) = self.dag.view(condition) else { return None };
        let is_equal = matches!((cond, edge), (IntCond::Eq, 0) | (IntCond::Ne, 1));
        (is_equal && y == constant && self.dag.is_constant(y) && self.dag.optimizes()).then_some(x)
    }

    /// Gives the arguments of one of the DAG's edges to the jump that ends the block `number`.
    fn set_arguments(&mut self, number: BlockId, index: usize) {
        let (dag, edge) = (self.dag, &self.dag.edges(self.block)[index]);
        let (mut regs, mut previous) = (SmallVec::<[VReg; 8]>::new(), None);
        for (&parameter, &argument) in dag.parameters(edge.target).iter().zip(dag.arguments(edge)) {
            if let Some(reg) = self.parameters[parameter.index()] {
                // A parameter that was tested can go round its loop in the register that it is in.
                let tested =
                    self.known_equal(index, argument).filter(|&x| dag.op(x) == Op::Parameter);
                let argument = tested.unwrap_or(argument);
                // Accumulators often start alike, and a copy is shorter than a load.
                let repeated = previous.filter(|&(value, _)| {
                    value == argument && dag.ty(value).is_vector() && !dag.is_zero(value)
                });
                let made = repeated.map_or_else(|| self.own_reg(argument), |(_, made)| made);
                previous = Some((argument, made));
                regs.push(made);
                let destination = match self.destinations[parameter.index()] {
                    Some(onward @ Destination::Fixed(_)) => onward,
                    _ => Destination::Parameter(reg),
                };
                self.bind(argument, Some(destination));
            }
        }
        self.function.set_arguments(number, regs);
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
        self.push(Draft::new(opcode, &[]));
    }

    fn jump_through_table(&mut self, table: JumpTableId, index: Value) {
        let (start, index) = (Address::anchored(Anchor::JumpTable(table)), self.reg(index));
        let target = if self.function.info.options.is_position_independent {
            let base = self.shared_address(start);
            let entry = Address::indexed(Some(base), index, 4);
            let offset = self.define_gpr(isa::MOVSXD, Width::B64, &[Arg::Mem(entry, 4)]);
            Arg::reg(
                self.tied(isa::ADD, Width::B64, offset, &[Arg::reg(base, Width::B64)]),
                Width::B64,
            )
        } else {
            Arg::Mem(Address { index: Some(index), scale: 8, ..start }, 8)
        };
        self.emit_pseudo(Opcode::IndirectJump(Some(table)), &[target]);
    }

    fn define_arguments(&mut self) {
        let mut arguments = SmallVec::<[Constrained; 8]>::new();
        let mut extended = Vec::new();
        self.location = Location::NONE;
        let entry = InstId::from(self.function.code.insts.len());
        self.push(Draft::new(Opcode::Nothing, &[]));
        for value in self.dag.body(Block::ENTRY) {
            let (Op::Argument(reg), Some(requested)) =
                (self.dag.op(value), self.regs[value.index()])
            else {
                continue;
            };
            let ty = self.dag.ty(value);
            let position = arguments.iter().position(|other| other.fixed == Some(reg));
            let position = position.unwrap_or_else(|| {
                arguments.push(Constrained::def_in(
                    self.function.new_reg(class_of(ty)),
                    width_of(ty),
                    reg,
                ));
                arguments.len() - 1
            });
            let made = self.copied_from_fixed(arguments[position].reg, ty);
            if self.sign_extended.contains(&value) {
                extended.push((requested, ty, made));
            } else {
                self.alias(requested, made);
            }
        }
        self.function.add_implicit(entry, &arguments);
        for (requested, ty, narrow) in extended {
            let made = self.extend_sign_fully(ty, Arg::reg(narrow, width_of(ty)));
            self.alias(requested, made);
        }
        self.end_sequence();
    }
}

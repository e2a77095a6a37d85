//! The verifier. It always runs, so later stages may rely on what it checks instead of checking.
//!
//! The readers derive the type of a result from the operands wherever the input does not give it,
//! and make every operand list the length that [`Op`] documents; the rest is checked here.
//! As in LLVM, code in an unreachable block is well typed, but its uses need not be dominated.

mod calls;
mod cfg;
mod globals;
mod types;

pub use globals::verify_module;

use crate::{Block, Callee, Const, Function, Inst, Instruction, Op, Result, Value};
use cfg::Cfg;

/// Verifies bodies, and keeps its memory from one to the next.
#[derive(Default)]
pub struct Verifier {
    cfg: Cfg,
    block_of: Vec<Block>,
    /// For each predecessor of the block in hand.
    incoming: Vec<Incoming>,
    cases: Vec<Const>,
}

#[derive(Clone, Copy, Default)]
struct Incoming {
    /// The edges from the predecessor that the phi in hand has yet to list.
    unlisted: u32,
    value: Option<Value>,
}

impl Verifier {
    /// Checks types, control flow and dominance.
    pub fn verify(&mut self, f: &Function) -> Result<()> {
        let at_header = |error: crate::Error| error.or_at(f.symbol.position);
        check_outline(f).map_err(at_header)?;
        self.cfg.compute(f);
        self.block_of.clear();
        for block in f.blocks() {
            self.block_of.extend(f.insts(block).map(|_| block));
        }
        self.incoming.clear();
        self.incoming.resize(f.block_count(), Incoming::default());
        for block in f.blocks() {
            let mut only_phis = true;
            for id in f.insts(block) {
                let inst = f.inst(id);
                self.check_inst(f, block, id, &inst, only_phis)
                    .map_err(|error| error.or_at(inst.position))?;
                only_phis &= inst.op == Op::Phi;
            }
        }
        Ok(())
    }

    #[inline]
    fn check_inst(
        &mut self,
        f: &Function,
        block: Block,
        id: Inst,
        inst: &Instruction,
        only_phis_before: bool,
    ) -> Result<()> {
        types::check(f, inst)?;
        match inst.op {
            Op::Phi => {
                ensure!(only_phis_before, "a `phi` must come before the rest of its block");
                return self.check_phi(f, block, inst);
            }
            Op::LandingPad { .. } => {
                ensure!(only_phis_before, "a `landingpad` must come first, after any `phi`");
                self.check_landing_pad(f, block)?;
            }
            Op::Switch => self.check_cases(&inst.operands[1..])?,
            Op::Invoke(_) => ensure!(
                matches!(first_after_phis(f, inst.blocks[1]), Some(Op::LandingPad { .. })),
                "the unwind destination must begin with a `landingpad`"
            ),
            _ => {}
        }
        ensure!(
            inst.blocks.iter().all(|&target| target != Block(0)),
            "nothing may branch to the entry block"
        );
        if let Some(Callee::Value(callee)) = inst.op.call().map(|call| f.call(call).callee) {
            self.check_use(f, callee, block, id)?;
        }
        inst.operands.iter().try_for_each(|&value| self.check_use(f, value, block, id))
    }

    #[inline(always)]
    fn check_use(&self, f: &Function, value: Value, block: Block, user: Inst) -> Result<()> {
        let Value::Inst(definition) = value else { return Ok(()) };
        let is_available = match self.block_of[definition.index()] {
            home if home == block => definition < user,
            home if f.terminator(home) == definition => match f.inst(definition) {
                Instruction { op: Op::Invoke(_), blocks, .. } => {
                    self.cfg.has_one_entrance(blocks[0])
                        && self.cfg.dominates(home, block)
                        && self.cfg.dominates(blocks[0], block)
                }
                _ => self.cfg.dominates(home, block),
            },
            home => self.cfg.dominates(home, block),
        };
        ensure!(
            is_available || !self.cfg.is_reachable(block),
            "an operand is used where its definition may not have run"
        );
        Ok(())
    }

    fn check_phi(&mut self, f: &Function, block: Block, phi: &Instruction) -> Result<()> {
        let predecessors = self.cfg.predecessors(block);
        ensure!(
            predecessors.len() == phi.blocks.len(),
            "this `phi` lists {} edges, but its block has {}",
            phi.blocks.len(),
            predecessors.len()
        );
        // A phi that passes leaves every count at zero again.
        for from in predecessors {
            let incoming = &mut self.incoming[from.index()];
            *incoming = Incoming { unlisted: incoming.unlisted + 1, value: None };
        }
        for (&value, &from) in phi.operands.iter().zip(phi.blocks) {
            let incoming = &mut self.incoming[from.index()];
            ensure!(incoming.unlisted > 0, "this `phi` lists an edge that does not exist");
            incoming.unlisted -= 1;
            ensure!(
                *incoming.value.get_or_insert(value) == value,
                "this `phi` has two different values for one block"
            );
            let terminator = f.terminator(from);
            if value == Value::Inst(terminator) {
                let Instruction { op, blocks, .. } = f.inst(terminator);
                ensure!(
                    !matches!(op, Op::Invoke(_)) || blocks[0] == block,
                    "an `invoke` has no result on its unwind edge"
                );
            } else {
                self.check_use(f, value, from, terminator)?;
            }
        }
        Ok(())
    }

    fn check_landing_pad(&self, f: &Function, block: Block) -> Result<()> {
        let unwinds_here = |&from: &Block| {
            let terminator = f.inst(f.terminator(from));
            matches!(terminator.op, Op::Invoke(_)) && terminator.blocks[0] != block
        };
        ensure!(
            block != Block(0) && self.cfg.predecessors(block).iter().all(unwinds_here),
            "only the unwind edge of an `invoke` may lead to a `landingpad`"
        );
        Ok(())
    }

    fn check_cases(&mut self, cases: &[Value]) -> Result<()> {
        self.cases.clear();
        self.cases.extend(cases.iter().filter_map(|case| case.as_const()));
        self.cases.sort_unstable();
        self.cases.dedup();
        ensure!(self.cases.len() == cases.len(), "this `switch` has the same case twice");
        Ok(())
    }
}

/// What must hold before the blocks can be walked at all.
fn check_outline(f: &Function) -> Result<()> {
    ensure!(f.block_count() > 0, "a function's body needs at least one block");
    ensure!(f.is_between_blocks(), "the last block has no terminator");
    let exists = |block: &Block| block.index() < f.block_count();
    ensure!(f.targets.iter().all(exists), "a block is used but does not exist");
    ensure!(
        f.labels.iter().all(|(_, block)| exists(block) && *block != Block(0)),
        "`blockaddress` must name a block other than the entry"
    );
    types::check_value_type(f.scope, f.result)?;
    f.params.iter().try_for_each(|&ty| types::check_operand_type(f.scope, ty))
}

fn first_after_phis(f: &Function, block: Block) -> Option<Op> {
    f.insts(block).map(|inst| f.inst(inst).op).find(|&op| op != Op::Phi)
}

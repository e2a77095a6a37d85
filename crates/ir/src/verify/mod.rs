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

use crate::{Block, Callee, Const, Error, Function, Inst, Instruction, Op, Result, Value};
pub(crate) use cfg::Cfg;
use faro_cfg::{Subtree, TreeNumber};

/// Verifies bodies, and keeps its memory from one to the next.
#[derive(Default)]
pub struct Verifier {
    cfg: Cfg,
    /// For each instruction, the blocks at whose start its result is there.
    reaches: Vec<Subtree>,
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

/// A block in which values are used.
#[derive(Clone, Copy)]
struct Site {
    first: u32,
    /// `None` if it is unreachable.
    number: Option<TreeNumber>,
}

impl Verifier {
    /// Checks types, control flow and dominance.
    pub fn verify(&mut self, f: &Function) -> Result<()> {
        let at_header = |error: Error| error.or_at(f.symbol.position);
        check_outline(f).map_err(at_header)?;
        self.cfg.compute(f);
        if let Some(from) = self.cfg.predecessors(Block(0)).next() {
            let position = f.inst(f.terminator(from)).position;
            return Err(Error::new(position, "nothing may branch to the entry block"));
        }
        self.reaches.clear();
        for block in f.blocks() {
            let last = f.terminator(block);
            self.reaches.resize(last.index() + 1, self.cfg.dominated_by(block).without_root());
            if let Instruction { op: Op::Invoke(_), blocks, .. } = f.inst(last) {
                self.reaches[last.index()] = self.cfg.dominated_by_edge(block, blocks[0]);
            }
        }
        self.incoming.clear();
        self.incoming.resize(f.block_count(), Incoming::default());
        for block in f.blocks() {
            let (site, mut only_phis) = (self.site(f, block), true);
            for id in f.insts(block) {
                let inst = f.inst(id);
                let is_phi = matches!(inst.op, Op::Phi);
                types::check(f, inst)
                    .and_then(|()| self.check_position(f, block, inst, only_phis))
                    .and_then(|()| if is_phi { Ok(()) } else { self.check_uses(f, site, id, inst) })
                    .map_err(|error| error.or_at(inst.position))?;
                only_phis &= is_phi;
            }
        }
        Ok(())
    }

    /// That of the body that was verified last.
    pub(crate) fn cfg(&self) -> &Cfg {
        &self.cfg
    }

    #[inline]
    fn site(&self, f: &Function, block: Block) -> Site {
        let first = f.insts(block).next().map_or(0, |first| first.0);
        Site { first, number: self.cfg.dominated_by(block).root() }
    }

    /// Checks what an instruction asks of its block and its neighbours.
    #[inline(always)]
    fn check_position(
        &mut self,
        f: &Function,
        block: Block,
        inst: Instruction,
        only_phis_before: bool,
    ) -> Result<()> {
        match inst.op {
            Op::Phi => {
                ensure!(only_phis_before, "a `phi` must come before the rest of its block");
                return self.check_phi(f, block, inst.operands, inst.blocks);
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
        Ok(())
    }

    #[inline(always)]
    fn check_uses(&self, f: &Function, site: Site, id: Inst, inst: Instruction) -> Result<()> {
        let call = inst.op.call();
        if let Some(Callee::Value(callee)) = call.map(|call| f.call(call).callee) {
            self.check_use(callee, site, id)?;
        }
        for &value in inst.operands {
            match value {
                Value::Const(constant) if call.is_none() => {
                    types::check_operand_type(f.scope, f.scope.const_type(constant))?
                }
                _ => self.check_use(value, site, id)?,
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn check_use(&self, value: Value, site: Site, user: Inst) -> Result<()> {
        let Value::Inst(definition) = value else { return Ok(()) };
        ensure!(
            (site.first..user.0).contains(&definition.0)
                || site.number.is_none_or(|user| self.reaches[definition.index()].contains(user)),
            "an operand is used where its definition may not have run"
        );
        Ok(())
    }

    #[inline(never)]
    fn check_phi(
        &mut self,
        f: &Function,
        block: Block,
        values: &[Value],
        edges: &[Block],
    ) -> Result<()> {
        let predecessors = self.cfg.predecessors(block);
        ensure!(
            predecessors.len() == edges.len(),
            "this `phi` lists {} edges, but its block has {}",
            edges.len(),
            predecessors.len()
        );
        // A phi that passes leaves every count at zero again.
        for from in predecessors {
            let incoming = &mut self.incoming[from.index()];
            *incoming = Incoming { unlisted: incoming.unlisted + 1, value: None };
        }
        for (&value, &from) in values.iter().zip(edges) {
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
                self.check_use(value, self.site(f, from), terminator)?;
            }
        }
        Ok(())
    }

    fn check_landing_pad(&self, f: &Function, block: Block) -> Result<()> {
        let unwinds_here = |from: Block| {
            let terminator = f.inst(f.terminator(from));
            matches!(terminator.op, Op::Invoke(_)) && terminator.blocks[0] != block
        };
        ensure!(
            block != Block(0) && self.cfg.predecessors(block).all(unwinds_here),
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
    f.insts(block).map(|inst| f.inst(inst).op).find(|op| !matches!(op, Op::Phi))
}

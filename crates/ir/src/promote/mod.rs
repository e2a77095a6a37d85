//! Promotes `alloca`s to SSA values, as LLVM's mem2reg does, and the simple cases of its SROA.
//!
//! 1. `slots` finds the `alloca`s whose address goes nowhere, and splits each into *variables*.
//! 2. `phis` finds the blocks in which a variable needs a phi.
//! 3. `rename` works out the value of each load, and the operands of each phi.
//! 4. `rewrite` rebuilds the body, and `records` says where its variables have gone.
//!
//! No block or edge changes, so the verifier's dominator tree serves throughout.

mod phis;
mod records;
mod rename;
mod rewrite;
mod slots;

use crate::{Body, Function, GlobalId, Interner, Module, Pool, Result, Verifier};
use slots::Slots;

/// Promoting a pointer variable can free the `alloca` that it pointed to, for the next round.
const MAX_ROUNDS: usize = 4;

/// `verifier` has just accepted this body.
pub fn promote(
    module: &Module,
    id: GlobalId,
    body: &mut Body,
    overlay: &mut Pool,
    verifier: &mut Verifier,
) -> Result<()> {
    for _ in 0..MAX_ROUNDS {
        let function = Function::new(module, id, body, overlay)?;
        // After `longjmp`, memory holds the latest value, and a register the one at `setjmp`.
        if !slots::has_candidate(&function) || function.calls_setjmp() {
            break;
        }
        let cfg = verifier.cfg();
        let order = cfg.dominator_order(body);
        let mut slots = Slots::find(&function, &order);
        let mut phis = phis::place(body, cfg, &order, &mut slots);
        if !slots.list.iter().any(|slot| slot.is_promoted) {
            break;
        }
        let declarations = records::Declarations::find(&function, &slots)?;
        let mut pool = Interner::overlay(&module.pool, overlay);
        let edits = rename::rename(body, cfg, &order, &slots, &mut phis, &mut pool);
        rewrite::rewrite(body, &slots, &phis, &edits, &declarations);
        if cfg!(debug_assertions) {
            let function = Function::new(module, id, body, overlay)?;
            verifier.verify(&function).expect("promotion keeps a body valid");
        }
        if !slots.list.iter().any(|slot| slot.is_promoted && slot.holds_address) {
            break;
        }
    }
    Ok(())
}

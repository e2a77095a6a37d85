//! Sends operands that have the choice to memory, where a statement leaves too few registers.
//!
//! The count errs toward memory, which such an operand always allows: it lets no input share a
//! register with an output, and leaves the frame the two registers that it may take.

use faro_dag::{Constrained, Dag, Op, Reach};
use faro_isa::{Reg, RegSet};
use smallvec::SmallVec;

use super::constraint::AsmLocation;
use super::register_sets;

const KEPT_FOR_FRAME: RegSet = RegSet::of(&[Reg::RSP, Reg::RBP, Reg::RBX]);
/// A base and an index.
const REGISTERS_OF_ADDRESS: usize = 2;

/// Changes `places`, and returns whether the other operands then surely have their registers.
pub(super) fn relieve(
    dag: &Dag,
    operands: &[Constrained],
    allows_memory: &[bool],
    clobbers: RegSet,
    places: &mut [AsmLocation],
) -> bool {
    let mut required: SmallVec<[RegSet; 16]> = SmallVec::new();
    let mut optional: SmallVec<[usize; 8]> = SmallVec::new();
    for (index, (operand, &place)) in operands.iter().zip(&*places).enumerate() {
        match place {
            AsmLocation::Register(_) if allows_memory[index] => optional.push(index),
            _ => required.extend(demand(dag, operand, place)),
        }
    }
    // Any two sets are nested or disjoint, so serving the smallest first finds a way if there is one.
    required.sort_by_key(|set| set.len());
    let mut free = (RegSet::ALL | RegSet::MASKS) - clobbers - KEPT_FOR_FRAME;
    let mut fits = true;
    for set in required {
        fits &= take(&mut free, set) || set.only().is_some();
    }
    // Memory is no relief for an operand whose address needs a register, so it chooses first.
    optional.sort_by_key(|&index| demand(dag, &operands[index], AsmLocation::Memory).is_empty());
    for index in optional {
        let mut left = free;
        if demand(dag, &operands[index], places[index]).into_iter().all(|set| take(&mut left, set))
        {
            free = left;
        } else {
            places[index] = AsmLocation::Memory;
        }
    }
    fits
}

fn take(free: &mut RegSet, set: RegSet) -> bool {
    (*free & set).first().inspect(|&reg| *free -= reg).is_some()
}

/// The set that each of an operand's registers comes from.
fn demand(dag: &Dag, operand: &Constrained, place: AsmLocation) -> SmallVec<[RegSet; 4]> {
    let address = match (place, operand.value) {
        (AsmLocation::Register(_) | AsmLocation::Pair, _) => {
            return register_sets(operand.ty, place);
        }
        (AsmLocation::Address, Some(address)) => address,
        (AsmLocation::Memory, Some(address)) if operand.is_indirect => address,
        _ => return SmallVec::new(),
    };
    let count = match dag.op(dag.base_and_offset(address).0) {
        Op::Frame(_) => 0,
        Op::Symbol(symbol, _) if dag.symbol(symbol).reach == Reach::Local => 0,
        _ => REGISTERS_OF_ADDRESS,
    };
    SmallVec::from_elem(RegSet::GPRS, count)
}

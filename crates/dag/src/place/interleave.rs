//! List scheduling for latency, of a block that has been ordered depth first for pressure.
//!
//! That order finishes one chain of dependent operations before it begins the next, and the processor
//! sees only so far ahead. So while a node would wait for its operands, a later one goes first if
//! there are registers to spare. Arithmetic may pass a store. Nothing else passes an effect, and a
//! store passes nothing, which keeps every epoch and barrier.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use crate::{Dag, HashMap, HashSet, Kind, Op, Sweep, Value};

/// About how many vector operations start in a cycle. Time counts in these slots.
const SLOTS_PER_CYCLE: u32 = 2;
const SLOW_CYCLES: u32 = 4;
/// How many ready nodes are looked at for each slot.
const MAX_CANDIDATES: usize = 12;
/// How far up the given order a node may move.
const MAX_DISTANCE: u32 = 512;
/// A chain is begun only with so many registers to spare, since it soon needs more than one.
const CHAIN_REGISTERS: i16 = 4;

struct Item {
    value: Value,
    /// By position, one for each use.
    operands: SmallVec<[u32; 3]>,
    users: SmallVec<[u32; 2]>,
    operands_left: usize,
    uses_left: u32,
    holds_register: bool,
    /// A load, or a view of one, that its only user can fold. It goes wherever that user does.
    is_folded: bool,
    /// If it reads memory, itself or by what it folds, the position after the last effect before it.
    epoch: Option<u32>,
    /// The slot from which its result can be read.
    finish: u32,
}

struct Interleaver<'a> {
    dag: &'a Dag,
    items: Vec<Item>,
    ready: BTreeSet<u32>,
    /// For each position of the given order, the registers that will be spare there.
    spare: Vec<i16>,
    slot: u32,
    out: Vec<Value>,
}

/// No node moves up past a place where that would take more than `registers`.
pub fn interleaved(dag: &Dag, sweep: &Sweep, order: &[Value], registers: usize) -> Vec<Value> {
    let items = items(dag, sweep, order);
    let spare = spare_registers(dag, &items, registers);
    let out = Vec::with_capacity(order.len());
    let mut list = Interleaver { dag, items, ready: BTreeSet::new(), spare, slot: 0, out };
    let mut start = 0;
    for stretch in order.split_inclusive(|&value| is_barrier(dag, value)) {
        let end = start + stretch.len() as u32;
        let effect = is_barrier(dag, order[end as usize - 1]).then_some(end - 1);
        list.stretch(start..effect.unwrap_or(end));
        effect.into_iter().for_each(|position| list.issue(position, 0));
        start = end;
    }
    list.out
}

/// A vector from another block is taken to be alive up to its last use here.
fn spare_registers(dag: &Dag, items: &[Item], registers: usize) -> Vec<i16> {
    let is_held = |value: &&Value| dag.ty(**value).is_vector() && !dag.is_constant(**value);
    let leaves = |item: &&Item| {
        item.holds_register && !item.is_folded && item.uses_left as usize > item.users.len()
    };
    let mut alive: HashSet<Value> = items.iter().filter(leaves).map(|item| item.value).collect();
    let mut spare = vec![0; items.len()];
    for (item, spare) in items.iter().zip(&mut spare).rev() {
        *spare = registers as i16 - alive.len().min(2 * registers) as i16;
        alive.remove(&item.value);
        alive.extend(dag.operands(item.value).iter().filter(is_held));
    }
    spare
}

fn is_movable(dag: &Dag, value: Value) -> bool {
    dag.kind(value) == Kind::Pure || dag.op(value) == Op::Load
}

fn is_barrier(dag: &Dag, value: Value) -> bool {
    !is_movable(dag, value) && dag.op(value) != Op::Store
}

fn items(dag: &Dag, sweep: &Sweep, order: &[Value]) -> Vec<Item> {
    let positions: HashMap<Value, u32> = order.iter().copied().zip(0..).collect();
    let mut items: Vec<Item> = Vec::with_capacity(order.len());
    let mut epoch = 0;
    for (&value, position) in order.iter().zip(0..) {
        let mut item = Item {
            value,
            operands: dag
                .operands(value)
                .iter()
                .filter_map(|x| positions.get(x))
                .copied()
                .collect(),
            users: SmallVec::new(),
            operands_left: 0,
            uses_left: sweep.uses(value),
            holds_register: dag.ty(value).is_vector(),
            is_folded: false,
            epoch: (dag.op(value) == Op::Load).then_some(epoch),
            finish: 0,
        };
        for &operand in &item.operands {
            let earlier = &mut items[operand as usize];
            // No load folds its address, which also bounds the depth of a fold.
            earlier.is_folded = operand >= epoch
                && !matches!(dag.op(value), Op::Load)
                && is_movable(dag, value)
                && dag.lone_load(sweep, earlier.value, |_| true).is_some();
            if earlier.is_folded {
                item.epoch = Some(epoch);
            }
        }
        items.push(item);
        if !is_movable(dag, value) {
            epoch = position + 1;
        }
    }
    for position in 0..items.len() as u32 {
        if !items[position as usize].is_folded {
            for operand in awaited(&items, position) {
                items[operand as usize].users.push(position);
                items[position as usize].operands_left += 1;
            }
        }
    }
    items
}

/// The operands of a node, and in place of any that are folded, theirs.
fn awaited(items: &[Item], position: u32) -> SmallVec<[u32; 4]> {
    let behind = |&operand: &u32| {
        if items[operand as usize].is_folded {
            awaited(items, operand)
        } else {
            [operand][..].into()
        }
    };
    items[position as usize].operands.iter().flat_map(behind).collect()
}

impl Interleaver<'_> {
    fn item(&self, position: u32) -> &Item {
        &self.items[position as usize]
    }

    fn stretch(&mut self, positions: std::ops::Range<u32>) {
        let is_ready = |item: &Item| item.operands_left == 0 && !item.is_folded;
        self.ready = positions.clone().filter(|&position| is_ready(self.item(position))).collect();
        while let Some(&first) = self.ready.first() {
            let chosen = self.quicker_than(first).unwrap_or(first);
            let taken = self.registers_taken(chosen);
            self.spare[first as usize..chosen as usize]
                .iter_mut()
                .for_each(|spare| *spare -= taken);
            self.ready.remove(&chosen);
            self.issue(chosen, positions.end);
        }
    }

    /// The ready node that can start soonest, if `first` has to wait longer.
    fn quicker_than(&self, first: u32) -> Option<u32> {
        let (mut best, mut soonest) = (None, self.start(first));
        for &position in self.ready.range(first + 1..first + MAX_DISTANCE).take(MAX_CANDIDATES) {
            if soonest == self.slot {
                break;
            }
            if self.start(position) < soonest && self.may_pass(first, position) {
                (best, soonest) = (Some(position), self.start(position));
            }
        }
        best
    }

    /// The earliest slot for it.
    fn start(&self, position: u32) -> u32 {
        let operands = self.item(position).operands.iter();
        operands.map(|&operand| self.item(operand).finish).fold(self.slot, u32::max)
    }

    /// Whether a node may go before the one at `first`. A scalar does only for the sake of a vector,
    /// as an address does.
    fn may_pass(&self, first: u32, position: u32) -> bool {
        let item = self.item(position);
        if !is_movable(self.dag, item.value) || item.epoch.is_some_and(|epoch| epoch > first) {
            return false;
        }
        if !item.holds_register {
            return item.users.iter().any(|&user| self.item(user).holds_register);
        }
        let begins_chain =
            item.operands.iter().all(|&x| !self.item(x).holds_register || self.item(x).is_folded);
        let needed = if begins_chain { CHAIN_REGISTERS } else { self.registers_taken(position) };
        let passed = &self.spare[first as usize..position as usize];
        needed <= 0 || passed.iter().min().is_none_or(|&spare| spare >= needed)
    }

    /// That of its result, less those that it is the last to read.
    fn registers_taken(&self, position: u32) -> i16 {
        let Item { operands, holds_register, .. } = self.item(position);
        let frees = |&(at, &operand): &(usize, &u32)| {
            let (own, uses) =
                (self.item(operand), operands[at..].iter().filter(|&&x| x == operand));
            own.holds_register && !own.is_folded && own.uses_left as usize == uses.count()
        };
        i16::from(*holds_register) - operands.iter().enumerate().filter(frees).count() as i16
    }

    /// Its users before the position `end` may become ready.
    fn issue(&mut self, position: u32, end: u32) {
        let operands = self.item(position).operands.clone();
        for &operand in &operands {
            if self.item(operand).is_folded {
                self.issue(operand, end);
            }
        }
        for &operand in &operands {
            self.items[operand as usize].uses_left -= 1;
        }
        let (value, start) = (self.item(position).value, self.start(position));
        let is_work = self.item(position).holds_register
            && !self.item(position).is_folded
            && self.dag.viewed(value).is_none();
        let is_slow =
            self.dag.ty(value).is_float() || matches!(self.dag.op(value), Op::Mul | Op::MulHigh(_));
        let cycles = if is_slow { SLOW_CYCLES } else { 1 };
        let item = &mut self.items[position as usize];
        item.finish = start + if is_work { cycles * SLOTS_PER_CYCLE } else { 0 };
        self.slot = start + u32::from(is_work);
        self.out.push(value);
        for user in std::mem::take(&mut item.users) {
            let waiting = &mut self.items[user as usize];
            waiting.operands_left -= 1;
            if waiting.operands_left == 0 && user < end {
                self.ready.insert(user);
            }
        }
    }
}

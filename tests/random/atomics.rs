//! Random atomic operations. With one thread, each does what a load and a store do.

use crate::generate::{Generator, Value};
use crate::program::Role;
use faro_dag::Type;

/// Each operation of `atomicrmw`, and how `%_.new` comes of the old value `%_` and the operand.
const UPDATES: [(&str, &str); 13] = [
    ("xchg", "%_.new = add $T 0, $x"),
    ("add", "%_.new = add $T %_, $x"),
    ("sub", "%_.new = sub $T %_, $x"),
    ("and", "%_.new = and $T %_, $x"),
    ("or", "%_.new = or $T %_, $x"),
    ("xor", "%_.new = xor $T %_, $x"),
    ("nand", "%_.both = and $T %_, $x\n  %_.new = xor $T %_.both, -1"),
    ("max", "%_.new = call $T @llvm.smax.$T($T %_, $T $x)"),
    ("min", "%_.new = call $T @llvm.smin.$T($T %_, $T $x)"),
    ("umax", "%_.new = call $T @llvm.umax.$T($T %_, $T $x)"),
    ("umin", "%_.new = call $T @llvm.umin.$T($T %_, $T $x)"),
    (
        "uinc_wrap",
        "%_.wraps = icmp uge $T %_, $x\n  %_.next = add $T %_, 1\n  \
         %_.new = select i1 %_.wraps, $T 0, $T %_.next",
    ),
    (
        "udec_wrap",
        "%_.next = add $T %_, -1\n  %_.wraps = icmp uge $T %_.next, $x\n  \
         %_.new = select i1 %_.wraps, $T $x, $T %_.next",
    ),
];
/// Those of them that leave flags, or that x86 can do to one bit.
const ARITHMETIC: std::ops::Range<usize> = 1..6;

impl Generator {
    pub fn atomic(&mut self) {
        let ty = match self.has_wide_atomics && self.rng.bool() {
            true => Type::I128,
            false => self.pick(&[Type::I8, Type::I16, Type::I32, Type::I64]),
        };
        let offset = 16 * self.rng.u32(..3);
        let address = self.scratch_at(offset);
        match self.rng.u8(..8) {
            0 => self.atomic_store(ty, &address),
            1 | 2 => self.compare_exchange(ty, &address),
            3 | 4 => self.tested_update(ty, &address),
            _ => {
                let (update, x) = (self.pick(&UPDATES), self.cleanly(|g| g.operand(ty, 1)));
                let old = self.atomic_update(update, &address, &x);
                if !self.one_in(3) {
                    self.output(&old);
                }
            }
        }
        if self.one_in(6) {
            let fence = self.pick(&["fence seq_cst", "fence release"]);
            self.modelled_line(Role::Effect, fence, "");
        }
    }

    fn atomic_store(&mut self, ty: Type, address: &str) {
        let (x, order) = (self.cleanly(|g| g.operand(ty, 1)), self.pick(&["release", "seq_cst"]));
        let (store, align) = (format!("{}, ptr {address}", x.typed()), ty.bytes());
        let text = format!("store atomic {store} {order}, align {align}");
        self.modelled_line(Role::Effect, &text, &format!("store {store}"));
    }

    fn atomic_load(&mut self, ty: Type, address: &str) -> Value {
        let text = format!("%_ = load atomic {ty}, ptr {address} acquire, align {}", ty.bytes());
        self.define_modelled(ty, &text, &format!("%_ = load {ty}, ptr {address}"))
    }

    fn atomic_update(&mut self, (op, new): (&str, &str), address: &str, x: &Value) -> Value {
        let (ty, order) = (x.ty, self.pick(&["monotonic", "acq_rel", "seq_cst"]));
        let new = new.replace("$T", &ty.to_string()).replace("$x", &x.text);
        let model =
            format!("%_ = load {ty}, ptr {address}\n  {new}\n  store {ty} %_.new, ptr {address}");
        let text = format!("%_ = atomicrmw {op} ptr {address}, {} {order}", x.typed());
        self.define_modelled(ty, &text, &model)
    }

    /// Asks only about the new value, or about the old state of one bit, as flags can tell.
    fn tested_update(&mut self, ty: Type, address: &str) {
        let (update @ (op, _), one) = (self.pick(&UPDATES[ARITHMETIC]), self.splat(ty, 1));
        let tested = if self.rng.bool() {
            let x = self.cleanly(|g| g.operand(ty, 0));
            let old = self.atomic_update(update, address, &x);
            self.binary(op, &old, &x)
        } else {
            let position = self.index(ty, ty.bits() as usize);
            let (bit, ones) = (self.binary("shl", &one, &position), self.splat(ty, -1));
            let x = if op == "and" { self.binary("xor", &bit, &ones) } else { bit.clone() };
            let old = self.atomic_update(update, address, &x);
            self.binary("and", &old, &bit)
        };
        let predicate = self.pick(&["eq", "ne", "slt", "sgt"]);
        let holds = self.define(Type::I1, &[], format!("icmp {predicate} {}, 0", tested.typed()));
        self.act_on(&holds);
    }

    fn compare_exchange(&mut self, ty: Type, address: &str) {
        let expected = match self.rng.bool() {
            true => self.atomic_load(ty, address),
            false => self.cleanly(|g| g.operand(ty, 0)),
        };
        let new = self.cleanly(|g| g.operand(ty, 1)).typed();
        let pair = format!("{{ {ty}, i1 }}");
        let both = self.modelled_temporary(
            &format!("%_ = cmpxchg ptr {address}, {ty} {expected}, {new} seq_cst acquire"),
            &format!(
                "%_.old = load {ty}, ptr {address}\n  %_.same = icmp eq {ty} %_.old, {expected}\n  \
                 %_.new = select i1 %_.same, {new}, {ty} %_.old\n  store {ty} %_.new, ptr {address}\n  \
                 %_.half = insertvalue {pair} poison, {ty} %_.old, 0\n  \
                 %_ = insertvalue {pair} %_.half, i1 %_.same, 1"
            ),
        );
        if self.rng.bool() {
            let old = self.define(ty, &[], format!("extractvalue {pair} {both}, 0"));
            self.output(&old);
        }
        let is_replaced = self.define(Type::I1, &[], format!("extractvalue {pair} {both}, 1"));
        self.act_on(&is_replaced);
    }
}

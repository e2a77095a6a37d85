//! Random statements: stores, control flow and calls.

use crate::generate::{Body, Dialect, Generator, SCRATCH_BYTES, Value};
use crate::jumps::Jump;
use crate::program::{Extent, Role, spell, takes_any_bytes};
use faro_dag::Type;

const MAX_NESTING: u32 = 2;
/// No loop runs more often.
const MAX_ROUNDS: usize = 8;

type Statement = fn(&mut Generator);

/// With their weights.
const SIMPLE: &[(u32, Statement)] = &[
    (12, Generator::compute),
    (4, Generator::scratch_store),
    (2, Generator::update),
    (1, Generator::masked_store),
    (1, Generator::copy),
    (4, Generator::throw),
    (1, Generator::through_frame),
    (2, Generator::under_rounding_modes),
    (2, Generator::atomic),
    (2, Generator::assembly),
    (2, Generator::x86_intrinsic),
    (1, Generator::look_up),
];
const COMPOUND: &[(u32, Statement)] = &[
    (4, Generator::branch),
    (1, Generator::switch),
    (4, |g| g.repeat(Pressure::Low)),
    (1, |g| g.repeat(Pressure::High)),
    (1, Generator::return_twice),
    (3, Generator::call),
    (1, Generator::pressure),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pressure {
    Low,
    /// The loop carries about as many values as there are registers, and has a cold call.
    High,
}

/// An `alloca` that holds a value.
struct Slot {
    name: String,
    value: Value,
    has_markers: bool,
}

impl Generator {
    pub fn statement(&mut self) {
        let is_compound = self.body.nesting < MAX_NESTING && self.one_in(3);
        let statement = self.weighted(if is_compound { COMPOUND } else { SIMPLE });
        let (first, first_block) = (self.lines_made, self.body.block.clone());
        self.body.nesting += 1;
        statement(self);
        self.body.nesting -= 1;
        let (serials, last_block) = (first..self.lines_made, self.body.block.clone());
        self.program.statements.push(Extent { serials, first_block, last_block });
    }

    fn statements(&mut self, most: u32) {
        (0..self.rng.u32(..=most)).for_each(|_| self.statement());
    }

    pub fn output(&mut self, value: &Value) {
        let address = self.cell(value.ty);
        self.line(Role::Effect, format!("store {}, ptr {address}, align 1", value.typed()));
    }

    pub fn any_value(&mut self, depth: u32) -> Value {
        let ty = self.any_type();
        self.expression(ty, depth)
    }

    fn compute(&mut self) {
        let depth = self.rng.u32(1..4);
        let value = self.any_value(depth);
        self.output(&value);
    }

    /// A place in the scratch bytes, often by a loop's counter.
    pub fn scratch_address(&mut self, bytes: u32) -> Option<String> {
        let stride = self.pick(&[1, 2, 4, 8, 12, 24, bytes.min(32)]);
        let room = (SCRATCH_BYTES - MAX_ROUNDS as u32 * stride).checked_sub(bytes)?;
        let (offset, counters) = (self.rng.u32(..=room.min(40)), self.body.counters.clone());
        let base = self.scratch_at(offset);
        let mut index = match self.rng.u8(..4) {
            0 => return Some(base),
            1 | 2 if !counters.is_empty() => self.pick(&counters),
            _ => {
                let ty = self.pick(&[Type::I8, Type::I32, Type::I64]);
                self.index(ty, MAX_ROUNDS)
            }
        };
        if index.ty != Type::I64 && self.rng.bool() {
            let extension = self.pick(&["zext", "sext", "zext nneg"]);
            index = self.cast(extension, &index, Type::I64);
        }
        Some(self.temporary(format!(
            "getelementptr inbounds [{stride} x i8], ptr {base}, {}",
            index.typed()
        )))
    }

    /// The suffix and the first operand of a masked access: one address, or a vector of them.
    pub fn masked_place(&mut self, ty: Type) -> Option<(String, String)> {
        if self.rng.bool() {
            return Some((
                "p0".into(),
                format!("ptr align 1 {}", self.scratch_address(ty.bytes())?),
            ));
        }
        let element = self.pick(&[Type::I32, Type::I64]);
        let (indices, lanes) = (self.index(ty.of(element), 32), ty.lanes());
        let addresses = self.temporary(format!(
            "getelementptr {}, ptr %m, {}",
            spell(ty.element()),
            indices.typed()
        ));
        Some((format!("v{lanes}p0"), format!("<{lanes} x ptr> align 1 {addresses}")))
    }

    /// The scratch bytes stay clean, so they take only integers.
    fn scratch_type(&mut self) -> Type {
        let ty = self.any_type().as_int();
        if takes_any_bytes(ty) { ty } else { Type::I32 }
    }

    fn scratch_store(&mut self) {
        let ty = self.scratch_type();
        let Some(address) = self.scratch_address(ty.bytes()) else { return };
        let value = self.cleanly(|g| g.operand(ty, 2));
        self.line(Role::Effect, format!("store {}, ptr {address}, align 1", value.typed()));
    }

    /// Loads, does something else, and stores back.
    fn update(&mut self) {
        let ty = self.scratch_type();
        let Some(address) = self.scratch_address(ty.bytes()) else { return };
        let old = self.define(ty, &[], format!("load {}, ptr {address}, align 1", spell(ty)));
        if self.one_in(3) {
            self.scratch_store();
        }
        let (op, x) =
            (self.pick(&["add", "sub", "and", "or", "xor"]), self.cleanly(|g| g.operand(ty, 1)));
        let new = match self.rng.u8(..8) {
            0 => self.binary(op, &x, &old),
            1 => self.define(ty, &[], format!("sub {} zeroinitializer, {old}", spell(ty))),
            _ => self.binary(op, &old, &x),
        };
        self.line(Role::Effect, format!("store {}, ptr {address}, align 1", new.typed()));
    }

    fn masked_store(&mut self) {
        let ty = self.scratch_type();
        let is_plain = ty.is_vector() && matches!(ty.bits(), 8 | 16 | 32 | 64);
        let Some((suffix, address)) = is_plain.then(|| self.masked_place(ty)).flatten() else {
            return;
        };
        let (value, mask) = self.cleanly(|g| (g.operand(ty, 1), g.operand(ty.of(Type::I1), 1)));
        let name = match &suffix[..] {
            "p0" if self.one_in(3) => format!("compressstore.{ty}"),
            "p0" => format!("store.{ty}.p0"),
            _ => format!("scatter.{ty}.{suffix}"),
        };
        let operands = format!("{}, {address}, {}", value.typed(), mask.typed());
        self.line(Role::Effect, format!("call void @llvm.masked.{name}({operands})"));
    }

    fn copy(&mut self) {
        let bytes = self.rng.u32(1..=64);
        let [Some(to), Some(from)] = [(); 2].map(|()| self.scratch_address(bytes)) else { return };
        let (name, source) = match self.rng.bool() {
            true => ("memmove.p0.p0", format!("ptr {from}")),
            false => ("memset.p0", self.cleanly(|g| g.operand(Type::I8, 1)).typed()),
        };
        self.line(
            Role::Effect,
            format!("call void @llvm.{name}.i64(ptr {to}, {source}, i64 {bytes}, i1 false)"),
        );
    }

    /// Keeps values in fixed or dynamic slots, whose lifetimes overlap in any order.
    fn through_frame(&mut self) {
        let mut alive = Vec::new();
        for _ in 0..self.rng.usize(1..4) {
            alive.push(self.fill_slot());
            if self.one_in(3) {
                let slot = alive.swap_remove(self.rng.usize(..alive.len()));
                self.empty_slot(slot);
            }
        }
        self.statement();
        alive.into_iter().for_each(|slot| self.empty_slot(slot));
    }

    fn fill_slot(&mut self) -> Slot {
        let (value, name, align) =
            (self.any_value(1), self.name("%slot"), self.pick(&[1, 8, 16, 64]));
        self.line(
            Role::Defines(name.clone(), None),
            format!("{name} = alloca {}, align {align}", spell(value.ty)),
        );
        let is_fixed = !self.one_in(6);
        if is_fixed {
            self.move_to_entry();
        }
        let slot = Slot { name, value, has_markers: is_fixed && !self.one_in(4) };
        self.mark_lifetime(&slot, "start");
        let text = format!("store {}, ptr {}, align 1", slot.value.typed(), slot.name);
        self.line(Role::Effect, text);
        slot
    }

    fn empty_slot(&mut self, slot: Slot) {
        let Slot { name, value, .. } = &slot;
        let text = format!("load {}, ptr {name}, align 1", spell(value.ty));
        let back = self.define(value.ty, &[value], text);
        self.mark_lifetime(&slot, "end");
        self.output(&back);
    }

    /// The interpreter ignores markers, so shrinking must keep them.
    fn mark_lifetime(&mut self, slot: &Slot, event: &str) {
        if slot.has_markers {
            let text = format!("call void @llvm.lifetime.{event}.p0(ptr {})", slot.name);
            self.line(Role::Structure, text);
        }
    }

    /// Keeps more values alive across a statement than there are registers.
    fn pressure(&mut self) {
        let values: Vec<Value> = (0..self.rng.usize(6..24)).map(|_| self.any_value(1)).collect();
        if self.rng.bool() {
            self.call()
        } else {
            self.statement()
        }
        values.iter().for_each(|value| self.output(value));
    }

    pub fn condition(&mut self) -> Value {
        let depth = self.rng.u32(1..4);
        self.cleanly(|g| g.expression(Type::I1, depth))
    }

    /// Fills the blocks `arms`, and joins them. Any number of `direct` edges lead from the current
    /// block straight to `join`; their values were made before its terminator, which `leave` writes.
    fn fork(&mut self, arms: &[String], join: &str, direct: usize, leave: Jump) {
        let types: Vec<Type> = (0..self.rng.usize(..4)).map(|_| self.any_type()).collect();
        let mut incoming: Vec<(String, Vec<Value>)> = Vec::new();
        let mut arrive = |g: &mut Self, edges: usize| {
            let values: Vec<Value> = types.iter().map(|&ty| g.operand(ty, 1)).collect();
            incoming.extend(vec![(g.body.block.clone(), values); edges]);
        };
        arrive(self, direct);
        self.leave_by(leave);
        for arm in arms {
            let visible = self.body.values.len();
            self.label(arm);
            self.statements(if arms.len() > 2 { 0 } else { 2 });
            arrive(self, 1);
            self.line(Role::Structure, format!("br label %{join}"));
            self.body.values.truncate(visible);
        }
        self.label(join);
        let phi = |(i, &ty): (usize, &Type)| {
            let pairs: Vec<String> = incoming
                .iter()
                .map(|(from, values)| format!("[ {}, %{from} ]", values[i]))
                .collect();
            let is_clean = incoming.iter().all(|(_, values)| values[i].is_clean);
            let merged = Value { text: self.name("%phi"), ty, is_clean };
            self.line(
                Role::Defines(merged.text.clone(), None),
                format!("{merged} = phi {} {}", spell(ty), pairs.join(", ")),
            );
            merged
        };
        let merged: Vec<Value> = types.iter().enumerate().map(phi).collect();
        merged.iter().for_each(|value| self.output(value));
        self.body.values.extend(merged);
    }

    fn branch(&mut self) {
        let (condition, [yes, no, join]) =
            (self.condition(), ["yes", "no", "join"].map(|name| self.name(name)));
        let (other, arms) = if self.rng.bool() {
            (&no, &[yes.clone(), no.clone()][..])
        } else {
            (&join, &[yes.clone()][..])
        };
        let leave = self.two_way(&condition.text, &yes, other);
        self.fork(arms, &join, 2 - arms.len(), leave);
    }

    fn switch(&mut self) {
        let (ty, range) = (self.pick(&[Type::I8, Type::I32, Type::I64]), self.pick(&[8, 16, 64]));
        let (chosen, join) = (self.index(ty, range), self.name("join"));
        let arms: Vec<String> = (0..self.rng.usize(1..6)).map(|_| self.name("arm")).collect();
        let (mut cases, mut direct) = (Vec::new(), 0);
        for number in 0..range {
            let target = match arms.get(number) {
                Some(arm) => arm,
                None if self.rng.usize(..range) < 8 => {
                    arms.get(self.rng.usize(..=arms.len())).unwrap_or(&join)
                }
                None => continue,
            };
            direct += usize::from(*target == join);
            cases.push(((number * 5 + 3) % range, target.as_str()));
        }
        let leave = self.many_way(&chosen, range, &cases, &join);
        self.fork(&arms, &join, direct + 1, leave);
    }

    /// The first values of those that a loop carries beside its counter.
    fn first_carried(&mut self, pressure: Pressure) -> Vec<Value> {
        if pressure == Pressure::Low {
            let types: Vec<Type> = (0..self.rng.usize(..4)).map(|_| self.any_type()).collect();
            return types.into_iter().map(|ty| self.operand(ty, 1)).collect();
        }
        let usual = self.pick(&[Type::I64, Type::I32, Type::F64, Type::I32.by(8)]);
        let types = [usual, usual, usual, self.any_type()];
        let count = self.rng.usize(10..24);
        let first = |_| {
            let ty = self.pick(&types);
            self.operand(ty, 0)
        };
        (0..count).map(first).collect()
    }

    /// A loop with a counter and other carried values, which it may leave early.
    fn repeat(&mut self, pressure: Pressure) {
        let [head, latch, done] = ["head", "latch", "done"].map(|name| self.name(name));
        let ty = self.pick(&[Type::I32, Type::I64, Type::I64, Type::I8]);
        let (rounds, last) =
            (self.rng.usize(1..MAX_ROUNDS), self.rng.bool().then(|| self.index(ty, 4)));
        let bound = match last {
            Some(last) => self.define(ty, &[], format!("add nuw {}, 1", last.typed())),
            None => self.splat(ty, rounds),
        };
        let counts_up = !self.one_in(4);
        let mut initial = vec![if counts_up { self.splat(ty, 0) } else { bound.clone() }];
        initial.extend(self.first_carried(pressure));
        let before = self.body.block.clone();
        self.line(Role::Structure, format!("br label %{head}"));
        self.label(&head);
        let carried: Vec<Value> =
            initial.iter().map(|x| Value { text: self.name("%carried"), ..x.clone() }).collect();
        self.body.values.extend(carried.iter().cloned());
        self.body.counters.push(carried[0].clone());
        if pressure == Pressure::High {
            let condition = self.condition();
            self.rarely(&condition, Generator::call);
        }
        self.statements(if pressure == Pressure::High { 1 } else { 2 });
        // Shallow expressions are often other carried values, which then change places.
        let depth = if pressure == Pressure::High { 0 } else { 2 };
        let advance = |x: &Value| {
            let wanted = std::mem::replace(&mut self.wants_clean, x.is_clean);
            let mut next = self.expression(x.ty, depth);
            if self.rng.bool() {
                let op = if x.ty.is_float() { "fadd" } else { self.pick(&["add", "xor"]) };
                next = self.define(x.ty, &[x, &next], format!("{op} {}, {next}", x.typed()));
            }
            self.wants_clean = wanted;
            next
        };
        let mut next: Vec<Value> = carried[1..].iter().map(advance).collect();
        let leave = match self.one_in(3) {
            true => format!("br i1 {}, label %{done}, label %{latch}", self.condition()),
            false => format!("br label %{latch}"),
        };
        self.line(Role::Structure, leave);
        self.label(&latch);
        let (step, end, predicates) = match counts_up {
            true => (
                self.pick(&["nuw nsw", "nsw", ""]).to_owned() + " ",
                bound.text,
                ["ne", "ult", "slt"],
            ),
            false => ("nsw ".into(), "0".into(), ["ne", "ugt", "sgt"]),
        };
        let by = if counts_up { 1 } else { -1 };
        let count = self.temporary(format!("add {step}{}, {by}", carried[0].typed()));
        let predicate = self.pick(&predicates);
        let continues = self.temporary(format!("icmp {predicate} {ty} {count}, {end}"));
        let leave = self.two_way(&continues, &head, &done);
        self.leave_by(leave);
        next.insert(0, Value { text: count, ty, is_clean: true });

        // The phis are written last, and moved up to the head.
        for ((phi, start), next) in carried.iter().zip(&initial).zip(&next) {
            let text = format!(
                "{phi} = phi {} [ {start}, %{before} ], [ {next}, %{latch} ]",
                spell(phi.ty)
            );
            self.line(Role::Defines(phi.text.clone(), None), text);
        }
        let label = format!("{head}:");
        let head =
            self.body.lines.iter().rposition(|line| line.text == label).expect("written above");
        self.body.lines[head + 1..].rotate_right(carried.len());
        self.body.counters.pop();
        self.label(&done);
        next[1..].iter().for_each(|value| self.output(value));
    }

    /// Writes a function with a random signature, and calls it.
    fn call(&mut self) {
        let count = self.pick(&[0, 1, 2, 4, 8, 13]);
        let argument = |_| {
            let ty = self.any_type();
            self.operand(ty, 0)
        };
        let arguments: Vec<Value> = (0..count).map(argument).collect();
        let extension = |x: &Value| match x.ty.is_word() && x.ty.bits() < 32 {
            true => self.pick(&["", "zeroext ", "signext "]),
            false => "",
        };
        let extensions: Vec<&str> = arguments.iter().map(extension).collect();
        let list = |values: &[Value]| -> String {
            values
                .iter()
                .zip(&extensions)
                .map(|(x, how)| format!(", {} {how}{x}", spell(x.ty)))
                .collect()
        };
        // The interpreter has no x87 stack to return a value on.
        let mut types: Vec<Type> = (0..self.rng.usize(..5)).map(|_| self.any_type()).collect();
        types.retain(|&ty| ty != Type::F80);
        // With zmm registers more results fit, so a float may go there and lose a signalling NaN.
        if types.iter().any(|ty| ty.total_bits() > 256 || ty.lanes() > 16) {
            types.retain(|ty| ty.lanes() > 1 || !matches!(ty.element(), Type::F32 | Type::F64));
        }
        let result =
            format!("{{ {} }}", types.iter().map(|&ty| spell(ty)).collect::<Vec<_>>().join(", "));
        let conventions =
            ["", "", "", "fastcc ", "coldcc ", "preserve_mostcc ", "win64cc ", "preserve_nonecc "];
        // llc restores `coldcc` results as saved registers, and trusts the unwinder with
        // registers that it does not restore.
        let usable = match self.dialect {
            Dialect::Whole => conventions.len() - usize::from(self.has_wide_atomics),
            Dialect::Common => 4,
        };
        let convention = self.pick(&conventions[..usable]);
        let prefix = format!("@case{}.", self.program.seed);
        let mut callee = format!("{convention}{result} {}", self.name(&prefix));

        let parameters: Vec<Value> =
            arguments.iter().map(|x| Value { text: self.name("%p"), ..x.clone() }).collect();
        let is_invoked = self.one_in(3);
        let (nesting, may_throw) = (self.body.nesting, self.body.may_throw || is_invoked);
        let inner = Body { values: parameters.clone(), nesting, may_throw, ..Body::default() };
        let outer = std::mem::replace(&mut self.body, inner);
        self.begin_function(format!("define internal {callee}(ptr %m{})", list(&parameters)));
        self.statements(1);
        self.throw();
        parameters.iter().for_each(|parameter| self.output(parameter));
        let fields: Vec<Value> = types.iter().map(|&ty| self.operand(ty, 1)).collect();
        let whole = fields.iter().enumerate().fold("poison".to_owned(), |whole, (i, field)| {
            self.temporary(format!("insertvalue {result} {whole}, {}, {i}", field.typed()))
        });
        self.end_function(format!("{result} {whole}"));
        // Now and then through a function that only makes a tail call.
        if self.one_in(3) {
            let relay = format!("{convention}{result} {}", self.name(&prefix));
            let mut passed = parameters.clone();
            for i in 1..passed.len() {
                if passed[i].ty == passed[0].ty && passed[i].is_clean == passed[0].is_clean {
                    passed.swap(0, i);
                }
            }
            self.begin_function(format!("define internal {relay}(ptr %m{})", list(&parameters)));
            // llc's tail calls lose results that go through memory.
            let tail = if self.dialect == Dialect::Whole { "tail " } else { "" };
            let returned = self.temporary(format!("{tail}call {callee}(ptr %m{})", list(&passed)));
            self.end_function(format!("{result} {returned}"));
            callee = relay;
        }
        self.body = outer;

        let (returned, call) = (self.name("%r"), format!("{callee}(ptr %m{})", list(&arguments)));
        let receive = |g: &mut Self| {
            for (i, field) in fields.iter().enumerate() {
                let value =
                    g.define(field.ty, &[field], format!("extractvalue {result} {returned}, {i}"));
                g.output(&value);
            }
        };
        if is_invoked {
            return self.invoke(format!("{returned} = invoke {call}"), receive);
        }
        if self.one_in(3) {
            let (signature, function) = callee.rsplit_once(' ').expect("it ends in its name");
            let pointer = self.global(&format!("internal global ptr {function}"));
            let text = format!(
                "%_ = load ptr, ptr {pointer}\n  {returned} = call {signature} %_(ptr %m{})",
                list(&arguments)
            );
            self.modelled_line(Role::Structure, &text, &format!("{returned} = call {call}"));
            return receive(self);
        }
        self.line(Role::Structure, format!("{returned} = call {call}"));
        receive(self);
    }

    /// The pad needs some of the values from before the call. It then catches, or resumes.
    fn invoke(&mut self, call: String, receive: impl FnOnce(&mut Self)) {
        let [normal, pad, join] = ["normal", "pad", "join"].map(|name| self.name(name));
        let visible = self.body.values.clone();
        self.line(Role::Structure, format!("{call} to label %{normal} unwind label %{pad}"));
        self.label(&pad);
        let exception = self.name("%exception");
        self.line(Role::Structure, format!("{exception} = landingpad {{ ptr, i32 }} cleanup"));
        visible.iter().rev().take(self.rng.usize(..10)).for_each(|value| self.output(value));
        let leave = match self.body.may_throw && self.rng.bool() {
            true => format!("resume {{ ptr, i32 }} {exception}"),
            false => format!("br label %{join}"),
        };
        self.line(Role::Structure, leave);
        self.label(&normal);
        receive(self);
        self.line(Role::Structure, format!("br label %{join}"));
        self.body.values = visible;
        self.label(&join);
    }

    fn throw(&mut self) {
        if !self.body.may_throw {
            return;
        }
        let (condition, [fail, carry_on]) =
            (self.condition(), ["fail", "on"].map(|name| self.name(name)));
        self.line(Role::Structure, format!("br i1 {condition}, label %{fail}, label %{carry_on}"));
        self.label(&fail);
        self.line(Role::Structure, "call void @throw()".into());
        self.line(Role::Structure, "unreachable".into());
        self.label(&carry_on);
    }
}

//! Turns the steps of a plan into nodes.

use super::gather::Origin;
use crate::avx512::masks;
use crate::nodes::{instruction, op_of};
use faro_dag::{Builder, Expr, Op, Type, Value, Values};
use faro_isa::{self as isa, LaneForm, Lanes, LastOperand};
use faro_shuffle::{Solution, Step, StepId};
use std::rc::Rc;

/// A plan, and the nodes made for it so far.
pub struct Planned {
    origins: Vec<Origin>,
    solution: Rc<Solution>,
    /// That of the vectors between the steps.
    element: Type,
    made: Vec<Option<Value>>,
}

impl Planned {
    pub fn new(origins: Vec<Origin>, solution: Rc<Solution>, element: Type) -> Planned {
        let made = vec![None; solution.plan.steps().len()];
        Planned { origins, solution, element, made }
    }

    /// Loads what the plan needs of a source, in place of the load that the source was. A form that
    /// has no other operand follows its load at once, so nothing can keep the load from folding.
    pub fn load(&mut self, b: &mut Builder, source: usize, address: Value) {
        for (id, step) in self.solution.plan.steps().enumerate() {
            let (&Step::Apply { form, .. }, Some(&last)) = (step, step.operands().last()) else {
                continue;
            };
            let (offset, bytes) = match *self.solution.plan.step(last) {
                Step::Memory { source: read, offset, bytes } => {
                    match self.origins[usize::from(read)] {
                        _ if usize::from(read) == source => (offset, bytes),
                        Origin::Upper(_) if usize::from(read) == source + 1 => (32 + offset, bytes),
                        _ => continue,
                    }
                }
                _ => continue,
            };
            let address = b.offset(address, offset.into());
            let ty = if bytes >= 16 {
                self.vector(bytes.into())
            } else {
                Type::int(8 * u32::from(bytes))
            };
            // Kept from common subexpression elimination, since only a load with one use folds.
            let load = b.append(Expr::new(Op::Load, ty, &[address]));
            match form.lanes {
                Lanes::Insert(_) => self.made[usize::from(last)] = Some(load),
                _ => self.made[id] = Some(self.apply_to_memory(b, form, load)),
            }
        }
    }

    fn apply_to_memory(&self, b: &mut Builder, form: &LaneForm, load: Value) -> Value {
        let ty = b.ty(load);
        let operand = match form.lanes {
            Lanes::Lowest(16..) => return load,
            Lanes::Lowest(_) => load,
            _ if ty.is_vector() => load,
            _ => b.make(Op::FromScalar, ty.by(16 / ty.bytes() as usize), &[load]),
        };
        b.make(
            Op::Machine(instruction(form.op, None)),
            self.vector(form.width.bytes() as usize),
            &[operand],
        )
    }

    /// `new` says what each old value has become.
    pub fn output(
        &mut self,
        b: &mut Builder,
        new: &[Option<Value>],
        output: usize,
        ty: Type,
    ) -> Value {
        let value = self.register(b, new, self.solution.results[output], ty.bytes() as usize);
        b.bitcast(value, ty)
    }

    fn vector(&self, bytes: usize) -> Type {
        self.element.by(bytes / self.element.bytes() as usize)
    }

    /// The value of a step that only moves the bytes of constants.
    fn known_bytes(&self, id: StepId) -> Option<[u8; 64]> {
        let mut known = [0; 64];
        for (known, byte) in known.iter_mut().zip(self.solution.held.of(id)) {
            match byte.origin().map(|(source, index)| (&self.origins[source], index)) {
                Some((Origin::Constant(bytes) | Origin::UpperConstant(bytes), index)) => {
                    *known = bytes[index]
                }
                Some(_) => return None,
                None => {}
            }
        }
        Some(known)
    }

    /// A step as a vector register of so many bytes.
    fn register(
        &mut self,
        b: &mut Builder,
        new: &[Option<Value>],
        id: StepId,
        bytes: usize,
    ) -> Value {
        let value = self.step(b, new, id, bytes);
        let ty = b.ty(value);
        let lanes = |bytes: usize| bytes / ty.element().bytes() as usize;
        let vector =
            if ty.is_vector() { value } else { b.make(Op::FromScalar, ty.by(lanes(16)), &[value]) };
        b.make(Op::Resize, ty.by(lanes(bytes)), &[vector])
    }

    /// `bytes` is the size of a constant that has no size of its own. The depth of this recursion
    /// is bounded by the size of a request.
    fn step(&mut self, b: &mut Builder, new: &[Option<Value>], id: StepId, bytes: usize) -> Value {
        if let Some(value) = self.made[usize::from(id)] {
            return value;
        }
        let step = *self.solution.plan.step(id);
        match step {
            Step::Undefined => b.make(Op::Undef, self.vector(bytes), &[]),
            Step::Zero => b.constant(self.vector(bytes), 0),
            Step::Control(control) => constant(
                b,
                &self.solution.plan.control(id)[..if control.is_wide { 32 } else { 16 }],
            ),
            Step::Controls(_) => constant(b, &self.solution.plan.control(id)),
            Step::Mask(_) => unreachable!("its blend makes it"),
            Step::Source(source) => match self.origins[usize::from(source)] {
                Origin::Value(old) => {
                    let value =
                        new[old.index()].expect("a source comes before the outputs that read it");
                    // Each use of undef may differ, but a plan takes its sources to be steady.
                    if b.is_unspecified(value) { b.constant(b.ty(value), 0) } else { value }
                }
                _ => constant(b, &self.known_bytes(id).expect("it is a constant")[..bytes]),
            },
            Step::Memory { .. } => unreachable!("a load comes before the outputs that read it"),
            Step::Apply { .. } if let Some(known) = self.known_bytes(id) => {
                constant(b, &known[..bytes])
            }
            Step::Apply { form, operands: [no, yes, mask], .. }
                if let Lanes::BlendMasked(size) = form.lanes
                    && let Step::Mask(bits) = *self.solution.plan.step(mask) =>
            {
                let (bits_in_lane, width) = (8 * u32::from(size), form.width.bytes() as usize);
                let element = if form.is_float { Type::float } else { Type::int }(bits_in_lane);
                let [no, yes] = [no, yes].map(|side| {
                    let side = self.register(b, new, side, width);
                    b.reinterpret(side, element)
                });
                let lanes = b.ty(yes).lanes();
                let word = b.constant(masks::word_for(lanes), bits);
                let on = masks::to_register(b, word, lanes);
                *self.made[usize::from(id)].insert(masks::blend(b, on, yes, no))
            }
            Step::Apply { form, immediate, .. } => {
                let mut sources = Values::new();
                for (at, &operand) in step.operands().iter().enumerate() {
                    let is_last = at + 1 == step.operands().len();
                    sources.push(if is_last && form.last != LastOperand::Vector {
                        let value = self.step(b, new, operand, 0);
                        let is_too_wide = b.ty(value) == Type::I64 && form.operand_bytes(at) < 8;
                        if is_too_wide { b.make(Op::Trunc, Type::I32, &[value]) } else { value }
                    } else {
                        self.register(b, new, operand, form.operand_bytes(at).max(16))
                    });
                }
                let machine = instruction(form.op, form.lanes.has_immediate().then_some(immediate));
                let ty = self.vector(form.width.bytes() as usize);
                *self.made[usize::from(id)].insert(b.make(Op::Machine(machine), ty, &sources))
            }
        }
    }
}

/// Two halves that are joined only to be stored are stored one by one, which spares a crossing.
/// A half that is inserted straight from memory crosses nothing.
pub fn store_in_halves(b: &mut Builder, store: Expr) -> Option<Value> {
    let &[address, mut whole] = store.operands else { return None };
    if let (Op::Bitcast, &[inner]) = b.view(whole) {
        whole = inner;
    }
    let (Op::Machine(join), &[wide, high]) = b.view(whole) else { return None };
    let (Op::Resize, &[low]) = b.view(wide) else { return None };
    if !matches!(op_of(join), isa::VINSERTI128 | isa::VINSERTF128)
        || join.immediate != Some(1)
        || low == high
        || b.op(high) == Op::Load
        || !store.flags.is_empty()
    {
        return None;
    }
    // `wide` may as well be the low half of a zmm register.
    let low = b.make(Op::Resize, b.ty(low).by(128 / b.ty(low).bits() as usize), &[low]);
    b.store(address, low);
    let above = b.offset(address, 16);
    Some(b.store(above, high))
}

fn constant(b: &mut Builder, bytes: &[u8]) -> Value {
    b.constant_by(Type::I8.by(bytes.len()), |at| bytes[at].into())
}

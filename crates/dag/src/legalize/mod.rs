//! Legalisation: afterwards every value fits a register, and the target selects every node.
//!
//! It is one rebuild. A value of an illegal type becomes a `Parts` node of that type, whose operands
//! are the legal values that hold it; its users take it apart again, so none stays live. Whatever a
//! rule builds goes through the rules, so an expansion may use any operation on any type.

pub mod expand;
mod scalar;
mod vector;

use crate::{
    Builder, Context, Dag, Expr, Graph, Op, Rewrite, Rules, Sweep, Type, Value, Values, rebuild,
};
pub use vector::mask_width;

pub fn run(dag: &mut Dag, target: Context) {
    if dag.values().all(|value| is_legal(dag, target, dag.expr(value))) {
        return;
    }
    dag.learn_parameter_facts(target);
    dag.function.has_junk_lanes = true;
    let sweep = Sweep::new(dag);
    let orderings = vector::Orderings::new(dag, &sweep);
    let mask_widths = vector::ParameterWidths::new(dag);
    let carried = scalar::Carried::new(dag);
    rebuild(
        dag,
        target,
        &sweep,
        &mut Legalizer { orderings, mask_widths, carried, spills: vector::Spills::default() },
    );
}

/// Whether the node may stay as it is.
#[inline]
pub fn is_legal(dag: &Dag, target: Context, e: Expr) -> bool {
    has_legal_types(dag, e) && target.selects(dag, e)
}

/// What stands in for a node that is not legal. Any operand of an illegal type is a `Parts` node.
#[inline]
pub fn rules(b: &mut Builder, e: Expr) -> Option<Value> {
    if is_legal(b, b.target, e) || matches!(e.op, Op::Parts) { None } else { Some(replace(b, e)) }
}

fn replace(b: &mut Builder, e: Expr) -> Value {
    let has_legal_types = has_legal_types(b, e);
    if has_legal_types && let Some(value) = { b.target }.expand(b, e) {
        return value;
    }
    let replacement = if b.involves_vectors(e) {
        vector::node(b, e)
    } else if has_legal_types {
        expand::node(b, e)
    } else {
        scalar::node(b, e)
    };
    replacement.unwrap_or_else(|| {
        let operands = e.operands.iter().map(|&operand| b.ty(operand));
        let ty = operands
            .chain([e.ty])
            .max_by_key(|&ty| (!b.is_legal_type(ty), ty.total_bits()))
            .unwrap_or(e.ty);
        b.refuse(e.ty, format!("the operation {:?} is not supported for the type {ty}", e.op))
    })
}

/// The value of an illegal type that `parts` hold.
pub fn join(b: &mut Builder, ty: Type, parts: &[Value]) -> Value {
    b.insert(Expr::new(Op::Parts, ty, parts))
}

/// The legal values that hold a value. A legal value holds itself.
pub fn parts(dag: &Dag, value: Value) -> Values {
    match dag.view(value) {
        (Op::Parts, parts) => parts.into(),
        _ => [value][..].into(),
    }
}

#[inline]
fn has_legal_types(dag: &Dag, e: Expr) -> bool {
    dag.is_legal_type(e.ty)
        && (!dag.has_illegal_types
            || e.operands.iter().all(|&operand| dag.is_legal_type(dag.ty(operand))))
}

struct Legalizer {
    orderings: vector::Orderings,
    mask_widths: vector::ParameterWidths,
    carried: scalar::Carried,
    spills: vector::Spills,
}

impl Rewrite for Legalizer {
    const RULES: Rules = rules;

    fn node(&mut self, b: &mut Builder, old: &Graph, value: Value, e: Expr) -> Value {
        if b.untouched.is_some() && !b.involves_vectors(e) && is_legal(b, b.target, e) {
            return b.rebuild(e);
        }
        let special =
            self.orderings.extreme(b, old, value, e).or_else(|| self.spills.extract_at(b, e));
        special.unwrap_or_else(|| b.build(e))
    }

    fn parameter(&mut self, b: &mut Builder, old: &Graph, parameter: Value) -> Value {
        match old.ty(parameter) {
            ty if b.is_legal_type(ty) => b.parameter_with_facts(old, parameter),
            ty if ty.is_vector() => vector::parameter(b, &self.mask_widths, parameter, ty),
            ty => self.carried.receive(b, parameter).unwrap_or_else(|| scalar::parameter(b, ty)),
        }
    }

    fn argument(&mut self, b: &mut Builder, parameter: Value, new: Value, out: &mut Vec<Value>) {
        match b.ty(new) {
            ty if b.is_legal_type(ty) => out.push(new),
            ty if ty.is_vector() => vector::argument(b, &self.mask_widths, parameter, new, out),
            _ if let Some(slot) = self.carried.address(b, parameter) => _ = b.store(slot, new),
            _ => out.extend_from_slice(b.operands(new)),
        }
    }
}

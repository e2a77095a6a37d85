//! What the code generator and the writer of debug information tell each other about a function.

use std::ops::Range;

use crate::{Fragment, RegName};

/// Receives line-table rows and variable locations while a function is emitted.
pub trait DebugInfoSink {
    fn tables(&self) -> &DebugTables;

    /// Gives a variable a binding from the function's first byte on. Unless it is changed, it lasts.
    fn declare(&mut self, variable: VariableId, binding: VarBinding);

    /// Describes the code that follows.
    ///
    /// It comes from these `instructions` of the IR: several where equal code was merged, and none
    /// if it goes on as before. Each of the `changes` replaces the binding of a variable.
    fn describe(
        &mut self,
        fragment: &mut Fragment,
        instructions: &[u32],
        changes: &[(VariableId, Option<VarBinding>)],
    );
}

/// A source variable in one copy of its scope, or a fragment of one. It indexes [`DebugTables::variables`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct VariableId(pub u32);

impl VariableId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How a variable follows from an operand. Only the sink knows what the number means.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct ExpressionId(pub u32);

/// An expression, and where its operand is.
pub type VarBinding = (ExpressionId, VarLocation);

#[derive(Default)]
pub struct DebugTables {
    /// The notes of the DAG refer to these by index.
    pub records: Vec<DebugRecord>,
    pub variables: Vec<DebugVariable>,
    /// For each scope the one around it, which has a lower number. Scope 0 is the function.
    pub parents: Vec<u32>,
    /// The scope of each instruction of the IR. Empty if every record is a declaration.
    pub scopes: Vec<u32>,
}

impl DebugTables {
    pub fn clear(&mut self) {
        self.copy_from(&DebugTables::default());
    }

    /// Keeps its memory, which `clone_from` would not.
    pub fn copy_from(&mut self, other: &DebugTables) {
        self.records.clone_from(&other.records);
        self.variables.clone_from(&other.variables);
        self.parents.clone_from(&other.parents);
        self.scopes.clone_from(&other.scopes);
    }
}

/// From its place in the code on, a variable follows from one operand.
#[derive(Clone, Copy, Debug)]
pub struct DebugRecord {
    pub variable: VariableId,
    pub expression: ExpressionId,
    pub kind: DebugRecordKind,
    /// How much of a register or slot must hold the operand.
    pub operand_bytes: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum DebugRecordKind {
    Value,
    /// The expression needs no operand, so any location will do.
    Constant,
    /// The operand is the variable's address for as long as it lives, and no record says otherwise.
    Declaration,
}

#[derive(Clone, Debug)]
pub struct DebugVariable {
    pub scope: u32,
    /// Of the source variable. A record for any of them ends this one's location.
    pub bits: Range<u32>,
    /// These variables are fragments of the same one, and include itself and all that overlap it.
    pub neighbours: Range<u32>,
}

/// Where an operand is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum VarLocation {
    Register(RegName),
    Memory(FrameAddress),
    /// Nowhere, but it equals this address.
    Address(FrameAddress),
    Integer(u64),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct FrameAddress {
    /// `None` for the canonical frame address, which is right in the prologue and epilogue too.
    pub base: Option<RegName>,
    pub offset: i64,
}

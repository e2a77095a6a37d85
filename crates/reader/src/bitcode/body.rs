//! A function's block: values and their forward references, locations, attachments and labels.

use faro_ir::metadata::{Assignment, Attachment, DebugLoc, DebugRecord, Location, RecordKind};
use faro_ir::{
    Block, Body, Flags, GlobalId, Inst, Interner, Md, Op, Position, Result, Type, Value,
};

use super::codes::function as code;
use super::constants::{Constants, ValueEntry, Values};
use super::metadata::{ARGUMENT_LIST, File, Item, VALUE};
use super::module::check_labels;
use super::stream::{Entry, Extent, Fields, damaged, entry};
use super::{Bitcode, Tables, block};
use crate::calls::{Arguments, Declared};
use crate::{Buffers, FORWARD, Reader};

/// The memory that reading a body from bitcode reuses.
#[derive(Default)]
pub struct Scratch {
    operands: Vec<u64>,
    state: State,
}

#[derive(Default)]
pub struct State {
    pub values: Values,
    /// The number and the type of each value that is used before it is defined.
    forward_uses: Vec<(usize, Type)>,
    /// The instruction for each one in the input; a call of `llvm.dbg.*` has none.
    pub numbered: Vec<Option<Inst>>,
    metadata_operands: Vec<u64>,
}

pub(super) struct BodyReader<'a, 's> {
    pub id: GlobalId,
    pub file: &'a File<'s>,
    pub tables: &'a Tables,
    pub intrinsics: &'a Declared,
    pub pool: Interner<'a>,
    pub body: &'a mut Body,
    pub arguments: &'a mut Arguments,
    pub state: &'a mut State,
    /// A call of `llvm.dbg.*` that waits for its location.
    pub pending_record: Option<DebugRecord>,
    last_location: Option<Location>,
}

impl<'s> Bitcode<'s> {
    /// Reads the body of `id` into `buffers`.
    pub fn read_body(
        &self,
        reader: &Reader<'s>,
        id: GlobalId,
        buffers: &mut Buffers,
    ) -> Result<()> {
        let Buffers { body, overlay, arguments, bitcode: Scratch { operands, state }, .. } =
            buffers;
        state.values.clear();
        state.forward_uses.clear();
        state.numbered.clear();

        let signature = reader.module.scope().signature(reader.module.global(id).value_type);
        let params = (0..).zip(signature.map_or(&[][..], |signature| signature.1));
        state
            .values
            .entries
            .extend(params.map(|(index, &ty)| ValueEntry::Value(Value::Argument(index), ty)));
        let mut reading = BodyReader {
            id,
            file: &self.file,
            tables: &self.tables,
            intrinsics: &reader.intrinsics,
            pool: Interner::overlay(&reader.module.pool, overlay),
            body,
            arguments,
            state,
            pending_record: None,
            last_location: None,
        };
        let mut stream = self.file.container.enter(self.file.container.bodies[id.index()]);
        while let Some(entry) = stream.next(operands)? {
            match entry {
                Entry::Record(code) => reading.record(code, Fields(operands))?,
                Entry::Block(extent) => reading.block(extent, operands)?,
            }
        }
        check_labels(&reader.module, &reading.state.values.labels)?;
        reading.collect_labels();
        reading.resolve_forward_uses()
    }
}

impl BodyReader<'_, '_> {
    fn block(&mut self, extent: Extent, operands: &mut Vec<u64>) -> Result<()> {
        let mut stream = self.file.container.enter(extent);
        match extent.kind {
            block::CONSTANTS => {
                let (types, outer) = (&self.tables.types, &self.tables.values.entries);
                Constants { pool: &mut self.pool, types, outer, values: &mut self.state.values }
                    .read(stream, operands)?;
            }
            block::ATTACHMENTS => {
                while stream.next_record(operands)?.is_some() {
                    self.attachments(operands)?;
                }
                self.body.attachments.sort_by_key(|attachment| attachment.0);
            }
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn record(&mut self, code: u64, mut fields: Fields) -> Result<()> {
        match code {
            code::DECLARE_BLOCKS => {}
            code::SAME_LOCATION => self.repeat_location(),
            // `[line, column, scope, inlined at]`, the nodes counting from 1.
            code::LOCATION => {
                let (line, column) = (fields.next()? as u32, fields.next()? as u32);
                let mut node = || fields.or_zero().checked_sub(1).map(|id| self.node(id));
                let (scope, inlined_at) = (node(), node());
                self.last_location =
                    scope.map(|scope| Location { line, column, scope, inlined_at });
                self.repeat_location();
            }
            code::OPERAND_BUNDLE => self.bundle(fields)?,
            code::BLOCK_ADDRESS_USERS => {
                fields.0.iter().try_for_each(|&user| self.labels_used_by(user))?
            }
            code::DEBUG_VALUE..=code::DEBUG_DECLARE_VALUE => self.debug_record(code, fields)?,
            _ => self.instruction(code, &mut fields)?,
        }
        Ok(())
    }

    /// Adds the instruction whose operands and blocks have been read.
    #[inline]
    pub fn push(&mut self, op: Op, ty: Type, flags: Flags) -> Result<()> {
        self.pending_record = None;
        let inst = self.body.push(op, ty, flags, Position::NONE);
        if ty != Type::VOID {
            self.state.values.entries.push(ValueEntry::Value(Value::Inst(inst), ty));
        }
        self.state.numbered.push(Some(inst));
        Ok(())
    }

    #[inline]
    fn repeat_location(&mut self) {
        let Some(location) = self.last_location.map(DebugLoc::Decoded) else { return };
        match self.pending_record.take() {
            Some(record) => self.body.debug_records.push(DebugRecord { location, ..record }),
            None => self.body.set_location(location),
        }
    }

    #[inline]
    pub fn node(&self, id: u64) -> Md {
        self.file.handle(self.id, id)
    }

    #[inline]
    pub fn ty(&self, fields: &mut Fields) -> Result<Type> {
        entry(&self.tables.types, fields.next()?, "type").copied()
    }

    /// The number that a relative field stands for. It wraps round to reach a later value.
    #[inline]
    pub fn absolute(&self, relative: u64) -> usize {
        let next = self.tables.values.entries.len() + self.state.values.entries.len();
        (next as u32).wrapping_sub(relative as u32) as usize
    }

    /// What number `id` stands for, with the table that holds it, unless it comes later.
    #[inline]
    pub fn value_entry(&self, id: usize) -> Option<(ValueEntry, &Values)> {
        let (values, index) = match id.checked_sub(self.tables.values.entries.len()) {
            Some(index) => (&self.state.values, index),
            None => (&self.tables.values, id),
        };
        values.entries.get(index).map(|&found| (found, values))
    }

    /// Value number `id`, which should be a `ty`. The verifier checks one that is defined already.
    #[inline]
    pub fn value(&mut self, id: usize, ty: Type) -> Result<Value> {
        match self.value_entry(id) {
            Some((ValueEntry::Value(value, _), _)) => Ok(value),
            Some(_) => Err(damaged("inline assembly is used as a value")),
            None => {
                self.state.forward_uses.push((id, ty));
                Ok(Value::Argument(FORWARD + self.state.forward_uses.len() as u32 - 1))
            }
        }
    }

    /// A `v` field.
    #[inline(always)]
    pub fn typed_value(&mut self, fields: &mut Fields) -> Result<(Value, Type)> {
        let id = self.absolute(fields.next()?);
        if let Some((ValueEntry::Value(value, ty), _)) = self.value_entry(id) {
            return Ok((value, ty));
        }
        self.later_value(id, fields)
    }

    #[cold]
    fn later_value(&mut self, id: usize, fields: &mut Fields) -> Result<(Value, Type)> {
        let ty = self.ty(fields)?;
        Ok((self.value(id, ty)?, ty))
    }

    fn resolve_forward_uses(&mut self) -> Result<()> {
        if self.state.forward_uses.is_empty() {
            return Ok(());
        }
        let (entries, first) = (&self.state.values.entries, self.tables.values.entries.len());
        let mut is_whole = true;
        self.body.replace_values(|value| {
            let Value::Argument(index @ FORWARD..) = *value else { return };
            let (id, ty) = self.state.forward_uses[(index - FORWARD) as usize];
            match entries.get(id - first) {
                Some(&ValueEntry::Value(defined, found)) if found == ty => *value = defined,
                _ => is_whole = false,
            }
        });
        if is_whole {
            Ok(())
        } else {
            Err(damaged("a value is not defined, or has the wrong type"))
        }
    }

    /// `[instruction, (kind, node)...]`, without the first for the function's own.
    fn attachments(&mut self, operands: &[u64]) -> Result<()> {
        let (inst, pairs) = operands.as_rchunks();
        let inst = inst
            .first()
            .map(|&number| entry(&self.state.numbered, number, "instruction"))
            .transpose()?;
        for &[kind, node] in pairs {
            let name = self.tables.attachment_kinds.attachment_name(&self.file.container, kind)?;
            let node = self.node(node);
            match inst {
                None => self
                    .body
                    .own_attachments
                    .extend(Attachment::from_keyword(name).map(|kind| (kind, node))),
                Some(&Some(inst)) => match Attachment::of_instruction(name) {
                    Some(kind) => self.body.attachments.push((inst, kind, node)),
                    None => self.body.add_flags(inst, Flags::from_attachment(name)),
                },
                Some(None) => {}
            }
        }
        Ok(())
    }

    /// `[location, variable, expression, values]`, after the instruction that it comes before.
    fn debug_record(&mut self, code: u64, mut fields: Fields) -> Result<()> {
        let kind = match code {
            code::DEBUG_DECLARE => RecordKind::Declare,
            code::DEBUG_ASSIGN => RecordKind::Assign,
            code::DEBUG_LABEL => RecordKind::Label,
            _ => RecordKind::Value,
        };
        let (location, variable) =
            (DebugLoc::Node(self.node(fields.next()?)), self.node(fields.next()?));
        let expression = fields.optional().map(|id| self.node(id));
        let first = self.body.debug_operands.len() as u32;
        if code == code::DEBUG_PLAIN_VALUE {
            let (value, _) = self.typed_value(&mut fields)?;
            self.body.debug_operands.push(value);
        } else if kind != RecordKind::Label {
            self.record_operands(fields.next()?, true)?;
        }
        let assignment = match (kind, fields.0) {
            (RecordKind::Assign, &[id, expression, address, ..]) => Some([id, address, expression]),
            (RecordKind::Assign, _) => return Err(damaged("a `#dbg_assign` is cut short")),
            _ => None,
        };
        let record = self.finish_record(kind, variable, expression, first, assignment)?;
        // It comes after the instruction that it stands before.
        let before = Inst(record.before.0.saturating_sub(1));
        self.body.debug_records.push(DebugRecord { before, location, ..record });
        Ok(())
    }

    /// A record before the next instruction, whose operands are those from `first` on. Its location
    /// is yet to be set. An assignment is the numbers of its id, address and address expression.
    pub fn finish_record(
        &mut self,
        kind: RecordKind,
        variable: Md,
        expression: Option<Md>,
        first: u32,
        assignment: Option<[u64; 3]>,
    ) -> Result<DebugRecord> {
        Ok(DebugRecord {
            kind,
            before: Inst(self.body.inst_count() as u32),
            variable,
            expression,
            location: DebugLoc::Node(variable),
            operands: first..self.body.debug_operands.len() as u32,
            field: None,
            assignment: assignment.map(|numbers| self.assignment(numbers)).transpose()?,
        })
    }

    fn assignment(&mut self, [id, address, expression]: [u64; 3]) -> Result<Assignment> {
        let index = self.body.debug_operands.len();
        self.record_operands(address, false)?;
        Ok(Assignment {
            id: self.node(id),
            address: (index < self.body.debug_operands.len()).then_some(index as u32),
            address_expression: self.node(expression),
        })
    }

    /// Pushes the values that metadata number `id` wraps.
    pub fn record_operands(&mut self, id: u64, may_be_list: bool) -> Result<()> {
        match self.file.item(self.node(id), &mut self.state.metadata_operands)? {
            Item::Record(VALUE) => {
                let mut fields = Fields(&self.state.metadata_operands);
                let (ty, id) = (self.ty(&mut fields)?, fields.next()? as usize);
                let value = self.value(id, ty)?;
                self.body.debug_operands.push(value);
            }
            Item::Record(ARGUMENT_LIST) if may_be_list => {
                let ids = smallvec::SmallVec::<[u64; 8]>::from_slice(&self.state.metadata_operands);
                ids.into_iter().try_for_each(|id| self.record_operands(id, false))?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Notes the blocks of this function whose address the function `user` takes.
    fn labels_used_by(&mut self, user: u64) -> Result<()> {
        self.file.container.block_addresses_in(user, |function, label| {
            if function == u64::from(self.id.0) {
                self.state.values.labels.push((self.id, label));
            }
        })
    }

    /// In bitcode, a label is the number of its block.
    fn collect_labels(&mut self) {
        let outer = &self.tables.labels;
        let outer = &outer[outer.partition_point(|label| label.0 < self.id)
            ..outer.partition_point(|label| label.0 <= self.id)];
        let own = self.state.values.labels.iter().filter(|label| label.0 == self.id);
        self.body.labels.extend(outer.iter().chain(own).map(|&(_, label)| (label, Block(label))));
        self.body.labels.sort_unstable();
        self.body.labels.dedup();
    }
}

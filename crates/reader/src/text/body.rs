//! A function's body: blocks, names, operands, attachments and debug records.

use std::borrow::Cow;
use std::ops::{Deref, DerefMut};

use faro_ir::metadata::{Assignment, Attachment, DebugLoc, DebugRecord, RecordKind};
use faro_ir::{
    Block, Body, Error, Flags, GlobalId, Inst, Interner, Op, Position, Result, Type, Value,
};

use super::cursor::{Cursor, Ident};
use super::locals::{ForwardUse, LocalId, Locals, Meaning};
use super::{BodyExtent, Parser, Text};
use crate::calls::{Arguments, Declared, record_kind};
use crate::{Buffers, FORWARD, Reader};

impl<'s> Text<'s> {
    /// Reads the body of `id` into `buffers`.
    pub fn read_body(
        &self,
        reader: &Reader<'s>,
        id: GlobalId,
        buffers: &mut Buffers,
    ) -> Result<()> {
        let (extent, global) = (&self.bodies[id.index()], reader.module.global(id));
        let Buffers { body, overlay, arguments, locals, .. } = buffers;
        locals.reset(extent.end.saturating_sub(extent.open_brace));
        body.own_attachments.extend_from_slice(&extent.attachments);
        let pool = Interner::overlay(&reader.module.pool, overlay);
        let parser = Parser::new(&self.tables, pool, extent.open_brace);
        let mut parser = BodyParser {
            parser,
            body,
            locals,
            arguments,
            intrinsics: &reader.intrinsics,
            start: global.position,
        };
        let signature = reader.module.scope().signature(global.value_type);
        parser.name_parameters(extent, signature.map_or(&[], |signature| signature.1))?;
        parser.blocks()?;
        if parser.at != extent.end {
            return Err(parser.expected("the next top-level entity"));
        }
        parser.resolve_forward_uses()?;
        parser.resolve_blocks(id)
    }
}

/// Until the body ends, its block lists hold the ids of the blocks' names.
pub(super) struct BodyParser<'a, 's> {
    pub parser: Parser<'a, 's>,
    pub body: &'a mut Body,
    pub arguments: &'a mut Arguments,
    pub intrinsics: &'a Declared,
    locals: &'a mut Locals,
    /// Where the statement in hand begins.
    start: Position,
}

impl<'a, 's> Deref for BodyParser<'a, 's> {
    type Target = Parser<'a, 's>;

    #[inline]
    fn deref(&self) -> &Parser<'a, 's> {
        &self.parser
    }
}

impl DerefMut for BodyParser<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.parser
    }
}

impl<'s> BodyParser<'_, 's> {
    fn name_parameters(&mut self, extent: &BodyExtent, types: &[Type]) -> Result<()> {
        for ((index, &at), &ty) in (0..).zip(&extent.params).zip(types) {
            let name = at.map(|at| Cursor::new(self.source, at.0 as usize).ident()).transpose()?;
            let id = name.map(|name| self.locals.id(&name));
            let position = at.unwrap_or(self.position());
            self.define(id, Meaning::Value(Value::Argument(index), ty))
                .map_err(|error| error.or_at(position))?;
        }
        Ok(())
    }

    fn blocks(&mut self) -> Result<()> {
        self.expect(b'{')?;
        loop {
            while self.eat_word("uselistorder") {
                while self.peek() != b'{' {
                    self.skip_tree()?;
                }
                self.skip_tree()?;
            }
            if self.eat(b'}') {
                return Ok(());
            }
            let (position, block) = (self.position(), Block(self.body.block_count() as u32));
            let label = self.label()?.map(|label| self.locals.id(&label));
            self.define(label, Meaning::Block(block)).map_err(|error| error.or_at(position))?;
            while self.body.block_count() == block.index() {
                self.start = self.position();
                self.statement().map_err(|error| error.or_at(self.start))?;
            }
        }
    }

    fn label(&mut self) -> Result<Option<Ident<'s>>> {
        let word = self.peek_word();
        let name = if self.peek() == b'"' {
            Ident::Name(self.string()?)
        } else if word.is_empty() || self.peek_at(word.len()) != b':' {
            return Ok(None);
        } else if word.iter().all(u8::is_ascii_digit) {
            Ident::Number(self.number()?)
        } else {
            Ident::Name(Cow::Borrowed(self.word()))
        };
        self.expect(b':').map(|()| Some(name))
    }

    /// One instruction or debug record.
    #[inline]
    fn statement(&mut self) -> Result<()> {
        let name = match self.peek() {
            b'#' => return self.debug_record(),
            b'%' => {
                let name = self.local()?;
                self.expect(b'=')?;
                Some(name)
            }
            _ => None,
        };
        let inst = Inst(self.body.inst_count() as u32);
        self.instruction()?;
        if self.body.inst_count() == inst.index() {
            return Ok(());
        }
        let ty = self.body.inst_type(inst);
        while self.eat(b',') {
            self.attachment(inst)?;
        }
        if ty != Type::VOID {
            self.define(name, Meaning::Value(Value::Inst(inst), ty))
        } else if name.is_some() {
            Err(Error::unplaced("an instruction without a result cannot have a name"))
        } else {
            Ok(())
        }
    }

    /// Adds the instruction whose operands and blocks have been read.
    #[inline]
    pub fn push(&mut self, op: Op, ty: Type, flags: Flags) -> Result<()> {
        self.body.push(op, ty, flags, self.start);
        Ok(())
    }

    #[inline(always)]
    fn define(&mut self, name: Option<LocalId>, meaning: Meaning) -> Result<()> {
        let id = name.unwrap_or_else(|| self.locals.next_id());
        self.locals.define(id, meaning)
    }

    /// The name after the `%` that comes next.
    #[inline(always)]
    fn local(&mut self) -> Result<LocalId> {
        if let Some((number, len)) = self.short_number(self.at + 1)
            && number < self.locals.small_limit
        {
            self.advance(1 + len);
            return Ok(number);
        }
        self.named_local()
    }

    #[inline(never)]
    fn named_local(&mut self) -> Result<LocalId> {
        self.ident().map(|name| self.locals.id(&name))
    }

    /// A value of type `ty`.
    #[inline(always)]
    pub fn value(&mut self, ty: Type) -> Result<Value> {
        if self.peek() != b'%' {
            return self.constant(ty).map(Value::Const);
        }
        let (position, id) = (self.position(), self.local()?);
        match self.locals.meaning(id) {
            Meaning::Value(value, found) if found == ty => Ok(value),
            _ => self.forward_use(ForwardUse { id, ty, position }),
        }
    }

    #[inline(never)]
    fn forward_use(&mut self, used: ForwardUse) -> Result<Value> {
        if let Meaning::Value(_, found) = self.locals.meaning(used.id) {
            return Err(self.mismatch(used.position, found, used.ty));
        }
        self.locals.forward_uses.push(used);
        Ok(Value::Argument(FORWARD + self.locals.forward_uses.len() as u32 - 1))
    }

    /// Reads a value of type `ty` as the next operand.
    #[inline(never)]
    pub fn operand(&mut self, ty: Type) -> Result<()> {
        self.value(ty).map(|value| self.body.operands.push(value))
    }

    /// Reads a type and a value as the next operand.
    #[inline(never)]
    pub fn typed_operand(&mut self) -> Result<Type> {
        let ty = self.inline_ty()?;
        let value = self.value(ty)?;
        self.body.operands.push(value);
        Ok(ty)
    }

    /// Reads `%name` as the next of the instruction's blocks.
    pub fn block(&mut self) -> Result<()> {
        if self.peek() != b'%' {
            return Err(self.expected("`%`"));
        }
        self.locals.block_uses.push(self.parser.position());
        self.local().map(|id| self.body.targets.push(Block(id)))
    }

    /// Reads `label %name` as the next of the instruction's blocks.
    pub fn target(&mut self) -> Result<()> {
        self.expect_word("label")?;
        self.block()
    }

    #[inline]
    fn attachment(&mut self, inst: Inst) -> Result<()> {
        if self.peek() != b'!' {
            return Err(self.expected("an attachment such as `!dbg`"));
        }
        let name = self.metadata_name();
        if name == b"dbg" {
            let node = self.node()?;
            self.body.set_location(DebugLoc::Node(node));
        } else if let Some(kind) = Attachment::of_instruction(name) {
            let node = self.node()?;
            self.body.attachments.push((inst, kind, node));
        } else {
            self.body.add_flags(inst, Flags::from_attachment(name));
            self.skip_node()?;
        }
        Ok(())
    }

    #[inline(never)]
    fn debug_record(&mut self) -> Result<()> {
        self.at += 1;
        let Some(kind) = self.keyword(|word| record_kind(word.strip_prefix(b"dbg_")?)) else {
            return Err(self.expected("a kind of debug record"));
        };
        let mut record = self.record_arguments(kind)?;
        self.expect(b',')?;
        record.location = DebugLoc::Node(self.node()?);
        self.expect(b')')?;
        self.body.debug_records.push(record);
        Ok(())
    }

    /// The rest of a call of `llvm.dbg.*`, after its name.
    pub fn debug_intrinsic(&mut self, kind: RecordKind) -> Result<()> {
        let mut record = self.record_arguments(kind)?;
        while !self.eat(b')') {
            self.skip_tree()?;
        }
        self.attributes()?;
        let mut location = None;
        while self.eat(b',') {
            if self.metadata_name() == b"dbg" {
                location = Some(self.node()?);
            } else {
                self.skip_node()?;
            }
        }
        if let Some(location) = location {
            record.location = DebugLoc::Node(location);
            self.body.debug_records.push(record);
        }
        Ok(())
    }

    /// `(values, variable, expression` and any assignment, or `(label`. The location is left for
    /// the caller to set.
    fn record_arguments(&mut self, kind: RecordKind) -> Result<DebugRecord> {
        self.expect(b'(')?;
        let first = self.body.debug_operands.len() as u32;
        if kind != RecordKind::Label {
            self.record_operands()?;
            self.expect(b',')?;
            // Before LLVM 6, an offset came next.
            if self.eat_word("i64") {
                self.word();
                self.expect(b',')?;
            }
        }
        self.eat_word("metadata");
        let variable = self.node()?;
        let mut expression = None;
        if kind != RecordKind::Label {
            self.expect(b',')?;
            self.eat_word("metadata");
            expression = Some(self.node()?);
        }
        let before = Inst(self.body.inst_count() as u32);
        let operands = first..self.body.debug_operands.len() as u32;
        let assignment = if kind == RecordKind::Assign { Some(self.assignment()?) } else { None };
        Ok(DebugRecord {
            kind,
            before,
            variable,
            expression,
            location: DebugLoc::Node(variable),
            operands,
            field: None,
            assignment,
        })
    }

    /// `, id, address, expression`.
    fn assignment(&mut self) -> Result<Assignment> {
        self.expect(b',')?;
        self.eat_word("metadata");
        let id = self.node()?;
        self.expect(b',')?;
        let index = self.body.debug_operands.len();
        self.record_operands()?;
        let address = (index < self.body.debug_operands.len()).then_some(index as u32);
        self.expect(b',')?;
        self.eat_word("metadata");
        Ok(Assignment { id, address, address_expression: self.node()? })
    }

    fn record_operands(&mut self) -> Result<()> {
        self.eat_word("metadata");
        if self.peek() != b'!' {
            return self.record_operand();
        }
        if !self.eat_word("!DIArgList") {
            return self.skip_node();
        }
        self.expect(b'(')?;
        let mut is_first = true;
        while self.next_item(b')', std::mem::take(&mut is_first))? {
            self.record_operand()?;
        }
        Ok(())
    }

    fn record_operand(&mut self) -> Result<()> {
        self.typed_value().map(|value| self.body.debug_operands.push(value))
    }

    pub fn typed_value(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        self.value(ty)
    }

    #[cold]
    fn undefined(&self, id: LocalId, position: Position) -> Error {
        Error::new(position, format!("`%{}` is not defined", self.locals.name(id)))
    }

    fn resolve_forward_uses(&mut self) -> Result<()> {
        let locals = &*self.locals;
        for &ForwardUse { id, ty, position } in &locals.forward_uses {
            match locals.meaning(id) {
                Meaning::Value(_, found) if found == ty => {}
                Meaning::Value(_, found) => return Err(self.mismatch(position, found, ty)),
                Meaning::Block(_) => {
                    return Err(Error::new(position, "a block is used as a value"));
                }
                Meaning::Pending => return Err(self.undefined(id, position)),
            }
        }
        if !locals.forward_uses.is_empty() {
            self.body.replace_values(|value| {
                if let Value::Argument(index @ FORWARD..) = *value
                    && let Meaning::Value(defined, _) =
                        locals.meaning(locals.forward_uses[(index - FORWARD) as usize].id)
                {
                    *value = defined;
                }
            });
        }
        Ok(())
    }

    fn resolve_blocks(&mut self, function: GlobalId) -> Result<()> {
        for (index, &position) in self.locals.block_uses.iter().enumerate() {
            let Block(id) = self.body.targets[index];
            self.body.targets[index] = match self.locals.meaning(id) {
                Meaning::Block(block) => block,
                Meaning::Value(..) => {
                    return Err(Error::new(position, "a value is used as a block"));
                }
                Meaning::Pending => return Err(self.undefined(id, position)),
            };
        }
        for (name, &(label, position)) in
            self.parser.tables.labels.get(&function).into_iter().flatten()
        {
            let id = self.locals.id(name);
            let Meaning::Block(block) = self.locals.meaning(id) else {
                return Err(Error::new(position, format!("the function has no block `%{name}`")));
            };
            self.body.labels.push((label, block));
        }
        self.body.labels.sort_unstable_by_key(|label| label.1);
        Ok(())
    }
}

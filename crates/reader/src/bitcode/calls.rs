//! `call`, `invoke` and `callbr`.

use faro_ir::metadata::RecordKind;
use faro_ir::{
    Bundle, Call, CallId, Callee, CallingConvention, Constant, Flags, Intrinsic, Op, Result,
    TailKind, Type, Value, bail,
};

use super::attributes::List;
use super::body::BodyReader;
use super::constants::ValueEntry;
use super::instructions::fast_math_flags;
use super::stream::{Fields, damaged, optional_entry};
use crate::calls::debug_record_kind;

fn convention(field: u64) -> CallingConvention {
    CallingConvention(field as u16 & 0x3ff)
}

impl BodyReader<'_, '_> {
    /// `[attributes, convention and marks, flags if marked, head, arguments]`.
    pub fn call(&mut self, fields: &mut Fields) -> Result<()> {
        let (attrs, marks) = (fields.next()?, fields.next()?);
        let is_marked = |bit: u32| marks >> bit & 1 != 0;
        let flags = if is_marked(17) { fast_math_flags(fields.next()?) } else { Flags::NONE };
        let mut call = self.call_head(fields, convention(marks >> 1))?;
        let tails = [(14, TailKind::MustTail), (16, TailKind::NoTail), (0, TailKind::Tail)];
        call.tail = tails.into_iter().find(|tail| is_marked(tail.0)).map(|tail| tail.1);
        if let Callee::Intrinsic(Intrinsic::Dbg, name) = call.callee {
            let kind = debug_record_kind(self.pool.scope().bytes(name))?;
            return self.debug_intrinsic(kind, fields);
        }
        let (call, result) = self.call_tail(call, attrs, fields)?;
        self.push(Op::Call(call), result, flags)
    }

    /// `[attributes, convention, normal, unwind, head, arguments]`.
    pub fn invoke(&mut self, fields: &mut Fields) -> Result<()> {
        let (attrs, convention) = (fields.next()?, convention(fields.next()?));
        self.target(fields)?;
        self.target(fields)?;
        let call = self.call_head(fields, convention)?;
        let (call, result) = self.call_tail(call, attrs, fields)?;
        self.push(Op::Invoke(call), result, Flags::NONE)
    }

    /// `[attributes, convention, fallthrough, count, targets..., head, arguments]`.
    pub fn call_branch(&mut self, fields: &mut Fields) -> Result<()> {
        let (attrs, convention) = (fields.next()?, convention(fields.next()? >> 1));
        self.target(fields)?;
        (0..fields.next()?).try_for_each(|_| self.target(fields))?;
        let call = self.call_head(fields, convention)?;
        let (call, result) = self.call_tail(call, attrs, fields)?;
        self.push(Op::CallBr(call), result, Flags::NONE)
    }

    /// `[tag, operands...]`, before the call that has it.
    pub fn bundle(&mut self, mut fields: Fields) -> Result<()> {
        let name = self.tables.bundle_tags.bundle_tag(&self.file.container, fields.next()?)?;
        let tag = self.pool.bytes(name);
        self.arguments.bundles.push(Bundle { tag });
        Ok(())
    }

    /// `[signature, callee v]`.
    fn call_head(&mut self, fields: &mut Fields, convention: CallingConvention) -> Result<Call> {
        let signature = self.ty(fields)?;
        let callee =
            match fields.0.first().and_then(|&field| self.value_entry(self.absolute(field))) {
                Some((ValueEntry::Asm(index), values)) => {
                    fields.next().map(|_| Callee::Asm(values.asms[index as usize]))?
                }
                _ => {
                    let (value, _) = self.typed_value(fields)?;
                    match value.as_const().map(|constant| self.pool.scope().constant(constant)) {
                        Some(Constant::Global(global)) => self.intrinsics.get(global),
                        _ => None,
                    }
                    .unwrap_or(Callee::Value(value))
                }
            };
        let mut call = Call::new(callee, signature);
        call.convention = convention;
        Ok(call)
    }

    /// `[V for each parameter, v for each further argument]`. Returns the call and its result.
    fn call_tail(
        &mut self,
        mut call: Call,
        attrs: u64,
        fields: &mut Fields,
    ) -> Result<(CallId, Type)> {
        let none = List::default();
        let attrs = optional_entry(&self.tables.attribute_lists, attrs, "list of attributes")?
            .unwrap_or(&none);
        (call.attrs, call.result_attrs) = (attrs.function, attrs.result);
        if let Callee::Intrinsic(Intrinsic::Dbg, _) = call.callee {
            bail!("a debug intrinsic cannot be invoked");
        }
        loop {
            let index = self.arguments.types.len();
            let signature = self.pool.scope().signature(call.signature);
            let (result, params, _) =
                signature.ok_or_else(|| damaged("a call has no function type"))?;
            let (value, ty) = match params.get(index) {
                Some(&Type::METADATA) => {
                    let node = Constant::Metadata(self.node(self.absolute(fields.next()?) as u64));
                    (Value::Const(self.pool.constant(Type::METADATA, node)), Type::METADATA)
                }
                Some(&ty) => (self.value(self.absolute(fields.next()?), ty)?, ty),
                None if !fields.is_empty() => self.typed_value(fields)?,
                None => {
                    return Ok((self.arguments.finish(call, &mut self.pool, self.body)?, result));
                }
            };
            self.arguments.push(value, ty, attrs.params.get(index));
        }
    }

    /// `[values, variable, expression]` and any assignment, or `[label]`. The location follows in
    /// its own record.
    fn debug_intrinsic(&mut self, kind: RecordKind, fields: &mut Fields) -> Result<()> {
        let first = self.body.debug_operands.len() as u32;
        if kind != RecordKind::Label {
            self.record_operands(self.absolute(fields.next()?) as u64, true)?;
        }
        let variable = self.node(self.absolute(fields.next()?) as u64);
        let expression = fields.optional().map(|field| self.node(self.absolute(field) as u64));
        let mut assignment = None;
        if kind == RecordKind::Assign {
            let mut number = || fields.next().map(|field| self.absolute(field) as u64);
            assignment = Some([number()?, number()?, number()?]);
        }
        self.state.numbered.push(None);
        self.pending_record =
            Some(self.finish_record(kind, variable, expression, first, assignment)?);
        Ok(())
    }
}

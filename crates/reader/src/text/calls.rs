//! `call`, `invoke` and `callbr`.

use faro_ir::{
    Attrs, Bundle, Call, CallId, Callee, Constant, Error, Flags, InlineAsm, Intrinsic, Op, Result,
    TailKind, Type, TypeKind, Value, bail,
};

use super::body::BodyParser;
use super::cursor::Ident;
use crate::calls::{debug_record_kind, intrinsic_callee};

impl BodyParser<'_, '_> {
    pub fn call(&mut self, tail: Option<TailKind>) -> Result<()> {
        let flags = self.flags(Flags::FAST);
        let mut call = self.call_head()?;
        call.tail = tail;
        if let Callee::Intrinsic(Intrinsic::Dbg, name) = call.callee {
            let kind = debug_record_kind(self.pool.scope().bytes(name))?;
            return self.debug_intrinsic(kind);
        }
        let (call, result) = self.call_tail(call)?;
        self.push(Op::Call(call), result, flags)
    }

    pub fn invoke(&mut self) -> Result<()> {
        let (call, result) = self.branching_call()?;
        self.expect_word("unwind")?;
        self.target()?;
        self.push(Op::Invoke(call), result, Flags::NONE)
    }

    pub fn call_branch(&mut self) -> Result<()> {
        let (call, result) = self.branching_call()?;
        self.target_list()?;
        self.push(Op::CallBr(call), result, Flags::NONE)
    }

    fn branching_call(&mut self) -> Result<(CallId, Type)> {
        let call = self.call_head()?;
        if let Callee::Intrinsic(Intrinsic::Dbg, _) = call.callee {
            bail!("a debug intrinsic cannot be invoked");
        }
        let finished = self.call_tail(call)?;
        self.expect_word("to")?;
        self.target().map(|()| finished)
    }

    /// All before the arguments. The signature is only the result's type if that is all it gives.
    fn call_head(&mut self) -> Result<Call> {
        let (mut convention, mut result_attrs, mut address_space) = Default::default();
        if !self.is_past_keywords() || matches!(self.peek(), b'#' | b'"') {
            convention = self.calling_convention()?;
            result_attrs = self.attributes()?;
            address_space = self.address_space()?;
        }
        let signature = self.ty()?;
        let mut call = Call::new(self.callee(address_space)?, signature);
        (call.convention, call.result_attrs) = (convention, result_attrs);
        Ok(call)
    }

    fn callee(&mut self, address_space: u32) -> Result<Callee> {
        if self.peek() == b'@' {
            let position = self.position();
            let name = self.ident()?;
            if let Some(&id) = self.tables.names.globals.get(&name) {
                let address = Callee::Value(Value::Const(self.tables.addresses[id.index()]));
                return Ok(self.intrinsics.get(id).unwrap_or(address));
            }
            // As in LLVM, an intrinsic needs no declaration.
            let undeclared = match &name {
                Ident::Name(name) => intrinsic_callee(&mut self.pool, name),
                Ident::Number(_) => None,
            };
            return undeclared
                .ok_or_else(|| Error::new(position, format!("`@{name}` is not defined")));
        }
        if self.eat_word("asm") {
            return self.inline_asm().map(Callee::Asm);
        }
        let ty = self.pool.pointer(address_space)?;
        self.value(ty).map(Callee::Value)
    }

    #[cold]
    fn inline_asm(&mut self) -> Result<InlineAsm> {
        let mut asm = InlineAsm {
            side_effects: self.eat_word("sideeffect"),
            align_stack: self.eat_word("alignstack"),
            intel_dialect: self.eat_word("inteldialect"),
            can_unwind: self.eat_word("unwind"),
            ..InlineAsm::default()
        };
        let text = self.string()?;
        self.expect(b',')?;
        let constraints = self.string()?;
        (asm.text, asm.constraints) = (self.pool.bytes(&text), self.pool.bytes(&constraints));
        Ok(asm)
    }

    /// The arguments, attributes and bundles. Returns the call and the type of its result.
    fn call_tail(&mut self, mut call: Call) -> Result<(CallId, Type)> {
        self.expect(b'(')?;
        // A `musttail` call may end in `...`, to pass on its caller's variadic arguments.
        while self.parser.next_item(b')', self.arguments.types.is_empty())?
            && !self.eat_ellipsis()?
        {
            self.argument()?;
        }
        call.attrs = self.attributes()?;
        if self.eat(b'[') {
            while self.parser.next_item(b']', self.arguments.bundles.is_empty())? {
                self.bundle()?;
            }
        }
        let pool = &mut self.parser.pool;
        let result = match pool.scope().signature(call.signature) {
            Some((result, ..)) => result,
            None => {
                let (result, params) = (call.signature, &self.arguments.types);
                call.signature = pool.ty(TypeKind::Function { result, params, variadic: false })?;
                result
            }
        };
        Ok((self.arguments.finish(call, pool, self.body)?, result))
    }

    #[inline(always)]
    fn argument(&mut self) -> Result<()> {
        let ty = self.inline_ty()?;
        if ty == Type::METADATA {
            let constant = match self.peek() {
                b'!' => Constant::Metadata(self.node()?),
                _ => self.typed_value().map(|_| Constant::Poison)?,
            };
            let constant = self.pool.constant(ty, constant);
            self.arguments.push(Value::Const(constant), ty, Attrs::default());
        } else {
            let attrs = self.attributes()?;
            let value = self.value(ty)?;
            self.arguments.push(value, ty, attrs);
        }
        Ok(())
    }

    #[cold]
    fn bundle(&mut self) -> Result<()> {
        let tag = self.string()?;
        let tag = self.pool.bytes(&tag);
        self.arguments.bundles.push(Bundle { tag });
        self.expect(b'(')?;
        let mut is_first = true;
        while self.next_item(b')', std::mem::take(&mut is_first))? {
            if self.eat_word("metadata") {
                self.skip_node()?;
            } else {
                self.typed_value()?;
            }
        }
        Ok(())
    }
}

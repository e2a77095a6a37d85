//! Every instruction but the calls.

use faro_ir::{
    Access, Align, BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, Op, Ordering, Result,
    RmwOp, TailKind, Type, TypeKind, Value, ensure, refuse,
};

use super::body::BodyParser;
use super::constants::{GEP_FLAGS, WRAP_FLAGS};

impl BodyParser<'_, '_> {
    /// What follows any `%name =`. A call that is really a debug record gives no instruction.
    #[inline]
    pub fn instruction(&mut self) -> Result<()> {
        let before = self.cursor;
        let word = self.word();
        match word {
            b"load" => self.load(),
            b"store" => self.store(),
            b"getelementptr" => self.gep(),
            b"br" => self.branch(),
            b"call" => self.call(None),
            b"icmp" => self.int_compare(),
            b"phi" => self.phi(),
            b"alloca" => self.alloca(),
            b"add" => self.binary(BinaryOp::Add, WRAP_FLAGS),
            b"sub" => self.binary(BinaryOp::Sub, WRAP_FLAGS),
            b"mul" => self.binary(BinaryOp::Mul, WRAP_FLAGS),
            b"shl" => self.binary(BinaryOp::Shl, WRAP_FLAGS),
            b"udiv" => self.binary(BinaryOp::UDiv, Flags::EXACT),
            b"sdiv" => self.binary(BinaryOp::SDiv, Flags::EXACT),
            b"lshr" => self.binary(BinaryOp::LShr, Flags::EXACT),
            b"ashr" => self.binary(BinaryOp::AShr, Flags::EXACT),
            b"or" => self.binary(BinaryOp::Or, Flags::DISJOINT),
            b"trunc" => self.cast(CastOp::Trunc, WRAP_FLAGS),
            b"zext" => self.cast(CastOp::ZExt, Flags::NNEG),
            b"uitofp" => self.cast(CastOp::UiToFp, Flags::NNEG),
            b"fptrunc" => self.cast(CastOp::FpTrunc, Flags::FAST),
            b"fpext" => self.cast(CastOp::FpExt, Flags::FAST),
            b"fcmp" => self.float_compare(),
            b"fneg" => {
                let flags = self.flags(Flags::FAST);
                let ty = self.typed_operand()?;
                self.push(Op::FNeg, ty, flags)
            }
            b"select" => {
                let flags = self.flags(Flags::FAST);
                let ty = self.typed_operands::<3>()?[1];
                self.push(Op::Select, ty, flags)
            }
            b"freeze" => {
                let ty = self.typed_operand()?;
                self.push(Op::Freeze, ty, Flags::NONE)
            }
            b"extractelement" => {
                let [vector, _] = self.typed_operands()?;
                self.push(Op::ExtractElement, self.pool.scope().scalar(vector), Flags::NONE)
            }
            b"insertelement" => {
                let ty = self.typed_operands::<3>()?[0];
                self.push(Op::InsertElement, ty, Flags::NONE)
            }
            b"shufflevector" => {
                let [vector, _, mask] = self.typed_operands()?;
                let element = self.pool.scope().scalar(vector);
                let ty = self.pool.shaped_like(element, mask)?;
                self.push(Op::ShuffleVector, ty, Flags::NONE)
            }
            b"extractvalue" => {
                let aggregate = self.typed_operand()?;
                let ty = self.member_indices(aggregate)?;
                self.push(Op::ExtractValue, ty, Flags::NONE)
            }
            b"insertvalue" => {
                let [aggregate, _] = self.typed_operands()?;
                self.member_indices(aggregate)?;
                self.push(Op::InsertValue, aggregate, Flags::NONE)
            }
            b"ret" => self.ret(),
            b"unreachable" => self.push(Op::Unreachable, Type::VOID, Flags::NONE),
            b"switch" => self.switch(),
            b"indirectbr" => {
                self.typed_operand()?;
                self.expect(b',')?;
                self.target_list()?;
                self.push(Op::IndirectBr, Type::VOID, Flags::NONE)
            }
            b"tail" | b"musttail" | b"notail" => {
                self.expect_word("call")?;
                self.call(TailKind::from_keyword(word))
            }
            b"invoke" => self.invoke(),
            b"callbr" => self.call_branch(),
            b"resume" => {
                self.typed_operand()?;
                self.push(Op::Resume, Type::VOID, Flags::NONE)
            }
            b"landingpad" => self.landing_pad(),
            b"va_arg" => {
                self.typed_operand()?;
                self.expect(b',')?;
                let ty = self.ty()?;
                self.push(Op::VaArg, ty, Flags::NONE)
            }
            b"fence" => {
                let single_thread = self.sync_scope()?;
                let ordering = self.ordering()?;
                self.push(Op::Fence { ordering, single_thread }, Type::VOID, Flags::NONE)
            }
            b"cmpxchg" => self.compare_exchange(),
            b"atomicrmw" => self.read_modify_write(),
            b"catchswitch" | b"catchpad" | b"catchret" | b"cleanuppad" | b"cleanupret" => {
                refuse!(
                    "`{}` belongs to Windows exception handling, which is not supported",
                    word.escape_ascii()
                )
            }
            _ => match (BinaryOp::from_keyword(word), CastOp::from_keyword(word)) {
                (Some(op), _) => {
                    self.binary(op, if op.is_float() { Flags::FAST } else { Flags::NONE })
                }
                (_, Some(op)) => self.cast(op, Flags::NONE),
                _ if before.peek() == b'}' || before.peek_at(word.len()) == b':' => {
                    Err(before.error("the block before this has no terminator"))
                }
                _ => Err(before.expected("an instruction")),
            },
        }
    }

    /// `N` typed operands with commas between them.
    #[inline]
    fn typed_operands<const N: usize>(&mut self) -> Result<[Type; N]> {
        let mut types = [self.typed_operand()?; N];
        for ty in &mut types[1..] {
            self.expect(b',')?;
            *ty = self.typed_operand()?;
        }
        Ok(types)
    }

    /// `type left, right`.
    fn operand_pair(&mut self) -> Result<Type> {
        let ty = self.typed_operand()?;
        self.expect(b',')?;
        self.operand(ty).map(|()| ty)
    }

    fn binary(&mut self, op: BinaryOp, allowed: Flags) -> Result<()> {
        let flags = self.flags(allowed);
        let ty = self.operand_pair()?;
        self.push(Op::Binary(op), ty, flags)
    }

    fn cast(&mut self, op: CastOp, allowed: Flags) -> Result<()> {
        let flags = self.flags(allowed);
        self.typed_operand()?;
        self.expect_word("to")?;
        let ty = self.ty()?;
        self.push(Op::Cast(op), ty, flags)
    }

    fn int_compare(&mut self) -> Result<()> {
        let flags = if self.eat_word("samesign") { Flags::SAME_SIGN } else { Flags::NONE };
        let predicate = self.keyword(IntPredicate::from_keyword);
        let predicate = predicate.ok_or_else(|| self.expected("a predicate such as `eq`"))?;
        let ty = self.operand_pair()?;
        let ty = self.pool.shaped_like(Type::I1, ty)?;
        self.push(Op::ICmp(predicate), ty, flags)
    }

    fn float_compare(&mut self) -> Result<()> {
        let flags = self.flags(Flags::FAST);
        let predicate = self.keyword(FloatPredicate::from_keyword);
        let predicate = predicate.ok_or_else(|| self.expected("a predicate such as `oeq`"))?;
        let ty = self.operand_pair()?;
        let ty = self.pool.shaped_like(Type::I1, ty)?;
        self.push(Op::FCmp(predicate), ty, flags)
    }

    fn phi(&mut self) -> Result<()> {
        let flags = self.flags(Flags::FAST);
        let ty = self.ty()?;
        let mut has_more = self.peek() == b'[';
        while has_more {
            self.expect(b'[')?;
            self.operand(ty)?;
            self.expect(b',')?;
            self.block()?;
            self.expect(b']')?;
            has_more = self.eat_operand_comma();
        }
        self.push(Op::Phi, ty, flags)
    }

    /// Reads `, 1, 0`, and returns the type of that member of `aggregate`.
    fn member_indices(&mut self, aggregate: Type) -> Result<Type> {
        let first = self.body.operands.len();
        while self.eat_operand_comma() {
            let index: u32 = self.number()?;
            let index = self.pool.int(Type::I32, index.into());
            self.body.operands.push(Value::Const(index));
        }
        self.pool.scope().indexed_type(aggregate, &self.body.operands[first..])
    }

    fn gep(&mut self) -> Result<()> {
        // Most have these two, and `inbounds` brings the third.
        let usual = if self.eat_text("inbounds nuw ") { GEP_FLAGS } else { Flags::NONE };
        let flags = usual | self.flags(GEP_FLAGS);
        let source = self.ty()?;
        self.expect(b',')?;
        let mut ty = self.typed_operand()?;
        while self.eat_operand_comma() {
            let index = self.typed_operand()?;
            ty = self.pool.indexed_address(ty, index)?;
        }
        self.push(Op::Gep { source }, ty, flags)
    }

    fn alloca(&mut self) -> Result<()> {
        if self.eat_word("inalloca") {
            refuse!("`inalloca` is not supported on x86-64");
        }
        self.eat_word("swifterror");
        let allocated = self.ty()?;
        let (mut align, mut address_space, mut has_count) =
            (self.pool.scope().align(allocated), 0, false);
        while self.eat_operand_comma() {
            if self.eat_word("align") {
                align = self.alignment()?;
            } else if has_count || self.peek_word() == b"addrspace" {
                address_space = self.address_space()?;
            } else {
                self.typed_operand()?;
                has_count = true;
            }
        }
        if !has_count {
            let one = self.pool.int(Type::I32, 1);
            self.body.operands.push(Value::Const(one));
        }
        let ty = self.pool.pointer(address_space)?;
        self.push(Op::Alloca { allocated, align }, ty, Flags::NONE)
    }

    fn load(&mut self) -> Result<()> {
        let (is_atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        let ty = self.ty()?;
        self.expect(b',')?;
        self.typed_operand()?;
        let access = self.access(ty, is_atomic, volatile)?;
        self.push(Op::Load(access), ty, Flags::NONE)
    }

    fn store(&mut self) -> Result<()> {
        let (is_atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        let [ty, _] = self.typed_operands()?;
        let access = self.access(ty, is_atomic, volatile)?;
        self.push(Op::Store(access), Type::VOID, Flags::NONE)
    }

    fn compare_exchange(&mut self) -> Result<()> {
        let (weak, volatile) = (self.eat_word("weak"), self.eat_word("volatile"));
        let [_, ty, _] = self.typed_operands()?;
        let single_thread = self.sync_scope()?;
        let (ordering, failure) = (Some(self.ordering()?), self.ordering()?);
        let access =
            Access { align: self.access_alignment(ty, true)?, volatile, ordering, single_thread };
        let ty = self.pool.cmpxchg_type(ty)?;
        self.push(Op::CmpXchg { access, failure, weak }, ty, Flags::NONE)
    }

    fn read_modify_write(&mut self) -> Result<()> {
        let volatile = self.eat_word("volatile");
        let op = self.keyword(RmwOp::from_keyword);
        let op = op.ok_or_else(|| self.expected("an atomic operation such as `add`"))?;
        let [_, ty] = self.typed_operands()?;
        let access = self.access(ty, true, volatile)?;
        self.push(Op::AtomicRmw(op, access), ty, Flags::NONE)
    }

    /// The scope, ordering and alignment that end an access to a `ty`.
    #[inline(always)]
    fn access(&mut self, ty: Type, is_atomic: bool, volatile: bool) -> Result<Access> {
        let single_thread = is_atomic && self.sync_scope()?;
        let ordering = if is_atomic { Some(self.ordering()?) } else { None };
        Ok(Access {
            align: self.access_alignment(ty, is_atomic)?,
            volatile,
            ordering,
            single_thread,
        })
    }

    #[inline(always)]
    fn access_alignment(&mut self, ty: Type, is_atomic: bool) -> Result<Align> {
        if self.eat_text(", align ") {
            return self.alignment();
        }
        self.other_alignment(ty, is_atomic)
    }

    #[cold]
    fn other_alignment(&mut self, ty: Type, is_atomic: bool) -> Result<Align> {
        if self.eat_operand_comma() {
            self.expect_word("align")?;
            return self.alignment();
        }
        let scope = self.pool.scope();
        Ok(match Align::new(scope.store_size(ty)) {
            Some(whole) if is_atomic => whole,
            _ => scope.align(ty),
        })
    }

    /// Whether the scope that is next, if any, is a single thread.
    #[cold]
    fn sync_scope(&mut self) -> Result<bool> {
        if !self.eat_word("syncscope") {
            return Ok(self.eat_word("singlethread"));
        }
        self.expect(b'(')?;
        let name = self.string()?;
        self.expect(b')').map(|()| *name == *b"singlethread")
    }

    #[cold]
    fn ordering(&mut self) -> Result<Ordering> {
        self.keyword(Ordering::from_keyword)
            .ok_or_else(|| self.expected("an ordering such as `seq_cst`"))
    }

    fn ret(&mut self) -> Result<()> {
        let ty = self.ty()?;
        if ty != Type::VOID {
            self.operand(ty)?;
        }
        self.push(Op::Ret, Type::VOID, Flags::NONE)
    }

    fn branch(&mut self) -> Result<()> {
        if self.eat_word("label") {
            self.block()?;
            return self.push(Op::Br, Type::VOID, Flags::NONE);
        }
        self.typed_operand()?;
        for _ in 0..2 {
            self.expect(b',')?;
            self.target()?;
        }
        self.push(Op::CondBr, Type::VOID, Flags::NONE)
    }

    fn switch(&mut self) -> Result<()> {
        let mut has_more = true;
        let mut is_default = true;
        while has_more {
            self.typed_operand()?;
            self.expect(b',')?;
            self.target()?;
            if std::mem::take(&mut is_default) {
                self.expect(b'[')?;
            }
            has_more = !self.eat(b']');
        }
        self.push(Op::Switch, Type::VOID, Flags::NONE)
    }

    /// `[label %a, label %b]`.
    pub fn target_list(&mut self) -> Result<()> {
        self.expect(b'[')?;
        let mut is_first = true;
        while self.next_item(b']', std::mem::take(&mut is_first))? {
            self.target()?;
        }
        Ok(())
    }

    fn landing_pad(&mut self) -> Result<()> {
        let ty = self.ty()?;
        let cleanup = self.eat_word("cleanup");
        loop {
            let is_filter = self.eat_word("filter");
            if !is_filter && !self.eat_word("catch") {
                return self.push(Op::LandingPad { cleanup }, ty, Flags::NONE);
            }
            let clause = self.typed_operand()?;
            let is_array = matches!(self.pool.scope().kind(clause), TypeKind::Array { .. });
            ensure!(is_array == is_filter, "`catch` takes a pointer, and `filter` an array");
        }
    }
}

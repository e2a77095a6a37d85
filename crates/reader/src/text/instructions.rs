//! Every instruction but the calls.

use faro_ir::{
    Access, Align, BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, Op, Ordering, Result,
    RmwOp, TailKind, Type, TypeKind, Value, bail, ensure,
};
use smallvec::SmallVec;

use super::body::BodyParser;
use super::constants::{GEP_FLAGS, WRAP_FLAGS};
use crate::{Parsed, plain};

impl BodyParser<'_, '_> {
    /// What follows any `%name =`. A call that is really a debug record gives no instruction.
    #[inline]
    pub fn instruction(&mut self) -> Result<Option<Parsed>> {
        use BinaryOp::*;
        let before = self.cursor;
        let word = self.word();
        let parsed = match word {
            b"load" => self.load(),
            b"store" => self.store(),
            b"getelementptr" => self.gep(),
            b"br" => self.branch(),
            b"call" => return self.call(None),
            b"icmp" => self.int_compare(),
            b"phi" => self.phi(),
            b"alloca" => self.alloca(),
            b"add" => self.binary(Add, WRAP_FLAGS),
            b"sub" => self.binary(Sub, WRAP_FLAGS),
            b"mul" => self.binary(Mul, WRAP_FLAGS),
            b"shl" => self.binary(Shl, WRAP_FLAGS),
            b"udiv" => self.binary(UDiv, Flags::EXACT),
            b"sdiv" => self.binary(SDiv, Flags::EXACT),
            b"lshr" => self.binary(LShr, Flags::EXACT),
            b"ashr" => self.binary(AShr, Flags::EXACT),
            b"or" => self.binary(Or, Flags::DISJOINT),
            b"trunc" => self.cast(CastOp::Trunc, WRAP_FLAGS),
            b"zext" => self.cast(CastOp::ZExt, Flags::NNEG),
            b"uitofp" => self.cast(CastOp::UiToFp, Flags::NNEG),
            b"fptrunc" => self.cast(CastOp::FpTrunc, Flags::FAST),
            b"fpext" => self.cast(CastOp::FpExt, Flags::FAST),
            b"fcmp" => self.float_compare(),
            b"fneg" => {
                let flags = self.flags(Flags::FAST);
                Ok((Op::FNeg, self.typed_operand()?, flags))
            }
            b"select" => {
                let flags = self.flags(Flags::FAST);
                Ok((Op::Select, self.typed_operands::<3>()?[1], flags))
            }
            b"freeze" => plain(Op::Freeze, self.typed_operand()?),
            b"extractelement" => {
                let [vector, _] = self.typed_operands()?;
                plain(Op::ExtractElement, self.pool.scope().scalar(vector))
            }
            b"insertelement" => plain(Op::InsertElement, self.typed_operands::<3>()?[0]),
            b"shufflevector" => {
                let [vector, _, mask] = self.typed_operands()?;
                let element = self.pool.scope().scalar(vector);
                plain(Op::ShuffleVector, self.pool.shaped_like(element, mask)?)
            }
            b"extractvalue" => {
                let aggregate = self.typed_operand()?;
                plain(Op::ExtractValue, self.member_indices(aggregate)?)
            }
            b"insertvalue" => {
                let [aggregate, _] = self.typed_operands()?;
                self.member_indices(aggregate)?;
                plain(Op::InsertValue, aggregate)
            }
            b"ret" => self.ret(),
            b"unreachable" => plain(Op::Unreachable, Type::VOID),
            b"switch" => self.switch(),
            b"indirectbr" => {
                self.typed_operand()?;
                self.expect(b',')?;
                self.target_list()?;
                plain(Op::IndirectBr, Type::VOID)
            }
            b"tail" | b"musttail" | b"notail" => {
                self.expect_word("call")?;
                return self.call(TailKind::from_keyword(word));
            }
            b"invoke" => self.invoke(),
            b"callbr" => self.call_branch(),
            b"resume" => self.typed_operand().and_then(|_| plain(Op::Resume, Type::VOID)),
            b"landingpad" => self.landing_pad(),
            b"va_arg" => {
                self.typed_operand()?;
                self.expect(b',')?;
                plain(Op::VaArg, self.ty()?)
            }
            b"fence" => {
                let single_thread = self.sync_scope()?;
                plain(Op::Fence { ordering: self.ordering()?, single_thread }, Type::VOID)
            }
            b"cmpxchg" => self.compare_exchange(),
            b"atomicrmw" => self.read_modify_write(),
            b"catchswitch" | b"catchpad" | b"catchret" | b"cleanuppad" | b"cleanupret" => {
                bail!(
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
        };
        parsed.map(Some)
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

    fn binary(&mut self, op: BinaryOp, allowed: Flags) -> Result<Parsed> {
        let flags = self.flags(allowed);
        Ok((Op::Binary(op), self.operand_pair()?, flags))
    }

    fn cast(&mut self, op: CastOp, allowed: Flags) -> Result<Parsed> {
        let flags = self.flags(allowed);
        self.typed_operand()?;
        self.expect_word("to")?;
        Ok((Op::Cast(op), self.ty()?, flags))
    }

    fn int_compare(&mut self) -> Result<Parsed> {
        let flags = if self.eat_word("samesign") { Flags::SAME_SIGN } else { Flags::NONE };
        let predicate = self.keyword(IntPredicate::from_keyword);
        let predicate = predicate.ok_or_else(|| self.expected("a predicate such as `eq`"))?;
        let ty = self.operand_pair()?;
        Ok((Op::ICmp(predicate), self.pool.shaped_like(Type::I1, ty)?, flags))
    }

    fn float_compare(&mut self) -> Result<Parsed> {
        let flags = self.flags(Flags::FAST);
        let predicate = self.keyword(FloatPredicate::from_keyword);
        let predicate = predicate.ok_or_else(|| self.expected("a predicate such as `oeq`"))?;
        let ty = self.operand_pair()?;
        Ok((Op::FCmp(predicate), self.pool.shaped_like(Type::I1, ty)?, flags))
    }

    fn phi(&mut self) -> Result<Parsed> {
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
        Ok((Op::Phi, ty, flags))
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

    fn gep(&mut self) -> Result<Parsed> {
        let flags = self.flags(GEP_FLAGS);
        let source = self.ty()?;
        self.expect(b',')?;
        let mut types = SmallVec::<[Type; 8]>::new();
        types.push(self.typed_operand()?);
        while self.eat_operand_comma() {
            types.push(self.typed_operand()?);
        }
        Ok((Op::Gep { source }, self.pool.gep_type(&types)?, flags))
    }

    fn alloca(&mut self) -> Result<Parsed> {
        ensure!(!self.eat_word("inalloca"), "`inalloca` is not supported on x86-64");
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
        plain(Op::Alloca { allocated, align }, self.pool.ty(TypeKind::Pointer { address_space })?)
    }

    fn load(&mut self) -> Result<Parsed> {
        let (is_atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        let ty = self.ty()?;
        self.expect(b',')?;
        self.typed_operand()?;
        plain(Op::Load(self.access(ty, is_atomic, volatile)?), ty)
    }

    fn store(&mut self) -> Result<Parsed> {
        let (is_atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        let [ty, _] = self.typed_operands()?;
        plain(Op::Store(self.access(ty, is_atomic, volatile)?), Type::VOID)
    }

    fn compare_exchange(&mut self) -> Result<Parsed> {
        let (weak, volatile) = (self.eat_word("weak"), self.eat_word("volatile"));
        let [_, ty, _] = self.typed_operands()?;
        let single_thread = self.sync_scope()?;
        let (ordering, failure) = (Some(self.ordering()?), self.ordering()?);
        let access =
            Access { align: self.access_alignment(ty, true)?, volatile, ordering, single_thread };
        plain(Op::CmpXchg { access, failure, weak }, self.pool.cmpxchg_type(ty)?)
    }

    fn read_modify_write(&mut self) -> Result<Parsed> {
        let volatile = self.eat_word("volatile");
        let op = self.keyword(RmwOp::from_keyword);
        let op = op.ok_or_else(|| self.expected("an atomic operation such as `add`"))?;
        let [_, ty] = self.typed_operands()?;
        plain(Op::AtomicRmw(op, self.access(ty, true, volatile)?), ty)
    }

    /// The scope, ordering and alignment that end an access to a `ty`.
    #[inline]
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

    #[inline]
    fn access_alignment(&mut self, ty: Type, is_atomic: bool) -> Result<Align> {
        if self.eat_operand_comma() {
            self.expect_word("align")?;
            return self.alignment();
        }
        let scope = self.pool.scope();
        Ok(Align::new(scope.store_size(ty)).filter(|_| is_atomic).unwrap_or(scope.align(ty)))
    }

    /// Whether the scope that is next, if any, is a single thread.
    fn sync_scope(&mut self) -> Result<bool> {
        if !self.eat_word("syncscope") {
            return Ok(self.eat_word("singlethread"));
        }
        self.expect(b'(')?;
        let name = self.string()?;
        self.expect(b')').map(|()| *name == *b"singlethread")
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.keyword(Ordering::from_keyword)
            .ok_or_else(|| self.expected("an ordering such as `seq_cst`"))
    }

    fn ret(&mut self) -> Result<Parsed> {
        let ty = self.ty()?;
        if ty != Type::VOID {
            self.operand(ty)?;
        }
        plain(Op::Ret, Type::VOID)
    }

    fn branch(&mut self) -> Result<Parsed> {
        if self.eat_word("label") {
            self.block()?;
            return plain(Op::Br, Type::VOID);
        }
        self.typed_operand()?;
        for _ in 0..2 {
            self.expect(b',')?;
            self.target()?;
        }
        plain(Op::CondBr, Type::VOID)
    }

    fn switch(&mut self) -> Result<Parsed> {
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
        plain(Op::Switch, Type::VOID)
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

    fn landing_pad(&mut self) -> Result<Parsed> {
        let ty = self.ty()?;
        let cleanup = self.eat_word("cleanup");
        loop {
            let is_filter = self.eat_word("filter");
            if !is_filter && !self.eat_word("catch") {
                return plain(Op::LandingPad { cleanup }, ty);
            }
            let clause = self.typed_operand()?;
            let is_array = matches!(self.pool.scope().kind(clause), TypeKind::Array { .. });
            ensure!(is_array == is_filter, "`catch` takes a pointer, and `filter` an array");
        }
    }
}

//! Constants and constant expressions.

use faro_ir::{
    BinaryOp, CastOp, Const, Constant, Flags, FloatPredicate, IntPredicate, Result, Type, TypeKind,
    bail, ensure, refuse,
};
use smallvec::SmallVec;

use super::Parser;
use super::cursor::Cursor;

impl Cursor<'_> {
    /// Any poison and fast-math flags that are next and among `allowed`.
    #[inline(always)]
    pub(super) fn flags(&mut self, allowed: Flags) -> Flags {
        if self.is_past_keywords() { Flags::NONE } else { self.flag_list(allowed) }
    }

    #[inline(never)]
    fn flag_list(&mut self, allowed: Flags) -> Flags {
        let mut flags = Flags::NONE;
        while let Some(flag) =
            self.keyword(|word| Flags::from_keyword(word).filter(|&flag| allowed.contains(flag)))
        {
            flags |= flag;
            if self.is_past_keywords() {
                break;
            }
        }
        flags
    }
}

pub const WRAP_FLAGS: Flags = Flags::NUW.union(Flags::NSW);
pub const GEP_FLAGS: Flags = WRAP_FLAGS.union(Flags::INBOUNDS);

impl Parser<'_, '_> {
    /// A type, then a constant of it.
    pub(super) fn typed_constant(&mut self) -> Result<Const> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    /// A constant of type `ty`.
    #[inline(never)]
    pub(super) fn constant(&mut self, ty: Type) -> Result<Const> {
        if matches!(self.pool.scope().kind(ty), TypeKind::Int(_))
            && let Some(value) = self.short_int()
        {
            return Ok(self.pool.int(ty, value));
        }
        self.checked_constant(ty)
    }

    #[inline(never)]
    fn checked_constant(&mut self, ty: Type) -> Result<Const> {
        let position = self.position();
        let constant = self.nested(|parser| parser.other_constant(ty))?;
        match self.pool.scope().const_type(constant) {
            found if found == ty => Ok(constant),
            found => Err(self.mismatch(position, found, ty)),
        }
    }

    fn other_constant(&mut self, ty: Type) -> Result<Const> {
        let scope = self.pool.scope();
        match (self.peek(), scope.kind(ty)) {
            (b'@', _) => {
                Ok(self.tables.addresses[self.tables.names.global(&mut self.cursor)?.index()])
            }
            (b'[', TypeKind::Array { element, len }) => match self.data_array(element, len)? {
                Some(bytes) => Ok(self.pool.data(ty, &bytes)),
                None => self.members(ty, b']'),
            },
            (b'<', TypeKind::Vector { .. }) => self.members(ty, b'>'),
            (b'{', TypeKind::Struct { packed: false, .. }) => self.members(ty, b'}'),
            (b'<', TypeKind::Struct { packed: true, .. }) => {
                self.advance(1);
                if self.peek() != b'{' {
                    return Err(self.expected("`{`"));
                }
                let constant = self.members(ty, b'}')?;
                self.expect(b'>').map(|()| constant)
            }
            (b'c', TypeKind::Array { element: Type::I8, len }) if self.peek_word() == b"c" => {
                self.advance(1);
                let bytes = self.string()?;
                ensure!(
                    bytes.len() as u64 == len,
                    "this string has {} bytes, not {len}",
                    bytes.len()
                );
                Ok(self.pool.data(ty, &bytes))
            }
            (_, TypeKind::Int(_)) => {
                self.long_int(ty)?.map_or_else(|| self.keyword_constant(ty), Ok)
            }
            (_, TypeKind::Float(kind)) => match self.float(kind)? {
                Some(bits) => Ok(self.pool.constant(ty, Constant::Float(bits))),
                None => self.keyword_constant(ty),
            },
            (
                _,
                TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Function { .. },
            ) => {
                bail!("there are no constants of type `{}`", scope.display(ty))
            }
            _ => self.keyword_constant(ty),
        }
    }

    /// The bytes of an array of `len` plain numbers. Before any other, the cursor stays.
    fn data_array(&mut self, element: Type, len: u64) -> Result<Option<Vec<u8>>> {
        let Some(size) = self.pool.scope().data_element_size(element) else { return Ok(None) };
        let (start, mut bytes) = (self.at, Vec::new());
        self.advance(1);
        while self.next_item(b']', bytes.is_empty())? {
            let is_element = self.ty()? == element;
            let bits = match self.pool.scope().kind(element) {
                _ if !is_element => None,
                TypeKind::Float(kind) => self.float(kind)?,
                _ => self.short_int().map(|value| value as u128),
            };
            let Some(bits) = bits else {
                self.at = start;
                return Ok(None);
            };
            bytes.extend_from_slice(&bits.to_le_bytes()[..size]);
        }
        let count = (bytes.len() / size) as u64;
        ensure!(count == len, "this array has {count} elements, not {len}");
        Ok(Some(bytes))
    }

    fn members(&mut self, ty: Type, close: u8) -> Result<Const> {
        let members = self.constant_list(close)?;
        self.pool.aggregate(ty, &members)
    }

    /// Typed constants from the bracket at the cursor to `close`.
    fn constant_list(&mut self, close: u8) -> Result<SmallVec<[Const; 16]>> {
        self.advance(1);
        let mut list = SmallVec::new();
        while self.next_item(close, list.is_empty())? {
            list.push(self.typed_constant()?);
        }
        Ok(list)
    }

    /// The `N` operands of a constant expression, in parentheses.
    fn expression_operands<const N: usize>(&mut self) -> Result<[Const; N]> {
        if self.peek() != b'(' {
            return Err(self.expected("`(`"));
        }
        match self.constant_list(b')')?[..].try_into() {
            Ok(operands) => Ok(operands),
            Err(_) => bail!("this expression takes {N} operands"),
        }
    }

    fn keyword_constant(&mut self, ty: Type) -> Result<Const> {
        let (before, names) = (self.cursor, &self.tables.names);
        let word = self.word();
        let kind = match word {
            b"null" if matches!(self.pool.scope().kind(ty), TypeKind::Pointer { .. }) => {
                Constant::Zero
            }
            b"none" if ty == Type::TOKEN => Constant::Zero,
            b"undef" => Constant::Undef,
            b"poison" => Constant::Poison,
            b"zeroinitializer" => return Ok(self.pool.zero(ty)),
            b"no_cfi" => return self.constant(ty),
            b"dso_local_equivalent" => {
                let function = names.global(&mut self.cursor)?;
                return Ok(self.pool.constant(Type::PTR, Constant::DsoLocalEquivalent(function)));
            }
            b"blockaddress" => {
                let (function, block) = names.block_address(&mut self.cursor)?;
                let known = self.tables.labels.get(&function).and_then(|labels| labels.get(&block));
                let Some(&(label, _)) = known else { bail!("`blockaddress` cannot stand here") };
                return Ok(self
                    .pool
                    .constant(Type::PTR, Constant::BlockAddress { function, label }));
            }
            b"splat" => {
                let [lane] = self.expression_operands()?;
                return self.pool.splat(ty, lane);
            }
            b"getelementptr" => return self.gep_expression(),
            b"extractelement" => {
                return self.expression_operands().and_then(|x| self.pool.extract_lane(x));
            }
            b"insertelement" => {
                return self.expression_operands().and_then(|x| self.pool.insert_lane(x));
            }
            b"shufflevector" => {
                return self.expression_operands().and_then(|x| self.pool.shuffle(x));
            }
            b"select" => return self.expression_operands().and_then(|x| self.pool.select(x)),
            b"fneg" => return self.expression_operands().and_then(|[x]| self.pool.negate(x)),
            b"icmp" => {
                let predicate = self.keyword(IntPredicate::from_keyword);
                let predicate = predicate.ok_or_else(|| self.expected("a predicate"))?;
                let operands = self.expression_operands()?;
                return self.pool.compare_integers(predicate, operands);
            }
            b"fcmp" => {
                let predicate = self.keyword(FloatPredicate::from_keyword);
                let predicate = predicate.ok_or_else(|| self.expected("a predicate"))?;
                let operands = self.expression_operands()?;
                return self.pool.compare_floats(predicate, operands);
            }
            b"extractvalue" | b"insertvalue" | b"ptrauth" => {
                refuse!("`{}` constant expressions are not supported", word.escape_ascii())
            }
            _ => {
                if let Some(op) = CastOp::from_keyword(word) {
                    return self.cast_expression(op);
                }
                let Some(op) = BinaryOp::from_keyword(word) else {
                    return Err(before.expected(&format!(
                        "a value of type `{}`",
                        self.pool.scope().display(ty)
                    )));
                };
                self.flags(WRAP_FLAGS | Flags::EXACT);
                let [left, right] = self.expression_operands()?;
                return self.pool.binary(op, left, right);
            }
        };
        Ok(self.pool.constant(ty, kind))
    }

    fn cast_expression(&mut self, op: CastOp) -> Result<Const> {
        self.expect(b'(')?;
        let operand = self.typed_constant()?;
        self.expect_word("to")?;
        let ty = self.ty()?;
        self.expect(b')')?;
        self.pool.cast(op, operand, ty)
    }

    fn gep_expression(&mut self) -> Result<Const> {
        let flags = self.flags(GEP_FLAGS);
        if self.eat_word("inrange") {
            self.skip_tree()?;
        }
        self.expect(b'(')?;
        let source = self.ty()?;
        let mut operands = SmallVec::<[Const; 8]>::new();
        while self.next_item(b')', false)? {
            self.eat_word("inrange");
            operands.push(self.typed_constant()?);
        }
        self.pool.gep(source, flags, &operands)
    }
}

//! Types, the typed pointers of older IR among them.

use faro_ir::{Align, Error, FloatKind, Result, Type, TypeKind, bail, refuse};
use smallvec::SmallVec;

use super::Parser;
use super::cursor::{Cursor, is_word_byte};

impl Cursor<'_> {
    /// `addrspace(N)`, or 0 if that is not next.
    #[inline(always)]
    pub(super) fn address_space(&mut self) -> Result<u32> {
        if self.eat_word("addrspace") { self.address_space_number() } else { Ok(0) }
    }

    /// The `(N)` after `addrspace`.
    #[cold]
    pub(super) fn address_space_number(&mut self) -> Result<u32> {
        self.expect(b'(')?;
        // "A", "G" and "P" name spaces of the data layout, which are all 0 here.
        let space = if self.peek() == b'"' { self.string().map(|_| 0) } else { self.number() }?;
        self.expect(b')')?;
        Ok(space)
    }

    /// Whether a glance shows that no flag or attribute is next, as before the commonest types.
    #[inline(always)]
    pub(super) fn is_past_keywords(&self) -> bool {
        let [first, second] = self.chunk(self.at);
        !first.is_ascii_lowercase()
            || first == b'i' && second.is_ascii_digit()
            || matches!(&[first, second], b"pt" | b"vo")
    }

    /// The number after `align`.
    #[inline(always)]
    pub(super) fn alignment(&mut self) -> Result<Align> {
        let position = self.position();
        let invalid = || Error::new(position, "an alignment must be a power of two, up to 2^32");
        Align::new(self.number()?).ok_or_else(invalid)
    }

    /// Moves over a type if it is a typed pointer, and returns its address space.
    fn skip_typed_pointer(&mut self) -> Result<Option<u32>> {
        let (mut ahead, mut space) = (*self, None);
        if ahead.peek() == b'%' {
            ahead.ident()?;
        } else {
            ahead.skip_tree()?;
        }
        loop {
            let written = ahead.address_space()?;
            if ahead.eat(b'*') {
                space = Some(written);
                *self = ahead;
            } else if ahead.peek() == b'(' {
                ahead.skip_tree()?;
            } else {
                return Ok(space);
            }
        }
    }
}

impl Parser<'_, '_> {
    /// Any type.
    #[inline(never)]
    pub(super) fn ty(&mut self) -> Result<Type> {
        self.inline_ty()
    }

    /// [`Parser::ty`] for the few callers that read most types.
    #[inline(always)]
    pub(super) fn inline_ty(&mut self) -> Result<Type> {
        let (ty, len) = match self.chunk::<4>(self.at) {
            [b'p', b't', b'r', ..] => (Type::PTR, 3),
            [b'i', b'6', b'4', ..] => (Type::I64, 3),
            [b'i', b'3', b'2', ..] => (Type::I32, 3),
            [b'i', b'1', b'6', ..] => (Type::I16, 3),
            [b'i', b'8', ..] => (Type::I8, 2),
            [b'i', b'1', ..] => (Type::I1, 2),
            [b'v', b'o', b'i', b'd'] => (Type::VOID, 4),
            _ => return self.other_type(),
        };
        let start = self.at;
        if !is_word_byte(self.peek_at(len)) {
            self.advance(len);
            if !self.is_at_suffix() {
                return Ok(ty);
            }
        }
        self.at = start;
        self.other_type()
    }

    #[inline(always)]
    fn is_at_suffix(&self) -> bool {
        matches!(self.peek(), b'*' | b'(') || self.peek() == b'a' && self.peek_at(1) == b'd'
    }

    #[inline(never)]
    fn other_type(&mut self) -> Result<Type> {
        self.nested(|parser| {
            let ty = parser.base_type()?;
            if parser.is_at_suffix() { parser.type_suffixes(ty) } else { Ok(ty) }
        })
    }

    #[inline(always)]
    fn base_type(&mut self) -> Result<Type> {
        if self.skips_pointees
            && let Some(address_space) = self.skip_typed_pointer()?
        {
            return self.pool.pointer(address_space);
        }
        let ty = match self.peek() {
            b'%' => self.named_type()?,
            b'{' => self.struct_type(false)?,
            b'[' => {
                self.advance(1);
                let (len, element) = self.count_and_element(b']')?;
                self.pool.ty(TypeKind::Array { element, len })?
            }
            b'<' => {
                self.advance(1);
                if self.peek() == b'{' {
                    let ty = self.struct_type(true)?;
                    self.expect(b'>')?;
                    ty
                } else if self.eat_word("vscale") {
                    refuse!("scalable vectors are not supported on x86-64");
                } else {
                    let (lanes, element) = self.count_and_element(b'>')?;
                    let lanes = lanes.try_into().unwrap_or(u32::MAX);
                    self.pool.ty(TypeKind::Vector { element, lanes })?
                }
            }
            _ => self.keyword_type()?,
        };
        Ok(ty)
    }

    fn keyword_type(&mut self) -> Result<Type> {
        let word = self.peek_word();
        if let [b'i', b'0'..=b'9', ..] = word {
            self.at += 1;
            let bits = self.number()?;
            return self.pool.ty(TypeKind::Int(bits));
        }
        let ty = match word {
            b"void" => Type::VOID,
            b"ptr" => Type::PTR,
            b"float" => Type::FLOAT,
            b"double" => Type::DOUBLE,
            b"label" => Type::LABEL,
            b"token" => Type::TOKEN,
            b"metadata" => Type::METADATA,
            b"opaque" => Type::OPAQUE,
            b"x86_mmx" => self.pool.ty(TypeKind::Vector { element: Type::I64, lanes: 1 })?,
            b"ppc_fp128" | b"x86_amx" | b"target" => {
                refuse!("`{}` types are not supported", word.escape_ascii())
            }
            _ => match FloatKind::from_keyword(word) {
                Some(float) => self.pool.ty(TypeKind::Float(float))?,
                None => return Err(self.expected("a type")),
            },
        };
        self.advance(word.len());
        Ok(ty)
    }

    /// Any `addrspace(N)`, `*` and `(parameters)` after a type.
    #[inline(never)]
    fn type_suffixes(&mut self, mut ty: Type) -> Result<Type> {
        loop {
            let before = self.at;
            let address_space = self.address_space()?;
            if self.eat(b'*') {
                self.pointee = Some(ty);
                ty = self.pool.pointer(address_space)?;
            } else if self.at != before {
                if ty != Type::PTR {
                    return Err(self.expected("`*`"));
                }
                ty = self.pool.pointer(address_space)?;
            } else if self.eat(b'(') {
                let (mut params, mut variadic) = (SmallVec::<[Type; 8]>::new(), false);
                while !variadic && self.next_item(b')', params.is_empty())? {
                    variadic = self.eat_ellipsis()?;
                    if !variadic {
                        params.push(self.ty()?);
                    }
                }
                ty = self.pool.ty(TypeKind::Function { result: ty, params: &params, variadic })?;
            } else {
                return Ok(ty);
            }
        }
    }

    /// Takes `...)` if it is next.
    #[inline]
    pub(super) fn eat_ellipsis(&mut self) -> Result<bool> {
        let is_next = self.eat_word("...");
        if is_next {
            self.expect(b')')?;
        }
        Ok(is_next)
    }

    fn count_and_element(&mut self, close: u8) -> Result<(u64, Type)> {
        let count = self.number()?;
        self.expect(b'x')?;
        let element = self.ty()?;
        self.expect(close)?;
        Ok((count, element))
    }

    #[inline(never)]
    fn struct_type(&mut self, packed: bool) -> Result<Type> {
        self.advance(1);
        let mut fields = SmallVec::<[Type; 16]>::new();
        while self.next_item(b'}', fields.is_empty())? {
            fields.push(self.ty()?);
        }
        self.pool.ty(TypeKind::Struct { fields: &fields, packed })
    }

    /// `%name`, whose definition is parsed when it is first needed.
    #[inline(never)]
    fn named_type(&mut self) -> Result<Type> {
        let name = self.ident()?;
        let Some(named) = self.tables.types.get(&name) else {
            bail!("the type `%{name}` is not defined");
        };
        if let Some(&ty) = named.parsed.get() {
            return Ok(ty);
        }
        let outer = (self.at, self.skips_pointees);
        (self.at, self.skips_pointees) = (named.definition, named.has_stars);
        let ty = self.ty()?;
        (self.at, self.skips_pointees) = outer;
        Ok(*named.parsed.get_or_init(|| ty))
    }

    /// The `%name = type ...` at the cursor.
    pub(super) fn type_definition(&mut self) -> Result<()> {
        let name = self.ident()?;
        let named = &self.tables.types[&name];
        (self.at, self.skips_pointees) = (named.definition, named.has_stars);
        let ty = self.ty()?;
        named.parsed.get_or_init(|| ty);
        Ok(())
    }
}

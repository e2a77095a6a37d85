//! Statements that open a block: macros, repetitions and conditions.

use std::borrow::Cow;
use std::sync::Arc;

use faro_mc::SymbolKind;

use crate::cursor::{Cursor, is_name_byte, lowercase};
use crate::source::literal_length;
use crate::{Error, Fault, Parser};

/// The most bytes that the macros and repetitions of one fragment may make.
const MAX_EXPANSION: u64 = 1 << 24;

/// Each use of a macro or of a parameter goes through them all.
const MAX_PARAMETERS: usize = 256;

pub(crate) struct Macro {
    /// Each parameter's name and default.
    parameters: Vec<(Vec<u8>, Vec<u8>)>,
    /// Whether the last parameter takes all the remaining arguments.
    is_variadic: bool,
    body: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Macro,
    Repetition,
    Condition,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Opens(Block),
    Else,
    Closes(Block),
}

/// The part that a statement plays in a block, with its directive in lower case and its arguments.
fn role(statement: &[u8]) -> Option<(Role, String, Cursor<'_>)> {
    let mut cursor = Cursor::new(statement.strip_prefix(b".")?);
    let name = lowercase(cursor.word());
    let role = match &*name {
        _ if matches!(cursor.peek(), Some(b':' | b'=')) => return None,
        "macro" => Role::Opens(Block::Macro),
        "rept" | "rep" | "irp" | "irpc" => Role::Opens(Block::Repetition),
        "else" | "elseif" => Role::Else,
        "endm" | "endmacro" => Role::Closes(Block::Macro),
        "endr" => Role::Closes(Block::Repetition),
        "endif" => Role::Closes(Block::Condition),
        _ if name.starts_with("if") => Role::Opens(Block::Condition),
        _ => return None,
    };
    Some((role, name.into_owned(), cursor))
}

/// The index of the statement that closes a block, or starts its next branch, given what follows its head.
fn block_end(statements: &[&[u8]], block: Block, stops_at_else: bool) -> Option<usize> {
    let mut depth = 0;
    statements.iter().position(|statement| {
        match role(statement).map(|(role, ..)| role) {
            Some(Role::Opens(inner)) if inner == block => depth += 1,
            Some(Role::Closes(inner)) if inner == block => depth -= 1,
            Some(Role::Else) => return stops_at_else && depth == 0,
            _ => {}
        }
        depth < 0
    })
}

/// Takes one argument of a macro. Commas end it, and so do blanks that no operator touches.
fn argument<'a>(cursor: &mut Cursor<'a>) -> &'a [u8] {
    let (text, mut index, mut depth) = (cursor.rest(), 0, 0u32);
    let is_operator = |byte: Option<&u8>| byte.is_some_and(|byte| b"+-*/<>&|^=".contains(byte));
    while let Some(&byte) = text.get(index) {
        match byte {
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth = depth.saturating_sub(1),
            b'"' => index += literal_length(&text[index..]).unwrap_or(1) - 1,
            b',' if depth == 0 => break,
            b' ' | b'\t' if depth == 0 => {
                let after = text[index..].trim_ascii_start();
                if !is_operator(text[..index].last()) && !is_operator(after.first()) {
                    break;
                }
                index = text.len() - after.len() - 1;
            }
            _ => {}
        }
        index += 1;
    }
    let taken = cursor.take(index);
    cursor.eat(b',');
    taken.strip_prefix(b"\"").and_then(|inner| inner.strip_suffix(b"\"")).unwrap_or(taken)
}

impl Parser<'_, '_> {
    pub(crate) fn block(&mut self, mut statements: &[&[u8]]) -> Result<(), Error> {
        while let [head, rest @ ..] = statements {
            let at_head = |fault: Fault| Error::new(fault, head);
            statements = rest;
            match role(head) {
                Some((Role::Opens(block), name, cursor)) => {
                    let end = block_end(rest, block, false)
                        .ok_or_else(|| at_head("the block has no end".into()))?;
                    statements = &rest[end + 1..];
                    self.nested(at_head, |parser| match block {
                        Block::Macro => {
                            parser.define_macro(cursor, rest[..end].join(&b'\n')).map_err(at_head)
                        }
                        Block::Repetition => {
                            parser.repeat(head, &name, cursor, &rest[..end].join(&b'\n'))
                        }
                        Block::Condition => parser.choose(head, &rest[..=end]),
                    })?;
                }
                Some(_) => return Err(at_head("no block is open".into())),
                None => self.statement_or_macro(head)?,
            }
        }
        Ok(())
    }

    fn statement_or_macro(&mut self, statement: &[u8]) -> Result<(), Error> {
        let at = |fault: Fault| Error::new(fault, statement);
        let mut cursor = Cursor::new(statement);
        let word = cursor.word();
        if word.eq_ignore_ascii_case(b".purgem") {
            let name = cursor.word();
            self.find_macro(name).ok_or_else(|| at("there is no such macro".into()))?;
            self.state.own.defined.macros.insert(name.to_vec(), None);
            return Ok(());
        }
        let Some(called) = (cursor.peek() != Some(b':')).then(|| self.find_macro(word)).flatten()
        else {
            return self.statement(statement).map_err(at);
        };
        let mut bindings: Vec<_> = called
            .parameters
            .iter()
            .map(|(name, default)| (&**name, Cow::from(&**default)))
            .collect();
        let mut position = 0;
        while cursor.peek().is_some() {
            let mut after = cursor;
            let name = after.word();
            if let Some(index) = bindings
                .iter()
                .position(|(parameter, _)| *parameter == name)
                .filter(|_| after.eat(b'='))
            {
                (position, cursor) = (index, after);
            }
            let takes_rest = called.is_variadic && position + 1 == bindings.len();
            let value = if takes_rest {
                cursor.take_rest().into()
            } else {
                self.macro_argument(&mut cursor).map_err(at)?
            };
            let binding =
                bindings.get_mut(position).ok_or_else(|| at("too many arguments".into()))?;
            if !value.is_empty() {
                binding.1 = value;
            }
            position += 1;
        }
        self.nested(at, |parser| parser.expand(statement, &called.body, &bindings))
    }

    fn find_macro(&mut self, name: &[u8]) -> Option<Arc<Macro>> {
        self.state.find(|all| &all.macros, name).flatten()
    }

    /// Under `.altmacro`, `%expression` passes its value, and `<text>` the text with `!` as an escape.
    fn macro_argument<'c>(&mut self, cursor: &mut Cursor<'c>) -> Result<Cow<'c, [u8]>, Fault> {
        let value = match cursor.rest() {
            [b'%', ..] if self.has_alternate_macros => {
                cursor.take(1);
                self.constant(cursor)?.to_string().into_bytes()
            }
            [b'<', inner @ ..] if self.has_alternate_macros => {
                let (mut text, mut bytes) = (Vec::new(), inner.iter());
                loop {
                    match bytes.next().ok_or("the `<` has no `>`")? {
                        b'>' => break,
                        b'!' => text.extend(bytes.next()),
                        &byte => text.push(byte),
                    }
                }
                *cursor = Cursor::new(bytes.as_slice());
                text
            }
            _ => return Ok(argument(cursor).into()),
        };
        cursor.eat(b',');
        Ok(value.into())
    }

    fn define_macro(&mut self, mut cursor: Cursor, body: Vec<u8>) -> Result<(), Fault> {
        let name = cursor.name()?.into_owned();
        let mut defined = Macro { parameters: Vec::new(), is_variadic: false, body };
        cursor.eat(b',');
        while cursor.peek().is_some() {
            if defined.parameters.len() == MAX_PARAMETERS {
                return Err(format!("a macro may have at most {MAX_PARAMETERS} parameters"));
            }
            let parameter = cursor.name()?.into_owned();
            defined.is_variadic = cursor.eat(b':') && cursor.word() == b"vararg";
            let default =
                if cursor.eat(b'=') { argument(&mut cursor).to_vec() } else { Vec::new() };
            cursor.eat(b',');
            defined.parameters.push((parameter, default));
        }
        self.state.own.defined.macros.insert(name, Some(Arc::new(defined)));
        Ok(())
    }

    fn repeat(
        &mut self,
        head: &[u8],
        directive: &str,
        mut cursor: Cursor,
        body: &[u8],
    ) -> Result<(), Error> {
        if directive.starts_with("rep") {
            let count = self.constant(&mut cursor).and_then(|count| cursor.end().map(|()| count));
            return (0..count.map_err(|fault| Error::new(fault, head))?)
                .try_for_each(|_| self.expand(head, body, &[]));
        }
        let parameter = cursor.word();
        cursor.eat(b',');
        while cursor.peek().is_some() {
            let value = if directive == "irpc" { cursor.take(1) } else { argument(&mut cursor) };
            self.expand(head, body, &[(parameter, value.into())])?;
        }
        Ok(())
    }

    /// Assembles `body` with each `\name` replaced, and under `.altmacro` each `name` and `name&` too.
    fn expand(
        &mut self,
        head: &[u8],
        mut body: &[u8],
        bindings: &[(&[u8], Cow<[u8]>)],
    ) -> Result<(), Error> {
        let at_head = |fault| Error::new(fault, head);
        // Even an empty expansion takes time.
        self.spend(body.len() as u64 + 16).map_err(at_head)?;
        let mut text = Vec::with_capacity(body.len());
        let takes_bare_names = self.has_alternate_macros;
        let may_be_parameter = |&byte: &u8| byte == b'\\' || takes_bare_names && is_name_byte(byte);
        while let Some(start) = body.iter().position(may_be_parameter) {
            text.extend_from_slice(&body[..start]);
            let is_bare = body[start] != b'\\';
            body = &body[start + usize::from(!is_bare)..];
            let length = body.iter().take_while(|&&byte| is_name_byte(byte)).count();
            if let Some((_, value)) = bindings.iter().find(|(name, _)| *name == &body[..length]) {
                self.spend(value.len() as u64).map_err(at_head)?;
                text.extend_from_slice(value);
                body = &body[length..];
                if is_bare {
                    body = body.strip_prefix(b"&").unwrap_or(body);
                }
            } else if is_bare {
                text.extend_from_slice(&body[..length]);
                body = &body[length..];
            } else if let Some(rest) = body.strip_prefix(b"()") {
                body = rest;
            } else if let Some(rest) = body.strip_prefix(b"@") {
                text.extend(self.unique_number(self.state.expansions).to_string().bytes());
                body = rest;
            } else {
                text.push(b'\\');
            }
        }
        text.extend_from_slice(body);
        self.state.expansions += u32::from(role(head).is_none());
        self.run(&text)
    }

    /// `count` in a form that no other fragment has. The module's assembly gets it as it is, and a
    /// function Cantor's pairing with its own number, which is small enough for an immediate.
    pub(crate) fn unique_number(&self, count: u32) -> u64 {
        if self.state.statements == 0 {
            return count.into();
        }
        let sum = u64::from(self.out.number()) + u64::from(count);
        MAX_EXPANSION + sum * (sum + 1) / 2 + u64::from(count)
    }

    /// Counts `bytes` against the limit on what a short text can grow to.
    pub(crate) fn spend(&mut self, bytes: u64) -> Result<(), Fault> {
        self.state.expanded = self.state.expanded.saturating_add(bytes);
        if self.state.expanded > MAX_EXPANSION {
            return Err(format!("the assembly expands to more than {} MiB", MAX_EXPANSION >> 20));
        }
        Ok(())
    }

    /// Assembles the first branch whose condition holds. `rest` ends with the `.endif`.
    fn choose<'s>(&mut self, mut head: &'s [u8], mut rest: &[&'s [u8]]) -> Result<(), Error> {
        while let Some(end) = block_end(rest, Block::Condition, true)
            && let Some((_, directive, mut cursor)) = role(head)
        {
            let at_head = |fault| Error::new(fault, head);
            if self
                .holds(&directive, &mut cursor)
                .and_then(|holds| cursor.end().map(|()| holds))
                .map_err(at_head)?
            {
                return self.block(&rest[..end]);
            }
            (head, rest) = (rest[end], &rest[end + 1..]);
        }
        Ok(())
    }

    fn is_defined(&mut self, name: &[u8]) -> bool {
        let is_begun = |index| {
            self.state.function.is_some_and(|own| index <= own)
                && self.out.symbols().attributes(index).kind == SymbolKind::Function
        };
        self.out.symbols().find(name).is_some_and(is_begun)
            || self.state.find(|all| &all.symbols, name).is_some()
    }

    fn holds(&mut self, directive: &str, cursor: &mut Cursor) -> Result<bool, Fault> {
        Ok(match directive {
            "else" => true,
            "if" | "ifne" | "elseif" => self.constant(cursor)? != 0,
            "ifeq" => self.constant(cursor)? == 0,
            "ifgt" => self.constant(cursor)? > 0,
            "ifge" => self.constant(cursor)? >= 0,
            "iflt" => self.constant(cursor)? < 0,
            "ifle" => self.constant(cursor)? <= 0,
            "ifb" | "ifnb" => cursor.take_rest().is_empty() == (directive == "ifb"),
            "ifc" | "ifnc" => {
                let mut sides =
                    cursor.take_rest().splitn(2, |&byte| byte == b',').map(<[u8]>::trim_ascii);
                (sides.next() == sides.next()) == (directive == "ifc")
            }
            "ifeqs" | "ifnes" => (argument(cursor) == argument(cursor)) == (directive == "ifeqs"),
            "ifdef" | "ifndef" => self.is_defined(&cursor.name()?) == (directive == "ifdef"),
            _ => return Err(format!("the directive `.{directive}` is not supported")),
        })
    }
}

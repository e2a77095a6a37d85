//! The second pass: parses the entities that the skim found, except the bodies of functions.

use std::borrow::Cow;

use faro_ir::metadata::Attachment;
use faro_ir::{
    Attrs, Const, Error, Global, GlobalKind, Header, Interner, Linkage, Md, Module, Name,
    ParamAttrs, Result, TlsModel, Type, TypeKind, UnnamedAddr, Variable, Visibility,
};

use super::cursor::Ident;
use super::skim::{Entity, Kind};
use super::{BodyExtent, Parser, Tables};

/// Fills `module`, and returns where each global's body is.
pub fn read<'s>(
    tables: &mut Tables<'s>,
    entities: &[Entity],
    module: &mut Module<'s>,
) -> Result<Vec<BodyExtent>> {
    let mut bodies = vec![BodyExtent::default(); tables.addresses.len()];
    module.globals.reserve(bodies.len());
    let mut list_of_name = rustc_hash::FxHashMap::default();
    for entity in entities {
        let mut parser = Parser::new(tables, Interner::module(&mut module.pool), entity.start);
        let (position, index) = (parser.position(), module.globals.len());
        let mut group = None;
        let parsed = match entity.kind {
            Kind::Type => parser.type_definition(),
            Kind::AttributeGroup => parser.attribute_group().map(|parsed| group = Some(parsed)),
            // A name that comes again adds to its list.
            Kind::NamedMetadata => parser.named_metadata().map(|(name, nodes)| {
                let lists = &mut module.named_metadata;
                let index = *list_of_name.entry(name.clone()).or_insert(lists.len());
                match lists.get_mut(index) {
                    Some((_, earlier)) => earlier.extend(nodes),
                    None => lists.push((name, nodes)),
                }
            }),
            kind => {
                let address = parser.tables.addresses[index];
                let global = match kind {
                    Kind::Function => parser.function(address, entity.end, &mut bodies[index]),
                    _ => parser.variable_or_alias(address, kind),
                };
                global.map(|global| module.globals.push(global))
            }
        };
        parsed.map_err(|error| error.or_at(position))?;
        if parser.at != entity.end {
            return Err(parser.expected("the next top-level entity"));
        }
        tables.attribute_groups.extend(group);
    }
    check_labelled_functions(tables, module)?;
    Ok(bodies)
}

fn check_labelled_functions(tables: &Tables, module: &Module) -> Result<()> {
    let stray = tables.labels.iter().filter(|(id, _)| !module.global(**id).has_body());
    match stray.flat_map(|(_, labels)| labels.values()).map(|label| label.1).min() {
        Some(position) => Err(Error::new(position, "`blockaddress` needs a function with a body")),
        None => Ok(()),
    }
}

impl<'s> Parser<'_, 's> {
    fn attribute_group(&mut self) -> Result<(u32, Attrs)> {
        self.word();
        self.expect(b'#')?;
        let number = self.number()?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        let attrs = self.attributes()?;
        if self.eat(b'}') { Ok((number, attrs)) } else { Err(self.expected("an attribute")) }
    }

    fn named_metadata(&mut self) -> Result<(Name<'s>, Vec<Md>)> {
        let name = Cow::Borrowed(self.metadata_name());
        b"=!{".iter().try_for_each(|&symbol| self.expect(symbol))?;
        let mut nodes = Vec::new();
        while self.next_item(b'}', nodes.is_empty())? {
            nodes.push(self.node()?);
        }
        Ok((name, nodes))
    }

    /// A global with the words that begin every kind, and whether one of them was `external`.
    fn global_prefix(&mut self, address: Const) -> Result<(Global<'s>, bool)> {
        let kind = GlobalKind::Variable(Variable::default());
        let mut global = Global::new(Name::default(), kind, Type::VOID, address);
        let linkage = self.keyword(Linkage::from_keyword);
        global.linkage = linkage.unwrap_or(Linkage::External);
        global.dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        global.visibility = self.keyword(Visibility::from_keyword).unwrap_or(Visibility::Default);
        let _means_nothing_in_elf = self.eat_word("dllimport") || self.eat_word("dllexport");
        if self.eat_word("thread_local") {
            global.thread_local = Some(TlsModel::GeneralDynamic);
            if self.eat(b'(') {
                let model = self.keyword(TlsModel::from_keyword);
                global.thread_local = Some(model.ok_or_else(|| self.expected("a TLS model"))?);
                self.expect(b')')?;
            }
        }
        global.unnamed_addr = self.keyword(UnnamedAddr::from_keyword);
        Ok((global, matches!(linkage, Some(Linkage::External | Linkage::ExternWeak))))
    }

    fn variable_or_alias(&mut self, address: Const, kind: Kind) -> Result<Global<'s>> {
        let position = self.position();
        let name = self.ident()?.into_name();
        self.expect(b'=')?;
        let (global, is_external) = self.global_prefix(address)?;
        let mut global = Global { name, position, ..global };
        let mut variable = Variable::default();
        self.address_space()?;
        variable.externally_initialized = self.eat_word("externally_initialized");
        variable.is_constant = self.eat_word("constant");
        if !variable.is_constant
            && !["global", "alias", "ifunc"].iter().any(|word| self.eat_word(word))
        {
            return Err(self.expected("`global` or `constant`"));
        }
        global.value_type = self.ty()?;
        if kind != Kind::Variable {
            let target = self.alias_target()?;
            global.kind = if kind == Kind::Alias {
                GlobalKind::Alias(target)
            } else {
                GlobalKind::IFunc(target)
            };
        } else if !is_external {
            variable.initializer = Some(self.constant(global.value_type)?);
        }
        while self.eat(b',') {
            if self.eat_word("code_model") {
                variable.is_large = match &*self.string()? {
                    b"small" => Some(false),
                    b"large" => Some(true),
                    _ => None,
                };
            } else if self.keyword(sanitizer_note).is_none()
                && !self.global_property(&mut global)?
            {
                return Err(self.expected("a property of a global"));
            }
        }
        if kind == Kind::Variable {
            if matches!(self.peek(), b'#' | b'"') {
                variable.attrs = self.attributes()?;
            }
            global.kind = GlobalKind::Variable(variable);
        }
        Ok(global)
    }

    fn alias_target(&mut self) -> Result<Const> {
        self.expect(b',')?;
        match self.peek_word() {
            // An expression is written without its type.
            b"bitcast" | b"getelementptr" | b"addrspacecast" | b"inttoptr" => {
                self.constant(Type::PTR)
            }
            _ => self.typed_constant(),
        }
    }

    /// Reads a property that variables and functions both have, if one is next.
    fn global_property(&mut self, global: &mut Global<'s>) -> Result<bool> {
        let position = self.position();
        if self.eat_word("section") {
            let name = self.string()?;
            global.section = (!name.is_empty()).then(|| name.into());
        } else if self.eat_word("partition") {
            if !self.string()?.is_empty() {
                return Err(Error::unsupported("`partition` is not supported").or_at(position));
            }
        } else if self.eat_word("align") {
            global.align = Some(self.alignment()?);
        } else if self.eat_word("comdat") {
            let mut name = Ident::Name(global.name.clone());
            if self.eat(b'(') {
                name = self.ident_after(b'$')?;
                self.expect(b')')?;
            }
            let undefined = || Error::new(position, format!("the comdat `${name}` is not defined"));
            global.comdat = Some(*self.tables.comdats.get(&name).ok_or_else(undefined)?);
        } else {
            return self.global_attachment(&mut global.attachments);
        }
        Ok(true)
    }

    fn global_attachment(&mut self, attachments: &mut Vec<(Attachment, Md)>) -> Result<bool> {
        if self.peek() != b'!' {
            return Ok(false);
        }
        match Attachment::from_keyword(self.metadata_name()) {
            Some(kind) => attachments.push((kind, self.node()?)),
            None => self.skip_node()?,
        }
        Ok(true)
    }

    /// A `declare`, or a `define` that ends at `end`.
    fn function(
        &mut self,
        address: Const,
        end: usize,
        body: &mut BodyExtent,
    ) -> Result<Global<'s>> {
        let is_definition = self.word() == b"define";
        let mut attachments = Vec::new();
        while self.global_attachment(&mut attachments)? {}
        let mut global = Global { attachments, ..self.global_prefix(address)?.0 };
        let mut header = Header { convention: self.calling_convention()?, ..Header::default() };
        header.result_attrs = self.attributes()?;
        let result = self.ty()?;
        global.position = self.position();
        global.name = self.ident_after(b'@')?.into_name();
        global.value_type = self.parameters(result, &mut header, body)?;
        global.unnamed_addr = self.keyword(UnnamedAddr::from_keyword);
        if self.address_space()? != 0 {
            return Err(global.error("a function must be in address space 0"));
        }
        header.attrs = self.attributes()?;
        global.align = header.attrs.align.take();
        while self.at < end && self.function_property(&mut global, &mut header)? {}
        if is_definition {
            if self.peek() != b'{' {
                return Err(self.expected("`{`"));
            }
            body.attachments = std::mem::take(&mut global.attachments);
            (body.open_brace, body.end) = (self.at, end);
            header.body_size = Some(end.saturating_sub(self.at) as u32);
            self.at = end;
        }
        global.kind = GlobalKind::Function(header);
        Ok(global)
    }

    /// Returns the type of the function.
    fn parameters(
        &mut self,
        result: Type,
        header: &mut Header,
        body: &mut BodyExtent,
    ) -> Result<Type> {
        self.expect(b'(')?;
        let (mut params, mut variadic) = (smallvec::SmallVec::<[Type; 8]>::new(), false);
        let mut attributed = smallvec::SmallVec::<[(u32, Attrs); 8]>::new();
        while !variadic && self.next_item(b')', params.is_empty())? {
            variadic = self.eat_ellipsis()?;
            if !variadic {
                params.push(self.ty()?);
                let attrs = self.attributes()?;
                if attrs != Attrs::default() {
                    attributed.push((params.len() as u32 - 1, attrs));
                }
                let position = self.position();
                let name = (self.peek() == b'%').then(|| self.ident()).transpose()?;
                body.params.push(name.map(|_| position));
            }
        }
        header.param_attrs = ParamAttrs::new(&mut attributed);
        self.pool.ty(TypeKind::Function { result, params: &params, variadic })
    }

    fn function_property(&mut self, global: &mut Global<'s>, header: &mut Header) -> Result<bool> {
        if self.eat_word("personality") {
            header.personality = Some(self.typed_constant()?);
        } else if self.eat_word("prefix") {
            header.prefix = Some(self.typed_constant()?);
        } else if self.eat_word("prologue") {
            header.prologue = Some(self.typed_constant()?);
        } else if self.eat_word("gc") {
            header.has_gc = !self.string()?.is_empty();
        } else {
            return self.global_property(global);
        }
        Ok(true)
    }
}

/// What a sanitizer's pass has already acted on.
fn sanitizer_note(word: &[u8]) -> Option<()> {
    matches!(
        word,
        b"no_sanitize_address"
            | b"no_sanitize_hwaddress"
            | b"sanitize_address_dyninit"
            | b"sanitize_memtag"
    )
    .then_some(())
}

//! The module's block: its tables, comdats and globals.

use std::borrow::Cow;
use std::sync::Arc;

use faro_ir::metadata::Attachment;
use faro_ir::{
    CallingConvention, Comdat, ComdatId, ComdatKind, Const, Constant, Global, GlobalId, GlobalKind,
    Header, Interner, Linkage, Module, Name, Pool, Position, Result, TlsModel, UnnamedAddr, Value,
    Variable, Visibility, bail, ensure, refuse,
};

use super::codes::module as code;
use super::constants::{Constants, ValueEntry};
use super::metadata::{File, Index, Nodes};
use super::producer::Producer;
use super::stream::{
    BlockInfo, Entry, Extent, Fields, Stream, alignment, bytes, damaged, entry, optional_entry,
};
use super::{Bitcode, Container, Tables, attributes, block, types};
use crate::with_caveat;

impl<'s> Bitcode<'s> {
    /// Reads the top-level entities of `source` into `module`.
    pub fn read(source: &'s [u8], module: &mut Module<'s>) -> Result<Bitcode<'s>> {
        let blocks = Stream::top_level(source)?;
        let container = Container { source, ..Container::default() };
        ensure!(
            blocks.iter().any(|extent| extent.kind == block::MODULE),
            "the bitcode is damaged: it has no module"
        );
        let producer = Producer::read(&container, &blocks)?;
        let (file, tables) = ModuleReader::read(container, &blocks, &producer, module)
            .map_err(|error| with_caveat(error, producer.caveat()))?;
        Ok(Bitcode { file, tables, producer })
    }
}

impl<'s> ModuleReader<'_, 's> {
    fn read(
        container: Container<'s>,
        blocks: &[Extent],
        producer: &Producer,
        module: &mut Module<'s>,
    ) -> Result<(Arc<File<'s>>, Tables)> {
        let mut modules = blocks.iter().filter(|extent| extent.kind == block::MODULE);
        let (Some(&extent), None) = (modules.next(), modules.next()) else {
            refuse!("bitcode with several modules is not supported");
        };
        let source = container.source;
        if producer.is_before(18) && has_old_integer_layout(container.enter(extent))? {
            module.pool = Pool::with_max_integer_align(8);
        }
        let mut names: &[u8] = &[];
        if let Some(&strings) = blocks.iter().find(|extent| extent.kind == block::STRINGS) {
            let mut stream = container.enter(strings);
            stream.next_record(&mut Vec::new())?;
            names = stream.blob;
        }
        let mut reader = ModuleReader {
            module,
            container,
            names,
            tables: Tables::default(),
            parts: Parts::default(),
        };
        let no_info = BlockInfo::default();
        let (mut stream, mut operands) = (Stream::new(source, &no_info, extent), Vec::new());
        while let Some(entry) = stream.next(&mut operands)? {
            match entry {
                Entry::Record(code) => reader.record(code, &operands)?,
                Entry::Block(extent) => reader.block(extent, &mut operands)?,
            }
        }
        reader.link_globals()?;
        if producer.is_before(15) {
            reader.find_block_addresses()?;
        }
        reader.finish()
    }
}

/// Whether the module has a data layout that leaves `i128` aligned like `i64`, as all did before
/// LLVM 18. The optimiser has worked offsets out by that rule, so the types must follow it too.
fn has_old_integer_layout(mut module: Stream) -> Result<bool> {
    let mut operands = Vec::new();
    while let Some(code) = module.next_record(&mut operands)? {
        if code == code::DATA_LAYOUT {
            let layout = bytes(&operands);
            return Ok(!layout.split(|&byte| byte == b'-').any(|part| part.starts_with(b"i128:")));
        }
    }
    Ok(false)
}

struct ModuleReader<'a, 's> {
    module: &'a mut Module<'s>,
    container: Container<'s>,
    /// The string table.
    names: &'s [u8],
    tables: Tables,
    parts: Parts,
}

/// What is needed only until the module is complete.
#[derive(Default)]
struct Parts {
    groups: Vec<attributes::Group>,
    sections: Vec<Arc<[u8]>>,
    /// For each global, its constants as numbers from 1: what it is, then its prefix and prologue.
    /// A function "is" its personality.
    links: Vec<[u64; 3]>,
    bodies: Vec<Extent>,
    metadata: Option<Extent>,
}

impl<'s> ModuleReader<'_, 's> {
    fn block(&mut self, extent: Extent, operands: &mut Vec<u64>) -> Result<()> {
        let (tables, pool) = (&mut self.tables, &mut Interner::module(&mut self.module.pool));
        let stream = self.container.enter(extent);
        match extent.kind {
            block::INFO => self.container.info = BlockInfo::read(self.container.source, extent)?,
            block::TYPES => tables.types = types::read(stream, pool)?,
            block::ATTRIBUTE_GROUPS => {
                self.parts.groups = attributes::read_groups(stream, pool, &tables.types)?
            }
            block::ATTRIBUTE_LISTS => {
                tables.attribute_lists = attributes::read_lists(stream, &self.parts.groups)?
            }
            block::CONSTANTS => {
                Constants { pool, types: &tables.types, outer: &[], values: &mut tables.values }
                    .read(stream, operands)?;
            }
            block::BUNDLE_TAGS => tables.bundle_tags.extent = Some(extent),
            block::ATTACHMENT_KINDS => tables.attachment_kinds.extent = Some(extent),
            block::METADATA => self.parts.metadata = Some(extent),
            block::FUNCTION => self.parts.bodies.push(extent),
            _ => {}
        }
        Ok(())
    }

    fn record(&mut self, code: u64, operands: &[u64]) -> Result<()> {
        let text =
            || Some((String::from_utf8_lossy(&bytes(operands)).into_owned(), Position::NONE));
        let mut fields = Fields(operands);
        match code {
            code::VERSION if fields.next()? != 2 => {
                refuse!("this bitcode is from before LLVM 5; `opt in.bc -o new.bc` will upgrade it")
            }
            code::TRIPLE => self.module.triple = text(),
            code::DATA_LAYOUT => self.module.data_layout = text(),
            code::ASSEMBLY => self.module.asm = bytes(operands),
            code::SECTION_NAME => self.parts.sections.push(bytes(operands).into()),
            code::VARIABLE => self.variable(fields)?,
            code::FUNCTION => self.function(fields)?,
            code::COMDAT => {
                let name = self.name(&mut fields)?;
                let kind =
                    *entry(ComdatKind::ALL, fields.next()?.wrapping_sub(1), "kind of comdat")?;
                self.module.comdats.push(Comdat { name, kind });
            }
            code::ALIAS => self.alias(fields)?,
            code::SOURCE_FILENAME => {
                self.module.source_filename = Some(Cow::Owned(bytes(operands)))
            }
            code::IFUNC => self.ifunc(fields)?,
            _ => {}
        }
        Ok(())
    }

    /// `[offset, size]` in the string table.
    fn name(&self, fields: &mut Fields) -> Result<Name<'s>> {
        let (offset, size) = (fields.next()? as usize, fields.next()? as usize);
        let name = self.names.get(offset..).and_then(|rest| rest.get(..size));
        name.map(Cow::Borrowed).ok_or_else(|| damaged("a name is outside the string table"))
    }

    /// `[name, type]`, then the rest, of which older writers leave out the end.
    fn global<const N: usize>(&self, mut fields: Fields) -> Result<(Global<'s>, [u64; N])> {
        let (name, ty) =
            (self.name(&mut fields)?, *entry(&self.tables.types, fields.next()?, "type")?);
        let global = Global::new(name, GlobalKind::Variable(Variable::default()), ty, Const(0));
        Ok((global, std::array::from_fn(|_| fields.or_zero())))
    }

    fn set_placement(
        &self,
        global: &mut Global<'s>,
        align: u64,
        section: u64,
        comdat: u64,
    ) -> Result<()> {
        global.align = alignment(align)?;
        global.section = optional_entry(&self.parts.sections, section, "section")?.cloned();
        global.comdat = optional_entry(&self.module.comdats, comdat, "comdat")?
            .map(|_| ComdatId(comdat as u32 - 1));
        Ok(())
    }

    fn add(&mut self, mut global: Global<'s>, address_space: u64, links: [u64; 3]) -> Result<()> {
        let entries = &mut self.tables.values.entries;
        if entries.len() != self.module.globals.len() {
            return Err(damaged("a global comes after the constants"));
        }
        let mut pool = Interner::module(&mut self.module.pool);
        let ty = pool.pointer(address_space as u32)?;
        global.address = pool.constant(ty, Constant::Global(GlobalId(entries.len() as u32)));
        entries.push(ValueEntry::Value(Value::Const(global.address), ty));
        self.module.globals.push(global);
        self.parts.links.push(links);
        Ok(())
    }

    fn variable(&mut self, fields: Fields) -> Result<()> {
        const SMALL_CODE_MODEL: u64 = 2;
        const LARGE_CODE_MODEL: u64 = 5;
        #[rustfmt::skip]
        let (mut global, [
            flags, initializer, linkage, align, section, visibility, tls, unnamed_addr,
            externally_initialized, _dll, comdat, attrs, dso_local, _, partition, _sanitizer,
            code_model,
        ]) = self.global(fields)?;
        refuse_partition(partition)?;
        link(&mut global, [linkage, visibility, dso_local, unnamed_addr, tls])?;
        self.set_placement(&mut global, align, section, comdat)?;
        let attrs = optional_entry(&self.tables.attribute_lists, attrs, "list of attributes")?;
        global.kind = GlobalKind::Variable(Variable {
            initializer: None,
            is_constant: flags & 1 != 0,
            externally_initialized: externally_initialized != 0,
            is_large: match code_model {
                SMALL_CODE_MODEL => Some(false),
                LARGE_CODE_MODEL => Some(true),
                _ => None,
            },
            attrs: attrs.map(|list| list.function).unwrap_or_default(),
        });
        self.add(global, flags >> 2, [initializer, 0, 0])
    }

    fn function(&mut self, fields: Fields) -> Result<()> {
        #[rustfmt::skip]
        let (mut global, [
            convention, is_declaration, linkage, attrs, align, section, visibility, gc,
            unnamed_addr, prologue, _dll, comdat, prefix, personality, dso_local, address_space,
            _, partition,
        ]) = self.global(fields)?;
        refuse_partition(partition)?;
        ensure!(address_space == 0, "a function must be in address space 0");
        link(&mut global, [linkage, visibility, dso_local, unnamed_addr, 0])?;
        self.set_placement(&mut global, align, section, comdat)?;
        let none = attributes::List::default();
        let attrs = optional_entry(&self.tables.attribute_lists, attrs, "list of attributes")?
            .unwrap_or(&none);
        global.kind = GlobalKind::Function(Header {
            convention: CallingConvention(convention as u16),
            attrs: attrs.function,
            result_attrs: attrs.result,
            param_attrs: attrs.params.clone(),
            has_gc: gc != 0,
            body_size: (is_declaration == 0).then_some(0),
            ..Header::default()
        });
        self.add(global, 0, [personality, prefix, prologue])
    }

    fn alias(&mut self, fields: Fields) -> Result<()> {
        let (
            mut global,
            [address_space, target, linkage, visibility, _dll, tls, unnamed_addr, dso_local],
        ) = self.global(fields)?;
        link(&mut global, [linkage, visibility, dso_local, unnamed_addr, tls])?;
        global.kind = GlobalKind::Alias(Const(0));
        self.add(global, address_space, [target.saturating_add(1), 0, 0])
    }

    fn ifunc(&mut self, fields: Fields) -> Result<()> {
        let (mut global, [address_space, resolver, linkage, visibility, dso_local]) =
            self.global(fields)?;
        link(&mut global, [linkage, visibility, dso_local, 0, 0])?;
        global.kind = GlobalKind::IFunc(Const(0));
        self.add(global, address_space, [resolver.saturating_add(1), 0, 0])
    }

    /// Gives each global its constants and body.
    fn link_globals(&mut self) -> Result<()> {
        let constant = |link| match optional_entry(&self.tables.values.entries, link, "constant")? {
            None => Ok(None),
            Some(&ValueEntry::Value(Value::Const(constant), _)) => Ok(Some(constant)),
            Some(_) => Err(damaged("a global needs a constant")),
        };
        let mut bodies = self.parts.bodies.iter();
        for (global, &[first, prefix, prologue]) in
            self.module.globals.iter_mut().zip(&self.parts.links)
        {
            let mut body = Extent::default();
            match &mut global.kind {
                GlobalKind::Variable(variable) => variable.initializer = constant(first)?,
                GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
                    *target = constant(first)?.unwrap_or(*target)
                }
                GlobalKind::Function(header) => {
                    (header.personality, header.prefix, header.prologue) =
                        (constant(first)?, constant(prefix)?, constant(prologue)?);
                    if let Some(size) = &mut header.body_size {
                        body = *bodies
                            .next()
                            .ok_or_else(|| damaged("a function's body is missing"))?;
                        *size = ((body.end - body.start) / 8) as u32;
                    }
                }
            }
            self.container.bodies.push(body);
        }
        Ok(())
    }

    /// Before LLVM 15, a body did not list the other functions that take its blocks' addresses.
    fn find_block_addresses(&mut self) -> Result<()> {
        let (labels, count) = (&mut self.tables.values.labels, self.module.globals.len() as u64);
        for user in self.module.definitions() {
            self.container.block_addresses_in(user.0.into(), |function, label| {
                if function < count {
                    labels.push((GlobalId(function as u32), label));
                }
            })?;
        }
        Ok(())
    }

    fn finish(self) -> Result<(Arc<File<'s>>, Tables)> {
        let ModuleReader { module, container, mut tables, parts, .. } = self;
        tables.labels = std::mem::take(&mut tables.values.labels);
        tables.labels.sort_unstable();
        check_labels(module, &tables.labels)?;
        if module.asm.last().is_some_and(|&last| last != b'\n') {
            module.asm.push(b'\n');
        }
        let mut index = parts
            .metadata
            .map(|extent| Index::read(&container, extent))
            .transpose()?
            .unwrap_or_default();
        module.named_metadata = std::mem::take(&mut index.named);
        for &(global, kind, node) in &index.global_attachments {
            let kind = Attachment::from_keyword(
                tables.attachment_kinds.attachment_name(&container, kind)?,
            );
            let global = module
                .globals
                .get_mut(global as usize)
                .ok_or_else(|| damaged("metadata is attached to nothing"))?;
            global.attachments.extend(kind.map(|kind| (kind, node)));
        }
        let file = Arc::new(File::new(container, index, module.scope(), &tables.values.entries));
        module.metadata = Box::new(Nodes(Arc::clone(&file)));
        Ok((file, tables))
    }
}

/// `blockaddress` must name a function with a body.
pub fn check_labels(module: &Module, labels: &[(GlobalId, u32)]) -> Result<()> {
    ensure!(
        labels.iter().all(|label| module.global(label.0).has_body()),
        "`blockaddress` needs a function with a body"
    );
    Ok(())
}

fn link(
    global: &mut Global,
    [linkage, visibility, dso_local, unnamed_addr, tls]: [u64; 5],
) -> Result<()> {
    global.linkage = match linkage {
        0 => Linkage::External,
        2 => Linkage::Appending,
        3 => Linkage::Internal,
        7 => Linkage::ExternWeak,
        8 => Linkage::Common,
        9 => Linkage::Private,
        12 => Linkage::AvailableExternally,
        16 => Linkage::Weak,
        17 => Linkage::WeakOdr,
        18 => Linkage::LinkOnce,
        19 => Linkage::LinkOnceOdr,
        _ => bail!("the bitcode is damaged or too old: there is no linkage {linkage}"),
    };
    global.visibility = *entry(Visibility::ALL, visibility, "visibility")?;
    global.dso_local = dso_local != 0;
    global.unnamed_addr =
        optional_entry(UnnamedAddr::ALL, unnamed_addr, "`unnamed_addr`")?.copied();
    global.thread_local = optional_entry(TlsModel::ALL, tls, "TLS model")?.copied();
    Ok(())
}

/// Takes the length of the partition's name.
fn refuse_partition(length: u64) -> Result<()> {
    if length != 0 {
        faro_ir::refuse!("`partition` is not supported");
    }
    Ok(())
}

//! Finds the records of metadata. A function's own block is searched only when it is first needed.
//!
//! Strings and nodes share one numbering: the module's, and after them those of one function. A
//! handle is that number, with the function's id above it if the number is the function's own.

use std::borrow::Cow;
use std::num::NonZeroU64;
use std::sync::{Arc, OnceLock};

use faro_ir::metadata::{FieldSet, Location, MdValue, MetadataSource, Node};
use faro_ir::{Constant, GlobalId, Md, Name, Result, Scope, Value};

use super::constants::ValueEntry;
use super::stream::{Abbreviation, Extent, Fields, Stream, bytes, damaged, entry, string_lengths};
use super::{Container, block, nodes};

/// `[type, value]`.
pub const VALUE: u64 = 2;
/// The numbers of the values that one debug record describes.
pub const ARGUMENT_LIST: u64 = 46;

/// Where the strings and records of one block are.
#[derive(Default)]
pub struct Index<'s> {
    extent: Extent,
    abbreviations: Vec<Abbreviation>,
    characters: &'s [u8],
    string_ends: Vec<u32>,
    records: Vec<usize>,
    pub named: Vec<(Name<'s>, Vec<Md>)>,
    /// The global, the kind of attachment, and the node.
    pub global_attachments: Vec<(u64, u64, Md)>,
}

fn handle(owner: u64, id: u32) -> Md {
    Md(NonZeroU64::MIN.saturating_add(owner << 32 | u64::from(id)))
}

impl<'s> Index<'s> {
    pub(super) fn read(container: &Container<'s>, extent: Extent) -> Result<Index<'s>> {
        const NAME: u64 = 4;
        const KIND: u64 = 6;
        const NAMED_NODES: u64 = 10;
        const STRINGS: u64 = 35;
        const GLOBAL_ATTACHMENT: u64 = 36;
        const INDEX_OFFSET: u64 = 38;
        let mut index = Index { extent, ..Index::default() };
        let (mut stream, mut operands, mut name) =
            (container.enter(extent), Vec::new(), Vec::new());
        while let Some(code) = stream.next_record(&mut operands)? {
            let mut fields = Fields(&operands);
            match code {
                NAME => name = bytes(&operands),
                KIND => {}
                NAMED_NODES => {
                    let nodes = operands.iter().map(|&id| handle(0, id as u32)).collect();
                    index.named.push((Cow::Owned(std::mem::take(&mut name)), nodes));
                }
                STRINGS => index.read_strings(fields.next()?, fields.next()?, stream.blob)?,
                GLOBAL_ATTACHMENT => {
                    let global = fields.next()?;
                    let pairs = fields.0.as_chunks().0.iter();
                    index
                        .global_attachments
                        .extend(pairs.map(|&[kind, id]| (global, kind, handle(0, id as u32))));
                }
                // A large block lists the distances between its records, so none need be read now.
                INDEX_OFFSET => {
                    let (mut at, offset) =
                        (stream.position(), fields.next()? | fields.next()? << 32);
                    stream.seek(at.saturating_add(offset as usize))?;
                    stream
                        .next_record(&mut operands)?
                        .ok_or_else(|| damaged("an index is missing"))?;
                    index.records.extend(operands.iter().map(|&distance| {
                        at = at.saturating_add(distance as usize);
                        at
                    }));
                }
                _ => index.records.push(stream.record_start),
            }
        }
        index.abbreviations = stream.own.into_owned();
        Ok(index)
    }

    /// The blob is `count` lengths, and from `offset` on the characters.
    fn read_strings(&mut self, count: u64, offset: u64, blob: &'s [u8]) -> Result<()> {
        let malformed = || damaged("the strings of metadata are malformed");
        let (lengths, characters) = blob.split_at_checked(offset as usize).ok_or_else(malformed)?;
        let mut end = 0u32;
        let ends = string_lengths(lengths).take(count as usize).map(|len| {
            end = end.saturating_add(len as u32);
            end
        });
        (self.string_ends, self.characters) = (ends.collect(), characters);
        let is_whole = self.string_ends.len() as u64 == count && end as usize <= characters.len();
        if is_whole { Ok(()) } else { Err(malformed()) }
    }

    #[inline]
    fn string(&self, number: u64) -> Option<&'s [u8]> {
        let end = *self.string_ends.get(number as usize)?;
        let start = (number as usize).checked_sub(1).map_or(0, |before| self.string_ends[before]);
        Some(&self.characters[start as usize..end as usize])
    }

    /// A stream that rests before the record at `number`, which is past the strings.
    #[inline(always)]
    fn record<'a>(&'a self, container: &'a Container<'s>, number: u64) -> Result<Stream<'a, 's>> {
        let mut stream = container.enter(self.extent);
        stream.own = Cow::Borrowed(&self.abbreviations);
        stream.seek(*entry(&self.records, number - self.string_ends.len() as u64, "metadata")?)?;
        Ok(stream)
    }

    fn len(&self) -> usize {
        self.string_ends.len() + self.records.len()
    }
}

/// The input, with all that it takes to decode any node.
pub struct File<'s> {
    pub(super) container: Container<'s>,
    module: Index<'s>,
    /// Indexed by global.
    functions: Vec<OnceLock<Result<Box<Index<'s>>>>>,
    /// What each of the module's values is as an operand of metadata.
    values: Vec<MdValue<'static>>,
}

/// What a number stands for.
pub enum Item<'s> {
    String(&'s [u8]),
    /// A record with this code; its operands are in the caller's buffer.
    Record(u64),
}

impl<'s> File<'s> {
    pub(super) fn new(
        container: Container<'s>,
        module: Index<'s>,
        scope: Scope,
        entries: &[ValueEntry],
    ) -> File<'s> {
        let operand = |value: &ValueEntry| {
            let &ValueEntry::Value(Value::Const(constant), ty) = value else {
                return MdValue::Null;
            };
            match (scope.constant(constant), scope.bits(ty)) {
                (Constant::Int(value) | Constant::Float(value), bits) => {
                    MdValue::int_constant(bits, value as i128)
                }
                (Constant::Global(global), _) => MdValue::Global(global),
                _ => MdValue::Null,
            }
        };
        let functions = container.bodies.iter().map(|_| OnceLock::new()).collect();
        File { container, module, functions, values: entries.iter().map(operand).collect() }
    }

    /// The handle of number `id` as `function` uses it.
    #[inline]
    pub fn handle(&self, function: GlobalId, id: u64) -> Md {
        self.owned_handle(u64::from(function.0) + 1, id)
    }

    #[inline]
    fn owned_handle(&self, owner: u64, id: u64) -> Md {
        handle(if id < self.module.len() as u64 { 0 } else { owner }, id as u32)
    }

    /// The block that holds `node`, and its number there.
    #[inline(always)]
    fn locate(&self, node: Md) -> Result<(&Index<'s>, u64)> {
        let (owner, id) = split(node);
        let Some(function) = owner.checked_sub(1) else { return Ok((&self.module, id)) };
        let index = entry(&self.functions, function, "function")?.get_or_init(|| {
            let extent = self.container.prelude_block(function, block::METADATA)?;
            Index::read(&self.container, extent.ok_or_else(|| damaged("metadata is missing"))?)
                .map(Box::new)
        });
        Ok((index.as_ref().map_err(Clone::clone)?, id.wrapping_sub(self.module.len() as u64)))
    }

    pub fn item(&self, node: Md, operands: &mut Vec<u64>) -> Result<Item<'s>> {
        let (index, number) = self.locate(node)?;
        if let Some(text) = index.string(number) {
            return Ok(Item::String(text));
        }
        let code = index.record(&self.container, number)?.next_record(operands)?;
        code.map(Item::Record).ok_or_else(|| damaged("metadata is missing"))
    }

    /// The string or node in a field of `user` that holds a number plus one, or 0 for `null`.
    #[inline]
    pub fn reference(&self, user: Md, field: u64) -> Result<MdValue<'s>> {
        let Some(id) = field.checked_sub(1) else { return Ok(MdValue::Null) };
        let node = self.owned_handle(split(user).0, id);
        let (index, number) = self.locate(node)?;
        Ok(index.string(number).map_or(MdValue::Node(node), |text| MdValue::String(text.into())))
    }

    /// As [`File::reference`], for a field that may also refer to a constant.
    pub fn operand(&self, user: Md, field: u64, scratch: &mut Vec<u64>) -> Result<MdValue<'s>> {
        let reference = self.reference(user, field)?;
        let MdValue::Node(node) = reference else { return Ok(reference) };
        let (index, number) = self.locate(node)?;
        let mut stream = index.record(&self.container, number)?;
        if stream.peek_code() != Some(VALUE) {
            return Ok(reference);
        }
        stream.next_record(scratch)?;
        let value = scratch.get(1).and_then(|&value| self.values.get(value as usize));
        Ok(value.cloned().unwrap_or(MdValue::Null))
    }
}

/// The owner of a handle, which is 0 for the module, and its number.
fn split(node: Md) -> (u64, u64) {
    let bits = node.0.get() - 1;
    (bits >> 32, bits & 0xffff_ffff)
}

/// The nodes of a bitcode module.
pub struct Nodes<'s>(pub Arc<File<'s>>);

impl MetadataSource for Nodes<'_> {
    fn plain_location(&self, node: Md) -> Option<Location> {
        const LOCATION: u64 = 7;
        let mut operands = Vec::with_capacity(8);
        let item = self.0.item(node, &mut operands).ok()?;
        let (Item::Record(LOCATION), &[_, line, column, scope, call, ..]) = (item, &operands[..])
        else {
            return None;
        };
        let handle = |id| self.0.owned_handle(split(node).0, id);
        Some(Location {
            line: line as u32,
            column: column as u32,
            scope: handle(scope),
            inlined_at: call.checked_sub(1).map(handle),
        })
    }

    fn plain_expression(&self, node: Md, words: &mut Vec<u64>) -> Option<()> {
        let Ok(Item::Record(nodes::EXPRESSION)) = self.0.item(node, words) else { return None };
        // The first operand says whether the node is distinct.
        words.drain(..words.len().min(1));
        Some(())
    }

    fn node(&self, node: Md, wanted: FieldSet) -> Result<Node<'_>> {
        let mut operands = Vec::with_capacity(32);
        match self.0.item(node, &mut operands)? {
            Item::String(text) => Ok(Node::string_node(Cow::Borrowed(text))),
            Item::Record(code) => nodes::decode(&self.0, node, code, &operands, wanted),
        }
    }
}

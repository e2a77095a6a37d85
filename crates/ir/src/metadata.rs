//! Metadata. A reader only notes where each node is, and decodes one when it is asked for.
//!
//! A node is a kind and a list of fields, named as in textual IR whichever format it came from.

use std::borrow::Cow;
use std::num::NonZeroU64;
use std::ops::Range;

use crate::{Error, GlobalId, Inst, Module, Result};

/// A node or string. Only the module's [`MetadataSource`] knows what the number means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Md(pub NonZeroU64);

keywords! {
    /// The attachments that are kept as nodes. Three more are [`Flags`](crate::Flags).
    Attachment {
        /// On a global; an instruction's is its [`DebugLoc`].
        Dbg = "dbg",
        Prof = "prof",
        Range = "range",
        Associated = "associated",
        AbsoluteSymbol = "absolute_symbol",
        Exclude = "exclude",
        FuncSanitize = "func_sanitize",
        KcfiType = "kcfi_type",
        PcSections = "pcsections",
        SectionPrefix = "section_prefix",
    }
}

impl Attachment {
    /// The kind called `name`, if it is kept as a node on an instruction.
    #[inline]
    pub fn of_instruction(name: &[u8]) -> Option<Attachment> {
        match name {
            b"prof" => Some(Attachment::Prof),
            b"range" => Some(Attachment::Range),
            b"kcfi_type" => Some(Attachment::KcfiType),
            b"pcsections" => Some(Attachment::PcSections),
            _ => None,
        }
    }
}

/// The value of a field or an operand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MdValue<'a> {
    /// `null`, or a constant that is none of the below.
    Null,
    /// A number, a boolean, or what a name such as `DW_TAG_member` or `DIFlagPublic` stands for.
    Int(i128),
    /// An integer constant such as `i32 -1`, sign-extended from its width of at most 128 bits.
    Constant {
        bits: u32,
        value: i128,
    },
    Global(GlobalId),
    String(Cow<'a, [u8]>),
    Node(Md),
}

impl MdValue<'_> {
    /// The integer constant with the lowest `bits` of `value`, which are from 1 to 128.
    pub fn int_constant(bits: u32, value: i128) -> Self {
        MdValue::Constant { bits, value: value << (128 - bits) >> (128 - bits) }
    }

    /// The number, if this is one of either kind.
    pub fn as_int(&self) -> Option<i128> {
        match *self {
            MdValue::Int(value) | MdValue::Constant { value, .. } => Some(value),
            _ => None,
        }
    }

    /// The content, if this is a string.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        match self {
            MdValue::String(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// The node, if this is one.
    pub fn as_node(&self) -> Option<Md> {
        match *self {
            MdValue::Node(node) => Some(node),
            _ => None,
        }
    }
}

keywords! {
    /// What a node is.
    Kind {
        Tuple = "",
        /// A `metadata !"text"` argument, whose one operand is the text.
        String = "string",
        /// Also stands for any kind that is newer than faro.
        Generic = "GenericDINode",
        AssignId = "DIAssignID",
        BasicType = "DIBasicType",
        CommonBlock = "DICommonBlock",
        CompileUnit = "DICompileUnit",
        CompositeType = "DICompositeType",
        DerivedType = "DIDerivedType",
        Enumerator = "DIEnumerator",
        Expression = "DIExpression",
        File = "DIFile",
        FixedPointType = "DIFixedPointType",
        GenericSubrange = "DIGenericSubrange",
        GlobalVariable = "DIGlobalVariable",
        GlobalVariableExpression = "DIGlobalVariableExpression",
        ImportedEntity = "DIImportedEntity",
        Label = "DILabel",
        LexicalBlock = "DILexicalBlock",
        LexicalBlockFile = "DILexicalBlockFile",
        LocalVariable = "DILocalVariable",
        Location = "DILocation",
        Macro = "DIMacro",
        MacroFile = "DIMacroFile",
        Module = "DIModule",
        Namespace = "DINamespace",
        ObjCProperty = "DIObjCProperty",
        StringType = "DIStringType",
        Subprogram = "DISubprogram",
        Subrange = "DISubrange",
        SubrangeType = "DISubrangeType",
        SubroutineType = "DISubroutineType",
        TemplateTypeParameter = "DITemplateTypeParameter",
        TemplateValueParameter = "DITemplateValueParameter",
    }
}

/// A decoded node.
#[derive(Clone, Debug)]
pub struct Node<'a> {
    pub kind: Kind,
    pub distinct: bool,
    /// The operands of a tuple or a `DIExpression` have empty names.
    pub fields: Vec<(&'a [u8], MdValue<'a>)>,
}

impl Default for Node<'_> {
    /// The empty tuple.
    fn default() -> Self {
        Node { kind: Kind::Tuple, distinct: false, fields: Vec::new() }
    }
}

impl<'a> Node<'a> {
    /// The node for a lone string.
    pub fn string_node(text: Cow<'a, [u8]>) -> Node<'a> {
        let fields = vec![(&b""[..], MdValue::String(text))];
        Node { kind: Kind::String, distinct: false, fields }
    }

    /// For a decoder: counts the last field off those `wanted`, and says whether none is `missing`.
    #[inline]
    pub fn ends_search(&self, wanted: &[&str], missing: &mut usize) -> bool {
        let is_last =
            |name: &&str| self.fields.last().is_some_and(|last| last.0 == name.as_bytes());
        wanted.iter().any(is_last) && {
            *missing -= 1;
            *missing == 0
        }
    }

    /// The values of all fields, in order.
    pub fn operands(&self) -> impl ExactSizeIterator<Item = &MdValue<'a>> {
        self.fields.iter().map(|field| &field.1)
    }

    /// The field called `name`.
    #[inline]
    pub fn get(&self, name: &str) -> Option<&MdValue<'a>> {
        self.fields.iter().find(|field| field.0 == name.as_bytes()).map(|field| &field.1)
    }

    /// A field that is a number; 0 if it is absent.
    #[inline]
    pub fn int(&self, name: &str) -> i128 {
        self.get(name).and_then(MdValue::as_int).unwrap_or(0)
    }

    /// A field that is a string; empty if it is absent.
    #[inline]
    pub fn string(&self, name: &str) -> &[u8] {
        self.get(name).and_then(MdValue::as_bytes).unwrap_or_default()
    }

    /// A field that is a node.
    #[inline]
    pub fn node(&self, name: &str) -> Option<Md> {
        self.get(name).and_then(MdValue::as_node)
    }
}

/// Decodes the nodes of one input, on any thread.
pub trait MetadataSource: Send + Sync {
    /// Decodes a node. This is where a malformed one is found.
    /// Unless `wanted` is empty, the fields that it does not name may be left out.
    fn node(&self, node: Md, wanted: &[&str]) -> Result<Node<'_>>;

    /// Decodes a `DILocation` that is written the usual way, without building its fields. Most
    /// instructions have one of their own. After `None`, the node is decoded like any other.
    fn plain_location(&self, _node: Md) -> Option<Location> {
        None
    }
}

pub(crate) struct NoMetadata;

impl MetadataSource for NoMetadata {
    fn node(&self, _: Md, _: &[&str]) -> Result<Node<'_>> {
        bail!("the module has no metadata")
    }
}

/// A place in the program's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub line: u32,
    pub column: u32,
    pub scope: Md,
    /// The `DILocation` of the call that the scope was inlined into.
    pub inlined_at: Option<Md>,
}

/// An instruction's `!dbg`, which [`Module::location`] resolves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DebugLoc {
    /// A `DILocation`, as text has it.
    Node(Md),
    /// The fields themselves, as bitcode has them.
    Decoded(Location),
}

keywords! {
    /// What a debug record says. `#dbg_assign` declares its address if it has one, or else gives its value.
    RecordKind {
        Value = "dbg_value",
        Declare = "dbg_declare",
        Label = "dbg_label",
    }
}

/// A `#dbg_*` record, or a call of the `llvm.dbg.*` intrinsic that older IR has in its place.
#[derive(Clone, Debug)]
pub struct DebugRecord {
    pub kind: RecordKind,
    pub before: Inst,
    /// The `DILocalVariable` or `DILabel`.
    pub variable: Md,
    /// The `DIExpression`; a label has none.
    pub expression: Option<Md>,
    pub location: DebugLoc,
    /// A range of [`Body::debug_operands`](crate::Body). These need not dominate the record.
    pub operands: Range<u32>,
    /// If the operand is one field of a promoted `alloca`, its bits within what `expression` describes.
    pub field: Option<Range<u32>>,
}

impl Module<'_> {
    /// Decodes a node. Nothing is cached.
    pub fn node(&self, node: Md) -> Result<Node<'_>> {
        self.partial_node(node, &[])
    }

    /// Decodes as much of a node as it takes to find the fields `wanted`.
    pub fn partial_node(&self, node: Md, wanted: &[&str]) -> Result<Node<'_>> {
        self.metadata.node(node, wanted).map_err(Error::or_invalid)
    }

    /// The text of a `metadata !"text"` argument, or the first operand of `!{!"text"}`.
    pub fn metadata_string(&self, node: Md) -> Option<Cow<'_, [u8]>> {
        match self.node(node).ok()?.fields.into_iter().next()? {
            (_, MdValue::String(text)) => Some(text),
            _ => None,
        }
    }

    /// The line, column and scope of a `!dbg`.
    pub fn location(&self, location: DebugLoc) -> Result<Location> {
        let node = match location {
            DebugLoc::Node(node) => match self.metadata.plain_location(node) {
                Some(location) => return Ok(location),
                None => self.node(node)?,
            },
            DebugLoc::Decoded(location) => return Ok(location),
        };
        let (Kind::Location, Some(scope)) = (node.kind, node.node("scope")) else {
            let message = "a debug location must be a `DILocation` with a scope";
            return Err(Error::unplaced(message).or_invalid());
        };
        let (line, column) = (node.int("line") as u32, node.int("column") as u32);
        Ok(Location { line, column, scope, inlined_at: node.node("inlinedAt") })
    }
}

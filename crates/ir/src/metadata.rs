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
        /// Links a store to the `#dbg_assign` records of its assignment.
        AssignId = "DIAssignID",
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
            b"DIAssignID" => Some(Attachment::AssignId),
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

keywords! {
    /// The name of a field. Those that faro does not know are dropped.
    Field {
        /// Of a tuple or a `DIExpression`.
        Operand = "",
        Align = "align",
        Allocated = "allocated",
        Annotations = "annotations",
        Apinotes = "apinotes",
        Arg = "arg",
        Associated = "associated",
        AtomGroup = "atomGroup",
        AtomRank = "atomRank",
        Attributes = "attributes",
        BaseType = "baseType",
        Bias = "bias",
        Cc = "cc",
        Checksum = "checksum",
        Checksumkind = "checksumkind",
        Column = "column",
        ConfigMacros = "configMacros",
        ContainingType = "containingType",
        Count = "count",
        DataLocation = "dataLocation",
        DebugInfoForProfiling = "debugInfoForProfiling",
        Declaration = "declaration",
        Defaulted = "defaulted",
        Directory = "directory",
        Discriminator = "discriminator",
        DwoId = "dwoId",
        Elements = "elements",
        EmissionKind = "emissionKind",
        Encoding = "encoding",
        Entity = "entity",
        Enums = "enums",
        ExportSymbols = "exportSymbols",
        Expr = "expr",
        ExtraData = "extraData",
        File = "file",
        Filename = "filename",
        Flags = "flags",
        Getter = "getter",
        Globals = "globals",
        Identifier = "identifier",
        Imports = "imports",
        IncludePath = "includePath",
        InlinedAt = "inlinedAt",
        IsDecl = "isDecl",
        IsDefinition = "isDefinition",
        IsImplicitCode = "isImplicitCode",
        IsLocal = "isLocal",
        IsOptimized = "isOptimized",
        IsUnsigned = "isUnsigned",
        KeyInstructions = "keyInstructions",
        Kind = "kind",
        Language = "language",
        Line = "line",
        LinkageName = "linkageName",
        LowerBound = "lowerBound",
        Macros = "macros",
        Name = "name",
        NameTableKind = "nameTableKind",
        Nodes = "nodes",
        Offset = "offset",
        Producer = "producer",
        RangesBaseAddress = "rangesBaseAddress",
        Rank = "rank",
        RetainedNodes = "retainedNodes",
        RetainedTypes = "retainedTypes",
        RuntimeLang = "runtimeLang",
        RuntimeVersion = "runtimeVersion",
        Scope = "scope",
        ScopeLine = "scopeLine",
        Sdk = "sdk",
        Setter = "setter",
        Size = "size",
        Source = "source",
        SourceLanguageName = "sourceLanguageName",
        SpFlags = "spFlags",
        SplitDebugFilename = "splitDebugFilename",
        SplitDebugInlining = "splitDebugInlining",
        Stride = "stride",
        StringLength = "stringLength",
        StringLengthExpression = "stringLengthExpression",
        StringLocationExpression = "stringLocationExpression",
        Sysroot = "sysroot",
        Tag = "tag",
        TargetFuncName = "targetFuncName",
        TemplateParams = "templateParams",
        ThisAdjustment = "thisAdjustment",
        ThrownTypes = "thrownTypes",
        Type = "type",
        Types = "types",
        Unit = "unit",
        UpperBound = "upperBound",
        Value = "value",
        Var = "var",
        VirtualIndex = "virtualIndex",
        VtableHolder = "vtableHolder",
    }
}

/// A set of [`Field`]s.
#[derive(Clone, Copy, Debug, Default)]
pub struct FieldSet(u128);

const _: () = assert!(Field::ALL.len() < u128::BITS as usize);

impl FieldSet {
    /// No node has all of these.
    pub const ALL: FieldSet = FieldSet(u128::MAX);

    #[inline]
    pub const fn of(mut fields: &[Field]) -> FieldSet {
        let mut bits = 0;
        while let [field, rest @ ..] = fields {
            bits |= 1 << *field as u32;
            fields = rest;
        }
        FieldSet(bits)
    }
}

/// A decoded node.
#[derive(Clone, Debug)]
pub struct Node<'a> {
    pub kind: Kind,
    pub distinct: bool,
    /// Most fields that are asked for are absent, which this tells without a search.
    present: FieldSet,
    fields: Vec<(Field, MdValue<'a>)>,
}

impl Default for Node<'_> {
    /// The empty tuple.
    fn default() -> Self {
        Node::with_capacity(Kind::Tuple, 0)
    }
}

impl<'a> Node<'a> {
    /// A node that has no fields yet.
    #[inline]
    pub fn with_capacity(kind: Kind, fields: usize) -> Node<'a> {
        let fields = Vec::with_capacity(fields);
        Node { kind, distinct: false, present: FieldSet::default(), fields }
    }

    /// The node for a lone string.
    pub fn string_node(text: Cow<'a, [u8]>) -> Node<'a> {
        let mut node = Node::with_capacity(Kind::String, 1);
        node.push(Field::Operand, MdValue::String(text));
        node
    }

    #[inline]
    pub fn push(&mut self, field: Field, value: MdValue<'a>) {
        self.present.0 |= FieldSet::of(&[field]).0;
        self.fields.push((field, value));
    }

    /// Gives a field a number, unless it is present.
    pub fn push_default(&mut self, field: Field, number: i128) {
        if !self.has(field) {
            self.push(field, MdValue::Int(number));
        }
    }

    #[inline]
    pub fn has(&self, field: Field) -> bool {
        self.has_all(FieldSet::of(&[field]))
    }

    #[inline]
    pub fn has_all(&self, fields: FieldSet) -> bool {
        self.present.0 & fields.0 == fields.0
    }

    /// In the order of the input.
    pub fn fields(&self) -> &[(Field, MdValue<'a>)] {
        &self.fields
    }

    /// The values of all fields, in order.
    pub fn operands(&self) -> impl ExactSizeIterator<Item = &MdValue<'a>> {
        self.fields.iter().map(|field| &field.1)
    }

    #[inline]
    pub fn get(&self, field: Field) -> Option<&MdValue<'a>> {
        if !self.has(field) {
            return None;
        }
        self.fields.iter().find(|entry| entry.0 == field).map(|entry| &entry.1)
    }

    /// A field that is a number; 0 if it is absent.
    #[inline]
    pub fn int(&self, field: Field) -> i128 {
        self.get(field).and_then(MdValue::as_int).unwrap_or(0)
    }

    /// A field that is a string; empty if it is absent.
    #[inline]
    pub fn string(&self, field: Field) -> &[u8] {
        self.get(field).and_then(MdValue::as_bytes).unwrap_or_default()
    }

    /// A field that is a node.
    #[inline]
    pub fn node(&self, field: Field) -> Option<Md> {
        self.get(field).and_then(MdValue::as_node)
    }
}

/// Decodes the nodes of one input, on any thread.
pub trait MetadataSource: Send + Sync {
    /// Decodes a node, and may stop once it has the fields `wanted`. This is where a malformed one
    /// is found.
    fn node(&self, node: Md, wanted: FieldSet) -> Result<Node<'_>>;

    /// Decodes a `DILocation` that is written the usual way, without building its fields. Most
    /// instructions have one of their own. After `None`, the node is decoded like any other.
    fn plain_location(&self, _node: Md) -> Option<Location> {
        None
    }

    /// Likewise appends the operators and operands of a `DIExpression`, which each debug record has.
    fn plain_expression(&self, _node: Md, _words: &mut Vec<u64>) -> Option<()> {
        None
    }
}

pub(crate) struct NoMetadata;

impl MetadataSource for NoMetadata {
    fn node(&self, _: Md, _: FieldSet) -> Result<Node<'_>> {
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
    /// What a debug record says.
    RecordKind {
        Value = "dbg_value",
        /// A value, with an [`Assignment`].
        Assign = "dbg_assign",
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
    pub assignment: Option<Assignment>,
}

/// What a `#dbg_assign` says beside its value: where the source's assignment goes in memory.
#[derive(Clone, Copy, Debug)]
pub struct Assignment {
    /// The stores that carry it out have this [`Attachment::AssignId`]. There may be none left.
    pub id: Md,
    /// An index into [`Body::debug_operands`](crate::Body); `None` once the memory is gone.
    pub address: Option<u32>,
    /// The `DIExpression` to apply to the address.
    pub address_expression: Md,
}

/// A point at which debug information wants to know where a value is.
#[derive(Clone, Copy, Debug)]
pub struct DebugUse {
    pub before: Inst,
    /// `None` marks only the point.
    pub value: Option<crate::Value>,
}

impl Module<'_> {
    /// Decodes a node. Nothing is cached.
    pub fn node(&self, node: Md) -> Result<Node<'_>> {
        self.partial_node(node, FieldSet::ALL)
    }

    /// Decodes as much of a node as it takes to find the fields `wanted`.
    pub fn partial_node(&self, node: Md, wanted: FieldSet) -> Result<Node<'_>> {
        self.metadata.node(node, wanted).map_err(Error::or_invalid)
    }

    /// The text of a `metadata !"text"` argument, or the first operand of `!{!"text"}`.
    pub fn metadata_string(&self, node: Md) -> Option<Cow<'_, [u8]>> {
        match self.node(node).ok()?.fields.into_iter().next()? {
            (_, MdValue::String(text)) => Some(text),
            _ => None,
        }
    }

    /// Replaces `words` by the operators and operands of a `DIExpression`.
    #[inline]
    pub fn expression(&self, node: Md, words: &mut Vec<u64>) -> Result<()> {
        words.clear();
        if self.metadata.plain_expression(node, words).is_none() {
            words.clear();
            let node = self.node(node)?;
            words.extend(node.operands().filter_map(MdValue::as_int).map(|word| word as u64));
        }
        Ok(())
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
        let (Kind::Location, Some(scope)) = (node.kind, node.node(Field::Scope)) else {
            let message = "a debug location must be a `DILocation` with a scope";
            return Err(Error::unplaced(message).or_invalid());
        };
        let (line, column) = (node.int(Field::Line) as u32, node.int(Field::Column) as u32);
        Ok(Location { line, column, scope, inlined_at: node.node(Field::InlinedAt) })
    }
}

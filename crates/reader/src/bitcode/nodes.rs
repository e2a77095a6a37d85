//! The records of metadata nodes, decoded to the fields that textual IR names.

use faro_ir::metadata::{Field, FieldSet, Kind, MdValue, Node};
use faro_ir::{Md, Result};

use super::metadata::File;
use super::stream::signed;

pub const EXPRESSION: u64 = 29;

/// How one operand of a record holds a field.
#[derive(Clone, Copy)]
enum Slot {
    Number(Field),
    Signed(Field),
    /// A number that newer writers store as a constant.
    Extent(Field),
    /// Refers to a string or a node.
    Ref(Field),
    RefOrConstant(Field),
    Skipped,
}

/// The kind of the record with this code, and its operands after the one that says `distinct`.
#[rustfmt::skip]
fn layout(code: u64) -> Option<(Kind, &'static [Slot])> {
    use Field as F;
    use Slot::{Extent, Number, Ref, RefOrConstant, Signed, Skipped};
    Some(match code {
        7 => (Kind::Location, &[Number(F::Line), Number(F::Column), Skipped, Ref(F::InlinedAt),
            Number(F::IsImplicitCode), Number(F::AtomGroup), Number(F::AtomRank)]),
        12 => (Kind::Generic, &[Number(F::Tag)]),
        13 => (Kind::Subrange, &[RefOrConstant(F::Count), RefOrConstant(F::LowerBound),
            RefOrConstant(F::UpperBound), RefOrConstant(F::Stride)]),
        14 => (Kind::Enumerator, &[Skipped, Ref(F::Name)]),
        15 => (Kind::BasicType, &[Number(F::Tag), Ref(F::Name), Extent(F::Size), Number(F::Align),
            Number(F::Encoding), Number(F::Flags)]),
        16 => (Kind::File, &[Ref(F::Filename), Ref(F::Directory), Number(F::Checksumkind),
            Ref(F::Checksum), Ref(F::Source)]),
        17 => (Kind::DerivedType, &[Number(F::Tag), Ref(F::Name), Ref(F::File), Number(F::Line),
            Ref(F::Scope), Ref(F::BaseType), Extent(F::Size), Number(F::Align), Extent(F::Offset),
            Number(F::Flags), RefOrConstant(F::ExtraData), Skipped, Ref(F::Annotations)]),
        18 => (Kind::CompositeType, &[Number(F::Tag), Ref(F::Name), Ref(F::File), Number(F::Line),
            Ref(F::Scope), Ref(F::BaseType), Extent(F::Size), Number(F::Align), Extent(F::Offset),
            Number(F::Flags), Ref(F::Elements), Number(F::RuntimeLang), Ref(F::VtableHolder),
            Ref(F::TemplateParams), Ref(F::Identifier), Ref(F::Discriminator),
            RefOrConstant(F::DataLocation), RefOrConstant(F::Associated),
            RefOrConstant(F::Allocated), RefOrConstant(F::Rank), Ref(F::Annotations)]),
        19 => (Kind::SubroutineType, &[Number(F::Flags), Ref(F::Types), Number(F::Cc)]),
        20 => (Kind::CompileUnit, &[Number(F::Language), Ref(F::File), Ref(F::Producer),
            Number(F::IsOptimized), Ref(F::Flags), Number(F::RuntimeVersion),
            Ref(F::SplitDebugFilename), Number(F::EmissionKind), Ref(F::Enums),
            Ref(F::RetainedTypes), Skipped, Ref(F::Globals), Ref(F::Imports), Number(F::DwoId),
            Ref(F::Macros), Number(F::SplitDebugInlining), Number(F::DebugInfoForProfiling),
            Number(F::NameTableKind), Number(F::RangesBaseAddress), Ref(F::Sysroot), Ref(F::Sdk)]),
        21 => (Kind::Subprogram, &[Ref(F::Scope), Ref(F::Name), Ref(F::LinkageName), Ref(F::File),
            Number(F::Line), Ref(F::Type), Number(F::ScopeLine), Ref(F::ContainingType),
            Number(F::SpFlags), Number(F::VirtualIndex), Number(F::Flags), Ref(F::Unit),
            Ref(F::TemplateParams), Ref(F::Declaration), Ref(F::RetainedNodes),
            Signed(F::ThisAdjustment), Ref(F::ThrownTypes), Ref(F::Annotations),
            Ref(F::TargetFuncName), Number(F::KeyInstructions)]),
        22 => (Kind::LexicalBlock, &[Ref(F::Scope), Ref(F::File), Number(F::Line),
            Number(F::Column)]),
        23 => (Kind::LexicalBlockFile, &[Ref(F::Scope), Ref(F::File), Number(F::Discriminator)]),
        24 => (Kind::Namespace, &[Ref(F::Scope), Ref(F::Name)]),
        25 => (Kind::TemplateTypeParameter, &[Ref(F::Name), Ref(F::Type), Number(F::Defaulted)]),
        26 => (Kind::TemplateValueParameter, &[Number(F::Tag), Ref(F::Name), Ref(F::Type),
            Number(F::Defaulted), RefOrConstant(F::Value)]),
        27 => (Kind::GlobalVariable, &[Ref(F::Scope), Ref(F::Name), Ref(F::LinkageName),
            Ref(F::File), Number(F::Line), Ref(F::Type), Number(F::IsLocal),
            Number(F::IsDefinition), Ref(F::Declaration), Ref(F::TemplateParams), Number(F::Align),
            Ref(F::Annotations)]),
        28 => (Kind::LocalVariable, &[Ref(F::Scope), Ref(F::Name), Ref(F::File), Number(F::Line),
            Ref(F::Type), Number(F::Arg), Number(F::Flags), Number(F::Align), Ref(F::Annotations)]),
        30 => (Kind::ObjCProperty, &[Ref(F::Name), Ref(F::File), Number(F::Line), Ref(F::Getter),
            Ref(F::Setter), Number(F::Attributes), Ref(F::Type)]),
        31 => (Kind::ImportedEntity, &[Number(F::Tag), Ref(F::Scope), Ref(F::Entity),
            Number(F::Line), Ref(F::Name), Ref(F::File), Ref(F::Elements)]),
        32 => (Kind::Module, &[Ref(F::File), Ref(F::Scope), Ref(F::Name), Ref(F::ConfigMacros),
            Ref(F::IncludePath), Ref(F::Apinotes), Number(F::Line), Number(F::IsDecl)]),
        33 => (Kind::Macro, &[Number(F::Type), Number(F::Line), Ref(F::Name), Ref(F::Value)]),
        34 => (Kind::MacroFile, &[Number(F::Type), Number(F::Line), Ref(F::File), Ref(F::Nodes)]),
        37 => (Kind::GlobalVariableExpression, &[Ref(F::Var), Ref(F::Expr)]),
        40 => (Kind::Label, &[Ref(F::Scope), Ref(F::Name), Ref(F::File), Number(F::Line),
            Number(F::Column)]),
        41 => (Kind::StringType, &[Number(F::Tag), Ref(F::Name), Ref(F::StringLength),
            Ref(F::StringLengthExpression), Ref(F::StringLocationExpression), Extent(F::Size),
            Number(F::Align), Number(F::Encoding)]),
        44 => (Kind::CommonBlock, &[Ref(F::Scope), Ref(F::Declaration), Ref(F::Name), Ref(F::File),
            Number(F::Line)]),
        45 => (Kind::GenericSubrange, &[RefOrConstant(F::Count), RefOrConstant(F::LowerBound),
            RefOrConstant(F::UpperBound), RefOrConstant(F::Stride)]),
        47 => (Kind::AssignId, &[Skipped]),
        48 => (Kind::SubrangeType, &[Ref(F::Name), Ref(F::File), Number(F::Line), Ref(F::Scope),
            Extent(F::Size), Number(F::Align), Number(F::Flags), Ref(F::BaseType),
            RefOrConstant(F::LowerBound), RefOrConstant(F::UpperBound), RefOrConstant(F::Stride),
            RefOrConstant(F::Bias)]),
        49 => (Kind::FixedPointType, &[Number(F::Tag), Ref(F::Name), Extent(F::Size),
            Number(F::Align), Number(F::Encoding), Number(F::Flags), Number(F::Kind)]),
        _ => return None,
    })
}

/// Decodes the record of `handle`, at least until it has the fields `wanted`.
pub fn decode<'a>(
    file: &'a File,
    handle: Md,
    code: u64,
    operands: &[u64],
    wanted: FieldSet,
) -> Result<Node<'a>> {
    const TUPLE: u64 = 3;
    const DISTINCT_TUPLE: u64 = 5;
    let mut scratch = Vec::new();
    let reference = |field| file.reference(handle, field);
    let mut operand = |field| file.operand(handle, field, &mut scratch);
    let mut node = Node::with_capacity(Kind::Tuple, operands.len() + 1);
    if let TUPLE | DISTINCT_TUPLE = code {
        node.distinct = code == DISTINCT_TUPLE;
        for &field in operands {
            node.push(Field::Operand, operand(field)?);
        }
        return Ok(node);
    }
    let (&header, fields) = operands.split_first().unwrap_or((&0, &[]));
    node.distinct = header & 1 != 0;
    if code == EXPRESSION {
        node.kind = Kind::Expression;
        fields.iter().for_each(|&word| node.push(Field::Operand, MdValue::Int(word.into())));
        return Ok(node);
    }
    // A value or a list of them, where a node should be, reads as an empty one.
    let Some((kind, slots)) = layout(code) else { return Ok(Node::default()) };
    node.kind = kind;
    let sizes_are_constants = header & if kind == Kind::CompositeType { 4 } else { 2 } != 0;
    // Zero is `null` or 0, which says no more than an absent field.
    for (&slot, &word) in slots.iter().zip(fields).filter(|&(_, &word)| word != 0) {
        let (field, value) = match slot {
            Slot::Skipped => continue,
            // The top bit marks a language by its name in DWARF 6.
            Slot::Number(Field::Language) if word >> 63 != 0 => {
                (Field::SourceLanguageName, MdValue::Int((word as u16).into()))
            }
            Slot::Ref(field) => (field, reference(word)?),
            Slot::RefOrConstant(field) if kind != Kind::Subrange => (field, operand(word)?),
            Slot::RefOrConstant(field) => (field, as_number(operand(word)?)),
            Slot::Extent(field) if sizes_are_constants => (field, as_number(operand(word)?)),
            Slot::Number(field) | Slot::Extent(field) => (field, MdValue::Int(word.into())),
            Slot::Signed(field) => (field, MdValue::Int((word as i64).into())),
        };
        node.push(field, value);
        if node.has_all(wanted) {
            return Ok(node);
        }
    }
    let flag = |bit: u64| MdValue::Int((header & bit != 0).into());
    match (kind, fields) {
        // The scope cannot be `null`, so its number is stored as it is.
        (Kind::Location, &[_, _, scope, ..]) => {
            node.push(Field::Scope, reference(scope.wrapping_add(1))?)
        }
        (Kind::Namespace, _) => node.push(Field::ExportSymbols, flag(2)),
        (Kind::Enumerator, &[width, _, ref limbs @ ..]) => {
            let bits = limbs
                .iter()
                .take(2)
                .rfold(0, |bits, &limb| bits << 64 | i128::from(signed(limb) as u64));
            let spare = if header & 2 == 0 { 128 - width.clamp(1, 128) } else { 0 };
            node.push(Field::Value, MdValue::Int(bits << spare >> spare));
            node.push(Field::IsUnsigned, flag(2));
        }
        // Where text leaves these out they are true, so it has to be said that they are false.
        (Kind::GlobalVariable, _) => node.push_default(Field::IsDefinition, 0),
        (Kind::CompileUnit, _) => node.push_default(Field::SplitDebugInlining, 0),
        _ => {}
    }
    Ok(node)
}

fn as_number(value: MdValue) -> MdValue {
    value.as_int().map_or(value, MdValue::Int)
}

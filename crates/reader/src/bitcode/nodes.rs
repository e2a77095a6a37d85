//! The records of metadata nodes, decoded to the fields that textual IR names.

use faro_ir::metadata::{Kind, MdValue, Node};
use faro_ir::{Md, Result};

use super::metadata::File;
use super::stream::signed;

/// The code, kind and fields of each record, after the one that begins with `distinct`.
///
/// A field is a plain number unless it is marked: `*` refers to a string or node, and `?` to a
/// constant as well; `+` is a number that newer writers store as a constant; `-` is signed;
/// `_` is not kept.
#[rustfmt::skip]
const LAYOUTS: &[(u64, Kind, &[&str])] = &[
    (7, Kind::Location, &["line", "column", "_", "*inlinedAt", "isImplicitCode", "atomGroup",
        "atomRank"]),
    (12, Kind::Generic, &["tag"]),
    (13, Kind::Subrange, &["?count", "?lowerBound", "?upperBound", "?stride"]),
    (14, Kind::Enumerator, &["_", "*name"]),
    (15, Kind::BasicType, &["tag", "*name", "+size", "align", "encoding", "flags"]),
    (16, Kind::File, &["*filename", "*directory", "checksumkind", "*checksum", "*source"]),
    (17, Kind::DerivedType, &["tag", "*name", "*file", "line", "*scope", "*baseType", "+size",
        "align", "+offset", "flags", "?extraData", "_", "*annotations"]),
    (18, Kind::CompositeType, &["tag", "*name", "*file", "line", "*scope", "*baseType", "+size",
        "align", "+offset", "flags", "*elements", "runtimeLang", "*vtableHolder",
        "*templateParams", "*identifier", "*discriminator", "?dataLocation", "?associated",
        "?allocated", "?rank", "*annotations"]),
    (19, Kind::SubroutineType, &["flags", "*types", "cc"]),
    (20, Kind::CompileUnit, &["language", "*file", "*producer", "isOptimized", "*flags",
        "runtimeVersion", "*splitDebugFilename", "emissionKind", "*enums", "*retainedTypes", "_",
        "*globals", "*imports", "dwoId", "*macros", "splitDebugInlining", "debugInfoForProfiling",
        "nameTableKind", "rangesBaseAddress", "*sysroot", "*sdk"]),
    (21, Kind::Subprogram, &["*scope", "*name", "*linkageName", "*file", "line", "*type",
        "scopeLine", "*containingType", "spFlags", "virtualIndex", "flags", "*unit",
        "*templateParams", "*declaration", "*retainedNodes", "-thisAdjustment", "*thrownTypes",
        "*annotations", "*targetFuncName", "keyInstructions"]),
    (22, Kind::LexicalBlock, &["*scope", "*file", "line", "column"]),
    (23, Kind::LexicalBlockFile, &["*scope", "*file", "discriminator"]),
    (24, Kind::Namespace, &["*scope", "*name"]),
    (25, Kind::TemplateTypeParameter, &["*name", "*type", "defaulted"]),
    (26, Kind::TemplateValueParameter, &["tag", "*name", "*type", "defaulted", "?value"]),
    (27, Kind::GlobalVariable, &["*scope", "*name", "*linkageName", "*file", "line", "*type",
        "isLocal", "isDefinition", "*declaration", "*templateParams", "align", "*annotations"]),
    (28, Kind::LocalVariable, &["*scope", "*name", "*file", "line", "*type", "arg", "flags", "align",
        "*annotations"]),
    (30, Kind::ObjCProperty, &["*name", "*file", "line", "*getter", "*setter", "attributes",
        "*type"]),
    (31, Kind::ImportedEntity, &["tag", "*scope", "*entity", "line", "*name", "*file", "*elements"]),
    (32, Kind::Module, &["*file", "*scope", "*name", "*configMacros", "*includePath", "*apinotes",
        "line", "isDecl"]),
    (33, Kind::Macro, &["type", "line", "*name", "*value"]),
    (34, Kind::MacroFile, &["type", "line", "*file", "*nodes"]),
    (37, Kind::GlobalVariableExpression, &["*var", "*expr"]),
    (40, Kind::Label, &["*scope", "*name", "*file", "line", "column"]),
    (41, Kind::StringType, &["tag", "*name", "*stringLength", "*stringLengthExpression",
        "*stringLocationExpression", "+size", "align", "encoding"]),
    (44, Kind::CommonBlock, &["*scope", "*declaration", "*name", "*file", "line"]),
    (45, Kind::GenericSubrange, &["?count", "?lowerBound", "?upperBound", "?stride"]),
    (47, Kind::AssignId, &["_"]),
    (48, Kind::SubrangeType, &["*name", "*file", "line", "*scope", "+size", "align", "flags",
        "*baseType", "?lowerBound", "?upperBound", "?stride", "?bias"]),
    (49, Kind::FixedPointType, &["tag", "*name", "+size", "align", "encoding", "flags", "kind"]),
];

/// Decodes the record of `handle`.
pub fn decode<'a>(
    file: &'a File,
    handle: Md,
    code: u64,
    operands: &[u64],
    wanted: &[&str],
) -> Result<Node<'a>> {
    const TUPLE: u64 = 3;
    const DISTINCT_TUPLE: u64 = 5;
    const EXPRESSION: u64 = 29;
    let mut scratch = Vec::new();
    let reference = |field| file.reference(handle, field);
    let mut operand = |field| file.operand(handle, field, &mut scratch);
    let mut node = Node { fields: Vec::with_capacity(operands.len() + 1), ..Node::default() };
    if let TUPLE | DISTINCT_TUPLE = code {
        node.distinct = code == DISTINCT_TUPLE;
        for &field in operands {
            node.fields.push((b"", operand(field)?));
        }
        return Ok(node);
    }
    let (&header, fields) = operands.split_first().unwrap_or((&0, &[]));
    node.distinct = header & 1 != 0;
    if code == EXPRESSION {
        node.kind = Kind::Expression;
        node.fields.extend(fields.iter().map(|&field| (&b""[..], MdValue::Int(field.into()))));
        return Ok(node);
    }
    let Some(&(_, kind, layout)) = LAYOUTS.iter().find(|layout| layout.0 == code) else {
        // A value or a list of them, where a node should be, reads as an empty one.
        return Ok(Node::default());
    };
    node.kind = kind;
    let mut missing = wanted.len();
    let sizes_are_constants = header & if kind == Kind::CompositeType { 4 } else { 2 } != 0;
    for (name, &field) in layout.iter().zip(fields) {
        node.fields.push(match name.as_bytes() {
            b"_" => continue,
            [b'*', name @ ..] => (name, reference(field)?),
            [b'?', name @ ..] if kind != Kind::Subrange => (name, operand(field)?),
            [b'?', name @ ..] => (name, as_number(operand(field)?)),
            [b'+', name @ ..] if sizes_are_constants => (name, as_number(operand(field)?)),
            [b'+', name @ ..] => (name, MdValue::Int(field.into())),
            [b'-', name @ ..] => (name, MdValue::Int((field as i64).into())),
            name => (name, MdValue::Int(field.into())),
        });
        if node.ends_search(wanted, &mut missing) {
            return Ok(node);
        }
    }
    let flag = |bit: u64| MdValue::Int((header & bit != 0).into());
    match (kind, fields) {
        // The scope cannot be `null`, so its number is stored as it is.
        (Kind::Location, &[_, _, scope, ..]) => {
            node.fields.push((b"scope", reference(scope.wrapping_add(1))?))
        }
        (Kind::Namespace, _) => node.fields.push((b"exportSymbols", flag(2))),
        (Kind::Enumerator, &[width, _, ref limbs @ ..]) => {
            let bits = limbs
                .iter()
                .take(2)
                .rfold(0, |bits, &limb| bits << 64 | i128::from(signed(limb) as u64));
            let spare = if header & 2 == 0 { 128 - width.clamp(1, 128) } else { 0 };
            node.fields.push((b"value", MdValue::Int(bits << spare >> spare)));
            node.fields.push((b"isUnsigned", flag(2)));
        }
        _ => {}
    }
    Ok(node)
}

fn as_number(value: MdValue) -> MdValue {
    value.as_int().map_or(value, MdValue::Int)
}

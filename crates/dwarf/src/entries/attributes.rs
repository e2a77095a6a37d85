//! The attributes that a node's fields become.

use faro_ir::metadata::{Kind, MdValue, Node};
use faro_ir::{Md, Result};

use super::{Attributes, Entries, is_definition, number};
use crate::constants::{at, flag, op, subprogram_flag, tag};
use crate::expression::with_operand;
use crate::tree::{Entry, Value};

/// The flags that are attributes as they stand.
const FLAGS: [(i128, u16); 10] = [
    (flag::FORWARD_DECLARATION, at::DECLARATION),
    (flag::ARTIFICIAL, at::ARTIFICIAL),
    (flag::EXPLICIT, at::EXPLICIT),
    (flag::PROTOTYPED, at::PROTOTYPED),
    (flag::VECTOR, at::GNU_VECTOR),
    (flag::LVALUE_REFERENCE, at::REFERENCE),
    (flag::RVALUE_REFERENCE, at::RVALUE_REFERENCE),
    (flag::EXPORT_SYMBOLS, at::EXPORT_SYMBOLS),
    (flag::NO_RETURN, at::NORETURN),
    (flag::ENUM_CLASS, at::ENUM_CLASS),
];

impl<'a> Entries<'a, '_, '_> {
    pub(super) fn attributes(&mut self, md: Md, node: &Node<'a>) -> Result<Attributes> {
        let mut out = Attributes::new();
        out.extend(
            node.fields
                .iter()
                .filter_map(|(name, value)| plain_attribute(node, name, value.as_int()?)),
        );
        // Text and bitcode order the fields differently, and must give the same bytes.
        out.sort_unstable_by_key(|attribute| attribute.0);
        self.references(node, &mut out)?;
        add_flags(node.int("flags"), &mut out);
        match node.kind {
            Kind::Subprogram => self.subprogram(md, node, &mut out),
            Kind::GlobalVariable => {
                out.extend((node.int("isLocal") == 0).then_some((at::EXTERNAL, Value::Present)));
                out.extend(
                    (node.int("isDefinition") == 0).then_some((at::DECLARATION, Value::Present)),
                );
            }
            Kind::DerivedType => self.derived_type(node, &mut out)?,
            Kind::BasicType | Kind::CompositeType | Kind::StringType | Kind::FixedPointType => {
                let has_size = node.int("flags") & flag::FORWARD_DECLARATION == 0
                    && ![tag::UNSPECIFIED_TYPE, tag::VARIANT_PART]
                        .contains(&(node.int("tag") as u16))
                    && (node.int("tag") != tag::ARRAY_TYPE.into()
                        || node.int("flags") & flag::VECTOR != 0);
                out.extend(
                    has_size
                        .then(|| (at::BYTE_SIZE, number(node.int("size").saturating_add(7) / 8))),
                );
            }
            Kind::Enumerator => out.push((at::CONST_VALUE, number(node.int("value")))),
            Kind::TemplateValueParameter => match node.get("value") {
                Some(&MdValue::Constant { bits, value }) => {
                    out.push((at::CONST_VALUE, constant(bits, value)))
                }
                Some(MdValue::String(name)) => {
                    out.push((at::GNU_TEMPLATE_NAME, self.tree.string(name.clone())))
                }
                _ => {}
            },
            _ => {}
        }
        Ok(out)
    }

    /// The attributes for the fields that are strings or nodes.
    fn references(&mut self, node: &Node<'a>, out: &mut Attributes) -> Result<()> {
        for (field, name) in [("name", at::NAME), ("linkageName", at::LINKAGE_NAME)] {
            if let Some(MdValue::String(text)) =
                node.get(field).filter(|text| text.as_bytes() != Some(b""))
            {
                out.push((name, self.tree.string(text.clone())));
            }
        }
        if let Some(file) =
            node.node("file").filter(|_| node.int("line") != 0 && node.kind != Kind::LexicalBlock)
        {
            out.push((at::DECL_FILE, self.file(file)?));
        }
        let base = if node.int("tag") == tag::FRIEND.into() { at::FRIEND } else { at::TYPE };
        let fields = [
            (if node.kind == Kind::Subprogram { "" } else { "type" }, at::TYPE),
            ("baseType", base),
            ("declaration", at::SPECIFICATION),
            ("containingType", at::CONTAINING_TYPE),
            ("vtableHolder", at::CONTAINING_TYPE),
            ("entity", at::IMPORT),
            ("count", at::COUNT),
            ("upperBound", at::UPPER_BOUND),
        ];
        fields.into_iter().try_for_each(|(field, name)| self.refer(node.node(field), name, out))
    }

    /// Adds the attribute `name` for the entry of `target`, if there is one.
    pub(super) fn refer(
        &mut self,
        target: Option<Md>,
        name: u16,
        out: &mut Attributes,
    ) -> Result<()> {
        let entry = target.map(|target| self.entry(target)).transpose()?;
        out.extend(
            entry.filter(|&entry| entry != Entry::UNIT).map(|entry| (name, Value::Entry(entry))),
        );
        Ok(())
    }

    fn subprogram(&mut self, md: Md, node: &Node, out: &mut Attributes) {
        const INLINED: u64 = 1;
        let flags = node.int("spFlags");
        let marks = [
            (flags & subprogram_flag::LOCAL == 0 && node.int("isLocal") == 0, at::EXTERNAL),
            (
                !is_definition(node) && node.int("flags") & flag::FORWARD_DECLARATION == 0,
                at::DECLARATION,
            ),
            (flags & subprogram_flag::MAIN != 0, at::MAIN_SUBPROGRAM),
            (flags & subprogram_flag::DELETED != 0, at::DELETED),
        ];
        out.extend(marks.into_iter().filter(|mark| mark.0).map(|mark| (mark.1, Value::Present)));
        out.extend(self.inlined.contains(&md).then_some((at::INLINE, Value::Unsigned(INLINED))));
        if flags & subprogram_flag::VIRTUALITY != 0 {
            let mut slot = Vec::new();
            with_operand(&mut slot, op::CONSTU, node.int("virtualIndex") as u64);
            out.push((at::VIRTUALITY, number(flags & subprogram_flag::VIRTUALITY)));
            out.push((at::VTABLE_ELEM_LOCATION, self.tree.expression(slot)));
        }
    }

    fn derived_type(&mut self, node: &Node, out: &mut Attributes) -> Result<()> {
        let (flags, offset) = (node.int("flags"), node.int("offset"));
        match node.int("tag") as u16 {
            tag::PTR_TO_MEMBER_TYPE => {
                self.refer(node.node("extraData"), at::CONTAINING_TYPE, out)?
            }
            _ if flags & flag::STATIC_MEMBER != 0 => {
                out.extend([(at::EXTERNAL, Value::Present), (at::DECLARATION, Value::Present)]);
                if let Some(&MdValue::Constant { bits, value }) = node.get("extraData") {
                    out.push((at::CONST_VALUE, constant(bits, value)));
                }
            }
            tag::MEMBER if flags & flag::BIT_FIELD != 0 => {
                out.extend([
                    (at::BIT_SIZE, number(node.int("size"))),
                    (at::DATA_BIT_OFFSET, number(offset)),
                ]);
            }
            // The distance to a virtual base is in the vtable, `offset` bytes before its address.
            tag::INHERITANCE if flags & flag::VIRTUAL != 0 => {
                let mut distance = vec![op::DUP, op::DEREF];
                with_operand(&mut distance, op::CONSTU, offset as u64);
                distance.extend([op::MINUS, op::DEREF, op::PLUS]);
                out.extend([
                    (at::DATA_MEMBER_LOCATION, self.tree.expression(distance)),
                    (at::VIRTUALITY, Value::Unsigned(1)),
                ]);
            }
            tag::MEMBER | tag::INHERITANCE => {
                out.push((at::DATA_MEMBER_LOCATION, number(offset / 8)))
            }
            _ => {}
        }
        Ok(())
    }
}

fn add_flags(flags: i128, out: &mut Attributes) {
    const BY_REFERENCE: u64 = 4;
    const BY_VALUE: u64 = 5;
    out.extend(
        FLAGS.into_iter().filter(|row| flags & row.0 != 0).map(|row| (row.1, Value::Present)),
    );
    // LLVM counts from private to public, and DWARF the other way.
    if flags & flag::ACCESS != 0 {
        out.push((at::ACCESSIBILITY, number(4 - (flags & flag::ACCESS))));
    }
    if flags & (flag::PASS_BY_VALUE | flag::PASS_BY_REFERENCE) != 0 {
        let convention = if flags & flag::PASS_BY_VALUE != 0 { BY_VALUE } else { BY_REFERENCE };
        out.push((at::CALLING_CONVENTION, Value::Unsigned(convention)));
    }
}

/// A debugger cuts the number to the size of its type, so only `true` needs care.
fn constant(bits: u32, value: i128) -> Value {
    number(if bits == 1 { value & 1 } else { value })
}

/// The attribute for a field that is a number, whichever node has it.
fn plain_attribute(node: &Node, name: &[u8], value: i128) -> Option<(u16, Value)> {
    match (name, value) {
        (b"count", 0..) => Some((at::COUNT, number(value))),
        (b"lowerBound", _) => Some((at::LOWER_BOUND, number(value))),
        (b"upperBound", _) => Some((at::UPPER_BOUND, number(value))),
        (b"stride", _) => Some((at::BYTE_STRIDE, number(value))),
        (_, 0) => None,
        (b"line", _) if node.kind != Kind::LexicalBlock => Some((at::DECL_LINE, number(value))),
        (b"align", _) => Some((at::ALIGNMENT, number(value / 8))),
        (b"encoding", _) => Some((at::ENCODING, number(value))),
        (b"cc", _) => Some((at::CALLING_CONVENTION, number(value))),
        (b"exportSymbols", _) => Some((at::EXPORT_SYMBOLS, Value::Present)),
        _ => None,
    }
}

//! The attributes that a node's fields become.

use faro_ir::metadata::{Field, FieldSet, Kind, MdValue, Node};
use faro_ir::{Md, Result};
use gimli::{self as dw, DwAt, DwTag};

use super::{Attributes, Entries, flags, is_definition, tag_of};
use crate::expression::{self, with_operand};
use crate::tree::Value;

/// The flags that are attributes as they stand.
const FLAGS: [(i128, DwAt); 10] = [
    (flags::FORWARD_DECLARATION, dw::DW_AT_declaration),
    (flags::ARTIFICIAL, dw::DW_AT_artificial),
    (flags::EXPLICIT, dw::DW_AT_explicit),
    (flags::PROTOTYPED, dw::DW_AT_prototyped),
    (flags::VECTOR, dw::DW_AT_GNU_vector),
    (flags::LVALUE_REFERENCE, dw::DW_AT_reference),
    (flags::RVALUE_REFERENCE, dw::DW_AT_rvalue_reference),
    (flags::EXPORT_SYMBOLS, dw::DW_AT_export_symbols),
    (flags::NO_RETURN, dw::DW_AT_noreturn),
    (flags::ENUM_CLASS, dw::DW_AT_enum_class),
];

/// How a field becomes an attribute.
#[derive(Clone, Copy)]
enum Conversion {
    /// Left out if it is 0.
    Number,
    BitsToBytes,
    String,
    Reference,
    /// A number, or else a variable or an expression that gives one at run time.
    Dynamic,
}

/// For the fields that mean the same in every kind of node.
fn plain_attribute(field: Field) -> Option<(DwAt, Conversion)> {
    Some(match field {
        Field::Name => (dw::DW_AT_name, Conversion::String),
        Field::LinkageName => (dw::DW_AT_linkage_name, Conversion::String),
        Field::Line => (dw::DW_AT_decl_line, Conversion::Number),
        Field::Encoding => (dw::DW_AT_encoding, Conversion::Number),
        Field::Cc => (dw::DW_AT_calling_convention, Conversion::Number),
        Field::Align => (dw::DW_AT_alignment, Conversion::BitsToBytes),
        Field::Type | Field::BaseType => (dw::DW_AT_type, Conversion::Reference),
        Field::Declaration => (dw::DW_AT_specification, Conversion::Reference),
        Field::ContainingType | Field::VtableHolder => {
            (dw::DW_AT_containing_type, Conversion::Reference)
        }
        Field::Entity => (dw::DW_AT_import, Conversion::Reference),
        Field::Count => (dw::DW_AT_count, Conversion::Dynamic),
        Field::LowerBound => (dw::DW_AT_lower_bound, Conversion::Dynamic),
        Field::UpperBound => (dw::DW_AT_upper_bound, Conversion::Dynamic),
        Field::Stride => (dw::DW_AT_byte_stride, Conversion::Dynamic),
        Field::Bias => (dw::DW_AT_GNU_bias, Conversion::Dynamic),
        Field::DataLocation | Field::StringLocationExpression => {
            (dw::DW_AT_data_location, Conversion::Dynamic)
        }
        Field::Associated => (dw::DW_AT_associated, Conversion::Dynamic),
        Field::Allocated => (dw::DW_AT_allocated, Conversion::Dynamic),
        Field::Rank => (dw::DW_AT_rank, Conversion::Dynamic),
        Field::StringLength | Field::StringLengthExpression => {
            (dw::DW_AT_string_length, Conversion::Dynamic)
        }
        _ => return None,
    })
}

impl<'m> Entries<'m, '_, '_, '_> {
    pub(super) fn attributes(
        &mut self,
        unit: u32,
        md: Md,
        node: &Node<'m>,
        out: &mut Attributes,
    ) -> Result<()> {
        let tag = tag_of(node).unwrap_or(dw::DW_TAG_null);
        let plain = node
            .fields()
            .iter()
            .filter_map(|(field, value)| Some((plain_attribute(*field)?, value)));
        let mut plain: smallvec::SmallVec<[_; 8]> = plain.collect();
        // Text and bitcode order the fields differently, and must give the same bytes.
        plain.sort_unstable_by_key(|((name, _), _)| name.0);
        for ((mut name, conversion), value) in plain {
            match (name, tag) {
                // A subprogram's is its signature, of which it takes only the result.
                (dw::DW_AT_type, dw::DW_TAG_subprogram) => continue,
                (dw::DW_AT_type, dw::DW_TAG_friend) => name = dw::DW_AT_friend,
                _ => {}
            }
            out.extend(self.convert(unit, name, conversion, value)?.map(|value| (name, value)));
        }
        if let Some(file) = node.node(Field::File)
            && node.int(Field::Line) != 0
        {
            out.push((dw::DW_AT_decl_file, self.file(unit, file)?));
        }
        let bits = node.int(Field::Flags);
        if bits != 0 {
            add_flags(bits, out);
        }
        let mut mark = |holds: bool, name| out.extend(holds.then_some((name, Value::Present)));
        match node.kind {
            Kind::Subprogram => self.subprogram(md, node, out),
            Kind::GlobalVariable => {
                mark(node.int(Field::IsLocal) == 0, dw::DW_AT_external);
                mark(node.int(Field::IsDefinition) == 0, dw::DW_AT_declaration);
            }
            Kind::Namespace => mark(node.int(Field::ExportSymbols) != 0, dw::DW_AT_export_symbols),
            Kind::DerivedType => self.derived_type(unit, tag, node, out)?,
            Kind::BasicType | Kind::CompositeType | Kind::StringType | Kind::FixedPointType => {
                let has_size = match tag {
                    dw::DW_TAG_unspecified_type | dw::DW_TAG_variant_part => false,
                    dw::DW_TAG_array_type => bits & flags::VECTOR != 0,
                    dw::DW_TAG_string_type => node.int(Field::Size) != 0,
                    _ => bits & flags::FORWARD_DECLARATION == 0,
                };
                if has_size {
                    let bytes = self.integer(node.int(Field::Size).saturating_add(7) / 8);
                    out.push((dw::DW_AT_byte_size, bytes));
                }
            }
            Kind::Enumerator => {
                out.push((dw::DW_AT_const_value, self.integer(node.int(Field::Value))))
            }
            Kind::TemplateValueParameter => match node.get(Field::Value) {
                Some(&MdValue::Constant { bits, value }) => {
                    out.push((dw::DW_AT_const_value, self.constant(bits, value)))
                }
                Some(MdValue::String(name)) => {
                    out.push((dw::DW_AT_GNU_template_name, self.tree.string(name.clone())))
                }
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    fn convert(
        &mut self,
        unit: u32,
        name: DwAt,
        conversion: Conversion,
        value: &MdValue<'m>,
    ) -> Result<Option<Value>> {
        Ok(match (conversion, value, value.as_int()) {
            (Conversion::String, MdValue::String(text), _) if !text.is_empty() => {
                Some(self.tree.string(text.clone()))
            }
            (Conversion::Number, _, Some(number @ 1..)) => Some(self.integer(number)),
            (Conversion::BitsToBytes, _, Some(bits @ 1..)) => Some(self.integer(bits / 8)),
            (Conversion::Reference, &MdValue::Node(target), _) => self.reference(unit, target)?,
            // A count of -1 says that it is not known.
            (Conversion::Dynamic, _, Some(..0)) if name == dw::DW_AT_count => None,
            (Conversion::Dynamic, _, Some(number)) => Some(self.integer(number)),
            (Conversion::Dynamic, &MdValue::Node(source), _) => self.dynamic(unit, source)?,
            _ => None,
        })
    }

    fn dynamic(&mut self, unit: u32, source: Md) -> Result<Option<Value>> {
        let kind = self.module.partial_node(source, FieldSet::default())?.kind;
        if kind != Kind::Expression {
            let entry = self.entry(unit, source)?;
            if kind == Kind::LocalVariable {
                self.bounds.push(entry);
            }
            return self.reference(unit, source);
        }
        let mut words = Vec::new();
        self.module.expression(source, &mut words)?;
        Ok(expression::operations(&words).map(|bytes| self.tree.expression(&bytes)))
    }

    /// `None` if the node has no entry.
    fn reference(&mut self, unit: u32, target: Md) -> Result<Option<Value>> {
        let entry = self.entry(unit, target)?;
        let is_written = !self.is_root(entry) && self.tree.tag(entry) != dw::DW_TAG_lexical_block;
        Ok(is_written.then_some(Value::Entry(entry)))
    }

    /// Adds the attribute `name` for the entry of `target`, if there is one.
    pub(super) fn refer(
        &mut self,
        unit: u32,
        target: Option<Md>,
        name: DwAt,
        out: &mut Attributes,
    ) -> Result<()> {
        if let Some(target) = target {
            out.extend(self.reference(unit, target)?.map(|value| (name, value)));
        }
        Ok(())
    }

    /// A debugger cuts a number of up to 64 bits to the size of its type, so only `true` needs care.
    fn constant(&mut self, bits: u32, value: i128) -> Value {
        self.integer(if bits == 1 { value & 1 } else { value })
    }

    fn subprogram(&mut self, md: Md, node: &Node, out: &mut Attributes) {
        let bits = node.int(Field::SpFlags);
        let is_local = bits & flags::subprogram::LOCAL != 0 || node.int(Field::IsLocal) != 0;
        let is_marked_already = node.int(Field::Flags) & flags::FORWARD_DECLARATION != 0;
        let marks = [
            (!is_local, dw::DW_AT_external),
            (!is_definition(node) && !is_marked_already, dw::DW_AT_declaration),
            (bits & flags::subprogram::MAIN != 0, dw::DW_AT_main_subprogram),
            (bits & flags::subprogram::DELETED != 0, dw::DW_AT_deleted),
        ];
        out.extend(marks.into_iter().filter(|mark| mark.0).map(|mark| (mark.1, Value::Present)));
        if self.inlined.contains(&md) {
            out.push((dw::DW_AT_inline, Value::number(dw::DW_INL_inlined.0)));
        }
        if bits & flags::subprogram::VIRTUALITY != 0 {
            let mut slot = Vec::new();
            with_operand(&mut slot, dw::DW_OP_constu, node.int(Field::VirtualIndex) as u64);
            out.push((dw::DW_AT_virtuality, self.integer(bits & flags::subprogram::VIRTUALITY)));
            out.push((dw::DW_AT_vtable_elem_location, self.tree.expression(&slot)));
        }
    }

    fn derived_type(
        &mut self,
        unit: u32,
        tag: DwTag,
        node: &Node,
        out: &mut Attributes,
    ) -> Result<()> {
        let bits = node.int(Field::Flags);
        let offset = node.int(Field::Offset);
        match tag {
            dw::DW_TAG_ptr_to_member_type => {
                self.refer(unit, node.node(Field::ExtraData), dw::DW_AT_containing_type, out)?
            }
            _ if bits & flags::STATIC_MEMBER != 0 => {
                out.extend(
                    [dw::DW_AT_external, dw::DW_AT_declaration].map(|name| (name, Value::Present)),
                );
                if let Some(&MdValue::Constant { bits, value }) = node.get(Field::ExtraData) {
                    out.push((dw::DW_AT_const_value, self.constant(bits, value)));
                }
            }
            dw::DW_TAG_member if bits & flags::BIT_FIELD != 0 => {
                out.push((dw::DW_AT_bit_size, self.integer(node.int(Field::Size))));
                out.push((dw::DW_AT_data_bit_offset, self.integer(offset)));
            }
            // The distance to a virtual base is in the vtable, `offset` bytes before its address.
            dw::DW_TAG_inheritance if bits & flags::VIRTUAL != 0 => {
                let mut distance = vec![dw::DW_OP_dup.0, dw::DW_OP_deref.0];
                with_operand(&mut distance, dw::DW_OP_constu, offset as u64);
                distance.extend([dw::DW_OP_minus.0, dw::DW_OP_deref.0, dw::DW_OP_plus.0]);
                out.push((dw::DW_AT_data_member_location, self.tree.expression(&distance)));
                out.push((dw::DW_AT_virtuality, Value::number(dw::DW_VIRTUALITY_virtual.0)));
            }
            dw::DW_TAG_member | dw::DW_TAG_inheritance => {
                out.push((dw::DW_AT_data_member_location, self.integer(offset / 8)))
            }
            _ => {}
        }
        Ok(())
    }
}

fn add_flags(bits: i128, out: &mut Attributes) {
    out.extend(FLAGS.iter().filter(|row| bits & row.0 != 0).map(|row| (row.1, Value::Present)));
    // LLVM counts from private to public, and DWARF the other way.
    if bits & flags::ACCESS != 0 {
        out.push((dw::DW_AT_accessibility, Value::number(4 - (bits & flags::ACCESS) as u8)));
    }
    if bits & flags::PASS_BY_VALUE != 0 {
        out.push((dw::DW_AT_calling_convention, Value::number(dw::DW_CC_pass_by_value.0)));
    } else if bits & flags::PASS_BY_REFERENCE != 0 {
        out.push((dw::DW_AT_calling_convention, Value::number(dw::DW_CC_pass_by_reference.0)));
    }
    if bits & flags::BIG_ENDIAN != 0 {
        out.push((dw::DW_AT_endianity, Value::number(dw::DW_END_big.0)));
    }
}

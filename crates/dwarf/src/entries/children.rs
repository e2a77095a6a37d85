//! The children of an entry: members, enumerators, parameters and variants.

use faro_ir::metadata::{Field, FieldSet, Kind, MdValue, Node};
use faro_ir::{Md, Result};
use gimli as dw;

use super::{Attributes, Entries, flags, is_definition, tag_of};
use crate::tree::{Entry, Value};

impl<'m> Entries<'m, '_, '_, '_> {
    /// Places the children of `entry`, and adds the attributes that come with them.
    pub(super) fn children(
        &mut self,
        entry: Entry,
        md: Md,
        node: &Node<'m>,
        out: &mut Attributes,
    ) -> Result<()> {
        for parameter in self.list(node.node(Field::TemplateParams))? {
            self.template_parameter(entry, parameter)?;
        }
        match node.kind {
            Kind::CompositeType if self.tree.tag(entry) == dw::DW_TAG_variant_part => {
                self.variants(entry, node, out)?
            }
            Kind::CompositeType => {
                for element in self.list(node.node(Field::Elements))? {
                    self.element(entry, element, self.module.node(element)?);
                }
            }
            Kind::SubroutineType => {
                let types = self.result(entry, node, out)?;
                self.parameters(entry, &types)?;
            }
            Kind::Subprogram => self.subprogram_children(entry, md, node, out)?,
            _ => {}
        }
        Ok(())
    }

    fn subprogram_children(
        &mut self,
        entry: Entry,
        md: Md,
        node: &Node,
        out: &mut Attributes,
    ) -> Result<()> {
        if let Some(signature) = node.node(Field::Type) {
            let types = self.result(entry, &self.module.node(signature)?, out)?;
            // In a definition, variables stand for them.
            if !is_definition(node) {
                self.parameters(entry, &types)?;
            } else if types.operands().skip(1).last().is_some_and(|ty| ty.as_node().is_none()) {
                self.variadic.push(entry);
            }
        }
        let retained = node.node(Field::RetainedNodes);
        if self.inlined.contains(&md) {
            for local in self.list(retained)? {
                self.entry(self.tree.unit(entry), local)?;
            }
        } else {
            self.retained.extend(retained.map(|list| (md, list)));
        }
        Ok(())
    }

    /// Enumerators, bounds and data members may be shared by several types, and are copied into
    /// each. Anything else has one entry, which may exist already.
    fn element(&mut self, parent: Entry, md: Md, node: Node<'m>) -> Option<Entry> {
        let is_part = match tag_of(&node)? {
            dw::DW_TAG_member => node.int(Field::Flags) & flags::STATIC_MEMBER == 0,
            dw::DW_TAG_enumerator
            | dw::DW_TAG_subrange_type
            | dw::DW_TAG_generic_subrange
            | dw::DW_TAG_inheritance
            | dw::DW_TAG_friend => true,
            _ => false,
        };
        // A copy with children of its own could contain itself.
        if is_part && !node.has(Field::Elements) && !node.has(Field::TemplateParams) {
            return self.place(parent, md, node);
        }
        let unit = self.tree.unit(parent);
        self.known_entry(unit, md).or_else(|| {
            let owner = self.owner(unit, &node);
            let entry = self.place(parent, md, node)?;
            self.entries.insert((owner, md), entry);
            Some(entry)
        })
    }

    fn template_parameter(&mut self, parent: Entry, md: Md) -> Result<()> {
        let is_parameter = |node: &Node| {
            matches!(node.kind, Kind::TemplateTypeParameter | Kind::TemplateValueParameter)
                && !node.has(Field::TemplateParams)
        };
        let node = self.module.node(md)?;
        if !is_parameter(&node) {
            return Ok(());
        }
        let is_pack = tag_of(&node) == Some(dw::DW_TAG_GNU_template_parameter_pack);
        let packed = self.list(if is_pack { node.node(Field::Value) } else { None })?;
        let Some(entry) = self.place(parent, md, node) else { return Ok(()) };
        for md in packed {
            let node = self.module.node(md)?;
            if is_parameter(&node) {
                self.place(entry, md, node);
            }
        }
        Ok(())
    }

    /// The alternatives of a Rust `enum`. Each member's extra data is its discriminant.
    fn variants(&mut self, part: Entry, node: &Node, out: &mut Attributes) -> Result<()> {
        if let Some(md) = node.node(Field::Discriminator)
            && let Some(member) = self.element(part, md, self.module.node(md)?)
            && self.tree.tag(member) == dw::DW_TAG_member
        {
            out.push((dw::DW_AT_discr, Value::Entry(member)));
        }
        for md in self.list(node.node(Field::Elements))? {
            let variant = self.tree.add(part, dw::DW_TAG_variant);
            let member = self.module.node(md)?;
            if let Some(&MdValue::Constant { bits, value }) = member.get(Field::ExtraData) {
                let unsigned = value as u64 & u64::MAX >> 64u32.saturating_sub(bits);
                let value = if bits > 64 { self.integer(value) } else { Value::number(unsigned) };
                self.tree.set(variant, &[(dw::DW_AT_discr_value, value)]);
            }
            self.element(variant, md, member);
        }
        Ok(())
    }

    /// Adds the result of a `DISubroutineType`, and returns the list of its types.
    fn result(&mut self, entry: Entry, signature: &Node, out: &mut Attributes) -> Result<Node<'m>> {
        let Some(types) = signature.node(Field::Types) else { return Ok(Node::default()) };
        let types = self.module.node(types)?;
        let result = types.operands().next().and_then(MdValue::as_node);
        self.refer(self.tree.unit(entry), result, dw::DW_AT_type, out)?;
        Ok(types)
    }

    fn parameters(&mut self, entry: Entry, types: &Node) -> Result<()> {
        // Only `this` and what stands next to it are artificial.
        let mut is_artificial = true;
        for ty in types.operands().skip(1) {
            let Some(ty) = ty.as_node() else {
                self.tree.add(entry, dw::DW_TAG_unspecified_parameters);
                continue;
            };
            let parameter = self.tree.add(entry, dw::DW_TAG_formal_parameter);
            let mut attributes = Attributes::new();
            self.refer(self.tree.unit(entry), Some(ty), dw::DW_AT_type, &mut attributes)?;
            if is_artificial {
                let ty = self.module.partial_node(ty, FieldSet::of(&[Field::Flags]))?;
                is_artificial = ty.int(Field::Flags) & flags::ARTIFICIAL != 0;
                attributes.extend(is_artificial.then_some((dw::DW_AT_artificial, Value::Present)));
            }
            self.tree.set(parameter, &attributes);
        }
        Ok(())
    }
}

//! The children of an entry: members, enumerators, parameters and variants.

use faro_ir::metadata::{Kind, MdValue, Node};
use faro_ir::{Md, Result};

use super::{Attributes, Entries, is_definition, tag_of};
use crate::constants::{at, flag, tag};
use crate::tree::{Entry, Value};

impl<'a> Entries<'a, '_, '_> {
    /// Places the children of `entry`, and adds the attributes that come with them.
    pub(super) fn children(
        &mut self,
        entry: Entry,
        node: &Node<'a>,
        out: &mut Attributes,
    ) -> Result<()> {
        for parameter in self.list(node, "templateParams")? {
            self.template_parameter(entry, parameter)?;
        }
        match node.kind {
            Kind::CompositeType if node.int("tag") == tag::VARIANT_PART.into() => {
                self.variants(entry, node, out)
            }
            Kind::CompositeType => self
                .list(node, "elements")?
                .into_iter()
                .try_for_each(|element| self.element(entry, element).map(drop)),
            Kind::SubroutineType => self.signature(entry, node, true, out),
            Kind::Subprogram => {
                if let Some(signature) = node.node("type") {
                    self.signature(
                        entry,
                        &self.module.node(signature)?,
                        !is_definition(node),
                        out,
                    )?;
                }
                self.list(node, "retainedNodes")?
                    .into_iter()
                    .try_for_each(|local| self.entry(local).map(drop))
            }
            _ => Ok(()),
        }
    }

    fn list(&self, node: &Node, field: &str) -> Result<Vec<Md>> {
        let Some(list) = node.node(field) else { return Ok(Vec::new()) };
        Ok(self.module.node(list)?.operands().filter_map(MdValue::as_node).collect())
    }

    /// Enumerators, bounds and data members may be shared by several types, and are copied into
    /// each. Anything else has one entry, which may exist already.
    fn element(&mut self, parent: Entry, md: Md) -> Result<Option<Entry>> {
        let node = self.module.node(md)?;
        let is_copied = match tag_of(&node) {
            Some(tag::MEMBER) => node.int("flags") & flag::STATIC_MEMBER == 0,
            Some(tag::ENUMERATOR | tag::SUBRANGE_TYPE | tag::INHERITANCE | tag::FRIEND) => true,
            _ => false,
        } && node.node("elements").is_none()
            && node.node("templateParams").is_none();
        if !is_copied && let Some(&entry) = self.entries.get(&md) {
            return Ok(Some(entry));
        }
        let entry = self.place(parent, md, node);
        self.entries.extend(entry.filter(|_| !is_copied).map(|entry| (md, entry)));
        Ok(entry)
    }

    fn template_parameter(&mut self, parent: Entry, md: Md) -> Result<()> {
        let is_parameter = |node: &Node| {
            matches!(node.kind, Kind::TemplateTypeParameter | Kind::TemplateValueParameter)
                && node.node("templateParams").is_none()
        };
        let node = self.module.node(md)?;
        let packed = if node.int("tag") == tag::GNU_TEMPLATE_PARAMETER_PACK.into() {
            self.list(&node, "value")?
        } else {
            Vec::new()
        };
        let Some(entry) =
            Some(node).filter(is_parameter).and_then(|node| self.place(parent, md, node))
        else {
            return Ok(());
        };
        for md in packed {
            Some(self.module.node(md)?)
                .filter(is_parameter)
                .and_then(|node| self.place(entry, md, node));
        }
        Ok(())
    }

    /// The alternatives of a Rust `enum`. Each member's extra data is its discriminant.
    fn variants(&mut self, part: Entry, node: &Node, out: &mut Attributes) -> Result<()> {
        if let Some(discriminator) = node.node("discriminator") {
            out.extend(
                self.element(part, discriminator)?.map(|member| (at::DISCR, Value::Entry(member))),
            );
        }
        for member in self.list(node, "elements")? {
            let variant = self.tree.add(part, tag::VARIANT);
            if let Some(&MdValue::Constant { bits, value }) =
                self.module.node(member)?.get("extraData")
            {
                let unsigned = value as u64 & u64::MAX >> 64u32.saturating_sub(bits);
                self.tree.set(variant, &[(at::DISCR_VALUE, Value::Unsigned(unsigned))]);
            }
            self.element(variant, member)?;
        }
        Ok(())
    }

    /// The result of a `DISubroutineType`, and its parameters unless variables stand for them.
    fn signature(
        &mut self,
        entry: Entry,
        signature: &Node,
        lists_parameters: bool,
        out: &mut Attributes,
    ) -> Result<()> {
        let Some(types) = signature.node("types") else { return Ok(()) };
        let types = self.module.node(types)?;
        let mut types = types.operands().map(MdValue::as_node);
        self.refer(types.next().flatten(), at::TYPE, out)?;
        for ty in types.filter(|_| lists_parameters) {
            let Some(ty) = ty else {
                self.tree.add(entry, tag::UNSPECIFIED_PARAMETERS);
                continue;
            };
            let (parameter, mut attributes) =
                (self.tree.add(entry, tag::FORMAL_PARAMETER), Attributes::new());
            self.refer(Some(ty), at::TYPE, &mut attributes)?;
            if self.module.partial_node(ty, &["flags"])?.int("flags") & flag::ARTIFICIAL != 0 {
                attributes.push((at::ARTIFICIAL, Value::Present));
            }
            self.tree.set(parameter, &attributes);
        }
        Ok(())
    }
}

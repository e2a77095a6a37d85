//! Metadata as text: every node that the printed module refers to.

use std::fmt::{self, Display};

use super::{Speller, list, quoted};
use crate::metadata::{DebugLoc, Field, Kind, MdValue, Node};
use crate::{Md, Result};

impl<'a> Speller<'a> {
    /// A reference to a node, which is then printed at the end.
    pub(super) fn node(self, md: Md) -> impl Display + 'a {
        fmt::from_fn(move |f| {
            let known = self.numbers.borrow().nodes.get(&md).copied();
            if let Some(number) = known {
                return write!(f, "!{number}");
            }
            // These two have no number in LLVM's text either.
            if let Ok(node) = self.module.node(md)
                && matches!(node.kind, Kind::Expression | Kind::String)
                && node.operands().all(|operand| operand.as_node().is_none())
            {
                return self.definition(&node).fmt(f);
            }
            let numbers = &mut *self.numbers.borrow_mut();
            numbers.nodes.insert(md, numbers.node_order.len());
            numbers.node_order.push(md);
            write!(f, "!{}", numbers.node_order.len() - 1)
        })
    }

    /// A location, written in place as bitcode has no node for it.
    pub(super) fn location(self, location: DebugLoc) -> impl Display + 'a {
        fmt::from_fn(move |f| match (self.module.location(location), location) {
            (Ok(location), _) => {
                let (line, column, scope) =
                    (location.line, location.column, self.node(location.scope));
                write!(f, "!DILocation(line: {line}, column: {column}, scope: {scope}")?;
                location
                    .inlined_at
                    .map_or(Ok(()), |call| write!(f, ", inlinedAt: {}", self.node(call)))?;
                f.write_str(")")
            }
            (Err(_), DebugLoc::Node(node)) => self.node(node).fmt(f),
            (Err(_), DebugLoc::Decoded(_)) => Ok(()),
        })
    }

    pub(super) fn all_metadata(self) -> Result<String> {
        let mut text = String::from("\n");
        for (name, nodes) in &self.module.named_metadata {
            let nodes = list(nodes.iter().map(|&node| self.node(node)));
            text += &format!("!{} = !{{{nodes}}}\n", name.escape_ascii());
        }
        // Printing a node numbers those that it refers to.
        for number in 0.. {
            let Some(md) = self.numbers.borrow().node_order.get(number).copied() else { break };
            text += &format!("!{number} = {}\n", self.definition(&self.module.node(md)?));
        }
        Ok(text)
    }

    fn definition(self, node: &Node) -> impl Display {
        fmt::from_fn(move |f| {
            if let (Kind::String, Some(text)) = (node.kind, node.operands().next()) {
                return self.field(Field::Operand, text).fmt(f);
            }
            // A field that is zero or `null` says no more than an absent one, unless the default is 1.
            let is_needed = |(name, value): &&(Field, MdValue)| {
                matches!(name, Field::Operand | Field::IsDefinition | Field::SplitDebugInlining)
                    || !matches!(value, MdValue::Null | MdValue::Int(0))
            };
            let mut fields: Vec<_> = node.fields().iter().filter(is_needed).collect();
            fields.sort_by_key(|field| field.0.keyword());
            let fields = list(fields.iter().map(|(name, value)| self.field(*name, value)));
            f.write_str(if node.distinct { "distinct " } else { "" })?;
            match node.kind {
                Kind::Tuple => write!(f, "!{{{fields}}}"),
                kind => write!(f, "!{}({fields})", kind.keyword()),
            }
        })
    }

    fn field(self, field: Field, value: &MdValue) -> impl Display {
        let name = field.keyword();
        fmt::from_fn(move |f| {
            if !name.is_empty() {
                write!(f, "{name}: ")?;
            }
            match *value {
                MdValue::Null => f.write_str("null"),
                MdValue::Int(number) => write!(f, "{number}"),
                MdValue::Constant { bits, value } => write!(f, "i{bits} {value}"),
                MdValue::Global(global) => self.typed(self.module.global(global).address).fmt(f),
                MdValue::String(ref text) => {
                    write!(f, "{}{}", if name.is_empty() { "!" } else { "" }, quoted(text))
                }
                MdValue::Node(node) => self.node(node).fmt(f),
            }
        })
    }
}

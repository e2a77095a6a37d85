//! Draws a DAG in Graphviz's language: a box for each block, and an arrow from each operand to its user.

use std::fmt::{self, Display};

use faro_dag::{Block, Dag, Kind, Op, Sweep, Target, Value};

pub fn draw<'a>(dag: &'a Dag, target: &'a dyn Target, title: &'a str) -> impl Display + 'a {
    fmt::from_fn(move |f| {
        let drawing = Drawing { dag, target, sweep: Sweep::new(dag) };
        writeln!(f, "digraph dag {{")?;
        writeln!(
            f,
            "  graph [label={}, labelloc=t, compound=true, fontname=monospace];",
            quoted(title)
        )?;
        writeln!(
            f,
            "  node [shape=box, style=\"rounded,filled\", fontname=monospace, fontsize=11];"
        )?;
        writeln!(f, "  edge [fontname=monospace, fontsize=9, arrowsize=0.7];")?;
        dag.cfg.order().iter().try_for_each(|&block| drawing.nodes(f, block))?;
        dag.cfg.order().iter().try_for_each(|&block| drawing.arrows(f, block))?;
        writeln!(f, "}}")
    })
}

struct Drawing<'a> {
    dag: &'a Dag,
    target: &'a dyn Target,
    sweep: Sweep,
}

impl Drawing<'_> {
    /// A constant is no node of the picture: its users spell it out.
    fn is_drawn(&self, value: Value) -> bool {
        self.dag.op(value).kind() != Kind::Constant && self.sweep.is_live(self.dag, value)
    }

    fn drawn(&self, block: Block) -> impl Iterator<Item = Value> {
        self.dag.body(block).filter(|&value| self.is_drawn(value))
    }

    fn nodes(&self, f: &mut fmt::Formatter, block: Block) -> fmt::Result {
        writeln!(
            f,
            "  subgraph cluster_{0} {{\n    label=\"b{0}\"; labeljust=l; color=gray60;",
            block.0
        )?;
        for value in self.drawn(block) {
            let colour = match self.dag.op(value) {
                Op::Shuffle(_) => "#ffe9b3",
                op if op.kind().is_root() => "#f6d5d5",
                op if op.kind() == Kind::Pinned => "#dcebd5",
                _ => "#e3ecf7",
            };
            let label = quoted(&self.dag.statement(self.target, value));
            writeln!(f, "    v{} [label={label}, fillcolor=\"{colour}\"];", value.0)?;
        }
        writeln!(f, "  }}")
    }

    fn arrows(&self, f: &mut fmt::Formatter, block: Block) -> fmt::Result {
        let dag = self.dag;
        for value in self.drawn(block) {
            for operand in dag.operands(value).iter().filter(|&&operand| self.is_drawn(operand)) {
                writeln!(f, "  v{} -> v{};", operand.0, value.0)?;
            }
        }
        for edge in dag.edges(block) {
            let is_forward = dag.cfg.position(edge.target) > dag.cfg.position(block);
            let first = self.drawn(edge.target).next().expect("a terminator");
            let head = if edge.target == block {
                String::new()
            } else {
                format!(", lhead=cluster_{}", edge.target.0)
            };
            let from = dag.terminator(block).0;
            writeln!(
                f,
                "  v{from} -> v{} [color=firebrick, penwidth=2, constraint={is_forward}{head}];",
                first.0
            )?;
            for (&argument, &parameter) in
                dag.arguments(edge).iter().zip(dag.parameters(edge.target))
            {
                if self.is_drawn(argument) && self.is_drawn(parameter) {
                    writeln!(
                        f,
                        "  v{} -> v{} [style=dashed, constraint={is_forward}];",
                        argument.0, parameter.0
                    )?;
                }
            }
        }
        Ok(())
    }
}

/// A string in which Graphviz finds no escape and no entity.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}

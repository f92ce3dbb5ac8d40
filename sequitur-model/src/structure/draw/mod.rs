//! An outline as a transition network, in DOT and SVG.

#[cfg(feature = "svg")]
mod svg;

use std::fmt::{self, Display};

use rustc_hash::FxHashMap;

use super::print::{alternatives, is_class, range};
use super::{Count, Outline, Part};
use crate::RuleName;

/// The most nodes and edges that are laid out as SVG.
pub(super) const MAX_DRAWN: usize = 500;

/// A longer label is cut short.
const MAX_LABEL: usize = 48;

#[derive(Clone, Copy, PartialEq)]
enum Look {
    /// Where a rule starts or ends.
    Terminal,
    Tokens,
    Call,
    Loop,
    Fork,
}

impl Look {
    /// Its fill, as RGB.
    fn colour(self) -> u32 {
        match self {
            Self::Terminal => 0xE4_E4_E7,
            Self::Tokens => 0xFF_FF_FF,
            Self::Call => 0xDB_EA_FE,
            Self::Loop => 0xFE_F3_C7,
            Self::Fork => 0x52_52_5B,
        }
    }
}

/// The start rule and each procedure, side by side.
#[derive(Default)]
struct Drawing {
    nodes: Vec<(Look, String)>,
    edges: Vec<(usize, usize, String)>,
    /// The node of each state met in the current procedure, and the states yet to be drawn.
    states: FxHashMap<usize, usize>,
    pending: Vec<usize>,
}

impl Drawing {
    fn new(outline: &Outline) -> Self {
        let mut drawing = Self::default();
        for rule in (0..outline.rules.len()).filter(|&rule| !outline.states[rule]) {
            let name = if rule == 0 { "start".to_owned() } else { RuleName(rule).to_string() };
            let start = drawing.node(Look::Terminal, &name);
            let end = drawing.node(Look::Terminal, if rule == 0 { "end" } else { "return" });
            drawing.states = FxHashMap::from_iter([(rule, start)]);
            drawing.pending.push(rule);
            while let Some(state) = drawing.pending.pop() {
                let first_edge = drawing.edges.len();
                let entry = drawing.parts(&outline.rules[state], end);
                drawing.edges.push((drawing.states[&state], entry, String::new()));
                // Parts are drawn from the last. In reading order, a loop's return edge comes after
                // its others, which is how a layout knows to point that one backwards.
                drawing.edges[first_edge..].reverse();
            }
        }
        drawing
    }

    fn node(&mut self, shape: Look, label: &str) -> usize {
        let cut = label.char_indices().nth(MAX_LABEL);
        self.nodes.push((
            shape,
            cut.map_or_else(|| label.to_owned(), |(end, _)| format!("{}…", &label[..end])),
        ));
        self.nodes.len() - 1
    }

    /// Draws parts that lead on to `next`, and returns the node that enters them.
    fn parts(&mut self, parts: &[Part], next: usize) -> usize {
        parts.chunk_by(Part::are_tokens).rev().fold(next, |next, line| match &line[0] {
            Part::Call(rule) => self.step(Look::Call, &format!("call {}", RuleName(*rule)), next),
            Part::Goto(rule) => self.states.get(rule).copied().unwrap_or_else(|| {
                let node = self.node(Look::Fork, "");
                self.states.insert(*rule, node);
                self.pending.push(*rule);
                node
            }),
            Part::Choice(arms) if !is_class(arms) => {
                let fork = self.node(Look::Fork, "");
                let total: u32 = arms.iter().map(|arm| arm.uses).sum();
                for arm in arms.iter().rev() {
                    let entry = self.parts(&arm.body, next);
                    let share = 100.0 * f64::from(arm.uses) / f64::from(total.max(1));
                    self.edges.push((fork, entry, format!("{share:.0}%")));
                }
                fork
            }
            Part::Interleave(lanes) => {
                let join = self.step(Look::Loop, "all done", next);
                let fork = self.node(Look::Loop, "side by side");
                for lane in lanes.iter().rev() {
                    let entry = self.parts(lane, join);
                    self.edges.push((fork, entry, String::new()));
                }
                fork
            }
            Part::Loop { body, count, turns } => {
                let label = match count {
                    Count::Exactly(turns) => format!("× {turns}"),
                    Count::AtLeast(_) => format!("× {}", range(turns)),
                };
                let test = self.node(Look::Loop, &label);
                self.edges.push((test, next, "done".to_owned()));
                let entry = self.parts(body, test);
                self.edges.push((test, entry, String::new()));
                test
            }
            _ => self.step(Look::Tokens, &alternatives(line), next),
        })
    }

    fn step(&mut self, shape: Look, label: &str, next: usize) -> usize {
        let node = self.node(shape, label);
        self.edges.push((node, next, String::new()));
        node
    }
}

impl Outline {
    /// The transition network in Graphviz's DOT language.
    #[must_use]
    pub fn dot(&self) -> impl Display + use<> {
        let drawing = Drawing::new(self);
        fmt::from_fn(move |out| {
            writeln!(out, "digraph structure {{")?;
            writeln!(out, "  node [fontname=monospace, style=filled];")?;
            for (number, (shape, label)) in drawing.nodes.iter().enumerate() {
                let outline = match shape {
                    Look::Terminal | Look::Loop => "ellipse",
                    Look::Tokens | Look::Call => "box",
                    Look::Fork => "point",
                };
                // Graphviz reads both backslash escapes and HTML entities in a label.
                let label = label.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
                let fill = shape.colour();
                writeln!(
                    out,
                    "  n{number} [shape={outline}, fillcolor=\"#{fill:06x}\", label=\"{label}\"];"
                )?;
            }
            for (from, to, label) in &drawing.edges {
                writeln!(out, "  n{from} -> n{to} [label=\"{label}\"];")?;
            }
            writeln!(out, "}}")
        })
    }
}

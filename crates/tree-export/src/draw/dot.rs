//! The drawing in Graphviz's language.

use super::cards::{cards, heading};
use crate::outline::Outline;
use crate::wording::joined;

/// Nodes with more classes than this leave their counts out.
const MOST_COUNTS: usize = 8;

pub fn dot(outline: &Outline<'_>, depth: usize) -> String {
    let mut text = format!(
        "digraph tree {{\n  graph [rankdir=LR, labelloc=t, fontname=Helvetica, fontsize=12, label={}];\n  \
         node [shape=box, style=\"rounded,filled\", color=gray60, fontname=Helvetica, fontsize=11];\n  \
         edge [color=gray50, fontname=Helvetica, fontsize=11];\n",
        label(&heading(outline, depth, false))
    );
    for (at, mut card) in cards(outline, depth).into_iter().enumerate() {
        let has_counts = card.has_classes && card.bar.len() <= MOST_COUNTS;
        let counts = card.bar.into_iter().filter(|_| has_counts).map(|piece| piece.meaning);
        let lines = [vec![card.title], card.bounds, counts.collect(), card.details].concat();
        let style = if card.folded { ", style=\"rounded,filled,dashed\"" } else { "" };
        text += &format!("  {at} [label={}, fillcolor=\"{}\"{style}];\n", label(&lines), card.fill);
        if let Some(parent) = card.parent {
            card.branch.extend(card.or_missing.then(|| "or missing".to_owned()));
            text += &format!("  {parent} -> {at} [label={}];\n", label(&card.branch));
        }
    }
    text + "}\n"
}

/// Graphviz reads entities and backslash codes even in plain labels.
fn label(lines: &[String]) -> String {
    let escape = |line: &String| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", joined(lines.iter().map(escape), "\\n"))
}

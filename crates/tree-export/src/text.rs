//! The indented tree.

use crate::answer::Answer;
use crate::notes;
use crate::outline::{Item, Outline, Routing};
use crate::parts::{Exemplar, cells_text};
use crate::wording::{Wording, counted, label, rough};

/// Deeper lines state their depth instead, so that a long chain does not print a triangle of blanks.
pub const DEEPEST_INDENT: usize = 32;
const EXEMPLAR_CELLS: usize = 8;

pub fn write(outline: &Outline<'_>, depth: usize) -> String {
    let schema = outline.model.schema();
    let wording = match outline.routing {
        Routing::Nearest => {
            Wording::rounding(schema, outline.down_to(depth).iter().flat_map(|item| &item.when))
        }
        _ => Wording::exact(schema),
    };
    let mut text = [notes::heading(outline, depth), notes::on_trees(outline)].concat().join("\n") + "\n\n";
    let mut rails: Vec<&str> = Vec::new();
    let mut pending = vec![0];
    while let Some(at) = pending.pop() {
        let item = &outline.items[at];
        let (twig, rail) = match item.parent.map(|parent| outline.items[parent].children.end - 1) {
            None => ("", ""),
            Some(last) if at == last => ("└─ ", "   "),
            Some(_) => ("├─ ", "│  "),
        };
        rails.truncate(item.depth);
        let indent =
            if item.depth > DEEPEST_INDENT { format!("(depth {}) ", item.depth) } else { rails.concat() };
        rails.push(rail);
        text += &format!("{indent}{twig}{}", line(outline, at, &wording));
        let unfolded = item.depth < depth && !item.children.is_empty();
        if unfolded {
            pending.extend(item.children.clone().rev());
        } else if item.descendants > 0 {
            text += &format!("  ... {} more below", item.descendants);
        }
        if let Some(exemplar) = exemplar(outline, item) {
            text += &format!("\n{indent}{rail}{}{exemplar}", if unfolded { "│  " } else { "   " });
        }
        text.push('\n');
    }
    text
}

fn line(outline: &Outline<'_>, at: usize, wording: &Wording<'_>) -> String {
    let (model, tree, item) = (outline.model, outline.tree, &outline.items[at]);
    let mut line = match (outline.routing, &item.when[..]) {
        (_, []) if at == 0 => "all rows".to_owned(),
        (Routing::Splits, [only]) => wording.clause(only),
        (Routing::Boxes, when) => format!("{}. {}", outline.ordinal(at), wording.all(when)),
        (_, when) => wording.all(when),
    };
    let rows = counted(outline.rows(item), "row");
    let gains = item.carve_gain.iter().chain(&item.split_gain).map(|&gain| format!(", gain {}", rough(gain)));
    line += &format!("  [#{}, {rows}{}]", item.id, gains.collect::<String>());
    if let Some(answer) = item.answer {
        line +=
            if item.children.is_empty() || outline.routing == Routing::Nearest { " → " } else { " else " };
        let own = Answer::of(model, tree, answer);
        let (headline, lead) = match &own {
            Answer::Class { class, .. } => (label(class).into_owned(), "counts "),
            _ => (own.headline(), ""),
        };
        line += &headline;
        line.extend(own.confidence().map(|confidence| format!(", {confidence}")));
        if answer != item.id {
            line += ", as the root";
        } else if item.children.is_empty() || item.no_branch.is_none() {
            line.extend(own.evidence().map(|evidence| format!(", {lead}{evidence}")));
        }
    }
    line
}

fn exemplar(outline: &Outline<'_>, item: &Item) -> Option<String> {
    let exemplar = Exemplar::of(outline.model, outline.tree, item.answer?)?;
    let cells = exemplar.excerpt(item.when.iter().map(|clause| clause.column), EXEMPLAR_CELLS);
    let more = if cells.len() < exemplar.values.0.len() { ", ..." } else { "" };
    Some(format!("exemplar row {}: {}{more}", exemplar.row, cells_text(cells)))
}

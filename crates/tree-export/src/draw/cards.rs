//! What a drawing says at each node.

use tree_core::tree::Count;

use super::colour;
use crate::decode::Clause;
use crate::outline::{Item, Outline, Routing};
use crate::parts::{Cell, Exemplar, class, confidence};
use crate::value_set::{Interval, Shape};
use crate::wording::{Wording, counted, escaped, number, rough, rounded};

/// Lists break into lines of about this many characters, on a branch and in a card.
const BRANCH_LINE: usize = 24;
const CARD_LINE: usize = 48;
/// Longer lines, and longer lists of lines, are cut short.
const LONGEST_LINE: usize = 120;
const MOST_LINES: usize = 8;
const EXEMPLAR_CELLS: usize = 6;

/// The text and colours of one node. Every string is one line of printable characters.
pub struct Card<'a> {
    pub parent: Option<usize>,
    /// The label of the branch that leads here.
    pub branch: Vec<String>,
    /// Whether missing values take that branch too.
    pub or_missing: bool,
    /// The column that the node asks about, or else its class.
    pub title: String,
    /// A cluster's box.
    pub bounds: Vec<String>,
    pub counts: &'a [Count],
    pub details: Vec<String>,
    pub fill: String,
    pub folded: bool,
}

pub fn cards<'a>(outline: &Outline<'a>, depth: usize) -> Vec<Card<'a>> {
    let items = outline.down_to(depth);
    let wording = Wording::rounding(outline.model.schema(), items.iter().flat_map(|item| &item.when));
    (0..items.len()).map(|at| card(outline, at, depth, &wording)).collect()
}

fn card<'a>(outline: &Outline<'a>, at: usize, depth: usize, wording: &Wording<'_>) -> Card<'a> {
    let (model, tree, item) = (outline.model, outline.tree, &outline.items[at]);
    let column = |clause: &Clause| &wording.schema.features[clause.column].name;
    let folded = item.depth == depth && item.descendants > 0;
    let is_split = outline.routing == Routing::Splits;
    let question = outline.items[item.children.clone()].first().filter(|_| is_split && !folded);
    let question = question.and_then(|child| child.when.first());
    let answer = item.answer.filter(|_| !is_split || item.children.is_empty()).unwrap_or(item.id);
    let (mut branch, mut bounds, mut or_missing) = (Vec::new(), Vec::new(), false);
    for clause in &item.when {
        let (mut values, missing) = values(clause, wording);
        if is_split {
            (branch, or_missing) = (wrap(values, BRANCH_LINE), missing);
        } else {
            values[0] = format!("{}: {}", column(clause), values[0]);
            if let Some(last) = values.last_mut().filter(|_| missing) {
                *last += ", or missing";
            }
            bounds.extend(wrap(values, CARD_LINE));
        }
    }
    if outline.routing == Routing::Boxes && at > 0 {
        branch.push(outline.ordinal(at).to_string());
    }
    let mut details = details(outline, item, folded);
    details.extend(exemplar(outline, item));
    let title = match (question, class(model, tree, answer)) {
        (Some(clause), _) => column(clause).clone(),
        (None, class) if class.parse::<f64>().is_ok() => format!("class {class}"),
        (None, class) => class.to_owned(),
    };
    Card {
        parent: item.parent,
        branch,
        or_missing,
        title: line(&title),
        bounds: shortened(bounds),
        counts: tree.answers().stats(item.id).counts(),
        details: details.iter().map(|text| line(text)).collect(),
        fill: colour(tree.answers().class(answer), if question.is_some() { 0.0 } else { 0.16 }),
        folded,
    }
}

fn details(outline: &Outline<'_>, item: &Item, folded: bool) -> Vec<String> {
    let (model, tree) = (outline.model, outline.tree);
    let own = tree.answers().stats(item.id).weight() + 0.0;
    let rows = counted(outline.rows(item), "row");
    let mut first = if item.head == item.id { rows } else { format!("keeps {} of {rows}", rough(own)) };
    if let Some(gain) = item.carve_gain.or(item.split_gain) {
        first += &format!(", gain {}", rough(gain));
    }
    if item.no_branch.is_none() && item.answer.is_some() {
        first += &format!(", p {}", rough(confidence(model, tree, item.id)));
    }
    let mut lines = vec![first];
    if folded {
        lines.push(format!("+ {} more below", item.descendants));
    } else if let Some(answer) = item.answer.filter(|_| item.no_branch.is_some() && !item.children.is_empty())
    {
        lines.push(format!("other values: {}", class(model, tree, answer)));
    }
    lines
}

fn exemplar(outline: &Outline<'_>, item: &Item) -> Vec<String> {
    let Some(exemplar) = Exemplar::of(outline.model, outline.tree, item.id) else { return Vec::new() };
    let cells = exemplar.excerpt(item.when.iter().map(|clause| clause.column), EXEMPLAR_CELLS);
    let more = (cells.len() < exemplar.values.0.len()).then(|| "…".to_owned());
    let cell = |(column, cell): &(String, Cell)| match cell {
        Cell::Category(name) => format!("{column} {name}"),
        Cell::Number(value) => {
            format!("{column} {}", number(rounded(*value, 6)))
        }
        _ => format!("{column} {cell}"),
    };
    let mut lines = vec![format!("exemplar, row {}:", exemplar.row)];
    lines.extend(wrap(cells.into_iter().map(cell).chain(more).collect(), CARD_LINE));
    lines
}

/// A set's values as a list that is never empty, and whether "or missing" has to follow.
fn values(&Clause { column, ref set }: &Clause, wording: &Wording<'_>) -> (Vec<String>, bool) {
    let value = |value: f64| wording.value(column, value);
    let interval = |interval: Interval| match interval {
        (Some(low), Some(high)) => {
            let (open, close) = (if low.after { '(' } else { '[' }, if high.after { ']' } else { ')' });
            format!("{open}{}, {}{close}", value(low.value), value(high.value))
        }
        (Some(low), None) => format!("{} {}", if low.after { '>' } else { '≥' }, value(low.value)),
        (None, Some(high)) => format!("{} {}", if high.after { '≤' } else { '<' }, value(high.value)),
        (None, None) => "not missing".to_owned(),
    };
    let list = match set.shape() {
        Shape::OneOf(values) if values.is_empty() => {
            return (vec![if set.missing { "is missing" } else { "no value" }.to_owned()], false);
        }
        Shape::OneOf(values) => values.into_iter().map(value).collect(),
        Shape::NoneOf(values) if !values.is_empty() => {
            values.into_iter().map(|v| format!("not {}", value(v))).collect()
        }
        _ => set.intervals().into_iter().map(interval).collect(),
    };
    (list, set.missing)
}

/// Breaks a list into lines, but only between its items, so that names stay whole.
fn wrap(items: Vec<String>, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(last) if last.chars().count() + item.chars().count() < width => {
                *last += &format!(", {item}")
            }
            last => {
                last.into_iter().for_each(|last| last.push(','));
                lines.push(item);
            }
        }
    }
    shortened(lines).iter().map(|text| line(text)).collect()
}

fn shortened(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MOST_LINES {
        lines.truncate(MOST_LINES - 1);
        lines.push("… and more".to_owned());
    }
    lines
}

pub fn line(text: &str) -> String {
    match text.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => escaped(&text[..end]) + "…",
        None => escaped(text),
    }
}

//! What a drawing says at each node.

use std::ops::RangeInclusive;

use tree_core::tree::{Count, NodeId, total_weight};

use super::{HIGH, LOW, colour, shade};
use crate::answer::{self, Answer, is_boosted};
use crate::decode::Clause;
use crate::notes;
use crate::outline::{Item, Outline, Routing};
use crate::parts::{Cell, Exemplar};
use crate::value_set::{Interval, Shape};
use crate::wording::{Wording, amount, counted, escaped, number, rough, rounded};

/// Lists break into lines of about this many characters, on a branch and in a card. Long lists get longer lines.
const BRANCH_LINE: usize = 24;
const CARD_LINE: usize = 48;
/// Longer titles and details are cut short. Conditions never are, or a row could not be followed.
const LONGEST_LINE: usize = 120;
const EXEMPLAR_CELLS: usize = 6;
/// The strength of an answering card's colour.
const TINT: f64 = 0.16;
const WHITE: &str = "#ffffff";

/// The text and colours of one node. Every string is one line of printable characters.
pub struct Card {
    pub parent: Option<usize>,
    /// The label of the branch that leads here.
    pub branch: Vec<String>,
    /// Whether missing values take that branch too.
    pub or_missing: bool,
    /// The column that the node asks about, or else its answer.
    pub title: String,
    /// A cluster's box.
    pub bounds: Vec<String>,
    pub bar: Vec<Piece>,
    /// Whether the bar's pieces are classes.
    pub has_classes: bool,
    pub details: Vec<String>,
    pub fill: String,
    pub folded: bool,
}

/// A part of a card's bar.
pub struct Piece {
    pub share: f64,
    pub fill: String,
    pub meaning: String,
}

/// The title, and all that is needed to read the cards.
pub fn heading(outline: &Outline<'_>, depth: usize, has_bars: bool) -> Vec<String> {
    let mut lines = notes::heading(outline, depth);
    let (model, span) = (outline.model, span(outline, depth));
    let mut key = match &span {
        None => "p is the probability of the card's class.".to_owned(),
        Some(_) if is_boosted(model) => "A tinted card gives the amount.".to_owned(),
        Some(_) => format!(
            "A tinted card predicts {}; sd is the standard deviation of its rows.",
            notes::quantity(model, None)
        ),
    };
    match span.filter(|_| has_bars) {
        Some(span) => key += &format!(" Bars run from {} to {}.", amount(*span.start()), amount(*span.end())),
        None if has_bars => key += " Bars show the training rows by class.",
        None => {}
    }
    lines.push(key);
    lines.extend(notes::on_operating_point(model));
    lines
}

/// The least and the greatest value shown, unless the nodes hold classes.
fn span(outline: &Outline<'_>, depth: usize) -> Option<RangeInclusive<f64>> {
    let (model, tree) = (outline.model, outline.tree);
    Answer::of(model, tree, 0).value()?;
    let values = outline.down_to(depth).iter().map(|item| answer::values(model, tree, item.id)[0]);
    Some(values.clone().reduce(f64::min)?..=values.reduce(f64::max)?)
}

pub fn cards(outline: &Outline<'_>, depth: usize) -> Vec<Card> {
    let items = outline.down_to(depth);
    let wording = Wording::rounding(outline.model.schema(), items.iter().flat_map(|item| &item.when));
    let layout = Layout { outline, depth, wording, span: span(outline, depth) };
    (0..items.len()).map(|at| layout.card(at)).collect()
}

/// What all the cards of a drawing share.
struct Layout<'a> {
    outline: &'a Outline<'a>,
    depth: usize,
    wording: Wording<'a>,
    span: Option<RangeInclusive<f64>>,
}

impl Layout<'_> {
    fn card(&self, at: usize) -> Card {
        let (outline, item) = (self.outline, &self.outline.items[at]);
        let (model, tree, is_split) = (outline.model, outline.tree, outline.routing == Routing::Splits);
        let folded = item.depth == self.depth && item.descendants > 0;
        let question = outline.items[item.children.clone()].first().filter(|_| is_split);
        let node = item.answer.filter(|_| !is_split || item.children.is_empty()).unwrap_or(item.id);
        let answer = Answer::of(model, tree, node);
        let title = match (question.and_then(|child| child.when.first()), &answer) {
            _ if folded => format!("… {} more below", item.descendants),
            (Some(clause), _) => self.column(clause).to_owned(),
            (None, Answer::Class { class, .. }) if class.parse::<f64>().is_ok() => format!("class {class}"),
            (None, _) => answer.headline(),
        };
        let fill = match answer.value() {
            _ if folded || question.is_some() => WHITE.to_owned(),
            Some(value) => {
                let along = self.along(value);
                colour(if along < 0.5 { LOW } else { HIGH }, TINT * (0.4 + 2.0 * (along - 0.5).abs()))
            }
            None => colour(model.class_at(tree, node), TINT),
        };
        let (branch, or_missing) = self.branch(at);
        let mut details = self.details(item, folded);
        details.extend(exemplar(outline, item).into_iter().filter(|_| !folded));
        Card {
            parent: item.parent,
            branch,
            or_missing,
            title: line(&title),
            bounds: item.when.iter().filter(|_| !is_split).flat_map(|clause| self.side(clause)).collect(),
            bar: self.bar(if folded { item.head } else { item.id }),
            has_classes: self.span.is_none(),
            details: details.iter().map(|text| line(text)).collect(),
            fill,
            folded,
        }
    }

    fn column(&self, clause: &Clause) -> &str {
        &self.wording.schema.features[clause.column].name
    }

    /// Where a value lies among those shown, from 0 to 1.
    fn along(&self, value: f64) -> f64 {
        let span = self.span.as_ref().filter(|span| span.start() < span.end());
        span.map_or(0.5, |span| ((value - span.start()) / (span.end() - span.start())).clamp(0.0, 1.0))
    }

    /// The label of the branch to an item, and whether "or missing" has to follow.
    fn branch(&self, at: usize) -> (Vec<String>, bool) {
        let (outline, item) = (self.outline, &self.outline.items[at]);
        match (outline.routing, item.when.first()) {
            (Routing::Splits, Some(clause)) => match clause.set.shape() {
                // The other branches list the values that this one lacks.
                Shape::NoneOf(others)
                    if !others.is_empty()
                        && item.parent.is_some_and(|parent| outline.items[parent].no_branch.is_none()) =>
                {
                    (vec!["any other value".to_owned()], clause.set.missing)
                }
                _ => {
                    let (values, or_missing) = values(clause, &self.wording);
                    (wrap(values, BRANCH_LINE), or_missing)
                }
            },
            (Routing::Boxes, _) if at > 0 => (vec![outline.ordinal(at).to_string()], false),
            _ => (Vec::new(), false),
        }
    }

    /// One side of a cluster's box.
    fn side(&self, clause: &Clause) -> Vec<String> {
        let (mut values, or_missing) = values(clause, &self.wording);
        values[0] = format!("{}: {}", self.column(clause), values[0]);
        if let Some(last) = values.last_mut().filter(|_| or_missing) {
            *last += "; or missing";
        }
        wrap(values, CARD_LINE)
    }

    fn bar(&self, node: NodeId) -> Vec<Piece> {
        let (model, tree) = (self.outline.model, self.outline.tree);
        if self.span.is_some() {
            let value = answer::values(model, tree, node)[0];
            let (along, meaning) = (self.along(value), amount(value));
            let filled = Piece { share: along, fill: shade(along), meaning: meaning.clone() };
            return vec![filled, Piece { share: 1.0 - along, fill: "#dcdcdc".to_owned(), meaning }];
        }
        let counts = tree.answers().stats(node).counts();
        let total = total_weight(counts);
        let piece = |count: &Count| Piece {
            share: count.weight / total,
            fill: colour(count.class, 1.0),
            meaning: format!(
                "{}: {}",
                line(&model.schema().classes[count.class as usize]),
                rough(count.weight)
            ),
        };
        counts.iter().map(piece).collect()
    }

    fn details(&self, item: &Item, folded: bool) -> Vec<String> {
        let (model, tree) = (self.outline.model, self.outline.tree);
        let rows = counted(self.outline.rows(item), "row");
        if folded {
            return vec![rows, format!("unfold with --depth {}", self.depth + 1)];
        }
        let own = tree.answers().stats(item.id).weight() + 0.0;
        let mut first = if item.head == item.id { rows } else { format!("keeps {} of {rows}", rough(own)) };
        first.extend(item.carve_gain.or(item.split_gain).map(|gain| format!(", gain {}", rough(gain))));
        let Some(answer) = item.answer.map(|node| Answer::of(model, tree, node)) else { return vec![first] };
        match answer {
            _ if item.no_branch.is_some() && item.children.is_empty() => {}
            _ if item.no_branch.is_some() => {
                return vec![first, format!("other values: {}", answer.headline())];
            }
            Answer::Number { sd, .. } => first += &format!(", sd {}", rough(sd)),
            _ => first.extend(answer.confidence().map(|confidence| format!(", {confidence}"))),
        }
        vec![first]
    }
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
            let mut list: Vec<String> = values.into_iter().map(value).collect();
            list[0].insert_str(0, "anything but ");
            list
        }
        _ => set.intervals().into_iter().map(interval).collect(),
    };
    (list, set.missing)
}

/// Breaks a list into lines, but only between its items, so that names stay whole.
fn wrap(items: Vec<String>, width: usize) -> Vec<String> {
    let length: usize = items.iter().map(|item| item.chars().count() + 2).sum();
    let width = width.max((4 * length).isqrt());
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
    lines.iter().map(|text| escaped(text)).collect()
}

pub fn line(text: &str) -> String {
    match text.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => escaped(&text[..end]) + "…",
        None => escaped(text),
    }
}

//! Every node as JSON. Nodes form a flat list, one to a line, so that no parser has to recurse on depth.

use serde::Serialize;
use tree_core::Model;
use tree_core::tree::NodeId;

use crate::answer::Answer;
use crate::decode::Clause;
use crate::notes;
use crate::outline::{Item, Outline};
use crate::parts::{Cell, Exemplar, Named};
use crate::value_set::{Cut, Interval, Shape};
use crate::wording::Wording;

const VERSION: u32 = 1;

type Emit<'a, E> = dyn FnMut(&str) -> Result<(), E> + 'a;

#[derive(Serialize)]
struct Column<'a> {
    name: &'a str,
    r#type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    categories: Option<&'a [String]>,
}

#[derive(Serialize)]
struct Node<'a> {
    id: NodeId,
    when: Vec<Condition<'a>>,
    children: Vec<NodeId>,
    rows: f64,
    gain: Option<f64>,
    answered_by: Option<NodeId>,
    #[serde(flatten)]
    answer: Answer,
    #[serde(skip_serializing_if = "Option::is_none")]
    exemplar: Option<Exemplar>,
}

#[derive(Serialize)]
struct Condition<'a> {
    column: &'a str,
    #[serde(flatten)]
    values: Values,
    missing: bool,
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Values {
    In(Vec<Cell>),
    NotIn(Vec<Cell>),
    Intervals(Vec<Named<Cell>>),
}

/// Hands the text to `emit` a node at a time, as that of a forest can be far larger than the forest.
pub fn write<'a, E>(
    model: &Model,
    outlines: impl Iterator<Item = Outline<'a>>,
    emit: &mut Emit<'_, E>,
) -> Result<(), E> {
    let schema = model.schema();
    let fields = [
        ("version", json(&VERSION)),
        ("learner", json(&model.origin().spec.to_string())),
        ("target", json(&schema.target)),
        ("classes", json(&schema.classes)),
        ("combination", json(model.combination())),
    ];
    let fields = fields.map(|(name, value)| format!("  \"{name}\": {value},\n")).concat();
    emit(&format!("{{\n{fields}  \"columns\": "))?;
    list(schema.features.iter(), "  ", emit, |feature, emit| {
        emit(&json(&Column { name: &feature.name, r#type: feature.kind.name(), categories: feature.names() }))
    })?;
    emit(",\n  \"trees\": ")?;
    list(outlines, "  ", emit, |outline, emit| tree(&outline, emit))?;
    emit("\n}\n")
}

fn tree<E>(outline: &Outline<'_>, emit: &mut Emit<'_, E>) -> Result<(), E> {
    let wording = Wording::exact(outline.model.schema());
    emit(&format!(
        r#"{{"tree":{},"routing":{},"criterion":"{}","notes":{},"nodes":"#,
        outline.member,
        json(&outline.routing),
        notes::criterion(outline.model, outline.tree),
        json(&notes::on_trees(outline)),
    ))?;
    list(outline.items.iter(), "    ", emit, |item, emit| emit(&json(&node(outline, item, &wording))))?;
    emit("}")
}

fn node<'a>(outline: &Outline<'a>, item: &Item, wording: &Wording<'a>) -> Node<'a> {
    let (model, tree) = (outline.model, outline.tree);
    Node {
        id: item.id,
        when: item.when.iter().map(|clause| condition(clause, wording)).collect(),
        children: outline.items[item.children.clone()].iter().map(|child| child.id).collect(),
        rows: outline.rows(item),
        gain: item.carve_gain.or(item.split_gain),
        answered_by: item.answer,
        answer: Answer::of(model, tree, item.id),
        exemplar: Exemplar::of(model, tree, item.id),
    }
}

fn condition<'a>(clause: &Clause, wording: &Wording<'a>) -> Condition<'a> {
    let feature = &wording.schema.features[clause.column];
    let cell = |value| if feature.is_categorical() { Cell::new(feature, value) } else { Cell::Number(value) };
    let bound = |cut: Cut, before: &str, after: &str| {
        (if cut.after { after } else { before }.to_owned(), cell(cut.value))
    };
    let bounds = |(low, high): Interval| {
        let low = low.map(|cut| bound(cut, "at_least", "above"));
        Named(low.into_iter().chain(high.map(|cut| bound(cut, "below", "at_most"))).collect())
    };
    let values = match clause.set.shape() {
        Shape::OneOf(values) => Values::In(values.into_iter().map(cell).collect()),
        Shape::NoneOf(values) => Values::NotIn(values.into_iter().map(cell).collect()),
        Shape::Intervals(intervals) => Values::Intervals(intervals.into_iter().map(bounds).collect()),
    };
    Condition { column: &feature.name, values, missing: clause.set.missing, text: wording.clause(clause) }
}

fn list<T, E>(
    items: impl Iterator<Item = T>,
    indent: &str,
    emit: &mut Emit<'_, E>,
    write: impl Fn(T, &mut Emit<'_, E>) -> Result<(), E>,
) -> Result<(), E> {
    emit("[")?;
    for (at, item) in items.enumerate() {
        emit(&format!("{}\n{indent}  ", if at == 0 { "" } else { "," }))?;
        write(item, emit)?;
    }
    emit(&format!("\n{indent}]"))
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every map has strings for keys")
}

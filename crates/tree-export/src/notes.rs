//! What a reader has to know about a model to read its trees rightly.

use tree_core::model::{Link, OperatingPoint};
use tree_core::tree::{AnyTree, Rule};
use tree_core::{Error, Model, Result};

use crate::answer::is_boosted;
use crate::outline::{Outline, Routing};
use crate::wording::{counted, escaped, label, name, rough};

pub const NEAREST: &str = "Clusters compete for a row by nearness to their boxes";

/// The learner and its parameters, on one line.
pub fn learner(model: &Model) -> String {
    escaped(&model.origin().spec.to_string())
}

fn blends(model: &Model) -> bool {
    model.blend_width().is_some()
}

/// Refuses a model in which a row does not simply follow comparisons, since `format` can express nothing else.
pub fn check_one_path(model: &Model, format: &str) -> Result<()> {
    let reason = if blends(model) {
        "It takes one path per row, and cannot blend; fit the model with blend=0".to_owned()
    } else if model.trees().iter().any(|tree| matches!(tree.rule(0), Rule::Nearest(_))) {
        format!("{NEAREST}, and it only compares; fit the model with preset=default")
    } else {
        return Ok(());
    };
    Err(Error::model(format!("{format} cannot express this model. {reason}")))
}

/// Notes that hold for every row and every tree.
pub fn on_model(model: &Model) -> Vec<String> {
    let encoding = model.encoder().filter(|encoder| !encoder.steps().is_empty()).map(|encoder| {
        format!(
            "Columns are encoded ({}); conditions are restated in the data's own terms.",
            encoder.steps().join(", ")
        )
    });
    let weights = model
        .origin()
        .full_spec
        .get("class_weight")
        .is_some_and(|factors| factors != "none")
        .then(|| "Counts of rows include the class weights.".to_owned());
    encoding.into_iter().chain(weights).chain(on_operating_point(model)).collect()
}

pub fn on_operating_point(model: &Model) -> Option<String> {
    Some(match *model.operating_point()? {
        OperatingPoint::Threshold { class, at_least } => {
            let class = label(&model.schema().classes[class as usize]);
            format!("The model predicts {class} if its probability is at least {at_least}.")
        }
        OperatingPoint::Costs(_) => "The model predicts the class of least expected cost.".to_owned(),
    })
}

/// How an ensemble's trees make one prediction.
pub fn on_ensemble(model: &Model) -> Option<String> {
    let note = match model.combination().link {
        Link::Identity if is_boosted(model) => "The prediction is the base plus one amount from each tree.",
        Link::Logistic => "The base plus one amount from each tree is the log odds of the second class.",
        Link::Softmax => {
            "The trees take turns at adding to each class's base; the probabilities are the softmax of the sums."
        }
        Link::Identity if model.trees().len() == 1 => return None,
        Link::Identity if model.schema().is_regression() => {
            "The forest predicts the mean of its trees' values."
        }
        Link::Identity if model.operating_point().is_some() => {
            "The forest's probabilities are the mean p over its trees."
        }
        Link::Identity => "The forest predicts the class of highest mean p over its trees.",
    };
    Some(note.to_owned())
}

/// The class whose score a boosted model's `member` adds to.
pub fn scored_class(model: &Model, member: usize) -> Option<&str> {
    let (classes, n_scores) = (&model.schema().classes, model.combination().base.len());
    (is_boosted(model) && !classes.is_empty())
        .then(|| &*classes[classes.len() - n_scores + member % n_scores])
}

/// What the trees' values measure, before any link: such as `the probability of yes`.
pub fn quantity(model: &Model, class: Option<&str>) -> String {
    let class =
        class.map(|own| format!("{}{}", if own.parse::<f64>().is_ok() { "class " } else { "" }, label(own)));
    match (class, model.combination().link) {
        (None, _) => name(&model.schema().target).into_owned(),
        (Some(class), Link::Identity) => format!("the probability of {class}"),
        (Some(class), Link::Logistic) => format!("the log odds of {class}"),
        (Some(class), Link::Softmax) => format!("the score of {class}"),
    }
}

pub fn on_estimates(model: &Model, tree: &dyn AnyTree) -> Option<String> {
    if tree.answers().is_taught() {
        let own = if model.schema().is_regression() { "values" } else { "probabilities" };
        return Some(format!(
            "Rows are real training rows, but the {own} are a teacher's, averaged over synthetic rows too."
        ));
    }
    let shrink = tree.answers().shrink();
    let own = if model.schema().is_regression() {
        "Values are the rows' means"
    } else {
        "Probabilities are the counts' shares"
    };
    (shrink > 0.0)
        .then(|| format!("{own}, shrunk towards those of the nodes above (shrink={}).", rough(shrink)))
}

/// The measure in which gains are given.
pub fn criterion(model: &Model, tree: &dyn AnyTree) -> String {
    match is_boosted(model) || model.schema().is_regression() {
        true => "variance".to_owned(),
        false => tree.answers().criterion().to_string(),
    }
}

/// Notes for showing a model's trees, of which `outline` is one.
pub fn on_trees(outline: &Outline<'_>) -> Vec<String> {
    let mut notes = on_model(outline.model);
    notes.extend(on_estimates(outline.model, outline.tree));
    if blends(outline.model) {
        notes.push("The model blends: near a threshold both sides answer, so its prediction may differ from the path's.".into());
    }
    notes
}

/// A title, then notes on how to read the outline when it is shown down to `depth`.
pub fn heading(outline: &Outline<'_>, depth: usize) -> Vec<String> {
    let (model, n_items) = (outline.model, outline.items.len());
    let member = match model.trees().len() {
        1 => String::new(),
        n_trees => format!(", tree {} of {n_trees}", outline.member),
    };
    let noun = if outline.routing == Routing::Splits { "node" } else { "cluster" };
    let size = counted(n_items as f64, noun);
    let criterion = criterion(model, outline.tree);
    let mut lines =
        vec![format!("{}{member} ({size}, depth {}, gains in {criterion})", learner(model), outline.depth())];
    if is_boosted(model) {
        let quantity = quantity(model, scored_class(model, outline.member));
        lines.push(format!("This tree adds one amount to {quantity}."));
    }
    lines.extend(match outline.routing {
        Routing::Splits => None,
        Routing::Boxes => Some(
            "A row goes to the first child whose box holds it; if none does, the cluster answers.".into(),
        ),
        Routing::Nearest => Some(format!("{NEAREST}, so it may end outside its box. Bounds are rounded.")),
    });
    if depth < outline.depth() {
        let hidden = counted((n_items - outline.down_to(depth).len()) as f64, noun);
        lines.push(format!(
            "Folded at depth {depth}, which hides {hidden}. Set the depth to see more: --depth all."
        ));
    }
    lines
}

//! What a reader has to know about a model to read its trees rightly.

use tree_core::Model;
use tree_core::tree::AnyTree;

use crate::outline::{Outline, Routing};
use crate::wording::{counted, escaped, rough};

pub const NEAREST: &str = "Clusters compete for a row by nearness to their boxes";

/// The learner and its parameters, on one line.
pub fn learner(model: &Model) -> String {
    escaped(&model.origin().spec.to_string())
}

pub fn blends(model: &Model) -> bool {
    model.blend_width().is_some()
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
    encoding.into_iter().chain(weights).collect()
}

pub fn on_shrinkage(tree: &dyn AnyTree) -> Option<String> {
    let shrink = tree.answers().shrink();
    (shrink > 0.0).then(|| {
        format!(
            "Probabilities are the counts' shares, shrunk towards those of the nodes above (shrink={}).",
            rough(shrink)
        )
    })
}

/// Notes for showing a model's trees, of which `outline` is one.
pub fn on_trees(outline: &Outline<'_>) -> Vec<String> {
    let mut notes = on_model(outline.model);
    notes.extend(on_shrinkage(outline.tree));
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
    let criterion = outline.tree.answers().criterion();
    let mut lines =
        vec![format!("{}{member} ({size}, depth {}, gains in {criterion})", learner(model), outline.depth())];
    lines.extend(match outline.routing {
        Routing::Splits => None,
        Routing::Boxes => Some(
            "A row goes to the first child whose box holds it; if none does, the cluster answers.".into(),
        ),
        Routing::Nearest => Some(format!("{NEAREST}, so it may end outside its box. Bounds are rounded.")),
    });
    if depth < outline.depth() {
        let hidden = counted((n_items - outline.down_to(depth).len()) as f64, noun);
        lines.push(format!("Folded at depth {depth}, which hides {hidden}."));
    }
    lines
}

//! One rule per answer, each with its path's conditions merged by column.

use tree_core::{Error, Result};

use crate::answer::{Answer, is_boosted};
use crate::decode::Conjunction;
use crate::notes;
use crate::outline::{Outline, Routing};
use crate::wording::{Wording, joined, number};

pub fn write<'a>(outlines: impl Iterator<Item = Outline<'a>>) -> Result<String> {
    let mut text = String::new();
    for outline in outlines {
        if outline.routing == Routing::Nearest {
            return Err(Error::model(format!(
                "no list of rules is exact for this model. {}; show it as text, json or svg",
                notes::NEAREST
            )));
        }
        let model = outline.model;
        if text.is_empty() {
            let mut lines = vec![
                notes::learner(outline.model),
                "The first rule that holds answers. A missing value meets a condition only where it says \"missing\"."
                    .into(),
            ];
            lines.extend(notes::on_ensemble(model));
            text.extend(lines.iter().chain(&notes::on_trees(&outline)).map(|line| format!("# {line}\n")));
            if is_boosted(model) {
                text += &format!(
                    "base {}\n",
                    joined(model.combination().base.iter().map(|&base| number(base)), " ")
                );
            }
        }
        if model.trees().len() > 1 {
            text += &format!("tree {}\n", outline.member);
        }
        write_tree(&outline, &mut text);
    }
    Ok(text)
}

/// Children come before their parent's own answer, so a cluster's rule need not deny the boxes before it.
fn write_tree(outline: &Outline<'_>, text: &mut String) {
    let (model, tree) = (outline.model, outline.tree);
    let wording = Wording::exact(model.schema());
    let (mut path, mut chained) = (Conjunction::default(), false);
    let mut open = vec![(&outline.items[0], outline.items[0].children.clone(), 0)];
    while let Some((item, children, n_before)) = open.last_mut() {
        if let Some(child) = children.next().map(|child| &outline.items[child]) {
            open.push((child, child.children.clone(), path.n_pushes()));
            child.when.iter().for_each(|clause| path.push(clause.clone()));
            continue;
        }
        item.no_branch.iter().for_each(|clause| path.push(clause.clone()));
        if let Some(answer) = item.answer.filter(|_| !path.clauses().any(|clause| clause.set.is_empty())) {
            *text += if chained { "else " } else { "" };
            if !chained || path.clauses().next().is_some() {
                *text += &format!("if {} then ", wording.all(path.clauses()));
            }
            *text += &format!("{}  # node {}\n", Answer::of(model, tree, answer).exact(), item.id);
            chained = outline.routing == Routing::Boxes;
        }
        path.rewind(*n_before);
        open.pop();
    }
}

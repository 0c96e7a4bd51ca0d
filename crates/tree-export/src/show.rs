//! Choosing what to show of a model, and in which form.

use std::str::FromStr;

use tree_core::params::Setting;
use tree_core::{Error, Model, Result};

use crate::outline::Outline;
use crate::{draw, json, rules, text};

/// The most nodes and levels that are shown unasked.
const TEXT_ROOM: (usize, usize) = (2000, text::DEEPEST_INDENT);
const DRAWING_ROOM: (usize, usize) = (64, 8);

tree_core::choices! {
    /// A form in which to show a model.
    pub enum Format {
        /// An indented tree.
        Text = "text",
        /// One exact rule per answer.
        Rules = "rules",
        /// Every node, for programs.
        Json = "json",
        /// A drawing for Graphviz to lay out.
        Dot = "dot",
        /// A finished drawing.
        Svg = "svg",
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut format = Self::Text;
        format.read(text).map_err(|expected| Error::usage(format!("format {text:?}: use {expected}")))?;
        Ok(format)
    }
}

/// How far down text and drawings go. Rules and JSON are always whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Depth {
    /// As far as stays readable.
    #[default]
    Auto,
    /// This many levels below the root; `usize::MAX` shows all.
    AtMost(usize),
}

impl FromStr for Depth {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "auto" => Ok(Self::Auto),
            "all" => Ok(Self::AtMost(usize::MAX)),
            _ => (text.parse().map(Self::AtMost))
                .map_err(|_| Error::usage(format!("depth {text:?}: use a whole number, all or auto"))),
        }
    }
}

impl Depth {
    fn within(self, outline: &Outline<'_>, (nodes, levels): (usize, usize)) -> usize {
        match self {
            Self::AtMost(depth) => depth,
            Self::Auto => outline.items.get(nodes).map_or(levels, |item| (item.depth - 1).clamp(1, levels)),
        }
    }
}

/// The part of a model to show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ShowOptions {
    /// An ensemble's member, from 0. Without it, rules and JSON give all members and the other formats the first.
    pub tree: Option<usize>,
    /// Where to fold a large tree.
    pub depth: Depth,
}

/// The model as text in some format. Rules are refused for clusters that compete by nearness.
pub fn show(model: &Model, format: Format, options: &ShowOptions) -> Result<String> {
    let mut text = String::new();
    show_in_pieces(model, format, options, |piece| {
        text.push_str(piece);
        Ok::<_, Error>(())
    })?;
    Ok(text)
}

/// Like [`show`], but hands the text to `emit` as it is made, so that a large model's need not be held.
pub fn show_in_pieces<E: From<Error>>(
    model: &Model,
    format: Format,
    options: &ShowOptions,
    mut emit: impl FnMut(&str) -> std::result::Result<(), E>,
) -> std::result::Result<(), E> {
    let ShowOptions { tree, depth } = *options;
    let n_trees = model.trees().len();
    let members = match tree {
        None => 0..n_trees,
        Some(member) if member < n_trees => member..member + 1,
        Some(member) => {
            return Err(Error::usage(format!(
                "there is no tree {member}; the model's trees are 0 to {}",
                n_trees - 1
            ))
            .into());
        }
    };
    let first = || Outline::new(model, members.start);
    let all = members.clone().map(|member| Outline::new(model, member));
    let folded = |room, write: fn(&Outline<'_>, usize) -> String| {
        let outline = first();
        write(&outline, depth.within(&outline, room))
    };
    match format {
        Format::Text => emit(&folded(TEXT_ROOM, text::write)),
        Format::Dot => emit(&folded(DRAWING_ROOM, draw::dot)),
        Format::Svg => emit(&folded(DRAWING_ROOM, draw::svg)),
        _ if !matches!(depth, Depth::Auto | Depth::AtMost(usize::MAX)) => {
            Err(Error::usage(format!("the {format} format is never folded; leave the depth out")).into())
        }
        Format::Rules => emit(&rules::write(all)?),
        Format::Json => json::write(model, all, &mut emit),
    }
}

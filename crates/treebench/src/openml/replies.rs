//! What OpenML says about a set. Its JSON is converted from XML, so flags are strings and lists have several shapes.

use serde::Deserialize;
use tree_core::{Error, Result};
use tree_io::ReadOptions;

/// A list of one is its bare item, and an empty element is `[]`.
#[derive(Clone, Deserialize)]
#[serde(untagged)]
pub(super) enum List<T> {
    Many(Vec<T>),
    One(T),
}

impl<T> List<T> {
    pub fn into_vec(self) -> Vec<T> {
        match self {
            Self::Many(items) => items,
            Self::One(item) => vec![item],
        }
    }
}

type Texts = Option<List<String>>;

fn texts(field: &Texts) -> Vec<String> {
    field.clone().map(List::into_vec).unwrap_or_default()
}

#[derive(Deserialize)]
pub(super) struct Description {
    name: String,
    pub url: String,
    pub md5_checksum: String,
    parquet_url: Texts,
    format: Texts,
    default_target_attribute: Texts,
    ignore_attribute: Texts,
    row_id_attribute: Texts,
    status: Texts,
    error: Texts,
    warning: Texts,
}

impl Description {
    /// The set's name, which comes from outside, made safe for a file.
    pub fn file_name(&self) -> String {
        self.name.replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-")
    }

    /// Sparse sets have no Parquet file.
    pub fn parquet_url(&self) -> Option<&str> {
        let is_sparse = texts(&self.format).iter().any(|format| format.eq_ignore_ascii_case("sparse_arff"));
        if let (Some(List::One(url)), false) = (&self.parquet_url, is_sparse) { Some(url) } else { None }
    }

    pub fn warnings(&self) -> Vec<String> {
        let status = texts(&self.status).into_iter().filter(|status| status != "active");
        let status = status.map(|status| format!("its status is {status:?}"));
        let errors =
            texts(&self.error).into_iter().map(|error| format!("OpenML reports the error {error:?}"));
        let warnings = texts(&self.warning).into_iter().map(|warning| format!("OpenML warns {warning:?}"));
        status.chain(errors).chain(warnings).collect()
    }
}

#[derive(Deserialize)]
pub(super) struct Columns {
    pub feature: List<Column>,
}

#[derive(Deserialize)]
pub(super) struct Column {
    pub name: String,
    data_type: Option<String>,
    is_target: String,
    is_ignore: String,
    is_row_identifier: String,
}

impl Column {
    pub fn is_nominal(&self) -> bool {
        self.data_type.as_deref() == Some("nominal")
    }
}

/// The columns that OpenML sets apart from the features.
pub(super) struct Choice {
    labels: Vec<String>,
    /// In the file's order, the labels among them.
    not_features: Vec<String>,
}

impl Choice {
    /// `names` are the file's columns. OpenML may name others, which its Parquet files have already lost.
    pub fn new(
        about: Option<&Description>,
        columns: &[Column],
        names: &[String],
        keeps_labels: bool,
    ) -> Self {
        let flagged = |flags: fn(&Column) -> [&String; 2]| {
            let columns =
                columns.iter().filter(move |column| flags(column).iter().any(|flag| *flag == "true"));
            columns.map(|column| column.name.clone())
        };
        // One text may hold several names, with commas between and perhaps in quotes.
        let split = |text: String| match names.contains(&text) {
            true => vec![text],
            false => text.split(',').map(|name| name.trim().trim_matches('"').to_owned()).collect(),
        };
        let described = |field: fn(&Description) -> &Texts| {
            about.into_iter().flat_map(move |about| texts(field(about))).flat_map(split)
        };
        let flagged_labels: Vec<String> = flagged(|column| [&column.is_target; 2]).collect();
        let mut labels: Vec<String> = described(|about| &about.default_target_attribute).collect();
        labels.retain(|label| names.contains(label));
        let set_apart: Vec<String> = (described(|about| &about.ignore_attribute))
            .chain(described(|about| &about.row_id_attribute))
            .chain(flagged(|column| [&column.is_ignore, &column.is_row_identifier]))
            .chain(labels.iter().chain(&flagged_labels).filter(|_| !keeps_labels).cloned())
            .collect();
        Self {
            labels: if labels.is_empty() { flagged_labels } else { labels },
            not_features: names.iter().filter(|name| set_apart.contains(name)).cloned().collect(),
        }
    }

    /// Gives `options` the label and the columns to leave out, and returns a notice of those.
    pub fn apply(mut self, options: &mut ReadOptions) -> Result<Option<String>> {
        match &self.labels[..] {
            _ if options.target.is_some() => {}
            [label] => options.target = Some(label.clone()),
            labels => {
                return Err(Error::usage(format!(
                    "its labels are {labels:?}, and one is needed; name it with --target"
                )));
            }
        }
        let wanted = [&options.target, &options.weight, &options.group].into_iter().flatten();
        let wanted: Vec<&str> =
            wanted.map(String::as_str).chain(options.keep.iter().flat_map(|list| list.split(','))).collect();
        self.not_features.retain(|name| !wanted.iter().any(|wanted| wanted.eq_ignore_ascii_case(name)));
        let left_out = self.not_features;
        let notice = format!("left out {left_out:?}, as OpenML advises; --keep keeps a column");
        options.ignore.extend_from_slice(&left_out);
        Ok((!left_out.is_empty()).then_some(notice))
    }
}

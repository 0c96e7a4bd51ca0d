//! `treebench inspect`

use std::path::PathBuf;

use serde_json::{Value, json};
use tree_core::Feature;
use tree_core::data::Target;
use tree_io::{ColumnSummary, Inspection, TaskKind};

use super::data_options::DataOptions;
use super::output::{self, Format};

const CLASSES_SHOWN: usize = 30;
const CATEGORIES_SHOWN: usize = 4;

/// Show a table's column types, missing values, class balance, duplicates and suspect columns
#[derive(clap::Args)]
#[command(after_help = "Examples:
  treebench inspect titanic
  treebench inspect heart.csv --target disease --format json")]
pub struct Args {
    /// A file, "-" for standard input, a bundled set, or openml:ID
    data: PathBuf,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    options: DataOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let data = treebench::locate(&args.data, &args.options.read_options())?;
    let found = output::during("reading", || tree_io::inspect(&data.source, &data.options))?;
    found.loaded.notices.iter().chain(&data.notices).for_each(output::notice);
    match args.format {
        Format::Json => output::print_json(&as_json(&found)),
        Format::Text => Ok(output::print(as_text(&found))?),
    }
}

fn as_json(found: &Inspection) -> Value {
    let data = &found.loaded.dataset;
    let columns = data.schema().features.iter().zip(&found.columns).map(|(feature, column)| {
        json!({
            "name": feature.name, "type": feature.kind.name(), "gaps": column.n_missing, "distinct": column.distinct,
            "range": column.range, "id_like": column.is_id_like, "left_out": column.is_left_out,
            "gives_label_away": column.gives_label_away,
        })
    });
    let task = TaskKind::of(&data.schema().classes);
    json!({
        "dataset": found.loaded.name, "rows": data.n_rows(), "target": data.schema().target, "task": task,
        "columns": Value::from_iter(columns),
        "classes": Value::from_iter(data.schema().classes.iter().zip(found.class_counts.iter().copied())),
        "duplicates": found.duplicates, "conflicting_duplicates": found.conflicts, "suspects": found.suspects,
    })
}

fn as_text(found: &Inspection) -> String {
    let data = &found.loaded.dataset;
    let mut columns = vec![["column", "type", "missing", "distinct", "values"].map(String::from)];
    for (feature, column) in data.schema().features.iter().zip(&found.columns) {
        let kind = if column.is_left_out { "id, left out" } else { feature.kind.name() };
        let (n_missing, distinct) = (column.n_missing.to_string(), column.distinct.to_string());
        columns.push([feature.name.clone(), kind.into(), n_missing, distinct, values(feature, column)]);
    }
    let label = match data.target() {
        Target::Classes(_) => classes(found),
        Target::Numbers(targets) => quartiles(&data.schema().target, targets),
    };
    let duplicates = match found.duplicates {
        0 => "Duplicate rows: 0.".into(),
        all => format!(
            "Duplicate rows, by their features: {all}, of which {} with another label.",
            found.conflicts
        ),
    };
    let suspects: String = found.suspects.iter().map(|suspect| format!("Suspect: {suspect}.\n")).collect();
    let heading = output::columns("", &[[format!("{}: {}", found.loaded.name, output::shape(data))]]);
    format!("{heading}\n{}\n{label}\n{duplicates}\n{suspects}", output::columns("", &columns))
}

fn classes(found: &Inspection) -> String {
    let (schema, n_rows) = (found.loaded.dataset.schema(), found.loaded.dataset.n_rows());
    let line = |(class, &count): (&String, &usize)| {
        [class.clone(), count.to_string(), format!("{:.1}%", 100.0 * count as f64 / n_rows as f64)]
    };
    let mut lines = vec![[schema.target.clone(), "rows".into(), "share".into()]];
    lines.extend(schema.classes.iter().zip(&found.class_counts).take(CLASSES_SHOWN).map(line));
    if schema.classes.len() > CLASSES_SHOWN {
        lines.push(["...".into(), String::new(), String::new()]);
    }
    output::columns("", &lines)
}

/// The least and the greatest target, and those a quarter, half and three quarters of the way between them.
fn quartiles(name: &str, targets: &[f64]) -> String {
    let mut sorted = targets.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let values = std::array::from_fn(|at| match at.checked_sub(1) {
        Some(quarters) => number(sorted[(sorted.len() - 1) * quarters / 4]),
        None => name.to_owned(),
    });
    output::columns("", &[["label", "least", "25%", "median", "75%", "greatest"].map(String::from), values])
}

fn values(feature: &Feature, column: &ColumnSummary) -> String {
    match column.range {
        Some((least, most)) => format!("{} to {}", value(feature, least), value(feature, most)),
        None => first_few(feature.categories().unwrap_or_default(), CATEGORIES_SHOWN),
    }
}

fn value(feature: &Feature, value: f64) -> String {
    tree_export::named_value(feature, value).unwrap_or_else(|| number(value))
}

fn number(value: f64) -> String {
    format!("{value:?}").trim_end_matches(".0").to_owned()
}

fn first_few(names: &[impl AsRef<str>], most: usize) -> String {
    let cut = |name: &str| {
        name.char_indices().nth(24).map_or(name.to_owned(), |(end, _)| format!("{}...", &name[..end]))
    };
    let shown = names.iter().take(most).map(|name| cut(name.as_ref()));
    shown.chain((names.len() > most).then(|| "...".into())).collect::<Vec<_>>().join(", ")
}

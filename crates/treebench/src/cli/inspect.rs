//! `treebench inspect`

use std::path::PathBuf;

use serde_json::{Value, json};
use tree_core::Feature;
use tree_io::{ColumnSummary, Inspection};

use super::data_options::DataOptions;
use super::output::{self, Format};

const CLASSES_SHOWN: usize = 30;
const CATEGORIES_SHOWN: usize = 4;
/// A class with fewer rows cannot be in each of the usual five folds.
const RARE_BELOW: usize = 5;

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
            "range": column.range, "id_like": column.is_id_like, "gives_label_away": column.gives_label_away,
        })
    });
    json!({
        "dataset": found.loaded.name, "rows": data.n_rows(), "target": data.schema().target,
        "columns": Value::from_iter(columns),
        "classes": Value::from_iter(data.schema().classes.iter().zip(found.class_counts.iter().copied())),
        "duplicates": found.duplicates, "conflicting_duplicates": found.conflicts,
    })
}

fn as_text(found: &Inspection) -> String {
    let data = &found.loaded.dataset;
    let (schema, mut findings) = (data.schema(), Vec::new());
    let mut columns = vec![["column", "type", "missing", "distinct", "values"].map(String::from)];
    for (feature, column) in schema.features.iter().zip(&found.columns) {
        let (name, n_missing, distinct) =
            (&feature.name, column.n_missing.to_string(), column.distinct.to_string());
        columns.push([
            name.clone(),
            feature.kind.name().into(),
            n_missing,
            distinct,
            values(feature, column),
        ]);
        let faults = [
            (column.is_id_like, "looks like an id"),
            (column.gives_label_away, "gives the label away"),
            (column.distinct + column.n_missing.min(1) == 1, "is the same in every row"),
        ];
        findings.extend(
            faults
                .iter()
                .filter(|(holds, _)| *holds)
                .map(|(_, fault)| format!("Column {name:?} {fault}; --ignore leaves it out.")),
        );
    }
    let counted = || schema.classes.iter().zip(&found.class_counts);
    let mut classes = vec![[schema.target.clone(), "rows".into(), "share".into()]];
    let share = |count: usize| format!("{:.1}%", 100.0 * count as f64 / data.n_rows() as f64);
    classes.extend(
        counted().take(CLASSES_SHOWN).map(|(class, &count)| [class.clone(), count.to_string(), share(count)]),
    );
    if schema.classes.len() > CLASSES_SHOWN {
        classes.push(["...".into(), String::new(), String::new()]);
    }
    let rare: Vec<&str> =
        counted().filter(|(_, count)| **count < RARE_BELOW).map(|(class, _)| &**class).collect();
    if !rare.is_empty() {
        findings.push(format!(
            "Rare classes, with under {RARE_BELOW} rows: {}.",
            first_few(&rare, CLASSES_SHOWN)
        ));
    }
    findings.push(match found.duplicates {
        0 => "Duplicate rows: 0.".into(),
        all => format!(
            "Duplicate rows, by their features: {all}, of which {} with another label.",
            found.conflicts
        ),
    });
    let (columns, classes) = (output::columns("", &columns), output::columns("", &classes));
    format!(
        "{}: {}\n\n{columns}\n{classes}\n{}\n",
        found.loaded.name,
        output::shape(data),
        findings.join("\n")
    )
}

fn values(feature: &Feature, column: &ColumnSummary) -> String {
    match column.range {
        Some((least, most)) => format!("{} to {}", value(feature, least), value(feature, most)),
        None => first_few(feature.categories().unwrap_or_default(), CATEGORIES_SHOWN),
    }
}

fn value(feature: &Feature, value: f64) -> String {
    tree_export::named_value(feature, value)
        .unwrap_or_else(|| format!("{value:?}").trim_end_matches(".0").to_owned())
}

fn first_few(names: &[impl AsRef<str>], most: usize) -> String {
    let cut = |name: &str| {
        name.char_indices().nth(24).map_or(name.to_owned(), |(end, _)| format!("{}...", &name[..end]))
    };
    let shown = names.iter().take(most).map(|name| cut(name.as_ref()));
    shown.chain((names.len() > most).then(|| "...".into())).collect::<Vec<_>>().join(", ")
}

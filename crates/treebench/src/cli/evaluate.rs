//! `treebench evaluate`

use std::collections::BTreeSet;
use std::path::PathBuf;

use tree_core::{Cancel, Model};
use tree_eval::measures::{Measure, Scoring};
use treebench::Assessment;

use super::data_options::DataOptions;
use super::output::{self, Format, readable};

/// The most confusions and importances that the text lists.
const SHOWN: usize = 20;

/// Score a model on labelled rows: measures, confusions, calibration and permutation importance
#[derive(clap::Args)]
#[command(after_help = "Examples:
  treebench evaluate churn.model april.csv
  treebench evaluate churn.model april.csv --positive left --format json")]
pub struct Args {
    /// A model that `treebench fit` saved, or an .isod file
    model: PathBuf,
    /// Labelled rows that the model was not trained on; columns are matched by name
    data: PathBuf,
    /// The class that precision, recall and calibration are about [default: the threshold's, or the second of two]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    positive: Option<String>,
    /// What mistakes cost in the measure `cost`, as yes:5 or yes>no:5;no>yes:2 [default: the model's own costs]
    #[arg(long, value_name = "CLASS:COST;...", allow_hyphen_values = true)]
    costs: Option<String>,
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    options: DataOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let model = treebench::load_model(&args.model)?;
    let scoring = Scoring::new(&model.schema().classes, args.positive.as_deref(), args.costs.as_deref())?;
    let data = treebench::locate(&args.data, &args.options.read_options())?;
    let loaded = output::during("reading", || tree_io::read_labelled(&data.source, &model, &data.options))?;
    data.notices.iter().chain(&loaded.notices).for_each(output::notice);
    let found = output::during("evaluating", || {
        treebench::evaluate(&model, &loaded.dataset, &scoring, &Cancel::default())
    })?;
    if let [first, ..] = &found.unknown_classes[..] {
        let count = found.unknown_classes.len();
        output::notice(format!(
            "the model never met {count} of the classes, such as {first:?}; their rows count as mistakes"
        ));
    }
    match args.format {
        Format::Json => output::print_json(&serde_json::to_value(found)?),
        Format::Text => {
            let parts =
                [measures(&found), confusions(&found), calibration(&model, &found), importances(&found)];
            Ok(output::print(parts.concat())?)
        }
    }
}

fn measures(found: &Assessment) -> String {
    let mut lines = vec![["rows".to_owned(), found.rows.to_string()]];
    lines.extend(found.positive.iter().map(|class| ["positive class".to_owned(), class.clone()]));
    let line = |measure: Measure| Some([measure.title().to_owned(), readable(found.measures.get(measure)?)]);
    lines.extend(Measure::ALL.into_iter().filter_map(line));
    output::columns("", &lines)
}

/// The commonest pairs, in the classes' order.
fn confusions(found: &Assessment) -> String {
    let mut by_size: Vec<usize> = (0..found.confusions.len()).collect();
    let rank = |&at: &usize| &found.confusions[at];
    by_size.sort_by(|a, b| {
        let is_right = |at| rank(at).actual == rank(at).predicted;
        is_right(a).cmp(&is_right(b)).then(rank(b).rows.total_cmp(&rank(a).rows))
    });
    let shown: BTreeSet<&usize> = by_size.iter().take(SHOWN).collect();
    let title = match by_size.len() {
        0 => return String::new(),
        1..=SHOWN => "confusions".to_owned(),
        n_pairs => format!("confusions: the commonest mistakes, {SHOWN} of {n_pairs} pairs"),
    };
    let lines =
        shown.into_iter().map(rank).map(|own| [own.actual.clone(), own.predicted.clone(), count(own.rows)]);
    table(&title, ["actual", "predicted", "rows"], lines)
}

fn calibration(model: &Model, found: &Assessment) -> String {
    let title = match &found.positive {
        _ if model.schema().is_regression() => "calibration, by deciles of the prediction",
        Some(_) => "calibration of the positive class's probability",
        None => "calibration of the predicted class's probability",
    };
    let lines = found
        .calibration
        .iter()
        .map(|bin| [readable(bin.predicted), readable(bin.observed), count(bin.rows)]);
    table(title, ["predicted", "observed", "rows"], lines)
}

fn importances(found: &Assessment) -> String {
    let title = format!(
        "permutation importance: the rise in {} when a column is shuffled",
        found.importance_measure.title()
    );
    let lines = found
        .importances
        .iter()
        .take(SHOWN)
        .map(|own| [own.column.clone(), readable(own.rise), readable(own.sd)]);
    table(&title, ["column", "rise", "sd"], lines)
}

fn table(title: &str, header: [&str; 3], lines: impl Iterator<Item = [String; 3]>) -> String {
    let lines: Vec<_> = [header.map(String::from)].into_iter().chain(lines).collect();
    format!("\n{title}\n{}", output::columns("  ", &lines))
}

fn count(rows: f64) -> String {
    if rows.fract() == 0.0 { rows.to_string() } else { readable(rows) }
}

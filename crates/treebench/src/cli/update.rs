//! `treebench update`

use std::path::PathBuf;

use isodendron::{Decay, Update};
use tree_core::Learner;
use tree_core::params::Setting;

use super::data_options::DataOptions;
use super::output::{self, Format};
use super::{fit, model_file};

/// Teach an isodendron model more rows, keeping its splits
#[derive(clap::Args)]
#[command(after_help = "Examples:
  treebench update sales.model march.csv --out sales.model
  treebench update old.isod march.csv --decay none --out new.isod")]
pub struct Args {
    /// An isodendron model, or an .isod file
    model: PathBuf,
    /// Labelled rows, which may bring new classes; columns are matched by name
    data: PathBuf,
    /// Where to save the new model; a name that ends in .isod gives that format
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// Replace an .isod file at --out, or a file that is not a model
    #[arg(long, alias = "force")]
    overwrite: bool,
    /// What happens to the old counts: none, stored, or a factor such as 0.9 [default: the model's]
    #[arg(long, value_parser = setting(Decay::None))]
    decay: Option<Decay>,
    /// The most class counts kept per leaf, or none [default: the model's]
    #[arg(long, value_name = "N", value_parser = setting(None::<usize>))]
    max_targets: Option<Cap>,
    /// How to print the diagnostics
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    options: DataOptions,
}

/// Under another name, so that clap does not read the nested option as a flag whose value may be left out.
type Cap = Option<usize>;

/// Reads a flag as a spec reads the parameter.
fn setting<T: Setting + Copy>(blank: T) -> impl Fn(&str) -> Result<T, String> + Clone {
    move |text| {
        let mut value = blank;
        value.read(text).map(|()| value).map_err(|expected| format!("use {expected}"))
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let model = treebench::load_model(&args.model)?;
    let mut update = Update::default();
    update = args.decay.map_or(update, |decay| update.decay(decay));
    update = args.max_targets.map_or(update, |cap| update.max_targets(cap));
    let learner = update.learner(&model)?;
    fit::check_destination(&args.out, &args.data)?;
    model_file::check_replaceable(&args.out, args.overwrite)?;
    let data = treebench::locate(&args.data, &args.options.read_options())?;
    let loaded = output::during("reading", || tree_io::read_labelled(&data.source, &model, &data.options))?;
    data.notices.iter().chain(&loaded.notices).for_each(output::notice);

    let (updated, found) =
        output::during("updating", || update.partial_fit_dataset(&model, &loaded.dataset))?;
    match args.out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("isod")) {
        true => model_file::save_isod(&updated, &args.out, args.overwrite)?,
        false => updated.save(&args.out)?,
    }
    if args.format == Format::Json {
        return output::print_json(&serde_json::to_value(found)?);
    }
    let new_classes = if found.new_classes.is_empty() { "none".into() } else { found.new_classes.join(", ") };
    let mut lines = vec![
        ("learner", (&learner as &dyn Learner).spec().to_string()),
        ("new rows", found.rows.to_string()),
        ("new classes", new_classes),
        ("leaves", format!("{}, decayed {}, emptied {}", found.leaves, found.decayed, found.emptied.len())),
        ("largest decay", found.largest_decay.to_string()),
        ("saved to", args.out.display().to_string()),
    ];
    lines.retain(|(name, _)| *name != "new classes" || !model.schema().is_regression());
    let lines: Vec<_> = lines.into_iter().map(|(name, value)| [name.to_owned(), value]).collect();
    Ok(output::print(output::columns("", &lines))?)
}

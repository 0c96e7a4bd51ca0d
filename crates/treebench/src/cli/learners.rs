//! `treebench learners`

use tree_core::train::ParameterInfo;
use tree_core::{Learner, Result};
use treebench::registry;

use super::output;

/// List every learner, parameter, default and preset
#[derive(clap::Args)]
#[command(after_help = "Examples:
  treebench learners
  treebench learners asymtree")]
pub struct Args {
    /// List only this learner
    name: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut sections = Vec::new();
    if let Some(name) = &args.name {
        sections.push(describe(&*registry().parse(name)?)?);
    } else {
        for learner in registry().learners() {
            sections.push(describe(&**learner)?);
        }
        sections
            .extend(registry().aliases().iter().map(|(name, spec)| format!("{name}: short for {spec}\n")));
    }
    sections.push("Write a learner as NAME or NAME:key=value,key=value. Keys override the preset.\n".into());
    Ok(output::print(sections.join("\n"))?)
}

fn describe(learner: &dyn Learner) -> Result<String> {
    let under = |preset| learner.with(&[("preset", preset)]).map(|learner| learner.parameter_info());
    let shown =
        |parameter: &ParameterInfo| if parameter.is_active { &parameter.value } else { "-" }.to_owned();
    let mut rows =
        vec![["preset", "default", "published", "sets all the parameters below"].map(String::from)];
    for (default, published) in under("default")?.iter().zip(&under("published")?) {
        if default.is_own || default.is_active || published.is_active {
            rows.push([default.name.into(), shown(default), shown(published), default.help.into()]);
        }
    }
    Ok(format!("{}: {}\n{}", learner.name(), learner.about(), output::columns("  ", &rows)))
}

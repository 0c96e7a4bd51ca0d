//! `cargo xtask reproduce`: the published studies rerun, with the published figures beside ours.

mod asymtree;
mod hypothesis_tree;
mod isodendron;
pub mod suite;
mod thesis;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::table;

/// Rerun the published studies, and fail if a figure that should match does not
#[derive(clap::Args)]
pub struct Args {
    /// The studies to run [default: all]
    studies: Vec<Study>,
    /// A folder laid out as `cargo xtask fetch` leaves it [default: datasets/cache]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Take the hypothesis tree's baselines from scikit-learn, which is installed under target/
    #[arg(long)]
    sklearn: bool,
    /// Where to write thesis.csv, which holds every result of the thesis's grid [default: target/reproduce]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Study {
    /// The table of 18 sets and four models
    HypothesisTree,
    /// The grid of the multiway ID3 thesis
    Thesis,
    /// What the weight of asymmetry does to a tree
    Asymtree,
    /// That labels never choose a split
    Isodendron,
}

/// A line for each figure that should match and does not.
type Mismatches = Vec<String>;

pub fn run(args: Args) -> Result<()> {
    if let Some(folder) = &args.data {
        let shown = folder.display();
        ensure!(folder.join("data").is_dir(), "{shown} has no folder named data; give --data its parent");
    }
    let folder = args.data.unwrap_or_else(|| crate::in_repository("datasets/cache"));
    let out = args.out.unwrap_or_else(|| crate::in_repository("target/reproduce"));
    let mut mismatches = Mismatches::new();
    for study in if args.studies.is_empty() { Study::value_variants() } else { &args.studies } {
        mismatches.extend(match study {
            Study::HypothesisTree => hypothesis_tree::run(&folder, args.sklearn)?,
            Study::Thesis => thesis::run(&folder, &out)?,
            Study::Asymtree => asymtree::run(&suite::load(&folder)?)?,
            Study::Isodendron => isodendron::run(&suite::load(&folder)?)?,
        });
    }
    ensure!(mismatches.is_empty(), "these should match, and do not:\n{}", mismatches.join("\n"));
    Ok(())
}

fn name_skipped(names: &[&str]) {
    if !names.is_empty() {
        println!(
            "Skipped for want of data; run `cargo xtask fetch`, or pass --data: {}.\n",
            names.join(", ")
        );
    }
}

/// Whether `ours` rounds to a figure that was published with three decimals. Exact halves may round either way.
fn rounds_to(ours: f64, published: f64) -> bool {
    (ours - published).abs() <= 0.0005 + 1e-9
}

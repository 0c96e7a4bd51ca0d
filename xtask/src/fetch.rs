//! `cargo xtask fetch`: the data of the published studies that may not be bundled.

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};
use treebench::download::{Downloader, check_digest};
use treebench::openml::OpenMl;
use treebench::tree_core::{Dataset, file::atomic};
use treebench::tree_io::{self, ReadOptions};

/// Each set's name and OpenML number, and its rows, features and classes in the published table.
const SUITE: [(&str, u32, [usize; 3]); 14] = [
    ("banknote", 1462, [1372, 4, 2]),
    ("blood-transfusion", 1464, [748, 4, 2]),
    ("diabetes", 37, [768, 8, 2]),
    ("ionosphere", 59, [351, 34, 2]),
    ("sonar", 40, [208, 60, 2]),
    ("vehicle", 54, [846, 18, 4]),
    ("qsar-biodeg", 1494, [1055, 41, 2]),
    ("kc1", 1067, [2109, 21, 2]),
    ("pc1", 1068, [1109, 21, 2]),
    ("steel-plates-fault", 1504, [1941, 33, 2]),
    ("climate-crashes", 1467, [540, 20, 2]),
    ("segment", 40984, [2310, 18, 7]),
    ("wilt", 40983, [4839, 5, 2]),
    ("phoneme", 1489, [5404, 5, 2]),
];
const THESIS_URL: &str = "https://raw.githubusercontent.com/peppe212/Categorical-Multi-Split-Decision-Tree-Model/\
    62d656158aad9778332a400f094c978347a8358b";
/// As `sha256sum` prints them.
const THESIS_FILES: &str = include_str!("fetch/thesis.sha256");

/// Download the OpenML sets and the thesis's files, for `reproduce`
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cargo xtask fetch
  cargo xtask fetch thesis --out /data/treebench

TREEBENCH_OPENML_URL and TREEBENCH_THESIS_URL name mirrors.")]
pub struct Args {
    /// Fetch only this part
    #[arg(value_enum)]
    only: Option<Part>,
    /// Where to put the files [default: datasets/cache]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Openml,
    Thesis,
}

pub fn run(args: Args) -> Result<()> {
    let folder = args.out.unwrap_or_else(|| crate::in_repository("datasets/cache"));
    let mut missing = 0;
    if args.only != Some(Part::Thesis) {
        let openml = OpenMl::new(folder.join("openml"));
        missing += attempt(
            SUITE.iter().map(|&(name, id, shape)| (name, suite_set(&openml, &folder, name, id, shape))),
        );
    }
    if args.only != Some(Part::Openml) {
        let url = std::env::var("TREEBENCH_THESIS_URL").unwrap_or(THESIS_URL.into());
        let fetch = |(sha256, path)| (path, thesis_file(&Downloader::default(), &url, &folder, path, sha256));
        missing += attempt(thesis_files().map(fetch));
    }
    ensure!(
        missing == 0,
        "{missing} files are still missing from {}; running again resumes",
        folder.display()
    );
    println!("everything is in {}", folder.display());
    Ok(())
}

/// Runs downloads, and returns how many are missing. Two failures in a row suggest that the server is away.
fn attempt<'a>(downloads: impl ExactSizeIterator<Item = (&'a str, Result<()>)>) -> usize {
    let (mut missing, mut failures) = (downloads.len(), 0);
    for (name, outcome) in downloads {
        match outcome {
            Ok(()) => (missing, failures) = (missing - 1, 0),
            Err(_) => failures += 1,
        }
        eprintln!("{name}: {}", outcome.map_or_else(|error| format!("{error:#}"), |()| "ok".into()));
        if failures == 2 {
            break;
        }
    }
    missing
}

fn suite_set(openml: &OpenMl, folder: &Path, name: &str, id: u32, shape: [usize; 3]) -> Result<()> {
    let found = openml.locate_as_uploaded(id, &ReadOptions::default())?;
    let data = tree_io::read(&found.source, &found.options)?.dataset;
    let own = [data.n_rows(), data.schema().features.len(), data.schema().classes.len()];
    ensure!(own == shape, "openml:{id} has {own:?} rows, features and classes, but the study had {shape:?}");
    let folder = folder.join("data/suite");
    std::fs::create_dir_all(&folder)?;
    Ok(atomic::write(&folder.join(format!("{name}.csv")), &as_csv(&data)?)?)
}

fn as_csv(data: &Dataset) -> Result<Vec<u8>> {
    let (schema, mut writer) = (data.schema(), csv::Writer::from_writer(Vec::new()));
    writer.write_record(schema.features.iter().map(|feature| &*feature.name).chain(["class"]))?;
    for (row, &label) in data.rows().outer_iter().zip(data.labels()) {
        let cells = schema.features.iter().zip(row).map(|(feature, &cell)| match feature.categories() {
            _ if cell.is_nan() => String::new(),
            Some(names) => names[cell as usize].clone(),
            None => cell.to_string(),
        });
        writer.write_record(cells.chain([schema.classes[label as usize].clone()]))?;
    }
    Ok(writer.into_inner()?)
}

/// Each file's checksum, and its path in the cache.
fn thesis_files() -> std::vec::IntoIter<(&'static str, &'static str)> {
    THESIS_FILES.lines().filter_map(|line| line.split_once("  ")).collect::<Vec<_>>().into_iter()
}

fn thesis_file(downloader: &Downloader, url: &str, folder: &Path, path: &str, sha256: &str) -> Result<()> {
    let remote = path.replace("data/thesis", "Datasets").replace("expected/thesis", "Results");
    let check = |bytes: Vec<u8>| check_digest("SHA-256", &Sha256::digest(bytes), sha256);
    Ok(downloader.fetch(&format!("{url}/{remote}"), &folder.join(path), check)?)
}

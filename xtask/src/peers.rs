//! `cargo xtask peers`: treebench and the fastest other libraries, side by side on equal threads.

mod contests;
mod ours;
mod theirs;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use contests::{Contest, Likeness};
use theirs::Peers;

/// Time treebench beside its peers, which are installed under target/
#[derive(clap::Args)]
pub struct Args {
    /// Run only the contests whose names contain one of these
    only: Vec<String>,
    /// Threads for both sides
    #[arg(long, default_value_t = 1)]
    threads: usize,
    /// Instead of peers, time treebench on two threads against itself on one
    #[arg(long, conflicts_with = "threads")]
    scaling: bool,
    /// A folder with data/suite, data/large, data/mixed, data/tables and data/regression, for the contests on real data [default: datasets/cache]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

/// The best time of some work, and what is known of the model that it made or used.
#[derive(Clone, Copy, Debug, Default)]
struct Timing {
    seconds: f64,
    /// On the training rows; R² for numbers.
    accuracy: Option<f64>,
    /// On the test rows: the log loss, or the root mean squared error.
    loss: Option<f64>,
    leaves: Option<f64>,
}

impl Timing {
    /// The middle one of several runs.
    fn median(run: impl FnMut(usize) -> Result<Self>) -> Result<Self> {
        const RUNS: usize = 5;
        let mut timings: Vec<Self> = (0..RUNS).map(run).collect::<Result<_>>()?;
        Ok(*timings.select_nth_unstable_by(RUNS / 2, |a, b| a.seconds.total_cmp(&b.seconds)).1)
    }

    /// Whether the two trees are alike enough for their times to be compared.
    fn resembles(self, other: Self, likeness: Likeness) -> bool {
        let (accuracy, leaves) = match likeness {
            Likeness::Identical => (1e-12, 0.0),
            Likeness::Similar => (0.02, 0.1),
            Likeness::AsAccurate => {
                return self.loss.zip(other.loss).is_some_and(|(ours, theirs)| ours <= 1.03 * theirs);
            }
            Likeness::Unrelated => return true,
        };
        self.accuracy.zip(other.accuracy).is_some_and(|(ours, theirs)| (ours - theirs).abs() <= accuracy)
            && self
                .leaves
                .zip(other.leaves)
                .is_none_or(|(ours, theirs)| (ours / theirs - 1.0).abs() <= leaves)
    }
}

pub fn run(args: Args) -> Result<()> {
    let data = args.data.unwrap_or_else(|| crate::in_repository("datasets/cache"));
    let peers = Peers::new(crate::in_repository("target/peers"))?;
    let mut contests = if args.scaling { contests::scaling() } else { contests::against_peers(&data) };
    contests
        .retain(|contest| args.only.is_empty() || args.only.iter().any(|part| contest.name.contains(part)));
    let (mut rows, mut ratios, mut unlike) = (Vec::new(), Vec::new(), Vec::new());
    for contest in contests {
        let Contest { name, likeness, target, .. } = &contest;
        if let Some(missing) = contest.missing_file() {
            eprintln!("skipped {name}: there is no {}; pass --data", missing.display());
            continue;
        }

        peers.prepare(&contest)?;
        let ours = ours::time(&contest, &peers.folder, if args.scaling { 2 } else { args.threads })?;
        let mut rivals = peers.time(&contest, args.threads)?;
        if args.scaling {
            rivals.push(("one thread", ours::time(&contest, &peers.folder, 1)?));
        }
        let judges = if matches!(likeness, Likeness::AsAccurate) { &rivals[..1] } else { &rivals };
        let differing = judges.iter().filter(|(_, theirs)| !ours.resembles(*theirs, *likeness));
        unlike.extend(differing.map(|(peer, theirs)| format!("{name}: {ours:?}, but {peer} {theirs:?}")));
        let Some((peer, theirs)) = rivals.into_iter().min_by(|a, b| a.1.seconds.total_cmp(&b.1.seconds))
        else {
            continue;
        };
        let ratio = theirs.seconds / ours.seconds;
        let verdict = if ratio < *target { format!("{target}, missed") } else { target.to_string() };
        let [own_time, peer_time] = [ours, theirs].map(|timing| three_digits(timing.seconds * 1e3));
        rows.push(vec![name.clone(), own_time, peer.to_owned(), peer_time, three_digits(ratio), verdict]);
        eprintln!("{name}: {} times as fast", three_digits(ratio));
        ratios.push((name.clone(), ratio));
    }
    ensure!(!rows.is_empty(), "no contest was run; check the names given");
    crate::table::print("Work|treebench, ms|Fastest peer|Peer, ms|Ratio|Target", rows);
    let chart = peers.folder.join("ratios.svg");
    tree_core::file::atomic::write(
        &chart,
        tree_report::ratio_chart("times as fast as the fastest peer", &ratios).as_bytes(),
    )?;
    eprintln!("the chart is {}", chart.display());
    ensure!(unlike.is_empty(), "these trees are not comparable:\n{}", unlike.join("\n"));
    Ok(())
}

fn three_digits(number: f64) -> String {
    format!("{number:.*}", (2 - number.log10().floor() as i32).max(0) as usize)
}

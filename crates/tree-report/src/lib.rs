//! Statistics, tables and figures from saved results. Nothing here fits a model.
//!
//! A [`ScoreTable`] holds one measure's scores, an [`Analysis`] ranks and tests them, and a [`Report`] writes
//! both for a terminal, a page or a paper.
//!
//! ```
//! use tree_report::{Analysis, Options, ScoreTable};
//!
//! let cells = |line: &str| line.split(' ').map(String::from).collect::<Vec<_>>();
//! let rows = ["iris 0.95 0.93", "wine 0.97 0.91", "glass 0.70 0.71"].map(cells);
//! let scores = ScoreTable::from_cells(&cells("dataset ours theirs"), &rows, Some("accuracy"), None)?;
//! let analysis = Analysis::new(&scores, Options::default())?;
//! assert_eq!(analysis.standings[0].learner, "ours");
//! assert_eq!(analysis.too_few_sets.map(|few| few.needed), Some(6));
//! # Ok::<(), tree_core::Error>(())
//! ```

#![forbid(unsafe_code)]

mod analysis;
mod diagnostics;
mod division;
mod figures;
mod foreign;
mod page;
mod part;
mod plot;
mod prose;
mod report;
mod score_table;
mod sizes;
mod stats;
mod summary;
mod table;
mod tables;
mod text;
mod verdict;

pub use analysis::{Analysis, Options, Pair, PairTest, Standing, TooFewSets};
pub use plot::ratio_chart;
pub use report::{Format, Report};
pub use score_table::ScoreTable;
pub use stats::{Friedman, Odds, mean_ranks};
pub use verdict::outlook;

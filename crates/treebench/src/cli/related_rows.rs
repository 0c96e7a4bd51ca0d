//! The options that say which rows are not independent, which `compare` and `fit` share.

use tree_eval::Resampling;

#[derive(clap::Args)]
pub struct RelatedRows {
    /// Keep rows with the same value in this column on one side of every split into training and test rows
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// Keep rows with the same features on one side of every such split
    #[arg(long)]
    group_copies: bool,
    /// Test on later rows by this column of numbers or dates, and train only on earlier ones
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
}

impl RelatedRows {
    /// `resampling`, with what is given here.
    pub fn over(&self, resampling: Resampling) -> Resampling {
        Resampling {
            group: self.group.clone().or(resampling.group),
            group_copies: self.group_copies || resampling.group_copies,
            time: self.time.clone().or(resampling.time),
            ..resampling
        }
    }
}

//! Times the search that the peer `sklearn-grid` makes: 10 depths by 10 leaf sizes on 5 folds, and then a refit.
//!
//! `cargo run --release --example grid_search -- small.csv`

use std::time::Instant;

use tree_core::{Cancel, Error, FitOptions, Result};
use tree_eval::{Grid, Tuning};

const DEPTHS: &str = "2 3 4 5 6 8 10 12 16 none";
const LEAF_SIZES: &str = "1 2 3 4 5 8 10 15 20 30";

fn main() -> Result<()> {
    let source = std::env::args().nth(1).ok_or_else(|| Error::usage("name a data set"))?;
    let data = treebench::load(source, &Default::default())?.dataset;
    let cart = treebench::registry().parse("cart:preset=published")?;
    let axes = [("max_depth", DEPTHS), ("min_samples_leaf", LEAF_SIZES)]
        .map(|(key, values)| (key.to_owned(), values.split(' ').map(String::from).collect()));
    let search = |_| {
        let start = Instant::now();
        let grid = Grid::product(&*cart, &axes.to_vec())?;
        let best = &grid.learners()[grid.choose(&data, None, &Tuning::default(), 42, &Cancel::default())?];
        let model = best.fit(&data.train_set()?, &FitOptions::default())?;
        Ok((start.elapsed(), model))
    };
    let runs = (0..15).map(search).collect::<Result<Vec<_>>>()?;
    if let Some((time, model)) = runs.iter().min_by_key(|(time, _)| *time) {
        println!("{time:.1?} at best, on {} threads: {model:?}", rayon::current_num_threads());
    }
    Ok(())
}

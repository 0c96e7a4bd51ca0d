//! The tables as the thesis's scripts handed them to each tree. The archive's quirks live here, not in a learner.

use tree_core::data::{Binning, Encoder, Encoding, bin_midpoint, equal_width_edges};
use tree_core::ndarray::{Array2, Axis};
use tree_core::{Dataset, Result, Schema};

use super::grid::Tree;

/// Every archived run of the multiway tree in binned mode used this many, whatever its row says.
const ARCHIVED_BINS: usize = 20;

/// A mode, with its number of bins.
#[derive(Clone, Copy)]
pub enum Reading {
    Classic,
    Median(usize),
    Binned(usize),
}

/// `data` ready for `tree`, with any bins and indicators made from the rows of `basis`.
pub fn prepare(data: &Dataset, basis: &Dataset, tree: Tree, reading: Reading) -> Result<Dataset> {
    let binned = |data, bins| {
        let binning = Some(Binning::EqualWidth { bins, clamp: true });
        encode(data, basis, Encoding { binning, ..Encoding::default() })
    };
    let one_hot = Encoding { one_hot: true, ..Encoding::default() };
    match (tree, reading) {
        (Tree::Multiway, Reading::Classic) => whole_numbers_first(data, basis),
        (Tree::Multiway, Reading::Median(_)) => Ok(data.clone()),
        (Tree::Multiway, Reading::Binned(_)) => binned(data, ARCHIVED_BINS),
        (Tree::Comparison, Reading::Classic) => encode(data, basis, one_hot),
        (Tree::Comparison, Reading::Median(bins)) => encode(&midpoints(data, basis, bins)?, basis, one_hot),
        (Tree::Comparison, Reading::Binned(bins)) => {
            encode(&binned(data, bins)?, &binned(basis, bins)?, one_hot)
        }
    }
}

/// The order of columns decides ties.
fn whole_numbers_first(data: &Dataset, basis: &Dataset) -> Result<Dataset> {
    let mut order: Vec<usize> = (0..data.rows().ncols()).collect();
    order.sort_by_key(|&at| basis.rows().column(at).iter().any(|value| value.fract() != 0.0));
    let features = order.iter().map(|&at| data.schema().features[at].clone()).collect();
    with_cells(data, Schema { features, ..data.schema().clone() }, data.rows().select(Axis(1), &order))
}

fn midpoints(data: &Dataset, basis: &Dataset, bins: usize) -> Result<Dataset> {
    let (set, mut cells) = (basis.train_set()?, data.rows().to_owned());
    for feature in (0..set.columns().n_features()).filter(|&feature| !set.columns().is_categorical(feature)) {
        let edges = equal_width_edges(set.columns().get(feature).values(), bins);
        cells.column_mut(feature).mapv_inplace(|value| bin_midpoint(&edges, value));
    }
    with_cells(data, data.schema().clone(), cells)
}

fn encode(data: &Dataset, basis: &Dataset, encoding: Encoding) -> Result<Dataset> {
    let set = basis.train_set()?;
    let Some(encoder) = Encoder::fit(encoding, &set)?.0 else { return Ok(data.clone()) };
    let rows = data.rows_for(set.schema())?;
    let mut cells = Array2::zeros((data.n_rows(), encoder.schema().features.len()));
    for (row, mut slots) in rows.outer_iter().zip(cells.outer_iter_mut()) {
        slots
            .iter_mut()
            .zip(encoder.encode_row(|feature| row[feature]))
            .for_each(|(slot, cell)| *slot = cell);
    }
    with_cells(data, encoder.schema().clone(), cells)
}

fn with_cells(data: &Dataset, schema: Schema, cells: Array2<f64>) -> Result<Dataset> {
    Dataset::new(schema, cells, data.labels().to_vec(), None)
}

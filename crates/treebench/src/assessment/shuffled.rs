//! Predicting a table again and again, with one column shuffled.

use ndarray::{Array2, ArrayView2, Axis, aview1};
use tree_core::data::Block;
use tree_core::model::Aggregate;
use tree_core::tree::NodeId;
use tree_core::{Model, Result};

/// If at most one tree in this many reads a column, running just those is quicker than the model's own prediction.
const FEW_TREES: usize = 8;

/// Probabilities by row and class, or one column of numbers.
pub type Predictions = Array2<f64>;

/// A model and the rows that it is to predict.
pub struct Shuffler<'a> {
    model: &'a Model,
    /// As they were given, except during a prediction.
    rows: Array2<f64>,
    /// For each column, the trees that read it.
    readers: Vec<Vec<usize>>,
    /// Once needed: the rows as the trees see them, and the sum of all trees on them.
    encoded: Option<(Array2<f64>, Array2<f64>)>,
}

impl<'a> Shuffler<'a> {
    pub fn new(model: &'a Model, rows: ArrayView2<'_, f64>) -> Self {
        let mut readers = vec![Vec::new(); rows.ncols()];
        for (member, tree) in model.trees().iter().enumerate() {
            for feature in (0..tree.n_nodes() as NodeId).flat_map(|at| tree.rule(at).features()) {
                let own = &mut readers[source(model, feature)];
                own.extend((own.last() != Some(&member)).then_some(member));
            }
        }
        Self { model, rows: rows.to_owned(), readers, encoded: None }
    }

    pub fn is_read(&self, column: usize) -> bool {
        !self.readers[column].is_empty()
    }

    /// With no column shuffled.
    pub fn usual(&self) -> Result<Predictions> {
        predict(self.model, &self.rows)
    }

    /// With the cells of `column` taken in `order`.
    pub fn shuffled(&mut self, column: usize, order: &[usize]) -> Result<Predictions> {
        let (model, readers) = (self.model, &self.readers[column]);
        if model.blend_width().is_some() || readers.len() * FEW_TREES > model.trees().len() {
            return reordered(&mut self.rows, &[column], order, |rows| predict(model, rows));
        }
        let (cells, total) = match &mut self.encoded {
            Some(encoded) => encoded,
            none => {
                let cells = encode(model, &self.rows)?;
                let total = sum_trees(model, 0..model.trees().len(), &cells);
                none.insert((cells, total))
            }
        };
        let features: Vec<usize> = (0..cells.ncols()).filter(|&own| source(model, own) == column).collect();
        let sum_readers = |cells: &Array2<f64>| sum_trees(model, readers.iter().copied(), cells);
        let change = reordered(cells, &features, order, sum_readers) - sum_readers(cells);
        Ok(combine(model, change + &*total))
    }
}

/// The column that one of the trees' features comes from.
fn source(model: &Model, feature: usize) -> usize {
    model.encoder().map_or(feature, |encoder| encoder.source(feature))
}

fn predict(model: &Model, rows: &Array2<f64>) -> Result<Predictions> {
    if model.schema().is_regression() {
        Ok(ndarray::Array1::from(model.predict_values(rows.view())?).insert_axis(Axis(1)))
    } else {
        model.predict_proba(rows.view())
    }
}

/// Calls `read` while `columns` are in `order`.
fn reordered<T>(
    cells: &mut Array2<f64>,
    columns: &[usize],
    order: &[usize],
    read: impl FnOnce(&Array2<f64>) -> T,
) -> T {
    let originals: Vec<_> = columns.iter().map(|&at| (at, cells.column(at).to_vec())).collect();
    for (at, original) in &originals {
        cells.column_mut(*at).iter_mut().zip(order).for_each(|(cell, &row)| *cell = original[row]);
    }
    let outcome = read(cells);
    originals.iter().for_each(|(at, original)| cells.column_mut(*at).assign(&aview1(original)));
    outcome
}

fn encode(model: &Model, rows: &Array2<f64>) -> Result<Array2<f64>> {
    let mut cells = Array2::zeros((rows.nrows(), model.tree_schema().features.len()));
    for (mut encoded, row) in cells.outer_iter_mut().zip(rows.outer_iter()) {
        encoded.assign(&aview1(&model.encode_row(&row.to_vec())?));
    }
    Ok(cells)
}

/// What the trees `members` add to each row's scores.
fn sum_trees(model: &Model, members: impl Iterator<Item = usize>, cells: &Array2<f64>) -> Array2<f64> {
    let combination = model.combination();
    let n_scores = combination.n_scores(model.schema().n_outputs());
    let (mut sums, mut leaves) = (vec![0.0; cells.nrows() * n_scores], vec![0; cells.nrows()]);
    for member in members {
        let tree = &model.trees()[member];
        tree.route(
            Block::F64(cells.as_slice().expect("made in standard layout")),
            cells.ncols(),
            &mut leaves,
        );
        let own = match combination.aggregate {
            Aggregate::Mean => 0..n_scores,
            Aggregate::Sum => member % n_scores..member % n_scores + 1,
        };
        for (&leaf, sums) in leaves.iter().zip(sums.chunks_exact_mut(n_scores)) {
            tree.answers().add_value(leaf, 1.0, &mut sums[own.clone()]);
        }
    }
    Array2::from_shape_vec((cells.nrows(), n_scores), sums).expect("one sum per row and score")
}

fn combine(model: &Model, sums: Array2<f64>) -> Predictions {
    let (combination, n_outputs) = (model.combination(), model.schema().n_outputs());
    if combination.aggregate == Aggregate::Mean {
        return sums / model.trees().len() as f64;
    }
    let (n_rows, n_scores) = sums.dim();
    let (scores, _) = (sums + aview1(&combination.base)).into_raw_vec_and_offset();
    let mut predictions = vec![0.0; n_rows * n_outputs];
    for (scores, prediction) in scores.chunks_exact(n_scores).zip(predictions.chunks_exact_mut(n_outputs)) {
        combination.link.apply(scores, prediction);
    }
    Array2::from_shape_vec((n_rows, n_outputs), predictions).expect("one prediction per row")
}

#[cfg(test)]
mod tests {
    use tree_core::data::Preprocessing;
    use tree_core::train::FitOptions;

    use super::*;

    #[test]
    fn running_a_few_trees_predicts_as_the_whole_model_does() {
        let options = FitOptions { preprocessing: Preprocessing::Adapt, ..FitOptions::default() };
        for (name, spec) in [
            ("credit-g", "forest:trees=40,max_depth=1"),
            ("credit-g", "boost:rounds=40,max_depth=1"),
            ("credit-g", "hypothesis-tree:trees=40,max_depth=1,max_features=2"),
            ("penguins", "isodendron:preset=published,trees=40,max_depth=1,max_features=1"),
            ("vehicle", "boost:rounds=10,max_depth=1"),
            ("concrete", "boost:rounds=40,max_depth=1"),
        ] {
            let data = crate::load(name, &Default::default()).unwrap().dataset;
            let model =
                crate::registry().parse(spec).unwrap().train(&data.train_set().unwrap(), &options).unwrap();
            let (mut shuffler, order) =
                (Shuffler::new(&model, data.rows()), Vec::from_iter((0..data.n_rows()).rev()));
            for column in 0..data.rows().ncols() {
                if shuffler.is_read(column) {
                    let mut rows = data.rows().to_owned();
                    rows.column_mut(column).assign(&data.rows().column(column).select(Axis(0), &order));
                    let errors = shuffler.shuffled(column, &order).unwrap() - predict(&model, &rows).unwrap();
                    assert!(
                        errors.iter().all(|error| error.abs() < 1e-9),
                        "{spec} on {name}, column {column}"
                    );
                }
            }
            assert!(shuffler.encoded.is_some(), "{spec} on {name} never took the short way");
        }
    }
}

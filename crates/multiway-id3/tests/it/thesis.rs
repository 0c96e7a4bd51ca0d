use multiway_id3::ndarray::{Array2, ArrayView1, array};
use multiway_id3::{Criterion, Learner, Mode, MultiwayId3, Unseen};
use tree_core::data::Preprocessing;
use tree_core::train::FitOptions;
use tree_core::{Dataset, Seed};

use crate::{predict, random_table, table};

/// A column, with its threshold if it is numeric.
type Candidate = (usize, Option<f64>);

/// The thesis's rules, word for word. It grows only the path of the row that it is asked about.
struct Literal<'a> {
    cells: Array2<f64>,
    labels: &'a [u32],
    criterion: Criterion,
    limits: [usize; 3],
}

impl Literal<'_> {
    fn counts(&self, rows: &[usize]) -> [usize; 3] {
        [0, 1, 2].map(|class| rows.iter().filter(|&&row| self.labels[row] == class).count())
    }

    fn majority(&self, rows: &[usize]) -> u32 {
        (0..3).rev().max_by_key(|&class| self.counts(rows)[class as usize]).unwrap()
    }

    fn cost(&self, rows: &[usize]) -> f64 {
        let term = |count: usize| {
            let share = count.max(1) as f64 / rows.len() as f64;
            count as f64 * if self.criterion == Criterion::Gini { 1.0 - share } else { -share.log2() }
        };
        self.counts(rows).into_iter().map(term).sum()
    }

    fn answer(&self, categories: &[usize], asked: ArrayView1<'_, f64>) -> u32 {
        let key = |(column, threshold): Candidate, row: ArrayView1<'_, f64>| {
            threshold.map_or(row[column] as i32, |threshold| i32::from(row[column] > threshold))
        };
        let branches = |candidate, rows: &[usize]| {
            let own = |&row: &usize| key(candidate, self.cells.row(row));
            let mut rows = rows.to_vec();
            rows.sort_by_key(own);
            rows.chunk_by(|a, b| own(a) == own(b))
                .map(|rows| (own(&rows[0]), rows.to_vec()))
                .collect::<Vec<_>>()
        };
        let (categorical, numeric): (Vec<_>, Vec<_>) =
            (0..categories.len()).partition(|&at| categories[at] > 0);
        let mut candidates: Vec<Candidate> = categorical.into_iter().map(|column| (column, None)).collect();
        for column in numeric {
            let mut values = self.cells.column(column).to_vec();
            values.sort_by(f64::total_cmp);
            values.dedup();
            candidates.extend(values.into_iter().map(|value| (column, Some(value))));
        }
        let [max_depth, min_split, min_leaf] = self.limits;
        let all: Vec<usize> = (0..self.labels.len()).collect();
        let mut rows = all.clone();
        for _ in 0..max_depth {
            if self.cost(&rows) == 0.0 || candidates.is_empty() || rows.len() < min_split {
                break;
            }
            let cost = |&own| branches(own, &rows).iter().map(|(_, rows)| self.cost(rows)).sum::<f64>();
            let costs: Vec<f64> = candidates.iter().map(cost).collect();
            let least = costs.iter().copied().fold(f64::MAX, f64::min);
            let taken = candidates.remove(costs.iter().position(|cost| cost - least < 1e-10).unwrap());
            let branches = branches(taken, &rows);
            if branches.iter().any(|(_, rows)| rows.len() < min_leaf) {
                break;
            }
            let is_dead_end = taken.1.is_some() && branches.len() == 1;
            match branches.into_iter().find(|(own, _)| *own == key(taken, asked) && !is_dead_end) {
                Some((_, own)) => rows = own,
                None => return self.majority(&all),
            }
        }
        self.majority(&rows)
    }
}

/// The numbers as the median mode trains on them, in three bins.
fn midpoints(data: &Dataset, categories: &[usize]) -> Array2<f64> {
    let mut cells = data.rows().to_owned();
    for (mut column, _) in cells.columns_mut().into_iter().zip(categories).filter(|(_, count)| **count == 0) {
        let (low, high) = column.fold((f64::MAX, f64::MIN), |(low, high), &x| (low.min(x), high.max(x)));
        let width = (high - low) / 3.0;
        let edges = [low - (high - low) / 1000.0, low + width, low + 2.0 * width, high];
        column
            .mapv_inplace(|x| edges.windows(2).find(|bin| x <= bin[1]).map(|b| (b[0] + b[1]) / 2.0).unwrap());
    }
    cells
}

#[test]
fn answers_equal_those_of_the_literal_rules() {
    for case in 0..150 {
        let mut random = Seed::new(case);
        let (data, categories) = random_table(&mut random);
        let train = data.select(&(0..data.n_rows()).filter(|row| row % 4 != 1).collect::<Vec<_>>());
        let criterion = [Criterion::Entropy, Criterion::Gini][random.below(2)];
        let limits = [[2, 50, 50], [2, 2, 6], [1, 1, 3]].map(|values| values[random.below(3)]);
        let mut learner = MultiwayId3::published().criterion(criterion);
        learner = learner.max_depth(limits[0]).min_samples_split(limits[1]).min_samples_leaf(limits[2]);
        let mut cells = train.rows().to_owned();
        if case % 3 == 0 {
            (learner, cells) = (learner.mode(Mode::Median).bins(3), midpoints(&train, &categories));
        }
        let literal = Literal { cells, labels: train.labels(), criterion, limits };
        let expected: Vec<u32> =
            data.rows().outer_iter().map(|row| literal.answer(&categories, row)).collect();
        assert_eq!(predict(&learner.fit_dataset(&train).unwrap(), &data), expected, "case {case}");
    }
}

#[test]
fn a_value_without_a_branch_is_answered_by_the_root_or_by_its_node() {
    let (sites, soils) = ([0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1], [0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 1]);
    let rows = Array2::from_shape_fn((11, 2), |(row, column)| f64::from([sites, soils][column][row]));
    let data = table(&[2, 3], rows, vec![1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0], None);
    let asked = table(&[2, 3], array![[0.0, 2.0], [0.0, 0.0], [1.0, 2.0]], vec![0, 1, 0], None);
    for (unseen, expected) in [(Unseen::Root, [0, 1, 0]), (Unseen::Node, [1, 1, 0])] {
        let model = MultiwayId3::published().unseen(unseen).fit_dataset(&data).unwrap();
        assert_eq!(predict(&model, &asked), expected);
    }
}

#[test]
fn a_value_beyond_the_bins_is_unseen_as_published_and_nearest_by_default() {
    let (rows, labels) = (array![[0.0], [1.0], [2.0], [9.0], [10.0]], [0, 0, 0, 1, 1]);
    for (learner, expected) in [(MultiwayId3::published(), 0), (MultiwayId3::default(), 1)] {
        let model = learner.mode(Mode::Binned).bins(2).fit(&rows, &labels).unwrap();
        assert_eq!(model.predict(&array![[6.0], [11.0]]).unwrap().to_vec(), [1, expected]);
    }
}

#[test]
fn missing_values_are_refused_unless_they_may_be_encoded() {
    let data = table(&[0], array![[1.0], [f64::NAN], [3.0]], vec![0, 0, 1], None);
    let learner: &dyn Learner = &MultiwayId3::published();
    let fit = |preprocessing| {
        learner.train(&data.train_set().unwrap(), &FitOptions { preprocessing, ..FitOptions::default() })
    };
    assert!(
        fit(Preprocessing::Strict).unwrap_err().to_string().contains(r#"column "x0" has missing values"#)
    );
    assert_eq!(predict(&fit(Preprocessing::Adapt).unwrap(), &data), [0, 0, 1]);
}

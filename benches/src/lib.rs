//! Seeded tables for the benchmarks.

#![forbid(unsafe_code)]

use treebench::tree_core::data::Target;
use treebench::tree_core::ndarray::{Array2, ArrayView1};
use treebench::tree_core::{Dataset, Feature, Schema, Seed};

/// The make-up of a table. The label depends on the first three columns, and one label in twenty is random.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The number of rows.
    pub rows: usize,
    /// The number of columns; three or more.
    pub columns: usize,
    /// The number of classes; with 0 the label is a number.
    pub classes: usize,
    /// The percentage of cells that are zero.
    pub zeros: usize,
    /// The percentage of cells that are missing values.
    pub percent_missing: usize,
    /// The number of categories in the first and the last column; 0 leaves them numeric.
    pub categories: usize,
    /// Whether rows have fractional weights.
    pub weighted: bool,
}

impl Shape {
    /// 20,000 rows of 20 numbers, in two classes.
    pub const PLAIN: Self = Self {
        rows: 20_000,
        columns: 20,
        classes: 2,
        zeros: 0,
        percent_missing: 0,
        categories: 0,
        weighted: false,
    };

    /// The table; the same on every call.
    pub fn table(self) -> Dataset {
        const STEPS: usize = 1 << 30;
        let mut random = Seed::new(1);
        let mut rows = Array2::from_shape_simple_fn((self.rows, self.columns), || match random.below(100) {
            draw if draw < self.zeros => 0.0,
            _ => random.below(STEPS) as f64 / STEPS as f64,
        });
        let signal = |row: ArrayView1<'_, f64>| match random.below(20) {
            0 => random.uniform(),
            _ => (row[0] + row[1] * row[2]).fract(),
        };
        let signals = rows.outer_iter().map(signal);
        let target = match self.classes {
            0 => Target::Numbers(signals.collect()),
            classes => Target::Classes(signals.map(|signal| (signal * classes as f64) as u32).collect()),
        };
        let mut schema =
            Schema::numeric(self.columns, (0..self.classes).map(|class| class.to_string()).collect());
        for column in [0, self.columns - 1].into_iter().filter(|_| self.categories > 0) {
            schema.features[column] =
                Feature::categorical(format!("c{column}"), (0..self.categories).map(|code| code.to_string()));
            rows.column_mut(column).mapv_inplace(|cell| (cell * self.categories as f64).floor());
        }
        rows.mapv_inplace(|cell| if random.below(100) < self.percent_missing { f64::NAN } else { cell });
        let weights =
            self.weighted.then(|| (0..self.rows).map(|_| 0.5 + random.below(1000) as f64 / 999.0).collect());
        Dataset::with_target(schema, rows, target, weights).expect("the parts agree")
    }
}

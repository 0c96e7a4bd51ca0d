//! How one prepared column is made from a source column.

use super::categories::with_own_name;

use crate::data::Feature;

/// How one prepared column is made from a source column. Model files hold these.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Recipe {
    pub(super) source: usize,
    pub(super) fill: Option<f64>,
    pub(super) change: Change,
}

/// What a [`Recipe`] does to a cell once missing values are filled.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Change {
    /// Nothing.
    Keep,
    /// `(cell - mean) / deviation`.
    Standardize {
        /// What becomes 0.
        mean: f64,
        /// The distance that becomes 1.
        deviation: f64,
    },
    /// Bin `i` is `(edges[i], edges[i + 1]]`, and missing values come after the last.
    Bin {
        /// The bounds, ascending.
        edges: Vec<f64>,
        /// Whether values beyond the edges take the nearest bin, or count as unseen.
        clamp: bool,
    },
    /// Missing values become this category.
    MissingCategory(u32),
    /// 1 for this category, and else 0.
    Indicate(u32),
}

impl Recipe {
    /// What is done to the source column.
    pub fn change(&self) -> &Change {
        &self.change
    }

    /// Prepares one cell of the source column.
    pub fn apply(&self, cell: f64) -> f64 {
        let cell = self.fill.filter(|_| cell.is_nan()).unwrap_or(cell);
        match &self.change {
            Change::Keep => cell,
            Change::Standardize { mean, deviation } => (cell - mean) / deviation,
            Change::Bin { edges, .. } if cell.is_nan() => edges.len() as f64 - 1.0,
            Change::Bin { edges, clamp } => match bin_of(edges, cell) {
                Some(bin) => bin as f64,
                None if !clamp => crate::data::UNSEEN,
                None if cell <= edges[0] => 0.0,
                None => edges.len() as f64 - 2.0,
            },
            Change::MissingCategory(code) if cell.is_nan() => f64::from(*code),
            Change::MissingCategory(_) => cell,
            Change::Indicate(code) => f64::from(cell == f64::from(*code)),
        }
    }

    pub(super) fn keep(source: usize) -> Self {
        Self { source, fill: None, change: Change::Keep }
    }

    pub(super) fn is_identity(&self) -> bool {
        self.change == Change::Keep && self.fill.is_none()
    }

    /// Whether this may come after `previous`. Only indicators share a source, so no list of categories is copied twice.
    pub(super) fn may_follow(&self, previous: &Self) -> bool {
        match (&previous.change, &self.change) {
            (Change::Indicate(before), Change::Indicate(own)) => {
                (previous.source, before) < (self.source, own)
            }
            _ => previous.source < self.source,
        }
    }

    /// The prepared column's name and type, or `None` if the recipe does not suit `sources`.
    pub(super) fn feature(&self, sources: &[Feature]) -> Option<Feature> {
        /// An indicator repeats no more of its column's name, which keeps the names in proportion to the model.
        const LONGEST_PREFIX: usize = 100;
        let source = sources.get(self.source)?;
        let name = &source.name;
        let with_missing = |names| Feature::categorical(name, with_own_name(names, "(missing)"));
        Some(match &self.change {
            Change::Keep => source.clone(),
            Change::Standardize { .. } => Feature::numeric(format!("{name} (standardized)")),
            Change::Bin { edges, .. } if edges.len() < 2 => return None,
            Change::Bin { edges, .. } => {
                with_missing(edges.windows(2).map(|e| format!("({}, {}]", e[0], e[1])).collect())
            }
            Change::MissingCategory(_) => with_missing(source.categories()?.to_vec()),
            Change::Indicate(code) => Feature::numeric(format!(
                "{name:.LONGEST_PREFIX$}={}",
                source.categories()?.get(*code as usize)?
            )),
        })
    }
}

/// The edges of `bins` intervals of equal width over the finite `values`, which are ascending. The first edge is
/// lowered by a thousandth of the range, so that intervals closed on the right hold the least value too.
pub fn equal_width_edges(values: &[f64], bins: usize) -> Vec<f64> {
    let mut finite = values.iter().copied().filter(|value| value.is_finite());
    let low = finite.next().unwrap_or(0.0);
    let high = finite.next_back().unwrap_or(low);
    // Halves keep the range of huge values finite, and round as the whole would.
    let half_range = high / 2.0 - low / 2.0;
    let mut edges: Vec<f64> =
        (0..bins).map(|i| (low / 2.0 + i as f64 * (half_range / bins as f64)) * 2.0).collect();
    edges.push(high);
    edges[0] = (low - half_range * 0.002).min(low.next_down());
    edges.dedup();
    edges
}

/// The `i` with `edges[i] < value <= edges[i + 1]`, if there is one.
fn bin_of(edges: &[f64], value: f64) -> Option<usize> {
    edges.partition_point(|&edge| edge < value).checked_sub(1).filter(|bin| bin + 1 < edges.len())
}

/// The middle of the bin that holds `value`, or `value` itself if none does.
pub fn bin_midpoint(edges: &[f64], value: f64) -> f64 {
    bin_of(edges, value).map_or(value, |bin| edges[bin].midpoint(edges[bin + 1]))
}

//! The cuts of one column in one node.

/// A node's distinct values in one column, ascending, each with the cut just above it. Missing values count as one more
/// value, the first or the last.
#[derive(Debug, Default)]
pub struct Cuts {
    pub(crate) len: usize,
    pub(crate) codes: Vec<u32>,
    pub(crate) left: Vec<f64>,
    pub(crate) gains: Vec<f64>,
    pub(crate) best_gain: f64,
    pub(crate) right_sums: Vec<f64>,
}

impl Cuts {
    /// Each value's code.
    pub fn codes(&self) -> &[u32] {
        &self.codes[..self.len]
    }

    /// The weight up to and including each value.
    pub fn left_weights(&self) -> &[f64] {
        &self.left[..self.len]
    }

    /// The gain of the cut above each value. It is negative where the cut is not allowed, as after the last value.
    pub fn gains(&self) -> &[f64] {
        &self.gains[..self.len]
    }

    /// The lowest cut that ties with the best, and the best gain.
    pub(crate) fn best(&self, floor: f64, tie: f64) -> Option<(u32, f64)> {
        if self.len == 0 || self.best_gain < floor.max(0.0) {
            return None;
        }
        let least = (self.best_gain - tie).max(0.0);
        Some((lowest_reaching(self.codes(), self.gains(), least), self.best_gain))
    }
}

tree_core::vectorized! {
    fn lowest_reaching(codes: &[u32], gains: &[f64], least: f64) -> u32 {
        codes.iter().zip(gains).map(|(&code, &gain)| code | u32::from(gain >= least).wrapping_sub(1)).fold(u32::MAX, u32::min)
    }
}

//! The second-order gain of a cut.
//!
//! With `a` and `b` for the sides' hessians plus the L2 penalty, a cut gains `gl²/a + gr²/b - g²/(h + l2)`. As `a + b` is
//! the same for all cuts of a node, the best has the greatest *score* `(gl - a * g / (a + b))² / (a * b)`. That form loses
//! no digits to a gradient that both sides share, so single precision serves.

use tree_core::train::{Gradients, StepShape, unpack};

/// The score of a cut that is not allowed.
pub(super) const FORBIDDEN: f32 = 0.0;

/// Scores the cuts of one node, in the units of its fixed-point gradients.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scorer {
    pub total: i64,
    l2: f32,
    least_hessian: i32,
    /// `g / (a + b)`.
    slope: f32,
    /// 1 if the first side's gradient must be the greater, -1 if the lesser, and 0 if either will do.
    sign: f32,
}

impl Scorer {
    pub fn new(total: i64, shape: &StepShape, gradients: &Gradients) -> Self {
        let ((gradient, hessian), unit) = (unpack(total), gradients.units[1]);
        let l2 = (shape.l2 / unit).min(1e15);
        let least_hessian = (shape.least_hessian / unit).ceil().clamp(1.0, f64::from(i32::MAX)) as i32;
        let slope = (f64::from(gradient) / (f64::from(hessian) + 2.0 * l2)) as f32;
        Self { total, l2: l2 as f32, least_hessian, slope, sign: 0.0 }
    }

    pub fn with_sign(self, sign: f32) -> Self {
        Self { sign, ..self }
    }

    /// Whether the node has enough hessian for two branches.
    pub fn may_split(&self) -> bool {
        unpack(self.total).1 / 2 >= self.least_hessian
    }

    /// The score of the cut whose first side sums to `first`.
    #[inline(always)]
    pub fn score(&self, first: i64) -> f32 {
        let (gradient, hessian) = unpack(first);
        let other = unpack(self.total).1.wrapping_sub(hessian);
        let (a, b) = (hessian as f32 + self.l2, other as f32 + self.l2);
        let excess = gradient as f32 - a * self.slope;
        let is_allowed = (hessian.min(other) >= self.least_hessian) & (excess * self.sign >= 0.0);
        if is_allowed { excess * excess / (a * b) } else { FORBIDDEN }
    }

    /// The score that stands for a gain of 1 more.
    pub fn score_per_gain(&self, gradients: &Gradients) -> f64 {
        let [gradient_unit, hessian_unit] = gradients.units;
        hessian_unit
            / (gradient_unit * gradient_unit)
            / (f64::from(unpack(self.total).1) + 2.0 * f64::from(self.l2))
    }
}

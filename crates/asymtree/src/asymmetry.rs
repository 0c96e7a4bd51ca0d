//! The asymmetry of each cut of a column.

use std::cell::RefCell;

use tree_core::data::Column;
use tree_grow::Cuts;

/// The asymmetry of a 0/1 column, which splits on categories, missing values and infinities are given too.
pub(crate) const NEUTRAL: f64 = 0.5;

/// Hands `use_them` the asymmetry of the cut above each value: `max(t - mean left, mean right - t) / range`, over
/// the node's finite values.
pub(crate) fn with_asymmetries(column: &Column, cuts: &Cuts, use_them: impl FnOnce(&mut [f64])) {
    thread_local!(static BUFFERS: RefCell<[Vec<f64>; 2]> = RefCell::default());
    BUFFERS.with_borrow_mut(|[values, asymmetries]| {
        values.clear();
        values.extend(cuts.codes().iter().map(|&code| column.value_of(code)));
        asymmetries.clear();
        asymmetries.resize(values.len(), NEUTRAL);
        if let Some(first) = values.iter().position(|value| value.is_finite())
            && let Some(last) = values.iter().rposition(|value| value.is_finite())
        {
            let before = if first == 0 { 0.0 } else { cuts.left_weights()[first - 1] };
            measure(
                &mut values[first..=last],
                &cuts.left_weights()[first..=last],
                before,
                &mut asymmetries[first..last],
            );
        }
        use_them(asymmetries);
    });
}

/// `left_weights` is the weight up to each of the ascending `values`, including `before` that is not theirs.
fn measure(values: &mut [f64], left_weights: &[f64], before: f64, asymmetries: &mut [f64]) {
    let &mut [low, .., high] = values else { return };
    // Mapped to 0..1 first, sums can neither overflow nor cancel, whatever the units.
    let half = if (high - low).is_finite() { 1.0 } else { 0.5 };
    let (origin, range) = (low * half, high * half - low * half);
    values.iter_mut().for_each(|value| *value = (*value * half - origin) / range);

    // Each side's sum runs from its own end, so that a light side is not the difference of two heavy sums.
    let (cuts, all) = (asymmetries.len(), left_weights[asymmetries.len()]);
    let (values, left_weights) = (&values[..=cuts], &left_weights[..=cuts]);
    let mut sum = 0.0;
    for at in (0..cuts).rev() {
        sum += values[at + 1] * (left_weights[at + 1] - left_weights[at]);
        asymmetries[at] = sum;
    }
    let (mut sum, mut previous) = (0.0, before);
    for at in 0..cuts {
        sum += values[at] * (left_weights[at] - previous);
        previous = left_weights[at];
        let threshold = (values[at] + values[at + 1]) / 2.0;
        let (below, above) =
            (threshold - sum / (previous - before), asymmetries[at] / (all - previous) - threshold);
        asymmetries[at] = if below > above { below } else { above };
    }
}

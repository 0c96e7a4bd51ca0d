//! The treebench harness: resampling, tuning, measures and saved results.

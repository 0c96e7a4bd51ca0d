//! Criterion timings of every learner.

//! The data sets that are built into treebench.

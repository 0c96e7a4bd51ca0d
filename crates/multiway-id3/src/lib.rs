//! Decision trees with one branch per category.

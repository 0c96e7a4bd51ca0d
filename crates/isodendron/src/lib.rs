//! Decision trees that take the most even split and never look at labels.

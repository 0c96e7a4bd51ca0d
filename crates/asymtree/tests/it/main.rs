//! asymtree against the original's trees, and against its rules taken literally.

mod literal;
mod original;

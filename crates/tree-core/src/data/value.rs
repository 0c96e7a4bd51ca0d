//! Rows of cells, read in place whatever their number type.

/// The cell that stands for a category which the model did not meet in training.
pub const UNSEEN: f64 = -1.0;

/// Whole rows, one after another.
#[derive(Clone, Copy, Debug)]
pub enum Block<'a> {
    /// Single-precision cells.
    F32(&'a [f32]),
    /// Double-precision cells.
    F64(&'a [f64]),
    /// Integer cells.
    I32(&'a [i32]),
}

/// A type of cell that converts to `f64` without loss.
pub trait Value: Copy + Default + Into<f64> + Send + Sync + 'static {
    /// Wraps cells for code that is not generic.
    fn block(cells: &[Self]) -> Block<'_>;

    /// A category's code as a cell.
    fn from_code(code: i32) -> Self;
}

macro_rules! values {
    ($($type:ty: $variant:ident),*) => {$(
        impl Value for $type {
            fn block(cells: &[Self]) -> Block<'_> {
                Block::$variant(cells)
            }

            fn from_code(code: i32) -> Self {
                code as Self
            }
        }
    )*};
}
values!(f32: F32, f64: F64, i32: I32);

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
}

impl Value for f32 {
    fn block(cells: &[Self]) -> Block<'_> {
        Block::F32(cells)
    }
}

impl Value for f64 {
    fn block(cells: &[Self]) -> Block<'_> {
        Block::F64(cells)
    }
}

impl Value for i32 {
    fn block(cells: &[Self]) -> Block<'_> {
        Block::I32(cells)
    }
}

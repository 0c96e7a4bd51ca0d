//! Sizes past which a file is refused, beside those in [`tree_core::limits`].

use tree_core::limits::Limit;

/// Bytes in one line of text.
pub const LINE: Limit =
    Limit { what: "bytes in a line", most: 64 << 20, remedy: "check that the file is a table" };
/// Bytes in one cell of text.
pub const CELL: Limit = Limit { what: "bytes in a cell", most: 1 << 20, remedy: "leave the column out" };
/// Bytes of a file that must be held in memory whole: an archive's content, a workbook, or JSON Lines.
pub const UNPACKED: Limit =
    Limit { what: "bytes in memory", most: 2 << 30, remedy: "save the table as a CSV or Parquet file" };
/// Rows times columns of a table that is held in memory, at eight bytes each.
pub const CELLS: Limit = Limit { what: "cells", most: 4_000_000_000, remedy: "train on a sample" };

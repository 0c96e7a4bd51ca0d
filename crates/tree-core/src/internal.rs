//! Tools that treebench's own crates share. They are no part of the stable interface.

pub mod radix;
mod simd;

pub use fearless_simd;

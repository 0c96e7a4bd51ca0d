//! Tools that treebench's own crates share. They are no part of the stable interface.

pub mod bytewise;
pub mod histogram;
pub mod pages;
mod pool;
pub mod radix;
pub(crate) mod simd;

pub use fearless_simd;
pub use pool::Pool;

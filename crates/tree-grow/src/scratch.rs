//! Buffers that a worker reuses from column to column.

use std::sync::{Mutex, PoisonError};

use crate::cuts::Buckets;
use crate::sort::Sorter;
use crate::{Cuts, Runs};

/// A worker's buffers. What a [`Node`](crate::Node) reports about a column lives here until the next question.
#[derive(Debug, Default)]
pub struct Scratch {
    pub(crate) codes: Vec<u32>,
    pub(crate) sorter: Sorter,
    pub(crate) buckets: Buckets,
    pub(crate) cuts: Cuts,
    pub(crate) runs: Runs,
    pub(crate) totals: Vec<(u32, i64)>,
    pub(crate) features: Vec<usize>,
}

/// Idle buffers, kept for the length of one fit.
#[derive(Debug, Default)]
pub(crate) struct ScratchPool(Mutex<Vec<Scratch>>);

impl ScratchPool {
    pub fn lend<T>(&self, work: impl FnOnce(&mut Scratch) -> T) -> T {
        let idle = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut scratch = idle().pop().unwrap_or_default();
        let result = work(&mut scratch);
        idle().push(scratch);
        result
    }
}

/// The first `len` slots of a buffer, holding whatever they held. Never shrinking saves refilling them.
#[inline]
pub(crate) fn slots<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        buffer.resize(len, T::default());
    }
    &mut buffer[..len]
}

/// The first `len` slots of a buffer, zeroed.
#[inline]
pub(crate) fn zeros<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    let slots = slots(buffer, len);
    slots.fill(T::default());
    slots
}

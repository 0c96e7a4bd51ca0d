//! From C's pointers to slices, and from results to status codes.
//!
//! Every unsafe function here needs its pointers to be null, or valid for the given length and for the lifetime.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use isodendron::ndarray::ArrayView2;
use isodendron::tree_core::Error;

use crate::{ISODENDRON_ERR_ARG, ISODENDRON_ERR_MEM, ISODENDRON_OK};

pub(crate) enum Failure {
    Memory,
    Argument,
}

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(_: Error) -> Self {
        Self::Argument
    }
}

/// The status of `work`. A panic stops here; the interface has no code of its own for one.
pub(crate) fn guard(work: impl FnOnce() -> Outcome) -> c_int {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(())) => ISODENDRON_OK,
        Ok(Err(Failure::Memory)) => ISODENDRON_ERR_MEM,
        Ok(Err(Failure::Argument)) | Err(_) => ISODENDRON_ERR_ARG,
    }
}

/// Runs `work` on a pool of its own, so that no thread outlives the call.
pub(crate) fn on_threads<T: Send>(threads: u32, work: impl FnOnce() -> T + Send) -> Outcome<T> {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let threads = if threads <= 1 { 1 } else { cores().min(threads as usize) };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    pool.build_scoped(|thread| thread.run(), |pool| pool.install(work)).map_err(|_| Failure::Memory)
}

fn check<T>(start: *const T, len: usize) -> Outcome {
    let fits = (1..=isize::MAX as usize / size_of::<T>()).contains(&len);
    if fits && !start.is_null() && start.is_aligned() { Ok(()) } else { Err(Failure::Argument) }
}

pub(crate) unsafe fn input<'a, T>(start: *const T, len: usize) -> Outcome<&'a [T]> {
    // SAFETY: the pointer has just been checked, and the caller vouches for the rest.
    check(start, len).map(|()| unsafe { std::slice::from_raw_parts(start, len) })
}

pub(crate) unsafe fn output<'a, T>(start: *mut T, len: u32) -> Outcome<&'a mut [MaybeUninit<T>]> {
    // SAFETY: as for `input`.
    check(start, len as usize).map(|()| unsafe { std::slice::from_raw_parts_mut(start.cast(), len as usize) })
}

pub(crate) unsafe fn rows<'a>(start: *const i32, n: u32, f: u32) -> Outcome<ArrayView2<'a, i32>> {
    let shape = (n as usize, f as usize);
    // SAFETY: the caller vouches for `n * f` cells.
    let cells = unsafe { input(start, shape.0.saturating_mul(shape.1)) }?;
    ArrayView2::from_shape(shape, cells).map_err(|_| Failure::Argument)
}

/// Where the caller wants a new blob.
pub(crate) struct BlobOut<'a> {
    start: &'a mut MaybeUninit<*mut u8>,
    len: &'a mut MaybeUninit<usize>,
}

impl BlobOut<'_> {
    pub unsafe fn new(start: *mut *mut u8, len: *mut usize) -> Outcome<Self> {
        // SAFETY: the caller vouches for one value at each.
        unsafe { Ok(Self { start: &mut output(start, 1)?[0], len: &mut output(len, 1)?[0] }) }
    }

    /// Hands over a copy from `malloc`, because `isodendron_free` is told no length.
    pub fn give(self, bytes: &[u8]) -> Outcome {
        // SAFETY: the copy fills a new allocation of the same length.
        unsafe {
            let copy = std::ptr::NonNull::new(libc::malloc(bytes.len())).ok_or(Failure::Memory)?.cast::<u8>();
            copy.as_ptr().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            self.start.write(copy.as_ptr());
        }
        self.len.write(bytes.len());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_on_a_worker_becomes_a_status() {
        assert_eq!(guard(|| on_threads(2, || panic!("on purpose"))), ISODENDRON_ERR_ARG);
    }
}

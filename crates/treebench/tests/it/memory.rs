//! Running work under a memory cap.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

const CAP: isize = 64 << 20;

thread_local! {
    /// The bytes that this thread may still take, if it is capped.
    static ALLOWANCE: Cell<Option<isize>> = const { Cell::new(None) };
}

struct Capped;

#[global_allocator]
static ALLOCATOR: Capped = Capped;

fn spend(bytes: isize) -> bool {
    ALLOWANCE.set(ALLOWANCE.get().map(|left| left.saturating_sub(bytes)));
    ALLOWANCE.get().is_none_or(|left| left >= 0)
}

// SAFETY: every block comes from `System` and goes back to it.
unsafe impl GlobalAlloc for Capped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if !spend(layout.size() as isize) {
            // Reporting takes memory too. Aborting also catches callers that would survive a refusal.
            ALLOWANCE.set(None);
            std::alloc::handle_alloc_error(layout);
        }
        // SAFETY: the caller's promises about `layout` are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        spend(-(layout.size() as isize));
        // SAFETY: `block` came from `System` with this layout.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Runs `work`, and all that it hands to rayon, on one thread. The tests abort if it holds more than 64 MiB.
pub fn capped(work: impl FnOnce() + Send) {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        ALLOWANCE.set(Some(CAP));
        work();
    });
}

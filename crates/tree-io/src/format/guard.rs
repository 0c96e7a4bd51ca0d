//! Running a decoder that may panic on a damaged file.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use tree_core::{Error, Result};

/// Runs `decode` on a file of the given `format`. A panic becomes an error, and stays off stderr.
pub(super) fn guarded<T, E: Display>(
    format: &str,
    decode: impl FnOnce() -> std::result::Result<T, E>,
) -> Result<T> {
    thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_GUARDED.get() {
                report(info)
            }
        }));
    });
    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_GUARDED.set(false);
    let refusal = |cause: &dyn Display| Error::data(format!("cannot read this {format}: {cause}"));
    outcome.map_err(|_| refusal(&"it is damaged"))?.map_err(|cause| refusal(&cause))
}

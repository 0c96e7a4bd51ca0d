//! `libisodendron`: the ten C functions of the original isodendron.
//!
//! # Safety
//! Every pointer must be null or point to as many aligned values as the header says, and no output may overlap
//! another argument.

#![allow(clippy::missing_safety_doc, reason = "the crate states one contract for all functions")]
#![allow(non_snake_case, reason = "the names are the original's")]

mod boundary;

use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;

use isodendron::{Blob, Diagnostics, Fraction, Isodendron, Learner, Update};

use boundary::{BlobOut, Failure, Outcome, guard, input, on_threads, output, rows};

/// Success.
pub const ISODENDRON_OK: c_int = 0;
/// There was no memory for the result or for a thread.
pub const ISODENDRON_ERR_MEM: c_int = 1;
/// An argument is null, zero or past a limit, or a blob is damaged.
pub const ISODENDRON_ERR_ARG: c_int = 2;
/// The first word of a blob.
pub const ISODENDRON_BLOB_MAGIC: u32 = 0x444F5349;
/// The second word of a blob.
pub const ISODENDRON_BLOB_VERSION: u32 = 3;
/// The class counts kept per leaf by functions that take no cap.
pub const ISODENDRON_MAX_TARGETS: u32 = 10;
/// The bytes in a blob's header.
pub const ISODENDRON_BLOB_HEADER_SIZE: u32 = 32;
/// The bytes in a node's record.
pub const ISODENDRON_BLOB_NODE_SIZE: u32 = 32;

/// A leaf that an update left with no rows or no counts.
#[repr(C)]
pub struct IsodendronHojaAnomala {
    /// Its index in the blob.
    pub nodo: u32,
    /// Its rows before.
    pub N_previo: i32,
    /// The number of counts that it had.
    pub payload_len: u32,
    /// What each of them lost.
    pub resta: u32,
    /// Its rows after.
    pub N_final: i32,
}

/// What an update did. The caller sets the last two fields, and the library the others.
#[repr(C)]
pub struct IsodendronPartialDiag {
    /// New rows.
    pub puntos: u64,
    /// Leaves.
    pub hojas: u32,
    /// Leaves whose counts decayed.
    pub decayadas: u32,
    /// Leaves left with no rows or no counts.
    pub vaciadas: u32,
    /// The most that any count lost.
    pub resta_maxima: u32,
    /// Records written to `detalle`.
    pub anomalas: u32,
    /// The records that `detalle` has room for.
    pub capacidad: u32,
    /// Where to describe the first of the `vaciadas`, or null.
    pub detalle: *mut IsodendronHojaAnomala,
}

impl IsodendronPartialDiag {
    unsafe fn fill(&mut self, found: &Diagnostics) {
        (self.hojas, self.decayadas) = (found.leaves as u32, found.decayed as u32);
        (self.vaciadas, self.resta_maxima) = (found.emptied.len() as u32, found.largest_decay as u32);
        // SAFETY: the caller of the library vouches for `detalle`.
        let room = unsafe { output(self.detalle, self.capacidad) }.unwrap_or_default();
        self.anomalas = self.vaciadas.min(room.len() as u32);
        for (slot, leaf) in room.iter_mut().zip(&found.emptied) {
            slot.write(IsodendronHojaAnomala {
                nodo: leaf.node,
                N_previo: leaf.rows_before as i32,
                payload_len: leaf.counts_before as u32,
                resta: leaf.decay as u32,
                N_final: leaf.rows_after as i32,
            });
        }
    }
}

/// The library's version, as a static string.
#[unsafe(no_mangle)]
pub extern "C" fn isodendron_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Trains on one thread. Growth stops at depth `max_deep`, and where one label has the share `num / den`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isodendron_train(
    X: *const i32,
    y: *const i32,
    n: u32,
    f: u32,
    max_deep: u32,
    num: u32,
    den: u32,
    out_blob: *mut *mut u8,
    out_len: *mut usize,
) -> c_int {
    // SAFETY: the contract is the same.
    unsafe { isodendron_train_mt(X, y, n, f, max_deep, num, den, 1, out_blob, out_len) }
}

/// Trains the same tree on up to `n_threads`; 0 means 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isodendron_train_mt(
    X: *const i32,
    y: *const i32,
    n: u32,
    f: u32,
    max_deep: u32,
    num: u32,
    den: u32,
    n_threads: u32,
    out_blob: *mut *mut u8,
    out_len: *mut usize,
) -> c_int {
    let cap = ISODENDRON_MAX_TARGETS;
    // SAFETY: the contract is the same.
    unsafe { isodendron_train_mt_cap(X, y, n, f, max_deep, num, den, cap, n_threads, out_blob, out_len) }
}

/// Trains, keeping up to `max_targets` counts per leaf.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isodendron_train_mt_cap(
    X: *const i32,
    y: *const i32,
    n: u32,
    f: u32,
    max_deep: u32,
    num: u32,
    den: u32,
    max_targets: u32,
    n_threads: u32,
    out_blob: *mut *mut u8,
    out_len: *mut usize,
) -> c_int {
    guard(|| {
        // SAFETY: the caller vouches for the pointers.
        let (rows, labels, out) =
            unsafe { (rows(X, n, f)?, input(y, n as usize)?, BlobOut::new(out_blob, out_len)?) };
        if max_deep == 0 {
            return Err(Failure::Argument);
        }
        let learner = Isodendron::published().max_depth(max_deep as usize).max_targets(max_targets as usize);
        let learner = learner.p_min(Fraction::unbounded(num, den)?);
        let model = on_threads(n_threads, || learner.fit(&rows, labels))??;
        out.give(&Blob::encode(model.model())?)
    })
}

/// Writes each row's label to `pred`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isodendron_predict(
    blob: *const u8,
    blob_len: usize,
    X: *const i32,
    n: u32,
    f: u32,
    pred: *mut i32,
) -> c_int {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe { predict(blob, blob_len, X, n, f, pred, |_, _| {}) })
}

/// Also writes the leaf's rows of that label to `n_mode`, and all its rows to `leaf_N`. Either may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isodendron_predict_full(
    blob: *const u8,
    blob_len: usize,
    X: *const i32,
    n: u32,
    f: u32,
    pred: *mut i32,
    n_mode: *mut i32,
    leaf_N: *mut i32,
) -> c_int {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let mut outputs = [output(n_mode, n), output(leaf_N, n)];
        predict(blob, blob_len, X, n, f, pred, |row, leaf| {
            for (output, count) in outputs.iter_mut().zip([leaf.mode_rows, leaf.rows]) {
                if let Ok(output) = output {
                    output[row].write(count);
                }
            }
        })
    })
}

/// Also writes the leaf's index in the blob to `leaf_index`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isodendron_predict_leaf(
    blob: *const u8,
    blob_len: usize,
    X: *const i32,
    n: u32,
    f: u32,
    pred: *mut i32,
    leaf_index: *mut u32,
) -> c_int {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let indices = output(leaf_index, n)?;
        predict(blob, blob_len, X, n, f, pred, |row, leaf| _ = indices[row].write(leaf.index))
    })
}

unsafe fn predict(
    blob: *const u8,
    blob_len: usize,
    X: *const i32,
    n: u32,
    f: u32,
    pred: *mut i32,
    mut also: impl FnMut(usize, isodendron::BlobNode),
) -> Outcome {
    // SAFETY: the caller of the library vouches for the pointers.
    let (blob, rows, labels) = unsafe { (input(blob, blob_len)?, rows(X, n, f)?, output(pred, n)?) };
    Ok(Blob::new(blob)?.predict(rows, |row, leaf| {
        labels[row].write(leaf.mode);
        also(row, leaf);
    })?)
}

/// Makes a new blob whose leaves have decayed and learnt from the rows, keeping up to `max_targets` counts each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isodendron_partial_fit(
    blob: *const u8,
    blob_len: usize,
    X: *const i32,
    y: *const i32,
    n: u32,
    f: u32,
    max_targets: u32,
    out_blob: *mut *mut u8,
    out_len: *mut usize,
) -> c_int {
    // SAFETY: the contract is the same.
    unsafe {
        isodendron_partial_fit_diag(blob, blob_len, X, y, n, f, max_targets, out_blob, out_len, null_mut())
    }
}

/// Also fills `diag`, unless it is null. On failure its counts are 0, apart from `puntos`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isodendron_partial_fit_diag(
    blob: *const u8,
    blob_len: usize,
    X: *const i32,
    y: *const i32,
    n: u32,
    f: u32,
    max_targets: u32,
    out_blob: *mut *mut u8,
    out_len: *mut usize,
    diag: *mut IsodendronPartialDiag,
) -> c_int {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let mut diag = diag.as_mut();
        if let Some(diag) = &mut diag {
            diag.puntos = n.into();
            diag.fill(&Diagnostics::default());
        }
        let (blob, out) = (Blob::new(input(blob, blob_len)?)?, BlobOut::new(out_blob, out_len)?);
        let (rows, labels) = (rows(X, n, f)?, input(y, n as usize)?);
        let update = Update::default().max_targets(max_targets as usize);
        let (updated, found) = on_threads(1, || blob.partial_fit(update, rows, labels))??;
        out.give(&updated)?;
        diag.into_iter().for_each(|diag| diag.fill(&found));
        Ok(())
    })
}

/// Releases a blob that this library made. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isodendron_free(p: *mut c_void) {
    // SAFETY: blobs come from `malloc`.
    unsafe { libc::free(p) }
}

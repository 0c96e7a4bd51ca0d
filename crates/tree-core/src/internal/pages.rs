//! Buffers. Long ones get huge pages, as NumPy asks for them, which take a tenth off a fit on a million rows.

/// An empty vector with room for `len` items.
pub(crate) fn with_room<T>(len: usize) -> Vec<T> {
    let mut items = Vec::with_capacity(len);
    #[cfg(target_os = "linux")]
    advise(items.spare_capacity_mut());
    items
}

/// A vector of `items`, which should know their number.
#[inline]
pub fn collect<T>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut all = with_room(items.size_hint().0);
    all.extend(items);
    all
}

/// The first `len` slots of a buffer, holding whatever they held. Never shrinking saves refilling them.
#[inline]
pub fn slots<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        lengthen(buffer, len);
    }
    &mut buffer[..len]
}

#[cold]
fn lengthen<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) {
    if buffer.capacity() == 0 {
        *buffer = with_room(len);
    }
    buffer.resize(len, T::default());
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn advise<T>(room: &mut [T]) {
    const HUGE_PAGE: usize = 1 << 21;
    let start = room.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let len = size_of_val(room).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if len > 0 {
        // SAFETY: the range lies within `room`, and this advice changes no contents. A refusal only costs time.
        unsafe { libc::madvise(start.wrapping_add(skipped).cast(), len, libc::MADV_HUGEPAGE) };
    }
}

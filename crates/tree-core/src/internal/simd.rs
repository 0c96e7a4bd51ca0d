//! Vector instructions, chosen at run time.

/// It starts a cache line, so that no vector read from it straddles two.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Aligned<T>(pub T);

/// Defines functions that are compiled once per family of vector instructions, of which each call takes the best
/// that the processor has. The results are the same on all: Rust neither reorders nor fuses floating-point
/// operations. Plain loops are vectorised by the compiler; a function that needs explicit vectors names its
/// [`fearless_simd::Simd`] token in brackets after its own name.
#[macro_export]
macro_rules! vectorized {
    ($(
        $(#[$meta:meta])*
        $visibility:vis fn $name:ident $([$simd:ident])? $(<$generic:ident: $bound:path>)? ($($argument:ident: $type:ty),* $(,)?)
        $(-> $result:ty)? $body:block
    )*) => {$(
        $(#[$meta])*
        #[inline]
        $visibility fn $name $(<$generic: $bound>)? ($($argument: $type),*) $(-> $result)? {
            #[inline(always)]
            fn kernel<S: $crate::internal::fearless_simd::Simd, $($generic: $bound)?>(_token: S, $($argument: $type),*) $(-> $result)? {
                $(let $simd = _token;)?
                $body
            }
            $crate::internal::fearless_simd::dispatch!($crate::internal::fearless_simd::Level::new(), token => kernel(token, $($argument),*))
        }
    )*};
}

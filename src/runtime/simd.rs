//! Vector instructions, chosen at run time.
//!
//! A kernel is an `#[inline(always)]` function, written once. `fearless_simd::dispatch!(task.simd, ..)`
//! compiles it for each instruction set; call that inside each item of a parallel loop, since a
//! closure handed to another thread loses the instruction set.

use fearless_simd::Level;

/// The instruction sets of this CPU by name, from the baseline to the best.
pub fn levels() -> Vec<(&'static str, Level)> {
    let mut levels = vec![("baseline", Level::baseline())];
    levels.extend(optional_levels().into_iter().flatten());
    levels
}

#[cfg(target_arch = "x86_64")]
fn optional_levels() -> [Option<(&'static str, Level)>; 2] {
    let best = Level::new();
    [best.as_avx2().map(|token| ("avx2", Level::Avx2(token))), best.as_avx512().map(|_| ("avx512", best))]
}

#[cfg(not(target_arch = "x86_64"))]
fn optional_levels() -> [Option<(&'static str, Level)>; 0] {
    []
}

/// Starts loading `values[index]` into the cache. The index may be out of range.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub fn prefetch<T>(values: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint that never faults, whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(values.as_ptr().wrapping_add(index).cast());
    }
}

/// The positions of the set bits of `word`, ascending.
#[inline(always)]
pub fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (word != 0).then(|| {
            let position = word.trailing_zeros() as usize;
            word &= word - 1;
            position
        })
    })
}

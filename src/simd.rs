//! The SIMD instructions that are used.

use std::sync::LazyLock;

use fearless_simd::Level;

/// The best that the processor has. On x86, `LOZENGE_SIMD` may ask for no more than `avx2`, `sse4.2` or `sse2`, so that
/// one machine can check them all.
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let best = Level::new();
        std::env::var("LOZENGE_SIMD").ok().and_then(|name| lower(best, &name)).unwrap_or(best)
    });
    *LEVEL
}

#[cfg(target_arch = "x86_64")]
fn lower(best: Level, name: &str) -> Option<Level> {
    match name {
        "avx2" => best.as_avx2().map(Level::Avx2),
        "sse4.2" => best.as_sse4_2().map(Level::Sse4_2),
        "sse2" => best.as_sse2().map(Level::Sse2),
        _ => None,
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn lower(_: Level, _: &str) -> Option<Level> {
    None
}

/// Whether it can move lanes by indices that are known only when it runs. SSE2 cannot, and takes long to emulate that.
#[inline(always)]
pub fn can_shuffle(level: Level) -> bool {
    #[cfg(target_arch = "x86_64")]
    return level.as_sse4_2().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    return !level.is_fallback();
}

/// Asks the processor to bring some items into its cache, and does not wait for them. It does so on x86 alone, for which
/// Rust has a stable way.
#[inline(always)]
pub fn prefetch<T>(items: &[T]) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        const CACHE_LINE: usize = 64;
        let bytes = items.as_ptr_range();
        let mut line = bytes.start.cast::<i8>().map_addr(|address| address - address % CACHE_LINE);
        while line < bytes.end.cast() {
            #[expect(unsafe_code, reason = "the instruction has no safe interface")]
            // SAFETY: every x86-64 processor has it, and it neither reads nor faults.
            unsafe {
                _mm_prefetch::<_MM_HINT_T0>(line);
            }
            line = line.wrapping_add(CACHE_LINE);
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = items;
}

/// The set bits of a mask, lowest first.
#[inline(always)]
pub fn each_bit(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}

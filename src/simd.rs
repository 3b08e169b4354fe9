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

//! Numbers as they are told to the user.

use std::ops::Range;

/// Numbers of other sizes are written with an exponent.
const PLAIN_SIZES: Range<f64> = 1e-3..1e7;

/// A number to so many significant figures, without needless zeros.
pub fn to_figures(value: f64, figures: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", figures.saturating_sub(1)).parse().unwrap_or(value);
    match rounded {
        0.0 => "0".into(),
        _ if PLAIN_SIZES.contains(&rounded.abs()) => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}

/// A number of single precision to the six figures that are sure, which is also what most programs write.
pub fn to_six_figures(value: f32) -> String {
    to_figures(value.into(), f32::DIGITS as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short_at_any_size() {
        let values = [-0.0, 0.1, 123.45, -0.417_000_03, 999_999.94, 3e-25, 6.022_140_8e23, f32::INFINITY];
        let texts = ["0", "0.1", "123.45", "-0.417", "1000000", "3e-25", "6.02214e23", "inf"];
        assert_eq!(values.map(to_six_figures), texts);
    }
}

//! Operators written as coordinate triplets.

use glam::{DAffine3, DMat4, DVec4};

/// Reads a symmetry operator such as `-y+1/2, x-y, 0.25+z`.
pub fn parse_operator(text: &str) -> Option<DAffine3> {
    parse_triplet(text).filter(|operator| (operator.matrix3.determinant().abs() - 1.0).abs() < 1e-3)
}

/// The same for any affine map, such as a change of basis.
pub(super) fn parse_triplet(text: &str) -> Option<DAffine3> {
    let text = text.to_ascii_lowercase().replace([' ', '*', '\''], "").replace('-', "+-");
    let row = |sum: &str| sum.split('+').filter(|term| !term.is_empty()).map(term).sum::<Option<DVec4>>();
    let [x, y, z] = text.split(',').map(row).collect::<Option<Vec<_>>>()?.try_into().ok()?;
    Some(DAffine3::from_mat4(DMat4::from_cols(x, y, z, DVec4::W).transpose())).filter(DAffine3::is_finite)
}

/// The coefficients of x, y, z and 1 in a term such as `-x`, `2y` or `1/2`.
fn term(text: &str) -> Option<DVec4> {
    let axis = ['x', 'y', 'z'].iter().position(|&axis| text.contains(axis));
    let factor = text.replace(['x', 'y', 'z'], "");
    let (numerator, denominator) = factor.split_once('/').unwrap_or((&factor, "1"));
    let numerator = match numerator {
        "" => 1.0,
        "-" => -1.0,
        number => number.parse().ok()?,
    };
    Some(DVec4::AXES[axis.unwrap_or(3)] * numerator / denominator.parse::<f64>().ok()?)
}

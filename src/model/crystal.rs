//! What a macromolecular file says of its crystal, beside the cell.

use glam::DAffine3;

use super::{Cell, is_in_range};

/// A stated matrix that differs from the cell's own by less than this, as a share, has only been rounded.
const MAX_ROUNDING: f64 = 2e-3;
/// One whose cell differs in volume by more than this share is damaged, or a placeholder.
const MAX_VOLUME_ERROR: f64 = 0.01;

/// The symmetry of a crystal, as it is stated.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Crystal {
    /// The space group's Hermann–Mauguin name, which is empty if there is none.
    pub space_group: String,
    /// From angstroms to fractions of the cell: `SCALE`, or `fract_transf`.
    pub scale: Option<DAffine3>,
}

impl Crystal {
    /// From angstroms to fractions of its cell.
    pub fn to_fractions(&self, cell: Cell) -> DAffine3 {
        self.own_scale(cell).unwrap_or(DAffine3::from_mat3_translation(cell.vectors, cell.origin).inverse())
    }

    /// Its stated matrix, if that has other axes or another origin than the cell, as in a few old entries.
    pub fn own_scale(&self, cell: Cell) -> Option<DAffine3> {
        self.scale.filter(|&scale| {
            let change = scale * DAffine3::from_mat3_translation(cell.vectors, cell.origin);
            is_in_range(&scale)
                && (change.matrix3.determinant() - 1.0).abs() < MAX_VOLUME_ERROR
                && !change.abs_diff_eq(DAffine3::IDENTITY, MAX_ROUNDING)
        })
    }
}

//! What a file says of its crystal, beside the cell.

use glam::DAffine3;

use super::{Cell, is_in_range};

/// A stated matrix that differs from the cell's own by less than this, as a share, has only been rounded.
const MAX_ROUNDING: f64 = 2e-3;
/// One whose cell differs in volume by more than this share is damaged, or a placeholder.
const MAX_VOLUME_ERROR: f64 = 0.01;

/// The symmetry of a crystal, as it is stated.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Crystal {
    /// The Hermann–Mauguin name of the space group whose asymmetric unit the atoms are. It is empty if there is none.
    pub space_group: String,
    /// From angstroms to fractions of the cell: `SCALE`, or `fract_transf`.
    pub scale: Option<DAffine3>,
    /// Whether the atoms are the whole unit cell of a crystal, and neither an asymmetric unit nor a simulation's box.
    pub is_unit_cell: bool,
    /// The name of the space group that the atoms of such a cell have, or empty. It is only told, and never applied.
    pub cell_group: String,
}

impl Crystal {
    /// What the reader of a crystal's file says of its atoms, as for a small-molecule CIF or a POSCAR.
    pub fn unit_cell() -> Self {
        Self { is_unit_cell: true, ..Self::default() }
    }

    /// From angstroms to fractions of its cell.
    pub fn to_fractions(&self, cell: Cell) -> DAffine3 {
        self.own_scale(cell).unwrap_or(cell.to_fractions())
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

//! The edges a, b and c of a crystal's cell, and their names.

use glam::DVec3;

use crate::model::Cell;
use crate::parameter::Colour;

/// The names, and the customary red, green and blue.
const AXES: [(&str, Colour); 3] =
    [("a", Colour::hex(0xe8605a)), ("b", Colour::hex(0x48b060)), ("c", Colour::hex(0x5890f0))];
/// How far past the end of its edge a name stands: in angstroms, and as a share of the block's diagonal.
const NAME_GAP: f64 = 1.0;
const NAME_GAP_SHARE: f64 = 0.04;

/// An edge of a block of cells, from its origin.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Axis {
    /// `a`, `b` or `c`.
    pub name: &'static str,
    /// That of the edge and its name.
    pub colour: Colour,
    /// The origin and the other end.
    pub ends: [DVec3; 2],
    /// Where the name is written.
    pub name_position: DVec3,
}

impl Axis {
    /// The three of a block that has so many cells along each.
    pub(super) fn of(cell: Cell, replicate: [u32; 3]) -> [Self; 3] {
        let edges = [0, 1, 2].map(|axis| cell.vectors.col(axis) * f64::from(replicate[axis]));
        let gap = NAME_GAP + NAME_GAP_SHARE * DVec3::from(edges.map(DVec3::length)).length();
        [0, 1, 2].map(|axis| {
            let (name, colour) = AXES[axis];
            let end = cell.origin + edges[axis];
            Self { name, colour, ends: [cell.origin, end], name_position: end + edges[axis].normalize() * gap }
        })
    }
}

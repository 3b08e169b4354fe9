//! The compact shape of a periodic box: its Wigner–Seitz cell, which is the space nearer to the box's centre than to any
//! image of that. Simulations use it as a truncated octahedron, a rhombic dodecahedron or a hexagonal prism.

use glam::{DVec3, Vec3};

use super::images::Lattice;
use crate::model::{Cell, Structure};
use crate::parameter::choices;

/// Faces and edges that are smaller than about this share of the cell come from the rounding of its angles.
const TOLERANCE: f64 = 1e-3;
/// About so many atoms are looked at to tell the shape that they were written in.
const SAMPLES: usize = 4099;
/// Fewer atoms show no shape.
const MIN_ATOMS: usize = 500;
/// Atoms are in the compact shape if it holds this share of them. The others belong to molecules that stick out.
const MIN_SHARE_INSIDE: f64 = 0.9;

choices! {
    /// The shape that a periodic box is given. Each fills space with its images.
    CellShape "shape of a cell" {
        Triclinic "triclinic" "The parallelepiped of the cell's three edges",
        Compact "compact" "All that is nearest to the centre: a truncated octahedron or a dodecahedron, for example",
    }
}

impl CellShape {
    /// The shape that a frame's atoms fill.
    pub fn filled_by(structure: &Structure) -> Self {
        let compact = structure.cell.as_ref().and_then(CompactCell::of);
        let Some(compact) = compact.filter(|_| structure.len() >= MIN_ATOMS) else { return Self::Triclinic };
        let sample = structure.positions.iter().copied().step_by(structure.len().div_ceil(SAMPLES));
        let share_kept = |wrap: &dyn Fn(Vec3) -> Vec3| {
            sample.clone().filter(|&position| wrap(position) == position).count() as f64 / sample.len() as f64
        };
        let is_compact = share_kept(&|position| compact.wrap(position)) >= MIN_SHARE_INSIDE
            && share_kept(&|position| compact.lattice.wrap(position)) < MIN_SHARE_INSIDE;
        if is_compact { Self::Compact } else { Self::Triclinic }
    }
}

/// The Wigner–Seitz cell around the centre of a box.
pub struct CompactCell {
    lattice: Lattice,
    centre: DVec3,
}

impl CompactCell {
    /// That of a box which is periodic all round, unless its angles are right and it is compact already.
    pub fn of(cell: &Cell) -> Option<Self> {
        let lattice =
            Lattice::of(cell).filter(|lattice| lattice.is_periodic_all_round() && !lattice.has_right_angles())?;
        Some(Self { lattice, centre: cell.centre() })
    }

    /// The image of a position that lies in it.
    #[inline]
    pub(crate) fn wrap(&self, position: Vec3) -> Vec3 {
        position - self.lattice.excess(position - self.centre.as_vec3())
    }

    /// The ends of its edges.
    pub fn edges(&self) -> Vec<[DVec3; 2]> {
        let faces = self.faces();
        let pairs = (0..faces.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        let edges = pairs.filter_map(|pair| edge_between(&faces, pair));
        edges.map(|ends| ends.map(|end| self.centre + end)).collect()
    }

    /// The lattice vectors that its faces bisect: those whose midpoints no third lattice point is as near to.
    fn faces(&self) -> Vec<DVec3> {
        let neighbours = self.lattice.neighbours().filter(|&shift| shift != Vec3::ZERO);
        let neighbours: Vec<DVec3> = neighbours.map(|shift| shift.as_dvec3()).collect();
        let is_face = |&shift: &DVec3| {
            let mut others = neighbours.iter().filter(|&&other| other != shift);
            others.all(|&other| shift.dot(other) < (1.0 - TOLERANCE) * other.length_squared())
        };
        neighbours.iter().copied().filter(is_face).collect()
    }
}

/// The part of the line where two faces' planes meet that is within all the other faces, if there is any.
fn edge_between(faces: &[DVec3], pair: [usize; 2]) -> Option<[DVec3; 2]> {
    let [first, second] = pair.map(|face| faces[face]);
    let normal = first.cross(second);
    let direction = normal.try_normalize()?;
    // The line's point that is nearest to the centre.
    let foot = (second * first.length_squared() - first * second.length_squared()).cross(normal)
        / (2.0 * normal.length_squared());
    let mut start = f64::NEG_INFINITY;
    let mut end = f64::INFINITY;
    for (_, &face) in faces.iter().enumerate().filter(|(face, _)| !pair.contains(face)) {
        let slope = face.dot(direction);
        // It is infinite for a face that is parallel to the line, and then keeps all of that or nothing.
        let crossing = (face.length_squared() / 2.0 - face.dot(foot)) / slope;
        if slope.is_sign_positive() {
            end = end.min(crossing);
        } else {
            start = start.max(crossing);
        }
    }
    let length = end - start;
    let is_edge = length.is_finite() && length > TOLERANCE * first.length().min(second.length());
    is_edge.then(|| [start, end].map(|along| foot + direction * along))
}

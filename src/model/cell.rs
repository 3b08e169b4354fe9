//! The unit cell of a crystal, or the box of a simulation.

use glam::{BVec3, DAffine3, DMat3, DVec3, IVec3};

use super::is_in_range;

/// A parallelepiped that tiles space.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cell {
    /// The corner from which the vectors start.
    pub origin: DVec3,
    /// The edges a, b and c, as columns.
    pub vectors: DMat3,
    /// Along which edges bonds cross the faces. None do in a macromolecular crystal.
    pub periodic: BVec3,
}

impl Cell {
    /// A cell, unless it is a dummy: flat, boundless, or the cube of 1 Å that stands for "no cell".
    pub fn new(origin: DVec3, vectors: DMat3, periodic: BVec3) -> Option<Self> {
        Self::of_any_size(origin, vectors, periodic).filter(|cell| cell.volume() > 1e-6 && !cell.is_unit_cube())
    }

    /// A cell in any unit of length, unless it is flat or boundless.
    pub fn of_any_size(origin: DVec3, vectors: DMat3, periodic: BVec3) -> Option<Self> {
        let finite = is_in_range(&DAffine3::from_mat3_translation(vectors, origin));
        (finite && vectors.determinant().is_normal()).then_some(Self { origin, vectors, periodic })
    }

    /// Whether it is the cube with edges of 1.
    pub fn is_unit_cube(&self) -> bool {
        self.vectors.abs_diff_eq(DMat3::IDENTITY, 1e-4)
    }

    /// The cell with all lengths multiplied, unless that makes it boundless.
    pub fn scaled(self, factor: f64) -> Option<Self> {
        Self::of_any_size(self.origin * factor, self.vectors * factor, self.periodic)
    }

    /// A cell from its edges and its angles α, β and γ in degrees, with a along x and b in the xy plane.
    pub fn from_parameters(lengths: DVec3, angles: DVec3, periodic: BVec3) -> Option<Self> {
        Self::new(DVec3::ZERO, Self::vectors_of(lengths, angles), periodic)
    }

    /// The edges of such a cell, as columns.
    pub fn vectors_of(lengths: DVec3, angles: DVec3) -> DMat3 {
        let cos = angles.map(|angle| (90.0 - angle).to_radians().sin());
        let sin_gamma = (1.0 - cos.z * cos.z).sqrt();
        let cy = (cos.x - cos.y * cos.z) / sin_gamma;
        let b = DVec3::new(cos.z, sin_gamma, 0.0);
        let c = DVec3::new(cos.y, cy, (1.0 - cos.y * cos.y - cy * cy).sqrt());
        DMat3::from_cols(DVec3::X * lengths.x, b * lengths.y, c * lengths.z)
    }

    /// The angles α, β and γ, in degrees.
    pub fn angles(&self) -> DVec3 {
        let DMat3 { x_axis: a, y_axis: b, z_axis: c } = self.vectors;
        DVec3::new(b.angle_between(c), a.angle_between(c), a.angle_between(b)).map(f64::to_degrees)
    }

    /// From a position to fractions of its edges.
    pub fn to_fractions(self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.vectors, self.origin).inverse()
    }

    /// The translation by so many edges.
    pub fn translation(&self, cells: IVec3) -> DAffine3 {
        DAffine3::from_translation(self.vectors * cells.as_dvec3())
    }

    /// The volume in cubic angstroms.
    pub fn volume(&self) -> f64 {
        self.vectors.determinant().abs()
    }

    /// The point midway between opposite corners.
    pub fn centre(&self) -> DVec3 {
        self.origin + self.vectors * DVec3::splat(0.5)
    }

    /// The distances between opposite faces.
    pub fn widths(&self) -> DVec3 {
        let inverse = self.vectors.inverse();
        DVec3::from_array([0, 1, 2].map(|axis| inverse.row(axis).length_recip()))
    }
}

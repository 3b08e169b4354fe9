//! Directions that are spread evenly over the sky or the lamp: a rank-1 lattice, wound round a pole.
//! `shaders/gather_light.frag` finds the same ones.

use std::f64::consts::TAU;

use glam::{DMat3, DVec3};

/// The part of a turn from one axis to the next, among [`GENERATOR_COUNT`]. It was found by minimising the spherical
/// cap discrepancy. That equals the golden angle's, and unlike it stays low for every second, fourth or eighth axis.
const GENERATOR: f64 = 0.2955;
const GENERATOR_COUNT: u32 = 128;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lattice {
    /// Its own axes in the file's coordinates. The last is the pole.
    pub frame: DMat3,
    /// The cosine of the greatest angle from the pole.
    pub min_cosine: f64,
    /// A power of two, up to [`GENERATOR_COUNT`].
    pub count: u32,
}

impl Lattice {
    /// Axes over a hemisphere, whose two ends cover the sphere. They do not turn with the camera.
    pub fn sky(count: u32) -> Self {
        Self { frame: DMat3::IDENTITY, min_cosine: 0.0, count }
    }

    /// Whether light comes from both ends of each axis.
    pub fn is_two_sided(&self) -> bool {
        self.min_cosine == 0.0
    }

    /// How much the cosine of the angle from the pole falls from one axis to the next.
    pub fn cosine_step(&self) -> f64 {
        (1.0 - self.min_cosine) / f64::from(self.count)
    }

    /// The angle about the pole from one axis to the next.
    pub fn azimuth_step(&self) -> f64 {
        TAU * (GENERATOR * f64::from(GENERATOR_COUNT / self.count)).fract()
    }

    /// East, north and the axis itself, in the file's coordinates.
    pub fn basis(&self, index: u32) -> DMat3 {
        let height = 1.0 - (f64::from(index) + 0.5) * self.cosine_step();
        let (sine, cosine) = (f64::from(index) * self.azimuth_step()).sin_cos();
        let axis = (DVec3::new(cosine, sine, 0.0) * (1.0 - height * height).sqrt()).with_z(height);
        let east = DVec3::new(-sine, cosine, 0.0);
        self.frame * DMat3::from_cols(east, axis.cross(east), axis)
    }

    /// A basis as it is seen from the tail of its axis, where north is down.
    pub fn reversed(basis: DMat3) -> DMat3 {
        DMat3::from_cols(basis.x_axis, -basis.y_axis, -basis.z_axis)
    }
}

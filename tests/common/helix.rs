//! An ideal helix along z.

use glam::{Vec3, vec3};

/// The names and places of the atoms of the alanine that is so many residues from the origin.
pub fn alanine(step: f32) -> [(&'static str, Vec3); 5] {
    // The distance of each atom from the axis, its angle and its height.
    let atoms = [
        ("N", 1.56, -26.8, -0.92),
        ("CA", 2.28, 0.0, 0.0),
        ("C", 1.67, 27.0, 1.07),
        ("O", 1.92, 20.5, 2.26),
        ("CB", 3.3, -18.0, -0.8),
    ];
    atoms.map(|(name, radius, degrees, rise)| {
        let (sin, cos) = (100.0 * step + degrees).to_radians().sin_cos();
        (name, vec3(radius * cos, radius * sin, 1.5 * step + rise))
    })
}

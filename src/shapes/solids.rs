//! The atoms that fill a composite layer's solids, which give a cut through them its colours.

use glam::{Affine3A, DAffine3, Vec3, Vec4, Vec4Swizzles};

use super::{CompositeLayer, FigureLayer};

/// An atom of spacefill, or one under a surface.
pub struct SolidAtom {
    /// Where it is.
    pub centre: Vec3,
    /// Its radius.
    pub radius: f32,
    /// As sRGB.
    pub colour: [u8; 3],
}

/// Which atoms are wanted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Solids {
    /// Those that are drawn as spheres with no sticks, and those under surfaces.
    All,
    /// Only the latter.
    UnderSurfaces,
}

impl CompositeLayer {
    /// The largest radius of those atoms, if there are any. None count if any colour goes by copy or by distance, as
    /// those are found only while shading.
    pub fn max_solid_radius(&self, wanted: Solids) -> Option<f32> {
        if self.layers.iter().any(|layer| layer.paint.has_rules) {
            return None;
        }
        let bodies = self.layers.iter().flat_map(|layer| layer.solid_bodies(wanted));
        bodies.map(|(instanced, _)| instanced.body.max_radius()).reduce(f32::max)
    }

    /// Visits those that reach into a box. The box is centred on the origin of a space
    /// to which `from_file` is a rigid transform, and the atoms are given in that space.
    pub fn visit_solid_atoms(
        &self,
        wanted: Solids,
        from_file: DAffine3,
        half_size: Vec3,
        mut visit: impl FnMut(SolidAtom),
    ) {
        for (instanced, colours) in self.layers.iter().flat_map(|layer| layer.solid_bodies(wanted)) {
            for operator in &instanced.operators {
                let transform: Affine3A = (from_file * *operator).as_affine3a();
                let reaches =
                    |sphere: Vec4| transform.transform_point3(sphere.xyz()).abs().cmple(half_size + sphere.w).all();
                instanced.body.visit_spheres(&reaches, &mut |index, sphere| {
                    let centre = transform.transform_point3(sphere.xyz());
                    visit(SolidAtom { centre, radius: sphere.w, colour: colours.rgb(index) });
                });
            }
        }
    }
}

impl FigureLayer {
    fn solid_bodies(&self, wanted: Solids) -> impl Iterator<Item = (&super::InstancedBody, &super::BodyColours)> {
        let drawn = self.shapes.bodies.iter().zip(&self.paint.bodies);
        let drawn = drawn.filter(move |(instanced, _)| wanted == Solids::All && instanced.body.has_spheres_alone());
        drawn.chain(self.shapes.interior.iter().zip(&self.paint.interior))
    }
}

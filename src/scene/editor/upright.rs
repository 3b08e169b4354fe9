//! The direction from which a simulation is first seen: a box with z up, and a membrane from the side.

use glam::DVec3;

use super::Editor;
use crate::analysis;
use crate::geometry::Camera;
use crate::scene::{Error, Selection};

/// A box is seen from here, so that three of its faces show and x runs to the right.
const OBLIQUE: DVec3 = DVec3::new(0.42, -0.86, 0.3);
/// A slab that is thin along x, y or z is seen from here, so that its broad face shows.
const FACING_SLAB: [DVec3; 3] = [DVec3::new(0.86, -0.42, 0.3), OBLIQUE, DVec3::new(0.2, -0.6, 0.77)];
/// Atoms are a slab, or lie in a plane, if their least extent is under this share of the next.
const SLAB_THICKNESS: f64 = 0.25;
const PLANE_THICKNESS: f64 = 1e-3;

impl Editor<'_> {
    /// The camera that looks along the first flat membrane, if there is one, with its normal up.
    pub(super) fn beside_membrane(&self, camera: Camera) -> Result<Option<Camera>, Error> {
        for file in &self.document.files {
            let structure = self.evaluator().file(file)?.typed().get(self.context)?;
            if let Some(normal) = analysis::bilayer_normal(&structure, &analysis::residue_classes(&structure)) {
                let back = if normal == DVec3::Y { DVec3::Z } else { DVec3::NEG_Y };
                let [back, up] = [back, normal].map(|axis| file.transform.rotation * axis);
                return Ok(Some(Camera { eye: camera.target + back, up, ..camera }));
            }
        }
        Ok(None)
    }

    /// The camera that looks at a box with z up, or straight down on a simulation in two dimensions.
    pub(super) fn before_box(&self, camera: Camera) -> Result<Camera, Error> {
        let points = self.evaluator().outline(&Selection::everything())?.into_iter();
        let extents = points.clone().fold(DVec3::MIN, DVec3::max) - points.fold(DVec3::MAX, DVec3::min);
        let thinnest = extents.min_position();
        let breadth = extents[(thinnest + 1) % 3].min(extents[(thinnest + 2) % 3]);
        if extents.z < PLANE_THICKNESS * breadth {
            return Ok(camera.seen_from(DVec3::Z));
        }
        let back = if extents[thinnest] < SLAB_THICKNESS * breadth { FACING_SLAB[thinnest] } else { OBLIQUE };
        Ok(Camera { eye: camera.target + back, up: DVec3::Z, ..camera })
    }
}

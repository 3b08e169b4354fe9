//! Tells how far the eye is shut in, as in a capsid or a liquid, where no light from the sky would be left to see by.

use super::depth_maps::Occluders;
use super::lattice::Lattice;
use crate::cull::{Beam, INFINITE_DEPTH};
use crate::geometry::Camera;

/// Beams leave the eye both ways along so many axes.
const AXES: u32 = 32;

/// A beam has so many rays a side, and half its width is this part of the distance to the target.
const BEAM_SIDE: u32 = 4;
const BEAM_HALF_WIDTH: f64 = 0.05;

/// The shares of the sky that an eye sees in the open, at least, and when it is shut in, at most.
const OPEN_SKY: f32 = 0.4;
const SHUT_SKY: f32 = 0.1;

/// From 0 in the open to 1.
pub fn enclosure(occluders: &Occluders, camera: &Camera) -> f32 {
    if occluders.bounds().all(|bounds| bounds.centre.distance(camera.eye) > bounds.radius) {
        return 0.0;
    }
    let lattice = Lattice::sky(AXES);
    let mut sky = 0.0;
    for axes in (0..AXES).map(|axis| lattice.basis(axis)).flat_map(|axes| [axes, Lattice::reversed(axes)]) {
        let beam = Beam { start: camera.eye, axes, half_width: BEAM_HALF_WIDTH * camera.distance(), side: BEAM_SIDE };
        let mut depths = [INFINITE_DEPTH; BEAM_SIDE.pow(2) as usize];
        occluders.cast(&beam, 1.0, &mut depths);
        let misses = depths.iter().filter(|&&depth| depth == INFINITE_DEPTH).count();
        sky += misses as f32 / (2 * AXES * BEAM_SIDE.pow(2)) as f32;
        if sky >= OPEN_SKY {
            return 0.0;
        }
    }
    ((OPEN_SKY - sky) / (OPEN_SKY - SHUT_SKY)).min(1.0)
}

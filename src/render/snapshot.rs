//! What a picture was made from, and what can be asked of that with no GL context: picks and bounds.

use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::View;
use super::view::FramePlan;
use super::visibility_pass::CullResult;
use crate::cull::{Detail, Level, NO_PRIMITIVE, OcclusionCull, PlacedSphere, ViewProjection, VisibilityBuffer};
use crate::geometry::{Lozenge, Sphere};
use crate::shapes::{Figure, Pick};

/// The most chunks and lozenges among which the nearest are sought, when their bounds are asked for.
const MAX_BOUNDS: usize = 200_000;

/// A picture without its pixels.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) figure: Arc<Figure>,
    /// How it was looked at.
    pub view: View,
    pub(super) level: Level,
    /// What a frozen camera keeps of each composite layer. Nothing else is there to be picked.
    pub(super) frozen: Option<Vec<CullResult>>,
}

/// What a pick finds in one composite layer.
struct LayerPick {
    is_transparent: bool,
    depth: f64,
    pick: Pick,
}

impl Snapshot {
    /// What lies at a point of the picture, which spans −1 to 1, found by culling with a frustum of one pixel.
    /// Something opaque is picked through whatever is transparent.
    pub fn pick(&self, ndc: DVec2) -> Option<Pick> {
        let picks = (0..self.figure.composite_layers().len()).filter_map(|layer| self.pick_in(layer, ndc));
        let best = picks.min_by(|a, b| a.is_transparent.cmp(&b.is_transparent).then(a.depth.total_cmp(&b.depth)));
        best.map(|best| best.pick)
    }

    fn pick_in(&self, index: usize, ndc: DVec2) -> Option<LayerPick> {
        let View { camera, clip, .. } = &self.view;
        let layer = &self.figure.composite_layers()[index];
        let world = &layer.world;
        let size = self.view.picture_size();
        let pixel = ((ndc + 1.0) / 2.0 * size.as_dvec2()).floor();
        let view_projection =
            ViewProjection::of_part(camera, layer.clip(*clip), world, size, [pixel, pixel + 1.0], UVec2::ONE);
        let only = self.frozen.as_ref().map(|frozen| frozen[index].list.clone());
        // One id whatever the rounding, and never an LOD proxy.
        let detail = Detail::Coarse { lod_radius: 0.0 };
        let mut cull = OcclusionCull::new(&view_projection, detail, only, VisibilityBuffer::default());
        cull.advance(world, None);
        let id = cull.finish().ids.first().copied().filter(|&id| id != NO_PRIMITIVE)?;

        let (origin, direction) = camera.ray(ndc, f64::from(size.x) / f64::from(size.y));
        let distance_from_ray = |found: &PlacedSphere| (found.centre - origin).cross(direction).length();
        let found =
            world.spheres_of(id).into_iter().min_by(|a, b| distance_from_ray(a).total_cmp(&distance_from_ray(b)))?;
        let depth = (camera.eye - found.centre).dot(camera.basis().back);
        let is_in_slab = depth < f64::from(view_projection.far + world.max_primitive_size());
        let pick = layer.pick(found).filter(|_| is_in_slab)?;
        Some(LayerPick { is_transparent: layer.opacity() < 1.0, depth, pick })
    }

    /// The bounds of the chunks and lozenges in the picture: the nearest `limit` of each. It culls anew, which takes
    /// about as long as a frame.
    pub fn drawn_bounds(&self, limit: usize) -> (Vec<Sphere>, Vec<Lozenge>) {
        let mut spheres = Vec::new();
        let mut lozenges = Vec::new();
        let plan = FramePlan::new(self.view, &self.figure);
        for (index, layer) in self.figure.composite_layers().iter().enumerate() {
            let culled = match &self.frozen {
                Some(frozen) => frozen[index].clone(),
                None => CullResult::new(&layer.world, &plan.view_projection(layer, 0), self.level),
            };
            let (more_spheres, more_lozenges) = culled.list.bounds(&layer.world, MAX_BOUNDS);
            spheres.extend(more_spheres);
            lozenges.extend(more_lozenges);
        }
        let eye = self.view.camera.eye;
        keep_nearest(&mut spheres, limit, |sphere| sphere.centre.distance_squared(eye));
        keep_nearest(&mut lozenges, limit, |lozenge| lozenge.ends[0].distance_squared(eye));
        (spheres, lozenges)
    }
}

fn keep_nearest<T>(items: &mut Vec<T>, limit: usize, distance: impl Fn(&T) -> f64) {
    if limit < items.len() {
        items.select_nth_unstable_by(limit, |a, b| distance(a).total_cmp(&distance(b)));
        items.truncate(limit);
    }
}

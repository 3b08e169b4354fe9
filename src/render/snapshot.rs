//! What a picture was made from, and what can be asked of that with no GL context: picks, obstacles and bounds.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DVec2, DVec3, UVec2};

use super::View;
use super::frame::visibility_pass::CullResult;
use super::view::FramePlan;
use crate::cull::{
    Detail, DrawList, Level, NO_PRIMITIVE, OcclusionCull, PlacedSphere, ViewProjection, VisibilityBuffer, World,
};
use crate::geometry::{Camera, Lozenge, Sphere};
use crate::shapes::{Figure, Pick};

/// Where something opaque is sought around a pick: at these distances, in half heights of the picture, in so many directions.
const NEAR_MISS_RADII: [f64; 2] = [0.015, 0.03];
const NEAR_MISS_DIRECTIONS: u32 = 6;
/// The most chunks and lozenges among which the nearest are sought, when their bounds are asked for.
const MAX_BOUNDS: usize = 200_000;

/// The side of the square picture whose pixel stands for a ray to a point.
const RAY_PICTURE_SIDE: u32 = 4096;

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
    depth: f64,
    pick: Pick,
}

impl Snapshot {
    /// What lies at a point of the picture, which spans −1 to 1, found by culling with a frustum of one pixel.
    /// Something opaque is picked through whatever is transparent, and also if the point only just misses it there.
    pub fn pick(&self, ndc: DVec2) -> Option<Pick> {
        let layers = self.figure.composite_layers();
        let nearest = |is_transparent: bool, ndc: DVec2| {
            let of_kind = (0..layers.len()).filter(|&layer| (layers[layer].opacity() < 1.0) == is_transparent);
            let picks = of_kind.filter_map(|layer| self.pick_in(layer, ndc));
            picks.min_by(|a, b| a.depth.total_cmp(&b.depth)).map(|best| best.pick)
        };
        nearest(false, ndc).or_else(|| {
            let transparent = nearest(true, ndc)?;
            let size = self.view.picture_size().as_dvec2();
            let offset = |radius: f64, step: u32| {
                DVec2::from_angle(TAU * f64::from(step) / f64::from(NEAR_MISS_DIRECTIONS)) * radius * size.y / size
            };
            let around = NEAR_MISS_RADII
                .into_iter()
                .flat_map(|radius| (0..NEAR_MISS_DIRECTIONS).map(move |step| ndc + offset(radius, step)));
            let mut in_picture = around.filter(|point| point.abs().max_element() < 1.0);
            in_picture.find_map(|point| nearest(false, point)).or(Some(transparent))
        })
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
        let id = nearest_primitive(world, &view_projection, only)?;

        let (origin, direction) = camera.ray(ndc, f64::from(size.x) / f64::from(size.y));
        let distance_from_ray = |found: &PlacedSphere| (found.centre - origin).cross(direction).length();
        let found =
            world.spheres_of(id).into_iter().min_by(|a, b| distance_from_ray(a).total_cmp(&distance_from_ray(b)))?;
        let depth = (camera.eye - found.centre).dot(camera.basis().back);
        let is_in_slab = depth < f64::from(view_projection.far + world.max_primitive_size());
        let pick = layer.pick(found).filter(|_| is_in_slab)?;
        Some(LayerPick { depth, pick })
    }

    /// The bounds of the chunks and lozenges in the picture: the nearest `limit` of each. It culls anew, which takes
    /// about as long as a frame.
    pub fn drawn_bounds(&self, limit: usize) -> (Vec<Sphere>, Vec<Lozenge>) {
        let mut spheres = Vec::new();
        let mut lozenges = Vec::new();
        let plan = FramePlan::new(self.view);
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

/// The nearest primitive on the eye's ray through a point.
#[derive(Debug)]
pub struct Obstacle {
    /// Its sphere, the ends of its stick, or the corners of its triangle.
    pub picks: Vec<Pick>,
    /// Whether it is a triangle.
    pub is_mesh: bool,
    /// How far the farthest of those lies in front of the point. It is infinite for the cap of a mesh that is cut.
    pub lead: f64,
}

impl Obstacle {
    /// That in the first composite layer of a figure, whatever the size of the view and its level of culling.
    pub fn towards(point: DVec3, figure: &Figure, view: &View) -> Option<Self> {
        let layer = figure.composite_layers().first()?;
        let camera = &view.camera;
        let in_camera = camera.view().transform_point3(point);
        if -in_camera.z < Camera::NEAR {
            return None;
        }
        let size = UVec2::splat(RAY_PICTURE_SIDE);
        let ndc = camera.projection(1.0, 1.0, 2.0).project_point3(in_camera).truncate();
        let middle = (ndc + 1.0) / 2.0 * size.as_dvec2();
        let pixel = [middle - 0.5, middle + 0.5];
        let view_projection =
            ViewProjection::of_part(camera, layer.clip(view.clip), &layer.world, size, pixel, UVec2::ONE);
        let spheres = layer.world.spheres_of(nearest_primitive(&layer.world, &view_projection, None)?);

        let (_, direction) = camera.ray(ndc, 1.0);
        let normal = match spheres[..] {
            [a, b, c] => Some((b.centre - a.centre).cross(c.centre - a.centre)),
            _ => None,
        };
        // Only through a cut is the back of a triangle seen, and it is then drawn as a cap.
        let is_cap = view_projection.shows_back_faces && normal.is_some_and(|normal| normal.dot(direction) > 0.0);
        let leads = spheres.iter().map(|sphere| (point - sphere.centre).dot(direction));
        let lead = if is_cap { f64::INFINITY } else { leads.fold(f64::INFINITY, f64::min) };
        Some(Self {
            picks: spheres.into_iter().filter_map(|sphere| layer.pick(sphere)).collect(),
            is_mesh: normal.is_some(),
            lead,
        })
    }
}

/// The id of what is seen in a view of one pixel.
fn nearest_primitive(world: &World, view_projection: &ViewProjection, only: Option<Arc<DrawList>>) -> Option<u32> {
    // One id whatever the rounding, and never an LOD proxy.
    let detail = Detail::Coarse { lod_radius: 0.0 };
    let mut cull = OcclusionCull::new(view_projection, detail, only, VisibilityBuffer::default());
    cull.advance(world, None);
    cull.finish().ids.first().copied().filter(|&id| id != NO_PRIMITIVE)
}

fn keep_nearest<T>(items: &mut Vec<T>, limit: usize, distance: impl Fn(&T) -> f64) {
    if limit < items.len() {
        items.select_nth_unstable_by(limit, |a, b| distance(a).total_cmp(&distance(b)));
        items.truncate(limit);
    }
}

//! Chooses the part of a large scene that gets finer depth maps, from what the camera sees of it.

use glam::{DVec2, DVec3, UVec2};

use crate::cull::{INFINITE_DEPTH, ViewProjection, cast_depths};
use crate::geometry::Sphere;
use crate::render::View;
use crate::shapes::CompositeLayer;

/// Rays along the longer side of the picture.
const PROBE_SIDE: u32 = 48;

/// The region begins at the depth that one in so many of the hits are nearer than.
const NEAR_QUANTILE: usize = 10;

/// It reaches on from there by this part of the picture's diagonal, and its radius is at least that part.
const DEPTH: f64 = 0.8;
const MIN_RADIUS: f64 = 0.15;

/// The outer part of its radius, in which the whole scene's maps take over.
pub const FADE: f64 = 0.12;

/// Radii and centres are rounded, so that maps outlast small moves.
const RADII_PER_OCTAVE: f64 = 3.0;
const CENTRES_PER_RADIUS: f64 = 4.0;

/// A region with more than this part of the scene's radius would gain too little.
const MAX_SHARE: f64 = 0.6;

/// A sphere about the nearer surfaces of a layer, unless it would hold most of that layer.
pub fn detail_region(layer: &CompositeLayer, view: &View) -> Option<Sphere> {
    let picture = view.picture_size();
    let size = (picture * PROBE_SIDE / picture.max_element()).max(UVec2::ONE);
    let whole = [DVec2::ZERO, picture.as_dvec2()];
    let probe = ViewProjection::of_part(&view.camera, view.clip, &layer.world, picture, whole, size);
    let mut depths = vec![INFINITE_DEPTH; size.element_product() as usize];
    cast_depths(&layer.world, &probe, 0.0, &mut depths);

    let scale_at = |depth: f64| if probe.perspective { depth } else { 1.0 };
    let in_eye_space = |(depth, index): (f32, u32)| {
        let ray = (UVec2::new(index % size.x, index / size.x).as_vec2() + 0.5) * probe.step + probe.corner;
        let depth = f64::from(depth.max(probe.near));
        (ray.as_dvec2() * scale_at(depth)).extend(depth)
    };
    let hits = depths.into_iter().zip(0..).filter(|&(depth, _)| depth < INFINITE_DEPTH);
    let mut points: Vec<DVec3> = hits.map(in_eye_space).collect();
    points.sort_by(|a, b| a.z.total_cmp(&b.z));
    let near = points.get(points.len() / NEAR_QUANTILE)?.z;
    let diagonal = f64::from((probe.step * size.as_vec2()).length()) * scale_at(near);
    points.retain(|point| (point.z - near).abs() <= DEPTH * diagonal);

    let low = points.iter().copied().reduce(DVec3::min)?;
    let middle = low.midpoint(points.iter().copied().reduce(DVec3::max)?);
    let radius = points.iter().map(|point| point.distance(middle)).fold(MIN_RADIUS * diagonal, f64::max);
    let radius = (((radius / (1.0 - FADE)).log2() * RADII_PER_OCTAVE).round() / RADII_PER_OCTAVE).exp2();
    let centre = ViewProjection::eye_to_file(&view.camera).transform_point3(middle);
    let spacing = radius / CENTRES_PER_RADIUS;
    let region = Sphere { centre: (centre / spacing).round() * spacing, radius };
    (radius <= MAX_SHARE * layer.world.bounds().radius).then_some(region)
}

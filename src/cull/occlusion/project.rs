//! Transforms sixteen spheres at a time into eye space, and finds the pixels of a tile that each may cover.

use fearless_simd::{Simd, f32x8, f32x16, i32x16, mask32x16, prelude::*};
use glam::{DAffine3, Vec2, Vec4};

use super::blocks::PixelBounds;
use super::tile::Rays;
use crate::cull::bvh::Packet;
use crate::cull::view_projection::{ROUNDING, RoundingError};
use crate::cull::{PixelRect, ViewProjection, World};

/// Allows for rounding in the step from ray coordinates to pixels.
const PIXEL_MARGIN: f32 = 0.01;

/// Keeps a squared length or an area that is divided by from being zero.
pub const MIN_SQUARE: f32 = 1e-20;

/// From one copy's space to eye space, with depth in place of z.
#[derive(Clone, Copy)]
pub struct EyeTransform {
    rows: [Vec4; 3],
    pub max_scale: f32,
    /// Whether it turns front faces into back faces.
    pub mirrors: bool,
    error: RoundingError,
}

impl EyeTransform {
    pub fn new(world: &World, view_projection: &ViewProjection, operator: DAffine3, max_scale: f32) -> Self {
        let matrix = view_projection.modelview.as_dmat4() * operator;
        Self {
            rows: [matrix.row(0), matrix.row(1), -matrix.row(2)].map(|row| row.as_vec4()),
            max_scale,
            mirrors: operator.matrix3.determinant() < 0.0,
            error: view_projection.rounding_error(world, operator.translation.length() as f32),
        }
    }

    #[inline(always)]
    pub fn apply<S: Simd>(&self, [x, y, z]: [f32x16<S>; 3], radius: f32x16<S>) -> EyeSpheres<S> {
        let [right, up, ahead] = self.rows;
        let depth = x.mul_add(ahead.x, y.mul_add(ahead.y, z.mul_add(ahead.z, ahead.w)));
        EyeSpheres {
            x: x.mul_add(right.x, y.mul_add(right.y, z.mul_add(right.z, right.w))),
            y: x.mul_add(up.x, y.mul_add(up.y, z.mul_add(up.z, up.w))),
            depth,
            radius,
            margin: (depth.abs() + radius).mul_add(self.error.per_depth, self.error.constant),
        }
    }

    #[inline(always)]
    pub fn apply_to_packets<S: Simd>(&self, simd: S, [low, high]: [&Packet; 2], radius_scale: f32) -> EyeSpheres<S> {
        let x = f32x8::load_array(simd, low.x).combine(f32x8::load_array(simd, high.x));
        let y = f32x8::load_array(simd, low.y).combine(f32x8::load_array(simd, high.y));
        let z = f32x8::load_array(simd, low.z).combine(f32x8::load_array(simd, high.z));
        let radius = f32x8::load_array(simd, low.radius).combine(f32x8::load_array(simd, high.radius));
        self.apply([x, y, z], radius * radius_scale)
    }
}

/// Sixteen spheres in eye space. Rounding may move the surface of each by its margin.
#[derive(Clone, Copy)]
pub struct EyeSpheres<S: Simd> {
    pub x: f32x16<S>,
    pub y: f32x16<S>,
    pub depth: f32x16<S>,
    pub radius: f32x16<S>,
    pub margin: f32x16<S>,
}

impl<S: Simd> EyeSpheres<S> {
    /// A radius that holds each whatever the rounding, that of its bounds included.
    #[inline(always)]
    fn outer_radius(&self) -> f32x16<S> {
        self.margin.mul_add(2.0, self.radius)
    }
}

/// The pixels that each of sixteen things may cover, and the least depth of each.
pub struct ScreenBounds<S: Simd> {
    /// A bit for each that may cover a pixel at all.
    pub lanes: u32,
    pub nearest: f32x16<S>,
    /// Each a packed [`PixelBounds`].
    pub pixels: i32x16<S>,
}

/// Sixteen circles in ray coordinates. Each holds those rays of a tile that hit a sphere, or may by rounding.
pub struct Circles<S: Simd> {
    pub x: f32x16<S>,
    pub y: f32x16<S>,
    pub radius: f32x16<S>,
}

/// From ray coordinates to a tile's pixels, with the planes that clip its rays.
#[derive(Clone, Copy, Default)]
pub struct TileProjection {
    pub perspective: bool,
    /// The greatest slope of a ray.
    pub max_slope: f32,
    /// The greatest length of a ray to each unit of depth.
    max_length: f32,
    /// The ray coordinates of the tile's middle, and how far its corners are from there.
    pub middle: Vec2,
    half_diagonal: f32,
    pub shows_back_faces: bool,
    near: f32,
    far: f32,
    cull_depth: f32,
    /// The first so many are in use.
    clip_planes: [Vec4; 3],
    clip_plane_count: usize,
    is_clipped: bool,
    scale: Vec2,
    offset: Vec2,
    last_pixel: Vec2,
}

impl TileProjection {
    pub fn new(view_projection: &ViewProjection, tile: PixelRect) -> Self {
        let &ViewProjection { perspective, near, far, cull_depth, clip_plane, shows_back_faces, corner, step, .. } =
            view_projection;
        let [slab_front, slab_back] = view_projection.oblique_slab;
        let clip_planes = [clip_plane, slab_front, slab_back];
        let scale = 1.0 / step;
        let [low, high] = [tile.low, tile.high].map(|pixel| pixel.as_vec2() * step + corner);
        let max_slope = if perspective { low.abs().max(high.abs()).length() } else { 0.0 };
        Self {
            perspective,
            max_slope,
            max_length: max_slope.hypot(1.0),
            middle: low.midpoint(high),
            half_diagonal: low.distance(high) / 2.0,
            shows_back_faces,
            near,
            far,
            cull_depth,
            clip_planes,
            clip_plane_count: clip_planes.iter().take_while(|&&plane| plane != Vec4::ZERO).count(),
            is_clipped: view_projection.is_clipped(),
            scale,
            offset: -corner * scale - 0.5 - tile.low.as_vec2(),
            last_pixel: tile.size().as_vec2() - 1.0,
        }
    }

    /// The rays of which clipping leaves something between two depths, with the clip plane moved out by `margin`.
    #[inline(always)]
    pub fn survives_clipping<S: Simd>(
        &self,
        Rays { x, y }: Rays<S>,
        [entry, exit]: [f32x16<S>; 2],
        margin: f32,
    ) -> mask32x16<S> {
        let is_ahead = exit.simd_ge(self.near);
        if !self.is_clipped {
            return is_ahead;
        }
        let entry = entry.max(self.near);
        let exit = exit.min(self.far);
        let mut survives = is_ahead & entry.simd_le(exit);
        for plane in &self.clip_planes[..self.clip_plane_count] {
            let lateral = x.mul_add(plane.x, y * plane.y);
            let distance = if self.perspective {
                (entry * (lateral + plane.z)).max(exit * (lateral + plane.z))
            } else {
                (entry * plane.z).max(exit * plane.z) + lateral
            };
            survives &= (distance + plane.w).simd_ge(-margin);
        }
        survives
    }

    /// The same with no back to its slab, since back faces beyond it still mark caps.
    #[inline(always)]
    pub fn for_triangles(&self) -> Self {
        Self { far: self.cull_depth, ..*self }
    }

    /// The height of a pixel at a depth.
    #[inline(always)]
    pub fn pixel_height(&self, depth: f32) -> f32 {
        (if self.perspective { depth } else { 1.0 }) / self.scale.y
    }

    /// Which spheres have a radius of under `pixels`.
    #[inline(always)]
    pub fn smaller_than<S: Simd>(&self, spheres: &EyeSpheres<S>, pixels: f32) -> u32 {
        let limit = if self.perspective { spheres.depth * pixels } else { f32x16::splat(spheres.x.simd, pixels) };
        (spheres.radius * self.scale.y).simd_lt(limit).to_bitmask() as u32
    }

    /// What rounding adds where lengths at a depth are measured from the tile's middle.
    #[inline(always)]
    pub fn offset_error<S: Simd>(&self, depth: f32x16<S>) -> f32x16<S> {
        let scale = if self.perspective { depth.abs() } else { f32x16::splat(depth.simd, 1.0) };
        scale * (ROUNDING * self.half_diagonal)
    }

    /// [`TileProjection::project`] holds for centres that are beyond this depth.
    #[inline(always)]
    pub fn min_projected_depth(&self) -> f32 {
        if self.perspective { self.near } else { f32::NEG_INFINITY }
    }

    /// A ray that hits a sphere passes its centre, at the centre's depth, within the radius times the ray's length.
    #[inline(always)]
    pub fn project<S: Simd>(&self, spheres: &EyeSpheres<S>) -> Circles<S> {
        let radius = spheres.outer_radius() * self.max_length;
        if !self.perspective {
            return Circles { x: spheres.x, y: spheres.y, radius };
        }
        let inverse = spheres.depth.recip();
        Circles { x: spheres.x * inverse, y: spheres.y * inverse, radius: radius * inverse }
    }

    /// The bounds of the convex hull of `ends`: one sphere in each lane, the ends of a stick, or a triangle's corners.
    #[inline(always)]
    pub fn screen_bounds<S: Simd, const N: usize>(&self, ends: [&EyeSpheres<S>; N], lanes: u32) -> ScreenBounds<S> {
        let simd = ends[0].x.simd;
        let mut nearest = ends[0].depth - ends[0].outer_radius();
        let mut farthest = ends[0].depth + ends[0].outer_radius();
        for end in &ends[1..] {
            nearest = nearest.min(end.depth - end.outer_radius());
            farthest = farthest.max(end.depth + end.outer_radius());
        }
        let is_ahead = !nearest.simd_gt(self.min_projected_depth()).to_bitmask() as u32 & lanes == 0;
        let mut low = [nearest; 2];
        let mut high = [nearest; 2];
        for (index, end) in ends.into_iter().enumerate() {
            let Circles { x, y, radius } =
                if is_ahead { self.project(end) } else { Circles { x: end.x, y: end.y, radius: end.outer_radius() } };
            for (axis, middle) in [x, y].into_iter().enumerate() {
                low[axis] = if index == 0 { middle - radius } else { low[axis].min(middle - radius) };
                high[axis] = if index == 0 { middle + radius } else { high[axis].max(middle + radius) };
            }
        }
        let mut kept = farthest.simd_ge(self.near);
        if self.is_clipped {
            kept &= nearest.simd_le(self.cull_depth);
            for plane in &self.clip_planes[..self.clip_plane_count] {
                let mut distance = f32x16::splat(simd, f32::NEG_INFINITY);
                for end in ends {
                    let centre = end.x.mul_add(plane.x, end.y.mul_add(plane.y, end.depth.mul_add(plane.z, plane.w)));
                    distance = distance.max(centre + end.margin.mul_add(3.0, end.radius));
                }
                kept &= distance.simd_ge(0.0);
            }
        }
        let mut pixels = i32x16::splat(simd, 0);
        for axis in 0..2 {
            let mut low = low[axis];
            let mut high = high[axis];
            if !is_ahead && self.perspective {
                // The part of its bounding box that is past the near plane.
                let front = nearest.max(self.near);
                low = low / low.simd_lt(0.0).select(front, farthest);
                high = high / high.simd_gt(0.0).select(front, farthest);
            }
            let first = low.mul_add(self.scale[axis], self.offset[axis] - PIXEL_MARGIN).ceil().max(0.0);
            let last = high.mul_add(self.scale[axis], self.offset[axis] + PIXEL_MARGIN).floor();
            let last = last.min(self.last_pixel[axis]);
            kept &= first.simd_le(last);
            pixels |= PixelBounds::pack(axis, first.to_int(), last.to_int());
        }
        ScreenBounds { lanes: lanes & kept.to_bitmask() as u32, nearest, pixels }
    }
}

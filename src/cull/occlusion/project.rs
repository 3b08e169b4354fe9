//! Transforms eight spheres at a time into eye space, and finds the pixels of a tile that each may cover.

use fearless_simd::{Simd, f32x8, i32x8, mask32x8, prelude::*};
use glam::{DAffine3, Vec2, Vec4};

use super::tile::PixelBounds;
use crate::cull::bvh::{LANES, Packet};
use crate::cull::view_projection::RoundingError;
use crate::cull::{INFINITE_DEPTH, PixelRect, ViewProjection, World};

/// Allows for rounding in the step from ray coordinates to pixels.
const PIXEL_MARGIN: f32 = 0.01;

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
    pub fn apply<S: Simd>(&self, simd: S, [x, y, z]: [&[f32]; 3], radius: f32x8<S>) -> EyeSpheres<S> {
        let [x, y, z] = [f32x8::from_slice(simd, x), f32x8::from_slice(simd, y), f32x8::from_slice(simd, z)];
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
    pub fn apply_to_packet<S: Simd>(&self, simd: S, packet: &Packet, radius_scale: f32) -> EyeSpheres<S> {
        self.apply(simd, [&packet.x, &packet.y, &packet.z], f32x8::load_array(simd, packet.radius) * radius_scale)
    }
}

/// Eight spheres in eye space. Rounding may move the surface of each by its margin.
#[derive(Clone, Copy)]
pub struct EyeSpheres<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
    pub depth: f32x8<S>,
    pub radius: f32x8<S>,
    pub margin: f32x8<S>,
}

/// The pixels that each of eight things may cover, and the least depth of each.
pub struct ScreenBounds<S: Simd> {
    /// A bit for each that may cover a pixel at all.
    pub lanes: u32,
    pub nearest: f32x8<S>,
    /// Each a packed [`PixelBounds`].
    pixels: i32x8<S>,
}

impl<S: Simd> ScreenBounds<S> {
    #[inline(always)]
    pub fn pixels(&self, lane: usize) -> PixelBounds {
        PixelBounds::unpack(self.pixels[lane])
    }

    /// A bit for each that is at most eight pixels wide and two high.
    #[inline(always)]
    pub fn small_lanes(&self) -> u32 {
        /// The height less one and the width less one, a byte each.
        const SMALL: i32 = 0x01_07;
        let sizes = (self.pixels >> 16) - (self.pixels & 0xffff);
        (sizes & !SMALL).simd_eq(0).to_bitmask() as u32
    }

    /// Takes the nearest of the lanes that are left.
    #[inline(always)]
    pub fn take_nearest(&mut self) -> Option<usize> {
        let simd = self.nearest.simd;
        let left = mask32x8::from_bitmask(simd, self.lanes.into());
        // Depths that are not negative sort as their bits do. The lowest bits are replaced by the lane.
        let depth_bits = self.nearest.max(0.0).bitcast::<i32x8<S>>() & -(LANES as i32);
        let keys = depth_bits | i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        let lane = left.select(keys, i32x8::splat(simd, i32::MAX)).reduce_min() as usize % LANES;
        let taken = (self.lanes != 0).then_some(lane);
        self.lanes &= !(1 << lane);
        taken
    }
}

/// From ray coordinates to a tile's pixels, with the planes that clip its rays.
#[derive(Clone, Copy, Default)]
pub struct TileProjection {
    pub perspective: bool,
    /// The greatest slope of a ray.
    pub max_slope: f32,
    pub shows_back_faces: bool,
    near: f32,
    far: f32,
    cull_depth: f32,
    clip_plane: Vec4,
    is_clipped: bool,
    scale: Vec2,
    offset: Vec2,
    last_pixel: Vec2,
}

impl TileProjection {
    pub fn new(view_projection: &ViewProjection, tile: PixelRect) -> Self {
        let &ViewProjection { perspective, near, far, cull_depth, clip_plane, shows_back_faces, corner, step, .. } =
            view_projection;
        let scale = 1.0 / step;
        let [low, high] = [tile.low, tile.high].map(|pixel| (pixel.as_vec2() * step + corner).abs());
        Self {
            perspective,
            max_slope: if perspective { low.max(high).length() } else { 0.0 },
            shows_back_faces,
            near,
            far,
            cull_depth,
            // With no clip plane, no point must be so near to one that rounding could matter.
            clip_plane: if clip_plane == Vec4::ZERO { Vec4::W * INFINITE_DEPTH } else { clip_plane },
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
        x: f32x8<S>,
        y: f32,
        [entry, exit]: [f32x8<S>; 2],
        margin: f32,
    ) -> mask32x8<S> {
        let is_ahead = exit.simd_ge(self.near);
        if !self.is_clipped {
            return is_ahead;
        }
        let plane = self.clip_plane;
        let entry = entry.max(self.near);
        let exit = exit.min(self.far);
        let lateral = x.mul_add(plane.x, y * plane.y);
        let distance = if self.perspective {
            (entry * (lateral + plane.z)).max(exit * (lateral + plane.z))
        } else {
            (entry * plane.z).max(exit * plane.z) + lateral
        };
        is_ahead & entry.simd_le(exit) & (distance + plane.w).simd_ge(-margin)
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
        let limit = if self.perspective { spheres.depth * pixels } else { f32x8::splat(spheres.x.simd, pixels) };
        (spheres.radius * self.scale.y).simd_lt(limit).to_bitmask() as u32
    }

    /// The bounds of the convex hull of `ends`: one sphere in each lane, the ends of a stick, or a triangle's corners.
    #[inline(always)]
    pub fn screen_bounds<S: Simd, const N: usize>(&self, ends: [&EyeSpheres<S>; N], lanes: u32) -> ScreenBounds<S> {
        let simd = ends[0].x.simd;
        let infinity = f32x8::splat(simd, f32::INFINITY);
        let minus_infinity = f32x8::splat(simd, f32::NEG_INFINITY);
        let mut nearest = infinity;
        let mut farthest = minus_infinity;
        for end in ends {
            let radius = end.margin.mul_add(2.0, end.radius);
            nearest = nearest.min(end.depth - radius);
            farthest = farthest.max(end.depth + radius);
        }
        let has_tangents = self.perspective && nearest.simd_gt(self.near).all_true();
        let mut low = [infinity; 2];
        let mut high = [minus_infinity; 2];
        for end in ends {
            let radius = end.margin.mul_add(2.0, end.radius);
            let lateral = [end.x, end.y];
            for axis in 0..2 {
                let mut middle = lateral[axis];
                let mut half_size = radius;
                if has_tangents {
                    // Between the two tangent planes.
                    let tangent_squared = (end.depth - radius) * (end.depth + radius);
                    let inverse = tangent_squared.recip();
                    half_size = middle.mul_add(middle, tangent_squared).sqrt() * radius * inverse;
                    middle = middle * end.depth * inverse;
                }
                low[axis] = low[axis].min(middle - half_size);
                high[axis] = high[axis].max(middle + half_size);
            }
        }
        let mut kept = farthest.simd_ge(self.near);
        if self.is_clipped {
            let plane = self.clip_plane;
            let mut distance = minus_infinity;
            for end in ends {
                let centre = end.x.mul_add(plane.x, end.y.mul_add(plane.y, end.depth.mul_add(plane.z, plane.w)));
                distance = distance.max(centre + end.margin.mul_add(3.0, end.radius));
            }
            kept &= nearest.simd_le(self.cull_depth) & distance.simd_ge(0.0);
        }
        let mut pixels = i32x8::splat(simd, 0);
        for axis in 0..2 {
            let mut low = low[axis];
            let mut high = high[axis];
            if self.perspective && !has_tangents {
                // The part of its bounding box that is past the near plane.
                let front = nearest.max(self.near);
                low = low / low.simd_lt(0.0).select(front, farthest);
                high = high / high.simd_gt(0.0).select(front, farthest);
            }
            let first = low.mul_add(self.scale[axis], self.offset[axis] - PIXEL_MARGIN).ceil().max(0.0);
            let last = high.mul_add(self.scale[axis], self.offset[axis] + PIXEL_MARGIN).floor();
            let last = last.min(self.last_pixel[axis]);
            kept &= first.simd_le(last);
            pixels |= (first.to_int::<i32x8<S>>() | last.to_int::<i32x8<S>>() << 16) << (8 * axis as u32);
        }
        ScreenBounds { lanes: lanes & kept.to_bitmask() as u32, nearest, pixels }
    }
}

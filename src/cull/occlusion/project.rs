//! Carries eight spheres at a time into the eye's space, and finds the pixels of a tile that each may cover.

use fearless_simd::{Simd, f32x8, i32x8, mask32x8, prelude::*};
use glam::{DAffine3, Vec2, Vec4};

use super::Rect;
use super::tile::Patch;
use crate::cull::tree::{LANES, Packet};
use crate::cull::{BEYOND, ViewProjection, World};

/// Allows for rounding in the step from ray coordinates to pixels.
const PIXEL_SLACK: f32 = 0.01;

/// From one copy's space to the eye's, with depth in place of z.
#[derive(Clone, Copy)]
pub struct Placement {
    rows: [Vec4; 3],
    pub stretch: f32,
    /// Whether it turns the fronts of triangles into backs.
    pub mirrors: bool,
    tolerance: (f32, f32),
}

impl Placement {
    pub fn new(world: &World, lens: &ViewProjection, operator: DAffine3, stretch: f32) -> Self {
        let whole = lens.modelview.as_dmat4() * operator;
        let rows = [whole.row(0), whole.row(1), -whole.row(2)].map(|row| row.as_vec4());
        let mirrors = operator.matrix3.determinant() < 0.0;
        Self { rows, stretch, mirrors, tolerance: lens.tolerance(world, operator.translation.length() as f32) }
    }

    #[inline(always)]
    pub fn place<S: Simd>(&self, simd: S, [x, y, z]: [&[f32]; 3], radius: f32x8<S>) -> Placed<S> {
        let (x, y, z) = (f32x8::from_slice(simd, x), f32x8::from_slice(simd, y), f32x8::from_slice(simd, z));
        let [right, up, ahead] = self.rows;
        let depth = x.mul_add(ahead.x, y.mul_add(ahead.y, z.mul_add(ahead.z, ahead.w)));
        Placed {
            x: x.mul_add(right.x, y.mul_add(right.y, z.mul_add(right.z, right.w))),
            y: x.mul_add(up.x, y.mul_add(up.y, z.mul_add(up.z, up.w))),
            depth,
            radius,
            margin: (depth.abs() + radius).mul_add(self.tolerance.1, self.tolerance.0),
        }
    }

    #[inline(always)]
    pub fn place_packet<S: Simd>(&self, simd: S, packet: &Packet, scale: f32) -> Placed<S> {
        self.place(simd, [&packet.x, &packet.y, &packet.z], f32x8::load_array(simd, packet.radius) * scale)
    }
}

/// Eight spheres in the eye's space. Rounding may move the surface of each by its margin.
#[derive(Clone, Copy)]
pub struct Placed<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
    pub depth: f32x8<S>,
    pub radius: f32x8<S>,
    pub margin: f32x8<S>,
}

/// The pixels that each of eight things may cover, and the least depth of each.
pub struct Cover<S: Simd> {
    /// A bit for each that may cover a pixel at all.
    pub lanes: u32,
    pub nearest: f32x8<S>,
    patches: i32x8<S>,
}

impl<S: Simd> Cover<S> {
    #[inline(always)]
    pub fn patch(&self, lane: usize) -> Patch {
        self.patches[lane].to_le_bytes()
    }

    /// A bit for each whose patch is at most eight pixels wide and two high.
    #[inline(always)]
    pub fn specks(&self) -> u32 {
        let sizes = (self.patches >> 16) - (self.patches & 0xffff);
        (sizes & !0x0107).simd_eq(0).to_bitmask() as u32
    }

    /// Takes the nearest of the lanes that are left.
    #[inline(always)]
    pub fn take_nearest(&mut self) -> Option<usize> {
        let simd = self.nearest.simd;
        let left = mask32x8::from_bitmask(simd, self.lanes.into());
        let keys =
            (self.nearest.max(0.0).bitcast::<i32x8<S>>() & !7) | i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        let lane = left.select(keys, i32x8::splat(simd, i32::MAX)).reduce_min() as usize % LANES;
        let taken = (self.lanes != 0).then_some(lane);
        self.lanes &= !(1 << lane);
        taken
    }
}

/// From ray coordinates to a tile's pixels.
#[derive(Clone, Copy, Default)]
pub struct Window {
    pub perspective: bool,
    /// The greatest slope of a ray.
    pub slant: f32,
    pub insides: bool,
    pub near: f32,
    pub far: f32,
    reach: f32,
    plane: Vec4,
    cuts: bool,
    scale: Vec2,
    offset: Vec2,
    last: Vec2,
}

impl Window {
    pub fn new(lens: &ViewProjection, tile: Rect) -> Self {
        let scale = 1.0 / lens.step;
        let offset = -lens.corner * scale - 0.5 - tile.low.as_vec2();
        let [low, high] = [tile.low, tile.high].map(|pixel| (pixel.as_vec2() * lens.step + lens.corner).abs());
        let &ViewProjection { perspective, near, far, reach, plane, insides, .. } = lens;
        // With no free plane, no point must be so near to one that rounding could matter.
        let plane = if plane == Vec4::ZERO { Vec4::W * BEYOND } else { plane };
        let (slant, last) = (if perspective { low.max(high).length() } else { 0.0 }, tile.size().as_vec2() - 1.0);
        Self { perspective, slant, insides, near, far, reach, plane, cuts: lens.cuts(), scale, offset, last }
    }

    /// The rays of which the cuts leave something between two depths, with the free plane moved out by `slack`.
    #[inline(always)]
    pub fn admits<S: Simd>(&self, x: f32x8<S>, y: f32, [entry, exit]: [f32x8<S>; 2], slack: f32) -> mask32x8<S> {
        let ahead = exit.simd_ge(self.near);
        if !self.cuts {
            return ahead;
        }
        let (entry, exit) = (entry.max(self.near), exit.min(self.far));
        let across = x.mul_add(self.plane.x, y * self.plane.y);
        let distance = if self.perspective {
            (entry * (across + self.plane.z)).max(exit * (across + self.plane.z))
        } else {
            (entry * self.plane.z).max(exit * self.plane.z) + across
        };
        ahead & entry.simd_le(exit) & (distance + self.plane.w).simd_ge(-slack)
    }

    /// The same window with no back to its slab, as triangles meet it.
    #[inline(always)]
    pub fn deep(&self) -> Self {
        Self { far: self.reach, ..*self }
    }

    /// The height of a pixel at a depth.
    #[inline(always)]
    pub fn pixel(&self, depth: f32) -> f32 {
        (if self.perspective { depth } else { 1.0 }) / self.scale.y
    }

    /// Which spheres have a radius of under `pixels`.
    #[inline(always)]
    pub fn smaller_than<S: Simd>(&self, spheres: &Placed<S>, pixels: f32) -> u32 {
        let limit = if self.perspective { spheres.depth * pixels } else { f32x8::splat(spheres.x.simd, pixels) };
        (spheres.radius * self.scale.y).simd_lt(limit).to_bitmask() as u32
    }

    /// The cover of the space between `ends`: one sphere in each lane, the ends of a stick, or a triangle.
    #[inline(always)]
    pub fn cover<S: Simd, const N: usize>(&self, ends: [&Placed<S>; N], lanes: u32) -> Cover<S> {
        let simd = ends[0].x.simd;
        let (most, least) = (f32x8::splat(simd, f32::INFINITY), f32x8::splat(simd, f32::NEG_INFINITY));
        let (mut low, mut high, mut nearest, mut farthest) = ([most; 2], [least; 2], most, least);
        for end in ends {
            let radius = end.margin.mul_add(2.0, end.radius);
            (nearest, farthest) = (nearest.min(end.depth - radius), farthest.max(end.depth + radius));
        }
        let clear = self.perspective && nearest.simd_gt(self.near).all_true();
        for end in ends {
            let radius = end.margin.mul_add(2.0, end.radius);
            let across = [end.x, end.y];
            for axis in 0..2 {
                let (mut middle, mut half) = (across[axis], radius);
                if clear {
                    // Between the two tangent planes.
                    let flat = (end.depth - radius) * (end.depth + radius);
                    let shrink = flat.recip();
                    (middle, half) =
                        (middle * end.depth * shrink, middle.mul_add(middle, flat).sqrt() * radius * shrink);
                }
                (low[axis], high[axis]) = (low[axis].min(middle - half), high[axis].max(middle + half));
            }
        }
        let mut kept = farthest.simd_ge(self.near);
        if self.cuts {
            let (plane, mut distance) = (self.plane, least);
            for end in ends {
                let centre = end.x.mul_add(plane.x, end.y.mul_add(plane.y, end.depth.mul_add(plane.z, plane.w)));
                distance = distance.max(centre + end.margin.mul_add(3.0, end.radius));
            }
            kept &= nearest.simd_le(self.reach) & distance.simd_ge(0.0);
        }
        let mut patches = i32x8::splat(simd, 0);
        for axis in 0..2 {
            let (mut low, mut high) = (low[axis], high[axis]);
            if self.perspective && !clear {
                // The part of the box round it that is past the near plane.
                let front = nearest.max(self.near);
                (low, high) =
                    (low / low.simd_lt(0.0).select(front, farthest), high / high.simd_gt(0.0).select(front, farthest));
            }
            let first = low.mul_add(self.scale[axis], self.offset[axis] - PIXEL_SLACK).ceil().max(0.0);
            let last = high.mul_add(self.scale[axis], self.offset[axis] + PIXEL_SLACK).floor().min(self.last[axis]);
            kept &= first.simd_le(last);
            patches |= (first.to_int::<i32x8<S>>() | last.to_int::<i32x8<S>>() << 16) << (8 * axis as u32);
        }
        Cover { lanes: lanes & kept.to_bitmask() as u32, nearest, patches }
    }
}

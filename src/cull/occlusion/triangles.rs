//! Casts rays at triangles.

use fearless_simd::{Simd, f32x16, prelude::*};

use super::batch::{Column, Primitives};
use super::project::{EyeSpheres, MIN_SQUARE, TileProjection};
use super::tile::{Hits, Rays};

/// GL widens a triangle by half this part of its size, so that no ray slips between two.
const DILATION: f32 = 4e-6;

/// The error of a triangle's area is under this many times that of an edge function.
const AREA_ERROR: f32 = 4.0;

/// Sixteen triangles in eye space.
pub struct EyeTriangles<'a, S: Simd> {
    corners: [&'a EyeSpheres<S>; 3],
    front: f32x16<S>,
    back: f32x16<S>,
    margin: f32x16<S>,
    /// A ray whose edge function is smaller than this may pass on either side of the edge.
    edge_error: f32x16<S>,
    /// A bit for each that may be drawn: all but those that surely face away, unless back faces show.
    pub lanes: u32,
}

impl<'a, S: Simd> EyeTriangles<'a, S> {
    #[inline(always)]
    pub fn new(projection: &TileProjection, corners @ [a, b, c]: [&'a EyeSpheres<S>; 3]) -> Self {
        let [ux, uy, uz] = [b.x - a.x, b.y - a.y, b.depth - a.depth];
        let [vx, vy, vz] = [c.x - a.x, c.y - a.y, c.depth - a.depth];
        let [wx, wy] = [ux - vx, uy - vy];
        let front = a.depth.min(b.depth).min(c.depth);
        let back = a.depth.max(b.depth).max(c.depth);
        let width = ux.mul_add(ux, uy * uy).max(vx.mul_add(vx, vy * vy)).max(wx.mul_add(wx, wy * wy)).sqrt();
        let rounding = a.margin.max(b.margin).max(c.margin) + projection.offset_error(back);
        let margin = (width + back - front).mul_add(DILATION, rounding);
        let size = (back - front).mul_add(projection.max_slope, width + margin);
        let edge_error = margin * size;
        // The area that a ray sees is its direction times the normal, so over the whole triangle it has one sign.
        let mut area = ux.mul_sub(vy, uy * vx);
        let mut area_error = edge_error * AREA_ERROR;
        if projection.perspective {
            area = area.mul_add(a.depth, uy.mul_sub(vz, uz * vy).mul_add(a.x, uz.mul_sub(vx, ux * vz) * a.y));
            area_error *= back + (back - front) + size;
        }
        let lanes = if projection.shows_back_faces { !0 } else { area.simd_ge(-area_error).to_bitmask() as u32 };
        Self { corners, front, back, margin, edge_error, lanes }
    }
}

/// A corner in a space that is sheared so that the ray through the middle of the tile is the z axis.
#[derive(Clone, Copy)]
struct ShearedCorner<S: Simd> {
    x: f32x16<S>,
    y: f32x16<S>,
    /// How x and y grow with the ray coordinates.
    scale: f32x16<S>,
}

impl<S: Simd> ShearedCorner<S> {
    #[inline(always)]
    fn new(projection: &TileProjection, corner: &EyeSpheres<S>) -> Self {
        let scale = if projection.perspective { corner.depth } else { f32x16::splat(corner.x.simd, 1.0) };
        Self { x: scale.mul_sub(projection.middle.x, corner.x), y: scale.mul_sub(projection.middle.y, corner.y), scale }
    }
}

/// The barycentric weight of the far corner times the area. It is linear in a ray's offset from the tile's middle.
#[derive(Default)]
struct EdgeFunction {
    constant: Column,
    per_x: Column,
    per_y: Column,
}

impl EdgeFunction {
    /// Each product has a difference along the edge in it, which keeps its rounding in proportion to the edge.
    #[inline(always)]
    fn set<S: Simd>(&mut self, first: usize, from: ShearedCorner<S>, to: ShearedCorner<S>) {
        let run_x = to.x - from.x;
        let run_y = to.y - from.y;
        let run_scale = to.scale - from.scale;
        self.constant.set(first, from.x.mul_sub(run_y, from.y * run_x));
        self.per_x.set(first, from.scale.mul_sub(run_y, from.y * run_scale));
        self.per_y.set(first, from.x.mul_sub(run_scale, from.scale * run_x));
    }

    #[inline(always)]
    fn at<S: Simd>(&self, index: usize, x: f32x16<S>, y: f32x16<S>) -> f32x16<S> {
        x.mul_add(self.per_x.get(index), y.mul_add(self.per_y.get(index), self.constant.get(index)))
    }
}

#[derive(Default)]
pub struct TriangleBatch {
    /// For the edge opposite each corner.
    edges: [EdgeFunction; 3],
    /// The depth of the first corner, and how much greater those of the other two are.
    first_depth: Column,
    rises: [Column; 2],
    front: Column,
    back: Column,
    margin: Column,
    edge_error: Column,
    /// Moving the corners by the margin changes the depth by the margin times the slope: under this over the area.
    depth_error: Column,
}

impl TriangleBatch {
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, first: usize, projection: &TileProjection, triangles: &EyeTriangles<S>) {
        let &EyeTriangles { corners: [a, b, c], front, back, margin, edge_error, .. } = triangles;
        self.first_depth.set(first, a.depth);
        self.rises[0].set(first, b.depth - a.depth);
        self.rises[1].set(first, c.depth - a.depth);
        self.front.set(first, front);
        self.back.set(first, back);
        self.margin.set(first, margin);
        self.edge_error.set(first, edge_error);
        self.depth_error.set(first, edge_error * (back - front));
        let a = ShearedCorner::new(projection, a);
        let b = ShearedCorner::new(projection, b);
        let c = ShearedCorner::new(projection, c);
        self.edges[0].set(first, b, c);
        self.edges[1].set(first, c, a);
        self.edges[2].set(first, a, b);
    }
}

impl Primitives for TriangleBatch {
    #[inline(always)]
    fn intersect<S: Simd>(&self, index: usize, projection: &TileProjection, rays: Rays<S>) -> Hits<S> {
        let front = self.front.get(index);
        let back = self.back.get(index);
        let margin = self.margin.get(index);
        let edge_error = self.edge_error.get(index);
        let x = rays.x - projection.middle.x;
        let y = rays.y - projection.middle.y;
        let u = self.edges[0].at(index, x, y);
        let v = self.edges[1].at(index, x, y);
        let w = self.edges[2].at(index, x, y);
        let area = u + v + w;
        let inside = u.min(v).min(w);
        let inside = if projection.shows_back_faces { inside.max(-u.max(v).max(w)) } else { inside };
        let inverse = area.abs().max(MIN_SQUARE).recip();
        let rise = v.mul_add(self.rises[0].get(index), w * self.rises[1].get(index));
        let depth = rise.mul_add(inverse.copysign(area), self.first_depth.get(index)).max(front).min(back);
        let min_depth = (-inverse).mul_add(self.depth_error.get(index), depth).max(front) - margin;
        let max_depth = inverse.mul_add(self.depth_error.get(index), depth).min(back) + margin;
        Hits {
            possible: inside.simd_ge(-edge_error) & projection.survives_clipping(rays, [min_depth, max_depth], margin),
            min_depth,
            certain: inside.simd_gt(edge_error)
                & projection.survives_clipping(rays, [min_depth; 2], -margin)
                & projection.survives_clipping(rays, [max_depth; 2], -margin),
            max_depth,
        }
    }
}

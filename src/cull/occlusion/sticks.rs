//! Casts rays at sticks.

use fearless_simd::{Simd, f32x16, mask32x16, prelude::*};

use super::batch::{Column, Primitives};
use super::project::{EyeSpheres, MIN_SQUARE, TileProjection};
use super::spheres::{CentredRays, SphereBatch};
use super::tile::{Hits, Rays};

/// Keeps a slope that is divided by from being zero.
const MIN_SLOPE: f32 = 1e-10;

#[derive(Default)]
pub struct StickBatch {
    /// The middle and the radius of each.
    middles: SphereBatch,
    axis: [Column; 3],
    half_length: Column,
    /// On the screen each lies in a band: the rays whose coordinates, along this normal, are within the half width of
    /// the band's middle.
    band_normal: [Column; 2],
    band_middle: Column,
    band_half_width: Column,
}

impl StickBatch {
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, first: usize, projection: &TileProjection, [a, b]: [&EyeSpheres<S>; 2]) {
        let [ux, uy, uz] = [b.x - a.x, b.y - a.y, b.depth - a.depth];
        let length = ux.mul_add(ux, uy.mul_add(uy, uz * uz)).sqrt();
        let inverse = length.recip();
        let middles = EyeSpheres {
            x: (a.x + b.x) * 0.5,
            y: (a.y + b.y) * 0.5,
            depth: (a.depth + b.depth) * 0.5,
            radius: a.radius,
            // An error in an end also tilts the flat ends, which moves their rims further if the stick is short.
            margin: a.margin.max(b.margin) * (a.radius * 2.0).mul_add(inverse, 1.0),
        };
        self.middles.set(first, &middles);
        self.axis[0].set(first, ux * inverse);
        self.axis[1].set(first, uy * inverse);
        self.axis[2].set(first, uz * inverse);
        self.half_length.set(first, length * 0.5);

        let start = projection.project(a);
        let end = projection.project(b);
        let normal_x = start.y - end.y;
        let normal_y = end.x - start.x;
        let along_normal = [start.x.mul_add(normal_x, start.y * normal_y), end.x.mul_add(normal_x, end.y * normal_y)];
        let normal_length = normal_x.mul_add(normal_x, normal_y.mul_add(normal_y, MIN_SQUARE)).sqrt();
        let half_width = start.radius.max(end.radius).mul_add(normal_length, (along_normal[0] - along_normal[1]).abs());
        let is_ahead = a.depth.min(b.depth).simd_gt(projection.min_projected_depth());
        let zero = f32x16::splat(length.simd, 0.0);
        self.band_normal[0].set(first, is_ahead.select(normal_x, zero));
        self.band_normal[1].set(first, is_ahead.select(normal_y, zero));
        self.band_middle.set(first, is_ahead.select(along_normal[0], zero));
        self.band_half_width.set(first, is_ahead.select(half_width, zero));
    }
}

impl Primitives for StickBatch {
    #[inline(always)]
    fn may_hit<S: Simd>(&self, index: usize, rays: Rays<S>) -> mask32x16<S> {
        let [normal_x, normal_y] = &self.band_normal;
        let offset =
            rays.x.mul_add(normal_x.get(index), rays.y.mul_sub(normal_y.get(index), self.band_middle.get(index)));
        offset.abs().simd_le(self.band_half_width.get(index))
    }

    #[inline(always)]
    fn intersect<S: Simd>(&self, index: usize, projection: &TileProjection, rays: Rays<S>) -> Hits<S> {
        let middles = &self.middles;
        let CentredRays { slope_x: dx, slope_y: dy, offset_x: ex, offset_y: ey } =
            middles.centre(index, projection, rays);
        let [ux, uy, uz] = [self.axis[0].get(index), self.axis[1].get(index), self.axis[2].get(index)];
        let depth = middles.depth.get(index);
        let margin = middles.margin.get(index);
        let half_length = self.half_length.get(index);
        // Crossed with the axis, the ray is the vector m + t n, and the side is a circle. Both have y negated.
        let nx = dy.mul_sub(uz, uy);
        let ny = dx.mul_sub(uz, ux);
        let nz = dx.mul_sub(uy, dy * ux);
        let mx = ey * uz;
        let my = ex * uz;
        let mz = ex.mul_sub(uy, ey * ux);
        let inverse = nx.mul_add(nx, ny.mul_add(ny, nz.mul_add(nz, MIN_SQUARE))).recip();
        let closest = -mx.mul_add(nx, my.mul_add(ny, mz * nz)) * inverse;
        let [qx, qy, qz] = [closest.mul_add(nx, mx), closest.mul_add(ny, my), closest.mul_add(nz, mz)];
        let distance_squared = qx.mul_add(qx, qy.mul_add(qy, qz * qz));
        let outer = middles.outer_squared.get(index) - distance_squared;
        let inner = middles.inner_squared.get(index) - distance_squared;
        let outer_half_chord = (outer * inverse).sqrt();
        let inner_half_chord = (inner * inverse).sqrt();

        // The slab between the flat ends.
        let along = dx.mul_add(ux, dy.mul_add(uy, uz));
        let depth_per_length = along.abs().max(MIN_SLOPE).recip();
        let slab_middle = -ex.mul_add(ux, ey * uy) * depth_per_length.copysign(along);
        let outer_half_slab = depth_per_length * (half_length + margin);
        let inner_half_slab = depth_per_length * (half_length - margin);

        let min_depth = (closest - outer_half_chord).max(slab_middle - outer_half_slab) + depth;
        let max_depth = (closest - inner_half_chord).max(slab_middle - inner_half_slab) + depth;
        let outer_exit = (closest + outer_half_chord).min(slab_middle + outer_half_slab) + depth;
        let inner_exit = (closest + inner_half_chord).min(slab_middle + inner_half_slab) + depth;
        Hits {
            possible: outer.simd_ge(0.0)
                & outer_exit.simd_ge(min_depth)
                & projection.survives_clipping(rays, [min_depth, outer_exit], margin),
            min_depth,
            certain: inner.simd_gt(0.0)
                & inner_exit.simd_gt(max_depth)
                & projection.survives_clipping(rays, [max_depth, inner_exit], -margin),
            max_depth,
        }
    }
}

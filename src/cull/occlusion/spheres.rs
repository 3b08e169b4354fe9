//! Casts rays at spheres.

use fearless_simd::{Simd, f32x16, prelude::*};

use super::batch::{Column, Primitives};
use super::project::{EyeSpheres, TileProjection};
use super::tile::{Hits, Rays};

/// At the depth of a centre plus `t`, each ray is `offset + t * slope` from that centre. Measuring from there keeps
/// every number small, however far away the eye is.
pub struct CentredRays<S: Simd> {
    pub slope_x: f32x16<S>,
    pub slope_y: f32x16<S>,
    pub offset_x: f32x16<S>,
    pub offset_y: f32x16<S>,
}

#[derive(Default)]
pub struct SphereBatch {
    x: Column,
    y: Column,
    pub depth: Column,
    pub margin: Column,
    /// The square of the radius when it is too large by the margin.
    pub outer_squared: Column,
    /// The same when it is too small. It is negative if nothing is left.
    pub inner_squared: Column,
}

impl SphereBatch {
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, first: usize, spheres: &EyeSpheres<S>) {
        let outer = spheres.radius + spheres.margin;
        let inner = spheres.radius - spheres.margin;
        self.x.set(first, spheres.x);
        self.y.set(first, spheres.y);
        self.depth.set(first, spheres.depth);
        self.margin.set(first, spheres.margin);
        self.outer_squared.set(first, outer * outer);
        self.inner_squared.set(first, inner * inner.abs());
    }

    #[inline(always)]
    pub fn centre<S: Simd>(&self, index: usize, projection: &TileProjection, rays: Rays<S>) -> CentredRays<S> {
        let slope = if projection.perspective { 1.0 } else { 0.0 };
        let scale = if projection.perspective { self.depth.get(index) } else { 1.0 };
        CentredRays {
            slope_x: rays.x * slope,
            slope_y: rays.y * slope,
            offset_x: rays.x.mul_sub(scale, self.x.get(index)),
            offset_y: rays.y.mul_sub(scale, self.y.get(index)),
        }
    }
}

impl Primitives for SphereBatch {
    #[inline(always)]
    fn intersect<S: Simd>(&self, index: usize, projection: &TileProjection, rays: Rays<S>) -> Hits<S> {
        let CentredRays { slope_x: dx, slope_y: dy, offset_x: ex, offset_y: ey } = self.centre(index, projection, rays);
        let margin = self.margin.get(index);
        let inverse = dx.mul_add(dx, dy.mul_add(dy, 1.0)).recip();
        let toward = ex.mul_add(dx, ey * dy) * inverse;
        let middle = self.depth.get(index) - toward;
        let discriminant = toward.mul_sub(toward, ex.mul_add(ex, ey * ey) * inverse);
        // Half the chords. A miss makes them NaN, which fails both comparisons.
        let outer = inverse.mul_add(self.outer_squared.get(index), discriminant).sqrt();
        let inner = inverse.mul_add(self.inner_squared.get(index), discriminant).sqrt();
        Hits {
            possible: projection.survives_clipping(rays, [middle - outer, middle + outer], margin),
            min_depth: middle - outer,
            certain: projection.survives_clipping(rays, [middle - inner, middle + inner], -margin),
            max_depth: middle - inner,
        }
    }
}

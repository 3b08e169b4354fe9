//! Intersects a tile's rays with one sphere, stick or triangle, eight at a time. `shaders/primitives.glsl` does the
//! same for GL.
//!
//! A ray counts as a hit if it leaves the primitive beyond the near plane, and its depth is where it enters, even if
//! that is before the plane. Caps then have depths as distinct as any others.

use fearless_simd::{Simd, f32x8, prelude::*};
use glam::Vec3;

use super::project::{EyeSpheres, TileProjection};
use super::tile::{Hits, PixelBounds, Tile};
use crate::cull::bvh::LANES;

/// Keeps a squared length or an area that is divided by from being zero.
const MIN_SQUARE: f32 = 1e-20;
/// The same for a slope.
const MIN_SLOPE: f32 = 1e-10;

/// A primitive in eye space.
pub trait Intersect: Copy {
    /// Intersects it with the rays that have these ray coordinates.
    fn intersect<S: Simd>(&self, projection: &TileProjection, x: f32x8<S>, y: f32) -> Hits<S>;
}

/// Eight rays of one row of pixels. At the depth of a centre plus `t`, each is `offset + t * slope` from that centre.
/// Measuring from there keeps every number small, however far away the eye is.
struct Rays<S: Simd> {
    slope_x: f32x8<S>,
    slope_y: f32,
    offset_x: f32x8<S>,
    offset_y: f32,
}

#[derive(Clone, Copy)]
pub struct EyeSphere {
    centre: Vec3,
    radius: f32,
    margin: f32,
}

impl EyeSphere {
    #[inline(always)]
    pub fn new<S: Simd>(spheres: &EyeSpheres<S>, lane: usize) -> Self {
        let centre = Vec3::new(spheres.x[lane], spheres.y[lane], spheres.depth[lane]);
        Self { centre, radius: spheres.radius[lane], margin: spheres.margin[lane] }
    }

    /// The square of the radius when it is too large by the margin.
    #[inline(always)]
    fn outer_squared(&self) -> f32 {
        let outer = self.radius + self.margin;
        outer * outer
    }

    /// The same when it is too small. It is negative if nothing is left.
    #[inline(always)]
    fn inner_squared(&self) -> f32 {
        let inner = self.radius - self.margin;
        inner * inner.abs()
    }

    #[inline(always)]
    fn rays<S: Simd>(&self, projection: &TileProjection, x: f32x8<S>, y: f32) -> Rays<S> {
        let slope = if projection.perspective { 1.0 } else { 0.0 };
        let scale = if projection.perspective { self.centre.z } else { 1.0 };
        Rays {
            slope_x: x * slope,
            slope_y: y * slope,
            offset_x: x.mul_sub(scale, self.centre.x),
            offset_y: y * scale - self.centre.y,
        }
    }
}

impl Intersect for EyeSphere {
    #[inline(always)]
    fn intersect<S: Simd>(&self, projection: &TileProjection, x: f32x8<S>, y: f32) -> Hits<S> {
        let Rays { slope_x: dx, slope_y: dy, offset_x: ex, offset_y: ey } = self.rays(projection, x, y);
        let inverse = (dx.mul_add(dx, 1.0) + dy * dy).recip();
        let toward = (ex * dx + ey * dy) * inverse;
        let middle = -toward + self.centre.z;
        let discriminant = toward.mul_sub(toward, (ex * ex + ey * ey) * inverse);
        // Half the chords. A miss makes them NaN, which fails both comparisons.
        let outer = inverse.mul_add(self.outer_squared(), discriminant).sqrt();
        let inner = inverse.mul_add(self.inner_squared(), discriminant).sqrt();
        Hits {
            possible: projection.survives_clipping(x, y, [middle - outer, middle + outer], self.margin),
            min_depth: middle - outer,
            certain: projection.survives_clipping(x, y, [middle - inner, middle + inner], -self.margin),
            max_depth: middle - inner,
        }
    }
}

#[derive(Clone, Copy)]
pub struct EyeStick {
    middle: EyeSphere,
    axis: Vec3,
    half_length: f32,
}

impl EyeStick {
    #[inline(always)]
    pub fn new<S: Simd>(ends: [&EyeSpheres<S>; 2], lane: usize) -> Self {
        let start = EyeSphere::new(ends[0], lane);
        let end = EyeSphere::new(ends[1], lane);
        let length = start.centre.distance(end.centre);
        // An error in an end also tilts the flat ends, which moves their rims further if the stick is short.
        let margin = start.margin.max(end.margin) * (1.0 + 2.0 * start.radius / length);
        let middle = EyeSphere { centre: start.centre.midpoint(end.centre), radius: start.radius, margin };
        Self { middle, axis: (end.centre - start.centre) / length, half_length: length / 2.0 }
    }
}

impl Intersect for EyeStick {
    #[inline(always)]
    fn intersect<S: Simd>(&self, projection: &TileProjection, x: f32x8<S>, y: f32) -> Hits<S> {
        let Self { middle: EyeSphere { centre, margin, .. }, axis: u, half_length } = *self;
        let Rays { slope_x: dx, slope_y: dy, offset_x: ex, offset_y: ey } = self.middle.rays(projection, x, y);
        // Crossed with the axis, the ray is the vector m + t n, and the side is a circle.
        let nx = dy * u.z - u.y;
        let ny = -(dx * u.z) + u.x;
        let nz = dx * u.y - dy * u.x;
        let mx = ey * u.z;
        let my = -(ex * u.z);
        let mz = ex * u.y - ey * u.x;
        let inverse = (nz.mul_add(nz, ny * ny) + (nx * nx + MIN_SQUARE)).recip();
        let closest = -(mz.mul_add(nz, my * ny) + mx * nx) * inverse;
        let [qx, qy, qz] = [closest.mul_add(nx, mx), closest.mul_add(ny, my), closest.mul_add(nz, mz)];
        let distance_squared = qx.mul_add(qx, qy.mul_add(qy, qz * qz));
        let outer = -distance_squared + self.middle.outer_squared();
        let inner = -distance_squared + self.middle.inner_squared();
        let outer_half_chord = (outer * inverse).sqrt();
        let inner_half_chord = (inner * inverse).sqrt();

        // The slab between the flat ends.
        let along = dx * u.x + (dy * u.y + u.z);
        let depth_per_length = along.abs().max(MIN_SLOPE).recip();
        let slab_middle = -(ex * u.x + ey * u.y) * depth_per_length.copysign(along);
        let outer_half_slab = depth_per_length * (half_length + margin);
        let inner_half_slab = depth_per_length * (half_length - margin);

        let min_depth = (closest - outer_half_chord).max(slab_middle - outer_half_slab) + centre.z;
        let max_depth = (closest - inner_half_chord).max(slab_middle - inner_half_slab) + centre.z;
        let outer_exit = (closest + outer_half_chord).min(slab_middle + outer_half_slab) + centre.z;
        let inner_exit = (closest + inner_half_chord).min(slab_middle + inner_half_slab) + centre.z;
        Hits {
            possible: outer.simd_ge(0.0)
                & outer_exit.simd_ge(min_depth)
                & projection.survives_clipping(x, y, [min_depth, outer_exit], margin),
            min_depth,
            certain: inner.simd_gt(0.0)
                & inner_exit.simd_gt(max_depth)
                & projection.survives_clipping(x, y, [max_depth, inner_exit], -margin),
            max_depth,
        }
    }
}

#[derive(Clone, Copy)]
pub struct EyeTriangle {
    corners: [Vec3; 3],
    front: f32,
    back: f32,
    margin: f32,
    /// A ray whose edge function is smaller than this may pass on either side of the edge.
    edge_error: f32,
}

/// Eight triangles.
pub struct EyeTriangles<'a, S: Simd> {
    corners: [&'a EyeSpheres<S>; 3],
    front: f32x8<S>,
    back: f32x8<S>,
    margin: f32x8<S>,
    edge_error: f32x8<S>,
    /// A bit for each that may be drawn: all but those that surely face away, unless back faces show.
    pub lanes: u32,
}

impl<'a, S: Simd> EyeTriangles<'a, S> {
    /// GL widens a triangle by half this part of its size, so that no ray slips between two.
    const DILATION: f32 = 4e-6;

    /// The error of a triangle's area is under this many times that of an edge function.
    const AREA_ERROR: f32 = 4.0;

    #[inline(always)]
    pub fn new(projection: &TileProjection, corners @ [a, b, c]: [&'a EyeSpheres<S>; 3]) -> Self {
        let [ux, uy, uz] = [b.x - a.x, b.y - a.y, b.depth - a.depth];
        let [vx, vy, vz] = [c.x - a.x, c.y - a.y, c.depth - a.depth];
        let [wx, wy] = [ux - vx, uy - vy];
        let front = a.depth.min(b.depth).min(c.depth);
        let back = a.depth.max(b.depth).max(c.depth);
        let width = (ux * ux + uy * uy).max(vx * vx + vy * vy).max(wx * wx + wy * wy).sqrt();
        let margin = (width + back - front).mul_add(Self::DILATION, a.margin.max(b.margin).max(c.margin));
        let size = (back - front).mul_add(projection.max_slope, width + margin);
        let edge_error = margin * size;
        // The area that a ray sees is its direction times the normal, so over the whole triangle it has one sign.
        let mut area = ux * vy - uy * vx;
        let mut area_error = edge_error * Self::AREA_ERROR;
        if projection.perspective {
            area = area * a.depth + (uy * vz - uz * vy) * a.x + (uz * vx - ux * vz) * a.y;
            area_error *= back + (back - front) + size;
        }
        let lanes = if projection.shows_back_faces { !0 } else { area.simd_ge(-area_error).to_bitmask() as u32 };
        Self { corners, front, back, margin, edge_error, lanes }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> EyeTriangle {
        let [a, b, c] = self.corners;
        EyeTriangle {
            corners: [EyeSphere::new(a, lane).centre, EyeSphere::new(b, lane).centre, EyeSphere::new(c, lane).centre],
            front: self.front[lane],
            back: self.back[lane],
            margin: self.margin[lane],
            edge_error: self.edge_error[lane],
        }
    }
}

impl Intersect for EyeTriangle {
    #[inline(always)]
    fn intersect<S: Simd>(&self, projection: &TileProjection, x: f32x8<S>, y: f32) -> Hits<S> {
        let Self { corners: [a, b, c], front, back, margin, edge_error } = *self;
        // Sheared so that the ray is the z axis, each edge function is the barycentric weight of the far corner.
        let [a_scale, b_scale, c_scale] = if projection.perspective { [a.z, b.z, c.z] } else { [1.0; 3] };
        let [ax, bx, cx] = [x.mul_sub(a_scale, a.x), x.mul_sub(b_scale, b.x), x.mul_sub(c_scale, c.x)];
        let [ay, by, cy] = [y * a_scale - a.y, y * b_scale - b.y, y * c_scale - c.y];
        let [u, v, w] = [bx * cy - cx * by, cx * ay - ax * cy, ax * by - bx * ay];
        let area = u + v + w;
        let inside = u.min(v).min(w);
        let inside = if projection.shows_back_faces { inside.max(-u.max(v).max(w)) } else { inside };
        // Moving the corners by the margin changes the depth by the margin times the slope, which is under this.
        let inverse = area.abs().max(MIN_SQUARE).recip();
        let depth = v.mul_add(b.z - a.z, w * (c.z - a.z)).mul_add(inverse.copysign(area), a.z).max(front).min(back);
        let depth_error = inverse * (edge_error * (back - front));
        let min_depth = (depth - depth_error).max(front) - margin;
        let max_depth = (depth + depth_error).min(back) + margin;
        Hits {
            possible: inside.simd_ge(-edge_error) & projection.survives_clipping(x, y, [min_depth, max_depth], margin),
            min_depth,
            certain: inside.simd_gt(edge_error)
                & projection.survives_clipping(x, y, [min_depth; 2], -margin)
                & projection.survives_clipping(x, y, [max_depth; 2], -margin),
            max_depth,
        }
    }
}

/// Casts the rays of those pixels of `bounds` that are not already occluded at depth `nearest`.
#[inline(always)]
pub fn cast_rays<S: Simd>(
    simd: S,
    tile: &mut Tile,
    projection: &TileProjection,
    bounds: PixelBounds,
    nearest: f32,
    primitive: impl Intersect,
    id: u32,
) {
    let nearest = f32x8::splat(simd, nearest);
    let mut column = bounds.left();
    while column <= bounds.right() {
        let x = f32x8::from_slice(simd, &tile.ray_x[column..column + LANES]);
        let lanes = bounds.lanes_from(column);
        for row in bounds.rows() {
            let pixel = Tile::index(column, row);
            if tile.depth_test(pixel, nearest).to_bitmask() & lanes != 0 {
                let hits = primitive.intersect(projection, x, tile.ray_y[row % tile.ray_y.len()]);
                tile.write(simd, pixel, id, hits);
            }
        }
        column += LANES;
    }
}

//! The nearest place for the centre of a probe to each point of some packets.
//!
//! It is straight out from the nearest accessible sphere if that is exposed there, and else on an arc.

use fearless_simd::{Simd, f32x16, mask32x16, prelude::*, u32x16};
use glam::Vec4;

use super::PROBE_RADIUS;
use super::accessible::ProbeArc;
use crate::shapes::contour::packet::{Vec3Packet, gather};

/// How far rounding may move a point, over the size of its coordinates.
pub const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// The spheres and arcs near a block. There is at least one sphere.
pub struct Features<'a> {
    pub spheres: Vec<Vec4>,
    pub arcs: Vec<&'a ProbeArc>,
}

/// Something for each of the three searches among features.
#[derive(Default)]
pub struct Searches<T> {
    /// For the nearest sphere.
    pub spheres: T,
    /// For a sphere that covers the place straight out from that.
    pub covers: T,
    /// For the nearest arc.
    pub arcs: T,
}

/// What lies nearest to each point of a packet. Where nothing was searched, an index is 0.
#[derive(Clone, Copy)]
pub struct Nearest<S: Simd> {
    pub sphere: u32x16<S>,
    /// From the centre of that sphere to the point.
    radial: Vec3Packet<S>,
    is_exposed: mask32x16<S>,
    arc: u32x16<S>,
    /// How far inside the solvent-excluded surface the point is.
    pub depth: f32x16<S>,
}

/// The least of some values in each lane, and the index that came with it.
#[derive(Clone, Copy)]
struct Least<S: Simd> {
    value: f32x16<S>,
    index: u32x16<S>,
}

impl<S: Simd> Least<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { value: f32x16::splat(simd, f32::INFINITY), index: u32x16::splat(simd, 0) }
    }

    #[inline(always)]
    fn add(&mut self, value: f32x16<S>, index: u32) {
        self.index = value.simd_lt(self.value).select(u32x16::splat(value.simd, index), self.index);
        self.value = self.value.min(value);
    }
}

impl Features<'_> {
    /// Searches the features that have some indices. The visitors are given each index, with the distances to its
    /// sphere, or the squared distances to its arc.
    #[inline(always)]
    pub fn nearest<S: Simd, const N: usize>(
        &self,
        simd: S,
        indices: &Searches<&[u32]>,
        points: &[Vec3Packet<S>; N],
        mut visit_sphere: impl FnMut(usize, &[f32x16<S>; N]),
        mut visit_arc: impl FnMut(usize, &[f32x16<S>; N]),
    ) -> [Nearest<S>; N] {
        let zero = f32x16::splat(simd, 0.0);
        let mut distances = [zero; N];
        let mut spheres = [Least::new(simd); N];
        for &index in indices.spheres {
            let sphere = &self.spheres[index as usize];
            for packet in 0..N {
                distances[packet] = (points[packet] - Vec3Packet::splat(simd, sphere.truncate())).length() - sphere.w;
                spheres[packet].add(distances[packet], index);
            }
            visit_sphere(index as usize, &distances);
        }

        let mut radials = *points;
        let mut probes = *points;
        let mut exposed_powers = [zero; N];
        for packet in 0..N {
            let nearest = spheres[packet].index.to_array();
            let (centre, radius) = Vec3Packet::split(gather(simd, |lane| self.spheres[nearest[lane] as usize]));
            radials[packet] = points[packet] - centre;
            probes[packet] = centre + radials[packet] * (radius / (spheres[packet].value + radius));
            // Rounding may put the place inside its own sphere, which does not cover it.
            exposed_powers[packet] = power(probes[packet] - centre, radius).min(0.0) - radius * radius * ROUNDING;
        }
        let mut powers = [zero; N];
        for &index in indices.covers {
            let sphere = &self.spheres[index as usize];
            let radius = f32x16::splat(simd, sphere.w);
            for packet in 0..N {
                let step = probes[packet] - Vec3Packet::splat(simd, sphere.truncate());
                powers[packet] = powers[packet].min(power(step, radius));
            }
        }

        let mut arcs = [Least::new(simd); N];
        for &index in indices.arcs {
            let arc = self.arcs[index as usize];
            for packet in 0..N {
                distances[packet] = distances_squared(arc, points[packet]);
                arcs[packet].add(distances[packet], index);
            }
            visit_arc(index as usize, &distances);
        }

        let no_index = u32x16::splat(simd, 0);
        let is_exposed = mask32x16::splat(simd, false);
        let mut nearest = [Nearest { sphere: no_index, radial: points[0], is_exposed, arc: no_index, depth: zero }; N];
        for packet in 0..N {
            let to_sphere = spheres[packet].value;
            let is_exposed = to_sphere.simd_ge(0.0) | powers[packet].simd_ge(exposed_powers[packet]);
            nearest[packet] = Nearest {
                sphere: spheres[packet].index,
                radial: radials[packet],
                is_exposed,
                arc: arcs[packet].index,
                depth: is_exposed.select(-to_sphere, arcs[packet].value.max(0.0).sqrt()) - PROBE_RADIUS,
            };
        }
        nearest
    }

    /// The unit vectors towards the nearest places for a probe. They are not finite where there is no one direction.
    #[inline(always)]
    pub fn outward<S: Simd>(&self, simd: S, points: Vec3Packet<S>, nearest: &Nearest<S>) -> Vec3Packet<S> {
        if self.arcs.is_empty() {
            return nearest.radial.normalize();
        }
        let indices = nearest.arc.to_array();
        let arc = |lane: usize| self.arcs[indices[lane] as usize];
        let (centre, radius) = Vec3Packet::split(gather(simd, |lane| arc(lane).circle));
        let (middle, end_cos) = Vec3Packet::split(gather(simd, |lane| arc(lane).middle));
        let (across, end_sin) = Vec3Packet::split(gather(simd, |lane| arc(lane).across));
        let step = points - centre;
        let x = step.dot(middle);
        let y = step.dot(across);
        let inverse = x.mul_add(x, y * y).sqrt().recip();
        let is_beside = (x * inverse).simd_ge(end_cos);
        let cos = is_beside.select(x * inverse, end_cos);
        let sin = is_beside.select(y * inverse, end_sin.copysign(y));
        let to_arc = (middle * cos + across * sin) * radius - step;
        Vec3Packet::select(nearest.is_exposed, nearest.radial, to_arc).normalize()
    }
}

/// The power of a point some step from the centre of a sphere. It is negative inside.
#[inline(always)]
fn power<S: Simd>(Vec3Packet { x, y, z }: Vec3Packet<S>, radius: f32x16<S>) -> f32x16<S> {
    z.mul_add(z, y.mul_add(y, x.mul_sub(x, radius * radius)))
}

#[inline(always)]
fn distances_squared<S: Simd>(ProbeArc { circle, middle, across }: &ProbeArc, points: Vec3Packet<S>) -> f32x16<S> {
    let simd = points.x.simd;
    let step = points - Vec3Packet::splat(simd, circle.truncate());
    let x = step.dot(Vec3Packet::splat(simd, middle.truncate()));
    let y = step.dot(Vec3Packet::splat(simd, across.truncate())).abs();
    let length = x.mul_add(x, y * y).sqrt();
    let along = x.simd_ge(length * middle.w).select(length, x.mul_add(middle.w, y * across.w));
    along.mul_add(-2.0, circle.w).mul_add(circle.w, step.length_squared())
}

//! The solvent-accessible surface, on which the centre of a probe moves. It is made of the exposed patches of a sphere
//! around each atom, and of the arcs in which those meet.

use fearless_simd::{Simd, f32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::{Vec2, Vec3, Vec3A, Vec4};

use super::caps::{Cap, CapPacket, CoveredSpans, middle_and_end, pack};
use super::nearest::{DistanceTo, PointPacket};
use crate::analysis::{CellList, IndexedPoint};
use crate::progress::memory;
use crate::shapes::Error;

/// The most atoms that may lie within a probe's reach of one. Diamond has 180.
pub const MAX_NEIGHBOURS: usize = 2048;

/// An atom, grown by the radius of the probe.
#[derive(Default)]
pub struct AccessibleSphere {
    pub centre: Vec3A,
    pub radius: f32,
    pub atom: u32,
    /// What other spheres cover of it.
    caps: Box<[CapPacket]>,
    /// Its arcs, but for those that it shares with an earlier sphere.
    pub arcs: Box<[ProbeArc]>,
}

/// The path of a probe that rolls along two atoms.
#[derive(Clone, Copy)]
pub struct ProbeArc {
    centre: Vec3,
    radius: f32,
    /// Unit vectors in its plane: to its middle, and across that.
    middle: Vec3,
    across: Vec3,
    /// Its ends along those, on a circle of radius 1.
    end: Vec2,
}

/// Makes one accessible sphere after another.
pub struct AccessibleSphereBuilder<'a> {
    /// The centre and radius of each sphere.
    centres_and_radii: &'a [Vec4],
    cell_list: &'a CellList,
    max_radius: f32,
    near: Vec<IndexedPoint>,
    caps: Vec<Cap>,
    packets: Vec<CapPacket>,
    covered_spans: Vec<CoveredSpans>,
    arcs: Vec<ProbeArc>,
}

impl<'a> AccessibleSphereBuilder<'a> {
    /// The cell list holds the centres, and `max_radius` is their greatest radius.
    pub fn new(centres_and_radii: &'a [Vec4], cell_list: &'a CellList, max_radius: f32) -> Self {
        Self {
            centres_and_radii,
            cell_list,
            max_radius,
            near: vec![],
            caps: vec![],
            packets: vec![],
            covered_spans: vec![],
            arcs: vec![],
        }
    }

    /// The sphere of an index, with its caps and arcs.
    #[simd]
    pub fn sphere<S: Simd>(&mut self, simd: S, index: u32, atom: u32) -> Result<AccessibleSphere, Error> {
        let centre = Vec3A::from_vec4(self.centres_and_radii[index as usize]);
        let radius = self.centres_and_radii[index as usize].w;
        self.find_caps(index, centre, radius);
        let Self { caps, packets, covered_spans, arcs, .. } = self;
        if caps.len() > MAX_NEIGHBOURS {
            return Err(Error::Crowded);
        }
        // Most caps lie within a larger one, and change nothing.
        pack(caps, packets);
        retain_branchless(
            caps,
            #[inline(always)]
            |cap| {
                !packets.iter().fold(
                    false,
                    #[inline(always)]
                    |any, packet| any | packet.contains(simd, cap),
                )
            },
        );
        pack(caps, packets);

        arcs.clear();
        for cap in caps.iter().filter(|cap| cap.neighbour > index && cap.sin > 0.0) {
            let (u, v) = cap.direction.any_orthonormal_pair();
            let centre = (centre + cap.direction * (radius * cap.cos)).into();
            let radius = radius * cap.sin;
            cap.exposed_spans(simd, [u, v], packets, covered_spans, |span| {
                let (middle, end) = middle_and_end(span);
                let [middle, across] = [middle, middle.perp()].map(|at| (u * at.x + v * at.y).into());
                arcs.push(ProbeArc { centre, radius, middle, across, end });
            });
        }
        Ok(AccessibleSphere {
            centre,
            radius,
            atom,
            caps: memory::cloned(packets)?.into(),
            arcs: memory::cloned(arcs)?.into(),
        })
    }

    #[inline(always)]
    fn find_caps(&mut self, index: u32, centre: Vec3A, radius: f32) {
        let reach = radius + self.max_radius;
        let mut count = 0;
        self.cell_list.candidates(centre.into(), reach, |points| {
            self.near.resize(self.near.len().max(count + points.len()), IndexedPoint::default());
            for point in points {
                self.near[count] = *point;
                count += usize::from(point.position.distance_squared(centre.into()) < reach * reach);
            }
        });
        let cap = |point: &IndexedPoint| {
            let step = Vec3A::from(point.position) - centre;
            let other = self.centres_and_radii[point.index as usize].w;
            let inverse = step.length_recip();
            let cos = (step.length_squared() + (radius - other) * (radius + other)) * inverse / (2.0 * radius);
            // Of equal spheres in one place, the first stands for all.
            let is_buried = cos <= -1.0 || cos.is_nan() && point.index < index;
            let cap = Cap { direction: step * inverse, cos, sin: (1.0 - cos * cos).sqrt(), neighbour: point.index };
            if is_buried { Cap { direction: Vec3A::ZERO, cos: -1.0, sin: 0.0, ..cap } } else { cap }
        };
        self.caps.clear();
        self.caps.extend(self.near[..count].iter().map(cap));
        retain_branchless(&mut self.caps, |cap| cap.cos < 1.0);
    }
}

impl AccessibleSphere {
    /// Whether no other sphere covers it in the direction of a step of some length.
    #[inline(always)]
    pub fn is_exposed<S: Simd>(&self, simd: S, step: Vec3A, length: f32) -> bool {
        let mut is_covered = length <= 0.0;
        for packet in &self.caps {
            is_covered |= packet.covers(simd, step, length);
        }
        !is_covered
    }
}

impl DistanceTo for AccessibleSphere {
    /// They are negative inside.
    #[inline(always)]
    fn distances<S: Simd>(&self, points: PointPacket<S>) -> f32x8<S> {
        points.relative_to(self.centre.into()).length_squared().sqrt() - self.radius
    }
}

/// Like `retain`, but without a branch to mispredict.
#[inline(always)]
fn retain_branchless(caps: &mut Vec<Cap>, is_kept: impl Fn(&Cap) -> bool) {
    let mut count = 0;
    for index in 0..caps.len() {
        let cap = caps[index];
        caps[count] = cap;
        count += usize::from(is_kept(&cap));
    }
    caps.truncate(count);
}

impl DistanceTo for ProbeArc {
    #[inline(always)]
    fn distances<S: Simd>(&self, points: PointPacket<S>) -> f32x8<S> {
        let steps = points.relative_to(self.centre.into());
        let x = steps.dot(self.middle.into());
        let y = steps.dot(self.across.into()).abs();
        let length = x.mul_add(x, y * y).sqrt();
        let along = x.simd_ge(length * self.end.x).select(length, x.mul_add(self.end.x, y * self.end.y));
        along.mul_add(-2.0 * self.radius, steps.length_squared() + self.radius * self.radius).max(0.0).sqrt()
    }
}

impl ProbeArc {
    /// Its nearest point to another.
    pub fn nearest(&self, point: Vec3A) -> Vec3A {
        let step = Vec3::from(point) - self.centre;
        let at = Vec2::new(step.dot(self.middle), step.dot(self.across)).normalize_or(Vec2::X);
        let at = if at.x >= self.end.x { at } else { Vec2::new(self.end.x, self.end.y.copysign(at.y)) };
        (self.centre + (self.middle * at.x + self.across * at.y) * self.radius).into()
    }
}

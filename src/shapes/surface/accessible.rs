//! The solvent-accessible surface, on which the centre of a probe moves. It is made of the exposed patches of a sphere
//! around each atom, and of the arcs in which those meet.

use fearless_simd::{Simd, f32x16, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec4;

use super::caps::{CapTable, Caps, Spans};
use super::spheres::{AccessibleSpheres, Bin, SpherePacket};
use crate::progress::memory;
use crate::progress::{Progress, Stopped};
use crate::shapes::Error;
use crate::shapes::contour::packet::{LANES, Vec3Packet, lane_numbers};
use crate::shapes::contour::table::Table;

/// The most atoms that may lie within a probe's reach of one. Diamond has 180.
pub const MAX_NEIGHBOURS: usize = 2048;
/// A cap with a greater cosine is small, and seldom holds another.
const MAX_LARGE_COS: f32 = 0.7;

/// The path of a probe that rolls along two atoms.
#[derive(Clone, Copy)]
pub struct ProbeArc {
    /// The centre of its circle, with the radius in `w`.
    pub circle: Vec4,
    /// The unit vector from there to its middle, with the cosine of the angle between its middle and its ends in `w`.
    pub middle: Vec4,
    /// The unit vector across that in its plane, with the sine of the angle in `w`.
    pub across: Vec4,
}

/// The arcs of the spheres of one bin. Each belongs to the earlier of its two spheres.
pub struct BinArcs {
    pub arcs: Vec<ProbeArc>,
    /// A sphere around each.
    pub bounds: Vec<SpherePacket>,
}

/// Finds the arcs of one bin after another. Indices of spheres are held as `f32`, which counts that far exactly.
#[derive(Default)]
pub struct ArcFinder {
    /// The centre, radius and index of each sphere near the bin.
    candidates: Table<5>,
    /// The same of those that reach one sphere, with centres relative to its own.
    neighbours: Table<5>,
    large_caps: CapTable,
    /// The caps that lie within no large one, and those of them that later spheres cover.
    outer_caps: CapTable,
    own_caps: CapTable,
    /// The centre, radius and axis of the circle of each arc, and the bits of the start and length of its span.
    spans: Table<9>,
}

impl ArcFinder {
    #[simd]
    pub fn arcs<S: Simd>(
        &mut self,
        simd: S,
        spheres: &AccessibleSpheres,
        bin: &Bin,
        progress: &Progress,
    ) -> Result<BinArcs, Error> {
        self.find_candidates(simd, spheres, bin)?;
        self.spans.clear();
        let mut covered = Vec::new();
        for index in bin.indices.clone() {
            progress.check()?;
            let sphere = spheres.spheres[index];
            self.find_neighbours(simd, sphere)?;
            // The sphere itself is among them.
            if self.neighbours.len() > MAX_NEIGHBOURS + 1 {
                return Err(Error::Crowded);
            }
            self.find_caps(simd, sphere.w, index as f32)?;
            self.find_spans(simd, sphere, &mut covered)?;
        }
        Ok(self.arcs_of_spans(simd)?)
    }

    #[inline(always)]
    fn find_candidates<S: Simd>(&mut self, simd: S, spheres: &AccessibleSpheres, bin: &Bin) -> Result<(), Stopped> {
        self.candidates.clear();
        for other in spheres.bins_near(bin.bounds, 0.0)? {
            let Bin { indices, packets, .. } = &spheres.bins[other];
            for (packet, first) in packets.iter().zip(indices.clone().step_by(LANES)) {
                let (Vec3Packet { x, y, z }, radius) = packet.load(simd);
                let index = (lane_numbers(simd) + first as u32).to_float();
                self.candidates.push(packet.is_near(simd, bin.bounds, 0.0), [x, y, z, radius, index])?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn find_neighbours<S: Simd>(&mut self, simd: S, sphere: Vec4) -> Result<(), Stopped> {
        self.neighbours.clear();
        for start in self.candidates.packet_starts() {
            let (lanes, [x, y, z, radius, index]) = self.candidates.packet(simd, start);
            let step = Vec3Packet { x, y, z } - Vec3Packet::splat(simd, sphere.truncate());
            let reach = radius + sphere.w;
            let overlaps = step.length_squared().simd_lt(reach * reach);
            self.neighbours.push(lanes & overlaps, [step.x, step.y, step.z, radius, index])?;
        }
        Ok(())
    }

    /// Most caps lie within a larger one, and change nothing. A sphere that lies within another gets none of its own.
    #[inline(always)]
    fn find_caps<S: Simd>(&mut self, simd: S, radius: f32, index: f32) -> Result<(), Stopped> {
        self.large_caps.clear();
        self.outer_caps.clear();
        self.own_caps.clear();
        for start in self.neighbours.packet_starts() {
            let (lanes, [x, y, z, other_radius, other_index]) = self.neighbours.packet(simd, start);
            let caps = covered_caps(radius, Vec3Packet { x, y, z }, other_radius);
            // Of equal spheres in one place, the first stands for all.
            if (lanes & (caps.cos.simd_le(-1.0) | caps.cos.is_nan() & other_index.simd_lt(index))).any_true() {
                return Ok(());
            }
            self.large_caps.push(lanes & caps.cos.simd_lt(MAX_LARGE_COS), caps.columns())?;
        }
        for start in self.neighbours.packet_starts() {
            let (lanes, [x, y, z, other_radius, other_index]) = self.neighbours.packet(simd, start);
            let caps = covered_caps(radius, Vec3Packet { x, y, z }, other_radius);
            let is_outer = lanes & caps.cos.simd_lt(1.0) & !caps.is_within_any(&self.large_caps);
            self.outer_caps.push(is_outer, caps.columns())?;
            self.own_caps.push(is_outer & other_index.simd_gt(index), caps.columns())?;
        }
        Ok(())
    }

    #[inline(always)]
    fn find_spans<S: Simd>(&mut self, simd: S, sphere: Vec4, covered: &mut Vec<Spans<S>>) -> Result<(), Stopped> {
        for start in self.own_caps.packet_starts() {
            let (lanes, columns) = self.own_caps.packet(simd, start);
            let caps = Caps::from_columns(columns);
            let axis = caps.direction;
            let centre = Vec3Packet::splat(simd, sphere.truncate()) + axis * (caps.cos * sphere.w);
            let radius = caps.sin * sphere.w;
            caps.exposed_spans(
                lanes,
                &self.outer_caps,
                covered,
                #[inline(always)]
                |lanes, Spans { start, length }| {
                    let start = f32x16::from_bits(start);
                    let length = f32x16::from_bits(length);
                    self.spans
                        .push(lanes, [centre.x, centre.y, centre.z, radius, axis.x, axis.y, axis.z, start, length])
                },
            )?;
        }
        Ok(())
    }

    #[inline(always)]
    fn arcs_of_spans<S: Simd>(&self, simd: S) -> Result<BinArcs, Stopped> {
        let mut arcs = memory::with_capacity(self.spans.len())?;
        let mut bounds = memory::with_capacity(self.spans.len().div_ceil(LANES))?;
        for first in self.spans.packet_starts() {
            let (lanes, [x, y, z, radius, axis_x, axis_y, axis_z, start, length]) = self.spans.packet(simd, first);
            let centre = Vec3Packet { x, y, z };
            let [u, v] = Vec3Packet { x: axis_x, y: axis_y, z: axis_z }.orthonormal_pair();
            let (to_middle, end) = Spans { start: start.to_bits(), length: length.to_bits() }.middle_and_end();
            let middle = u * to_middle.x + v * to_middle.y;
            let across = v * to_middle.x - u * to_middle.y;
            arcs.extend((0..LANES.min(self.spans.len() - first)).map(|lane| ProbeArc {
                circle: centre.get(lane).extend(radius[lane]),
                middle: middle.get(lane).extend(end.x[lane]),
                across: across.get(lane).extend(end.y[lane]),
            }));
            // The sphere on its chord holds an arc of up to half a circle.
            let chord_radius = end.x.simd_gt(0.0).select(radius * end.y, radius);
            bounds.push(SpherePacket::new(lanes, centre + middle * (radius * end.x.max(0.0)), chord_radius));
        }
        Ok(BinArcs { arcs, bounds })
    }
}

/// The caps that spheres some steps away cover on one. An equal sphere in the same place gives no number.
#[inline(always)]
fn covered_caps<S: Simd>(radius: f32, step: Vec3Packet<S>, other_radius: f32x16<S>) -> Caps<S> {
    let inverse = step.length().recip();
    let cos = (step.length_squared() - (other_radius - radius) * (other_radius + radius)) * inverse * (0.5 / radius);
    Caps { direction: step * inverse, cos, sin: (-cos * cos + 1.0).sqrt() }
}

//! An implicit 8-wide bounding volume hierarchy (BVH) of spheres, laid out for SIMD.
//!
//! Level 0 holds the leaves. The children of node `i` are packet `i` of the level below.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, dispatch, f32x8, prelude::*};
use glam::{Mat4, Vec3, Vec4};
use rayon::prelude::*;

use crate::progress::Stopped;
use crate::progress::memory::ParTryCollect;

/// Children to a node, and lanes to a SIMD vector.
pub const LANES: usize = 8;

/// The BVH level that holds the chunks. Level 0 holds the spheres, and level 1 their groups of eight.
pub(super) const CHUNK_LEVEL: usize = 2;

/// Spheres to a chunk.
pub const CHUNK: usize = LANES.pow(CHUNK_LEVEL as u32);

/// The fewest packets that are worth handing to another thread.
const MIN_PARALLEL_PACKETS: usize = 64;

/// How many nodes of one level lie under a node that is `height` levels above it.
#[inline(always)]
pub fn fan_out(height: usize) -> usize {
    1 << (LANES.ilog2() as usize * height)
}

/// Eight spheres as a structure of arrays. Lanes past the end of a level repeat the first.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Packet {
    pub x: [f32; LANES],
    pub y: [f32; LANES],
    pub z: [f32; LANES],
    pub radius: [f32; LANES],
}

impl Packet {
    /// From one to eight spheres, each with its radius in `w`.
    #[inline(always)]
    pub fn new(count: usize, mut sphere: impl FnMut(usize) -> Vec4) -> Self {
        let mut spheres = [Vec4::ZERO; LANES];
        for lane in 0..LANES {
            spheres[lane] = if lane < count { sphere(lane) } else { spheres[0] };
        }
        Self::of_spheres(spheres)
    }

    #[inline(always)]
    pub fn of_spheres([a, b, c, d, e, f, g, h]: [Vec4; LANES]) -> Self {
        let low = Mat4::from_cols(a, b, c, d).transpose();
        let high = Mat4::from_cols(e, f, g, h).transpose();
        bytemuck::cast([
            [low.x_axis, high.x_axis],
            [low.y_axis, high.y_axis],
            [low.z_axis, high.z_axis],
            [low.w_axis, high.w_axis],
        ])
    }

    #[inline(always)]
    pub fn translated(mut self, step: Vec3) -> Self {
        for lane in 0..LANES {
            self.x[lane] += step.x;
            self.y[lane] += step.y;
            self.z[lane] += step.z;
        }
        self
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec4 {
        Vec4::new(self.x[lane], self.y[lane], self.z[lane], self.radius[lane])
    }
}

/// One level of a BVH.
#[derive(Debug, Default)]
pub struct BvhLevel {
    pub packets: Vec<Packet>,
    pub len: usize,
}

impl BvhLevel {
    pub fn new(len: usize, sphere: impl Fn(usize) -> Vec4 + Sync) -> Result<Self, Stopped> {
        let packet = |index: usize| Packet::new(len - index * LANES, |lane| sphere(index * LANES + lane));
        let packets = (0..len.div_ceil(LANES)).into_par_iter().with_min_len(MIN_PARALLEL_PACKETS).map(packet);
        Ok(Self { packets: packets.try_collect_vec()?, len })
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Vec4 {
        self.packets[index / LANES].get(index % LANES)
    }

    /// A bit for each lane of a packet that is in use.
    #[inline(always)]
    pub fn lanes(&self, packet: usize) -> u32 {
        (1 << (self.len - packet * LANES).min(LANES)) - 1
    }

    /// The nodes of this level that lie under node `index` of the level that is `height` above it.
    pub fn descendants(&self, height: usize, index: usize) -> Range<usize> {
        index * fan_out(height)..((index + 1) * fan_out(height)).min(self.len)
    }

    /// Builds the level that is `height` above this one.
    pub fn ancestors(&self, height: usize) -> Result<Self, Stopped> {
        Self::new(self.len.div_ceil(fan_out(height)), |index| self.ancestor(height, index))
    }

    /// Node `index` of that level.
    pub fn ancestor(&self, height: usize, index: usize) -> Vec4 {
        let nodes = self.descendants(height, index);
        let packets = &self.packets[nodes.start / LANES..nodes.end.div_ceil(LANES)];
        dispatch!(crate::simd::level(), simd => bounding_sphere(simd, packets))
    }
}

/// Adds levels above the last until one packet holds everything.
pub fn add_upper_levels(levels: &mut Vec<BvhLevel>) -> Result<(), Stopped> {
    let lowest = levels.len() - 1;
    while levels[levels.len() - 1].len > LANES {
        // Spheres round grandchildren are tighter than spheres round children.
        let from = levels.len().saturating_sub(2).max(lowest);
        levels.push(levels[from].ancestors(levels.len() - from)?);
    }
    Ok(())
}

/// A sphere about the middle of the bounding box. It is the same at every SIMD level.
#[inline(always)]
pub fn bounding_sphere<S: Simd>(simd: S, packets: &[Packet]) -> Vec4 {
    let mut low = [f32x8::splat(simd, f32::MAX); 3];
    let mut high = [f32x8::splat(simd, f32::MIN); 3];
    for packet in packets {
        let radius = f32x8::load_array_ref(simd, &packet.radius);
        for (axis, column) in [&packet.x, &packet.y, &packet.z].into_iter().enumerate() {
            let centres = f32x8::load_array_ref(simd, column);
            low[axis] = low[axis].min(centres - radius);
            high[axis] = high[axis].max(centres + radius);
        }
    }
    let low = Vec3::new(low[0].reduce_min(), low[1].reduce_min(), low[2].reduce_min());
    let high = Vec3::new(high[0].reduce_max(), high[1].reduce_max(), high[2].reduce_max());
    let centre = low * 0.5 + high * 0.5;
    let mut farthest = f32x8::splat(simd, 0.0);
    for packet in packets {
        let x = f32x8::load_array_ref(simd, &packet.x) - centre.x;
        let y = f32x8::load_array_ref(simd, &packet.y) - centre.y;
        let z = f32x8::load_array_ref(simd, &packet.z) - centre.z;
        farthest = farthest.max((x * x + y * y + z * z).sqrt() + f32x8::load_array_ref(simd, &packet.radius));
    }
    centre.extend(farthest.reduce_max())
}

/// The lanes of a packet whose bits are set, lowest first.
#[inline(always)]
pub fn each_lane(mask: u32) -> impl Iterator<Item = usize> {
    crate::simd::each_bit(mask.into()).map(|lane| lane % LANES)
}

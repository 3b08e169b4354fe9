//! An implicit 8-wide bounding volume hierarchy (BVH) of spheres, laid out for SIMD.
//!
//! Level 0 holds the leaves. The children of node `i` are packet `i` of the level below.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use rayon::prelude::*;

use crate::progress::Stopped;
use crate::progress::memory::ParTryCollect;

/// Children to a node, and lanes to a SIMD vector.
pub const LANES: usize = 8;

/// The fewest packets that are worth handing to another thread.
const MIN_PARALLEL_PACKETS: usize = 64;

/// How many nodes of one level lie under a node that is `height` levels above it.
#[inline(always)]
pub fn fan_out(height: usize) -> usize {
    1 << (LANES.ilog2() as usize * height)
}

/// Eight spheres as a structure of arrays. Lanes past the end of a level repeat the first.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Packet {
    pub x: [f32; LANES],
    pub y: [f32; LANES],
    pub z: [f32; LANES],
    pub radius: [f32; LANES],
}

impl Packet {
    /// From one to eight spheres, each with its radius in `w`.
    pub fn new(count: usize, mut sphere: impl FnMut(usize) -> Vec4) -> Self {
        let mut packet = Self::zeroed();
        for lane in 0..LANES {
            let sphere = if lane < count { sphere(lane) } else { packet.get(0) };
            [packet.x[lane], packet.y[lane], packet.z[lane], packet.radius[lane]] = sphere.to_array();
        }
        packet
    }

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
        bounding_sphere(&self.packets[nodes.start / LANES..nodes.end.div_ceil(LANES)])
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

/// A sphere about the middle of the bounding box. It works on four lanes at a time.
fn bounding_sphere(packets: &[Packet]) -> Vec4 {
    let half_packets = || {
        let halves = |packet: &Packet| {
            [0, LANES / 2].map(|lane| {
                [packet.x, packet.y, packet.z, packet.radius].map(|column| Vec4::from_slice(&column[lane..]))
            })
        };
        packets.iter().flat_map(halves)
    };
    let mut low = [Vec4::MAX; 3];
    let mut high = [Vec4::MIN; 3];
    half_packets().for_each(|[centres @ .., radius]| {
        for axis in 0..3 {
            low[axis] = low[axis].min(centres[axis] - radius);
            high[axis] = high[axis].max(centres[axis] + radius);
        }
    });
    let centre = Vec3::from_array([0, 1, 2].map(|axis| low[axis].min_element().midpoint(high[axis].max_element())));
    let farthest = |[x, y, z, radius]: [Vec4; 4]| {
        let [x, y, z] = [x - centre.x, y - centre.y, z - centre.z];
        (x * x + y * y + z * z).map(f32::sqrt) + radius
    };
    centre.extend(half_packets().map(farthest).fold(Vec4::ZERO, Vec4::max).max_element())
}

/// The set bits of `mask`, lowest first.
#[inline(always)]
pub fn each_lane(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

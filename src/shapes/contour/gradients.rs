//! The gradients of a map within the cells of a block: central differences at a cell's corners, interpolated.

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::{Vec3, Vec4};

use super::crossings::{Crossing, SAMPLES};
use super::packet::{LANES, Vec3Packet, gather};

/// Gradients need a voxel before a block's samples, and one after them.
pub const PADDED_EDGE: usize = SAMPLES + 2;
/// How far apart neighbours along each axis are among those voxels.
pub const STRIDES: [usize; 3] = [1, PADDED_EDGE, PADDED_EDGE * PADDED_EDGE];

/// What a map has in the cells of a packet of crossings.
pub struct CellValues<S: Simd> {
    /// Its gradient along the grid.
    pub gradient: Vec3Packet<S>,
    /// Its value at each corner.
    pub corners: [f32x16<S>; 8],
}

impl<S: Simd> CellValues<S> {
    /// `voxels` are those of the block and around it, and `places` are the crossings' places in the block.
    #[inline(always)]
    pub fn new(simd: S, voxels: &[f32], crossings: &[Crossing], places: Vec3Packet<S>) -> Self {
        let mut firsts = [0; LANES];
        for (first, crossing) in firsts.iter_mut().zip(crossings) {
            *first = crossing.cell().as_usizevec3().dot(STRIDES.into());
        }
        let (cells, _) = Vec3Packet::split(gather(simd, |lane| {
            crossings.get(lane).map_or(Vec4::ZERO, |crossing| crossing.cell().as_vec3().extend(0.0))
        }));
        let offset = places - cells;
        let zero = f32x16::splat(simd, 0.0);
        // The cube of 64 voxels around each cell, by z, y and x. No difference needs its edges along x.
        let mut cube = [[[zero; 4]; 4]; 4];
        for (z, plane) in cube.iter_mut().enumerate() {
            for (y, row) in plane.iter_mut().enumerate().filter(|(y, _)| (1..3).contains(y) || (1..3).contains(&z)) {
                let voxels = &voxels[z * STRIDES[2] + y * STRIDES[1]..];
                *row = gather(simd, |lane| Vec4::from_slice(&voxels[firsts[lane]..]));
            }
        }

        let weights = [Vec3Packet::splat(simd, Vec3::ONE) - offset, offset];
        let mut gradient = Vec3Packet { x: zero, y: zero, z: zero };
        let mut corners = [zero; 8];
        for (corner, value) in corners.iter_mut().enumerate() {
            let x = 1 + (corner & 1);
            let y = 1 + (corner >> 1 & 1);
            let z = 1 + (corner >> 2);
            let differences = Vec3Packet {
                x: cube[z][y][x + 1] - cube[z][y][x - 1],
                y: cube[z][y + 1][x] - cube[z][y - 1][x],
                z: cube[z + 1][y][x] - cube[z - 1][y][x],
            };
            gradient = gradient + differences * (weights[x - 1].x * weights[y - 1].y * weights[z - 1].z);
            *value = cube[z][y][x];
        }
        Self { gradient, corners }
    }
}

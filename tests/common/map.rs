//! A density map with any values.

use glam::{UVec3, Vec3};

/// A cubic MRC map of floats, one angstrom to a voxel.
pub fn cubic_map(side: u32, value: impl Fn(Vec3) -> f32) -> Vec<u8> {
    let mut header = [0; 256];
    header[..4].copy_from_slice(&[side, side, side, 2]);
    header[7..10].fill(side);
    header[10..13].fill((side as f32).to_bits());
    header[13..16].fill(90f32.to_bits());
    header[16..19].copy_from_slice(&[1, 2, 3]);
    header[52..54].copy_from_slice(&[u32::from_le_bytes(*b"MAP "), 0x4444]);
    let places = (0..side.pow(3)).map(|voxel| UVec3::new(voxel % side, voxel / side % side, voxel / side / side));
    header.into_iter().chain(places.map(|place| value(place.as_vec3()).to_bits())).flat_map(u32::to_le_bytes).collect()
}

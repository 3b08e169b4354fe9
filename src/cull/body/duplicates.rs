//! Spheres that repeat another exactly, as in a file whose atoms have no coordinates yet.
//!
//! Equal spheres have equal depths, where the lowest id wins, so only the first can ever be seen. No depth test can
//! skip the rest, and each would cost all of its pixels.

use std::collections::HashMap;

use crate::cull::bvh::{LANES, Packet};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryGrow};

/// The k-d order puts many spheres at one point into whole packets, so only such packets are searched.
#[inline]
pub fn has_one_centre(packet: &Packet) -> bool {
    let is_constant = |column: &[f32; LANES]| column.iter().fold(true, |all, &value| all & (value == column[0]));
    is_constant(&packet.x) && is_constant(&packet.y) && is_constant(&packet.z)
}

/// The spheres that repeat an earlier one, among some packets that are given with their indices.
pub fn duplicates(packets: impl Iterator<Item = (usize, Packet)>) -> Result<Vec<usize>, Stopped> {
    let mut seen = HashMap::new();
    let mut duplicates = Vec::new();
    for (index, packet) in packets {
        memory::make_room_in_map(&mut seen, LANES)?;
        for lane in 0..LANES {
            if seen.insert(packet.get(lane).to_array().map(f32::to_bits), ()).is_some() {
                duplicates.try_push(index * LANES + lane)?;
            }
        }
    }
    Ok(duplicates)
}

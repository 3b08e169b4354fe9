//! Spheres that repeat another exactly, as in a file whose atoms have no coordinates yet.
//!
//! Equal spheres have equal depths, where the lowest id wins, so only the first can ever be seen. No depth test can
//! skip the rest, and each would cost all of its pixels.

use std::collections::HashMap;

use rayon::prelude::*;

use super::bvh::{BvhLevel, LANES, Packet};
use crate::progress::Stopped;
use crate::progress::memory::{self, ParTryCollect};

/// The fewest packets that are worth handing to another thread.
const MIN_PARALLEL_PACKETS: usize = 4096;

/// Takes away the radius of spheres that repeat an earlier one. They keep their ids, and cover no pixel.
///
/// The k-d order puts many spheres at one point into whole packets, so only such packets are searched.
pub fn shrink_duplicates(spheres: &mut BvhLevel) -> Result<(), Stopped> {
    let has_one_centre = |packet: &&mut Packet| {
        [&packet.x, &packet.y, &packet.z].into_iter().all(|column| *column == [column[0]; LANES])
    };
    // The spare lanes of a last packet must go on repeating its first.
    let whole_packets = spheres.packets[..spheres.len / LANES].par_iter_mut().with_min_len(MIN_PARALLEL_PACKETS);
    let mut seen = HashMap::new();
    for packet in whole_packets.filter(has_one_centre).try_collect_vec()? {
        memory::make_room_in_map(&mut seen, LANES)?;
        for lane in 0..LANES {
            if seen.insert(packet.get(lane).to_array().map(f32::to_bits), ()).is_some() {
                packet.radius[lane] = 0.0;
            }
        }
    }
    Ok(())
}

//! The k nearest neighbours of every point of a k-d tree. The points of a leaf share one search.

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::Vec3;

use super::kd_tree::{BoundingBox, KdTree};
use crate::analysis::IndexedPoint;
use crate::progress::Stopped;
use crate::progress::memory::TryGrow;
use crate::simd::each_bit;

/// How many neighbours are found: the first two shells of a body-centred cubic lattice.
pub(crate) const NEIGHBOURS: usize = 14;
const LANES: usize = 16;
/// A search begins with this many times the distance that the last leaf needed.
const MARGIN: f32 = 1.06;
/// It grows by this factor for the points that have too few neighbours within it.
const GROWTH: f32 = 1.3;

/// Sixteen positions, a row for each coordinate. A lane that has none is not a number.
#[derive(Clone, Copy)]
pub(crate) struct PointPacket([[f32; LANES]; 3]);

impl PointPacket {
    #[inline(always)]
    pub fn of(positions: &[Vec3]) -> Self {
        let mut rows = [[f32::NAN; LANES]; 3];
        for (lane, position) in positions.iter().take(LANES).enumerate() {
            [rows[0][lane], rows[1][lane], rows[2][lane]] = position.to_array();
        }
        Self(rows)
    }

    /// They are the same at every level of SIMD, as no product is fused with its sum.
    #[inline(always)]
    pub fn distances_squared<S: Simd>(&self, simd: S, place: Vec3) -> f32x16<S> {
        let x = f32x16::load_array_ref(simd, &self.0[0]) - place.x;
        let y = f32x16::load_array_ref(simd, &self.0[1]) - place.y;
        let z = f32x16::load_array_ref(simd, &self.0[2]) - place.z;
        x * x + y * y + z * z
    }
}

/// The neighbours of a point.
pub(crate) struct Shell {
    pub centre: IndexedPoint,
    /// The nearest comes first. Where the tree has too few points, the last are not numbers.
    pub neighbours: [Vec3; NEIGHBOURS],
}

/// What one thread keeps from leaf to leaf.
pub(crate) struct ShellSearch<'a> {
    tree: &'a KdTree,
    /// The distance of the farthest neighbour in the last leaf.
    last_reach: f32,
    /// The points of the leaf whose shells are not yet found.
    pending: Vec<IndexedPoint>,
    /// The points near those, and the same as packets.
    candidates: Vec<Vec3>,
    packets: Vec<PointPacket>,
    /// For those near one point, the bits of the squared distance above the place in `candidates`.
    keys: Vec<u64>,
    shells: Vec<Shell>,
}

impl<'a> ShellSearch<'a> {
    pub fn new(tree: &'a KdTree) -> Self {
        Self {
            tree,
            last_reach: f32::INFINITY,
            pending: Vec::new(),
            candidates: Vec::new(),
            packets: Vec::new(),
            keys: Vec::new(),
            shells: Vec::new(),
        }
    }

    /// The shells of the wanted points of a leaf. There are none if all its points lie in one place.
    #[inline(always)]
    pub fn shells<S: Simd>(
        &mut self,
        simd: S,
        leaf: &[IndexedPoint],
        is_wanted: impl Fn(&IndexedPoint) -> bool,
    ) -> Result<&[Shell], Stopped> {
        self.shells.clear();
        self.pending.clear();
        self.pending.extend(leaf.iter().copied().filter(is_wanted));
        let diagonal = BoundingBox::around(leaf).diagonal();
        if self.pending.is_empty() || diagonal == 0.0 {
            return Ok(&[]);
        }
        let guess = self.last_reach * MARGIN;
        let mut reach = if guess > 0.0 { guess.min(diagonal) } else { diagonal };
        self.last_reach = 0.0;
        while !self.pending.is_empty() {
            self.gather(reach)?;
            for place in (0..self.pending.len()).rev() {
                if self.find_shell(simd, self.pending[place], reach)? {
                    self.pending.swap_remove(place);
                }
            }
            reach *= GROWTH;
        }
        Ok(&self.shells)
    }

    /// Lists the points within reach of the box around those that are pending.
    fn gather(&mut self, reach: f32) -> Result<(), Stopped> {
        let bounds = BoundingBox::around(&self.pending);
        let limit = reach * reach;
        let candidates = &mut self.candidates;
        let mut count = 0;
        let add = |points: &[IndexedPoint]| {
            if candidates.len() < count + points.len() {
                candidates.try_resize(count + points.len(), Vec3::ZERO)?;
            }
            // Each is written and then perhaps kept, since a branch here would be guessed wrong half the time.
            for point in points {
                candidates[count] = point.position;
                count += usize::from(bounds.distance_squared(point.position.into()) <= limit);
            }
            Ok(())
        };
        self.tree.visit_leaves(|other| bounds.gap_squared(other) <= limit, add)?;
        self.packets.clear();
        self.packets.try_extend(self.candidates[..count].chunks(LANES).map(PointPacket::of))
    }

    /// Adds the shell of a point, if all of it lies within reach.
    #[inline(always)]
    fn find_shell<S: Simd>(&mut self, simd: S, centre: IndexedPoint, reach: f32) -> Result<bool, Stopped> {
        self.keys.clear();
        self.keys.make_room(self.packets.len() * LANES)?;
        for (number, packet) in self.packets.iter().enumerate() {
            let squares = packet.distances_squared(simd, centre.position);
            let near = squares.simd_le(reach * reach).to_bitmask();
            let squares = squares.to_array();
            for lane in each_bit(near) {
                self.keys.push(u64::from(squares[lane].to_bits()) << u32::BITS | (number * LANES + lane) as u64);
            }
        }
        // The point itself is among them.
        let needed = self.tree.len().min(NEIGHBOURS + 1);
        if self.keys.len() < needed {
            return Ok(false);
        }
        self.keys.sort_unstable();
        let mut neighbours = [Vec3::NAN; NEIGHBOURS];
        for (neighbour, &key) in neighbours.iter_mut().zip(&self.keys[1..]) {
            *neighbour = self.candidates[key as u32 as usize];
        }
        self.last_reach = self.last_reach.max(f32::from_bits((self.keys[needed - 1] >> u32::BITS) as u32).sqrt());
        self.shells.push(Shell { centre, neighbours });
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn shells_are_those_of_a_search_of_all_pairs() {
        let mut random = fastrand::Rng::with_seed(3);
        for count in [2, 14, 15, 40, 700] {
            // The density varies a thousandfold, as between a drop and its vapour.
            let point = |index| {
                let size = if index % 8 == 0 { 50.0 } else { 5.0 };
                IndexedPoint { position: Vec3::from_array([(); 3].map(|()| size * random.f32())), index }
            };
            let points: Vec<_> = (0..count).map(point).collect();
            let tree = KdTree::new(points.clone()).unwrap();
            let mut search = ShellSearch::new(&tree);
            let mut found = 0;
            for leaf in tree.leaves().unwrap() {
                for shell in dispatch!(crate::simd::level(), simd => search.shells(simd, leaf, |_| true)).unwrap() {
                    let distance = |position: &Vec3| position.distance_squared(shell.centre.position);
                    let mut all: Vec<_> = points.iter().map(|point| point.position).collect();
                    all.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
                    let known = &all[1..all.len().min(NEIGHBOURS + 1)];
                    assert_eq!(&shell.neighbours[..known.len()], known);
                    found += 1;
                }
            }
            assert_eq!(found, count);
        }
    }
}

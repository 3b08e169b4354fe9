//! The depth below the solvent-excluded surface, as a field for surface nets.
//!
//! The depth is first found at the centre of each brick of a block. That tells which bricks are far from the surface and
//! need no sampling, and which spheres and arcs can matter in each of the others.

use fearless_simd::{Simd, f32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;
use glam::{IVec3, Vec3};

use super::PROBE_RADIUS;
use super::accessible::BinArcs;
use super::nearest::{Features, ROUNDING, Searches};
use super::spheres::{AccessibleSpheres, Bounds};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect};
use crate::shapes::Mesh;
use crate::shapes::contour::cases::set_bits;
use crate::shapes::contour::crossings::{
    BRICK, BRICKS, Crossing, SAMPLES, Samples, brick_corner, cell_gradient, corner_samples,
};
use crate::shapes::contour::packet::{LANES, Vec3Packet, first_lanes, lane_numbers};
use crate::shapes::contour::surface_nets::ScalarField;
use crate::shapes::contour::table::Table;

/// The centre of a brick's cells along each axis, in cells from its first sample.
const BRICK_CENTRE: f32 = BRICK as f32 / 2.0;
/// The radius of the sphere around them in cells, with a margin for depths just inside the surface.
const BRICK_RADIUS: f32 = 3.55;
/// A sample with no atom near it is taken to be this far outside, in angstroms.
const MAX_HEIGHT: f32 = 1e3;
/// The bricks that share one word of bits.
const BRICKS_PER_WORD: usize = u32::BITS as usize;

/// Its vertices name spheres in place of atoms.
pub struct ExcludedSurfaceField<'a> {
    pub spheres: &'a AccessibleSpheres,
    /// Those of each bin.
    pub arcs: &'a [BinArcs],
    pub spacing: f32,
}

/// What lies near a block.
pub struct NearBlock<'a> {
    first: IVec3,
    /// The index among all spheres of each of the features'.
    sphere_indices: Vec<u32>,
    features: Features<'a>,
    lists: Searches<BrickLists>,
}

/// Which of some features matter in each brick.
struct BrickLists {
    /// For each feature, a bit for each brick. They fill whole packets.
    words: [Vec<u32>; BRICKS / BRICKS_PER_WORD],
    /// Room for the list of one brick.
    list: Vec<u32>,
}

impl BrickLists {
    fn new(features: usize) -> Result<Self, Stopped> {
        let zeros = || memory::filled(0, features.next_multiple_of(LANES));
        Ok(Self { words: [zeros()?, zeros()?], list: zeros()? })
    }

    /// Gives a feature to the bricks from which it is no farther than a limit.
    #[inline(always)]
    fn insert<S: Simd>(&mut self, feature: usize, distances: &[f32x16<S>; BRICK], limit: f32) {
        for (words, [low, high]) in self.words.iter_mut().zip(distances.as_chunks().0) {
            words[feature] = (low.simd_le(limit).to_bitmask() | high.simd_le(limit).to_bitmask() << LANES) as u32;
        }
    }

    #[inline(always)]
    fn of_brick<S: Simd>(&mut self, simd: S, brick: usize) -> &[u32] {
        let list = &mut self.list[..];
        let mut indices = lane_numbers(simd);
        let mut count = 0;
        for words in self.words[brick / BRICKS_PER_WORD].as_chunks().0 {
            let matters = (u32x16::load_array_ref(simd, words) & 1 << (brick % BRICKS_PER_WORD)).simd_ne(0);
            indices.compress(matters).store_slice(&mut list[count..][..LANES]);
            count += matters.to_bitmask().count_ones() as usize;
            indices += LANES as u32;
        }
        &list[..count]
    }
}

impl Searches<BrickLists> {
    #[inline(always)]
    fn of_brick<S: Simd>(&mut self, simd: S, brick: usize) -> Searches<&[u32]> {
        Searches {
            spheres: self.spheres.of_brick(simd, brick),
            covers: self.covers.of_brick(simd, brick),
            arcs: self.arcs.of_brick(simd, brick),
        }
    }
}

impl<'a> ExcludedSurfaceField<'a> {
    /// The radius of the bricks of a block, in angstroms. Far from the origin it must allow for more rounding.
    fn brick_radius(&self, first: IVec3) -> f32 {
        (BRICK_RADIUS + first.as_vec3().abs().max_element() * ROUNDING) * self.spacing
    }

    /// How far from the centre of a brick a feature can matter. That makes the sign of each sample exact, and
    /// the depth of all but a few corners.
    fn limits(&self, first: IVec3) -> Searches<f32> {
        let radius = self.brick_radius(first);
        Searches {
            spheres: radius + (self.spacing - PROBE_RADIUS).max(0.0),
            covers: radius + PROBE_RADIUS,
            arcs: radius + PROBE_RADIUS,
        }
    }

    /// The features near a block, if there are any.
    #[inline(always)]
    fn near_block<S: Simd>(&self, simd: S, first: IVec3) -> Result<Option<NearBlock<'a>>, Stopped> {
        let limits = self.limits(first);
        let centre = |corner: usize| (first.as_vec3() + corner as f32 + BRICK_CENTRE) * self.spacing;
        let centres = Bounds { low: centre(0), high: centre(SAMPLES - BRICK) };
        let reach = limits.covers.max(limits.spheres);
        let bins = self.spheres.bins_near(centres, reach)?;
        let mut sphere_indices =
            memory::with_capacity(bins.iter().map(|&bin| self.spheres.bins[bin].indices.len()).sum())?;
        let mut arcs = memory::with_capacity(bins.iter().map(|&bin| self.arcs[bin].arcs.len()).sum())?;
        for index in bins {
            let bin = &self.spheres.bins[index];
            for (packet, first) in bin.packets.iter().zip(bin.indices.clone().step_by(LANES)) {
                let lanes = set_bits(packet.is_near(simd, centres, reach).to_bitmask());
                sphere_indices.extend(lanes.map(|lane| (first + lane) as u32));
            }
            for (packet, own) in self.arcs[index].bounds.iter().zip(self.arcs[index].arcs.chunks(LANES)) {
                arcs.extend(set_bits(packet.is_near(simd, centres, limits.arcs).to_bitmask()).map(|lane| &own[lane]));
            }
        }
        if sphere_indices.is_empty() {
            return Ok(None);
        }
        let spheres = sphere_indices.iter().map(|&index| self.spheres.spheres[index as usize]).try_collect_vec()?;
        let lists = Searches {
            spheres: BrickLists::new(spheres.len())?,
            covers: BrickLists::new(spheres.len())?,
            arcs: BrickLists::new(arcs.len())?,
        };
        Ok(Some(NearBlock { first, sphere_indices, features: Features { spheres, arcs }, lists }))
    }

    /// A cube of 64 points, `step` cells apart, as a packet for each z.
    #[inline(always)]
    fn lattice<S: Simd>(&self, simd: S, first: Vec3, step: f32) -> [Vec3Packet<S>; BRICK] {
        let lanes = lane_numbers(simd);
        let x = ((lanes & (BRICK as u32 - 1)).to_float::<f32x16<S>>() * step + first.x) * self.spacing;
        let y = ((lanes >> BRICK.ilog2()).to_float::<f32x16<S>>() * step + first.y) * self.spacing;
        let mut packets = [Vec3Packet { x, y, z: x }; BRICK];
        for (layer, packet) in packets.iter_mut().enumerate() {
            packet.z = f32x16::splat(simd, (layer as f32 * step + first.z) * self.spacing);
        }
        packets
    }

    /// Fills in the lists of a block, and gives the depth at the centre of each brick.
    #[simd]
    fn survey<S: Simd>(&self, simd: S, block: &mut NearBlock) -> Result<[f32; BRICKS], Stopped> {
        let NearBlock { first, features, lists, .. } = block;
        let limits = self.limits(*first);
        let indices = (0..features.spheres.len().max(features.arcs.len()) as u32).try_collect_vec()?;
        let spheres = &indices[..features.spheres.len()];
        let nearest = features.nearest(
            simd,
            &Searches { spheres, covers: spheres, arcs: &indices[..features.arcs.len()] },
            &self.lattice(simd, first.as_vec3() + BRICK_CENTRE, BRICK as f32),
            #[inline(always)]
            |sphere, distances| {
                lists.spheres.insert(sphere, distances, limits.spheres);
                lists.covers.insert(sphere, distances, limits.covers);
            },
            #[inline(always)]
            |arc, squares| lists.arcs.insert(arc, squares, limits.arcs * limits.arcs),
        );
        let mut depths = [0.0; BRICKS];
        for (depths, nearest) in depths.as_chunks_mut().0.iter_mut().zip(nearest) {
            nearest.depth.store_array(depths);
        }
        Ok(depths)
    }

    /// The samples of a brick, by z, y and x.
    #[simd]
    fn sample_brick<S: Simd>(&self, simd: S, block: &mut NearBlock, brick: usize) -> [[f32; LANES]; BRICK] {
        let points = self.lattice(simd, (block.first + brick_corner(brick).as_ivec3()).as_vec3(), 1.0);
        let nearest = block.features.nearest(simd, &block.lists.of_brick(simd, brick), &points, |_, _| (), |_, _| ());
        let mut depths = [[0.0; LANES]; BRICK];
        for (depths, nearest) in depths.iter_mut().zip(nearest) {
            nearest.depth.max(-MAX_HEIGHT).min(self.spacing).store_array(depths);
        }
        depths
    }
}

impl<'a> ScalarField for ExcludedSurfaceField<'a> {
    type SampledBlock = NearBlock<'a>;

    #[simd]
    fn sample<S: Simd>(&self, simd: S, first: IVec3, samples: &mut Samples) -> Result<Option<NearBlock<'a>>, Stopped> {
        let Some(mut block) = self.near_block(simd, first)? else { return Ok(None) };
        let centre_depths = self.survey(simd, &mut block)?;
        let radius = self.brick_radius(first);
        if centre_depths.iter().all(|depth| depth.abs() > radius) {
            return Ok(None);
        }
        for (brick, depth) in centre_depths.into_iter().enumerate() {
            let depths = if depth.abs() > radius {
                [[self.spacing.copysign(depth); LANES]; BRICK]
            } else {
                self.sample_brick(simd, &mut block, brick)
            };
            let [x, y, z] = brick_corner(brick).as_usizevec3().to_array();
            for (plane, depths) in samples[z..z + BRICK].iter_mut().zip(&depths) {
                for (row, depths) in plane[y..y + BRICK].iter_mut().zip(depths.as_chunks::<BRICK>().0) {
                    row[x..x + BRICK].copy_from_slice(depths);
                }
            }
        }
        Ok(Some(block))
    }

    /// Moves each crossing onto the probe that is nearest to it.
    #[simd]
    fn place<S: Simd>(
        &self,
        simd: S,
        mut block: NearBlock<'a>,
        samples: &Samples,
        crossings: &[Crossing],
        places: &Table<3>,
        mesh: &mut Mesh,
    ) {
        let earlier_vertices = mesh.positions.len();
        let first = Vec3Packet::splat(simd, block.first.as_vec3());
        for crossings in crossings.chunk_by(Crossing::is_in_same_brick) {
            let indices = block.lists.of_brick(simd, crossings[0].brick());
            for crossings in crossings.chunks(LANES) {
                let (_, [x, y, z]) = places.packet(simd, mesh.positions.len() - earlier_vertices);
                let points = (first + Vec3Packet { x, y, z }) * self.spacing;
                let [nearest] = block.features.nearest(simd, &indices, &[points], |_, _| (), |_, _| ());
                let mut normals = block.features.outward(simd, points, &nearest);
                let is_placed = nearest.depth.abs().simd_lt(self.spacing) & normals.is_unit();
                let positions = Vec3Packet::select(is_placed, points + normals * nearest.depth, points);
                if (first_lanes(simd, crossings.len()) & !is_placed).any_true() {
                    let downhill = cell_gradient(corner_samples(simd, samples, crossings).as_flattened()) * -1.0;
                    let downhill = downhill.normalize().unit_or(Vec3Packet::splat(simd, Vec3::Z));
                    normals = Vec3Packet::select(is_placed, normals, downhill);
                }
                let spheres = nearest.sphere.to_array().map(|near| block.sphere_indices[near as usize]);
                mesh.extend(crossings.len(), positions, normals, spheres);
            }
        }
    }
}

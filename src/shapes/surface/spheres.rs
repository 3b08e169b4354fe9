//! The accessible spheres: atoms grown by the radius of the probe, sorted into cubic bins.

use std::ops::Range;

use fearless_simd::{Simd, f32x16, mask32x16, prelude::*};
use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::PROBE_RADIUS;
use crate::analysis::{CellList, IndexedPoint};
use crate::model::Structure;
use crate::progress::Stopped;
use crate::progress::memory::{ParTryCollect, TryCollect, TryGrow};
use crate::shapes::contour::packet::{LANES, Vec3Packet};

/// The size of a bin over the radius of the largest sphere.
const BIN_SIZE_IN_RADII: f32 = 2.8;
/// The fewest spheres that are worth handing to another thread.
const MIN_PARALLEL_SPHERES: usize = 1024;

/// An axis-aligned box.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub low: Vec3,
    pub high: Vec3,
}

impl Bounds {
    fn distance_squared(self, other: Self) -> f32 {
        (self.low - other.high).max(other.low - self.high).max(Vec3::ZERO).length_squared()
    }
}

/// Up to a packet of spheres. A lane that has none has a radius that is not a number.
#[derive(Clone, Copy)]
pub struct SpherePacket {
    columns: [[f32; LANES]; 4],
}

impl SpherePacket {
    #[inline(always)]
    pub fn new<S: Simd>(lanes: mask32x16<S>, centre: Vec3Packet<S>, radius: f32x16<S>) -> Self {
        let radius = lanes.select(radius, f32x16::splat(radius.simd, f32::NAN));
        Self { columns: [centre.x.to_array(), centre.y.to_array(), centre.z.to_array(), radius.to_array()] }
    }

    fn of(spheres: &[Vec4]) -> Self {
        let column =
            |axis: usize| std::array::from_fn(|lane| spheres.get(lane).map_or(f32::NAN, |sphere| sphere[axis]));
        Self { columns: std::array::from_fn(column) }
    }

    /// The centres and the radii.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> (Vec3Packet<S>, f32x16<S>) {
        let [x, y, z, radius] = &self.columns;
        let centre = Vec3Packet {
            x: f32x16::load_array_ref(simd, x),
            y: f32x16::load_array_ref(simd, y),
            z: f32x16::load_array_ref(simd, z),
        };
        (centre, f32x16::load_array_ref(simd, radius))
    }

    /// Whether each comes within some distance of a box.
    #[inline(always)]
    pub fn is_near<S: Simd>(&self, simd: S, Bounds { low, high }: Bounds, distance: f32) -> mask32x16<S> {
        let (centre, radius) = self.load(simd);
        let nearest = Vec3Packet {
            x: centre.x.max(low.x).min(high.x),
            y: centre.y.max(low.y).min(high.y),
            z: centre.z.max(low.z).min(high.z),
        };
        (centre - nearest).length_squared().simd_le((radius + distance) * (radius + distance))
    }
}

/// The spheres whose centres lie in one cube. They share a search for their neighbours.
pub struct Bin {
    pub indices: Range<usize>,
    pub packets: Vec<SpherePacket>,
    /// The box around the spheres.
    pub bounds: Bounds,
}

/// The spheres of some atoms.
pub struct AccessibleSpheres {
    /// Their centres, with their radii in `w`.
    pub spheres: Vec<Vec4>,
    /// The atom of each.
    pub atoms: Vec<u32>,
    pub bins: Vec<Bin>,
    /// It holds the middles of the bins' bounds, which reach no farther than `bin_reach` along an axis.
    cell_list: CellList,
    bin_reach: f32,
}

/// The centre of an atom's sphere, with its radius in `w`.
pub fn accessible_sphere(structure: &Structure, atom: usize) -> Vec4 {
    structure.positions[atom].extend(structure.radius(atom) + PROBE_RADIUS)
}

impl AccessibleSpheres {
    pub fn new(structure: &Structure, atoms: &[u32]) -> Result<Self, Stopped> {
        let sphere = |&atom: &u32| accessible_sphere(structure, atom as usize);
        let unsorted = atoms.par_iter().with_min_len(MIN_PARALLEL_SPHERES);
        let max_radius = unsorted.clone().map(|atom| sphere(atom).w).reduce(|| PROBE_RADIUS, f32::max);
        let bin_size = BIN_SIZE_IN_RADII * max_radius;
        // The bin's z, y and x, and then the atom.
        let key = |atom: &u32| {
            let bin = (sphere(atom) / bin_size).floor().as_ivec4().as_uvec4();
            [bin.z, bin.y, bin.x, *atom].into_iter().fold(0, |key, part| key << u32::BITS | u128::from(part))
        };
        let mut keys = unsorted.map(key).try_collect_vec()?;
        keys.par_sort_unstable();
        let range = |end: &mut usize, bin: &[u128]| Some(std::mem::replace(end, *end + bin.len())..*end);
        let ranges = keys.chunk_by(|a, b| a >> u32::BITS == b >> u32::BITS).scan(0, range).try_collect_vec()?;
        let atoms = keys.into_par_iter().with_min_len(MIN_PARALLEL_SPHERES).map(|key| key as u32).try_collect_vec()?;
        let spheres = atoms.par_iter().with_min_len(MIN_PARALLEL_SPHERES).map(sphere).try_collect_vec()?;
        let bin = |indices: Range<usize>| {
            let own = &spheres[indices.clone()];
            let low = own.iter().map(|sphere| sphere - sphere.w).fold(Vec4::MAX, Vec4::min).truncate();
            let high = own.iter().map(|sphere| sphere + sphere.w).fold(Vec4::MIN, Vec4::max).truncate();
            let packets = own.chunks(LANES).map(SpherePacket::of).try_collect_vec()?;
            Ok(Bin { indices, packets, bounds: Bounds { low, high } })
        };
        let bins: Vec<Bin> = ranges.into_par_iter().map(bin).collect::<Result<_, _>>()?;
        let point =
            |(bin, index): (&Bin, u32)| IndexedPoint { position: bin.bounds.low.midpoint(bin.bounds.high), index };
        let cell_list = CellList::new(&bins.iter().zip(0..).map(point).try_collect_vec()?, bin_size)?;
        Ok(Self { spheres, atoms, bins, cell_list, bin_reach: bin_size / 2.0 + max_radius })
    }

    /// The indices of the bins that come within some distance of a box.
    pub fn bins_near(&self, bounds: Bounds, distance: f32) -> Result<Vec<usize>, Stopped> {
        let reach = (bounds.high - bounds.low).max_element() / 2.0 + distance + self.bin_reach;
        let is_near = |&index: &usize| self.bins[index].bounds.distance_squared(bounds) <= distance * distance;
        let mut near = Vec::new();
        let mut outcome = Ok(());
        self.cell_list.candidates(bounds.low.midpoint(bounds.high), reach, |points| {
            outcome = outcome.and(near.try_extend(points.iter().map(|point| point.index as usize).filter(is_near)));
        });
        near.sort_unstable();
        near.dedup();
        outcome.map(|()| near)
    }
}

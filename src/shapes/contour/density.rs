//! A map as a field for surface nets: less its level, repeated if it is a crystal's, and cut off at its edges and zone.

use std::array::from_fn;

use fearless_simd::{Simd, f32x16, mask32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;
use glam::{Affine3A, IVec3, Mat3A, UVec3, Vec3, Vec3A};
use rayon::prelude::*;

use super::crossings::{CELLS, Crossing, SAMPLES, Samples, cell_gradient, corner_samples};
use super::gradients::{CellValues, PADDED_EDGE};
use super::mates::GatheredBlock;
use super::packet::{LANES, Vec3Packet};
use super::surface_nets::{ScalarField, blocks_around};
use super::table::Table;
use super::{Contour, Zone};
use crate::analysis::{CellList, IndexedPoint};
use crate::model::Map;
use crate::progress::Stopped;
use crate::progress::memory::TryCollect;
use crate::shapes::{Error, Mesh};
use crate::simd::prefetch;

/// In place of an atom, this marks a vertex that closes the surface where the map or the zone ends.
pub const CUT: u32 = 1;

/// The sample where there is no map. It is so low that the surface closes right at the last voxels.
const OUTSIDE_MAP: f32 = -1e36;
/// A zone reaches no farther from the map than this many voxels, which single precision still counts exactly.
const MAX_VOXEL: f32 = 8e6;
/// The most voxels that a zone may reach in a map that repeats, counted for each of its points.
const MAX_ZONE_VOXELS: f32 = 2e10;
/// The same for one point, and for the copies of a cell.
const MAX_POINT_VOXELS: f32 = 1e9;
/// If the boxes around a zone's points would cover the map more often than this, the whole map is gone through.
const MAX_ZONE_OVERLAP: f32 = 64.0;
/// The least size of the cells that a zone's points are sorted into, in angstroms.
const MIN_CELL_SIZE: f32 = 4.0;
/// At a zone's boundary, samples outside the surface are scaled by no less than this, so that they stay outside.
const MIN_SCALE: f32 = 0.01;
/// However it is scaled, a sample outside the map is below this.
const MAX_SCALED_OUTSIDE: f32 = OUTSIDE_MAP * MIN_SCALE / 10.0;

pub struct DensityField<'a> {
    map: &'a Map,
    level: f32,
    /// -1 if lesser values are enclosed.
    sign: f32,
    to_space: Affine3A,
    to_voxels: Affine3A,
    /// From a gradient along the grid to one in space.
    to_normals: Mat3A,
    period: Option<IVec3>,
    /// The samples along each axis, if whole cells are drawn: the far faces repeat the near ones.
    cell_samples: Option<IVec3>,
    zone: Option<IndexedZone<'a>>,
}

/// A zone, with its points in a cell list.
struct IndexedZone<'a> {
    zone: Zone<'a>,
    cell_list: CellList,
}

/// Where a block's samples are among the map's values, along each axis, from one before the block to one after it.
struct VoxelOffsets {
    /// Those beyond the map are the nearest within it.
    offsets: [[usize; PADDED_EDGE]; 3],
    is_in_map: [[bool; PADDED_EDGE]; 3],
}

/// A block with a sample that is inside.
pub struct DensityBlock {
    first: IVec3,
    /// Its voxels, if it needs symmetry mates.
    gathered: Option<GatheredBlock>,
}

impl<'a> DensityField<'a> {
    pub fn new(&Contour { map, level, zone, cells }: &Contour<'a>) -> Result<Self, Stopped> {
        let cell_list = |zone: Zone<'a>| {
            let zone = Zone { radius: zone.radius.max(0.0), ..zone };
            let points: Vec<IndexedPoint> =
                zone.points.iter().map(|&position| IndexedPoint { position, index: 0 }).try_collect_vec()?;
            CellList::new(&points, zone.radius.max(MIN_CELL_SIZE)).map(|cell_list| IndexedZone { zone, cell_list })
        };
        let to_voxels = map.to_space().inverse().as_affine3a();
        let is_whole_cell = zone.is_none() && !map.is_crystallographic();
        let period = map.period().map(|period| period.as_ivec3());
        Ok(Self {
            map,
            level,
            sign: if level < map.statistics().mean.min(0.0) { -1.0 } else { 1.0 },
            to_space: map.to_space().as_affine3a(),
            to_voxels,
            to_normals: to_voxels.matrix3.transpose(),
            period: period.filter(|_| zone.is_some() || is_whole_cell),
            cell_samples: period
                .filter(|_| is_whole_cell)
                .map(|period| (period.as_vec3() * cells.as_vec3()).min(Vec3::splat(MAX_VOXEL)).as_ivec3() + 1),
            zone: zone.map(cell_list).transpose()?,
        })
    }

    /// The blocks that the surface may cross.
    pub fn blocks(&self) -> Result<Vec<IVec3>, Error> {
        let whole = [Vec3::ZERO, self.cell_samples.unwrap_or(self.map.size().as_ivec3()).as_vec3() - 1.0];
        if self.cell_samples.is_some()
            && whole[1].element_product() > MAX_POINT_VOXELS.max(self.map.values().len() as f32)
        {
            return Err(Error::TooFine);
        }
        let Some(IndexedZone { zone, .. }) = &self.zone else { return Ok(blocks_around([whole].into_par_iter())?) };
        let reach = self.voxels_within(zone.radius);
        let [low, high] = if self.period.is_some() { [-MAX_VOXEL, MAX_VOXEL].map(Vec3::splat) } else { whole };
        let voxels = (2.0 * reach).min(high - low).element_product();
        if self.period.is_none()
            && voxels * zone.points.len() as f32 > MAX_ZONE_OVERLAP * self.map.values().len() as f32
        {
            return Ok(blocks_around([whole].into_par_iter())?);
        }
        if self.period.is_some() && (voxels > MAX_POINT_VOXELS || voxels * zone.points.len() as f32 > MAX_ZONE_VOXELS) {
            return Err(Error::TooFine);
        }
        let around = |&point: &Vec3| {
            let centre = self.to_voxels.transform_point3(point);
            [centre - reach, centre + reach].map(|corner| corner.max(low).min(high))
        };
        Ok(blocks_around(zone.points.par_iter().map(around))?)
    }

    /// How many voxels along each axis a sphere reaches.
    fn voxels_within(&self, radius: f32) -> Vec3 {
        Vec3::from(from_fn(|axis| self.to_voxels.matrix3.row(axis).length() * radius))
    }

    fn voxel_offsets(&self, first: IVec3) -> VoxelOffsets {
        let size = self.map.size().as_ivec3();
        let strides = [1, size.x as usize, size.x as usize * size.y as usize];
        let index = |axis: usize, step: usize| {
            let index = first[axis] + step as i32 - 1;
            self.period.map_or(index, |period| index.rem_euclid(period[axis]))
        };
        let offset = |axis: usize, index: i32| match self.period {
            Some(period) if index == period[axis] - 1 && index > size[axis] => 0,
            _ => index.clamp(0, size[axis] - 1) as usize * strides[axis],
        };
        let is_in_map = |axis: usize, step: usize| match self.cell_samples {
            Some(samples) => (0..samples[axis]).contains(&(first[axis] + step as i32 - 1)),
            None => (0..size[axis]).contains(&index(axis, step)),
        };
        VoxelOffsets {
            offsets: from_fn(|axis| from_fn(|step| offset(axis, index(axis, step)))),
            is_in_map: from_fn(|axis| from_fn(|step| is_in_map(axis, step))),
        }
    }

    /// Copies a block's samples, and says whether any is inside.
    #[inline(always)]
    fn copy<S: Simd>(
        &self,
        simd: S,
        VoxelOffsets { offsets, is_in_map }: &VoxelOffsets,
        samples: &mut Samples,
    ) -> bool {
        let values = self.map.values();
        let columns = &offsets[0][1..=SAMPLES];
        let is_contiguous = (0..SAMPLES).all(|x| is_in_map[0][x + 1] && columns[x] == columns[0] + x);
        let mut any = mask32x16::splat(simd, false);
        for (z, plane) in samples.iter_mut().enumerate() {
            for (y, row) in plane.iter_mut().enumerate() {
                let values = &values[offsets[2][z + 1] + offsets[1][y + 1]..];
                let sample = |value: f32| (value - self.level) * self.sign;
                if !(is_in_map[2][z + 1] && is_in_map[1][y + 1]) {
                    *row = [OUTSIDE_MAP; SAMPLES];
                } else if is_contiguous {
                    ((f32x16::from_slice(simd, &values[columns[0]..][..SAMPLES]) - self.level) * self.sign)
                        .store_array(row);
                    // The next block along x is likely to follow.
                    prefetch(values.get(columns[0] + 2 * CELLS..=columns[0] + 2 * CELLS).unwrap_or_default());
                } else {
                    *row = from_fn(|x| if is_in_map[0][x + 1] { sample(values[columns[x]]) } else { OUTSIDE_MAP });
                }
                any |= f32x16::load_array_ref(simd, row).simd_gt(0.0);
            }
        }
        any.any_true()
    }

    /// The voxels of a block that needs no symmetry mates, and those around it.
    fn padded_values(&self, first: IVec3) -> Vec<f32> {
        let [columns, rows, sections] = self.voxel_offsets(first).offsets;
        let is_contiguous = columns.is_sorted_by(|column, next| column + 1 == *next);
        let mut padded = Vec::with_capacity(PADDED_EDGE.pow(3));
        for start in sections.into_iter().flat_map(|section| rows.map(|row| section + row)) {
            let values = &self.map.values()[start..];
            if is_contiguous {
                padded.extend_from_slice(&values[columns[0]..][..PADDED_EDGE]);
            } else {
                padded.extend(columns.map(|column| values[column]));
            }
        }
        padded
    }

    /// Scales the samples within a voxel of the zone's boundary so that they pass zero there.
    fn clip_to_zone(&self, zone: &Zone, cell_list: &CellList, first: IVec3, samples: &mut Samples) {
        let steps = self.to_space.matrix3;
        let voxel = steps.x_axis.length().max(steps.y_axis.length()).max(steps.z_axis.length());
        let reach = zone.radius + voxel;
        let voxels = self.voxels_within(reach);
        let extent = (steps.abs() * Vec3A::splat(CELLS as f32 / 2.0)).max_element();
        let mut squares = [[[reach * reach; SAMPLES]; SAMPLES]; SAMPLES];
        let centre = self.to_space.transform_point3(first.as_vec3() + CELLS as f32 / 2.0);
        let mut near = Vec::new();
        cell_list.candidates(centre, extent + reach, |points| near.extend_from_slice(points));
        if near.iter().any(|point| point.position.distance(centre) + 2.0 * extent < zone.radius) {
            return;
        }
        for point in near {
            let centre = self.to_voxels.transform_point3(point.position);
            let [low, high] = [centre - voxels + 1.0, centre + voxels + 1.0]
                .map(|corner| (corner - first.as_vec3()).as_uvec3().min(UVec3::splat(SAMPLES as u32)));
            for (z, y) in (low.z..high.z).flat_map(|z| (low.y..high.y).map(move |y| (z, y))) {
                for x in low.x..high.x {
                    let step = Vec3A::from((first + UVec3::new(x, y, z).as_ivec3()).as_vec3() - centre);
                    let square = &mut squares[z as usize][y as usize][x as usize];
                    *square = square.min((steps * step).length_squared());
                }
            }
        }
        for (sample, square) in
            samples.as_flattened_mut().as_flattened_mut().iter_mut().zip(squares.as_flattened().as_flattened())
        {
            let share = ((zone.radius - square.sqrt()) / voxel).min(1.0);
            *sample *= if *sample > 0.0 { share } else { share.abs().max(MIN_SCALE) };
        }
    }

    /// Whether the surface in each cell only closes the contour where the map or the zone ends.
    #[inline(always)]
    fn is_cut<S: Simd>(&self, samples: &[f32x16<S>], values: &[f32x16<S>]) -> mask32x16<S> {
        let mut is_cut = mask32x16::splat(samples[0].simd, false);
        for (&sample, &value) in samples.iter().zip(values) {
            let is_clipped = sample.simd_le(0.0) & ((value - self.level) * self.sign).simd_gt(0.0);
            is_cut |= is_clipped | sample.simd_lt(MAX_SCALED_OUTSIDE);
        }
        is_cut
    }

    /// The unit vectors in space against some gradients along the grid. They are not finite where there is none.
    #[inline(always)]
    fn outward<S: Simd>(&self, gradient: Vec3Packet<S>) -> Vec3Packet<S> {
        // Maps come in any unit, so the gradient is scaled before it is squared.
        let scale = -gradient.max_abs();
        let scaled = Vec3Packet { x: gradient.x / scale, y: gradient.y / scale, z: gradient.z / scale };
        scaled.transformed(&self.to_normals).normalize()
    }
}

impl ScalarField for DensityField<'_> {
    type SampledBlock = DensityBlock;

    #[simd]
    fn sample<S: Simd>(&self, simd: S, first: IVec3, samples: &mut Samples) -> Result<Option<DensityBlock>, Stopped> {
        let own = self.voxel_offsets(first);
        let needs_mates =
            self.period.is_some() && self.map.has_symmetry() && own.is_in_map.as_flattened().contains(&false);
        let gathered = needs_mates.then(|| GatheredBlock::new(self.map, first));
        let is_any_inside = match &gathered {
            Some(block) => {
                *samples = block.samples(|value| value.map_or(OUTSIDE_MAP, |value| (value - self.level) * self.sign));
                samples.as_flattened().as_flattened().iter().any(|&sample| sample > 0.0)
            }
            None => self.copy(simd, &own, samples),
        };
        if let Some(IndexedZone { zone, cell_list }) = self.zone.as_ref().filter(|_| is_any_inside) {
            self.clip_to_zone(zone, cell_list, first, samples);
        }
        Ok(is_any_inside.then_some(DensityBlock { first, gathered }))
    }

    #[simd]
    fn place<S: Simd>(
        &self,
        simd: S,
        block: DensityBlock,
        samples: &Samples,
        crossings: &[Crossing],
        places: &Table<3>,
        mesh: &mut Mesh,
    ) {
        let voxels =
            block.gathered.map_or_else(|| self.padded_values(block.first), |gathered| gathered.padded_values());
        for (start, crossings) in places.packet_starts().zip(crossings.chunks(LANES)) {
            let (_, [x, y, z]) = places.packet(simd, start);
            let places = Vec3Packet { x, y, z };
            let values = CellValues::new(simd, &voxels, crossings, places);
            let corners = corner_samples(simd, samples, crossings);
            let is_cut = self.is_cut(corners.as_flattened(), &values.corners);
            let smooth = self.outward(values.gradient * self.sign);
            let flat = self.outward(cell_gradient(corners.as_flattened())).unit_or(Vec3Packet::splat(simd, Vec3::Z));
            let normals = Vec3Packet::select(is_cut, flat, smooth.unit_or(flat));
            let voxel = Vec3Packet::splat(simd, block.first.as_vec3()) + places;
            let positions =
                voxel.transformed(&self.to_space.matrix3) + Vec3Packet::splat(simd, self.to_space.translation.into());
            let marks = is_cut.select(u32x16::splat(simd, CUT), u32x16::splat(simd, 0));
            mesh.extend(crossings.len(), positions, normals, marks.to_array());
        }
    }
}

//! A map as a field for surface nets: less its level, repeated if it is a crystal's, and cut off at its edges and zone.

use std::array::from_fn;

use fearless_simd::Simd;
use fearless_simd_macros::simd;
use glam::{Affine3A, IVec3, Mat3A, UVec3, Vec3, Vec3A};
use rayon::prelude::*;

use super::crossings::{CELLS, Crossing, SAMPLES, Samples};
use super::mates::GatheredBlock;
use super::packet::{LANES, Vec3Packet};
use super::surface_nets::{ScalarField, blocks_around};
use super::table::Table;
use super::{Contour, Zone};
use crate::analysis::{CellList, IndexedPoint};
use crate::model::Map;
use crate::progress::Stopped;
use crate::progress::memory::TryCollect;
use crate::shapes::mesh::Vertex;
use crate::shapes::{Error, Mesh};

/// In place of an atom, this marks a vertex that closes the surface where the map or the zone ends.
pub const CUT: u32 = 1;

/// The sample where there is no map. It is so low that the surface closes right at the last voxels.
const OUTSIDE_MAP: f32 = -1e36;
/// A zone reaches no farther from the map than this many voxels, which single precision still counts exactly.
const MAX_VOXEL: f32 = 8e6;
/// The most voxels that a zone may reach in a map that repeats, counted for each of its points.
const MAX_ZONE_VOXELS: f32 = 2e10;
/// The same for one point.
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
    zone: Option<IndexedZone<'a>>,
}

/// A zone, with its points in a cell list.
struct IndexedZone<'a> {
    zone: Zone<'a>,
    cell_list: CellList,
}

/// Where a block's samples are among the map's values, along each axis, from one before the block to one after it.
pub struct VoxelOffsets {
    first: IVec3,
    /// Those beyond the map are the nearest within it.
    offsets: [[usize; SAMPLES + 2]; 3],
    is_in_map: [[bool; SAMPLES + 2]; 3],
    /// The values that the offsets refer to, where those are not the map's own.
    gathered: Option<Vec<f32>>,
}

impl<'a> DensityField<'a> {
    pub fn new(&Contour { map, level, zone }: &Contour<'a>) -> Result<Self, Stopped> {
        let cell_list = |zone: Zone<'a>| {
            let zone = Zone { radius: zone.radius.max(0.0), ..zone };
            let points: Vec<IndexedPoint> =
                zone.points.iter().map(|&position| IndexedPoint { position, index: 0 }).try_collect_vec()?;
            CellList::new(&points, zone.radius.max(MIN_CELL_SIZE)).map(|cell_list| IndexedZone { zone, cell_list })
        };
        let to_voxels = map.to_space().inverse().as_affine3a();
        Ok(Self {
            map,
            level,
            sign: if level < map.statistics().mean.min(0.0) { -1.0 } else { 1.0 },
            to_space: map.to_space().as_affine3a(),
            to_voxels,
            to_normals: to_voxels.matrix3.transpose(),
            period: map.period().filter(|_| zone.is_some()).map(|period| period.as_ivec3()),
            zone: zone.map(cell_list).transpose()?,
        })
    }

    /// The blocks that the surface may cross.
    pub fn blocks(&self) -> Result<Vec<IVec3>, Error> {
        let whole = [Vec3::ZERO, self.map.size().as_vec3() - 1.0];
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
        VoxelOffsets {
            first,
            offsets: from_fn(|axis| from_fn(|step| offset(axis, index(axis, step)))),
            is_in_map: from_fn(|axis| from_fn(|step| (0..size[axis]).contains(&index(axis, step)))),
            gathered: None,
        }
    }

    /// Samples a block that needs symmetry mates, unless no sample is inside.
    fn gather(&self, first: IVec3, samples: &mut Samples) -> Option<VoxelOffsets> {
        let block = GatheredBlock::new(self.map, first);
        *samples = block.samples(|value| value.map_or(OUTSIDE_MAP, |value| (value - self.level) * self.sign));
        samples.as_flattened().as_flattened().iter().any(|&sample| sample > 0.0).then(|| VoxelOffsets {
            first,
            offsets: GatheredBlock::STRIDES.map(|stride| from_fn(|step| step * stride)),
            is_in_map: [[true; SAMPLES + 2]; 3],
            gathered: Some(block.padded_values()),
        })
    }

    /// Copies a block's samples, and says whether any is inside.
    fn copy(&self, VoxelOffsets { offsets, is_in_map, .. }: &VoxelOffsets, samples: &mut Samples) -> bool {
        let values = self.map.values();
        let columns = &offsets[0][1..=SAMPLES];
        let is_contiguous = (0..SAMPLES).all(|x| is_in_map[0][x + 1] && columns[x] == columns[0] + x);
        let mut any = false;
        for (z, plane) in samples.iter_mut().enumerate() {
            for (y, row) in plane.iter_mut().enumerate() {
                let start = offsets[2][z + 1] + offsets[1][y + 1];
                let sample = |value: f32| (value - self.level) * self.sign;
                *row = match values[start + columns[0]..].first_chunk::<SAMPLES>() {
                    _ if !(is_in_map[2][z + 1] && is_in_map[1][y + 1]) => [OUTSIDE_MAP; SAMPLES],
                    Some(contiguous) if is_contiguous => contiguous.map(sample),
                    _ => {
                        from_fn(|x| if is_in_map[0][x + 1] { sample(values[start + columns[x]]) } else { OUTSIDE_MAP })
                    }
                };
                any |= row.iter().fold(false, |any, &sample| any | (sample > 0.0));
            }
        }
        any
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

    fn vertex(
        &self,
        VoxelOffsets { first, offsets: [columns, rows, sections], gathered, .. }: &VoxelOffsets,
        samples: &Samples,
        crossing: Crossing,
        place: Vec3,
    ) -> Vertex {
        let values = gathered.as_deref().unwrap_or(self.map.values());
        let [x, y, z] = crossing.cell().as_usizevec3().to_array();
        let value = |i: usize, j: usize, k: usize| values[columns[x + i] + rows[y + j] + sections[z + k]];
        let mut gradient = Vec3A::ZERO;
        let mut is_cut = false;
        let offset = place - crossing.cell().as_vec3();
        let weights = [1.0 - offset, offset];
        for corner in 0..8 {
            let sample = crossing.corner(samples, corner);
            let [i, j, k] = [0, 1, 2].map(|axis| (corner >> axis & 1) + 1);
            let ahead = Vec3A::new(value(i + 1, j, k), value(i, j + 1, k), value(i, j, k + 1));
            let behind = Vec3A::new(value(i - 1, j, k), value(i, j - 1, k), value(i, j, k - 1));
            gradient += (ahead - behind) * (weights[i - 1].x * weights[j - 1].y * weights[k - 1].z);
            is_cut |= sample < MAX_SCALED_OUTSIDE || sample <= 0.0 && (value(i, j, k) - self.level) * self.sign > 0.0;
        }
        // Maps come in any unit, so the gradient is scaled before it is squared.
        let outward = |gradient: Vec3A| (self.to_normals * (gradient / -gradient.abs().max_element())).try_normalize();
        let smooth = outward(gradient * self.sign).filter(|_| !is_cut);
        let normal = smooth.or_else(|| outward(crossing.gradient(samples).into())).unwrap_or(Vec3A::Z);
        let voxel = first.as_vec3() + place;
        Vertex {
            position: self.to_space.transform_point3(voxel),
            normal: normal.into(),
            atom: if is_cut { CUT } else { 0 },
        }
    }
}

impl ScalarField for DensityField<'_> {
    type SampledBlock = VoxelOffsets;

    fn sample<S: Simd>(&self, _: S, first: IVec3, samples: &mut Samples) -> Result<Option<VoxelOffsets>, Stopped> {
        let own = self.voxel_offsets(first);
        let needs_mates =
            self.period.is_some() && self.map.has_symmetry() && own.is_in_map.as_flattened().contains(&false);
        let voxel_offsets =
            if needs_mates { self.gather(first, samples) } else { self.copy(&own, samples).then_some(own) };
        if let Some(IndexedZone { zone, cell_list }) = self.zone.as_ref().filter(|_| voxel_offsets.is_some()) {
            self.clip_to_zone(zone, cell_list, first, samples);
        }
        Ok(voxel_offsets)
    }

    #[simd]
    fn place<S: Simd>(
        &self,
        simd: S,
        voxel_offsets: VoxelOffsets,
        samples: &Samples,
        crossings: &[Crossing],
        places: &Table<3>,
        mesh: &mut Mesh,
    ) {
        for (start, crossings) in places.packet_starts().zip(crossings.chunks(LANES)) {
            let (_, [x, y, z]) = places.packet(simd, start);
            let places = Vec3Packet { x, y, z };
            for (lane, &crossing) in crossings.iter().enumerate() {
                mesh.push(self.vertex(&voxel_offsets, samples, crossing, places.get(lane)));
            }
        }
    }
}

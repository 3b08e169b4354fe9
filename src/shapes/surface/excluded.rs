//! The depth below the solvent-excluded surface, as a field for surface nets.
//!
//! Each block is an octree. A node keeps only the accessible spheres and arcs that can be nearest to a point in it, and
//! a node that is far from the surface is not sampled.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use glam::{IVec3, UVec3, Vec3A};

use super::PROBE_RADIUS;
use super::accessible::{AccessibleSphere, ProbeArc};
use super::nearest::{CandidateLists, LANES, Nearest, PointPacket};
use crate::analysis::CellList;
use crate::shapes::Mesh;
use crate::shapes::contour::surface_nets::{Crossing, SAMPLES, Samples, ScalarField, corner_offset};

/// The leaves of the octree have two cells along an edge. So many of them lie along a block's.
const LEAVES: usize = SAMPLES / 2;
/// The radius of the sphere around a cube, for an edge of 1, rounded up.
const HALF_DIAGONAL: f32 = 0.867;
/// A sample with no atom near it is taken to be this far outside, in angstroms.
const MAX_HEIGHT: f32 = 1e3;

pub struct ExcludedSurfaceField {
    pub spheres: Vec<AccessibleSphere>,
    pub cell_list: CellList,
    /// The radius of the largest sphere.
    pub max_radius: f32,
    pub spacing: f32,
}

/// The spheres and arcs that can be nearest in a node of the octree, as ranges of its block's lists.
#[derive(Clone, Default)]
struct Candidates {
    spheres: Range<usize>,
    arcs: Range<usize>,
}

/// What lies nearest to a point.
struct NearestFeatures<'a> {
    sphere: Option<&'a AccessibleSphere>,
    /// It is negative inside.
    to_sphere: f32,
    /// The arc that holds the nearest place for a probe, unless that is straight out from the sphere.
    arc: Option<&'a ProbeArc>,
    to_arc: f32,
    /// How far inside the surface the point is.
    depth: f32,
}

/// The crossings of one leaf that wait to be placed together.
#[derive(Clone, Default)]
struct LeafBatch {
    crossings: [u16; LANES],
    length: usize,
}

pub struct OctreeBlock<'a> {
    first: IVec3,
    spacing: f32,
    spheres: CandidateLists<'a, AccessibleSphere>,
    arcs: CandidateLists<'a, ProbeArc>,
    leaves: Vec<Candidates>,
}

impl ScalarField for ExcludedSurfaceField {
    type SampledBlock<'a> = OctreeBlock<'a>;

    fn sample(&self, first: IVec3, samples: &mut Samples) -> Option<OctreeBlock<'_>> {
        let leaves = vec![Candidates::default(); LEAVES.pow(3)];
        let mut block = OctreeBlock {
            first,
            spacing: self.spacing,
            spheres: CandidateLists::new(),
            arcs: CandidateLists::new(),
            leaves,
        };
        let half = SAMPLES as f32 / 2.0 * self.spacing;
        let centre = block.position(UVec3::splat(SAMPLES as u32 / 2));
        let reach = PROBE_RADIUS + self.spacing;
        self.cell_list.candidates(centre.into(), half + self.max_radius + reach, |points| {
            for sphere in points.iter().map(|point| &self.spheres[point.index as usize]) {
                if ((sphere.centre - centre).abs() - half).max(Vec3A::ZERO).length() < sphere.radius + reach {
                    block.spheres.items.push(sphere);
                    block.arcs.items.extend(&sphere.arcs);
                }
            }
        });
        let all = Candidates { spheres: 0..block.spheres.items.len(), arcs: 0..block.arcs.items.len() };
        dispatch!(Level::new(), simd => block.subdivide(simd, UVec3::ZERO, SAMPLES as u32 / 2, &all, samples));
        Some(block)
    }

    fn place(&self, mut block: OctreeBlock, crossings: &[Crossing]) -> Mesh {
        dispatch!(Level::new(), simd => block.place(simd, crossings))
    }
}

impl<'a> OctreeBlock<'a> {
    fn position(&self, sample: UVec3) -> Vec3A {
        (self.first + sample.as_ivec3()).as_vec3a() * self.spacing
    }

    /// Samples the octants of a cube, each of which has `size` cells along an edge.
    #[simd]
    fn subdivide<S: Simd>(
        &mut self,
        simd: S,
        corner: UVec3,
        size: u32,
        candidates: &Candidates,
        samples: &mut Samples,
    ) {
        let corners: [UVec3; LANES] = from_fn(|octant| corner + corner_offset(octant) * size);
        let nearest_features =
            self.nearest_features(simd, &corners.map(|corner| self.position(corner + size / 2)), candidates);
        if size == 1 {
            for (at, nearest) in corners.into_iter().zip(nearest_features) {
                samples[at.z as usize][at.y as usize][at.x as usize] = nearest.depth.clamp(-MAX_HEIGHT, self.spacing);
            }
            self.leaves[leaf(corner)] = candidates.clone();
            return;
        }

        let radius = HALF_DIAGONAL * size as f32 * self.spacing;
        let margin = radius + self.spacing;
        let mut octants: [Option<Candidates>; LANES] = Default::default();
        for (lane, nearest) in nearest_features.iter().enumerate().filter(|(_, nearest)| nearest.depth.abs() <= margin)
        {
            let spheres = self.spheres.narrow(
                &candidates.spheres,
                lane,
                (nearest.to_sphere + 2.0 * radius).min(radius.max(margin - PROBE_RADIUS)),
            );
            let arcs =
                self.arcs.narrow(&candidates.arcs, lane, (nearest.to_arc + 2.0 * radius).min(PROBE_RADIUS + margin));
            octants[lane] = Some(Candidates { spheres, arcs });
        }
        for ((corner, nearest), octant) in corners.into_iter().zip(nearest_features).zip(octants) {
            let Some(candidates) = octant else {
                let [x, y, z] = corner.to_array().map(|first| first as usize..(first + size) as usize);
                let rows = samples[z].iter_mut().flat_map(|plane| &mut plane[y.clone()]);
                rows.for_each(|row| row[x.clone()].fill(self.spacing.copysign(nearest.depth)));
                continue;
            };
            self.subdivide(simd, corner, size / 2, &candidates, samples);
        }
    }

    /// The nearest place for a probe is straight out from the nearest sphere if that is exposed there, and else on an arc.
    #[inline(always)]
    fn nearest_features<S: Simd>(
        &mut self,
        simd: S,
        points: &[Vec3A; LANES],
        candidates: &Candidates,
    ) -> [NearestFeatures<'a>; LANES] {
        let lanes = PointPacket::new(simd, points);
        let spheres = self.spheres.search(simd, &candidates.spheres, lanes);
        let arcs = self.arcs.search(simd, &candidates.arcs, lanes);
        let mut is_exposed = [true; LANES];
        for lane in 0..LANES {
            if let Nearest { distance: gap, item: Some(sphere) } = spheres[lane] {
                is_exposed[lane] =
                    (gap >= 0.0) | sphere.is_exposed(simd, points[lane] - sphere.centre, gap + sphere.radius);
            }
        }
        from_fn(|lane| {
            let Nearest { distance: to_sphere, item: sphere } = spheres[lane];
            let Nearest { distance: to_arc, item: arc } = arcs[lane];
            let is_exposed = is_exposed[lane];
            let depth = std::hint::select_unpredictable(is_exposed, -to_sphere, to_arc) - PROBE_RADIUS;
            NearestFeatures { sphere, to_sphere, arc: arc.filter(|_| !is_exposed), to_arc, depth }
        })
    }

    /// Moves each crossing onto the probe that is nearest to it.
    #[simd]
    fn place<S: Simd>(&mut self, simd: S, crossings: &[Crossing]) -> Mesh {
        let count = crossings.len();
        let positions = bytemuck::zeroed_vec(count);
        let normals = bytemuck::zeroed_vec(count);
        let mut mesh = Mesh { positions, normals, atoms: vec![0; count], triangles: Vec::new() };
        let mut batches = vec![LeafBatch::default(); self.leaves.len()];
        for (index, crossing) in (0..).zip(crossings) {
            let LeafBatch { crossings: batch, length } = &mut batches[leaf(crossing.cell)];
            batch[*length] = index;
            *length += 1;
            if *length == LANES {
                self.place_batch(simd, crossings, &batch[..std::mem::take(length)], &mut mesh);
            }
        }
        for LeafBatch { crossings: batch, length } in batches.iter().filter(|batch| batch.length > 0) {
            self.place_batch(simd, crossings, &batch[..*length], &mut mesh);
        }
        mesh
    }

    /// Places up to eight crossings of one leaf.
    #[simd]
    fn place_batch<S: Simd>(&mut self, simd: S, crossings: &[Crossing], batch: &[u16], mesh: &mut Mesh) {
        let crossing = |lane: usize| &crossings[usize::from(batch[lane.min(batch.len() - 1)])];
        let points =
            from_fn(|lane| self.position(crossing(lane).cell) + Vec3A::from(crossing(lane).offset) * self.spacing);
        let nearest_features = self.nearest_features(simd, &points, &self.leaves[leaf(crossing(0).cell)].clone());
        for (lane, index) in batch.iter().map(|&index| usize::from(index)).enumerate() {
            let point = points[lane];
            let NearestFeatures { sphere, arc, depth, .. } = &nearest_features[lane];
            let outward = arc.map(|arc| arc.nearest(point) - point).or(sphere.map(|sphere| point - sphere.centre));
            let (position, normal) = match outward.and_then(Vec3A::try_normalize).filter(|_| depth.abs() < self.spacing)
            {
                Some(normal) => (point + normal * depth, normal.into()),
                None => (point, -crossing(lane).gradient().normalize_or(glam::Vec3::Z)),
            };
            mesh.positions[index] = position.into();
            mesh.normals[index] = normal;
            mesh.atoms[index] = sphere.unwrap_or(self.spheres.items[0]).atom;
        }
    }
}

fn leaf(cell: UVec3) -> usize {
    let [x, y, z] = (cell / 2).as_usizevec3().to_array();
    (z * LEAVES + y) * LEAVES + x
}

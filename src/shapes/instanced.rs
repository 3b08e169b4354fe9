//! One body about its own centroid, with the atoms of its spheres and the transforms of its copies.

use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;

use super::Mesh;
use crate::cull::{Body, Spheres};
use crate::progress::memory::{self, ParTryCollect, TryCollect};
use crate::progress::{Progress, Stopped};

/// Chunks are made anew once moving atoms have made them this many times looser.
const MAX_LOOSENING: f32 = 1.3;
/// A component of 1 in a normal that is stored as signed bytes.
const NORMAL_SCALE: f32 = 127.0;
/// The centroid is summed in blocks of so many points, so that it does not depend on the number of threads.
const POINTS_PER_SUM: usize = 1 << 16;

#[derive(Debug, Clone)]
pub struct InstancedBody {
    pub body: Arc<Body>,
    /// What each sphere or vertex is painted as.
    pub sources: Arc<Vec<u32>>,
    /// Whether those are atoms.
    pub sources_are_atoms: bool,
    /// The part of an assembly that it shows.
    pub part: usize,
    /// From the body's space to the file's, for each copy.
    pub operators: Vec<DAffine3>,
    /// Which of the part's copies those are, unless they are all.
    pub copies: Option<Arc<Vec<u32>>>,
    /// The origin of the body's space, in the file's coordinates.
    pub centroid: Vec3,
    /// How its spheres were sorted, if a later frame may keep their order.
    pub sort: Option<SpatialSort>,
}

/// What decides whether an order of spheres can be kept.
#[derive(Debug, Clone)]
pub struct SpatialSort {
    /// The points that were sorted.
    runs: Arc<Vec<Range<u32>>>,
    /// How loose the order was when it was new.
    looseness: f32,
}

impl InstancedBody {
    /// A sphere at each of some points, if there are any. `body` is given the spheres, their order and their centroid.
    pub fn of_spheres(
        positions: &[Vec3],
        runs: &[Range<u32>],
        earlier: Option<&Self>,
        radius: impl Fn(u32) -> f32 + Sync,
        body: impl Fn(Spheres, &[u32], Vec3) -> Result<Body, Stopped>,
        progress: &Progress,
    ) -> Result<Option<Self>, Stopped> {
        let mut sources = memory::with_capacity(runs.iter().map(ExactSizeIterator::len).sum())?;
        runs.iter().for_each(|run| sources.extend(run.clone()));
        let Some(centroid) = centroid(positions, &sources) else { return Ok(None) };
        let position = |source: u32| positions[source as usize] - centroid;
        let tight = earlier.and_then(|earlier| {
            let sort = earlier.sort.as_ref().filter(|sort| *sort.runs == runs)?;
            let is_tight = Spheres::looseness(&earlier.sources, position) < MAX_LOOSENING * sort.looseness;
            is_tight.then_some((earlier, sort.looseness))
        });
        let (spheres, looseness) = match tight {
            Some((earlier, looseness)) => {
                sources.copy_from_slice(&earlier.sources);
                (Spheres::refit(&sources, |source| position(source).extend(radius(source)))?, looseness)
            }
            None => {
                (Spheres::arrange(&mut sources, position, radius, progress)?, Spheres::looseness(&sources, position))
            }
        };
        let body = body(spheres, &sources, centroid)?;
        progress.check()?;
        Ok(Some(Self {
            sort: Some(SpatialSort { runs: Arc::new(memory::cloned(runs)?), looseness }),
            ..Self::new(body, sources, centroid)
        }))
    }

    /// A mesh, if it has a triangle.
    pub fn of_mesh(mesh: Mesh, progress: &Progress) -> Result<Option<Self>, Stopped> {
        let Mesh { positions, normals, atoms, mut triangles } = mesh;

        let mut order: Vec<u32> = (0..positions.len() as u32).try_collect_vec()?;
        let Some(centroid) = centroid(&positions, &order).filter(|_| !triangles.is_empty()) else { return Ok(None) };
        let vertices = Spheres::arrange(&mut order, |vertex| positions[vertex as usize] - centroid, |_| 0.0, progress)?;
        drop(positions);
        let scaled = order.par_iter().map(move |&vertex| (normals[vertex as usize] * NORMAL_SCALE).round().as_i8vec3());
        let (normals, places) = rayon::join(|| scaled.try_collect_vec(), || inverse_permutation(&order));
        let places = places?;
        triangles.as_flattened_mut().par_iter_mut().for_each(|vertex| *vertex = places[*vertex as usize]);
        order.par_iter_mut().for_each(|vertex| *vertex = atoms.get(*vertex as usize).copied().unwrap_or(0));
        let body = Body::of_mesh(vertices, normals?, triangles)?;
        Ok(Some(Self { sources_are_atoms: !atoms.is_empty(), ..Self::new(body, order, centroid) }))
    }

    fn new(body: Body, sources: Vec<u32>, centroid: Vec3) -> Self {
        Self {
            body: Arc::new(body),
            sources: Arc::new(sources),
            sources_are_atoms: true,
            part: 0,
            operators: Vec::new(),
            copies: None,
            centroid,
            sort: None,
        }
    }

    /// Runs of the atoms that it shows, which may overlap.
    pub fn atoms(&self) -> impl Iterator<Item = Range<u32>> {
        let runs = self.sort.iter().flat_map(|sort| sort.runs.iter().cloned());
        let vertices = if self.sort.is_none() { &self.sources[..] } else { &[] };
        runs.chain(vertices.chunk_by(u32::eq).map(|same| same[0]..same[0] + 1))
    }

    /// The number among the part's copies of the one that an operator places.
    pub fn copy_number(&self, operator: usize) -> usize {
        self.copies.as_ref().map_or(operator, |copies| copies[operator] as usize)
    }

    /// Gives it copies, by operators that act on the file's coordinates.
    pub fn placed(self, part: usize, operators: &[DAffine3]) -> Self {
        let shift = DAffine3::from_translation(self.centroid.as_dvec3());
        Self { part, operators: operators.iter().map(|&operator| operator * shift).collect(), ..self }
    }
}

fn centroid(positions: &[Vec3], sources: &[u32]) -> Option<Vec3> {
    let sum = |sources: &[u32]| sources.iter().map(|&source| positions[source as usize].as_dvec3()).sum();
    let sums: Vec<DVec3> = sources.par_chunks(POINTS_PER_SUM).map(sum).collect();
    (!sources.is_empty()).then(|| (sums.iter().sum::<DVec3>() / sources.len() as f64).as_vec3())
}

/// Where each of 0, 1, 2, … stands in `order`.
pub fn inverse_permutation(order: &[u32]) -> Result<Vec<u32>, Stopped> {
    let mut places = memory::zeroed(order.len())?;
    order.iter().zip(0..).for_each(|(&source, place)| places[source as usize] = place);
    Ok(places)
}

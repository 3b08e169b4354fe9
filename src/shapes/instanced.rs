//! One body about its own centroid, with the atoms of its spheres and the transforms of its copies.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::{DAffine3, Vec3};
use rayon::prelude::*;

use super::paint::Tint;
use super::point_runs::PointRuns;
use crate::cull::{Body, IndexedSpheres, Leaves, Spheres};
use crate::model::Shared;
use crate::progress::memory::{self, PaletteArray, ParTryCollect};
use crate::progress::{Progress, Stopped};

/// Chunks are made anew once moving atoms have made them this many times looser.
const MAX_LOOSENING: f32 = 1.3;
/// From so many spheres on, a body looks up their centres in the structure, and does not store them.
const MIN_INDEXED_SPHERES: usize = 1 << 18;
/// Fewer points are not worth sharing between cores.
const MIN_TASK: usize = 1 << 14;

#[derive(Debug, Clone)]
pub struct InstancedBody {
    pub body: Arc<Body>,
    /// What each sphere or vertex is painted as.
    pub sources: Arc<Vec<u32>>,
    /// Whether those are atoms.
    pub sources_are_atoms: bool,
    /// Whether it is the thin shell of a patch, whose two sides count as one surface.
    pub is_shell: bool,
    /// How its colours differ from theirs.
    pub tint: Tint,
    /// The part of an assembly that it shows.
    pub part: usize,
    /// From the body's space to the file's, for each copy.
    pub operators: Vec<DAffine3>,
    /// Which of the part's copies those are, unless they are all.
    pub copies: Option<Arc<Vec<usize>>>,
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

/// Some points in the order of their spheres.
struct SortedPoints {
    sources: Arc<Vec<u32>>,
    centroid: Vec3,
    sort: SpatialSort,
}

impl SortedPoints {
    /// None if there are no points. They keep the order of an earlier body while that is tight.
    fn new(
        positions: &[Vec3],
        runs: &[Range<u32>],
        earlier: Option<&InstancedBody>,
        progress: &Progress,
    ) -> Result<Option<Self>, Stopped> {
        let position = move |source: u32| positions[source as usize];
        let points = PointRuns::new(runs)?;
        let Some(centroid) = points.centroid(positions) else { return Ok(None) };
        if let Some(InstancedBody { sources, sort: Some(sort), .. }) = earlier
            && *sort.runs == runs
            && Spheres::looseness(sources, position) < MAX_LOOSENING * sort.looseness
        {
            return Ok(Some(Self { sources: sources.clone(), centroid, sort: sort.clone() }));
        }
        let mut sources = points.listed()?;
        Spheres::sort(&mut sources, position, progress)?;
        let sort =
            SpatialSort { runs: Arc::new(memory::cloned(runs)?), looseness: Spheres::looseness(&sources, position) };
        Ok(Some(Self { sources: Arc::new(sources), centroid, sort }))
    }

    fn spheres(&self, positions: &[Vec3], radius: impl Fn(u32) -> f32 + Sync) -> Result<Spheres, Stopped> {
        Spheres::refit(&self.sources, |source| (positions[source as usize] - self.centroid).extend(radius(source)))
    }

    fn with_body(self, body: Body) -> InstancedBody {
        InstancedBody { sort: Some(self.sort), ..InstancedBody::new(body, self.sources, self.centroid) }
    }
}

impl InstancedBody {
    /// A sphere at each of some points, if there are any. `body` is given the spheres and their order.
    pub fn of_spheres(
        positions: &[Vec3],
        runs: &[Range<u32>],
        earlier: Option<&Self>,
        radius: impl Fn(u32) -> f32 + Sync,
        body: impl Fn(Spheres, &[u32]) -> Result<Body, Stopped>,
        progress: &Progress,
    ) -> Result<Option<Self>, Stopped> {
        let Some(points) = SortedPoints::new(positions, runs, earlier, progress)? else { return Ok(None) };
        let body = body(points.spheres(positions, radius)?, &points.sources)?;
        progress.check()?;
        Ok(Some(points.with_body(body)))
    }

    /// The same with no sticks. Few of very many such spheres are ever seen, so they refer to shared positions.
    pub fn of_spheres_alone(
        positions: &Shared<Vec<Vec3>>,
        runs: &[Range<u32>],
        earlier: Option<&Self>,
        radius: impl Fn(u32) -> f32 + Sync + Copy,
        progress: &Progress,
    ) -> Result<Option<Self>, Stopped> {
        let Some(points) = SortedPoints::new(positions, runs, earlier, progress)? else { return Ok(None) };
        let sources = &points.sources[..];
        // A body must not keep many more positions alive than it shows.
        let is_large = sources.len() >= MIN_INDEXED_SPHERES.max(positions.len() / 2);
        let leaves = match positions.as_shared().filter(|_| is_large) {
            Some(positions) => Leaves::Indexed(IndexedSpheres {
                positions: positions.clone(),
                sources: points.sources.clone(),
                origin: points.centroid,
                radii: PaletteArray::new(sources.len(), |sphere| radius(sources[sphere]))?,
            }),
            None => Leaves::Stored(points.spheres(positions, radius)?),
        };
        let body = Body::of_spheres(leaves)?;
        progress.check()?;
        Ok(Some(points.with_body(body)))
    }

    pub(super) fn new(body: Body, sources: impl Into<Arc<Vec<u32>>>, centroid: Vec3) -> Self {
        Self {
            body: Arc::new(body),
            sources: sources.into(),
            sources_are_atoms: true,
            is_shell: false,
            tint: Tint::None,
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
        self.copies.as_ref().map_or(operator, |copies| copies[operator])
    }

    /// Each of its copies alone. They share its geometry.
    pub(super) fn each_copy(&self) -> impl Iterator<Item = Self> {
        let bare = Self { operators: Vec::new(), ..self.clone() };
        self.operators.iter().enumerate().map(move |(index, &operator)| Self {
            operators: vec![operator],
            copies: Some(Arc::new(vec![self.copy_number(index)])),
            ..bare.clone()
        })
    }

    /// Gives it copies, by operators that act on the file's coordinates.
    pub fn placed(self, part: usize, operators: &[DAffine3]) -> Self {
        let shift = DAffine3::from_translation(self.centroid.as_dvec3());
        Self { part, operators: operators.iter().map(|&operator| operator * shift).collect(), ..self }
    }
}

/// Where each of 0, 1, 2, … stands in `order`.
pub fn inverse_permutation(order: &[u32]) -> Result<Vec<u32>, Stopped> {
    places_in(order, 0..order.len() as u32)
}

/// Where each of a run of numbers stands in `order`, which must have no others; or `u32::MAX` if it is not there.
pub fn places_in(order: &[u32], Range { start, end }: Range<u32>) -> Result<Vec<u32>, Stopped> {
    let places = (start..end).into_par_iter().with_min_len(MIN_TASK).map(|_| AtomicU32::new(u32::MAX));
    let places = places.try_collect_vec()?;
    order.par_iter().enumerate().with_min_len(MIN_TASK).for_each(|(place, &number)| {
        places[(number - start) as usize].store(place as u32, Relaxed);
    });
    Ok(places.into_iter().map(AtomicU32::into_inner).collect())
}

//! What is to be drawn, and how much was left out.

use std::ops::{Add, Range};

use rayon::prelude::*;

use super::body::CHUNK_ROW;
use super::world::Primitive;
use super::{CHUNK, Survey, World};
use crate::geometry::{Lozenge, Sphere};

/// Ids in rising order, as runs.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct DrawList(Vec<Range<u32>>);

impl DrawList {
    /// From ids that are sorted.
    pub fn from_sorted(ids: &[u32]) -> Self {
        Self(ids.chunk_by(|&a, &b| b - a <= 1).map(|run| run[0]..run[run.len() - 1] + 1).collect())
    }

    /// The runs. None is empty, and no two touch.
    pub fn runs(&self) -> &[Range<u32>] {
        &self.0
    }

    /// Whether any of `ids` is listed.
    pub fn meets(&self, ids: &Range<u32>) -> bool {
        let first = self.0.get(self.0.partition_point(|run| run.end <= ids.start));
        !ids.is_empty() && first.is_some_and(|run| run.start < ids.end)
    }

    pub(super) fn push(&mut self, ids: Range<u32>) {
        match self.0.last_mut() {
            _ if ids.is_empty() => {}
            Some(last) if last.end == ids.start => last.end = ids.end,
            _ => self.0.push(ids),
        }
    }

    pub(super) fn append(&mut self, later: &mut Self) {
        self.0.append(&mut later.0);
    }

    /// The bounds of the listed chunks and lozenges, in the file's coordinates. At most `most` are looked at.
    pub fn bounds(&self, world: &World, most: usize) -> (Vec<Sphere>, Vec<Lozenge>) {
        let mut holders: Vec<_> = holders(&self.0, world).take(most).map(|(copy, holder, _)| (copy, holder)).collect();
        holders.sort_unstable();
        holders.dedup();
        let (mut spheres, mut lozenges) = (Vec::new(), Vec::new());
        for (copy, holder) in holders {
            let body = &world.resident_of(copy).body;
            match holder {
                Holder::Chunk(chunk) => {
                    let sphere = body.chunk_sphere(chunk);
                    spheres.push(Sphere { centre: world.place(copy, sphere.centre), ..sphere });
                }
                Holder::Link(link) => {
                    let lozenge = body.links[link].lozenge;
                    lozenges.push(Lozenge { ends: lozenge.ends.map(|end| world.place(copy, end)), ..lozenge });
                }
            }
        }
        (spheres, lozenges)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holder {
    Chunk(usize),
    Link(usize),
}

/// Each chunk or lozenge that some runs draw from, with its copy and how many of its spheres and triangles.
/// One may come more than once. A stand-in counts as the first chunk beneath it.
fn holders<'a>(runs: &'a [Range<u32>], world: &'a World) -> impl Iterator<Item = (usize, Holder, [u32; 2])> + 'a {
    runs.iter().flat_map(move |run| {
        let (mut id, end) = (run.start, run.end);
        std::iter::from_fn(move || {
            let (copy, primitive) = (id < end).then(|| world.decode(id))?;
            let body = &world.resident_of(copy).body;
            let (holder, kinds, left) = match primitive {
                Primitive::Sphere { row: 0, index } => {
                    let left = (CHUNK - index % CHUNK).min(body.sphere_count() - index) as u32;
                    (Holder::Chunk(index / CHUNK), [(!body.lines).into(), 0], left)
                }
                Primitive::Sphere { row, index } => (Holder::Chunk(index << (3 * row) >> (3 * CHUNK_ROW)), [0; 2], 1),
                Primitive::Tie(tie) => match body.home_of(tie) {
                    (_, Some(link)) => (Holder::Link(link), [0; 2], body.links[link].sticks.end - tie),
                    (chunk, None) => {
                        let (inner, mesh) = (body.chunks[chunk], !body.triangles().is_empty());
                        (Holder::Chunk(chunk), [0, mesh.into()], inner.first_tie + inner.inner_ties - tie)
                    }
                },
            };
            let listed = left.min(end - id);
            id += listed;
            Some((copy, holder, kinds.map(|kind| kind * listed)))
        })
    })
}

/// What became of one kind of thing: `total = outside + occluded + drawn`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    /// In all copies.
    pub total: u64,
    /// Culled by the frustum.
    pub outside: u64,
    /// In the frustum, but owning no pixel.
    pub occluded: u64,
    /// Handed to GL.
    pub drawn: u64,
}

/// What became of everything in a frame.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    /// Runs of 64 atoms with the bonds inside them, or of 64 vertices with their triangles.
    pub chunks: Tally,
    /// Bundles of bonds between two chunks.
    pub lozenges: Tally,
    /// The spheres.
    pub atoms: Tally,
    /// The triangles of cartoons, surfaces and maps.
    pub triangles: Tally,
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            total: self.total + other.total,
            outside: self.outside + other.outside,
            occluded: self.occluded + other.occluded,
            drawn: self.drawn + other.drawn,
        }
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            chunks: self.chunks + other.chunks,
            lozenges: self.lozenges + other.lozenges,
            atoms: self.atoms + other.atoms,
            triangles: self.triangles + other.triangles,
        }
    }
}

impl Counts {
    /// The counts of a survey, and of what was found `visible` after it if occlusion was tested.
    pub fn new(world: &World, survey: &Survey, visible: Option<&DrawList>) -> Self {
        let drawn = visible.map_or(survey.kept, |visible| {
            let share = |runs| {
                let (mut met, mut drawn) = (Vec::new(), [0; 2]);
                for (copy, holder, kinds) in holders(runs, world) {
                    drawn = [0, 1].map(|kind| drawn[kind] + u64::from(kinds[kind]));
                    met.extend(Some((copy, holder)).filter(|new| met.last() != Some(new)));
                }
                (met, drawn)
            };
            let (met, drawn): (Vec<_>, Vec<_>) = visible.0.par_chunks(4096).map(share).unzip();
            let mut met = met.concat();
            met.par_sort();
            met.dedup();
            let chunks = met.iter().filter(|(_, holder)| matches!(holder, Holder::Chunk(_))).count();
            let sum = |kind: usize| drawn.iter().map(|drawn| drawn[kind]).sum();
            [chunks as u64, (met.len() - chunks) as u64, sum(0), sum(1)]
        });
        let [chunks, lozenges, atoms, triangles] = std::array::from_fn(|kind| {
            let (total, kept) = (world.before[world.copies.len()][kind], survey.kept[kind]);
            let drawn = drawn[kind].min(kept);
            Tally { total, outside: total - kept, occluded: kept - drawn, drawn }
        });
        Self { chunks, lozenges, atoms, triangles }
    }
}

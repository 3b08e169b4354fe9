//! The chunks and lozenges that primitives lie in.

use std::ops::Range;

use super::bvh::fan_out;
use super::world::ids::Primitive;
use super::{CHUNK, DrawList, World};
use crate::geometry::{Lozenge, Sphere};

impl DrawList {
    /// The bounds of the listed chunks and lozenges, in the file's coordinates. At most `limit` are looked at.
    pub fn bounds(&self, world: &World, limit: usize) -> (Vec<Sphere>, Vec<Lozenge>) {
        let mut volumes: Vec<_> =
            self.runs().iter().flat_map(|run| volumes_of(run.clone(), world)).take(limit).collect();
        volumes.sort_unstable();
        volumes.dedup();
        let mut spheres = Vec::new();
        let mut lozenges = Vec::new();
        for BoundingVolume { copy, shape } in volumes {
            let body = world.body_of(copy);
            match shape {
                BoundingShape::Chunk(chunk) => {
                    let sphere = body.chunk_sphere(chunk);
                    spheres.push(Sphere { centre: world.to_file_space(copy, sphere.centre), ..sphere });
                }
                BoundingShape::Lozenge(bundle) => {
                    let lozenge = body.bundles[bundle].lozenge();
                    lozenges.push(Lozenge { ends: lozenge.ends.map(|end| world.to_file_space(copy, end)), ..lozenge });
                }
            }
        }
        (spheres, lozenges)
    }
}

/// A chunk or a lozenge of one copy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BoundingVolume {
    copy: usize,
    pub shape: BoundingShape,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum BoundingShape {
    /// The index of a chunk in its body.
    Chunk(usize),
    /// The index of a bundle of sticks in its body.
    Lozenge(usize),
}

/// The ids from one on that lie in its bounding volume.
pub(super) struct VolumeRun {
    pub volume: BoundingVolume,
    pub len: u32,
    pub are_atoms: bool,
    pub are_triangles: bool,
}

impl VolumeRun {
    /// An LOD proxy counts as the first chunk under it.
    #[inline]
    pub fn from(id: u32, world: &World) -> Self {
        let (copy, primitive) = world.decode(id);
        let body = world.body_of(copy);
        let (shape, len) = match primitive {
            Primitive::Sphere(index) => {
                let left = (CHUNK - index % CHUNK).min(body.sphere_count() - index);
                (BoundingShape::Chunk(index / CHUNK), left as u32)
            }
            Primitive::LodProxy { level, index } => (BoundingShape::Chunk(index * fan_out(level) / CHUNK), 1),
            Primitive::Stick(index) | Primitive::Triangle(index) => match body.chunk_and_bundle_of(index) {
                (_, Some(bundle)) => (BoundingShape::Lozenge(bundle), body.bundles[bundle].sticks.end - index),
                (chunk, None) => {
                    let inner_end = body.chunks[chunk].first_indexed + body.chunks[chunk].inner_indexed;
                    (BoundingShape::Chunk(chunk), inner_end - index)
                }
            },
        };
        Self {
            volume: BoundingVolume { copy, shape },
            len,
            are_atoms: matches!(primitive, Primitive::Sphere(_)) && !body.is_lines,
            are_triangles: matches!(primitive, Primitive::Triangle(_)),
        }
    }
}

/// The bounding volumes that a run of ids passes through. One may come more than once.
fn volumes_of(mut ids: Range<u32>, world: &World) -> impl Iterator<Item = BoundingVolume> {
    std::iter::from_fn(move || {
        let run = (!ids.is_empty()).then(|| VolumeRun::from(ids.start, world))?;
        ids.start += run.len;
        Some(run.volume)
    })
}

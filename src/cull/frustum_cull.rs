//! Frustum culling: chunk spheres and bond lozenges against the six planes and the two clip planes, down the BVH.

use std::ops::Range;

use fearless_simd::{Simd, dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::{Affine3A, DVec3, Vec4};

use super::bvh::{BvhLevel, CHUNK_LEVEL, LANES, each_lane};
use super::view_projection::PLANES;
use super::world::ids::{BodySlots, ChunkIds};
use super::{Counts, DrawList, ViewProjection, World};
use crate::geometry::{Lozenge, Plane, Sphere};

/// [`FrustumCull::approximate`] stops one BVH level higher each time that a world is this many times as large …
const GROWTH_PER_SKIPPED_LEVEL: u64 = 16;
/// … as one of so many primitives.
const PRIMITIVES_AT_FULL_DEPTH: u64 = 1 << 20;

/// What lies in a frustum.
#[derive(Debug, Clone, Default)]
pub struct FrustumCull {
    /// The primitives of the chunks and lozenges that were kept.
    pub list: DrawList,
    pub(super) kept: Counts<u64>,
}

impl FrustumCull {
    /// Keeps everything.
    pub fn everything(world: &World) -> Self {
        let mut result = Self::default();
        result.keep_copies(world, 0..world.copies.len());
        result
    }

    /// Keeps what may be in the frustum.
    pub fn new(world: &World, view_projection: &ViewProjection) -> Self {
        Self::down_to(world, view_projection, CHUNK_LEVEL)
    }

    /// The same, but in a vast world it keeps a little more, in far less time.
    pub fn approximate(world: &World, view_projection: &ViewProjection) -> Self {
        let skipped = (world.primitive_count() / PRIMITIVES_AT_FULL_DEPTH).max(1).ilog(GROWTH_PER_SKIPPED_LEVEL);
        Self::down_to(world, view_projection, CHUNK_LEVEL + skipped as usize)
    }

    fn down_to(world: &World, view_projection: &ViewProjection, lowest_level: usize) -> Self {
        let diameter = 2.0 * world.bounds().radius as f32;
        let error = view_projection.rounding_error(world, diameter);
        let mut traversal = FrustumTraversal {
            world,
            planes: view_projection.planes(),
            lowest_level,
            margin: 2.0 * (error.constant + error.per_depth * (view_projection.modelview.w_axis.length() + diameter)),
            result: Self::default(),
            indexed: DrawList::default(),
        };
        let planes = traversal.local_planes(&Affine3A::IDENTITY, 1.0);
        dispatch!(crate::simd::level(), simd => traversal.copies(simd, &planes, world.levels.len() - 1, 0));
        traversal.result
    }

    fn keep_copies(&mut self, world: &World, copies: Range<usize>) {
        self.count(world.counts_of(&copies));
        for copy in copies {
            let ChunkIds { spheres, indexed } = world.ids_of(copy, &(0..world.body_of(copy).chunk_count()));
            self.list.push(spheres);
            self.list.push(indexed);
        }
    }

    fn count(&mut self, counts: Counts<u64>) {
        self.kept = self.kept + counts;
    }
}

/// The planes in the space of one copy. Distances are still the world's.
struct LocalPlanes {
    coefficients: [Vec4; PLANES],
    max_scale: f32,
}

/// Where the spheres of a packet lie, with a bit for each lane.
struct Containment {
    not_outside: u32,
    wholly_inside: u32,
}

impl LocalPlanes {
    #[inline(always)]
    fn classify<S: Simd>(&self, simd: S, level: &BvhLevel, packet: usize) -> Containment {
        let spheres = &level.packets[packet];
        let x = f32x8::load_array(simd, spheres.x);
        let y = f32x8::load_array(simd, spheres.y);
        let z = f32x8::load_array(simd, spheres.z);
        let radius = f32x8::load_array(simd, spheres.radius) * self.max_scale;
        let mut distance = f32x8::splat(simd, f32::INFINITY);
        for plane in self.coefficients {
            distance = distance.min(x.mul_add(plane.x, y.mul_add(plane.y, z.mul_add(plane.z, plane.w))));
        }
        Containment {
            not_outside: level.lanes(packet) & !distance.simd_lt(-radius).to_bitmask() as u32,
            wholly_inside: distance.simd_ge(radius).to_bitmask() as u32,
        }
    }
}

struct FrustumTraversal<'a> {
    world: &'a World,
    planes: [Plane; PLANES],
    lowest_level: usize,
    /// How far the planes are moved outwards, to allow for rounding.
    margin: f32,
    result: FrustumCull,
    /// The sticks or triangles of the current copy, whose ids come after all of its spheres'.
    indexed: DrawList,
}

impl FrustumTraversal<'_> {
    fn local_planes(&self, operator: &Affine3A, max_scale: f32) -> LocalPlanes {
        let operator = operator.as_daffine3();
        let coefficients = self.planes.map(|plane| {
            let offset = plane.signed_distance(operator.translation) + f64::from(self.margin);
            (operator.matrix3.transpose() * plane.normal).extend(offset).as_vec4()
        });
        LocalPlanes { coefficients, max_scale }
    }

    /// Traverses the top-level BVH, whose leaves are copies.
    #[simd]
    fn copies<S: Simd>(&mut self, simd: S, planes: &LocalPlanes, level: usize, packet: usize) {
        let world = self.world;
        let Containment { not_outside, wholly_inside } = planes.classify(simd, &world.levels[level], packet);
        for lane in each_lane(not_outside) {
            let index = packet * LANES + lane;
            if wholly_inside & 1 << lane != 0 {
                self.result.keep_copies(world, world.levels[0].descendants(level, index));
            } else if level > 0 {
                self.copies(simd, planes, level - 1, index);
            } else {
                let planes = self.local_planes(&world.copies[index].operator, world.copies[index].max_scale);
                self.chunks(simd, &planes, index, world.body_of(index).levels.len() - 1, 0);
                self.result.list.append(&mut self.indexed);
            }
        }
    }

    /// Traverses the BVH of one copy.
    #[simd]
    fn chunks<S: Simd>(&mut self, simd: S, planes: &LocalPlanes, copy: usize, level: usize, packet: usize) {
        let body = self.world.body_of(copy);
        let Containment { not_outside, wholly_inside } = planes.classify(simd, &body.levels[level], packet);
        for lane in each_lane(not_outside) {
            let index = packet * LANES + lane;
            let crosses_plane = wholly_inside & 1 << lane == 0;
            if crosses_plane && level > self.lowest_level {
                self.chunks(simd, planes, copy, level - 1, index);
                continue;
            }
            let chunks = body.levels[CHUNK_LEVEL].descendants(level - CHUNK_LEVEL, index);
            if crosses_plane && self.lowest_level == CHUNK_LEVEL && !body.bundles_of(&chunks).is_empty() {
                self.chunk_with_bundles(copy, index);
                continue;
            }
            let ChunkIds { spheres, indexed } = self.world.ids_of(copy, &chunks);
            self.result.count(body.counts(&chunks));
            self.result.list.push(spheres);
            self.indexed.push(indexed);
        }
    }

    /// Near a plane, a chunk and each of its lozenges are kept or culled on their own.
    fn chunk_with_bundles(&mut self, copy: usize, chunk: usize) {
        let &mut Self { world, planes, margin, .. } = self;
        let chunks = chunk..chunk + 1;
        let instance = &world.copies[copy];
        let BodySlots { body, first_indexed_slot, .. } = world.slots_of(copy);
        let operator = instance.operator.as_daffine3();
        let is_kept = |ends: [DVec3; 2], radius: f64| {
            let ends = ends.map(|end| operator.transform_point3(end));
            let lozenge = Lozenge { ends, radius: radius * f64::from(instance.max_scale) + f64::from(margin) };
            !planes.iter().any(|plane| plane.culls_lozenge(lozenge))
        };

        let Sphere { centre, radius } = body.chunk_sphere(chunk);
        if is_kept([centre; 2], radius) {
            let ChunkIds { spheres, indexed } = world.ids_of(copy, &chunks);
            self.result.count(Counts { lozenges: 0, ..body.counts(&chunks) });
            self.result.list.push(spheres);
            self.indexed.push(indexed.start..indexed.start + body.chunks[chunk].inner_indexed);
        }
        for bundle in &body.bundles[body.bundles_of(&chunks)] {
            let Lozenge { ends, radius } = bundle.lozenge();
            if is_kept(ends, radius) {
                let first = world.id(copy, *first_indexed_slot);
                self.result.kept.lozenges += 1;
                self.indexed.push(first + bundle.sticks.start..first + bundle.sticks.end);
            }
        }
    }
}

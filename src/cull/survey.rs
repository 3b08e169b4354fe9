//! Frustum culling: chunk spheres and bond lozenges against the six planes and the cuts, down the hierarchy.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::{Affine3A, DVec3, Vec4};

use super::body::CHUNK_ROW;
use super::tree::{LANES, Row, each_lane};
use super::world::Resident;
use super::{DrawList, ViewProjection, World};
use crate::geometry::{Lozenge, Plane, Sphere};

/// What lies in a frustum.
#[derive(Debug, Clone, Default)]
pub struct Survey {
    /// The primitives of the chunks and lozenges that were kept.
    pub list: DrawList,
    /// How many chunks, lozenges, spheres and triangles were kept.
    pub(super) kept: [u64; 4],
}

impl Survey {
    /// Keeps everything.
    pub fn everything(world: &World) -> Self {
        let mut survey = Self::default();
        survey.keep_copies(world, 0..world.copies.len());
        survey
    }

    /// Keeps what may be in the lens's frustum.
    pub fn new(world: &World, lens: &ViewProjection) -> Self {
        Self::down_to(world, lens, CHUNK_ROW)
    }

    /// The same, but in a vast world it keeps a little more, in far less time.
    pub fn rough(world: &World, lens: &ViewProjection) -> Self {
        Self::down_to(world, lens, CHUNK_ROW + (world.primitive_count() >> 20).max(1).ilog(16) as usize)
    }

    fn down_to(world: &World, lens: &ViewProjection, lowest_row: usize) -> Self {
        let reach = 2.0 * world.bounds().radius as f32;
        let (fixed, slope) = lens.tolerance(world, reach);
        let slack = 2.0 * (fixed + slope * (lens.modelview.w_axis.length() + reach));
        let mut walk = Walk {
            world,
            planes: lens.planes(),
            lowest_row,
            slack,
            survey: Self::default(),
            ties: DrawList::default(),
        };
        let planes = walk.planes(&Affine3A::IDENTITY, 1.0);
        dispatch!(Level::new(), simd => walk.copies(simd, &planes, world.rows.len() - 1, 0));
        walk.survey
    }

    fn keep_copies(&mut self, world: &World, copies: Range<usize>) {
        for kind in 0..4 {
            self.kept[kind] += world.before[copies.end][kind] - world.before[copies.start][kind];
        }
        for copy in copies {
            let chunks = 0..world.resident_of(copy).body.chunk_count();
            world.ids_of(copy, &chunks).into_iter().for_each(|ids| self.list.push(ids));
        }
    }
}

/// The planes as they are met by the points of one copy. Distances are still the world's.
struct Planes {
    coefficients: [Vec4; 8],
    stretch: f32,
}

impl Planes {
    /// The lanes of a packet that are not outside, and those of them that are wholly inside.
    #[inline(always)]
    fn classify<S: Simd>(&self, simd: S, row: &Row, packet: usize) -> (u32, u32) {
        let spheres = &row.packets[packet];
        let (x, y, z) = (
            f32x8::load_array(simd, spheres.x),
            f32x8::load_array(simd, spheres.y),
            f32x8::load_array(simd, spheres.z),
        );
        let radius = f32x8::load_array(simd, spheres.radius) * self.stretch;
        let mut least = f32x8::splat(simd, f32::INFINITY);
        for plane in self.coefficients {
            least = least.min(x.mul_add(plane.x, y.mul_add(plane.y, z.mul_add(plane.z, plane.w))));
        }
        (row.lanes(packet) & !least.simd_lt(-radius).to_bitmask() as u32, least.simd_ge(radius).to_bitmask() as u32)
    }
}

struct Walk<'a> {
    world: &'a World,
    planes: [Plane; 8],
    lowest_row: usize,
    /// How far the planes are moved outwards, to allow for rounding.
    slack: f32,
    survey: Survey,
    /// The ties of the copy in hand, whose ids come after all of its spheres'.
    ties: DrawList,
}

impl Walk<'_> {
    fn planes(&self, operator: &Affine3A, stretch: f32) -> Planes {
        let operator = operator.as_daffine3();
        let coefficients = self.planes.map(|plane| {
            let offset = plane.signed_distance(operator.translation) + f64::from(self.slack);
            (operator.matrix3.transpose() * plane.normal).extend(offset).as_vec4()
        });
        Planes { coefficients, stretch }
    }

    #[simd]
    fn copies<S: Simd>(&mut self, simd: S, planes: &Planes, row: usize, packet: usize) {
        let world = self.world;
        let (kept, inside) = planes.classify(simd, &world.rows[row], packet);
        for lane in each_lane(kept) {
            let index = packet * LANES + lane;
            if inside & 1 << lane != 0 {
                self.survey.keep_copies(world, world.rows[0].beneath(row, index));
            } else if row > 0 {
                self.copies(simd, planes, row - 1, index);
            } else {
                let planes = self.planes(&world.copies[index].operator, world.copies[index].stretch);
                self.chunks(simd, &planes, index, world.resident_of(index).body.rows.len() - 1, 0);
                self.survey.list.append(&mut self.ties);
            }
        }
    }

    #[simd]
    fn chunks<S: Simd>(&mut self, simd: S, planes: &Planes, copy: usize, row: usize, packet: usize) {
        let body = &self.world.resident_of(copy).body;
        let (kept, inside) = planes.classify(simd, &body.rows[row], packet);
        for lane in each_lane(kept) {
            let index = packet * LANES + lane;
            if row > self.lowest_row && inside & 1 << lane == 0 {
                self.chunks(simd, planes, copy, row - 1, index);
                continue;
            }
            let chunks = body.rows[CHUNK_ROW].beneath(row - CHUNK_ROW, index);
            if inside & 1 << lane == 0 && self.lowest_row == CHUNK_ROW && !body.links_of(&chunks).is_empty() {
                self.linked_chunk(copy, index);
                continue;
            }
            let [spheres, ties] = self.world.ids_of(copy, &chunks);
            self.count(body.tally(&chunks));
            self.survey.list.push(spheres);
            self.ties.push(ties);
        }
    }

    /// Near a plane, a chunk and each of its lozenges are kept or culled on their own.
    fn linked_chunk(&mut self, copy: usize, chunk: usize) {
        let (world, planes, chunks) = (self.world, self.planes, chunk..chunk + 1);
        let (instance, Resident { body, tie_slot, .. }) = (&world.copies[copy], world.resident_of(copy));
        let (operator, slack) = (instance.operator.as_daffine3(), f64::from(self.slack));
        let kept = |ends: [DVec3; 2], radius: f64| {
            let ends = ends.map(|end| operator.transform_point3(end));
            let lozenge = Lozenge { ends, radius: radius * f64::from(instance.stretch) + slack };
            !planes.iter().any(|plane| plane.culls_lozenge(lozenge))
        };

        let Sphere { centre, radius } = body.chunk_sphere(chunk);
        if kept([centre; 2], radius) {
            let [spheres, ties] = world.ids_of(copy, &chunks);
            self.count([1, 0, body.tally(&chunks)[2], 0]);
            self.survey.list.push(spheres);
            self.ties.push(ties.start..ties.start + body.chunks[chunk].inner_ties);
        }
        for link in &body.links[body.links_of(&chunks)] {
            if kept(link.lozenge.ends, link.lozenge.radius) {
                let first = world.id(copy, *tie_slot);
                self.count([0, 1, 0, 0]);
                self.ties.push(first + link.sticks.start..first + link.sticks.end);
            }
        }
    }

    fn count(&mut self, counts: [u64; 4]) {
        self.survey.kept.iter_mut().zip(counts).for_each(|(kept, count)| *kept += count);
    }
}

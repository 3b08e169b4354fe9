//! Carries the primitives of one chunk into eye space, and hands them to the tile in batches.

use std::ops::Range;

use fearless_simd::{Simd, f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::Detail;
use super::batch::{BATCH, Batch};
use super::blocks::{PixelBounds, WIDTH};
use super::project::{EyeSpheres, EyeTransform, TileProjection};
use super::spheres::SphereBatch;
use super::sticks::StickBatch;
use super::tile::{Aligned, Tile};
use super::triangles::{EyeTriangles, TriangleBatch};
use crate::cull::body::LOD_RADIUS_SCALE;
use crate::cull::bvh::{CHUNK_LEVEL, LANES, each_lane};
use crate::cull::world::ids::ChunkIds;
use crate::cull::{Body, DrawList, PixelRect, ViewProjection, World};

/// About the radius of a group of eight atoms, in lengths of a stick.
const GROUP_RADIUS_IN_STICKS: f32 = 1.5;

/// The spheres of a chunk are drawn front to back if their radius may be over so many pixels.
const SORTED_RADIUS: f32 = 6.0;

/// One copy of a body, with its transform to eye space.
#[derive(Clone, Copy)]
pub struct EyeCopy<'a> {
    pub index: usize,
    pub body: &'a Body,
    pub transform: EyeTransform,
}

impl<'a> EyeCopy<'a> {
    pub fn new(world: &'a World, view_projection: &ViewProjection, index: usize) -> Self {
        let instance = &world.copies[index];
        let transform = EyeTransform::new(world, view_projection, instance.operator.as_daffine3(), instance.max_scale);
        Self { index, body: world.body_of(index), transform }
    }
}

pub struct ChunkRasteriser<'a> {
    pub tile: Box<Tile>,
    pub projection: TileProjection,
    world: &'a World,
    detail: Detail,
    only: Option<&'a DrawList>,
    batch: Batch,
    spheres: SphereBatch,
    sticks: StickBatch,
    triangles: TriangleBatch,
    triangle_ids: [u32; BATCH],
    /// The x, y and z of each corner of a batch of triangles.
    corners: Aligned<[[[f32; BATCH]; 3]; 3]>,
}

impl<'a> ChunkRasteriser<'a> {
    pub fn new(world: &'a World, detail: Detail, only: Option<&'a DrawList>) -> Box<Self> {
        Box::new(Self {
            tile: Tile::new(detail),
            projection: TileProjection::default(),
            world,
            detail,
            only,
            batch: Batch::default(),
            spheres: SphereBatch::default(),
            sticks: StickBatch::default(),
            triangles: TriangleBatch::default(),
            triangle_ids: [0; BATCH],
            corners: Aligned([[[0.0; BATCH]; 3]; 3]),
        })
    }

    /// Begins a tile.
    #[inline(always)]
    pub fn clear(&mut self, view_projection: &ViewProjection, rect: PixelRect) {
        self.projection = TileProjection::new(view_projection, rect);
        self.tile.clear(view_projection, rect);
    }

    /// Draws those `lanes` of a packet of nodes that are small enough as LOD proxies, and gives a bit for each.
    #[inline(always)]
    pub fn draw_lod_proxies<S: Simd>(
        &mut self,
        simd: S,
        copy: &EyeCopy,
        level: usize,
        packet: usize,
        nodes: &EyeSpheres<S>,
        lanes: u32,
    ) -> u32 {
        let Detail::Coarse { lod_radius } = self.detail else { return 0 };
        let small = lanes & self.projection.smaller_than(nodes, lod_radius);
        if small != 0 {
            let first_slot = self.world.slots_of(copy.index).first_sphere_slots[level];
            let first_id = self.world.id(copy.index, first_slot) + (packet * LANES) as u32;
            self.add_spheres(simd, 0, &EyeSpheres { radius: nodes.radius * LOD_RADIUS_SCALE, ..*nodes }, small);
            self.batch.draw(simd, &self.spheres, consecutive(first_id), false, &self.projection, &mut self.tile);
        }
        small
    }

    /// Draws a chunk, no part of which is in front of the depth `nearest`.
    #[simd]
    pub fn draw<S: Simd>(&mut self, simd: S, copy: &EyeCopy, chunk: usize, nearest: f32) {
        let body = copy.body;
        let ChunkIds { spheres, mut indexed } = self.world.ids_of(copy.index, &(chunk..chunk + 1));
        if body.is_mesh() {
            return self.draw_mesh(simd, copy, chunk, indexed.start - body.chunks[chunk].first_indexed);
        }
        let pixel_height = self.projection.pixel_height(nearest);
        self.draw_spheres(simd, copy, chunk, spheres, body.max_radius > SORTED_RADIUS * pixel_height);
        // Where groups of atoms are drawn as LOD proxies, their sticks would only speckle them.
        if matches!(self.detail, Detail::Coarse { lod_radius }
            if GROUP_RADIUS_IN_STICKS * body.max_primitive_size < lod_radius * pixel_height)
        {
            return;
        }
        let mut start = body.chunks[chunk].first_indexed as usize;
        while !indexed.is_empty() {
            let end = indexed.start + indexed.len().min(BATCH) as u32;
            self.draw_sticks(simd, copy, start, indexed.start..end);
            indexed.start = end;
            start += BATCH;
        }
    }

    #[inline(always)]
    fn draw_spheres<S: Simd>(&mut self, simd: S, copy: &EyeCopy, chunk: usize, ids: Range<u32>, front_to_back: bool) {
        let EyeCopy { body, transform, .. } = copy;
        let mut proxies = 0;
        if self.detail != Detail::Exact {
            let level = CHUNK_LEVEL - 1;
            let groups = transform.apply_to_packets(simd, [&body.levels[level].packets[chunk]; 2], transform.max_scale);
            proxies = self.draw_lod_proxies(simd, copy, level, chunk, &groups, body.levels[level].lanes(chunk));
        }
        let last_packet = chunk * LANES + (ids.len() - 1) / LANES;
        for first in (0..ids.len()).step_by(WIDTH) {
            let group = first / LANES;
            let replaced = |group: usize| (proxies >> group & 1) * ((1 << LANES) - 1);
            let lanes = self.listed(&ids, first) & !(replaced(group) | replaced(group + 1) << LANES);
            if lanes != 0 {
                let packet = chunk * LANES + group;
                let packets = [&body.leaf_packet(packet), &body.leaf_packet(last_packet.min(packet + 1))];
                self.add_spheres(simd, first, &transform.apply_to_packets(simd, packets, 1.0), lanes);
            }
        }
        self.batch.draw(simd, &self.spheres, consecutive(ids.start), front_to_back, &self.projection, &mut self.tile);
    }

    #[inline(always)]
    fn add_spheres<S: Simd>(&mut self, simd: S, first: usize, spheres: &EyeSpheres<S>, lanes: u32) {
        self.batch.add(simd, first, &self.projection.screen_bounds([spheres], lanes));
        self.spheres.set(first, spheres);
    }

    /// The first has the index `start` in its body.
    #[simd]
    fn draw_sticks<S: Simd>(&mut self, simd: S, copy: &EyeCopy, start: usize, ids: Range<u32>) {
        let last_packet = (ids.len() - 1) / LANES * LANES;
        for first in (0..ids.len()).step_by(WIDTH) {
            let [low_a, low_b] = copy.body.stick_packets(start + first);
            let [high_a, high_b] = copy.body.stick_packets(start + last_packet.min(first + LANES));
            let a = copy.transform.apply_to_packets(simd, [&low_a, &high_a], 1.0);
            let b = copy.transform.apply_to_packets(simd, [&low_b, &high_b], 1.0);
            self.batch.add(simd, first, &self.projection.screen_bounds([&a, &b], self.listed(&ids, first)));
            self.sticks.set(first, &self.projection, [&a, &b]);
        }
        self.batch.draw(simd, &self.sticks, consecutive(ids.start), false, &self.projection, &mut self.tile);
    }

    /// Gathers the triangles of those groups of a chunk that are not occluded. The body's first has the id `first_id`.
    #[simd]
    fn draw_mesh<S: Simd>(&mut self, simd: S, copy: &EyeCopy, chunk: usize, first_id: u32) {
        let EyeCopy { body, transform, .. } = copy;
        let level = CHUNK_LEVEL - 1;
        let groups = transform.apply_to_packets(simd, [&body.levels[level].packets[chunk]; 2], transform.max_scale);
        let bounds = self.projection.screen_bounds([&groups], body.levels[level].lanes(chunk));
        let proxies = self.draw_lod_proxies(simd, copy, level, chunk, &groups, bounds.lanes);
        let vertices = &body.levels[0].packets[..];
        let mut count = 0;
        for lane in each_lane(bounds.lanes & !proxies) {
            if !self.tile.may_be_visible(simd, PixelBounds(bounds.pixels[lane]), bounds.nearest[lane]) {
                continue;
            }
            let group = chunk * LANES + lane;
            let first = body.first_triangles[group];
            let triangles = &body.triangles[first as usize..body.first_triangles[group + 1] as usize];
            for (triangle, id) in triangles.iter().zip(first_id + first..) {
                if count >= BATCH {
                    self.draw_triangles(simd, transform, std::mem::take(&mut count));
                }
                for ([x, y, z], &vertex) in self.corners.iter_mut().zip(triangle) {
                    let packet = &vertices[vertex as usize / LANES];
                    let lane = vertex as usize % LANES;
                    [x[count], y[count], z[count]] = [packet.x[lane], packet.y[lane], packet.z[lane]];
                }
                self.triangle_ids[count] = id;
                count += usize::from(self.only.is_none_or(|only| listed_ids(only, id, 1) != 0));
            }
        }
        self.draw_triangles(simd, transform, count);
    }

    /// Draws the first `count` triangles that have been gathered.
    #[simd]
    fn draw_triangles<S: Simd>(&mut self, simd: S, transform: &EyeTransform, count: usize) {
        let projection = self.projection.for_triangles();
        let no_radius = f32x16::splat(simd, 0.0);
        for first in (0..count).step_by(WIDTH) {
            let load = |column: &[f32; BATCH]| f32x16::load_array(simd, column.as_chunks().0[first % BATCH / WIDTH]);
            let [[ax, ay, az], [bx, by, bz], [cx, cy, cz]] = &*self.corners;
            let a = transform.apply([load(ax), load(ay), load(az)], no_radius);
            let mut b = transform.apply([load(bx), load(by), load(bz)], no_radius);
            let mut c = transform.apply([load(cx), load(cy), load(cz)], no_radius);
            if transform.mirrors {
                std::mem::swap(&mut b, &mut c);
            }
            let triangles = EyeTriangles::new(&projection, [&a, &b, &c]);
            let bounds =
                projection.screen_bounds([&a, &b, &c], ((1 << (count - first).min(WIDTH)) - 1) & triangles.lanes);
            if bounds.lanes != 0 {
                self.batch.add(simd, first, &bounds);
                self.triangles.set(first, &projection, &triangles);
            }
        }
        self.batch.draw(simd, &self.triangles, |index| self.triangle_ids[index], false, &projection, &mut self.tile);
    }

    /// A bit for each of sixteen `ids`, after the first `skipped`, that may be drawn.
    #[inline(always)]
    fn listed(&self, ids: &Range<u32>, skipped: usize) -> u32 {
        let count = (ids.len() - skipped).min(WIDTH) as u32;
        match self.only {
            None => (1 << count) - 1,
            Some(only) => listed_ids(only, ids.start + skipped as u32, count),
        }
    }
}

/// The ids of a batch, by their place in it.
#[inline(always)]
fn consecutive(first: u32) -> impl Fn(usize) -> u32 {
    move |index| first + index as u32
}

#[cold]
fn listed_ids(only: &DrawList, first: u32, count: u32) -> u32 {
    (0..count).filter(|lane| only.intersects(&(first + lane..first + lane + 1))).map(|lane| 1 << lane).sum()
}

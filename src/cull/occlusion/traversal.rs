//! Traverses the BVH for one tile, front to back, and skips each node that is already occluded.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use fearless_simd::{Simd, dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::DAffine3;

use super::Detail;
use super::intersect::{EyeSphere, EyeStick, EyeTriangles, cast_rays};
use super::project::{EyeSpheres, EyeTransform, ScreenBounds, TileProjection};
use super::tile::{PixelBounds, Tile};
use crate::cull::body::{CHUNK_LEVEL, LOD_RADIUS_SCALE};
use crate::cull::bvh::{BvhLevel, LANES, each_lane};
use crate::cull::ids::ChunkIds;
use crate::cull::{Body, DrawList, PixelRect, ViewProjection, World};

/// About the radius of a group of eight atoms, in lengths of a stick.
const GROUP_RADIUS_IN_STICKS: f32 = 1.5;

/// A BVH node that waits to be visited.
#[derive(Clone, Copy)]
struct QueuedNode {
    nearest: f32,
    pixels: PixelBounds,
    /// Its index in `TileTraversal::bvhs`.
    bvh: u32,
    level: u32,
    index: u32,
}

/// A BVH with its transform to eye space: the top-level one, or that of one copy.
#[derive(Clone, Copy)]
struct EyeBvh<'a> {
    transform: EyeTransform,
    levels: &'a [BvhLevel],
    copy: Option<usize>,
}

pub struct TileTraversal<'a> {
    world: &'a World,
    view_projection: &'a ViewProjection,
    detail: Detail,
    only: Option<&'a DrawList>,
    tile: Box<Tile>,
    projection: TileProjection,
    bvhs: Vec<EyeBvh<'a>>,
    nodes: Vec<QueuedNode>,
    /// A node's depth in the high half, and its index in `nodes` in the low half.
    queue: BinaryHeap<Reverse<u64>>,
}

impl<'a> TileTraversal<'a> {
    pub fn new(
        world: &'a World,
        view_projection: &'a ViewProjection,
        detail: Detail,
        only: Option<&'a DrawList>,
    ) -> Self {
        let transform = EyeTransform::new(world, view_projection, DAffine3::IDENTITY, 1.0);
        Self {
            world,
            view_projection,
            detail,
            only,
            tile: Tile::new(detail),
            projection: TileProjection::default(),
            bvhs: vec![EyeBvh { transform, levels: &world.levels, copy: None }],
            nodes: Vec::new(),
            queue: BinaryHeap::new(),
        }
    }

    /// Finds what is visible at the pixels in `rect`.
    pub fn render(&mut self, rect: PixelRect) -> &Tile {
        self.projection = TileProjection::new(self.view_projection, rect);
        self.bvhs.truncate(1);
        self.nodes.clear();
        dispatch!(fearless_simd::Level::new(), simd => self.run(simd, rect));
        &self.tile
    }

    #[simd]
    fn run<S: Simd>(&mut self, simd: S, rect: PixelRect) {
        self.tile.clear(self.view_projection, rect);
        self.enqueue(simd, 0, self.world.levels.len() - 1, 0);
        while let Some(Reverse(key)) = self.queue.pop() {
            let QueuedNode { nearest, pixels, bvh, level, index } = self.nodes[key as u32 as usize];
            if !self.tile.may_be_visible(simd, pixels, nearest) {
                continue;
            }
            match (self.bvhs[bvh as usize].copy, level as usize, index as usize) {
                (None, 0, copy) => {
                    let instance = &self.world.copies[copy];
                    let operator = instance.operator.as_daffine3();
                    let transform = EyeTransform::new(self.world, self.view_projection, operator, instance.max_scale);
                    let levels = &self.world.body_of(copy).levels;
                    self.bvhs.push(EyeBvh { transform, levels, copy: Some(copy) });
                    self.enqueue(simd, self.bvhs.len() - 1, levels.len() - 1, 0);
                }
                (Some(copy), CHUNK_LEVEL, chunk) => self.chunk(simd, self.bvhs[bvh as usize], copy, chunk, nearest),
                (_, level, index) => self.enqueue(simd, bvh as usize, level - 1, index),
            }
        }
        self.tile.resolve(simd);
    }

    #[simd]
    fn enqueue<S: Simd>(&mut self, simd: S, bvh: usize, level: usize, packet: usize) {
        let bounds = self.children(simd, &{ self.bvhs[bvh] }, level, packet);
        for lane in each_lane(bounds.lanes) {
            let nearest = bounds.nearest[lane];
            self.queue.push(Reverse(u64::from(nearest.max(0.0).to_bits()) << 32 | self.nodes.len() as u64));
            self.nodes.push(QueuedNode {
                nearest,
                pixels: bounds.pixels(lane),
                bvh: bvh as u32,
                level: level as u32,
                index: (packet * LANES + lane) as u32,
            });
        }
    }

    /// The nodes of a packet that are worth a visit. Those that are small enough are drawn at once, as LOD proxies.
    #[inline(always)]
    fn children<S: Simd>(&mut self, simd: S, bvh: &EyeBvh, level: usize, packet: usize) -> ScreenBounds<S> {
        let nodes = bvh.transform.apply_to_packet(simd, &bvh.levels[level].packets[packet], bvh.transform.max_scale);
        let mut bounds = self.projection.screen_bounds([&nodes], bvh.levels[level].lanes(packet));
        let Some(copy) = bvh.copy else { return bounds };
        if let Some(only) = self.only {
            bounds.lanes &= listed_nodes(self.world, only, copy, level, packet, bounds.lanes);
        }
        if let Detail::Coarse { lod_radius } = self.detail {
            let small = bounds.lanes & self.projection.smaller_than(&nodes, lod_radius);
            if small != 0 {
                let first_slot = self.world.slots_of(copy).first_sphere_slots[level];
                let first_id = self.world.id(copy, first_slot) + (packet * LANES) as u32;
                self.spheres(simd, &EyeSpheres { radius: nodes.radius * LOD_RADIUS_SCALE, ..nodes }, small, first_id);
                bounds.lanes &= !small;
            }
        }
        bounds
    }

    #[simd]
    fn chunk<S: Simd>(&mut self, simd: S, bvh: EyeBvh<'a>, copy: usize, chunk: usize, nearest: f32) {
        let body = self.world.body_of(copy);
        let ChunkIds { spheres, indexed } = self.world.ids_of(copy, &(chunk..chunk + 1));
        let first_indexed = body.chunks[chunk].first_indexed as usize;
        if body.is_mesh() {
            return self.triangles(simd, &bvh.transform, body, indexed, first_indexed);
        }
        let mut groups = self.children(simd, &bvh, CHUNK_LEVEL - 1, chunk);
        while let Some(lane) = groups.take_nearest() {
            if self.tile.may_be_visible(simd, groups.pixels(lane), groups.nearest[lane]) {
                let first_id = spheres.start + (lane * LANES) as u32;
                let group = bvh.transform.apply_to_packet(simd, &body.leaf_packet(chunk * LANES + lane), 1.0);
                self.spheres(simd, &group, self.listed(first_id..spheres.end), first_id);
            }
        }
        // Where groups of atoms are drawn as LOD proxies, their sticks would only speckle them.
        let group_radius = GROUP_RADIUS_IN_STICKS * body.max_primitive_size;
        let groups_are_lod = matches!(self.detail, Detail::Coarse { lod_radius }
            if group_radius < lod_radius * self.projection.pixel_height(nearest));
        if !indexed.is_empty() && !groups_are_lod {
            self.sticks(simd, &bvh.transform, body, indexed, first_indexed);
        }
    }

    #[simd]
    fn sticks<S: Simd>(&mut self, simd: S, transform: &EyeTransform, body: &Body, ids: Range<u32>, start: usize) {
        for (first_id, start) in ids.clone().zip(start..).step_by(LANES) {
            let [a, b] = body.stick_packets(start);
            let a = transform.apply_to_packet(simd, &a, 1.0);
            let b = transform.apply_to_packet(simd, &b, 1.0);
            let bounds = self.projection.screen_bounds([&a, &b], self.listed(first_id..ids.end));
            for lane in each_lane(self.tile.cull_small(simd, &bounds)) {
                let pixels = bounds.pixels(lane);
                let nearest = bounds.nearest[lane];
                if self.tile.may_be_visible(simd, pixels, nearest) {
                    let stick = EyeStick::new([&a, &b], lane);
                    cast_rays(simd, &mut self.tile, &self.projection, pixels, nearest, stick, first_id + lane as u32);
                }
            }
        }
    }

    #[simd]
    fn triangles<S: Simd>(&mut self, simd: S, transform: &EyeTransform, body: &Body, ids: Range<u32>, start: usize) {
        let projection = self.projection.for_triangles();
        let no_radius = f32x8::splat(simd, 0.0);
        for (first_id, run) in ids.clone().step_by(LANES).zip(body.triangles()[start..][..ids.len()].chunks(LANES)) {
            let mut columns = [[[0.0; LANES]; 3]; 3];
            for lane in 0..LANES {
                for ([x, y, z], vertex) in columns.iter_mut().zip(run[lane.min(run.len() - 1)]) {
                    [x[lane], y[lane], z[lane], _] = body.levels[0].get(vertex as usize).to_array();
                }
            }
            let [[ax, ay, az], [bx, by, bz], [cx, cy, cz]] = &columns;
            let a = transform.apply(simd, [ax, ay, az], no_radius);
            let b = transform.apply(simd, [bx, by, bz], no_radius);
            let c = transform.apply(simd, [cx, cy, cz], no_radius);
            let triangles = EyeTriangles::new(&projection, if transform.mirrors { [&a, &c, &b] } else { [&a, &b, &c] });
            let bounds = projection.screen_bounds([&a, &b, &c], self.listed(first_id..ids.end) & triangles.lanes);
            for lane in each_lane(self.tile.cull_small(simd, &bounds)) {
                let pixels = bounds.pixels(lane);
                let nearest = bounds.nearest[lane];
                if self.tile.may_be_visible(simd, pixels, nearest) {
                    let triangle = triangles.get(lane);
                    cast_rays(simd, &mut self.tile, &projection, pixels, nearest, triangle, first_id + lane as u32);
                }
            }
        }
    }

    #[inline(always)]
    fn spheres<S: Simd>(&mut self, simd: S, spheres: &EyeSpheres<S>, lanes: u32, first_id: u32) {
        let bounds = self.projection.screen_bounds([spheres], lanes);
        for lane in each_lane(self.tile.cull_small(simd, &bounds)) {
            let sphere = EyeSphere::new(spheres, lane);
            let id = first_id + lane as u32;
            cast_rays(simd, &mut self.tile, &self.projection, bounds.pixels(lane), bounds.nearest[lane], sphere, id);
        }
    }

    /// A bit for each of the first eight `ids` that may be drawn.
    #[inline(always)]
    fn listed(&self, ids: Range<u32>) -> u32 {
        let lanes = (1 << ids.len().min(LANES)) - 1;
        self.only.map_or(lanes, |only| {
            filter_lanes(lanes, |lane| only.intersects(&(ids.start + lane as u32..ids.start + lane as u32 + 1)))
        })
    }
}

/// Those `lanes` of a packet of nodes whose chunks hold something that is listed.
#[cold]
fn listed_nodes(world: &World, only: &DrawList, copy: usize, level: usize, packet: usize, lanes: u32) -> u32 {
    let all_chunks = &world.body_of(copy).levels[CHUNK_LEVEL];
    filter_lanes(lanes, |lane| {
        let height = level.checked_sub(CHUNK_LEVEL);
        let chunks = height.map_or(packet..packet + 1, |height| all_chunks.descendants(height, packet * LANES + lane));
        let ChunkIds { spheres, indexed } = world.ids_of(copy, &chunks);
        only.intersects(&spheres) || only.intersects(&indexed)
    })
}

#[cold]
fn filter_lanes(lanes: u32, test: impl Fn(usize) -> bool) -> u32 {
    each_lane(lanes).filter(|&lane| test(lane)).map(|lane| 1 << lane).sum()
}

//! Traverses the BVH for one tile, front to back, and skips each node that is already occluded.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use glam::DAffine3;

use super::blocks::PixelBounds;
use super::chunk::{ChunkRasteriser, EyeCopy};
use super::project::EyeTransform;
use super::{Detail, VisibilityBuffer};
use crate::cull::bvh::{CHUNK_LEVEL, LANES, each_lane};
use crate::cull::id_set::IdSetBuilder;
use crate::cull::world::ids::ChunkIds;
use crate::cull::{DrawList, PixelRect, ViewProjection, World};
use crate::simd::prefetch;

/// A BVH node that waits to be visited.
#[derive(Clone, Copy)]
struct QueuedNode {
    nearest: f32,
    pixels: PixelBounds,
    /// Its index in `TileTraversal::copies`, unless it is in the top-level BVH.
    copy: Option<u32>,
    level: u32,
    index: u32,
}

pub struct TileTraversal<'a> {
    world: &'a World,
    view_projection: &'a ViewProjection,
    only: Option<&'a DrawList>,
    rasteriser: Box<ChunkRasteriser<'a>>,
    /// From world space.
    transform: EyeTransform,
    /// Those that have been entered.
    copies: Vec<EyeCopy<'a>>,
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
        Self {
            world,
            view_projection,
            only,
            rasteriser: ChunkRasteriser::new(world, detail, only),
            transform: EyeTransform::new(world, view_projection, DAffine3::IDENTITY, 1.0),
            copies: Vec::new(),
            nodes: Vec::new(),
            queue: BinaryHeap::new(),
        }
    }

    /// Fills the `rows` of ids in `rect`. It adds to what is `visible`, and to what `buffer` leaves to GL.
    pub fn render(
        &mut self,
        rect: PixelRect,
        rows: &mut [&mut [u32]],
        visible: &mut IdSetBuilder,
        buffer: &mut VisibilityBuffer,
    ) {
        dispatch!(crate::simd::level(), simd => {
            self.rasteriser.clear(self.view_projection, rect);
            if let Some(depths) = &self.view_projection.peeled {
                self.rasteriser.tile.peel(depths, self.view_projection.size.x);
            }
            self.traverse(simd);
            self.rasteriser.tile.resolve(simd, visible, buffer);
            self.rasteriser.tile.copy_out(rows);
        });
    }

    /// Lowers each of the `rows` of depths in `rect` to that of any nearer surface.
    pub fn render_depths(&mut self, rect: PixelRect, rows: &mut [&mut [f32]]) {
        dispatch!(crate::simd::level(), simd => {
            self.rasteriser.clear(self.view_projection, rect);
            self.rasteriser.tile.load_depths(rows);
            self.traverse(simd);
            self.rasteriser.tile.copy_out_depths(rows);
        });
    }

    #[simd]
    fn traverse<S: Simd>(&mut self, simd: S) {
        self.copies.clear();
        self.nodes.clear();
        self.enqueue(simd, None, self.world.levels.len() - 1, 0);
        // A chunk is drawn once the next has been found, so that there is time to fetch it from memory.
        let mut waiting = None;
        loop {
            let next = self.next_chunk(simd);
            if let Some(QueuedNode { nearest, copy: Some(copy), index, .. }) = std::mem::replace(&mut waiting, next) {
                self.rasteriser.draw(simd, &self.copies[copy as usize], index as usize, nearest);
            }
            if waiting.is_none() {
                break;
            }
        }
    }

    /// The nearest chunk that is not occluded so far.
    #[inline(always)]
    fn next_chunk<S: Simd>(&mut self, simd: S) -> Option<QueuedNode> {
        loop {
            let Reverse(key) = self.queue.pop()?;
            let node @ QueuedNode { nearest, pixels, copy, level, index } = self.nodes[key as u32 as usize];
            if !self.rasteriser.tile.may_be_visible(simd, pixels, nearest) {
                continue;
            }
            match (copy, level as usize, index as usize) {
                (None, 0, index) => {
                    let copy = EyeCopy::new(self.world, self.view_projection, index);
                    self.copies.push(copy);
                    self.enqueue(simd, Some(self.copies.len() as u32 - 1), copy.body.levels.len() - 1, 0);
                }
                (Some(copy), CHUNK_LEVEL, chunk) => {
                    self.copies[copy as usize].body.prefetch(chunk);
                    return Some(node);
                }
                (_, level, index) => self.enqueue(simd, copy, level - 1, index),
            }
        }
    }

    /// Queues the nodes of a packet that are worth a visit.
    #[simd]
    fn enqueue<S: Simd>(&mut self, simd: S, copy: Option<u32>, level: usize, packet: usize) {
        let entered = copy.map(|copy| &self.copies[copy as usize]);
        let transform = entered.map_or(&self.transform, |copy| &copy.transform);
        let nodes = &entered.map_or(&self.world.levels, |copy| &copy.body.levels)[level];
        let spheres = transform.apply_to_packets(simd, [&nodes.packets[packet]; 2], transform.max_scale);
        let mut bounds = self.rasteriser.projection.screen_bounds([&spheres], nodes.lanes(packet));
        if let Some(copy) = entered {
            if level == CHUNK_LEVEL {
                prefetch(&copy.body.chunks[nodes.descendants(1, packet)]);
            } else {
                prefetch(&copy.body.levels[level - 1].packets[nodes.descendants(1, packet)]);
            }
            if let Some(only) = self.only {
                bounds.lanes &= listed_nodes(self.world, only, copy.index, level, packet, bounds.lanes);
            }
            bounds.lanes &= !self.rasteriser.draw_lod_proxies(simd, copy, level, packet, &spheres, bounds.lanes);
        }
        for lane in each_lane(bounds.lanes) {
            let nearest = bounds.nearest[lane];
            self.queue.push(Reverse(u64::from(nearest.max(0.0).to_bits()) << 32 | self.nodes.len() as u64));
            self.nodes.push(QueuedNode {
                nearest,
                pixels: PixelBounds(bounds.pixels[lane]),
                copy,
                level: level as u32,
                index: (packet * LANES + lane) as u32,
            });
        }
    }
}

/// Those `lanes` of a packet of nodes whose chunks hold something that is listed.
#[cold]
fn listed_nodes(world: &World, only: &DrawList, copy: usize, level: usize, packet: usize, lanes: u32) -> u32 {
    let all_chunks = &world.body_of(copy).levels[CHUNK_LEVEL];
    let is_listed = |&lane: &usize| {
        let chunks = all_chunks.descendants(level - CHUNK_LEVEL, packet * LANES + lane);
        let ChunkIds { spheres, indexed } = world.ids_of(copy, &chunks);
        only.intersects(&spheres) || only.intersects(&indexed)
    };
    each_lane(lanes).filter(is_listed).map(|lane| 1 << lane).sum()
}

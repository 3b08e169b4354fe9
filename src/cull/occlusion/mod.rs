//! Occlusion culling: a visibility buffer, ray-cast on all cores, a tile at a time.
//!
//! The CPU and GL round differently, so every primitive is tested twice, a little too large and a little too small.
//! A pixel where one primitive is nearest either way is settled here. Any other is *ambiguous*, and GL draws each of
//! its candidates there. The picture is therefore the one that GL would draw from everything.

mod batch;
mod blocks;
mod chunk;
mod project;
mod spheres;
mod sticks;
mod tile;
mod traversal;
mod triangles;

use std::sync::Arc;
use std::time::Instant;

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use parking_lot::Mutex;

use self::blocks::TILE;
use self::traversal::TileTraversal;
use super::id_set::IdSetBuilder;
use super::{DrawList, IdSet, PixelRect, ViewProjection, World, frame_pool};
use crate::progress::Stopped;
use crate::progress::memory::TryGrow;

/// How true to the scene the visibility buffer must be.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Detail {
    /// What GL would draw from everything.
    Exact,
    /// Ambiguous pixels go either way, and small BVH nodes are drawn as LOD proxies.
    Coarse {
        /// The radius in pixels under which a node is small.
        lod_radius: f32,
    },
}

/// One of the primitives that may be nearest at an ambiguous pixel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct PixelCandidate {
    /// The primitive.
    pub id: u32,
    /// Column and row.
    pub pixel: [u16; 2],
}

/// A tile with so many ambiguous pixels (from coincident atoms, say) that GL had better draw its candidates whole.
#[derive(Debug, Clone)]
pub struct FallbackTile {
    /// The tile.
    pub rect: PixelRect,
    /// All that may be visible in it.
    pub list: DrawList,
}

/// What occlusion culling found.
#[derive(Debug, Default)]
pub struct VisibilityBuffer {
    /// Whether LOD proxies were allowed.
    pub coarse: bool,
    /// The screen bounds of the world.
    pub rect: PixelRect,
    /// For each pixel of that, the id of the visible primitive; [`super::NO_PRIMITIVE`] if there is none, or if GL is
    /// to decide.
    pub ids: Vec<u32>,
    /// For any one pixel, in order of id.
    pub candidates: Vec<PixelCandidate>,
    /// The tiles that are left to GL.
    pub fallback_tiles: Vec<FallbackTile>,
    /// For each tile, a rectangle round the pixels that may show something.
    pub covered: Vec<PixelRect>,
    /// Everything that is visible, or may be: each id in `ids`, `candidates` and `fallback_tiles`.
    pub visible: IdSet,
}

impl VisibilityBuffer {
    /// Makes room for the ids of so many pixels, so that culling need not.
    pub fn reserve(&mut self, size: UVec2) -> Result<(), Stopped> {
        self.ids.make_exact_room((size.element_product() as usize).saturating_sub(self.ids.len()))
    }
}

/// Fills a visibility buffer, and can be paused between tiles.
pub struct OcclusionCull {
    view_projection: ViewProjection,
    detail: Detail,
    only: Option<Arc<DrawList>>,
    tiles_done: usize,
    buffer: VisibilityBuffer,
    /// What each thread has found visible.
    visible: Vec<IdSet>,
}

impl OcclusionCull {
    /// Begins to cull everything, or `only` what is listed. It reuses the memory of `buffer`.
    pub fn new(
        view_projection: &ViewProjection,
        detail: Detail,
        only: Option<Arc<DrawList>>,
        mut buffer: VisibilityBuffer,
    ) -> Self {
        buffer.rect = view_projection.screen_bounds;
        buffer.coarse = detail != Detail::Exact;
        buffer.ids.resize(buffer.rect.size().element_product() as usize, 0);
        buffer.candidates.clear();
        buffer.fallback_tiles.clear();
        buffer.covered.clear();
        Self { view_projection: view_projection.clone(), detail, only, tiles_done: 0, buffer, visible: Vec::new() }
    }

    /// Works until it is done, which it tells, or until a tile ends after the deadline.
    pub fn advance(&mut self, world: &World, deadline: Option<Instant>) -> bool {
        let rect = self.buffer.rect;
        let mut ids = std::mem::take(&mut self.buffer.ids);
        let tiles = Mutex::new(tiles(rect, &mut ids).skip(self.tiles_done));
        let work = || {
            let mut traversal = TileTraversal::new(world, &self.view_projection, self.detail, self.only.as_deref());
            let mut tiles_done = 0;
            let mut found = VisibilityBuffer::default();
            let mut visible = IdSetBuilder::default();
            while let Some((rect, mut rows)) = { tiles.lock().next() } {
                traversal.render(rect, &mut rows, &mut visible, &mut found);
                tiles_done += 1;
                if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                    break;
                }
            }
            (tiles_done, VisibilityBuffer { visible: visible.finish(), ..found })
        };
        let tile_count = ((rect.size() + TILE - 1) / TILE).element_product() as usize;
        for (tiles_done, found) in frame_pool::run_on_each_core(tile_count, work) {
            self.tiles_done += tiles_done;
            self.buffer.candidates.extend(found.candidates);
            self.buffer.fallback_tiles.extend(found.fallback_tiles);
            self.buffer.covered.extend(found.covered);
            self.visible.push(found.visible);
        }
        drop(tiles);
        self.buffer.ids = ids;
        self.tiles_done == tile_count
    }

    /// What was found.
    pub fn finish(self) -> VisibilityBuffer {
        VisibilityBuffer { visible: IdSet::union(self.visible.into_iter()), ..self.buffer }
    }
}

/// Lowers each of a grid's `depths`, bottom row first, to that of any nearer surface of `world`. It works on one core.
/// Nodes with a radius of under `lod_radius` pixels are drawn as LOD proxies.
pub fn cast_depths(world: &World, view_projection: &ViewProjection, lod_radius: f32, depths: &mut [f32]) {
    let mut traversal = TileTraversal::new(world, view_projection, Detail::Coarse { lod_radius }, None);
    for (rect, mut rows) in tiles(PixelRect::of(view_projection.size), depths) {
        traversal.render_depths(rect, &mut rows);
    }
}

/// The tiles of a rectangle, each with its own rows of the rectangle's pixels, so that no core waits for another.
fn tiles<T>(rect: PixelRect, pixels: &mut [T]) -> impl Iterator<Item = (PixelRect, Vec<&mut [T]>)> {
    let width = rect.size().x.max(1) as usize;
    let bands = pixels.chunks_mut(width * TILE.y as usize).zip((rect.low.y..).step_by(TILE.y as usize));
    bands.flat_map(move |(band, y)| {
        let mut rows: Vec<_> = band.chunks_mut(width).map(|row| row.chunks_mut(TILE.x as usize)).collect();
        (rect.low.x..rect.high.x).step_by(TILE.x as usize).map(move |x| {
            let low = UVec2::new(x, y);
            (PixelRect { low, high: (low + TILE).min(rect.high) }, rows.iter_mut().filter_map(Iterator::next).collect())
        })
    })
}

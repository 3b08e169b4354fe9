//! Walks the hierarchy for one tile, nearest node first, and leaves each node that is already hidden.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::DAffine3;

use super::hits::{Ball, Facets, Rod, cast};
use super::project::{Cover, Placed, Placement, Window};
use super::tile::{Patch, Tile};
use super::{Detail, Rect};
use crate::cull::body::{CHUNK_ROW, STAND_IN};
use crate::cull::tree::{LANES, Row, each_lane};
use crate::cull::{Body, DrawList, ViewProjection, World};

/// A node that waits for its turn.
#[derive(Clone, Copy)]
struct Node {
    nearest: f32,
    patch: Patch,
    /// Its place in `Walk::spaces`.
    space: u32,
    row: u32,
    index: u32,
}

/// A hierarchy as the eye sees it: the world's own, or that of one copy.
#[derive(Clone, Copy)]
struct Space<'a> {
    placement: Placement,
    rows: &'a [Row],
    copy: Option<usize>,
}

pub struct Walk<'a> {
    world: &'a World,
    lens: &'a ViewProjection,
    detail: Detail,
    only: Option<&'a DrawList>,
    tile: Box<Tile>,
    window: Window,
    spaces: Vec<Space<'a>>,
    nodes: Vec<Node>,
    /// A node's depth in the high half, and its place in `nodes` in the low half.
    queue: BinaryHeap<Reverse<u64>>,
}

impl<'a> Walk<'a> {
    pub fn new(world: &'a World, lens: &'a ViewProjection, detail: Detail, only: Option<&'a DrawList>) -> Self {
        let top =
            Space { placement: Placement::new(world, lens, DAffine3::IDENTITY, 1.0), rows: &world.rows, copy: None };
        let (tile, window) = (Tile::new(detail), Window::default());
        Self { world, lens, detail, only, tile, window, spaces: vec![top], nodes: Vec::new(), queue: BinaryHeap::new() }
    }

    /// Finds the owners of the pixels in `rect`.
    pub fn search(&mut self, rect: Rect) -> &Tile {
        self.window = Window::new(self.lens, rect);
        self.spaces.truncate(1);
        self.nodes.clear();
        dispatch!(Level::new(), simd => self.run(simd, rect));
        &self.tile
    }

    #[simd]
    fn run<S: Simd>(&mut self, simd: S, rect: Rect) {
        self.tile.clear(self.lens, rect);
        self.enqueue(simd, 0, self.world.rows.len() - 1, 0);
        while let Some(Reverse(key)) = self.queue.pop() {
            let Node { nearest, patch, space, row, index } = self.nodes[key as u32 as usize];
            if !self.tile.shows(simd, patch, nearest) {
                continue;
            }
            match (self.spaces[space as usize].copy, row as usize, index as usize) {
                (None, 0, copy) => {
                    let (instance, rows) = (&self.world.copies[copy], &self.world.resident_of(copy).body.rows);
                    let placement =
                        Placement::new(self.world, self.lens, instance.operator.as_daffine3(), instance.stretch);
                    self.spaces.push(Space { placement, rows, copy: Some(copy) });
                    self.enqueue(simd, self.spaces.len() - 1, rows.len() - 1, 0);
                }
                (Some(copy), CHUNK_ROW, chunk) => self.chunk(simd, self.spaces[space as usize], copy, chunk, nearest),
                (_, row, index) => self.enqueue(simd, space as usize, row - 1, index),
            }
        }
        self.tile.close(simd);
    }

    #[simd]
    fn enqueue<S: Simd>(&mut self, simd: S, space: usize, row: usize, packet: usize) {
        let cover = self.children(simd, &{ self.spaces[space] }, row, packet);
        for lane in each_lane(cover.lanes) {
            let (nearest, index) = (cover.nearest[lane], (packet * LANES + lane) as u32);
            self.queue.push(Reverse(u64::from(nearest.max(0.0).to_bits()) << 32 | self.nodes.len() as u64));
            self.nodes.push(Node { nearest, patch: cover.patch(lane), space: space as u32, row: row as u32, index });
        }
    }

    /// The nodes of a packet that are worth a visit. Those that are small enough to stand in are drawn at once.
    #[inline(always)]
    fn children<S: Simd>(&mut self, simd: S, space: &Space, row: usize, packet: usize) -> Cover<S> {
        let bounds = &space.rows[row].packets[packet];
        let placed = space.placement.place_packet(simd, bounds, space.placement.stretch);
        let mut cover = self.window.cover([&placed], space.rows[row].lanes(packet));
        let Some(copy) = space.copy else { return cover };
        if let Some(only) = self.only {
            cover.lanes &= listed_nodes(self.world, only, copy, row, packet, cover.lanes);
        }
        if let Detail::Coarse(pixels) = self.detail {
            let small = cover.lanes & self.window.smaller_than(&placed, pixels);
            if small != 0 {
                let first = self.world.id(copy, self.world.resident_of(copy).row_slots[row]) + (packet * LANES) as u32;
                self.spheres(simd, &Placed { radius: placed.radius * STAND_IN, ..placed }, small, first);
                cover.lanes &= !small;
            }
        }
        cover
    }

    #[simd]
    fn chunk<S: Simd>(&mut self, simd: S, space: Space<'a>, copy: usize, chunk: usize, nearest: f32) {
        let body = &self.world.resident_of(copy).body;
        let ([spheres, ties], first_tie) = (self.world.ids_of(copy, &(chunk..chunk + 1)), body.chunks[chunk].first_tie);
        if spheres.is_empty() {
            return self.triangles(simd, &space.placement, body, ties, first_tie as usize);
        }
        let mut groups = self.children(simd, &space, CHUNK_ROW - 1, chunk);
        while let Some(lane) = groups.take_nearest() {
            if self.tile.shows(simd, groups.patch(lane), groups.nearest[lane]) {
                let (packet, first) = (chunk * LANES + lane, spheres.start + (lane * LANES) as u32);
                let placed = space.placement.place_packet(simd, &space.rows[0].packets[packet], 1.0);
                self.spheres(simd, &placed, self.listed(first..spheres.end), first);
            }
        }
        // Where groups of atoms stand in, their sticks would only speckle them.
        let specks =
            matches!(self.detail, Detail::Coarse(pixels) if 1.5 * body.span < pixels * self.window.pixel(nearest));
        if !ties.is_empty() && !specks {
            self.sticks(simd, &space.placement, body, ties, first_tie as usize);
        }
    }

    #[simd]
    fn sticks<S: Simd>(&mut self, simd: S, placement: &Placement, body: &Body, ids: Range<u32>, start: usize) {
        let [ax, ay, az, bx, by, bz, radii] = &body.stick_columns;
        for (first, start) in ids.clone().zip(start..).step_by(LANES) {
            let run = start..start + LANES;
            let radius = f32x8::from_slice(simd, &radii[run.clone()]);
            let a = placement.place(simd, [&ax[run.clone()], &ay[run.clone()], &az[run.clone()]], radius);
            let b = placement.place(simd, [&bx[run.clone()], &by[run.clone()], &bz[run]], radius);
            let cover = self.window.cover([&a, &b], self.listed(first..ids.end));
            for lane in each_lane(self.tile.showing(simd, &cover)) {
                let (patch, nearest, id) = (cover.patch(lane), cover.nearest[lane], first + lane as u32);
                if self.tile.shows(simd, patch, nearest) {
                    cast(simd, &mut self.tile, &self.window, patch, nearest, Rod::new([&a, &b], lane), id);
                }
            }
        }
    }

    #[simd]
    fn triangles<S: Simd>(&mut self, simd: S, placement: &Placement, body: &Body, ids: Range<u32>, start: usize) {
        let (window, none) = (self.window.deep(), f32x8::splat(simd, 0.0));
        for (first, run) in ids.clone().step_by(LANES).zip(body.triangles()[start..][..ids.len()].chunks(LANES)) {
            let mut columns = [[[0.0; LANES]; 3]; 3];
            for lane in 0..LANES {
                for ([x, y, z], vertex) in columns.iter_mut().zip(run[lane.min(run.len() - 1)]) {
                    [x[lane], y[lane], z[lane], _] = body.rows[0].get(vertex as usize).to_array();
                }
            }
            let [[ax, ay, az], [bx, by, bz], [cx, cy, cz]] = &columns;
            let a = placement.place(simd, [ax, ay, az], none);
            let (b, c) = (placement.place(simd, [bx, by, bz], none), placement.place(simd, [cx, cy, cz], none));
            let facets = Facets::new(&window, if placement.mirrors { [&a, &c, &b] } else { [&a, &b, &c] });
            let cover = window.cover([&a, &b, &c], self.listed(first..ids.end) & facets.lanes);
            for lane in each_lane(self.tile.showing(simd, &cover)) {
                let (patch, nearest, id) = (cover.patch(lane), cover.nearest[lane], first + lane as u32);
                if self.tile.shows(simd, patch, nearest) {
                    cast(simd, &mut self.tile, &window, patch, nearest, facets.get(lane), id);
                }
            }
        }
    }

    #[inline(always)]
    fn spheres<S: Simd>(&mut self, simd: S, placed: &Placed<S>, lanes: u32, first: u32) {
        let cover = self.window.cover([placed], lanes);
        for lane in each_lane(self.tile.showing(simd, &cover)) {
            let (patch, nearest) = (cover.patch(lane), cover.nearest[lane]);
            cast(simd, &mut self.tile, &self.window, patch, nearest, Ball::new(placed, lane), first + lane as u32);
        }
    }

    /// A bit for each of the first eight `ids` that may be drawn.
    #[inline(always)]
    fn listed(&self, ids: Range<u32>) -> u32 {
        let lanes = (1 << ids.len().min(LANES)) - 1;
        self.only.map_or(lanes, |only| {
            keep(lanes, |lane| only.meets(&(ids.start + lane as u32..ids.start + lane as u32 + 1)))
        })
    }
}

/// Those `lanes` of a packet of nodes whose chunks hold something that is listed.
#[cold]
fn listed_nodes(world: &World, only: &DrawList, copy: usize, row: usize, packet: usize, lanes: u32) -> u32 {
    let chunks = &world.resident_of(copy).body.rows[CHUNK_ROW];
    keep(lanes, |lane| {
        let beneath =
            row.checked_sub(CHUNK_ROW).map_or(packet..packet + 1, |rise| chunks.beneath(rise, packet * LANES + lane));
        world.ids_of(copy, &beneath).iter().any(|ids| only.meets(ids))
    })
}

#[cold]
fn keep(lanes: u32, test: impl Fn(usize) -> bool) -> u32 {
    each_lane(lanes).filter(|&lane| test(lane)).map(|lane| 1 << lane).sum()
}

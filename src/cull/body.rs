//! One set of spheres and sticks, or one mesh, in chunks, which any number of copies share.
//!
//! A *tie* is a stick or a triangle. A mesh's vertices are spheres of no radius, which are not drawn.

use std::ops::Range;

use glam::{I8Vec3, Vec3, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::Spheres;
use super::order::file;
use super::tree::{LANES, Row, crown};
use crate::geometry::{Lozenge, Sphere};

/// The row of the hierarchy that holds the chunks. Row 0 holds the spheres, and row 1 their groups of eight.
pub(super) const CHUNK_ROW: usize = 2;

/// Spheres to a chunk.
pub const CHUNK: usize = LANES.pow(CHUNK_ROW as u32);

/// In a coarse frame a node may be drawn as one sphere, of this part of its bounding radius.
pub(super) const STAND_IN: f32 = 0.8;

/// A solid cylinder with flat ends.
#[derive(Debug, Clone, Copy)]
pub struct Stick {
    /// The centres of its ends, which must differ.
    pub ends: [Vec3; 2],
    /// Its radius.
    pub radius: f32,
    /// The spheres that it joins, by their place in the body.
    pub joins: [u32; 2],
}

impl Stick {
    /// The chunk that it is filed under, and the chunk that it leads to.
    fn chunks(&self) -> [usize; 2] {
        let [a, b] = self.joins.map(|sphere| sphere as usize / CHUNK);
        [a.min(b), a.max(b)]
    }

    fn end_spheres(&self) -> [Sphere; 2] {
        self.ends.map(|end| Sphere { centre: end.as_dvec3(), radius: self.radius.into() })
    }
}

/// The sticks between one pair of chunks.
#[derive(Debug)]
pub(super) struct Link {
    pub lozenge: Lozenge,
    pub sticks: Range<u32>,
}

/// A chunk's ties are those inside it, then those of each of its links to later chunks.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Chunk {
    /// Holds its spheres and inner ties. The radius in the hierarchy holds its links too.
    pub radius: f32,
    pub first_tie: u32,
    pub inner_ties: u32,
    pub first_link: u32,
}

/// Spheres and sticks under a hierarchy of bounding spheres.
#[derive(Debug, Default)]
pub struct Body {
    pub(super) rows: Vec<Row>,
    /// With one more at the end, which closes the last chunk's ranges.
    pub(super) chunks: Vec<Chunk>,
    pub(super) links: Vec<Link>,
    /// Columns of x, y and z of each end, and of the radius, with a packet's length to spare.
    pub(super) stick_columns: [Vec<f32>; 7],
    joins: Vec<[u32; 2]>,
    triangles: Vec<[u32; 3]>,
    normals: Vec<I8Vec3>,
    /// Whether its spheres are only the ends of lines, and so are not counted.
    pub(super) lines: bool,
    /// The largest radius of a sphere.
    pub(super) widest: f32,
    /// The greatest distance across one primitive.
    pub(super) span: f32,
}

impl Body {
    /// Builds the hierarchy. There must be at least one sphere.
    pub fn new(Spheres(spheres): Spheres, sticks: Vec<Stick>) -> Self {
        let (groups, reaches) = (spheres.bounds(1), spheres.bounds(CHUNK_ROW));
        let (mut sticks, starts) = file(sticks, reaches.len, |stick| stick.chunks()[0]);
        let mut rest = &mut sticks[..];
        let runs = starts.windows(2).filter_map(|run| rest.split_off_mut(..(run[1] - run[0]) as usize));
        let tie = |(index, sticks): (usize, &mut [Stick])| {
            sticks.sort_unstable_by_key(|stick| (stick.chunks()[1] as u64) << 32 | u64::from(stick.joins[0]));
            let (bound, mut next, mut links) = (reaches.get(index), starts[index], Vec::new());
            let (mut chunk, mut reach) = (Chunk { radius: bound.w, first_tie: next, ..Chunk::default() }, bound.w);
            for bundle in sticks.chunk_by(|a, b| a.chunks() == b.chunks()) {
                let ends =
                    bundle.iter().flat_map(|stick| stick.ends.map(|end| end.distance(bound.xyz()) + stick.radius));
                reach = ends.fold(reach, f32::max);
                let sticks = next..next + bundle.len() as u32;
                next = sticks.end;
                if bundle[0].chunks()[1] == index {
                    (chunk.radius, chunk.inner_ties) = (reach, bundle.len() as u32);
                } else {
                    links.push(Link { lozenge: Lozenge::around(bundle.iter().flat_map(Stick::end_spheres)), sticks });
                }
            }
            (chunk, reach, links)
        };
        let tied = runs.collect::<Vec<_>>().into_par_iter().enumerate().map(tie).collect();

        let widest = spheres.packets.par_iter().map(|packet| packet.radius.into_iter().fold(0.0, f32::max));
        let widest = widest.reduce(|| 0.0, f32::max);
        let longest = sticks.par_iter().map(|stick| stick.ends[0].distance(stick.ends[1]) / 2.0 + stick.radius);
        let span = 2.0 * longest.reduce(|| widest, f32::max);
        let stick_columns = std::array::from_fn(|column| {
            let value = |stick: &Stick| if column < 6 { stick.ends[column / 3][column % 3] } else { stick.radius };
            sticks.par_iter().map(value).chain([0.0; LANES]).collect()
        });
        let joins = sticks.iter().map(|stick| stick.joins).collect();
        Self { stick_columns, joins, widest, span, ..Self::crowned([spheres, groups, reaches], tied, sticks.len()) }
    }

    /// The same for lines, whose ends are not atoms.
    pub fn of_lines(ends: Spheres, sticks: Vec<Stick>) -> Self {
        Self { lines: true, ..Self::new(ends, sticks) }
    }

    /// The same for a mesh. Triangles name vertices by their place, and are anticlockwise from outside.
    pub fn of_mesh(Spheres(vertices): Spheres, normals: Vec<I8Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        let (groups, reaches) = (vertices.bounds(1), vertices.bounds(CHUNK_ROW));
        // Filed by groups of eight, neighbours in the list are neighbours in space.
        let (triangles, starts) = file(triangles, reaches.len * LANES, |&[a, b, c]| a.min(b).min(c) as usize / LANES);
        let tie = |index: usize| {
            let (bound, first_tie, end) = (reaches.get(index), starts[index * LANES], starts[(index + 1) * LANES]);
            let (mut reach, mut longest) = (0.0f32, 0.0f32);
            for triangle in &triangles[first_tie as usize..end as usize] {
                let [a, b, c] = triangle.map(|vertex| vertices.get(vertex as usize).with_w(0.0));
                reach = [a, b, c]
                    .map(|corner| corner.distance_squared(bound.with_w(0.0)))
                    .into_iter()
                    .fold(reach, f32::max);
                longest = [a - b, b - c, c - a].map(Vec4::length_squared).into_iter().fold(longest, f32::max);
            }
            let radius = reach.sqrt().max(bound.w);
            ((Chunk { radius, first_tie, inner_ties: end - first_tie, first_link: 0 }, radius, Vec::new()), longest)
        };
        let (tied, longest): (_, Vec<f32>) = (0..reaches.len).into_par_iter().map(tie).unzip();
        let body = Self::crowned([vertices, groups, reaches], tied, triangles.len());
        let span = longest.into_iter().fold(0.0, f32::max).sqrt();
        Self { triangles, normals, span, ..body }
    }

    /// Completes the hierarchy, given each chunk with its reach and its links.
    fn crowned(rows: [Row; 3], tied: Vec<(Chunk, f32, Vec<Link>)>, ties: usize) -> Self {
        let mut body = Self { rows: rows.into(), ..Self::default() };
        body.links.reserve_exact(tied.iter().map(|(.., links)| links.len()).sum());
        for (index, (chunk, reach, links)) in tied.into_iter().enumerate() {
            body.rows[CHUNK_ROW].packets[index / LANES].radius[index % LANES] = reach;
            body.chunks.push(Chunk { first_link: body.links.len() as u32, ..chunk });
            body.links.extend(links);
        }
        body.chunks.push(Chunk { first_tie: ties as u32, first_link: body.links.len() as u32, ..Chunk::default() });
        crown(&mut body.rows);
        body
    }

    /// Its triangles. A body that has any draws no spheres but stand-ins.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The normal at each vertex, scaled to 127.
    pub fn normals(&self) -> &[I8Vec3] {
        &self.normals
    }

    /// How many spheres it has.
    pub fn sphere_count(&self) -> usize {
        self.rows[0].len
    }

    /// How many spheres each row has: the body's own, then the stand-ins for each 8, 64, … of them.
    pub fn row_lengths(&self) -> impl Iterator<Item = usize> {
        self.rows.iter().map(|row| row.len)
    }

    /// A sphere's centre, with its radius in `w`.
    pub fn sphere(&self, row: usize, index: usize) -> Vec4 {
        self.rows[row].get(index)
    }

    /// Spheres as they are drawn, for a run that starts at a multiple of [`LANES`].
    pub fn spheres(&self, row: usize, run: Range<usize>) -> Vec<Vec4> {
        let scale = Vec3::ONE.extend(if row == 0 { 1.0 } else { STAND_IN });
        let packets = self.rows[row].packets[run.start / LANES..run.end.div_ceil(LANES)].iter();
        let spheres: Vec<[Vec4; LANES]> =
            packets.map(|packet| std::array::from_fn(|lane| packet.get(lane) * scale)).collect();
        let mut spheres = spheres.into_flattened();
        spheres.truncate(run.len());
        spheres
    }

    /// How many sticks it has.
    pub fn stick_count(&self) -> usize {
        self.joins.len()
    }

    /// One of its sticks.
    pub fn stick(&self, index: usize) -> Stick {
        let [ax, ay, az, bx, by, bz, radius] = self.stick_columns.each_ref().map(|column| column[index]);
        Stick { ends: [Vec3::new(ax, ay, az), Vec3::new(bx, by, bz)], radius, joins: self.joins[index] }
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        let rows: usize = self.rows.iter().map(|row| size_of_val(&*row.packets)).sum();
        let ties = self.stick_count() * size_of::<Stick>() + size_of_val(&*self.triangles);
        rows + ties + size_of_val(&*self.chunks) + size_of_val(&*self.links) + size_of_val(&*self.normals)
    }

    pub(super) fn chunk_count(&self) -> usize {
        self.chunks.len() - 1
    }

    /// The sphere that holds a chunk's spheres and inner sticks.
    pub(super) fn chunk_sphere(&self, chunk: usize) -> Sphere {
        Sphere { centre: self.rows[CHUNK_ROW].get(chunk).xyz().as_dvec3(), radius: self.chunks[chunk].radius.into() }
    }

    pub(super) fn spheres_of(&self, chunks: &Range<usize>) -> Range<u32> {
        let drawn = if self.triangles.is_empty() { self.sphere_count() } else { 0 };
        (chunks.start * CHUNK).min(drawn) as u32..(chunks.end * CHUNK).min(drawn) as u32
    }

    pub(super) fn ties_of(&self, chunks: &Range<usize>) -> Range<u32> {
        self.chunks[chunks.start].first_tie..self.chunks[chunks.end].first_tie
    }

    pub(super) fn links_of(&self, chunks: &Range<usize>) -> Range<usize> {
        self.chunks[chunks.start].first_link as usize..self.chunks[chunks.end].first_link as usize
    }

    /// How many chunks, lozenges, atoms and triangles some chunks come to.
    pub(super) fn tally(&self, chunks: &Range<usize>) -> [u64; 4] {
        let triangles = if self.triangles.is_empty() { 0 } else { self.ties_of(chunks).len() };
        let atoms = if self.lines { 0 } else { self.spheres_of(chunks).len() };
        [chunks.len(), self.links_of(chunks).len(), atoms, triangles].map(|count| count as u64)
    }

    /// The spheres that a tie joins.
    pub(super) fn joined(&self, tie: u32) -> &[u32] {
        if self.triangles.is_empty() { &self.joins[tie as usize] } else { &self.triangles[tie as usize] }
    }

    /// The chunk that a tie is filed under, and its link unless it lies inside that chunk.
    pub(super) fn home_of(&self, tie: u32) -> (usize, Option<usize>) {
        let chunk = self.joined(tie).iter().min().map_or(0, |&sphere| sphere as usize / CHUNK);
        (chunk, self.links_of(&(chunk..chunk + 1)).find(|&link| self.links[link].sticks.contains(&tie)))
    }

    /// One sphere that holds everything.
    pub(super) fn bound(&self) -> Vec4 {
        let from = self.rows.len().saturating_sub(2).max(CHUNK_ROW);
        self.rows[from].bounds(self.rows.len() - from).get(0)
    }
}

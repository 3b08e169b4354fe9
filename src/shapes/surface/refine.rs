//! Rids a surface of the two things in which its grid would show: ragged creases, and ragged borders between colours.

use glam::Vec3;
use rayon::prelude::*;

use crate::model::Structure;
use crate::progress::Stopped;
use crate::progress::memory::{self, ParTryCollect, TryCollect, TryGrow};
use crate::shapes::mesh::{Mesh, Vertex, from_each_triangle};

/// Away from creases, the normal turns by less than this for each angstrom.
const MAX_CURVATURE: f32 = 1.4;
/// The same, squared, over any edge: that of two normals at right angles.
const MAX_TURN: f32 = 2.0;
/// The same for the least turn that counts as a crease, however short the edge.
const MIN_TURN: f32 = 0.05;
/// The passes of Laplacian smoothing, and how far each moves a vertex towards the mean of its neighbours.
const SMOOTHING_PASSES: usize = 2;
const SMOOTHING: f32 = 0.6;
/// A cut stays this fraction of an edge away from its ends, so that no triangle degenerates.
const MIN_CUT: f32 = 0.02;

/// The corner of a triangle, with the new vertices on its side of any cuts in the edges to the next and last corners.
struct Corner {
    vertex: u32,
    next_cut: Option<u32>,
    last_cut: Option<u32>,
}

/// Rounds off the sharp edges in which two probes meet, as the grid's vertices lie now on one side and now on the other.
pub fn smooth_creases(Mesh { positions, normals, atoms, triangles }: &mut Mesh) -> Result<(), Stopped> {
    let is_sharp = |&[a, b]: &[usize; 2]| {
        let allowed = (MAX_CURVATURE * MAX_CURVATURE * positions[a].distance_squared(positions[b])).min(MAX_TURN);
        normals[a].distance_squared(normals[b]) > allowed.max(MIN_TURN)
    };
    let mut is_creased = memory::zeroed::<bool>(positions.len())?;
    let sharp = from_each_triangle(triangles, |_, triangle| edges(triangle).filter(is_sharp))?;
    sharp.iter().for_each(|edge| is_creased[edge[0]] = true);
    let mut crease_edges =
        from_each_triangle(triangles, |_, triangle| edges(triangle).filter(|edge| is_creased[edge[0]]))?;
    crease_edges.par_sort_unstable();

    for _ in 0..SMOOTHING_PASSES {
        let smooth = |crease_edges: &[[usize; 2]]| {
            let mean = |values: &[Vec3]| {
                crease_edges.iter().map(|edge| values[edge[1]]).sum::<Vec3>() / crease_edges.len() as f32
            };
            let centre = crease_edges[0][0];
            let position = positions[centre].lerp(mean(positions), SMOOTHING);
            let normal = normals[centre].lerp(mean(normals), SMOOTHING).normalize_or(normals[centre]);
            (centre, Vertex { position, normal, atom: atoms[centre] })
        };
        let smoothed: Vec<_> = crease_edges.par_chunk_by(|a, b| a[0] == b[0]).map(smooth).try_collect_vec()?;
        for (centre, vertex) in smoothed {
            positions[centre] = vertex.position;
            normals[centre] = vertex.normal;
        }
    }
    Ok(())
}

/// Cuts the triangles whose atoms are of different groups along the line that is equally far from those atoms.
pub fn split_at_colour_borders(
    mesh: &mut Mesh,
    structure: &Structure,
    colour_group: impl Fn(u32) -> u32 + Sync,
) -> Result<(), Stopped> {
    let groups: Vec<u32> = mesh.atoms.par_iter().map(|&atom| colour_group(atom)).try_collect_vec()?;
    let is_crossed = |&[a, b]: &[usize; 2]| groups[a] != groups[b];
    let mixed = from_each_triangle(&mesh.triangles, |index, triangle| {
        edges(triangle).any(|edge| is_crossed(&edge)).then_some(index)
    })?;
    let mut crossed =
        mixed.iter().flat_map(|&index| edges(mesh.triangles[index])).filter(is_crossed).try_collect_vec()?;
    crossed.par_sort_unstable();

    // Each crossed edge is listed from both ends, and gets a vertex for each, in one place.
    let Mesh { positions, normals, atoms, .. } = &*mesh;
    let cut = |&[from, to]: &[usize; 2]| {
        let [a, b] = [from.min(to), from.max(to)];
        let gap = |vertex: usize, atom: u32| {
            positions[vertex].distance(structure.positions[atom as usize]) - structure.radius(atom as usize)
        };
        let [ahead, behind] = [a, b].map(|vertex| gap(vertex, atoms[b]) - gap(vertex, atoms[a]));
        let fraction = if ahead > behind { (ahead / (ahead - behind)).clamp(MIN_CUT, 1.0 - MIN_CUT) } else { 0.5 };
        Vertex {
            position: positions[a].lerp(positions[b], fraction),
            normal: normals[a].lerp(normals[b], fraction).normalize_or(normals[a]),
            atom: atoms[from],
        }
    };
    let first = positions.len();
    crossed.par_iter().map(cut).try_collect_vec()?.into_iter().try_for_each(|vertex| mesh.push(vertex))?;

    let beside = |from: u32, to: u32| {
        crossed.binary_search(&[from as usize, to as usize]).ok().map(|place| (first + place) as u32)
    };
    let cuts_of = |&index: &usize| {
        let [a, b, c] = mesh.triangles[index];
        [[a, b, c], [b, c, a], [c, a, b]].map(|[vertex, next, last]| Corner {
            vertex,
            next_cut: beside(vertex, next),
            last_cut: beside(vertex, last),
        })
    };
    let cuts: Vec<_> = mixed.par_iter().map(cuts_of).try_collect_vec()?;
    for (index, mut corners) in mixed.into_iter().zip(cuts) {
        corners.sort_by_key(|corner| (corner.next_cut.is_none(), corner.last_cut.is_none()));
        match corners.map(|corner| (corner.vertex, corner.next_cut, corner.last_cut)) {
            [(a, Some(ab), Some(ac)), (c, Some(ca), None), (b, None, Some(ba))] => {
                mesh.triangles[index] = [a, ab, ac];
                mesh.triangles.try_extend([[ba, b, c], [ba, c, ca]])?;
            }
            // Where three groups meet, the first takes the middle.
            [(a, Some(ab), Some(ac)), (b, Some(bc), Some(ba)), (c, Some(ca), Some(cb))] => {
                mesh.triangles[index] = [a, ab, ac];
                mesh.triangles.try_extend([[b, bc, ba], [c, ca, cb], [ab, mesh.positions.len() as u32, ac]])?;
                mesh.push(Vertex {
                    position: mesh.positions[bc as usize],
                    normal: mesh.normals[bc as usize],
                    atom: mesh.atoms[a as usize],
                })?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn edges([a, b, c]: [u32; 3]) -> impl Iterator<Item = [usize; 2]> {
    [[a, b], [b, c], [c, a]].into_iter().map(|edge| edge.map(|vertex| vertex as usize))
}

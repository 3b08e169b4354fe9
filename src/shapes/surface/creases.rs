//! Rounds off the sharp edges in which two probes meet, as the grid's vertices lie now on one side and now on the other.

use glam::{Vec3, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::edges::{Edge, edges_where};
use crate::progress::Stopped;
use crate::progress::memory::{self, ParTryCollect, TryGrow};
use crate::shapes::mesh::{Mesh, Vertex, from_runs};

/// Away from creases, the normal turns by less than this for each angstrom.
const MAX_CURVATURE: f32 = 1.4;
/// The same, squared, over any edge: that of two normals at right angles.
const MAX_TURN: f32 = 2.0;
/// The same for the least turn that counts as a crease, however short the edge.
const MIN_TURN: f32 = 0.05;
/// The passes of Laplacian smoothing, and how far each moves a vertex towards the mean of its neighbours.
const SMOOTHING_PASSES: usize = 2;
const SMOOTHING: f32 = 0.6;

/// Smooths the vertices on creases. The triangles must be the pairs that surface nets give.
pub fn smooth(mesh: &mut Mesh) -> Result<(), Stopped> {
    let mut is_creased = memory::zeroed::<bool>(mesh.positions.len())?;
    creased_vertices(mesh)?.into_iter().for_each(|vertex| is_creased[vertex as usize] = true);
    let is_creased = |vertex: u32| is_creased[vertex as usize];
    let edges =
        edges_where(mesh, |[a, b, c]| is_creased(a) | is_creased(b) | is_creased(c), |edge| is_creased(edge.from))?;
    let fans = edges.items.par_chunk_by(|a, b| a.from == b.from).try_collect_vec()?;
    let Mesh { positions, normals, atoms, .. } = mesh;
    for _ in 0..SMOOTHING_PASSES {
        let smooth = |fan: &&[Edge]| {
            let mean =
                |values: &[Vec3]| fan.iter().map(|edge| values[edge.to as usize]).sum::<Vec3>() / fan.len() as f32;
            let centre = fan[0].from as usize;
            let position = positions[centre].lerp(mean(positions), SMOOTHING);
            let normal = normals[centre].lerp(mean(normals), SMOOTHING).normalize_or(normals[centre]);
            Vertex { position, normal, atom: atoms[centre] }
        };
        let smoothed: Vec<_> = fans.par_iter().map(smooth).try_collect_vec()?;
        for (fan, vertex) in fans.iter().zip(smoothed) {
            positions[fan[0].from as usize] = vertex.position;
            normals[fan[0].from as usize] = vertex.normal;
        }
    }
    Ok(())
}

/// The ends of the edges along which the normal turns too fast, most of them more than once.
fn creased_vertices(Mesh { positions, normals, triangles, .. }: &Mesh) -> Result<Vec<u32>, Stopped> {
    from_runs(triangles.as_chunks().0, |quads| {
        let mut creased = Vec::new();
        for &[[a, b, c], [_, d, _]] in quads {
            let ring = [a, b, c, d];
            let [sides, diagonals] = squared_steps(positions, ring);
            let [side_turns, diagonal_turns] = squared_steps(normals, ring);
            let is_sharp = |lengths: Vec4, turns: Vec4| {
                let allowed = (MAX_CURVATURE * MAX_CURVATURE * lengths).min(Vec4::splat(MAX_TURN));
                turns.cmpgt(allowed.max(Vec4::splat(MIN_TURN))).bitmask()
            };
            // Only the diagonal between corners 0 and 2 is an edge.
            let sharp = is_sharp(sides, side_turns) | is_sharp(diagonals, diagonal_turns) & 0b0101;
            if sharp != 0 {
                creased.try_extend((0..4).filter(|corner| sharp >> corner & 1 == 1).map(|corner| ring[corner]))?;
            }
        }
        Ok(creased)
    })
}

/// The squared distances from the vector at each corner of a quad to that at the next, and to that at the opposite one.
#[inline(always)]
fn squared_steps(vectors: &[Vec3], [a, b, c, d]: [u32; 4]) -> [Vec4; 2] {
    let [a, b, c, d] = [vectors[a as usize], vectors[b as usize], vectors[c as usize], vectors[d as usize]];
    let mut sides = Vec4::ZERO;
    let mut diagonals = Vec4::ZERO;
    for axis in 0..3 {
        let values = Vec4::new(a[axis], b[axis], c[axis], d[axis]);
        sides += (values.yzwx() - values) * (values.yzwx() - values);
        diagonals += (values.zwxy() - values) * (values.zwxy() - values);
    }
    [sides, diagonals]
}

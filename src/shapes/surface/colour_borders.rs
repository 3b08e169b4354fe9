//! Cuts the triangles whose atoms are likely to differ in colour along the line that is equally far from those atoms,
//! so that the grid does not show in the border.

use glam::{Vec3A, Vec4};
use rayon::prelude::*;

use super::edges::{Edge, edges_where};
use crate::progress::Stopped;
use crate::progress::memory::{Buckets, ParTryCollect, TryGrow};
use crate::shapes::mesh::{ITEMS_PER_TASK, Mesh, Vertex};

/// A cut stays this fraction of an edge away from its ends, so that no triangle degenerates.
const MIN_CUT: f32 = 0.02;

/// What cutting some triangles adds to them.
#[derive(Default)]
struct Remainders {
    triangles: Vec<[u32; 3]>,
    /// Where three groups meet, the triangle between the cuts. Its second vertex is not yet of the others' group.
    middles: Vec<[u32; 3]>,
}

/// Cuts the triangles between groups. The mesh's vertices name spheres, each of which is in a group.
pub fn split(mesh: &mut Mesh, spheres: &[Vec4], sphere_groups: &[u32]) -> Result<(), Stopped> {
    let group = |&sphere: &u32| sphere_groups[sphere as usize];
    let groups: Vec<u32> = mesh.atoms.par_iter().with_min_len(ITEMS_PER_TASK).map(group).try_collect_vec()?;
    // Each crossed edge is listed from both ends, and gets a vertex for each, in one place.
    let crossed = edges_where(mesh, |edge| groups[edge.from as usize] != groups[edge.to as usize])?;
    let cuts = crossed.items.par_iter().map(|&edge| cut_vertex(mesh, spheres, edge)).try_collect_vec()?;
    mesh.extend(&cuts)?;

    let cut_run = |triangles: &mut [[u32; 3]]| cut_triangles(triangles, &groups, &crossed);
    let runs: Vec<_> = mesh.triangles.par_chunks_mut(ITEMS_PER_TASK).map(cut_run).collect::<Result<_, _>>()?;
    mesh.triangles.make_exact_room(runs.iter().map(|run| run.triangles.len() + run.middles.len()).sum())?;
    for Remainders { triangles, middles } in runs {
        mesh.triangles.extend(triangles);
        for [a, b, c] in middles {
            mesh.triangles.push([a, mesh.positions.len() as u32, c]);
            mesh.push(Vertex {
                position: mesh.positions[b as usize],
                normal: mesh.normals[b as usize],
                atom: mesh.atoms[a as usize],
            })?;
        }
    }
    Ok(())
}

/// The vertex on the side of a cut at which an edge starts.
fn cut_vertex(Mesh { positions, normals, atoms, .. }: &Mesh, spheres: &[Vec4], edge: Edge) -> Vertex {
    let low = edge.from.min(edge.to) as usize;
    let high = edge.from.max(edge.to) as usize;
    let gap = |vertex: usize, owner: usize| {
        let sphere = spheres[atoms[owner] as usize];
        Vec3A::from(positions[vertex]).distance(Vec3A::from_vec4(sphere)) - sphere.w
    };
    let lead = |vertex: usize| gap(vertex, high) - gap(vertex, low);
    let ahead = lead(low);
    let behind = lead(high);
    let fraction = if ahead > behind { (ahead / (ahead - behind)).clamp(MIN_CUT, 1.0 - MIN_CUT) } else { 0.5 };
    Vertex {
        position: positions[low].lerp(positions[high], fraction),
        normal: normals[low].lerp(normals[high], fraction).normalize_or(normals[low]),
        atom: atoms[edge.from as usize],
    }
}

/// Replaces each triangle that is cut by its part at a corner that is alone in its group.
fn cut_triangles(triangles: &mut [[u32; 3]], groups: &[u32], crossed: &Buckets<Edge>) -> Result<Remainders, Stopped> {
    // The vertices of the cuts follow the others, in the order of their edges.
    let beside = |from: u32, to: u32| {
        let places = crossed.offsets.range(from as usize);
        let place = places.into_iter().find(|&place| crossed.items[place].to == to);
        place.map_or(from, |place| (groups.len() + place) as u32)
    };
    let mut remainders = Remainders::default();
    for triangle in triangles {
        let group = |corner: usize| groups[triangle[corner] as usize];
        if (group(0) == group(1)) & (group(1) == group(2)) {
            continue;
        }
        let lone = usize::from(group(0) == group(2)) + 2 * usize::from(group(0) == group(1));
        let a = triangle[lone];
        let b = triangle[(lone + 1) % 3];
        let c = triangle[(lone + 2) % 3];
        *triangle = [a, beside(a, b), beside(a, c)];
        let ba = beside(b, a);
        let ca = beside(c, a);
        if groups[b as usize] == groups[c as usize] {
            remainders.triangles.try_extend_from_slice(&[[ba, b, c], [ba, c, ca]])?;
        } else {
            let bc = beside(b, c);
            remainders.triangles.try_extend_from_slice(&[[b, bc, ba], [c, ca, beside(c, b)]])?;
            remainders.middles.try_push([triangle[1], bc, triangle[2]])?;
        }
    }
    Ok(remainders)
}

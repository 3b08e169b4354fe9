//! Cuts the triangles whose atoms are likely to differ in colour along the line that is equally far from those atoms,
//! so that the grid does not show in the border.

use fearless_simd::{Simd, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;
use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::edges::{Edge, edges_where, indices_where};
use crate::progress::Stopped;
use crate::progress::memory::{Buckets, TryGrow};
use crate::shapes::contour::packet::{LANES, Vec3Packet, gather};
use crate::shapes::mesh::{ITEMS_PER_TASK, Mesh, Vertex};

/// A cut stays this fraction of an edge away from its ends, so that no triangle degenerates.
const MIN_CUT: f32 = 0.02;
/// The fewest packets of edges that are worth handing to another thread.
const MIN_PARALLEL_PACKETS: usize = 64;

/// The group of each vertex.
#[derive(Clone, Copy)]
struct Groups<'a> {
    atoms: &'a [u32],
    sphere_groups: &'a [u32],
}

impl Groups<'_> {
    #[inline(always)]
    fn of(self, vertex: u32) -> u32 {
        self.sphere_groups[self.atoms[vertex as usize] as usize]
    }

    #[inline(always)]
    fn are_mixed(self, [a, b, c]: [u32; 3]) -> bool {
        (self.of(a) != self.of(b)) | (self.of(b) != self.of(c))
    }
}

/// What cutting some triangles adds to them.
#[derive(Default)]
struct Remainders {
    triangles: Vec<[u32; 3]>,
    /// Where three groups meet, the triangle between the cuts. Its second vertex is not yet of the others' group.
    middles: Vec<[u32; 3]>,
}

/// Cuts the triangles between groups. The mesh's vertices name spheres, each of which is in a group.
pub fn split(mesh: &mut Mesh, spheres: &[Vec4], sphere_groups: &[u32]) -> Result<(), Stopped> {
    let groups = Groups { atoms: &mesh.atoms, sphere_groups };
    let is_crossed = |Edge { from, to }| (from < to) & (groups.of(from) != groups.of(to));
    let crossed = edges_where(mesh, |triangle| groups.are_mixed(triangle), is_crossed)?;
    let first_cut = mesh.positions.len();
    add_cut_vertices(mesh, spheres, &crossed.items)?;

    let groups = Groups { atoms: &mesh.atoms, sphere_groups };
    let cut_run = |triangles: &mut [[u32; 3]]| cut_triangles(triangles, groups, &crossed, first_cut);
    let runs: Vec<_> = mesh.triangles.par_chunks_mut(ITEMS_PER_TASK).map(cut_run).collect::<Result<_, _>>()?;
    add_remainders(mesh, &runs)
}

fn add_remainders(mesh: &mut Mesh, runs: &[Remainders]) -> Result<(), Stopped> {
    let mut triangles = std::mem::take(&mut mesh.triangles);
    let add_triangles = || runs.iter().try_for_each(|run| triangles.try_extend_from_slice(&run.triangles));
    let middles = runs.iter().flat_map(|run| &run.middles);
    let first_middle = mesh.positions.len() as u32;
    let add_middle_vertices = || {
        mesh.make_room(middles.clone().count())?;
        for &[a, b, _] in middles.clone() {
            let atom = mesh.atoms[a as usize];
            mesh.push(Vertex { position: mesh.positions[b as usize], normal: mesh.normals[b as usize], atom });
        }
        Ok(())
    };
    let (triangles_added, vertices_added) = rayon::join(add_triangles, add_middle_vertices);
    triangles_added.and(vertices_added)?;
    triangles.try_extend(middles.zip(first_middle..).map(|(&[a, _, c], vertex)| [a, vertex, c]))?;
    mesh.triangles = triangles;
    Ok(())
}

/// Adds two vertices at the cut of each of some edges: for the side on which it starts, and for the other.
fn add_cut_vertices(mesh: &mut Mesh, spheres: &[Vec4], edges: &[Edge]) -> Result<(), Stopped> {
    let count = mesh.positions.len();
    let added = 2 * edges.len();
    mesh.make_room(added)?;
    let Mesh { positions, normals, atoms, .. } = mesh;
    let zeros = || rayon::iter::repeat_n(Vec3::ZERO, added).with_min_len(ITEMS_PER_TASK);
    rayon::join(|| positions.par_extend(zeros()), || normals.par_extend(zeros()));
    atoms.resize(count + added, 0);
    let (positions, new_positions) = positions.split_at_mut(count);
    let (normals, new_normals) = normals.split_at_mut(count);
    let (atoms, new_atoms) = atoms.split_at_mut(count);
    let old = Vertices { positions, normals, atoms, spheres };
    let packets = (
        edges.par_chunks(LANES),
        new_positions.as_chunks_mut::<2>().0.par_chunks_mut(LANES),
        new_normals.as_chunks_mut::<2>().0.par_chunks_mut(LANES),
        new_atoms.as_chunks_mut::<2>().0.par_chunks_mut(LANES),
    );
    packets.into_par_iter().with_min_len(MIN_PARALLEL_PACKETS).for_each(|(edges, positions, normals, atoms)| {
        dispatch!(crate::simd::level(), simd => old.cut(simd, edges, positions, normals));
        atoms
            .iter_mut()
            .zip(edges)
            .for_each(|(atoms, edge)| *atoms = [old.atoms[edge.from as usize], old.atoms[edge.to as usize]]);
    });
    Ok(())
}

/// The vertices before any cut, and the spheres that they name.
struct Vertices<'a> {
    positions: &'a [Vec3],
    normals: &'a [Vec3],
    atoms: &'a [u32],
    spheres: &'a [Vec4],
}

/// One end of each edge of a packet.
struct Ends<S: Simd> {
    position: Vec3Packet<S>,
    normal: Vec3Packet<S>,
    centre: Vec3Packet<S>,
    radius: f32x16<S>,
}

impl<S: Simd> Ends<S> {
    /// How much nearer each is to its own sphere than to that of another end.
    #[inline(always)]
    fn lead_over(&self, other: &Self) -> f32x16<S> {
        (self.position - other.centre).length() - other.radius - ((self.position - self.centre).length() - self.radius)
    }
}

impl Vertices<'_> {
    #[inline(always)]
    fn ends<S: Simd>(&self, simd: S, vertices: &[usize; LANES]) -> Ends<S> {
        let (position, _) = Vec3Packet::split(gather(simd, |lane| self.positions[vertices[lane]].extend(0.0)));
        let (normal, _) = Vec3Packet::split(gather(simd, |lane| self.normals[vertices[lane]].extend(0.0)));
        let (centre, radius) =
            Vec3Packet::split(gather(simd, |lane| self.spheres[self.atoms[vertices[lane]] as usize]));
        Ends { position, normal, centre, radius }
    }

    /// Finds the cuts of up to a packet of edges.
    #[simd]
    fn cut<S: Simd>(&self, simd: S, edges: &[Edge], positions: &mut [[Vec3; 2]], normals: &mut [[Vec3; 2]]) {
        let mut starts = [0; LANES];
        let mut ends = [0; LANES];
        for (lane, edge) in edges.iter().enumerate() {
            starts[lane] = edge.from as usize;
            ends[lane] = edge.to as usize;
        }
        let start = self.ends(simd, &starts);
        let end = self.ends(simd, &ends);
        let lead = start.lead_over(&end);
        let sum = lead + end.lead_over(&start);
        let fraction = sum.simd_gt(0.0).select((lead / sum).clamp(MIN_CUT, 1.0 - MIN_CUT), f32x16::splat(simd, 0.5));
        let position = start.position + (end.position - start.position) * fraction;
        let normal = start.normal + (end.normal - start.normal) * fraction;
        let normal = normal.normalize().unit_or(start.normal);
        for lane in 0..edges.len() {
            positions[lane] = [position.get(lane); 2];
            normals[lane] = [normal.get(lane); 2];
        }
    }
}

/// Replaces each triangle that is cut by its part at a corner that is alone in its group.
fn cut_triangles(
    triangles: &mut [[u32; 3]],
    groups: Groups,
    crossed: &Buckets<Edge>,
    first_cut: usize,
) -> Result<Remainders, Stopped> {
    // The vertices at the cut between two others, on the side of each.
    let cut = |a: u32, b: u32| {
        let place = crossed.offsets.range(a.min(b) as usize).find(|&place| crossed.items[place].to == a.max(b));
        let vertex = |place: usize, is_second: bool| (first_cut + 2 * place + usize::from(is_second)) as u32;
        place.map_or([a, b], |place| [vertex(place, a > b), vertex(place, a < b)])
    };
    let mixed = indices_where(triangles, |triangle| groups.are_mixed(triangle))?;
    let mut remainders = Remainders::default();
    remainders.triangles.make_exact_room(2 * mixed.len())?;
    for index in mixed {
        let triangle = &mut triangles[index as usize];
        let group = |corner: usize| groups.of(triangle[corner]);
        let lone = usize::from(group(0) == group(2)) + 2 * usize::from(group(0) == group(1));
        let a = triangle[lone];
        let b = triangle[(lone + 1) % 3];
        let c = triangle[(lone + 2) % 3];
        let [ab, ba] = cut(a, b);
        let [ac, ca] = cut(a, c);
        *triangle = [a, ab, ac];
        if groups.of(b) == groups.of(c) {
            remainders.triangles.extend([[ba, b, c], [ba, c, ca]]);
        } else {
            let [bc, cb] = cut(b, c);
            remainders.triangles.extend([[b, bc, ba], [c, ca, cb]]);
            remainders.middles.try_push([ab, bc, ac])?;
        }
    }
    Ok(remainders)
}

//! Secondary structure, density maps, cartoons and surfaces, against answers known from geometry.

#![expect(clippy::unwrap_used, reason = "these are tests")]

mod cartoons;
mod contours;
mod maps;
mod polymers;
mod secondary;
mod sizes;
mod surfaces;

use std::collections::HashMap;

use glam::Vec3;
use lozenge::model::{AssemblyPart, Structure};
use lozenge::shapes::Mesh;

fn whole(structure: &Structure) -> Vec<AssemblyPart> {
    structure.copies(None, [1; 3]).unwrap()
}

fn corners(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    mesh.triangles.iter().map(|triangle| triangle.map(|vertex| mesh.positions[vertex as usize]))
}

fn area(mesh: &Mesh) -> f32 {
    corners(mesh).map(|[a, b, c]| f64::from((b - a).cross(c - a).length())).sum::<f64>() as f32 / 2.0
}

/// It is negative if the triangles are wound the wrong way.
fn volume(mesh: &Mesh) -> f32 {
    let cone = |corners: [Vec3; 3]| corners.map(|corner| (corner - mesh.positions[0]).as_dvec3());
    corners(mesh).map(cone).map(|[a, b, c]| a.dot(b.cross(c))).sum::<f64>() as f32 / 6.0
}

/// The triangles, with one number for all vertices in one place.
fn welded(mesh: &Mesh) -> Vec<[usize; 3]> {
    let mut numbers = HashMap::new();
    let mut number = |position: Vec3| {
        let next = numbers.len();
        *numbers.entry((position + 0.0).to_array().map(f32::to_bits)).or_insert(next)
    };
    corners(mesh).map(|corners| corners.map(&mut number)).collect()
}

/// The number of pieces that share no vertex.
fn pieces(mesh: &Mesh) -> usize {
    fn root(parents: &mut [usize], mut vertex: usize) -> usize {
        while parents[vertex] != vertex {
            parents[vertex] = parents[parents[vertex]];
            vertex = parents[vertex];
        }
        vertex
    }
    let triangles = welded(mesh);
    let mut parents: Vec<usize> = (0..triangles.as_flattened().iter().max().map_or(0, |last| last + 1)).collect();
    for triangle in triangles {
        let [a, b, c] = triangle.map(|vertex| root(&mut parents, vertex));
        parents[b] = a;
        parents[c] = a;
    }
    parents.iter().enumerate().filter(|(vertex, parent)| vertex == *parent).count()
}

/// Each edge is run along as often one way as the other, and the normals are unit vectors on the triangles' side.
#[track_caller]
fn assert_closed(mesh: &Mesh) {
    let mut balances: HashMap<_, i32> = HashMap::new();
    for [a, b] in welded(mesh).into_iter().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]) {
        *balances.entry([a.min(b), a.max(b)]).or_default() += a.cmp(&b) as i32;
    }
    assert_eq!(balances.values().filter(|&&balance| balance != 0).count(), 0, "open edges");
    assert!(mesh.triangles.iter().all(|[a, b, c]| a != b && b != c && c != a));
    assert!(mesh.positions.iter().all(|position| position.is_finite()));
    assert!(mesh.normals.len() == mesh.positions.len() && mesh.normals.iter().all(|normal| normal.is_normalized()));
    let against = |(triangle, [a, b, c]): (&[u32; 3], [Vec3; 3])| {
        let normal: Vec3 = triangle.iter().map(|&vertex| mesh.normals[vertex as usize]).sum();
        let face = (b - a).cross(c - a);
        if face.dot(normal) < 0.0 { face.length() / 2.0 } else { 0.0 }
    };
    let wrong: f32 = mesh.triangles.iter().zip(corners(mesh)).map(against).sum();
    assert!(wrong < 0.01 * area(mesh), "{wrong} of {} Å² face against their normals", area(mesh));
    assert!(volume(mesh) > 0.0);
}

/// The mesh is closed by the numbers of its vertices, wherever they lie.
#[track_caller]
fn assert_edges_pair_up(mesh: &Mesh) {
    let mut edges: Vec<_> = mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    let mut reversed: Vec<_> = edges.iter().map(|&[a, b]| [b, a]).collect();
    edges.sort_unstable();
    reversed.sort_unstable();
    assert!(edges == reversed && edges.iter().all(|[a, b]| a != b));
}

#[track_caller]
fn assert_within(found: f32, expected: f32, share: f32) {
    assert!((found - expected).abs() <= share * expected.abs(), "{found} is not within {share} of {expected}");
}

//! A mesh as a body: its vertices in chunks, and its normals as bytes.

use glam::{I8Vec3, Vec3};
use rayon::prelude::*;

use super::Mesh;
use super::instanced::{InstancedBody, inverse_permutation};
use super::mesh::ITEMS_PER_TASK;
use super::point_runs::PointRuns;
use crate::cull::{Body, Spheres};
use crate::progress::memory::{self, ParTryCollect};
use crate::progress::{Progress, Stopped};

/// A component of 1 in a normal that is stored as signed bytes.
const NORMAL_SCALE: f32 = 127.0;
/// Adding this rounds a small number to an integer in the lowest bits. Unlike `round`, that needs no call.
const ROUNDER: f32 = (3 << (f32::MANTISSA_DIGITS - 2)) as f32;
/// Making so many vertices leaves megabytes of blocks free. Kept from frame to frame, they would nearly double the peak.
const MIN_VERTICES_TO_RETURN_PAGES: usize = 1 << 18;

/// How the vertices of a mesh come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VertexOrder {
    /// Any run of them lies close together, as along a cartoon.
    Compact,
    /// They must be sorted to make chunks.
    Scattered,
}

impl InstancedBody {
    /// A mesh, if it has a triangle.
    pub fn of_mesh(mesh: Mesh, vertex_order: VertexOrder, progress: &Progress) -> Result<Option<Self>, Stopped> {
        let Mesh { positions, normals, atoms, mut triangles } = mesh;
        let all = 0..positions.len() as u32;
        let all = PointRuns::new(std::slice::from_ref(&all))?;
        let Some(centroid) = all.centroid(&positions).filter(|_| !triangles.is_empty()) else { return Ok(None) };
        let mut order = all.listed()?;
        if vertex_order == VertexOrder::Scattered {
            Spheres::sort(&mut order, |vertex| positions[vertex as usize], progress)?;
            let places = inverse_permutation(&order)?;
            let runs = triangles.as_flattened_mut().par_chunks_mut(ITEMS_PER_TASK);
            runs.for_each(|run| run.iter_mut().for_each(|vertex| *vertex = places[*vertex as usize]));
        }

        // Each column is freed while the next is gathered.
        let vertices = Spheres::refit(&order, |vertex| (positions[vertex as usize] - centroid).extend(0.0))?;
        let bytes = order.par_iter().with_min_len(ITEMS_PER_TASK).map(|&vertex| to_bytes(normals[vertex as usize]));
        let (bytes, ()) = rayon::join(|| bytes.try_collect_vec(), || drop(positions));
        let atom_of = |vertex: &mut u32| *vertex = atoms.get(*vertex as usize).copied().unwrap_or(0);
        rayon::join(|| order.par_iter_mut().with_min_len(ITEMS_PER_TASK).for_each(atom_of), || drop(normals));
        let sources_are_atoms = !atoms.is_empty();
        drop(atoms);
        let body = Body::of_mesh(vertices, bytes?, triangles)?;
        if order.len() >= MIN_VERTICES_TO_RETURN_PAGES {
            memory::return_free_pages();
        }
        Ok(Some(Self { sources_are_atoms, ..Self::new(body, order, centroid) }))
    }
}

fn to_bytes(normal: Vec3) -> I8Vec3 {
    let byte = |component: f32| (component * NORMAL_SCALE + ROUNDER).to_bits() as i8;
    I8Vec3::new(byte(normal.x), byte(normal.y), byte(normal.z))
}

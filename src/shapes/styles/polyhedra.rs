//! Coordination polyhedra: the convex hull of each centre's ligands, with flat faces and thin edges.

use glam::Vec3;

use super::{Error, InstancedBody, StyleInput, StyleParameters, StyleTraits, Varying};
use crate::analysis::Coordination;
use crate::cull::{Body, Spheres, StickList, StickShape};
use crate::parameter::parameters;
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect, TryGrow};
use crate::shapes::hull::{self, Face};
use crate::shapes::mesh::{Mesh, Vertex};
use crate::shapes::mesh_body::VertexOrder;
use crate::shapes::paint::Tint;

/// Faces are drawn at this share of their size, so that two polyhedra that share one do not fight over its pixels.
const FACE_SCALE: f32 = 0.998;
/// Half the thickness of a flat polygon, in angstroms.
const FLAT_OFFSET: f32 = 0.005;
const MIN_LIGANDS: usize = 3;
/// With no more ligands than this the centre may lie outside them, and is then a corner too.
const FEW_LIGANDS: usize = 5;
const CENTRES_PER_TASK: usize = 512;

parameters! {
    /// The sizes of polyhedra.
    pub struct PolyhedronParameters {
        /// The radius of the edges of polyhedra, in Å
        polyhedron_edge_radius: f32 = 0.025, "Edges", from 0 to 0.2;
    }
}

/// The edges of some polyhedra.
#[derive(Default)]
struct Edges {
    corners: Vec<Corner>,
    /// The two corners of each.
    joins: Vec<[u32; 2]>,
}

#[derive(Clone, Copy)]
struct Corner {
    position: Vec3,
    /// The atom at the centre of its polyhedron.
    centre: u32,
}

impl StyleParameters for PolyhedronParameters {
    const TRAITS: StyleTraits =
        StyleTraits { prefix: "polyhedron", needs_bonds: true, shows_atoms: true, joins_layers: true };

    fn bodies(values: &Varying<Self>, input: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
        let structure = input.structure;
        let position = |atom: u32| structure.positions[atom as usize];
        let edge_radius = |centre: u32| values.at(centre).polyhedron_edge_radius;
        let candidates = input.atoms();
        let coordination = Coordination::new(structure, input.bonds, &candidates)?;

        input.for_each_part(|part, _| {
            let atoms = part.atom_indices().map(|atom| atom as u32);
            let mut centres = atoms.filter(|&atom| coordination.bond_count(atom) >= MIN_LIGANDS).try_collect_vec()?;
            Spheres::sort(&mut centres, position, input.progress)?;
            let tasks = centres.chunks(CENTRES_PER_TASK).try_collect_vec()?;
            let (faces, edges) = Mesh::from_pieces(&tasks, |centres| {
                input.progress.check()?;
                polyhedra(centres, &coordination, position, |centre| edge_radius(centre) > 0.0)
            })?;
            let faces = InstancedBody::of_mesh(faces, VertexOrder::Compact, input.progress)?;
            let edges = faces.as_ref().map(|faces| edge_body(edges, faces.centroid, edge_radius)).transpose()?;
            Ok(faces.into_iter().chain(edges.flatten()))
        })
    }
}

/// The faces and the edges about some centres.
fn polyhedra(
    centres: &[u32],
    coordination: &Coordination,
    position: impl Fn(u32) -> Vec3,
    has_edges: impl Fn(u32) -> bool,
) -> Result<(Mesh, Edges), Stopped> {
    let mut mesh = Mesh::default();
    let mut edges = Edges::default();
    let mut ligands = Vec::new();
    let mut points = Vec::new();
    let mut faces: Vec<Face> = Vec::new();
    let mut ring = Vec::new();
    for &centre in centres {
        coordination.ligands(centre, &mut ligands);
        if ligands.len() < MIN_LIGANDS {
            continue;
        }
        points.clear();
        points.extend(ligands.iter().map(|ligand| ligand.step));
        points.extend((ligands.len() <= FEW_LIGANDS).then_some(Vec3::ZERO));
        hull::faces(&points, &mut faces);
        let lift = if faces.len() == 2 { FLAT_OFFSET } else { 0.0 };
        let first_corner = edges.corners.len() as u32;
        for face in &faces {
            face.corners(&points, &mut ring);
            let first = mesh.positions.len() as u32;
            mesh.make_room(ring.len())?;
            for &corner in &ring {
                let position = position(centre) + points[corner] * FACE_SCALE + face.normal * lift;
                mesh.push(Vertex { position, normal: face.normal, atom: centre });
            }
            mesh.triangles.try_extend((2..ring.len() as u32).map(|last| [first, first + last - 1, first + last]))?;
            // The other face of an edge goes along it the other way.
            let sides =
                ring.iter().zip(ring.iter().cycle().skip(1)).filter(|(from, to)| from < to && has_edges(centre));
            edges.joins.try_extend(sides.map(|(&from, &to)| [from, to].map(|end| first_corner + end as u32)))?;
        }
        if has_edges(centre) && !faces.is_empty() {
            edges
                .corners
                .try_extend(points.iter().map(|&step| Corner { position: position(centre) + step, centre }))?;
        }
    }
    Ok((mesh, edges))
}

/// One body of all edges, if there are any, about a centroid. Their corners are in the order of chunks already.
fn edge_body(
    pieces: Vec<Edges>,
    centroid: Vec3,
    radius: impl Fn(u32) -> f32 + Sync,
) -> Result<Option<InstancedBody>, Stopped> {
    let mut corners = memory::with_capacity(pieces.iter().map(|piece| piece.corners.len()).sum())?;
    let mut joins = memory::with_capacity(pieces.iter().map(|piece| piece.joins.len()).sum())?;
    let mut radii = memory::with_capacity(joins.capacity())?;
    for piece in pieces {
        let first = corners.len() as u32;
        radii.extend(piece.joins.iter().map(|&[from, _]| radius(piece.corners[from as usize].centre)));
        joins.extend(piece.joins.iter().map(|ends| ends.map(|end| first + end)));
        corners.extend(piece.corners);
    }
    if joins.is_empty() {
        return Ok(None);
    }
    let mut sources = (0..corners.len() as u32).try_collect_vec()?;
    let spheres = Spheres::refit(&sources, |corner| {
        let Corner { position, centre } = corners[corner as usize];
        (position - centroid).extend(radius(centre))
    })?;
    let shape = |edge: usize| StickShape { offsets: [Vec3::ZERO; 2], radius: radii[edge] };
    let body = Body::of_lines(spheres, StickList { joins, shape })?;
    sources.iter_mut().zip(&corners).for_each(|(source, corner)| *source = corner.centre);
    Ok(Some(InstancedBody { tint: Tint::Darker, ..InstancedBody::new(body, sources, centroid) }))
}

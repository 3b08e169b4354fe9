//! Arrows: one from the centre of each atom along a vector.
//!
//! Up to [`MESH_SIDES`] they are a mesh. More are sticks, whose heads are cones in steps: a tenth of the memory.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::{Error, InstancedBody, StyleInput, StyleParameters, StyleTraits, Varying};
use crate::cull::{Body, NO_STICK, Spheres, StickList, StickShape};
use crate::model::{AssemblyPart, AtomSet};
use crate::parameter::parameters;
use crate::progress::Stopped;
use crate::progress::memory::{ParTryCollect, TryCollect, TryGrow};
use crate::shapes::mesh::{Mesh, Vertex};
use crate::shapes::mesh_body::VertexOrder;

/// The length and the radius of a head, in radii of the shaft.
const HEAD_LENGTH: f32 = 6.0;
const HEAD_RADIUS: f32 = 2.5;
/// An arrow that is shorter than so many radii is thinner too, so that it keeps a shaft.
const SHORT_ARROW: f32 = 10.0;
/// One that is shorter than so many is not drawn.
const MIN_LENGTH: f32 = 0.1;
/// No arrow is longer, in the scene, whatever a simulation that has blown up says.
const MAX_LENGTH: f64 = 1e4;
/// Up to so many arrows have so many sides.
const MESH_SIDES: [(usize, u32); 3] = [(1000, 24), (10_000, 12), (40_000, 6)];
/// The rings of vertices of one arrow.
const RINGS: usize = 6;
const ARROWS_PER_TASK: usize = 256;
/// The sticks of one arrow: its shaft, and the steps of its head.
const HEAD_STEPS: usize = 3;
const STICKS: usize = 1 + HEAD_STEPS;

parameters! {
    /// The sizes of arrows.
    pub struct ArrowParameters {
        /// Multiplies the length of arrows
        arrow_scale: f32 = 1.0, "Length", from 0.001 to 1000;
        /// Multiplies the width of arrows
        arrow_width: f32 = 1.0, "Width", from 0.05 to 20;
    }
}

/// A vector for each atom of a structure, or none at all, and the size of their arrows.
#[derive(Debug, Clone, Copy, Default)]
pub struct VectorField<'a> {
    /// NaN stands for none.
    pub vectors: &'a [Vec3],
    /// The length of the arrow of a unit vector.
    pub scale: f64,
    /// The radius of a shaft.
    pub radius: f32,
}

#[derive(Clone, Copy)]
struct Arrow {
    /// A unit vector.
    direction: Vec3,
    length: f32,
    /// That of its shaft.
    radius: f32,
}

impl Arrow {
    /// That of an atom, unless its vector is missing or too short to see.
    #[inline]
    fn of(field: VectorField, sizes: &ArrowParameters, atom: u32) -> Option<Self> {
        let vector = field.vectors.get(atom as usize)?.as_dvec3() * field.scale * f64::from(sizes.arrow_scale);
        let (direction, length) = vector.normalize_and_length();
        let length = length.min(MAX_LENGTH) as f32;
        let radius = field.radius * sizes.arrow_width;
        let arrow = Self { direction: direction.as_vec3(), length, radius: radius.min(length / SHORT_ARROW) };
        (length > MIN_LENGTH * radius).then_some(arrow)
    }

    /// How far along it the head begins.
    fn neck(self) -> f32 {
        self.length - HEAD_LENGTH * self.radius
    }

    /// Its shaft, or a step of its head.
    #[inline]
    fn stick(self, part: usize) -> StickShape {
        let (ends, radius) = match part.checked_sub(1) {
            None => ([0.0, self.neck()], self.radius),
            Some(step) => {
                let ends = [step, step + 1].map(|step| step as f32 / HEAD_STEPS as f32);
                let radius = HEAD_RADIUS * self.radius * (1.0 - ends[0].midpoint(ends[1]));
                (ends.map(|share| self.neck() + share * HEAD_LENGTH * self.radius), radius)
            }
        };
        StickShape { offsets: ends.map(|along| self.direction * along), radius }
    }

    /// Adds it to a mesh, with a side for each point of a circle.
    fn add_to(self, mesh: &mut Mesh, tail: Vec3, atom: u32, circle: &[Vec2]) -> Result<(), Stopped> {
        let across = self.direction.any_orthonormal_vector();
        let aside = self.direction.cross(across);
        let head = HEAD_RADIUS * self.radius;
        // Points and normals in a section through the axis: x is outwards, and y along the arrow.
        let slope = Vec2::new(HEAD_LENGTH, HEAD_RADIUS).normalize();
        let profile: [(Vec2, Vec2); RINGS] = [
            (Vec2::new(self.radius, 0.0), Vec2::NEG_Y),
            (Vec2::new(self.radius, 0.0), Vec2::X),
            (Vec2::new(self.radius, self.neck()), Vec2::X),
            (Vec2::new(head, self.neck()), Vec2::NEG_Y),
            (Vec2::new(head, self.neck()), slope),
            (Vec2::new(0.0, self.length), slope),
        ];
        let sides = circle.len() as u32;
        let first = mesh.positions.len() as u32;
        mesh.make_room(RINGS * circle.len())?;
        for (point, normal) in profile {
            for outwards in circle.iter().map(|on_circle| across * on_circle.x + aside * on_circle.y) {
                let in_space = |section: Vec2| outwards * section.x + self.direction * section.y;
                mesh.push(Vertex { position: tail + in_space(point), normal: in_space(normal), atom });
            }
        }
        let [tail_disc, shaft_start, shaft_end, head_disc, rim, tip] =
            std::array::from_fn(|ring| first + ring as u32 * sides);
        let fan = |disc: u32| (2..sides).map(move |side| [disc, disc + side, disc + side - 1]);
        let walls = (0..sides).flat_map(|side| {
            let next = (side + 1) % sides;
            [
                [shaft_start + side, shaft_start + next, shaft_end + next],
                [shaft_start + side, shaft_end + next, shaft_end + side],
                [rim + side, rim + next, tip + side],
            ]
        });
        mesh.triangles.try_extend(fan(tail_disc).chain(fan(head_disc)).chain(walls))
    }
}

impl StyleParameters for ArrowParameters {
    const TRAITS: StyleTraits =
        StyleTraits { prefix: "arrow", needs_bonds: false, shows_atoms: true, joins_layers: false };

    fn bodies(values: &Varying<Self>, input: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
        let arrow = |atom: u32| Arrow::of(input.vectors, values.at(atom), atom);
        let parts = AtomSet::from_fn(input.structure.len(), |atom| arrow(atom as u32).is_some()).cut(input.parts);
        let count: usize = parts.iter().map(AssemblyPart::atom_count).sum();
        let input = StyleInput { parts: &parts, ..*input };
        match MESH_SIDES.into_iter().find(|&(most, _)| count <= most) {
            Some((_, sides)) => meshes(&input, sides, arrow),
            None => sticks(&input, arrow),
        }
    }
}

fn meshes(
    input: &StyleInput,
    sides: u32,
    arrow: impl Fn(u32) -> Option<Arrow> + Sync,
) -> Result<Vec<InstancedBody>, Error> {
    let position = |atom: u32| input.structure.positions[atom as usize];
    let circle: Vec<_> = (0..sides).map(|side| Vec2::from_angle(TAU * side as f32 / sides as f32)).collect();
    let piece = |atoms: &&[u32]| {
        let mut mesh = Mesh::default();
        for (atom, arrow) in atoms.iter().filter_map(|&atom| Some((atom, arrow(atom)?))) {
            arrow.add_to(&mut mesh, position(atom), atom, &circle)?;
        }
        Ok::<_, Stopped>((mesh, ()))
    };
    input.for_each_part(|part, _| {
        let mut atoms = part.atom_indices().map(|atom| atom as u32).try_collect_vec()?;
        if atoms.is_empty() {
            return Ok(None);
        }
        Spheres::sort(&mut atoms, position, input.progress)?;
        let (mesh, _) = Mesh::from_pieces(&Vec::from_iter(atoms.chunks(ARROWS_PER_TASK)), piece)?;
        Ok(InstancedBody::of_mesh(mesh, VertexOrder::Compact, input.progress)?)
    })
}

/// A sphere at each atom rounds the tail, and is what its sticks belong to.
fn sticks(input: &StyleInput, arrow: impl Fn(u32) -> Option<Arrow> + Sync) -> Result<Vec<InstancedBody>, Error> {
    let radius = |atom: u32| arrow(atom).map_or(0.0, |arrow| arrow.radius);
    input.spheres(radius, |tails: Spheres, atoms: &[u32]| {
        let none = Arrow { direction: Vec3::X, length: 0.0, radius: 0.0 };
        let arrows = atoms.par_iter().with_min_len(ARROWS_PER_TASK).map(|&atom| arrow(atom).unwrap_or(none));
        let arrows = arrows.try_collect_vec()?;
        let shape = |stick: usize| arrows[stick / STICKS].stick(stick % STICKS);
        let joins = |stick: usize| {
            let tail = (stick / STICKS) as u32;
            let [start, end] = shape(stick).offsets.map(|offset| tails.centre(tail) + offset);
            if start == end { NO_STICK } else { [tail; 2] }
        };
        let joins =
            (0..STICKS * atoms.len()).into_par_iter().with_min_len(ARROWS_PER_TASK).map(joins).try_collect_vec()?;
        Body::of_lines(tails, StickList { joins, shape })
    })
}

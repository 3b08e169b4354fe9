//! Bodies and their copies under one hierarchy, and the ids of all that they draw.
//!
//! An id is a copy's number in its high bits and a slot in its low bits. The slots hold the spheres and stand-ins
//! of each body in turn, then the sticks of each, then the triangles of each.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3, Vec4Swizzles};

use super::reach::EXTENT_SLACK;
use super::tree::{Row, crown};
use super::{Body, Spheres};
use crate::geometry::Sphere;
use crate::progress::Progress;

/// The id of the background.
pub const NOTHING: u32 = u32::MAX;

/// The scene has more primitives than there are ids.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{copies} copies are too many for a structure of this size and style; at most {most} can be shown")]
pub struct TooMany {
    copies: usize,
    most: u64,
}

/// A body, and where its slots start.
#[derive(Debug)]
pub(super) struct Resident {
    pub body: Arc<Body>,
    pub row_slots: Vec<u32>,
    pub tie_slot: u32,
}

/// One placing of a body.
#[derive(Debug)]
pub(super) struct Instance {
    pub resident: u32,
    /// Its place among the operators that the body was given with.
    pub number: u32,
    pub operator: Affine3A,
    /// At least 1, and no less than any length grows by: files round their operators, and some are not rigid.
    pub stretch: f32,
}

/// Everything that can be drawn. Its space is the file's, moved so that the centroid is at the origin.
#[derive(Debug)]
pub struct World {
    pub(super) residents: Vec<Resident>,
    pub(super) copies: Vec<Instance>,
    /// Row 0 bounds the copies.
    pub(super) rows: Vec<Row>,
    /// Chunks, lozenges, spheres and triangles in all the copies before each one, and in all of them.
    pub(super) before: Vec<[u64; 4]>,
    /// A few spheres that together hold everything.
    pub(super) hull: Vec<Sphere>,
    origin: DVec3,
    extent: f64,
    span: f32,
    /// Where the slots of spheres, of sticks and of triangles end.
    slot_ends: [u32; 3],
    slot_bits: u32,
}

impl World {
    /// Takes bodies that are each centred on their own centroid, with the operators that place them in the file.
    pub fn new(parts: Vec<(Arc<Body>, &[DAffine3])>) -> Result<Self, TooMany> {
        let (bodies, operators): (Vec<Arc<Body>>, Vec<&[DAffine3]>) = parts.into_iter().unzip();
        let numbered = |body: usize| operators[body].iter().zip(0..).map(move |(one, number)| (body, one, number));
        let placed: Vec<(usize, &DAffine3, u32)> = (0..bodies.len()).flat_map(numbered).collect();

        let sphere_slots: usize = bodies.iter().flat_map(|body| body.row_lengths()).sum();
        let stick_slots = sphere_slots + bodies.iter().map(|body| body.stick_count()).sum::<usize>();
        let slots = stick_slots + bodies.iter().map(|body| body.triangles().len()).sum::<usize>();
        let slot_bits = usize::BITS - slots.leading_zeros();
        let most = (1u64 << 32) >> slot_bits;
        if placed.len() as u64 > most || slot_bits == 32 {
            return Err(TooMany { copies: placed.len(), most });
        }

        let weight = |&(body, ..): &(usize, &DAffine3, u32)| bodies[body].sphere_count() as f64;
        let total: f64 = placed.iter().map(weight).sum();
        let origin: DVec3 = placed.iter().map(|copy| copy.1.translation * (weight(copy) / total)).sum();
        let bounds: Vec<_> = bodies.iter().map(|body| body.bound()).collect();
        let instance = |copy: u32| {
            let (body, operator, number) = placed[copy as usize];
            let square = (operator.matrix3.transpose() * operator.matrix3).abs() * DVec3::ONE;
            let operator = (DAffine3::from_translation(-origin) * *operator).as_affine3a();
            Instance { resident: body as u32, number, operator, stretch: square.max_element().sqrt().max(1.0) as f32 }
        };
        let centre = |copy: Instance| copy.operator.transform_point3(bounds[copy.resident as usize].xyz());
        let radius = |copy: Instance| copy.stretch * bounds[copy.resident as usize].w;
        let mut order: Vec<u32> = (0..placed.len() as u32).collect();
        let arranged = Spheres::arrange(
            &mut order,
            |copy| centre(instance(copy)),
            |copy| radius(instance(copy)),
            &Progress::default(),
        );
        let mut rows = vec![arranged.map(|spheres| spheres.0).unwrap_or_default()];
        crown(&mut rows);
        let copies: Vec<Instance> = order.into_iter().map(instance).collect();

        let mut before = vec![[0; 4]];
        for (index, copy) in copies.iter().enumerate() {
            let body = &bodies[copy.resident as usize];
            let counts = body.tally(&(0..body.chunk_count()));
            before.push(std::array::from_fn(|kind| before[index][kind] + counts[kind]));
        }

        let span = copies.iter().map(|copy| copy.stretch * bodies[copy.resident as usize].span).fold(0.0, f32::max);
        let (mut next_sphere, mut next_stick, mut next_triangle) = (0, sphere_slots as u32, stick_slots as u32);
        let take = |next: &mut u32, count: usize| std::mem::replace(next, *next + count as u32);
        let house = |body: Arc<Body>| Resident {
            row_slots: body.row_lengths().map(|length| take(&mut next_sphere, length)).collect(),
            tie_slot: match body.triangles().len() {
                0 => take(&mut next_stick, body.stick_count()),
                triangles => take(&mut next_triangle, triangles),
            },
            body,
        };
        let residents = bodies.into_iter().map(house).collect();
        let slot_ends = [sphere_slots, stick_slots, slots].map(|slot| slot as u32);
        let world =
            Self { residents, copies, rows, before, hull: Vec::new(), origin, extent: 0.0, span, slot_ends, slot_bits };
        Ok(Self { hull: world.find_hull(), extent: world.measure_extent().into(), ..world })
    }

    /// The centroid, in the file's coordinates.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// The largest distance of a sphere's centre from the centroid, or up to 0.2% less.
    pub fn extent(&self) -> f64 {
        self.extent
    }

    /// A sphere about the centroid that holds everything, in the file's coordinates.
    pub fn bounds(&self) -> Sphere {
        let widest = self.residents.iter().map(|resident| resident.body.widest).fold(0.0, f32::max);
        Sphere { centre: self.origin, radius: self.extent * f64::from(EXTENT_SLACK) + f64::from(widest) }
    }

    /// The greatest distance across one primitive.
    pub fn span(&self) -> f32 {
        self.span
    }

    /// The bodies, in the order of their slots.
    pub fn bodies(&self) -> impl Iterator<Item = &Body> + Clone {
        self.residents.iter().map(|resident| &*resident.body)
    }

    /// Each copy's operator, in the order of their ids.
    pub fn operators(&self) -> impl ExactSizeIterator<Item = Affine3A> {
        self.copies.iter().map(|copy| copy.operator)
    }

    /// Each copy's place among the operators of its body, in the order of their ids.
    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        self.copies.iter().map(|copy| copy.number)
    }

    /// The slot of each body's first sphere.
    pub fn first_slots(&self) -> impl Iterator<Item = u32> {
        self.residents.iter().map(|resident| resident.row_slots[0])
    }

    /// How many atoms all copies have together.
    pub fn atom_count(&self) -> u64 {
        self.before[self.copies.len()][2]
    }

    /// A measure of how much there is to draw in all copies, in spheres: a stick counts as one, and so do two triangles.
    pub fn primitive_count(&self) -> u64 {
        let [.., spheres, triangles] = self.before[self.copies.len()];
        let sticks = (0..self.copies.len()).map(|copy| self.resident_of(copy).body.stick_count() as u64);
        spheres + sticks.sum::<u64>() + triangles / 2
    }

    /// The slots of the sticks.
    pub fn stick_slots(&self) -> Range<u32> {
        self.slot_ends[0]..self.slot_ends[1]
    }

    /// The slots of the triangles.
    pub fn triangle_slots(&self) -> Range<u32> {
        self.slot_ends[1]..self.slot_ends[2]
    }

    /// How many low bits of an id hold the slot.
    pub fn slot_bits(&self) -> u32 {
        self.slot_bits
    }

    /// The sphere that an id stands for; or each that it joins; or the first beneath a stand-in.
    pub fn spheres_of(&self, id: u32) -> Vec<Found> {
        let (copy, primitive) = self.decode(id);
        let (instance, body) = (&self.copies[copy], &self.resident_of(copy).body);
        let found = |sphere: usize| {
            let centre = self.place(copy, body.sphere(0, sphere).xyz().as_dvec3());
            Found { body: instance.resident as usize, copy: instance.number as usize, sphere, centre }
        };
        match primitive {
            Primitive::Sphere { row, index } => vec![found(index << (3 * row))],
            Primitive::Tie(tie) => body.joined(tie).iter().map(|&sphere| found(sphere as usize)).collect(),
        }
    }

    /// Carries a point of a copy's body into the file's coordinates.
    pub(super) fn place(&self, copy: usize, point: DVec3) -> DVec3 {
        self.copies[copy].operator.as_daffine3().transform_point3(point) + self.origin
    }

    pub(super) fn resident_of(&self, copy: usize) -> &Resident {
        &self.residents[self.copies[copy].resident as usize]
    }

    pub(super) fn id(&self, copy: usize, slot: u32) -> u32 {
        (copy as u32) << self.slot_bits | slot
    }

    /// The ids of the spheres in some chunks of a copy, and of the ties that are filed under them.
    pub(super) fn ids_of(&self, copy: usize, chunks: &Range<usize>) -> [Range<u32>; 2] {
        let Resident { body, row_slots, tie_slot } = self.resident_of(copy);
        [(row_slots[0], body.spheres_of(chunks)), (*tie_slot, body.ties_of(chunks))]
            .map(|(slot, run)| self.id(copy, slot + run.start)..self.id(copy, slot + run.end))
    }

    pub(super) fn decode(&self, id: u32) -> (usize, Primitive) {
        let (copy, slot) = ((id >> self.slot_bits) as usize, id & ((1 << self.slot_bits) - 1));
        let resident = self.resident_of(copy);
        if let Some(tie) = slot.checked_sub(resident.tie_slot) {
            return (copy, Primitive::Tie(tie));
        }
        let row = resident.row_slots[1..].iter().take_while(|&&first| first <= slot).count();
        (copy, Primitive::Sphere { row, index: (slot - resident.row_slots[row]) as usize })
    }
}

/// What a slot holds, within its body.
pub(super) enum Primitive {
    Sphere { row: usize, index: usize },
    Tie(u32),
}

/// A sphere or vertex of one copy.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Found {
    /// Its body's place among those that the world was given.
    pub body: usize,
    /// The copy's place among that body's operators.
    pub copy: usize,
    /// Its place in the body.
    pub sphere: usize,
    /// Its centre, in the file's coordinates.
    pub centre: DVec3,
}

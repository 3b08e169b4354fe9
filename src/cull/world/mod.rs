//! Bodies and their copies under one top-level BVH.

pub(crate) mod bounds;
pub(crate) mod ids;

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3, Vec4Swizzles};

use self::bounds::EXTENT_TOLERANCE;
use self::ids::{BodySlots, Primitive, assign_slots};
use super::bvh::{BvhLevel, add_upper_levels, fan_out};
use super::{Body, Counts, Spheres};
use crate::geometry::Sphere;
use crate::progress::memory::{self, TryCollect};
use crate::progress::{Progress, Stopped};

/// The id of the background.
pub const NO_PRIMITIVE: u32 = u32::MAX;

/// The scene has more primitives than there are ids.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{copies} copies are too many for a structure of this size and style; at most {most} can be shown")]
pub struct TooManyCopies {
    copies: usize,
    most: u64,
}

/// Why a world could not be made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum WorldError {
    /// There are not enough ids.
    #[error(transparent)]
    TooManyCopies(#[from] TooManyCopies),
    /// Memory is short.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

/// One copy of a body.
#[derive(Debug)]
pub(super) struct Instance {
    pub body: u32,
    /// Its index among the operators that the body was given with.
    pub number: u32,
    pub operator: Affine3A,
    /// At least 1, and no less than any length grows by: files round their operators, and some are not rigid.
    pub max_scale: f32,
}

/// A copy as it is given, in the file's coordinates.
#[derive(Clone, Copy)]
struct GivenCopy<'a> {
    body: usize,
    number: u32,
    operator: &'a DAffine3,
}

impl GivenCopy<'_> {
    fn instance(self, origin: DVec3) -> Instance {
        let Self { body, number, operator } = self;
        let squared_scales = (operator.matrix3.transpose() * operator.matrix3).abs() * DVec3::ONE;
        Instance {
            body: body as u32,
            number,
            operator: (DAffine3::from_translation(-origin) * *operator).as_affine3a(),
            max_scale: squared_scales.max_element().sqrt().max(1.0) as f32,
        }
    }
}

/// Everything that can be drawn. World space is the file's, moved so that the centroid is at the origin.
#[derive(Debug)]
pub struct World {
    bodies: Vec<BodySlots>,
    pub(super) copies: Vec<Instance>,
    /// Level 0 bounds the copies.
    pub(super) levels: Vec<BvhLevel>,
    /// What all the copies before each one come to, and then all of them.
    prefix_counts: Vec<Counts<u64>>,
    /// A few spheres that together hold everything.
    pub(super) bounding_spheres: Vec<Sphere>,
    origin: DVec3,
    extent: f64,
    max_primitive_size: f32,
    stick_slots: Range<u32>,
    triangle_slots: Range<u32>,
    slot_bits: u32,
}

impl World {
    /// Takes bodies that are each centred on their own centroid, with the operators that place them in the file.
    pub fn new(parts: Vec<(Arc<Body>, &[DAffine3])>) -> Result<Self, WorldError> {
        let (bodies, operators): (Vec<Arc<Body>>, Vec<&[DAffine3]>) = parts.into_iter().unzip();
        let copies_of = |body: usize| {
            operators[body].iter().zip(0..).map(move |(operator, number)| GivenCopy { body, number, operator })
        };
        let given: Vec<GivenCopy> = (0..bodies.len()).flat_map(copies_of).try_collect_vec()?;

        let first_stick: usize = bodies.iter().flat_map(|body| body.level_lengths()).sum();
        let first_triangle = first_stick + bodies.iter().map(|body| body.stick_count()).sum::<usize>();
        let slots = first_triangle + bodies.iter().map(|body| body.triangles().len()).sum::<usize>();
        let slot_bits = usize::BITS - slots.leading_zeros();
        let most = (1u64 << u32::BITS) >> slot_bits;
        if given.len() as u64 > most || slot_bits == u32::BITS {
            return Err(TooManyCopies { copies: given.len(), most }.into());
        }

        let weight = |copy: &GivenCopy| bodies[copy.body].sphere_count() as f64;
        let total: f64 = given.iter().map(weight).sum();
        let origin: DVec3 = given.iter().map(|copy| copy.operator.translation * (weight(copy) / total)).sum();
        let bounds: Vec<_> = bodies.iter().map(|body| body.bounding_sphere()).collect();
        let instance = |copy: u32| given[copy as usize].instance(origin);
        let centre = |copy: Instance| copy.operator.transform_point3(bounds[copy.body as usize].xyz());
        let radius = |copy: Instance| copy.max_scale * bounds[copy.body as usize].w;
        let mut order: Vec<u32> = (0..given.len() as u32).try_collect_vec()?;
        let Spheres(leaves) = Spheres::arrange(
            &mut order,
            |copy| centre(instance(copy)),
            |copy| radius(instance(copy)),
            &Progress::default(),
        )?;
        let mut levels = vec![leaves];
        add_upper_levels(&mut levels)?;
        let copies: Vec<Instance> = order.into_iter().map(instance).try_collect_vec()?;

        let mut prefix_counts = memory::filled(Counts::default(), copies.len() + 1)?;
        for (index, copy) in copies.iter().enumerate() {
            let body = &bodies[copy.body as usize];
            prefix_counts[index + 1] = prefix_counts[index] + body.counts(&(0..body.chunk_count()));
        }

        let sizes = copies.iter().map(|copy| copy.max_scale * bodies[copy.body as usize].max_primitive_size);
        let world = Self {
            max_primitive_size: sizes.fold(0.0, f32::max),
            bodies: assign_slots(bodies, first_stick as u32, first_triangle as u32),
            copies,
            levels,
            prefix_counts,
            bounding_spheres: Vec::new(),
            origin,
            extent: 0.0,
            stick_slots: first_stick as u32..first_triangle as u32,
            triangle_slots: first_triangle as u32..slots as u32,
            slot_bits,
        };
        Ok(Self { bounding_spheres: world.find_bounding_spheres(), extent: world.measure_extent().into(), ..world })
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
        let max_radius = self.bodies().map(|body| body.max_radius).fold(0.0, f32::max);
        Sphere { centre: self.origin, radius: self.extent * f64::from(EXTENT_TOLERANCE) + f64::from(max_radius) }
    }

    /// The greatest distance across one primitive.
    pub fn max_primitive_size(&self) -> f32 {
        self.max_primitive_size
    }

    /// The bodies, in the order of their slots.
    pub fn bodies(&self) -> impl Iterator<Item = &Body> + Clone {
        self.bodies.iter().map(|slots| &*slots.body)
    }

    /// Each copy's operator, in the order of their ids.
    pub fn operators(&self) -> impl ExactSizeIterator<Item = Affine3A> {
        self.copies.iter().map(|copy| copy.operator)
    }

    /// Each copy's body and its index among that body's operators, in the order of their ids.
    pub fn given_places(&self) -> impl Iterator<Item = (usize, usize)> {
        self.copies.iter().map(|copy| (copy.body as usize, copy.number as usize))
    }

    /// The slot of each body's first sphere.
    pub fn first_slots(&self) -> impl Iterator<Item = u32> {
        self.bodies.iter().map(|slots| slots.first_sphere_slots[0])
    }

    /// How many atoms all copies have together.
    pub fn atom_count(&self) -> u64 {
        self.totals().atoms
    }

    /// A measure of how much there is to draw in all copies, in spheres: a stick counts as one, and so do two triangles.
    pub fn primitive_count(&self) -> u64 {
        let sticks = (0..self.copies.len()).map(|copy| self.body_of(copy).stick_count() as u64);
        self.totals().atoms + sticks.sum::<u64>() + self.totals().triangles / 2
    }

    /// The slots of the sticks.
    pub fn stick_slots(&self) -> Range<u32> {
        self.stick_slots.clone()
    }

    /// The slots of the triangles.
    pub fn triangle_slots(&self) -> Range<u32> {
        self.triangle_slots.clone()
    }

    /// How many low bits of an id hold the slot.
    pub fn slot_bits(&self) -> u32 {
        self.slot_bits
    }

    /// The sphere that an id stands for; or each that it joins; or the first under an LOD proxy.
    pub fn spheres_of(&self, id: u32) -> Vec<PlacedSphere> {
        let (copy, primitive) = self.decode(id);
        let instance = &self.copies[copy];
        let body = self.body_of(copy);
        let found = |sphere: usize| {
            let centre = self.to_file_space(copy, body.sphere(0, sphere).xyz().as_dvec3());
            PlacedSphere { body: instance.body as usize, copy: instance.number as usize, sphere, centre }
        };
        match primitive {
            Primitive::Sphere(index) => vec![found(index)],
            Primitive::LodProxy { level, index } => vec![found(index * fan_out(level))],
            Primitive::Stick(index) | Primitive::Triangle(index) => {
                body.joined_by(index).iter().map(|&sphere| found(sphere as usize)).collect()
            }
        }
    }

    pub(super) fn totals(&self) -> Counts<u64> {
        self.prefix_counts[self.copies.len()]
    }

    pub(super) fn counts_of(&self, copies: &Range<usize>) -> Counts<u64> {
        self.prefix_counts[copies.end].zip_with(self.prefix_counts[copies.start], |end, start| end - start)
    }

    /// Carries a point of a copy's body into the file's coordinates.
    pub(super) fn to_file_space(&self, copy: usize, point: DVec3) -> DVec3 {
        self.copies[copy].operator.as_daffine3().transform_point3(point) + self.origin
    }

    pub(super) fn slots_of(&self, copy: usize) -> &BodySlots {
        &self.bodies[self.copies[copy].body as usize]
    }

    pub(super) fn body_of(&self, copy: usize) -> &Body {
        &self.slots_of(copy).body
    }
}

/// A sphere or vertex of one copy.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PlacedSphere {
    /// Its body's index among those that the world was given.
    pub body: usize,
    /// The copy's index among that body's operators.
    pub copy: usize,
    /// Its index in the body.
    pub sphere: usize,
    /// Its centre, in the file's coordinates.
    pub centre: DVec3,
}

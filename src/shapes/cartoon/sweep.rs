//! Closed tubes and ribbons, made ring by ring.
//!
//! A ring is two half circles with flat faces between them. Where colour or normal changes at once, a ring is repeated
//! in the same place, so the mesh is closed by the positions of its vertices and not by their numbers.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Vec2, Vec3, Vec3A};

use crate::progress::Stopped;
use crate::progress::memory::TryGrow;
use crate::shapes::Mesh;

/// A change of thickness of up to this slope is too slight to tilt the normals for.
const SLIGHT_TAPER: f32 = 0.1;

/// A moving frame: a point of a path, and the directions along and across the ribbon there.
#[derive(Clone, Copy)]
pub struct PathFrame {
    pub centre: Vec3,
    pub tangent: Vec3,
    pub side: Vec3,
}

/// A cross-section, in angstroms.
#[derive(Clone, Copy, PartialEq)]
pub struct CrossSection {
    /// Half the width of the flat faces.
    pub half_flat: f32,
    /// Half the thickness.
    pub radius: f32,
    /// How far the normals of the faces lean outwards, so that they are lit as if they were curved.
    pub camber: f32,
}

impl CrossSection {
    pub const fn round(radius: f32) -> Self {
        Self { half_flat: 0.0, radius, camber: 0.0 }
    }

    pub fn mix(self, other: Self, fraction: f32) -> Self {
        let mix = |a: f32, b: f32| a * (1.0 - fraction) + b * fraction;
        Self {
            half_flat: mix(self.half_flat, other.half_flat),
            radius: mix(self.radius, other.radius),
            camber: mix(self.camber, other.camber),
        }
    }
}

/// How much a cross-section grows for each angstrom along the path.
#[derive(Clone, Copy, Default)]
pub struct Taper {
    pub half_flat: f32,
    pub radius: f32,
}

/// One end of a tube, in the direction of its path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TubeEnd {
    First,
    Last,
}

/// A vertex of a ring, whose normal may have any length.
#[derive(Clone, Copy)]
struct RingVertex {
    position: Vec3A,
    normal: Vec3A,
}

/// Builds a mesh by joining each ring of vertices to the one before with a strip of triangles.
pub struct Sweep {
    pub mesh: Mesh,
    /// The directions around half a circle.
    pub semicircle: Vec<Vec2>,
    /// The atom of the vertices to come.
    pub atom: u32,
    /// The ring to which the next is joined, unless it is empty.
    last_ring: Vec<RingVertex>,
    /// Room for the next.
    ring: Vec<RingVertex>,
}

impl Sweep {
    /// Each half circle has `facets` facets.
    pub fn new(facets: u32) -> Self {
        let direction = |step: u32| match step {
            0 => Vec2::NEG_Y,
            _ if step == facets => Vec2::Y,
            _ => Vec2::from_angle(PI * step as f32 / facets as f32 - FRAC_PI_2),
        };
        Self {
            mesh: Mesh::default(),
            semicircle: (0..=facets).map(direction).collect(),
            atom: 0,
            last_ring: Vec::new(),
            ring: Vec::new(),
        }
    }

    /// Leaves the next ring unjoined to the last.
    pub fn break_strip(&mut self) {
        self.last_ring.clear();
    }

    /// Adds positions and normals that run anticlockwise about the direction of travel, as many as in the last ring.
    pub fn vertices(&mut self, vertices: impl Iterator<Item = (Vec3, Vec3)>) -> Result<(), Stopped> {
        let vertex = |(position, normal): (Vec3, Vec3)| RingVertex { position: position.into(), normal: normal.into() };
        self.ring.clear();
        self.ring.extend(vertices.map(vertex));
        self.add_ring()
    }

    /// Adds the vertices of `ring` to the mesh, and the triangles that have an area between it and the last ring.
    fn add_ring(&mut self) -> Result<(), Stopped> {
        let Self { mesh, atom, last_ring, ring, .. } = self;
        let first = mesh.positions.len() as u32;
        mesh.make_room(ring.len())?;
        mesh.positions.extend(ring.iter().map(|vertex| Vec3::from(vertex.position)));
        mesh.normals.extend(ring.iter().map(|vertex| Vec3::from(vertex.normal.normalize_or(Vec3A::Z))));
        mesh.atoms.extend(ring.iter().map(|_| *atom));
        let count = last_ring.len();
        mesh.triangles.make_room(2 * count)?;
        // They come in the order of their least vertices, in which a body keeps them.
        for this in 0..count {
            let before = if this == 0 { count - 1 } else { this - 1 };
            let next = if this + 1 == count { 0 } else { this + 1 };
            let old = |place: usize| (first - (count - place) as u32, last_ring[place].position);
            let new = |place: usize| (first + place as u32, ring[place].position);
            for [(a, at_a), (b, at_b), (c, at_c)] in
                [[old(before), old(this), new(this)], [old(this), new(next), new(this)]]
            {
                if (at_a != at_b) & (at_b != at_c) & (at_c != at_a) {
                    mesh.triangles.push([a, b, c]);
                }
            }
        }
        std::mem::swap(last_ring, ring);
        Ok(())
    }

    /// Adds a ring.
    pub fn ring(&mut self, frame: PathFrame, section: CrossSection, taper: Taper) -> Result<(), Stopped> {
        let thickening = taper.radius - taper.radius.clamp(-SLIGHT_TAPER, SLIGHT_TAPER);
        self.ring_with_normals(frame, section, |outward, sideways| {
            outward - Vec3A::from(frame.tangent) * (taper.half_flat * sideways + thickening)
        })
    }

    /// The largest section that lies within two others, as their facets draw them.
    pub fn intersection(&self, first: CrossSection, second: CrossSection) -> CrossSection {
        let tip = self.semicircle[self.semicircle.len() / 2].x;
        let radius = first.radius.min(second.radius);
        let half_flat = |section: CrossSection| section.half_flat + (section.radius - radius) * tip;
        CrossSection { half_flat: half_flat(first).min(half_flat(second)), radius, camber: 0.0 }
    }

    /// Adds a face across the path, from one section to the next, of which one holds the other.
    pub fn step(&mut self, frame: PathFrame, before: CrossSection, after: CrossSection) -> Result<(), Stopped> {
        if before.half_flat == after.half_flat && before.radius == after.radius {
            return Ok(());
        }
        self.break_strip();
        let grows = before.radius < after.radius || before.radius == after.radius && before.half_flat < after.half_flat;
        let normal = if grows { -frame.tangent } else { frame.tangent };
        self.ring_with_normals(frame, before, |_, _| normal.into())?;
        self.ring_with_normals(frame, after, |_, _| normal.into())
    }

    /// Rounds off the start of a tube, or its end.
    pub fn cap(&mut self, frame: PathFrame, section: CrossSection, end: TubeEnd) -> Result<(), Stopped> {
        self.cap_in_steps(frame, section, end, self.cap_steps())
    }

    /// The strips from the rim of a round cap to its tip.
    fn cap_steps(&self) -> u32 {
        self.semicircle.len() as u32 / 2
    }

    fn cap_in_steps(
        &mut self,
        frame: PathFrame,
        section: CrossSection,
        end: TubeEnd,
        steps: u32,
    ) -> Result<(), Stopped> {
        let is_end = end == TubeEnd::Last;
        let outward = if is_end { frame.tangent } else { -frame.tangent };
        self.break_strip();
        for step in (0..=steps).map(|step| if is_end { step } else { steps - step }) {
            let Vec2 { x: cos, y: sin } =
                if step == steps { Vec2::Y } else { Vec2::from_angle(FRAC_PI_2 * step as f32 / steps as f32) };
            let frame = PathFrame { centre: frame.centre + outward * (section.radius * sin), ..frame };
            self.ring_with_normals(frame, CrossSection { radius: section.radius * cos, ..section }, |normal, _| {
                normal * cos + Vec3A::from(outward) * sin
            })?;
        }
        Ok(())
    }

    /// Adds a round rod that ends within another solid. A hidden end is only closed, and not rounded.
    pub fn rod(&mut self, [from, to]: [Vec3; 2], radius: f32, is_start_hidden: bool) -> Result<(), Stopped> {
        let tangent = (to - from).normalize_or(Vec3::X);
        let start = PathFrame { centre: from, tangent, side: tangent.any_orthonormal_vector() };
        let section = CrossSection::round(radius);
        self.cap_in_steps(start, section, TubeEnd::First, if is_start_hidden { 1 } else { self.cap_steps() })?;
        self.ring(PathFrame { centre: to, ..start }, section, Taper::default())?;
        self.cap_in_steps(PathFrame { centre: to, ..start }, section, TubeEnd::Last, 1)
    }

    /// `normal` is given the normal of a straight ribbon, and the component of it that points sideways.
    fn ring_with_normals(
        &mut self,
        PathFrame { centre, tangent, side }: PathFrame,
        section: CrossSection,
        normal: impl Fn(Vec3A, f32) -> Vec3A,
    ) -> Result<(), Stopped> {
        let centre = Vec3A::from(centre);
        let side = Vec3A::from(side);
        let up = Vec3A::from(tangent).cross(side);
        self.ring.clear();
        for sign in [1.0, -1.0] {
            self.ring.extend(self.semicircle.iter().map(|at| RingVertex {
                position: centre
                    + (side * (section.half_flat + section.radius * at.x) + up * (section.radius * at.y)) * sign,
                normal: normal((side * (at.x + section.camber) + up * at.y) * sign, at.x),
            }));
        }
        self.add_ring()
    }
}

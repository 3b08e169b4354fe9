//! The 32-bit ids of all that a world draws.
//!
//! An id is a copy's number in its high bits and a slot in its low bits. The slots hold the spheres and LOD proxies
//! of each body in turn, then the sticks of each, then the triangles of each.

use std::ops::Range;
use std::sync::Arc;

use crate::cull::{Body, World};

/// A body, and where its slots start.
#[derive(Debug)]
pub(crate) struct BodySlots {
    pub body: Arc<Body>,
    /// For each level of its BVH.
    pub first_sphere_slots: Vec<u32>,
    pub first_indexed_slot: u32,
}

pub(crate) fn assign_slots(bodies: Vec<Arc<Body>>, mut next_stick: u32, mut next_triangle: u32) -> Vec<BodySlots> {
    let mut next_sphere = 0;
    let take = |next: &mut u32, count: usize| std::mem::replace(next, *next + count as u32);
    let assign = |body: Arc<Body>| BodySlots {
        first_sphere_slots: body.level_lengths().map(|length| take(&mut next_sphere, length)).collect(),
        first_indexed_slot: match body.triangles().len() {
            0 => take(&mut next_stick, body.stick_count()),
            triangles => take(&mut next_triangle, triangles),
        },
        body,
    };
    bodies.into_iter().map(assign).collect()
}

/// The ids of all that belongs to some chunks of a copy.
pub(crate) struct ChunkIds {
    pub spheres: Range<u32>,
    /// Sticks or triangles.
    pub indexed: Range<u32>,
}

/// What a slot holds, by its index within its body.
#[derive(Clone, Copy)]
pub(crate) enum Primitive {
    Sphere(usize),
    LodProxy { level: usize, index: usize },
    Stick(u32),
    Triangle(u32),
}

impl World {
    pub(crate) fn id(&self, copy: usize, slot: u32) -> u32 {
        (copy as u32) << self.slot_bits() | slot
    }

    pub(crate) fn ids_of(&self, copy: usize, chunks: &Range<usize>) -> ChunkIds {
        let BodySlots { body, first_sphere_slots, first_indexed_slot } = self.slots_of(copy);
        let ids = |first: u32, run: Range<u32>| self.id(copy, first + run.start)..self.id(copy, first + run.end);
        ChunkIds {
            spheres: ids(first_sphere_slots[0], body.spheres_of(chunks)),
            indexed: ids(*first_indexed_slot, body.indexed_of(chunks)),
        }
    }

    /// The copy that an id belongs to, and what it is in that copy's body.
    pub(crate) fn decode(&self, id: u32) -> (usize, Primitive) {
        let copy = (id >> self.slot_bits()) as usize;
        let slot = id & ((1 << self.slot_bits()) - 1);
        let BodySlots { body, first_sphere_slots, first_indexed_slot } = self.slots_of(copy);
        if let Some(index) = slot.checked_sub(*first_indexed_slot) {
            return (copy, if body.is_mesh() { Primitive::Triangle(index) } else { Primitive::Stick(index) });
        }
        let level = first_sphere_slots[1..].iter().take_while(|&&first| first <= slot).count();
        let index = (slot - first_sphere_slots[level]) as usize;
        (copy, if level == 0 { Primitive::Sphere(index) } else { Primitive::LodProxy { level, index } })
    }
}

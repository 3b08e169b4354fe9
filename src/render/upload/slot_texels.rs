//! The texels that `primitives.glsl` and `shade.frag` read for a run of a world's slots: a point and a colour for each
//! sphere, vertex and LOD proxy, and for each end of each stick.

use std::ops::Range;

use glam::{IVec3, Vec4};

use crate::cull::{Body, LANES, World};
use crate::shapes::{BodyColours, FigureLayer};

/// What consecutive slots hold.
#[derive(Clone, Copy)]
enum Contents {
    /// A level of the BVH, whose first has this place among the body's colours.
    Spheres {
        level: usize,
        first_colour: usize,
    },
    Sticks,
}

struct Segment<'a> {
    slots: Range<usize>,
    contents: Contents,
    body: &'a Body,
    colours: &'a BodyColours,
}

pub struct SlotTexels<'a> {
    segments: Vec<Segment<'a>>,
    stick_slots: Range<usize>,
}

impl<'a> SlotTexels<'a> {
    pub fn new(world: &'a World, layers: &'a [FigureLayer]) -> Self {
        let bodies = world.bodies().zip(layers.iter().flat_map(|layer| &layer.paint.bodies));
        let mut segments: Vec<Segment> = Vec::new();
        let mut add = |len: usize, contents, body, colours| {
            let start = segments.last().map_or(0, |last| last.slots.end);
            segments.push(Segment { slots: start..start + len, contents, body, colours });
        };
        for (body, colours) in bodies.clone() {
            let mut first_colour = 0;
            for (level, len) in body.level_lengths().enumerate() {
                add(len, Contents::Spheres { level, first_colour }, body, colours);
                first_colour += len;
            }
        }
        bodies.for_each(|(body, colours)| add(body.stick_count(), Contents::Sticks, body, colours));
        let Range { start, end } = world.stick_slots();
        Self { segments, stick_slots: start as usize..end as usize }
    }

    /// The slots that have texels.
    pub fn slots(&self) -> Range<usize> {
        0..self.stick_slots.end
    }

    /// Where the texels of some slots lie among those of all.
    pub fn places(&self, slots: &Range<usize>) -> Range<usize> {
        let place = |slot: usize| slot + slot.saturating_sub(self.stick_slots.start);
        place(slots.start)..place(slots.end)
    }

    pub fn points(&self, slots: Range<usize>) -> Vec<Vec4> {
        self.gather(slots, |&Segment { contents, body, .. }, run| match contents {
            Contents::Spheres { level, .. } => sphere_points(body, level, run),
            Contents::Sticks => {
                let sticks = run.map(|index| body.stick(index));
                sticks.map(|stick| stick.ends.map(|end| end.extend(stick.radius))).collect::<Vec<_>>().into_flattened()
            }
        })
    }

    pub fn colours(&self, slots: Range<usize>) -> Vec<[u8; 4]> {
        self.gather(slots, |&Segment { contents, body, colours, .. }, run| match contents {
            Contents::Spheres { first_colour, .. } => colours.spheres(first_colour + run.start..first_colour + run.end),
            Contents::Sticks => colours.sticks(body, run),
        })
    }

    /// Joins the texels of each segment that the slots reach into, given its share of them as counted from its start.
    fn gather<T>(&self, slots: Range<usize>, texels: impl Fn(&Segment, Range<usize>) -> Vec<T>) -> Vec<T> {
        let first = self.segments.partition_point(|segment| segment.slots.end <= slots.start);
        let reached = self.segments[first..].iter().take_while(|segment| segment.slots.start < slots.end);
        let pieces = reached.map(|segment| {
            let Range { start, end } = segment.slots;
            texels(segment, slots.start.max(start) - start..slots.end.min(end) - start)
        });
        let join = |mut all: Vec<T>, piece| {
            all.extend(piece);
            all
        };
        pieces.reduce(join).unwrap_or_default()
    }
}

/// A vertex has its normal where a sphere has its radius, as three biased bytes.
fn sphere_points(body: &Body, level: usize, run: Range<usize>) -> Vec<Vec4> {
    let mut texels = body.spheres(level, run.start / LANES * LANES..run.end);
    texels.drain(..run.start % LANES);
    let normals = body.normals().get(run).filter(|_| level == 0).unwrap_or_default();
    for (texel, normal) in texels.iter_mut().zip(normals) {
        texel.w = (normal.as_ivec3() - i32::from(i8::MIN)).dot(IVec3::new(1, 1 << 8, 1 << 16)) as f32;
    }
    texels
}

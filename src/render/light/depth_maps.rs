//! Orthographic depth maps of a region along each axis of a lattice, which occlusion culling draws on all cores.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};
use std::time::Instant;

use glam::{DMat3, UVec2};

use super::lattice::Lattice;
use crate::cull::{Beam, ViewProjection, cast_depths, frame_pool};
use crate::geometry::{Plane, Sphere};
use crate::render::Error;
use crate::render::opengl::array_texture::{ArrayTexture, RG8};
use crate::render::opengl::gl::Gl;
use crate::shapes::{CompositeLayer, Shapes};

/// The most maps that each core draws before they are uploaded.
const MAPS_PER_CORE: usize = 4;

/// Maps are drawn in so many interleaved groups, each of which is spread over the whole lattice.
pub const GROUPS: u32 = 4;

/// A texel is drawn if it lies within so many texels of the region.
const RIM: f32 = 2.0;

/// How a set of maps is laid out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MapLayout {
    pub lattice: Lattice,
    /// It holds the points that can be shaded.
    pub region: Sphere,
    /// Whether rays start at the region, so that what is farther away casts no shade.
    pub is_local: bool,
    /// Texels across the region.
    pub side: u32,
    /// The radius in texels under which a BVH node is drawn as an LOD proxy.
    pub lod_radius: f32,
}

impl MapLayout {
    pub fn texel_size(&self) -> f64 {
        2.0 * self.region.radius / f64::from(self.side)
    }
}

/// What casts shade.
pub struct Occluders<'a> {
    pub layers: Vec<&'a CompositeLayer>,
    /// Of a layer that is clipped, only what is inside them all casts any.
    pub cuts: Vec<Plane>,
}

/// Tells whether two [`Occluders`] are the same, and keeps no geometry alive.
#[derive(Clone, Default)]
pub struct OccluderKey {
    shapes: Vec<Weak<Shapes>>,
    cuts: Vec<Plane>,
}

impl PartialEq for OccluderKey {
    fn eq(&self, other: &Self) -> bool {
        self.cuts == other.cuts && self.shapes.iter().map(Weak::as_ptr).eq(other.shapes.iter().map(Weak::as_ptr))
    }
}

impl Occluders<'_> {
    pub fn key(&self) -> OccluderKey {
        let layers = self.layers.iter().flat_map(|composite| &composite.layers);
        OccluderKey { shapes: layers.map(|layer| Arc::downgrade(&layer.shapes)).collect(), cuts: self.cuts.clone() }
    }

    /// One sphere for each layer.
    pub fn bounds(&self) -> impl Iterator<Item = Sphere> {
        self.layers.iter().map(|layer| layer.world.bounds())
    }

    /// Lowers the depth of each ray of a beam to that of any nearer occluder.
    pub fn cast(&self, beam: &Beam, lod_radius: f32, depths: &mut [f32]) {
        for layer in &self.layers {
            let cuts = if layer.is_unclipped() { &[][..] } else { &self.cuts };
            cast_depths(&layer.world, &ViewProjection::of_beam(beam, cuts, &layer.world), lod_radius, depths);
        }
    }
}

/// A texel holds two heights, from 0 to 255 across the region and rounded down: that of the first surface that light
/// meets from the axis's tip, and the same from its tail.
pub struct DepthMaps {
    pub layout: MapLayout,
    pub texture: ArrayTexture,
    /// What the latest maps show.
    occluders: OccluderKey,
    /// How many show that. The others show earlier ones, or nothing.
    fresh: u32,
    /// How many have been drawn in this layout.
    drawn: u32,
}

impl DepthMaps {
    /// Gives the maps in `slot` a layout. They are kept if they have it, and their texture if it has the size.
    pub fn lay_out<'a>(gl: &Gl, slot: &'a mut Option<Self>, layout: MapLayout) -> Result<&'a mut Self, Error> {
        let size = |layout: MapLayout| (layout.side, layout.lattice.count);
        let empty = |texture| Self { layout, texture, occluders: OccluderKey::default(), fresh: 0, drawn: 0 };
        let maps = match slot.take().filter(|maps| size(maps.layout) == size(layout)) {
            Some(maps) if maps.layout == layout => maps,
            Some(maps) => empty(maps.texture),
            None => empty(ArrayTexture::new(gl, RG8, UVec2::splat(layout.side), layout.lattice.count as i32)?),
        };
        Ok(slot.insert(maps))
    }

    /// Whether every map shows these occluders.
    pub fn show(&self, occluders: &OccluderKey) -> bool {
        self.fresh == self.layout.lattice.count && self.occluders == *occluders
    }

    /// Whether every map shows something, if only earlier occluders.
    pub fn are_drawn(&self) -> bool {
        self.drawn >= self.layout.lattice.count
    }

    /// Draws the maps that do not show these occluders, oldest first, until one ends after the deadline.
    pub fn refresh(&mut self, occluders: &Occluders, deadline: Option<Instant>) {
        let key = occluders.key();
        if self.occluders != key {
            self.occluders = key;
            self.fresh = 0;
        }
        let layout = self.layout;
        let count = layout.lattice.count;
        let is_late = || deadline.is_some_and(|deadline| Instant::now() > deadline);
        while self.fresh < count {
            let first = self.drawn;
            let wanted = count - self.fresh;
            let taken = AtomicU32::new(0);
            let work = || {
                let mut rasteriser = MapRasteriser::new(&layout, occluders);
                let mut maps = Vec::new();
                while maps.len() < MAPS_PER_CORE && (maps.is_empty() || !is_late()) {
                    let offset = taken.fetch_add(1, Ordering::Relaxed);
                    if offset >= wanted {
                        break;
                    }
                    let place = (first + offset) % count * GROUPS;
                    let axis = place % count + place / count;
                    maps.push((axis, rasteriser.draw(layout.lattice.basis(axis))));
                }
                maps
            };
            for (axis, texels) in frame_pool::run_on_each_core(wanted as usize, work).into_iter().flatten() {
                self.texture.write_layer(axis, texels.as_flattened());
                self.fresh += 1;
                self.drawn += 1;
            }
            if is_late() {
                break;
            }
        }
    }
}

/// Draws maps on one core.
struct MapRasteriser<'a> {
    layout: &'a MapLayout,
    occluders: &'a Occluders<'a>,
    /// From the region's centre to where rays start.
    distance: f64,
    /// The depth at each texel beyond which nothing matters.
    limits: Vec<f32>,
    depths: Vec<f32>,
}

impl<'a> MapRasteriser<'a> {
    fn new(layout: &'a MapLayout, occluders: &'a Occluders) -> Self {
        let Sphere { centre, radius } = layout.region;
        let reach = |bounds: Sphere| bounds.centre.distance(centre) + bounds.radius;
        let distance = radius + if layout.is_local { 0.0 } else { occluders.bounds().map(reach).fold(0.0, f64::max) };
        let side = layout.side as usize;
        let half_side = side as f32 / 2.0;
        let mut limits = vec![f32::NEG_INFINITY; side * side];
        for (row, limits) in limits.chunks_mut(side).enumerate() {
            let half_chord = ((half_side + RIM).powi(2) - (row as f32 + 0.5 - half_side).powi(2)).sqrt();
            let margin = (half_side - half_chord) as usize;
            limits[margin..side - margin].fill((distance + radius) as f32);
        }
        Self { layout, occluders, distance, depths: limits.clone(), limits }
    }

    fn draw(&mut self, basis: DMat3) -> Vec<[u8; 2]> {
        let side = self.layout.side as usize;
        let heights = self.heights(basis);
        let mut opposite = vec![0; heights.len()];
        if self.layout.lattice.is_two_sided() {
            // Seen from the tail, the rows come in reverse.
            let mirrored = self.heights(Lattice::reversed(basis));
            opposite.chunks_mut(side).zip(mirrored.chunks(side).rev()).for_each(|(to, row)| to.copy_from_slice(row));
        }
        heights.into_iter().zip(opposite).map(Into::into).collect()
    }

    fn heights(&mut self, axes: DMat3) -> Vec<u8> {
        let MapLayout { region, side, lod_radius, .. } = *self.layout;
        let beam = Beam { start: region.centre + axes.z_axis * self.distance, axes, half_width: region.radius, side };
        self.depths.copy_from_slice(&self.limits);
        self.occluders.cast(&beam, lod_radius, &mut self.depths);
        let back = (self.distance + region.radius) as f32;
        let scale = f32::from(u8::MAX) / (2.0 * region.radius as f32);
        self.depths.iter().map(|depth| floor_to_byte((back - depth) * scale)).collect()
    }
}

/// The same as a cast, but one that compilers vectorise. Adding 2²³ leaves the nearest whole number in the lowest bits.
#[inline(always)]
fn floor_to_byte(value: f32) -> u8 {
    const UNIT_PRECISION: f32 = (1 << (f32::MANTISSA_DIGITS - 1)) as f32;
    ((value - 0.5).clamp(0.0, u8::MAX.into()) + UNIT_PRECISION).to_bits() as u8
}

//! A composite layer's geometry and colours as buffer textures. They are uploaded once, whole or by pages, and a frame
//! sends ids.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use bytemuck::Pod;
use glam::{Affine3A, Mat4};

use super::page_cache::PageCache;
use super::slot_texels::SlotTexels;
use crate::cull::{ViewProjection, World};
use crate::progress::memory::TryCollect;
use crate::render::Error;
use crate::render::opengl::buffer_texture::BufferTexture;
use crate::render::opengl::gl;
use crate::render::opengl::gl::Gl;
use crate::render::opengl::program::{Program, defines};
use crate::shapes::{ColourRamps, CompositeLayer, FigureLayer};

/// Slots or triangles whose texels one thread makes at a time.
const PIECE: usize = 1 << 11;

/// On llvmpipe, a world with more slots than this, and no triangles, is paged. Sticks hide less, and need a larger one.
const MAX_UNPAGED_SLOTS: u32 = 1 << 19;
const MAX_UNPAGED_SLOTS_WITH_STICKS: u32 = 1 << 22;

/// The colours of the ramp by distance, as in `shade.frag`.
const RAMP_STEPS: usize = 256;

/// The bits of a corner's index in a packed triangle, as in `primitives.glsl`.
const PACKED_INDEX_BITS: u32 = 21;

/// What an empty ramp gives.
const GREY: [u8; 4] = [128; 4];

/// `primitives.glsl` describes their layout.
struct GeometryBuffers {
    /// These and the colours are empty in a paged world.
    points: BufferTexture,
    operators: BufferTexture,
    triangles: BufferTexture,
}

pub struct GpuBuffers {
    /// The lines that specialise `primitives.glsl` to what the world holds.
    pub defines: String,
    /// Whether any colour is by copy or by distance.
    pub uses_ramps: bool,
    layers: Vec<FigureLayer>,
    geometry: Rc<GeometryBuffers>,
    colours: Rc<BufferTexture>,
    pages: Option<Rc<RefCell<PageCache>>>,
    ramps: BufferTexture,
}

impl GpuBuffers {
    /// Shares what it can with `earlier` buffers.
    pub fn new(gl: &Gl, layer: &CompositeLayer, ramps: &ColourRamps, earlier: &[Self]) -> Result<Self, Error> {
        let CompositeLayer { world, layers, .. } = layer;
        let find_earlier = |is_same: fn(&FigureLayer, &FigureLayer) -> bool| {
            let mut candidates = earlier.iter().filter(|buffers| buffers.layers.len() == layers.len());
            candidates.find(|buffers| buffers.layers.iter().zip(layers).all(|(a, b)| is_same(a, b)))
        };
        let sticks = world.stick_slots();
        let max_unpaged = if sticks.is_empty() { MAX_UNPAGED_SLOTS } else { MAX_UNPAGED_SLOTS_WITH_STICKS };
        let is_paged = sticks.end > max_unpaged && world.triangle_slots().is_empty() && gl::is_llvmpipe(gl);
        let texels = SlotTexels::new(world, layers);
        let pieces = pieces(if is_paged { 0..0 } else { texels.slots() });
        let len_of = |slots: &Range<usize>| texels.places(slots).len();

        let geometry = match find_earlier(|a, b| Arc::ptr_eq(&a.shapes, &b.shapes)) {
            Some(buffers) => buffers.geometry.clone(),
            None => {
                let points = |slots: &Range<usize>| texels.points(slots.clone());
                let points = BufferTexture::from_pieces(gl, glow::RGBA32F, &pieces, len_of, points)?;
                Rc::new(GeometryBuffers { points, operators: operators(gl, world)?, triangles: triangles(gl, world)? })
            }
        };
        let colours = match find_earlier(|a, b| Arc::ptr_eq(&a.paint, &b.paint)) {
            Some(buffers) => buffers.colours.clone(),
            None => {
                let colours = |slots: &Range<usize>| texels.colours(slots.clone());
                Rc::new(BufferTexture::from_pieces(gl, glow::RGBA8UI, &pieces, len_of, colours)?)
            }
        };
        let pages = match find_earlier(|a, b| Arc::ptr_eq(&a.shapes, &b.shapes) && Arc::ptr_eq(&a.paint, &b.paint)) {
            Some(buffers) => buffers.pages.clone(),
            None => is_paged.then(|| PageCache::new(gl, &texels)).transpose()?.map(|pages| Rc::new(pages.into())),
        };

        let texel = |colour: Option<&[u8; 3]>| colour.map_or(GREY, |&[red, green, blue]| [red, green, blue, 0]);
        let by_distance = (0..RAMP_STEPS).map(|step| ramps.distance.get(step * ramps.distance.len() / RAMP_STEPS));
        let by_copy = layer.copy_numbers().map(|copy| ramps.copies.get(copy % ramps.copies.len().max(1)));
        let ramp_texels: Vec<_> = by_distance.chain(by_copy).map(texel).try_collect_vec()?;
        Ok(Self {
            defines: defines([
                ("STICKS", !world.stick_slots().is_empty()),
                ("MESHES", !world.triangle_slots().is_empty()),
                ("PACKED_TRIANGLES", packs_triangles(world)),
                ("COPIES", world.operators().any(|operator| operator != Affine3A::IDENTITY)),
                ("PAGED", is_paged),
            ]),
            uses_ramps: layers.iter().any(|layer| layer.paint.has_rules),
            layers: layers.clone(),
            geometry,
            colours,
            pages,
            ramps: BufferTexture::from_slice(gl, glow::RGBA8UI, &ramp_texels)?,
        })
    }

    /// Makes sure that GL has these runs of ids, which must be all that a pass draws and shades.
    pub fn require(&self, world: &World, ids: impl Iterator<Item = Range<u32>> + Clone) -> Result<(), Error> {
        let Some(pages) = &self.pages else { return Ok(()) };
        pages.borrow_mut().require(world, &SlotTexels::new(world, &self.layers), ids)
    }

    /// Activates a program that includes `primitives.glsl`, and sets its uniforms. Texture unit 0 stays free.
    pub fn bind<'a>(&self, program: &'a Program, world: &World, view_projection: &ViewProjection) -> &'a Program {
        program.activate(view_projection);
        let pages = self.pages.as_ref().map(|pages| pages.borrow());
        let pages = pages.as_deref();
        let samplers = [
            ("points", pages.map_or(&self.geometry.points, |pages| &pages.points)),
            ("operators", &self.geometry.operators),
            ("triangles", &self.geometry.triangles),
            ("colours", pages.map_or(&*self.colours, |pages| &pages.colours)),
            ("ramps", &self.ramps),
        ];
        let page_table = pages.map(|pages| ("page_table", &pages.table_texture));
        for ((name, texture), unit) in samplers.into_iter().chain(page_table).zip(1..) {
            texture.bind(unit);
            program.sampler(name, unit);
        }
        program
            .floats("projection", view_projection.projection.as_ref())
            .floats("modelview", view_projection.modelview.as_ref())
            .float("near", view_projection.near)
            .float("far", view_projection.far)
            .floats("clip_plane", view_projection.clip_plane.as_ref())
            .unsigned("shows_back_faces", view_projection.shows_back_faces.into())
            .unsigned("slot_bits", world.slot_bits())
            .unsigned("first_stick_slot", world.stick_slots().start)
            .unsigned("first_triangle_slot", world.triangle_slots().start)
    }
}

fn pieces(all: Range<usize>) -> Vec<Range<usize>> {
    all.clone().step_by(PIECE).map(|first| first..all.end.min(first + PIECE)).collect()
}

fn operators(gl: &Gl, world: &World) -> Result<BufferTexture, Error> {
    let rows = |operator: Affine3A| [0, 1, 2].map(|row| Mat4::from(operator).row(row));
    BufferTexture::from_slice(gl, glow::RGBA32F, world.operators().map(rows).try_collect_vec()?.as_flattened())
}

/// Whether a triangle fits half a texel of the usual size. Shading then waits less for memory.
fn packs_triangles(world: &World) -> bool {
    !world.triangle_slots().is_empty() && world.stick_slots().start <= 1 << PACKED_INDEX_BITS
}

fn triangles(gl: &Gl, world: &World) -> Result<BufferTexture, Error> {
    if !packs_triangles(world) {
        return triangle_texture(gl, world, glow::RGBA32UI, |[a, b, c]| [a, b, c, 0]);
    }
    triangle_texture(gl, world, glow::RG32UI, |[a, b, c]| {
        [a | c << PACKED_INDEX_BITS, b | c >> (u32::BITS - PACKED_INDEX_BITS) << PACKED_INDEX_BITS]
    })
}

fn triangle_texture<T: Pod + Send>(
    gl: &Gl,
    world: &World,
    format: u32,
    texel: impl Fn([u32; 3]) -> T + Sync,
) -> Result<BufferTexture, Error> {
    let bodies = world.bodies().zip(world.first_slots());
    let pieces: Vec<_> =
        bodies.flat_map(|(body, first)| body.triangles().chunks(PIECE).map(move |run| (run, first))).collect();
    let texels = |&(run, first): &(&[[u32; 3]], u32)| {
        run.iter().map(|corners| texel(corners.map(|corner| first + corner))).collect()
    };
    BufferTexture::from_pieces(gl, format, &pieces, |(run, _)| run.len(), texels)
}

//! A composite layer's geometry and colours as buffer textures. They are uploaded once; a frame sends only ids.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use bytemuck::Pod;
use glam::{Affine3A, IVec3, Mat4, Vec4};

use super::Error;
use super::gl::{BufferTexture, Gl};
use super::program::{Program, defines};
use crate::cull::{Body, ViewProjection, World};
use crate::progress::memory::TryCollect;
use crate::shapes::{ColourRamps, CompositeLayer, FigureLayer};

/// Texels that are converted and uploaded at a time, so that no second copy of a large world is made.
const UPLOAD_TEXELS: usize = 1 << 13;

/// The colours of the ramp by distance, as in `shade.frag`.
const RAMP_STEPS: usize = 256;

/// The bits of a corner's index in a packed triangle, as in `primitives.glsl`.
const PACKED_INDEX_BITS: u32 = 21;

/// What an empty ramp gives.
const GREY: [u8; 4] = [128; 4];

/// `primitives.glsl` describes their layout.
struct GeometryBuffers {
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
        let geometry = match find_earlier(|a, b| Arc::ptr_eq(&a.shapes, &b.shapes)) {
            Some(buffers) => buffers.geometry.clone(),
            None => Rc::new(GeometryBuffers::new(gl, world)?),
        };
        let colours = match find_earlier(|a, b| Arc::ptr_eq(&a.paint, &b.paint)) {
            Some(buffers) => buffers.colours.clone(),
            None => {
                let bodies = layers.iter().flat_map(|layer| &layer.paint.bodies).zip(world.bodies());
                let of_spheres = bodies.clone().flat_map(|(colours, body)| {
                    upload_runs(body.level_lengths().sum()).map(|run| colours.spheres(run))
                });
                let of_sticks = bodies
                    .flat_map(|(colours, body)| upload_runs(body.stick_count()).map(|run| colours.sticks(body, run)));
                Rc::new(BufferTexture::new(gl, glow::RGBA8UI, point_count(world), of_spheres.chain(of_sticks))?)
            }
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
            ]),
            uses_ramps: layers.iter().any(|layer| layer.paint.has_rules),
            layers: layers.clone(),
            geometry,
            colours,
            ramps: BufferTexture::new(gl, glow::RGBA8UI, ramp_texels.len(), [ramp_texels].iter())?,
        })
    }

    /// Activates a program that includes `primitives.glsl`, and sets its uniforms. Texture unit 0 stays free.
    pub fn bind<'a>(&self, program: &'a Program, world: &World, view_projection: &ViewProjection) -> &'a Program {
        program.activate(view_projection);
        let samplers = [
            ("points", &self.geometry.points),
            ("operators", &self.geometry.operators),
            ("triangles", &self.geometry.triangles),
            ("colours", &*self.colours),
            ("ramps", &self.ramps),
        ];
        for ((name, texture), unit) in samplers.into_iter().zip(1..) {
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

impl GeometryBuffers {
    fn new(gl: &Gl, world: &World) -> Result<Self, Error> {
        let spheres = world.bodies().flat_map(|body| {
            let of_level = move |(level, length)| upload_runs(length).map(move |run| sphere_texels(body, level, run));
            body.level_lengths().enumerate().flat_map(of_level)
        });
        let sticks = world.bodies().flat_map(|body| {
            let ends = |index| body.stick(index).ends.map(|end| end.extend(body.stick(index).radius));
            upload_runs(body.stick_count()).map(move |run| run.flat_map(ends).collect())
        });
        let triangles = if packs_triangles(world) {
            triangle_texture(gl, world, glow::RG32UI, |[a, b, c]| {
                [a | c << PACKED_INDEX_BITS, b | c >> (u32::BITS - PACKED_INDEX_BITS) << PACKED_INDEX_BITS]
            })
        } else {
            triangle_texture(gl, world, glow::RGBA32UI, |[a, b, c]| [a, b, c, 0])
        };
        let rows = |operator: Affine3A| [0, 1, 2].map(|row| Mat4::from(operator).row(row));
        let operators = world.operators().map(rows).try_collect_vec()?.into_flattened();
        Ok(Self {
            points: BufferTexture::new(gl, glow::RGBA32F, point_count(world), spheres.chain(sticks))?,
            operators: BufferTexture::new(gl, glow::RGBA32F, operators.len(), [operators].iter())?,
            triangles: triangles?,
        })
    }
}

/// Whether a triangle fits half a texel of the usual size. Shading then waits less for memory.
fn packs_triangles(world: &World) -> bool {
    !world.triangle_slots().is_empty() && world.stick_slots().start <= 1 << PACKED_INDEX_BITS
}

fn triangle_texture<T: Pod>(
    gl: &Gl,
    world: &World,
    format: u32,
    texel: impl Fn([u32; 3]) -> T + Copy,
) -> Result<BufferTexture, Error> {
    let pieces = world.bodies().zip(world.first_slots()).flat_map(|(body, first)| {
        let texel = move |corners: &[u32; 3]| texel(corners.map(|corner| first + corner));
        body.triangles().chunks(UPLOAD_TEXELS).map(move |run| run.iter().map(texel).collect::<Vec<_>>())
    });
    BufferTexture::new(gl, format, world.triangle_slots().len(), pieces)
}

/// One for each sphere, and two for each stick.
fn point_count(world: &World) -> usize {
    world.stick_slots().end as usize + world.stick_slots().len()
}

fn upload_runs(length: usize) -> impl Iterator<Item = Range<usize>> {
    (0..length).step_by(UPLOAD_TEXELS).map(move |first| first..length.min(first + UPLOAD_TEXELS))
}

/// A vertex has its normal where a sphere has its radius, as three biased bytes.
fn sphere_texels(body: &Body, level: usize, run: Range<usize>) -> Vec<Vec4> {
    let mut texels = body.spheres(level, run.clone());
    let normals = body.normals().get(run).filter(|_| level == 0).unwrap_or_default();
    for (texel, normal) in texels.iter_mut().zip(normals) {
        texel.w = (normal.as_ivec3() - i32::from(i8::MIN)).dot(IVec3::new(1, 1 << 8, 1 << 16)) as f32;
    }
    texels
}

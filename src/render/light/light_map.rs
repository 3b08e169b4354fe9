//! The passes from depth maps to a light map: how much of the sky and of the lamp each pixel's surface sees.

use std::rc::Rc;

use glam::{DMat3, DMat4, DVec4, UVec2, Vec2};

use super::depth_maps::GROUPS;
use super::layer_maps::{LightSource, Role};
use super::region::FADE;
use crate::cull::{Coverage, PixelRect, ViewProjection};
use crate::geometry::{Camera, Sphere};
use crate::render::Error;
use crate::render::lighting::{LAMP_DIRECTION, LightQuality};
use crate::render::opengl::array_texture::{R32UI, RG32UI, RGBA16F};
use crate::render::opengl::draw_calls::{Blend, DrawCalls};
use crate::render::opengl::gl::Gl;
use crate::render::opengl::program::{Program, Programs, ShaderPass};
use crate::render::opengl::render_target::RenderTarget;

/// The most rows of a draft's light map, with a GPU and without.
const GPU_DRAFT_ROWS: u32 = 540;
const CPU_DRAFT_ROWS: u32 = 128;

/// The most maps of a set that one texel is tested against, short of fine light.
const MAPS_PER_TEXEL: u32 = 16;

/// Where the lamp has no maps of its own, those of the sky within this angle of it stand for it.
const WIDE_LAMP_RADIUS: f32 = 25f32.to_radians();

/// A texel of a light map where nothing shows, as in `light_map.glsl`.
const NO_SURFACE: u32 = 0;

/// The texture unit of the light map in `shade.frag`, past those of the geometry.
const LIGHT_MAP_UNIT: u32 = 7;

pub struct LightPrograms {
    gather: Rc<Program>,
    filter: Rc<Program>,
}

impl LightPrograms {
    pub fn new(gl: &Gl, programs: &mut Programs) -> Result<Self, Error> {
        let mut get = |pass| programs.get(gl, pass, "");
        Ok(Self { gather: get(ShaderPass::GatherLight)?, filter: get(ShaderPass::FilterLight)? })
    }
}

/// The bilateral filter of `filter_light.frag`.
struct Filter {
    /// In texels of the depth maps.
    radius: f32,
    taps: u32,
    min_cosine: f32,
}

impl Filter {
    /// So many lie three by three, whatever the radius. Any other number lie on a spiral.
    const TENT_TAPS: u32 = 9;
}

impl LightQuality {
    /// No filter reaches farther than this part of the picture's height, nor than so many pixels.
    const MAX_FILTER_SHARE: f32 = 1.0 / 30.0;
    const MAX_FILTER_PIXELS: f32 = 160.0;

    fn max_filter_radius(rows: f32) -> f32 {
        (Self::MAX_FILTER_SHARE * rows).min(Self::MAX_FILTER_PIXELS)
    }

    /// From how many pixels away the light of one may come, in a picture of so many rows. It is even.
    pub fn reach(rows: u32) -> u32 {
        (Self::max_filter_radius(rows as f32) as u32 + 4).next_multiple_of(2)
    }

    fn filter(self) -> Filter {
        match self {
            Self::Draft { has_gpu: false } => Filter { radius: 2.0, taps: Filter::TENT_TAPS, min_cosine: -1.2 },
            Self::Draft { has_gpu: true } | Self::Quick => Filter { radius: 2.5, taps: 16, min_cosine: 0.3 },
            Self::Fine => Filter { radius: 4.0, taps: 24, min_cosine: 0.85 },
        }
    }
}

/// The pixels at which light is found: one in each square of `spacing` pixels.
#[derive(Clone, Copy)]
pub struct LightGrid<'a> {
    /// That of the pixels.
    pub view_projection: &'a ViewProjection,
    pub quality: LightQuality,
}

impl LightGrid<'_> {
    fn spacing(self) -> u32 {
        let rows = self.view_projection.size.y;
        match self.quality {
            LightQuality::Draft { has_gpu } => rows.div_ceil(if has_gpu { GPU_DRAFT_ROWS } else { CPU_DRAFT_ROWS }),
            LightQuality::Quick | LightQuality::Fine => 1,
        }
    }

    /// The first texel whose pixel is at or past a pixel.
    fn texel_from(self, pixel: UVec2) -> UVec2 {
        (pixel + (self.spacing() - 1) / 2) / self.spacing()
    }

    pub fn size(self) -> UVec2 {
        self.texel_from(self.view_projection.size).max(UVec2::ONE)
    }

    /// The texels whose pixels are covered.
    pub fn coverage(self, pixels: &Coverage) -> Coverage {
        pixels.map(|rect| PixelRect { low: self.texel_from(rect.low), high: self.texel_from(rect.high) })
    }

    /// Tells an active program which pixel each texel stands for.
    pub fn bind(self, program: &Program) -> &Program {
        let spacing = self.spacing();
        program
            .float("light_spacing", spacing as f32)
            .float("light_offset", (spacing / 2) as f32 + 0.5 - spacing as f32 / 2.0)
            .floats("light_size", self.size().as_vec2().as_ref())
    }
}

/// They have the size of the frame's other targets.
pub struct LightTargets {
    /// The depth and the normal at each texel, for one composite layer at a time.
    pub surfaces: RenderTarget,
    /// What `gather_light.frag` adds up.
    sums: RenderTarget,
    /// One for each composite layer.
    light_maps: RenderTarget,
}

impl LightTargets {
    pub fn new(gl: &Gl) -> Self {
        let target = |formats| RenderTarget::new(gl, formats);
        Self { surfaces: target(&[RG32UI]), sums: target(&[RGBA16F]), light_maps: target(&[R32UI]) }
    }

    pub fn resize(&mut self, size: UVec2, layers: usize) -> Result<(), Error> {
        self.surfaces.resize(size, layers.min(1))?;
        self.sums.resize(size, layers.min(1))?;
        self.light_maps.resize(size, layers)
    }

    /// Empties a layer's light map, unless each of its texels is about to be drawn.
    pub fn clear(&self, layer: usize, grid: LightGrid, texels: &Coverage) {
        if !texels.is_whole(grid.size()) {
            self.light_maps.clear_integers(layer, NO_SURFACE);
        }
    }

    /// Gives the active program a layer's light map, which was made for rays that are `shift` pixels from its own.
    pub fn bind(&self, program: &Program, layer: Option<usize>, grid: LightGrid, shift: Vec2) {
        grid.bind(self.light_maps.bind(program, "light_maps", LIGHT_MAP_UNIT))
            .float("light_layer", layer.map_or(-1.0, |layer| layer as f32))
            .floats("light_shift", shift.as_ref());
    }
}

/// Makes the light map of one composite layer, whose surfaces have been drawn.
pub struct LightPasses<'a> {
    pub draw_calls: &'a DrawCalls,
    pub programs: &'a LightPrograms,
    pub targets: &'a LightTargets,
    pub grid: LightGrid<'a>,
    pub camera: &'a Camera,
    /// The height of the whole picture, in points of the frame's grid.
    pub rows: f32,
}

impl LightPasses<'_> {
    /// Sums the light at some texels.
    pub fn gather(&self, sources: &[LightSource], texels: &Coverage) {
        for (index, source) in sources.iter().enumerate() {
            self.bind_gather(source);
            let blend = if index == 0 { Blend::Replace } else { Blend::Add };
            self.draw_calls.cover(&self.targets.sums, 0, self.grid.size(), texels, blend);
        }
    }

    fn bind_gather(&self, &LightSource { maps, role, detail, leak }: &LightSource) {
        let lattice = maps.layout.lattice;
        let region = maps.layout.region;
        let half_side = f64::from(maps.layout.side) / 2.0;
        let eye_to_file = ViewProjection::eye_to_file(self.camera);
        let eye_to_maps = DMat4::from_mat3(lattice.frame.transpose() * maps.layout.texel_size().recip())
            * DMat4::from_translation(-region.centre)
            * eye_to_file;
        let lamp = (DMat3::from_mat4(eye_to_maps) * LAMP_DIRECTION).normalize();
        let is_fine = self.grid.quality == LightQuality::Fine;
        let stride = if is_fine { 1 } else { GROUPS.max(lattice.count / MAPS_PER_TEXEL) };
        // Those that a square of four texels takes.
        let count = (lattice.count / stride.div_ceil(GROUPS)) as f32;
        let rim = WIDE_LAMP_RADIUS.cos();
        // A direction's weight in the lamp is linear in its cosine with the lamp's middle. The weights add up to about 1.
        let lamp_kernel = match role {
            Role::Sky => [0.0, 0.0],
            Role::Lamp => [count.recip(), 0.0],
            Role::SkyAndLamp => [1.0, -rim].map(|term| 2.0 * term / (count * (1.0 - rim).powi(2))),
        };
        let program = self.activate(&self.programs.gather, detail);
        maps.texture.bind(1);
        self.targets
            .surfaces
            .bind(program, "surfaces", 0)
            .sampler("depth_maps", 1)
            .floats("eye_to_maps", eye_to_maps.as_mat4().as_ref())
            .float("half_side", half_side as f32)
            .float("map_count", lattice.count as f32)
            .float("map_stride", stride as f32)
            .float("cosine_step", lattice.cosine_step() as f32)
            .float("azimuth_step", lattice.azimuth_step() as f32)
            .float("sky_weight", if role == Role::Lamp { 0.0 } else { count.recip() })
            .float("leak", leak)
            .floats("lamp_middle", lamp.as_vec3().as_ref())
            .floats("lamp_kernel", &lamp_kernel)
            .unsigned("is_detail", (detail == Some(region)).into());
    }

    /// Smooths what has been gathered from some sources into the light map of a layer.
    pub fn filter(&self, sources: &[LightSource], layer: usize, texels: &Coverage) {
        let LightTargets { surfaces, sums, light_maps } = self.targets;
        let (Some(whole), Some(finest)) = (sources.first(), sources.last()) else { return };
        let Filter { radius, taps, min_cosine } = self.grid.quality.filter();
        let program = self.activate(&self.programs.filter, whole.detail);
        sums.bind(surfaces.bind(program, "surfaces", 0), "sums", 1)
            .floats("filter_radii", &[whole, finest].map(|source| radius * source.maps.layout.texel_size() as f32))
            .float("max_radius", LightQuality::max_filter_radius(self.rows) / self.grid.spacing() as f32)
            .float("tap_count", taps as f32)
            .float("min_cosine", min_cosine);
        self.draw_calls.cover(light_maps, layer, self.grid.size(), texels, Blend::Replace);
    }

    /// Activates a program, and sets the uniforms of `light_map.glsl`.
    fn activate<'a>(&self, program: &'a Program, detail: Option<Sphere>) -> &'a Program {
        let file_to_eye = ViewProjection::eye_to_file(self.camera).inverse();
        let sphere =
            detail.map_or(DVec4::ZERO, |detail| file_to_eye.transform_point3(detail.centre).extend(detail.radius));
        self.grid
            .bind(program.activate(self.grid.view_projection))
            .floats("detail_sphere", sphere.as_vec4().as_ref())
            .float("detail_fade", FADE as f32)
    }
}

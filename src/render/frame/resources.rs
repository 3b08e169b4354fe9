//! The render targets and programs that a frame is drawn with, and the passes from its visibility buffer to its
//! picture: shading, and the composite with outlines and transparency.

use std::rc::Rc;

use glam::{DVec2, U8Vec3};

use super::cap_maps::CapMaps;
use super::light_pass::LightKey;
use super::peeling::{FrontPeel, Peel, peels};
use crate::cull::{Coverage, INFINITE_DEPTH, PixelRect, ViewProjection};
use crate::render::light::{LightGrid, LightPrograms, LightTargets};
use crate::render::opengl::array_texture::{DEPTH32F, R32UI, RG32UI, RGBA8};
use crate::render::opengl::draw_calls::{Blend, DrawCalls};
use crate::render::opengl::gl;
use crate::render::opengl::gl::Gl;
use crate::render::opengl::program::{Program, Programs, ShaderPass, defines};
use crate::render::opengl::render_target::RenderTarget;
use crate::render::upload::gpu_buffers::GpuBuffers;
use crate::render::view::FramePlan;
use crate::render::{Error, Look};
use crate::shapes::Figure;

/// Keeps a ramp whose ends are equal from dividing by zero, in angstroms.
const MIN_RAMP_LENGTH: f32 = 1e-6;

/// Keeps the logarithm of an opaque layer's transmittance finite.
const MIN_TRANSMITTANCE: f32 = 1e-9;

/// The outline of the selection is a point of the grid wide for so many rows.
const ROWS_PER_SELECTION_WIDTH: f32 = 500.0;

/// The programs that draw one peel.
pub struct PeelPrograms {
    pub impostor: Rc<Program>,
    pub shade: Rc<Program>,
    /// Finds depths and normals for the light map, if there is one.
    surfaces: Option<Rc<Program>>,
}

/// How a peel has been shaded.
pub struct ShadedLayer {
    pub view_projection: ViewProjection,
    pub coverage: Coverage,
}

/// The render targets of a frame. They have one size.
pub struct FrameTargets {
    /// The id of the primitive at each pixel, and its depth.
    pub visibility: RenderTarget,
    pub picture: RenderTarget,
    /// The depth and the shaded colour of each peel.
    shaded_layers: RenderTarget,
    pub light: LightTargets,
    /// For each composite layer, what its light map shows, if that is finished.
    pub light_keys: Vec<Option<LightKey>>,
    is_coarse: bool,
}

impl FrameTargets {
    fn new(gl: &Gl, is_coarse: bool) -> Self {
        let target = |formats| RenderTarget::new(gl, formats);
        Self {
            visibility: target(&[R32UI, DEPTH32F]),
            picture: target(&[RGBA8]),
            shaded_layers: target(&[RG32UI]),
            light: LightTargets::new(gl),
            light_keys: Vec::new(),
            is_coarse,
        }
    }
}

pub struct FrameResources {
    pub gl: Gl,
    pub is_llvmpipe: bool,
    pub draw_calls: DrawCalls,
    /// Those of the latest frame.
    pub targets: FrameTargets,
    /// Coarse frames have small ones of their own, which cost less to clear. The two kinds take turns in every drag.
    other_targets: FrameTargets,
    programs: Programs,
    pub peels: Vec<Peel>,
    pub peel_programs: Vec<PeelPrograms>,
    /// For each composite layer.
    cap_maps: Vec<Option<CapMaps>>,
    /// Unless one opaque layer is shaded straight into the picture.
    composite: Option<Rc<Program>>,
    /// In the studio look.
    pub light_programs: Option<LightPrograms>,
}

impl FrameResources {
    pub fn new(gl: &Gl) -> Result<Self, Error> {
        Ok(Self {
            gl: gl.clone(),
            is_llvmpipe: gl::is_llvmpipe(gl),
            draw_calls: DrawCalls::new(gl)?,
            targets: FrameTargets::new(gl, false),
            other_targets: FrameTargets::new(gl, true),
            programs: Programs::default(),
            peels: Vec::new(),
            peel_programs: Vec::new(),
            cap_maps: Vec::new(),
            composite: None,
            light_programs: None,
        })
    }

    /// Compiles the programs that are the same for every figure.
    pub fn precompile(&mut self) -> Result<(), Error> {
        LightPrograms::new(&self.gl, &mut self.programs).map(drop)
    }

    /// Readies the targets and the programs that a frame needs.
    pub fn prepare(&mut self, plan: &FramePlan, figure: &Figure, buffers: &[GpuBuffers]) -> Result<(), Error> {
        let size = if plan.is_coarse() { plan.grid_size() } else { plan.target_size };
        let layers = buffers.len();
        self.peels = peels(figure, &plan.view);
        let is_studio = plan.view.look == Look::Studio;
        let is_transparent = figure.composite_layers().iter().any(|layer| layer.opacity() < 1.0);
        let is_deferred =
            layers > 0 && (is_transparent || layers > 1 || plan.view.has_outlines() || figure.has_selection());
        if self.targets.is_coarse != plan.is_coarse() {
            std::mem::swap(&mut self.targets, &mut self.other_targets);
        }
        let FrameTargets { visibility, picture, shaded_layers, light, light_keys, .. } = &mut self.targets;
        if picture.size != size || light_keys.len() != layers || !is_studio {
            *light_keys = std::iter::repeat_with(|| None).take(layers).collect();
        }
        picture.resize(size, 1)?;
        visibility.resize(size, 1)?;
        shaded_layers.resize(size, if is_deferred { self.peels.len() } else { 0 })?;
        light.resize(size, if is_studio { layers } else { 0 })?;

        let mut earlier = std::mem::take(&mut self.cap_maps).into_iter();
        let cap_maps = |layer| match is_studio {
            true => CapMaps::new(&self.gl, layer, &plan.view, earlier.next().flatten()),
            false => Ok(None),
        };
        self.cap_maps = figure.composite_layers().iter().map(cap_maps).collect::<Result<_, _>>()?;

        let mut program = |pass, defines: &str| self.programs.get(&self.gl, pass, defines);
        let peel_programs = |&Peel { layer, is_behind }: &Peel| {
            let buffers = &buffers[layer];
            let mut program = |pass, defines: String| program(pass, &(defines + &buffers.defines));
            let shading = defines([
                ("DEFERRED", is_deferred),
                ("RAMPS", buffers.uses_ramps),
                ("STUDIO", is_studio),
                ("CAP_MAPS", self.cap_maps[layer].is_some()),
            ]);
            Ok(PeelPrograms {
                impostor: program(ShaderPass::Impostor, defines([("PEELED", is_behind)]))?,
                shade: program(ShaderPass::Shade, shading)?,
                surfaces: is_studio.then(|| program(ShaderPass::Shade, defines([("SURFACES", true)]))).transpose()?,
            })
        };
        self.peel_programs = self.peels.iter().map(peel_programs).collect::<Result<_, Error>>()?;
        let effects = defines([
            (&*format!("LAYERS {}", self.peels.len()), true),
            ("STUDIO", is_studio),
            ("ANGLE_DEPENDENT_OPACITY", is_studio && is_transparent),
            ("INK", is_studio && plan.view.effects.lighting == crate::render::Lighting::Ink),
            ("OUTLINES", plan.view.has_outlines()),
            ("SELECTION", figure.has_selection()),
        ]);
        self.composite = is_deferred.then(|| program(ShaderPass::Composite, &effects)).transpose()?;
        self.light_programs = is_studio.then(|| LightPrograms::new(&self.gl, &mut self.programs)).transpose()?;
        Ok(())
    }

    /// Frees every render target. The next frame makes them again.
    pub fn release_memory(&mut self) {
        self.targets = FrameTargets::new(&self.gl, false);
        self.other_targets = FrameTargets::new(&self.gl, true);
        self.cap_maps.clear();
        // A driver frees what has been deleted only once the commands that used it are done.
        gl::finish(&self.gl);
    }

    /// The peel that another must lie behind, if there is one.
    pub fn front_of(&self, peel: usize) -> Option<FrontPeel<'_>> {
        self.peels[peel].is_behind.then(|| FrontPeel { shaded_layers: &self.targets.shaded_layers, index: peel - 1 })
    }

    /// Finds the depths and normals for the light map of the peel whose visibility buffer has just been filled.
    pub fn draw_surfaces(
        &self,
        figure: &Figure,
        peel: usize,
        buffers: &GpuBuffers,
        grid: LightGrid,
        texels: &Coverage,
    ) {
        let Some(program) = &self.peel_programs[peel].surfaces else { return };
        let FrameTargets { visibility, light, .. } = &self.targets;
        if !texels.is_whole(grid.size()) {
            light.surfaces.clear_integers(0, INFINITE_DEPTH.to_bits());
        }
        buffers.bind(program, &figure.composite_layers()[self.peels[peel].layer].world, grid.view_projection);
        grid.bind(visibility.bind(program, "visibility", 0));
        self.draw_calls.cover(&light.surfaces, 0, grid.size(), texels, Blend::Replace);
    }

    /// Shades the visibility buffer that has just been filled for a sample of a peel.
    pub fn shade(
        &self,
        plan: &FramePlan,
        figure: &Figure,
        peel: usize,
        buffers: &GpuBuffers,
        shaded @ ShadedLayer { view_projection, coverage }: &ShadedLayer,
        sample: usize,
    ) {
        let Peel { layer, is_behind } = self.peels[peel];
        let composite_layer = &figure.composite_layers()[layer];
        let world = &composite_layer.world;
        let ramps = figure.ramps();
        let ramp_centre = view_projection.modelview.transform_point3((ramps.centre - world.origin()).as_vec3());
        let [ramp_start, ramp_end] = ramps.range;
        let FrameTargets { visibility, shaded_layers, light, .. } = &self.targets;
        let program = buffers.bind(&self.peel_programs[peel].shade, world, view_projection);
        visibility
            .bind(program, "visibility", 0)
            .unsigned("is_peeled", is_behind.into())
            .floats("ramp_centre", &[ramp_centre.x, ramp_centre.y, -ramp_centre.z])
            .float("ramp_start", ramp_start)
            .float("ramp_rate", (ramp_end - ramp_start).max(MIN_RAMP_LENGTH).recip());
        if plan.view.look == Look::Studio {
            let shift = DVec2::from(plan.samples()[sample]) - DVec2::from(plan.samples()[0]);
            let grid = LightGrid { view_projection, quality: plan.light_quality(composite_layer, !self.is_llvmpipe) };
            let is_lit = plan.is_lit(composite_layer) && !is_behind;
            light.bind(program, is_lit.then_some(layer), grid, shift.as_vec2());
            plan.view.effects.bind(program, plan.view.has_light_background());
        }
        if let Some(cap_maps) = &self.cap_maps[layer] {
            cap_maps.bind(program, &plan.view.camera);
        }
        if self.composite.is_none() {
            return self.draw_to_picture(program, plan, figure, std::slice::from_ref(shaded), sample);
        }
        if !coverage.is_whole(view_projection.size) {
            shaded_layers.clear_integers(peel, INFINITE_DEPTH.to_bits());
        }
        self.draw_calls.cover(shaded_layers, peel, view_projection.size, coverage, Blend::Replace);
    }

    /// Adds a sample to the picture, once each peel has been shaded.
    pub fn composite(&self, plan: &FramePlan, figure: &Figure, shaded: &[ShadedLayer], sample: usize) {
        let Some(ShadedLayer { view_projection, .. }) = shaded.first() else {
            return self.targets.picture.clear(glow::COLOR, plan.view.premultiplied_background());
        };
        let Some(program) = &self.composite else { return };
        let line_colour = U8Vec3::from(plan.view.effects.outline_colour.0).as_vec3() / 255.0;
        self.targets
            .shaded_layers
            .bind(program.activate(view_projection), "layers", 0)
            .floats("layer_size", view_projection.size.as_vec2().as_ref())
            .float("line_width", plan.line_width(sample))
            .float("selection_width", (plan.rows() / ROWS_PER_SELECTION_WIDTH).ceil())
            .floats("line_colour", line_colour.as_ref());
        for (index, layer) in self.peels.iter().map(|peel| &figure.composite_layers()[peel.layer]).enumerate() {
            let transmittance = (1.0 - layer.opacity()).max(MIN_TRANSMITTANCE);
            program.floats(&format!("opacities[{index}]"), &[layer.opacity(), transmittance.log2()]);
            // An outline would cover all of a cell's thin edges.
            program.float(&format!("has_outline[{index}]"), layer.is_lit().into());
        }
        self.draw_to_picture(program, plan, figure, shaded, sample);
    }

    /// Draws with the active program where the layers may show. A first sample fills the rest with the background.
    fn draw_to_picture(
        &self,
        program: &Program,
        plan: &FramePlan,
        figure: &Figure,
        shaded: &[ShadedLayer],
        sample: usize,
    ) {
        let picture = &self.targets.picture;
        let background = plan.view.premultiplied_background();
        program.floats("background", &background);
        if let Some(bounds) = figure.bounds() {
            plan.view.fog(bounds).bind(program);
        }
        // Blending may round the background, so later samples cover the same pixels at every level of culling.
        let coverage = if figure.has_selection() {
            // Its outline lies outside what the layers cover.
            Coverage::of(std::iter::once(PixelRect::of(plan.grid_size())))
        } else if sample == 0 {
            Coverage::of(shaded.iter().flat_map(|layer| layer.coverage.rects()))
        } else {
            Coverage::of(shaded.iter().map(|layer| layer.view_projection.screen_bounds))
        };
        if sample == 0 && !coverage.is_whole(plan.grid_size()) {
            picture.clear(glow::COLOR, background);
        }
        let blend = if sample == 0 { Blend::Replace } else { Blend::Average { earlier_samples: sample } };
        self.draw_calls.cover(picture, 0, plan.grid_size(), &coverage, blend);
    }
}

//! The render targets and programs that a frame is drawn with, and the passes from its visibility buffer to its
//! picture: shading, ambient occlusion, and the composite with outlines, fog and transparency.

use std::rc::Rc;

use super::ambient_occlusion::{SsaoMap, SsaoPrograms, bind_layers};
use super::draw_calls::DrawCalls;
use super::gl::{self, Gl};
use super::gpu_buffers::GpuBuffers;
use super::program::{Program, Programs, ShaderPass, defines};
use super::render_target::{DEPTH32F, R32UI, RG32UI, RGBA8, RenderTarget};
use super::view::FramePlan;
use super::{Error, Look};
use crate::cull::{Coverage, INFINITE_DEPTH, ViewProjection};
use crate::shapes::Figure;

/// Keeps a ramp whose ends are equal from dividing by zero, in angstroms.
const MIN_RAMP_LENGTH: f32 = 1e-6;

/// Keeps the logarithm of an opaque layer's transmittance finite.
const MIN_TRANSMITTANCE: f32 = 1e-9;

/// The programs that draw one composite layer.
pub struct LayerPrograms {
    pub impostor: Rc<Program>,
    pub shade: Rc<Program>,
}

/// How a composite layer has been shaded.
pub struct ShadedLayer {
    pub view_projection: ViewProjection,
    pub coverage: Coverage,
}

/// The render targets of a frame. They have one size.
pub struct FrameTargets {
    /// The id of the primitive at each pixel, and its depth.
    pub visibility: RenderTarget,
    pub picture: RenderTarget,
    /// The depth and the shaded colour of each composite layer.
    shaded_layers: RenderTarget,
    ssao: SsaoMap,
    is_coarse: bool,
}

impl FrameTargets {
    fn new(gl: &Gl, is_coarse: bool) -> Self {
        let target = |formats| RenderTarget::new(gl, formats);
        Self {
            visibility: target(&[R32UI, DEPTH32F]),
            picture: target(&[RGBA8]),
            shaded_layers: target(&[RG32UI]),
            ssao: SsaoMap::new(gl),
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
    pub layer_programs: Vec<LayerPrograms>,
    /// Unless one opaque layer is shaded straight into the picture.
    composite: Option<Rc<Program>>,
    /// If this frame draws the SSAO map.
    ssao_programs: Option<SsaoPrograms>,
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
            layer_programs: Vec::new(),
            composite: None,
            ssao_programs: None,
        })
    }

    /// Compiles the programs that are the same for every figure.
    pub fn precompile(&mut self) -> Result<(), Error> {
        SsaoPrograms::new(&self.gl, &mut self.programs).map(drop)
    }

    /// Readies the targets and the programs that a frame needs.
    pub fn prepare(&mut self, plan: &FramePlan, figure: &Figure, buffers: &[GpuBuffers]) -> Result<(), Error> {
        let size = if plan.is_coarse() { plan.grid_size() } else { plan.target_size };
        let layers = buffers.len();
        let is_studio = plan.view.look == Look::Studio;
        let is_transparent = figure.composite_layers().iter().any(|layer| layer.opacity() < 1.0);
        let is_deferred = layers > 0 && (is_studio || is_transparent || layers > 1 || plan.view.outlines);
        if self.targets.is_coarse != plan.is_coarse() {
            std::mem::swap(&mut self.targets, &mut self.other_targets);
        }
        let FrameTargets { visibility, picture, shaded_layers, ssao, .. } = &mut self.targets;
        picture.resize(size, 1)?;
        visibility.resize(size, 1)?;
        shaded_layers.resize(size, if is_deferred { layers } else { 0 })?;
        ssao.targets().into_iter().try_for_each(|target| target.resize(size, usize::from(is_studio)))?;

        let mut program = |pass, defines: &str| self.programs.get(&self.gl, pass, defines);
        let layer_programs = |buffers: &GpuBuffers| {
            let shading = defines([("DEFERRED", is_deferred), ("RAMPS", buffers.uses_ramps)]);
            Ok(LayerPrograms {
                impostor: program(ShaderPass::Impostor, &buffers.defines)?,
                shade: program(ShaderPass::Shade, &(shading + &buffers.defines))?,
            })
        };
        self.layer_programs = buffers.iter().map(layer_programs).collect::<Result<_, Error>>()?;
        let effects = defines([
            (&*format!("LAYERS {layers}"), true),
            ("STUDIO", is_studio),
            ("ANGLE_DEPENDENT_OPACITY", is_studio && is_transparent),
            ("OUTLINES", plan.view.outlines),
        ]);
        self.composite = is_deferred.then(|| program(ShaderPass::Composite, &effects)).transpose()?;
        let draws_ssao = is_deferred && is_studio && plan.is_whole();
        self.ssao_programs = draws_ssao.then(|| SsaoPrograms::new(&self.gl, &mut self.programs)).transpose()?;
        Ok(())
    }

    /// Frees every render target. The next frame makes them again.
    pub fn release_memory(&mut self) {
        self.targets = FrameTargets::new(&self.gl, false);
        self.other_targets = FrameTargets::new(&self.gl, true);
        // A driver frees what has been deleted only once the commands that used it are done.
        gl::finish(&self.gl);
    }

    /// Shades the visibility buffer that has just been filled for a composite layer.
    pub fn shade(
        &self,
        plan: &FramePlan,
        figure: &Figure,
        layer: usize,
        buffers: &GpuBuffers,
        ShadedLayer { view_projection, coverage }: &ShadedLayer,
    ) {
        let world = &figure.composite_layers()[layer].world;
        let ramps = figure.ramps();
        let ramp_centre = view_projection.modelview.transform_point3((ramps.centre - world.origin()).as_vec3());
        let [ramp_start, ramp_end] = ramps.range;
        let FrameTargets { visibility, shaded_layers, .. } = &self.targets;
        let program = buffers.bind(&self.layer_programs[layer].shade, world, view_projection);
        visibility
            .bind(program, "visibility", 0)
            .floats("background", &plan.view.premultiplied_background())
            .floats("ramp_centre", &[ramp_centre.x, ramp_centre.y, -ramp_centre.z])
            .float("ramp_start", ramp_start)
            .float("ramp_rate", (ramp_end - ramp_start).max(MIN_RAMP_LENGTH).recip());
        if self.composite.is_none() {
            return self.draw_to_picture(plan, coverage, 0);
        }
        if !coverage.is_whole(view_projection.size) {
            shaded_layers.clear_integers(layer, INFINITE_DEPTH.to_bits());
        }
        self.draw_calls.cover(shaded_layers, layer, view_projection.size, coverage, 0);
    }

    /// Adds a sample to the picture, once each composite layer has been shaded.
    pub fn composite(&mut self, plan: &FramePlan, figure: &Figure, shaded: &[ShadedLayer], sample: usize) {
        let FrameTargets { shaded_layers, ssao, .. } = &mut self.targets;
        let Some((first, bounds)) = shaded.first().zip(figure.bounds()) else {
            return self.draw_to_picture(plan, &Coverage::default(), sample);
        };
        let Some(composite) = &self.composite else { return };
        let view_projection = &first.view_projection;
        if let Some(programs) = self.ssao_programs.as_ref().filter(|_| sample == 0) {
            ssao.draw(&self.draw_calls, programs, shaded_layers, view_projection, &first.coverage, plan.view.moving);
        }
        let fog = plan.view.fog(bounds);
        bind_layers(composite, shaded_layers, view_projection)
            .floats("background", plan.view.straight_background().as_ref())
            .floats("premultiplied_background", &plan.view.premultiplied_background())
            .float("fog_start", fog.start)
            .float("fog_rate", fog.rate)
            .float("line_width", plan.line_width());
        for (index, layer) in figure.composite_layers().iter().enumerate() {
            let transmittance = (1.0 - layer.opacity()).max(MIN_TRANSMITTANCE);
            composite.floats(&format!("opacities[{index}]"), &[layer.opacity(), transmittance.log2()]);
        }
        if plan.view.look == Look::Studio {
            ssao.bind_for_part(composite, view_projection, plan);
        }
        // Blending may round the background, so later samples cover the same pixels at every level of culling.
        let coverage = if sample == 0 {
            Coverage::of(shaded.iter().flat_map(|layer| layer.coverage.rects()))
        } else {
            Coverage::of(shaded.iter().map(|layer| layer.view_projection.screen_bounds))
        };
        self.draw_to_picture(plan, &coverage, sample);
    }

    /// Draws with the active program. A first sample fills the rest with the background.
    fn draw_to_picture(&self, plan: &FramePlan, coverage: &Coverage, sample: usize) {
        let picture = &self.targets.picture;
        if sample == 0 && !coverage.is_whole(plan.grid_size()) {
            picture.clear(glow::COLOR, plan.view.premultiplied_background());
        }
        self.draw_calls.cover(picture, 0, plan.grid_size(), coverage, sample);
    }
}

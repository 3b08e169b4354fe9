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
use crate::cull::{INFINITE_DEPTH, PixelRect, ViewProjection};
use crate::shapes::Figure;

/// Keeps a ramp whose ends are equal from dividing by zero, in angstroms.
const MIN_RAMP_LENGTH: f32 = 1e-6;

/// The programs that draw one composite layer.
pub struct LayerPrograms {
    pub impostor: Rc<Program>,
    pub shade: Rc<Program>,
}

pub struct FrameResources {
    pub gl: Gl,
    pub draw_calls: DrawCalls,
    /// The id of the primitive at each pixel, and its depth.
    pub visibility: RenderTarget,
    pub picture: RenderTarget,
    /// The picture of a coarse frame, before it is upscaled.
    coarse: RenderTarget,
    /// The depth and the shaded colour of each composite layer.
    shaded_layers: RenderTarget,
    ssao: SsaoMap,
    programs: Programs,
    pub layer_programs: Vec<LayerPrograms>,
    /// Unless one opaque layer is shaded straight into the picture.
    composite: Option<Rc<Program>>,
    /// If this frame draws the SSAO map.
    ssao_programs: Option<SsaoPrograms>,
}

impl FrameResources {
    pub fn new(gl: &Gl) -> Result<Self, Error> {
        let target = |formats| RenderTarget::new(gl, formats);
        Ok(Self {
            gl: gl.clone(),
            draw_calls: DrawCalls::new(gl)?,
            visibility: target(&[R32UI, DEPTH32F]),
            picture: target(&[RGBA8]),
            coarse: target(&[RGBA8]),
            shaded_layers: target(&[RG32UI]),
            ssao: SsaoMap::new(gl),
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

    /// Readies all that a frame needs, so that nothing can fail once it has begun.
    pub fn prepare(&mut self, plan: &FramePlan, figure: &Figure, buffers: &[GpuBuffers]) -> Result<(), Error> {
        let size = plan.target_size;
        let layers = buffers.len();
        let is_studio = plan.view.look == Look::Studio;
        let is_transparent = figure.composite_layers().iter().any(|layer| layer.opacity() < 1.0);
        let is_deferred = layers > 0 && (is_studio || is_transparent || layers > 1 || plan.view.outlines);
        self.picture.resize(size, 1)?;
        self.visibility.resize(size, 1)?;
        self.coarse.resize(size, usize::from(plan.is_coarse()))?;
        self.shaded_layers.resize(size, if is_deferred { layers } else { 0 })?;
        self.ssao.targets().into_iter().try_for_each(|target| target.resize(size, usize::from(is_studio)))?;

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
        let targets = [&mut self.picture, &mut self.visibility, &mut self.coarse, &mut self.shaded_layers];
        targets.into_iter().chain(self.ssao.targets()).for_each(RenderTarget::release);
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
        view_projection: &ViewProjection,
    ) {
        let world = &figure.composite_layers()[layer].world;
        let ramps = figure.ramps();
        let ramp_centre = view_projection.modelview.transform_point3((ramps.centre - world.origin()).as_vec3());
        let [ramp_start, ramp_end] = ramps.range;
        let rect = view_projection.screen_bounds;
        if self.composite.is_none() {
            self.draw_to_picture(plan, rect, 0);
        } else {
            if rect.size() != view_projection.size {
                self.shaded_layers.clear_integers(layer, INFINITE_DEPTH.to_bits());
            }
            self.shaded_layers.draw_to(layer, view_projection.size, rect);
        }
        let program = buffers.bind(&self.layer_programs[layer].shade, world, view_projection);
        self.visibility
            .bind(program, "visibility", 0)
            .floats("background", &plan.view.premultiplied_background())
            .floats("ramp_centre", &[ramp_centre.x, ramp_centre.y, -ramp_centre.z])
            .float("ramp_start", ramp_start)
            .float("ramp_rate", (ramp_end - ramp_start).max(MIN_RAMP_LENGTH).recip());
        self.draw_calls.fullscreen(0);
    }

    /// Adds a sample to the picture, once each composite layer has been shaded with its own view projection.
    pub fn composite(&mut self, plan: &FramePlan, figure: &Figure, view_projections: &[ViewProjection], sample: usize) {
        let rect = view_projections.iter().map(|each| each.screen_bounds).fold(PixelRect::default(), PixelRect::union);
        match (view_projections.first(), figure.bounds(), &self.composite) {
            (Some(view_projection), Some(bounds), Some(composite)) => {
                if let Some(programs) = self.ssao_programs.as_ref().filter(|_| sample == 0) {
                    let layers = &self.shaded_layers;
                    self.ssao.draw(&self.draw_calls, programs, layers, view_projection, rect, plan.view.moving);
                }
                let fog = plan.view.fog(bounds);
                bind_layers(composite, &self.shaded_layers, view_projection)
                    .floats("background", plan.view.straight_background().as_ref())
                    .float("fog_start", fog.start)
                    .float("fog_rate", fog.rate)
                    .float("line_width", plan.line_width());
                for (index, layer) in figure.composite_layers().iter().enumerate() {
                    composite.float(&format!("opacities[{index}]"), layer.opacity());
                }
                if plan.view.look == Look::Studio {
                    self.ssao.bind_for_part(composite, view_projection, plan);
                }
                self.draw_to_picture(plan, rect, sample);
                self.draw_calls.fullscreen(sample);
            }
            (None, ..) => self.draw_to_picture(plan, rect, sample),
            _ => {}
        }
        if plan.is_coarse() {
            self.coarse.blit(plan.grid_size(), &self.picture);
        }
    }

    /// A first sample fills all but `rect` with the background.
    fn draw_to_picture(&self, plan: &FramePlan, rect: PixelRect, sample: usize) {
        let target = if plan.is_coarse() { &self.coarse } else { &self.picture };
        if sample == 0 && rect.size() != plan.grid_size() {
            target.clear(glow::COLOR, plan.view.premultiplied_background());
        }
        target.draw_to(0, plan.grid_size(), rect);
    }
}

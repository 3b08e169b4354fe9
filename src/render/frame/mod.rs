//! Carries a frame from a plan to a finished picture: each antialiasing sample in turn, and each peel of each composite
//! layer within a sample.

pub(crate) mod batches;
pub(crate) mod cap_maps;
pub(crate) mod light_pass;
pub(crate) mod peeling;
pub(crate) mod resources;
pub(crate) mod visibility_pass;

use std::time::Instant;

use self::light_pass::LightPass;
use self::peeling::Peel;
use self::resources::{FrameResources, ShadedLayer};
use self::visibility_pass::{CullResult, PassContext, PassStatus, VisibilityPass, ms_since};
use super::auto_cull::{AutoCull, CullChoice};
use super::dynamic_resolution::DynamicResolution;
use super::light::LayerMaps;
use super::opengl::gl;
use super::upload::gpu_buffers::GpuBuffers;
use super::view::FramePlan;
use super::{Error, Report};
use crate::cull::{Detail, Level, OcclusionCull, VisibilityBuffer};
use crate::shapes::Figure;

/// All that earlier frames have shown about the cost of drawing.
pub struct CostModel {
    pub auto_cull: AutoCull,
    pub resolution: DynamicResolution,
    pub batch_size: u64,
}

impl Default for CostModel {
    fn default() -> Self {
        Self {
            auto_cull: AutoCull::default(),
            resolution: DynamicResolution::default(),
            batch_size: batches::FIRST_SIZE,
        }
    }
}

/// What a frame draws, and with what.
pub struct FrameContext<'a> {
    pub figure: &'a Figure,
    pub buffers: &'a [GpuBuffers],
    /// What a frozen camera keeps of each composite layer.
    pub frozen: Option<&'a [CullResult]>,
    pub resources: &'a mut FrameResources,
    /// One for each composite layer.
    pub maps: &'a mut [LayerMaps],
    pub costs: &'a mut CostModel,
    pub cpu_buffer: &'a mut VisibilityBuffer,
}

/// A frame that has been begun.
pub struct PendingFrame {
    pub plan: FramePlan,
    /// Whether a draft has just shown the same view.
    follows_draft: bool,
    report: Report,
    samples_done: usize,
    /// How the current sample is culled.
    choice: Option<CullChoice>,
    /// The time that it has taken so far.
    sample_ms: f64,
    /// The part of that which went on light that a moving frame goes without.
    light_ms: f64,
    /// One for each peel that it has shaded.
    shaded: Vec<ShadedLayer>,
    /// The pass of the layer that it is at.
    paused_pass: Option<VisibilityPass>,
    light_pass: LightPass,
}

impl PendingFrame {
    pub fn new(plan: FramePlan) -> Self {
        Self {
            plan,
            follows_draft: false,
            report: Report { coarse: plan.is_coarse(), ..Report::default() },
            samples_done: 0,
            choice: None,
            sample_ms: 0.0,
            light_ms: 0.0,
            light_pass: LightPass::default(),
            shaded: Vec::new(),
            paused_pass: None,
        }
    }

    /// What comes once it is finished: a draft of a view at rest is followed by the finished picture.
    pub fn sequel(&self) -> Option<Self> {
        let plan = FramePlan { is_draft: false, ..self.plan };
        (self.plan.is_draft && !plan.view.moving).then(|| Self { follows_draft: true, ..Self::new(plan) })
    }

    pub fn is_finished(&self) -> bool {
        self.samples_done == self.plan.samples().len()
    }

    /// Works until a sample has been added to the picture, which it reports, or until the deadline has passed.
    pub fn advance(&mut self, context: &mut FrameContext, deadline: Option<Instant>) -> Result<Option<Report>, Error> {
        let start = Instant::now();
        let is_shaded = self.shade_layers(context, deadline)?;
        if is_shaded {
            context.resources.composite(&self.plan, context.figure, &self.shaded, self.samples_done);
            gl::finish(&context.resources.gl);
        }
        self.sample_ms += ms_since(start);
        Ok(is_shaded.then(|| self.finish_sample(context.costs)))
    }

    fn shade_layers(&mut self, context: &mut FrameContext, deadline: Option<Instant>) -> Result<bool, Error> {
        let mut start = Instant::now();
        while let Some(&peel) = context.resources.peels.get(self.shaded.len()) {
            let index = peel.layer;
            let layer = &context.figure.composite_layers()[index];
            let mut pass = self.paused_pass.take().map_or_else(|| self.begin_pass(context, peel), Ok)?;
            let buffers = &context.buffers[index];
            let mut pass_context = PassContext {
                resources: context.resources,
                world: &layer.world,
                buffers,
                impostor: &context.resources.peel_programs[self.shaded.len()].impostor,
                front: context.resources.front_of(self.shaded.len()),
                cpu_buffer: context.cpu_buffer,
                batch_size: &mut context.costs.batch_size,
            };
            match pass.advance(&mut pass_context, deadline)? {
                PassStatus::Paused => {
                    self.paused_pass = Some(pass);
                    return Ok(false);
                }
                PassStatus::TooSlow => {
                    // The time is lost to this frame, but says nothing of what occlusion culling costs.
                    context.costs.auto_cull.record_abandoned(pass.spent_ms);
                    self.report.frame_ms += pass.spent_ms;
                    self.sample_ms -= ms_since(std::mem::replace(&mut start, Instant::now())).min(pass.spent_ms);
                    self.choice = Some(CullChoice { level: Level::Full, limit_ms: None });
                }
                PassStatus::Done => {
                    let shaded =
                        ShadedLayer { view_projection: pass.view_projection.clone(), coverage: pass.coverage.clone() };
                    let is_first = self.samples_done == 0 && !peel.is_behind;
                    if is_first && self.plan.is_lit(layer) && !self.light(context, &shaded, deadline)? {
                        self.paused_pass = Some(pass);
                        return Ok(false);
                    }
                    context.resources.shade(
                        &self.plan,
                        context.figure,
                        self.shaded.len(),
                        buffers,
                        &shaded,
                        self.samples_done,
                    );
                    self.report.draw_calls += pass.draw_calls + 1;
                    self.report.cull_ms += pass.cull_ms;
                    let counts = context.frozen.map(|frozen| frozen[index].counts).or(pass.counts);
                    self.report.counts = self.report.counts + counts.filter(|_| is_first).unwrap_or_default();
                    self.shaded.push(shaded);
                }
            }
        }
        Ok(true)
    }

    /// Works on the light map of the layer that it is at, and tells whether that is done.
    fn light(
        &mut self,
        context: &mut FrameContext,
        shaded: &ShadedLayer,
        deadline: Option<Instant>,
    ) -> Result<bool, Error> {
        let is_done = self.light_pass.advance(context, &self.plan, self.shaded.len(), shaded, deadline)?;
        if is_done {
            self.light_ms += std::mem::take(&mut self.light_pass).extra_ms;
        }
        Ok(is_done)
    }

    fn is_automatic(&self) -> bool {
        self.plan.view.cull.is_none() && self.plan.view.frozen.is_none() && !self.plan.is_coarse()
    }

    fn begin_pass(
        &mut self,
        context: &mut FrameContext,
        Peel { layer, is_behind }: Peel,
    ) -> Result<VisibilityPass, Error> {
        let FramePlan { view, detail, .. } = self.plan;
        let is_automatic = self.is_automatic();
        // On llvmpipe occlusion culling always wins.
        let may_try = !view.moving && !context.resources.is_llvmpipe;
        let CostModel { auto_cull, batch_size, .. } = context.costs;
        let CullChoice { level, limit_ms } = *self.choice.get_or_insert_with(|| match view.cull {
            _ if is_automatic => auto_cull.choose(may_try),
            Some(level) if view.frozen.is_none() && detail == Detail::Exact => CullChoice { level, limit_ms: None },
            _ => CullChoice { level: Level::Full, limit_ms: None },
        });
        let composite_layer = &context.figure.composite_layers()[layer];
        let mut view_projection = self.plan.view_projection(composite_layer, self.samples_done);
        if is_behind {
            view_projection.shows_back_faces = !composite_layer.is_shell();
        }
        if level == Level::Full {
            let front = context.resources.front_of(self.shaded.len());
            view_projection.peeled = front.map(|front| front.limits(view_projection.size)).transpose()?;
            let only = context.frozen.map(|frozen| frozen[layer].list.clone());
            let wants_counts = self.samples_done == 0 && !is_behind && only.is_none();
            let occlusion = OcclusionCull::new(&view_projection, detail, only, std::mem::take(context.cpu_buffer));
            return Ok(VisibilityPass::on_cpu(view_projection, occlusion, wants_counts));
        }
        if is_automatic && auto_cull.choose(false).level != level {
            // On trial, and so with no reason to trust a size of batch from another view.
            *batch_size = batches::FIRST_SIZE;
        }
        Ok(VisibilityPass::on_gpu(view_projection, level, limit_ms))
    }

    fn finish_sample(&mut self, costs: &mut CostModel) -> Report {
        self.report.frame_ms += self.sample_ms;
        let ms = std::mem::take(&mut self.sample_ms) - std::mem::take(&mut self.light_ms);
        let level = self.choice.take().map(|choice| choice.level);
        if let Some(level) = level.filter(|_| self.is_automatic()) {
            costs.auto_cull.record_finished(level, ms);
        }
        if self.samples_done == 0 {
            if self.plan.is_coarse() {
                costs.resolution.record_coarse(ms, self.plan.view.picture_size())
            } else if !self.follows_draft {
                costs.resolution.record_exact(ms)
            }
            self.report.level = self.plan.view.frozen.and(self.plan.view.cull).or(level).unwrap_or(Level::Full);
        }
        self.shaded.clear();
        self.samples_done += 1;
        self.report
    }
}

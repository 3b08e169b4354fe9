//! Fills the visibility buffer for one sample of one composite layer, at one level of culling, in steps that can be
//! paused.

use std::sync::Arc;
use std::time::Instant;

use super::batches::{self, DrawQueue};
use super::peeling::FrontPeel;
use super::resources::FrameResources;
use crate::cull::{
    Counts, Coverage, Detail, DrawList, FrustumCull, Level, NO_PRIMITIVE, OcclusionCull, PixelRect, ViewProjection,
    VisibilityBuffer, World, frame_pool,
};
use crate::render::Error;
use crate::render::opengl::gl;
use crate::render::opengl::program::Program;
use crate::render::upload::gpu_buffers::GpuBuffers;

/// The depth buffer's range goes this many times as far as anything can be, to allow for rounding.
const DEPTH_RANGE_MARGIN: f32 = 1.01;

/// What a visibility pass draws with and into.
pub struct PassContext<'a> {
    pub resources: &'a FrameResources,
    pub world: &'a World,
    pub buffers: &'a GpuBuffers,
    pub impostor: &'a Program,
    /// What all that is drawn must lie behind.
    pub front: Option<FrontPeel<'a>>,
    /// What occlusion culling fills. Its memory outlasts a frame.
    pub cpu_buffer: &'a mut VisibilityBuffer,
    pub batch_size: &'a mut u64,
}

impl PassContext<'_> {
    /// Readies the impostor program to draw within `scissor`.
    fn bind_impostor(&self, view_projection: &ViewProjection, scissor: PixelRect) -> &Program {
        let min_depth = -self.world.max_primitive_size();
        let farthest = view_projection.modelview.w_axis.length() + self.world.bounds().radius as f32;
        self.resources.targets.visibility.draw_to(0, view_projection.size, scissor);
        let impostor = self.buffers.bind(self.impostor, self.world, view_projection);
        if let Some(front) = self.front {
            front.bind(impostor);
        }
        impostor.float("min_depth", min_depth).float("depth_scale", 1.0 / (DEPTH_RANGE_MARGIN * farthest - min_depth))
    }
}

/// Where a step left off.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PassStatus {
    Paused,
    Done,
    /// Drawing would take longer than the pass's limit.
    TooSlow,
}

/// What culling kept.
#[derive(Clone, Default)]
pub struct CullResult {
    pub counts: Counts,
    pub list: Arc<DrawList>,
}

impl CullResult {
    /// Culls at any level, in one go, and draws nothing.
    pub fn new(world: &World, view_projection: &ViewProjection, level: Level) -> Self {
        let kept = match level {
            Level::Off => FrustumCull::everything(world),
            Level::Frustum => FrustumCull::new(world, view_projection),
            Level::Full => {
                let mut cull = OcclusionCull::new(view_projection, Detail::Exact, None, VisibilityBuffer::default());
                cull.advance(world, None);
                let buffer = cull.finish();
                return Self {
                    counts: count(world, view_projection, &buffer),
                    list: Arc::new(buffer.visible.to_list()),
                };
            }
        };
        Self { counts: Counts::new(world, &kept), list: Arc::new(kept.list) }
    }
}

/// What became of everything, once occlusion culling is done.
fn count(world: &World, view_projection: &ViewProjection, buffer: &VisibilityBuffer) -> Counts {
    let frustum_cull = if buffer.coarse { FrustumCull::approximate } else { FrustumCull::new };
    frame_pool::run(|| Counts::with_occlusion(world, || frustum_cull(world, view_projection), &buffer.visible))
}

pub struct VisibilityPass {
    pub view_projection: ViewProjection,
    level: Level,
    /// Known once culling is done, if it was asked for or came for free.
    pub counts: Option<Counts>,
    /// The pixels that may show something, once culling is done.
    pub coverage: Coverage,
    pub draw_calls: u32,
    /// Time spent in steps, and the part of it that went on culling.
    pub spent_ms: f64,
    pub cull_ms: f64,
    /// The time of the quickest batch, which is mostly the round trip to the driver.
    quickest_ms: f64,
    wants_counts: bool,
    limit_ms: Option<f64>,
    occlusion: Option<OcclusionCull>,
    queue: Option<DrawQueue>,
}

impl VisibilityPass {
    /// A pass that hands GL whole chunks and lozenges, and gives up if that would take over `limit_ms`.
    pub fn on_gpu(view_projection: ViewProjection, level: Level, limit_ms: Option<f64>) -> Self {
        Self {
            coverage: Coverage::of([view_projection.screen_bounds].into_iter()),
            view_projection,
            level,
            counts: None,
            draw_calls: 0,
            spent_ms: 0.0,
            cull_ms: 0.0,
            quickest_ms: f64::INFINITY,
            wants_counts: true,
            limit_ms,
            occlusion: None,
            queue: None,
        }
    }

    /// A pass that uploads the ids that `occlusion` finds.
    pub fn on_cpu(view_projection: ViewProjection, occlusion: OcclusionCull, wants_counts: bool) -> Self {
        Self { occlusion: Some(occlusion), wants_counts, ..Self::on_gpu(view_projection, Level::Full, None) }
    }

    pub fn advance(&mut self, context: &mut PassContext, deadline: Option<Instant>) -> Result<PassStatus, Error> {
        let start = Instant::now();
        if self.queue.is_none() {
            self.queue = self.cull(context, deadline)?;
        }
        self.spent_ms += ms_since(start);
        Ok(self.draw(context, deadline))
    }

    /// What is left for GL to draw whole, once culling is done.
    fn cull(&mut self, context: &mut PassContext, deadline: Option<Instant>) -> Result<Option<DrawQueue>, Error> {
        let start = Instant::now();
        let world = context.world;
        let target = &context.resources.targets.visibility;
        let rect = self.view_projection.screen_bounds;
        let mut queue = DrawQueue::default();
        let Some(occlusion) = &mut self.occlusion else {
            let CullResult { counts, list } = CullResult::new(world, &self.view_projection, self.level);
            self.counts = Some(counts);
            queue.push(rect, &list);
            self.cull_ms += ms_since(start);
            context.buffers.require(world, list.runs().iter().cloned())?;
            target.clear_integers(0, NO_PRIMITIVE);
            target.clear(glow::DEPTH, [1.0; 4]);
            return Ok(Some(queue));
        };
        let is_done = occlusion.advance(world, deadline);
        let finished = self.occlusion.take_if(|_| is_done).map(OcclusionCull::finish);
        self.cull_ms += ms_since(start);
        let Some(finished) = finished else { return Ok(None) };
        *context.cpu_buffer = finished;

        let buffer @ VisibilityBuffer { ids, candidates, fallback_tiles, .. } = &*context.cpu_buffer;
        self.coverage = Coverage::of(buffer.covered.iter().copied());
        // A driver takes these calls on one thread, so the others count meanwhile.
        let counts = || self.counts = self.wants_counts.then(|| count(world, &self.view_projection, buffer));
        frame_pool::run_beside(counts, || {
            context.buffers.require(world, buffer.visible.covering_ranges())?;
            target.write(rect, ids);
            if !candidates.is_empty() || !fallback_tiles.is_empty() {
                target.clear(glow::DEPTH, [1.0; 4]);
            }
            if !candidates.is_empty() {
                let impostor = context.bind_impostor(&self.view_projection, rect);
                context.resources.draw_calls.draw_candidates(impostor, candidates);
                self.draw_calls += 1;
            }
            Ok::<_, Error>(())
        })?;
        fallback_tiles.iter().for_each(|tile| queue.push(tile.rect, &tile.list));
        Ok(Some(queue))
    }

    fn draw(&mut self, context: &mut PassContext, deadline: Option<Instant>) -> PassStatus {
        let Some(queue) = &mut self.queue else { return PassStatus::Paused };
        let backwards = self.view_projection.sees_last_ids_first();
        loop {
            let start = Instant::now();
            let left_before = queue.left;
            let Some(batch) = queue.take(*context.batch_size, backwards) else { return PassStatus::Done };
            let impostor = context.bind_impostor(&self.view_projection, batch.scissor);
            let max_size = self.view_projection.max_impostor_size(context.world);
            context.resources.draw_calls.draw_runs(impostor, &batch.runs, max_size, backwards);
            self.draw_calls += 1;
            if queue.left > 0 {
                gl::finish(&context.resources.gl);
            }
            let ms = ms_since(start);
            self.spent_ms += ms;
            if queue.left == 0 {
                return PassStatus::Done;
            }
            let drawn = left_before - queue.left;
            if drawn == *context.batch_size {
                *context.batch_size = batches::next_size(drawn, ms);
            }
            self.quickest_ms = self.quickest_ms.min(ms);
            let rest_ms = batches::forecast(queue.left, drawn, ms, self.quickest_ms);
            if self.limit_ms.is_some_and(|limit| self.spent_ms + rest_ms > limit) {
                return PassStatus::TooSlow;
            }
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return PassStatus::Paused;
            }
        }
    }
}

pub fn ms_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

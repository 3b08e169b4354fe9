//! Finds the owner of every pixel for one lens, at one level of culling, in steps that can be paused.

use std::sync::{Arc, LazyLock};
use std::time::Instant;

use super::gl;
use super::program::Program;
use super::slices::{self, Queue};
use super::store::Store;
use super::studio::Studio;
use crate::cull::{Counts, Detail, DrawList, Level, NOTHING, Occlusion, Owners, Rect, Survey, ViewProjection, World};

/// What a sample draws with and into.
pub struct Stage<'a> {
    pub studio: &'a Studio,
    pub world: &'a World,
    pub store: &'a Store,
    pub impostor: &'a Program,
    /// Memory and knowledge that outlast a frame.
    pub spare: &'a mut Owners,
    pub slice: &'a mut u64,
}

impl Stage<'_> {
    /// Readies the impostor pass to draw within `rect`.
    fn aim(&self, lens: &ViewProjection, rect: Rect) -> &Program {
        let least = -self.world.span();
        let greatest = 1.01 * (lens.modelview.w_axis.length() + self.world.bounds().radius as f32);
        self.studio.owners.draw_to(0, lens.size, rect);
        let program = self.store.feed(self.impostor, self.world, lens);
        program.floats("depth_range", &[least, 1.0 / (greatest - least)])
    }
}

/// Where a step left off.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Paused,
    Done,
    /// Drawing would take longer than the sample's limit.
    Hopeless,
}

/// What culling made of a lens.
#[derive(Clone, Default)]
pub struct Culled {
    pub counts: Counts,
    pub list: Arc<DrawList>,
}

impl Culled {
    /// Culls at any level, in one go, and draws nothing.
    pub fn new(world: &World, lens: &ViewProjection, level: Level) -> Self {
        if level == Level::Full {
            let mut occlusion = Occlusion::new(lens, Detail::Exact, None, Owners::default());
            urgently(|| occlusion.advance(world, None));
            return Self::from_owners(world, lens, &mut occlusion.finish());
        }
        let survey = if level == Level::Off { Survey::everything(world) } else { Survey::new(world, lens) };
        Self { counts: Counts::new(world, &survey, None), list: Arc::new(survey.list) }
    }

    fn from_owners(world: &World, lens: &ViewProjection, owners: &mut Owners) -> Self {
        let survey = if owners.coarse { Survey::rough } else { Survey::new };
        let (survey, visible) = urgently(|| rayon::join(|| survey(world, lens), || owners.visible()));
        Self { counts: urgently(|| Counts::new(world, &survey, Some(&visible))), list: Arc::new(visible) }
    }
}

pub struct Sample {
    pub lens: ViewProjection,
    level: Level,
    /// Known once culling is done, if it was asked for or came for free.
    pub culled: Option<Culled>,
    pub draw_calls: u32,
    /// Time spent in steps, and the part of it that went on culling.
    pub spent_ms: f64,
    pub cull_ms: f64,
    /// The time of the quickest slice, which is mostly the way to the driver and back.
    quickest_ms: f64,
    counted: bool,
    limit_ms: Option<f64>,
    occlusion: Option<Occlusion>,
    queue: Option<Queue>,
}

impl Sample {
    /// A sample that hands GL whole chunks and lozenges, and gives up if that would take over `limit_ms`.
    pub fn by_chunks(lens: ViewProjection, level: Level, limit_ms: Option<f64>) -> Self {
        let (culled, occlusion, queue) = (None, None, None);
        Self {
            lens,
            level,
            culled,
            draw_calls: 0,
            spent_ms: 0.0,
            cull_ms: 0.0,
            quickest_ms: f64::INFINITY,
            counted: true,
            limit_ms,
            occlusion,
            queue,
        }
    }

    /// A sample that hands GL the owners that `occlusion` finds.
    pub fn by_occlusion(lens: ViewProjection, occlusion: Occlusion, counted: bool) -> Self {
        Self { occlusion: Some(occlusion), counted, ..Self::by_chunks(lens, Level::Full, None) }
    }

    pub fn advance(&mut self, stage: &mut Stage, deadline: Option<Instant>) -> Step {
        let start = Instant::now();
        if self.queue.is_none() {
            self.queue = self.cull(stage, deadline);
        }
        self.spent_ms += ms_since(start);
        self.draw(stage, deadline)
    }

    /// What is left for GL to draw whole, once culling is done.
    fn cull(&mut self, stage: &mut Stage, deadline: Option<Instant>) -> Option<Queue> {
        let (start, world, rect, mut queue) = (Instant::now(), stage.world, self.lens.footprint, Queue::default());
        let Some(occlusion) = &mut self.occlusion else {
            queue.push(rect, &self.culled.insert(Culled::new(world, &self.lens, self.level)).list);
            self.cull_ms += ms_since(start);
            stage.studio.owners.fill(0, [NOTHING; 2]);
            stage.studio.owners.clear(glow::DEPTH, [1.0; 4]);
            return Some(queue);
        };
        let done = urgently(|| occlusion.advance(world, deadline));
        let found = self.occlusion.take_if(|_| done).map(|occlusion| *stage.spare = occlusion.finish());
        self.culled = (done && self.counted).then(|| Culled::from_owners(world, &self.lens, stage.spare));
        self.cull_ms += ms_since(start);
        found?;

        let Owners { ids, contests, crowds, .. } = &*stage.spare;
        stage.studio.owners.write(rect, ids);
        stage.studio.owners.clear(glow::DEPTH, [1.0; 4]);
        if !contests.is_empty() {
            stage.studio.passes.draw_contests(stage.aim(&self.lens, rect), contests);
            self.draw_calls += 1;
        }
        crowds.iter().for_each(|crowd| queue.push(crowd.rect, &crowd.list));
        Some(queue)
    }

    fn draw(&mut self, stage: &mut Stage, deadline: Option<Instant>) -> Step {
        let Some(queue) = &mut self.queue else { return Step::Paused };
        let backwards = self.lens.sees_last_ids_first();
        loop {
            let (start, before) = (Instant::now(), queue.left);
            let Some((rect, jobs)) = queue.take(*stage.slice, backwards) else { return Step::Done };
            stage.studio.passes.draw_runs(stage.aim(&self.lens, rect), &jobs, self.lens.widest(stage.world), backwards);
            self.draw_calls += 1;
            if queue.left > 0 {
                gl::finish(&stage.studio.gl);
            }
            let (ms, drawn) = (ms_since(start), before - queue.left);
            self.spent_ms += ms;
            if queue.left == 0 {
                return Step::Done;
            }
            if drawn == *stage.slice {
                *stage.slice = slices::next_size(drawn, ms);
            }
            self.quickest_ms = self.quickest_ms.min(ms);
            let rest = slices::forecast(queue.left, drawn, ms, self.quickest_ms);
            if self.limit_ms.is_some_and(|limit| self.spent_ms + rest > limit) {
                return Step::Hopeless;
            }
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Step::Paused;
            }
        }
    }
}

/// Runs work on threads that only frames use. In rayon's own pool, a frame would wait for a whole file to be read.
fn urgently<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| rayon::ThreadPoolBuilder::new().build().ok());
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

pub fn ms_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

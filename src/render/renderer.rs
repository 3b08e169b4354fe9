//! The renderer as its users see it: a figure goes in, and pictures and counts come out.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::UVec2;

use super::dynamic_resolution::Coarseness;
use super::export::unpremultiply;
use super::frame::light_pass::LightKey;
use super::frame::resources::FrameResources;
use super::frame::visibility_pass::CullResult;
use super::frame::{CostModel, FrameContext, PendingFrame};
use super::light::LayerMaps;
use super::opengl::array_texture::RGBA8;
use super::opengl::driver_lock::{DriverGuard, DriverLock};
use super::opengl::render_target::RenderTarget;
use super::swap_chain::SwapChain;
use super::upload::gpu_buffers::GpuBuffers;
use super::view::FramePlan;
use super::{Error, Report, Snapshot, View};
use crate::cull::{Detail, Level, PixelRect, VisibilityBuffer};
use crate::shapes::{CompositeLayer, Figure};

/// What frames have cost still holds for a figure whose size differs by less than one part in so many: for a new
/// colour, say, or the next frame of a trajectory.
const SIMILAR_SIZE: u64 = 10;

/// Draws figures into a picture of its own. Its GL context must be current whenever it is used or dropped.
pub struct Renderer {
    pub(super) resources: FrameResources,
    costs: CostModel,
    cpu_buffer: VisibilityBuffer,
    pub(super) figure: Arc<Figure>,
    /// One for each composite layer.
    buffers: Vec<GpuBuffers>,
    /// The same. They outlast the figure, as they may suit the next.
    maps: Vec<LayerMaps>,
    frame: Option<PendingFrame>,
    /// The view that was begun last.
    view: Option<View>,
    /// What the frozen camera keeps of each composite layer.
    frozen: Option<Vec<CullResult>>,
    snapshot: Option<Snapshot>,
    pub(super) swap_chain: SwapChain,
    pub(super) driver_lock: DriverLock,
    /// Held while the fields before it are dropped.
    drop_guard: DriverGuard,
}

impl Drop for Renderer {
    fn drop(&mut self) {
        self.drop_guard = self.driver_lock.acquire();
    }
}

impl Renderer {
    /// A renderer with an empty figure.
    pub fn new(gl: Arc<glow::Context>) -> Result<Self, Error> {
        let driver_lock = DriverLock::of(&gl);
        let _guard = driver_lock.acquire();
        Ok(Self {
            resources: FrameResources::new(&gl)?,
            costs: CostModel::default(),
            cpu_buffer: VisibilityBuffer::default(),
            figure: Arc::default(),
            buffers: Vec::new(),
            maps: Vec::new(),
            frame: None,
            view: None,
            frozen: None,
            snapshot: None,
            swap_chain: SwapChain::new(&gl),
            driver_lock,
            drop_guard: None,
        })
    }

    /// Shows this figure from now on, and uploads what is new in it. On failure, what was shown stays.
    pub fn show(&mut self, figure: &Arc<Figure>) -> Result<(), Error> {
        let _guard = self.driver_lock.acquire();
        let upload = |layer| GpuBuffers::new(&self.resources.gl, layer, figure.ramps(), &self.buffers);
        self.buffers = figure.composite_layers().iter().map(upload).collect::<Result<_, _>>()?;
        self.maps.resize_with(self.buffers.len(), LayerMaps::default);
        self.replace_figure(figure.clone());
        Ok(())
    }

    /// Forgets all that was found for the old figure, and gives it back.
    fn replace_figure(&mut self, figure: Arc<Figure>) -> Arc<Figure> {
        let old_size = self.figure.primitive_count();
        if figure.primitive_count().abs_diff(old_size) > old_size / SIMILAR_SIZE {
            self.costs = CostModel::default();
            self.cpu_buffer = VisibilityBuffer::default();
        }
        self.frame = None;
        self.frozen = None;
        self.snapshot = None;
        std::mem::replace(&mut self.figure, figure)
    }

    /// Compiles the programs that are the same for every figure.
    pub(super) fn precompile(&mut self) -> Result<(), Error> {
        let _guard = self.driver_lock.acquire();
        self.resources.precompile()
    }

    /// Lets go of the figure, the picture and all else that grows with them. Compiled programs stay.
    pub(super) fn release_memory(&mut self) {
        let figure = self.replace_figure(Arc::default());
        let guard = self.driver_lock.acquire();
        self.buffers.clear();
        self.maps.clear();
        self.resources.release_memory();
        // The window need not wait while a large figure is freed.
        drop(guard);
        drop(figure);
    }

    /// Begins a frame, and drops any that is unfinished. Unless its light is known, its first picture is a draft.
    pub fn begin(&mut self, view: &View) -> Result<(), Error> {
        let plan = self.plan(view);
        let lacks_light = |(index, layer)| {
            let known = self.resources.targets.light_keys.get(index).and_then(Option::as_ref);
            plan.is_lit(layer) && known != Some(&LightKey::new(&plan, &self.figure, index))
        };
        let is_draft = plan.is_draft || self.figure.composite_layers().iter().enumerate().any(lacks_light);
        self.begin_plan(FramePlan { is_draft, ..plan })
    }

    fn plan(&mut self, view: &View) -> FramePlan {
        let costly_settings = |view: &View| {
            (view.size, view.cull, view.look, view.has_outlines(), view.effects.transparency_layers, view.frozen)
        };
        if self.view.is_none_or(|old| costly_settings(&old) != costly_settings(view)) {
            self.costs.resolution.forget_exact();
        }
        let exact = FramePlan::new(*view);
        let coarse =
            |Coarseness { spacing, lod_radius }| FramePlan { spacing, detail: Detail::Coarse { lod_radius }, ..exact };
        self.costs.resolution.coarseness(view.picture_size()).filter(|_| view.moving).map_or(exact, coarse)
    }

    pub(super) fn begin_plan(&mut self, plan: FramePlan) -> Result<(), Error> {
        let view = plan.view;
        self.frame = None;
        let guard = self.driver_lock.acquire();
        self.resources.prepare(&plan, &self.figure, &self.buffers)?;
        drop(guard);
        self.cpu_buffer.reserve(plan.grid_size())?;
        let frozen_settings = |view: View| (view.size, view.cull, view.clip, view.frozen);
        if self.view.replace(view).map(frozen_settings) != Some(frozen_settings(view)) || self.frozen.is_none() {
            self.frozen = view.frozen.map(|camera| {
                let plan = FramePlan::new(View { camera, ..view });
                let cull = |layer: &CompositeLayer| {
                    CullResult::new(&layer.world, &plan.view_projection(layer, 0), view.cull.unwrap_or(Level::Full))
                };
                self.figure.composite_layers().iter().map(cull).collect()
            });
        }
        self.frame = Some(PendingFrame::new(plan));
        Ok(())
    }

    /// Whether the frame that was begun has more to do.
    pub fn is_busy(&self) -> bool {
        self.frame.is_some()
    }

    /// Works for about `budget`, and reports if there is a new picture. A moving frame is finished whatever it takes.
    /// One that fails is dropped.
    pub fn advance(&mut self, budget: Duration) -> Result<Option<Report>, Error> {
        let _guard = self.driver_lock.acquire();
        let Self { resources, costs, cpu_buffer, figure, buffers, maps, frozen, .. } = self;
        let Some(mut frame) = self.frame.take() else { return Ok(None) };
        let deadline = Instant::now().checked_add(budget).filter(|_| !frame.plan.view.moving);
        let mut context =
            FrameContext { figure, buffers, frozen: frozen.as_deref(), resources, maps, costs, cpu_buffer };
        let report = frame.advance(&mut context, deadline)?;
        let view = frame.plan.view;
        let snapshot =
            |report: Report| Snapshot { figure: figure.clone(), view, level: report.level, frozen: frozen.clone() };
        self.snapshot = report.map(snapshot).or(self.snapshot.take());
        self.frame = if frame.is_finished() { frame.sequel() } else { Some(frame) };
        Ok(report)
    }

    /// Draws a frame to its end.
    pub fn draw(&mut self, view: &View) -> Result<Report, Error> {
        let plan = self.plan(view);
        self.begin_plan(plan)?;
        loop {
            if let Some(report) = self.advance(Duration::MAX)?.filter(|_| !self.is_busy()) {
                return Ok(report);
            }
        }
    }

    /// What the newest picture was made from, unless another figure has been shown since.
    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.snapshot.as_ref()
    }

    /// The picture as RGBA that is not premultiplied, top row first, once the frame has reported one. A coarse one is
    /// stretched to its view's size.
    pub fn pixels(&self) -> Result<Vec<u8>, Error> {
        let guard = self.driver_lock.acquire();
        let picture = &self.resources.targets.picture;
        let size = self.view.map_or(picture.size, |view| view.picture_size());
        let mut stretched = RenderTarget::new(&self.resources.gl, &[RGBA8]);
        let is_coarse = ![size, UVec2::ZERO].contains(&picture.size);
        if is_coarse {
            stretched.resize(size, 1)?;
            picture.blit(&stretched);
        }
        let mut pixels = Vec::new();
        if is_coarse { &stretched } else { picture }.read(0, PixelRect::of(size), glow::RGBA, &mut pixels)?;
        drop((stretched, guard));
        // In place, as a second copy would be the peak of a small scene's memory.
        pixels.reverse();
        pixels.chunks_mut(size.x.max(1) as usize).for_each(<[_]>::reverse);
        pixels.iter_mut().for_each(|pixel| *pixel = unpremultiply(*pixel));
        Ok(pixels.into_flattened())
    }

    pub(super) fn read(&self, rect: PixelRect) -> Result<Vec<[u8; 4]>, Error> {
        let _guard = self.driver_lock.acquire();
        let mut pixels = Vec::new();
        self.resources.targets.picture.read(0, rect, glow::RGBA, &mut pixels)?;
        Ok(pixels)
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, Vec3};

    use super::*;
    use crate::geometry::{Camera, Frustum};
    use crate::progress::Progress;
    use crate::render::Headless;
    use crate::render::frame::resources::PeelPrograms;
    use crate::shapes::{ColourRamps, ColourSource, FigureLayer, Shapes};

    #[test]
    fn the_uniforms_in_gl_are_those_that_the_planes_came_from() {
        let shapes = Shapes::lines(&[[Vec3::X * 30.0, Vec3::new(34.0, 2.0, 0.0)]], 1.0, &Progress::default()).unwrap();
        let layer = FigureLayer {
            paint: shapes.paint(|_| ColourSource::Rgb([255; 3])).unwrap().into(),
            shapes: shapes.into(),
            opacity: 1.0,
        };
        let figure = Arc::new(Figure::new(vec![layer], ColourRamps::default()).unwrap());
        let context = Headless::new().unwrap();
        let mut renderer = Renderer::new(context.gl()).unwrap();
        renderer.show(&figure).unwrap();
        for (orthographic, eye) in [(false, DVec3::new(3.0, 9.0, 20.0)), (true, DVec3::new(50.0, -7.0, 1.0))] {
            let camera = Camera { eye, target: figure.bounds().unwrap().centre, up: DVec3::Y, orthographic };
            let view = View { cull: Some(Level::Frustum), ..View::new(camera, [64, 48]) };
            assert_eq!(renderer.draw(&view).unwrap().counts.chunks.drawn, 1);
            let planes = FramePlan::new(view).view_projection(&figure.composite_layers()[0], 0).frustum;
            let PeelPrograms { impostor, shade, .. } = &renderer.resources.peel_programs[0];
            for modelview in [impostor.matrix("modelview"), shade.matrix("modelview")] {
                assert_eq!(
                    Frustum::from_matrices(impostor.matrix("projection").as_dmat4(), modelview.as_dmat4()),
                    planes
                );
            }
        }
    }
}

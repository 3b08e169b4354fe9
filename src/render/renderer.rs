//! The renderer as its users see it: a figure goes in, and pictures and counts come out.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::export::straight;
use super::frame::{Experience, Frame, Set};
use super::relay::Plates;
use super::sample::Culled;
use super::store::Store;
use super::studio::Studio;
use super::turns::{Turn, Turns};
use super::view::Plan;
use super::{Error, Report, Snapshot, View};
use crate::cull::{Level, Rect};
use crate::shapes::{CompositeLayer, Figure};

/// Draws figures into a picture of its own. Its GL context must be current whenever it is used or dropped.
pub struct Renderer {
    pub(super) studio: Studio,
    experience: Experience,
    pub(super) figure: Arc<Figure>,
    stores: Vec<Store>,
    frame: Option<Frame>,
    /// The view that was begun last.
    view: Option<View>,
    /// What the frozen camera keeps of each sheet.
    frozen: Option<Vec<Culled>>,
    snapshot: Option<Snapshot>,
    pub(super) plates: Plates,
    pub(super) turns: Turns,
    /// Held while the fields before it are dropped.
    last_turn: Turn,
}

impl Drop for Renderer {
    fn drop(&mut self) {
        self.last_turn = self.turns.take();
    }
}

impl Renderer {
    /// A renderer with an empty figure.
    pub fn new(gl: Arc<glow::Context>) -> Result<Self, Error> {
        let turns = Turns::of(&gl);
        let _turn = turns.take();
        Ok(Self {
            studio: Studio::new(&gl)?,
            experience: Experience::default(),
            figure: Arc::default(),
            stores: Vec::new(),
            frame: None,
            view: None,
            frozen: None,
            snapshot: None,
            plates: Plates::new(&gl),
            turns,
            last_turn: None,
        })
    }

    /// Shows this figure from now on, and uploads what is new in it. On failure, what was shown stays.
    pub fn show(&mut self, figure: &Arc<Figure>) -> Result<(), Error> {
        let _turn = self.turns.take();
        let store = |sheet| Store::new(&self.studio.gl, sheet, figure.ramps(), &self.stores);
        self.stores = figure.composite_layers().iter().map(store).collect::<Result<_, _>>()?;
        // What frames have cost still holds for a new colour, or for the next frame of a trajectory.
        if figure.primitive_count().abs_diff(self.figure.primitive_count()) > self.figure.primitive_count() / 10 {
            self.experience = Experience::default();
        }
        (self.figure, self.frame, self.frozen, self.snapshot) = (figure.clone(), None, None, None);
        Ok(())
    }

    /// Compiles the programs that are the same for every figure.
    pub(super) fn precompile(&mut self) -> Result<(), Error> {
        let _turn = self.turns.take();
        self.studio.ambient_programs().map(drop)
    }

    /// Lets go of the figure, the picture and all else that grows with them. Compiled programs stay.
    pub(super) fn release_memory(&mut self) {
        let figure = std::mem::take(&mut self.figure);
        self.frame = None;
        self.frozen = None;
        self.snapshot = None;
        self.experience = Experience::default();
        let turn = self.turns.take();
        self.stores.clear();
        self.studio.release_memory();
        // The window need not wait while a large figure is freed.
        drop(turn);
        drop(figure);
    }

    /// Begins a frame, and drops any that is unfinished.
    pub fn begin(&mut self, view: &View) -> Result<(), Error> {
        let settings = |view: &View| (view.size, view.cull, view.look, view.outlines, view.frozen);
        if self.view.is_none_or(|old| settings(&old) != settings(view)) {
            self.experience.pace.forget_exact();
        }
        let plan = Plan::new(*view, &self.figure);
        let coarseness = self.experience.pace.coarseness().filter(|_| view.moving);
        self.begin_plan(coarseness.map_or(plan, |(spacing, detail)| Plan { spacing, detail, ..plan }))
    }

    pub(super) fn begin_plan(&mut self, plan: Plan) -> Result<(), Error> {
        let (view, freezing) = (plan.view, |view: View| (view.size, view.cull, view.clip, view.frozen));
        self.frame = None;
        let turn = self.turns.take();
        self.studio.prepare(&plan, &self.figure, &self.stores)?;
        drop(turn);
        if self.view.replace(view).map(freezing) != Some(freezing(view)) || self.frozen.is_none() {
            self.frozen = view.frozen.map(|camera| {
                let plan = Plan::new(View { camera, ..view }, &self.figure);
                let cull = |sheet: &CompositeLayer| {
                    Culled::new(&sheet.world, &plan.lens(sheet, 0), view.cull.unwrap_or(Level::Full))
                };
                self.figure.composite_layers().iter().map(cull).collect()
            });
        }
        self.frame = Some(Frame::new(plan));
        Ok(())
    }

    /// Whether the frame that was begun has more to do.
    pub fn is_busy(&self) -> bool {
        self.frame.is_some()
    }

    /// Works for about `budget`, and reports if there is a new picture. A moving frame is finished whatever it takes.
    pub fn advance(&mut self, budget: Duration) -> Option<Report> {
        let _turn = self.turns.take();
        let Self { studio, experience, figure, stores, frozen, .. } = self;
        let frame = self.frame.as_mut()?;
        let deadline = Instant::now().checked_add(budget).filter(|_| !frame.plan.view.moving);
        let report =
            frame.advance(&mut Set { figure, stores, frozen: frozen.as_deref(), studio, experience }, deadline)?;
        self.snapshot = Some(Snapshot { figure: figure.clone(), view: frame.plan.view, drawn: frame.culled.clone() });
        self.frame.take_if(|frame| frame.is_finished());
        Some(report)
    }

    /// Draws a frame to its end.
    pub fn draw(&mut self, view: &View) -> Result<Report, Error> {
        self.begin(view)?;
        loop {
            if let Some(report) = self.advance(Duration::MAX).filter(|_| !self.is_busy()) {
                return Ok(report);
            }
        }
    }

    /// What the newest picture was made from, unless another figure has been shown since.
    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.snapshot.as_ref()
    }

    /// The picture as RGBA that is not premultiplied, top row first.
    pub fn pixels(&self) -> Vec<u8> {
        let size = self.studio.picture.size;
        // In place, as a second copy would be the peak of a small scene's memory.
        let mut pixels = self.read(Rect::of(size));
        pixels.reverse();
        pixels.chunks_mut(size.x.max(1) as usize).for_each(<[_]>::reverse);
        pixels.iter_mut().for_each(|pixel| *pixel = straight(*pixel));
        pixels.into_flattened()
    }

    pub(super) fn read(&self, rect: Rect) -> Vec<[u8; 4]> {
        let (_turn, mut pixels) = (self.turns.take(), Vec::new());
        self.studio.picture.read(rect, &mut pixels);
        pixels
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, Vec3};

    use super::*;
    use crate::geometry::{Camera, Frustum};
    use crate::progress::Progress;
    use crate::render::Headless;
    use crate::shapes::{ColourSource, FigureLayer, Ramps, Shapes};

    #[test]
    fn the_uniforms_in_gl_are_those_that_the_planes_came_from() {
        let shapes = Shapes::lines(&[[Vec3::X * 30.0, Vec3::new(34.0, 2.0, 0.0)]], 1.0, &Progress::default()).unwrap();
        let layer = FigureLayer {
            paint: shapes.paint(|_| ColourSource::Rgb([255; 3])).into(),
            shapes: shapes.into(),
            opacity: 1.0,
        };
        let figure = Arc::new(Figure::new(vec![layer], Ramps::default()).unwrap());
        let context = Headless::new().unwrap();
        let mut renderer = Renderer::new(context.gl()).unwrap();
        renderer.show(&figure).unwrap();
        for (orthographic, eye) in [(false, DVec3::new(3.0, 9.0, 20.0)), (true, DVec3::new(50.0, -7.0, 1.0))] {
            let camera = Camera { eye, target: figure.bounds().unwrap().centre, up: DVec3::Y, orthographic };
            let view = View { cull: Some(Level::Frustum), ..View::new(camera, [64, 48]) };
            assert_eq!(renderer.draw(&view).unwrap().counts.chunks.drawn, 1);
            let planes = Plan::new(view, &figure).lens(&figure.composite_layers()[0], 0).frustum;
            let [impostor, shade] = &renderer.studio.drawers[0];
            for modelview in [impostor.matrix("modelview"), shade.matrix("modelview")] {
                assert_eq!(
                    Frustum::from_matrices(impostor.matrix("projection").as_dmat4(), modelview.as_dmat4()),
                    planes
                );
            }
        }
    }
}

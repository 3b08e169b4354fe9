//! The canvases and programs that one frame is drawn with, and the steps from owners to its picture.

use std::rc::Rc;

use glam::UVec2;

use super::canvas::{self, Canvas};
use super::effects::{self, Ambient};
use super::gl::{self, Gl};
use super::passes::Passes;
use super::program::{Pass, Program, Programs, defines};
use super::store::Store;
use super::view::Plan;
use super::{Error, Look};
use crate::cull::{Rect, ViewProjection};
use crate::shapes::Figure;

/// The rows of ambient shade while the view moves. At rest there are at least twice as many, and half the picture's.
const MOVING_ROWS: u32 = 180;

pub struct Studio {
    pub gl: Gl,
    pub passes: Passes,
    pub owners: Canvas,
    pub picture: Canvas,
    coarse: Canvas,
    composite_layers: Canvas,
    grids: [Canvas; 2],
    ambient: Ambient,
    programs: Programs,
    /// For each sheet, its impostor and shading programs.
    pub drawers: Vec<[Rc<Program>; 2]>,
    /// Unless one opaque sheet is shaded straight into the picture.
    compose: Option<Rc<Program>>,
    /// The two that find ambient shade, if this frame does.
    occluders: Option<[Rc<Program>; 2]>,
}

impl Studio {
    pub fn new(gl: &Gl) -> Result<Self, Error> {
        let canvas = |kinds| Canvas::new(gl, kinds);
        Ok(Self {
            gl: gl.clone(),
            passes: Passes::new(gl)?,
            owners: canvas(&[canvas::WORDS, canvas::DEPTH]),
            picture: canvas(&[canvas::COLOUR]),
            coarse: canvas(&[canvas::COLOUR]),
            composite_layers: canvas(&[canvas::PAIRS]),
            grids: [canvas(&[canvas::WORDS]), canvas(&[canvas::WORDS])],
            ambient: Ambient::default(),
            programs: Programs::default(),
            drawers: Vec::new(),
            compose: None,
            occluders: None,
        })
    }

    /// Readies all that a frame needs, so that nothing can fail once it has begun.
    pub fn prepare(&mut self, plan: &Plan, figure: &Figure, stores: &[Store]) -> Result<(), Error> {
        let (view, size, count) = (&plan.view, plan.canvas, stores.len());
        let studio = view.look == Look::Studio;
        let glass = figure.composite_layers().iter().any(|sheet| sheet.opacity() < 1.0);
        let deferred = count > 0 && (studio || glass || count > 1 || view.outlines);
        self.picture.fit(size, 1)?;
        self.owners.fit(size, 1)?;
        self.coarse.fit(size, usize::from(plan.is_coarse()))?;
        self.composite_layers.fit(size, if deferred { count } else { 0 })?;
        self.grids.iter_mut().try_for_each(|grid| grid.fit(size, usize::from(studio)))?;

        let mut program = |pass, defines: &str| self.programs.get(&self.gl, pass, defines);
        let drawers = |store: &Store| {
            let shading = defines([("DEFERRED", deferred), ("INKS", store.has_rules)]);
            Ok([program(Pass::Impostor, &store.defines)?, program(Pass::Shade, &(shading + &store.defines))?])
        };
        self.drawers = stores.iter().map(drawers).collect::<Result<_, Error>>()?;
        let effects = defines([
            (&*format!("SHEETS {count}"), true),
            ("STUDIO", studio),
            ("GLASS", studio && glass),
            ("OUTLINES", view.outlines),
        ]);
        self.compose = deferred.then(|| program(Pass::Compose, &effects)).transpose()?;
        self.occluders = (deferred && studio && plan.is_whole()).then(|| self.ambient_programs()).transpose()?;
        Ok(())
    }

    pub fn ambient_programs(&mut self) -> Result<[Rc<Program>; 2], Error> {
        Ok([self.programs.get(&self.gl, Pass::Ambient, "")?, self.programs.get(&self.gl, Pass::Smooth, "")?])
    }

    /// Frees every image. The next frame makes them again.
    pub fn release_memory(&mut self) {
        let canvases = [&mut self.picture, &mut self.owners, &mut self.coarse, &mut self.composite_layers];
        canvases.into_iter().chain(&mut self.grids).for_each(Canvas::release);
        // A driver frees what has been deleted only once the commands that used it are done.
        gl::finish(&self.gl);
    }

    /// Shades the owners that have just been found for a sheet.
    pub fn shade(&self, plan: &Plan, figure: &Figure, (sheet, store): (usize, &Store), lens: &ViewProjection) {
        let (world, ramps) = (&figure.composite_layers()[sheet].world, figure.ramps());
        let centre = lens.modelview.transform_point3((ramps.centre - world.origin()).as_vec3());
        let rect = lens.footprint;
        if self.compose.is_none() {
            self.draw_to_picture(plan, rect, 0);
        } else {
            if rect.size() != lens.size {
                self.composite_layers.fill(sheet, effects::EMPTY);
            }
            self.composite_layers.draw_to(sheet, lens.size, rect);
        }
        self.owners.bind(0);
        store
            .feed(&self.drawers[sheet][1], world, lens)
            .sampler("owners", 0)
            .floats("background", &plan.view.premultiplied())
            .floats("ramp_centre", &[centre.x, centre.y, -centre.z])
            .floats("ramp_range", &[ramps.range[0], (ramps.range[1] - ramps.range[0]).max(1e-6).recip()]);
        self.passes.cover(0);
    }

    /// Adds a sample to the picture, once each sheet has been shaded through its lens.
    pub fn finish(&mut self, plan: &Plan, figure: &Figure, lenses: &[ViewProjection], sample: usize) {
        let rect = lenses.iter().map(|lens| lens.footprint).fold(Rect::default(), Rect::union);
        match (lenses.first(), figure.bounds(), &self.compose) {
            (Some(lens), Some(bounds), Some(compose)) => {
                if let Some([gather, smooth]) = self.occluders.as_ref().filter(|_| sample == 0) {
                    let rows = lens.size.y.min(if plan.view.moving {
                        MOVING_ROWS
                    } else {
                        (2 * MOVING_ROWS).max(lens.size.y / 2)
                    });
                    let (size, grids) = ((lens.size * rows / lens.size.y).max(UVec2::ONE), self.grids.each_ref());
                    self.ambient = Ambient::find(
                        &self.passes,
                        [gather, smooth],
                        &self.composite_layers,
                        grids,
                        (lens, rect),
                        size,
                    );
                }
                effects::feed_sheets(compose, &self.composite_layers, lens)
                    .floats("background", plan.view.backdrop().as_ref())
                    .floats("haze", &plan.view.haze(bounds))
                    .floats("line_width", &[plan.line_width()]);
                for (index, sheet) in figure.composite_layers().iter().enumerate() {
                    compose.floats(&format!("opacities[{index}]"), &[sheet.opacity()]);
                }
                if plan.view.look == Look::Studio {
                    self.ambient.feed_part(compose, &self.grids[1], lens, plan.view.picture(), plan.part);
                }
                self.draw_to_picture(plan, rect, sample);
                self.passes.cover(sample);
            }
            (None, ..) => self.draw_to_picture(plan, rect, sample),
            _ => {}
        }
        if plan.is_coarse() {
            self.coarse.copy(plan.grid(), &self.picture);
        }
    }

    /// A first sample fills all but `rect` with the background.
    fn draw_to_picture(&self, plan: &Plan, rect: Rect, sample: usize) {
        let to = if plan.is_coarse() { &self.coarse } else { &self.picture };
        if sample == 0 && rect.size() != plan.grid() {
            to.clear(glow::COLOR, plan.view.premultiplied());
        }
        to.draw_to(0, plan.grid(), rect);
    }
}

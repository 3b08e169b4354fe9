//! The dialog that exports a picture, a turntable or a movie of the frames.

use egui::{DragValue, Ui};

use super::save::Destination;
use crate::app::App;
use crate::scene::FrameIndex;
use crate::session::{self, MAX_SIDE, Shots};
use crate::ui::UiContext;
use crate::ui::widgets::{Offer, number, row, segments, share, switch};

#[derive(Clone, Copy, PartialEq, Eq)]
enum ExportKind {
    Picture,
    Turntable,
    Frames,
}

const KINDS: [Offer<ExportKind>; 3] = [
    (ExportKind::Picture, "Picture", "The view as it is"),
    (ExportKind::Turntable, "Turntable", "One whole turn about the vertical"),
    (ExportKind::Frames, "Trajectory", "One picture for each frame"),
];
const FORMATS: [Offer<&str>; 3] = [
    ("gif", "GIF", "One animated file of 256 colours, which plays anywhere"),
    ("apng", "Animated PNG", "One animated file in full colour"),
    ("png", "Numbered PNGs", "A file for each picture, for a video encoder"),
];
const SAMPLES: [Offer<u32>; 3] = [
    (1, "As in the window", "The look's own smoothing"),
    (2, "2 × 2", "Four times the samples"),
    (4, "4 × 4", "Sixteen times the samples"),
];

pub struct Export {
    kind: ExportKind,
    /// That of a movie.
    format: &'static str,
    /// The view's own size, whose shape a new width keeps.
    view: [u32; 2],
    size: [u32; 2],
    samples: u32,
    transparent: bool,
    turns: usize,
    /// The first, the last and the step.
    frames: [usize; 3],
    rate: u16,
    destination: Destination,
}

impl Export {
    pub fn new(app: &App) -> Self {
        Self {
            kind: ExportKind::Picture,
            format: "gif",
            view: app.view().size,
            size: app.view().size,
            samples: 1,
            transparent: !app.document().view.settings.opaque_background,
            turns: 72,
            frames: [0, 0, 1],
            rate: 25,
            destination: Destination::new(app, "png"),
        }
    }

    /// The same choices for the view and the frames as they now are.
    pub fn for_view(mut self, app: &App) -> Self {
        let (before, frames) = (std::mem::replace(&mut self.view, app.view().size), app.player().frames);
        if before != self.view {
            self.set_width(if self.size == before { self.view[0] } else { self.size[0] });
        }
        if self.kind != ExportKind::Frames {
            self.frames = [0, frames - 1, app.player().settings.stride as usize];
        }
        self
    }

    fn set_width(&mut self, width: u32) {
        let height = f64::from(width) * f64::from(self.view[1]) / f64::from(self.view[0]);
        self.size = [width, (height.round() as u32).clamp(1, MAX_SIDE)];
    }

    fn extension(&self) -> &'static str {
        if self.kind == ExportKind::Picture { "png" } else { self.format }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, link: &mut UiContext) {
        let (frames, extension) = (link.app.player().frames, self.extension());
        let kinds = &KINDS[..if frames > 1 { 3 } else { 2 }];
        self.kind = segments(ui, ui.available_width(), kinds, |kind| kind == self.kind).unwrap_or(self.kind);
        ui.add_space(4.0);
        row(ui, "Size", |ui| self.size(ui));
        let samples =
            row(ui, "Samples", |ui| segments(ui, ui.available_width(), &SAMPLES, |count| count == self.samples));
        self.samples = samples.unwrap_or(self.samples);
        if self.kind != ExportKind::Picture {
            self.movie(ui, frames);
        }
        let transparent =
            row(ui, "", |ui| switch(ui, self.transparent, "Transparent background", "Leave the background out"));
        self.transparent = transparent.unwrap_or(self.transparent);
        if self.extension() != extension {
            self.destination.set_extension(self.extension());
        }

        let Some(path) = self.destination.show(ui, "Export file", self.extension()) else { return };
        let [first, last, step] = self.frames;
        let shots = match self.kind {
            ExportKind::Picture => Shots::Still,
            ExportKind::Turntable => Shots::Turntable(self.turns),
            ExportKind::Frames => Shots::Frames { first, last: FrameIndex::Number(last.max(first)), step },
        };
        let (size, supersampling) = (self.size.map(Some), Some(self.samples));
        link.send(session::Export { path, size, supersampling, transparent: self.transparent, shots, rate: self.rate });
        ui.close();
    }

    fn size(&mut self, ui: &mut Ui) {
        let mut side = |ui: &mut Ui, axis: usize, name, tip| {
            number(ui, 68.0, DragValue::new(&mut self.size[axis]).range(1..=MAX_SIDE).speed(4).suffix(" px"), name, tip)
        };
        let widened = side(ui, 0, "Width", "The width; the height follows it");
        ui.weak("×");
        side(ui, 1, "Height", "The height; the picture shows as much as the view does from top to bottom");
        let widths = [
            (self.view[0], "View", "As many pixels as the window has"),
            (1200, "1200", "For a slide"),
            (2400, "2400", "For a journal's page"),
            (4800, "4800", "For a poster"),
        ];
        let chosen = segments(ui, ui.available_width(), &widths, |width| width == self.size[0]);
        if let Some(width) = chosen.or(widened.then_some(self.size[0])) {
            self.set_width(width);
        }
    }

    fn movie(&mut self, ui: &mut Ui, frames: usize) {
        let format =
            row(ui, "Format", |ui| segments(ui, ui.available_width(), &FORMATS, |format| format == self.format));
        self.format = format.unwrap_or(self.format);
        row(ui, "Length", |ui| {
            if self.kind == ExportKind::Turntable {
                let value = DragValue::new(&mut self.turns).range(2..=3600).suffix(" pictures");
                number(ui, share(ui, 2), value, "Pictures", "How many pictures make one turn");
            } else {
                let width = share(ui, 4);
                let fields = [
                    ("from ", 0, "The first frame"),
                    ("to ", 0, "The last frame"),
                    ("step ", 1, "The step between frames"),
                ];
                for (frame, (prefix, least, name)) in self.frames.iter_mut().zip(fields) {
                    number(ui, width, DragValue::new(frame).range(least..=frames - 1).prefix(prefix), name, name);
                }
            }
            ui.add_enabled_ui(self.format != "png", |ui| {
                let value = DragValue::new(&mut self.rate).range(1..=60).speed(0.2).suffix(" a second");
                number(ui, share(ui, 1), value, "Rate", "How fast the animated file plays");
            });
        });
    }
}

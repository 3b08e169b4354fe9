//! The dialog that exports a picture, a turntable or a movie of the frames.

use egui::{DragValue, Ui};

use super::replace::ReplaceDialog;
use super::save::{Destination, SavePathField};
use crate::app::App;
use crate::scene::FrameIndex;
use crate::session::{self, MAX_SIDE, Shots};
use crate::ui::UiContext;
use crate::ui::widgets::{SelectOption, number_field, option, row, segmented_control, split_width, toggle_switch};

#[derive(Clone, Copy, PartialEq, Eq)]
enum ExportKind {
    Picture,
    Turntable,
    Frames,
}

const KINDS: [SelectOption<ExportKind>; 3] = [
    option(ExportKind::Picture, "Picture", "The view as it is"),
    option(ExportKind::Turntable, "Turntable", "One whole turn about the vertical"),
    option(ExportKind::Frames, "Trajectory", "One picture for each frame"),
];
const FORMATS: [SelectOption<&str>; 3] = [
    option("gif", "GIF", "One animated file of 256 colours, which plays anywhere"),
    option("apng", "Animated PNG", "One animated file in full colour"),
    option("png", "Numbered PNGs", "A file for each picture, for a video encoder"),
];
const SAMPLES: [SelectOption<u32>; 3] = [
    option(1, "As in the window", "The look's own smoothing"),
    option(2, "2 × 2", "Four times the samples"),
    option(4, "4 × 4", "Sixteen times the samples"),
];

const DEFAULT_TURNTABLE_FRAMES: usize = 72;
const MAX_TURNTABLE_FRAMES: usize = 3600;
const DEFAULT_FPS: u16 = 25;
const MAX_FPS: u16 = 60;

pub struct ExportDialog {
    kind: ExportKind,
    /// That of a movie.
    format: &'static str,
    /// The view's own size, whose shape a new width keeps.
    view: [u32; 2],
    size: [u32; 2],
    samples: u32,
    transparent: bool,
    turntable_frames: usize,
    first_frame: usize,
    last_frame: usize,
    frame_step: usize,
    rate: u16,
    destination: SavePathField,
}

impl ExportDialog {
    /// With the choices of the last export, if there was one.
    pub(in crate::ui) fn resume(cx: &mut UiContext) -> Self {
        cx.state.export.take().unwrap_or_else(|| Self::new(cx.app)).for_view(cx.app)
    }

    fn new(app: &App) -> Self {
        Self {
            kind: ExportKind::Picture,
            format: "gif",
            view: app.view().size,
            size: app.view().size,
            samples: 1,
            transparent: !app.document().view.settings.opaque_background,
            turntable_frames: DEFAULT_TURNTABLE_FRAMES,
            first_frame: 0,
            last_frame: 0,
            frame_step: 1,
            rate: DEFAULT_FPS,
            destination: SavePathField::new(app, "png"),
        }
    }

    /// The same choices for the view and the frames as they now are.
    fn for_view(mut self, app: &App) -> Self {
        let before = std::mem::replace(&mut self.view, app.view().size);
        let frames = app.player().frames;
        if before != self.view {
            self.set_width(if self.size == before { self.view[0] } else { self.size[0] });
        }
        if self.kind != ExportKind::Frames {
            self.first_frame = 0;
            self.last_frame = frames - 1;
            self.frame_step = app.player().settings.stride as usize;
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

    pub(super) fn show(&mut self, ui: &mut Ui, cx: &mut UiContext) {
        let frames = cx.app.player().frames;
        let extension = self.extension();
        let kinds = &KINDS[..if frames > 1 { 3 } else { 2 }];
        self.kind = segmented_control(ui, ui.available_width(), kinds, |kind| kind == self.kind).unwrap_or(self.kind);
        ui.add_space(4.0);
        row(ui, "Size", |ui| self.size(ui));
        let samples = row(ui, "Samples", |ui| {
            segmented_control(ui, ui.available_width(), &SAMPLES, |count| count == self.samples)
        });
        self.samples = samples.unwrap_or(self.samples);
        if self.kind != ExportKind::Picture {
            self.movie(ui, frames);
        }
        let transparent =
            row(ui, "", |ui| toggle_switch(ui, self.transparent, "Transparent background", "Leave the background out"));
        self.transparent = transparent.unwrap_or(self.transparent);
        if self.extension() != extension {
            self.destination.set_extension(self.extension());
        }

        let Some(Destination { path, may_replace }) = self.destination.show(ui, "Export file", self.extension()) else {
            return;
        };
        let shots = match self.kind {
            ExportKind::Picture => Shots::Still,
            ExportKind::Turntable => Shots::Turntable(self.turntable_frames),
            ExportKind::Frames => Shots::Frames {
                first: self.first_frame,
                last: FrameIndex::Number(self.last_frame.max(self.first_frame)),
                step: self.frame_step,
            },
        };
        let size = self.size.map(Some);
        let supersampling = Some(self.samples);
        let export =
            session::Export { path, size, supersampling, transparent: self.transparent, shots, rate: self.rate };
        let mut existing = export.existing_files();
        existing.retain(|file| !may_replace || *file != export.path);
        ReplaceDialog::send_or_ask(export.into(), existing, cx);
        ui.close();
    }

    fn size(&mut self, ui: &mut Ui) {
        let mut side = |ui: &mut Ui, axis: usize, name, tip| {
            number_field(
                ui,
                68.0,
                DragValue::new(&mut self.size[axis]).range(1..=MAX_SIDE).speed(4).suffix(" px"),
                name,
                tip,
            )
        };
        let widened = side(ui, 0, "Width", "The width; the height follows it");
        ui.weak("×");
        side(ui, 1, "Height", "The height; the picture shows as much as the view does from top to bottom");
        let widths = [
            option(self.view[0], "View", "As many pixels as the window has"),
            option(1200, "1200", "For a slide"),
            option(2400, "2400", "For a journal's page"),
            option(4800, "4800", "For a poster"),
        ];
        let chosen = segmented_control(ui, ui.available_width(), &widths, |width| width == self.size[0]);
        if let Some(width) = chosen.or(widened.then_some(self.size[0])) {
            self.set_width(width);
        }
    }

    fn movie(&mut self, ui: &mut Ui, frames: usize) {
        let format = row(ui, "Format", |ui| {
            segmented_control(ui, ui.available_width(), &FORMATS, |format| format == self.format)
        });
        self.format = format.unwrap_or(self.format);
        row(ui, "Length", |ui| {
            if self.kind == ExportKind::Turntable {
                let value =
                    DragValue::new(&mut self.turntable_frames).range(2..=MAX_TURNTABLE_FRAMES).suffix(" pictures");
                number_field(ui, split_width(ui, 2), value, "Pictures", "How many pictures make one turn");
            } else {
                let width = split_width(ui, 4);
                let mut frame_field = |frame: &mut usize, prefix: &str, min: usize, name: &str| {
                    number_field(ui, width, DragValue::new(frame).range(min..=frames - 1).prefix(prefix), name, name);
                };
                frame_field(&mut self.first_frame, "from ", 0, "The first frame");
                frame_field(&mut self.last_frame, "to ", 0, "The last frame");
                frame_field(&mut self.frame_step, "step ", 1, "The step between frames");
            }
            ui.add_enabled_ui(self.format != "png", |ui| {
                let value = DragValue::new(&mut self.rate).range(1..=MAX_FPS).speed(0.2).suffix(" a second");
                number_field(
                    ui,
                    split_width(ui, 1),
                    value,
                    "Rate",
                    "How fast the animated file plays. Above 50, a GIF leaves pictures out",
                );
            });
        });
    }
}

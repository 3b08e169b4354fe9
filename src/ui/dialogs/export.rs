//! The dialog that exports a picture, the stored scenes as panels, a movie, or atoms.

use egui::{DragValue, Ui};

use super::export_atoms::AtomExport;
use super::replace::ReplaceDialog;
use super::save::{Destination, SavePathField};
use crate::app::App;
use crate::scene::FrameIndex;
use crate::session::{self, MAX_DPI, MAX_SIDE, Shots, scaled_side};
use crate::ui::UiContext;
use crate::ui::widgets::{
    SelectOption, format_significant, number_field, option, picture_shape, row, segmented_control, setting, small,
    split_width, toggle_switch,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExportKind {
    Picture,
    Scenes,
    Movie,
    Turntable,
    Frames,
    Atoms,
}

impl ExportKind {
    fn is_still(self) -> bool {
        matches!(self, Self::Picture | Self::Scenes)
    }

    fn is_possible(self, app: &App) -> bool {
        match self {
            Self::Picture | Self::Turntable => true,
            Self::Scenes => !app.document().scenes.is_empty(),
            Self::Movie => app.document().movie_seconds() > 0.0,
            Self::Atoms => !app.document().files.is_empty(),
            Self::Frames => app.player().frames > 1,
        }
    }
}

const KINDS: [SelectOption<ExportKind>; 6] = [
    option(ExportKind::Picture, "Picture", "The view as it is"),
    option(ExportKind::Scenes, "Panels", "A file for each stored scene, named after it"),
    option(ExportKind::Movie, "Movie", "The steps that are listed under Scenes"),
    option(ExportKind::Turntable, "Turntable", "One whole turn about the vertical"),
    option(ExportKind::Frames, "Trajectory", "One picture for each frame"),
    option(ExportKind::Atoms, "Atoms", "A selection as it is placed, for other programs; or a list of its residues"),
];
const FORMATS: [SelectOption<&str>; 4] = [
    option("mp4", "MP4", "A video for slides and journals. It needs the program ffmpeg"),
    option("gif", "GIF", "One animated file of 256 colours, which plays anywhere"),
    option("apng", "Animated PNG", "One animated file in full colour"),
    option("png", "Numbered PNGs", "A file for each picture, for a video encoder"),
];
const PRINT_WIDTHS: [SelectOption<u32>; 3] = [
    option(1200, "1200", "For a slide"),
    option(2400, "2400", "For a journal's page"),
    option(4800, "4800", "For a poster"),
];
const VIDEO_WIDTHS: [SelectOption<u32>; 3] =
    [option(1280, "1280", "HD video"), option(1920, "1920", "Full HD video"), option(3840, "3840", "4K video")];
const SAMPLES: [SelectOption<u32>; 3] = [
    option(1, "As in the window", "The look's own smoothing"),
    option(2, "2 × 2", "Four times the samples"),
    option(4, "4 × 4", "Sixteen times the samples"),
];

const DEFAULT_TURNTABLE_FRAMES: usize = 72;
const MAX_TURNTABLE_FRAMES: usize = 3600;
const DEFAULT_FPS: u16 = 25;
const MAX_FPS: u16 = 60;
/// In points.
const FIELD_WIDTH: f32 = 68.0;
const DEFAULT_DPI: f32 = 300.0;
const CENTIMETRES_PER_INCH: f32 = 2.54;

pub struct ExportDialog {
    kind: ExportKind,
    /// That of a movie.
    format: &'static str,
    /// The size that follows from the window, and the shape that a new width keeps.
    view: [u32; 2],
    aspect: f64,
    size: [u32; 2],
    samples: u32,
    transparent: bool,
    turntable_frames: usize,
    first_frame: usize,
    last_frame: usize,
    frame_step: usize,
    rate: u16,
    dpi: f32,
    atoms: AtomExport,
    destination: SavePathField,
}

impl ExportDialog {
    /// With the choices of the last export, if there was one.
    pub(in crate::ui) fn resume(cx: &mut UiContext) -> Self {
        cx.state.export.take().unwrap_or_else(|| Self::new(cx.app)).for_frames(cx.app)
    }

    /// The same choices for another kind of export. The document's movie is a video until another format is chosen.
    pub fn of_kind(mut self, kind: ExportKind) -> Self {
        self.set_kind(kind);
        self
    }

    fn set_kind(&mut self, kind: ExportKind) {
        if kind == ExportKind::Movie && self.kind != kind {
            self.format = "mp4";
        }
        self.kind = kind;
        self.destination.set_extension(self.extension());
    }

    fn new(app: &App) -> Self {
        Self {
            kind: ExportKind::Picture,
            format: "gif",
            view: app.session().export_view().size,
            aspect: app.session().export_aspect(),
            size: app.session().export_view().size,
            samples: 1,
            transparent: !app.document().view.settings.opaque_background,
            turntable_frames: DEFAULT_TURNTABLE_FRAMES,
            first_frame: 0,
            last_frame: 0,
            frame_step: 1,
            rate: DEFAULT_FPS,
            dpi: DEFAULT_DPI,
            atoms: AtomExport::default(),
            destination: SavePathField::new(app, "png"),
        }
    }

    /// The same choices for the frames and the scenes as they now are.
    fn for_frames(mut self, app: &App) -> Self {
        let frames = app.player().frames;
        self.atoms.follow_selection(app);
        if !self.kind.is_possible(app) {
            self.set_kind(ExportKind::Picture);
        }
        if self.kind != ExportKind::Frames {
            self.first_frame = 0;
            self.last_frame = frames - 1;
            self.frame_step = app.player().settings.stride as usize;
        }
        self
    }

    /// Keeps the size in step with the window and the shape of exports.
    fn follow_view(&mut self, app: &App) {
        let before = std::mem::replace(&mut self.view, app.session().export_view().size);
        self.aspect = app.session().export_aspect();
        if self.size == before {
            self.size = self.view;
        } else if before != self.view {
            self.set_width(self.size[0]);
        }
    }

    fn set_width(&mut self, width: u32) {
        self.size = [width, scaled_side(width, self.aspect.recip()).min(MAX_SIDE)];
    }

    fn extension(&self) -> &'static str {
        match self.kind {
            ExportKind::Atoms => self.atoms.extension,
            _ if self.kind.is_still() => "png",
            _ => self.format,
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, cx: &mut UiContext) {
        self.follow_view(cx.app);
        let kinds: Vec<_> = KINDS.into_iter().filter(|kind| kind.value.is_possible(cx.app)).collect();
        if let Some(kind) = segmented_control(ui, ui.available_width(), &kinds, |kind| kind == self.kind) {
            self.set_kind(kind);
        }
        let extension = self.extension();
        ui.add_space(4.0);
        if self.kind == ExportKind::Atoms {
            return self.atoms.show(ui, cx, &mut self.destination);
        }
        cx.send_if(row(ui, "Shape", |ui| picture_shape(ui, cx.app.document())));
        row(ui, "Size", |ui| self.size(ui));
        let samples = row(ui, "Samples", |ui| {
            segmented_control(ui, ui.available_width(), &SAMPLES, |count| count == self.samples)
        });
        self.samples = samples.unwrap_or(self.samples);
        if self.kind.is_still() {
            row(ui, "Print", |ui| self.print_size(ui));
        } else {
            self.movie(ui, cx.app);
        }
        if self.kind == ExportKind::Frames {
            cx.send_if(row(ui, "", |ui| setting(ui, cx.app.document(), "time_stamp")));
        }
        let has_alpha = self.extension() != "mp4";
        if has_alpha {
            let tip = "Leave the background out";
            let transparent = row(ui, "", |ui| toggle_switch(ui, self.transparent, "Transparent background", tip));
            self.transparent = transparent.unwrap_or(self.transparent);
        }
        if self.extension() != extension {
            self.destination.set_extension(self.extension());
        }

        let Some(Destination { path, may_replace }) = self.destination.show(ui, "Export file", self.extension()) else {
            return;
        };
        let shots = match self.kind {
            ExportKind::Picture | ExportKind::Atoms => Shots::Still,
            ExportKind::Scenes => Shots::Scenes,
            ExportKind::Movie => Shots::Movie,
            ExportKind::Turntable => Shots::Turntable(self.turntable_frames),
            ExportKind::Frames => Shots::Frames {
                first: self.first_frame,
                last: FrameIndex::Number(self.last_frame.max(self.first_frame)),
                step: self.frame_step,
            },
        };
        let size = self.size.map(Some);
        let supersampling = Some(self.samples);
        let transparent = self.transparent && has_alpha;
        let dpi = self.kind.is_still().then_some(self.dpi);
        let export = session::Export { path, size, supersampling, transparent, shots, rate: self.rate, dpi };
        let mut existing = export.existing_files(cx.app.document());
        existing.retain(|file| !may_replace || *file != export.path);
        ReplaceDialog::send_or_ask(export.into(), existing, cx);
        ui.close();
    }

    fn size(&mut self, ui: &mut Ui) {
        let mut side = |ui: &mut Ui, axis: usize, name, tip| {
            number_field(
                ui,
                FIELD_WIDTH,
                DragValue::new(&mut self.size[axis]).range(1..=MAX_SIDE).speed(4).suffix(" px"),
                name,
                tip,
            )
        };
        let widened = side(ui, 0, "Width", "The width; the height follows it");
        ui.weak("×");
        side(ui, 1, "Height", "The height; the picture shows as much as the view does from top to bottom");
        let own = option(self.view[0], "View", "As many pixels as the window has");
        let widths = [&[own][..], if self.kind.is_still() { &PRINT_WIDTHS } else { &VIDEO_WIDTHS }].concat();
        let chosen = segmented_control(ui, ui.available_width(), &widths, |width| width == self.size[0]);
        if let Some(width) = chosen.or(widened.then_some(self.size[0])) {
            self.set_width(width);
        }
    }

    fn print_size(&mut self, ui: &mut Ui) {
        let value = DragValue::new(&mut self.dpi).range(1.0..=MAX_DPI).max_decimals(0).suffix(" dpi");
        number_field(ui, FIELD_WIDTH, value, "Resolution", "The pixels to an inch that the file says it has");
        let [width, height] = self.size.map(|side| side as f32 / self.dpi * CENTIMETRES_PER_INCH);
        ui.label(small(format!("{width:.1} × {height:.1} cm")));
    }

    fn movie(&mut self, ui: &mut Ui, app: &App) {
        let frames = app.player().frames;
        let format = row(ui, "Format", |ui| {
            segmented_control(ui, ui.available_width(), &FORMATS, |format| format == self.format)
        });
        self.format = format.unwrap_or(self.format);
        row(ui, "Length", |ui| {
            if self.kind == ExportKind::Movie {
                ui.label(format!("{} s, at", format_significant(app.document().movie_seconds())));
            } else if self.kind == ExportKind::Turntable {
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
            ui.add_enabled_ui(self.format != "png" || self.kind == ExportKind::Movie, |ui| {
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

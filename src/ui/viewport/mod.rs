//! The 3D viewport: its rectangle in the window, pointer input there, and the overlays.

mod hidden_labels;
mod label_drag;
mod measure_tool;
mod move_tool;
mod movie_bar;
mod notices;
mod outlines;
mod pointer;
mod selection;
mod sprites;

use egui::{Align2, Area, Id, Margin, Rangef, Rect, Stroke, StrokeKind, Ui, Vec2, vec2};
pub(super) use measure_tool::{MEASURE_MODES, MeasureTool};
pub(super) use move_tool::MoveTool;
pub(super) use notices::Notices;
pub(super) use outlines::MAX_OUTLINES;
pub(super) use selection::captions;

use super::theme::{TITLE, card, palette};
use super::{UiContext, keys};
use crate::session::{Playback, ViewInput};

/// The least room around the preview of an export, in points.
const FRAME_MARGIN: f32 = 8.0;

#[derive(Default)]
pub(super) struct ViewportPanel {
    /// Left, top, width and height.
    pub pixels: [u32; 4],
    /// Whether there are labels, outlines or marks, which must move with it.
    pub has_overlays: bool,
    pointer: pointer::PointerController,
    sprites: sprites::SpriteTextures,
    bounds: outlines::NearestBoundsSearch,
}

impl ViewportPanel {
    /// Takes the rest of the window, which would have all of `rows` with no strips open.
    pub fn show(&mut self, ui: &mut Ui, cx: &mut UiContext, rows: Rangef) {
        let scale = ui.pixels_per_point();
        let in_pixels = |rect: Rect| Rect::from_min_max((rect.min * scale).round(), (rect.max * scale).round());
        let whole_size = |rect: Rect| [rect.width(), rect.height()].map(|side| side.max(1.0) as u32);
        let available = ui.available_rect_before_wrap();
        let full_size = whole_size(in_pixels(Rect::from_x_y_ranges(available.x_range(), rows)));
        cx.send_if((cx.app.session().full_size() != Some(full_size)).then_some(ViewInput::FullSize(full_size)));

        let is_preview = cx.app.session().settings().preview_frame;
        let picture = in_pixels(if is_preview {
            export_frame(ui, available, cx.app.session().export_aspect())
        } else {
            available
        });
        let size @ [width, height] = whole_size(picture);
        let area = Rect::from_min_size(picture.min / scale, vec2(width as f32, height as f32) / scale);
        self.pixels = [picture.left() as u32, picture.top() as u32, width, height];
        cx.send_if((cx.app.view().size != size).then_some(ViewInput::Resize(size)));

        let painter = ui.painter_at(area);
        // Escape goes to what is nearest the user: work and notices, the movie, the measuring tool, then the selection.
        notices::show(ui, available, cx);
        cx.send_if((cx.app.movie().is_some() && keys::CANCEL.pressed(ui)).then_some(Playback::Play(false)));
        match cx.app.scene().filter(|scene| scene.document.sources().next().is_some()) {
            Some(scene) => {
                // The picture may be a scene behind, and the pointer and the labels go by what is seen.
                let seen = cx.renderer.scene().unwrap_or(scene);
                self.pointer.show(ui, area, cx, seen, &self.sprites.labels);
                self.sprites.show(&painter, area, cx, seen, self.pointer.moved_label());
                let marks = cx.state.measure_tool.as_ref().map(MeasureTool::marks).unwrap_or_default();
                let settings = cx.app.session().settings();
                let frozen = cx.app.view().frozen.is_some();
                self.has_overlays = settings.chunk_spheres
                    || settings.lozenges
                    || frozen
                    || cx.app.document_to_draw().picture.scale_bar
                    || seen.time_stamp.is_some()
                    || !marks.is_empty()
                    || !seen.axes.is_empty()
                    || !seen.texts.is_empty();
                outlines::show(&painter, area, cx, &mut self.bounds, &marks);
                if cx.app.movie().is_some() {
                    floating_bar(ui, available, "movie", |ui| movie_bar::show(ui, cx));
                } else if cx.state.measure_tool.is_some() {
                    cx.state.move_tool = None;
                    floating_bar(ui, available, "measure", |ui| measure_tool::prompt(ui, cx));
                } else if cx.state.move_tool.is_some() {
                    floating_bar(ui, available, "move", |ui| move_tool::prompt(ui, cx));
                } else if scene.files.iter().any(|file| !file.selected.is_empty()) {
                    floating_bar(ui, available, "selection", |ui| selection::show(ui, cx, scene, available.width()));
                }
            }
            None if cx.app.is_idle() => {
                let text = "Drop a file here, or choose Open";
                painter.rect_filled(area, 0, palette(ui).well);
                painter.text(area.center(), Align2::CENTER_CENTER, text, TITLE, palette(ui).faint);
            }
            None => {}
        }
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            painter.rect_filled(area, 0, palette(ui).well.gamma_multiply(0.8));
            painter.text(area.center(), Align2::CENTER_CENTER, "Drop to add to the scene", TITLE, palette(ui).accent);
        }
    }
}

/// Outlines the largest rectangle of the exports' shape that fits, and gives it.
fn export_frame(ui: &Ui, available: Rect, aspect: f64) -> Rect {
    let room = available.shrink(FRAME_MARGIN).size().max(Vec2::splat(1.0));
    let height = room.y.min(room.x / aspect as f32);
    let frame = Rect::from_center_size(available.center(), vec2(height * aspect as f32, height));
    ui.painter().rect_stroke(frame, 0, Stroke::new(1.0, palette(ui).outside), StrokeKind::Outside);
    frame
}

/// Shows `contents` over the viewport, at an offset from one of its corners or edges.
fn overlay(ui: &Ui, area: Rect, id: &str, anchor: Align2, offset: Vec2, contents: impl FnOnce(&mut Ui)) {
    let id = Id::unique(id);
    let size = || ui.memory(|memory| memory.area_rect(id)).map(|rect| rect.size().round());
    let old_size = size();
    Area::new(id).constrain_to(area).anchor(anchor, offset).show(ui, contents);
    // egui anchors it by its last size, so its buttons would be out of place for a frame.
    if size() != old_size {
        ui.request_discard("an overlay has changed its size");
    }
}

/// A line of controls that floats at the top of the viewport.
fn floating_bar(ui: &Ui, area: Rect, id: &str, controls: impl FnOnce(&mut Ui)) {
    overlay(ui, area, id, Align2::CENTER_TOP, vec2(0.0, 10.0), |ui| {
        card(ui, Margin::symmetric(4, 3)).show(ui, |ui| {
            ui.spacing_mut().interact_size.y = 26.0;
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.horizontal(|ui| {
                ui.add_space(8.0);
                controls(ui);
            });
        });
    });
}

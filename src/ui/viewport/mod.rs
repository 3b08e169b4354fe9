//! The 3D viewport: its rectangle in the window, pointer input there, and the overlays.

mod hidden_labels;
mod label_drag;
mod measure_tool;
mod notices;
mod outlines;
mod pointer;
mod selection;
mod sprites;

use egui::{Align2, Area, Id, Margin, Rect, Ui, Vec2, vec2};
pub(super) use measure_tool::{MEASURE_MODES, MeasureTool};
pub(super) use notices::Notices;
pub(super) use outlines::MAX_OUTLINES;

use super::UiContext;
use super::theme::{TITLE, card, palette};
use crate::session::ViewInput;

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
    /// Takes the rest of the window.
    pub fn show(&mut self, ui: &mut Ui, cx: &mut UiContext) {
        let scale = ui.pixels_per_point();
        let available = ui.available_rect_before_wrap();
        let corner = (available.min.to_vec2() * scale).round();
        let size = ((available.max.to_vec2() * scale).round() - corner).max(Vec2::splat(1.0));
        let area = Rect::from_min_size(corner.to_pos2() / scale, size / scale);
        self.pixels = [corner.x, corner.y, size.x, size.y].map(|pixels| pixels as u32);
        let [.., width, height] = self.pixels;
        cx.send_if((cx.app.view().size != [width, height]).then_some(ViewInput::Resize([width, height])));

        let painter = ui.painter_at(area);
        // Escape goes to what is nearest the user: work and notices, then the measuring tool, then the selection.
        notices::show(ui, area, cx);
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
                    || cx.app.document().picture.scale_bar
                    || !marks.is_empty()
                    || !seen.texts.is_empty();
                outlines::show(&painter, area, cx, &mut self.bounds, &marks);
                if cx.state.measure_tool.is_some() {
                    floating_bar(ui, area, "measure", |ui| measure_tool::prompt(ui, cx));
                } else if scene.files.iter().any(|file| !file.selected.is_empty()) {
                    floating_bar(ui, area, "selection", |ui| selection::show(ui, cx, scene, area.width()));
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

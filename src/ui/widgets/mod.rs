//! Controls in the window's own look. Each takes a name and a tooltip, which are also what a test finds it by.

mod buttons;
mod colours;
mod context_menu;
mod inputs;
mod lengths;
mod parameters;
mod text;

pub(super) use buttons::*;
pub(super) use colours::*;
pub(super) use context_menu::*;
use egui::accesskit::Role;
use egui::{Align, Align2, Layout, Response, Stroke, StrokeKind, Ui, WidgetInfo, vec2};
pub(super) use inputs::*;
pub(super) use lengths::*;
pub(super) use lucide_icons::Icon;
pub(super) use parameters::*;
pub(super) use text::*;

use super::theme::{BODY, CORNER_RADIUS, ROW_HEIGHT, palette};

/// The width of the labels to the left of controls, in points.
const LABEL_WIDTH: f32 = 62.0;
/// The width of the field beside a slider, in points.
const NUMBER_WIDTH: f32 = 58.0;

/// A line across the panel, unless nothing is above it.
pub(super) fn separator(ui: &mut Ui) {
    if ui.min_rect().height() > 0.0 {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 11.0));
        ui.painter().hline(ui.clip_rect().x_range(), rect.center().y, Stroke::new(1.0, palette(ui).separator));
    }
}

/// Begins a part of the panel. The controls go at the right end of its heading.
pub(super) fn section<T>(ui: &mut Ui, title: &str, controls: impl FnOnce(&mut Ui) -> T) -> T {
    separator(ui);
    section_heading(ui, title, controls)
}

/// The same with no line above it.
pub(super) fn section_heading<T>(ui: &mut Ui, title: &str, controls: impl FnOnce(&mut Ui) -> T) -> T {
    right_to_left(ui, |ui| {
        let result = controls(ui);
        left_to_right(ui, |ui| truncated_label(ui, strong(ui, title).size(14.5)));
        result
    })
}

/// A line that is filled from its right end.
pub(super) fn right_to_left<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), contents).inner
}

/// The room that is left on such a line, filled from its left end.
pub(super) fn left_to_right<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    ui.with_layout(Layout::left_to_right(Align::Center), contents).inner
}

/// A label, and controls to its right.
pub(super) fn row<T>(ui: &mut Ui, label: &str, controls: impl FnOnce(&mut Ui) -> T) -> T {
    wide_row(ui, LABEL_WIDTH, label, controls)
}

/// The same, with so many points for the label.
fn wide_row<T>(ui: &mut Ui, label_width: f32, label: &str, controls: impl FnOnce(&mut Ui) -> T) -> T {
    let row = ui.horizontal(|ui| {
        let (_, rect) = ui.allocate_space(vec2(label_width, ROW_HEIGHT));
        ui.painter().text(rect.left_center(), Align2::LEFT_CENTER, label, BODY, palette(ui).faint);
        controls(ui)
    });
    row.inner
}

/// The width of each of `count` controls that share the rest of a line.
pub(super) fn split_width(ui: &Ui, count: usize) -> f32 {
    let gap = ui.spacing().item_spacing.x;
    ((ui.available_width() + gap) / count as f32 - gap).max(0.0)
}

/// Names one of egui's own controls.
pub(super) fn describe_widget(response: Response, name: &str, tip: &str) -> Response {
    response.accessible_name(name).on_hover_text(tip).on_disabled_hover_text(tip)
}

/// Names a control that is painted by hand, and outlines it while it has the keyboard focus.
pub(super) fn describe_custom(ui: &Ui, response: Response, role: Role, on: bool, name: &str, tip: &str) -> Response {
    response.widget_info(|| WidgetInfo::selected(role, ui.is_enabled(), on, name));
    if response.has_focus() {
        ui.painter().rect_stroke(
            response.rect,
            CORNER_RADIUS,
            Stroke::new(1.0, palette(ui).accent),
            StrokeKind::Inside,
        );
    }
    describe_widget(response, name, tip)
}

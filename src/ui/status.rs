//! The line along the bottom: what the pointer is on, and whether the picture is exact.

use egui::{Frame, Panel, Rect, RichText, Sense, Ui, UiBuilder, vec2};

use super::theme::{NARROW_WIDTH, palette};
use super::widgets::{
    Icon, describe_widget, format_milliseconds, left_to_right, menu, menu_items, right_to_left, small, truncated_label,
    with_options,
};
use super::{PROGRESS_DELAY, UiContext};
use crate::app::ViewportRenderer;
use crate::parameter::Choice;
use crate::scene::{ClipChange, Edit};

/// In points.
const HEIGHT: f32 = 24.0;
const CONTENT_HEIGHT: f32 = 20.0;
/// Fixed, so that nothing shifts when the word changes.
const QUALITY_WIDTH: f32 = 58.0;
const HINT: &str = "Drag to turn  ·  right drag to pan  ·  scroll to zoom  ·  Shift+scroll to clip";

/// Reserves its space. It is filled last, when it is known what the pointer is on.
pub(super) fn reserve(ui: &mut Ui) -> Rect {
    let panel = Panel::bottom("status").exact_size(HEIGHT).frame(Frame::NONE).show(ui, |ui| ui.take_available_space());
    panel.response.rect
}

pub(super) fn show(ui: &mut Ui, rect: Rect, cx: &mut UiContext) {
    let ui = &mut ui.new_child(UiBuilder::new().id_salt("status line").max_rect(rect.shrink2(vec2(8.0, 1.5))));
    ui.set_clip_rect(rect);
    right_to_left(ui, |ui| {
        render_status(ui, cx.renderer);
        let console = &mut cx.state.console;
        if console.unseen > 0 {
            let count = format!("{} {}", char::from(Icon::TriangleAlert), console.unseen);
            let button = egui::Button::new(RichText::new(count).small().color(palette(ui).amber));
            let tip = "Read the warnings and errors in the console";
            if describe_widget(ui.add(button.frame_when_inactive(false).small()), "Warnings", tip).clicked() {
                console.toggle();
            }
        }
        if cx.app.document().view.is_clipped() {
            let label = RichText::new(format!("Clipped {}", char::from(Icon::X))).small().color(palette(ui).amber);
            let button = ui.add(egui::Button::new(label).frame_when_inactive(false).small());
            let button = describe_widget(
                button,
                "End clipping",
                "A slab or a plane hides a part of the model. Click to see all of it.",
            );
            cx.send_if(button.clicked().then_some(Edit::Clip(ClipChange::Off)));
        }
        if let Some(answer) = &cx.state.answer {
            let answer = egui::Label::new(RichText::new(answer).small().color(palette(ui).accent)).truncate();
            ui.add_space(8.0);
            ui.allocate_ui(vec2(0.5 * ui.available_width(), CONTENT_HEIGHT), |ui| ui.add(answer));
        }
        left_to_right(ui, |ui| {
            let pick_level = cx.state.pick_level;
            let label = small(format!("Click selects: {} {}", pick_level.name(), char::from(Icon::ChevronUp)));
            let button = egui::Button::new(label).frame_when_inactive(false).small();
            let button = describe_widget(ui.add(button), "Click selects", "How much a click in the picture selects");
            cx.state.pick_level = menu(&button, |ui| with_options(|levels| menu_items(ui, Some(&pick_level), levels)))
                .unwrap_or(pick_level);
            match cx.state.hovered.take() {
                Some(text) => truncated_label(ui, RichText::new(text).small().color(palette(ui).strong)),
                None => truncated_label(ui, small(HINT)),
            }
        });
    });
}

/// From right to left.
fn render_status(ui: &mut Ui, renderer: &ViewportRenderer) {
    let report = renderer.picture().map(|picture| picture.report);
    let palette = palette(ui);
    let (state, colour, tip) = match report {
        _ if renderer.overdue().is_some_and(|time| time > PROGRESS_DELAY) => {
            ("Drawing", palette.amber, "The exact picture is on its way. You need not wait for it.")
        }
        Some(report) if report.coarse => ("Coarse", palette.amber, "A coarser picture, while the view moves"),
        Some(_) => ("Exact", palette.accent, "Every atom is drawn, at full resolution"),
        None => return,
    };
    let layout = egui::Layout::left_to_right(egui::Align::Center);
    ui.allocate_ui_with_layout(vec2(QUALITY_WIDTH, CONTENT_HEIGHT), layout, |ui| {
        ui.set_min_width(QUALITY_WIDTH);
        let (dot, _) = ui.allocate_exact_size(vec2(6.0, 6.0), Sense::hover());
        ui.painter().circle_filled(dot.center(), 3.0, colour);
        ui.label(RichText::new(state).small()).on_hover_text(tip);
    });
    if let Some(report) = report.filter(|_| ui.content_rect().width() >= NARROW_WIDTH) {
        let chunks = report.counts.chunks;
        let culled = 100 * u128::from(chunks.total - chunks.drawn) / u128::from(chunks.total.max(1));
        ui.add_space(8.0);
        let figures = ui.label(small(format!("{culled}% culled  ·  {}", format_milliseconds(report.frame_ms))));
        figures.on_hover_text("The share of chunks that the last frame left out, and the time that it took");
    }
}

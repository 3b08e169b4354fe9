//! The line along the bottom: what the pointer is on, and how the picture stands.

use egui::{Frame, Panel, Rect, RichText, Sense, Ui, UiBuilder, vec2};

use super::theme::{NARROW, palette};
use super::widgets::{Icon, entries, from_left, from_right, line, listed, menu, milliseconds, named, small};
use super::{PATIENCE, UiContext};
use crate::app::ViewportRenderer;
use crate::parameter::Choice;
use crate::scene::{ClipChange, Edit};

const HINT: &str = "Drag to turn  ·  right drag to pan  ·  scroll to zoom  ·  Shift+scroll to clip";

/// Takes its room. It is filled last, when it is known what the pointer is on.
pub(super) fn reserve(ui: &mut Ui) -> Rect {
    let panel = Panel::bottom("status").exact_size(24.0).frame(Frame::NONE).show(ui, |ui| ui.take_available_space());
    panel.response.rect
}

pub(super) fn show(ui: &mut Ui, place: Rect, link: &mut UiContext) {
    let ui = &mut ui.new_child(UiBuilder::new().id_salt("status line").max_rect(place.shrink2(vec2(8.0, 1.5))));
    ui.set_clip_rect(place);
    from_right(ui, |ui| {
        picture(ui, link.canvas);
        let console = &mut link.state.console;
        if console.unseen > 0 {
            let count = format!("{} {}", char::from(Icon::TriangleAlert), console.unseen);
            let button = egui::Button::new(RichText::new(count).small().color(palette(ui).amber));
            let tip = "Read the warnings and errors in the console";
            if named(ui.add(button.frame_when_inactive(false).small()), "Warnings", tip).clicked() {
                console.toggle();
            }
        }
        if link.app.document().view.is_clipped() {
            let label = RichText::new(format!("Clipped {}", char::from(Icon::X))).small().color(palette(ui).amber);
            let button = ui.add(egui::Button::new(label).frame_when_inactive(false).small());
            let button =
                named(button, "End clipping", "A slab or a plane hides a part of the model. Click to see all of it.");
            link.send_if(button.clicked().then_some(Edit::Clip(ClipChange::Off)));
        }
        if let Some(answer) = &link.state.answer {
            let answer = egui::Label::new(RichText::new(answer).small().color(palette(ui).accent)).truncate();
            ui.add_space(8.0);
            ui.allocate_ui(vec2(0.5 * ui.available_width(), 20.0), |ui| ui.add(answer));
        }
        from_left(ui, |ui| {
            let grain = link.state.grain;
            let label = small(format!("Click selects: {} {}", grain.name(), char::from(Icon::ChevronUp)));
            let button = egui::Button::new(label).frame_when_inactive(false).small();
            let button = named(ui.add(button), "Click selects", "How much a click in the picture selects");
            link.state.grain = menu(&button, |ui| listed(|grains| entries(ui, Some(&grain), grains))).unwrap_or(grain);
            match link.state.hovered.take() {
                Some(text) => line(ui, RichText::new(text).small().color(palette(ui).strong)),
                None => line(ui, small(HINT)),
            }
        });
    });
}

/// From right to left.
fn picture(ui: &mut Ui, canvas: &ViewportRenderer) {
    let (report, palette) = (canvas.picture().map(|picture| picture.report), palette(ui));
    let (state, colour, tip) = match report {
        _ if canvas.overdue().is_some_and(|time| time > PATIENCE) => {
            ("Drawing", palette.amber, "The exact picture is on its way. You need not wait for it.")
        }
        Some(report) if report.coarse => ("Coarse", palette.amber, "A coarser picture, while the view moves"),
        Some(_) => ("Exact", palette.accent, "Every atom is drawn, at full resolution"),
        None => return,
    };
    let layout = egui::Layout::left_to_right(egui::Align::Center);
    ui.allocate_ui_with_layout(vec2(58.0, 20.0), layout, |ui| {
        ui.set_min_width(58.0);
        let (dot, _) = ui.allocate_exact_size(vec2(6.0, 6.0), Sense::hover());
        ui.painter().circle_filled(dot.center(), 3.0, colour);
        ui.label(RichText::new(state).small()).on_hover_text(tip);
    });
    if let Some(report) = report.filter(|_| ui.content_rect().width() >= NARROW) {
        let chunks = report.counts.chunks;
        let culled = 100 * u128::from(chunks.total - chunks.drawn) / u128::from(chunks.total.max(1));
        ui.add_space(8.0);
        let figures = ui.label(small(format!("{culled}% culled  ·  {}", milliseconds(report.frame_ms))));
        figures.on_hover_text("The share of chunks that the last frame left out, and the time that it took");
    }
}

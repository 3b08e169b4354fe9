//! The part of the panel about what frames cost.

use egui::{Align2, Mesh, Rect, Sense, Stroke, Ui, vec2};

use crate::app::ViewportRenderer;
use crate::session::Command;
use crate::ui::UiContext;
use crate::ui::theme::{CORNER_RADIUS, SMALL, TITLE, palette};
use crate::ui::widgets::{format_count, format_milliseconds, separator, toggle_switch};

/// The plot's line of reference, in milliseconds: thirty frames a second.
const TARGET_FRAME_MS: f32 = 33.0;
/// In points.
const PLOT_HEIGHT: f32 = 56.0;

pub(super) fn show(ui: &mut Ui, cx: &mut UiContext) {
    separator(ui);
    if let Some(picture) = cx.renderer.picture() {
        let report = picture.report;
        let palette = palette(ui);
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 33.0));
        let figures = [
            ("Frame time", format_milliseconds(report.frame_ms)),
            ("Cull time", format_milliseconds(report.cull_ms)),
            ("Draw calls", format_count(report.draw_calls.into())),
        ];
        for (column, (name, figure)) in figures.into_iter().enumerate() {
            let corner = rect.lerp_inside(vec2(column as f32 * 0.37, 0.0));
            ui.painter().text(corner, Align2::LEFT_TOP, name, SMALL, palette.faint);
            ui.painter().text(corner + vec2(0.0, 14.0), Align2::LEFT_TOP, figure, TITLE, palette.strong);
        }
    }
    plot(ui, cx.renderer);
    let tip = "While the view moves, draw coarser frames (amber in the plot) if exact ones would take over 33 ms. \
               The picture at rest is always exact.";
    cx.send_if(
        toggle_switch(ui, cx.app.session().settings().smooth, "Coarser frames while moving", tip)
            .map(|on| Command::set("smooth", on)),
    );
}

/// A bar for each recent frame.
fn plot(ui: &mut Ui, renderer: &ViewportRenderer) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), PLOT_HEIGHT), Sense::hover());
    response.on_hover_text("The time that each recent frame took, the newest on the right");
    let painter = ui.painter();
    let inner = rect.shrink(4.0);
    let palette = palette(ui);
    painter.rect_filled(rect, CORNER_RADIUS, palette.well);
    // Taller bars are squeezed, so that one slow frame does not flatten the rest. The reference is half way up.
    let height = |time: f32| inner.bottom() - 1.0 - (inner.height() - 1.0) * time / (time + TARGET_FRAME_MS);
    let plot = inner.with_min_x(inner.left() + 38.0);
    painter.hline(plot.x_range(), height(TARGET_FRAME_MS), Stroke::new(1.0, palette.hover));
    painter.text(inner.left_center() + vec2(2.0, 0.0), Align2::LEFT_CENTER, "33 ms", SMALL, palette.faint);
    // One mesh has a fifth of the triangles that as many smoothed rectangles have.
    let mut bars = Mesh::default();
    let step = plot.width() / ViewportRenderer::HISTORY as f32;
    for (age, picture) in renderer.history().iter().rev().enumerate() {
        let right = plot.right() - step * age as f32;
        let top = height(picture.report.frame_ms as f32);
        let colour = if picture.report.coarse { palette.amber } else { palette.accent };
        bars.add_colored_rect(Rect::from_x_y_ranges(right - step..=right, top..=plot.bottom()), colour);
    }
    painter.add(bars);
}

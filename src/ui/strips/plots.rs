//! Quantities over the frames, side by side. A click jumps to a frame.

use egui::{Align, Align2, Layout, Panel, Pos2, Rangef, ScrollArea, Stroke, Ui, pos2, vec2};

use super::axes::{Abscissa, Axis};
use super::timeline::go_to;
use crate::app::BackgroundPlot;
use crate::scene::Edit;
use crate::session::Sample;
use crate::ui::UiContext;
use crate::ui::dialogs::{Dialog, SaveDialog};
use crate::ui::theme::{CORNER_RADIUS, ROW_HEIGHT, SMALL, palette};
use crate::ui::widgets::{
    Icon, SliderTrack, format_picoseconds, icon_button, left_to_right, right_to_left, small, split_width, strong,
    truncated_label,
};

/// In points.
const MIN_WIDTH: f32 = 300.0;
const MIN_AXIS_WIDTH: f32 = 30.0;
const AXIS_HEIGHT: f32 = 16.0;
/// What the heading and the margins add to the height.
const HEADING_HEIGHT: f32 = 38.0;
const HEIGHT: f32 = 84.0;
/// The room above and below the curve.
const INSET: f32 = 8.0;
const TICK_LENGTH: f32 = 3.0;
/// Between a label and what it stands beside.
const GAP: f32 = 6.0;
/// The least distance between ticks along the frames.
const TICK_SPACING: f32 = 70.0;
/// The most intervals between ticks of values.
const VALUE_INTERVALS: f64 = 5.0;

pub fn show(ui: &mut Ui, cx: &mut UiContext) {
    let plots = cx.app.plots();
    if plots.is_empty() {
        return;
    }
    Panel::bottom("plots").exact_size(HEIGHT + AXIS_HEIGHT + HEADING_HEIGHT).frame(super::frame()).show(ui, |ui| {
        ui.spacing_mut().item_spacing = vec2(14.0, 2.0);
        let size = vec2(split_width(ui, plots.len()).max(MIN_WIDTH), ui.available_height());
        ScrollArea::horizontal().id_salt("plots").show(ui, |ui| {
            ui.horizontal_top(|ui| {
                for (index, plot) in plots.iter().enumerate() {
                    ui.allocate_ui_with_layout(size, Layout::top_down(Align::Min), |ui| show_plot(ui, cx, index, plot));
                }
            });
        });
    });
}

fn show_plot(ui: &mut Ui, cx: &mut UiContext, index: usize, background: &BackgroundPlot) {
    let plot = &background.plot;
    let samples = plot.samples();
    let frame = cx.app.document().frame;
    let palette = palette(ui);
    let last = cx.app.player().frames.saturating_sub(1);
    let abscissa = Abscissa::new(&samples, last);
    let ordinate = Axis::spanning(samples.iter().map(|sample| sample.value));
    let is_whole = samples.iter().all(|sample| sample.value.fract() == 0.0);
    let ticks = ordinate.map(|axis| axis.ticks(VALUE_INTERVALS, f64::from(is_whole))).unwrap_or_default();
    let label = |(value, text)| (value, ui.painter().layout_no_wrap(text, SMALL, palette.faint));
    let ticks: Vec<_> = ticks.into_iter().map(label).collect();
    let axis_width = ticks.iter().map(|(_, label)| label.size().x).fold(MIN_AXIS_WIDTH, f32::max) + GAP;

    ui.spacing_mut().item_spacing.x = 4.0;
    let heading = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT)).1;
    let track = ui.horizontal(|ui| {
        ui.add_space(axis_width);
        let size = vec2(ui.available_width(), HEIGHT);
        SliderTrack::new(ui, size, &format!("Plot of {}", plot.title), "Click to jump to a frame")
    });
    let track = track.inner;
    let rect = track.response.rect;
    ui.add_space(AXIS_HEIGHT - 2.0);
    let frame_at = |fraction: f64| abscissa.frame_at(fraction).min(last);
    cx.send_if(track.moved.map(frame_at).filter(|&wanted| wanted != frame).map(go_to));

    let painter = ui.painter();
    painter.rect_filled(rect, CORNER_RADIUS, palette.well);
    let heights = Rangef::new(rect.bottom() - INSET, rect.top() + INSET);
    let y = |value: f64| egui::lerp(heights, ordinate.map_or(f64::NAN, |axis| axis.fraction(value)) as f32);
    for (value, label) in ticks {
        painter.hline(rect.x_range(), y(value), Stroke::new(1.0, palette.hover));
        painter.galley(pos2(rect.left() - GAP, y(value)) - label.size() * vec2(1.0, 0.5), label, palette.faint);
    }
    paint_abscissa(ui, &track, &abscissa);
    let point = |sample: &Sample| pos2(track.x(abscissa.fraction(sample.frame)), y(sample.value));
    let curve = decimate(samples.iter().map(point).filter(|point| point.is_finite()));
    painter.line(curve, Stroke::new(1.5, palette.accent));
    painter.vline(track.x(abscissa.fraction(frame)), rect.y_range(), Stroke::new(1.0, palette.faint));
    let pointed = track.response.hover_pos();
    let pointed = pointed.map(|position| frame_at(egui::remap_clamp(position.x, track.span, 0.0..=1.0).into()));
    let shown =
        samples.binary_search_by_key(&pointed.unwrap_or(frame), |sample| sample.frame).ok().map(|row| samples[row]);
    let shown = shown.filter(|sample| sample.value.is_finite());
    if let Some(sample) = shown {
        painter.circle_filled(point(&sample), 3.0, palette.strong);
    }

    right_to_left(&mut ui.new_child(egui::UiBuilder::new().max_rect(heading)), |ui| {
        let remove = icon_button(ui, Icon::X, false, &format!("Remove the plot of {}", plot.title), "Remove this plot");
        cx.send_if(remove.clicked().then_some(Edit::Unplot(Some(index))));
        if icon_button(ui, Icon::Download, false, "Export as CSV", "Save the values of all plots as CSV").clicked() {
            cx.state.dialog = Some(Dialog::Save(SaveDialog::plots(cx.app)));
        }
        if let Some((Sample { frame, time, step, value }, ordinate)) = shown.zip(ordinate) {
            let clock = time.map(format_picoseconds).or(step.map(|step| format!("step {step}")));
            ui.label(small(format!("at frame {frame}{}", clock.map(|clock| format!(", {clock}")).unwrap_or_default())));
            ui.label(strong(ui, format!("{} {}", ordinate.reading(value), plot.unit())));
        }
        left_to_right(ui, |ui| {
            truncated_label(ui, format!("{}{}", plot.heading(), if background.is_done() { "" } else { "…" }))
        });
    });
}

/// The ticks below a plot, and their name at the right.
fn paint_abscissa(ui: &Ui, track: &SliderTrack, abscissa: &Abscissa) {
    let painter = ui.painter();
    let colour = palette(ui).faint;
    let corner = track.response.rect.right_bottom();
    let top = corner.y + TICK_LENGTH;
    let name = painter.text(pos2(corner.x, top), Align2::RIGHT_TOP, &abscissa.name, SMALL, ui.visuals().text_color());
    for (value, label) in abscissa.axis.ticks((track.span.span() / TICK_SPACING).into(), abscissa.least_step) {
        let x = track.x(abscissa.axis.fraction(value));
        let label = painter.layout_no_wrap(label, SMALL, colour);
        let half_width = label.size().x / 2.0;
        if x + half_width + GAP < name.left() {
            painter.vline(x, corner.y..=top, Stroke::new(1.0, colour));
            painter.galley(pos2(x - half_width, top), label, colour);
        }
    }
}

/// Of the points within each column one point wide, the highest and the lowest, in their order.
fn decimate(points: impl Iterator<Item = Pos2>) -> Vec<Pos2> {
    let points: Vec<Pos2> = points.collect();
    let extremes = |column: &[Pos2]| {
        let by_height = |a: &&Pos2, b: &&Pos2| a.y.total_cmp(&b.y);
        let mut ends =
            [column.iter().min_by(by_height), column.iter().max_by(by_height)].map(|end| *end.unwrap_or(&column[0]));
        ends.sort_by(|a, b| a.x.total_cmp(&b.x));
        ends
    };
    let mut kept: Vec<Pos2> = points.chunk_by(|a, b| a.x.floor() == b.x.floor()).flat_map(extremes).collect();
    kept.dedup();
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_a_spike_among_many_frames() {
        let point = |frame: u32| pos2(frame as f32 / 1000.0, if frame == 41_234 { 9.0 } else { (frame % 3) as f32 });
        let kept = decimate((0..100_000).map(point));
        assert_eq!(kept.len(), 200);
        assert!(kept.contains(&point(41_234)) && kept.is_sorted_by_key(|point| point.x));
    }
}

//! Quantities over the frames, side by side. A click jumps to a frame.

use egui::{Align, Align2, Layout, Panel, Pos2, Rangef, ScrollArea, Stroke, Ui, pos2, vec2};

use super::timeline::go_to;
use crate::app::BackgroundPlot;
use crate::scene::Edit;
use crate::session::Sample;
use crate::ui::UiContext;
use crate::ui::dialogs::{Dialog, SaveDialog};
use crate::ui::theme::{CORNER_RADIUS, ROW_HEIGHT, SMALL, palette};
use crate::ui::widgets::{
    Icon, SliderTrack, format_picoseconds, format_significant, icon_button, left_to_right, right_to_left, small,
    split_width, strong, truncated_label,
};

/// In points.
const MIN_WIDTH: f32 = 300.0;
const AXIS_WIDTH: f32 = 42.0;
/// What the heading and the margins add to the height.
const HEADING_HEIGHT: f32 = 38.0;
const HEIGHT: f32 = 84.0;

pub fn show(ui: &mut Ui, cx: &mut UiContext) {
    let plots = cx.app.plots();
    if plots.is_empty() {
        return;
    }
    Panel::bottom("plots").exact_size(HEIGHT + HEADING_HEIGHT).frame(super::frame()).show(ui, |ui| {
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
    let last = (cx.app.player().frames - 1).max(1) as f64;
    ui.spacing_mut().item_spacing.x = 4.0;
    let heading = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT)).1;
    let track = ui.horizontal(|ui| {
        ui.add_space(AXIS_WIDTH);
        SliderTrack::new(
            ui,
            vec2(ui.available_width(), HEIGHT),
            &format!("Plot of {}", plot.title),
            "Click to jump to a frame",
        )
    });
    let rect = track.inner.response.rect;
    let track = track.inner;
    let frame_at = |fraction: f64| (fraction * last).round() as usize;
    cx.send_if(track.moved.map(frame_at).filter(|&wanted| wanted != frame).map(go_to));

    ui.painter().rect_filled(rect, CORNER_RADIUS, palette.well);
    let values = samples.iter().map(|sample| sample.value).filter(|value| value.is_finite());
    let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let heights = Rangef::new(rect.bottom() - 8.0, rect.top() + 8.0);
    let point = |sample: &Sample| {
        let fraction = if high > low { (sample.value - low) / (high - low) } else { 0.5 };
        pos2(track.x(sample.frame as f64 / last), egui::lerp(heights, fraction as f32))
    };
    ui.painter()
        .line(decimate(samples.iter().map(point).filter(|point| point.is_finite())), Stroke::new(1.2, palette.accent));
    for (value, y) in [(low, heights.min), (high, heights.max)].into_iter().filter(|_| low <= high) {
        ui.painter().text(
            pos2(rect.left() - 5.0, y),
            Align2::RIGHT_CENTER,
            format_significant(value),
            SMALL,
            palette.faint,
        );
    }
    ui.painter().vline(track.x(frame as f64 / last), rect.y_range(), Stroke::new(1.0, palette.faint));
    let pointed = track
        .response
        .hover_pos()
        .map(|position| frame_at(egui::remap_clamp(position.x, track.span, 0.0..=1.0).into()));
    let shown =
        samples.binary_search_by_key(&pointed.unwrap_or(frame), |sample| sample.frame).ok().map(|row| samples[row]);
    let shown = shown.filter(|sample| sample.value.is_finite());
    if let Some(sample) = shown {
        ui.painter().circle_filled(point(&sample), 3.0, palette.strong);
    }

    right_to_left(&mut ui.new_child(egui::UiBuilder::new().max_rect(heading)), |ui| {
        let remove = icon_button(ui, Icon::X, false, &format!("Remove the plot of {}", plot.title), "Remove this plot");
        cx.send_if(remove.clicked().then_some(Edit::Unplot(Some(index))));
        if icon_button(ui, Icon::Download, false, "Export as CSV", "Save the values of all plots as CSV").clicked() {
            cx.state.dialog = Some(Dialog::Save(SaveDialog::plots(cx.app)));
        }
        if let Some(Sample { frame, time, value }) = shown {
            ui.label(small(format!(
                "at frame {frame}{}",
                time.map_or(String::new(), |time| format!(", {}", format_picoseconds(time)))
            )));
            ui.label(strong(ui, format!("{} {}", format_significant(value), plot.unit())));
        }
        left_to_right(ui, |ui| {
            truncated_label(ui, format!("{}{}", plot.title, if background.is_done() { "" } else { "…" }))
        });
    });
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

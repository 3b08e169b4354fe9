//! The part of the panel that switches culling and shows what it leaves out.

use egui::accesskit::Role;
use egui::{Align2, Color32, Rect, Sense, Ui, WidgetInfo, pos2, vec2};

use crate::cull::{Level, Tally};
use crate::session::{Command, CullMode};
use crate::ui::UiContext;
use crate::ui::theme::{SMALL, palette};
use crate::ui::viewport::MAX_OUTLINES;
use crate::ui::widgets::{format_compact, format_count, option, row, segmented_control, separator, toggle_switch};

/// The width of a column of the table, in points.
const COLUMN_WIDTH: f32 = 55.0;

pub(super) fn show(ui: &mut Ui, cx: &mut UiContext) {
    separator(ui);
    let view = cx.app.view();
    let settings = cx.app.session().settings();
    let culling = view.cull != Some(Level::Off);
    let occlusion = matches!(view.cull, None | Some(Level::Full));
    let unless = |mode: CullMode| move |on: bool| Command::set("cull", if on { CullMode::Auto } else { mode });

    let tip = "Leave out what is outside the view. The picture stays the same to the pixel.";
    cx.send_if(toggle_switch(ui, culling, "Culling", tip).map(unless(CullMode::Off)));
    ui.add_enabled_ui(culling, |ui| {
        let tip = "Also leave out what is hidden behind nearer atoms.";
        cx.send_if(toggle_switch(ui, occlusion, "Occlusion", tip).map(unless(CullMode::Frustum)));
        ui.add_enabled_ui(occlusion && view.frozen.is_none(), |ui| {
            let tip = "Measure whether occlusion saves time on this machine and scene, and skip it if not.";
            cx.send_if(toggle_switch(ui, view.cull.is_none(), "Only when it pays", tip).map(unless(CullMode::Full)));
        });
    });
    ui.add_enabled_ui(culling || view.frozen.is_some(), |ui| {
        let tip = "Hold the culling camera where it is, then orbit to see what was left out.";
        cx.send_if(
            toggle_switch(ui, view.frozen.is_some(), "Freeze culling", tip).map(|on| Command::set("freeze", on)),
        );
    });
    row(ui, "Bounds", |ui| {
        let spheres = format!("Outline the bounding spheres of the {MAX_OUTLINES} nearest chunks that are drawn");
        let lozenges =
            format!("Outline the {MAX_OUTLINES} nearest lozenges that are drawn: the bounds of bonds between chunks");
        let choices = [
            option(("chunk_spheres", settings.chunk_spheres), "Spheres", &spheres),
            option(("lozenges", settings.lozenges), "Lozenges", &lozenges),
        ];
        let clicked = segmented_control(ui, ui.available_width(), &choices, |(_, on)| on);
        cx.send_if(clicked.map(|(name, on)| Command::set(name, !on)));
    });

    let Some(picture) = cx.renderer.picture() else { return };
    let counts = picture.report.counts;
    let palette = palette(ui);
    ui.add_space(6.0);
    let (_, heading) = ui.allocate_space(vec2(ui.available_width(), 13.0));
    let faint = |text| (text, palette.faint);
    cells(ui, heading, [faint("Total"), faint("Outside"), ("Occluded", palette.occluded), ("Drawn", palette.accent)]);
    tally(ui, "Chunks", "Small, compact groups of atoms, each inside a sphere", counts.chunks);
    tally(ui, "Lozenges", "The bonds between two chunks, inside a capsule", counts.lozenges);
    tally(ui, "Atoms", "The atoms that are drawn as spheres or sticks, in all copies", counts.atoms);
    if counts.triangles.total > 0 {
        tally(ui, "Triangles", "Those of cartoons, surfaces and maps", counts.triangles);
    }
}

/// A row of the table, over a bar that is divided in the same proportions.
fn tally(ui: &mut Ui, name: &str, meaning: &str, Tally { total, outside, occluded, drawn }: Tally) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 24.0), Sense::hover());
    let palette = palette(ui);
    ui.painter().text(rect.left_top(), Align2::LEFT_TOP, name, SMALL, palette.faint);
    cells(ui, rect, [total, outside, occluded, drawn].map(|count| (format_compact(count), palette.text)));

    let bar = Rect::from_x_y_ranges(rect.x_range(), rect.top() + 17.0..=rect.top() + 20.0);
    ui.painter().rect_filled(bar, 0, palette.well);
    let mut before = 0;
    let shares = [(outside, palette.outside), (occluded, palette.occluded), (drawn, palette.accent)];
    for (count, colour) in shares.into_iter().filter(|(count, _)| *count > 0) {
        let x = |count: u64| bar.left() + bar.width() * (count as f32 / total as f32);
        // However few, a share stays visible.
        let fraction = x(before).min(bar.right() - 2.0)..=x(before + count);
        ui.painter().rect_filled(Rect::from_x_y_ranges(fraction, bar.y_range()), 0, colour);
        before += count;
    }
    let [outside, occluded, drawn] = [outside, occluded, drawn].map(format_count);
    let figures = format!("{outside} outside, {occluded} occluded, {drawn} drawn");
    response.widget_info(|| WidgetInfo {
        current_text_value: Some(figures.clone()),
        ..WidgetInfo::labeled(Role::Row, true, name)
    });
    response.on_hover_text(format!("{meaning}\n{figures}"));
}

fn cells(ui: &Ui, row: Rect, texts: [(impl ToString, Color32); 4]) {
    for (column, (text, colour)) in texts.into_iter().rev().enumerate() {
        let corner = pos2(row.right() - COLUMN_WIDTH * column as f32, row.top());
        ui.painter().text(corner, Align2::RIGHT_TOP, text, SMALL, colour);
    }
}

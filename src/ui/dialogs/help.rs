//! The list of what the mouse and the keys do.

use std::borrow::Cow;

use egui::{Grid, ScrollArea, Ui};

use crate::ui::keys;
use crate::ui::theme::palette;
use crate::ui::widgets::strong;

/// What an input does.
struct HelpRow {
    input: Cow<'static, str>,
    meaning: &'static str,
}

const fn gesture(input: &'static str, meaning: &'static str) -> HelpRow {
    HelpRow { input: Cow::Borrowed(input), meaning }
}

const MOUSE: &[HelpRow] = &[
    gesture("Drag", "Turn; near the edge, roll"),
    gesture("Right drag", "Pan; so do middle drag and Ctrl+drag"),
    gesture("Wheel, pinch", "Zoom to the pointer"),
    gesture("Shift+wheel", "Move the slab's front; with Ctrl, its back"),
    gesture("Drag a label", "Move it, with a leader line"),
    gesture("Hover", "Name an atom"),
    gesture("Click", "Select; on nothing, deselect"),
    gesture("Shift+click", "Add to the selection, or take out"),
    gesture("Right click", "Open an atom's menu; so too a row's"),
    gesture("Double click", "Centre on an atom"),
];

pub(super) fn show(ui: &mut Ui) {
    let height = ui.content_rect().height() - 120.0;
    ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
        let rows = |keys: &[keys::Shortcut]| -> Vec<_> {
            keys.iter()
                .map(|key| HelpRow { input: ui.format_shortcut(&key.keys).into(), meaning: key.meaning })
                .collect()
        };
        let general = rows(keys::GENERAL);
        let player = rows(keys::PLAYER);
        ui.columns_const(|[left, right]| {
            table(left, "In the picture", MOUSE);
            table(left, "Trajectories", &player);
            table(right, "Anywhere", &general);
        });
    });
}

fn table(ui: &mut Ui, title: &str, rows: &[HelpRow]) {
    ui.add_space(4.0);
    ui.label(egui::RichText::new(title).color(palette(ui).accent));
    Grid::new(title).num_columns(2).min_col_width(96.0).min_row_height(16.0).show(ui, |ui| {
        for HelpRow { input, meaning } in rows {
            ui.label(strong(ui, input.as_ref()));
            ui.add(egui::Label::new(egui::RichText::new(*meaning).weak()).wrap());
            ui.end_row();
        }
    });
}

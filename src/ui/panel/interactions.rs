//! The list of a measurement's interactions, whose lines zoom.

use egui::accesskit::Role;
use egui::{Align2, Sense, Stroke, Ui, vec2};

use crate::parameter::{Choice, Colour};
use crate::scene::{Aim, DashParameters, Edit, InteractionEnd, ListedInteraction, Scene};
use crate::ui::UiContext;
use crate::ui::dialogs::{Dialog, SaveDialog};
use crate::ui::theme::{BODY, ROW_HEIGHT, SMALL, palette};
use crate::ui::widgets::{Icon, describe_custom, labelled_button, paint_frameless, paint_line, small, to_color32};

/// The most lines of one list. The export has all.
const MAX_LINES: usize = 200;
/// The room around an interaction that is zoomed to, in angstroms.
const MARGIN: f64 = 2.5;
/// The dash that shows a kind's colour, and the room before a line's words, in points.
const DASH_LENGTH: f32 = 10.0;
const DASH_WIDTH: f32 = 3.0;
const INDENT: f32 = 20.0;

pub(super) fn show(
    ui: &mut Ui,
    cx: &mut UiContext,
    scene: &Scene,
    name: &str,
    dashes: DashParameters,
    list: &[ListedInteraction],
) {
    if list.is_empty() {
        ui.label(small("No interactions in this frame"));
    }
    for of_kind in list[..list.len().min(MAX_LINES)].chunk_by(|a, b| a.kind == b.kind) {
        let kind = of_kind[0].kind;
        ui.add_space(5.0);
        ui.label(small(kind.variant().about));
        for listed in of_kind {
            if line(ui, listed, dashes.colour_of(kind)) {
                cx.send(Edit::Aim(Aim::Zoom(scene.interaction_atoms(listed), MARGIN)));
            }
        }
    }
    if list.len() > MAX_LINES {
        ui.label(small(format!("and {} more", list.len() - MAX_LINES)));
    }
    ui.add_space(3.0);
    if labelled_button(ui, Icon::Download, "Export the list", "Save these interactions as CSV").clicked() {
        cx.state.dialog = Some(Dialog::Save(SaveDialog::interactions(cx.app, name)));
    }
}

/// Says whether it is clicked.
fn line(
    ui: &mut Ui,
    ListedInteraction { kind, ends: [own, partner], distance }: &ListedInteraction,
    colour: Colour,
) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT - 2.0), Sense::click());
    let faint = paint_frameless(ui, &response, false);
    let start = rect.left() + (INDENT - DASH_LENGTH) / 2.0 - 1.0;
    ui.painter().hline(start..=start + DASH_LENGTH, rect.center().y, Stroke::new(DASH_WIDTH, to_color32(colour)));
    let length = format!("{distance:.1} Å");
    let length = ui.painter().text(rect.right_center() - vec2(4.0, 0.0), Align2::RIGHT_CENTER, length, SMALL, faint);
    let words = format!("{} {} – {}", partner.residue, part(partner), part(own));
    let room = rect.with_min_x(rect.left() + INDENT).with_max_x(length.left() - 4.0);
    paint_line(ui, room, words.trim(), BODY, palette(ui).text);
    let tip = format!("{}: {own} – {partner}, {distance:.2} Å. Click to zoom", kind.variant().about);
    describe_custom(ui, response, Role::ListBoxOption, false, words.trim(), &tip).clicked()
}

/// A short name for the atoms of one end.
fn part(end: &InteractionEnd) -> &str {
    match end.atoms.len() {
        1 => &end.names,
        5 | 6 => "ring",
        _ => "cation",
    }
}

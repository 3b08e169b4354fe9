//! The controls that move a file or a map, say that it has been moved, and put it back.

use egui::Ui;

use crate::model::LengthUnit;
use crate::scene::{Edit, File, Motion, Transform};
use crate::ui::UiContext;
use crate::ui::viewport::MoveTool;
use crate::ui::widgets::{
    Icon, button, format_lengths, format_significant, labelled_button, left_to_right, menu, menu_item, right_to_left,
    section, truncated_label,
};

/// A section of the Model page, for a file that has been moved or has company to be moved against.
pub(super) fn show(ui: &mut Ui, cx: &mut UiContext, file: &File, unit: LengthUnit) {
    let document = cx.app.document();
    let is_alone = document.sources().nth(1).is_none();
    if is_alone && file.transform == Transform::default() || document.model_of(file).is_some() {
        return;
    }
    let tip = "Choose a file or a map, and drag it in the picture";
    let control = section(ui, "Placement", |ui| labelled_button(ui, Icon::Move, "Move by mouse", tip));
    let files = document.files.iter().filter(|file| document.model_of(file).is_none());
    let names = files.map(|file| &file.name).chain(document.maps.iter().map(|map| &map.name));
    let chosen = menu(&control, |ui| {
        names.filter(|name| menu_item(ui, false, name, "Move this")).fold(None, |_, name| Some(name))
    });
    if let Some(name) = chosen {
        start_moving(cx, name);
    }
    cx.send_if(transform(ui, &file.name, file.transform, unit));
}

/// Lets drags in the picture move the file or the map of this name.
pub(super) fn start_moving(cx: &mut UiContext, name: &str) {
    cx.state.measure_tool = None;
    cx.state.move_tool = Some(MoveTool::new(name.into()));
}

/// A row for the file or the map of this name, if it has been moved.
pub(super) fn transform(ui: &mut Ui, name: &str, transform: Transform, unit: LengthUnit) -> Option<Edit> {
    if transform == Transform::default() {
        return None;
    }
    let text = if transform.rotation.is_near_identity() {
        format!("Translated by {}", format_lengths(unit, &[transform.translation.length()]))
    } else {
        let angle = transform.rotation.angle_between(glam::DQuat::IDENTITY).to_degrees();
        format!("Moved, rotated by {}°", format_significant(angle))
    };
    reset_row(ui, &text, "Put back", "Return it to the coordinates in its file")
        .then(|| Edit::Move(name.into(), Motion::Reset))
}

/// Says whether the button has been clicked.
fn reset_row(ui: &mut Ui, text: &str, label: &str, tip: &str) -> bool {
    right_to_left(ui, |ui| {
        let clicked = button(ui, label, tip).clicked();
        left_to_right(ui, |ui| truncated_label(ui, text));
        clicked
    })
}

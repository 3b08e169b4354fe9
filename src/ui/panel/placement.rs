//! The rows that say that a file or a map has been moved or kept at a frame, each with a button that undoes it.

use egui::Ui;

use crate::model::LengthUnit;
use crate::scene::{Edit, File, Motion, Transform};
use crate::ui::widgets::{
    button, format_lengths, format_significant, left_to_right, right_to_left, section, truncated_label,
};

/// A section of the Model page, for a file that has been moved or has a frame of its own.
pub(super) fn show(ui: &mut Ui, file: &File, unit: LengthUnit) -> Option<Edit> {
    if file.frame.is_none() && file.transform == Transform::default() {
        return None;
    }
    section(ui, "Placement", |_| ());
    let released = file.frame.is_some_and(|frame| {
        reset_row(ui, &format!("Kept at frame {frame}"), "Release", "Let this file follow the timeline again")
    });
    let moved = transform(ui, &file.name, file.transform, unit);
    released.then(|| Edit::FileFrame { file: file.name.clone(), frame: None }).or(moved)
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

//! The controls of a file that has several frames: all at once, and a frame of its own.

use egui::{DragValue, Ui};

use crate::formats::Source;
use crate::parameter::Choice;
use crate::scene::{Edit, File, FitPlane, FrameIndex, Modifiers, Periodic, Selection};
use crate::ui::widgets::{
    button, number_field, option, row, segmented_control, selection_field, split_width, toggle_switch,
};

pub(super) fn all_at_once(ui: &mut Ui, file: &File) -> Option<Edit> {
    let on = toggle_switch(ui, file.all_frames, "Show all at once", "Draw all models, poses or frames together")?;
    Some(Edit::AllFrames { file: Some(file.name.clone()), on })
}

/// For a file that shows a frame: whether it follows the timeline, and if not, which frame it stays at.
pub(super) fn own_frame(ui: &mut Ui, file: &File, source: &Source, shown: usize) -> Option<Edit> {
    let frame = row(ui, "Frame", |ui| {
        let Some(mut frame) = file.frame else {
            let tip = "Let this file stay at its frame while the timeline moves the others";
            return button(ui, &format!("Keep at {shown}"), tip).clicked().then_some(Some(shown));
        };
        let last = if source.is_indexed() { source.frames_so_far().saturating_sub(1) } else { u32::MAX as usize };
        let name = format!("Kept at frame {frame}");
        let value = DragValue::new(&mut frame).range(0..=last).speed(0.1);
        let is_changed = number_field(ui, split_width(ui, 2), value, &name, "The frame that this file stays at");
        let is_released = button(ui, "Release", "Let this file follow the timeline again").clicked();
        if is_released { Some(None) } else { is_changed.then_some(Some(frame)) }
    })?;
    Some(Edit::FileFrame { file: file.name.clone(), frame: frame.map(FrameIndex::Number) })
}

/// The rows for the atoms that are fitted onto frame 0, and for the plane that they keep to.
pub(super) fn fit(ui: &mut Ui, modifiers: &Modifiers) -> Option<Periodic> {
    let current = modifiers.fit.as_ref().map(Selection::to_string).unwrap_or_default();
    let tip = "Turn and shift each frame so that these atoms lie on frame 0";
    let atoms = row(ui, "Fit on", |ui| selection_field(ui, &current, "Nothing", "Fit on", tip));
    let plane = modifiers.fit.as_ref().and_then(|_| {
        let planes = FitPlane::ALL.iter().map(|&plane| option(Some(plane), plane.name(), plane.variant().about));
        let options = Vec::from_iter([option(None, "Free", "Turn about any axis")].into_iter().chain(planes));
        row(ui, "In plane", |ui| {
            segmented_control(ui, ui.available_width(), &options, |plane| plane == modifiers.fit_plane)
        })
    });
    let refitted = atoms.map(|atoms| Periodic::Fit(Some(atoms).filter(|atoms| !atoms.is_empty()), modifiers.fit_plane));
    refitted.or(plane.map(Periodic::FitPlane))
}

//! Moving a file or a map by dragging in the picture.

use egui::Ui;
use glam::{DMat3, DQuat, DVec2, DVec3};

use crate::geometry::Camera;
use crate::scene::{Edit, Motion};
use crate::ui::widgets::{button, small};
use crate::ui::{UiContext, keys};

/// What drags move in place of the camera.
pub struct MoveTool {
    /// The name of a file or a map.
    name: String,
    /// What has been dragged since the last edit.
    rotation: DQuat,
    shift: DVec3,
}

impl MoveTool {
    pub fn new(name: String) -> Self {
        Self { name, rotation: DQuat::IDENTITY, shift: DVec3::ZERO }
    }

    /// Does to it what the same drag of the camera seems to do to the scene.
    pub(super) fn drag(&mut self, camera: Camera, from: DVec2, to: DVec2, pans: bool) {
        let axes = |camera: Camera| {
            let basis = camera.basis();
            DMat3::from_cols(basis.right, basis.up, basis.back)
        };
        if pans {
            self.shift += camera.target - camera.panned(to - from).target;
        } else {
            self.rotation =
                DQuat::from_mat3(&(axes(camera) * axes(camera.orbited(from, to)).transpose())) * self.rotation;
        }
    }
}

/// Sends what has been dragged. During a drag it waits for the last edit, so that no queue builds up.
pub(super) fn flush(cx: &mut UiContext, is_dragging: bool) {
    let Some(tool) = cx.state.move_tool.as_mut().filter(|_| !is_dragging || cx.app.is_idle()) else { return };
    let MoveTool { name, rotation, shift } = std::mem::replace(tool, MoveTool::new(tool.name.clone()));
    let (axis, angle) = rotation.normalize().to_axis_angle();
    cx.send_if((angle != 0.0).then(|| Edit::Move(name.clone(), Motion::Rotate(axis, angle.to_degrees()))));
    cx.send_if((shift != DVec3::ZERO).then_some(Edit::Move(name, Motion::Translate(shift))));
}

/// Says what a drag does.
pub(super) fn prompt(ui: &mut Ui, cx: &mut UiContext) {
    let Some(tool) = &cx.state.move_tool else { return };
    ui.label(format!("Moving {}", tool.name));
    ui.add_space(8.0);
    ui.label(small("Drag turns it, right drag shifts it; with Shift, the view"));
    ui.add_space(10.0);
    if keys::CANCEL.count_uses(&button(ui, "Done", "Stop moving it (Escape)")) > 0 {
        cx.state.move_tool = None;
    }
}

//! The page of stored scenes, the frame of exports, and the movie.

use std::sync::Arc;

use egui::accesskit::Role;
use egui::{Color32, Pos2, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, pos2, vec2};

use super::movie;
use super::thumbnails::Thumbnails;
use crate::scene::{CameraMotion, Edit, MovieChange, SceneChange, SharedPart, StoredScene};
use crate::session::Command;
use crate::ui::UiContext;
use crate::ui::dialogs::{Dialog, ExportDialog, ExportKind};
use crate::ui::theme::palette;
use crate::ui::widgets::{
    Icon, SelectOption, button, deferred_text_field, describe_custom, icon_button, menu, menu_items, option,
    picture_shape, primary_button, section, small, toggle_switch,
};

/// The room for a thumbnail, in points.
const THUMBNAIL: Vec2 = vec2(88.0, 54.0);
const SHARED_PARTS: [SelectOption<SharedPart>; 2] = [
    option(SharedPart::View, "This view for all scenes", "The camera, the projection and the clipping"),
    option(
        SharedPart::Look,
        "This look for all scenes",
        "The light, the background, the size of labels and the scale bar",
    ),
];

pub(super) fn show(ui: &mut Ui, cx: &mut UiContext, thumbnails: &mut Thumbnails) {
    let document = cx.app.document();
    thumbnails.collect(ui, document);
    section(ui, "Scenes", |ui| {
        let store = primary_button(ui, "Store", "Store the view and all that is shown, as a new scene");
        cx.send_if(store.clicked().then_some(Edit::Scene(SceneChange::Store(None))));
        if !document.scenes.is_empty() {
            if button(ui, "Panels…", "Export every scene, at one size").clicked() {
                cx.state.dialog = Some(Dialog::Export(ExportDialog::resume(cx).of_kind(ExportKind::Scenes)));
            }
            let share = icon_button(ui, Icon::Paintbrush, false, "Share", "Give all scenes the present view or look");
            let part = menu(&share, |ui| menu_items(ui, None, &SHARED_PARTS));
            cx.send_if(part.map(|part| Edit::Scene(SceneChange::Share(None, part))));
        }
    });
    if document.scenes.is_empty() {
        ui.label(small(
            "A scene keeps the view and all that is shown, for a panel of a figure or a stop in the movie.",
        ));
    }
    for (index, scene) in document.scenes.iter().enumerate() {
        ui.add_space(2.0);
        ui.push_id(index, |ui| ui.horizontal(|ui| scene_row(ui, cx, scene, thumbnails)));
    }

    section(ui, "Frame of exports", |_| ());
    let is_preview = cx.app.session().settings().preview_frame;
    let shape = picture_shape(ui, document);
    let switched = toggle_switch(ui, is_preview, "Preview the frame", "Show just what an exported picture holds");
    let preview = switched.or(shape.as_ref().map(|_| true));
    cx.send_if(shape);
    cx.send_if(preview.map(|on| Command::set("preview_frame", on)));
    movie::show(ui, cx);
}

fn scene_row(ui: &mut Ui, cx: &mut UiContext, scene: &Arc<StoredScene>, thumbnails: &mut Thumbnails) {
    let name = &scene.name;
    if thumbnail(ui, cx, scene, thumbnails) {
        cx.send(Edit::Scene(SceneChange::Recall(name.clone())));
    }
    ui.vertical(|ui| {
        let typed =
            deferred_text_field(ui, name, "", &format!("Name of {name}"), "Its name, which its panel's file gets too");
        cx.send_if(typed.map(|new_name| Edit::Scene(SceneChange::Rename { name: name.clone(), new_name })));
        ui.horizontal(|ui| {
            let document = cx.app.document();
            let is_last = document.last_scene.as_ref() == Some(name);
            let has_changed = is_last && document.in_scene(scene).pictured() != document.pictured();
            let mut action = |icon, on, verb: &str, tip, edit| {
                cx.send_if(icon_button(ui, icon, on, &format!("{verb} {name}"), tip).clicked().then_some(edit));
            };
            let store = Edit::Scene(SceneChange::Store(Some(name.clone())));
            action(Icon::RefreshCw, has_changed, "Update", "Store what is shown now in its place", store);
            let flight = Edit::Movie(MovieChange::Add { motion: CameraMotion::Fly(name.clone()), seconds: None });
            action(Icon::Clapperboard, false, "Add to the movie:", "Add a flight to it to the movie", flight);
            let delete = Edit::Scene(SceneChange::Delete(Some(name.clone())));
            action(Icon::Trash2, false, "Remove", "Remove this scene", delete);
        });
    });
}

/// Says whether it has been clicked.
fn thumbnail(ui: &mut Ui, cx: &UiContext, scene: &Arc<StoredScene>, thumbnails: &mut Thumbnails) -> bool {
    let (room, response) = ui.allocate_exact_size(THUMBNAIL, Sense::click());
    let aspect = cx.app.session().export_aspect() as f32;
    let height = THUMBNAIL.y.min(THUMBNAIL.x / aspect);
    let rect = Rect::from_center_size(room.center(), vec2(height * aspect, height));
    let pixels = [rect.width(), rect.height()].map(|side| (side * ui.pixels_per_point()).round().max(1.0) as u32);
    let palette = palette(ui);
    ui.painter().rect_filled(rect, 0, palette.well);
    if ui.is_rect_visible(rect)
        && let Some(texture) = thumbnails.get(ui, cx.app, scene, pixels)
    {
        ui.painter().image(texture.id(), rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
    }
    let is_last = cx.app.document().last_scene.as_ref() == Some(&scene.name);
    let edge = match (is_last, response.hovered()) {
        (true, _) => Stroke::new(2.0, palette.accent),
        (false, true) => Stroke::new(1.0, palette.strong),
        (false, false) => Stroke::new(1.0, palette.hover),
    };
    ui.painter().rect_stroke(rect, 0, edge, StrokeKind::Outside);
    describe_custom(ui, response, Role::Button, is_last, &format!("Recall {}", scene.name), "Show this scene").clicked()
}

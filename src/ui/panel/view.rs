//! The page about light, background and clipping.

use egui::Ui;
use glam::{DVec3, DVec4};

use crate::geometry::{Camera, Sphere};
use crate::model::LengthUnit;
use crate::parameter::{Colour, Parameters, ValueType};
use crate::render::Look;
use crate::scene::{ClipChange, Edit, Scene, ViewSettings, ViewState};
use crate::shapes::Figure;
use crate::ui::widgets::{
    self, Icon, SWATCH_SPACE, SWATCH_WIDTH, SelectOption, colour, icon_button, length_slider, option, row, scene_unit,
    section, segmented_control, toggle_switch,
};
use crate::ui::{PARALLEL_COSINE, UiContext};

/// The settings whose controls are in the toolbar, the Export dialog and the page of labels. All others are here.
const ELSEWHERE: [&str; 3] = ["orthoscopic", "opaque_background", "label_size"];
const BACKGROUNDS: [SelectOption<Colour>; 2] =
    [option(Colour::DARK, "Dark", "A dark background"), option(Colour::WHITE, "White", "A white background")];
const NORMALS: [SelectOption<Option<DVec3>>; 4] = [
    option(None, "This view", "Cut through the middle of the view, and away from you"),
    option(Some(DVec3::X), "x", "Cut across x"),
    option(Some(DVec3::Y), "y", "Cut across y"),
    option(Some(DVec3::Z), "z", "Cut across z"),
];

pub(super) fn show(ui: &mut Ui, cx: &mut UiContext, scene: &Scene) {
    let view = &cx.app.document().view;
    section(ui, "Look", |_| ());
    look(ui, cx, &view.settings, &scene.figure);
    if let Some(bounds) = scene.figure.bounds() {
        section(ui, "Clipping", |_| ());
        cx.send_if(slab(ui, view, bounds, scene_unit(scene)).map(|slab| Edit::Clip(ClipChange::Slab(slab))));
        ui.add_space(4.0);
        cx.send_if(plane(ui, view, bounds, scene_unit(scene)).map(Edit::Clip));
    }
}

/// Whether a setting has any effect on a figure, given the others.
fn applies(name: &str, settings: &ViewSettings, figure: &Figure) -> bool {
    match name {
        "look" | "background" => true,
        _ if ELSEWHERE.contains(&name) || settings.look != Look::Studio => false,
        "shadows" | "gloss" => settings.lighting.has_lamp(),
        "fog" => settings.lighting.has_fog(),
        "lighten_darks" => settings.lighting.can_lighten() && !settings.background.is_light(),
        "outlines" => !settings.lighting.has_outlines(),
        "outline_width" | "outline_color" => settings.outlines || settings.lighting.has_outlines(),
        "transparency_layers" => figure.composite_layers().iter().any(|layer| layer.opacity() < 1.0),
        _ => true,
    }
}

fn look(ui: &mut Ui, cx: &mut UiContext, settings: &ViewSettings, figure: &Figure) {
    for parameter in ViewSettings::ALL.iter().filter(|parameter| applies(parameter.name(), settings, figure)) {
        let value = match parameter.name() {
            "background" => background(ui, settings.background).map(Colour::into_value),
            name => settings.get(name).and_then(|value| widgets::parameter(ui, parameter, &value)),
        };
        cx.send_if(value.map(|value| Edit::Set(parameter.name(), value)));
    }
}

fn background(ui: &mut Ui, current: Colour) -> Option<Colour> {
    row(ui, "Backdrop", |ui| {
        let common =
            segmented_control(ui, ui.available_width() - SWATCH_SPACE, &BACKGROUNDS, |colour| colour == current);
        common.or(colour(ui, SWATCH_WIDTH, current, "Background"))
    })
}

fn slab(ui: &mut Ui, view: &ViewState, bounds: Sphere, unit: LengthUnit) -> Option<Option<[f64; 2]>> {
    let camera = view.camera();
    let reach = (bounds.radius + bounds.centre.distance(camera.target)).min(camera.distance());
    let tip = "Keep only what lies between two planes that face you. Shift+scroll moves the front one.";
    let first = reach.min(camera.distance() * Camera::HALF_FIELD.tan());
    let switched = toggle_switch(ui, view.slab.is_some(), "Slab", tip).map(|on| on.then_some([-0.4 * first, first]));
    let Some([front, back]) = view.slab else { return switched };
    let mut depth = |name, depth| {
        row(ui, name, |ui| {
            length_slider(ui, depth, -reach..=reach, unit, name, "This plane's depth behind the middle of the view")
        })
    };
    let moved_front = depth("Front", front);
    let moved_back = depth("Back", back);
    let moved = moved_front
        .map(|front| [front, back.max(front + 1.0)])
        .or(moved_back.map(|back| [front.min(back - 1.0), back]));
    switched.or(moved.map(Some))
}

fn plane(ui: &mut Ui, view: &ViewState, bounds: Sphere, unit: LengthUnit) -> Option<ClipChange> {
    let tip = "Cut the model with a plane that stays with it as it turns";
    let switched = toggle_switch(ui, view.cut.is_some(), "Free plane", tip);
    let switched = switched.map(|on| if on { ClipChange::PlaneHere } else { ClipChange::Plane(None) });
    let Some(plane) = view.plane() else { return switched };
    let through = |normal: DVec3, point: DVec3| ClipChange::Plane(Some(normal.extend(-normal.dot(point)).to_array()));
    let turned = row(ui, "Across", |ui| {
        let along = |axis: Option<DVec3>| axis.is_some_and(|axis| axis.dot(plane.normal).abs() > PARALLEL_COSINE);
        let axis = segmented_control(ui, ui.available_width() - 28.0, &NORMALS, along);
        let flip = icon_button(ui, Icon::FlipHorizontal2, false, "Flip", "Keep the other side").clicked();
        let flipped = flip.then(|| ClipChange::Plane(view.cut.map(|cut| (-DVec4::from_array(cut)).to_array())));
        axis.map(|axis| axis.map_or(ClipChange::PlaneHere, |axis| through(-axis, view.pose.target))).or(flipped)
    });
    let depth = -plane.normal.dot(bounds.centre) - plane.offset;
    let tip = "How far past the model's centre the cut goes";
    let moved = row(ui, "Depth", |ui| length_slider(ui, depth, -bounds.radius..=bounds.radius, unit, "Depth", tip));
    switched.or(turned).or(moved.map(|depth| through(plane.normal, bounds.centre + plane.normal * depth)))
}

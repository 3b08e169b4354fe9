//! The right-click menus of the rows of layers and of measurements.

use egui::{Popup, Response, Ui};

use crate::parameter::ValueType;
use crate::scene::{Aim, Edit, Layer, LayerChange, Measurement, Property, Quantity, Scene};
use crate::ui::widgets::{self, context_menu, menu_item, menu_items, menu_title, submenu, with_styles};
use crate::ui::{UiContext, ZOOM_MARGIN};

fn item<T>(ui: &mut Ui, label: &str, tip: &str, value: T) -> Option<T> {
    menu_item(ui, false, label, tip).then_some(value)
}

/// Shows the menu of a layer's row, once that has been right-clicked.
pub(super) fn layer(row: &Response, scene: &Scene, layer: &Layer, is_clipped: bool) -> Option<LayerChange> {
    context_menu(Popup::context_menu(row), |ui| {
        menu_title(ui, &layer.title);
        let mut chosen = vec![
            item(ui, "Select", "Make its atoms the selection", LayerChange::Select),
            item(ui, "Zoom to it", "Fill the frame with its atoms", LayerChange::Zoom(ZOOM_MARGIN)),
        ];
        ui.separator();
        let style =
            submenu(ui, "Show as", |ui| with_styles(scene, |styles| menu_items(ui, Some(&layer.style), styles)));
        let colouring = submenu(ui, "Colour it", |ui| widgets::quick_colouring(ui, scene));
        let property = colouring.map(|colouring| Property::Colouring(Some(colouring)));
        chosen.push(style.map(LayerChange::Style));
        chosen.push(property.map(|property| LayerChange::Property { property, selection: None }));
        ui.separator();
        if is_clipped {
            let label = if layer.is_spared { "Clip it" } else { "Keep it whole" };
            chosen.push(item(ui, label, "Whether clipping cuts this layer", LayerChange::Clipped(layer.is_spared)));
        }
        let label = if layer.visible { "Hide it" } else { "Show it" };
        chosen.push(item(ui, label, "Switch this layer off or on", LayerChange::Visible(!layer.visible)));
        chosen.push(item(ui, "Remove it", "Remove this layer", LayerChange::Remove));
        chosen.into_iter().flatten().next()
    })
}

/// The same for a measurement's.
pub(super) fn measurement(row: &Response, cx: &mut UiContext, Measurement { name, style, .. }: &Measurement) {
    let has_frames = cx.app.player().frames > 1;
    cx.send_if(context_menu(Popup::context_menu(row), |ui| {
        menu_title(ui, name);
        let mut chosen = vec![
            item(ui, "Zoom to it", "Fill the frame with it", Edit::Aim(Aim::Zoom(name.clone(), ZOOM_MARGIN))),
            item(ui, "Centre on it", "Make it the middle of the view", Edit::Aim(Aim::Centre(name.clone()))),
        ];
        if has_frames {
            chosen.push(item(
                ui,
                "Plot it",
                "Plot it over the frames",
                Edit::Plot(Quantity::Measurement(name.clone())),
            ));
        }
        ui.separator();
        let has_values = style.dashes.dash_labels;
        let values =
            Edit::Dashes { measurement: Some(name.clone()), name: "dash_labels", value: (!has_values).into_value() };
        let label = if has_values { "Hide its values" } else { "Write its values" };
        chosen.push(item(ui, label, "Whether its numbers are in the picture", values));
        let label = if style.is_hidden { "Show it" } else { "Hide it" };
        let switch = Edit::Enable { selection: name.clone(), on: style.is_hidden };
        chosen.push(item(ui, label, "Switch this measurement off or on", switch));
        chosen.push(item(ui, "Remove it", "Remove this measurement", Edit::Delete(name.clone())));
        chosen.into_iter().flatten().next()
    }));
}

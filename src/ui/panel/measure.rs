//! The page of measurements, labels and plots.

use egui::accesskit::Role;
use egui::{Sense, Ui};

use super::{interactions, row_menus};
use crate::model::ShownValue;
use crate::parameter::{Colour, Parameters};
use crate::scene::{
    Aim, CURRENT, Caption, Colouring, DashParameters, Document, Edit, LabelProperty, MeasurementKind, Quantity, Scene,
};
use crate::ui::theme::{ROW_HEIGHT, palette};
use crate::ui::viewport::{MEASURE_MODES, MeasureTool};
use crate::ui::widgets::{
    self, Icon, SWATCH_SPACE, SWATCH_WIDTH, colour, common_selections, deferred_text_field, describe_custom,
    format_significant, icon_button, labelled_button, left_to_right, menu, menu_item, option, right_to_left, row,
    section, segmented_control, separator, slider, small, small_switch, strong, truncated_label, visibility_toggle,
};
use crate::ui::{UiContext, ZOOM_MARGIN};

pub(super) fn show(ui: &mut Ui, cx: &mut UiContext, scene: &Scene) {
    let document = cx.app.document();
    let moves = cx.app.player().frames > 1;
    section(ui, "Measurements", |_| ());
    let current = cx.state.measure_tool.as_ref().map(|measure_tool| measure_tool.kind);
    if let Some(kind) = segmented_control(ui, ui.available_width(), &MEASURE_MODES, |kind| Some(kind) == current) {
        cx.state.measure_tool = (Some(kind) != current).then(|| MeasureTool::new(kind));
    }
    if scene.readings.is_empty() {
        ui.label(small("Choose one, then click atoms in the picture. For a ligand's site, right-click it."));
    }
    for (measurement, reading) in scene.document.measurements.iter().zip(&scene.readings) {
        let name = &measurement.name;
        ui.add_space(2.0);
        ui.push_id(name, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            right_to_left(ui, |ui| {
                let remove = icon_button(ui, Icon::Trash2, false, &format!("Remove {name}"), "Remove this measurement");
                cx.send_if(remove.clicked().then(|| Edit::Delete(name.clone())));
                let style = &document.measurement(name).unwrap_or(measurement).style;
                let on = visibility_toggle(ui, !style.is_hidden, name);
                cx.send_if(on.map(|on| Edit::Enable { selection: name.clone(), on }));
                let dashes = colour(ui, ROW_HEIGHT, style.dashes.dash_color, &format!("Colour of {name}"));
                cx.send_if(dashes.map(|colour| Edit::colour(Colouring::Uniform(colour), name)));
                if moves
                    && icon_button(ui, Icon::ChartLine, false, &format!("Plot {name}"), "Plot it over the frames")
                        .clicked()
                {
                    cx.send(Edit::Plot(Quantity::Measurement(name.clone())));
                }
                let rest = ui.available_rect_before_wrap();
                left_to_right(ui, |ui| {
                    ui.label(strong(ui, &reading.text));
                    truncated_label(ui, small(name));
                });
                let row = ui.interact(rest, ui.make_persistent_id("row"), Sense::click());
                let row =
                    describe_custom(ui, row, Role::ListItem, false, name, "Double click to zoom, right click for more");
                cx.send_if(row.double_clicked().then(|| Edit::Aim(Aim::Zoom(name.clone(), ZOOM_MARGIN))));
                row_menus::measurement(&row, cx, measurement);
            });
            if matches!(measurement.kind, MeasurementKind::Interactions(_)) {
                interactions::show(ui, cx, scene, name, measurement.style.dashes, &reading.interactions);
            } else {
                truncated_label(ui, small(&reading.ends));
            }
            if reading.is_periodic {
                // The scene lags behind the document, and the switch must not.
                let is_as_shown = document.measurement(name).unwrap_or(measurement).as_shown;
                cx.send_if(periodic_row(ui, name, is_as_shown, reading.is_image));
            }
        });
    }
    if moves {
        let rmsd = labelled_button(
            ui,
            Icon::ChartLine,
            "Plot an RMSD",
            "Plot how far some atoms are from frame 0, after a fit",
        );
        cx.send_if(menu(&rmsd, |ui| common_selections(ui, "")).map(|atoms| Edit::Plot(Quantity::Rmsd(atoms.into()))));
        let tip = "Plot a number that each frame has, such as its energy or the volume of its cell";
        let values = labelled_button(ui, Icon::ChartLine, "Plot a value", tip);
        cx.send_if(menu(&values, |ui| frame_values(ui, scene)).map(Edit::Plot));
    }

    if !document.measurements.is_empty() {
        dashes(ui, cx);
    }
    labels(ui, cx, scene);
}

/// The lines of a menu with the numbers of each file that plays.
fn frame_values(ui: &mut Ui, scene: &Scene) -> Option<Quantity<String>> {
    let playing = scene.document.files.iter().zip(&scene.files).filter(|(file, _)| file.frame.is_none());
    let mut chosen = None;
    for (file, loaded) in playing {
        for ShownValue { name, value, unit } in loaded.structure.shown_values() {
            let label = if scene.files.len() > 1 { format!("{name} of {}", file.name) } else { name.into() };
            if menu_item(ui, false, &label, &format!("Now {} {unit}", format_significant(value))) {
                chosen = Some(Quantity::Value(name.into(), file.name.clone()));
            }
        }
    }
    chosen
}

/// The controls for the dashes of all measurements. They show those of the newest.
fn dashes(ui: &mut Ui, cx: &mut UiContext) {
    section(ui, "Dashes", |_| ());
    let document = cx.app.document();
    let dashes = document.measurements.last().map_or(document.dashes, |newest| newest.style.dashes);
    for parameter in DashParameters::ALL {
        let value = dashes.get(parameter.name()).and_then(|value| widgets::parameter(ui, parameter, &value));
        cx.send_if(value.map(|value| Edit::Dashes { measurement: None, name: parameter.name(), value }));
    }
}

fn labels(ui: &mut Ui, cx: &mut UiContext, scene: &Scene) {
    let document = cx.app.document();
    section(ui, "Labels", |ui| {
        if !document.labels.is_empty() {
            let remove = icon_button(ui, Icon::Trash2, false, "Remove all labels", "Remove all labels");
            cx.send_if(remove.clicked().then(|| Edit::Label { selection: "all".into(), caption: Caption::None }));
        }
        if scene.texts.iter().any(|text| text.offset.is_some()) {
            let reset =
                icon_button(ui, Icon::RotateCcw, false, "Put labels back", "Put all labels back on their atoms");
            cx.send_if(reset.clicked().then(|| Edit::MoveLabel {
                selection: "all".into(),
                number: None,
                offset: None,
            }));
        }
    });
    let size = document.view.settings.label_size.into();
    let tip = "The height of labels and values, in a picture 720 pixels high";
    let size = row(ui, "Size", |ui| slider(ui, size, 8.0..=48.0, " px", "Size of labels", tip));
    cx.send_if(size.map(|size| Edit::set("label_size", size as f32)));
    let has_selection = scene.files.iter().any(|file| !file.selected.is_empty());
    if !scene.texts.is_empty() {
        cx.send_if(label_colour(ui, document, has_selection));
        cx.send_if(widgets::setting(ui, document, "hidden_labels"));
    }
    if has_selection {
        let tip =
            "Words of your own for the selection. A field in braces, such as {resn}, {chain} or {b:.1}, is filled in";
        let typed =
            row(ui, "Text", |ui| deferred_text_field(ui, "", "{chain}:{oneletter}{resi}", "Text of labels", tip));
        let caption = typed.map(|text| if text.contains('{') { Caption::Template(text) } else { Caption::Text(text) });
        cx.send_if(caption.map(|caption| Edit::Label { selection: CURRENT.into(), caption }));
    }
    ui.label(small(match scene.texts.is_empty() {
        true => "Select atoms, then choose Label in the bar over the picture.",
        false => "Drag a label in the picture to move it.",
    }));
    separator(ui);
    cx.send_if(widgets::setting(ui, document, "scale_bar"));
    if cx.app.player().frames > 1 || document.picture.time_stamp {
        cx.send_if(widgets::setting(ui, document, "time_stamp"));
    }
}

/// The colour of the selection's labels, or else of all.
fn label_colour(ui: &mut Ui, document: &Document, has_selection: bool) -> Option<Edit> {
    let selection = has_selection.then(|| CURRENT.to_owned());
    let own = document.label_rules.iter().rev().find_map(|rule| match rule.property {
        LabelProperty::Colour(colour) if document.selections.get(CURRENT) == Some(&rule.selection) => Some(colour),
        _ => None,
    });
    let current = own.unwrap_or(document.label_colour());
    let automatic = if document.view.settings.background.is_light() { Colour::DARK } else { Colour::WHITE };
    let name = if has_selection { "Colour of the selection's labels" } else { "Colour of labels" };
    let chosen = row(ui, "Colour", |ui| {
        let options = [option((), "Automatic", "Dark or light, to suit the background")];
        let reset = segmented_control(ui, ui.available_width() - SWATCH_SPACE, &options, |()| current.is_none());
        colour(ui, SWATCH_WIDTH, current.unwrap_or(automatic), name).map(Some).or(reset.map(|()| None))
    });
    chosen.map(|colour| Edit::LabelColour { selection, colour })
}

/// For a measurement in a periodic box: its switch, and a mark if it goes to an image that is not shown.
fn periodic_row(ui: &mut Ui, name: &str, is_as_shown: bool, is_image: bool) -> Option<Edit> {
    right_to_left(ui, |ui| {
        let tip = "Measure between the atoms where they are drawn, and not to the nearest periodic image";
        let switched = small_switch(ui, is_as_shown, "As shown", &format!("{name}: as shown"), tip);
        if is_image {
            left_to_right(ui, |ui| truncated_label(ui, small("To a periodic image").color(palette(ui).amber)));
        }
        switched.map(|on| Edit::MeasureAsShown { name: name.into(), on })
    })
}

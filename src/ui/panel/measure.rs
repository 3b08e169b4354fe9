//! The page of measurements, labels and plots.

use egui::Ui;

use crate::scene::{Caption, Edit, Quantity, Scene};
use crate::ui::UiContext;
use crate::ui::theme::palette;
use crate::ui::viewport::{MEASURE_MODES, MeasureTool};
use crate::ui::widgets::{
    Icon, common_selections, icon_button, labelled_button, left_to_right, menu, right_to_left, row, section,
    segmented_control, slider, small, small_switch, strong, truncated_label,
};

pub(super) fn show(ui: &mut Ui, cx: &mut UiContext, scene: &Scene) {
    let document = cx.app.document();
    let moves = cx.app.player().frames > 1;
    section(ui, "Measurements", |_| ());
    let current = cx.state.measure_tool.as_ref().map(|measure_tool| measure_tool.kind);
    if let Some(kind) = segmented_control(ui, ui.available_width(), &MEASURE_MODES, |kind| Some(kind) == current) {
        cx.state.measure_tool = (Some(kind) != current).then(|| MeasureTool::new(kind));
    }
    if scene.readings.is_empty() {
        ui.label(small("Choose one, then click atoms in the picture. For polar contacts, select atoms first."));
    }
    for (measurement, reading) in scene.document.measurements.iter().zip(&scene.readings) {
        let name = &measurement.name;
        ui.add_space(2.0);
        ui.push_id(name, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            right_to_left(ui, |ui| {
                let remove = icon_button(ui, Icon::Trash2, false, &format!("Remove {name}"), "Remove this measurement");
                cx.send_if(remove.clicked().then(|| Edit::Delete(name.clone())));
                if moves
                    && icon_button(ui, Icon::ChartLine, false, &format!("Plot {name}"), "Plot it over the frames")
                        .clicked()
                {
                    cx.send(Edit::Plot(Quantity::Measurement(name.clone())));
                }
                left_to_right(ui, |ui| {
                    ui.label(strong(ui, &reading.text));
                    truncated_label(ui, small(name));
                });
            });
            truncated_label(ui, small(&reading.ends));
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
    }

    let clear = section(ui, "Labels", |ui| {
        !document.labels.is_empty()
            && icon_button(ui, Icon::Trash2, false, "Remove all labels", "Remove all labels").clicked()
    });
    cx.send_if(clear.then(|| Edit::Label { selection: "all".into(), caption: Caption::None }));
    let size = document.view.settings.label_size.into();
    let tip = "The height of labels and values, in a picture 720 pixels high";
    let size = row(ui, "Size", |ui| slider(ui, size, 8.0..=48.0, " px", "Size of labels", tip));
    cx.send_if(size.map(|size| Edit::set("label_size", size as f32)));
    if document.labels.is_empty() {
        ui.label(small("Select atoms, then choose Label in the bar over the picture."));
    }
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

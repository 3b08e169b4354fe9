//! The page of measurements, labels and plots.

use egui::Ui;

use crate::scene::{Caption, Edit, Quantity, Scene};
use crate::ui::UiContext;
use crate::ui::picture::{RULERS, Ruler};
use crate::ui::widgets::{
    Icon, action, common_selections, from_left, from_right, line, menu, row, section, segments, slider, small, strong,
    tool,
};

pub(super) fn show(ui: &mut Ui, link: &mut UiContext, scene: &Scene) {
    let (document, moves) = (link.app.document(), link.app.player().frames > 1);
    section(ui, "Measurements", |_| ());
    let current = link.state.ruler.as_ref().map(|ruler| ruler.kind);
    if let Some(kind) = segments(ui, ui.available_width(), &RULERS, |kind| Some(kind) == current) {
        link.state.ruler = (Some(kind) != current).then(|| Ruler::new(kind));
    }
    if scene.readings.is_empty() {
        ui.label(small("Choose one, then click atoms in the picture. For polar contacts, select atoms first."));
    }
    for (measurement, reading) in scene.document.measurements.iter().zip(&scene.readings) {
        let name = &measurement.name;
        ui.add_space(2.0);
        ui.push_id(name, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            from_right(ui, |ui| {
                let remove = tool(ui, Icon::Trash2, false, &format!("Remove {name}"), "Remove this measurement");
                link.send_if(remove.clicked().then(|| Edit::Delete(name.clone())));
                if moves
                    && tool(ui, Icon::ChartLine, false, &format!("Plot {name}"), "Plot it over the frames").clicked()
                {
                    link.send(Edit::Plot(Quantity::Measurement(name.clone())));
                }
                from_left(ui, |ui| {
                    ui.label(strong(ui, &reading.text));
                    line(ui, small(name));
                });
            });
            line(ui, small(&reading.ends));
        });
    }
    if moves {
        let rmsd = action(ui, Icon::ChartLine, "Plot an RMSD", "Plot how far some atoms are from frame 0, after a fit");
        link.send_if(menu(&rmsd, |ui| common_selections(ui, "")).map(|atoms| Edit::Plot(Quantity::Rmsd(atoms.into()))));
    }

    let clear = section(ui, "Labels", |ui| {
        !document.labels.is_empty() && tool(ui, Icon::Trash2, false, "Remove all labels", "Remove all labels").clicked()
    });
    link.send_if(clear.then(|| Edit::Label { selection: "all".into(), caption: Caption::None }));
    let (size, tip) =
        (document.view.settings.label_size.into(), "The height of labels and values, in a picture 720 pixels high");
    let size = row(ui, "Size", |ui| slider(ui, size, 8.0..=48.0, " px", "Size of labels", tip));
    link.send_if(size.map(|size| Edit::set("label_size", size as f32)));
    if document.labels.is_empty() {
        ui.label(small("Select atoms, then choose Label in the bar over the picture."));
    }
}

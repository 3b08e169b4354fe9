//! The controls of a layer of arrows.

use egui::{DragValue, Ui};

use crate::parameter::Value;
use crate::scene::{DISPLACEMENT, Document, Layer, LayerChange, LoadedFile, displacement_frame};
use crate::ui::widgets::{
    Icon, SelectOption, combo_box, format_lengths, format_significant, icon_button, labelled_button, left_to_right,
    menu, menu_items, number_field, option, right_to_left, row, small, truncated_label,
};

fn options<'a>(vectors: &[&'a str]) -> Vec<SelectOption<'a, &'a str>> {
    vectors.iter().map(|&name| option(name, name, "Draw an arrow for it at each atom")).collect()
}

/// The button that adds a layer of arrows for one of a file's vectors, if it has any.
pub(super) fn add<'a>(ui: &mut Ui, vectors: &[&'a str]) -> Option<&'a str> {
    vectors.first()?;
    let button = labelled_button(ui, Icon::MoveUpRight, "Add arrows", "Draw forces, velocities or displacements");
    menu(&button, |ui| menu_items(ui, None, &options(vectors)))
}

/// The rows for its vector, and for the frame that a displacement is from.
pub(super) fn show(ui: &mut Ui, document: &Document, layer: &Layer, file: &LoadedFile) -> Option<LayerChange> {
    let arrows = layer.drawn_arrows()?;
    let from = displacement_frame(&arrows.vector).filter(|_| file.structure.vector(&arrows.vector).is_none());
    let current = if from.is_some() { DISPLACEMENT } else { &*arrows.vector };
    let mut names = file.vector_names();
    names.extend((!names.contains(&current)).then_some(current));
    let options = options(&names);
    let chosen = row(ui, "Vector", |ui| combo_box(ui, &current, &options, "Vector", "What the arrows show"));

    let other_frame = from.and_then(|mut frame| {
        let last = file.source.as_ref().map_or(0, |source| source.frames_so_far().saturating_sub(1));
        let value = DragValue::new(&mut frame).range(0..=last).speed(0.1).prefix("frame ");
        let tip = "The frame that atoms have moved from";
        let is_changed = row(ui, "From", |ui| number_field(ui, ui.available_width(), value, "From frame", tip));
        is_changed.then(|| format!("{DISPLACEMENT}_{frame}"))
    });

    let factor = layer.style.parameters().iter().find(|parameter| parameter.name() == "arrow_scale");
    let Value::Number(factor) = document.layer_parameter(layer, factor?) else { return None };
    let length = format_lengths(file.structure.unit, &[1.0]);
    let key = format!("{length} stands for {}", format_significant(1.0 / (arrows.scale * factor)));
    let is_refitted = row(ui, "Scale", |ui| {
        right_to_left(ui, |ui| {
            let tip = "Take the scale that suits this frame";
            let refit =
                from.is_none() && icon_button(ui, Icon::UnfoldHorizontal, false, "Fit the scale", tip).clicked();
            left_to_right(ui, |ui| truncated_label(ui, small(key)));
            refit
        })
    });
    let refitted = is_refitted.then(|| arrows.vector.clone());
    chosen.map(String::from).or(other_frame).or(refitted).map(LayerChange::Vector)
}

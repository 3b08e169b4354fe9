//! The control that follows from a parameter's declaration.

use egui::{DragValue, Ui, vec2};

use super::{
    LABEL_WIDTH, NUMBER_WIDTH, SliderTrack, colour, dropdown, number_field, option, popup, row, segmented_control,
    toggle_switch, wide_row, with_options,
};
use crate::parameter::{Colour, Domain, Parameter, Parameters, Value, ValueType, find};
use crate::scene::{Document, Edit, PictureSettings};
use crate::ui::theme::ROW_HEIGHT;

/// A slider's track reaches from a number's default divided by this to that default times this.
const TRACK_FACTOR: f64 = 4.0;
/// In points.
const POPUP_WIDTH: f32 = 300.0;
const POPUP_LABEL_WIDTH: f32 = 112.0;
/// More parameters than this are kept in a popup.
const MAX_ROWS: usize = 2;

/// A control for a parameter. Gives its new value.
pub fn parameter(ui: &mut Ui, parameter: &Parameter, value: &Value) -> Option<Value> {
    control(ui, LABEL_WIDTH, parameter, value)
}

/// The control for the field of [`PictureSettings`] that has a name.
pub fn setting(ui: &mut Ui, document: &Document, name: &'static str) -> Option<Edit> {
    Some(Edit::Set(name, parameter(ui, find(PictureSettings::ALL, name)?, &document.setting(name)?)?))
}

/// The shapes of exports, across the rest of the line.
pub fn picture_shape(ui: &mut Ui, document: &Document) -> Option<Edit> {
    let is_current = |shape| document.picture.picture_shape == shape;
    let chosen = with_options(|shapes| segmented_control(ui, ui.available_width(), shapes, is_current));
    chosen.map(|shape| Edit::set("picture_shape", shape))
}

/// Controls for some parameters: rows for choices and for a few others, and a popup for many.
///
/// Gives the one that has changed, and its value.
pub fn parameters(
    ui: &mut Ui,
    parameters: &'static [Parameter],
    value_of: impl Fn(&Parameter) -> Value,
) -> Option<(&'static Parameter, Value)> {
    let rows = |ui: &mut Ui, label_width: f32, parameters: &[&'static Parameter]| {
        let changes = parameters
            .iter()
            .filter_map(|&parameter| Some((parameter, control(ui, label_width, parameter, &value_of(parameter))?)));
        changes.fold(None, |_, change| Some(change))
    };
    let (choices, parameters): (Vec<_>, Vec<_>) =
        parameters.iter().partition(|parameter| matches!(parameter.domain, Domain::Choice { .. }));
    let chosen = rows(ui, LABEL_WIDTH, &choices);
    if parameters.len() <= MAX_ROWS {
        return rows(ui, LABEL_WIDTH, &parameters).or(chosen);
    }
    let summary = if parameters.iter().all(|parameter| value_of(parameter) == (parameter.default)()) {
        "Default"
    } else {
        "Custom"
    };
    let button = row(ui, "Sizes", |ui| {
        dropdown(ui, ui.available_width(), summary, "Sizes", "The widths of its parts, and other details")
    });
    popup(&button, |ui| {
        ui.set_width(POPUP_WIDTH);
        rows(ui, POPUP_LABEL_WIDTH, &parameters)
    })
    .or(chosen)
}

fn control(ui: &mut Ui, label_width: f32, parameter: &Parameter, value: &Value) -> Option<Value> {
    let Parameter { label, about, .. } = *parameter;
    match (parameter.domain, value) {
        (Domain::Switch, &Value::Switch(on)) => toggle_switch(ui, on, label, about).map(Value::Switch),
        (Domain::Number { .. }, &Value::Number(value)) => {
            wide_row(ui, label_width, label, |ui| parameter_slider(ui, parameter, value)).map(Value::Number)
        }
        (Domain::Colour, _) => {
            let current = Colour::from_value(value)?;
            wide_row(ui, label_width, label, |ui| colour(ui, ui.available_width(), current, label))
                .map(Colour::into_value)
        }
        (Domain::Choice { variants, .. }, Value::Text(current)) => {
            let labels: Vec<_> = variants.iter().map(|variant| super::capitalised(variant.names.first())).collect();
            let options = variants
                .iter()
                .zip(&labels)
                .map(|(variant, label)| option(variant.names.first(), label, variant.about));
            let options: Vec<_> = options.collect();
            let chosen = wide_row(ui, label_width, label, |ui| {
                segmented_control(ui, ui.available_width(), &options, |name| name == current)
            });
            chosen.map(|name| Value::Text(name.into()))
        }
        _ => None,
    }
}

/// A track and a number. The track is logarithmic about the default of a wide, positive range, and else spans it all.
fn parameter_slider(ui: &mut Ui, parameter: &Parameter, mut value: f64) -> Option<f64> {
    let (Domain::Number { min, max, is_whole }, Value::Number(default)) = (parameter.domain, (parameter.default)())
    else {
        return None;
    };
    let is_logarithmic = min > 0.0 && max > min * TRACK_FACTOR.powi(2);
    let range = if is_logarithmic { (default / TRACK_FACTOR).ln()..=(default * TRACK_FACTOR).ln() } else { min..=max };
    let decimals = if is_whole { 0 } else { 2 };
    let size = vec2(ui.available_width() - NUMBER_WIDTH - ui.spacing().item_spacing.x, ROW_HEIGHT);
    let track = SliderTrack::new(ui, size, parameter.label, parameter.about);
    track.paint_knob(ui, egui::remap(if is_logarithmic { value.ln() } else { value }, range.clone(), 0.0..=1.0));
    let dragged =
        track.moved.map(|fraction| egui::lerp(range, fraction)).map(|at| if is_logarithmic { at.exp() } else { at });

    let speed = if is_logarithmic { default } else { max - min } / 100.0;
    let field = DragValue::new(&mut value).range(min..=max).speed(speed).fixed_decimals(decimals);
    let typed =
        number_field(ui, NUMBER_WIDTH, field, &format!("{}: value", parameter.label), parameter.about).then_some(value);
    typed.or(dragged).map(|value| egui::emath::round_to_decimals(value, decimals).clamp(min, max))
}

//! Lengths, which are those of the scene in the code, and are shown and typed in a file's own unit.

use std::ops::RangeInclusive;

use egui::{Color32, DragValue, Ui};

use super::{NUMBER_PADDING, NUMBER_WIDTH, SliderScale, track_and_field};
use crate::model::{LengthUnit, to_figures};
use crate::scene::Scene;
use crate::ui::theme::BODY;

/// The longest length that can be typed, and the longest track that still shows tenths, in the scene.
const MAX_LENGTH: f64 = 1e9;
const MAX_FINE_EXTENT: f64 = 1000.0;

/// The unit for lengths that belong to no one file: that of the first.
pub fn scene_unit(scene: &Scene) -> LengthUnit {
    scene.unit()
}

/// Some lengths to five figures, such as "30 × 30 × 45 Å".
pub fn format_lengths(unit: LengthUnit, lengths: &[f64]) -> String {
    let numbers: Vec<_> = lengths.iter().map(|&length| to_figures(unit.shown(length), 5)).collect();
    numbers.join(" × ") + &suffix(unit)
}

fn suffix(unit: LengthUnit) -> String {
    if unit.symbol().is_empty() { String::new() } else { format!(" {}", unit.symbol()) }
}

/// Makes a number's field that of a length, which is as precise as so many decimals are in the scene.
pub fn in_unit(field: DragValue<'_>, unit: LengthUnit, decimals: usize) -> DragValue<'_> {
    let parse = move |text: &str| Some(unit.to_scene(text.trim().replace('−', "-").parse().ok()?));
    let format = move |length, _| unit.number(length, decimals as i32);
    field.fixed_decimals(decimals).custom_formatter(format).custom_parser(parse).suffix(suffix(unit))
}

/// A slider for a length, which may be typed beyond the track's ends.
pub fn length_slider(
    ui: &mut Ui,
    length: f64,
    range: RangeInclusive<f64>,
    unit: LengthUnit,
    name: &str,
    tip: &str,
) -> Option<f64> {
    let decimals = usize::from(range.end() - range.start() < MAX_FINE_EXTENT);
    // Zeros stand for all digits, so that the field keeps its width while the view moves.
    let longest = unit.number(*range.start(), decimals as i32).replace(char::is_numeric, "0") + &suffix(unit);
    let text_width = ui.painter().layout_no_wrap(longest, BODY, Color32::PLACEHOLDER).size().x;
    let field_width = NUMBER_WIDTH.max(text_width.ceil() + 2.0 * NUMBER_PADDING);
    track_and_field(ui, length, SliderScale { range, decimals, field_width }, name, tip, |field| {
        in_unit(field.range(-MAX_LENGTH..=MAX_LENGTH), unit, decimals)
    })
}

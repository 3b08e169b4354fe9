//! Controls that are dragged or typed in.

use std::ops::RangeInclusive;

use egui::accesskit::Role;
use egui::{DragValue, Key, Margin, Rangef, Rect, Response, Sense, TextEdit, Ui, Vec2, pos2, vec2};

use super::{Icon, NUMBER_WIDTH, describe_custom, describe_widget, icon_button, menu, menu_item, right_to_left};
use crate::scene::CURRENT;
use crate::ui::theme::{ROW_HEIGHT, palette};

/// The selections that menus offer.
const SELECTIONS: [SelectionPreset; 12] = [
    SelectionPreset { expression: CURRENT, label: "The selection" },
    SelectionPreset { expression: "all", label: "Everything" },
    SelectionPreset { expression: "polymer", label: "Polymers" },
    SelectionPreset { expression: "protein", label: "Protein" },
    SelectionPreset { expression: "nucleic", label: "Nucleic acids" },
    SelectionPreset { expression: "backbone and heavy", label: "Backbone" },
    SelectionPreset { expression: "protein and name CA", label: "Alpha carbons" },
    SelectionPreset { expression: "ligand", label: "Ligands" },
    SelectionPreset { expression: "lipid", label: "Lipids" },
    SelectionPreset { expression: "ion", label: "Ions" },
    SelectionPreset { expression: "water", label: "Water" },
    SelectionPreset { expression: "not water", label: "All but water" },
];
/// A selection of listed atoms can be far too long to lay out. In bytes.
const MAX_TEXT_LENGTH: usize = 2000;
/// The room on each side of a field's number, in points.
pub(super) const NUMBER_PADDING: f32 = 4.0;
/// Dragging a slider's number by so many points covers the whole track.
const DRAG_POINTS: f64 = 400.0;

struct SelectionPreset {
    expression: &'static str,
    label: &'static str,
}

/// A line of text, as wide as there is room for.
pub fn text_field(ui: &mut Ui, edit: TextEdit, name: &str, tip: &str) -> Response {
    describe_widget(ui.add(edit.desired_width(f32::INFINITY).margin(Margin::symmetric(7, 3))), name, tip)
}

/// Whether Enter has just ended the typing in a field.
pub fn is_submitted(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(Key::Enter))
}

/// A field that shows `current`. Gives what was typed over it once the typing ends, unless Escape ended it.
pub fn deferred_text_field(ui: &mut Ui, current: &str, hint: &str, name: &str, tip: &str) -> Option<String> {
    let id = ui.make_persistent_id(name);
    let shown = if current.len() > MAX_TEXT_LENGTH { "(a long list of atoms)" } else { current };
    let mut draft = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| shown.to_owned());
    let response = text_field(ui, TextEdit::singleline(&mut draft).id(id).hint_text(hint.to_owned()), name, tip);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, draft.clone()));
    }
    let kept = response.lost_focus() && !ui.input(|input| input.key_pressed(Key::Escape));
    (kept && draft.trim() != shown).then(|| draft.trim().to_owned())
}

/// A selection to type, or to choose from a menu. With a `hint` it may also be empty.
pub fn selection_field(ui: &mut Ui, current: &str, hint: &str, name: &str, tip: &str) -> Option<String> {
    right_to_left(ui, |ui| {
        let arrow = icon_button(ui, Icon::ChevronDown, false, &format!("{name}: choose"), "Choose a common selection");
        let chosen = menu(&arrow, |ui| {
            let cleared = (!hint.is_empty() && menu_item(ui, current.is_empty(), hint, "Leave it empty")).then_some("");
            common_selections(ui, current).or(cleared)
        });
        deferred_text_field(ui, current, hint, name, tip).or(chosen.map(String::from))
    })
}

/// The lines of a menu of [`SELECTIONS`].
pub fn common_selections(ui: &mut Ui, current: &str) -> Option<&'static str> {
    let clicked = SELECTIONS.iter().filter(|SelectionPreset { expression, label }| {
        menu_item(ui, *expression == current, label, &format!("Typed as: {expression}"))
    });
    clicked.fold(None, |_, preset| Some(preset.expression))
}

/// A number to drag or to type. Says whether it has changed.
pub fn number_field(ui: &mut Ui, width: f32, value: DragValue, name: &str, tip: &str) -> bool {
    let value = value.clamp_existing_to_range(false).update_while_editing(false).clip_text(true);
    let response = ui.scope(|ui| {
        ui.spacing_mut().button_padding.x = NUMBER_PADDING;
        // A popup's style would leave it with no background.
        ui.visuals_mut().widgets.inactive.weak_bg_fill = palette(ui).control;
        ui.add_sized(vec2(width, ROW_HEIGHT), value)
    });
    describe_widget(response.inner, name, &format!("{tip}. Drag, or click and type.")).changed()
}

/// The track of a slider, on which the pointer chooses a fraction, from 0 at the left to 1 at the right.
pub struct SliderTrack {
    pub response: Response,
    /// Where the fractions lie.
    pub span: Rangef,
    /// The fraction that the pointer holds.
    pub held: Option<f64>,
    /// The same, if it is new.
    pub moved: Option<f64>,
}

impl SliderTrack {
    pub fn new(ui: &mut Ui, size: Vec2, name: &str, tip: &str) -> Self {
        let (rect, response) = ui.allocate_exact_size(size.max(vec2(16.0, 0.0)), Sense::CLICK | Sense::DRAG);
        let id = response.id;
        let span = rect.x_range().shrink(6.0);
        let held =
            response.interact_pointer_pos().map(|position| egui::remap_clamp(position.x, span, 0.0..=1.0).into());
        let before = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(id), held));
        let response = describe_custom(ui, response, Role::Slider, false, name, tip);
        Self { response, span, held, moved: held.filter(|_| held != before) }
    }

    pub fn x(&self, fraction: f64) -> f32 {
        egui::lerp(self.span, fraction.clamp(0.0, 1.0) as f32)
    }

    /// Paints it as a rail with a knob at `fraction`, or under the pointer.
    pub fn paint_knob(&self, ui: &Ui, fraction: f64) {
        let palette = palette(ui);
        let y = self.response.rect.center().y;
        let rail = Rect::from_x_y_ranges(self.span, y - 1.5..=y + 1.5);
        let x = self.x(self.held.unwrap_or(fraction));
        ui.painter().rect_filled(rail, 0, palette.hover);
        ui.painter().rect_filled(rail.with_max_x(x), 0, palette.accent);
        ui.painter().circle_filled(pos2(x, y), if self.response.hovered() { 6.0 } else { 5.0 }, palette.accent);
    }
}

/// A track and a number, which take the rest of the line. Gives the new value.
pub fn slider(ui: &mut Ui, value: f64, range: RangeInclusive<f64>, unit: &str, name: &str, tip: &str) -> Option<f64> {
    let scale = SliderScale { range: range.clone(), decimals: 0, field_width: NUMBER_WIDTH };
    track_and_field(ui, value, scale, name, tip, |field| field.range(range).suffix(unit).fixed_decimals(0))
}

/// What a slider's track spans and rounds to, and how much room its numbers take, in points.
pub(super) struct SliderScale {
    pub range: RangeInclusive<f64>,
    pub decimals: usize,
    pub field_width: f32,
}

/// A slider with a number that `configure` gives its limits and form.
pub(super) fn track_and_field(
    ui: &mut Ui,
    mut value: f64,
    SliderScale { range, decimals, field_width }: SliderScale,
    name: &str,
    tip: &str,
    configure: impl FnOnce(DragValue<'_>) -> DragValue<'_>,
) -> Option<f64> {
    let extent = range.end() - range.start();
    let track = SliderTrack::new(
        ui,
        vec2(ui.available_width() - field_width - ui.spacing().item_spacing.x, ROW_HEIGHT),
        name,
        tip,
    );
    track.paint_knob(ui, (value - range.start()) / extent);
    let field = configure(DragValue::new(&mut value).speed(extent / DRAG_POINTS));
    let typed = number_field(ui, field_width, field, &format!("{name}: value"), tip).then_some(value);
    typed.or(track.moved.map(|fraction| egui::emath::round_to_decimals(egui::lerp(range, fraction), decimals)))
}

/// A slider for an opacity from 0 to 1.
pub fn opacity(ui: &mut Ui, opacity: f32) -> Option<f32> {
    let tip = "How much of what lies behind is hidden";
    let percent =
        super::row(ui, "Opacity", |ui| slider(ui, (100.0 * opacity).into(), 0.0..=100.0, "%", "Opacity", tip));
    percent.map(|percent| percent as f32 / 100.0)
}

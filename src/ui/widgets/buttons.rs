//! Controls that are clicked.

use egui::accesskit::Role;
use egui::{
    Align2, Button, Modifiers, Popup, PopupCloseBehavior, Rect, Response, RichText, ScrollArea, Sense, Ui, Vec2, pos2,
    vec2,
};

use super::{Icon, describe_custom, describe_widget, paint_icon, paint_line};
use crate::parameter::Choice;
use crate::scene::Edit;
use crate::scene::Scene;
use crate::shapes::Style;
use crate::ui::theme::{BODY, CORNER_RADIUS, NARROW_WIDTH, ROW_HEIGHT, SMALL, palette};

/// A menu scrolls beyond this height, in points.
const MAX_MENU_HEIGHT: f32 = 420.0;
const MIN_MENU_WIDTH: f32 = 130.0;
const SWITCH_SIZE: egui::Vec2 = vec2(28.0, 16.0);
const SMALL_SWITCH_SIZE: egui::Vec2 = vec2(22.0, 13.0);
const KNOB_MARGIN: f32 = 2.5;

/// One option of a menu or of a segmented control.
#[derive(Clone, Copy)]
pub struct SelectOption<'a, T> {
    pub value: T,
    pub label: &'a str,
    pub tip: &'a str,
}

pub const fn option<'a, T>(value: T, label: &'a str, tip: &'a str) -> SelectOption<'a, T> {
    SelectOption { value, label, tip }
}

/// Calls `control` with an option for each value of `T`.
pub fn with_options<T: Choice, R>(control: impl FnOnce(&[SelectOption<T>]) -> R) -> R {
    let labels: Vec<_> = T::ALL.iter().map(|&value| title(value)).collect();
    control(
        &T::ALL
            .iter()
            .zip(&labels)
            .map(|(&value, label)| option(value, label, value.variant().about))
            .collect::<Vec<_>>(),
    )
}

/// The same for the styles that can draw something of a scene.
pub fn with_styles<R>(scene: &Scene, control: impl FnOnce(&[SelectOption<Style>]) -> R) -> R {
    let has_vectors = scene.files.iter().any(|file| !file.vector_names().is_empty());
    with_options(|styles: &[SelectOption<Style>]| {
        let suits = |style: &&SelectOption<Style>| style.value != Style::Arrows || has_vectors;
        control(&Vec::from_iter(styles.iter().filter(suits).map(|style| option(style.value, style.label, style.tip))))
    })
}

/// A value's name as a label.
pub fn title(value: impl Choice) -> String {
    capitalised(value.name())
}

/// A name of the command language as a label.
pub(super) fn capitalised(name: &str) -> String {
    let (initial, rest) = name.split_at(1);
    initial.to_uppercase() + &rest.replace(['-', '_'], " ")
}

pub fn button(ui: &mut Ui, label: &str, tip: &str) -> Response {
    describe_widget(ui.button(label), label, tip)
}

/// The button that a dialog is there for.
pub fn primary_button(ui: &mut Ui, label: &str, tip: &str) -> Response {
    let palette = palette(ui);
    let button = Button::new(RichText::new(label).color(palette.panel)).fill(palette.accent);
    describe_widget(ui.add(button.min_size(vec2(72.0, ROW_HEIGHT))), label, tip)
}

/// An icon alone, highlighted while `on`.
pub fn icon_button(ui: &mut Ui, icon: Icon, on: bool, name: &str, tip: &str) -> Response {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(ui.spacing().interact_size.y), Sense::click());
    paint_icon(ui, rect.center(), icon, 0.6 * rect.height(), paint_frameless(ui, &response, on));
    describe_custom(ui, response, Role::Button, on, name, tip)
}

/// An icon and a label, with no frame until the pointer is there. A narrow window's bars have the icon alone.
pub fn labelled_button(ui: &mut Ui, icon: Icon, label: &str, tip: &str) -> Response {
    if ui.layout().is_horizontal() && ui.content_rect().width() < NARROW_WIDTH {
        return icon_button(ui, icon, false, label, tip);
    }
    let text = ui.painter().layout_no_wrap(label.into(), BODY, egui::Color32::PLACEHOLDER);
    let size = vec2(text.size().x + 35.0, ui.spacing().interact_size.y);
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    paint_icon(ui, rect.left_center() + vec2(14.0, 0.0), icon, 14.0, paint_frameless(ui, &response, false));
    ui.painter().galley(rect.left_center() + vec2(28.0, -text.size().y / 2.0), text, palette(ui).text);
    describe_custom(ui, response, Role::Button, false, label, tip)
}

/// Paints the background of a control that has no frame at rest, and gives the colour of what stands on it.
pub fn paint_frameless(ui: &Ui, response: &Response, on: bool) -> egui::Color32 {
    let palette = palette(ui);
    let (fill, foreground) = match (on, response.hovered()) {
        (true, _) => (palette.selected, palette.accent),
        (false, true) => (palette.control, palette.strong),
        (false, false) => return palette.faint,
    };
    ui.painter().rect_filled(response.rect, CORNER_RADIUS, fill);
    foreground
}

/// A switch that takes the rest of the line. Gives its new state when it is clicked.
pub fn toggle_switch(ui: &mut Ui, on: bool, label: &str, tip: &str) -> Option<bool> {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT - 3.0), Sense::click());
    let painter = ui.painter();
    let palette = palette(ui);
    let foreground = if response.hovered() { palette.strong } else { palette.text };
    painter.text(rect.left_center(), Align2::LEFT_CENTER, label, BODY, foreground);
    paint_switch(ui, Align2::RIGHT_CENTER.anchor_size(rect.right_center(), SWITCH_SIZE), on);
    describe_custom(ui, response, Role::Switch, on, label, tip).clicked().then_some(!on)
}

/// A switch for one item of a list, which is no wider than it has to be. Gives its new state when it is clicked.
pub fn small_switch(ui: &mut Ui, on: bool, label: &str, name: &str, tip: &str) -> Option<bool> {
    let palette = palette(ui);
    let text = ui.painter().layout_no_wrap(label.into(), SMALL, egui::Color32::PLACEHOLDER);
    let width = text.size().x + ui.spacing().item_spacing.x + SMALL_SWITCH_SIZE.x;
    let (rect, response) = ui.allocate_exact_size(vec2(width, ROW_HEIGHT - 3.0), Sense::click());
    let corner = Align2::LEFT_CENTER.anchor_size(rect.left_center(), text.size()).min;
    ui.painter().galley(corner, text, if response.hovered() { palette.strong } else { palette.faint });
    paint_switch(ui, Align2::RIGHT_CENTER.anchor_size(rect.right_center(), SMALL_SWITCH_SIZE), on);
    describe_custom(ui, response, Role::Switch, on, name, tip).clicked().then_some(!on)
}

fn paint_switch(ui: &Ui, track: egui::Rect, on: bool) {
    let palette = palette(ui);
    let radius = track.height() / 2.0;
    ui.painter().rect_filled(track, radius, if on { palette.accent } else { palette.hover });
    let knob = pos2(if on { track.right() - radius } else { track.left() + radius }, track.center().y);
    ui.painter().circle_filled(knob, radius - KNOB_MARGIN, if on { palette.panel } else { palette.faint });
}

/// A few choices side by side. Gives the one that is clicked.
pub fn segmented_control<T: Copy>(
    ui: &mut Ui,
    width: f32,
    choices: &[SelectOption<T>],
    chosen: impl Fn(T) -> bool,
) -> Option<T> {
    let (id, rect) = ui.allocate_space(vec2(width, ui.spacing().interact_size.y));
    let palette = palette(ui);
    ui.painter().rect_filled(rect, CORNER_RADIUS, palette.well);
    let text_width = |label: &str| ui.painter().layout_no_wrap(label.into(), BODY, palette.text).size().x;
    let padding = (width - choices.iter().map(|choice| text_width(choice.label)).sum::<f32>()) / choices.len() as f32;
    // With none chosen they are buttons, and must look it.
    let are_buttons = !choices.iter().any(|choice| chosen(choice.value));
    let mut left = rect.left();
    let mut clicked = None;
    for &SelectOption { value, label, tip } in choices {
        let part = Rect::from_x_y_ranges(left..=left + text_width(label) + padding, rect.y_range());
        left = part.right();
        let response = ui.interact(part, id.with(label), Sense::click());
        let on = chosen(value);
        if on || are_buttons {
            ui.painter().rect_filled(
                part.shrink(if on { 2.0 } else { 1.0 }),
                CORNER_RADIUS - 1,
                if on { palette.raised } else { palette.control },
            );
        }
        let rest = if are_buttons { palette.text } else { palette.faint };
        let foreground = if on || response.hovered() { palette.strong } else { rest };
        ui.painter().text(part.center(), Align2::CENTER_CENTER, label, BODY, foreground);
        clicked =
            clicked.or(describe_custom(ui, response, Role::RadioButton, on, label, tip).clicked().then_some(value));
    }
    clicked
}

/// Shows `entries` under a control while its menu is open. A click closes it.
pub fn menu<T>(control: &Response, entries: impl FnOnce(&mut Ui) -> Option<T>) -> Option<T> {
    let popup = Popup::menu(control).gap(3.0).show(|ui| {
        ui.set_min_width(control.rect.width().max(MIN_MENU_WIDTH) - 14.0);
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().button_padding.x = 6.0;
        ScrollArea::vertical().max_height(MAX_MENU_HEIGHT).min_scrolled_height(MAX_MENU_HEIGHT).show(ui, entries).inner
    });
    popup?.inner
}

/// Like a menu, but clicks inside leave it open.
pub fn popup<T>(control: &Response, contents: impl FnOnce(&mut Ui) -> Option<T>) -> Option<T> {
    let popup = Popup::menu(control).gap(3.0).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    popup.show(contents)?.inner
}

/// A line of a menu that opens another beside it.
pub fn submenu<T>(ui: &mut Ui, label: &str, entries: impl FnOnce(&mut Ui) -> Option<T>) -> Option<T> {
    let arrow = RichText::new(char::from(Icon::ChevronRight)).weak();
    let button = Button::selectable(false, label).right_text(arrow).min_size(vec2(0.0, ROW_HEIGHT));
    let (line, opened) = egui::containers::menu::SubMenuButton::from_button(button).ui(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().button_padding.x = 6.0;
        ScrollArea::vertical().max_height(MAX_MENU_HEIGHT).min_scrolled_height(MAX_MENU_HEIGHT).show(ui, entries).inner
    });
    line.accessible_name(label);
    opened?.inner
}

/// A line of a menu for each option. Gives the one that is clicked.
pub fn menu_items<T: Clone + PartialEq>(ui: &mut Ui, chosen: Option<&T>, options: &[SelectOption<T>]) -> Option<T> {
    let clicked =
        options.iter().filter(|SelectOption { value, label, tip }| menu_item(ui, Some(value) == chosen, label, tip));
    clicked.fold(None, |_, option| Some(option.value.clone()))
}

/// A line of a menu.
pub fn menu_item(ui: &mut Ui, on: bool, label: &str, tip: &str) -> bool {
    // A menu may list thousands of files or chains. Lines that are far out of view only take their space.
    if !ui.clip_rect().y_range().expand(MAX_MENU_HEIGHT).contains(ui.cursor().top()) {
        ui.allocate_space(vec2(0.0, ROW_HEIGHT));
        return false;
    }
    describe_widget(ui.add(Button::selectable(on, label).min_size(vec2(0.0, ROW_HEIGHT))), label, tip).clicked()
}

/// A box that shows what is chosen, to open a [`menu`] with.
pub fn dropdown(ui: &mut Ui, width: f32, text: &str, name: &str, tip: &str) -> Response {
    let arrow = RichText::new(char::from(Icon::ChevronDown)).weak();
    let button = Button::new(text).right_text(arrow).truncate();
    let response = describe_widget(ui.add_sized(vec2(width, ROW_HEIGHT), button), name, tip);
    ui.accesskit_node_builder(response.id, |node| node.set_value(text));
    response
}

/// One of many choices, in a menu that takes the rest of the line. Gives the one that is clicked.
pub fn combo_box<T: Clone + PartialEq>(
    ui: &mut Ui,
    chosen: &T,
    choices: &[SelectOption<T>],
    name: &str,
    tip: &str,
) -> Option<T> {
    let text = choices.iter().find(|choice| choice.value == *chosen).map_or("", |choice| choice.label);
    menu(&dropdown(ui, ui.available_width(), text, name, tip), |ui| menu_items(ui, Some(chosen), choices))
}

/// An open or a closed eye. Gives its new state when it is clicked.
pub fn visibility_toggle(ui: &mut Ui, open: bool, what: &str) -> Option<bool> {
    let (icon, verb) = if open { (Icon::Eye, "Hide") } else { (Icon::EyeOff, "Show") };
    icon_button(ui, icon, false, &format!("{verb} {what}"), verb).clicked().then_some(!open)
}

/// A line of a list, highlighted while `on`, and faint unless it `is_relevant`.
pub fn list_item(ui: &mut Ui, icon: Icon, label: &str, on: bool, is_relevant: bool, tip: &str) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
    paint_icon(ui, rect.left_center() + vec2(13.0, 0.0), icon, 13.0, paint_frameless(ui, &response, on));
    let foreground = if is_relevant { palette(ui).text } else { palette(ui).outside };
    paint_line(ui, rect.with_min_x(rect.left() + 26.0), label, BODY, foreground);
    describe_custom(ui, response, Role::ListBoxOption, on, label, tip)
}

/// What a click on some atoms does: it selects them, and with Shift adds them or takes them out.
pub fn selection_edit(modifiers: Modifiers, atoms: String) -> Edit {
    if modifiers.shift { Edit::Toggle(atoms) } else { Edit::Select { name: None, selection: atoms } }
}

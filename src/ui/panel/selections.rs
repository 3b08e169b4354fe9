//! The list of named selections, below the tree.

use egui::accesskit::Role;
use egui::{Align, Frame, Layout, Margin, Panel, ScrollArea, Sense, Ui, UiBuilder, vec2};

use crate::scene::{Aim, CURRENT, Edit, Scene, Selection};
use crate::ui::atom_menu::{self, MenuSubject};
use crate::ui::theme::{BODY, ROW_HEIGHT, palette};
use crate::ui::widgets::{
    self, Icon, deferred_text_field, describe_custom, icon_button, paint_frameless, paint_line, popup, section_heading,
    visibility_toggle,
};
use crate::ui::{UiContext, ZOOM_MARGIN};

/// A longer list scrolls.
const MAX_ROWS: usize = 6;
/// The room for the heading and the margins, and for the field that names a selection, in points.
const HEADING_HEIGHT: f32 = ROW_HEIGHT + 16.0;
const FIELD_HEIGHT: f32 = ROW_HEIGHT + 4.0;

/// It lies at the foot of the page, so that no row of the tree moves when a click selects atoms.
pub(super) fn show(ui: &mut Ui, cx: &mut UiContext, scene: &Scene) {
    let selections = &cx.app.document().selections;
    let named: Vec<_> = selections.iter().filter(|(name, _)| &***name != CURRENT).collect();
    let has_current = selections.contains_key(CURRENT);
    if named.is_empty() && !has_current {
        return;
    }
    let list_height = ROW_HEIGHT * named.len().min(MAX_ROWS) as f32;
    let height = HEADING_HEIGHT + list_height + if has_current { FIELD_HEIGHT } else { 0.0 };
    let panel = Panel::bottom("selections").exact_size(height).resizable(false);
    panel.frame(Frame::NONE.inner_margin(Margin::symmetric(14, 6))).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        section_heading(ui, "Selections", |_| ());
        let list =
            ScrollArea::vertical().id_salt("selections").max_height(list_height).min_scrolled_height(list_height);
        list.show_rows(ui, ROW_HEIGHT, named.len(), |ui, rows| {
            named[rows].iter().for_each(|(name, selection)| row(ui, cx, scene, name, selection))
        });
        if has_current {
            ui.add_space(4.0);
            let tip = "Keep the selected atoms under a name, for commands and for this list";
            let name = deferred_text_field(ui, "", "Name the selected atoms", "Name of the selection", tip);
            cx.send_if(name.map(|name| Edit::Select { name: Some(name), selection: CURRENT.into() }));
        }
    });
}

fn row(ui: &mut Ui, cx: &mut UiContext, scene: &Scene, name: &str, selection: &Selection) {
    let document = cx.app.document();
    let rect = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT)).1;
    let id = ui.make_persistent_id(name);
    let response = ui.interact(rect, id, Sense::click());
    let is_current = document.selections.get(CURRENT) == Some(selection);
    paint_frameless(ui, &response, is_current);
    let tip = "Click to select, Shift+click to add, double click to zoom, right click for more";
    let response = describe_custom(ui, response, Role::ListBoxOption, is_current, name, tip);
    if response.double_clicked() {
        cx.send(Edit::Aim(Aim::Zoom(name.into(), ZOOM_MARGIN)));
    } else if response.clicked() {
        cx.send(widgets::selection_edit(ui.input(|input| input.modifiers), name.into()));
    }
    atom_menu::on_row(&response, cx, scene, || MenuSubject { is_named: true, ..MenuSubject::new(name, name.into()) });

    let is_on = !document.files.iter().any(|file| {
        let newest = file.switches.iter().rfind(|switch| switch.selection.covers_in(file.id, selection));
        newest.is_some_and(|switch| !switch.on && switch.selection == selection.in_all_copies())
    });
    let tools =
        &mut ui.new_child(UiBuilder::new().id_salt(id).max_rect(rect).layout(Layout::right_to_left(Align::Center)));
    tools.spacing_mut().item_spacing.x = 0.0;
    cx.send_if(visibility_toggle(tools, is_on, name).map(|on| Edit::Enable { selection: name.into(), on }));
    let recolour = icon_button(tools, Icon::Palette, false, &format!("Recolour {name}"), "Colour it");
    let colouring = popup(&recolour, |ui| widgets::quick_colouring(ui, scene));
    cx.send_if(colouring.map(|colouring| Edit::colour(colouring, name)));
    let room = rect.with_min_x(rect.left() + 6.0).with_max_x(tools.min_rect().left());
    paint_line(ui, room, name, BODY, if is_on { palette(ui).text } else { palette(ui).outside });
}

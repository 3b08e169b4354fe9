//! The frame of the menus that a right click opens.

use egui::{Popup, PopupCloseBehavior, Ui};

use super::{small, truncated_label};

/// In points.
const WIDTH: f32 = 170.0;

/// Shows `entries` while a popup is open, and closes it once they give something.
pub fn context_menu<T>(popup: Popup, entries: impl FnOnce(&mut Ui) -> Option<T>) -> Option<T> {
    let shown = popup.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        ui.set_width(WIDTH);
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().button_padding.x = 6.0;
        entries(ui).inspect(|_| ui.close())
    });
    shown?.inner
}

/// The line at the top of such a menu, which says what it is for.
pub fn menu_title(ui: &mut Ui, title: &str) {
    truncated_label(ui, small(format!("  {title}")));
    ui.add_space(3.0);
}

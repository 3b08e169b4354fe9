//! The keyboard's shortcuts: one table serves the controls, their tooltips and the list in the window.

use egui::{Context, Id, Key, KeyboardShortcut, Modifiers, Response, Ui};

use super::widgets::{Icon, icon_button};

/// Something that a key does.
#[derive(Clone, Copy)]
pub(super) struct Shortcut {
    pub keys: KeyboardShortcut,
    pub name: &'static str,
    pub meaning: &'static str,
}

const fn key(modifiers: Modifiers, key: Key, name: &'static str, meaning: &'static str) -> Shortcut {
    Shortcut { keys: KeyboardShortcut::new(modifiers, key), name, meaning }
}

const PLAIN: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;

pub(super) const OPEN: Shortcut = key(CTRL, Key::O, "Open", "Open files, a session, or an entry by its ID");
pub(super) const SAVE: Shortcut = key(CTRL, Key::S, "Save", "Save the session");
pub(super) const EXPORT: Shortcut = key(CTRL, Key::E, "Export", "Export a picture or a movie");
pub(super) const QUIT: Shortcut = key(CTRL, Key::Q, "Quit", "Close the window");
pub(super) const UNDO: Shortcut = key(CTRL, Key::Z, "Undo", "Take back the last change");
pub(super) const REDO: Shortcut = key(CTRL.plus(Modifiers::SHIFT), Key::Z, "Redo", "Make it again");
pub(super) const CONSOLE: Shortcut = key(CTRL, Key::K, "Console", "Show or hide the console");
pub(super) const RESET: Shortcut = key(PLAIN, Key::Home, "Reset view", "Return to the first view");
pub(super) const ZOOM: Shortcut = key(PLAIN, Key::F, "Zoom to", "Fill the frame with the selection");
pub(super) const NEXT_RESIDUE: Shortcut =
    key(PLAIN, Key::N, "Next residue", "Select the next residue, and centre on it");
pub(super) const PREVIOUS_RESIDUE: Shortcut =
    key(Modifiers::SHIFT, Key::N, "Previous residue", "The same for the one before");
pub(super) const PLAY: Shortcut = key(PLAIN, Key::Space, "Play", "Play or pause");
pub(super) const PREVIOUS: Shortcut = key(PLAIN, Key::ArrowLeft, "Previous frame", "Step back");
pub(super) const NEXT: Shortcut = key(PLAIN, Key::ArrowRight, "Next frame", "Step forward");
pub(super) const FIRST: Shortcut = key(CTRL, Key::ArrowLeft, "First frame", "Go to the first frame");
pub(super) const LAST: Shortcut = key(CTRL, Key::ArrowRight, "Last frame", "Go to the last frame");
pub(super) const FASTER: Shortcut = key(PLAIN, Key::ArrowUp, "Faster", "Play twice as fast");
pub(super) const SLOWER: Shortcut = key(PLAIN, Key::ArrowDown, "Slower", "Play half as fast");
pub(super) const LONGER: Shortcut = key(PLAIN, Key::PageUp, "Longer stride", "Double the stride");
pub(super) const SHORTER: Shortcut = key(PLAIN, Key::PageDown, "Shorter stride", "Halve the stride");
pub(super) const LOOP: Shortcut = key(PLAIN, Key::L, "Loop", "Start again after the last frame");
pub(super) const CANCEL: Shortcut = key(PLAIN, Key::Escape, "Cancel", "Stop, dismiss or deselect");
pub(super) const HELP: Shortcut = key(PLAIN, Key::F1, "Help", "List what the mouse and the keys do");

pub(super) const GENERAL: &[Shortcut] =
    &[OPEN, SAVE, EXPORT, UNDO, REDO, CONSOLE, RESET, ZOOM, NEXT_RESIDUE, PREVIOUS_RESIDUE, CANCEL, HELP, QUIT];
pub(super) const PLAYER: &[Shortcut] = &[PLAY, PREVIOUS, NEXT, FIRST, LAST, FASTER, SLOWER, LONGER, SHORTER, LOOP];

fn menu_open_id() -> Id {
    Id::unique("menu is open")
}

/// To be called before anything is shown. The Escape that closes a menu must do nothing else.
pub(super) fn begin(context: &Context) {
    let is_open = egui::Popup::is_any_open(context);
    context.data_mut(|data| data.insert_temp(menu_open_id(), is_open));
}

/// Whether a menu or a dialog has the keyboard.
pub(super) fn is_taken(context: &Context) -> bool {
    context.data(|data| data.get_temp(menu_open_id())) == Some(true)
        || context.memory(|memory| memory.top_modal_layer().is_some())
}

impl Shortcut {
    /// How often it has been pressed. Typing, menus and dialogs suppress shortcuts.
    pub fn presses(self, context: &Context) -> usize {
        let edits_text = matches!(self.keys.logical_key, Key::Z | Key::ArrowLeft | Key::ArrowRight);
        let typing = context.text_edit_focused() && (!self.keys.modifiers.command || edits_text);
        if is_taken(context) || typing {
            return 0;
        }
        context.input_mut(|input| input.count_and_consume_key(self.keys.modifiers, self.keys.logical_key))
    }

    pub fn pressed(self, context: &Context) -> bool {
        self.presses(context) > 0
    }

    pub fn tip(self, context: &Context) -> String {
        format!("{} ({})", self.meaning, context.format_shortcut(&self.keys))
    }

    /// How often its control has been clicked or its key pressed.
    pub fn count_uses(self, control: &Response) -> usize {
        usize::from(control.clicked()) + if control.enabled() { self.presses(&control.ctx) } else { 0 }
    }

    /// An icon button for the same action. Says how often either has been used.
    pub fn icon_button(self, ui: &mut Ui, icon: Icon, on: bool) -> usize {
        let tip = self.tip(ui);
        self.count_uses(&icon_button(ui, icon, on, self.name, &tip))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_every_key() {
        let cells = include_str!("../../docs/window.md").lines().filter_map(|line| line.split('|').nth(1));
        let listed: Vec<_> = cells.flat_map(|cell| cell.split(',')).map(str::trim).collect();
        for shortcut in [GENERAL, PLAYER].concat() {
            let keys = shortcut.keys.format(&egui::ModifierNames::NAMES, false);
            assert!(listed.contains(&&*keys), "{keys}");
        }
    }
}

//! The questions before the window closes.

use egui::{Context, Ui, ViewportCommand};

use super::decision::{ButtonText, Decision, decide};
use super::{Dialog, SaveDialog};
use crate::session::{Command, ViewInput};
use crate::ui::UiContext;

const KEEP_WORKING: ButtonText = ButtonText { label: "Keep working", tip: "Leave the window open (Escape)" };
/// How many pieces of replaced work are named.
const MAX_NAMED: usize = 4;

/// Closes the window, unless work would be lost.
pub fn request_close(context: &Context, cx: &mut UiContext) {
    if cx.app.exporting().is_some() {
        cx.state.dialog = Some(Dialog::Exporting);
    } else if cx.app.is_saving() {
        cx.state.close_when_done = true;
    } else if cx.app.session().has_work_to_lose() {
        cx.state.dialog = Some(Dialog::Unsaved);
    } else {
        context.send_viewport_cmd(ViewportCommand::Close);
    }
}

pub(super) fn unsaved(ui: &mut Ui, cx: &mut UiContext) {
    let session = cx.app.session();
    if session.is_unsaved() {
        ui.label(format!("The changes to {} have not been saved as a session.", session.title()));
    }
    let replaced: Vec<_> = session.replaced_work().collect();
    for document in replaced.iter().rev().take(MAX_NAMED) {
        ui.label(format!("The changes to {} were not saved before it was closed.", document.title()));
    }
    if replaced.len() > MAX_NAMED {
        ui.label(format!("Nor were those to {} more.", replaced.len() - MAX_NAMED));
    }
    let safe = if session.is_unsaved() {
        ButtonText { label: "Save and close", tip: "Save the session, then close the window" }
    } else {
        ButtonText { label: "Bring it back", tip: "Return to that work, so that it can be saved" }
    };
    let discard = ButtonText { label: "Discard", tip: "Close the window and lose all these changes" };
    match (decide(ui, safe, KEEP_WORKING, discard), session.path()) {
        (Some(Decision::Safe), _) if !session.is_unsaved() => cx.send(Command::Restore),
        (Some(Decision::Safe), Some(path)) => {
            cx.send(Command::Save(path.into()));
            cx.state.close_when_done = true;
        }
        (Some(Decision::Safe), None) => {
            cx.state.dialog = Some(Dialog::Save(SaveDialog::session(cx.app).then_close_window()));
        }
        (Some(Decision::Destructive), _) => ui.send_viewport_cmd(ViewportCommand::Close),
        (Some(Decision::Stay) | None, _) => {}
    }
}

pub(super) fn exporting(ui: &mut Ui, cx: &mut UiContext) {
    ui.label(
        cx.app.exporting().map_or("The export has ended.".into(), |file| format!("{file} is still being written.")),
    );
    let finish = ButtonText { label: "Finish and close", tip: "Close the window once the export is done" };
    let stop = ButtonText { label: "Stop it", tip: "Give up the export, then close the window" };
    if let Some(decision) = decide(ui, finish, KEEP_WORKING, stop) {
        cx.send_if((decision == Decision::Destructive).then_some(ViewInput::Cancel));
        cx.state.close_when_done = decision != Decision::Stay;
    }
}

//! The modal dialogs.

mod export;
mod folder;
mod help;
mod native;
mod open;
mod save;

use egui::{Color32, Context, Id, Margin, Modal, Ui, ViewportCommand};
pub(super) use export::ExportDialog;
pub(super) use open::OpenDialog;
pub(super) use save::SaveDialog;

use super::UiContext;
use super::theme::card;
use super::widgets::{Icon, button, icon_button, left_to_right, primary_button, right_to_left, strong};
use crate::session::{Command, ViewInput};

pub(super) enum Dialog {
    Open(OpenDialog),
    Save(SaveDialog),
    Export(ExportDialog),
    Unsaved,
    Exporting,
    Help,
}

/// Closes the window, unless work would be lost.
pub(super) fn request_close(context: &Context, cx: &mut UiContext) {
    if cx.app.exporting().is_some() {
        cx.state.dialog = Some(Dialog::Exporting);
    } else if cx.app.session().is_unsaved() {
        cx.state.dialog = Some(Dialog::Unsaved);
    } else {
        context.send_viewport_cmd(ViewportCommand::Close);
    }
}

pub(super) fn show(ui: &mut Ui, cx: &mut UiContext) {
    let dropped: Vec<_> = ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect());
    if !dropped.is_empty() {
        cx.state.dialog = None;
        open::files(dropped, false, cx);
    }
    if ui.input(|input| input.viewport().close_requested()) {
        request_close(ui, cx);
    }
    if cx.app.is_idle() && std::mem::take(&mut cx.state.close_when_done) {
        request_close(ui, cx);
    }

    let Some(mut dialog) = cx.state.dialog.take() else { return };
    let (title, width) = match &dialog {
        Dialog::Open(_) => ("Open", 680.0),
        Dialog::Save(save) => (save.title, 480.0),
        Dialog::Export(_) => ("Export", 480.0),
        Dialog::Unsaved => ("Save before closing?", 380.0),
        Dialog::Exporting => ("Finish the export?", 380.0),
        Dialog::Help => ("Mouse and keys", 700.0),
    };
    let modal = Modal::new(Id::unique(title)).frame(card(ui, Margin::same(16)));
    let modal = modal.backdrop_color(Color32::from_black_alpha(110)).show(ui, |ui| {
        ui.set_width(f32::min(width, ui.content_rect().width() - 60.0).max(320.0));
        right_to_left(ui, |ui| {
            if icon_button(ui, Icon::X, false, "Close", "Close this dialog (Escape)").clicked() {
                ui.close();
            }
            left_to_right(ui, |ui| ui.label(strong(ui, title).heading()));
        });
        ui.add_space(6.0);
        match &mut dialog {
            Dialog::Open(open) => open.show(ui, cx),
            Dialog::Save(save) => save.show(ui, cx),
            Dialog::Export(export) => export.show(ui, cx),
            Dialog::Unsaved => unsaved(ui, cx),
            Dialog::Exporting => exporting(ui, cx),
            Dialog::Help => help::show(ui),
        }
    });
    if modal.should_close() {
        if let Dialog::Export(export) = dialog {
            cx.state.export = Some(export);
        }
        ui.request_repaint();
    } else {
        cx.state.dialog.get_or_insert(dialog);
    }
}

fn unsaved(ui: &mut Ui, cx: &mut UiContext) {
    ui.label(format!("The changes to {} have not been saved as a session.", cx.app.session().title()));
    ui.add_space(10.0);
    right_to_left(ui, |ui| {
        if primary_button(ui, "Save and close", "Save the session, then close the window").clicked() {
            match cx.app.session().path() {
                Some(session) => {
                    cx.send(Command::Save(session.into()));
                    cx.state.close_when_done = true;
                }
                None => cx.state.dialog = Some(Dialog::Save(SaveDialog::session(cx.app).then_close_window())),
            }
            ui.close();
        }
        if button(ui, "Keep working", "Leave the window open (Escape)").clicked() {
            ui.close();
        }
        if left_to_right(ui, |ui| button(ui, "Discard", "Close the window and lose the changes")).clicked() {
            ui.send_viewport_cmd(ViewportCommand::Close);
        }
    });
}

fn exporting(ui: &mut Ui, cx: &mut UiContext) {
    ui.label(
        cx.app.exporting().map_or("The export has ended.".into(), |file| format!("{file} is still being written.")),
    );
    ui.add_space(10.0);
    right_to_left(ui, |ui| {
        let finish = primary_button(ui, "Finish and close", "Close the window once the export is done").clicked();
        let stay = button(ui, "Keep working", "Leave the window open (Escape)").clicked();
        let stop = left_to_right(ui, |ui| button(ui, "Stop it", "Give up the export, then close the window")).clicked();
        cx.send_if(stop.then_some(ViewInput::Cancel));
        if finish || stay || stop {
            cx.state.close_when_done = !stay;
            ui.close();
        }
    });
}

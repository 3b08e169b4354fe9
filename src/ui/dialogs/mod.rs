//! What takes over the window until it is answered.

mod export;
mod folder;
mod help;
mod native;
mod open;
mod save;

use egui::{Color32, Context, Id, Margin, Modal, Ui, ViewportCommand};
pub(super) use export::Export;
pub(super) use open::Open;
pub(super) use save::Save;

use super::UiContext;
use super::theme::card;
use super::widgets::{Icon, button, from_left, from_right, primary, strong, tool};
use crate::session::{Command, ViewInput};

pub(super) enum Dialog {
    Open(Open),
    Save(Save),
    Export(Export),
    Unsaved,
    Exporting,
    Help,
}

/// Closes the window, unless work would be lost.
pub(super) fn leave(context: &Context, link: &mut UiContext) {
    if link.app.exporting().is_some() {
        link.state.dialog = Some(Dialog::Exporting);
    } else if link.app.session().is_unsaved() {
        link.state.dialog = Some(Dialog::Unsaved);
    } else {
        context.send_viewport_cmd(ViewportCommand::Close);
    }
}

pub(super) fn show(ui: &mut Ui, link: &mut UiContext) {
    let dropped: Vec<_> = ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect());
    if !dropped.is_empty() {
        link.state.dialog = None;
        open::files(dropped, false, link);
    }
    if ui.input(|input| input.viewport().close_requested()) {
        leave(ui, link);
    }
    if link.app.is_idle() && std::mem::take(&mut link.state.leaving) {
        leave(ui, link);
    }

    let Some(mut dialog) = link.state.dialog.take() else { return };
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
        from_right(ui, |ui| {
            if tool(ui, Icon::X, false, "Close", "Close this dialog (Escape)").clicked() {
                ui.close();
            }
            from_left(ui, |ui| ui.label(strong(ui, title).heading()));
        });
        ui.add_space(6.0);
        match &mut dialog {
            Dialog::Open(open) => open.show(ui, link),
            Dialog::Save(save) => save.show(ui, link),
            Dialog::Export(export) => export.show(ui, link),
            Dialog::Unsaved => unsaved(ui, link),
            Dialog::Exporting => exporting(ui, link),
            Dialog::Help => help::show(ui),
        }
    });
    if modal.should_close() {
        if let Dialog::Export(export) = dialog {
            link.state.export = Some(export);
        }
        ui.request_repaint();
    } else {
        link.state.dialog.get_or_insert(dialog);
    }
}

fn unsaved(ui: &mut Ui, link: &mut UiContext) {
    ui.label(format!("The changes to {} have not been saved as a session.", link.app.session().title()));
    ui.add_space(10.0);
    from_right(ui, |ui| {
        if primary(ui, "Save and close", "Save the session, then close the window").clicked() {
            match link.app.session().path() {
                Some(session) => {
                    link.send(Command::Save(session.into()));
                    link.state.leaving = true;
                }
                None => link.state.dialog = Some(Dialog::Save(Save::session(link.app).then_leave())),
            }
            ui.close();
        }
        if button(ui, "Keep working", "Leave the window open (Escape)").clicked() {
            ui.close();
        }
        if from_left(ui, |ui| button(ui, "Discard", "Close the window and lose the changes")).clicked() {
            ui.send_viewport_cmd(ViewportCommand::Close);
        }
    });
}

fn exporting(ui: &mut Ui, link: &mut UiContext) {
    ui.label(
        link.app.exporting().map_or("The export has ended.".into(), |file| format!("{file} is still being written.")),
    );
    ui.add_space(10.0);
    from_right(ui, |ui| {
        let finish = primary(ui, "Finish and close", "Close the window once the export is done").clicked();
        let stay = button(ui, "Keep working", "Leave the window open (Escape)").clicked();
        let stop = from_left(ui, |ui| button(ui, "Stop it", "Give up the export, then close the window")).clicked();
        link.send_if(stop.then_some(ViewInput::Cancel));
        if finish || stay || stop {
            link.state.leaving = !stay;
            ui.close();
        }
    });
}

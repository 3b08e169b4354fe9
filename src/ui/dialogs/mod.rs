//! The modal dialogs.

mod closing;
mod decision;
mod export;
mod export_atoms;
mod folder;
mod help;
mod locate;
mod native;
mod open;
mod replace;
mod save;

use egui::{Color32, Id, Margin, Modal, Ui};
pub(super) use export::{ExportDialog, ExportKind};
use locate::LocateDialog;
pub(super) use open::OpenDialog;
use replace::ReplaceDialog;
pub(super) use save::SaveDialog;

pub(super) use self::closing::request_close;
use super::UiContext;
use super::theme::card;
use super::widgets::{Icon, icon_button, left_to_right, right_to_left, strong};
use crate::app::Confirmation;

pub(super) enum Dialog {
    Open(OpenDialog),
    Save(SaveDialog),
    Export(ExportDialog),
    Replace(ReplaceDialog),
    Locate(LocateDialog),
    Unsaved,
    Exporting,
    Help,
}

/// Opens the dialog for a question, which says all that the error before it did.
fn ask(question: Confirmation, ui: &Ui, cx: &mut UiContext) {
    let dialog = match question {
        Confirmation::Quit => return request_close(ui, cx),
        Confirmation::Replace(path) => Dialog::Replace(ReplaceDialog::session(path)),
        Confirmation::Locate { request, session, data } => {
            let asked_before = cx.state.missing_data.replace(data.clone());
            Dialog::Locate(LocateDialog::new(request, &session, &data, asked_before.as_deref()))
        }
    };
    cx.state.dialog = Some(dialog);
    cx.state.notices.clear();
}

pub(super) fn show(ui: &mut Ui, cx: &mut UiContext) {
    let dropped: Vec<_> = ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect());
    if !dropped.is_empty() {
        cx.state.dialog = None;
        open::files(dropped, false, cx);
    }
    if let Some(question) = cx.state.question.take() {
        ask(question, ui, cx);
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
        Dialog::Replace(replace) => (replace.title(), 380.0),
        Dialog::Locate(_) => ("Where is the data?", 540.0),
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
            Dialog::Replace(replace) => replace.show(ui, cx),
            Dialog::Locate(locate) => locate.show(ui, cx),
            Dialog::Unsaved => closing::unsaved(ui, cx),
            Dialog::Exporting => closing::exporting(ui, cx),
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

//! The question before a file is overwritten.

use std::path::PathBuf;

use egui::Ui;

use super::decision::{ButtonText, Decision, decide};
use super::{Dialog, ExportDialog, SaveDialog};
use crate::model::file_name;
use crate::session::Command;
use crate::ui::UiContext;

pub struct ReplaceDialog {
    /// At least one.
    files: Vec<PathBuf>,
    /// What writes them.
    command: Command,
}

impl ReplaceDialog {
    pub fn session(path: PathBuf) -> Self {
        Self { files: vec![path.clone()], command: Command::SaveOver(path) }
    }

    /// Sends a command, or first asks if it would replace some files.
    pub(super) fn send_or_ask(command: Command, files: Vec<PathBuf>, cx: &mut UiContext) {
        if files.is_empty() {
            cx.send(command)
        } else {
            cx.state.dialog = Some(Dialog::Replace(Self { files, command }))
        }
    }

    pub(super) fn title(&self) -> &'static str {
        if self.files.len() > 1 { "Replace these files?" } else { "Replace this file?" }
    }

    pub(super) fn show(&self, ui: &mut Ui, cx: &mut UiContext) {
        let is_session = self.command.saved_session().is_some();
        let first = file_name(&self.files[0]);
        ui.label(match self.files[1..].last() {
            Some(last) => format!("{} pictures exist already, from {first} to {}.", self.files.len(), file_name(last)),
            None if is_session => {
                format!("{first} holds other work than this window last opened or saved. Another window may have written it.")
            }
            None => format!("{first} exists already."),
        });
        let decision = decide(
            ui,
            ButtonText { label: "Change the name", tip: "Keep what is there, and write elsewhere" },
            ButtonText { label: "Write nothing", tip: "Keep what is there (Escape)" },
            ButtonText { label: "Replace", tip: "Lose what is there" },
        );
        match decision {
            Some(Decision::Safe) => {
                cx.state.dialog = Some(match self.command {
                    Command::Export(_) | Command::SaveSelection { .. } => Dialog::Export(ExportDialog::resume(cx)),
                    Command::SaveInteractions { name: Some(ref name), .. } => {
                        Dialog::Save(SaveDialog::interactions(cx.app, name))
                    }
                    _ if is_session => Dialog::Save(SaveDialog::session(cx.app)),
                    _ => Dialog::Save(SaveDialog::plots(cx.app)),
                });
            }
            Some(Decision::Destructive) => cx.send(self.command.clone()),
            Some(Decision::Stay) | None => {}
        }
    }
}

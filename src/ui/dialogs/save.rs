//! Choosing a file to write, and the dialog that saves a session or the plots.

use std::env;
use std::path::{Path, PathBuf};

use egui::{TextEdit, Ui};

use super::native::NativeFileDialog;
use super::replace::ReplaceDialog;
use crate::app::App;
use crate::model::file_name;
use crate::scene::FrameIndex;
use crate::session::{Command, PACKED_EXTENSION, Shots, expand_home, is_session};
use crate::ui::UiContext;
use crate::ui::widgets::{is_submitted, primary_button, right_to_left, row, small, text_field, toggle_switch};

/// What is said of each kind of session, and its extension.
const PLAIN_SESSION: (&str, &str) =
    ("A session refers to its data by relative paths, so move the folder as a whole.", "lozenge");
const PACKED_SESSION: (&str, &str) =
    ("One file holds the session with its structures, trajectories and maps.", PACKED_EXTENSION);

/// A file that has been chosen to be written.
pub(super) struct Destination {
    pub path: PathBuf,
    /// Whether the desktop's dialog has given this very path, and so has asked before replacing it.
    pub may_replace: bool,
}

/// A typed path, which the desktop's dialog can fill in.
pub(super) struct SavePathField {
    typed: String,
    native: NativeFileDialog,
    wants_focus: bool,
}

impl SavePathField {
    /// Beside the session, or else in the current folder and named after what is open.
    pub fn new(app: &App, extension: &str) -> Self {
        let document = app.document();
        let name =
            document.files.iter().map(|file| &*file.name).chain(document.maps.iter().map(|map| &*map.name)).next();
        let default_path = || env::current_dir().unwrap_or_default().join(name.unwrap_or("scene"));
        let path = app.session().path().map_or_else(default_path, Into::into).with_extension(extension);
        Self { typed: path.display().to_string(), native: NativeFileDialog::default(), wants_focus: true }
    }

    pub fn set_extension(&mut self, extension: &str) {
        self.typed = PathBuf::from(self.typed.trim()).with_extension(extension).display().to_string();
    }

    /// The field, and the dialog's buttons. Gives the path once it is confirmed, with `extension` at its end.
    pub fn show(&mut self, ui: &mut Ui, verb: &str, extension: &'static str) -> Option<Destination> {
        let typed =
            row(ui, "File", |ui| text_field(ui, TextEdit::singleline(&mut self.typed), "File", "The file to write"));
        if std::mem::take(&mut self.wants_focus) {
            typed.request_focus();
        }
        let mut path = expand_home(self.typed.trim());
        if path.extension().is_none_or(|own| !own.eq_ignore_ascii_case(extension)) {
            // Either the switch or the typed name may ask for the data.
            let is_either_session = is_session(&path) && is_session(&path.with_extension(extension));
            if is_either_session {
                path.set_extension(PACKED_EXTENSION)
            } else {
                path.add_extension(extension)
            };
        }
        ui.add_space(8.0);
        let confirmed = ui.horizontal(|ui| {
            let folder = path.parent().unwrap_or(&path).to_owned();
            let name = file_name(&path);
            let ask = move || {
                let dialog =
                    rfd::FileDialog::new().set_title("Save from Lozenge").set_directory(folder).set_file_name(name);
                Some(vec![dialog.add_filter(extension, &[extension]).save_file()?])
            };
            let browsed = self.native.show(ui, ask).pop().map(|chosen| {
                let path = chosen.with_extension(extension);
                Destination { may_replace: path == chosen, path }
            });
            right_to_left(ui, |ui| {
                ui.add_enabled_ui(!self.typed.trim().is_empty(), |ui| {
                    let clicked = primary_button(ui, verb, "Write the file (Enter)").clicked();
                    let is_chosen = clicked || is_submitted(&typed) && ui.is_enabled();
                    browsed.or(is_chosen.then_some(Destination { path, may_replace: false }))
                })
            })
        });
        confirmed.inner.inner
    }
}

pub struct SaveDialog {
    pub(super) title: &'static str,
    about: &'static str,
    extension: &'static str,
    destination: SavePathField,
    /// The measurement whose interactions are saved, and whether in all frames.
    interactions: Option<(String, bool)>,
    /// Whether the window closes afterwards.
    closes_window: bool,
}

impl SaveDialog {
    pub fn session(app: &App) -> Self {
        let is_packed = app.session().path().and_then(Path::extension).is_some_and(|own| own == PACKED_EXTENSION);
        let (about, extension) = if is_packed { PACKED_SESSION } else { PLAIN_SESSION };
        Self::new(app, "Save the session", about, extension)
    }

    pub fn plots(app: &App) -> Self {
        Self::new(app, "Export the plots", "One row for each frame, and one column for each plot.", "csv")
    }

    pub fn interactions(app: &App, measurement: &str) -> Self {
        let plain =
            Self::new(app, "Export the interactions", "One row for each, with its kind, length and atoms.", "csv");
        Self { interactions: Some((measurement.into(), false)), ..plain }
    }

    fn new(app: &App, title: &'static str, about: &'static str, extension: &'static str) -> Self {
        Self {
            title,
            about,
            extension,
            destination: SavePathField::new(app, extension),
            interactions: None,
            closes_window: false,
        }
    }

    pub(super) fn then_close_window(self) -> Self {
        Self { closes_window: true, ..self }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, cx: &mut UiContext) {
        ui.label(small(self.about));
        ui.add_space(4.0);
        if self.extension != "csv" {
            let tip = "Put the structures and maps into the file, to send it to someone";
            let is_packed = self.extension == PACKED_EXTENSION;
            if let Some(packs) = row(ui, "", |ui| toggle_switch(ui, is_packed, "Include the data", tip)) {
                (self.about, self.extension) = if packs { PACKED_SESSION } else { PLAIN_SESSION };
                self.destination.set_extension(self.extension);
            }
        }
        if let Some((_, of_all)) = self.interactions.as_mut().filter(|_| cx.app.player().frames > 1) {
            *of_all = toggle_switch(ui, *of_all, "All frames", "List those of every frame or pose").unwrap_or(*of_all);
        }
        if let Some(Destination { path, may_replace }) = self.destination.show(ui, "Save file", self.extension) {
            // Whether a session's file holds other work is found out as it is saved.
            let is_in_the_way = !may_replace && !is_session(&path) && path.exists();
            let existing = is_in_the_way.then(|| path.clone()).into_iter().collect();
            let command = match self.interactions.clone() {
                Some((name, of_all)) => {
                    let all = Shots::Frames { first: 0, last: FrameIndex::Last, step: 1 };
                    Command::SaveInteractions {
                        path,
                        name: Some(name),
                        frames: if of_all { all } else { Shots::Still },
                    }
                }
                None if may_replace => Command::SaveOver(path),
                None => Command::Save(path),
            };
            ReplaceDialog::send_or_ask(command, existing, cx);
            cx.state.close_when_done = self.closes_window;
            ui.close();
        }
    }
}

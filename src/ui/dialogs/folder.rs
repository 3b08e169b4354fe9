//! A list of a folder's files, for desktops that have no file dialog, as is usual over VNC.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use egui::{Frame, ScrollArea, Ui};

use crate::app::{Job, POLL};
use crate::formats::Format;
use crate::model::file_name;
use crate::session::{is_pymol_script, is_session};
use crate::ui::theme::{CORNER_RADIUS, ROW_HEIGHT, palette};
use crate::ui::widgets::{Icon, icon_button, list_item, small, truncated_label};

/// Ordered as it is listed: folders first, then by name, with a number counting by its value.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FolderEntry {
    is_file: bool,
    order: Vec<(usize, String)>,
    path: PathBuf,
}

pub(super) struct FolderList {
    pub path: PathBuf,
    /// The files that are ticked.
    pub chosen: Vec<PathBuf>,
    entries: io::Result<Vec<FolderEntry>>,
    /// A folder on a network can take long to list.
    listing: Option<Job<io::Result<Vec<FolderEntry>>>>,
    /// The row that was clicked last.
    anchor: Option<usize>,
}

impl FolderList {
    pub fn new(path: PathBuf) -> Self {
        let listed = path.clone();
        let listing = Some(Job::spawn(move |_| Ok(list(&listed))));
        Self { path, chosen: Vec::new(), entries: Ok(Vec::new()), listing, anchor: None }
    }

    /// Says whether a file has been double clicked.
    pub fn show(&mut self, ui: &mut Ui, height: f32) -> bool {
        if let Some(Ok(entries)) = Job::collect(&mut self.listing, Duration::ZERO) {
            self.entries = entries;
        }
        let mut destination = None;
        ui.horizontal(|ui| {
            if icon_button(ui, Icon::ArrowUp, false, "Up", "Go to the folder above").clicked() {
                destination = self.path.parent().map(Path::to_owned);
            }
            truncated_label(ui, small(self.path.display().to_string()));
        });
        let mut confirmed = false;
        Frame::NONE.fill(palette(ui).well).corner_radius(CORNER_RADIUS).inner_margin(4).show(ui, |ui| {
            ui.set_min_size(egui::vec2(ui.available_width(), height));
            ui.spacing_mut().item_spacing.y = 0.0;
            let entries = match &self.entries {
                _ if self.listing.is_some() => return ui.request_repaint_after(POLL),
                Ok(entries) if entries.is_empty() => return truncated_label(ui, small("  This folder is empty")),
                Ok(entries) => entries,
                Err(error) => return truncated_label(ui, small(format!("  This folder cannot be read: {error}"))),
            };
            let list = ScrollArea::vertical().id_salt(&self.path).max_height(height).auto_shrink(false);
            list.show_rows(ui, ROW_HEIGHT, entries.len(), |ui, rows| {
                for row in rows {
                    let FolderEntry { is_file, path, .. } = &entries[row];
                    let name = file_name(path);
                    let ticked = self.chosen.contains(path);
                    let (icon, tip) = match (is_file, ticked) {
                        (false, _) => (Icon::Folder, "Go to this folder"),
                        (true, true) => (Icon::SquareCheck, "Click to leave it out"),
                        (true, false) => (Icon::Square, "Click to tick it, or Shift+click to tick a range"),
                    };
                    let is_numbered = name.ends_with(|letter: char| letter.is_ascii_digit());
                    let description = describe_file(path).filter(|_| *is_file);
                    let known = !is_file || is_numbered || description.is_some();
                    let tip = description.map_or(tip.into(), |description| format!("{description}\n{tip}"));
                    let response = list_item(ui, icon, &name, ticked, known, &tip);
                    // The second click on a folder falls on a row of that folder's own list.
                    if !response.clicked() || response.double_clicked() && self.anchor.is_none() {
                    } else if !is_file {
                        destination = Some(path.clone());
                    } else if ui.input(|input| input.modifiers.shift) {
                        let anchor = self.anchor.unwrap_or(0);
                        let range = entries[row.min(anchor)..=row.max(anchor)].iter();
                        self.chosen.extend(range.filter(|entry| entry.is_file).map(|entry| entry.path.clone()));
                        let mut seen = std::collections::HashSet::new();
                        self.chosen.retain(|path| seen.insert(path.clone()));
                    } else {
                        confirmed = response.double_clicked() && self.anchor == Some(row);
                        self.anchor = Some(row);
                        self.chosen.retain(|other| other != path);
                        self.chosen.extend((confirmed || !ticked).then(|| path.clone()));
                    }
                }
            });
        });
        if let Some(path) = destination {
            *self = Self { chosen: std::mem::take(&mut self.chosen), ..Self::new(path) };
        }
        confirmed
    }
}

/// What a file holds, by its name alone: reading it could stall the window.
fn describe_file(path: &Path) -> Option<&'static str> {
    let other = is_session(path).then_some("Lozenge session").or(is_pymol_script(path).then_some("PyMOL script"));
    Format::of_name(&file_name(path)).map(Format::description).or(other)
}

fn list(folder: &Path) -> io::Result<Vec<FolderEntry>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = file_name(&path).to_lowercase();
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        let order = |run: &[u8]| {
            (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, String::from_utf8_lossy(run).into())
        };
        if !name.starts_with('.') {
            entries.push(FolderEntry { is_file: !path.is_dir(), order: runs.map(order).collect(), path });
        }
    }
    entries.sort();
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_is_known_by_each_of_its_extensions() {
        for format in Format::all() {
            for extension in format.extensions() {
                assert_eq!(describe_file(Path::new(&format!("a.{extension}.gz"))), Some(format.description()));
            }
        }
        assert_eq!(describe_file(Path::new("a.lozenge")), Some("Lozenge session"));
        assert_eq!(describe_file(Path::new("notes.txt")), None);
    }

    #[test]
    fn folders_come_first_and_numbers_count_by_value() {
        let folder = tempfile::tempdir().unwrap();
        for file in ["run.100.dump", "run.20.dump", "B.pdb", "a.pdb", "1cbs.cif", ".hidden"] {
            fs::write(folder.path().join(file), "").unwrap();
        }
        fs::create_dir(folder.path().join("z")).unwrap();
        let names: Vec<_> = list(folder.path()).unwrap().iter().map(|entry| file_name(&entry.path)).collect();
        assert_eq!(names, ["z", "1cbs.cif", "a.pdb", "B.pdb", "run.20.dump", "run.100.dump"]);
    }
}

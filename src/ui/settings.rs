//! What the window remembers from one run to the next.

use std::path::{Path, PathBuf};
use std::{fs, io};

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};

use crate::session::{Error, write_atomically};

/// How many recent openings are kept.
pub(super) const MAX_RECENT: usize = 12;
/// The smallest window that has room for the controls, in points.
pub const LEAST_SIZE: [u32; 2] = [640, 400];
/// The largest window that is opened, in points.
const MAX_SIZE: [u32; 2] = [7680, 4320];

/// The user's settings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UserSettings {
    size: [u32; 2],
    pub(super) light: bool,
    /// Whether polymers get the sequence strip.
    pub(super) sequence: bool,
    /// The files of each recent opening, newest first.
    pub(super) recent: Vec<Vec<PathBuf>>,
}

impl Default for UserSettings {
    fn default() -> Self {
        Self { size: [1280, 720], light: false, sequence: true, recent: Vec::new() }
    }
}

impl UserSettings {
    /// The saved settings, or the defaults if there are none that can be read.
    pub fn load() -> Self {
        let saved = path().and_then(fs::read).ok();
        saved.and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default()
    }

    /// Changes the saved settings.
    pub fn change_saved(change: impl Fn(&mut Self)) -> Result<(), Error> {
        let mut saved = Self::load();
        let path = path().map_err(|cause| Error::Refused(cause.to_string()))?;
        change(&mut saved);
        path.parent().map(fs::create_dir_all).transpose().map_err(|cause| Error::file(&path, cause))?;
        write_atomically(&path, |file| Ok(serde_json::to_writer_pretty(file, &saved)?))
    }

    /// The window's size in points.
    pub fn size(&self) -> [u32; 2] {
        [0, 1].map(|axis| self.size[axis].clamp(LEAST_SIZE[axis], MAX_SIZE[axis]))
    }

    /// Sets the window's size in points.
    pub fn set_size(&mut self, size: [u32; 2]) {
        self.size = size;
    }

    /// Puts an opening at the head of the recent ones. What is no file is an ID.
    pub fn opened(&mut self, files: &[PathBuf]) {
        let absolute = |file: &Path| std::path::absolute(file).ok().filter(|file| file.exists());
        let files: Vec<_> = files.iter().map(|file| absolute(file).unwrap_or_else(|| file.clone())).collect();
        // JSON has no way to hold a name that is not Unicode.
        if !files.is_empty() && files.iter().all(|file| file.to_str().is_some()) {
            self.recent.retain(|older| *older != files);
            self.recent.insert(0, files);
            self.recent.truncate(MAX_RECENT);
        }
    }
}

fn path() -> io::Result<PathBuf> {
    Ok(etcetera::choose_base_strategy().map_err(io::Error::other)?.config_dir().join("lozenge/settings.json"))
}

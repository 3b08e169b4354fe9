//! The egui interface: it reads the [`App`] and the [`ViewportRenderer`], and answers with commands.

mod atom_menu;
mod background;
mod dialogs;
mod hierarchy;
mod keys;
mod panel;
mod settings;
mod status;
mod strips;
mod theme;
mod toolbar;
mod viewport;
mod widgets;

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use dialogs::Dialog;
use egui::{Context, Theme, Ui};
pub use settings::{LEAST_SIZE, UserSettings};
pub use theme::palette;

use crate::app::{App, BackgroundWriter, Confirmation, Message, MessageKind, ViewportRenderer};
use crate::scene::{DataSource, PickLevel};
use crate::session::{Command, ViewInput};

/// Work that ends sooner than this shows no progress.
const PROGRESS_DELAY: Duration = Duration::from_millis(250);

/// The margin around atoms that are zoomed to, in angstroms.
const ZOOM_MARGIN: f64 = 2.0;
/// Unit vectors with a larger dot product count as parallel.
const PARALLEL_COSINE: f64 = 0.9999;

/// What every part of the interface reads, and where it queues its commands.
struct UiContext<'a> {
    app: &'a App,
    renderer: &'a ViewportRenderer,
    /// The names of the files that can be aligned.
    polymer_files: &'a BTreeSet<String>,
    commands: Vec<Command>,
    state: &'a mut UiState,
}

impl UiContext<'_> {
    fn send(&mut self, command: impl Into<Command>) {
        self.commands.push(command.into());
    }

    fn send_if(&mut self, command: Option<impl Into<Command>>) {
        self.commands.extend(command.map(Into::into));
    }
}

/// The state that several parts of the interface share.
struct UiState {
    settings: UserSettings,
    writer: BackgroundWriter,
    notices: viewport::Notices,
    console: strips::Console,
    dialog: Option<Dialog>,
    /// What the app has asked, until it has its dialog.
    question: Option<Confirmation>,
    /// The data file that the user was last asked to find.
    missing_data: Option<PathBuf>,
    /// The choices of the last export, to begin the next with.
    export: Option<dialogs::ExportDialog>,
    /// Whether the window is to close once the saving or the export under way is done.
    close_when_done: bool,
    /// How much a click selects.
    pick_level: PickLevel,
    /// The measurement that clicks add to, in place of selecting.
    measure_tool: Option<viewport::MeasureTool>,
    /// What drags move, in place of the camera.
    move_tool: Option<viewport::MoveTool>,
    /// What the pointer is on.
    hovered: Option<String>,
    /// The last answer to a command, until the next command.
    answer: Option<String>,
}

impl UiState {
    /// Changes the settings here and on disk, where another window may have changed others meanwhile.
    fn remember(&mut self, change: impl Fn(&mut UserSettings) + Send + 'static) {
        change(&mut self.settings);
        self.writer.write(move || UserSettings::change_saved(change));
    }
}

/// The bars, the side panel, and what floats over the viewport.
pub struct Interface {
    state: UiState,
    hierarchy: hierarchy::HierarchyCache,
    panel: panel::SidePanel,
    sequence: strips::SequenceStrip,
    viewport: viewport::ViewportPanel,
    /// What was open when the interface last ran.
    sources: Vec<DataSource>,
}

impl Interface {
    /// Sets the context's theme.
    pub fn new(context: &Context, settings: UserSettings, writer: BackgroundWriter) -> Self {
        theme::install(context);
        context.set_theme(if settings.light { Theme::Light } else { Theme::Dark });
        let state = UiState {
            settings,
            writer,
            notices: Default::default(),
            console: Default::default(),
            dialog: None,
            question: None,
            missing_data: None,
            export: None,
            close_when_done: false,
            pick_level: PickLevel::Residue,
            measure_tool: None,
            move_tool: None,
            hovered: None,
            answer: None,
        };
        Self {
            state,
            hierarchy: Default::default(),
            panel: Default::default(),
            sequence: Default::default(),
            viewport: Default::default(),
            sources: Vec::new(),
        }
    }

    /// Lays out the whole window. The picture, and the [`palette`]'s background, are for the caller to paint beneath.
    pub fn show(&mut self, ui: &mut Ui, app: &App, renderer: &ViewportRenderer) -> Vec<Command> {
        keys::begin(ui);
        self.state.console.capture_typing(ui);
        self.track_open_files(app);
        if let Some(error) = self.state.writer.failure() {
            self.state.notices.push(MessageKind::Warning, &format!("the window's settings cannot be kept: {error}"));
        }
        let hierarchy = self.hierarchy.update(ui, app);
        let polymer_files = &self.hierarchy.polymer_files;
        let cx = &mut UiContext { app, renderer, polymer_files, commands: Vec::new(), state: &mut self.state };
        // All that one drag changes is one step of undo.
        let (pressed, released) = ui.input(|input| (input.pointer.any_pressed(), input.pointer.any_released()));
        cx.send_if(pressed.then_some(ViewInput::Hold(true)));

        self.panel.take_keys(ui, cx);
        toolbar::show(ui, cx, self.hierarchy.has_sequence, &mut self.panel);
        let status = status::reserve(ui);
        let rows = ui.available_rect_before_wrap().y_range();
        // In a narrow window, the timeline needs the width of the side panel too.
        let is_narrow = ui.content_rect().width() < theme::NARROW_WIDTH;
        if is_narrow {
            strips::timeline(ui, cx);
        }
        self.panel.show(ui, cx, hierarchy.as_ref());
        strips::console(ui, cx);
        if !is_narrow {
            strips::timeline(ui, cx);
        }
        strips::plots(ui, cx);
        if self.hierarchy.has_sequence && cx.state.settings.sequence {
            self.sequence.show(ui, cx, hierarchy.as_ref());
        }
        self.viewport.show(ui, cx, rows);
        status::show(ui, status, cx);
        dialogs::show(ui, cx);

        cx.send_if(released.then_some(ViewInput::Hold(false)));
        // The next action dismisses the messages. The console keeps them.
        let is_user_action = |command: &Command| {
            !matches!(command, Command::ViewInput(ViewInput::Hold(_) | ViewInput::Resize(_) | ViewInput::FullSize(_)))
        };
        if cx.commands.iter().any(is_user_action) && !app.is_moving() {
            cx.state.answer = None;
            cx.state.notices.clear();
        }
        std::mem::take(&mut cx.commands)
    }

    /// Adds what has been opened to the recent files, and switches to the page that suits it.
    fn track_open_files(&mut self, app: &App) {
        if app.document().sources().eq(&self.sources) {
            return;
        }
        let older: HashSet<_> = self.sources.drain(..).collect();
        self.sources.extend(app.document().sources().cloned());
        self.state.measure_tool = None;
        self.state.move_tool = None;
        self.state.export = None;
        if !self.sources.iter().any(|source| older.contains(source)) {
            self.state.console.unseen = 0;
        }
        let new = self.sources.iter().filter(|source| !older.contains(source) && !source.paths().is_empty());
        let mut openings: Vec<Vec<PathBuf>> = new.map(|source| source.paths().to_vec()).collect();
        if !openings.is_empty() {
            // Such a file belongs to its session, and may be temporary.
            openings.retain(|paths| !crate::formats::is_atoms_file(&paths[0]));
            openings.extend(app.session().path().map(|session| vec![session.into()]));
            openings.drain(..openings.len().saturating_sub(settings::MAX_RECENT));
            self.state.remember(move |settings| openings.iter().for_each(|files| settings.opened(files)));
            if older.iter().all(|source| source.paths().is_empty()) {
                self.panel.switch_to_layers();
            }
        }
    }

    /// Puts a message in the console. While that is closed, it shows over the picture or in the status line.
    pub fn tell(&mut self, message: &Message) {
        let state = &mut self.state;
        state.console.add(message);
        // After a save or an export that has failed, the window stays.
        state.close_when_done &= message.kind != MessageKind::Error;
        match message.kind {
            _ if state.console.open => {}
            MessageKind::Echo => {}
            MessageKind::Output => state.answer = message.text.lines().next().map(String::from),
            MessageKind::Warning | MessageKind::Error => state.notices.push(message.kind, &message.text),
        }
    }

    /// Puts a question to the user.
    pub fn ask(&mut self, question: Confirmation) {
        self.state.question = Some(question);
    }

    /// Keeps the window's size, in points, for the next run.
    pub fn remember_size(&mut self, size: [u32; 2]) {
        self.state.remember(move |settings| settings.set_size(size));
    }

    /// Whether anything is painted at positions in the scene.
    pub fn draws_on_picture(&self) -> bool {
        self.viewport.has_overlays
    }

    /// The picture's left, top, width and height in the window, in pixels.
    pub fn viewport(&self) -> [u32; 4] {
        self.viewport.pixels
    }
}

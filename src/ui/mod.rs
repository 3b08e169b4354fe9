//! The egui interface: it reads the [`App`] and the [`ViewportRenderer`], and answers with commands.

mod background;
mod dialogs;
mod index;
mod keys;
mod panel;
mod picture;
mod settings;
mod status;
mod strips;
mod theme;
mod toolbar;
mod widgets;

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use dialogs::Dialog;
use egui::{Context, Theme, Ui};
pub use settings::{LEAST_SIZE, Settings};
pub use theme::palette;

use crate::app::{App, BackgroundWriter, Message, MessageKind, ViewportRenderer};
use crate::scene::{DataSource, PickLevel};
use crate::session::{Command, ViewInput};

/// Work that ends sooner than this is not announced.
const PATIENCE: Duration = Duration::from_millis(250);

/// What every part of the interface reads, and where it leaves its wishes.
struct UiContext<'a> {
    app: &'a App,
    canvas: &'a ViewportRenderer,
    commands: Vec<Command>,
    state: &'a mut Shared,
}

impl UiContext<'_> {
    fn send(&mut self, command: impl Into<Command>) {
        self.commands.push(command.into());
    }

    fn send_if(&mut self, command: Option<impl Into<Command>>) {
        self.commands.extend(command.map(Into::into));
    }
}

/// The state that several parts of the interface have a hand in.
struct Shared {
    settings: Settings,
    scribe: BackgroundWriter,
    notices: picture::Notices,
    console: strips::Console,
    dialog: Option<Dialog>,
    /// The choices of the last export, to begin the next with.
    export: Option<dialogs::Export>,
    /// Whether the window is to close once the saving or the export under way is done.
    leaving: bool,
    /// How much a click selects.
    grain: PickLevel,
    /// The measurement that clicks add to, in place of selecting.
    ruler: Option<picture::Ruler>,
    /// What the pointer is on.
    hovered: Option<String>,
    /// The last answer to a command, until the next command.
    answer: Option<String>,
}

impl Shared {
    /// Changes the settings here and on disk, where another window may have changed others meanwhile.
    fn remember(&mut self, change: impl Fn(&mut Settings) + Send + 'static) {
        change(&mut self.settings);
        self.scribe.write(move || Settings::change_saved(change));
    }
}

/// The bars, the side panel, and what floats over the picture.
pub struct Interface {
    shared: Shared,
    index: index::Indexer,
    panel: panel::SidePanel,
    sequence: strips::Sequence,
    picture: picture::Viewport,
    /// What was open when the interface last ran.
    sources: Vec<DataSource>,
}

impl Interface {
    /// Sets the context's theme.
    pub fn new(context: &Context, settings: Settings, scribe: BackgroundWriter) -> Self {
        theme::install(context);
        context.set_theme(if settings.light { Theme::Light } else { Theme::Dark });
        let shared = Shared {
            settings,
            scribe,
            notices: Default::default(),
            console: Default::default(),
            dialog: None,
            export: None,
            leaving: false,
            grain: PickLevel::Residue,
            ruler: None,
            hovered: None,
            answer: None,
        };
        Self {
            shared,
            index: Default::default(),
            panel: Default::default(),
            sequence: Default::default(),
            picture: Default::default(),
            sources: Vec::new(),
        }
    }

    /// Lays out the whole window. The picture, and the [`palette`]'s background, are for the caller to paint beneath.
    pub fn show(&mut self, ui: &mut Ui, app: &App, canvas: &ViewportRenderer) -> Vec<Command> {
        keys::begin(ui);
        self.notice_files(app);
        if let Some(error) = self.shared.scribe.failure() {
            self.shared.notices.push(MessageKind::Warning, &format!("the window's settings cannot be kept: {error}"));
        }
        let index = self.index.update(ui, app);
        let link = &mut UiContext { app, canvas, commands: Vec::new(), state: &mut self.shared };
        // All that one drag changes is one step of undo.
        let (pressed, released) = ui.input(|input| (input.pointer.any_pressed(), input.pointer.any_released()));
        link.send_if(pressed.then_some(ViewInput::Hold(true)));

        toolbar::show(ui, link, self.index.has_sequence);
        let status = status::reserve(ui);
        self.panel.show(ui, link, index.as_ref());
        strips::console(ui, link);
        strips::timeline(ui, link);
        strips::plots(ui, link);
        if self.index.has_sequence && link.state.settings.sequence {
            self.sequence.show(ui, link, index.as_ref());
        }
        self.picture.show(ui, link);
        status::show(ui, status, link);
        dialogs::show(ui, link);

        link.send_if(released.then_some(ViewInput::Hold(false)));
        // Whoever goes on working has read the messages, and the console keeps them.
        let is_deed =
            |command: &Command| !matches!(command, Command::ViewInput(ViewInput::Hold(_) | ViewInput::Resize(_)));
        if link.commands.iter().any(is_deed) && !app.is_moving() {
            link.state.answer = None;
            link.state.notices.clear();
        }
        std::mem::take(&mut link.commands)
    }

    /// Adds what has been opened to the recent files, and turns to the page that suits it.
    fn notice_files(&mut self, app: &App) {
        if app.document().sources().eq(&self.sources) {
            return;
        }
        let older: HashSet<_> = self.sources.drain(..).collect();
        self.sources.extend(app.document().sources().cloned());
        self.shared.ruler = None;
        self.shared.export = None;
        if !self.sources.iter().any(|source| older.contains(source)) {
            self.shared.console.unseen = 0;
        }
        let new = self.sources.iter().filter(|source| !older.contains(source) && !source.paths().is_empty());
        let mut openings: Vec<Vec<PathBuf>> = new.map(|source| source.paths().to_vec()).collect();
        if !openings.is_empty() {
            openings.extend(app.session().path().map(|session| vec![session.into()]));
            self.shared.remember(move |settings| openings.iter().for_each(|files| settings.opened(files)));
            if older.iter().all(|source| source.paths().is_empty()) {
                self.panel.turn_to_layers();
            }
        }
    }

    /// Puts a message in the console. While that is closed, it shows over the picture or in the status line.
    pub fn tell(&mut self, message: &Message) {
        let shared = &mut self.shared;
        shared.console.add(message);
        // After a save or an export that has failed, the window stays.
        shared.leaving &= message.kind != MessageKind::Error;
        match message.kind {
            _ if shared.console.open => {}
            MessageKind::Echo => {}
            MessageKind::Output => shared.answer = message.text.lines().next().map(String::from),
            MessageKind::Warning | MessageKind::Error => shared.notices.push(message.kind, &message.text),
        }
    }

    /// Keeps the window's size, in points, for the next run.
    pub fn remember_size(&mut self, size: [u32; 2]) {
        self.shared.remember(move |settings| settings.set_size(size));
    }

    /// Whether anything is painted at places of the scene.
    pub fn draws_on_picture(&self) -> bool {
        self.picture.is_drawn_on
    }

    /// The picture's left, top, width and height in the window, in pixels.
    pub fn viewport(&self) -> [u32; 4] {
        self.picture.pixels
    }
}

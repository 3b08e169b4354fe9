//! The console: a log, and a line to type commands on, with history and completion.

use std::collections::VecDeque;
use std::ops::Range;

use egui::text::{CCursor, CCursorRange};
use egui::{Context, Event, Id, Key, Label, Modifiers, Panel, RichText, ScrollArea, TextEdit, Ui};

use crate::app::{App, Message, MessageKind};
use crate::session::{self, COMMANDS, Command};
use crate::ui::theme::{CODE, palette};
use crate::ui::widgets::{small, text_field, truncated_label};
use crate::ui::{UiContext, dialogs, keys};

const MAX_LINES: usize = 5000;
const MAX_LINE_CHARACTERS: usize = 2000;
/// A line is wrapped to no fewer characters, however narrow the window is.
const MIN_COLUMNS: usize = 20;
/// How many completions are listed.
const MAX_CANDIDATES: usize = 60;
/// In points.
const DEFAULT_HEIGHT: f32 = 190.0;
const MIN_HEIGHT: f32 = 80.0;
const LINE_GAP: f32 = 2.0;
/// The most of the free height that it may take.
const MAX_HEIGHT_FRACTION: f32 = 0.7;

#[derive(Default)]
pub struct Console {
    pub open: bool,
    /// How many warnings and errors have come since it was last open.
    pub unseen: usize,
    wants_focus: bool,
    log: VecDeque<(MessageKind, String)>,
    /// The rows that its lines are wrapped into, and how many characters fit in one.
    rows: Vec<WrappedRow>,
    columns: usize,
    /// Whether lines have come since the log was last laid out, and whether one of them must be scrolled to.
    has_new_lines: bool,
    must_show_end: bool,
    typed: String,
    /// How far back in the history the line is from, and what had been typed before.
    recalled: Option<(usize, String)>,
    /// The words that Tab could not choose between.
    candidates: Vec<String>,
}

/// Some bytes of a line of the log.
struct WrappedRow {
    line: usize,
    bytes: Range<usize>,
}

/// Cuts a line into rows of up to so many characters: after a space, unless a word is longer than that.
fn wrap(line: &str, columns: usize) -> impl Iterator<Item = Range<usize>> {
    let row_from = move |start: usize| match line[start..].char_indices().nth(columns) {
        Some((limit, _)) => start..start + line[start..start + limit].rfind(' ').map_or(limit, |space| space + 1),
        None => start..line.len(),
    };
    std::iter::successors(Some(row_from(0)), move |row| (row.end < line.len()).then(|| row_from(row.end)))
}

pub fn show(ui: &mut Ui, cx: &mut UiContext) {
    let console = &mut cx.state.console;
    if !console.open {
        return;
    }
    cx.state.notices.clear();
    let panel = Panel::bottom("console")
        .resizable(true)
        .default_size(DEFAULT_HEIGHT)
        .size_range(MIN_HEIGHT..=MAX_HEIGHT_FRACTION * ui.available_height().max(1.5 * MIN_HEIGHT));
    let typed = panel.frame(super::frame()).show(ui, |ui| {
        let input = Panel::bottom("line").frame(egui::Frame::NONE).show_separator_line(false);
        let typed = input.show(ui, |ui| console.input(ui, cx.app)).inner;
        console.log(ui);
        typed
    });
    match typed.inner {
        // By itself it does not wait its turn behind a load or an export.
        Some(line) if matches!(session::parse(&line).as_deref(), Ok([(_, Command::Quit)])) => {
            dialogs::request_close(ui, cx)
        }
        line => cx.send_if(line.map(Command::Line)),
    }
}

fn line_id() -> Id {
    Id::unique("command")
}

impl Console {
    pub fn toggle(&mut self) {
        self.open = !self.open;
        self.wants_focus = true;
        self.unseen = 0;
    }

    /// While it is open, gives it what is typed outside any field, so that a command's letters are not taken for
    /// shortcuts. A space begins no command, and so still plays and pauses.
    pub fn capture_typing(&self, context: &Context) {
        let has_begun = !self.typed.is_empty();
        let is_typing = |event: &Event| match event {
            Event::Text(text) | Event::Paste(text) => has_begun || !text.trim().is_empty(),
            Event::Key { key: Key::Enter | Key::Backspace, pressed: true, .. } => has_begun,
            _ => false,
        };
        let is_free = self.open && !keys::is_taken(context) && !context.text_edit_focused();
        if is_free && context.input(|input| input.events.iter().any(is_typing)) {
            context.memory_mut(|memory| memory.request_focus(line_id()));
        }
    }

    pub fn add(&mut self, message: &Message) {
        self.unseen += usize::from(!self.open && matches!(message.kind, MessageKind::Warning | MessageKind::Error));
        self.has_new_lines = true;
        self.must_show_end |= matches!(message.kind, MessageKind::Echo | MessageKind::Error);
        let prompt = if message.kind == MessageKind::Echo { "> " } else { "" };
        self.log
            .extend(message.text.lines().map(|line| (message.kind, format!("{prompt}{line:.*}", MAX_LINE_CHARACTERS))));
        self.log.drain(..self.log.len().saturating_sub(MAX_LINES));
    }

    fn log(&mut self, ui: &mut Ui) {
        let palette = palette(ui);
        let height = ui.fonts_mut(|fonts| fonts.row_height(&CODE));
        ui.spacing_mut().item_spacing.y = LINE_GAP;
        let width = ui.available_width() - ui.spacing().scroll.bar_width;
        let columns = ((width / ui.fonts_mut(|fonts| fonts.glyph_width(&CODE, '0'))) as usize).max(MIN_COLUMNS);
        if self.has_new_lines || columns != self.columns {
            let rows = |(line, (_, text)): (usize, &(_, String))| -> Vec<_> {
                wrap(text, columns).map(|bytes| WrappedRow { line, bytes }).collect()
            };
            self.rows = self.log.iter().enumerate().flat_map(rows).collect();
            self.columns = columns;
        }
        let mut log =
            ScrollArea::vertical().id_salt("log").auto_shrink(false).stick_to_bottom(true).min_scrolled_height(0.0);
        if std::mem::take(&mut self.must_show_end) {
            let content_height = self.rows.len() as f32 * (height + LINE_GAP);
            log = log.vertical_scroll_offset((content_height - ui.available_height()).max(0.0));
        }
        // A scroll area follows its end only in the pass after the one in which it has grown.
        if std::mem::take(&mut self.has_new_lines) {
            ui.request_repaint();
        }
        log.show_rows(ui, height, self.rows.len(), |ui, rows| {
            for WrappedRow { line, bytes } in &self.rows[rows] {
                let (kind, text) = &self.log[*line];
                let text = &text[bytes.clone()];
                let foreground = match kind {
                    MessageKind::Echo => palette.faint,
                    MessageKind::Output => palette.text,
                    MessageKind::Warning => palette.amber,
                    MessageKind::Error => palette.red,
                };
                ui.add(Label::new(RichText::new(text).monospace().color(foreground)).extend().selectable(true));
            }
        });
    }

    /// Gives a line once Enter is pressed.
    fn input(&mut self, ui: &mut Ui, app: &App) -> Option<String> {
        let id = line_id();
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        if has_focus {
            let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
            let before = self.typed.clone();
            if pressed(Key::Tab) {
                self.complete(app);
            } else if pressed(Key::ArrowUp) {
                self.recall(app.typed_lines(), 1);
            } else if pressed(Key::ArrowDown) {
                self.recall(app.typed_lines(), -1);
            }
            if let Some(mut state) = TextEdit::load_state(ui, id).filter(|_| self.typed != before) {
                state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(self.typed.chars().count()))));
                state.store(ui, id);
            }
        }
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.add_space(3.0);
        let edit = TextEdit::singleline(&mut self.typed).id(id).code_editor().hint_text("show sticks, chain A");
        let response = text_field(ui, edit, "Command", "Type a command and press Enter");
        if response.changed() {
            self.candidates = Vec::new();
            self.recalled = None;
        }
        truncated_label(ui, small(self.hint()));
        // The line may get the focus and give it up in one pass, which egui does not count as losing it.
        let entered = has_focus && ui.input(|input| input.key_pressed(Key::Enter));
        if entered || std::mem::take(&mut self.wants_focus) {
            response.request_focus();
        }
        entered.then(|| {
            self.candidates = Vec::new();
            self.recalled = None;
            std::mem::take(&mut self.typed)
        })
    }

    /// The words to choose from, or else the usage of the command that is being typed.
    fn hint(&self) -> String {
        let name = self.typed.rsplit(';').next().and_then(|statement| statement.split_whitespace().next());
        match COMMANDS.iter().find(|spec| Some(spec.name) == name) {
            _ if !self.candidates.is_empty() => {
                self.candidates[..self.candidates.len().min(MAX_CANDIDATES)].join("   ")
            }
            Some(spec) => format!("{}   ·   {}", spec.usage(), spec.about),
            None => "Tab completes  ·  Up recalls  ·  help lists the commands".into(),
        }
    }

    fn complete(&mut self, app: &App) {
        let completion = app.session().complete(&self.typed);
        let Some((first, last)) = completion.words.first().zip(completion.words.last()) else { return };
        // The words are sorted, so what the first and the last share, all do.
        let prefix = first.chars().zip(last.chars()).take_while(|(a, b)| a == b).map(|(letter, _)| letter);
        self.typed.truncate(completion.start);
        self.typed.extend(prefix);
        if first != last {
            self.candidates = completion.words;
        } else if completion.start == 0 {
            self.typed.push(' ');
        }
    }

    fn recall(&mut self, history: &[String], further: isize) {
        let (back, draft) = self.recalled.take().unwrap_or((0, self.typed.clone()));
        let back = back.saturating_add_signed(further).min(history.len());
        self.typed = history.get(history.len() - back).unwrap_or(&draft).clone();
        self.recalled = Some((back, draft));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn lines_wrap_after_spaces_and_within_long_words() {
        let rows = |line: &'static str| super::wrap(line, 6).map(|bytes| &line[bytes]).collect::<Vec<_>>();
        assert_eq!(rows("2.16 Å to ångströms"), ["2.16 ", "Å to ", "ångstr", "öms"]);
        assert_eq!((rows(""), rows("sticks")), (vec![""], vec!["sticks"]));
    }
}

//! The notifications at the bottom of the viewport: progress, errors, warnings, and crash recovery.

use egui::{Align, Align2, Label, Layout, Margin, ProgressBar, Rect, ScrollArea, Ui, vec2};

use crate::app::{Activity, Message, MessageKind};
use crate::session::{Command, ViewInput};
use crate::ui::theme::{ROW_HEIGHT, card, palette};
use crate::ui::widgets::{
    Icon, button, icon_button, paint_icon, primary_button, right_to_left, small, strong, truncated_label,
};
use crate::ui::{PROGRESS_DELAY, UiContext, keys};

const WIDTH: f32 = 380.0;
/// How many messages are kept.
const MAX_NOTICES: usize = 50;

/// Errors and warnings, newest first.
#[derive(Default)]
pub struct Notices {
    messages: Vec<Message>,
}

impl Notices {
    /// A new error takes the place of the last.
    pub fn push(&mut self, kind: MessageKind, text: &str) {
        self.messages.retain(|older| older.text != text && [older.kind, kind] != [MessageKind::Error; 2]);
        self.messages.insert(0, Message { kind, text: text.into() });
        self.messages.truncate(MAX_NOTICES);
    }

    pub fn clear(&mut self) {
        self.messages.clear();
    }
}

pub(super) fn show(ui: &mut Ui, area: Rect, cx: &mut UiContext) {
    let activity = cx.app.activity();
    let notices = &mut cx.state.notices;
    let lost = cx.app.lost_work();
    let mut recover = None;
    let mut cancelled = false;
    if (activity.is_some() || !notices.messages.is_empty()) && keys::CANCEL.pressed(ui) {
        if activity.is_some() { cancelled = true } else { notices.clear() }
    }
    let activity = activity.filter(|activity| activity.elapsed > PROGRESS_DELAY);
    if activity.is_some() || !notices.messages.is_empty() || lost.is_some() {
        super::overlay(ui, area, "notices", Align2::RIGHT_BOTTOM, vec2(-12.0, -12.0), |ui| {
            card(ui, Margin::symmetric(12, 10)).show(ui, |ui| {
                ui.set_width(WIDTH.min(area.width() - 60.0).max(120.0));
                ui.spacing_mut().item_spacing.y = 8.0;
                let height = area.height() / 3.0;
                if !notices.messages.is_empty() {
                    ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                        notices.messages.retain(|notice| !message(ui, notice.kind, &notice.text));
                    });
                }
                recover = lost.and_then(|title| recovery_prompt(ui, title));
                cancelled |= activity.is_some_and(|activity| progress(ui, activity));
            });
        });
    }
    cx.state.close_when_done &= !cancelled;
    cx.send_if(cancelled.then_some(ViewInput::Cancel));
    cx.send_if(recover);
}

/// Asks what is to become of lost work.
fn recovery_prompt(ui: &mut Ui, title: &str) -> Option<Command> {
    ui.label(format!("A window was closed with unsaved work on {title}."));
    right_to_left(ui, |ui| {
        let recover = primary_button(ui, "Recover", "Open that work in place of what is open").clicked();
        let discard = button(ui, "Discard it", "Delete that work for good").clicked();
        recover.then_some(Command::Recover).or(discard.then_some(Command::DiscardLost))
    })
}

/// Says whether the user has dismissed it.
fn message(ui: &mut Ui, kind: MessageKind, text: &str) -> bool {
    let palette = palette(ui);
    let (icon, colour) = if kind == MessageKind::Error {
        (Icon::CircleAlert, palette.red)
    } else {
        (Icon::TriangleAlert, palette.amber)
    };
    // Further lines point at a spot in what was typed.
    let (text, spot) = text.split_once('\n').unwrap_or((text, ""));
    let row = ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
        let dismissed = icon_button(ui, Icon::X, false, "Dismiss", "Dismiss this message (Escape)").clicked();
        ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
            let (_, rect) = ui.allocate_space(vec2(ROW_HEIGHT, ROW_HEIGHT));
            paint_icon(ui, rect.center(), icon, 16.0, colour);
            ui.vertical(|ui| {
                ui.add_space(3.0);
                ui.add(Label::new(text).wrap().selectable(true));
                if !spot.is_empty() {
                    ui.add(Label::new(egui::RichText::new(spot).monospace()).wrap());
                }
            });
        });
        dismissed
    });
    row.inner
}

/// Says whether the user has cancelled it.
fn progress(ui: &mut Ui, activity: Activity) -> bool {
    let row = ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
        let cancelled = button(ui, "Cancel", "Stop, and keep what is shown (Escape)").clicked();
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            truncated_label(ui, strong(ui, &activity.title));
            ui.label(small(activity.stage));
        });
        cancelled
    });
    // Whole percents, so that the window is not repainted for a change that nobody could see.
    let bar = ProgressBar::new((activity.fraction * 100.0).floor() / 100.0);
    ui.add(bar.desired_height(4.0).fill(palette(ui).accent));
    row.inner
}

//! What floats over the foot of the picture: progress, errors, warnings, and the offer of lost work.

use egui::{Align, Align2, Area, Id, Label, Layout, Margin, ProgressBar, Rect, ScrollArea, Ui, vec2};

use crate::app::{Activity, MessageKind};
use crate::session::{Command, ViewInput};
use crate::ui::theme::{ROW, card, palette};
use crate::ui::widgets::{Icon, button, from_right, line, paint_icon, primary, small, strong, tool};
use crate::ui::{PATIENCE, UiContext, keys};

const WIDTH: f32 = 380.0;
/// How many messages are kept.
const MOST: usize = 50;

/// Errors and warnings, newest first.
#[derive(Default)]
pub struct Notices(Vec<(MessageKind, String)>);

impl Notices {
    /// A new error takes the place of the last.
    pub fn push(&mut self, tone: MessageKind, text: &str) {
        self.0.retain(|older| older.1 != text && [older.0, tone] != [MessageKind::Error; 2]);
        self.0.insert(0, (tone, text.into()));
        self.0.truncate(MOST);
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

pub(super) fn show(ui: &mut Ui, area: Rect, link: &mut UiContext) {
    let (activity, notices) = (link.app.activity(), &mut link.state.notices);
    let (lost, mut recover, mut cancelled) = (link.app.lost_work(), None, false);
    if (activity.is_some() || !notices.0.is_empty()) && keys::CANCEL.pressed(ui) {
        if activity.is_some() { cancelled = true } else { notices.clear() }
    }
    let activity = activity.filter(|activity| activity.elapsed > PATIENCE);
    if activity.is_some() || !notices.0.is_empty() || lost.is_some() {
        let foot = Area::new(Id::unique("notices")).constrain_to(area).anchor(Align2::RIGHT_BOTTOM, vec2(-12.0, -12.0));
        foot.show(ui, |ui| {
            card(ui, Margin::symmetric(12, 10)).show(ui, |ui| {
                ui.set_width(WIDTH.min(area.width() - 60.0).max(120.0));
                ui.spacing_mut().item_spacing.y = 8.0;
                let height = area.height() / 3.0;
                if !notices.0.is_empty() {
                    ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                        notices.0.retain(|(tone, text)| !message(ui, *tone, text));
                    });
                }
                recover = lost.and_then(|title| offer(ui, title));
                cancelled |= activity.is_some_and(|activity| progress(ui, activity));
            });
        });
    }
    link.state.leaving &= !cancelled;
    link.send_if(cancelled.then_some(ViewInput::Cancel));
    link.send_if(recover);
}

/// Asks what is to become of lost work.
fn offer(ui: &mut Ui, title: &str) -> Option<Command> {
    ui.label(format!("A window was closed by force with unsaved work on {title}."));
    from_right(ui, |ui| {
        let recover = primary(ui, "Recover", "Open that work in place of what is open").clicked();
        let discard = button(ui, "Discard it", "Delete that work for good").clicked();
        recover.then_some(Command::Recover).or(discard.then_some(Command::DiscardLost))
    })
}

/// Says whether the user has dismissed it.
fn message(ui: &mut Ui, tone: MessageKind, text: &str) -> bool {
    let palette = palette(ui);
    let (icon, colour) = if tone == MessageKind::Error {
        (Icon::CircleAlert, palette.red)
    } else {
        (Icon::TriangleAlert, palette.amber)
    };
    // Further lines point at a spot in what was typed.
    let (text, spot) = text.split_once('\n').unwrap_or((text, ""));
    let row = ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
        let dismissed = tool(ui, Icon::X, false, "Dismiss", "Dismiss this message (Escape)").clicked();
        ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
            let (_, rect) = ui.allocate_space(vec2(ROW, ROW));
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
            line(ui, strong(ui, &activity.title));
            ui.label(small(activity.stage));
        });
        cancelled
    });
    // Whole percents, so that the window is not repainted for a change that nobody could see.
    let bar = ProgressBar::new((activity.fraction * 100.0).floor() / 100.0);
    ui.add(bar.desired_height(4.0).fill(palette(ui).accent));
    row.inner
}

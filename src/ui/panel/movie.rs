//! The part of the panel that lists the steps of the movie.

use egui::{DragValue, Ui};

use crate::scene::{CameraMotion, Edit, MAX_STEP_DEGREES, MAX_STEP_SECONDS, MovieChange, MovieStep};
use crate::session::{Command, Playback};
use crate::ui::UiContext;
use crate::ui::dialogs::{Dialog, ExportDialog, ExportKind};
use crate::ui::widgets::{
    Icon, button, format_significant, icon_button, left_to_right, menu, menu_item, number_field, right_to_left,
    section, small, toggle_switch, truncated_label,
};

/// The width of a step's length and of its angle, in points.
const FIELD_WIDTH: f32 = 44.0;

pub(super) fn show(ui: &mut Ui, cx: &mut UiContext) {
    let document = cx.app.document();
    let seconds = document.movie_seconds();
    let title = if seconds > 0.0 { format!("Movie, {} s", format_significant(seconds)) } else { "Movie".into() };
    section(ui, &title, |ui| {
        let motion = menu(&button(ui, "Add", "Add a step at the end of the movie"), |ui| motions(ui, cx));
        cx.send_if(motion.map(|motion| Edit::Movie(MovieChange::Add { motion, seconds: None })));
        if seconds > 0.0 {
            if button(ui, "Video…", "Export the movie").clicked() {
                cx.state.dialog = Some(Dialog::Export(ExportDialog::resume(cx).of_kind(ExportKind::Movie)));
            }
            let is_shown = cx.app.movie().is_some();
            let play =
                icon_button(ui, Icon::Play, is_shown, "Play the movie", "Play the movie in the window, or end it");
            cx.send_if(play.clicked().then_some(if is_shown { Playback::Play(false) } else { Playback::PlayMovie }));
        }
    });
    if document.movie.is_empty() {
        ui.label(small("Add turns, flights from scene to scene, and rocking."));
    }
    for (index, step) in document.movie.iter().enumerate() {
        let change = ui.push_id(("step", index), |ui| right_to_left(ui, |ui| step_row(ui, index, step))).inner;
        cx.send_if(change.map(Edit::Movie));
    }
    let rock =
        toggle_switch(ui, cx.app.session().settings().rock, "Rock the view", "Swing the window's view to and fro");
    cx.send_if(rock.map(|on| Command::set("rock", on)));
}

/// The lines of a menu of what a step can do. Gives the one that is chosen.
fn motions(ui: &mut Ui, cx: &UiContext) -> Option<CameraMotion> {
    let document = cx.app.document();
    let verb = if document.movie.is_empty() { "Start at" } else { "Fly to" };
    let mut chosen = None;
    let mut offer = |label: &str, tip, motion| {
        if menu_item(ui, false, label, tip) {
            chosen = Some(motion);
        }
    };
    for name in document.scenes.iter().map(|scene| &scene.name) {
        offer(&format!("{verb} {name}"), "Go to this scene", CameraMotion::Fly(name.clone()));
    }
    offer("Turn", "Turn about the vertical", CameraMotion::TURN);
    offer("Rock", "Swing to and fro", CameraMotion::ROCK);
    offer("Hold", "Stay still", CameraMotion::Hold);
    chosen
}

/// From right to left.
fn step_row(ui: &mut Ui, index: usize, step: &MovieStep) -> Option<MovieChange> {
    ui.spacing_mut().item_spacing.x = 2.0;
    let remove = icon_button(ui, Icon::Trash2, false, &format!("Remove step {index}"), "Remove this step").clicked();
    let earlier =
        |ui: &mut Ui| icon_button(ui, Icon::ArrowUp, false, &format!("Move step {index} up"), "Do this step earlier");
    let is_moved = ui.add_enabled_ui(index > 0, earlier).inner.clicked();
    let mut field = |mut value: f32, range, suffix, speed, what: &str, tip| {
        let field = DragValue::new(&mut value).range(range).speed(speed).max_decimals(1).suffix(suffix);
        let field = field.custom_formatter(|value, _| format_significant(value));
        number_field(ui, FIELD_WIDTH, field, &format!("{what} of step {index}"), tip).then_some(value)
    };
    let seconds = field(step.seconds, 0.0..=MAX_STEP_SECONDS, " s", 0.1, "Length", "How long it takes");
    let angles = -MAX_STEP_DEGREES..=MAX_STEP_DEGREES;
    let degrees =
        step.motion.degrees().and_then(|degrees| field(degrees, angles, "°", 1.0, "Angle", "How far it goes"));
    let title = match &step.motion {
        CameraMotion::Fly(scene) if index == 0 && step.seconds == 0.0 => format!("Start at {scene}"),
        _ => step.to_string(),
    };
    left_to_right(ui, |ui| truncated_label(ui, title));
    let set = seconds.or(degrees).map(|_| MovieChange::Set { index, seconds, degrees });
    set.or(remove.then_some(MovieChange::Remove(Some(index))))
        .or_else(|| is_moved.then(|| MovieChange::Move { index, to: index - 1 }))
}

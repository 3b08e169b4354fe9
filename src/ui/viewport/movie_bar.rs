//! The bar that pauses, scrubs and ends the movie while the picture shows it.

use egui::{Label, Ui, vec2};

use crate::app::MovieState;
use crate::session::Playback;
use crate::ui::UiContext;
use crate::ui::theme::ROW_HEIGHT;
use crate::ui::widgets::{Icon, SliderTrack, icon_button, small};

/// In points.
const TRACK_WIDTH: f32 = 150.0;
const TIME_WIDTH: f32 = 72.0;

pub(super) fn show(ui: &mut Ui, cx: &mut UiContext) {
    let Some(MovieState { seconds, playing }) = cx.app.movie() else { return };
    let length = cx.app.document().movie_seconds();
    let (icon, name, command) = match playing {
        true => (Icon::Pause, "Pause the movie", Playback::PauseMovie(seconds)),
        false => (Icon::Play, "Go on with the movie", Playback::PlayMovie),
    };
    cx.send_if(icon_button(ui, icon, false, name, name).clicked().then_some(command));
    let track = SliderTrack::new(ui, vec2(TRACK_WIDTH, ROW_HEIGHT), "Time of the movie", "Drag through the movie");
    track.paint_knob(ui, seconds / length.max(f64::EPSILON));
    cx.send_if(track.moved.map(|fraction| Playback::PauseMovie(fraction * length)));
    ui.add_sized(vec2(TIME_WIDTH, ROW_HEIGHT), Label::new(small(format!("{seconds:.1} of {length:.1} s"))).truncate());
    let end = icon_button(ui, Icon::X, false, "End the movie", "Return to the view that you had (Escape)");
    cx.send_if(end.clicked().then_some(Playback::Play(false)));
}

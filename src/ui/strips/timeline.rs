//! The player's controls.

use egui::{DragValue, Panel, Ui, vec2};

use crate::app::PlayerState;
use crate::scene::{Edit, FrameIndex};
use crate::session::{Command, Playback};
use crate::ui::theme::{NARROW_WIDTH, ROW_HEIGHT};
use crate::ui::widgets::{
    Icon, SliderTrack, format_count, format_picoseconds, icon_button, left_to_right, number_field, right_to_left, small,
};
use crate::ui::{UiContext, keys};

const MIN_FPS: f64 = 0.25;
const MAX_FPS: f64 = 240.0;
/// In points.
const HEIGHT: f32 = 36.0;
const TIME_WIDTH: f32 = 66.0;
const DIGIT_WIDTH: f32 = 7.5;

pub fn show(ui: &mut Ui, cx: &mut UiContext) {
    let player = cx.app.player();
    if player.frames < 2 && !player.settings.follow {
        return;
    }
    Panel::bottom("timeline").exact_size(HEIGHT).frame(super::frame()).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = 25.0;
        ui.spacing_mut().item_spacing.x = 2.0;
        right_to_left(ui, |ui| {
            playback_settings(ui, cx, &player);
            frame_readout(ui, cx, &player);
            left_to_right(ui, |ui| {
                transport(ui, cx, &player);
                let last = (player.frames - 1).max(1) as f64;
                let frame = cx.app.document().frame;
                let track = SliderTrack::new(
                    ui,
                    vec2(ui.available_width() - 4.0, ROW_HEIGHT),
                    "Timeline",
                    "Drag through the frames",
                );
                track.paint_knob(ui, frame as f64 / last);
                let wanted = track.moved.map(|fraction| (fraction * last).round() as usize);
                cx.send_if(wanted.filter(|&wanted| wanted != frame).map(go_to));
            });
        });
    });
}

pub(super) fn go_to(frame: usize) -> Edit {
    Edit::Frame(FrameIndex::Number(frame))
}

fn transport(ui: &mut Ui, cx: &mut UiContext, player: &PlayerState) {
    cx.send_if((keys::FIRST.icon_button(ui, Icon::SkipBack, false) > 0).then(|| go_to(0)));
    let back = keys::PREVIOUS.icon_button(ui, Icon::ChevronLeft, false) as isize;
    let toggled =
        keys::PLAY.icon_button(ui, if player.playing { Icon::Pause } else { Icon::Play }, player.playing) % 2 == 1;
    let strides = keys::NEXT.icon_button(ui, Icon::ChevronRight, false) as isize - back;
    cx.send_if((keys::LAST.icon_button(ui, Icon::SkipForward, false) > 0).then_some(Edit::Frame(FrameIndex::Last)));
    cx.send_if((toggled || strides != 0 && player.playing).then_some(Playback::Play(!player.playing)));
    cx.send_if((strides != 0).then_some(Playback::Step(strides)));
}

/// The frame's number and time, from right to left. Their room is fixed, so that the track stays still.
fn frame_readout(ui: &mut Ui, cx: &mut UiContext, player: &PlayerState) {
    let time = cx.app.scene().and_then(|scene| {
        let mut playing = scene.document.files.iter().zip(&scene.files).filter(|(file, _)| file.frame.is_none());
        playing.find_map(|(_, loaded)| loaded.structure.time)
    });
    let last = player.frames - 1;
    let mut frame = cx.app.document().frame;
    if let Some(time) = time {
        ui.add_sized(vec2(TIME_WIDTH, ROW_HEIGHT), egui::Label::new(format_picoseconds(time)).truncate())
            .on_hover_text("The simulation's time");
    }
    ui.add_space(4.0);
    ui.label(small(format!(" in 0–{}{}", format_count(last as u64), if player.counting { "…" } else { "" })));
    let width = 20.0 + DIGIT_WIDTH * last.to_string().len() as f32;
    let value = DragValue::new(&mut frame).range(0..=last);
    let changed = number_field(ui, width, value, "Frame", "The frame, counted from 0");
    cx.send_if(changed.then(|| go_to(frame)));
}

/// From right to left.
fn playback_settings(ui: &mut Ui, cx: &mut UiContext, player: &PlayerState) {
    let follow = icon_button(
        ui,
        Icon::Radio,
        player.settings.follow,
        "Follow",
        "Watch the files for new frames, and show the newest",
    );
    cx.send_if(follow.clicked().then_some(Command::set("follow", !player.settings.follow)));
    cx.send_if(
        (keys::LOOP.icon_button(ui, Icon::Repeat, player.settings.movie_loop) > 0)
            .then_some(Command::set("movie_loop", !player.settings.movie_loop)),
    );

    let old_speed = f64::from(player.settings.movie_fps);
    let old_stride = player.settings.stride as usize;
    let doublings =
        |more: keys::Shortcut, less: keys::Shortcut| 2f64.powi(more.presses(ui) as i32 - less.presses(ui) as i32);
    let faster = doublings(keys::FASTER, keys::SLOWER);
    let longer = doublings(keys::LONGER, keys::SHORTER);
    let mut speed = if faster == 1.0 { old_speed } else { (old_speed * faster).clamp(MIN_FPS, MAX_FPS) };
    let mut stride = ((old_stride as f64 * longer) as usize).clamp(1, old_stride.max(player.frames));
    let width = if ui.content_rect().width() < NARROW_WIDTH { 52.0 } else { 64.0 };
    let value = DragValue::new(&mut speed).range(MIN_FPS..=MAX_FPS).speed(0.2).max_decimals(2).suffix(" fps");
    let value = value.custom_formatter(|speed, _| crate::ui::widgets::format_significant(speed));
    number_field(ui, width, value, "Frames a second", "The most frames that are shown in a second (Up, Down)");
    let value = DragValue::new(&mut stride).range(1..=player.frames).speed(0.1).prefix("every ");
    number_field(ui, width, value, "Stride", "How many frames one step goes (Page Up, Page Down)");
    cx.send_if((speed != old_speed).then_some(Command::set("movie_fps", speed as f32)));
    cx.send_if((stride != old_stride).then_some(Command::set("stride", stride as u32)));
    ui.add_space(6.0);
}

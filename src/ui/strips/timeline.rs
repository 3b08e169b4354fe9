//! The player's controls.

use egui::{DragValue, Panel, Ui, vec2};

use crate::app::PlayerState;
use crate::scene::{Edit, FrameIndex};
use crate::session::{Command, Playback};
use crate::ui::theme::{NARROW, ROW};
use crate::ui::widgets::{Icon, Track, duration, from_left, from_right, grouped, number, small, tool};
use crate::ui::{UiContext, keys};

/// The least and the most frames a second.
const SPEEDS: [f64; 2] = [0.25, 240.0];

pub fn show(ui: &mut Ui, link: &mut UiContext) {
    let player = link.app.player();
    if player.frames < 2 && !player.settings.follow {
        return;
    }
    Panel::bottom("timeline").exact_size(36.0).frame(super::frame()).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = 25.0;
        ui.spacing_mut().item_spacing.x = 2.0;
        from_right(ui, |ui| {
            pace(ui, link, &player);
            place(ui, link, &player);
            from_left(ui, |ui| {
                transport(ui, link, &player);
                let (last, frame) = ((player.frames - 1).max(1) as f64, link.app.document().frame);
                let track =
                    Track::new(ui, vec2(ui.available_width() - 4.0, ROW), "Timeline", "Drag through the frames");
                track.paint_knob(ui, frame as f64 / last);
                let wanted = track.moved.map(|share| (share * last).round() as usize);
                link.send_if(wanted.filter(|&wanted| wanted != frame).map(go_to));
            });
        });
    });
}

pub(super) fn go_to(frame: usize) -> Edit {
    Edit::Frame(FrameIndex::Number(frame))
}

fn transport(ui: &mut Ui, link: &mut UiContext, player: &PlayerState) {
    link.send_if((keys::FIRST.tool(ui, Icon::SkipBack, false) > 0).then(|| go_to(0)));
    let back = keys::PREVIOUS.tool(ui, Icon::ChevronLeft, false) as isize;
    let toggled = keys::PLAY.tool(ui, if player.playing { Icon::Pause } else { Icon::Play }, player.playing) % 2 == 1;
    let strides = keys::NEXT.tool(ui, Icon::ChevronRight, false) as isize - back;
    link.send_if((keys::LAST.tool(ui, Icon::SkipForward, false) > 0).then_some(Edit::Frame(FrameIndex::Last)));
    link.send_if((toggled || strides != 0 && player.playing).then_some(Playback::Play(!player.playing)));
    link.send_if((strides != 0).then_some(Playback::Step(strides)));
}

/// The frame's number and time, from right to left. Their room is fixed, so that the track stays still.
fn place(ui: &mut Ui, link: &mut UiContext, player: &PlayerState) {
    let time = link.app.scene().and_then(|scene| scene.files.iter().find_map(|file| file.structure.time));
    let (last, mut frame) = (player.frames - 1, link.app.document().frame);
    if let Some(time) = time {
        ui.add_sized(vec2(66.0, ROW), egui::Label::new(duration(time)).truncate())
            .on_hover_text("The simulation's time");
    }
    ui.add_space(4.0);
    ui.label(small(format!(" in 0–{}{}", grouped(last as u64), if player.counting { "…" } else { "" })));
    let (width, value) = (20.0 + 7.5 * last.to_string().len() as f32, DragValue::new(&mut frame).range(0..=last));
    let changed = number(ui, width, value, "Frame", "The frame, counted from 0");
    link.send_if(changed.then(|| go_to(frame)));
}

/// From right to left.
fn pace(ui: &mut Ui, link: &mut UiContext, player: &PlayerState) {
    let follow =
        tool(ui, Icon::Radio, player.settings.follow, "Follow", "Watch the files for new frames, and show the newest");
    link.send_if(follow.clicked().then_some(Command::set("follow", !player.settings.follow)));
    link.send_if(
        (keys::LOOP.tool(ui, Icon::Repeat, player.settings.movie_loop) > 0)
            .then_some(Command::set("movie_loop", !player.settings.movie_loop)),
    );

    let old_speed = f64::from(player.settings.movie_fps);
    let old_stride = player.settings.stride as usize;
    let doublings =
        |more: keys::Shortcut, less: keys::Shortcut| 2f64.powi(more.presses(ui) as i32 - less.presses(ui) as i32);
    let (faster, longer) = (doublings(keys::FASTER, keys::SLOWER), doublings(keys::LONGER, keys::SHORTER));
    let mut speed = if faster == 1.0 { old_speed } else { (old_speed * faster).clamp(SPEEDS[0], SPEEDS[1]) };
    let mut stride = ((old_stride as f64 * longer) as usize).clamp(1, old_stride.max(player.frames));
    let (width, [slowest, fastest]) = (if ui.content_rect().width() < NARROW { 52.0 } else { 64.0 }, SPEEDS);
    let value = DragValue::new(&mut speed).range(slowest..=fastest).speed(0.2).max_decimals(2).suffix(" fps");
    let value = value.custom_formatter(|speed, _| crate::ui::widgets::figures(speed));
    number(ui, width, value, "Frames a second", "The most frames that are shown in a second (Up, Down)");
    let value = DragValue::new(&mut stride).range(1..=player.frames).speed(0.1).prefix("every ");
    number(ui, width, value, "Stride", "How many frames one step goes (Page Up, Page Down)");
    link.send_if((speed != old_speed).then_some(Command::set("movie_fps", speed as f32)));
    link.send_if((stride != old_stride).then_some(Command::set("stride", stride as u32)));
    ui.add_space(6.0);
}

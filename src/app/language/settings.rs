//! What `set` can set.

use super::arguments::{Arguments, Parsed, real, single, switch, whole};
use super::{first, unknown};
use crate::app::{Command, CullMode, Culling, Playback};
use crate::render::Look;
use crate::scene::{Choice, Edit, Setting};
use crate::shapes::Style;

/// Reads a value and a selection.
type Reader = fn(&str, String) -> Parsed<Command>;

/// Each setting's name and synonyms, a line about it, and how it is read.
pub(super) const SETTINGS: &[(&str, &str, Reader)] = &[
    ("opacity", "From 0 to 1, in every style, or of a map", |value, selection| {
        Ok(Edit::Opacity { style: None, selection, opacity: single(value)? }.into())
    }),
    ("transparency", "From 0 to 1, of surfaces or of a map", |value, atoms| transparency(Style::Surface, value, atoms)),
    ("cartoon_transparency", "The same for cartoons", |value, atoms| transparency(Style::Cartoon, value, atoms)),
    ("stick_transparency", "The same for sticks", |value, atoms| transparency(Style::Sticks, value, atoms)),
    ("sphere_transparency", "The same for spacefill", |value, atoms| transparency(Style::Spacefill, value, atoms)),
    ("look", "`studio` or `plain`", |value, _| stage(Setting::Studio(Look::named(value)? == Look::Studio))),
    ("orthoscopic orthographic", "On for an orthographic view", |value, _| {
        stage(Setting::Orthographic(switch(value)?))
    }),
    ("outlines ray_trace_mode", "On for outlines", |value, _| stage(Setting::Outlines(switch(value)?))),
    ("legends", "Off to leave legends out", |value, _| stage(Setting::Legends(switch(value)?))),
    ("label_size", "In pixels of a picture that is 720 high; 16 at first", |value, _| {
        stage(Setting::LabelSize(single(value)?))
    }),
    ("opaque_background ray_opaque_background", "Off to export with no background", |value, _| {
        stage(Setting::Transparent(!switch(value)?))
    }),
    ("movie_loop loop", "On to start again after the last frame", |value, _| Ok(Playback::Loop(switch(value)?).into())),
    ("movie_fps speed", "The most frames that are played in a second; 30 at first", |value, _| {
        Ok(Playback::Speed(real(value)?).into())
    }),
    ("stride", "How many frames one step goes", |value, _| Ok(Playback::Stride(whole(value)?).into())),
    (
        "follow",
        "On to watch for new frames and show the newest",
        |value, _| Ok(Playback::Follow(switch(value)?).into()),
    ),
    ("cull", "`off`, `frustum`, `full` or `auto`", |value, _| {
        Ok(Culling::Level(CullMode::named(value)?.level()).into())
    }),
    ("freeze", "On to hold the culling camera where it is", |value, _| Ok(Culling::Freeze(switch(value)?).into())),
    (
        "smooth",
        "On to allow coarser frames while the view moves",
        |value, _| Ok(Culling::Smooth(switch(value)?).into()),
    ),
    (
        "chunk_spheres",
        "On to outline the chunks that are drawn",
        |value, _| Ok(Culling::Spheres(switch(value)?).into()),
    ),
    ("lozenges", "On to outline the lozenges that are drawn", |value, _| Ok(Culling::Lozenges(switch(value)?).into())),
];

fn transparency(style: Style, value: &str, selection: String) -> Parsed<Command> {
    Ok(Edit::Opacity { style: Some(style), selection, opacity: (1.0 - real(value)?) as f32 }.into())
}

fn stage(setting: Setting) -> Parsed<Command> {
    Ok(Edit::Set(setting).into())
}

pub(super) fn set(arguments: &Arguments) -> Parsed<Command> {
    let name = arguments.text("setting").to_ascii_lowercase();
    let setting = SETTINGS.iter().find(|setting| setting.0.split(' ').any(|known| known == name));
    let (.., read) =
        setting.ok_or_else(|| unknown("setting", &name, SETTINGS.iter().map(|setting| first(setting.0))))?;
    read(&arguments.text("value"), arguments.selection())
}

//! Colours, type and spacing, in a dark and a light theme.

use std::sync::Arc;

use egui::epaint::text::{FallbackRequest, FontInsert, FontPriority, FontTweak, InsertFontFamily};
use egui::{
    Color32, Context, CornerRadius, FontData, FontFamily, FontId, Frame, Margin, Shadow, Stroke, Style, TextStyle,
    Theme, vec2,
};

use crate::session::fallback_font;

/// The height of a control, in points.
pub(super) const ROW_HEIGHT: f32 = 22.0;
/// A window under this width, in points, does without some labels.
pub(super) const NARROW_WIDTH: f32 = 1000.0;
/// The corner radius of controls, in points.
pub(super) const CORNER_RADIUS: u8 = 5;
pub(super) const TITLE: FontId = FontId::proportional(16.0);
pub(super) const BODY: FontId = FontId::proportional(13.0);
pub(super) const SMALL: FontId = FontId::proportional(11.5);
pub(super) const CODE: FontId = FontId::monospace(12.0);

/// A theme's colours.
pub struct ThemeColours {
    /// The background of the bars and the side panel.
    pub panel: Color32,
    /// The inset background of fields, plots and tracks.
    pub(super) well: Color32,
    pub(super) control: Color32,
    pub(super) hover: Color32,
    /// The chosen one of a row of segments.
    pub(super) raised: Color32,
    pub(super) separator: Color32,
    pub(super) strong: Color32,
    pub(super) text: Color32,
    pub(super) faint: Color32,
    /// What is on, and what is drawn.
    pub(super) accent: Color32,
    /// The background of what is selected.
    pub(super) selected: Color32,
    pub(super) occluded: Color32,
    pub(super) outside: Color32,
    pub(super) amber: Color32,
    pub(super) red: Color32,
}

const fn hex(rgb: u32) -> Color32 {
    let [_, red, green, blue] = rgb.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

pub(super) const DARK: ThemeColours = ThemeColours {
    panel: hex(0x171b23),
    well: hex(0x0f1218),
    control: hex(0x2b323f),
    hover: hex(0x394253),
    raised: hex(0x333b4a),
    separator: hex(0x282e3a),
    strong: hex(0xf6f8fc),
    text: hex(0xd6dce6),
    faint: hex(0x96a0b1),
    accent: hex(0x48d1ba),
    selected: hex(0x1f4546),
    occluded: hex(0x9688f0),
    outside: hex(0x626e84),
    amber: hex(0xf5ba54),
    red: hex(0xf87870),
};

const LIGHT: ThemeColours = ThemeColours {
    panel: hex(0xf7f8fa),
    well: hex(0xe8ebf0),
    control: hex(0xe0e4eb),
    hover: hex(0xcfd5df),
    raised: hex(0xffffff),
    separator: hex(0xdadee5),
    strong: hex(0x05080d),
    text: hex(0x141a24),
    faint: hex(0x4a5465),
    accent: hex(0x087f70),
    selected: hex(0xc9eae4),
    occluded: hex(0x6350d4),
    outside: hex(0x98a2b3),
    amber: hex(0xa86200),
    red: hex(0xc22f28),
};

/// The colours of the theme that is in use.
pub fn palette(context: &Context) -> &'static ThemeColours {
    if context.theme() == Theme::Dark { &DARK } else { &LIGHT }
}

pub(super) fn install(context: &Context) {
    let family = InsertFontFamily { family: FontFamily::Proportional, priority: FontPriority::Lowest };
    let lowered = FontTweak { y_offset_factor: 0.11, ..Default::default() };
    let icons = FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES).tweak(lowered);
    context.add_font(FontInsert::new("icons", icons, vec![family]));
    context.add_font_provider(Arc::new(|request: &FallbackRequest<'_>| {
        let font = fallback_font(request.cluster.chars().next()?)?;
        Some(FontInsert::new(font.name, FontData::from_blob(Arc::new(font.bytes), font.index), Vec::new()))
    }));
    context.style_mut_of(Theme::Dark, |style| apply_palette(style, &DARK));
    context.style_mut_of(Theme::Light, |style| apply_palette(style, &LIGHT));
}

fn apply_palette(style: &mut Style, palette: &ThemeColours) {
    style.text_styles.extend([
        (TextStyle::Body, BODY),
        (TextStyle::Button, BODY),
        (TextStyle::Small, SMALL),
        (TextStyle::Heading, TITLE),
        (TextStyle::Monospace, CODE),
    ]);
    style.spacing.item_spacing = vec2(6.0, 5.0);
    style.spacing.button_padding = vec2(9.0, 3.0);
    style.spacing.interact_size = vec2(ROW_HEIGHT, ROW_HEIGHT);
    style.spacing.tooltip_width = 300.0;
    style.spacing.slider_rail_height = 4.0;
    style.always_scroll_the_only_direction = true;
    style.interaction.selectable_labels = false;
    // Each frame of an animation would cost a software driver a whole window.
    style.animation_time = 0.0;
    style.scroll_animation = egui::style::ScrollAnimation::none();
    style.spacing.scroll.kinetic.rubber_band = false;

    let visuals = &mut style.visuals;
    visuals.panel_fill = palette.panel;
    visuals.window_fill = palette.panel;
    visuals.extreme_bg_color = palette.well;
    visuals.window_stroke = Stroke::new(1.0, palette.hover);
    visuals.popup_shadow = Shadow::NONE;
    visuals.weak_text_color = Some(palette.faint);
    visuals.selection.bg_fill = palette.selected;
    visuals.selection.stroke = Stroke::new(1.0, palette.accent);
    // A blinking cursor would keep an idle window drawing.
    visuals.text_cursor.blink = false;
    visuals.text_cursor.stroke.color = palette.accent;
    let widgets = &mut visuals.widgets;
    for (widget, fill, text) in [
        (&mut widgets.noninteractive, palette.panel, palette.text),
        (&mut widgets.inactive, palette.control, palette.text),
        (&mut widgets.hovered, palette.hover, palette.strong),
        (&mut widgets.active, palette.hover, palette.strong),
        (&mut widgets.open, palette.hover, palette.strong),
    ] {
        widget.bg_fill = fill;
        widget.weak_bg_fill = fill;
        widget.bg_stroke = Stroke::NONE;
        widget.fg_stroke = Stroke::new(1.0, text);
        widget.corner_radius = CornerRadius::same(CORNER_RADIUS);
        widget.expansion = 0.0;
    }
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, palette.separator);
}

/// The frame of what floats over the picture.
pub(super) fn card(context: &Context, margin: Margin) -> Frame {
    let palette = palette(context);
    Frame::NONE.fill(palette.panel).stroke(Stroke::new(1.0, palette.hover)).corner_radius(8).inner_margin(margin)
}

#[cfg(test)]
mod tests {
    use egui::{RawInput, ScrollArea};

    use super::*;

    #[test]
    fn primes_and_arrows_have_glyphs() {
        let context = Context::default();
        install(&context);
        let mut output = context.run_ui(RawInput::default(), |ui| {
            let glyph = |text: &str| {
                let galley = ui.painter().layout_no_wrap(text.into(), BODY, Color32::WHITE);
                galley.rows[0].glyphs[0].uv_rect.size
            };
            let [prime, arrow, missing] = ["′", "→", "\u{fdd0}"].map(glyph);
            assert!(prime.y < missing.y && arrow.x > arrow.y && arrow != missing, "{prime} {arrow} {missing}");
        });
        output.textures_delta.clear();
    }

    #[test]
    fn a_strip_that_is_sent_past_its_end_rests_there_at_once() {
        let context = Context::default();
        install(&context);
        let mut offsets = Vec::new();
        for wanted in [0.0, 0.0, 950.0] {
            let mut output = context.run_ui(RawInput::default(), |ui| {
                let strip = ScrollArea::horizontal().max_width(200.0).horizontal_scroll_offset(wanted);
                offsets.push(strip.show(ui, |ui| ui.allocate_space(vec2(1000.0, 20.0))).state.unclamped_offset().x);
            });
            output.textures_delta.clear();
        }
        assert_eq!(offsets.last(), Some(&800.0));
    }
}

//! Words and numbers.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, FontId, Label, Pos2, Rect, RichText, Ui, vec2};

use super::Icon;
use crate::model::to_figures;
use crate::ui::theme::palette;

pub fn small(text: impl Into<String>) -> RichText {
    RichText::new(text).small().weak()
}

pub fn strong(ui: &Ui, text: impl Into<String>) -> RichText {
    RichText::new(text).color(palette(ui).strong)
}

/// One line, cut short if need be. The whole of it is then its tooltip.
pub fn truncated_label(ui: &mut Ui, text: impl Into<RichText>) {
    ui.add(Label::new(text.into()).truncate());
}

/// Paints one line from the left of `rect`, cut short if need be.
pub fn paint_line(ui: &Ui, rect: Rect, text: &str, font: FontId, colour: Color32) {
    let wrap = TextWrapping::truncate_at_width(rect.width());
    let text = ui.painter().layout_job(LayoutJob { wrap, ..LayoutJob::simple_singleline(text.into(), font, colour) });
    ui.painter().galley(rect.left_center() - vec2(0.0, text.size().y / 2.0), text, colour);
}

pub fn paint_icon(ui: &Ui, centre: Pos2, icon: Icon, size: f32, colour: Color32) {
    ui.painter().text(centre, Align2::CENTER_CENTER, char::from(icon), FontId::proportional(size), colour);
}

/// A count with its thousands marked.
pub fn format_count(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", format_count(count / 1000), count % 1000) }
}

/// A count of things whose plural takes an s.
pub fn pluralise(count: u64, thing: &str) -> String {
    format!("{} {thing}{}", format_count(count), if count == 1 { "" } else { "s" })
}

/// A count that fits a narrow column: in full below a million, else to three figures.
pub fn format_compact(count: u64) -> String {
    let units = [(999_500_000_000, 1e12, "T"), (999_500_000, 1e9, "B"), (1_000_000, 1e6, "M")];
    let Some(&(_, unit, suffix)) = units.iter().find(|(least, ..)| count >= *least) else { return format_count(count) };
    let value = count as f64 / unit;
    format!("{value:.*} {suffix}", usize::from(value < 99.95) + usize::from(value < 9.995))
}

/// A number to four figures, without needless zeros.
pub fn format_significant(value: f64) -> String {
    to_figures(value, 4)
}

/// A simulation's time, given in picoseconds.
pub fn format_picoseconds(time: f64) -> String {
    let (scale, unit) =
        [(1e6, "µs"), (1e3, "ns")].into_iter().find(|&(scale, _)| time.abs() >= scale).unwrap_or((1.0, "ps"));
    format!("{} {unit}", egui::emath::round_to_decimals(time / scale, 3))
}

pub fn format_milliseconds(time: f64) -> String {
    if time < 1000.0 { format!("{time:.1} ms") } else { format!("{:.1} s", time / 1000.0) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_readable() {
        assert_eq!([0, 999, 1000, 16_004_020].map(format_count), ["0", "999", "1,000", "16,004,020"]);
        assert_eq!(
            [999_999, 1_000_000, 16_284_240, 993_600_000, 999_999_999].map(format_compact),
            ["999,999", "1.00 M", "16.3 M", "994 M", "1.00 B"]
        );
        assert_eq!([0.0, 2.84999, -12345.6, 1.5e-7].map(format_significant), ["0", "2.85", "-12350", "1.5e-7"]);
        assert_eq!([0.1 + 0.2, 2500.0, 3e6].map(format_picoseconds), ["0.3 ps", "2.5 ns", "3 µs"]);
    }
}

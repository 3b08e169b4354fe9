//! What tells how to read a picture: legends and the scale bar.

use glam::{DVec2, IVec2, dvec2};

use super::TextStyle;
use super::sprite::{Sprite, SpriteContent};
use crate::geometry::Camera;
use crate::model::LengthUnit;
use crate::parameter::Colour;
use crate::scene::{Legend, LegendKey};

/// The longest scale bar, as a share of the picture's shorter side.
const MAX_BAR: f64 = 0.3;
/// The thickness of the bar and of the halo around it, in lines.
const BAR_THICKNESS: f64 = 0.2;
const BAR_HALO: f64 = 0.075;
/// Lengths of these powers of ten are written without an exponent.
const PLAIN_POWERS: std::ops::Range<i32> = -4..6;

impl TextStyle {
    /// Adds a legend whose right edge and foot are at `corner`, perhaps on a backing, and gives its width.
    pub(super) fn legend(
        &self,
        legend: &Legend,
        backing: Option<Colour>,
        corner: DVec2,
        sprites: &mut Vec<Sprite>,
    ) -> f64 {
        let line = self.line;
        let mut parts = vec![self.words(&legend.title, self.plain(), dvec2(-0.15 * line, -0.2 * line))];
        let rows = match &legend.key {
            LegendKey::Ramp(map, [low, high]) => {
                parts.push(Sprite::new(dvec2(0.0, 1.5 * line), dvec2(0.7, 6.0) * line, SpriteContent::Ramp(*map)));
                let decimals = (2.0 - (high - low).abs().log10().floor()).clamp(0.0, 9.0) as usize;
                for (row, value) in [(1.0, *high), (4.0, low.midpoint(*high)), (7.0, *low)] {
                    let is_plain = decimals < 6 && value.abs() < 1e7;
                    let words = if is_plain { format!("{value:.decimals$}") } else { format!("{value:.2e}") };
                    let words = if words.parse() == Ok(0.0) { "0".into() } else { words };
                    let words =
                        if legend.is_open_ended && value == high.max(*low) { format!("≥ {words}") } else { words };
                    parts.push(self.words(&words, self.plain(), dvec2(0.8, row) * line));
                }
                8
            }
            LegendKey::Swatches(swatches) => {
                for ((name, colour), row) in swatches.iter().zip(1..) {
                    parts.push(Sprite::new(
                        dvec2(0.0, f64::from(row) + 0.15) * line,
                        DVec2::splat(0.7 * line),
                        SpriteContent::Block(*colour),
                    ));
                    parts.push(self.words(name, self.plain(), dvec2(0.8, f64::from(row)) * line));
                }
                swatches.len() + 1
            }
        };
        let width = parts.iter().map(|part| part.corner[0] + part.size[0] as i32).max().unwrap_or(0);
        let room = dvec2(width.into(), rows as f64 * line) + 0.6 * line;
        parts.splice(
            ..0,
            backing.map(|colour| Sprite::new(dvec2(-0.4, -0.4) * line, room, SpriteContent::Backing(colour))),
        );
        let origin = (corner - dvec2(width.into(), rows as f64 * line)).round().as_ivec2();
        sprites.extend(
            parts.into_iter().map(|part| Sprite { corner: (origin + IVec2::from(part.corner)).into(), ..part }),
        );
        width.into()
    }

    /// A bar whose left end and foot are at `corner`, under its length. That is 1, 2 or 5 times a power of ten.
    pub(super) fn scale_bar(&self, camera: Camera, picture: DVec2, unit: LengthUnit, corner: DVec2) -> [Sprite; 3] {
        let per_pixel = unit.shown(2.0 * camera.distance() * Camera::HALF_FIELD.tan() / picture.y);
        let longest = MAX_BAR * picture.min_element() * per_pixel;
        let power = longest.log10().floor() as i32;
        let digit = [5.0, 2.0].into_iter().find(|digit| digit * 10f64.powi(power) <= longest).unwrap_or(1.0);
        let length = digit * 10f64.powi(power);
        let number = match PLAIN_POWERS.contains(&power) {
            true => format!("{length:.*}", (-power).max(0) as usize),
            false => format!("{digit}e{power}"),
        };

        let colour = self.plain();
        let size = dvec2(length / per_pixel, (BAR_THICKNESS * self.line).max(1.0)).round();
        let top_left = (corner - dvec2(0.0, size.y)).round();
        let halo = (BAR_HALO * self.line).round();
        let mut words = self.words(format!("{number} {}", unit.symbol()).trim_end(), colour, DVec2::ZERO);
        let inset = ((size.x - words.extent().x) / 2.0).max(0.0);
        words.corner = (top_left + dvec2(inset, -halo - words.extent().y)).round().as_ivec2().into();
        [
            Sprite::new(top_left - halo, size + 2.0 * halo, SpriteContent::Backing(colour.halo)),
            Sprite::new(top_left, size, SpriteContent::Block(colour.fill)),
            words,
        ]
    }
}

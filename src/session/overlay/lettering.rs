//! One line of text to pixels, with a halo that keeps it legible on anything.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, Glyph, Outline, OutlinedGlyph, Point, PxScale, ScaleFont, point};

use super::sprite::HaloedColour;
use crate::session::fallback_font;

/// The height of the letters, by how much the light font is thickened, and the halo's reach: all in lines.
const LETTERS: f32 = 0.78;
const WEIGHT: f32 = 0.017;
const HALO: f32 = 0.075;
/// The room on each side of a glyph from a monospaced font, in ems.
const SIDE_BEARING: f32 = 0.04;

static FONT: LazyLock<FontRef<'static>> =
    LazyLock::new(|| FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the built-in font is sound"));

/// A glyph in its place in a line.
struct PlacedGlyph {
    glyph: Glyph,
    /// The font that it is from, unless that is the main one.
    fallback: Option<FontRef<'static>>,
}

impl PlacedGlyph {
    /// The glyph of a character whose cell begins at `pen` on the baseline, and the width of that cell.
    fn new(character: char, scale: PxScale, pen: Point) -> (Self, f32) {
        let id = FONT.glyph_id(character);
        let fallback = if id.0 == 0 { Self::from_fallback(character, scale, pen) } else { None };
        fallback.unwrap_or_else(|| {
            let glyph = id.with_scale_and_position(scale, pen);
            (Self { glyph, fallback: None }, FONT.as_scaled(scale).h_advance(id))
        })
    }

    fn from_fallback(character: char, main_scale: PxScale, mut pen: Point) -> Option<(Self, f32)> {
        let found = fallback_font(character)?;
        let font = FontRef::try_from_slice_and_index(found.bytes, found.index).ok()?;
        let em = FONT.as_scaled(main_scale).h_scale_factor() * FONT.units_per_em()?;
        let pixels_per_unit = em / font.units_per_em()?;
        let id = font.glyph_id(character);
        let mut advance = font.h_advance_unscaled(id) * pixels_per_unit;
        // In a monospaced font, a prime would stand as far from its letter as a space does.
        if let Some(Outline { bounds, .. }) = font.outline(id).filter(|_| found.is_monospaced) {
            pen.x += SIDE_BEARING * em - bounds.min.x * pixels_per_unit;
            advance = bounds.width() * pixels_per_unit + 2.0 * SIDE_BEARING * em;
        }
        let glyph = id.with_scale_and_position(font.height_unscaled() * pixels_per_unit, pen);
        Some((Self { glyph, fallback: Some(font) }, advance))
    }

    fn outline(self) -> Option<OutlinedGlyph> {
        self.fallback.as_ref().unwrap_or(&FONT).outline_glyph(self.glyph)
    }
}

/// The glyphs of a line of this height, and its width.
fn lay_out(words: &str, line: f32) -> (Vec<PlacedGlyph>, f32) {
    let font = FONT.as_scaled(LETTERS * line);
    let margin = (1.0 - LETTERS) * line / 2.0;
    let mut pen = margin;
    let place = |character| {
        let (glyph, advance) = PlacedGlyph::new(character, font.scale, point(pen, margin + font.ascent()));
        pen += advance + WEIGHT * line;
        glyph
    };
    (words.chars().map(place).collect(), pen + margin)
}

pub(super) fn size(words: &str, line: f64) -> [u32; 2] {
    let line = (line as f32).round().max(1.0);
    [lay_out(words, line).1.ceil().min(super::super::MAX_SIDE as f32) as u32, line as u32]
}

/// Premultiplied RGBA of a size that [`size`] gave.
pub(super) fn draw(words: &str, size: [u32; 2], colour: HaloedColour) -> Vec<[u8; 4]> {
    let [width, height] = size.map(|side| side as usize);
    let line = size[1] as f32;
    let mut cover = vec![0.0; width * height];
    for outline in lay_out(words, line).0.into_iter().filter_map(PlacedGlyph::outline) {
        let corner = outline.px_bounds().min;
        outline.draw(|x, y, covered| {
            let x = (corner.x + x as f32) as isize as usize;
            let y = (corner.y + y as f32) as isize as usize;
            if x < width && y < height {
                cover[y * width + x] += covered;
            }
        });
    }
    let letters = spread(&cover, width, WEIGHT * line, |sum, next| sum + next / 9.0);
    let around = spread(&letters, width, HALO * line, f32::max);
    letters.iter().zip(around).map(|(&letter, around)| colour.pixel(letter, (1.6 * around).min(1.0))).collect()
}

/// Joins each pixel's cover with that at points on a circle around it.
fn spread(cover: &[f32], width: usize, radius: f32, join: impl Fn(f32, f32) -> f32) -> Vec<f32> {
    let texel = |x: f32, y: f32| {
        let is_inside = x >= 0.0 && y >= 0.0 && x < width as f32;
        cover.get(y as usize * width + x as usize).filter(|_| is_inside).copied().unwrap_or(0.0)
    };
    let between = |x: f32, y: f32| {
        let left = x.floor();
        let top = y.floor();
        let row = |y| texel(left, y) * (1.0 - (x - left)) + texel(left + 1.0, y) * (x - left);
        row(top) * (1.0 - (y - top)) + row(top + 1.0) * (y - top)
    };
    let circle: [_; 12] = std::array::from_fn(|step| (TAU * step as f32 / 12.0).sin_cos());
    let pixel = |(place, &own): (usize, &f32)| {
        let x = (place % width) as f32;
        let y = (place / width) as f32;
        circle.iter().map(|(dx, dy)| between(x + radius * dx, y + radius * dy)).fold(own / 4.0, &join).min(1.0)
    };
    cover.iter().enumerate().map(pixel).collect()
}

//! One line of text to pixels, with a halo that keeps it legible on anything.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, Glyph, ScaleFont, point};

use crate::parameter::Colour;

/// The height of the letters, by how much the light font is thickened, and the halo's reach: all in lines.
const LETTERS: f32 = 0.78;
const WEIGHT: f32 = 0.017;
const HALO: f32 = 0.075;

static FONT: LazyLock<FontRef<'static>> =
    LazyLock::new(|| FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the built-in font is sound"));

/// The glyphs of a line of this height, and its width.
fn lay_out(words: &str, line: f32) -> (Vec<Glyph>, f32) {
    let font = FONT.as_scaled(LETTERS * line);
    let margin = (1.0 - LETTERS) * line / 2.0;
    let mut pen = margin;
    let place = |letter| {
        let glyph = Glyph { position: point(pen, margin + font.ascent()), ..font.scaled_glyph(letter) };
        pen += font.h_advance(glyph.id) + WEIGHT * line;
        glyph
    };
    (words.chars().map(place).collect(), pen + margin)
}

pub(super) fn size(words: &str, line: f64) -> [u32; 2] {
    let line = (line as f32).round().max(1.0);
    [lay_out(words, line).1.ceil().min(super::super::MAX_SIDE as f32) as u32, line as u32]
}

/// Premultiplied RGBA of a size that [`size`] gave.
pub(super) fn draw(words: &str, size: [u32; 2], fill: Colour, halo: Colour) -> Vec<[u8; 4]> {
    let [width, height] = size.map(|side| side as usize);
    let line = size[1] as f32;
    let mut cover = vec![0.0; width * height];
    for outline in lay_out(words, line).0.into_iter().filter_map(|glyph| FONT.outline_glyph(glyph)) {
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
    let pixel = |(&letter, around): (&f32, f32)| {
        let under = 0.9 * (1.6 * around).min(1.0) * (1.0 - letter);
        let [red, green, blue] = [0, 1, 2].map(|i| f32::from(fill.0[i]) * letter + f32::from(halo.0[i]) * under);
        [red, green, blue, 255.0 * (letter + under)].map(|channel| (channel + 0.5) as u8)
    };
    letters.iter().zip(around).map(pixel).collect()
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

//! The small images that lie over a picture.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{DVec2, IVec2, dvec2};

use super::lettering;
use crate::parameter::Colour;
use crate::scene::ColourMap;

/// The longest piece of a line, in pixels. One image for all of a slanted line would be mostly empty.
const LINE_PIECE: i32 = 128;
/// How far a line's halo reaches beyond it, in widths of the line.
const LINE_HALO: f64 = 0.7;
/// The parts of a pixel in which a line's width is held.
const SUBPIXELS: f64 = 16.0;

/// A small image that lies over the picture.
#[derive(Debug, Clone, PartialEq)]
pub struct Sprite {
    /// Its top left, in pixels from that of the picture. It may lie partly outside.
    pub corner: [i32; 2],
    /// Its width and height in pixels.
    pub size: [u32; 2],
    pub(super) content: SpriteContent,
    /// Out of 255.
    pub(super) opacity: u8,
}

/// The colours of letters and lines, and of the halo that keeps them legible.
#[derive(Debug, Clone, Copy, PartialEq, Hash)]
pub(super) struct HaloedColour {
    pub fill: Colour,
    pub halo: Colour,
}

#[derive(Debug, Clone, PartialEq, Hash)]
pub(super) enum SpriteContent {
    Words(String, HaloedColour),
    /// A part of a line whose ends are given from the sprite's corner.
    Line {
        ends: [IVec2; 2],
        subpixel_width: u32,
        colour: HaloedColour,
    },
    Block(Colour),
    /// Lets a little through.
    Backing(Colour),
    /// With the highest value at the top.
    Ramp(ColourMap),
}

impl Sprite {
    pub(super) fn new(corner: DVec2, size: DVec2, content: SpriteContent) -> Self {
        let size = size.round().max(DVec2::ONE).as_uvec2().into();
        Self { corner: corner.round().as_ivec2().into(), size, content, opacity: u8::MAX }
    }

    /// The pieces of a line with round ends, as far as they lie in a picture of some size.
    pub(super) fn line(ends: [DVec2; 2], width: f64, colour: HaloedColour, picture: DVec2) -> Vec<Self> {
        let [start, end] = ends.map(|end| end.round().as_ivec2());
        let margin = (width * (0.5 + LINE_HALO)).ceil() as i32 + 1;
        let low = (start.min(end) - margin).max(IVec2::ZERO);
        let high = (start.max(end) + margin).min(picture.as_ivec2());
        let along = (end - start).abs().max_position();
        let across = 1 - along;
        let slope = f64::from((end - start)[across]) / f64::from((end - start)[along]);
        let crossing = |place: i32| start[across] + (f64::from(place - start[along]) * slope) as i32;
        let piece = |first: i32| {
            let last = (first + LINE_PIECE).min(high[along]);
            let mut corner = IVec2::splat(first);
            let mut far_corner = IVec2::splat(last);
            corner[across] = (crossing(first).min(crossing(last)) - 2 * margin).max(low[across]);
            far_corner[across] = (crossing(first).max(crossing(last)) + 2 * margin).min(high[across]);
            let subpixel_width = (width * SUBPIXELS) as u32;
            let content = SpriteContent::Line { ends: [start - corner, end - corner], subpixel_width, colour };
            corner.cmplt(far_corner).all().then(|| Self::new(corner.into(), (far_corner - corner).into(), content))
        };
        (low[along]..high[along]).step_by(LINE_PIECE as usize).filter_map(piece).collect()
    }

    /// The same for sprites that have the same pixels.
    pub fn key(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.size, &self.content, self.opacity).hash(&mut hasher);
        hasher.finish()
    }

    /// Its premultiplied RGBA, top row first.
    pub fn pixels(&self) -> Vec<[u8; 4]> {
        let [width, height] = self.size.map(|side| side as usize);
        let opaque = |Colour([red, green, blue])| [red, green, blue, 255];
        let mut pixels = match self.content {
            SpriteContent::Words(ref words, colour) => lettering::draw(words, self.size, colour),
            SpriteContent::Line { ends, subpixel_width, colour } => {
                let [start, end] = ends.map(DVec2::from);
                let line_width = f64::from(subpixel_width) / SUBPIXELS;
                let pixel = |place: usize| {
                    let point = dvec2((place % width) as f64, (place / width) as f64) + 0.5;
                    let share = (point - start).dot(end - start) / start.distance_squared(end).max(1.0);
                    let outside = point.distance(start.lerp(end, share.clamp(0.0, 1.0))) - line_width / 2.0;
                    let cover = |reach: f64| (0.5 + reach - outside).clamp(0.0, 1.0) as f32;
                    colour.pixel(cover(0.0), cover(LINE_HALO * line_width))
                };
                (0..width * height).map(pixel).collect()
            }
            SpriteContent::Block(colour) => vec![opaque(colour); width * height],
            SpriteContent::Backing(colour) => vec![opaque(colour).map(|part| part - part / 5); width * height],
            SpriteContent::Ramp(map) => {
                let colours = map.colours();
                (0..height)
                    .flat_map(|row| vec![opaque(colours[255 - row * 255 / (height - 1).max(1)]); width])
                    .collect()
            }
        };
        if self.opacity < u8::MAX {
            let share = f32::from(self.opacity) / 255.0;
            pixels.as_flattened_mut().iter_mut().for_each(|channel| *channel = (f32::from(*channel) * share) as u8);
        }
        pixels
    }

    /// Lays it over a picture whose RGBA is not premultiplied.
    pub(super) fn paint(&self, picture: &mut [u8], [width, height]: [u32; 2]) {
        for (over, place) in self.pixels().into_iter().zip(0..).filter(|(over, _)| over[3] > 0) {
            let at = IVec2::from(self.corner) + IVec2::new(place % self.size[0] as i32, place / self.size[0] as i32);
            if (0..width as i32).contains(&at.x) && (0..height as i32).contains(&at.y) {
                let under = &mut picture.as_chunks_mut::<4>().0[at.y as usize * width as usize + at.x as usize];
                let through = f32::from(under[3]) / 255.0 * (1.0 - f32::from(over[3]) / 255.0);
                let alpha = f32::from(over[3]) / 255.0 + through;
                let [red, green, blue] =
                    [0, 1, 2].map(|i| (f32::from(over[i]) + f32::from(under[i]) * through) / alpha);
                *under = [red, green, blue, alpha * 255.0].map(|channel| (channel + 0.5) as u8);
            }
        }
    }

    pub(super) fn extent(&self) -> DVec2 {
        dvec2(self.size[0].into(), self.size[1].into())
    }
}

impl HaloedColour {
    /// The opacity of a halo.
    const HALO_OPACITY: f32 = 0.9;

    /// Premultiplied RGBA where the fill and the halo each cover some of a pixel.
    pub fn pixel(self, fill: f32, halo: f32) -> [u8; 4] {
        let under = Self::HALO_OPACITY * halo * (1.0 - fill);
        let [red, green, blue] =
            [0, 1, 2].map(|i| f32::from(self.fill.0[i]) * fill + f32::from(self.halo.0[i]) * under);
        [red, green, blue, 255.0 * (fill + under)].map(|channel| (channel + 0.5) as u8)
    }
}

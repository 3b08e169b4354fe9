//! Labels and legends, laid out and rasterised once for the window and for exported pictures alike.
//!
//! All lengths follow the picture's height, so that a larger export is the same picture with more pixels.

mod lettering;

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{DVec2, DVec3, IVec2, dvec2};

use crate::parameter::Colour;
use crate::render::{Look, View};
use crate::scene::{ColourMap, Legend, LegendKey, Scene, Text, ViewSettings};

/// The most labels that are tried, nearest first.
const MAX_LABELS: usize = 1000;
const MAX_LEGENDS: usize = 4;
/// The height, in pixels, of a picture whose labels have the size that is set.
const REFERENCE_HEIGHT: f64 = 720.0;
/// The height of a line over the size of its letters.
const LINE_SPACING: f64 = 1.4;
/// How many lines of a legend make the picture's height, and its margin as a share of that height.
const LEGEND_LINES: f64 = 36.0;
const LEGEND_MARGIN: f64 = 1.0 / 40.0;
/// Where a label may go from its place, in its own widths and heights. The first that is free is taken.
const SHIFTS: [[f64; 2]; 7] = [[0.0, 0.0], [0.0, -0.8], [0.0, 0.8], [0.55, 0.0], [-0.55, 0.0], [0.0, -1.6], [0.0, 1.6]];

/// A small image that lies over the picture.
#[derive(Debug, Clone, PartialEq)]
pub struct Sprite {
    /// Its top left, in pixels from that of the picture. It may lie partly outside.
    pub corner: [i32; 2],
    /// Its width and height in pixels.
    pub size: [u32; 2],
    content: SpriteContent,
}

#[derive(Debug, Clone, PartialEq, Hash)]
enum SpriteContent {
    Words {
        words: String,
        fill: Colour,
        halo: Colour,
    },
    Block(Colour),
    /// Lets a little through.
    Backing(Colour),
    /// With the highest value at the top.
    Ramp(ColourMap),
}

impl Sprite {
    /// The same for sprites that have the same pixels.
    pub fn key(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.size, &self.content).hash(&mut hasher);
        hasher.finish()
    }

    /// Its premultiplied RGBA, top row first.
    pub fn pixels(&self) -> Vec<[u8; 4]> {
        let [width, height] = self.size.map(|side| side as usize);
        let opaque = |Colour([red, green, blue])| [red, green, blue, 255];
        match &self.content {
            SpriteContent::Words { words, fill, halo } => lettering::draw(words, self.size, *fill, *halo),
            SpriteContent::Block(colour) => vec![opaque(*colour); width * height],
            SpriteContent::Backing(colour) => vec![opaque(*colour).map(|part| part - part / 5); width * height],
            SpriteContent::Ramp(map) => {
                let colours = map.colours();
                (0..height)
                    .flat_map(|row| vec![opaque(colours[255 - row * 255 / (height - 1).max(1)]); width])
                    .collect()
            }
        }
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

    fn overlaps(&self, other: &Self) -> bool {
        // The margins above and below the letters may overlap. Side by side, two labels must not read as one.
        let gaps = [self.size[1] as i32 / 3, -(self.size[1] as i32) / 4];
        let ends_after =
            |a: &Self, b: &Self, axis: usize| a.corner[axis] + a.size[axis] as i32 + gaps[axis] > b.corner[axis];
        (0..2).all(|axis| ends_after(self, other, axis) && ends_after(other, self, axis))
    }
}

/// The sizes and colours of one picture's lettering.
struct TextStyle {
    /// The height of a line, in pixels.
    line: f64,
    is_light: bool,
}

impl TextStyle {
    fn words(&self, words: &str, measured: bool, corner: DVec2) -> Sprite {
        let (fill, halo) = match (self.is_light, measured) {
            (true, false) => (Colour::hex(0x14181f), Colour::WHITE),
            (true, true) => (Colour::hex(0x6b4300), Colour::WHITE),
            (false, false) => (Colour::WHITE, Colour::DARK),
            (false, true) => (Colour::hex(0xfff2c0), Colour::DARK),
        };
        let words: String = words.chars().take(200).collect();
        let size = lettering::size(&words, self.line);
        Sprite { corner: corner.round().as_ivec2().into(), size, content: SpriteContent::Words { words, fill, halo } }
    }

    /// Adds a legend whose right edge and foot are at `corner`, perhaps on a backing, and gives its width.
    fn legend(&self, legend: &Legend, backing: Option<Colour>, corner: DVec2, sprites: &mut Vec<Sprite>) -> f64 {
        let line = self.line;
        let block = |at: DVec2, size: DVec2, content| Sprite {
            corner: at.round().as_ivec2().into(),
            size: size.round().max(DVec2::ONE).as_uvec2().into(),
            content,
        };
        let mut parts = vec![self.words(&legend.title, false, dvec2(-0.15 * line, -0.2 * line))];
        let rows = match &legend.key {
            LegendKey::Ramp(map, [low, high]) => {
                parts.push(block(dvec2(0.0, 1.5 * line), dvec2(0.7, 6.0) * line, SpriteContent::Ramp(*map)));
                let decimals = (2.0 - (high - low).abs().log10().floor()).clamp(0.0, 9.0) as usize;
                for (row, value) in [(1.0, *high), (4.0, low.midpoint(*high)), (7.0, *low)] {
                    let is_plain = decimals < 6 && value.abs() < 1e7;
                    let words = if is_plain { format!("{value:.decimals$}") } else { format!("{value:.2e}") };
                    let words = if words.parse() == Ok(0.0) { "0".into() } else { words };
                    parts.push(self.words(&words, false, dvec2(0.8, row) * line));
                }
                8
            }
            LegendKey::Swatches(swatches) => {
                for ((name, colour), row) in swatches.iter().zip(1..) {
                    parts.push(block(
                        dvec2(0.0, f64::from(row) + 0.15) * line,
                        DVec2::splat(0.7 * line),
                        SpriteContent::Block(*colour),
                    ));
                    parts.push(self.words(name, false, dvec2(0.8, f64::from(row)) * line));
                }
                swatches.len() + 1
            }
        };
        let width = parts.iter().map(|part| part.corner[0] + part.size[0] as i32).max().unwrap_or(0);
        let room = dvec2(width.into(), rows as f64 * line) + 0.6 * line;
        parts.splice(..0, backing.map(|colour| block(dvec2(-0.4, -0.4) * line, room, SpriteContent::Backing(colour))));
        let origin = (corner - dvec2(width.into(), rows as f64 * line)).round().as_ivec2();
        sprites.extend(
            parts.into_iter().map(|part| Sprite { corner: (origin + IVec2::from(part.corner)).into(), ..part }),
        );
        width.into()
    }
}

/// A text that is in view.
struct ProjectedText<'a> {
    text: &'a Text,
    depth: f64,
    /// In pixels from the picture's top left.
    middle: DVec2,
}

/// The labels and legends of a scene in a view. No two labels overlap: one that finds no room is left out.
pub fn sprites<'a>(scene: &'a Scene, view: &View, settings: &ViewSettings) -> Vec<Sprite> {
    let size = dvec2(view.size[0].into(), view.size[1].into());
    let mut sprites = Vec::new();
    // A transparent picture mostly ends up on paper.
    let is_light = view.background[3] == 0 || settings.background.is_light();
    let style = TextStyle { line: LINE_SPACING * f64::from(settings.label_size) * size.y / REFERENCE_HEIGHT, is_light };
    if settings.legends && view.look == Look::Studio {
        let style = TextStyle { line: size.y / LEGEND_LINES, is_light };
        let mut corner = size - size.y * LEGEND_MARGIN;
        for legend in scene.legends.iter().take(MAX_LEGENDS) {
            corner.x -=
                style.legend(legend, (view.background[3] > 0).then_some(settings.background), corner, &mut sprites)
                    + style.line;
        }
    }

    let camera = view.camera;
    let distance = view.camera.distance();
    let modelview = camera.view();
    let projection = camera.projection(size.x / size.y, 1.0, 2.0);
    let project = |text: &'a Text| {
        let point = modelview.transform_point3(text.position);
        let in_slab = view.clip.slab.is_none_or(|[front, back]| (front..=back).contains(&(-point.z - distance)));
        let is_kept = in_slab && view.clip.plane.is_none_or(|plane| plane.signed_distance(text.position) >= 0.0);
        let DVec3 { x, y, .. } = projection.project_point3(point);
        (is_kept && point.z < -0.5 && x.abs() <= 1.0 && y.abs() <= 1.0).then(|| ProjectedText {
            text,
            depth: -point.z,
            middle: dvec2(1.0 + x, 1.0 - y) / 2.0 * size,
        })
    };
    let mut texts: Vec<_> = scene.texts.iter().filter_map(project).collect();
    texts.sort_by(|a, b| b.text.measured.cmp(&a.text.measured).then(a.depth.total_cmp(&b.depth)));
    texts.retain(|projected| !projected.text.words.is_empty());
    for ProjectedText { text, middle, .. } in texts.into_iter().take(MAX_LABELS) {
        let mut sprite = style.words(&text.words, text.measured, middle);
        let extent = dvec2(sprite.size[0].into(), sprite.size[1].into());
        let is_placed = SHIFTS.iter().any(|&shift| {
            sprite.corner = (middle + (DVec2::from(shift) - 0.5) * extent).round().as_ivec2().into();
            !sprites.iter().any(|other| sprite.overlaps(other))
        });
        sprites.extend(is_placed.then_some(sprite));
    }
    sprites
}

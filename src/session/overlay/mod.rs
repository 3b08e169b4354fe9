//! Labels, legends and the scale bar, laid out and rasterised once for the window and for exported pictures alike.
//!
//! All lengths follow the picture's height, so that a larger export is the same picture with more pixels.

mod keys;
mod labels;
mod lettering;
mod sprite;

use glam::{DVec2, UVec2};
pub use labels::{LabelBox, PlacedLabel, ProjectedText};
pub use sprite::Sprite;

use self::sprite::{HaloedColour, SpriteContent};
use crate::parameter::Colour;
use crate::render::{Look, View};
use crate::scene::{Document, PictureSettings, Scene, ViewSettings};

const MAX_LEGENDS: usize = 4;
/// The height, in pixels, of a picture whose labels have the size and the offsets that are set.
pub const REFERENCE_HEIGHT: f64 = 720.0;
/// How many lines of a legend make the picture's height, and its margin as a share of that height.
const LEGEND_LINES: f64 = 36.0;
const LEGEND_MARGIN: f64 = 1.0 / 40.0;
/// How many lines of the scale bar's words make the picture's height.
const SCALE_BAR_LINES: f64 = 28.0;
/// The same for the time.
const TIME_LINES: f64 = 20.0;
/// The most characters that are written.
const MAX_CHARACTERS: usize = 200;

/// The sizes and colours of one picture's lettering.
struct TextStyle {
    /// The height of a line, in pixels.
    line: f64,
    is_light: bool,
}

impl TextStyle {
    /// The colour of labels.
    fn plain(&self) -> HaloedColour {
        self.haloed(if self.is_light { Colour::hex(0x14181f) } else { Colour::WHITE })
    }

    /// The colour of the values of measurements.
    fn measured(&self) -> HaloedColour {
        self.haloed(Colour::hex(if self.is_light { 0x6b4300 } else { 0xfff2c0 }))
    }

    /// The halo is as light as the background, unless the letters would be lost in it.
    fn haloed(&self, fill: Colour) -> HaloedColour {
        let is_light = match self.is_light {
            true => !fill.mix(Colour::DARK, 0.4).is_light(),
            false => !fill.mix(Colour::WHITE, 0.35).is_light(),
        };
        HaloedColour { fill, halo: if is_light { Colour::WHITE } else { Colour::DARK } }
    }

    fn words(&self, words: &str, colour: HaloedColour, corner: DVec2) -> Sprite {
        let words: String = words.chars().take(MAX_CHARACTERS).collect();
        let size = UVec2::from(lettering::size(&words, self.line));
        Sprite::new(corner, size.into(), SpriteContent::Words(words, colour))
    }
}

/// All of a document that decides the overlay of its scene.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OverlaySettings {
    /// For the background, the legends and the size of labels.
    pub view: ViewSettings,
    /// For the rest.
    pub picture: PictureSettings,
}

impl OverlaySettings {
    /// Those of a document.
    pub fn of(document: &Document) -> Self {
        Self { view: document.view.settings, picture: document.picture }
    }
}

/// What lies over a picture.
#[derive(Debug, Default)]
pub struct Overlay {
    /// In the order in which they are painted.
    pub sprites: Vec<Sprite>,
    /// Where the labels among them are.
    pub labels: Vec<LabelBox>,
}

impl Overlay {
    /// That of a scene in a view.
    pub fn new(scene: &Scene, view: &View, settings: OverlaySettings) -> Self {
        let layout = OverlayLayout { scene, view, settings };
        layout.overlay(layout.labels())
    }

    /// Lays it over a picture whose RGBA is not premultiplied.
    pub(super) fn paint(&self, picture: &mut [u8], size: [u32; 2]) {
        self.sprites.iter().for_each(|sprite| sprite.paint(picture, size));
    }
}

/// The steps from a scene in a view to its overlay.
#[derive(Clone, Copy)]
pub struct OverlayLayout<'a> {
    /// What is shown.
    pub scene: &'a Scene,
    /// How that is looked at.
    pub view: &'a View,
    /// What is written on it.
    pub settings: OverlaySettings,
}

impl OverlayLayout<'_> {
    fn size(&self) -> DVec2 {
        UVec2::from(self.view.size).as_dvec2()
    }

    fn style(&self, line: f64) -> TextStyle {
        // A transparent picture mostly ends up on paper.
        TextStyle { line, is_light: self.view.has_light_background() }
    }

    /// The names of axes, the legends, the scale bar and the time.
    fn keys(&self) -> Vec<Sprite> {
        let Self { scene, view, settings } = *self;
        let size = self.size();
        let margin = size.y * LEGEND_MARGIN;
        let mut sprites = self.axis_names();
        if settings.view.legends && view.look == Look::Studio {
            let style = self.style(size.y / LEGEND_LINES);
            let backing = (view.background[3] > 0).then_some(settings.view.background);
            let mut corner = size - margin;
            for legend in scene.legends.iter().take(MAX_LEGENDS) {
                corner.x -= style.legend(legend, backing, corner, &mut sprites) + style.line;
            }
        }
        if settings.picture.scale_bar {
            let corner = DVec2::new(margin, size.y - margin);
            sprites.extend(self.style(size.y / SCALE_BAR_LINES).scale_bar(view.camera, size, scene.unit(), corner));
        }
        if let Some(time) = &scene.time_stamp {
            let style = self.style(size.y / TIME_LINES);
            sprites.push(style.words(time, style.plain(), DVec2::splat(margin)));
        }
        sprites
    }
}

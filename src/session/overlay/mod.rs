//! Labels, legends and the scale bar, laid out and rasterised once for the window and for exported pictures alike.
//!
//! All lengths follow the picture's height, so that a larger export is the same picture with more pixels.

mod keys;
mod labels;
mod lettering;
mod sprite;

use glam::{DVec2, UVec2};
pub use labels::{LabelBox, ProjectedText};
pub use sprite::Sprite;

use self::sprite::{HaloedColour, SpriteContent};
use crate::parameter::Colour;
use crate::render::{Look, View};
use crate::scene::{Document, HiddenLabels, PictureSettings, Scene, ViewSettings};

const MAX_LEGENDS: usize = 4;
/// The height, in pixels, of a picture whose labels have the size and the offsets that are set.
pub const REFERENCE_HEIGHT: f64 = 720.0;
/// How many lines of a legend make the picture's height, and its margin as a share of that height.
const LEGEND_LINES: f64 = 36.0;
const LEGEND_MARGIN: f64 = 1.0 / 40.0;
/// How many lines of the scale bar's words make the picture's height.
const SCALE_BAR_LINES: f64 = 28.0;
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
        let mut texts = ProjectedText::in_view(scene, view);
        if settings.picture.hidden_labels != HiddenLabels::Show {
            texts.iter_mut().for_each(|text| text.is_hidden = scene.is_hidden(&scene.texts[text.index], view));
        }
        Self::with_texts(scene, view, settings, texts)
    }

    /// The same with texts of which the caller has found out whether they are hidden.
    pub fn with_texts(scene: &Scene, view: &View, settings: OverlaySettings, texts: Vec<ProjectedText>) -> Self {
        let size = UVec2::from(view.size).as_dvec2();
        let margin = size.y * LEGEND_MARGIN;
        let mut overlay = Self::default();
        // A transparent picture mostly ends up on paper.
        let is_light = view.background[3] == 0 || settings.view.background.is_light();
        if settings.view.legends && view.look == Look::Studio {
            let style = TextStyle { line: size.y / LEGEND_LINES, is_light };
            let backing = (view.background[3] > 0).then_some(settings.view.background);
            let mut corner = size - margin;
            for legend in scene.legends.iter().take(MAX_LEGENDS) {
                corner.x -= style.legend(legend, backing, corner, &mut overlay.sprites) + style.line;
            }
        }
        if settings.picture.scale_bar {
            let style = TextStyle { line: size.y / SCALE_BAR_LINES, is_light };
            let corner = DVec2::new(margin, size.y - margin);
            overlay.sprites.extend(style.scale_bar(view.camera, size, scene.unit(), corner));
        }
        overlay.add_labels(scene, size, settings, is_light, texts);
        overlay
    }
}

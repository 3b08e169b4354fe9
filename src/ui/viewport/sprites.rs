//! Labels, legends and the scale bar: the same images that exported pictures get.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use egui::{Color32, ColorImage, Painter, Pos2, Rect, TextureHandle, TextureOptions, pos2, vec2};

use super::hidden_labels::HiddenLabelSearch;
use crate::render::View;
use crate::scene::{HiddenLabels, LabelOffset, Scene};
use crate::session::{LabelBox, Overlay, OverlayLayout, OverlaySettings, ProjectedText, Sprite};
use crate::ui::UiContext;

/// How long one pass may spend on drawing new sprites. The rest follow in the next.
const TIME_BUDGET: Duration = Duration::from_millis(15);
/// The same for finding hidden labels: at rest, and while pictures follow each other.
const SEARCH_BUDGET: Duration = Duration::from_millis(6);
const MOVING_SEARCH_BUDGET: Duration = Duration::from_micros(500);
/// Labels follow the picture's height, but under this one, in points, they shrink no further.
const MIN_SCALED_HEIGHT: f32 = 560.0;

/// A label that the pointer has moved, before the scene has it there.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct MovedLabel {
    /// Its index among the scene's texts.
    pub index: usize,
    pub offset: LabelOffset,
}

#[derive(Default)]
pub(super) struct SpriteTextures {
    /// What they were laid out for.
    inputs: Option<SpriteInputs>,
    laid_out: Vec<(u64, Sprite)>,
    /// The labels that can be dragged.
    pub labels: Vec<LabelBox>,
    textures: HashMap<u64, TextureHandle>,
    hidden: HiddenLabelSearch,
    /// Whether that search has yet to look at some labels.
    is_searching: bool,
}

struct SpriteInputs {
    scene: Weak<Scene>,
    view: View,
    settings: OverlaySettings,
    moved: Option<MovedLabel>,
}

impl SpriteTextures {
    pub fn show(
        &mut self,
        painter: &Painter,
        area: Rect,
        cx: &UiContext,
        scene: &Arc<Scene>,
        moved: Option<MovedLabel>,
    ) {
        let Some(picture) = cx.renderer.picture() else { return };
        let mut settings = OverlaySettings::of(cx.app.document_to_draw());
        settings.view.label_size *= (MIN_SCALED_HEIGHT / area.height()).clamp(1.0, 4.0);
        let longest = painter.ctx().input(|input| input.max_texture_side) as u32;
        let is_moving = cx.app.is_moving() || cx.app.player().playing;
        let inputs = SpriteInputs { scene: Arc::downgrade(scene), view: picture.view, settings, moved };
        self.lay_out(scene, inputs, is_moving, longest);
        if self.is_searching && !is_moving {
            painter.ctx().request_repaint();
        }

        let started = Instant::now();
        let scale = painter.pixels_per_point();
        for (key, sprite) in &self.laid_out {
            if !self.textures.contains_key(key) && started.elapsed() > TIME_BUDGET {
                painter.ctx().request_repaint();
                continue;
            }
            let texture = self.textures.entry(*key).or_insert_with(|| {
                let size = sprite.size.map(|side| side as usize);
                let image = ColorImage::from_rgba_premultiplied(size, sprite.pixels().as_flattened());
                painter.ctx().load_texture("sprite", image, TextureOptions::NEAREST)
            });
            let [left, top] = sprite.corner.map(|x| x as f32);
            let [width, height] = sprite.size.map(|side| side as f32);
            let rect = Rect::from_min_size(area.min + vec2(left, top) / scale, vec2(width, height) / scale);
            painter.image(texture.id(), rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
        }
    }

    /// Leaves out what has a side over `longest`, and forgets the textures that are no longer in use.
    fn lay_out(&mut self, scene: &Arc<Scene>, inputs: SpriteInputs, is_moving: bool, longest: u32) {
        let SpriteInputs { view, settings, moved, .. } = inputs;
        let same_picture = self.inputs.as_ref().filter(|old| old.scene.ptr_eq(&inputs.scene) && old.view == view);
        match same_picture {
            None => self.hidden.begin_picture(scene),
            Some(old) if old.settings == settings && old.moved == moved && (is_moving || !self.is_searching) => return,
            Some(_) => {}
        }
        let mut texts = ProjectedText::in_view(scene, &view);
        let budget = if is_moving { MOVING_SEARCH_BUDGET } else { SEARCH_BUDGET };
        self.is_searching = settings.picture.hidden_labels != HiddenLabels::Show
            && !self.hidden.advance(scene, &view, &mut texts, budget);
        if let Some(MovedLabel { index, offset }) = moved {
            texts.iter_mut().filter(|text| text.index == index).for_each(|text| text.offset = Some(offset));
        }
        let layout = OverlayLayout { scene, view: &view, settings };
        let Overlay { sprites, labels } = layout.overlay(layout.place(texts));
        let fits = |sprite: &Sprite| sprite.size.iter().all(|side| (1..=longest).contains(side));
        self.laid_out = sprites.into_iter().filter(fits).map(|sprite| (sprite.key(), sprite)).collect();
        self.labels = labels;
        let mut older = std::mem::take(&mut self.textures);
        self.textures.extend(self.laid_out.iter().filter_map(|(key, _)| older.remove_entry(key)));
        self.inputs = Some(inputs);
    }
}

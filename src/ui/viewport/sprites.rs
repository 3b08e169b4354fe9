//! Labels and legends: the same images that exported pictures get.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use egui::{Color32, ColorImage, Painter, Pos2, Rect, TextureHandle, TextureOptions, pos2, vec2};

use crate::render::View;
use crate::scene::{Scene, ViewSettings};
use crate::session::{self, Sprite};
use crate::ui::UiContext;

/// How long one pass may spend on drawing new sprites. The rest follow in the next.
const TIME_BUDGET: Duration = Duration::from_millis(15);
/// Labels follow the picture's height, but under this one, in points, they shrink no further.
const MIN_SCALED_HEIGHT: f32 = 560.0;

#[derive(Default)]
pub(super) struct SpriteTextures {
    /// What they were laid out for.
    inputs: Option<SpriteInputs>,
    laid_out: Vec<(u64, Sprite)>,
    textures: HashMap<u64, TextureHandle>,
}

struct SpriteInputs {
    scene: Weak<Scene>,
    view: View,
    settings: ViewSettings,
}

impl SpriteTextures {
    pub fn show(&mut self, painter: &Painter, area: Rect, cx: &UiContext, scene: &Arc<Scene>) {
        let Some(picture) = cx.renderer.picture() else { return };
        let settings = cx.app.document().view.settings;
        let label_size = settings.label_size * (MIN_SCALED_HEIGHT / area.height()).clamp(1.0, 4.0);
        let longest = painter.ctx().input(|input| input.max_texture_side) as u32;
        self.lay_out(scene, picture.view, ViewSettings { label_size, ..settings }, longest);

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
    fn lay_out(&mut self, scene: &Arc<Scene>, view: View, settings: ViewSettings, longest: u32) {
        if self
            .inputs
            .as_ref()
            .is_some_and(|old| old.scene.as_ptr() == Arc::as_ptr(scene) && old.view == view && old.settings == settings)
        {
            return;
        }
        let fits = |sprite: &Sprite| sprite.size.iter().all(|side| (1..=longest).contains(side));
        self.laid_out = session::sprites(scene, &view, &settings)
            .into_iter()
            .filter(fits)
            .map(|sprite| (sprite.key(), sprite))
            .collect();
        let mut older = std::mem::take(&mut self.textures);
        self.textures.extend(self.laid_out.iter().filter_map(|(key, _)| older.remove_entry(key)));
        self.inputs = Some(SpriteInputs { scene: Arc::downgrade(scene), view, settings });
    }
}

//! Labels and legends: the very images that exported pictures get.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use egui::{Color32, ColorImage, Painter, Pos2, Rect, TextureHandle, TextureOptions, pos2, vec2};

use crate::render::View;
use crate::scene::{Scene, ViewSettings};
use crate::session::{self, Sprite};
use crate::ui::UiContext;

/// How long one pass may spend on drawing new sprites. The rest follow in the next.
const BUDGET: Duration = Duration::from_millis(15);
/// Labels follow the picture's height, but under this one, in points, they shrink no further.
const LEGIBLE: f32 = 560.0;

#[derive(Default)]
pub(super) struct Sprites {
    /// What they were laid out for.
    inputs: Option<(Weak<Scene>, View, ViewSettings)>,
    laid_out: Vec<(u64, Sprite)>,
    textures: HashMap<u64, TextureHandle>,
}

impl Sprites {
    pub fn show(&mut self, painter: &Painter, area: Rect, link: &UiContext, scene: &Arc<Scene>) {
        let Some(picture) = link.canvas.picture() else { return };
        let settings = link.app.document().view.settings;
        let label_size = settings.label_size * (LEGIBLE / area.height()).clamp(1.0, 4.0);
        let longest = painter.ctx().input(|input| input.max_texture_side) as u32;
        self.lay_out(scene, picture.view, ViewSettings { label_size, ..settings }, longest);

        let (started, scale) = (Instant::now(), painter.pixels_per_point());
        for (key, sprite) in &self.laid_out {
            if !self.textures.contains_key(key) && started.elapsed() > BUDGET {
                painter.ctx().request_repaint();
                continue;
            }
            let texture = self.textures.entry(*key).or_insert_with(|| {
                let size = sprite.size.map(|side| side as usize);
                let image = ColorImage::from_rgba_premultiplied(size, sprite.pixels().as_flattened());
                painter.ctx().load_texture("sprite", image, TextureOptions::NEAREST)
            });
            let ([left, top], [width, height]) = (sprite.corner.map(|x| x as f32), sprite.size.map(|side| side as f32));
            let rect = Rect::from_min_size(area.min + vec2(left, top) / scale, vec2(width, height) / scale);
            painter.image(texture.id(), rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
        }
    }

    /// Leaves out what has a side over `longest`, and forgets the textures that are no longer in use.
    fn lay_out(&mut self, scene: &Arc<Scene>, view: View, settings: ViewSettings, longest: u32) {
        if self
            .inputs
            .as_ref()
            .is_some_and(|old| old.0.as_ptr() == Arc::as_ptr(scene) && (old.1, old.2) == (view, settings))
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
        self.inputs = Some((Arc::downgrade(scene), view, settings));
    }
}

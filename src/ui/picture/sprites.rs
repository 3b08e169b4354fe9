//! Labels and legends: the very images that exported pictures get.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use egui::{Color32, ColorImage, Painter, Pos2, Rect, TextureHandle, TextureOptions, pos2, vec2};

use crate::app;
use crate::scene::Scene;
use crate::ui::Link;

/// How long one pass may spend on drawing new sprites. The rest follow in the next.
const BUDGET: Duration = Duration::from_millis(15);

/// The texture of each sprite that was last shown, by its key.
#[derive(Default)]
pub(super) struct Sprites(HashMap<u64, TextureHandle>);

impl Sprites {
    pub fn show(&mut self, painter: &Painter, area: Rect, link: &Link, scene: &Scene) {
        let Some(picture) = link.canvas.picture() else { return };
        let (mut older, scale) = (std::mem::take(&mut self.0), painter.pixels_per_point());
        let longest = painter.ctx().input(|input| input.max_texture_side) as u32;
        let (sprites, started) = (app::sprites(scene, &picture.view, &link.app.document().stage), Instant::now());
        for sprite in sprites.iter().filter(|sprite| sprite.size.iter().all(|side| (1..=longest).contains(side))) {
            let key = sprite.key();
            self.0.extend(older.remove_entry(&key));
            if !self.0.contains_key(&key) && started.elapsed() > BUDGET {
                painter.ctx().request_repaint();
                continue;
            }
            let texture = self.0.entry(key).or_insert_with(|| {
                let size = sprite.size.map(|side| side as usize);
                let image = ColorImage::from_rgba_premultiplied(size, sprite.pixels().as_flattened());
                painter.ctx().load_texture("sprite", image, TextureOptions::NEAREST)
            });
            let ([left, top], [width, height]) = (sprite.corner.map(|x| x as f32), sprite.size.map(|side| side as f32));
            let rect = Rect::from_min_size(area.min + vec2(left, top) / scale, vec2(width, height) / scale);
            painter.image(texture.id(), rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
        }
    }
}

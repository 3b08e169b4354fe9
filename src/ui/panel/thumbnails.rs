//! Small pictures of the stored scenes. They are drawn in the background, one at a time, as they come into sight.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use egui::{ColorImage, Context, TextureHandle, TextureOptions};

use crate::app::{App, Job, POLL};
use crate::scene::{Document, StoredScene};

struct Thumbnail {
    /// What it shows, or will.
    document: Document,
    size: [u32; 2],
    /// There is none of a scene that cannot be drawn. Recalling that tells why.
    texture: Option<TextureHandle>,
}

#[derive(Default)]
pub(super) struct Thumbnails {
    /// By the names of their scenes.
    known: HashMap<String, Thumbnail>,
    job: Option<Job<ColorImage>>,
    /// The name of the scene that the job draws.
    job_scene: String,
}

impl Thumbnails {
    /// Takes in a finished picture, and forgets those of scenes that have gone.
    pub fn collect(&mut self, context: &Context, document: &Document) {
        self.known.retain(|name, _| document.scenes.iter().any(|scene| scene.name == *name));
        if let Some((image, thumbnail)) =
            Job::collect(&mut self.job, Duration::ZERO).zip(self.known.get_mut(&self.job_scene))
        {
            thumbnail.texture =
                image.ok().map(|image| context.load_texture("thumbnail", image, TextureOptions::LINEAR));
        }
    }

    /// The newest picture of a scene, which may be out of date for a while.
    pub fn get(
        &mut self,
        context: &Context,
        app: &App,
        scene: &Arc<StoredScene>,
        size: [u32; 2],
    ) -> Option<&TextureHandle> {
        // The picture, and an export, come first.
        if self.job.is_none() && app.is_idle() && !app.is_moving() {
            let document = app.document().in_scene(scene).pictured();
            if self.known.get(&scene.name).is_none_or(|known| known.document != document || known.size != size) {
                let texture = self.known.remove(&scene.name).and_then(|known| known.texture);
                self.known.insert(scene.name.clone(), Thumbnail { document, size, texture });
                self.start(app, scene.clone(), size);
            }
        }
        if self.job.is_some() {
            context.request_repaint_after(2 * POLL);
        }
        self.known.get(&scene.name)?.texture.as_ref()
    }

    fn start(&mut self, app: &App, scene: Arc<StoredScene>, size: [u32; 2]) {
        let renderer = app.renderer.clone();
        self.job_scene.clone_from(&scene.name);
        self.job = Some(Job::on(app.session(), move |mut session, progress| {
            session.renderer = renderer;
            let pixels = session.thumbnail(&scene, size, progress)?;
            Ok(ColorImage::from_rgba_unmultiplied(size.map(|side| side as usize), &pixels))
        }));
    }
}

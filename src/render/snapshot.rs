//! What a picture was made from, and what can be asked of that with no GL context: picks and bounds.

use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::View;
use super::sample::Culled;
use crate::cull::{Detail, Found, NOTHING, Occlusion, Owners, ViewProjection};
use crate::geometry::{Lozenge, Sphere};
use crate::shapes::{CompositeLayer, Figure, Pick};

/// The most chunks and lozenges among which the nearest are sought, when their bounds are asked for.
const MOST_BOUNDS: usize = 200_000;

/// A picture without its pixels.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) figure: Arc<Figure>,
    /// How it was looked at.
    pub view: View,
    /// What was drawn of each sheet. Under a frozen camera, nothing else is there to be picked.
    pub(super) drawn: Vec<Culled>,
}

impl Snapshot {
    /// What lies at a point of the picture, which spans −1 to 1, found by culling with a frustum of one pixel.
    /// Something opaque is picked through whatever is transparent.
    pub fn pick(&self, ndc: DVec2) -> Option<Pick> {
        let view = &self.view;
        let (camera, picture) = (&view.camera, view.picture().as_dvec2());
        let pixel = ((ndc + 1.0) / 2.0 * picture).floor();
        let (origin, direction) = camera.ray(ndc, picture.x / picture.y);
        let depth = |found: &Found| (camera.eye - found.centre).dot(camera.basis().back);
        let find = |(index, sheet): (usize, &CompositeLayer)| {
            let world = &sheet.world;
            let lens = ViewProjection::of_part(
                camera,
                sheet.clip(view.clip),
                world,
                view.picture(),
                [pixel, pixel + 1.0],
                UVec2::ONE,
            );
            let only = view.frozen.map(|_| self.drawn[index].list.clone());
            let mut occlusion = Occlusion::new(&lens, Detail::Coarse(0.0), only, Owners::default());
            occlusion.advance(world, None);
            let owner = occlusion.finish().ids.first().copied().filter(|&id| id != NOTHING)?;
            let miss = |found: &Found| (found.centre - origin).cross(direction).length();
            let found = world.spheres_of(owner).into_iter().min_by(|a, b| miss(a).total_cmp(&miss(b)))?;
            let shown = depth(&found) < f64::from(lens.far + world.span());
            Some((sheet.opacity() < 1.0, depth(&found), sheet.pick(found).filter(|_| shown)?))
        };
        let picks = self.figure.composite_layers().iter().enumerate().filter_map(find);
        picks.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., pick)| pick)
    }

    /// The bounds of the chunks and lozenges in the picture: the nearest `limit` of each.
    pub fn drawn_bounds(&self, limit: usize) -> (Vec<Sphere>, Vec<Lozenge>) {
        let (mut spheres, mut lozenges) = (Vec::new(), Vec::new());
        for (culled, sheet) in self.drawn.iter().zip(self.figure.composite_layers()) {
            let bounds = culled.list.bounds(&sheet.world, MOST_BOUNDS);
            spheres.extend(bounds.0);
            lozenges.extend(bounds.1);
        }
        let eye = self.view.camera.eye;
        keep_nearest(&mut spheres, limit, |sphere| sphere.centre.distance_squared(eye));
        keep_nearest(&mut lozenges, limit, |lozenge| lozenge.ends[0].distance_squared(eye));
        (spheres, lozenges)
    }
}

fn keep_nearest<T>(items: &mut Vec<T>, limit: usize, distance: impl Fn(&T) -> f64) {
    if limit < items.len() {
        items.select_nth_unstable_by(limit, |a, b| distance(a).total_cmp(&distance(b)));
        items.truncate(limit);
    }
}

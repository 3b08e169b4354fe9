//! Thin lines over the picture: bounding spheres, lozenges, the frozen frustum, marks and the axes.

use std::f64::consts::PI;
use std::sync::{Arc, Weak};

use egui::{Align2, Color32, Context, Painter, Pos2, Rect, Shape, Stroke, vec2};
use glam::{DMat4, DVec3};

use crate::app::POLL;
use crate::geometry::{Camera, Lozenge, Sphere, box_edges};
use crate::render::{Snapshot, View};
use crate::scene::Scene;
use crate::ui::UiContext;
use crate::ui::background::BackgroundValue;
use crate::ui::theme::{DARK, SMALL};

/// How many spheres, and how many lozenges, are outlined. More would hide the picture.
pub const MAX_OUTLINES: usize = 300;
/// The segments in half a circle.
const SEGMENTS: usize = 12;
const LOZENGE_COLOUR: Color32 = Color32::from_rgb(255, 214, 102);
/// The axes' distance from the corner, the radius of their disc, and their length, in points.
const AXES_INSET: f32 = 44.0;
const AXES_RADIUS: f32 = 34.0;
const AXIS_LENGTH: f32 = 23.0;
/// The share of the picture's height that the axes leave to a scale bar.
const SCALE_BAR_ROOM: f32 = 0.07;

/// The nearest bounds that a picture draws. In a large scene they take long to find, and lag behind it.
#[derive(Default)]
pub(super) struct NearestBoundsSearch {
    /// The picture that they have last been searched for in.
    searched: Option<(Weak<Scene>, View)>,
    search: Option<BackgroundValue<NearestBounds>>,
    found: NearestBounds,
}

#[derive(Clone, Default)]
struct NearestBounds {
    spheres: Vec<Sphere>,
    lozenges: Vec<Lozenge>,
}

impl NearestBoundsSearch {
    fn of(&mut self, context: &Context, scene: &Arc<Scene>, snapshot: &Snapshot) -> &NearestBounds {
        // A search culls exactly, which would take the cores from a drag.
        let is_new = !snapshot.view.moving
            && self.searched.as_ref().is_none_or(|(old_scene, old_view)| {
                old_scene.as_ptr() != Arc::as_ptr(scene) || *old_view != snapshot.view
            });
        if is_new && self.search.is_none() {
            self.searched = Some((Arc::downgrade(scene), snapshot.view));
            let snapshot = snapshot.clone();
            self.search = Some(BackgroundValue::new(move || {
                let (spheres, lozenges) = snapshot.drawn_bounds(MAX_OUTLINES);
                NearestBounds { spheres, lozenges }
            }));
        } else if is_new {
            context.request_repaint_after(POLL);
        }
        if let Some(found) = self.search.as_mut().and_then(|search| search.get(context)) {
            self.found = found.clone();
            self.search = None;
        }
        &self.found
    }
}

pub(super) fn show(painter: &Painter, area: Rect, cx: &UiContext, bounds: &mut NearestBoundsSearch, marks: &[DVec3]) {
    let UiContext { app, renderer, .. } = cx;
    let Some((snapshot, scene)) = renderer.snapshot().zip(renderer.scene()) else { return };
    let view = snapshot.view;
    let settings = app.session().settings();
    let aspect = f64::from(view.size[0]) / f64::from(view.size[1]);
    let projection = ScreenProjection::new(view.camera, aspect, area);

    if settings.chunk_spheres || settings.lozenges {
        let NearestBounds { spheres, lozenges } = bounds.of(painter.ctx(), scene, snapshot);
        let spheres = spheres.iter().map(|sphere| Lozenge { ends: [sphere.centre; 2], radius: sphere.radius });
        let spheres = spheres.filter(|_| settings.chunk_spheres).map(|sphere| (sphere, DARK.accent));
        let lozenges = lozenges.iter().filter(|_| settings.lozenges).map(|&lozenge| (lozenge, LOZENGE_COLOUR));
        painter.extend(spheres.chain(lozenges).filter_map(|(lozenge, colour)| {
            Some(Shape::closed_line(projection.outline(lozenge)?, Stroke::new(1.0, colour.gamma_multiply(0.8))))
        }));
    }
    for [mark, _] in marks.iter().filter_map(|&mark| projection.segment([mark; 2])) {
        painter.circle(mark, 5.0, DARK.amber, Stroke::new(1.5, Color32::BLACK));
    }
    if let Some((frozen, bounds)) = view.frozen.zip(scene.figure.bounds()) {
        let (near, far) = frozen.depth_range(bounds);
        for ends in box_edges(frozen.corners(aspect, near, far)).filter_map(|ends| projection.segment(ends)) {
            painter.line_segment(ends, Stroke::new(1.5, DARK.amber));
        }
    }
    let [red, green, blue, _] = view.background;
    let foot = if app.document_to_draw().picture.scale_bar { SCALE_BAR_ROOM * area.height() } else { 0.0 };
    let centre = area.left_bottom() + vec2(AXES_INSET, -AXES_INSET - foot);
    painter.circle_filled(centre, AXES_RADIUS, Color32::from_rgb(red, green, blue).gamma_multiply(0.85));
    axes(painter, centre, view.camera);
}

fn axes(painter: &Painter, centre: Pos2, camera: Camera) {
    let colours =
        [Color32::from_rgb(240, 118, 110), Color32::from_rgb(130, 208, 118), Color32::from_rgb(110, 165, 250)];
    let mut axes = [0, 1, 2].map(|axis| (camera.view().col(axis).as_vec4(), ["x", "y", "z"][axis], colours[axis]));
    axes.sort_by(|(a, ..), (b, ..)| a.z.total_cmp(&b.z));
    for (direction, name, colour) in axes {
        let tip = centre + vec2(direction.x, -direction.y) * AXIS_LENGTH;
        painter.line_segment([centre, tip], Stroke::new(1.5, colour));
        painter.circle_filled(tip, 7.0, colour);
        painter.text(tip - vec2(0.0, 1.0), Align2::CENTER_CENTER, name, SMALL, Color32::BLACK);
    }
}

/// Projects from view space onto the screen.
struct ScreenProjection {
    orthographic: bool,
    view: DMat4,
    projection: DMat4,
    area: Rect,
}

impl ScreenProjection {
    fn new(camera: Camera, aspect: f64, area: Rect) -> Self {
        let projection = camera.projection(aspect, Camera::NEAR, 2.0 * Camera::NEAR);
        Self { orthographic: camera.orthographic, view: camera.view(), projection, area }
    }

    fn project(&self, point: DVec3) -> Pos2 {
        let ndc = self.projection.project_point3(point).as_vec3();
        self.area.center() + vec2(ndc.x, -ndc.y) * self.area.size() / 2.0
    }

    /// The part of a segment of the scene that lies beyond the near plane.
    fn segment(&self, ends: [DVec3; 2]) -> Option<[Pos2; 2]> {
        let [a, b] = ends.map(|end| self.view.transform_point3(end));
        let ahead = |point: DVec3| point.z <= -Camera::NEAR;
        let crossing = a.lerp(b, (-Camera::NEAR - a.z) / (b.z - a.z));
        (ahead(a) || ahead(b)).then(|| [a, b].map(|end| self.project(if ahead(end) { end } else { crossing })))
    }

    /// A lozenge's silhouette: half of that of each end's sphere. There is none if it reaches the near plane.
    fn outline(&self, lozenge: Lozenge) -> Option<Vec<Pos2>> {
        let ends = lozenge.ends.map(|end| self.view.transform_point3(end));
        if ends.iter().any(|end| end.z + lozenge.radius > -Camera::NEAR) {
            return None;
        }
        let view_ray = |end: DVec3| if self.orthographic { DVec3::NEG_Z } else { end.normalize() };
        let side = (ends[1] - ends[0])
            .cross(view_ray(ends[0]))
            .normalize_or(DVec3::X.reject_from(view_ray(ends[0])).normalize());
        let half = |(end, side): (DVec3, DVec3)| {
            // Seen from near by, a sphere's rim is smaller than its equator, and nearer.
            let sine = if self.orthographic { 0.0 } else { lozenge.radius / end.length() };
            let centre = end - view_ray(end) * lozenge.radius * sine;
            let radius = lozenge.radius * (1.0 - sine * sine).sqrt();
            (0..=SEGMENTS).map(move |step| {
                let (sin, cos) = (PI * step as f64 / SEGMENTS as f64).sin_cos();
                self.project(centre + (side * cos + side.cross(view_ray(end)) * sin) * radius)
            })
        };
        let mut points: Vec<Pos2> = [(ends[0], side), (ends[1], -side)].into_iter().flat_map(half).collect();
        // A sphere's halves share their ends, and egui wants no point twice.
        points.dedup_by(|a, b| a.distance(*b) < 0.01);
        let first = points[0];
        points.pop_if(|last| last.distance(first) < 0.01);
        Some(points)
    }
}

#[cfg(test)]
mod tests {
    use glam::{dvec2, dvec3};

    use super::*;

    #[test]
    fn rays_through_an_outline_graze_the_lozenge() {
        let area = Rect::from_min_size(Pos2::new(300.0, 0.0), vec2(900.0, 600.0));
        let start = dvec3(9.0, 4.0, -3.0);
        for (orthographic, end) in [(false, start), (false, dvec3(2.0, 6.0, 1.0)), (true, dvec3(2.0, 6.0, 1.0))] {
            let camera = Camera { eye: dvec3(5.0, 8.0, 40.0), target: DVec3::ZERO, up: DVec3::Y, orthographic };
            let outline =
                ScreenProjection::new(camera, 1.5, area).outline(Lozenge { ends: [start, end], radius: 2.0 }).unwrap();
            assert!(outline.len() >= 2 * SEGMENTS);
            for point in outline {
                let ndc = dvec2((f64::from(point.x) - 750.0) / 450.0, (300.0 - f64::from(point.y)) / 300.0);
                let (origin, direction) = camera.ray(ndc, 1.5);
                let gaps =
                    (0..=100).map(|step| (start.lerp(end, f64::from(step) / 100.0) - origin).cross(direction).length());
                assert!((gaps.fold(f64::INFINITY, f64::min) - 2.0).abs() < 0.01);
            }
        }
    }
}

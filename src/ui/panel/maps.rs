//! The part of the panel for density maps: a contour slider over a histogram, and how the contour is drawn.

use std::sync::{Arc, Weak};

use egui::{DragValue, Mesh, Rect, Stroke, Ui, vec2};

use crate::model::Map;
use crate::parameter::Parameters;
use crate::scene::{Edit, MapChange, MapParameters, MapStyle, MapView, MapZone, Scene};
use crate::ui::UiContext;
use crate::ui::background::Background;
use crate::ui::theme::{ROUND, palette};
use crate::ui::widgets::{self, Icon, Track, eye, listed, number, row, section, segments, selection, share, tool};

const BINS: usize = 84;
/// How far from a selection the contour reaches at first, in angstroms.
const REACH: f32 = 2.5;

#[derive(Default)]
pub(super) struct Maps(Vec<(Weak<Map>, Background<Vec<u64>>)>);

impl Maps {
    pub fn show(&mut self, ui: &mut Ui, link: &mut UiContext, scene: &Scene) {
        self.0.retain(|(map, _)| map.strong_count() > 0);
        for view in &link.app.document().maps {
            let Some(place) = scene.document.maps.iter().position(|shown| shown.name == view.name) else { continue };
            let (map, weak) = (&scene.maps[place], Arc::downgrade(&scene.maps[place]));
            let known = self.0.iter().position(|(other, _)| other.ptr_eq(&weak)).unwrap_or_else(|| {
                let map = map.clone();
                self.0.push((weak, Background::new(move || map.histogram(BINS))));
                self.0.len() - 1
            });
            let counts = self.0[known].1.get(ui).map_or(&[][..], Vec::as_slice);
            section(ui, &view.source.title(), |ui| {
                let close = tool(ui, Icon::X, false, &format!("Close {}", view.name), "Close this map");
                link.send_if(close.clicked().then(|| Edit::Delete(view.name.clone())));
                link.send_if(
                    eye(ui, view.visible, &view.name).map(|on| Edit::Enable { selection: view.name.clone(), on }),
                );
            });
            let change = ui.push_id(&view.name, |ui| contour(ui, view, map, counts).or(appearance(ui, view))).inner;
            link.send_if(change.map(|change| Edit::Map(view.name.clone(), change)));
        }
    }
}

fn contour(ui: &mut Ui, view: &MapView, map: &Map, counts: &[u64]) -> Option<MapChange> {
    let (statistics, palette) = (map.statistics(), palette(ui));
    // A map may have one value throughout.
    let [extent, sigma] = [statistics.max - statistics.min, statistics.sigma].map(|spread| spread.max(1e-30));
    let tip = "Drag to set the contour's level. The bars count the voxels of each value, on a logarithmic scale.";
    let track = Track::new(ui, vec2(ui.available_width(), 58.0), "Contour", tip);
    let (rect, level) = (track.response.rect, track.held.unwrap_or(((view.level - statistics.min) / extent).into()));
    ui.painter().rect_filled(rect, ROUND, palette.well);
    let (mut bars, most) = (Mesh::default(), (counts.iter().copied().max().unwrap_or(1) as f32).ln_1p());
    for (bin, &count) in counts.iter().enumerate() {
        let [left, right] = [bin, bin + 1].map(|edge| edge as f64 / BINS as f64);
        let top = rect.bottom() - 4.0 - (rect.height() - 8.0) * (count as f32).ln_1p() / most;
        let bar = Rect::from_x_y_ranges(track.x(left)..=track.x(right), top..=rect.bottom() - 4.0);
        bars.add_colored_rect(bar, if left.midpoint(right) >= level { palette.accent } else { palette.outside });
    }
    ui.painter().add(bars);
    ui.painter().vline(track.x(level), rect.y_range(), Stroke::new(2.0, palette.strong));

    let typed = row(ui, "Level", |ui| {
        let (width, mut level, mut sigmas) = (share(ui, 2), view.level, (view.level - statistics.mean) / sigma);
        let value = DragValue::new(&mut level).speed(extent / 1000.0);
        let level = number(ui, width, value, "Level", "The level in the map's own units").then_some(level);
        let value = DragValue::new(&mut sigmas).speed(0.02).fixed_decimals(2).suffix(" σ");
        let sigmas =
            number(ui, width, value, "Sigmas", "The level in standard deviations above the mean").then_some(sigmas);
        level.map(MapChange::Level).or(sigmas.map(MapChange::Sigmas))
    });
    typed.or(track.moved.map(|share| MapChange::Level(statistics.min + extent * share as f32)))
}

fn appearance(ui: &mut Ui, view: &MapView) -> Option<MapChange> {
    let look = row(ui, "Style", |ui| {
        let style = listed(|styles| segments(ui, ui.available_width() - 42.0, styles, |style| style == view.style));
        style
            .map(MapChange::Style)
            .or(widgets::colour(ui, 36.0, view.colour, "Colour of the map").map(MapChange::Colour))
    });
    let opacity = widgets::opacity(ui, view.opacity).map(MapChange::Opacity);
    let sizes = if view.style == MapStyle::Mesh { MapParameters::ALL } else { &[] };
    let size = widgets::parameters(ui, sizes, |size| view.parameters.get(size.name()).unwrap_or_else(size.default));
    let atoms = &*view.zone.as_ref().map_or(String::new(), |zone| zone.selection.to_string());
    let mut reach = view.zone.as_ref().map_or(REACH, |zone| zone.radius);
    let near = row(ui, "Near", |ui| selection(ui, atoms, "Everywhere", "Near", "Draw the map only near these atoms"));
    let reached = !atoms.is_empty()
        && row(ui, "Reach", |ui| {
            let value = DragValue::new(&mut reach).range(0.5..=100.0).speed(0.05).suffix(" Å");
            number(ui, share(ui, 1), value, "Reach", "How far from those atoms the map is drawn")
        });
    let zone =
        near.map(|selection| MapChange::Zone((!selection.is_empty()).then_some(MapZone { selection, radius: reach })));
    let size = size.map(|(parameter, value)| MapChange::Parameter(parameter.name(), value));
    look.or(opacity).or(size).or(zone).or(reached.then_some(MapChange::Reach(reach)))
}

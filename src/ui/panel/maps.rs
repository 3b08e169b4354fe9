//! The part of the panel for density maps: a contour slider over a histogram, and how the contour is drawn.

use std::sync::{Arc, Weak};

use egui::{DragValue, Mesh, Rect, Stroke, Ui, vec2};

use super::placement;
use crate::model::{LengthUnit, Map};
use crate::parameter::Parameters;
use crate::scene::{Edit, MapChange, MapParameters, MapStyle, MapView, MapZone, Scene};
use crate::ui::UiContext;
use crate::ui::background::BackgroundValue;
use crate::ui::theme::{CORNER_RADIUS, palette};
use crate::ui::widgets::{
    self, Icon, SWATCH_SPACE, SWATCH_WIDTH, SliderTrack, icon_button, in_unit, number_field, row, scene_unit, section,
    segmented_control, selection_field, split_width, visibility_toggle, with_options,
};

const BINS: usize = 84;
/// In points.
const HISTOGRAM_HEIGHT: f32 = 58.0;
/// How far from a selection the contour reaches at first, in angstroms.
const DEFAULT_ZONE_RADIUS: f32 = 2.5;

#[derive(Default)]
pub(super) struct MapsSection {
    histograms: Vec<MapHistogram>,
}

struct MapHistogram {
    map: Weak<Map>,
    counts: BackgroundValue<Vec<u64>>,
}

impl MapsSection {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut UiContext, scene: &Scene) {
        self.histograms.retain(|histogram| histogram.map.strong_count() > 0);
        for view in &cx.app.document().maps {
            let Some(index) = scene.document.maps.iter().position(|shown| shown.name == view.name) else { continue };
            let map = &scene.maps[index];
            let weak = Arc::downgrade(&scene.maps[index]);
            let known = self.histograms.iter().position(|other| other.map.ptr_eq(&weak)).unwrap_or_else(|| {
                let map = map.clone();
                self.histograms
                    .push(MapHistogram { map: weak, counts: BackgroundValue::new(move || map.histogram(BINS)) });
                self.histograms.len() - 1
            });
            let counts = self.histograms[known].counts.get(ui).map_or(&[][..], Vec::as_slice);
            section(ui, &view.source.title(), |ui| {
                let close = icon_button(ui, Icon::X, false, &format!("Close {}", view.name), "Close this map");
                cx.send_if(close.clicked().then(|| Edit::Delete(view.name.clone())));
                cx.send_if(
                    visibility_toggle(ui, view.visible, &view.name)
                        .map(|on| Edit::Enable { selection: view.name.clone(), on }),
                );
            });
            let change = ui
                .push_id(&view.name, |ui| contour(ui, view, map, counts).or(appearance(ui, view, scene_unit(scene))))
                .inner;
            cx.send_if(change.map(|change| Edit::Map(view.name.clone(), change)));
            cx.send_if(
                ui.push_id((&view.name, "placement"), |ui| {
                    placement::transform(ui, &view.name, view.transform, scene_unit(scene))
                })
                .inner,
            );
        }
    }
}

fn contour(ui: &mut Ui, view: &MapView, map: &Map, counts: &[u64]) -> Option<MapChange> {
    let statistics = map.statistics();
    let palette = palette(ui);
    // A map may have one value throughout.
    let [extent, sigma] = [statistics.max - statistics.min, statistics.sigma].map(|spread| spread.max(1e-30));
    let tip = "Drag to set the contour's level. The bars count the voxels of each value, on a logarithmic scale.";
    let track = SliderTrack::new(ui, vec2(ui.available_width(), HISTOGRAM_HEIGHT), "Contour", tip);
    let rect = track.response.rect;
    let level = track.held.unwrap_or(((view.level - statistics.min) / extent).into());
    ui.painter().rect_filled(rect, CORNER_RADIUS, palette.well);
    let mut bars = Mesh::default();
    let most = (counts.iter().copied().max().unwrap_or(1) as f32).ln_1p();
    for (bin, &count) in counts.iter().enumerate() {
        let [left, right] = [bin, bin + 1].map(|edge| edge as f64 / BINS as f64);
        let top = rect.bottom() - 4.0 - (rect.height() - 8.0) * (count as f32).ln_1p() / most;
        let bar = Rect::from_x_y_ranges(track.x(left)..=track.x(right), top..=rect.bottom() - 4.0);
        bars.add_colored_rect(bar, if left.midpoint(right) >= level { palette.accent } else { palette.outside });
    }
    ui.painter().add(bars);
    ui.painter().vline(track.x(level), rect.y_range(), Stroke::new(2.0, palette.strong));

    let typed = row(ui, "Level", |ui| {
        let width = split_width(ui, 2);
        let mut level = view.level;
        let mut sigmas = (view.level - statistics.mean) / sigma;
        let value = DragValue::new(&mut level).speed(extent / 1000.0);
        let level = number_field(ui, width, value, "Level", "The level in the map's own units").then_some(level);
        let value = DragValue::new(&mut sigmas).speed(0.02).fixed_decimals(2).suffix(" σ");
        let sigmas = number_field(ui, width, value, "Sigmas", "The level in standard deviations above the mean")
            .then_some(sigmas);
        level.map(MapChange::Level).or(sigmas.map(MapChange::Sigmas))
    });
    typed.or(track.moved.map(|fraction| MapChange::Level(statistics.min + extent * fraction as f32)))
}

fn appearance(ui: &mut Ui, view: &MapView, unit: LengthUnit) -> Option<MapChange> {
    let look = row(ui, "Style", |ui| {
        let style = with_options(|styles| {
            segmented_control(ui, ui.available_width() - SWATCH_SPACE, styles, |style| style == view.style)
        });
        style
            .map(MapChange::Style)
            .or(widgets::colour(ui, SWATCH_WIDTH, view.colour, "Colour of the map").map(MapChange::Colour))
    });
    let opacity = widgets::opacity(ui, view.opacity).map(MapChange::Opacity);
    let sizes = if view.style == MapStyle::Mesh { MapParameters::ALL } else { &[] };
    let size = widgets::parameters(ui, sizes, |size| view.parameters.get(size.name()).unwrap_or_else(size.default));
    let atoms = &*view.zone.as_ref().map_or(String::new(), |zone| zone.selection.to_string());
    let mut reach = view.zone.as_ref().map_or(DEFAULT_ZONE_RADIUS, |zone| zone.radius);
    let near =
        row(ui, "Near", |ui| selection_field(ui, atoms, "Everywhere", "Near", "Draw the map only near these atoms"));
    let reached = !atoms.is_empty()
        && row(ui, "Reach", |ui| {
            let value = in_unit(DragValue::new(&mut reach).range(0.5..=100.0).speed(0.05), unit, 2);
            number_field(ui, split_width(ui, 1), value, "Reach", "How far from those atoms the map is drawn")
        });
    let zone =
        near.map(|selection| MapChange::Zone((!selection.is_empty()).then_some(MapZone { selection, radius: reach })));
    let size = size.map(|(parameter, value)| MapChange::Parameter(parameter.name(), value));
    look.or(opacity).or(size).or(zone).or(reached.then_some(MapChange::Reach(reach)))
}

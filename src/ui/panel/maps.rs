//! The part of the panel for density maps: a contour slider over a histogram, and how the contour is drawn.

use std::sync::{Arc, Weak};

use egui::{DragValue, Mesh, Rect, Stroke, Ui, vec2};

use super::placement;
use crate::model::{LengthUnit, Map, MapKind};
use crate::parameter::Parameters;
use crate::scene::{Edit, Field, MapChange, MapParameters, MapStyle, MapView, MapZone, Scene};
use crate::ui::UiContext;
use crate::ui::background::BackgroundValue;
use crate::ui::theme::{CORNER_RADIUS, palette};
use crate::ui::widgets::{
    self, Icon, SWATCH_SPACE, SWATCH_WIDTH, SelectOption, SliderTrack, combo_box, icon_button, in_unit, number_field,
    option, row, scene_unit, section, segmented_control, selection_field, split_width, visibility_toggle, with_options,
};

const BINS: usize = 84;
/// In points.
const HISTOGRAM_HEIGHT: f32 = 58.0;
/// How far from a selection the contour reaches at first, in angstroms.
const DEFAULT_ZONE_RADIUS: f32 = 2.5;
const KINDS: [SelectOption<MapKind>; 2] = [
    option(MapKind::Density, "2Fo−Fc", "Draw it as a density: a blue mesh at 1.5 σ"),
    option(MapKind::Difference, "Fo−Fc", "Draw it as a difference: green and red meshes at ±3 σ"),
];
const COMPUTED_KINDS: [SelectOption<MapKind>; 2] = [
    option(MapKind::Charge, "One sign", "Draw it as a charge density: one surface"),
    option(MapKind::Orbital, "Both signs", "Draw it as an orbital: positive and negative lobes in two colours"),
];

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
            // The maps and the atoms of one file are told apart by their names.
            let title =
                if view.index == 0 && !map.kind().is_computed() { view.source.title() } else { view.name.clone() };
            section(ui, &title, |ui| {
                let close = icon_button(ui, Icon::X, false, &format!("Close {}", view.name), "Close this map");
                cx.send_if(close.clicked().then(|| Edit::Delete(view.name.clone())));
                cx.send_if(
                    visibility_toggle(ui, view.visible, &view.name)
                        .map(|on| Edit::Enable { selection: view.name.clone(), on }),
                );
                // With no structure open there is no Model page to do so.
                if scene.files.is_empty() && scene.maps.len() > 1 {
                    let tip = "Drag this map in the picture";
                    if icon_button(ui, Icon::Move, false, &format!("Move {}", view.name), tip).clicked() {
                        placement::start_moving(cx, &view.name);
                    }
                }
            });
            let change = ui
                .push_id(&view.name, |ui| {
                    let level = contour(ui, view, map, counts).or(kind(ui, view, map));
                    level.or(appearance(ui, view)).or(colouring(ui, view, &scene.document.maps)).or(extent(
                        ui,
                        view,
                        scene_unit(scene),
                    ))
                })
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
    let fraction = |level: f32| f64::from((level - statistics.min) / extent);
    let level = track.held.unwrap_or(fraction(view.level));
    let (upper, lower) = view.levels(map);
    let upper = if lower.is_some() { fraction(upper) } else { level };
    ui.painter().rect_filled(rect, CORNER_RADIUS, palette.well);
    let mut bars = Mesh::default();
    let most = (counts.iter().copied().max().unwrap_or(1) as f32).ln_1p();
    for (bin, &count) in counts.iter().enumerate() {
        let [left, right] = [bin, bin + 1].map(|edge| edge as f64 / BINS as f64);
        let top = rect.bottom() - 4.0 - (rect.height() - 8.0) * (count as f32).ln_1p() / most;
        let bar = Rect::from_x_y_ranges(track.x(left)..=track.x(right), top..=rect.bottom() - 4.0);
        let middle = left.midpoint(right);
        let is_enclosed = middle >= upper || lower.is_some_and(|lower| middle <= fraction(lower));
        bars.add_colored_rect(bar, if is_enclosed { palette.accent } else { palette.outside });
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

/// The row that says which of a crystal's maps this is, or whether a computed one has both signs.
fn kind(ui: &mut Ui, view: &MapView, map: &Map) -> Option<MapChange> {
    let kinds = if map.is_crystallographic() { &KINDS } else { map.kind().is_computed().then_some(&COMPUTED_KINDS)? };
    let is_current = |kind: MapKind| kind.has_both_signs() == view.negative.is_some();
    row(ui, "Kind", |ui| segmented_control(ui, ui.available_width(), kinds, is_current)).map(MapChange::Kind)
}

fn appearance(ui: &mut Ui, view: &MapView) -> Option<MapChange> {
    let look = row(ui, "Style", |ui| {
        let width = ui.available_width() - SWATCH_SPACE * view.negative.map_or(1.0, |_| 2.0);
        let style = with_options(|styles| segmented_control(ui, width, styles, |style| style == view.style));
        let colour = widgets::colour(ui, SWATCH_WIDTH, view.colour, "Colour of the map");
        let negative =
            view.negative.and_then(|own| widgets::colour(ui, SWATCH_WIDTH, own, "Colour of negative values"));
        let negative = negative.map(|colour| MapChange::Negative(Some(colour)));
        style.map(MapChange::Style).or(colour.map(MapChange::Colour)).or(negative)
    });
    let opacity = widgets::opacity(ui, view.opacity).map(MapChange::Opacity);
    let sizes = if view.style == MapStyle::Mesh { MapParameters::ALL } else { &[] };
    let size = widgets::parameters(ui, sizes, |size| view.parameters.get(size.name()).unwrap_or_else(size.default));
    look.or(opacity).or(size.map(|(parameter, value)| MapChange::Parameter(parameter.name(), value)))
}

/// The rows that colour a surface by the values of another map, if there is one.
fn colouring(ui: &mut Ui, view: &MapView, maps: &[MapView]) -> Option<MapChange> {
    if view.colouring.is_none() && (view.style == MapStyle::Mesh || maps.len() < 2) {
        return None;
    }
    let others = maps.iter().filter(|other| other.name != view.name);
    let mut options = vec![option(None, "One colour", "The colour beside its style")];
    options
        .extend(others.map(|other| option(Some(Field::Map(other.name.clone())), &other.name, "By this map's values")));
    let current = view.colouring.as_ref().map(|colouring| colouring.field.clone());
    let tip = "Colour it by the values of another map, such as one of local resolution";
    let chosen = row(ui, "Colour by", |ui| combo_box(ui, &current, &options, "Colour by", tip));
    let chosen =
        chosen.map(|field| field.map_or(MapChange::Colour(view.colour), |field| MapChange::Colouring(field.into())));
    chosen.or(view.colouring.as_ref().and_then(|current| widgets::field_ramp(ui, current)).map(MapChange::Colouring))
}

/// The rows that say where the contour is drawn.
fn extent(ui: &mut Ui, view: &MapView, unit: LengthUnit) -> Option<MapChange> {
    let atoms = &*view.zone.as_ref().map_or(String::new(), |zone| zone.selection.to_string());
    let reach = view.zone.as_ref().map(|zone| zone.radius);
    let follows = reach.is_none() && view.radius.is_some();
    let near = row(ui, "Near", |ui| {
        widgets::right_to_left(ui, |ui| {
            let tip = "Draw the map only around the centre of view, wherever that goes";
            let follow = icon_button(ui, Icon::LocateFixed, follows, "Follow the view", tip);
            let follow = follow.clicked().then_some(MapChange::Radius((!follows).then_some(MapView::DEFAULT_RADIUS)));
            let hint = if view.radius.is_some() { "The centre of view" } else { "Everywhere" };
            let typed = selection_field(ui, atoms, hint, "Near", "Draw the map only near these atoms");
            let radius = reach.unwrap_or(DEFAULT_ZONE_RADIUS);
            let zone = |selection: String| (!selection.is_empty()).then_some(MapZone { selection, radius });
            follow.or(typed.map(zone).map(MapChange::Zone))
        })
    });
    let Some(mut radius) = reach.or(view.radius) else { return near };
    let is_changed = row(ui, "Reach", |ui| {
        let value = in_unit(DragValue::new(&mut radius).range(0.5..=100.0).speed(0.05), unit, 2);
        number_field(ui, split_width(ui, 1), value, "Reach", "How far from there the map is drawn")
    });
    near.or(is_changed.then_some(if follows { MapChange::Radius(Some(radius)) } else { MapChange::Reach(radius) }))
}

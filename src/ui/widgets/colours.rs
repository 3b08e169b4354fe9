//! Controls for colours and colourings.

use egui::accesskit::Role;
use egui::ecolor::{Hsva, HsvaGamma};
use egui::{Color32, DragValue, Mesh, Rect, Response, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};

use super::{
    Icon, announce, choose, dropdown, entry, figures, listed, menu, number, popup, retype, row, share, slider, small,
    tool,
};
use crate::parameter::{Choice, Colour};
use crate::scene::{ColourMap, Colouring, Scene, Scheme};
use crate::ui::theme::{ROW, palette};

/// What one colour for all begins as, and what that of carbons does. Sticks must stand out from a pale cartoon.
const PALE: Colour = Colour::hex(0xd9d9ff);
const CARBONS: Colour = Colour::hex(0x45d0e0);
/// How many swatches lie side by side.
const ACROSS: usize = 9;

fn painted(Colour([red, green, blue]): Colour) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// A patch of a colour.
fn swatch(ui: &mut Ui, size: Vec2, colour: Colour, name: &str, tip: &str) -> Response {
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    let edge = if response.hovered() { palette(ui).strong } else { palette(ui).hover };
    ui.painter().rect(rect, 4, painted(colour), Stroke::new(1.0, edge), StrokeKind::Inside);
    announce(ui, response, Role::ColorWell, false, name, tip)
}

/// A small patch of a colour, which is no control.
pub fn chip(ui: &mut Ui, colour: Colour) {
    let (_, rect) = ui.allocate_space(Vec2::splat(12.0));
    ui.painter().rect(rect, 3, painted(colour), Stroke::new(1.0, palette(ui).hover), StrokeKind::Inside);
}

/// A swatch of each named colour. A click on one closes the popup that holds them.
fn swatches(ui: &mut Ui) -> Option<Colour> {
    let mut chosen = None;
    ui.spacing_mut().item_spacing = Vec2::splat(3.0);
    for line in Colour::NAMES.chunks(ACROSS) {
        ui.horizontal(|ui| {
            for &(name, colour) in line {
                if swatch(ui, Vec2::splat(ROW), colour, name, name).clicked() {
                    chosen = Some(colour);
                    ui.close();
                }
            }
        });
    }
    chosen
}

/// A patch that opens the named colours and a picker of any other.
pub fn colour(ui: &mut Ui, width: f32, current: Colour, name: &str) -> Option<Colour> {
    popup(&swatch(ui, vec2(width, ROW), current, name, "Choose a colour"), |ui| {
        ui.set_width(ACROSS as f32 * (ROW + 3.0) - 3.0);
        let named = swatches(ui);
        ui.add_space(4.0);
        let typed =
            row(ui, "Code", |ui| retype(ui, &current.to_string(), "", "Colour code", "#RRGGBB, or a colour's name"));
        named.or(mixer(ui, current)).or(typed.and_then(|typed| typed.parse().ok()))
    })
}

/// Sliders for hue, saturation and brightness.
fn mixer(ui: &mut Ui, current: Colour) -> Option<Colour> {
    // Grey has no hue, so the sliders' own values are kept for as long as they give the colour.
    let (id, to_colour) = (ui.make_persistent_id("mixer"), |mixed| Colour(Hsva::from(mixed).to_srgb()));
    let kept = ui.data(|data| data.get_temp::<HsvaGamma>(id)).filter(|&kept| to_colour(kept) == current);
    let (mut mixed, mut changed) = (kept.unwrap_or(painted(current).into()), false);
    let parts = [
        (&mut mixed.h, "Hue", 360.0, "°"),
        (&mut mixed.s, "Strength", 100.0, "%"),
        (&mut mixed.v, "Light", 100.0, "%"),
    ];
    for (part, name, most, unit) in parts {
        let tip = "Mix a colour of your own";
        if let Some(value) = row(ui, name, |ui| slider(ui, f64::from(*part) * most, 0.0..=most, unit, name, tip)) {
            (*part, changed) = ((value / most) as f32, true);
        }
    }
    ui.data_mut(|data| data.insert_temp(id, mixed));
    changed.then(|| to_colour(mixed))
}

/// The contents of a popup that colours some atoms at one click.
pub fn quick_colouring(ui: &mut Ui, scene: &Scene) -> Option<Colouring> {
    let id = egui::Id::unique("carbons only");
    let mut carbons = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    ui.set_width(ACROSS as f32 * (ROW + 3.0) - 3.0);
    let choices =
        [(false, "All atoms", "Give all atoms the colour"), (true, "Carbons only", "Colour the rest by element")];
    carbons = super::segments(ui, ui.available_width(), &choices, |choice| choice == carbons).unwrap_or(carbons);
    ui.data_mut(|data| data.insert_temp(id, carbons));
    let colour = swatches(ui).map(if carbons { Colouring::Carbons } else { Colouring::Uniform });
    ui.separator();
    ui.spacing_mut().item_spacing.y = 0.0;
    let scheme = schemes(ui, scene, None).inspect(|_| ui.close());
    colour.or(scheme)
}

/// The lines of a menu for each scheme that means something in this scene.
fn schemes(ui: &mut Ui, scene: &Scene, current: Option<&Colouring>) -> Option<Colouring> {
    let suits = |scheme| {
        scene.files.iter().any(|file| match scheme {
            Scheme::Element | Scheme::Distance => true,
            Scheme::Chunk | Scheme::Part => !file.structure.chunks.is_empty(),
            Scheme::Copy => file.parts.iter().any(|part| part.operators.len() > 1),
            Scheme::Confidence => file.structure.column("b_factor").is_some(),
            _ => file.structure.residue_count() > 1,
        })
    };
    let rows = Scheme::ALL
        .iter()
        .filter(|&&scheme| suits(scheme))
        .map(|&scheme| (Colouring::Scheme(scheme), scheme.variant().about));
    rows.filter(|(scheme, tip)| entry(ui, Some(scheme) == current, &describe(scheme), tip))
        .fold(None, |_, row| Some(row.0))
}

fn describe(colouring: &Colouring) -> String {
    match colouring {
        Colouring::Scheme(Scheme::Part) => "As in the part".into(),
        Colouring::Scheme(scheme) => format!("By {}", scheme.name()),
        Colouring::Uniform(_) => "One colour".into(),
        Colouring::Carbons(_) => "Carbons only".into(),
        Colouring::Column { name, .. } => format!("By {name}"),
    }
}

/// The rows of the panel that edit a colouring.
pub fn colouring(ui: &mut Ui, scene: &Scene, current: &Colouring) -> Option<Colouring> {
    let (own, map) = match *current {
        Colouring::Uniform(colour) | Colouring::Carbons(colour) => (Some(colour), ColourMap::Viridis),
        Colouring::Column { map, .. } => (None, map),
        Colouring::Scheme(_) => (None, ColourMap::Viridis),
    };
    let chosen = row(ui, "Colour", |ui| {
        let width = ui.available_width() - own.map_or(0.0, |_| 42.0);
        let rule = menu(&dropdown(ui, width, &describe(current), "Colouring", "What decides an atom's colour"), |ui| {
            let offer = |ui: &mut Ui, colouring: Colouring, tip| {
                entry(ui, describe(&colouring) == describe(current), &describe(&colouring), tip).then_some(colouring)
            };
            let uniform = offer(ui, Colouring::Uniform(own.unwrap_or(PALE)), "One colour for all atoms");
            let carbons = offer(ui, Colouring::Carbons(own.unwrap_or(CARBONS)), "Colour the rest by element");
            let scheme = schemes(ui, scene, Some(current));
            ui.label(small("  Values"));
            let columns = scene.columns().into_iter().map(|name| Colouring::Column { name, map, range: None });
            let column = columns.fold(None, |chosen, column| offer(ui, column, "Through a colour map").or(chosen));
            uniform.or(carbons).or(scheme).or(column)
        });
        let with = if matches!(current, Colouring::Carbons(_)) { Colouring::Carbons } else { Colouring::Uniform };
        rule.or(own.and_then(|own| colour(ui, 36.0, own, "Colour")).map(with))
    });
    let Colouring::Column { name, range, .. } = current else { return chosen };
    let with = |map, range| Colouring::Column { name: name.clone(), map, range };
    let mapped =
        row(ui, "Map", |ui| listed(|maps| choose(ui, &map, maps, "Colour map", "The colours that values get")));
    let ranged = range.and_then(|range| {
        row(ui, "", |ui| ramp(ui, map));
        row(ui, "Range", |ui| ends(ui, range))
    });
    chosen.or(mapped.map(|map| with(map, *range))).or(ranged.map(|range| with(map, range)))
}

fn ramp(ui: &mut Ui, map: ColourMap) {
    let (rect, colours, mut mesh) =
        (ui.allocate_space(vec2(ui.available_width(), 8.0)).1, map.colours(), Mesh::default());
    let step = rect.width() / 32.0;
    for (place, &colour) in colours.iter().skip(4).step_by(8).enumerate() {
        let left = rect.left() + step * place as f32;
        mesh.add_colored_rect(Rect::from_x_y_ranges(left..=left + step, rect.y_range()), painted(colour));
    }
    ui.painter().add(mesh);
}

/// Gives a new range, or none in its place for the range of this frame's values.
fn ends(ui: &mut Ui, mut range: [f32; 2]) -> Option<Option<[f32; 2]>> {
    let (width, speed, mut changed) = (share(ui, 2) - 14.0, (range[1] - range[0]).abs() / 200.0, false);
    for (end, name) in range.iter_mut().zip(["Lowest value", "Highest value"]) {
        changed |= number(
            ui,
            width,
            DragValue::new(end).speed(speed).custom_formatter(|end, _| figures(end)),
            name,
            "An end of the colour map, for all frames",
        );
    }
    let refit = tool(ui, Icon::UnfoldHorizontal, false, "Fit the range", "Take the range of this frame's values");
    (changed && range[0] != range[1]).then_some(Some(range)).or(refit.clicked().then_some(None))
}

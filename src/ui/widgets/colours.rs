//! Controls for colours and colourings.

use egui::accesskit::Role;
use egui::ecolor::{Hsva, HsvaGamma};
use egui::{Color32, DragValue, Mesh, Rect, Response, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};

use super::{
    Icon, combo_box, deferred_text_field, describe_custom, dropdown, format_significant, icon_button, menu, menu_item,
    number_field, option, popup, row, slider, small, split_width, with_options,
};
use crate::parameter::{Choice, Colour};
use crate::scene::{ColourMap, Colouring, Field, FieldColouring, Scene, Scheme};
use crate::ui::theme::{ROW_HEIGHT, palette};

/// What one colour for all begins as, and what that of carbons does. Sticks must stand out from a pale cartoon.
const DEFAULT_UNIFORM: Colour = Colour::hex(0xd9d9ff);
const DEFAULT_CARBONS: Colour = Colour::hex(0x45d0e0);
/// How many swatches lie side by side.
const SWATCH_COLUMNS: usize = 9;
/// The colours that are offered.
const SWATCHES: &str = "red orange yellow green cyan blue purple magenta white grey black salmon pink hotpink lightpink \
    firebrick brown sand wheat lightorange gold paleyellow olive lime palegreen forest teal deepteal palecyan lightblue \
    bluewhite skyblue marine slate violet dark";
/// In points.
const SWATCH_GAP: f32 = 3.0;
const POPUP_WIDTH: f32 = SWATCH_COLUMNS as f32 * (ROW_HEIGHT + SWATCH_GAP) - SWATCH_GAP;
/// The width of a swatch at the end of a row, and the same with the gap before it.
pub const SWATCH_WIDTH: f32 = 36.0;
pub const SWATCH_SPACE: f32 = SWATCH_WIDTH + 6.0;
/// How many colours show a colour map.
const RAMP_STEPS: usize = 32;

pub fn to_color32(Colour([red, green, blue]): Colour) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// A patch of a colour.
fn swatch(ui: &mut Ui, size: Vec2, colour: Colour, name: &str, tip: &str) -> Response {
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    let edge = if response.hovered() { palette(ui).strong } else { palette(ui).hover };
    ui.painter().rect(rect, 4, to_color32(colour), Stroke::new(1.0, edge), StrokeKind::Inside);
    describe_custom(ui, response, Role::ColorWell, false, name, tip)
}

/// A small patch of a colour, which is no control.
pub fn colour_chip(ui: &mut Ui, colour: Colour) {
    let (_, rect) = ui.allocate_space(Vec2::splat(12.0));
    ui.painter().rect(rect, 3, to_color32(colour), Stroke::new(1.0, palette(ui).hover), StrokeKind::Inside);
}

/// A swatch of each colour that is offered. A click on one closes the popup that holds them.
fn swatches(ui: &mut Ui) -> Option<Colour> {
    let mut chosen = None;
    ui.spacing_mut().item_spacing = Vec2::splat(SWATCH_GAP);
    let named = SWATCHES.split_whitespace().filter_map(|name| Some((name, name.parse::<Colour>().ok()?)));
    for line in Vec::from_iter(named).chunks(SWATCH_COLUMNS) {
        ui.horizontal(|ui| {
            for &(name, colour) in line {
                if swatch(ui, Vec2::splat(ROW_HEIGHT), colour, name, name).clicked() {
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
    popup(&swatch(ui, vec2(width, ROW_HEIGHT), current, name, "Choose a colour"), |ui| {
        ui.set_width(POPUP_WIDTH);
        let named = swatches(ui);
        ui.add_space(4.0);
        let typed = row(ui, "Code", |ui| {
            deferred_text_field(ui, &current.to_string(), "", "Colour code", "#RRGGBB, or a colour's name")
        });
        named.or(hsv_sliders(ui, current)).or(typed.and_then(|typed| typed.parse().ok()))
    })
}

/// Sliders for hue, saturation and brightness.
fn hsv_sliders(ui: &mut Ui, current: Colour) -> Option<Colour> {
    // Grey has no hue, so the sliders' own values are kept for as long as they give the colour.
    let id = ui.make_persistent_id("hsv");
    let to_colour = |mixed| Colour(Hsva::from(mixed).to_srgb());
    let kept = ui.data(|data| data.get_temp::<HsvaGamma>(id)).filter(|&kept| to_colour(kept) == current);
    let mut mixed = kept.unwrap_or(to_color32(current).into());
    let mut changed = false;
    let mut channel_slider = |channel: &mut f32, name: &str, max: f64, unit: &str| {
        let tip = "Mix a colour of your own";
        if let Some(value) = row(ui, name, |ui| slider(ui, f64::from(*channel) * max, 0.0..=max, unit, name, tip)) {
            *channel = (value / max) as f32;
            changed = true;
        }
    };
    channel_slider(&mut mixed.h, "Hue", 360.0, "°");
    channel_slider(&mut mixed.s, "Strength", 100.0, "%");
    channel_slider(&mut mixed.v, "Light", 100.0, "%");
    ui.data_mut(|data| data.insert_temp(id, mixed));
    changed.then(|| to_colour(mixed))
}

/// The contents of a popup that colours some atoms at one click.
pub fn quick_colouring(ui: &mut Ui, scene: &Scene) -> Option<Colouring> {
    let id = egui::Id::unique("carbons only");
    let mut carbons = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    ui.set_width(POPUP_WIDTH);
    let choices = [
        option(false, "All atoms", "Give all atoms the colour"),
        option(true, "Carbons only", "Colour the rest by element"),
    ];
    carbons =
        super::segmented_control(ui, ui.available_width(), &choices, |choice| choice == carbons).unwrap_or(carbons);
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
            Scheme::Species => file.structure.is_periodic(),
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
    let has_residues = suits(Scheme::Residue);
    let has_charges = has_residues || scene.files.iter().any(|file| file.structure.column("charge").is_some());
    let fields = [
        has_residues.then_some((Field::Hydrophobicity, "By amino acid, on the scale of Kyte and Doolittle")),
        has_charges.then_some((Field::Coulomb, "By the electrostatic potential of the charges: red is negative")),
        scene.document.alignments().next().map(|_| (Field::Deviation, "By distance from the aligned residue")),
    ];
    let maps = scene.document.maps.iter().map(|view| (Field::Map(view.name.clone()), "By the values of this map"));
    let fields = fields.into_iter().flatten().chain(maps).map(|(field, tip)| (Colouring::Field(field.into()), tip));
    rows.chain(fields)
        .filter(|(scheme, tip)| menu_item(ui, Some(describe(scheme)) == current.map(describe), &describe(scheme), tip))
        .fold(None, |_, (scheme, _)| Some(scheme))
}

fn describe(colouring: &Colouring) -> String {
    match colouring {
        Colouring::Scheme(Scheme::Part) => "As in the part".into(),
        Colouring::Scheme(scheme) => format!("By {}", scheme.name()),
        Colouring::Field(FieldColouring { field: Field::Coulomb, .. }) => "By Coulomb potential".into(),
        Colouring::Field(colouring) => format!("By {}", colouring.field),
        Colouring::Uniform(_) => "One colour".into(),
        Colouring::Carbons(_) => "Carbons only".into(),
        Colouring::Listed(_) => "Atom by atom".into(),
        Colouring::Column { name, .. } => format!("By {name}"),
    }
}

/// The rows of the panel that edit a colouring.
pub fn colouring(ui: &mut Ui, scene: &Scene, current: &Colouring) -> Option<Colouring> {
    let (own, map) = match *current {
        Colouring::Uniform(colour) | Colouring::Carbons(colour) => (Some(colour), ColourMap::Viridis),
        Colouring::Column { map, .. } => (None, map),
        Colouring::Scheme(_) | Colouring::Field(_) | Colouring::Listed(_) => (None, ColourMap::Viridis),
    };
    let chosen = row(ui, "Colour", |ui| {
        let width = ui.available_width() - own.map_or(0.0, |_| SWATCH_SPACE);
        let picked =
            menu(&dropdown(ui, width, &describe(current), "Colouring", "What decides an atom's colour"), |ui| {
                let item_for = |ui: &mut Ui, colouring: Colouring, tip| {
                    menu_item(ui, describe(&colouring) == describe(current), &describe(&colouring), tip)
                        .then_some(colouring)
                };
                let uniform =
                    item_for(ui, Colouring::Uniform(own.unwrap_or(DEFAULT_UNIFORM)), "One colour for all atoms");
                let carbons =
                    item_for(ui, Colouring::Carbons(own.unwrap_or(DEFAULT_CARBONS)), "Colour the rest by element");
                let scheme = schemes(ui, scene, Some(current));
                ui.label(small("  Values"));
                let columns = scene.columns().into_iter().map(|name| Colouring::Column { name, map, range: None });
                let column = columns.fold(None, |chosen, column| item_for(ui, column, "By its values").or(chosen));
                uniform.or(carbons).or(scheme).or(column)
            });
        let with = if matches!(current, Colouring::Carbons(_)) { Colouring::Carbons } else { Colouring::Uniform };
        picked.or(own.and_then(|own| colour(ui, SWATCH_WIDTH, own, "Colour")).map(with))
    });
    chosen.or(match current {
        Colouring::Column { name, range: range @ Some(_), .. } => {
            ramp(ui, map, *range).map(|(map, range)| Colouring::Column { name: name.clone(), map, range })
        }
        Colouring::Field(colouring) => field_ramp(ui, colouring).map(Colouring::Field),
        _ => None,
    })
}

/// The rows for the colour map and the range of a colouring by a field.
pub fn field_ramp(ui: &mut Ui, current: &FieldColouring) -> Option<FieldColouring> {
    let (map, range) = ramp(ui, current.ramp().0, current.range)?;
    Some(FieldColouring { field: current.field.clone(), map: Some(map), range })
}

/// The rows for a colour map and its range. Gives both if either is changed.
fn ramp(ui: &mut Ui, map: ColourMap, range: Option<[f32; 2]>) -> Option<(ColourMap, Option<[f32; 2]>)> {
    let mapped = row(ui, "Map", |ui| {
        with_options(|maps| combo_box(ui, &map, maps, "Colour map", "The colours that values get"))
    });
    let ranged = range.and_then(|range| {
        row(ui, "", |ui| colour_ramp(ui, map));
        row(ui, "Range", |ui| range_fields(ui, range))
    });
    mapped.map(|map| (map, range)).or(ranged.map(|range| (map, range)))
}

fn colour_ramp(ui: &mut Ui, map: ColourMap) {
    let rect = ui.allocate_space(vec2(ui.available_width(), 8.0)).1;
    let colours = map.colours();
    let mut mesh = Mesh::default();
    let step = rect.width() / RAMP_STEPS as f32;
    let stride = colours.len() / RAMP_STEPS;
    for (index, &colour) in colours.iter().skip(stride / 2).step_by(stride).enumerate() {
        let left = rect.left() + step * index as f32;
        mesh.add_colored_rect(Rect::from_x_y_ranges(left..=left + step, rect.y_range()), to_color32(colour));
    }
    ui.painter().add(mesh);
}

/// Gives a new range, or none in its place for the range of this frame's values.
fn range_fields(ui: &mut Ui, mut range: [f32; 2]) -> Option<Option<[f32; 2]>> {
    let width = split_width(ui, 2) - 14.0;
    let speed = (range[1] - range[0]).abs() / 200.0;
    let mut changed = false;
    for (end, name) in range.iter_mut().zip(["Lowest value", "Highest value"]) {
        changed |= number_field(
            ui,
            width,
            DragValue::new(end).speed(speed).custom_formatter(|end, _| format_significant(end)),
            name,
            "An end of the colour map, for all frames",
        );
    }
    let refit =
        icon_button(ui, Icon::UnfoldHorizontal, false, "Fit the range", "Take the range of this frame's values");
    (changed && range[0] != range[1]).then_some(Some(range)).or(refit.clicked().then_some(None))
}

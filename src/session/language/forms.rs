//! The commands whose arguments take more than a line to read.

use std::path::PathBuf;

use super::Setting;
use super::arguments::{CommandArguments, Parsed, path, point, real, reals, single, switch, unquoted, value, whole};
use crate::analysis::CellShape;
use crate::model::MapKind;
use crate::parameter::Choice;
use crate::scene::{
    AtomEdit, CURRENT, Caption, ClipChange, ColourMap, Colouring, CopiedFrames, Cutoff, Edit, Field, FieldColouring,
    LabelOffset, LayerChange, MapChange, MeasurementKind, ParticleType, Periodic, Property, Quantity, Scheme, Template,
    column_name, style_parameters,
};
use crate::session::{Command, Export, Open, Shots};
use crate::shapes::Style;

pub(super) fn load(arguments: &CommandArguments) -> Parsed<Command> {
    let files = [arguments.maybe("path", path)?, arguments.maybe("trajectory", path)?].into_iter().flatten().collect();
    Ok(Open {
        files,
        format: arguments.maybe("format", value)?,
        together: arguments.get("trajectory").is_some(),
        name: arguments.optional("name"),
        data: arguments.get("data").map_or(Ok(Vec::new()), paths)?,
        ..Open::default()
    }
    .into())
}

/// Paths that are joined as in `PATH`.
fn paths(text: &str) -> Parsed<Vec<PathBuf>> {
    std::env::split_paths(&path(text)?).map(|part| path(&part.to_string_lossy())).collect()
}

pub(super) fn save(arguments: &CommandArguments) -> Parsed<Command> {
    let path = arguments.read("path", path)?;
    Ok(match arguments.optional("selection") {
        Some(selection) => Command::SaveSelection { path, selection },
        None => Command::Save(path),
    })
}

pub(super) fn fetch(arguments: &CommandArguments) -> Parsed<Command> {
    let id = crate::session::fetch::id(&arguments.text("id"));
    Ok(Open { files: vec![id.into()], name: arguments.optional("name"), ..Open::default() }.into())
}

pub(super) fn create(arguments: &CommandArguments, extracts: bool) -> Parsed<Command> {
    let frames = arguments.maybe("number", value)?.map_or(CopiedFrames::All, CopiedFrames::One);
    let name = arguments.text("name");
    Ok(Edit::Atoms(AtomEdit::Create { name, selection: arguments.selection(), frames, extracts }).into())
}

pub(super) fn pseudoatom(arguments: &CommandArguments) -> Parsed<Command> {
    let position = arguments.read("selection", point).ok();
    let selection = arguments.optional("selection");
    Ok(Edit::Atoms(AtomEdit::Pseudoatom { name: arguments.text("name"), selection, position, radius: 1.0 }).into())
}

pub(super) fn show(arguments: &CommandArguments) -> Parsed<Command> {
    match arguments.get("style") {
        Some("cell") => periodic(arguments, Periodic::Cell(true)),
        Some("labels" | "label") => {
            Ok(Edit::Label { selection: arguments.selection(), caption: Caption::Residue }.into())
        }
        _ => Ok(Edit::Show { style: arguments.read("style", Style::named)?, selection: arguments.selection() }.into()),
    }
}

pub(super) fn hide(arguments: &CommandArguments) -> Parsed<Command> {
    let selection = arguments.selection();
    match arguments.get("style") {
        Some("cell") => periodic(arguments, Periodic::Cell(false)),
        Some("labels" | "label") => Ok(Edit::Label { selection, caption: Caption::None }.into()),
        None | Some("everything" | "all") => Ok(Edit::Hide { style: None, selection }.into()),
        Some(style) => Ok(Edit::Hide { style: Some(Style::named(style)?), selection }.into()),
    }
}

pub(super) fn cartoon(arguments: &CommandArguments) -> Parsed<Command> {
    let setting = Setting::named("cartoon_shape", "setting", std::iter::empty())?;
    setting.command(arguments.get("shape"), arguments.optional("selection"))
}

pub(super) fn periodic(arguments: &CommandArguments, change: Periodic) -> Parsed<Command> {
    Ok(Edit::Periodic { file: arguments.optional("file"), change }.into())
}

pub(super) fn wrap(arguments: &CommandArguments) -> Parsed<Command> {
    let text = arguments.text("on");
    let change = switch(&text).map(Periodic::Wrap).or_else(|_| CellShape::named(&text).map(Periodic::WrapAs));
    periodic(arguments, change.map_err(|_| format!("expected on, off, compact or triclinic, but found {text:?}"))?)
}

/// The selection, unless it is `off`.
pub(super) fn unless_off(arguments: &CommandArguments) -> Option<String> {
    arguments.optional("selection").filter(|selection| selection != "off")
}

pub(super) fn layer(arguments: &CommandArguments) -> Parsed<Command> {
    let text = arguments.text("value");
    let give = |property| LayerChange::Property { property, selection: arguments.optional("selection") };
    let change = match &*arguments.text("property") {
        "selection" => LayerChange::Selection(text),
        "name" => LayerChange::Title(unquoted(&text).unwrap_or(&text).into()),
        "style" => LayerChange::Style(Style::named(&text)?),
        "vector" => LayerChange::Vector(text),
        "color" | "colour" => give(Property::Colouring(Some(text.parse()?))),
        "opacity" => give(Property::Opacity(single(&text)?)),
        "visible" => LayerChange::Visible(switch(&text)?),
        "clipped" => LayerChange::Clipped(switch(&text)?),
        "unhide" => LayerChange::Unhide(arguments.maybe("value", whole)?),
        "remove" => LayerChange::Remove,
        other => {
            let known = "name, selection, style, vector, color, opacity, visible, clipped, unhide, remove \
                or a size such as stick_radius";
            let parameter = style_parameters().find(|parameter| parameter.names.contains(other));
            let parameter = parameter.ok_or_else(|| format!("expected {known}, but found {other:?}"))?;
            let value = Some(parameter.domain.parse(&text)?);
            give(Property::Parameter { name: parameter.name().into(), value })
        }
    };
    Ok(Edit::Layer(arguments.read("number", whole)?, change).into())
}

/// `set`, or with no value, `unset`.
pub(super) fn set(arguments: &CommandArguments, value: Option<&str>) -> Parsed<Command> {
    let setting = Setting::named(&arguments.text("setting"), "setting", std::iter::empty())?;
    setting.command(value, arguments.optional("selection"))
}

pub(super) fn frame(arguments: &CommandArguments) -> Parsed<Command> {
    Ok(Command::Edit(match arguments.optional("file") {
        Some(file) if arguments.get("number") == Some("off") => Edit::FileFrame { file, frame: None },
        Some(file) => Edit::FileFrame { file, frame: Some(arguments.read("number", value)?) },
        None => Edit::Frame(arguments.read("number", value)?),
    }))
}

pub(super) fn spectrum(arguments: &CommandArguments) -> Parsed<Command> {
    let range = match [arguments.maybe("minimum", single)?, arguments.maybe("maximum", single)?] {
        [Some(low), Some(high)] => Some([low, high]),
        [None, None] => None,
        _ => return Err("give both a minimum and a maximum, or neither".into()),
    };
    let palette = arguments.maybe("palette", ColourMap::named)?;
    let colouring = match arguments.get("column").unwrap_or("count") {
        "count" | "resi" if palette.is_none() && range.is_none() => Colouring::Scheme(Scheme::Position),
        name @ ("count" | "resi") => {
            Colouring::Column { name: name.into(), map: palette.unwrap_or(ColourMap::Turbo), range }
        }
        name if let Some(field) = Field::named(name) => Colouring::Field(FieldColouring { field, map: palette, range }),
        name => Colouring::Column { name: column_name(name).into(), map: palette.unwrap_or(ColourMap::Viridis), range },
    };
    Ok(Edit::colour(colouring, arguments.selection()).into())
}

pub(super) fn numeric_type(arguments: &CommandArguments) -> Parsed<Command> {
    let particle = ParticleType { element: arguments.optional("element"), radius: arguments.maybe("radius", single)? };
    let number = arguments.read("number", whole)?;
    Ok(Edit::Type { file: arguments.optional("file"), number, particle, colour: arguments.maybe("color", value)? }
        .into())
}

pub(super) fn map(arguments: &CommandArguments, change: MapChange) -> Parsed<Command> {
    Ok(Edit::Map(arguments.text("map"), change).into())
}

pub(super) fn map_kind(text: &str) -> Parsed<MapKind> {
    match &*text.to_ascii_lowercase() {
        "density" | "2fo-fc" | "2fofc" => Ok(MapKind::Density),
        "difference" | "fo-fc" | "fofc" => Ok(MapKind::Difference),
        "potential" => Ok(MapKind::Potential),
        "orbital" => Ok(MapKind::Orbital),
        "charge" => Ok(MapKind::Charge),
        _ => Err(format!("expected density, difference, potential, orbital or charge, but found {text:?}")),
    }
}

pub(super) fn level(text: &str) -> Parsed<MapChange> {
    match text.strip_suffix("sigma").or(text.strip_suffix('σ')) {
        Some(sigmas) => single(sigmas).map(MapChange::Sigmas),
        None => single(text).map(MapChange::Level),
    }
}

pub(super) fn measure(arguments: &CommandArguments, kind: MeasurementKind<String>) -> Parsed<Command> {
    Ok(Edit::Measure { name: arguments.optional("name"), kind }.into())
}

pub(super) fn points(arguments: &CommandArguments) -> Parsed<Command> {
    measure(
        arguments,
        MeasurementKind::Points((1..=4).filter_map(|place| arguments.optional(&format!("selection{place}"))).collect()),
    )
}

pub(super) fn sides(arguments: &CommandArguments) -> [String; 2] {
    ["selection1", "selection2"].map(|name| arguments.get(name).unwrap_or("all").into())
}

pub(super) fn distance(arguments: &CommandArguments) -> Parsed<Command> {
    // PyMOL's scripts give a negative cutoff for none, so that a mode can follow it.
    let cutoff = arguments.maybe("cutoff", real)?.filter(|&cutoff| cutoff >= 0.0).map(Cutoff);
    let sides = sides(arguments);
    match (arguments.maybe("mode", whole::<u8>)?, cutoff) {
        (None | Some(0), None) | (Some(4), _) => points(arguments),
        (Some(2), None) => measure(arguments, MeasurementKind::Contacts(sides)),
        (mode @ (None | Some(0 | 2)), Some(cutoff)) => {
            measure(arguments, MeasurementKind::Pairs { sides, cutoff, polar: mode == Some(2) })
        }
        _ => Err("the only other modes are 2, for polar contacts, and 4, for centroids".into()),
    }
}

pub(super) fn interactions(arguments: &CommandArguments, shows_site: bool) -> Parsed<Command> {
    let ligand = arguments.text("selection1");
    let partners = arguments.optional("selection2");
    Ok(Edit::Interactions { name: arguments.optional("name"), ligand, partners, shows_site }.into())
}

pub(super) fn save_interactions(arguments: &CommandArguments) -> Parsed<Command> {
    let frames = arguments.get("frames").map_or(Ok(Shots::Still), str::parse)?;
    Ok(Command::SaveInteractions { path: arguments.read("path", path)?, name: arguments.optional("name"), frames })
}

pub(super) fn label(arguments: &CommandArguments) -> Parsed<Command> {
    let text = arguments.get("text").unwrap_or("residue");
    let caption = match (unquoted(text), text) {
        (Some(""), _) => Caption::None,
        (Some(words), _) => Caption::Text(words.into()),
        (_, "name" | "atom") => Caption::Atom,
        (_, "elem" | "element") => Caption::Element,
        _ if text.contains('{') => Caption::Template(text.into()),
        _ if Template::is_field(text) => Caption::Template(format!("{{{text}}}")),
        // PyMOL takes Python here, and nearly all of it is some way to join a residue's name and number.
        _ if text == "code" || text.contains("oneletter") => Caption::one_letter(),
        _ if text.contains("resi") || text.contains("resn") => Caption::Residue,
        _ => Caption::Column(column_name(text).into()),
    };
    Ok(Edit::Label { selection: arguments.selection(), caption }.into())
}

pub(super) fn move_label(arguments: &CommandArguments) -> Parsed<Command> {
    let offset = match [arguments.maybe("right", whole)?, arguments.maybe("up", whole)?] {
        [None, None] => None,
        [right, up] => Some(LabelOffset { right: right.unwrap_or(0), up: up.unwrap_or(0) }),
    };
    Ok(Edit::MoveLabel { selection: arguments.selection(), number: arguments.maybe("number", whole)?, offset }.into())
}

pub(super) fn plot(arguments: &CommandArguments) -> Parsed<Command> {
    let quantity = match &*arguments.text("what") {
        "rmsd" => Quantity::Rmsd(arguments.selection()),
        name => Quantity::Value(name.into(), arguments.selection()),
    };
    Ok(Edit::Plot(quantity).into())
}

pub(super) fn clip(arguments: &CommandArguments) -> Parsed<Command> {
    let clip = match (&*arguments.text("mode"), &*arguments.text("value")) {
        ("near", by) => ClipChange::Shift([-real(by)?, 0.0]),
        ("far", by) => ClipChange::Shift([0.0, -real(by)?]),
        ("move", by) => ClipChange::Shift([-real(by)?; 2]),
        ("slab", "off") => ClipChange::Slab(None),
        ("slab", depths) => {
            ClipChange::Slab(Some(reals(depths).or_else(|_| real(depths).map(|thick| [-thick / 2.0, thick / 2.0]))?))
        }
        ("atoms", selection) => ClipChange::Around(if selection.is_empty() { CURRENT } else { selection }.into()),
        ("plane", "off") => ClipChange::Plane(None),
        ("plane", "") => ClipChange::PlaneHere,
        ("plane", plane) => ClipChange::Plane(Some(reals(plane)?)),
        ("off", _) => ClipChange::Off,
        (other, _) => return Err(format!("expected near, far, move, slab, atoms, plane or off, but found {other:?}")),
    };
    Ok(Edit::Clip(clip).into())
}

pub(super) fn export(arguments: &CommandArguments, shots: Shots) -> Parsed<Command> {
    let mut file = arguments.read("path", path)?;
    if file.extension().is_none() {
        file.set_extension(if shots == Shots::Movie { "mp4" } else { "png" });
    }
    // As in PyMOL, a side of 0 is one that is left out.
    let side = |name| Ok::<_, String>(arguments.maybe(name, whole)?.filter(|&side| side > 0));
    let size = [side("width")?, side("height")?];
    let plain = Export::new(file);
    let supersampling = arguments.maybe("supersampling", whole)?;
    let transparent = arguments.maybe("transparent", switch)?.unwrap_or(false);
    let rate = arguments.maybe("fps", whole)?.map_or(plain.rate, std::num::NonZero::get);
    // PyMOL's scripts give -1 or 0 for none.
    let dpi = arguments.maybe("dpi", single)?.filter(|&dpi| dpi > 0.0);
    Ok(Export { size, supersampling, transparent, shots, rate, dpi, ..plain }.into())
}

impl std::str::FromStr for Shots {
    type Err = String;

    /// Frames as `A:B` or `A:B:STEP`, both ends included. An end that is left out is that of the trajectory.
    fn from_str(text: &str) -> Parsed<Self> {
        let or = |part: &str, default: &str| if part.is_empty() { default.to_owned() } else { part.to_owned() };
        let (first, last, step) = match text.split(':').map(str::trim).collect::<Vec<_>>()[..] {
            [first, last] => (first, last, ""),
            [first, last, step] => (first, last, step),
            _ => return Err("expected frames as A:B or A:B:STEP, such as 0:99 or 0:last:10".into()),
        };
        let step = whole::<std::num::NonZeroUsize>(&or(step, "1"))?.get();
        Ok(Self::Frames { first: whole(&or(first, "0"))?, last: value(&or(last, "last"))?, step })
    }
}

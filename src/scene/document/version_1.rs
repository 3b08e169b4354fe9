//! Documents as version 1 of the session format holds them, and their migration.
//!
//! There, selections are text and mean all open files; each file has its own colour overrides, which are numbered; and
//! a layer has its own opacity, and the number of the last override that its colours hide.

use std::collections::BTreeMap;
use std::path::PathBuf;

use glam::DVec3;
use serde::Deserialize;

use super::{
    Binding, CameraPose, Caption, Colouring, DataSource, Document, File, Label, Layer, MapParameters, MapStyle,
    MapView, MapZone, Measurement, MeasurementKind, Modifiers, ParticleType, Property, Quantity, Rule, Scope,
    Selection, Switch, Transform, ViewSettings, ViewState,
};
use crate::analysis::CellShape;
use crate::formats::Format;
use crate::parameter::{Colour, Parameters, Value, ValueType};
use crate::render::{Effects, Lighting, Look};
use crate::scene::Error;
use crate::shapes::Style;

/// A document of version 1.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DocumentV1 {
    files: Vec<FileV1>,
    maps: Vec<MapV1>,
    frame: usize,
    layers: Vec<LayerV1>,
    selections: BTreeMap<String, String>,
    highlight: bool,
    measurements: Vec<MeasurementV1>,
    labels: Vec<LabelV1>,
    plots: Vec<Quantity<String>>,
    stage: Option<StageV1>,
}

#[derive(Deserialize)]
struct FileV1 {
    name: String,
    input: InputV1,
    assembly: Option<String>,
    replicate: [u32; 3],
    cell: bool,
    treatment: TreatmentV1,
    types: BTreeMap<u16, TypeV1>,
    tints: Vec<TintV1>,
    switches: Vec<SwitchV1>,
}

#[derive(Deserialize)]
struct InputV1 {
    paths: Vec<PathBuf>,
    format: Option<String>,
}

#[derive(Deserialize)]
struct TreatmentV1 {
    whole: bool,
    centre: Option<String>,
    wrap: bool,
    fit: Option<String>,
}

#[derive(Deserialize)]
struct TypeV1 {
    element: Option<String>,
    radius: Option<f32>,
    colour: Option<Colour>,
}

#[derive(Deserialize)]
struct TintV1 {
    selection: String,
    colouring: Colouring,
    number: u32,
}

#[derive(Deserialize)]
struct SwitchV1 {
    selection: String,
    on: bool,
}

#[derive(Deserialize)]
struct LayerV1 {
    title: String,
    file: String,
    selection: String,
    except: Vec<String>,
    style: Style,
    colouring: Colouring,
    tinted_after: u32,
    opacity: f32,
    visible: bool,
}

#[derive(Deserialize)]
struct MapV1 {
    name: String,
    input: InputV1,
    level: f32,
    style: MapStyle,
    colour: Colour,
    opacity: f32,
    visible: bool,
    near: Option<MapZone<String>>,
}

#[derive(Deserialize)]
struct MeasurementV1 {
    name: String,
    gauge: MeasurementKind<String>,
}

#[derive(Deserialize)]
struct LabelV1 {
    selection: String,
    caption: Caption,
}

#[derive(Deserialize)]
struct StageV1 {
    camera: CameraV1,
    studio: bool,
    outlines: bool,
    legends: bool,
    background: Colour,
    transparent: bool,
    label_size: f32,
    slab: Option<[f64; 2]>,
    cut: Option<[f64; 4]>,
}

#[derive(Deserialize)]
struct CameraV1 {
    eye: DVec3,
    target: DVec3,
    up: DVec3,
    orthographic: bool,
}

/// The selection of a default layer, as version 1 meant it: there, phosphates and clusters of metals were ions.
fn with_released_classes(text: &str) -> &str {
    match text {
        "ion" => "ion or ligand and inorganic",
        "ligand" => "ligand and organic",
        "inorganic and not ion" => "inorganic and not ion and not ligand",
        _ => text,
    }
}

/// The parameters of a style whose defaults of today are not what version 1 drew.
fn released_parameters(style: Style) -> Vec<(&'static str, Value)> {
    match style {
        Style::Cartoon => {
            vec![("cartoon_gaps", Value::Switch(false)), ("cartoon_side_chain_helper", Value::Switch(false))]
        }
        Style::Surface => vec![("surface_kind", Value::Text("closed".into()))],
        _ => Vec::new(),
    }
}

impl DocumentV1 {
    /// The same as a document of today.
    pub fn migrate(self) -> Result<Document, Error> {
        // The texts have no names but those of files.
        let mut bare = Document::default();
        for file in &self.files {
            bare.files.push(File::new(bare.next_file, file.name.clone(), file.input.migrate()).into());
            bare.next_file = bare.next_file.next();
        }
        let parse = |text: &String| Ok::<_, Error>(Selection::parse(with_released_classes(text), &bare)?);

        let mut document =
            Document { frame: self.frame, highlight: self.highlight, next_file: bare.next_file, ..Document::default() };
        for (old, new) in self.files.iter().zip(&bare.files) {
            document.files.push(old.migrate(File::clone(new), parse)?.into());
        }
        for old in &self.layers {
            let file = bare.files.iter().find(|file| file.name == old.file).ok_or("a layer has no file")?.id;
            document.add_layers([Layer {
                id: Default::default(),
                title: old.title.clone(),
                file,
                selection: parse(&old.selection)?.for_file(file),
                except: old.except.iter().map(parse).collect::<Result<_, _>>()?,
                style: old.style,
                colouring: old.colouring.clone(),
                visible: old.visible,
                is_spared: false,
                arrows: None,
            }]);
        }
        document.rules = self.rules(&document, parse)?.into_iter().map(Into::into).collect();
        for old in self.maps {
            document.maps.push(old.migrate(parse)?);
        }
        for (name, text) in self.selections {
            document.selections.insert(name.into(), parse(&text)?);
        }
        for MeasurementV1 { name, gauge } in self.measurements {
            let kind = gauge.try_map(parse)?;
            document.measurements.push(Measurement { name, kind, as_shown: true, style: Default::default() });
        }
        for LabelV1 { selection, caption } in self.labels {
            document.labels.push(Label { selection: parse(&selection)?, caption });
        }
        for plot in self.plots {
            document.plots.push(match plot {
                Quantity::Measurement(name) => Quantity::Measurement(name),
                Quantity::Rmsd(text) => Quantity::Rmsd(parse(&text)?),
                Quantity::Value(name, text) => Quantity::Value(name, parse(&text)?),
            });
        }
        document.view = self.stage.map(StageV1::migrate).transpose()?.unwrap_or_default();
        Ok(document)
    }

    /// The colour overrides in the order of their numbers, each followed by the layers' colours that hide it.
    fn rules(
        &self,
        document: &Document,
        parse: impl Fn(&String) -> Result<Selection, Error>,
    ) -> Result<Vec<Rule>, Error> {
        let mut numbered = Vec::new();
        for (old, new) in self.files.iter().zip(&document.files) {
            for tint in &old.tints {
                let mut selection = parse(&tint.selection)?;
                if document.file_indices(selection.files()).len() > 1 {
                    selection = Selection::join(Binding::File(new.id), "and", Binding::Selection(selection));
                }
                let property = Property::Colouring(Some(tint.colouring.clone()));
                numbered.push((tint.number, Rule { scope: Scope::All, selection, property }));
            }
        }
        for (old, new) in self.layers.iter().zip(&document.layers) {
            let own = |property| Rule {
                scope: Scope::Layer(new.id),
                selection: Selection::in_file("all", new.file),
                property,
            };
            if old.tinted_after > 0 {
                numbered.push((old.tinted_after, own(Property::Colouring(Some(old.colouring.clone())))));
            }
            for (name, value) in released_parameters(old.style) {
                numbered.push((0, own(Property::Parameter { name: name.into(), value: Some(value) })));
            }
            if old.opacity != 1.0 {
                numbered.push((0, own(Property::Opacity(old.opacity))));
            }
        }
        numbered.sort_by_key(|(number, _)| *number);
        Ok(numbered.into_iter().map(|(_, rule)| rule).collect())
    }
}

impl InputV1 {
    fn migrate(&self) -> DataSource {
        if self.paths.is_empty() {
            DataSource::BuiltIn
        } else {
            // The models of a biological unit were frames, as they still are where the format is given.
            let of_unit = || Format::of_unit_name(&self.paths[0].to_string_lossy()).map(|format| format.name().into());
            DataSource::files(self.paths.clone(), self.format.clone().or_else(of_unit))
        }
    }
}

impl FileV1 {
    fn migrate(
        &self,
        mut file: File,
        parse: impl Fn(&String) -> Result<Selection, Error> + Copy,
    ) -> Result<File, Error> {
        for (&number, TypeV1 { element, radius, colour }) in &self.types {
            file.set_type(number, ParticleType { element: element.clone(), radius: *radius }, *colour);
        }
        for SwitchV1 { selection, on } in &self.switches {
            file.switches.push(Switch { selection: parse(selection)?, on: *on });
        }
        let modifiers = Modifiers {
            fit_plane: None,
            whole: self.treatment.whole,
            centre: self.treatment.centre.as_ref().map(parse).transpose()?,
            wrap: self.treatment.wrap.then_some(CellShape::Triclinic),
            fit: self.treatment.fit.as_ref().map(parse).transpose()?,
        };
        Ok(File { assembly: self.assembly.clone(), replicate: self.replicate, cell: self.cell, modifiers, ..file })
    }
}

impl MapV1 {
    fn migrate(self, parse: impl Fn(&String) -> Result<Selection, Error>) -> Result<MapView, Error> {
        let zone = self
            .near
            .map(|MapZone { selection, radius }| parse(&selection).map(|selection| MapZone { selection, radius }));
        Ok(MapView {
            name: self.name,
            source: self.input.migrate(),
            index: 0,
            transform: Transform::default(),
            level: self.level,
            style: self.style,
            parameters: MapParameters { mesh_width: 1.0 },
            colour: self.colour,
            opacity: self.opacity,
            visible: self.visible,
            colouring: None,
            negative: None,
            zone: zone.transpose()?,
            radius: None,
        })
    }
}

impl StageV1 {
    fn migrate(self) -> Result<ViewState, Error> {
        let CameraV1 { eye, target, up, orthographic } = self.camera;
        // Every field is named, so that whoever adds a setting must say what keeps the look of these sessions.
        let mut settings = ViewSettings {
            look: if self.studio { Look::Studio } else { Look::Plain },
            background: self.background,
            opaque_background: !self.transparent,
            orthoscopic: orthographic,
            outlines: self.outlines,
            lighting: Lighting::Soft,
            shadows: Effects::DEFAULT.shadows,
            gloss: Effects::DEFAULT.gloss,
            fog: Effects::DEFAULT.fog,
            lighten_darks: false,
            outline_width: 1.0,
            outline_color: Effects::DEFAULT.outline_colour,
            transparency_layers: 1,
            legends: self.legends,
            label_size: self.label_size,
        };
        settings.set("label_size", &self.label_size.into_value())?;
        Ok(ViewState { pose: CameraPose { eye, target, up }, slab: self.slab, cut: self.cut, settings })
    }
}

//! What can be asked of a document.

use super::{Editor, no_atoms};
use crate::model::{AtomSet, to_six_figures};
use crate::parameter::{Choice, Parameter, Parameters, Value, find};
use crate::scene::query::MapData;
use crate::scene::visibility::Visibility;
use crate::scene::{Answer, Error, Layer, Measurement, MeasurementKind, Selection, Transform, describe};
use crate::shapes::Style;

/// A selection whose text has more bytes is listed by its size alone.
const MAX_LISTED_SELECTION: usize = 120;

/// Something to be told.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Question {
    /// How many atoms a selection has.
    Count(String),
    /// What is known of a selection's first atom.
    Describe(String),
    /// Which residues have atoms in a selection.
    Residues(String),
    /// What a map's value is at a selection's first atom.
    MapValue {
        /// The map's name.
        map: String,
        /// The atoms.
        selection: String,
    },
    /// The RMSD of two selections where they lie, with their atoms paired in order.
    Rmsd([String; 2]),
    /// The first rows of the table of a file's poses.
    Poses {
        /// The file, unless it is the first that has any.
        file: Option<String>,
        /// How many.
        count: Option<usize>,
    },
    /// The files, layers and all else that is open.
    List,
    /// Where the camera is.
    View,
}

impl Editor<'_> {
    /// The answer to a question.
    pub fn ask(&self, question: &Question) -> Result<Answer, Error> {
        Ok(match question {
            Question::Count(typed) => Answer::Count(self.count(&self.resolve(typed)?)?),
            Question::Describe(typed) => self.describe(typed)?,
            Question::Residues(typed) => Answer::Residues(self.residues(typed)?),
            Question::MapValue { map, selection } => self.map_value(map, selection)?,
            Question::Rmsd(typed) => self.rmsd_as_placed(typed)?,
            Question::Poses { file, count } => self.list_poses(file.as_deref(), *count)?,
            Question::List => Answer::Note(self.listing()?),
            Question::View => Answer::Camera(self.document.view.pose),
        })
    }

    /// What a measurement gives now.
    pub fn measurement_answer(&self, measurement: &Measurement) -> Result<Answer, Error> {
        let reading = self.evaluator().read(measurement)?;
        if matches!(measurement.kind, MeasurementKind::Interactions(_)) && reading.value.is_some() {
            return Ok(Answer::Interactions { name: measurement.name.clone(), list: reading.interactions.clone() });
        }
        Ok(Answer::Measurement {
            name: measurement.name.clone(),
            value: reading.value,
            unit: reading.unit,
            text: reading.text.clone(),
            ends: reading.ends.clone(),
            is_image: reading.is_image,
        })
    }

    fn describe(&self, typed: &str) -> Result<Answer, Error> {
        let atom = *self.evaluator().atoms(&self.resolve(typed)?)?.first().ok_or_else(|| no_atoms(typed))?;
        let file = &self.document.files[self.document.file_index(atom.file).ok_or_else(|| no_atoms(typed))?];
        let frame = self.evaluator().file(file)?;
        Ok(Answer::Atom(describe::describe(
            &file.name,
            &*frame.structure(self.context)?,
            &frame.parts(self.context)?,
            &atom,
        )))
    }

    fn map_value(&self, name: &str, typed: &str) -> Result<Answer, Error> {
        let [index] = self.maps_named(name)?[..] else { return Err("several maps are open; name one".into()) };
        let view = &self.document.maps[index];
        let atom = *self.evaluator().atoms(&self.resolve(typed)?)?.first().ok_or_else(|| no_atoms(typed))?;
        let position = view.transform.matrix().inverse().transform_point3(atom.position);
        let map = &self.context.get(&MapData::of(view))?.map;
        if map.lacks_cell {
            return Err(view.source.refuse("the map has no cell, so it has no value at an atom"));
        }
        let value = map.value_at(position);
        let value = value.ok_or_else(|| format!("the first atom of {typed:?} lies outside the map {}", view.name))?;
        Ok(Answer::MapValue { map: view.name.clone(), value })
    }

    fn listing(&self) -> Result<String, Error> {
        let document = &self.document;
        let files = document.files.iter().map(|file| format!("file {}: {}", file.name, file.source.title()));
        let maps = document
            .maps
            .iter()
            .map(|map| format!("map {}: {} at {}", map.name, map.source.title(), to_six_figures(map.level)));
        let layers = document.layers.iter().enumerate().map(|(index, layer)| {
            let file = document.file_index(layer.file).map_or("", |file| &document.files[file].name);
            let hidden = if layer.visible { "" } else { ", hidden" };
            let except =
                layer.except.iter().enumerate().map(|(number, atoms)| format!("\n  hidden {number}: {atoms:.200}"));
            let except: String = except.collect();
            format!("layer {index}: {} of {file}, {}{hidden}{except}", layer.title, layer.style.name())
        });
        let mut lines: Vec<_> = files.chain(maps).collect();
        let of_files = document.files.iter().map(|file| (&file.name, file.transform));
        for (name, transform) in of_files.chain(document.maps.iter().map(|map| (&map.name, map.transform))) {
            if transform != Transform::default() {
                lines.push(format!("moved {name}: {}", self.typed_transform(name, transform)?));
            }
        }
        lines.extend(layers);
        for (name, atoms) in &document.selections {
            let text = Some(atoms.text_in(document)).filter(|text| text.len() <= MAX_LISTED_SELECTION);
            let size = || self.count(atoms).map(|count| format!("{count} atoms"));
            lines.push(format!("selection {name}: {}", text.map_or_else(size, Ok)?));
        }
        for measurement @ Measurement { name, .. } in &document.measurements {
            lines.push(format!("measurement {name}: {}", self.evaluator().read(measurement)?.text));
        }
        lines.extend(document.scenes.iter().map(|scene| format!("scene {}", scene.name)));
        for (index, step) in document.movie.iter().enumerate() {
            let angle = step.motion.degrees().map(|degrees| format!(" {degrees}°")).unwrap_or_default();
            lines.push(format!("step {index}: {step}{angle}, {} s", step.seconds));
        }
        Ok(lines.join("\n"))
    }

    /// The opacity of a map, or of atoms in one style or in any.
    pub fn opacity(&self, style: Option<Style>, typed: &str) -> Result<f32, Error> {
        if self.is_map(typed) {
            return Ok(self.document.maps[self.maps_named(typed)?[0]].opacity);
        }
        let styles = style.map_or(Style::ALL.to_vec(), |style| vec![style]);
        self.at_first_atom(&styles, typed, |visibility, layer, atom| visibility.opacities(layer, atom)[0].0)
    }

    /// The colouring that atoms have been given in one style alone, as `color` takes it, or else `default`.
    pub fn style_colouring(&self, style: Style, typed: &str) -> Result<String, Error> {
        self.at_first_atom(&[style], typed, |visibility, layer, atom| {
            visibility.style_colourings(layer, atom)[0].0.map_or("default".into(), ToString::to_string)
        })
    }

    /// A parameter of the styles, at some atoms.
    pub fn style_parameter(&self, name: &str, typed: &str) -> Result<Value, Error> {
        let declared = |style: Style| find(style.parameters(), name);
        let styles: Vec<_> = Style::ALL.iter().copied().filter(|&style| declared(style).is_some()).collect();
        self.at_first_atom(&styles, typed, |visibility, layer, atom| {
            let newest = visibility.overrides(layer, &atom).into_iter().rfind(|rule| rule.name == name);
            let default = || declared(layer.style).map(|parameter| (parameter.default)());
            newest.and_then(|rule| rule.value.cloned()).or_else(default)
        })?
        .ok_or_else(|| format!("no style has the setting {name:?}").into())
    }

    /// A parameter of the map of a name, or of the first of `all`.
    pub fn map_parameter(&self, parameter: &Parameter, map: &str) -> Result<Value, Error> {
        let view = &self.document.maps[self.maps_named(map)?[0]];
        Ok(view.parameters.get(parameter.name()).unwrap_or_else(parameter.default))
    }

    /// Reads something at the first atom of a selection that is shown in one of some styles. If none is, it is read at
    /// the first of all, as a new layer of the last of those styles would have it.
    fn at_first_atom<T>(
        &self,
        styles: &[Style],
        typed: &str,
        read: impl Fn(&Visibility<'_>, &Layer, AtomSet) -> T,
    ) -> Result<T, Error> {
        let selected = self.evaluator().select(&self.resolve(typed)?)?;
        let mut visibility = Visibility::new(self.evaluator())?;
        let first = |atoms: &AtomSet| AtomSet::from_atoms(atoms.universe(), atoms.runs().take(1).map(|run| run.start));
        for (file, atoms) in selected.iter() {
            let layers = self.document.layers.iter().rev().filter(|layer| layer.file == file);
            for layer in layers.filter(|layer| layer.visible && styles.contains(&layer.style)) {
                let shown = visibility.members(layer, AtomSet::clone(atoms))?;
                if !shown.is_empty() {
                    return Ok(read(&visibility, layer, first(&shown)));
                }
            }
        }
        let (file, atoms) = selected.iter().next().ok_or_else(|| no_atoms(typed))?;
        let file = &self.document.files[self.document.file_index(file).ok_or_else(|| no_atoms(typed))?];
        let style = *styles.last().ok_or("no style has that setting")?;
        let layer = Layer::new("", file, &*self.evaluator().structure(file)?, Selection::everything(), style);
        Ok(read(&visibility, &Layer { id: self.document.next_layer, ..layer }, first(atoms)))
    }
}

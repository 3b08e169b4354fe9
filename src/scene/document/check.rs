//! What holds for every document, whether edits made it or a session's file.

use std::collections::HashSet;

use glam::DVec3;

use super::{
    Arrows, CameraMotion, Caption, Colouring, Cutoff, DataSource, Document, FieldColouring, File, MAX_STEP_DEGREES,
    MAX_STEP_SECONDS, MapView, MeasurementKind, NameTable, Property, Pseudoatom, Quantity, RADII, Scope, Transform,
    ViewState, style_parameters,
};
use crate::analysis::MAX_CUTOFF;
use crate::model::{Element, MAX_COORDINATE};
use crate::scene::Error;

/// The least distance from eye to target, in angstroms.
pub const MIN_DISTANCE: f64 = 1e-3;
/// The most files, layers, rules and so on, of each kind.
const MAX_ITEMS: usize = 100_000;
/// The most characters of a label's own words.
const MAX_CAPTION: usize = 200;

/// The most stored scenes, and the most steps of a movie.
const MAX_SCENES: usize = 1000;
/// The longest name of a stored scene, in bytes.
const MAX_SCENE_NAME: usize = 64;

fn ensure(holds: bool, rule: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(rule.into()) }
}

fn is_near(number: f64) -> bool {
    number.abs() <= 100.0 * f64::from(MAX_COORDINATE)
}

fn check_opacity(opacity: f32) -> Result<(), Error> {
    ensure((0.0..=1.0).contains(&opacity), "opacity and transparency must be from 0 to 1")
}

fn check_range(range: Option<[f32; 2]>) -> Result<(), Error> {
    ensure(range.is_none_or(|[low, high]| (high - low).is_normal()), "a range needs two different, finite ends")
}

impl Document {
    /// Fails if a value that an edit can give is out of its range. Files and rules are checked as they are changed.
    pub(in crate::scene) fn check_edit(&self) -> Result<(), Error> {
        self.view.check()?;
        let lists = [self.files.len(), self.layers.len(), self.rules.len()];
        let marks = [self.measurements.len(), self.labels.len(), self.label_rules.len(), self.selections.len()];
        ensure(
            lists.iter().chain(&marks).all(|&count| count <= MAX_ITEMS),
            "there would be over 100,000 files, layers, colourings, measurements, labels or selections",
        )?;
        self.check_scenes_and_movie()?;
        self.maps.iter().try_for_each(MapView::check)?;
        ensure(
            self.measurements.iter().all(|item| (2..=4).contains(&item.kind.selections().len())),
            "a measurement needs two, three or four points",
        )?;
        let has_no_reach = |kind: &_| matches!(kind, MeasurementKind::Pairs { cutoff, .. } if cutoff.0 <= 0.0);
        ensure(!self.measurements.iter().any(|item| has_no_reach(&item.kind)), "a cutoff must be above 0")?;
        let is_long = |caption: &Caption| matches!(caption, Caption::Text(words) | Caption::Template(words) if words.chars().count() > MAX_CAPTION);
        ensure(!self.labels.iter().any(|label| is_long(&label.caption)), "a label can have 200 characters at most")
    }

    fn check_scenes_and_movie(&self) -> Result<(), Error> {
        ensure(self.scenes.len().max(self.movie.len()) <= MAX_SCENES, "there would be over 1,000 scenes or steps")?;
        let mut names = HashSet::new();
        for name in self.scenes.iter().map(|scene| &scene.name) {
            // It becomes a part of a file's name.
            let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "_- ".contains(letter));
            let rule = "a scene's name has up to 64 letters, digits, spaces, hyphens and underscores";
            ensure(is_plain && (1..=MAX_SCENE_NAME).contains(&name.len()) && name.trim() == name, rule)?;
            ensure(names.insert(name.to_lowercase()), "another scene has that name")?;
        }
        for step in &self.movie {
            ensure((0.0..=MAX_STEP_SECONDS).contains(&step.seconds), "a step lasts from 0 to 600 seconds")?;
            let has_range = step.motion.degrees().is_none_or(|degrees| degrees.abs() <= MAX_STEP_DEGREES);
            ensure(has_range, "a step's angle is at most 36,000 degrees")?;
            let is_lost = matches!(&step.motion, CameraMotion::Fly(name) if !names.contains(&name.to_lowercase()));
            ensure(!is_lost, "the movie flies to a scene that is not stored")?;
        }
        Ok(())
    }

    /// Fails if any value is out of its range, or a name or an id is of no use. Edits never make such a document.
    pub fn check(&self) -> Result<(), Error> {
        self.check_shown()?;
        let bare = Self { scenes: Vec::new(), movie: Vec::new(), ..self.clone() };
        self.scenes.iter().try_for_each(|scene| bare.in_scene(scene).check_shown())
    }

    /// The same, but for what its stored scenes hold.
    fn check_shown(&self) -> Result<(), Error> {
        self.check_edit()?;
        let mut names = NameTable::default();
        self.names().try_for_each(|name| names.claim(name).map(drop))?;
        self.files.iter().try_for_each(|file| file.check())?;
        let file_ids = self.files.iter().map(|file| file.id).chain([self.next_file]);
        let has_room = self.next_file.0.max(self.next_layer.0) < u32::MAX / 2;
        ensure(file_ids.is_sorted_by(|a, b| a < b) && has_room, "the ids of the files are out of order")?;

        let mut layer_ids = HashSet::new();
        for layer in &self.layers {
            ensure(layer_ids.insert(layer.id) && layer.id < self.next_layer, "a layer has a wrong id")?;
            ensure(self.file_index(layer.file).is_some(), "a layer has no file")?;
            layer.colouring.check()?;
            layer.arrows.iter().try_for_each(Arrows::check)?;
        }
        for rule in &self.rules {
            ensure(!matches!(rule.scope, Scope::Layer(id) if !layer_ids.contains(&id)), "a rule has no layer")?;
            rule.property.check()?;
        }
        self.plots.iter().try_for_each(|plot| match plot {
            Quantity::Measurement(name) => self.measurement(name).map(drop),
            Quantity::Rmsd(_) | Quantity::Value(..) => Ok(()),
        })
    }
}

impl ViewState {
    fn check(&self) -> Result<(), Error> {
        let points = [self.pose.eye, self.pose.target, self.pose.up];
        ensure(points.iter().flat_map(DVec3::to_array).all(is_near), "the camera would be too far away")?;
        ensure(self.camera().distance() >= 0.99 * MIN_DISTANCE, "the eye would be at its target")?;
        ensure(
            self.slab.is_none_or(|[front, back]| is_near(front) && is_near(back) && front < back),
            "a slab's front must be before its back",
        )?;
        ensure(self.plane().is_none_or(|plane| is_near(plane.offset)), "a plane needs a normal that is not zero")
    }
}

impl File {
    pub(in crate::scene) fn check(&self) -> Result<(), Error> {
        for particle in self.types.values() {
            let is_sized = particle.radius.is_none_or(|radius| RADII.contains(&radius));
            ensure(is_sized, "a radius must be from 0.01 to 10,000 Å")?;
            if let Some(symbol) = &particle.element {
                Element::from_symbol(symbol.as_bytes()).ok_or_else(|| format!("{symbol:?} is no element's symbol"))?;
            }
        }
        let is_in_range = |cutoff: &Cutoff| (0.0..=MAX_CUTOFF.into()).contains(&cutoff.0);
        ensure(self.cutoffs.values().all(is_in_range), "a bond's cutoff must be from 0 to 6 Å")?;
        if let DataSource::Pseudoatoms(points) = &self.source {
            ensure(!points.is_empty(), "a file of pseudoatoms has none")?;
            points.iter().try_for_each(Pseudoatom::check)?;
        }
        self.mates.iter().chain([&self.transform]).try_for_each(Transform::check)
    }
}

impl MapView {
    fn check(&self) -> Result<(), Error> {
        ensure(self.level.is_finite(), "a level must be finite")?;
        let mut radii = self.zone.iter().map(|zone| zone.radius).chain(self.radius);
        let has_reach = radii.all(|radius| (0.1..=1e3).contains(&radius));
        ensure(has_reach, "a map's reach must be from 0.1 to 1,000 Å")?;
        check_opacity(self.opacity)?;
        check_range(self.colouring.as_ref().and_then(|colouring| colouring.range))?;
        self.transform.check()
    }
}

impl Transform {
    fn check(&self) -> Result<(), Error> {
        ensure(self.rotation.is_normalized(), "a rotation must be a unit quaternion")?;
        ensure(self.translation.length() <= MAX_COORDINATE.into(), "that would move it too far away")
    }
}

impl Arrows {
    pub(in crate::scene) fn check(&self) -> Result<(), Error> {
        ensure(self.scale.is_normal(), "the scale of arrows must be a number other than 0")?;
        ensure(RADII.contains(&self.radius), "the radius of arrows must be from 0.01 to 10,000 Å")
    }
}

impl Colouring {
    fn check(&self) -> Result<(), Error> {
        match self {
            Self::Column { range, .. } | Self::Field(FieldColouring { range, .. }) => check_range(*range),
            _ => Ok(()),
        }
    }
}

impl Property {
    pub(in crate::scene) fn check(&self) -> Result<(), Error> {
        match self {
            Self::Colouring(colouring) => colouring.iter().try_for_each(Colouring::check),
            Self::Opacity(opacity) => check_opacity(*opacity),
            Self::Parameter { name, value } => {
                let parameter = style_parameters().find(|known| known.name() == name);
                let parameter = parameter.ok_or_else(|| format!("there is no setting {name:?}"))?;
                Ok(value.iter().try_for_each(|value| parameter.check(value).map(drop))?)
            }
        }
    }
}

//! What holds for every document, whether edits made it or a session's file.

use glam::DVec3;

use super::{Caption, Colouring, Document, Error, MeasurementKind, Quantity, words};
use crate::model::{Element, MAX_COORDINATE};
use crate::select::Expression;

/// The least distance from eye to target, in angstroms.
pub const MIN_DISTANCE: f64 = 1e-3;
/// The most layers, colourings, measurements and so on, of each kind.
const MAX_ITEMS: usize = 10_000;

fn require(holds: bool, rule: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(rule.into()) }
}

fn is_near(number: f64) -> bool {
    number.abs() <= 100.0 * f64::from(MAX_COORDINATE)
}

impl Document {
    /// Fails if a value is out of its range, or a name is of no use.
    pub fn check(&self) -> Result<(), Error> {
        let (stage, camera) = (&self.stage, self.stage.camera);
        let points = [camera.eye, camera.target, camera.up];
        require(points.iter().flat_map(DVec3::to_array).all(is_near), "the camera would be too far away")?;
        require(camera.distance() >= 0.99 * MIN_DISTANCE, "the eye would be at its target")?;
        require(
            stage.slab.is_none_or(|[front, back]| is_near(front) && is_near(back) && front < back),
            "a slab's front must be before its back",
        )?;
        require(stage.plane().is_none_or(|plane| is_near(plane.offset)), "a plane needs a normal that is not zero")?;
        require((4.0..=200.0).contains(&stage.label_size), "the size of labels must be from 4 to 200")?;

        let tints = self.files.iter().flat_map(|file| &file.tints);
        let counts = [
            self.files.len(),
            self.layers.len(),
            tints.clone().count(),
            self.measurements.len(),
            self.labels.len(),
            self.selections.len(),
        ];
        require(
            counts.iter().all(|&count| count <= MAX_ITEMS),
            "there would be over 10,000 files, layers, colourings, measurements, labels or selections",
        )?;
        require(tints.clone().all(|tint| tint.number < u32::MAX), "a tint's number is too large")?;
        let mut opacities =
            self.layers.iter().map(|layer| layer.opacity).chain(self.maps.iter().map(|map| map.opacity));
        require(
            opacities.all(|opacity| (0.0..=1.0).contains(&opacity)),
            "opacity and transparency must be from 0 to 1",
        )?;
        for colouring in self.layers.iter().map(|layer| &layer.colouring).chain(tints.map(|tint| &tint.colouring)) {
            if let Colouring::Column { range: Some([low, high]), .. } = colouring {
                require((high - low).is_normal(), "a range needs two different, finite ends")?;
            }
        }
        for kind in self.files.iter().flat_map(|file| file.types.values()) {
            require(
                kind.radius.is_none_or(|radius| (0.01..=1e4).contains(&radius)),
                "a radius must be from 0.01 to 10,000 Å",
            )?;
            if let Some(symbol) =
                kind.element.as_ref().filter(|symbol| Element::from_symbol(symbol.as_bytes()).is_none())
            {
                return Err(format!("{symbol:?} is no element's symbol").into());
            }
        }
        for map in &self.maps {
            require(map.level.is_finite(), "a level must be finite")?;
            require(
                map.near.as_ref().is_none_or(|near| (0.1..=1e3).contains(&near.1)),
                "a map's reach must be from 0.1 to 1,000 Å",
            )?;
        }
        let is_whole = |gauge: &MeasurementKind| (2..=4).contains(&gauge.selections().len());
        require(
            self.measurements.iter().all(|item| is_whole(&item.gauge)),
            "a measurement needs two, three or four points",
        )?;
        let is_short = |caption: &Caption| !matches!(caption, Caption::Text(words) if words.chars().count() > 200);
        require(self.labels.iter().all(|label| is_short(&label.caption)), "a label can have 200 characters at most")?;
        require(
            self.layers.iter().all(|layer| self.files.iter().any(|file| file.name == layer.file)),
            "a layer has no file",
        )?;

        let mut names = self.names();
        names.sort_unstable();
        match names.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(format!("the name {:?} is taken", pair[0]).into()),
            None => Ok(()),
        }
    }

    /// Fails as [`Self::check`] does, or if a name or a selection cannot be parsed. Edits never make such.
    pub fn check_text(&self) -> Result<(), Error> {
        self.check()?;
        self.names().iter().try_for_each(|name| words::check_name(name))?;
        let layers = self.layers.iter().flat_map(|layer| layer.except.iter().chain([&layer.selection]));
        let files = self.files.iter().flat_map(|file| {
            let listed = file
                .tints
                .iter()
                .map(|tint| &tint.selection)
                .chain(file.switches.iter().map(|switch| &switch.selection));
            listed.chain(&file.treatment.centre).chain(&file.treatment.fit)
        });
        let mut texts: Vec<&String> = layers.chain(files).chain(self.selections.values()).collect();
        texts.extend(self.measurements.iter().flat_map(|item| item.gauge.selections()));
        texts.extend(self.labels.iter().map(|label| &label.selection));
        texts.extend(self.maps.iter().filter_map(|map| Some(&map.near.as_ref()?.0)));
        for plot in &self.plots {
            match plot {
                Quantity::Measurement(name) => drop(self.measurement(name)?),
                Quantity::Rmsd(selection) => texts.push(selection),
            }
        }
        Ok(texts.into_iter().try_for_each(|text| Expression::parse(words::without_copy(text).0).map(drop))?)
    }
}

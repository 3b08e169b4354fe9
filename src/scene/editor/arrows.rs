//! Edits of arrows: their vector, and the size that suits it.

use super::Editor;
use super::layers::title;
use crate::formats::neighbour_distance;
use crate::model::{Structure, vector_length, vector_name};
use crate::progress::memory::TryCollect;
use crate::scene::query::has_vector;
use crate::scene::visibility::Visibility;
use crate::scene::{Answer, Arrows, Colouring, DISPLACEMENT, Error, File, Layer, RADII, displacement_frame, palette};
use crate::shapes::Style;

/// The length of a long arrow, and the radius of a shaft, as shares of the distance between neighbours.
const LONG_ARROW: f64 = 1.5;
const SHAFT_RADIUS: f32 = 0.06;
/// The share of the arrows that are no longer than that, so that a few outliers do not set the scale.
const SHORTER_SHARE: f64 = 0.98;
/// So many atoms tell the size of all.
const SAMPLES: usize = 100;

impl Editor<'_> {
    pub(super) fn show_arrows(&mut self, vector: Option<&str>, typed: &str, scale: Option<f64>) -> Result<(), Error> {
        let (selection, indices) = self.resolve_with_files(typed)?;
        let mut refusal = None;
        let mut is_shown = false;
        let mut scale = scale;
        for index in indices {
            let file = self.document.files[index].clone();
            let structure = self.evaluator().structure(&file)?;
            let name = match self.vector_of(&file, &structure, vector)? {
                Ok(name) => name,
                Err(cause) => {
                    refusal = Some(file.source.refuse(cause));
                    continue;
                }
            };
            let mut layer = Layer::new(&title(typed), &file, &structure, selection.for_file(file.id), Style::Arrows);
            layer.colouring = Colouring::Uniform(palette::arrows(&name));
            if layer.selection.is_all_of(file.id) {
                layer.title = title(&name);
            }
            self.give_arrows(&mut layer, Some(&name), scale)?;
            // The arrows of several files can be compared.
            scale = layer
                .arrows
                .as_ref()
                .map(|arrows| structure.unit.shown(arrows.scale))
                .filter(|_| vector.is_some())
                .or(scale);
            self.put_on_top(layer);
            is_shown = true;
        }
        refusal.filter(|_| !is_shown).map_or(Ok(()), Err)
    }

    /// Gives a layer the style of arrows and a vector, at a scale in the shown unit or else at the one that suits it.
    pub(super) fn give_arrows(
        &mut self,
        layer: &mut Layer,
        vector: Option<&str>,
        scale: Option<f64>,
    ) -> Result<(), Error> {
        let file = &*self.document.files[self.document.file_index(layer.file).ok_or("a layer has no file")?];
        let structure = self.evaluator().structure(file)?;
        let vector = self.vector_of(file, &structure, vector)?.map_err(|cause| file.source.refuse(cause))?;
        let spacing = spacing(&structure);
        let long_vector = self.long_vector(layer, file, &vector)?;
        let is_displacement = structure.vector(&vector).is_none();
        let scale = match (scale, long_vector.filter(|_| !is_displacement)) {
            (None, Some(long_vector)) => LONG_ARROW * f64::from(spacing) / f64::from(long_vector),
            (scale, _) => structure.unit.to_scene(scale.unwrap_or(1.0)),
        };
        let arrows = Arrows { vector, scale, radius: (SHAFT_RADIUS * spacing).clamp(*RADII.start(), *RADII.end()) };
        arrows.check()?;
        if long_vector.is_none() {
            self.answers.push(Answer::Note(format!("no atom has any {} in this frame", arrows.vector)));
        }
        if layer.arrows.as_ref().is_some_and(|old| old.vector == layer.title) {
            layer.title = title(&arrows.vector);
        }
        layer.style = Style::Arrows;
        layer.arrows = Some(arrows);
        Ok(())
    }

    /// The name of the vector that is wanted of a file, or else of its first; or why it has none.
    fn vector_of(
        &self,
        file: &File,
        structure: &Structure,
        wanted: Option<&str>,
    ) -> Result<Result<String, String>, Error> {
        let mut names = structure.vector_names();
        let may_have_frames = self.evaluator().source(file)?.is_some_and(|source| source.may_have_frames());
        names.extend(may_have_frames.then_some(DISPLACEMENT));
        Ok(match wanted.or(names.first().copied()) {
            _ if names.is_empty() && wanted.is_none_or(|name| structure.vector(name).is_none()) => {
                Err("it has no vectors, such as forces or velocities, and only one frame".into())
            }
            Some(name) if displacement_frame(name) == Some(0) => Ok(DISPLACEMENT.into()),
            Some(name) if has_vector(structure, name) => Ok(vector_name(name).into()),
            _ => Err(format!(
                "it has no vector {:.40?}; there are {:.400}",
                wanted.unwrap_or_default(),
                names.join(", ")
            )),
        })
    }

    /// The length of a long vector among a layer's atoms, unless all are zero.
    ///
    /// A run may begin at rest, so the next frame is asked if the current one has none.
    fn long_vector(&self, layer: &Layer, file: &File, vector: &str) -> Result<Option<f32>, Error> {
        let evaluator = self.evaluator();
        let atoms = evaluator.file(file)?.placed.modified;
        let vectors = atoms.vectors(self.context, vector)?.value;
        let members = Visibility::without_rules(evaluator).atoms(&layer.selection, file.id)?;
        let own = members.iter().filter_map(|atom| vectors.get(atom).copied());
        if let Some(length) = long_length(own)? {
            return Ok(Some(length));
        }
        let next = atoms.at(atoms.typed.written.frame + 1).vectors(self.context, vector);
        next.map_or(Ok(None), |next| long_length(next.value.iter().copied()))
    }
}

fn long_length(vectors: impl Iterator<Item = glam::Vec3>) -> Result<Option<f32>, Error> {
    let mut lengths = vectors.map(vector_length).filter(|length| length.is_normal()).try_collect_vec()?;
    let Some(last) = lengths.len().checked_sub(1) else { return Ok(None) };
    let rank = (SHORTER_SHARE * last as f64).ceil() as usize;
    Ok(Some(*lengths.select_nth_unstable_by(rank, f32::total_cmp).1))
}

/// The distance between neighbours, or the radius of the larger atoms if that is more.
fn spacing(structure: &Structure) -> f32 {
    let sample = (0..structure.len()).step_by(structure.len().div_ceil(SAMPLES).max(1));
    let radius = sample.map(|atom| structure.radius(atom)).fold(0.0, f32::max);
    neighbour_distance(&structure.positions).filter(|distance| distance.is_finite()).unwrap_or(0.0).max(radius)
}

//! Which colouring each atom of a layer is seen in, and the paint that follows.

use glam::DVec3;

use super::inks::{self, DISTANCE_MAP};
use super::{Colour, Colouring, Error, File, FrameEvaluator, Layer, Scheme, palette, places};
use crate::model::Structure;
use crate::select::AtomSet;
use crate::shapes::{ColourSource, Paint, Ramps, Shapes};

/// What the current selection is tinted with.
const HIGHLIGHT: Colour = Colour::hex(0xff20e0);

impl<'a> FrameEvaluator<'a> {
    /// The colourings that are seen in some layers, each with the atoms on which it is.
    pub(super) fn strokes(
        self,
        file: usize,
        layers: Vec<(&'a Layer, AtomSet)>,
    ) -> Result<Vec<(&'a Colouring, AtomSet)>, Error> {
        let mut strokes = Vec::new();
        for (layer, mut left) in layers {
            for tint in self.document.files[file].tints.iter().rev().filter(|tint| tint.number > layer.tinted_after) {
                let atoms = left.clone() & &self.select_kept(&tint.selection)?[file];
                left = left - &atoms;
                strokes.extend((!atoms.is_empty()).then_some((&tint.colouring, atoms)));
            }
            strokes.extend((!left.is_empty()).then_some((&layer.colouring, left)));
        }
        Ok(strokes)
    }
}

pub(super) fn paint(
    shapes: &Shapes,
    structure: &Structure,
    file: &File,
    strokes: &[(&Colouring, AtomSet)],
    lit: Option<&AtomSet>,
) -> Paint {
    if let ([(colouring, _)], None) = (strokes, lit) {
        return shapes.paint(inks::inks(colouring, structure, file));
    }
    let mut inks = vec![ColourSource::Rgb([0; 3]); structure.len()];
    for (colouring, atoms) in strokes {
        let ink = inks::inks(colouring, structure, file);
        atoms.iter().for_each(|atom| inks[atom] = ink(atom));
    }
    for atom in lit.into_iter().flat_map(AtomSet::iter) {
        let own = if let ColourSource::Rgb(own) = inks[atom] { Colour(own) } else { HIGHLIGHT };
        inks[atom] = ColourSource::Rgb(own.mix(HIGHLIGHT, 0.72).0);
    }
    shapes.paint(|atom| inks[atom])
}

/// The colours of copies and distances. Distances are those of frame 0, in the first file that is coloured by them.
pub(super) fn ramps(moment: FrameEvaluator) -> Result<Ramps, Error> {
    let (document, wanted) = (moment.document, Colouring::Scheme(Scheme::Distance));
    let uses = |file: &&File| {
        let layers = document.layers.iter().filter(|layer| layer.file == file.name).map(|layer| &layer.colouring);
        layers.chain(file.tints.iter().map(|tint| &tint.colouring)).any(|colouring| *colouring == wanted)
    };
    let (mut centre, mut range) = (DVec3::ZERO, [0.0, 1.0]);
    if let Some(file) = document.files.iter().find(uses) {
        let points = places::sample(&*moment.at(0).structure(file)?, &moment.at(0).parts(file)?);
        centre = points.iter().sum::<DVec3>() / points.len().max(1) as f64;
        let distances = points.iter().map(|point| point.distance(centre) as f32);
        let low = distances.clone().reduce(f32::min).unwrap_or(0.0).floor();
        range = [low, distances.fold(low + 1.0, f32::max).ceil()];
    }
    let (copies, distance) = (
        (0..13).map(|copy| palette::category(copy).0).collect(),
        DISTANCE_MAP.colours().iter().map(|colour| colour.0).collect(),
    );
    Ok(Ramps { copies, distance, centre, range })
}

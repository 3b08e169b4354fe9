//! The colours of a layer's shapes, and the ramps that colour its copies.

use std::collections::BTreeMap;

use glam::DVec3;

use super::atom_colours::{self, DISTANCE_MAP};
use super::fields::FieldSamples;
use super::query::{Keyed, PlacedAtoms, Query, QueryContext};
use super::visibility::ColouredAtoms;
use super::{Colouring, Error, File, FrameEvaluator, palette, places};
use crate::model::AtomSet;
use crate::parameter::Colour;
use crate::progress::memory;
use crate::shapes::{ColourRamps, ColourSource, Leaf, Paint, Shapes};

/// The colours of the shapes of some atoms.
#[derive(Clone, Copy, Hash)]
pub(super) struct AtomPaint<'a> {
    pub shapes: &'a Keyed<Shapes>,
    pub atoms: PlacedAtoms<'a>,
    pub type_colours: &'a BTreeMap<u16, Colour>,
    pub colourings: &'a [ColouredAtoms<'a>],
    /// For each colouring, the values that it goes by, if they are not the atoms' own.
    pub fields: &'a [Option<FieldSamples>],
    pub highlighted: Option<&'a AtomSet>,
}

impl Query for AtomPaint<'_> {
    type Output = Paint;

    fn compute(&self, context: QueryContext) -> Result<Paint, Error> {
        let columns = self.colourings.iter().filter_map(|coloured| coloured.colouring.column());
        let structure = self.atoms.modified.with_columns(context, self.atoms.get(context)?, columns)?;
        let colours_of = |colouring| atom_colours::of(colouring, &structure, self.type_colours);
        let is_selected = |atom| self.highlighted.is_some_and(|atoms| atoms.contains(atom));
        if let ([only], [None]) = (self.colourings, self.fields) {
            let colour = colours_of(only.colouring)?;
            return Ok(self.shapes.value.paint_leaves(|leaf| colour(leaf.atom), is_selected)?);
        }
        let mut colours = memory::filled(ColourSource::Rgb([0; 3]), structure.len())?;
        for ColouredAtoms { colouring, atoms } in self.colourings {
            let colour = colours_of(colouring)?;
            atoms.iter().for_each(|atom| colours[atom] = colour(atom));
        }
        let mut fields = Vec::new();
        for (coloured, values) in self.colourings.iter().zip(self.fields) {
            if let (Colouring::Field(colouring), Some(values)) = (coloured.colouring, values) {
                let (map, range) = colouring.ramp();
                fields.push((&coloured.atoms, values, atom_colours::ramp_colours(map, range)));
            }
        }
        let colour = |leaf @ Leaf { atom, .. }| match fields.iter().find(|(atoms, ..)| atoms.contains(atom)) {
            Some((_, values, colour)) => colour(values.at(leaf)),
            None => colours[atom],
        };
        Ok(self.shapes.value.paint_leaves(colour, is_selected)?)
    }

    fn bytes(paint: &Paint) -> usize {
        paint.bytes()
    }

    fn frame(&self) -> Option<usize> {
        self.shapes.frame
    }
}

/// The colours of copies and distances. Distances are those of frame 0 in one file, if any is coloured by them.
pub(super) fn ramps(evaluator: FrameEvaluator, by_distance: Option<&File>) -> Result<ColourRamps, Error> {
    let mut ramps = ColourRamps {
        copies: (0..palette::CATEGORIES).map(|copy| palette::category(copy).0).collect(),
        distance: DISTANCE_MAP.colours().iter().map(|colour| colour.0).collect(),
        centre: DVec3::ZERO,
        range: [0.0, 1.0],
    };
    if let Some(file) = by_distance {
        let first = evaluator.at(0).file(file)?;
        let points = places::sample(&*first.structure(evaluator.context)?, &first.parts(evaluator.context)?);
        let centre = points.iter().sum::<DVec3>() / points.len().max(1) as f64;
        let distances = points.iter().map(|point| point.distance(centre) as f32);
        let low = distances.clone().reduce(f32::min).unwrap_or(0.0).floor();
        ramps.range = [low, distances.fold(low + 1.0, f32::max).ceil()];
        ramps.centre = centre;
    }
    Ok(ramps)
}

//! The colours and the range with which a colouring by a field begins.

use glam::DVec3;

use super::Editor;
use crate::model::{MapKind, quantile};
use crate::scene::query::MapData;
use crate::scene::{ColourMap, Colouring, Error, Field, FieldColouring, Property, Selection};

/// The customary ranges: of the Coulomb potential in kcal/(mol e), and of APBS's in kT/e.
const COULOMB_RANGE: [f32; 2] = [-10.0, 10.0];
const POTENTIAL_RANGE: [f32; 2] = [-5.0, 5.0];
/// The ends of Kyte and Doolittle's scale.
const HYDROPHOBICITY_RANGE: [f32; 2] = [-4.5, 4.5];
/// So much of a map's values lies beyond each end of its range.
const OUTLIERS: f32 = 0.02;
/// The range of deviations ends at the whole angstrom that holds this share of them, so that a loose end does not set it.
const DEVIATION_SHARE: f32 = 0.95;
/// The voxels up to this multiple of its level stand for the surface of a computed function.
const SHELL_FACTOR: f32 = 1.5;

impl Editor<'_> {
    /// Chooses what the colouring of some atoms leaves out.
    pub(super) fn complete_for_atoms(
        &mut self,
        colouring: &mut FieldColouring,
        atoms: &Selection,
    ) -> Result<(), Error> {
        let ramp = match &colouring.field {
            Field::Coulomb => (ColourMap::RedWhiteBlue, COULOMB_RANGE),
            Field::Hydrophobicity => (ColourMap::TealWhiteBrown, HYDROPHOBICITY_RANGE),
            Field::Map(name) => self.ramp_for_map(name, &self.evaluator().outline(atoms)?)?,
            Field::Deviation => match &mut self.evaluator().deviations_of(atoms)?[..] {
                [] => return Err("none of these atoms has been aligned".into()),
                values => (ColourMap::Turbo, [0.0, quantile(values, DEVIATION_SHARE).ceil().max(1.0)]),
            },
        };
        colouring.complete(ramp);
        Ok(())
    }

    /// Also hides the map's own contour as it first colours something, which it would cover. A crystal's does not.
    fn ramp_for_map(&mut self, name: &str, points: &[DVec3]) -> Result<(ColourMap, [f32; 2]), Error> {
        let index = self.document.maps.iter().position(|view| view.name == name);
        let index = index.ok_or_else(|| format!("no open map is called {name:?}"))?;
        let view = &self.document.maps[index];
        let map = self.context.get(&MapData::of(view))?.map.clone();
        let to_map = view.transform.matrix().inverse();
        let values = points.iter().filter_map(|&point| map.value_at(to_map.transform_point3(point)));
        let mut values: Vec<f32> = values.map(|value| value as f32).collect();
        if values.is_empty() {
            return Err(format!("nothing that is to be coloured lies within the map {name}").into());
        }
        let is_used = self.document.rules.iter().any(|rule| rule.property.is_by_map(name))
            || self.document.maps.iter().flat_map(|view| &view.colouring).any(|colouring| colouring.is_by_map(name));
        self.document.maps[index].visible &= is_used || map.is_crystallographic();
        if map.kind() == MapKind::Potential {
            return Ok((ColourMap::RedWhiteBlue, POTENTIAL_RANGE));
        }
        let [low, high] = [OUTLIERS, 1.0 - OUTLIERS].map(|share| quantile(&mut values, share));
        let is_signed = map.kind() == MapKind::Orbital;
        let reach = high.max(-low);
        if is_signed && low < 0.0 && high > 0.0 && reach.is_normal() {
            return Ok((ColourMap::RedWhiteBlue, [-reach, reach]));
        }
        let spare = if (high - low).is_normal() { 0.0 } else { low.abs().max(1.0) / 2.0 };
        Ok((if is_signed { ColourMap::RedWhiteBlue } else { ColourMap::BlueWhiteRed }, [low - spare, high + spare]))
    }

    /// A colouring for the contour of the map at an index, with all that it had left out.
    pub(super) fn complete_for_contour(
        &mut self,
        index: usize,
        mut colouring: FieldColouring,
    ) -> Result<FieldColouring, Error> {
        let view = self.document.maps[index].clone();
        let name = match &colouring.field {
            Field::Map(name) if *name != view.name => name,
            _ => return Err("a map has one colour, or those of another map's values: `color map OTHER, NAME`".into()),
        };
        let map = self.context.get(&MapData::of(&view))?.map.clone();
        // Near the nuclei, a potential is many times what it is on the surface.
        let top = if map.kind().is_computed() { SHELL_FACTOR * view.level } else { f32::MAX };
        let enclosed = view.points_where(&map, |value| view.level < value && value <= top);
        let points = if enclosed.is_empty() { view.points_where(&map, |_| true) } else { enclosed };
        let ramp = self.ramp_for_map(name, &points)?;
        colouring.complete(ramp);
        Ok(colouring)
    }
}

impl FieldColouring {
    /// Takes the colours and the range that it lacks.
    fn complete(&mut self, (map, range): (ColourMap, [f32; 2])) {
        self.map.get_or_insert(map);
        self.range.get_or_insert(range);
    }
}

impl Property {
    /// Whether it is a colouring by the map that has a name.
    pub(in crate::scene) fn is_by_map(&self, name: &str) -> bool {
        matches!(self, Self::Colouring(Some(Colouring::Field(colouring))) if colouring.is_by_map(name))
    }
}

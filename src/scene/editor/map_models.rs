//! Which structure a map was made for, so that the two stay together when that is moved or aligned.
//!
//! A map from a microscope has none: models are moved in order to fit them into it.

use glam::DVec3;

use super::Editor;
use crate::geometry::box_around;
use crate::model::{Map, MapKind, Structure};
use crate::scene::query::MapData;
use crate::scene::{Error, MapView, Transform};

/// The edges of the cells of a model and of its map differ by at most this share.
const MAX_CELL_MISMATCH: f64 = 0.02;
/// The middle of a molecule lies within this share of a potential's diagonal from that of its grid.
const MAX_CENTRE_MISMATCH: f64 = 0.1;

impl Editor<'_> {
    /// Gives the maps of a file the transform that it is about to get, but for those that have been moved away from it.
    pub(super) fn carry_maps(&mut self, file: usize, transform: Transform) -> Result<(), Error> {
        let old = self.document.files[file].transform;
        for index in 0..self.document.maps.len() {
            let view = &self.document.maps[index];
            if view.transform == old && self.model_of_map(view)? == Some(file) {
                self.document.maps[index].transform = transform;
            }
        }
        Ok(())
    }

    /// Gives a map a transform, and with it the map that colours it, unless that has been moved away from it.
    pub(super) fn place_map(&mut self, index: usize, transform: Transform) {
        let moved = self.document.maps[index].clone();
        for view in &mut self.document.maps {
            let colours_it = moved.colouring.as_ref().is_some_and(|colouring| colouring.is_by_map(&view.name));
            if view.name == moved.name || colours_it && view.transform == moved.transform {
                view.transform = transform;
            }
        }
    }

    /// The index of the file that suits a map best, if any does. Of two alike, it is the first.
    pub(super) fn model_of_map(&self, view: &MapView) -> Result<Option<usize>, Error> {
        let map = &self.context.get(&MapData::of(view))?.map;
        let mut best: Option<(usize, f64)> = None;
        for (index, file) in self.document.files.iter().enumerate().filter(|(_, file)| !file.is_mates()) {
            if file.source.paths() == view.source.paths() {
                return Ok(Some(index));
            }
            let found = mismatch(map, &*self.unmodified(index)?);
            if let Some(found) = found.filter(|&found| best.is_none_or(|(_, least)| found < least)) {
                best = Some((index, found));
            }
        }
        Ok(best.map(|(index, _)| index))
    }
}

/// How far a crystal's map is from having a structure's cell, or a potential from being centred on it, if that is little.
fn mismatch(map: &Map, structure: &Structure) -> Option<f64> {
    if let Some(period) = map.period() {
        // The map's axes may be in any order.
        let steps = map.to_space().matrix3;
        let edges = [0, 1, 2].map(|axis| steps.col(axis) * f64::from(period[axis]));
        let off = |own: DVec3| edges.iter().map(|edge| edge.distance(own) / own.length()).fold(f64::MAX, f64::min);
        let cell = structure.cell?.vectors;
        let worst = (0..3).map(|axis| off(cell.col(axis))).fold(0.0, f64::max);
        return (worst <= MAX_CELL_MISMATCH).then_some(worst);
    }
    if map.kind() != MapKind::Potential {
        return None;
    }
    let [low, high] = box_around(structure.positions.iter().copied());
    let [first, .., last] = map.corners();
    let off = low.midpoint(high).as_dvec3().distance(first.midpoint(last)) / first.distance(last);
    (off <= MAX_CENTRE_MISMATCH).then_some(off)
}

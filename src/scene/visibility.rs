//! Which atoms each layer draws.

use std::sync::Arc;

use super::moment::FrameEvaluator;
use super::{Error, Layer};
use crate::select::AtomSet;

impl FrameEvaluator<'_> {
    /// The atoms of a file that are not switched off.
    pub(super) fn enabled(self, file: usize) -> Result<Arc<AtomSet>, Error> {
        let mut enabled = self.select("all")?[file].clone();
        for switch in &self.document.files[file].switches {
            let (before, atoms) = (Arc::unwrap_or_clone(enabled), &self.select_kept(&switch.selection)?[file]);
            enabled = Arc::new(if switch.on { before | atoms } else { before - atoms });
        }
        Ok(enabled)
    }

    /// The atoms of a layer of a file, without those that have been hidden from it.
    pub(super) fn members(self, file: usize, layer: &Layer) -> Result<AtomSet, Error> {
        let all = AtomSet::clone(&self.select_kept(&layer.selection)?[file]);
        layer.except.iter().try_fold(all, |left, hidden| Ok(left - &self.select_kept(hidden)?[file]))
    }

    /// The layers that draw something of a file, each with its place in the document and the atoms that it draws.
    pub(super) fn drawn(self, file: usize) -> Result<Vec<(usize, AtomSet)>, Error> {
        let (layers, enabled, mut drawn) = (&self.document.layers, self.enabled(file)?, Vec::new());
        let mut free: Vec<(_, AtomSet)> = Vec::new();
        for (place, layer) in layers.iter().enumerate().rev() {
            if !layer.visible || layer.file != self.document.files[file].name {
                continue;
            }
            let row = free.iter().position(|row| row.0 == layer.style);
            let left = row.map_or_else(|| AtomSet::clone(&enabled), |row| free.swap_remove(row).1);
            let atoms = self.members(file, layer)? & &left;
            free.push((layer.style, left - &atoms));
            drawn.extend((layer.opacity > 0.0 && !atoms.is_empty()).then_some((place, atoms)));
        }
        drawn.reverse();
        Ok(drawn)
    }
}

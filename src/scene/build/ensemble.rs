//! All frames of a file at once, as for the models of an NMR ensemble.

use super::SceneBuilder;
use crate::scene::visibility::Visibility;
use crate::scene::{Error, FrameEvaluator};

/// Of more, so many are drawn, evenly spaced.
pub const MAX_FRAMES_AT_ONCE: usize = 100;

impl SceneBuilder<'_> {
    /// Adds the frames of a file other than the one that it is at, if it shows them. Counts and legends are of that one.
    pub(super) fn add_other_frames(&mut self, index: usize) -> Result<(), Error> {
        let evaluator = self.evaluator;
        let file = &*evaluator.document.files[index];
        if !file.all_frames || evaluator.held.is_some() {
            return Ok(());
        }
        let frames = evaluator.frames_of(file)?;
        let count = frames.min(MAX_FRAMES_AT_ONCE);
        let own_frame = evaluator.file(file)?.frame();
        let own_atoms = evaluator.structure(file)?;
        let layer_atoms = self.layer_atoms.clone();
        let colourings = self.colourings.len();
        let axes = self.axes.len();
        for frame in (0..count).map(|step| step * frames / count).filter(|&frame| frame != own_frame) {
            evaluator.context.progress.check()?;
            self.evaluator = FrameEvaluator { held: Some((file.id, frame)), ..evaluator };
            self.visibility = Visibility::new(self.evaluator)?;
            let first_layer = self.layers.len();
            // A click picks the same atom of the file's own frame, if there is one.
            if self.add_file(index, &[])?.structure.elements != own_atoms.elements {
                self.layers[first_layer..].iter_mut().for_each(|layer| layer.file = None);
            }
        }
        self.evaluator = evaluator;
        self.visibility = Visibility::new(evaluator)?;
        self.layer_atoms = layer_atoms;
        self.colourings.truncate(colourings);
        self.axes.truncate(axes);
        Ok(())
    }
}

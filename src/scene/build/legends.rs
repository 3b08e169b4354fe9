//! The keys to the colourings that a scene shows.

use std::sync::Arc;

use super::SceneBuilder;
use crate::scene::visibility::ColouredAtoms;
use crate::scene::{Error, Legend, LoadedFile, atom_colours};
use crate::shapes::Shapes;

/// A colouring, and the atoms that it is given in some shapes.
pub(super) struct UsedColouring<'a> {
    pub coloured: ColouredAtoms<'a>,
    pub shapes: Arc<Shapes>,
    /// The index of their file.
    pub file: usize,
}

impl SceneBuilder<'_> {
    pub(super) fn legends(&self, files: &[LoadedFile], distances: [f32; 2]) -> Result<Vec<Legend>, Error> {
        let mut legends = Vec::new();
        for of_file in self.colourings.chunk_by(|a, b| a.file == b.file) {
            let place = of_file[0].file;
            let columns = of_file.iter().filter_map(|used| used.coloured.colouring.column());
            let modified = self.evaluator.file(&self.evaluator.document.files[place])?.placed.modified;
            let structure = &modified.with_columns(self.evaluator.context, files[place].structure.clone(), columns)?;
            for (index, used) in of_file.iter().enumerate() {
                let colouring = used.coloured.colouring;
                let is_alike = |other: &&UsedColouring| other.coloured.colouring == colouring;
                if of_file[..index].iter().any(|earlier| is_alike(&earlier)) {
                    continue;
                }
                let seen = |used: &UsedColouring| used.shapes.atoms(structure.len()) & &used.coloured.atoms;
                let atoms =
                    || of_file[index + 1..].iter().filter(is_alike).fold(seen(used), |all, other| all | &seen(other));
                let legend = atom_colours::legend(colouring, structure, atoms, distances);
                legends.extend(legend.filter(|legend| !legends.contains(legend)));
            }
        }
        for colouring in
            self.evaluator.document.maps.iter().filter(|view| view.visible).flat_map(|view| &view.colouring)
        {
            legends.extend(Some(colouring.legend()).filter(|legend| !legends.contains(legend)));
        }
        Ok(legends)
    }
}

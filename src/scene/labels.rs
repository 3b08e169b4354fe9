//! Labels at one frame: what they say, and where.

use glam::DVec3;

use super::visibility::Visibility;
use super::{Atom, Caption, Error, FrameEvaluator, describe, places};
use crate::model::Structure;

/// The most atoms that one label command can cover. No picture has room for more.
pub(super) const MAX_LABELLED: usize = 100_000;

/// Words at a position in the scene.
#[derive(Debug, Clone, PartialEq)]
pub struct Text {
    /// The position.
    pub position: DVec3,
    /// The words.
    pub words: String,
    /// Whether they are a measurement's.
    pub measured: bool,
}

impl Text {
    pub(super) fn measured(position: DVec3, words: String) -> Self {
        Self { position, words, measured: true }
    }
}

impl FrameEvaluator<'_> {
    /// The labels. An atom has the last that it was given, and none while it is switched off.
    pub(super) fn labels(self, visibility: &mut Visibility) -> Result<Vec<Text>, Error> {
        let mut texts = Vec::new();
        for file in self.document.files.iter().filter(|_| !self.document.labels.is_empty()) {
            let frame = self.file(file)?;
            let structure = frame.structure(self.context)?;
            let mut free = visibility.enabled(file)?;
            for label in self.document.labels.iter().rev() {
                let set = free.clone() & &*visibility.atoms(&label.selection, file.id)?;
                free = free - &set;
                if label.caption == Caption::None || !(1..=MAX_LABELLED).contains(&set.count()) {
                    continue;
                }
                let atoms = places::atoms(self.context, frame, &set, label.selection.copy)?;
                let share_a_text = |a: &Atom, b: &Atom| match label.caption {
                    Caption::Residue => {
                        structure.residue_of(a.index).is_some_and(|a| Some(a) == structure.residue_of(b.index))
                    }
                    Caption::Text(_) => true,
                    _ => false,
                };
                texts.extend(atoms.chunk_by(share_a_text).map(|atoms| Text {
                    position: places::centroid(atoms),
                    words: words(&label.caption, &structure, atoms[0].index as usize),
                    measured: false,
                }));
            }
        }
        Ok(texts)
    }
}

fn words(caption: &Caption, structure: &Structure, atom: usize) -> String {
    match caption {
        Caption::Residue => describe::residue(structure, atom).unwrap_or_else(|| describe::name(structure, atom)),
        Caption::Element => structure.elements[atom].symbol().into(),
        Caption::Column(name) => structure.column(name).map_or(String::new(), |column| describe::value(column, atom)),
        Caption::Text(words) => words.clone(),
        Caption::Atom | Caption::None => describe::name(structure, atom),
    }
}

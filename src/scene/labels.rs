//! Labels at one frame: what they say, and where.

use glam::DVec3;

use super::moment::FrameEvaluator;
use super::{Atom, Caption, Error, describe, words};
use crate::select::AtomSet;

/// The most atoms that one label command can cover. No picture has room for more.
pub(super) const MAX_LABELLED: usize = 100_000;

/// Words at a place in the scene.
#[derive(Debug, Clone, PartialEq)]
pub struct Text {
    /// The place.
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
    pub(super) fn labels(self) -> Result<Vec<Text>, Error> {
        let mut texts = Vec::new();
        for (place, file) in self.document.files.iter().enumerate().filter(|_| !self.document.labels.is_empty()) {
            let (structure, mut free) = (self.structure(file)?, AtomSet::clone(&*self.enabled(place)?));
            for label in self.document.labels.iter().rev() {
                let (set, mut atoms) = (free.clone() & &self.select_kept(&label.selection)?[place], Vec::new());
                free = free - &set;
                if label.caption == Caption::None || set.count() > MAX_LABELLED {
                    continue;
                }
                self.place(place, &set, words::without_copy(&label.selection).1.unwrap_or(0), &mut atoms)?;
                let together = |a: &Atom, b: &Atom| match label.caption {
                    Caption::Residue => {
                        structure.residue_of(a.index).is_some_and(|a| Some(a) == structure.residue_of(b.index))
                    }
                    Caption::Text(_) => true,
                    _ => false,
                };
                texts.extend(atoms.chunk_by(together).map(|atoms| {
                    let atom = atoms[0].index as usize;
                    let words = match &label.caption {
                        Caption::Residue => {
                            describe::residue(&structure, atom).unwrap_or_else(|| describe::name(&structure, atom))
                        }
                        Caption::Element => structure.elements[atom].symbol().into(),
                        Caption::Column(name) => {
                            structure.column(name).map_or(String::new(), |column| describe::value(column, atom))
                        }
                        Caption::Text(words) => words.clone(),
                        Caption::Atom | Caption::None => describe::name(&structure, atom),
                    };
                    let position = atoms.iter().map(|atom| atom.position).sum::<DVec3>() / atoms.len() as f64;
                    Text { position, words, measured: false }
                }));
            }
        }
        Ok(texts)
    }
}

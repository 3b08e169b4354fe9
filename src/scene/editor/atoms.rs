//! Edits of the atoms themselves: removing, copying, altering and bonding them, and adding pseudoatoms.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;

use super::{Editor, SelectedFile, no_atoms};
use crate::model::{AtomSet, MAX_COORDINATE};
use crate::progress::memory::TryGrow;
use crate::scene::atom_fields::{self, AtomFields, stored_name};
use crate::scene::{
    AtomEdit, BondChange, CopiedFrames, DataSource, Datum, Error, File, FileId, Formula, Layer, Pseudoatom, RADII,
    Rule, Scope, Selection, index_list,
};
use crate::shapes::Style;

/// The most bonds that one edit makes.
const MAX_NEW_BONDS: usize = 10_000;
/// The order that stands for an aromatic bond.
const HIGHEST_ORDER: u8 = 4;

impl Editor<'_> {
    pub(super) fn change_atoms(&mut self, edit: AtomEdit) -> Result<(), Error> {
        match edit {
            AtomEdit::Remove(typed) => self.remove_atoms(&typed),
            AtomEdit::Create { name, selection, frames, extracts } => self.create(&name, &selection, frames, extracts),
            AtomEdit::Alter { selection, assignments } => self.alter(&selection, &assignments),
            AtomEdit::ComputeSecondary(typed) => {
                for SelectedFile { index, .. } in self.selected_files(&typed)? {
                    let changes = &mut self.file_mut(index).changes;
                    changes.computes_secondary = true;
                    changes.altered.remove("ss");
                }
                Ok(())
            }
            AtomEdit::Bond { sides, order } => self.bond(&sides, order),
            AtomEdit::Pseudoatom { name, selection, position, radius } => {
                self.add_pseudoatom(&name, selection.as_deref(), position, radius)
            }
        }
    }

    fn remove_atoms(&mut self, typed: &str) -> Result<(), Error> {
        let (selection, _) = self.resolve_with_files(typed)?;
        for selected in self.selected_files(typed)?.iter().rev() {
            self.remove_from(selected, &selection)?;
        }
        Ok(())
    }

    /// Removes the atoms of a selection from one file, or the file if that has no others.
    fn remove_from(&mut self, selected: &SelectedFile, selection: &Selection) -> Result<(), Error> {
        let file = self.document.files[selected.index].clone();
        let left = !AtomSet::clone(&selected.atoms);
        if left.is_empty() {
            return self.delete(&file.name);
        }
        self.keep_only(selected, &left, || selection.for_copy(file.id, file.id))?;
        // An alignment counts residues.
        for index in 0..self.document.files.len() {
            let other = &self.document.files[index];
            if other.alignment.as_ref().is_some_and(|aligned| other.id == file.id || aligned.target == file.id) {
                self.file_mut(index).alignment = None;
            }
        }
        Ok(())
    }

    /// Has a file keep some of the atoms that it has now. If they differ by frame, it loses those of a selection.
    fn keep_only(
        &mut self,
        SelectedFile { index, structure, varies, .. }: &SelectedFile,
        kept: &AtomSet,
        others: impl FnOnce() -> Option<Selection>,
    ) -> Result<(), Error> {
        let file = self.file_mut(*index);
        if *varies {
            let cause = "its frames have different atoms, so give them with no distance and no named selection";
            file.changes.removed.push(others().ok_or_else(|| file.source.refuse(cause))?);
        } else if kept.count() < structure.len() {
            // A run of places would take in the atoms that have been removed from among these before.
            let places = AtomSet::from_atoms(structure.places_of(0..structure.len() as u32).end as usize, {
                kept.iter().map(|atom| structure.place(atom as u32))
            });
            file.changes.removed = vec![Selection::in_file(&format!("not {}", index_list(places.runs())), file.id)];
        }
        Ok(())
    }

    fn create(&mut self, name: &str, typed: &str, frames: CopiedFrames, extracts: bool) -> Result<(), Error> {
        let selection = self.resolve_some(typed)?;
        let [original] = &self.selected_files(typed)?[..] else {
            return Err(format!("{typed:.80} has atoms of several files; make one new file of each").into());
        };
        let file = self.document.files[original.index].clone();
        let id = self.document.next_file;
        let frame = match frames {
            CopiedFrames::All => file.frame,
            CopiedFrames::One(frame) => Some(self.existing_frame([&*file].into_iter(), frame)?),
        };
        let before = self.document.clone();
        self.file_mut(original.index).frame = frame;
        self.copy_file(&file.name, Some(name))?;
        let index = self.document.files.len() - 1;
        self.file_mut(index).frame = frame;
        self.document.remove_layers(|layer| layer.file == id);
        self.copy_look(&file, id)?;

        // The atoms are those of the frame that is copied.
        let mut copied = self.selected_files(typed)?.into_iter().find(|other| other.index == original.index);
        let copied = SelectedFile { index, ..copied.take().ok_or_else(|| no_atoms(typed))? };
        self.document.files[original.index] = before.files[original.index].clone();
        let others = || Selection::parse(&format!("not ({typed})"), &before).ok()?.for_copy(file.id, id);
        self.keep_only(&copied, &copied.atoms, others)?;
        if extracts { self.remove_from(original, &selection) } else { Ok(()) }
    }

    /// Gives the copy of a file the layers and the rules of the original.
    fn copy_look(&mut self, original: &File, copy: FileId) -> Result<(), Error> {
        let structure = self.evaluator().structure(&self.document.files[self.file_named(&original.name)?])?;
        let in_copy = |selection: &Selection| {
            if let Some(same) = selection.for_copy(original.id, copy) {
                return Ok(same);
            }
            let atoms = self.evaluator().select(selection)?.in_file(original.id).cloned().unwrap_or_default();
            Ok::<_, Error>(Selection::in_file(&index_list(atoms.runs().map(|run| structure.places_of(run))), copy))
        };
        let mut layers = Vec::new();
        let mut layer_ids = BTreeMap::new();
        let mut next_layer = self.document.next_layer;
        for layer in self.document.layers.iter().filter(|layer| layer.file == original.id) {
            let except = layer.except.iter().map(in_copy).collect::<Result<_, _>>()?;
            layers.push(Layer { file: copy, selection: in_copy(&layer.selection)?, except, ..Layer::clone(layer) });
            layer_ids.insert(layer.id, next_layer);
            next_layer = next_layer.next();
        }
        let mut rules = Vec::new();
        for rule in &self.document.rules {
            let files = rule.selection.files();
            let scope = match rule.scope {
                Scope::Layer(id) => layer_ids.get(&id).copied().map(Scope::Layer),
                scope => Some(scope),
            };
            rules.push(rule.clone());
            if let Some(scope) = scope.filter(|_| files.contains(&original.id) && !files.contains(&copy)) {
                rules.push(Arc::new(Rule { scope, selection: in_copy(&rule.selection)?, ..Rule::clone(rule) }));
            }
        }
        self.document.add_layers(layers);
        self.document.rules = rules;
        Ok(())
    }

    /// The files in which a selection has atoms, unless any has other atoms in another frame.
    fn fixed_files(&self, typed: &str) -> Result<Vec<SelectedFile>, Error> {
        let files = self.selected_files(typed)?;
        let cause = "its frames have different atoms; make a file of one frame with `create` first";
        match files.iter().find(|file| file.varies) {
            Some(file) => Err(self.document.files[file.index].source.refuse(cause)),
            None => Ok(files),
        }
    }

    fn alter(&mut self, typed: &str, assignments: &str) -> Result<(), Error> {
        let assignments = Formula::assignments(assignments)?;
        self.resolve_with_files(typed)?;
        for SelectedFile { index, structure, atoms, .. } in self.fixed_files(typed)? {
            let fields = AtomFields::of(&structure);
            let mut given = BTreeMap::<&str, Vec<(std::ops::Range<u32>, Datum)>>::new();
            for atom in atoms.iter().map(|atom| atom as u32) {
                self.context.progress.check()?;
                let place = structure.place(atom);
                let mut own: Vec<(&str, Datum)> = Vec::new();
                for (name, formula) in &assignments {
                    let earlier = |name: &str| own.iter().rfind(|(known, _)| *known == name).map(|own| own.1.clone());
                    let value = formula.evaluate(&|name| earlier(name).map_or_else(|| fields.get(name, atom), Ok))?;
                    atom_fields::check(&structure, stored_name(name), &value)?;
                    given.entry(stored_name(name)).or_default().try_push((place..place + 1, value.clone()))?;
                    own.push((name, value));
                }
            }
            let places = structure.places_of(0..structure.len() as u32).end;
            for (name, runs) in given {
                let values = self.file_mut(index).changes.altered.entry(name.into()).or_default();
                *values = values.overlaid(places, &runs)?;
            }
        }
        Ok(())
    }

    fn bond(&mut self, typed: &[String; 2], order: u8) -> Result<(), Error> {
        if order > HIGHEST_ORDER {
            return Err("a bond's order is 1, 2 or 3, or 4 for aromatic".into());
        }
        let mut seconds = self.fixed_files(&typed[1])?.into_iter().peekable();
        let mut shares_file = false;
        for first in self.fixed_files(&typed[0])? {
            while seconds.next_if(|second| second.index < first.index).is_some() {}
            let Some(second) = seconds.next_if(|second| second.index == first.index) else { continue };
            shares_file = true;
            let is_between = |&[a, b]: &[usize; 2]| {
                first.atoms.contains(a) && second.atoms.contains(b)
                    || first.atoms.contains(b) && second.atoms.contains(a)
            };
            let pairs: Vec<_> = if order == 0 {
                let bonds = self.bonds_of(first.index)?;
                bonds.iter().map(|bond| bond.atoms.map(|atom| atom as usize)).filter(is_between).collect()
            } else if first.atoms.count().saturating_mul(second.atoms.count()) > MAX_NEW_BONDS {
                return Err(format!("that would make over {MAX_NEW_BONDS} bonds").into());
            } else {
                first.atoms.iter().flat_map(|a| second.atoms.iter().map(move |b| [a.min(b), a.max(b)])).collect()
            };
            let bonds = &mut self.file_mut(first.index).changes.bonds;
            let places = pairs.into_iter().filter(|[a, b]| a != b);
            let places = places.map(|pair| pair.map(|atom| first.structure.place(atom as u32)));
            // The newer of two for one pair comes first, and is kept.
            bonds.splice(..0, places.map(|places| BondChange { places, order }));
            bonds.sort_by_key(|bond| bond.places);
            bonds.dedup_by_key(|bond| bond.places);
        }
        if shares_file || order == 0 { Ok(()) } else { Err("a bond needs two atoms of one file".into()) }
    }

    fn add_pseudoatom(
        &mut self,
        name: &str,
        typed: Option<&str>,
        position: Option<DVec3>,
        radius: f32,
    ) -> Result<(), Error> {
        let position = match (position, typed) {
            (Some(position), _) => position,
            (None, Some(typed)) => {
                let atoms = self.evaluator().atoms(&self.resolve_some(typed)?)?;
                atoms.iter().map(|atom| atom.position).sum::<DVec3>() / atoms.len() as f64
            }
            (None, None) => self.document.view.pose.target,
        };
        let index = self.file_named(name).ok();
        let existing = index.map(|index| &self.document.files[index]);
        let position = existing.map_or(position, |file| file.transform.matrix().inverse().transform_point3(position));
        let added = Pseudoatom { position: position.as_vec3(), radius };
        added.check()?;
        if let Some((index, DataSource::Pseudoatoms(earlier))) = index.zip(existing.map(|file| file.source.clone())) {
            self.file_mut(index).source = DataSource::Pseudoatoms([&earlier, &[added][..]].concat().into());
            return Ok(());
        }
        let was_unframed = self.is_unframed;
        self.open(DataSource::Pseudoatoms([added].into()), Some(name), Some(Style::Nonbonded))?;
        self.is_unframed = was_unframed;
        Ok(())
    }

    /// Gives a file or a named selection another name.
    pub(super) fn rename(&mut self, name: &str, new_name: &str) -> Result<(), Error> {
        self.check_new_name(new_name)?;
        if let Some(selection) = self.document.selections.remove(name) {
            self.document.selections.insert(new_name.into(), selection);
            return Ok(());
        }
        let index = self.file_named(name).map_err(|_| format!("no open structure or selection is called {name:?}"))?;
        self.file_mut(index).name = new_name.into();
        Ok(())
    }
}

impl Pseudoatom {
    pub(in crate::scene) fn check(&self) -> Result<(), Error> {
        let is_near = self.position.abs().cmple(glam::Vec3::splat(MAX_COORDINATE)).all();
        let rule = "a pseudoatom needs a finite position, and a radius from 0.01 to 10,000 Å";
        if is_near && RADII.contains(&self.radius) { Ok(()) } else { Err(rule.into()) }
    }
}

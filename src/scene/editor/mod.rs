//! Makes edits. It reads what it needs to refuse a wrong one, but builds no shapes.

mod alignment;
mod arrows;
mod atoms;
mod camera;
mod columns;
mod crystals;
mod defects;
mod excerpts;
mod fields;
mod files;
mod labels;
mod layers;
mod lookup;
mod map_models;
mod maps;
mod marks;
mod mates;
mod neighbours;
mod opening;
mod pocket;
mod poses;
mod questions;
mod rules;
mod scenes;
mod site;
mod upright;

use std::sync::Arc;

pub use lookup::SelectedFile;
pub use questions::Question;

use super::query::{self, QueryContext};
use super::{Answer, CURRENT, Document, Edit, Error, File, FrameEvaluator, Framing, NameTable, Periodic, Selection};

/// A document that is being changed. After a failure it is of no further use.
pub struct Editor<'a> {
    /// The document so far.
    pub document: Document,
    /// What the edits have to tell, such as the value of a measurement.
    pub answers: Vec<Answer>,
    /// What they have left undone, though they have not failed.
    pub warnings: Vec<String>,
    /// What fills the picture, if an edit has framed something.
    pub framing: Option<Framing>,
    /// Whether something has been opened that the camera has not been aimed at yet.
    pub is_unframed: bool,
    /// The picture's width over its height.
    aspect: f64,
    context: QueryContext<'a>,
    /// The names that are taken, while files are being opened.
    names: Option<NameTable>,
}

impl<'a> Editor<'a> {
    /// Begins to change a document, which is seen in a picture whose width is `aspect` times its height.
    pub fn new(document: Document, aspect: f64, context: QueryContext<'a>) -> Self {
        Self {
            document,
            answers: Vec::new(),
            warnings: Vec::new(),
            framing: None,
            is_unframed: false,
            aspect,
            context,
            names: None,
        }
    }

    /// The data of the document so far.
    pub fn evaluator(&self) -> FrameEvaluator<'_> {
        FrameEvaluator { document: &self.document, frame: self.document.frame, held: None, context: self.context }
    }

    /// Makes an edit.
    pub fn apply(&mut self, edit: Edit) -> Result<(), Error> {
        self.names = None;
        match edit {
            Edit::Delete(name) => self.delete(&name)?,
            Edit::Rename { name, new_name } => self.rename(&name, &new_name)?,
            Edit::Atoms(edit) => self.change_atoms(edit)?,
            Edit::Frame(frame) => self.go_to(frame)?,
            Edit::FileFrame { file, frame } => self.hold_frame(&file, frame)?,
            Edit::AllFrames { file, on } => self.show_all_frames(file.as_deref(), on)?,
            Edit::Poses { file, change } => self.change_poses(file.as_deref(), change)?,
            Edit::Move(name, motion) => self.transform(&name, motion)?,
            Edit::CopyTransform { from, to } => self.copy_transform(&from, &to)?,
            Edit::CopyFile { file, name } => {
                let name = self.copy_file(&file, name.as_deref())?;
                self.answers.push(Answer::Note(format!("{name}: a copy of {file}")));
            }
            Edit::Align { mobile, target, method } => self.align(&mobile, target.as_deref(), method)?,
            Edit::Assembly { file, id } => self.change_copies(
                file,
                |structure| id.is_none() || !structure.assemblies.is_empty(),
                |file| file.assembly.clone_from(&id),
            )?,
            Edit::Replicate { file, counts } => {
                self.change_copies(file, |structure| structure.cell.is_some(), |file| file.replicate = counts)?
            }
            Edit::Mates { name, file, selection, cutoff } => self.expand_symmetry(&name, &file, &selection, cutoff)?,
            Edit::Periodic { file, change: change @ (Periodic::Centre(_) | Periodic::Fit(..)) } => {
                self.keeping_in_view(|editor| editor.modify(file, change))?
            }
            Edit::Periodic { file, change } => self.modify(file, change)?,
            Edit::BondCutoff { file, pair, length } => self.set_cutoff(file, pair, length)?,
            Edit::Type { file, number, particle, colour } => self.set_type(file, number, particle, colour)?,
            Edit::Show { style, selection } => self.show(style, &selection)?,
            Edit::Defects { selection } => self.show_defects(&selection)?,
            Edit::Arrows { vector, selection, scale } => self.show_arrows(vector.as_deref(), &selection, scale)?,
            Edit::ShowAs { style, selection } => {
                self.hide(None, &selection)?;
                self.show(style, &selection)?;
            }
            Edit::Hide { style, selection } => self.hide(style, &selection)?,
            Edit::Layer(index, change) => self.change_layer(index, change)?,
            Edit::Rule { style, selection, property } => self.set_property(style, selection.as_deref(), property)?,
            Edit::DefaultRule { style, property } => self.set_default(style, property)?,
            Edit::RemoveRule(index) => self.remove_rule(index)?,
            Edit::Enable { selection, on } => self.enable(&selection, on)?,
            Edit::Isolate(selection) => self.isolate(&selection)?,
            Edit::CopyMap { map, name } => self.copy_map(&map, &name)?,
            Edit::Map(name, change) => self.change_maps(&name, change)?,
            Edit::Select { name, selection } => self.select(name, &selection)?,
            Edit::Toggle(selection) => self.toggle(&selection)?,
            Edit::Deselect => self.deselect(),
            Edit::Measure { name, kind } => self.measure(name, &kind)?,
            Edit::Interactions { name, ligand, partners, shows_site: true } => {
                self.site(name, &ligand, partners.as_deref())?
            }
            Edit::Interactions { name, ligand, partners, .. } => {
                drop(self.interactions(name, &ligand, partners.as_deref())?)
            }
            Edit::Pocket(ligand) => self.pocket(&ligand)?,
            Edit::MeasureAsShown { name, on } => self.measure_as_shown(&name, on)?,
            Edit::Label { selection, caption } => self.label(&selection, caption)?,
            Edit::LabelColour { selection, colour } => self.colour_labels(selection.as_deref(), colour)?,
            Edit::MoveLabel { selection, number, offset } => self.move_labels(&selection, number, offset)?,
            Edit::Dashes { measurement, name, value } => self.set_dashes(measurement.as_deref(), name, &value)?,
            Edit::Plot(quantity) => self.plot(quantity)?,
            Edit::Unplot(index) => self.unplot(index)?,
            Edit::Scene(change) => self.change_scenes(change)?,
            Edit::Movie(change) => self.change_movie(change)?,
            Edit::Aim(aim) => self.aim(aim)?,
            Edit::Clip(clip) => self.clip(clip)?,
            Edit::Set(name, value) => self.document.set(name, &value)?,
        }
        self.document.check_edit()
    }

    fn file_mut(&mut self, index: usize) -> &mut File {
        Arc::make_mut(&mut self.document.files[index])
    }

    /// A selection as a document keeps it, once it is known to be good.
    fn resolve(&self, typed: &str) -> Result<Selection, Error> {
        let selection = Selection::parse(typed, &self.document)?;
        if self.document.files.is_empty() {
            return Err("no structure is open".into());
        }
        if selection.expression().names().any(|(name, _)| name != CURRENT && selection.binding(name).is_none()) {
            let structures = self.document.files.iter().map(|file| self.evaluator().structure(file));
            let known: Vec<_> = self.document.selection_names().collect();
            query::check_names(selection.expression(), &known, &structures.collect::<Result<Vec<_>, _>>()?)?;
        }
        self.evaluator().select(&selection)?.fault.clone().map_or(Ok(selection), |fault| Err(fault.into()))
    }

    /// The same, unless it has no atoms.
    fn resolve_some(&self, typed: &str) -> Result<Selection, Error> {
        let selection = self.resolve(typed)?;
        if self.count(&selection)? == 0 { Err(no_atoms(typed)) } else { Ok(selection) }
    }

    /// The number of atoms in one copy of a selection.
    fn count(&self, selection: &Selection) -> Result<usize, Error> {
        Ok(self.evaluator().select(selection)?.count())
    }

    /// Fails unless a new selection or measurement can have a name.
    fn check_new_name(&self, name: &str) -> Result<(), Error> {
        NameTable::from_iter(self.document.names().find(|&taken| taken == name)).claim(name).map(drop)
    }
}

fn no_atoms(typed: &str) -> Error {
    format!("{typed:.80} selects no atoms").into()
}

//! Makes edits. It reads what it needs to refuse a wrong one, but builds no shapes.

mod camera;
mod files;
mod layers;
mod maps;
mod marks;

use super::moment::FrameEvaluator;
use super::{Cache, Document, Edit, Error, Framing, Setting, words};
use crate::progress::Progress;
use crate::select::Expression;

/// A document that is being changed. After a failure it is of no further use.
pub struct Editor<'a> {
    /// The document so far.
    pub document: Document,
    /// What the edits have to tell, such as the size of a selection.
    pub remarks: Vec<String>,
    /// What fills the picture, if an edit has framed something.
    pub framing: Option<Framing>,
    /// The picture's width over its height.
    aspect: f64,
    memo: &'a Cache,
    progress: &'a Progress,
}

impl<'a> Editor<'a> {
    /// Begins to change a document, which is seen in a picture whose width is `aspect` times its height.
    pub fn new(document: Document, aspect: f64, memo: &'a Cache, progress: &'a Progress) -> Self {
        Self { document, remarks: Vec::new(), framing: None, aspect, memo, progress }
    }

    /// Where long work reports.
    pub fn progress(&self) -> &'a Progress {
        self.progress
    }

    /// The data of the document so far.
    pub fn moment(&self) -> FrameEvaluator<'_> {
        FrameEvaluator::new(&self.document, self.memo, self.progress)
    }

    /// Makes an edit.
    pub fn apply(&mut self, edit: Edit) -> Result<(), Error> {
        match edit {
            Edit::Delete(name) => self.delete(&name)?,
            Edit::Frame(frame) => self.go_to(frame)?,
            Edit::Assembly { file, id } => self.copy(
                file,
                |structure| id.is_none() || !structure.assemblies.is_empty(),
                |file| file.assembly.clone_from(&id),
            )?,
            Edit::Replicate { file, counts } => {
                self.copy(file, |structure| structure.cell.is_some(), |file| file.replicate = counts)?
            }
            Edit::Periodic { file, change } => self.treat(file, change)?,
            Edit::Type { file, number, kind } => self.set_type(file, number, kind)?,
            Edit::Show { style, selection } => self.show(style, &selection)?,
            Edit::ShowAs { style, selection } => {
                self.hide(None, &selection)?;
                self.show(style, &selection)?;
            }
            Edit::Hide { style, selection } => self.hide(style, &selection)?,
            Edit::Layer(place, change) => self.change_layer(place, change)?,
            Edit::Colour { colouring, selection } => self.colour(colouring, &selection)?,
            Edit::Opacity { style, selection, opacity } => self.set_opacity(style, &selection, opacity)?,
            Edit::Enable { selection, on } => self.enable(&selection, on)?,
            Edit::Isolate(selection) => self.isolate(&selection)?,
            Edit::Map(name, change) => self.change_map(&name, change)?,
            Edit::Select { name, selection } => self.select(name, &selection)?,
            Edit::Toggle(selection) => self.toggle(&selection)?,
            Edit::Deselect => self.deselect(),
            Edit::Measure { name, gauge } => self.measure(name, gauge)?,
            Edit::Label { selection, caption } => self.label(&selection, caption)?,
            Edit::Plot(quantity) => self.plot(quantity)?,
            Edit::Unplot(place) => self.unplot(place)?,
            Edit::Aim(aim) => self.aim(aim)?,
            Edit::Clip(clip) => self.clip(clip)?,
            Edit::Set(setting) => {
                let stage = &mut self.document.stage;
                match setting {
                    Setting::Orthographic(on) => stage.camera.orthographic = on,
                    Setting::Studio(on) => stage.studio = on,
                    Setting::Outlines(on) => stage.outlines = on,
                    Setting::Legends(on) => stage.legends = on,
                    Setting::Background(colour) => stage.background = colour,
                    Setting::Transparent(on) => stage.transparent = on,
                    Setting::LabelSize(size) => stage.label_size = size,
                }
            }
        }
        self.document.check()
    }

    /// A selection as a document keeps it, once it is known to be good.
    fn resolve(&self, typed: &str) -> Result<String, Error> {
        let (text, copy) = words::without_copy(typed);
        let expression = Expression::parse(text)?;
        if self.document.files.is_empty() {
            return Err("no structure is open".into());
        }
        self.moment().check_names(&expression)?;
        let selection = self.document.written_out(&expression, copy)?;
        self.moment().select(&selection)?;
        Ok(selection)
    }

    /// The number of atoms in one copy of a resolved selection.
    fn size(&self, selection: &str) -> Result<usize, Error> {
        Ok(self.moment().select(selection)?.iter().map(|set| set.count()).sum())
    }
}

fn no_atoms(typed: &str) -> Error {
    format!("{typed:.80} selects no atoms").into()
}

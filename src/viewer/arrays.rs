//! A viewer's atoms as arrays. Those of a selection are in the order of their structures, and then in their own.

use glam::Vec3;

use super::{Error, Viewer};
use crate::model::Values;
use crate::scene::column_name;

impl Viewer {
    /// The `index` of each atom of a selection: its place in its source, from 0. All must be of one structure.
    pub fn indices(&self, selection: &str) -> Result<Vec<u32>, Error> {
        self.session.editor(&self.token.0).indices(selection).map_err(Error::of_scene)
    }

    /// The positions of a selection's atoms in this frame, after any fit, repair or move, in one copy.
    pub fn positions(&self, selection: &str) -> Result<Vec<Vec3>, Error> {
        self.session.editor(&self.token.0).positions(selection).map_err(Error::of_scene)
    }

    /// The values of a column at a selection's atoms, unless no structure among them has it. The others give NaN.
    ///
    /// All atoms have `index`, `name`, `elem`, `alt`, `resn`, `resi`, `chain`, `segi`, `ss`, `mass`, `vdw`, `x`, `y` and `z`.
    pub fn column(&self, name: &str, selection: &str) -> Result<Option<Values>, Error> {
        self.session.editor(&self.token.0).column(name, selection).map_err(Error::of_scene)
    }

    /// Gives each atom of a selection a value to be coloured and selected by, in all frames. Numbers must be finite.
    ///
    /// Giving a column again ends undo, whose steps would otherwise keep all its earlier values in memory.
    pub fn set_column(&mut self, name: &str, selection: &str, values: Values) -> Result<(), Error> {
        let is_given = self.session.document().files.iter().any(|file| file.columns.contains_key(column_name(name)));
        let edited = self.session.edit_with(&self.token.0, |editor| editor.set_column(name, selection, values));
        self.finish_edit(edited)?;
        if is_given {
            self.session.forget_history();
            self.session.confirm_scene();
        }
        Ok(())
    }
}

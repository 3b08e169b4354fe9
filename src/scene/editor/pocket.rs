//! The one edit that shows the wall of a pocket, cut open around its whole ligand.

use super::Editor;
use crate::scene::defaults::LIGAND;
use crate::scene::{Aim, ClipChange, Colouring, Error, Field, LayerChange, Property, Selection};
use crate::shapes::Style;

/// The atoms of the wall are so near to the ligand, in angstroms.
const WALL_REACH: f32 = 5.5;
/// The room around the ligand in the picture, in angstroms.
const MARGIN: f64 = 2.5;
/// The depths of the slab behind the ligand's middle, in angstroms. Its front takes away the near half of the wall.
const SLAB: [f64; 2] = [-0.5, 20.0];

impl Editor<'_> {
    pub(super) fn pocket(&mut self, typed: &str) -> Result<(), Error> {
        let ligand = self.as_whole_file(self.resolve_some(typed)?)?.in_all_copies();
        let rule = format!("((others and polymer) within {WALL_REACH} of own) and not own");
        let wall = Selection::derived(&rule, &[("own", &ligand), ("others", &self.receptor(&ligand)?)]);
        if self.count(&wall)? == 0 {
            return Err(format!("no other polymer lies within {WALL_REACH} Å of {typed:.80}").into());
        }
        self.hide(Some(Style::Cartoon), "all")?;
        for (file, _) in self.evaluator().select(&wall)?.iter() {
            self.replace_layer("Pocket", file, &wall, Style::Surface, None)?;
            let property = Property::Colouring(Some(Colouring::Field(Field::Hydrophobicity.into())));
            self.change_layer(self.document.layers.len() - 1, LayerChange::Property { property, selection: None })?;
        }
        for (file, _) in self.evaluator().select(&ligand)?.iter() {
            self.replace_layer("Ligand", file, &ligand, Style::Sticks, Some(Colouring::Carbons(LIGAND)))?;
            self.change_layer(self.document.layers.len() - 1, LayerChange::Clipped(false))?;
        }
        self.aim(Aim::Orient(typed.into()))?;
        self.put_behind(&wall, &ligand)?;
        self.aim(Aim::Zoom(typed.into(), MARGIN))?;
        self.clip(ClipChange::Slab(Some(SLAB)))
    }
}

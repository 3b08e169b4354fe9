//! The one edit that shows the wall of a pocket, cut open around its whole ligand.

use super::Editor;
use super::neighbours::with_others;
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
        let receptor = self.receptor(&ligand)?;
        let in_own_copy = Selection::derived(&rule, &[("own", &ligand), ("others", &receptor)]);
        let polymer = Selection::derived("others and polymer and not own", &[("others", &receptor), ("own", &ligand)]);
        let wall = with_others(&in_own_copy, &self.near_in_other_copies(&ligand, &[(polymer, WALL_REACH)])?);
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
        let aimed = self.in_one_copy(typed)?;
        self.aim(Aim::Orient(aimed.clone()))?;
        self.put_behind(&in_own_copy, &ligand)?;
        self.aim(Aim::Zoom(aimed, MARGIN))?;
        self.clip(ClipChange::Slab(Some(SLAB)))
    }
}

//! How a file's layers bear on each other's shapes: side chains on a cartoon, and the pieces of one surface.

use std::collections::HashMap;
use std::sync::Arc;

use super::query::{FileFrame, QueryContext};
use super::visibility::{DrawnAtoms, Visibility};
use super::{Error, LayerId, Reading};
use crate::analysis::{Neighbourhood, SideChains};
use crate::model::AtomSet;
use crate::progress::memory::TryCollect;
use crate::shapes::{CartoonParameters, Style, Varying};

/// A measurement ends at an atom that is so near, in angstroms.
const END_TOLERANCE: f32 = 0.01;

/// What the shapes of a file's layers have to know of one another.
#[derive(Default)]
pub(super) struct LayerContext {
    side_chains: SideChains,
    /// The atoms of each surface, whatever their opacity.
    surfaces: HashMap<LayerId, AtomSet>,
    /// The centres of polyhedra, whose ligands the picture of a crystal completes.
    centres: AtomSet,
}

impl LayerContext {
    /// A backbone stays where one of some `readings` ends at it, so that no dashes end in the air.
    pub fn new(
        context: QueryContext,
        file: FileFrame,
        visibility: &Visibility,
        drawn: &[DrawnAtoms],
        readings: &[Arc<Reading>],
    ) -> Result<Self, Error> {
        let mut layers = Self::default();
        let mut bonded = AtomSet::default();
        for DrawnAtoms { layer, atoms, .. } in drawn {
            let gathered = match layer.style {
                Style::Surface => layers.surfaces.entry(layer.id).or_default(),
                Style::Polyhedra => &mut layers.centres,
                style if shows_side_chains(style) => &mut bonded,
                _ => continue,
            };
            *gathered = atoms.clone() | gathered;
        }
        let mut cartoon = AtomSet::default();
        for DrawnAtoms { layer, atoms, .. } in drawn.iter().filter(|drawn| drawn.layer.style == Style::Cartoon) {
            let both = atoms.clone() & &bonded;
            let values = Varying::<CartoonParameters>::new(&both, &visibility.overrides(layer, &both))?;
            cartoon = both.filter(|(): &mut (), atom| values.at(atom as u32).cartoon_side_chain_helper) | &cartoon;
        }
        if cartoon.is_empty() {
            return Ok(layers);
        }
        let ends = readings.iter().flat_map(|reading| reading.lines.as_flattened()).map(|end| end.as_vec3());
        let measured = match &ends.try_collect_vec()?[..] {
            [] => AtomSet::default(),
            ends => Neighbourhood::new(ends, END_TOLERANCE, None)?
                .select(&file.placed.get(context)?.positions, bonded.clone()),
        };
        layers.side_chains = SideChains::find(&*file.structure(context)?, &cartoon, &bonded, &measured);
        Ok(layers)
    }

    /// Takes out of what a layer draws the backbone that a cartoon stands for.
    pub fn trim(&self, drawn: &mut DrawnAtoms) {
        if shows_side_chains(drawn.layer.style) {
            drawn.atoms = std::mem::take(&mut drawn.atoms) - &self.side_chains.covered;
        }
    }

    /// The atoms that bear on the shapes of a layer.
    pub fn of(&self, drawn: &DrawnAtoms) -> AtomSet {
        match drawn.layer.style {
            Style::Cartoon => self.side_chains.attached.clone(),
            Style::Polyhedra => AtomSet::default(),
            style if style.traits().shows_atoms => self.centres.clone(),
            _ => self.surfaces.get(&drawn.layer.id).cloned().unwrap_or_default(),
        }
    }
}

fn shows_side_chains(style: Style) -> bool {
    matches!(style, Style::Sticks | Style::BallAndStick | Style::Lines)
}

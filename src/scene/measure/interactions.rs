//! The interactions of a ligand, as they are listed and drawn.

use std::fmt;

use glam::DVec3;
use serde_json::json;

use super::Reading;
use super::query::{MAX_PAIRS, Measured, ROUNDING, Side, too_many_pairs};
use crate::analysis::{INTERACTION_REACH, Interaction, InteractionKind};
use crate::model::{LengthUnit, Structure};
use crate::parameter::{Choice, Colour};
use crate::progress::memory::{TryCollect, TryGrow};
use crate::scene::document::with_copy;
use crate::scene::query::QueryContext;
use crate::scene::{DashParameters, Error, FileId, Legend, LegendKey, Selection, naming, palette};

/// One line of a list of interactions.
#[derive(Debug, Clone, PartialEq)]
pub struct ListedInteraction {
    /// Its kind.
    pub kind: InteractionKind,
    /// The ligand's end, and its partner's.
    pub ends: [InteractionEnd; 2],
    /// Between the centroids of their atoms, in angstroms.
    pub distance: f64,
}

/// An atom, a ring or a charged group.
#[derive(Debug, Clone, PartialEq)]
pub struct InteractionEnd {
    /// Its file.
    pub file: FileId,
    /// Its atoms, in order.
    pub atoms: Vec<u32>,
    /// Which copy of them it is.
    pub copy: usize,
    /// Its chain and residue, such as "A HIS 57", or nothing.
    pub residue: String,
    /// The names of its atoms, with spaces between them.
    pub names: String,
}

impl InteractionEnd {
    /// Its residue names its copy, unless that is the ligand's.
    fn new(side: &Side, mut atoms: Vec<u32>, ligand_copy: usize) -> Self {
        let structure: &Structure = &side.structure;
        atoms.sort_unstable();
        let residue = naming::residue(structure, atoms[0] as usize).unwrap_or_default();
        let name = |&atom: &u32| {
            let name = naming::name(structure, atom as usize);
            if residue.is_empty() { format!("{name}#{atom}") } else { name }
        };
        let address = format!("{} {residue}", structure.chain_names(atoms[0])[0]);
        Self {
            file: side.file,
            copy: side.copy,
            residue: with_copy(address.trim(), (side.copy != ligand_copy).then_some(side.copy)),
            names: atoms.iter().map(name).collect::<Vec<_>>().join(" "),
            atoms,
        }
    }
}

impl fmt::Display for InteractionEnd {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(format!("{} {}", self.residue, self.names).trim())
    }
}

impl fmt::Display for ListedInteraction {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, ends: [own, partner], distance } = self;
        write!(formatter, "{:<14} {distance:.2} Å  {own} – {partner}", kind.name())
    }
}

impl ListedInteraction {
    pub(in crate::scene) fn json(&self) -> serde_json::Value {
        let [own, partner] =
            self.ends.each_ref().map(|end| json!({"residue": end.residue, "names": end.names, "indices": end.atoms}));
        json!({"kind": self.kind, "distance": self.distance, "ligand": own, "partner": partner})
    }
}

impl DashParameters {
    /// The colour of an interaction's dashes: that of its kind, unless the measurement has been given one.
    pub fn colour_of(&self, kind: InteractionKind) -> Colour {
        if self.dash_color == palette::DASHES { palette::interaction(kind) } else { self.dash_color }
    }
}

/// The key to those kinds of interaction that some readings draw in their own colours.
pub(in crate::scene) fn interaction_legend<'a>(
    drawn: impl Iterator<Item = (DashParameters, &'a Reading)>,
) -> Option<Legend> {
    let by_kind = drawn.filter(|(dashes, _)| dashes.dash_color == palette::DASHES);
    let kinds: std::collections::BTreeSet<_> =
        by_kind.flat_map(|(_, reading)| &reading.interactions).map(|listed| listed.kind).collect();
    let swatches = kinds.iter().map(|&kind| (kind.variant().about.to_owned(), palette::interaction(kind)));
    (!kinds.is_empty()).then(|| Legend {
        title: "Interactions".into(),
        key: LegendKey::Swatches(swatches.collect()),
        is_open_ended: false,
    })
}

impl Measured<'_> {
    pub(super) fn interactions(
        &self,
        context: QueryContext,
        sides: &[Selection; 2],
        boxes: &[FileId],
    ) -> Result<Reading, Error> {
        let mut found: Vec<(ListedInteraction, [DVec3; 2])> = Vec::new();
        let mut is_image = false;
        self.search(context, sides, boxes, INTERACTION_REACH, true, |sides, search| {
            let interactions = search.interactions(context.progress)?.filter(|_| found.len() <= MAX_PAIRS);
            for Interaction { kind, atoms, ends } in interactions.ok_or_else(too_many_pairs)? {
                let centroid = |side: usize| {
                    let sum = atoms[side].iter().map(|&atom| sides[side].position(atom)).sum::<Option<DVec3>>();
                    sum.map(|sum| sum / atoms[side].len() as f64)
                };
                let (Some(start), Some(from), Some(to)) = (sides[0].position(atoms[0][0]), centroid(0), centroid(1))
                else {
                    continue;
                };
                let line = if search.frame.is_some() { ends.map(|end| start + end.as_dvec3()) } else { [from, to] };
                let distance = f64::from(ends[0].distance(ends[1]));
                // An assembly may take two atoms that touch in the file to different places.
                if line[0].distance(line[1]) < distance + ROUNDING {
                    is_image |= line[1].distance(to) > ROUNDING;
                    let [own, partner] = atoms;
                    let end = |side, atoms| InteractionEnd::new(side, atoms, sides[0].copy);
                    let ends = [end(sides[0], own), end(sides[1], partner)];
                    found.try_push((ListedInteraction { kind, ends, distance }, line))?;
                }
            }
            Ok(())
        })?;
        found.sort_by_key(|(listed, _)| listed.kind);
        let lines = found.iter().map(|(_, line)| *line).try_collect_vec()?;
        let interactions = found.into_iter().map(|(listed, _)| listed).try_collect_vec()?;
        Ok(Reading { interactions, is_image, ..Reading::of_count(&lines, "interaction", LengthUnit::ANGSTROM)? })
    }
}

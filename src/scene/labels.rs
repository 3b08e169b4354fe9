//! Labels and the numbers of measurements at one frame: what they say, where, and whether their atoms can be seen.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;

use super::template::{Grouping, Template};
use super::visibility::Visibility;
use super::{
    Atom, Caption, Document, Edit, Error, File, FileId, FrameEvaluator, LabelOffset, LabelProperty, PickLevel, Reading,
    Scene, naming, places,
};
use crate::model::{AtomSet, Structure};
use crate::parameter::Colour;
use crate::render::{Obstacle, View};

/// The most atoms that one label command can cover. No picture has room for more.
pub(super) const MAX_LABELLED: usize = 100_000;
/// The most atoms of a text that are looked for when its own position is covered.
const MAX_PROBES: usize = 5;
/// How far in front of a point the middle of a sphere, or an end of a stick, may be without hiding it, in angstroms.
const SPHERE_CLEARANCE: f64 = 0.5;
/// The same for a mesh, since an atom lies so deep in its cartoon or under its surface.
const MESH_CLEARANCE: f64 = 2.5;

/// Words at a position in the scene.
#[derive(Debug, Clone, PartialEq)]
pub struct Text {
    /// The position.
    pub position: DVec3,
    /// The words.
    pub words: String,
    /// Their colour, if they have been given one.
    pub colour: Option<Colour>,
    /// Where they have been moved to.
    pub offset: Option<LabelOffset>,
    /// Whether clipping passes it by, as it does a layer that shows its atoms.
    pub is_spared: bool,
    subject: Subject,
    /// Some of the atoms that it names, if there are several.
    probes: Vec<DVec3>,
}

/// What a text names.
#[derive(Debug, Clone, PartialEq)]
enum Subject {
    Atoms {
        first: Atom,
        runs: Vec<Range<u32>>,
    },
    Measurement {
        /// Its index in the document.
        index: usize,
        /// Which of its numbers this is.
        number: usize,
    },
}

impl Text {
    /// Whether it is a measurement's.
    pub fn is_measured(&self) -> bool {
        matches!(self.subject, Subject::Measurement { .. })
    }
}

/// The numbers of the measurements that are drawn with them.
pub(super) fn measured_texts(document: &Document, readings: &[Arc<Reading>]) -> Vec<Text> {
    let mut texts = Vec::new();
    let common_colour = document.label_colour();
    for (index, (measurement, reading)) in document.measurements.iter().zip(readings).enumerate() {
        let style = &measurement.style;
        if !style.is_hidden && style.dashes.dash_labels {
            texts.extend(reading.values.iter().enumerate().map(|(number, value)| Text {
                position: value.position,
                words: value.words.clone(),
                colour: style.label_colour.or(common_colour),
                offset: style.label_offsets.get(&number).copied(),
                is_spared: false,
                subject: Subject::Measurement { index, number },
                probes: value.points.clone(),
            }));
        }
    }
    texts
}

/// The rules for labels that have atoms in one file, newest first.
pub(super) struct AppliedLabelRules(Vec<(LabelProperty, Arc<AtomSet>)>);

impl AppliedLabelRules {
    fn properties(&self, runs: &[Range<u32>]) -> impl Iterator<Item = LabelProperty> {
        let applied = self.0.iter().filter(|(_, atoms)| runs.iter().any(|run| atoms.meets(run.clone())));
        applied.map(|&(property, _)| property)
    }

    pub fn colour(&self, runs: &[Range<u32>]) -> Option<Colour> {
        let colour = |property| if let LabelProperty::Colour(colour) = property { Some(colour) } else { None };
        self.properties(runs).find_map(colour)?
    }

    fn offset(&self, runs: &[Range<u32>]) -> Option<LabelOffset> {
        let offset = |property| if let LabelProperty::Offset(offset) = property { Some(offset) } else { None };
        self.properties(runs).find_map(offset)?
    }
}

impl FrameEvaluator<'_> {
    pub(super) fn label_rules(self, visibility: &mut Visibility, file: FileId) -> Result<AppliedLabelRules, Error> {
        let mut applied = Vec::new();
        for rule in self.document.label_rules.iter().rev() {
            let atoms = visibility.atoms(&rule.selection, file)?;
            applied.extend((!atoms.is_empty()).then_some((rule.property, atoms)));
        }
        Ok(AppliedLabelRules(applied))
    }

    /// The atoms of a file that are drawn in layers which clipping passes by.
    fn spared_atoms(self, visibility: &mut Visibility, file: &File) -> Result<AtomSet, Error> {
        let drawn = if self.document.view.is_clipped() { visibility.drawn(file)? } else { Vec::new() };
        Ok(drawn
            .into_iter()
            .filter(|drawn| drawn.layer.is_spared)
            .fold(AtomSet::default(), |all, drawn| drawn.atoms | &all))
    }

    /// The labels. An atom has the last that it was given, and none while it is switched off.
    pub(super) fn labels(self, visibility: &mut Visibility) -> Result<Vec<Text>, Error> {
        let mut texts = Vec::new();
        for file in self.document.files.iter().filter(|_| !self.document.labels.is_empty()) {
            let frame = self.file(file)?;
            let structure = frame.structure(self.context)?;
            let rules = self.label_rules(visibility, file.id)?;
            let spared = self.spared_atoms(visibility, file)?;
            let mut free = visibility.enabled(file)?;
            for label in self.document.labels.iter().rev() {
                let set = free.clone() & &*visibility.atoms(&label.selection, file.id)?;
                free = free - &set;
                if label.caption == Caption::None || !(1..=MAX_LABELLED).contains(&set.count()) {
                    continue;
                }
                let template = match &label.caption {
                    Caption::Template(text) => Some(Template::parse(text)?),
                    _ => None,
                };
                let grouping = match label.caption {
                    Caption::Residue => Grouping::Residue,
                    Caption::Text(_) => Grouping::All,
                    _ => template.as_ref().map_or(Grouping::Atom, Template::grouping),
                };
                let column = if let Caption::Column(name) = &label.caption { Some(&**name) } else { None };
                let columns = template.iter().flat_map(Template::columns).chain(column);
                let structure = frame.placed.modified.with_columns(self.context, structure.clone(), columns)?;
                let atoms = places::atoms(self.context, frame, &set, label.selection.copy)?;
                for atoms in atoms.chunk_by(|a, b| share_a_text(grouping, &structure, a.index, b.index)) {
                    let words = match &template {
                        Some(template) => template.words(&file.name, &structure, &atoms[0]),
                        None => words(&label.caption, &structure, atoms[0].index as usize),
                    };
                    texts.push(text_at(atoms, words, &rules, &spared));
                }
            }
        }
        Ok(texts)
    }
}

fn share_a_text(grouping: Grouping, structure: &Structure, first: u32, second: u32) -> bool {
    match grouping {
        Grouping::Atom => false,
        Grouping::Residue => structure.residue_of(first).is_some_and(|own| Some(own) == structure.residue_of(second)),
        Grouping::Chain => structure.chain_names(first) == structure.chain_names(second),
        Grouping::All => true,
    }
}

fn words(caption: &Caption, structure: &Structure, atom: usize) -> String {
    match caption {
        Caption::Residue => naming::residue(structure, atom).unwrap_or_else(|| naming::name(structure, atom)),
        Caption::Element => structure.elements[atom].symbol().into(),
        Caption::Column(name) => {
            structure.column(name).map_or(String::new(), |column| naming::brief_value(column, atom))
        }
        Caption::Text(words) | Caption::Template(words) => words.clone(),
        Caption::Atom | Caption::None => naming::name(structure, atom),
    }
}

/// The label of one or more atoms.
fn text_at(atoms: &[Atom], words: String, rules: &AppliedLabelRules, spared: &AtomSet) -> Text {
    let consecutive = atoms.chunk_by(|a, b| a.index + 1 == b.index);
    let runs: Vec<_> = consecutive.map(|run| run[0].index..run[0].index + run.len() as u32).collect();
    let probe_count = if atoms.len() > 1 { atoms.len().min(MAX_PROBES) } else { 0 };
    let probe = |number: usize| atoms[(2 * number + 1) * atoms.len() / (2 * probe_count)].position;
    Text {
        position: places::centroid(atoms),
        words,
        colour: rules.colour(&runs),
        offset: rules.offset(&runs),
        is_spared: !spared.is_empty() && runs.iter().any(|run| spared.meets(run.clone())),
        subject: Subject::Atoms { first: atoms[0], runs },
        probes: (0..probe_count).map(probe).collect(),
    }
}

impl Scene {
    /// Whether other opaque things cover both the position of one of its texts and half of the atoms that it names.
    ///
    /// It casts up to six rays. The answer depends on neither the size of the picture nor the level of culling.
    pub fn is_hidden(&self, text: &Text, view: &View) -> bool {
        let is_covered = |point: &DVec3| {
            Obstacle::towards(*point, &self.occluders, view).is_some_and(|obstacle| self.hides(&obstacle, text))
        };
        let needed = text.probes.len().div_ceil(2);
        is_covered(&text.position)
            && text.probes.iter().filter(|point| is_covered(point)).take(needed).count() == needed
    }

    fn hides(&self, obstacle: &Obstacle, text: &Text) -> bool {
        let is_named = |atom: Atom| match &text.subject {
            Subject::Atoms { first, runs } => {
                (atom.file, atom.copy) == (first.file, first.copy) && runs.iter().any(|run| run.contains(&atom.index))
            }
            Subject::Measurement { .. } => false,
        };
        let clearance = if obstacle.is_mesh { MESH_CLEARANCE } else { SPHERE_CLEARANCE };
        obstacle.lead > clearance && !obstacle.picks.iter().filter_map(|pick| self.atom(pick)).any(is_named)
    }

    /// The edit that moves one of its texts.
    pub fn move_text(&self, text: &Text, offset: Option<LabelOffset>) -> Edit {
        match &text.subject {
            Subject::Atoms { first, .. } => {
                Edit::MoveLabel { selection: self.around(first, PickLevel::Atom), number: None, offset }
            }
            &Subject::Measurement { index, number } => Edit::MoveLabel {
                selection: self.document.measurements[index].name.clone(),
                number: Some(number),
                offset,
            },
        }
    }
}

//! What an excerpt has and a written file lacks.

use std::ops::Range;

use glam::DVec3;

use super::{Excerpt, OutputFormat};
use crate::model::{BondKind, Element, LengthUnit, Secondary, Structure};
use crate::parameter::{Choice, choices};

choices! {
    /// Something beside positions that atoms may have.
    Feature "feature" {
        AtomNames "names" "atom names",
        Elements "elements" "elements",
        Types "types" "numeric types",
        Radii "radii" "radii of particles",
        Residues "residues" "residues",
        Insertions "insertions" "insertion codes",
        Altlocs "altlocs" "alternate locations",
        Chains "chains" "chains",
        Entities "entities" "names of entities",
        Secondary "secondary" "helices and strands",
        Sheets "sheets" "which strands form a sheet",
        Chunks "chunks" "chunks",
        Bonds "bonds" "stated bonds",
        AromaticBonds "aromatic" "the aromatic order of bonds",
        WrappingBonds "wrapping" "bonds across the faces of the box",
        Cell "cell" "the cell",
        CellOrigin "origin" "the cell's origin",
        Assemblies "assemblies" "definitions of assemblies",
        Time "time" "the time",
        Unit "unit" "the unit of length",
        DataItems "data" "scores and other data fields",
    }
}

/// What is to be told once a file is written.
#[derive(Default)]
pub(super) struct Losses {
    omitted: Vec<String>,
    changes: Vec<String>,
}

impl Losses {
    /// Notes all that an excerpt has but for some features and columns. Atom IDs only number the atoms.
    pub fn omit_all_but(&mut self, excerpt: &Excerpt, held: &[Feature], holds_column: impl Fn(&str) -> bool) {
        for &feature in Feature::ALL.iter().filter(|feature| !held.contains(feature) && excerpt.has(**feature)) {
            self.omit(feature.variant().about);
        }
        for column in excerpt.files.iter().flat_map(|file| &file.structure.columns) {
            if column.name != "id" && !holds_column(&column.name) {
                self.omit(&column.name);
            }
        }
    }

    /// Notes something that is not written.
    pub fn omit(&mut self, what: &str) {
        add_once(&mut self.omitted, what);
    }

    /// Notes something that is written otherwise than it is.
    pub fn change(&mut self, sentence: &str) {
        add_once(&mut self.changes, sentence);
    }

    /// A text in ASCII of at most so many characters, for a field of fixed width. `what` is the plural of what it is.
    pub fn fit(&mut self, text: &str, width: usize, what: &str) -> String {
        if text.len() > width || !text.is_ascii() {
            self.change(&format!("{what} are cut to {width} characters of ASCII"));
        }
        text.chars().take(width).map(|letter| if letter.is_ascii() { letter } else { '?' }).collect()
    }

    pub fn warnings(self, format: OutputFormat) -> Vec<String> {
        let omitted = format!("left out of the {} file: {}", format.variant().about, self.omitted.join(", "));
        (!self.omitted.is_empty()).then_some(omitted).into_iter().chain(self.changes).collect()
    }
}

fn add_once(list: &mut Vec<String>, item: &str) {
    if !list.iter().any(|known| known == item) {
        list.push(item.to_owned());
    }
}

impl Excerpt<'_> {
    fn has(&self, feature: Feature) -> bool {
        let any_file = |test: fn(&Structure) -> bool| self.files.iter().any(|file| test(&file.structure));
        let mut atoms = 0..self.atoms.len();
        let is_symbol = |atom| self.own_name(atom).eq_ignore_ascii_case(self.element(atom).symbol());
        let states_bonds = || any_file(|structure| !structure.bonds.is_empty() || !structure.templates.is_empty());
        match feature {
            Feature::AtomNames => atoms.any(|atom| !self.own_name(atom).is_empty() && !is_symbol(atom)),
            Feature::Elements => atoms.any(|atom| self.element(atom) != Element::X),
            Feature::Types => any_file(|structure| !structure.types.is_empty()),
            Feature::Radii => any_file(|structure| !structure.radii.is_empty()),
            Feature::Residues => any_file(|structure| structure.residue_count() > 0),
            Feature::Insertions => self.residues.iter().any(|residue| residue.insertion != 0),
            Feature::Altlocs => atoms.any(|atom| self.altloc(atom) != 0),
            Feature::Chains => {
                self.chains.iter().any(|chain| !chain.name.is_empty())
                    || self.residues.iter().any(|residue| !residue.segment.is_empty())
            }
            Feature::Entities => self
                .residues
                .iter()
                .any(|residue| residue.is_polymer() && !self.chains[residue.chain].entity.is_empty()),
            Feature::Secondary => self.secondary_runs().next().is_some(),
            Feature::Sheets => {
                let is_strand = |run: &Range<usize>| self.residues[run.start].secondary == Secondary::Strand;
                self.secondary_runs().filter(is_strand).nth(1).is_some()
            }
            Feature::DataItems => self.files.iter().any(|file| !file.data_items.is_empty()),
            Feature::Chunks => any_file(|structure| !structure.chunks.is_empty()),
            Feature::Bonds => states_bonds() && !self.bonds.is_empty(),
            Feature::AromaticBonds => self.bonds.iter().any(|bond| bond.is_listed && bond.kind == BondKind::Aromatic),
            Feature::WrappingBonds => states_bonds() && self.has_wrapping_bonds,
            Feature::Cell => any_file(|structure| structure.cell.is_some()),
            Feature::CellOrigin => self.cell().is_some_and(|cell| cell.origin != DVec3::ZERO),
            Feature::Assemblies => any_file(|structure| !structure.assemblies.is_empty()),
            Feature::Time => any_file(|structure| structure.time.is_some()),
            Feature::Unit => any_file(|structure| structure.unit.symbol() != LengthUnit::ANGSTROM.symbol()),
        }
    }
}

//! The words of the language.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::tree::{Class, Field, Growth};
use crate::analysis::ResidueClass::{
    self, Chromophore, InorganicLigand, Ion, Ligand, Lipid, Nucleic, Other, Sugar, Water,
};

#[derive(Clone)]
pub enum Keyword {
    Class(Class),
    /// Another spelling of a selection.
    Alias(&'static str),
    Field(Field),
    Grow(Growth),
    /// It comes before the atoms that it measures from, and may come after those that it tests.
    Within {
        exclusive: bool,
        periodic: bool,
    },
    /// It comes after the atoms that it measures from.
    Around {
        exclusive: bool,
    },
    Beyond,
    Extend,
    Same,
    Column,
    Model,
    Not,
    And,
    Or,
}

/// The spellings of each keyword. Those that end in a dot are PyMOL's abbreviations.
static KEYWORDS: LazyLock<Vec<(&str, Keyword)>> = LazyLock::new(|| {
    let residues = |classes| Keyword::Class(Class::Residues(classes));
    let column = |name: &str| Keyword::Field(Field::Column(name.to_owned()));
    vec![
        ("and &", Keyword::And),
        ("or |", Keyword::Or),
        ("not !", Keyword::Not),
        ("all *", Keyword::Class(Class::All)),
        ("none", Keyword::Class(Class::None)),
        ("protein polymer.protein", residues(ResidueClass::PROTEINS)),
        ("nucleic polymer.nucleic", residues(&[Nucleic])),
        ("polymer pol.", residues(ResidueClass::POLYMERS)),
        ("water waters solvent sol.", residues(&[Water])),
        ("ion ions", residues(&[Ion])),
        ("lipid lipids", residues(&[Lipid])),
        ("sugar sugars glycan", residues(&[Sugar])),
        ("ligand ligands", residues(ResidueClass::LIGANDS)),
        ("organic org.", residues(&[Ligand, Sugar, Lipid, Chromophore])),
        ("inorganic ino.", residues(&[Ion, InorganicLigand, Other])),
        ("backbone bb.", Keyword::Class(Class::Backbone)),
        ("sidechain sc.", Keyword::Class(Class::SideChain)),
        ("metal metals", Keyword::Class(Class::Metal)),
        ("hetatm het", Keyword::Class(Class::Hetero)),
        ("hydrogen hydrogens hydro h.", Keyword::Class(Class::Hydrogen)),
        ("heavy noh", Keyword::Class(Class::Heavy)),
        ("bonded", Keyword::Class(Class::Bonded)),
        ("hetero", Keyword::Alias("not polymer")),
        ("guide", Keyword::Alias("protein and name CA BB or nucleic and name C4' \"C4\\*\"")),
        ("helix", Keyword::Alias("ss H")),
        ("sheet", Keyword::Alias("ss S")),
        ("acidic", Keyword::Alias("protein and resn ASP GLU")),
        ("basic", Keyword::Alias("protein and resn ARG HIS LYS HIP HSP")),
        ("aromatic", Keyword::Alias("protein and resn HIS PHE TRP TYR HID HIE HIP HSD HSE HSP")),
        ("hydrophobic", Keyword::Alias("protein and resn ALA ILE LEU MET PHE PRO TRP VAL")),
        ("name n.", Keyword::Field(Field::Name)),
        ("elem element symbol e.", Keyword::Field(Field::Element)),
        ("alt altloc", Keyword::Field(Field::Altloc)),
        ("resn resname r.", Keyword::Field(Field::ResidueName)),
        ("resi i.", Keyword::Field(Field::ResidueNumber { exact: true })),
        ("resid", Keyword::Field(Field::ResidueNumber { exact: false })),
        ("insertion", Keyword::Field(Field::Insertion)),
        ("chain c.", Keyword::Field(Field::Chain)),
        ("segi segid segname segment s.", Keyword::Field(Field::Segment)),
        ("chunk", Keyword::Field(Field::Chunk)),
        ("group", Keyword::Field(Field::Group)),
        ("ss structure", Keyword::Field(Field::Secondary)),
        ("type numeric_type", Keyword::Field(Field::Type)),
        ("index rank", Keyword::Field(Field::Index(0))),
        ("serial", Keyword::Field(Field::Index(1))),
        ("residue", Keyword::Field(Field::ResidueIndex)),
        ("x", Keyword::Field(Field::Position(0))),
        ("y", Keyword::Field(Field::Position(1))),
        ("z", Keyword::Field(Field::Position(2))),
        ("mass", Keyword::Field(Field::Mass)),
        ("b beta plddt", column("b_factor")),
        ("q occupancy", column("occupancy")),
        ("charge partial_charge pc.", column("charge")),
        ("formal_charge fc.", column("formal_charge")),
        ("column", Keyword::Column),
        ("model file", Keyword::Model),
        ("byres br.", Keyword::Grow(Growth::Residue)),
        ("bychain bc.", Keyword::Grow(Growth::Chain)),
        ("bysegi bysegment bs.", Keyword::Grow(Growth::Segment)),
        ("bychunk", Keyword::Grow(Growth::Chunk)),
        ("bymol bymolecule byfragment bm.", Keyword::Grow(Growth::Molecule)),
        ("neighbor neighbour nbr.", Keyword::Grow(Growth::Neighbours)),
        ("bound_to bto.", Keyword::Grow(Growth::Partners)),
        ("first", Keyword::Grow(Growth::First)),
        ("last", Keyword::Grow(Growth::Last)),
        ("same", Keyword::Same),
        ("within w.", Keyword::Within { exclusive: false, periodic: false }),
        ("exwithin near_to nto.", Keyword::Within { exclusive: true, periodic: false }),
        ("pbwithin", Keyword::Within { exclusive: false, periodic: true }),
        ("beyond be.", Keyword::Beyond),
        ("around a.", Keyword::Around { exclusive: true }),
        ("expand x.", Keyword::Around { exclusive: false }),
        ("extend xt.", Keyword::Extend),
    ]
});

/// A field that is no keyword, so that selections, files and columns may have its name.
pub const FRAGMENT: &str = "fragment";

/// What may stand between `same` and `as`.
pub const UNITS: [(&str, Growth); 8] = [
    ("residue", Growth::Residue),
    ("chain", Growth::Chain),
    ("segment", Growth::Segment),
    ("segname", Growth::Segment),
    ("segid", Growth::Segment),
    ("chunk", Growth::Chunk),
    ("molecule", Growth::Molecule),
    ("fragment", Growth::Molecule),
];

pub fn keyword(word: &str) -> Option<Keyword> {
    static BY_SPELLING: LazyLock<HashMap<&str, &Keyword>> = LazyLock::new(|| {
        KEYWORDS.iter().flat_map(|(words, keyword)| words.split(' ').map(move |word| (word, keyword))).collect()
    });
    BY_SPELLING.get(&*word.to_ascii_lowercase()).map(|&keyword| keyword.clone())
}

/// The keywords, without signs and abbreviations, for completion.
pub fn keywords() -> impl Iterator<Item = &'static str> {
    let spellings = KEYWORDS.iter().flat_map(|(spellings, _)| spellings.split(' '));
    spellings.filter(|word| word.ends_with(char::is_alphabetic)).chain([FRAGMENT])
}

//! Bonds that follow from the names of a residue and its atoms, with their orders.
//!
//! Distances alone would break the stretched bonds of an old model, and join the clashing atoms of a predicted one.

use rayon::prelude::*;

use super::classes::class_of_name;
use super::{ResidueClass, wraps};
use crate::model::{Bond, BondKind, Element, Structure};
use crate::progress::{Progress, Stopped};

const AMINO_ACID: &str = "N-CA-C=O C-OXT";
const NUCLEOTIDE: &str = "C1'-C2'-C3'-C4'-O4'-C1' C2'-O2' C3'-O3' C4'-C5'-O5'-P=OP1 OP2-P-OP3";

/// The names, backbone and side chain of each standard residue, as paths through its atoms other than hydrogen.
/// The resonance forms are those of the chemical component dictionary.
const STANDARD: [(&str, &str, &str); 25] = [
    ("ALA", AMINO_ACID, "CA-CB"),
    ("ARG", AMINO_ACID, "CA-CB-CG-CD-NE-CZ=NH2 CZ-NH1"),
    ("ASN", AMINO_ACID, "CA-CB-CG=OD1 CG-ND2"),
    ("ASP ASH", AMINO_ACID, "CA-CB-CG=OD1 CG-OD2"),
    ("CYS CYM CYX", AMINO_ACID, "CA-CB-SG"),
    ("GLN", AMINO_ACID, "CA-CB-CG-CD=OE1 CD-NE2"),
    ("GLU GLH", AMINO_ACID, "CA-CB-CG-CD=OE1 CD-OE2"),
    ("GLY", AMINO_ACID, ""),
    ("HIS HIE HIP HSE HSP", AMINO_ACID, "CA-CB-CG=CD2-NE2-CE1=ND1-CG"),
    ("HID HSD", AMINO_ACID, "CA-CB-CG=CD2-NE2=CE1-ND1-CG"),
    ("ILE", AMINO_ACID, "CA-CB-CG1-CD1 CB-CG2"),
    ("LEU", AMINO_ACID, "CA-CB-CG-CD1 CG-CD2"),
    ("LYS LYN", AMINO_ACID, "CA-CB-CG-CD-CE-NZ"),
    ("MET", AMINO_ACID, "CA-CB-CG-SD-CE"),
    ("MSE", AMINO_ACID, "CA-CB-CG-SE-CE"),
    ("PHE TYR", AMINO_ACID, "CA-CB-CG=CD1-CE1=CZ-CE2=CD2-CG CZ-OH"),
    ("PRO", AMINO_ACID, "CA-CB-CG-CD-N"),
    ("SER", AMINO_ACID, "CA-CB-OG"),
    ("THR", AMINO_ACID, "CA-CB-OG1 CB-CG2"),
    ("TRP", AMINO_ACID, "CA-CB-CG=CD1-NE1-CE2=CD2-CG CD2-CE3=CZ3-CH2=CZ2-CE2"),
    ("VAL", AMINO_ACID, "CA-CB-CG1 CB-CG2"),
    ("A DA", NUCLEOTIDE, "C1'-N9-C8=N7-C5-C6=N1-C2=N3-C4-N9 C4=C5 C6-N6"),
    ("G DG", NUCLEOTIDE, "C1'-N9-C8=N7-C5-C6-N1-C2=N3-C4-N9 C4=C5 C6=O6 C2-N2"),
    ("C DC", NUCLEOTIDE, "C1'-N1-C2-N3=C4-C5=C6-N1 C2=O2 C4-N4"),
    ("U DU DT", NUCLEOTIDE, "C1'-N1-C2-N3-C4-C5=C6-N1 C2=O2 C4=O4 C5-C7"),
];
/// The atoms by which standard residues join each other: along a chain, by disulfides and by isopeptides.
const LINKING: [&str; 6] = ["C", "N", "P", "O3'", "SG", "NZ"];
/// A bond that is not the file's own is believed only up to this length, in angstroms.
const MAX_LENGTH: f32 = 3.0;
/// A residue that has so little of its component is left to perception, so that time grows with the atoms alone.
const MAX_RULES_PER_ATOM: usize = 64;

/// What perception may still add to an atom.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Freedom {
    /// It is no known atom of a standard residue, and may bond to any atom.
    Free,
    /// It may bond to free atoms, and to others like it.
    Linking,
    /// It may bond to free atoms.
    Settled,
}

/// The bonds of one kind of residue, by the codes of their atoms' names.
#[derive(Clone, Default)]
struct Template {
    rules: Vec<([u32; 2], BondKind)>,
    is_stated: bool,
    /// For a standard residue, the two atoms that tell it from a ligand of the same name.
    backbone: Option<[u32; 2]>,
}

/// The bonds that the file states for each kind of residue, or else those of a standard one; and each atom's freedom.
pub(super) fn named_bonds(structure: &Structure, progress: &Progress) -> Result<(Vec<Bond>, Vec<Freedom>), Stopped> {
    let (templates, mut freedom) = (templates(structure), settled_waters(structure));
    let rules: usize = structure.residues.names.codes().iter().map(|&kind| templates[kind as usize].rules.len()).sum();
    if rules == 0 {
        return Ok((Vec::new(), freedom));
    }
    // The runs may have doubled, and are then joined. Residues have about as many bonds as atoms.
    progress.require(3 * rules.min(structure.len()) * size_of::<Bond>())?;
    let residues = structure.residues.names.codes().par_iter().enumerate();
    let runs = residues.fold(Named::default, |mut named, (residue, &kind)| {
        named.add_residue(structure, residue, &templates[kind as usize]);
        named
    });
    let runs: Vec<Named> = runs.collect();

    let is_linking: Vec<bool> = structure.names.table().iter().map(|name| LINKING.contains(&&**name)).collect();
    for atom in runs.iter().flat_map(|run| &run.standard).flat_map(|bond| bond.atoms.map(|atom| atom as usize)) {
        freedom[atom] =
            if is_linking[structure.names.codes()[atom] as usize] { Freedom::Linking } else { Freedom::Settled };
    }
    Ok((runs.iter().flat_map(|run| [&run.standard[..], &run.other]).collect::<Vec<_>>().concat(), freedom))
}

/// All atoms as free, but for the oxygens of waters, which their hydrogens and any metals find.
fn settled_waters(structure: &Structure) -> Vec<Freedom> {
    let (names, mut freedom) = (&structure.residues.names, vec![Freedom::Free; structure.len()]);
    let is_water: Vec<bool> =
        names.table().iter().map(|name| class_of_name(name) == Some(ResidueClass::Water)).collect();
    for residue in (0..names.len()).filter(|&residue| is_water[names.codes()[residue] as usize]) {
        let atoms = structure.residue_atoms(residue);
        // Other solvents go by the same names.
        if atoms.len() <= 5 && structure.elements[atoms.start as usize] == Element::O {
            freedom[atoms.start as usize] = Freedom::Settled;
        }
    }
    freedom
}

/// The bonds of some residues.
#[derive(Default)]
struct Named {
    standard: Vec<Bond>,
    other: Vec<Bond>,
    /// The name and number of each atom of the latest residue, sorted.
    atoms: Vec<(u32, u32)>,
}

impl Named {
    fn add_residue(&mut self, structure: &Structure, residue: usize, template: &Template) {
        let atoms = structure.residue_atoms(residue);
        if !(1..=MAX_RULES_PER_ATOM * atoms.len()).contains(&template.rules.len()) {
            return;
        }
        self.atoms.clear();
        self.atoms.extend(atoms.map(|atom| (structure.names.codes()[atom as usize], atom)));
        self.atoms.sort_unstable();
        let locations = |name: u32| {
            let from = &self.atoms[self.atoms.partition_point(|atom| atom.0 < name)..];
            let named = &from[..from.iter().take(64).take_while(|atom| atom.0 == name).count()];
            if structure.are_locations(named.iter().map(|atom| atom.1)) { named } else { &[] }
        };
        let is_standard = template.backbone.is_some_and(|names| names.iter().all(|&name| !locations(name).is_empty()));
        let bonds = match (is_standard, template.is_stated) {
            (true, _) => &mut self.standard,
            (false, true) => &mut self.other,
            (false, false) => return,
        };
        for &([from, to], kind) in &template.rules {
            let (from, to) = (locations(from), locations(to));
            for (&(_, a), &(_, b)) in from.iter().flat_map(|a| to.iter().map(move |b| (a, b))) {
                let (bond, step) =
                    (structure.bond(a, b, kind), structure.positions[a as usize] - structure.positions[b as usize]);
                let is_believed =
                    template.is_stated || step.length_squared() < MAX_LENGTH * MAX_LENGTH || wraps(structure, bond);
                // Beads may have the names of atoms.
                let is_real = bond.atoms.iter().all(|&atom| structure.elements[atom as usize].covalent_radius() > 0.0);
                bonds.extend((is_believed && is_real && structure.coexist(a, b)).then_some(bond));
            }
        }
    }
}

/// The template for each residue name.
fn templates(structure: &Structure) -> Vec<Template> {
    let residues = &structure.residues.names;
    let codes = |[a, b]: [&str; 2]| Some([structure.names.code(a)?, structure.names.code(b)?]);
    let mut templates = vec![Template::default(); residues.table().len()];
    for bond in &structure.templates {
        if let Some(template) = residues.code(&bond.residue).map(|code| &mut templates[code as usize]) {
            template.is_stated = true;
            template.rules.extend(codes([&bond.atoms[0], &bond.atoms[1]]).map(|names| (names, bond.kind)));
        }
    }
    for (names, backbone, side_chain) in STANDARD {
        for code in names.split(' ').filter_map(|name| residues.code(name)) {
            let template = &mut templates[code as usize];
            template.backbone = steps(backbone).next().and_then(|(names, _)| codes(names));
            if !template.is_stated {
                let steps = steps(backbone).chain(steps(side_chain));
                template.rules.extend(steps.filter_map(|(names, kind)| Some((codes(names)?, kind))));
            }
        }
    }
    templates
}

/// The bonds along paths such as `N-CA-C=O C-OXT`.
fn steps(paths: &str) -> impl Iterator<Item = ([&str; 2], BondKind)> {
    paths.split(' ').flat_map(|path| {
        let names = path.split(['-', '=']);
        let kinds = path.matches(['-', '=']).map(|sign| if sign == "=" { BondKind::Double } else { BondKind::Single });
        names.clone().zip(names.skip(1)).map(Into::into).zip(kinds)
    })
}

//! Bonds that follow from the names of a residue and its atoms, with their orders.
//!
//! Distances alone would break the stretched bonds of an old model, and join the clashing atoms of a predicted one.

use rayon::prelude::*;

use crate::analysis::residues::classes::class_of_name;
use crate::analysis::{ResidueClass, wraps};
use crate::model::{Bond, BondKind, Element, Structure};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryGrow};

const AMINO_ACID: &str = "N-CA-C=O C-OXT";
const NUCLEOTIDE: &str = "C1'-C2'-C3'-C4'-O4'-C1' C2'-O2' C3'-O3' C4'-C5'-O5'-P=OP1 OP2-P-OP3";

/// A standard residue. Its bonds are written as paths through its atoms other than hydrogen.
struct StandardResidue {
    names: &'static str,
    backbone: &'static str,
    side_chain: &'static str,
}

impl StandardResidue {
    const fn amino_acid(names: &'static str, side_chain: &'static str) -> Self {
        Self { names, backbone: AMINO_ACID, side_chain }
    }

    const fn nucleotide(names: &'static str, base: &'static str) -> Self {
        Self { names, backbone: NUCLEOTIDE, side_chain: base }
    }
}

/// The resonance forms are those of the chemical component dictionary.
const STANDARD: [StandardResidue; 25] = [
    StandardResidue::amino_acid("ALA", "CA-CB"),
    StandardResidue::amino_acid("ARG", "CA-CB-CG-CD-NE-CZ=NH2 CZ-NH1"),
    StandardResidue::amino_acid("ASN", "CA-CB-CG=OD1 CG-ND2"),
    StandardResidue::amino_acid("ASP ASH", "CA-CB-CG=OD1 CG-OD2"),
    StandardResidue::amino_acid("CYS CYM CYX", "CA-CB-SG"),
    StandardResidue::amino_acid("GLN", "CA-CB-CG-CD=OE1 CD-NE2"),
    StandardResidue::amino_acid("GLU GLH", "CA-CB-CG-CD=OE1 CD-OE2"),
    StandardResidue::amino_acid("GLY", ""),
    StandardResidue::amino_acid("HIS HIE HIP HSE HSP", "CA-CB-CG=CD2-NE2-CE1=ND1-CG"),
    StandardResidue::amino_acid("HID HSD", "CA-CB-CG=CD2-NE2=CE1-ND1-CG"),
    StandardResidue::amino_acid("ILE", "CA-CB-CG1-CD1 CB-CG2"),
    StandardResidue::amino_acid("LEU", "CA-CB-CG-CD1 CG-CD2"),
    StandardResidue::amino_acid("LYS LYN", "CA-CB-CG-CD-CE-NZ"),
    StandardResidue::amino_acid("MET", "CA-CB-CG-SD-CE"),
    StandardResidue::amino_acid("MSE", "CA-CB-CG-SE-CE"),
    StandardResidue::amino_acid("PHE TYR", "CA-CB-CG=CD1-CE1=CZ-CE2=CD2-CG CZ-OH"),
    StandardResidue::amino_acid("PRO", "CA-CB-CG-CD-N"),
    StandardResidue::amino_acid("SER", "CA-CB-OG"),
    StandardResidue::amino_acid("THR", "CA-CB-OG1 CB-CG2"),
    StandardResidue::amino_acid("TRP", "CA-CB-CG=CD1-NE1-CE2=CD2-CG CD2-CE3=CZ3-CH2=CZ2-CE2"),
    StandardResidue::amino_acid("VAL", "CA-CB-CG1 CB-CG2"),
    StandardResidue::nucleotide("A DA", "C1'-N9-C8=N7-C5-C6=N1-C2=N3-C4-N9 C4=C5 C6-N6"),
    StandardResidue::nucleotide("G DG", "C1'-N9-C8=N7-C5-C6-N1-C2=N3-C4-N9 C4=C5 C6=O6 C2-N2"),
    StandardResidue::nucleotide("C DC", "C1'-N1-C2-N3=C4-C5=C6-N1 C2=O2 C4-N4"),
    StandardResidue::nucleotide("U DU DT", "C1'-N1-C2-N3-C4-C5=C6-N1 C2=O2 C4=O4 C5-C7"),
];
/// The atoms by which standard residues join each other: along a chain, by disulfides and by isopeptides.
const LINKING: [&str; 6] = ["C", "N", "P", "O3'", "SG", "NZ"];
/// A bond that is not the file's own is accepted only up to this length, in angstroms.
const MAX_LENGTH: f32 = 3.0;
/// A residue that has so little of its component is left to perception, so that time grows with the atoms alone.
const MAX_RULES_PER_ATOM: usize = 64;
/// The most atoms of one name in a residue that are looked at as alternate locations.
const MAX_LOCATIONS: usize = 64;
/// The most sites in a model of water, as in TIP5P.
const MAX_WATER_SITES: usize = 5;
/// Fewer residues are not worth sharing between cores.
const MIN_TASK: usize = 64;

/// Which bonds perception by distance may still add to an atom.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum OpenValence {
    /// It is no known atom of a standard residue, and may bond to any atom.
    Unknown,
    /// It may bond to unknown atoms, and to others like it.
    Linking,
    /// It may bond to unknown atoms.
    Saturated,
}

/// A bond between two atoms of a residue, by the codes of their names.
#[derive(Clone, Copy)]
struct BondRule {
    names: [u32; 2],
    kind: BondKind,
}

/// An atom with the code of its name, by which it sorts.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NamedAtom {
    name: u32,
    atom: u32,
}

/// The bonds of one kind of residue.
#[derive(Clone, Default)]
struct ResidueTemplate {
    rules: Vec<BondRule>,
    is_stated: bool,
    /// For a standard residue, the two atoms that tell it from a ligand of the same name.
    backbone: Option<[u32; 2]>,
}

/// The bonds that the file states for each kind of residue, or else those of a standard one; and the open valences.
pub(crate) fn template_bonds(structure: &Structure) -> Result<(Vec<Bond>, Vec<OpenValence>), Stopped> {
    let templates = templates(structure);
    let mut valences = initial_valences(structure)?;
    let rules: usize = structure.residues.names.codes().iter().map(|&kind| templates[kind as usize].rules.len()).sum();
    if rules == 0 {
        return Ok((Vec::new(), valences));
    }
    let residues = structure.residues.names.codes().par_iter().enumerate().with_min_len(MIN_TASK);
    let runs = residues.try_fold(TemplateBonds::default, |mut found, (residue, &kind)| {
        found.add_residue(structure, residue, &templates[kind as usize]).map(|()| found)
    });
    let runs = runs.collect::<Result<Vec<TemplateBonds>, Stopped>>()?;

    let is_linking: Vec<bool> = structure.names.table().iter().map(|name| LINKING.contains(&&**name)).collect();
    for atom in runs.iter().flat_map(|run| &run.standard).flat_map(|bond| bond.atoms.map(|atom| atom as usize)) {
        valences[atom] = if is_linking[structure.names.codes()[atom] as usize] {
            OpenValence::Linking
        } else {
            OpenValence::Saturated
        };
    }
    Ok((memory::concat(runs.into_iter().flat_map(|run| [run.standard, run.other]).collect())?, valences))
}

/// All atoms as unknown, but for the oxygens of waters, which their hydrogens and any metals find.
fn initial_valences(structure: &Structure) -> Result<Vec<OpenValence>, Stopped> {
    let names = &structure.residues.names;
    let mut valences = memory::filled(OpenValence::Unknown, structure.len())?;
    let is_water: Vec<bool> =
        names.table().iter().map(|name| class_of_name(name) == Some(ResidueClass::Water)).collect();
    for residue in (0..names.len()).filter(|&residue| is_water[names.codes()[residue] as usize]) {
        let atoms = structure.residue_atoms(residue);
        // Other solvents go by the same names.
        if atoms.len() <= MAX_WATER_SITES && structure.elements[atoms.start as usize] == Element::O {
            valences[atoms.start as usize] = OpenValence::Saturated;
        }
    }
    Ok(valences)
}

/// The bonds of some residues.
#[derive(Default)]
struct TemplateBonds {
    standard: Vec<Bond>,
    other: Vec<Bond>,
    /// The atoms of the latest residue, sorted.
    atoms: Vec<NamedAtom>,
}

impl TemplateBonds {
    fn add_residue(
        &mut self,
        structure: &Structure,
        residue: usize,
        template: &ResidueTemplate,
    ) -> Result<(), Stopped> {
        let atoms = structure.residue_atoms(residue);
        if !(1..=MAX_RULES_PER_ATOM * atoms.len()).contains(&template.rules.len()) {
            return Ok(());
        }
        self.atoms.clear();
        self.atoms.try_extend(atoms.map(|atom| NamedAtom { name: structure.names.codes()[atom as usize], atom }))?;
        self.atoms.sort_unstable();
        let locations = |name: u32| {
            let from = &self.atoms[self.atoms.partition_point(|atom| atom.name < name)..];
            let found = &from[..from.iter().take(MAX_LOCATIONS).take_while(|atom| atom.name == name).count()];
            if structure.are_locations(found.iter().map(|named| named.atom)) { found } else { &[] }
        };
        let is_standard = template.backbone.is_some_and(|names| names.iter().all(|&name| !locations(name).is_empty()));
        let bonds = match (is_standard, template.is_stated) {
            (true, _) => &mut self.standard,
            (false, true) => &mut self.other,
            (false, false) => return Ok(()),
        };
        for &BondRule { names: [from, to], kind } in &template.rules {
            let from = locations(from);
            let to = locations(to);
            for [a, b] in from.iter().flat_map(|a| to.iter().map(move |b| [a.atom, b.atom])) {
                let bond = structure.bond(a, b, kind);
                let step = structure.positions[a as usize] - structure.positions[b as usize];
                let is_plausible =
                    template.is_stated || step.length_squared() < MAX_LENGTH * MAX_LENGTH || wraps(structure, bond);
                // Beads may have the names of atoms.
                let is_real = bond.atoms.iter().all(|&atom| structure.elements[atom as usize].covalent_radius() > 0.0);
                if is_plausible && is_real && structure.coexist(a, b) {
                    bonds.try_push(bond)?;
                }
            }
        }
        Ok(())
    }
}

/// The template for each residue name.
fn templates(structure: &Structure) -> Vec<ResidueTemplate> {
    let residues = &structure.residues.names;
    let codes = |[a, b]: [&str; 2]| Some([structure.names.code(a)?, structure.names.code(b)?]);
    let mut templates = vec![ResidueTemplate::default(); residues.table().len()];
    for bond in &structure.templates {
        if let Some(template) = residues.code(&bond.residue).map(|code| &mut templates[code as usize]) {
            template.is_stated = true;
            template
                .rules
                .extend(codes([&bond.atoms[0], &bond.atoms[1]]).map(|names| BondRule { names, kind: bond.kind }));
        }
    }
    for StandardResidue { names, backbone, side_chain } in STANDARD {
        for code in names.split(' ').filter_map(|name| residues.code(name)) {
            let template = &mut templates[code as usize];
            template.backbone = path_bonds(backbone).next().and_then(|(names, _)| codes(names));
            if !template.is_stated {
                let bonds = path_bonds(backbone).chain(path_bonds(side_chain));
                template.rules.extend(bonds.filter_map(|(names, kind)| Some(BondRule { names: codes(names)?, kind })));
            }
        }
    }
    templates
}

/// The bonds along paths such as `N-CA-C=O C-OXT`.
pub(crate) fn path_bonds(paths: &str) -> impl Iterator<Item = ([&str; 2], BondKind)> {
    paths.split(' ').flat_map(|path| {
        let names = path.split(['-', '=']);
        let kinds = path.matches(['-', '=']).map(|sign| if sign == "=" { BondKind::Double } else { BondKind::Single });
        names.clone().zip(names.skip(1)).map(Into::into).zip(kinds)
    })
}

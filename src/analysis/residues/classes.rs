//! What each residue is: by its name where that is a known one, else by its atoms.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

use crate::analysis::periodic::metric::Metric;
use crate::model::{AtomSet, Element, Structure};

/// The kind of a residue.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ResidueClass {
    /// An amino acid or a cap in a chain, modified ones included.
    Protein,
    /// A residue without an amino acid's backbone, bonded into a protein's chain at both ends. It is a ligand too.
    Chromophore,
    /// A nucleotide in a chain, modified ones included.
    Nucleic,
    /// Water, or a bead of it.
    Water,
    /// A lone atom of an element that forms ions, or another small molecule without carbon, such as a sulfate.
    Ion,
    /// A phosphate or a cluster of metals, without carbon.
    InorganicLigand,
    /// A lipid or a sterol, by the name that a force field gives it.
    Lipid,
    /// A common sugar.
    Sugar,
    /// Any other molecule with carbon.
    Ligand,
    /// None of those.
    Other,
}

use ResidueClass::{Chromophore, InorganicLigand, Ion, Ligand, Lipid, Nucleic, Other, Protein, Sugar, Water};

impl ResidueClass {
    /// The classes of the residues of proteins.
    pub const PROTEINS: &[Self] = &[Protein, Chromophore];
    /// Those of proteins and nucleic acids.
    pub const POLYMERS: &[Self] = &[Protein, Chromophore, Nucleic];
    /// Those of ligands.
    pub const LIGANDS: &[Self] = &[Ligand, Sugar, Chromophore, InorganicLigand];
}

const NAMES: [(ResidueClass, &str); 6] = [
    (
        Protein,
        "ALA ARG ASN ASP CYS GLN GLU GLY HIS ILE LEU LYS MET PHE PRO SER THR TRP TYR VAL UNK ASX GLX MSE SEC PYL HYP \
         ACE NME NMA NH2 NHE ASH ASPH CYM CYX CYSH CYS2 GLH GLUH HID HIE HIP HSD HSE HSP HISA HISB HISD HISE HISH LYN LYSH",
    ),
    (
        Nucleic,
        "A C G T U I DA DC DG DT DU DI ADE CYT GUA THY URA RA RC RG RU A3 A5 C3 C5 G3 G5 U3 U5 \
         DA3 DA5 DC3 DC5 DG3 DG5 DT3 DT5 RA3 RA5 RC3 RC5 RG3 RG5 RU3 RU5",
    ),
    (Water, "HOH DOD H2O D2O WAT SOL TIP TIP2 TIP3 TIP4 TIP5 TIP3P TIP4P T3P T4P T5P SPC SPCE OPC SWM4 W WF PW"),
    (Ion, "ION NA NA+ CL CL- SOD CLA POT CAL PO4 SO4"),
    (
        Lipid,
        "DLPC DLPE DLPG DMPC DMPE DMPG DMPS DPPA DPPC DPPE DPPG DPPS DSPC DSPE DOPA DOPC DOPE DOPG DOPS DIPC DUPC DAPC \
         POPA POPC POPE POPG POPI POPS SOPC SAPC SAPE SAPI SDPC PLPC PAPC POP2 PIP2 PSM SSM DPSM TOCL TOCL2 CDL2 \
         CHL1 CHOL CLR ERG",
    ),
    (Sugar, "NAG NDG BMA MAN GLC BGC GAL GLA FUC FUL SIA XYP XYS FRU NGA A2G BGLC AGLC BMAN AMAN BGAL AFUC"),
];

/// Amber builds a lipid from residues for its head and its tails, whose names other molecules have too. An atom tells them apart.
const AMBER_LIPID_PARTS: [(&str, &str); 3] =
    [("PC PE PS PGR PH- SPM", "P31"), ("LAL MY PA SA OL ST AR DHA", "H2R"), ("CHL", "HO1")];

/// The atoms of the main chain, with the hydrogens on them, as the PDB, Amber, CHARMM, GROMACS and Martini name them.
const BACKBONE: [(ResidueClass, &str); 2] = [
    (Protein, "N CA C O OXT OT1 OT2 OC1 OC2 O1 O2 H HN H1 H2 H3 HT1 HT2 HT3 HA HA1 HA2 HA3 HXT BB"),
    (
        Nucleic,
        "P OP1 OP2 OP3 O1P O2P O3P O5' C5' C4' O4' C3' O3' C2' O2' C1' H5' H5'' H5'1 H5'2 H4' H3' H2' H2'' H2'1 H2'2 \
         H1' HO2' HO3' HO5' H3T H5T BB1 BB2 BB3",
    ),
];

/// No bond between two residues of a chain is longer, in angstroms.
const MAX_LINK: f32 = 2.2;
/// The lengths of a bond to a peptide's C or N, in angstroms. Atoms two bonds apart are farther.
const PEPTIDE_BOND: Range<f32> = 1.0..1.9;
/// The atoms that make a residue of an unknown name an amino acid.
const PEPTIDE_ATOMS: [&str; 4] = ["CA", "N", "C", "O"];
/// The atomic number of P.
const PHOSPHORUS: u16 = 15;
/// The atomic numbers of F, Cl, Br and I.
const HALOGENS: [u16; 4] = [9, 17, 35, 53];
/// How many atoms a water or an ion of several atoms may have.
const INORGANIC_ATOMS: RangeInclusive<usize> = 3..=25;

/// The bond from an atom of one residue of a polymer to an atom of the next.
struct PolymerLink {
    class: ResidueClass,
    from: &'static str,
    to: &'static str,
}

const LINKS: [PolymerLink; 3] = [
    PolymerLink { class: Protein, from: "C", to: "N" },
    PolymerLink { class: Nucleic, from: "O3'", to: "P" },
    PolymerLink { class: Nucleic, from: "O3*", to: "P" },
];

/// The class of each residue.
pub fn residue_classes(structure: &Structure) -> Vec<ResidueClass> {
    let named: Vec<_> = structure.residues.names.table().iter().map(|name| class_of_name(name)).collect();
    let lipid_atoms: Vec<_> = structure.residues.names.table().iter().map(|name| amber_lipid_atom(name)).collect();
    let metric = Metric::of(structure);
    let class = |(residue, &name): (usize, &u32)| {
        let atoms = structure.residue_atoms(residue);
        let hetero = structure.hetero.get(atoms.start as usize) == Some(&true);
        match named[name as usize] {
            // A free amino acid or nucleotide is listed as `HETATM`.
            Some(Protein | Nucleic) if hetero => {
                class_by_links(&metric, residue).unwrap_or_else(|| class_by_elements(structure, atoms))
            }
            Some(Water) if structure.elements[atoms.start as usize].is_metal() => Ion,
            Some(Ion) if is_phosphate(&structure.elements[atoms.start as usize..atoms.end as usize]) => InorganicLigand,
            Some(class) => class,
            None if atoms.len() < PEPTIDE_ATOMS.len() => class_by_elements(structure, atoms),
            None if lipid_atoms[name as usize].is_some_and(|atom| find_atom(structure, residue, atom).is_some()) => {
                Lipid
            }
            None => {
                let is_amino =
                    !hetero && PEPTIDE_ATOMS.iter().all(|name| find_atom(structure, residue, name).is_some());
                is_amino
                    .then_some(Protein)
                    .or_else(|| chromophore_links(&metric, residue).map(|_| Chromophore))
                    .or_else(|| class_by_links(&metric, residue))
                    .unwrap_or_else(|| class_by_elements(structure, atoms))
            }
        }
    };
    structure.residues.names.codes().iter().enumerate().map(class).collect()
}

/// The atoms of the residues of some classes. A structure without residues is classed as a whole.
pub fn class_atoms(structure: &Structure, classes: &[ResidueClass], wanted: &[ResidueClass]) -> AtomSet {
    let all = 0..structure.len() as u32;
    let whole = (classes.is_empty() && wanted.contains(&class_by_elements(structure, all.clone()))).then_some(all);
    let residues = (0..classes.len()).filter(|&residue| wanted.contains(&classes[residue]));
    AtomSet::from_runs(structure.len(), residues.map(|residue| structure.residue_atoms(residue)).chain(whole))
}

/// The main chain of proteins, and the phosphates and sugars of nucleic acids.
pub fn backbone(structure: &Structure, classes: &[ResidueClass]) -> AtomSet {
    BACKBONE.iter().fold(AtomSet::none(structure.len()), |atoms, (class, names)| {
        let is_listed = |name: &String| {
            let name = name.replace('*', "'");
            names.split(' ').any(|known| known == name)
        };
        atoms | &(class_atoms(structure, classes, &[*class]) & &structure.names.rows(is_listed))
    })
}

pub(crate) fn class_of_name(name: &str) -> Option<ResidueClass> {
    static CLASSES: LazyLock<HashMap<&str, ResidueClass>> = LazyLock::new(|| {
        NAMES.iter().flat_map(|&(class, names)| names.split(' ').map(move |name| (name, class))).collect()
    });
    CLASSES.get(&*name.to_ascii_uppercase()).copied()
}

/// The atom that a residue of some name has if it is part of a lipid.
fn amber_lipid_atom(residue: &str) -> Option<&'static str> {
    AMBER_LIPID_PARTS.iter().find(|(names, _)| names.split(' ').any(|name| name == residue)).map(|&(_, atom)| atom)
}

fn find_atom(structure: &Structure, residue: usize, name: &str) -> Option<u32> {
    let code = structure.names.code(name)?;
    structure.residue_atoms(residue).find(|&atom| structure.names.codes()[atom as usize] == code)
}

/// The polymer whose bond joins a residue to the one before or after it.
fn class_by_links(metric: &Metric, residue: usize) -> Option<ResidueClass> {
    let structure = metric.structure;
    let joins = |first: usize, from, to| {
        let from = find_atom(structure, first, from)?;
        let to = find_atom(structure, first + 1, to)?;
        (metric.distance(from, to) < MAX_LINK).then_some(())
    };
    let pairs = residue.saturating_sub(1)..(residue + 1).min(structure.residue_count() - 1);
    let link = LINKS.iter().find(|link| pairs.clone().any(|first| joins(first, link.from, link.to).is_some()))?;
    Some(link.class)
}

/// The atoms by which a residue is bonded to the one before it and to the one after it.
pub(crate) struct ChainLinks {
    pub head: u32,
    pub tail: u32,
}

/// How a residue that lacks an amino acid's N, CA or C is bonded to the C before it and the N after it, if it is.
pub(crate) fn chromophore_links(metric: &Metric, residue: usize) -> Option<ChainLinks> {
    let structure = metric.structure;
    let carbon_before = find_atom(structure, residue.checked_sub(1)?, "C")?;
    let after = Some(residue + 1).filter(|&after| after < structure.residue_count())?;
    let nitrogen_after = find_atom(structure, after, "N")?;
    let bonded_to = |other: u32| {
        let mut heavy =
            structure.residue_atoms(residue).filter(|&atom| structure.elements[atom as usize] != Element::H);
        heavy.find(|&atom| PEPTIDE_BOND.contains(&metric.distance(atom, other)))
    };
    let links = ChainLinks { head: bonded_to(carbon_before)?, tail: bonded_to(nitrogen_after)? };
    ["N", "CA", "C"].iter().any(|name| find_atom(structure, residue, name).is_none()).then_some(links)
}

fn is_phosphate(elements: &[Element]) -> bool {
    elements.iter().any(|element| element.number() == PHOSPHORUS) && elements.contains(&Element::O)
}

fn class_by_elements(structure: &Structure, atoms: Range<u32>) -> ResidueClass {
    let elements = &structure.elements[atoms.start as usize..atoms.end as usize];
    let count = |wanted| elements.iter().filter(|&&element| element == wanted).count();
    match *elements {
        _ if elements.contains(&Element::C) => Ligand,
        [lone] if lone.is_metal() || HALOGENS.contains(&lone.number()) => Ion,
        _ if !INORGANIC_ATOMS.contains(&elements.len()) => Other,
        _ if count(Element::O) == 1 && count(Element::H) == 2 && count(Element::X) + 3 == elements.len() => Water,
        _ if count(Element::X) > 0 || structure.residue_count() <= 1 => Other,
        _ if is_phosphate(elements) || elements.iter().filter(|element| element.is_metal()).count() > 1 => {
            InorganicLigand
        }
        _ => Ion,
    }
}

/// Whether a face of the periodic box runs between two neighbouring residues of a protein or a nucleic acid.
pub fn is_polymer_split(structure: &Structure) -> bool {
    /// The first atoms of neighbours in a chain are no further apart, in angstroms.
    const MAX_STEP: f32 = 8.0;
    let metric = Metric::of(structure);
    let classes = residue_classes(structure);
    let is_split = |(pair, starts): (&[ResidueClass], &[u32])| {
        pair.iter().all(|class| ResidueClass::POLYMERS.contains(class))
            && !metric.is_nearest_shown(starts[0], starts[1])
            && metric.distance(starts[0], starts[1]) < MAX_STEP
    };
    classes.windows(2).zip(structure.residues.starts.windows(2)).any(is_split)
}

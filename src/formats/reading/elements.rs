//! Elements that a file does not state, from masses or names, and radii for what has no element.

use std::collections::HashSet;
use std::sync::LazyLock;

use glam::Vec3;
use rayon::prelude::*;

use super::Result;
use crate::model::{Element, Structure};
use crate::progress::memory::TryCollect;

/// What an atom's element is known from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ElementSource {
    Stated,
    /// The reader has matched its mass.
    Mass,
    Name,
    /// A PDB name that starts one column early, as that of an element with two letters should.
    TwoLetterName,
}

/// Half of σ for a regular Martini bead.
const BEAD_RADIUS: f32 = 2.35;
/// A little over half the distance between neighbours, so that they just overlap.
const FITTED_RADIUS_PER_DISTANCE: f32 = 0.55;
const MAX_FITTED_RADIUS: f32 = 3.0;
/// Plutonium. No heavier element is guessed.
const LAST_NATURAL_ELEMENT: u16 = 94;
const DEUTERIUM_MASS: f32 = 2.014;
const ATOMS_PER_TASK: usize = 1 << 16;

/// Residues made of H, C, N, O, P and S alone, with the names that force fields give to their protonation states.
const STANDARD_RESIDUES: &str = "ALA ARG ASN ASP CYS GLN GLU GLY HIS ILE LEU LYS MET PHE PRO SER THR TRP TYR VAL UNK \
    ACE NME NH2 ASH ASPH CYM CYX CYSH CYS2 GLH GLUH HID HIE HIP HSD HSE HSP HISA HISB HISD HISE HISH LYN LYSH HYP \
    A C G T U DA DC DG DT DU ADE CYT GUA THY URA HOH DOD WAT SOL TIP3 TIP4 TIP5";

/// Names of Martini beads that no atom has.
const BEADS: [&str; 16] =
    ["BB", "BB1", "BB2", "BB3", "SC1", "SC2", "NC3", "PO4", "GL1", "GL2", "ROH", "AM1", "AM2", "W", "WF", "PW"];

/// CHARMM's names for ions.
const IONS: [(&str, &str); 9] = [
    ("SOD", "Na"),
    ("POT", "K"),
    ("CLA", "Cl"),
    ("CAL", "Ca"),
    ("CES", "Cs"),
    ("LIT", "Li"),
    ("RUB", "Rb"),
    ("BAR", "Ba"),
    ("IOD", "I"),
];

/// Elements whose symbols start like a lighter one's, but that force fields do not use as names for that.
const UNAMBIGUOUS_SYMBOLS: [&str; 6] = ["CL", "CU", "NI", "PT", "SE", "SI"];

/// Massless sites: of water models, lone pairs, dummies, and GROMACS's for methyl and amino groups.
const VIRTUAL_SITES: [&str; 12] = ["M", "MW", "OM", "EP", "EPW", "LP", "LPA", "LPB", "DU", "DUM", "MCH", "MNH"];

pub fn is_standard_residue(name: &[u8]) -> bool {
    static NAMES: LazyLock<HashSet<&[u8]>> =
        LazyLock::new(|| STANDARD_RESIDUES.split(' ').map(str::as_bytes).collect());
    NAMES.contains(name.trim_ascii())
}

/// The first run of letters in a name: `HH` for `1HH3`, and `Fe` for `Fe3+`.
pub fn leading_letters(name: &[u8]) -> &[u8] {
    name.split(|byte| !byte.is_ascii_alphabetic()).find(|letters| !letters.is_empty()).unwrap_or_default()
}

/// The element of this mass. The tolerance admits older tables, but not a united CH₂ (14.027) as nitrogen.
pub fn element_of_mass(mass: f64) -> Option<Element> {
    let matches = |known: f32| (mass as f32 - known).abs() < 0.012 + 0.0005 * known;
    let natural = Element::all().skip(1).take(LAST_NATURAL_ELEMENT.into()).find(|element| matches(element.mass()));
    natural.or(matches(DEUTERIUM_MASS).then_some(Element::H))
}

/// Fills in the elements that are known by name alone, or marks the atoms as beads. Gives the warnings that are due.
pub(super) fn guess_elements(structure: &mut Structure, element_sources: &[ElementSource]) -> Result<Vec<String>> {
    let count = |kind| element_sources.iter().filter(|&&source| source == kind).count();
    let by_mass = count(ElementSource::Mass);
    let indented = count(ElementSource::Name);
    let early = count(ElementSource::TwoLetterName);
    let guessed = |atoms, source| format!("the elements of {atoms} atoms were guessed from their {source}");
    let mut warnings = Vec::from_iter((by_mass > 0).then(|| guessed(by_mass, "masses")));
    let unknown = indented + early;
    if unknown > 0 && are_beads(structure) {
        structure.types =
            structure.names.codes().iter().map(|&code| (code % u32::from(u16::MAX)) as u16 + 1).try_collect_vec()?;
        structure.bead_radius = Some(BEAD_RADIUS);
        warnings.push(format!("{unknown} atoms are named like coarse-grained beads, and were given no element"));
    } else if unknown > 0 {
        // Some programs start every name early, so that the column says nothing.
        guess_from_names(structure, element_sources, indented > early);
        warnings.push(guessed(unknown, "names"));
    }
    Ok(warnings)
}

fn are_beads(structure: &Structure) -> bool {
    let beads: Vec<u32> = BEADS.iter().filter_map(|name| structure.names.code(name)).collect();
    let is_bead = |code: &&u32| beads.contains(code);
    // Alone among numbered names, these are tungsten or scandium.
    let is_metal = |&code: &u32| matches!(&*structure.names.table()[code as usize], "W" | "SC1" | "SC2");
    let is_water = || ["W", "PW"].iter().any(|name| structure.residues.names.code(name).is_some());
    (!beads.iter().all(is_metal) || is_water())
        && structure.names.codes().iter().filter(is_bead).count() * 10 > structure.len()
}

fn guess_from_names(structure: &mut Structure, element_sources: &[ElementSource], aligned: bool) {
    const CACHE_SLOTS: usize = 4096;
    let mut elements = std::mem::take(&mut structure.elements);
    let names = &structure.names;
    let residues = &structure.residues;
    // Among carbons that are called Cb or Ch, Ca is no calcium.
    let is_cased_carbon =
        |letters: &[u8]| matches!(letters, [b'C', b'a'..=b'z']) && Element::from_symbol(letters).is_none();
    let cased = !names.table().iter().any(|name| is_cased_carbon(leading_letters(name.as_bytes())));
    elements.par_chunks_mut(ATOMS_PER_TASK).enumerate().for_each(|(run, elements)| {
        // A direct-mapped cache of guesses.
        let mut recent = vec![None; elements.len().min(CACHE_SLOTS).next_power_of_two()];
        let first = run * ATOMS_PER_TASK;
        let slots = recent.len();
        let mut residue = structure.residue_of(first as u32).unwrap_or(0);
        for (atom, element) in (first..).zip(elements) {
            residue += usize::from(residues.starts.get(residue + 1) == Some(&(atom as u32)));
            if matches!(element_sources[atom], ElementSource::Name | ElementSource::TwoLetterName) {
                let residue_name = residues.names.codes().get(residue).copied();
                let name = names.codes()[atom];
                let hints = NameHints {
                    is_alone: residue_name.is_some() && structure.residue_atoms(residue).len() == 1,
                    column_says_two_letters: aligned && element_sources[atom] == ElementSource::TwoLetterName,
                    case_is_significant: cased,
                };
                let key = GuessKey { name, residue_name, hints };
                let slot = &mut recent[(name as usize + 97 * residue_name.unwrap_or(0) as usize) & (slots - 1)];
                *element = match *slot {
                    Some((cached, element)) if cached == key => element,
                    _ => {
                        let guess = element_of_name(residues.names.get(residue), names.get(atom), hints);
                        *slot = Some((key, guess));
                        guess
                    }
                };
            }
        }
    });
    structure.elements = elements;
}

/// What helps to tell an element from an atom's name.
#[derive(Clone, Copy, PartialEq)]
struct NameHints {
    /// The atom is its whole residue.
    is_alone: bool,
    /// The name starts in the column of elements with two letters.
    column_says_two_letters: bool,
    /// A second letter in lower case belongs to the symbol.
    case_is_significant: bool,
}

/// All that a guess depends on, with names as their codes.
#[derive(Clone, Copy, PartialEq)]
struct GuessKey {
    name: u32,
    residue_name: Option<u32>,
    hints: NameHints,
}

fn element_of_name(residue: &str, name: &str, hints: NameHints) -> Element {
    let letters = leading_letters(name.as_bytes());
    let is = |text: &str| letters.eq_ignore_ascii_case(text.as_bytes());
    let symbol = |length| letters.get(..length).and_then(Element::from_symbol);
    let organic = symbol(1).filter(|element| ["H", "C", "N", "O", "P", "S"].contains(&element.symbol()));
    let names_residue = leading_letters(residue.as_bytes()).eq_ignore_ascii_case(letters);

    if VIRTUAL_SITES.into_iter().any(is) && !(is("OM") && !residue.starts_with("TIP") && !residue.starts_with("SWM")) {
        return Element::X;
    }
    if let Some((_, ion)) = IONS.into_iter().find(|(name, _)| is(name)).filter(|_| hints.is_alone || names_residue) {
        return Element::from_symbol(ion.as_bytes()).unwrap_or_default();
    }
    if is_standard_residue(residue.as_bytes()) && residue != "UNK" {
        return organic.or(symbol(1).filter(|_| name.starts_with('D'))).unwrap_or_default();
    }
    // A lone CA is an alpha carbon unless its residue says otherwise.
    let ion = hints.is_alone && (!is("CA") || residue == "CAL" || residue.contains("ION"));
    let capitalised = hints.case_is_significant && matches!(letters, [b'C' | b'N' | b'P' | b'S', b'a'..=b'z']);
    let whole = letters.len() == 2
        && (ion
            || hints.column_says_two_letters
            || capitalised
            || names_residue
            || UNAMBIGUOUS_SYMBOLS.into_iter().any(is));
    let two_letters =
        symbol(2).filter(|element| (whole || organic.is_none()) && element.number() <= LAST_NATURAL_ELEMENT);
    // T is no tritium in a name.
    two_letters.or(symbol(1).filter(|_| !letters[0].eq_ignore_ascii_case(&b'T'))).unwrap_or_default()
}

/// A radius at which neighbours just overlap, from the nearest neighbours of a few atoms.
pub(super) fn fit_radius(positions: &[Vec3]) -> Option<f32> {
    const PROBES: usize = 8;
    let last = positions.len().checked_sub(1)?;
    let probes: [Vec3; PROBES] = std::array::from_fn(|probe| positions[last * probe / (PROBES - 1)]);
    let [x, y, z] = [0, 1, 2].map(|axis| probes.map(|probe| probe[axis]));
    let nearer = |mut least: [f32; PROBES], to: &Vec3| {
        for (probe, least) in least.iter_mut().enumerate() {
            let square = (x[probe] - to.x).powi(2) + (y[probe] - to.y).powi(2) + (z[probe] - to.z).powi(2);
            *least = if (square < *least) & (square > 0.0) { square } else { *least };
        }
        least
    };
    let runs = positions.par_chunks(ATOMS_PER_TASK).map(|run| run.iter().fold([f32::INFINITY; PROBES], nearer));
    let mut squares = runs.reduce_with(|a, b| std::array::from_fn(|probe| a[probe].min(b[probe])))?;
    squares.sort_by(f32::total_cmp);
    // Far apart, they are a gas and not large particles.
    Some((FITTED_RADIUS_PER_DISTANCE * squares[PROBES / 2].sqrt()).min(MAX_FITTED_RADIUS))
}

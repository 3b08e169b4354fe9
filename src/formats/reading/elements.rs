//! Elements that a file does not state, from masses or names, and radii for what has no element.

use glam::Vec3;
use rayon::prelude::*;

use super::Result;
use super::names::{NameHints, element_of_name, leading_letters};
use crate::model::{Element, Structure};
use crate::progress::memory::TryCollect;

/// What an atom's element is known from.
#[derive(Clone, Copy, PartialEq, Eq, bytemuck::Zeroable)]
#[repr(u8)]
pub enum ElementSource {
    /// The file states it, or a mass that only it has.
    Stated,
    /// A mass that is a whole number, as those of united atoms and reduced units also are.
    RoundMass,
    Name,
    /// Its name, though it is too heavy for a light element and has the mass of no other.
    NameAgainstMass,
    /// A PDB name that starts one column early, as that of an element with two letters should.
    TwoLetterName,
}

impl ElementSource {
    /// That of an element which has been matched to this mass.
    pub fn of_mass(mass: f64) -> Self {
        if mass.fract() == 0.0 { Self::RoundMass } else { Self::Stated }
    }
}

/// Half of σ for a regular Martini bead.
const BEAD_RADIUS: f32 = 2.35;
/// A little over half the distance between neighbours, so that they just overlap.
pub const FITTED_RADIUS_PER_DISTANCE: f32 = 0.55;
/// Plutonium. No heavier element is guessed.
pub(super) const LAST_NATURAL_ELEMENT: u16 = 94;
const DEUTERIUM_MASS: f32 = 2.014;
const ATOMS_PER_TASK: usize = 1 << 16;

/// Names of Martini beads that no atom has.
const BEADS: [&str; 16] =
    ["BB", "BB1", "BB2", "BB3", "SC1", "SC2", "NC3", "PO4", "GL1", "GL2", "ROH", "AM1", "AM2", "W", "WF", "PW"];

/// The element of this mass. The tolerance admits older tables, but not a united CH₂ (14.027) as nitrogen.
pub fn element_of_mass(mass: f64) -> Option<Element> {
    let matches = |known: f32| (mass as f32 - known).abs() < 0.012 + 0.0005 * known;
    let natural = Element::all().skip(1).take(LAST_NATURAL_ELEMENT.into()).find(|element| matches(element.mass()));
    natural.or(matches(DEUTERIUM_MASS).then_some(Element::H))
}

/// Fills in the elements that are known by name alone, or marks the atoms as beads. Gives the warnings that are due.
pub(super) fn guess_elements(structure: &mut Structure, element_sources: &[ElementSource]) -> Result<Vec<String>> {
    let count = |kind| element_sources.iter().filter(|&&source| source == kind).count();
    let by_mass = count(ElementSource::RoundMass);
    let indented = count(ElementSource::Name);
    let early = count(ElementSource::TwoLetterName);
    let unknown = element_sources.len() - count(ElementSource::Stated) - by_mass;
    let mut warnings = Vec::new();
    if by_mass > 0 {
        warnings.push(format!("the elements of {by_mass} atoms were guessed from rounded masses, and may be wrong"));
    }
    if unknown > 0 && are_beads(structure) {
        mark_as_beads(structure)?;
        warnings.push(format!("{unknown} atoms are named like coarse-grained beads, and were given no element"));
    } else if unknown > 0 {
        // Some programs start every name early, so that the column says nothing.
        if let Doubts { count, first: Some(atom) } = guess_from_names(structure, element_sources, indented > early) {
            let residue = structure.residue_of(atom as u32).map_or("", |residue| structure.residues.names.get(residue));
            let example = format!("{residue} {} as {}", structure.names.get(atom), structure.elements[atom].symbol());
            let example = example.trim_start();
            warnings.push(format!(
                "the elements of {count} atoms were guessed from their names, and may be wrong: {example}, for one"
            ));
        }
    }
    Ok(warnings)
}

/// Gives the particles of a coarse-grained model their radius, and a type for each name.
pub fn mark_as_beads(structure: &mut Structure) -> Result<()> {
    structure.types =
        structure.names.codes().iter().map(|&code| (code % u32::from(u16::MAX)) as u16 + 1).try_collect_vec()?;
    structure.bead_radius = Some(BEAD_RADIUS);
    Ok(())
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

/// The atoms whose guessed element may be wrong.
#[derive(Default)]
struct Doubts {
    count: usize,
    first: Option<usize>,
}

fn guess_from_names(structure: &mut Structure, element_sources: &[ElementSource], aligned: bool) -> Doubts {
    const CACHE_SLOTS: usize = 4096;
    let mut elements = std::mem::take(&mut structure.elements);
    let names = &structure.names;
    let residues = &structure.residues;
    // Among carbons that are called Cb or Ch, Ca is no calcium.
    let is_cased_carbon =
        |letters: &[u8]| matches!(letters, [b'C', b'a'..=b'z']) && Element::from_symbol(letters).is_none();
    let cased = !names.table().iter().any(|name| is_cased_carbon(leading_letters(name.as_bytes())));
    let runs = elements.par_chunks_mut(ATOMS_PER_TASK).enumerate().map(|(run, elements)| {
        let mut doubts = Doubts::default();
        // A direct-mapped cache of guesses.
        let mut recent = vec![None; elements.len().min(CACHE_SLOTS).next_power_of_two()];
        let first = run * ATOMS_PER_TASK;
        let slots = recent.len();
        let mut residue = structure.residue_of(first as u32).unwrap_or(0);
        for (atom, element) in (first..).zip(elements) {
            residue += usize::from(residues.starts.get(residue + 1) == Some(&(atom as u32)));
            if !matches!(element_sources[atom], ElementSource::Stated | ElementSource::RoundMass) {
                let residue_name = residues.names.codes().get(residue).copied();
                let name = names.codes()[atom];
                let hints = NameHints {
                    is_alone: residue_name.is_some() && structure.residue_atoms(residue).len() == 1,
                    column_says_two_letters: aligned && element_sources[atom] == ElementSource::TwoLetterName,
                    case_is_significant: cased,
                };
                let key = GuessKey { name, residue_name, hints };
                let slot = &mut recent[(name as usize + 97 * residue_name.unwrap_or(0) as usize) & (slots - 1)];
                let guess = match *slot {
                    Some((cached, guess)) if cached == key => guess,
                    _ => {
                        let guess = element_of_name(structure, atom, hints);
                        *slot = Some((key, guess));
                        guess
                    }
                };
                *element = guess.element;
                if guess.is_in_doubt || element_sources[atom] == ElementSource::NameAgainstMass {
                    doubts.count += 1;
                    doubts.first.get_or_insert(atom);
                }
            }
        }
        doubts
    });
    let doubts = runs.reduce(Doubts::default, |a, b| Doubts { count: a.count + b.count, first: a.first.or(b.first) });
    structure.elements = elements;
    doubts
}

/// Atoms that agree in this share the guess for the first of them. Names are given by their codes.
#[derive(Clone, Copy, PartialEq)]
struct GuessKey {
    name: u32,
    residue_name: Option<u32>,
    hints: NameHints,
}

/// The median distance from a few atoms to their nearest neighbours. It is infinite if they have none.
pub fn neighbour_distance(positions: &[Vec3]) -> Option<f32> {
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
    Some(squares[PROBES / 2].sqrt())
}

//! The bonds of a structure: those that its file states, and those that distances show.
//!
//! Beside what names tell, two atoms are bonded when they are closer than their covalent radii and a tolerance. A
//! hydrogen has one bond, to its nearest partner. A metal has only coordination, and none to other metals, so that a
//! lump of it has no bonds.

use std::ops::Deref;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::orders::assign_orders;
use super::partners::{Partner, PartnerSearch, max_bond_length};
use super::templates::{OpenValence, template_bonds};
use crate::analysis::periodic::images::Lattice;
use crate::model::{Bond, BondKind, Element, Structure};
use crate::progress::memory::{self, Offsets, TryGrow};
use crate::progress::{Progress, Stopped};

/// Atoms that are closer than this lie on top of each other, and are not bonded.
pub(crate) const MIN_LENGTH: f32 = 0.4;
/// Atoms other than hydrogen never come so close.
const CLASH_DISTANCE: f32 = 0.9;
/// A hydrogen that is so close to a carbon, nitrogen or oxygen has no other partner.
const SURE_PARTNER_DISTANCE: f32 = 1.12;
/// That partner is sought among so many atoms before the hydrogen.
const HYDROGEN_LOOKBACK: u32 = 4;
/// A cell is no periodic box unless it has so many bonds across its faces for each clash across them.
const MIN_BONDS_PER_CLASH: usize = 100;
/// A partner is an image if its own squared distance is greater by this than the one that was found.
const IMAGE_MARGIN: f32 = 1.0;
/// A limit that real matter never reaches, but that keeps coincident atoms from taking quadratic memory.
const MAX_PARTNERS: usize = 16;
/// A non-metal with so many oxygens has no room for a metal.
const SHIELDING_OXYGENS: u8 = 4;
const ATOMS_PER_TASK: usize = 1 << 13;

/// All bonds, each with its lower atom first: the stated ones, and the perceived unless those are complete. Orders
/// that the file leaves out are perceived too.
///
/// In a small periodic cell, an atom may be bonded to several images of another, or to its own. The pair then stands
/// once for each, side by side, and [`crate::analysis::BondImages`] tells which they are.
pub fn bonds(structure: &Structure, progress: &Progress) -> Result<Vec<Bond>, Stopped> {
    if structure.bonds_complete || structure.lacks_positions {
        let mut bonds = memory::cloned(&structure.bonds)?;
        assign_orders(structure, &[], &mut bonds, progress)?;
        return Ok(bonds);
    }
    progress.begin("Finding bonds")?;
    let lattice = structure.cell.as_ref().and_then(Lattice::for_bonds);
    let (mut stated, valences) = template_bonds(structure)?;
    join(&mut stated, &structure.bonds)?;
    let (found, stated) =
        rayon::join(|| perceive(structure, &valences, lattice.as_ref(), progress), || Bond::distinct(stated));
    let mut found = found?;
    // Images that run into each other show that the cell is no periodic box, whatever the file says. In a crystal they
    // are disorder.
    if !structure.crystal.is_unit_cell && found.clashes_across * MIN_BONDS_PER_CLASH > found.bonds_across {
        drop(found);
        found = perceive(structure, &valences, None, progress)?;
    }

    let mut bonds = found.bonds;
    if structure.crystal.is_unit_cell {
        shield_oxyanions(structure, &mut bonds)?;
    }
    if !stated.is_empty() {
        let offsets = Offsets::count(structure.len(), stated.iter().map(|bond| bond.atoms[0] as usize))?;
        let from = |atom: u32| &stated[offsets.range(atom as usize)];
        bonds.retain(|bond| from(bond.atoms[0]).binary_search_by_key(&bond.atoms, |stated| stated.atoms).is_err());
        join(&mut bonds, &stated)?;
    }
    assign_orders(structure, &valences, &mut bonds, progress)?;
    Ok(bonds)
}

/// Removes the bonds from metals to the centres of silicates, phosphates, sulfates and their kin. In a dense crystal
/// those come within bonding distance, across an edge of the tetrahedron.
fn shield_oxyanions(structure: &Structure, bonds: &mut Vec<Bond>) -> Result<(), Stopped> {
    let mut oxygens = memory::filled(0u8, structure.len())?;
    for [centre, ligand] in bonds.iter().flat_map(|&Bond { atoms: [a, b], .. }| [[a, b], [b, a]]) {
        let [own, other] = [centre, ligand].map(|atom| structure.elements[atom as usize]);
        let count = &mut oxygens[centre as usize];
        *count = count.saturating_add(u8::from(other == Element::O && !own.is_metal()));
    }
    let is_shielded = |atom: u32| oxygens[atom as usize] >= SHIELDING_OXYGENS;
    bonds.retain(|bond| bond.kind != BondKind::Coordination || !bond.atoms.into_iter().any(is_shielded));
    Ok(())
}

/// Adds bonds to a list, which grows no more than it must.
fn join(bonds: &mut Vec<Bond>, more: &[Bond]) -> Result<(), Stopped> {
    bonds.make_exact_room(more.len())?;
    bonds.extend(more);
    Ok(())
}

#[derive(Default)]
struct PerceivedBonds {
    bonds: Vec<Bond>,
    /// Hydrogens that have no heavier partner.
    lone_hydrogens: Vec<u32>,
    /// How many bonds cross a face of the box, and how many of those are far too short.
    bonds_across: usize,
    clashes_across: usize,
}

fn perceive(
    structure: &Structure,
    valences: &[OpenValence],
    lattice: Option<&Lattice>,
    progress: &Progress,
) -> Result<PerceivedBonds, Stopped> {
    let atoms = 0..structure.len() as u32;
    let can_be_partner: Vec<bool> =
        Element::all().map(|element| element != Element::H && max_bond_length(element, element) > 0.0).collect();
    let is_partner = |&atom: &u32| can_be_partner[structure.elements[atom as usize].index()];
    if !structure.elements.iter().any(|&element| element == Element::H || can_be_partner[element.index()]) {
        return Ok(PerceivedBonds::default());
    }
    let search = LazyLock::new(|| PartnerSearch::new(structure, lattice, atoms.clone().filter(is_partner)));
    let begun = AtomicUsize::new(0);
    let runs = atoms.clone().into_par_iter().step_by(ATOMS_PER_TASK).map(|first| {
        let before = begun.fetch_add(ATOMS_PER_TASK, Relaxed);
        progress.report(before as f32 / structure.len() as f32)?;
        bonds_of(structure, first..(first + ATOMS_PER_TASK as u32).min(structure.len() as u32), valences, &search)
    });
    let runs = runs.collect::<Result<Vec<PerceivedBonds>, Stopped>>()?;
    drop(search);

    let count: usize = runs.iter().map(|run| run.bonds.len()).sum();

    let mut all = PerceivedBonds { bonds: memory::with_capacity(count)?, ..PerceivedBonds::default() };
    memory::prefault(&mut all.bonds);
    for run in runs {
        all.bonds.extend(run.bonds);
        all.lone_hydrogens.try_extend(run.lone_hydrogens)?;
        all.bonds_across += run.bonds_across;
        all.clashes_across += run.clashes_across;
    }
    let lone = all.lone_hydrogens.iter().copied();
    let search = LazyLock::new(|| PartnerSearch::new(structure, lattice, lone.clone()));

    let pairs = Bond::distinct(bonds_of(structure, lone.clone(), valences, &search)?.bonds);
    drop(search);
    join(&mut all.bonds, &pairs)?;
    Ok(all)
}

/// The search is set up only if an atom needs it.
fn bonds_of<'a>(
    structure: &Structure,
    atoms: impl Iterator<Item = u32>,
    valences: &[OpenValence],
    search: &impl Deref<Target = Result<PartnerSearch<'a>, Stopped>>,
) -> Result<PerceivedBonds, Stopped> {
    let valence = |atom: u32| valences[atom as usize];
    let mut found = PerceivedBonds::default();
    let mut partners = Vec::new();
    for atom in atoms {
        let element = structure.elements[atom as usize];
        let unwrapped = structure.positions[atom as usize];
        // Most files list a hydrogen straight after its partner, which saves the search.
        let element_of = |atom: u32| structure.elements[atom as usize];
        if element == Element::H
            && let Some(heavy) =
                (atom.saturating_sub(HYDROGEN_LOOKBACK)..atom).rfind(|&before| element_of(before) != Element::H)
            && matches!(element_of(heavy), Element::C | Element::N | Element::O)
            && (MIN_LENGTH..SURE_PARTNER_DISTANCE).contains(&structure.positions[heavy as usize].distance(unwrapped))
            && structure.coexist(atom, heavy)
        {
            found.bonds.try_push(Bond::new(heavy, atom, BondKind::Single))?;
            continue;
        }
        if valence(atom) == OpenValence::Saturated {
            continue;
        }
        let search = search.as_ref().map_err(|&stopped| stopped)?;
        search.partners(atom, element, unwrapped, &mut partners);
        if element == Element::H {
            match partners
                .iter()
                .filter(|partner| partner.distance_squared > MIN_LENGTH * MIN_LENGTH)
                .min_by(|a, b| a.distance_squared.total_cmp(&b.distance_squared))
            {
                Some(partner) => found.bonds.try_push(Bond::new(atom, partner.atom, BondKind::Single))?,
                None => found.lone_hydrogens.try_push(atom)?,
            }
            continue;
        }
        let image = |partner: &Partner| (partner.atom, partner.position.to_array().map(f32::to_bits));
        partners.sort_unstable_by_key(image);
        partners.dedup_by_key(|partner| image(partner));
        // An atom finds each bond to its own image from both ends.
        let mut is_first_end = false;
        partners.retain(|partner| {
            is_first_end ^= partner.atom == atom;
            partner.atom != atom || is_first_end
        });
        for &Partner { atom: partner, distance_squared, .. } in partners.iter().take(MAX_PARTNERS) {
            if search.lattice.is_some()
                && unwrapped.distance_squared(structure.positions[partner as usize]) > distance_squared + IMAGE_MARGIN
            {
                found.bonds_across += 1;
                found.clashes_across += usize::from(distance_squared < CLASH_DISTANCE * CLASH_DISTANCE);
            }
            // Of two atoms that find each other, the one whose valence is more open, or else the lower, keeps the bond.
            let keeps = element.is_metal() || (valence(atom), atom) <= (valence(partner), partner);
            let is_allowed = valence(atom) == OpenValence::Unknown || valence(partner) == OpenValence::Linking;
            if keeps && is_allowed && distance_squared > MIN_LENGTH * MIN_LENGTH {
                found.bonds.try_push(structure.bond(atom, partner, BondKind::Single))?;
            }
        }
    }
    Ok(found)
}

//! Bond orders where a file gives none, and a Kekulé form where it calls bonds aromatic.
//!
//! This module finds the molecules that need them. [`components`] knows a few by name. In the others, [`molecule`]
//! weighs the evidence, and [`matching`] chooses.

mod components;
mod matching;
mod molecule;

use glam::Vec3;

use self::components::assign_component_orders;
use self::molecule::{Atom, Link, Molecule};
use super::templates::OpenValence;
use crate::analysis::Metric;
use crate::analysis::neighbours::Adjacency;
use crate::model::{AtomSet, Bond, BondKind, Element, Structure};
use crate::progress::memory::{self, Buckets, TryCollect};
use crate::progress::{Progress, Stopped};

/// Residues of a name that have more atoms together, hydrogens aside, are a bulk such as a membrane, and get no orders.
const MAX_ATOMS_OF_NAME: usize = 10_000;
/// The same for a file without residues, whose bonds are found anew in each frame.
const MAX_ATOMS_WITHOUT_RESIDUES: usize = 2_000;
/// A molecule with at least so many rings, and no more atoms than this for each ring, is a network such as graphene.
const MIN_NETWORK_RINGS: usize = 16;
const MAX_NETWORK_ATOMS_PER_RING: usize = 4;
/// A bond that is longer than this in the whole molecule closes a path around the periodic box, in angstroms.
const MAX_BOND_LENGTH: f32 = 3.0;
/// The most alternate locations that are looked at.
const MAX_LOCATIONS: usize = 8;
/// The one atom of a standard residue that may have a double bond to a ligand: lysine's, in a Schiff base.
const SCHIFF_BASE_NITROGEN: &str = "NZ";
const UNVISITED: u32 = u32::MAX;

/// Gives bonds their orders. `valences` tells the atoms of standard residues; it is empty if the file states all bonds.
pub(crate) fn assign_orders(
    structure: &Structure,
    valences: &[OpenValence],
    bonds: &mut [Bond],
    progress: &Progress,
) -> Result<(), Stopped> {
    // NanoEngineer-1's graphitic and aromatic bonds are kinds of their own.
    if !structure.chunks.is_empty() || structure.lacks_positions {
        return Ok(());
    }
    let unknown = unknown_atoms(structure, valences);
    let by_name = assign_component_orders(structure, &unknown, bonds)?;
    let unknown = unknown - &by_name;
    let mut open = unknown.clone();
    if structure.bonds_complete || !structure.bonds.is_empty() || !structure.templates.is_empty() {
        let aromatic = bonds.iter().filter(|bond| bond.kind == BondKind::Aromatic);
        aromatic.flat_map(|bond| bond.atoms).for_each(|atom| open.insert(atom));
    }
    if open.is_empty() {
        return Ok(());
    }
    let touches = |bond: &Bond| bond.atoms.iter().any(|&atom| open.contains(atom as usize));
    let near = bonds.iter().copied().enumerate().filter(|(_, bond)| touches(bond)).try_collect_vec()?;
    let (coordination, covalent): (Vec<_>, Vec<_>) =
        near.into_iter().partition(|(_, bond)| bond.kind == BondKind::Coordination);
    let coordinated = AtomSet::from_atoms(structure.len(), coordination.iter().flat_map(|(_, bond)| bond.atoms));
    let perception = Perception { metric: Metric::of(structure), unknown, open, coordinated };

    let mut locations: Vec<u8> = perception.open.iter().map(|atom| structure.altloc(atom)).try_collect_vec()?;
    locations.sort_unstable();
    locations.dedup();
    let without_letter = usize::from(locations.len() > 1 && locations[0] == 0);
    for &location in locations.iter().skip(without_letter).take(MAX_LOCATIONS) {
        let is_there = |atom: u32| [0, location].contains(&structure.altloc(atom as usize));
        let there = covalent.iter().copied().filter(|(_, bond)| bond.atoms.into_iter().all(is_there));
        perception.assign(&there.try_collect_vec()?, bonds, progress)?;
    }
    Ok(())
}

/// The atoms other than hydrogen whose orders neither the file nor a standard residue gives, unless they are too many.
fn unknown_atoms(structure: &Structure, valences: &[OpenValence]) -> AtomSet {
    let is_unknown = |&atom: &u32| {
        let element = structure.elements[atom as usize];
        valences[atom as usize] == OpenValence::Unknown && element > Element::H && !element.is_metal()
    };
    let mut atoms = AtomSet::none(structure.len());
    if valences.is_empty() {
        return atoms;
    }
    if structure.residue_count() == 0 {
        let unknown = (0..structure.len() as u32).filter(is_unknown);
        if unknown.clone().nth(MAX_ATOMS_WITHOUT_RESIDUES).is_none() {
            unknown.for_each(|atom| atoms.insert(atom));
        }
        return atoms;
    }
    let names = &structure.residues.names;
    // A name has no list if it is stated or has too many atoms.
    let mut by_name = vec![Some(Vec::new()); names.table().len()];
    structure
        .templates
        .iter()
        .filter_map(|bond| names.code(&bond.residue))
        .for_each(|name| by_name[name as usize] = None);
    for (residue, &name) in names.codes().iter().enumerate() {
        let list = &mut by_name[name as usize];
        list.iter_mut().for_each(|list| {
            list.extend(structure.residue_atoms(residue).filter(is_unknown).take(MAX_ATOMS_OF_NAME + 1))
        });
        list.take_if(|list| list.len() > MAX_ATOMS_OF_NAME);
    }
    by_name.into_iter().flatten().flatten().for_each(|atom| atoms.insert(atom));
    atoms
}

struct Perception<'a> {
    metric: Metric<'a>,
    /// The atoms whose bonds have no known orders.
    unknown: AtomSet,
    /// Those, and the atoms of aromatic bonds.
    open: AtomSet,
    /// The open atoms that hold a metal.
    coordinated: AtomSet,
}

impl Perception<'_> {
    /// Sets the orders in each molecule that some covalent bonds make. Those come with their indices among all.
    fn assign(&self, covalent: &[(usize, Bond)], bonds: &mut [Bond], progress: &Progress) -> Result<(), Stopped> {
        let mut atoms: Vec<u32> = covalent.iter().flat_map(|(_, bond)| bond.atoms).try_collect_vec()?;
        atoms.sort_unstable();
        atoms.dedup();
        let vertices = |bond: &Bond| bond.atoms.map(|atom| atoms.partition_point(|&other| other < atom));
        let ends = covalent.iter().map(|(_, bond)| vertices(bond)).try_collect_vec()?;
        let incident = ends.iter().enumerate().flat_map(|(edge, ends)| ends.map(|vertex| (vertex, edge as u32)));
        let incident = Buckets::sort(atoms.len(), incident)?;

        // Each vertex's place in the breadth-first order of its molecule.
        let mut places = memory::filled(UNVISITED, atoms.len())?;
        for root in 0..atoms.len() {
            if places[root] != UNVISITED {
                continue;
            }
            progress.check()?;
            places[root] = 0;
            let mut queue = vec![root];
            let mut members = vec![self.atom(atoms[root], Vec3::ZERO)];
            let mut links = Vec::new();
            let mut place = 0;
            while let Some(&vertex) = queue.get(place) {
                for &edge in incident.get(vertex) {
                    let [first, second] = ends[edge as usize];
                    let other = if first == vertex { second } else { first };
                    if places[other] == UNVISITED {
                        places[other] = queue.len() as u32;
                        queue.push(other);
                        let step = self.metric.step(atoms[vertex], atoms[other]);
                        members.push(self.atom(atoms[other], members[place].position + step));
                    }
                    if places[other] as usize >= place {
                        let (index, bond) = covalent[edge as usize];
                        let ends = [place as u32, places[other]];
                        links.push(Link { ends, index, kind: bond.kind, is_open: self.is_open(bond) });
                    }
                }
                place += 1;
            }
            // A file that gives one order in a molecule gives them all.
            if links.iter().any(|link| matches!(link.kind, BondKind::Double | BondKind::Triple)) {
                links.iter_mut().for_each(|link| link.is_open &= link.kind == BondKind::Aromatic);
            }
            if links.iter().any(|link| link.is_open) && !is_network(&members, &links) {
                let adjacency = Adjacency::new(members.len(), links.iter().map(|link| link.ends))?;
                for link in Molecule::new(members, links, adjacency).orders() {
                    bonds[link.index].kind = link.kind;
                }
            }
        }
        Ok(())
    }

    fn atom(&self, atom: u32, position: Vec3) -> Atom {
        Atom {
            element: self.metric.structure.elements[atom as usize],
            position,
            has_all_links: self.open.contains(atom as usize),
            holds_metal: self.coordinated.contains(atom as usize),
        }
    }

    fn is_open(&self, bond: Bond) -> bool {
        let names = &self.metric.structure.names;
        let is_free =
            |atom: u32| self.unknown.contains(atom as usize) || names.get(atom as usize) == SCHIFF_BASE_NITROGEN;
        bond.kind == BondKind::Aromatic || bond.atoms.into_iter().all(is_free)
    }
}

/// Whether a molecule is bonded to its own periodic image, or is a sheet, a tube, a cage or a solid of fused rings.
fn is_network(atoms: &[Atom], links: &[Link]) -> bool {
    let position = |atom: u32| atoms[atom as usize].position;
    let is_to_image = |&Link { ends: [a, b], .. }: &Link| a == b || position(a).distance(position(b)) > MAX_BOND_LENGTH;
    let is_repeated = |[a, b]: &[Link; 2]| a.ends == b.ends;
    let rings = links.len() + 1 - atoms.len();
    let heavy = atoms.iter().filter(|atom| atom.element != Element::H).count();
    links.iter().any(is_to_image)
        || links.array_windows().any(is_repeated)
        || rings >= MIN_NETWORK_RINGS && heavy <= MAX_NETWORK_ATOMS_PER_RING * rings
}

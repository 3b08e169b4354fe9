//! The molecules of a topology, and how to make them whole and bring them together in a periodic box.

pub(crate) mod periodic_frame;
pub(crate) mod reference;
pub(crate) mod repair;

use std::cmp::Reverse;
use std::collections::HashMap;

use glam::{BVec3A, DVec3, Vec3};

use super::neighbours::Adjacency;
use super::periodic::images::Lattice;
use super::{ResidueClass, covalent, residue_classes};
use crate::model::{AtomSet, Bond, BondKind, Element, Structure, Values};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect, TryGrow};

/// Atoms without bonds are not linked if they are further apart than this share of an edge of the cell.
const MAX_LINK_CELLS: f32 = 0.35;
/// Linked atoms that lead across more cells than this are rows of a crystal, and no chain.
const MAX_CHAIN_CELLS: f32 = 3.0;
/// The atomic numbers of the metals whose ligands come and go within a simulation: the alkali metals, Ca, Sr and Ba.
const LABILE_METALS: [u16; 8] = [3, 11, 19, 37, 55, 20, 38, 56];

/// An atom and its parent in a spanning tree. A root is its own parent.
#[derive(Debug, Clone, Copy)]
struct TreeEdge {
    atom: u32,
    parent: u32,
}

/// The molecules of a topology, each as a spanning tree of its bonds. They serve all of its frames.
///
/// A network that is bonded to its own image cannot be made whole, so each of its atoms counts as a molecule.
#[derive(Debug, Clone)]
pub struct Molecules {
    /// Molecule by molecule, breadth first.
    edges: Vec<TreeEdge>,
    /// Where each molecule starts, and then where the last ends.
    starts: Vec<u32>,
    /// The molecule of each atom.
    numbers: Vec<u32>,
}

/// The atoms of a set that lie in one molecule.
#[derive(Debug, Clone, Copy)]
pub(super) struct Member {
    pub molecule: u32,
    pub atoms: u32,
    /// The mean of their positions, or of some other vector that each of them has.
    pub mean: DVec3,
}

/// The images at which the molecules of a set lie together.
pub(super) struct Gathering {
    /// The largest molecule comes first.
    pub members: Vec<Member>,
    /// What takes each member to its image.
    pub shifts: Vec<Vec3>,
    /// The centroid of the set's atoms at those images.
    pub centroid: DVec3,
    /// The edges of the cell that the set fills from face to face, so that it has no centre along them.
    pub filled: BVec3A,
}

impl Gathering {
    /// A set fills an edge if its molecules are spread over more than this share of it.
    const FILLED_SHARE: f32 = 0.75;
}

impl Molecules {
    /// Follows covalent bonds, and those of a metal complex where there are no residues. An atom without bonds goes with
    /// the atom before it in its molecule column, and a bead or a virtual site with the one before it in its residue or
    /// chain.
    pub fn new(structure: &Structure, bonds: &[Bond]) -> Result<Self, Stopped> {
        let covalent = covalent(structure, bonds).map(|bond| bond.atoms);
        let Some(lattice) = structure.cell.as_ref().and_then(Lattice::of) else {
            return Self::spanning(structure.len(), covalent);
        };
        let mut links = links(structure, &AtomSet::from_atoms(structure.len(), covalent.clone().flatten()))?;
        links
            .retain(|&link| lattice.cells_in(lattice.minimum_image(step(&structure.positions, link))) < MAX_LINK_CELLS);
        let mut coordination = coordination(structure, bonds)?;
        loop {
            let bonded = covalent.clone().chain(coordination.iter().copied());
            let molecules = Self::spanning(structure.len(), bonded.clone().chain(links.iter().copied()))?;
            let networks = molecules.networks(&structure.positions, &lattice, bonded, &links)?;
            if networks.is_empty() {
                return Ok(molecules);
            }
            // A framework that only its metals hold together has its linkers for molecules.
            let is_finite = |atom: u32| !networks.contains(molecules.number(atom) as usize);
            if coordination.extract_if(.., |&mut [atom, _]| !is_finite(atom)).count() == 0 {
                let kept = molecules.edges.iter().filter(|edge| is_finite(edge.atom));
                return Self::spanning(structure.len(), kept.map(|edge| [edge.parent, edge.atom]));
            }
        }
    }

    /// The molecules that are bonded to their own images, or whose links lead too far.
    fn networks(
        &self,
        positions: &[Vec3],
        lattice: &Lattice,
        bonds: impl Iterator<Item = [u32; 2]> + Clone,
        links: &[[u32; 2]],
    ) -> Result<AtomSet, Stopped> {
        let mut whole = memory::cloned(positions)?;
        self.make_whole(&mut whole, lattice);
        let is_open = |&[from, to]: &[u32; 2]| from == to || lattice.excess(step(&whole, [from, to])) != Vec3::ZERO;
        let repeated = bonds.clone().zip(bonds.clone().skip(1)).filter(|(bond, next)| bond == next);
        let root = |atom: u32| self.edges_of(self.number(atom))[0].atom;
        let has_strayed = |&[_, atom]: &[u32; 2]| lattice.cells_in(step(&whole, [root(atom), atom])) > MAX_CHAIN_CELLS;
        let endless = bonds.filter(is_open).chain(repeated.map(|(bond, _)| bond));
        let endless = endless.chain(links.iter().copied().filter(has_strayed));
        Ok(AtomSet::from_atoms(self.count(), endless.map(|[atom, _]| self.number(atom))))
    }

    fn spanning(atoms: usize, links: impl DoubleEndedIterator<Item = [u32; 2]> + Clone) -> Result<Self, Stopped> {
        const UNVISITED: u32 = u32::MAX;
        let adjacency = Adjacency::new(atoms, links)?;
        let mut edges = memory::with_capacity(atoms)?;
        let mut starts = vec![0];
        let mut numbers = memory::filled(UNVISITED, atoms)?;
        for root in 0..atoms as u32 {
            if numbers[root as usize] != UNVISITED {
                continue;
            }
            let number = starts.len() as u32 - 1;
            let mut next = edges.len();
            numbers[root as usize] = number;
            edges.push(TreeEdge { atom: root, parent: root });
            while let Some(&TreeEdge { atom: parent, .. }) = edges.get(next) {
                for &atom in adjacency.of(parent) {
                    if std::mem::replace(&mut numbers[atom as usize], number) == UNVISITED {
                        edges.push(TreeEdge { atom, parent });
                    }
                }
                next += 1;
            }
            starts.try_push(edges.len() as u32)?;
        }
        Ok(Self { edges, starts, numbers })
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        memory::bytes_of(&self.edges) + memory::bytes_of(&self.starts) + memory::bytes_of(&self.numbers)
    }

    /// Whether a face of the periodic box runs through any molecule.
    pub fn are_split(&self, structure: &Structure) -> bool {
        let step =
            |edge: &TreeEdge| structure.positions[edge.atom as usize] - structure.positions[edge.parent as usize];
        let lattice = structure.cell.as_ref().and_then(Lattice::of);
        lattice.is_some_and(|lattice| self.edges.iter().any(|edge| lattice.excess(step(edge)) != Vec3::ZERO))
    }

    pub(super) fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The molecule that an atom is in.
    #[inline]
    pub(super) fn number(&self, atom: u32) -> u32 {
        self.numbers[atom as usize]
    }

    /// Whether a set has atoms of more than one.
    pub(super) fn are_several_in(&self, set: &AtomSet) -> bool {
        set.iter().zip(set.iter().skip(1)).any(|(atom, next)| self.numbers[atom] != self.numbers[next])
    }

    fn edges_of(&self, molecule: u32) -> &[TreeEdge] {
        &self.edges[self.starts[molecule as usize] as usize..self.starts[molecule as usize + 1] as usize]
    }

    pub(super) fn atoms_of(&self, molecule: u32) -> impl Iterator<Item = usize> {
        self.edges_of(molecule).iter().map(|edge| edge.atom as usize)
    }

    pub(super) fn shift(&self, positions: &mut [Vec3], molecule: u32, shift: Vec3) {
        self.atoms_of(molecule).for_each(|atom| positions[atom] += shift);
    }

    /// Joins every molecule. Its first atom stays where it is.
    pub(super) fn make_whole(&self, positions: &mut [Vec3], lattice: &Lattice) {
        join(&self.edges, positions, lattice);
    }

    /// The same for those that have an atom in a set.
    pub(super) fn make_whole_in(&self, set: &AtomSet, positions: &mut [Vec3], lattice: &Lattice) {
        let touched = AtomSet::from_atoms(self.count(), set.iter().map(|atom| self.numbers[atom]));
        touched.iter().for_each(|molecule| join(self.edges_of(molecule as u32), positions, lattice));
    }

    /// The molecules that have an atom in a set, the largest first. There is one of `values` for each of its atoms.
    pub(super) fn members(&self, set: &AtomSet, values: impl Iterator<Item = Vec3>) -> Result<Vec<Member>, Stopped> {
        let mut sums: Vec<Member> = Vec::new();
        let merge = |next: &Member, sum: &mut Member| {
            let is_same = sum.molecule == next.molecule;
            if is_same {
                sum.atoms += next.atoms;
                sum.mean += next.mean;
            }
            is_same
        };
        for (atom, value) in set.iter().zip(values) {
            let next = Member { molecule: self.numbers[atom], atoms: 1, mean: value.as_dvec3() };
            if !sums.last_mut().is_some_and(|sum| merge(&next, sum)) {
                sums.try_push(next)?;
            }
        }
        sums.sort_unstable_by_key(|sum| (Reverse(self.edges_of(sum.molecule).len()), sum.molecule));
        sums.dedup_by(|next, sum| merge(next, sum));
        sums.iter_mut().for_each(|sum| sum.mean /= f64::from(sum.atoms));
        Ok(sums)
    }

    /// Finds the images that keep a complex together. The set's molecules must be whole.
    pub(super) fn gathering(&self, set: &AtomSet, positions: &[Vec3], lattice: &Lattice) -> Result<Gathering, Stopped> {
        let members = self.members(set, set.iter().map(|atom| positions[atom]))?;
        let shift_to = |centre: DVec3, member: &Member| -lattice.excess((member.mean - centre).as_vec3());
        let mut centre = members.first().map_or(DVec3::ZERO, |member| member.mean);
        let mut atoms = 0.0;
        for member in &members {
            atoms += f64::from(member.atoms);
            centre = centre.lerp(member.mean + shift_to(centre, member).as_dvec3(), f64::from(member.atoms) / atoms);
        }

        // The first members were placed before the centre was known, so all are placed again. The largest stays.
        let anchor = members.first().map_or(Vec3::ZERO, |member| shift_to(centre, member));
        let shifts = members.iter().map(|member| shift_to(centre, member) - anchor).try_collect_vec()?;
        let images = members.iter().zip(&shifts).map(|(member, shift)| member.mean + shift.as_dvec3());
        let sum: DVec3 = images.clone().zip(&members).map(|(image, member)| image * f64::from(member.atoms)).sum();
        let filled =
            lattice.spread(images.map(|image| image.as_vec3())).cmpgt(Gathering::FILLED_SHARE * glam::Vec3A::ONE);
        Ok(Gathering { centroid: sum / atoms.max(1.0), filled, members, shifts })
    }

    /// Takes the members of a set to those images.
    pub(super) fn gather(&self, gathering: &Gathering, positions: &mut [Vec3]) {
        for (member, &shift) in gathering.members.iter().zip(&gathering.shifts) {
            self.shift(positions, member.molecule, shift);
        }
    }
}

fn step(positions: &[Vec3], [from, to]: [u32; 2]) -> Vec3 {
    positions[to as usize] - positions[from as usize]
}

/// The perceived bonds that hold metal complexes together, in a file whose residues do not say what belongs together.
fn coordination(structure: &Structure, bonds: &[Bond]) -> Result<Vec<[u32; 2]>, Stopped> {
    let bonds = if structure.residue_count() == 0 && !structure.bonds_complete { bonds } else { &[] };
    let is_labile = |&atom: &u32| LABILE_METALS.contains(&structure.elements[atom as usize].number());
    let is_lasting = |bond: &&Bond| bond.kind == BondKind::Coordination && !bond.atoms.iter().any(is_labile);
    bonds.iter().filter(is_lasting).map(|bond| bond.atoms).try_collect_vec()
}

fn join(edges: &[TreeEdge], positions: &mut [Vec3], lattice: &Lattice) {
    for &TreeEdge { atom, parent } in edges {
        let excess = lattice.excess(positions[atom as usize] - positions[parent as usize]);
        positions[atom as usize] -= excess;
    }
}

/// The links from earlier atoms to those that have no bonds.
fn links(structure: &Structure, bonded: &AtomSet) -> Result<Vec<[u32; 2]>, Stopped> {
    let mut links = Vec::new();
    if let Some(Values::Integer(molecules)) = structure.column("mol").map(|column| &column.values) {
        let mut last_atoms = HashMap::new();
        let mut start = 0;
        for run in molecules.chunk_by(i32::eq) {
            let atoms = start..start + run.len() as u32;
            start = atoms.end;
            // LAMMPS gives the number 0 to what is in no molecule.
            if run[0] != 0 {
                let first = last_atoms.insert(run[0], atoms.end - 1).map(|before| [before, atoms.start]);
                let all = first.into_iter().chain(atoms.skip(1).map(|atom| [atom - 1, atom]));
                links.try_extend(all.filter(|&[_, atom]| !bonded.contains(atom as usize)))?;
            }
        }
    } else if structure.elements.contains(&Element::X) {
        let is_loose_bead =
            |&atom: &u32| structure.elements[atom as usize] == Element::X && !bonded.contains(atom as usize);
        let residues = &structure.residues;
        for (residue, class) in residue_classes(structure).into_iter().enumerate() {
            let follows = matches!(class, ResidueClass::Protein | ResidueClass::Nucleic)
                && residue > 0
                && residues.numbers[residue - 1].wrapping_add(1) == residues.numbers[residue];
            let beads = structure.residue_atoms(residue).skip(usize::from(!follows)).filter(is_loose_bead);
            links.try_extend(beads.map(|atom| [atom - 1, atom]))?;
        }
    }
    Ok(links)
}

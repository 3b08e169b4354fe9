//! Frames of a simulation as people want to see them: molecules whole, centred, in the box, and held still.

use std::cmp::Reverse;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::fit::centroid;
use super::neighbours::Adjacency;
use super::periodic::Lattice;
use super::{ResidueClass, covalent, residue_classes, superposition};
use crate::model::{AtomSet, Bond, Element, Structure};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect, TryGrow};

/// Fewer atoms are not worth sharing between cores.
const MIN_TASK: usize = 1 << 16;

/// An atom and its parent in a spanning tree. A root is its own parent.
#[derive(Debug, Clone, Copy)]
struct TreeEdge {
    atom: u32,
    parent: u32,
}

/// The molecules of a topology, each as a spanning tree of its bonds. They serve all of its frames.
#[derive(Debug, Clone)]
pub struct Molecules {
    /// Molecule by molecule, breadth first.
    edges: Vec<TreeEdge>,
    /// Where each molecule starts, and then where the last ends.
    starts: Vec<u32>,
}

impl Molecules {
    /// Follows covalent bonds. A bead or a virtual site without bonds goes with the atom before it in its residue or chain.
    pub fn new(structure: &Structure, bonds: &[Bond]) -> Result<Self, Stopped> {
        let mut links: Vec<[u32; 2]> = covalent(structure, bonds).map(|bond| bond.atoms).try_collect_vec()?;
        if structure.elements.contains(&Element::X) {
            let bonded = AtomSet::from_atoms(structure.len(), links.iter().flatten().copied());
            let is_unbonded_bead =
                |&atom: &u32| structure.elements[atom as usize] == Element::X && !bonded.contains(atom as usize);
            let classes = residue_classes(structure);
            let residues = &structure.residues;
            // LAMMPS gives the number 0 to what is in no molecule.
            for residue in
                (0..classes.len()).filter(|&row| residues.numbers[row] != 0 || !residues.names.get(row).is_empty())
            {
                let atoms = structure.residue_atoms(residue);
                let is_polymer = matches!(classes[residue], ResidueClass::Protein | ResidueClass::Nucleic);
                let follows = is_polymer
                    && residue > 0
                    && residues.numbers[residue - 1].wrapping_add(1) == residues.numbers[residue];
                links.try_extend(
                    atoms
                        .filter(is_unbonded_bead)
                        .filter(|&atom| follows || atom > residues.starts[residue])
                        .map(|atom| [atom - 1, atom]),
                )?;
            }
        }

        let adjacency = Adjacency::new(structure.len(), links.iter().copied())?;
        let mut edges = memory::with_capacity(structure.len())?;
        let mut starts = vec![0];
        let mut is_visited = memory::zeroed::<bool>(structure.len())?;
        for root in 0..structure.len() as u32 {
            if std::mem::replace(&mut is_visited[root as usize], true) {
                continue;
            }
            let mut next = edges.len();
            edges.push(TreeEdge { atom: root, parent: root });
            while let Some(&TreeEdge { atom: parent, .. }) = edges.get(next) {
                let unvisited = adjacency
                    .of(parent)
                    .iter()
                    .filter(|&&atom| !std::mem::replace(&mut is_visited[atom as usize], true));
                edges.extend(unvisited.map(|&atom| TreeEdge { atom, parent }));
                next += 1;
            }
            starts.try_push(edges.len() as u32)?;
        }
        Ok(Self { edges, starts })
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        memory::bytes_of(&self.edges) + memory::bytes_of(&self.starts)
    }

    /// Makes the molecules of a set whole and brings them together, and gives the set's positions for a fit or an RMSD.
    pub fn gathered(&self, structure: &mut Structure, set: &AtomSet) -> Result<Vec<Vec3>, Stopped> {
        if let Some(lattice) = structure.cell.as_ref().and_then(Lattice::of) {
            self.gather(&mut structure.positions, &lattice, set)?;
        }
        set.iter().map(|atom| structure.positions[atom]).try_collect_vec()
    }

    fn atoms_of_each(&self) -> impl Iterator<Item = impl ExactSizeIterator<Item = usize> + Clone> {
        self.starts
            .windows(2)
            .map(|ends| self.edges[ends[0] as usize..ends[1] as usize].iter().map(|edge| edge.atom as usize))
    }

    fn make_whole(&self, positions: &mut [Vec3], lattice: &Lattice, wanted: impl Fn(usize) -> bool) {
        for [atom, parent] in self.edges.iter().map(|edge| [edge.atom as usize, edge.parent as usize]) {
            let step = positions[atom] - positions[parent];
            if lattice.may_be_crossed_by(step) && wanted(atom) {
                positions[atom] -= lattice.whole_cells(step);
            }
        }
    }

    /// Brings the molecules of a set together, the largest first, so that a complex stays one.
    fn gather(&self, positions: &mut [Vec3], lattice: &Lattice, set: &AtomSet) -> Result<(), Stopped> {
        let mut touched: Vec<_> =
            self.atoms_of_each().filter(|atoms| atoms.clone().any(|atom| set.contains(atom))).try_collect_vec()?;
        // Molecules are listed in the order of their first atoms, and an unstable sort takes no memory.
        touched.sort_unstable_by_key(|atoms| (Reverse(atoms.len()), atoms.clone().next()));
        let all = AtomSet::from_atoms(positions.len(), touched.iter().cloned().flatten().map(|atom| atom as u32));
        self.make_whole(positions, lattice, |atom| all.contains(atom));
        let mut sum = DVec3::ZERO;
        let mut count = 0.0;
        for atoms in touched {
            let centre = centroid(atoms.clone().map(|atom| positions[atom]));
            let step = if count > 0.0 { (centre - sum / count).as_vec3() } else { Vec3::ZERO };
            let shift = lattice.minimum_image(step) - step;
            sum += (centre + shift.as_dvec3()) * atoms.len() as f64;
            count += atoms.len() as f64;
            atoms.for_each(|atom| positions[atom] += shift);
        }
        Ok(())
    }
}

/// What to do to each frame, in the order of these fields.
#[derive(Debug, Clone, Copy, Default)]
pub struct Repair<'a> {
    /// Joins the molecules that the faces of the box have split.
    pub whole: bool,
    /// Brings the molecules of these atoms together, and moves everything so that the atoms' centroid is in the middle
    /// of the cell, or without one at the origin.
    pub centre: Option<&'a AtomSet>,
    /// Brings each atom into the box, or with `whole` the centroid of each molecule.
    pub wrap: bool,
    /// Turns and moves everything, the cell too, so that these atoms fit the positions that [`Molecules::gathered`] gave for
    /// them in another frame.
    pub fit: Option<(&'a AtomSet, &'a [Vec3])>,
}

impl Repair<'_> {
    /// Moves the atoms of a frame. It depends on no other frame.
    pub fn apply(&self, structure: &mut Structure, molecules: &Molecules) -> Result<(), Stopped> {
        let Structure { positions, cell, .. } = structure;
        let lattice = cell.as_ref().and_then(Lattice::of);
        if let Some(lattice) = lattice.as_ref().filter(|_| self.whole) {
            molecules.make_whole(positions, lattice, |_| true);
        }
        if let Some(set) = self.centre.filter(|set| !set.is_empty()) {
            lattice.iter().try_for_each(|lattice| molecules.gather(positions, lattice, set))?;
            let middle = cell.map_or(DVec3::ZERO, |cell| cell.origin + cell.vectors * DVec3::splat(0.5));
            let shift = (middle - centroid(set.iter().map(|atom| positions[atom]))).as_vec3();
            positions.iter_mut().for_each(|position| *position += shift);
        }
        match lattice.as_ref().filter(|_| self.wrap) {
            Some(lattice) if self.whole => molecules.atoms_of_each().for_each(|atoms| {
                let centre = centroid(atoms.clone().map(|atom| positions[atom])).as_vec3();
                let shift = lattice.wrap(centre) - centre;
                atoms.for_each(|atom| positions[atom] += shift);
            }),
            Some(lattice) => {
                positions.par_iter_mut().with_min_len(MIN_TASK).for_each(|atom| *atom = lattice.wrap(*atom))
            }
            None => {}
        }
        if let Some((set, reference)) = self.fit {
            let fit = superposition(&molecules.gathered(structure, set)?, reference);
            let moved = |position: &mut Vec3| *position = fit.transform_point3(position.as_dvec3()).as_vec3();
            structure.positions.par_iter_mut().with_min_len(MIN_TASK).for_each(moved);
            if let Some(cell) = &mut structure.cell {
                cell.origin = fit.transform_point3(cell.origin);
                cell.vectors = fit.matrix3 * cell.vectors;
            }
        }
        Ok(())
    }
}

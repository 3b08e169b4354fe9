//! What the picture of a crystal adds to its block of cells: the atoms of each face on the opposite one, the ligands
//! that lie outside, and the halves of the bonds that lead there.
//!
//! Cells that are far from the block's edges are all alike, so the search is made in a small block whose middle cell
//! along each axis stands for a row of them.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3, I8Vec3, IVec3, UVec3};

use crate::analysis::fit::centroid;
use crate::analysis::{BondImages, ImageBond, Molecules};
use crate::model::{AssemblyPart, AtomSet, Bond, Cell, Structure};
use crate::parameter::choices;
use crate::progress::memory::{self, TryCollect, TryGrow};
use crate::progress::{Progress, Stopped};

/// An atom, or a molecule's centroid, is on a face if it is so near to it, in angstroms.
const FACE_TOLERANCE: f64 = 0.1;
/// A block that more cells touch is drawn with no repeats, which would be smaller than a pixel.
const MAX_TOUCHING_CELLS: f64 = 200_000.0;
/// The bonds of a metal that has more, such as a perovskite's A cation, get no stubs: they would hide its ball.
const MAX_STUBS: u8 = 8;

choices! {
    /// How the picture of a crystal ends at the faces of its cell.
    Boundary "boundary" {
        Off "off" "Only the atoms of the file, as in a simulation's box",
        Atoms "atoms" "Atoms and molecules on a face are repeated on the opposite one",
        Stubs "stubs" "Those, and a stub for each bond that leaves the cell",
        Bonds "bonds" "Those, and the atom at the end of each bond that leaves the cell",
    }
}

impl Boundary {
    /// That of a file that does not say.
    pub fn off() -> Self {
        Self::Off
    }
}

/// Some things that are drawn in each of some cells.
#[derive(Debug)]
pub struct Repeated<T> {
    /// Sorted.
    pub items: Vec<T>,
    /// Counted from the block's first cell.
    pub cells: Vec<IVec3>,
}

/// The half of a bond at its first atom.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct HalfBond {
    /// Its index in [`Repeats::bonds`].
    pub bond: u32,
    /// Whether the second atom is not drawn.
    pub is_stub: bool,
}

/// All that is drawn beside the block's own atoms and the bonds between those.
#[derive(Debug, Default)]
pub struct Repeats {
    /// Atoms in cells outside the block. Each cell is named once.
    pub atoms: Vec<Repeated<u32>>,
    /// The halves of bonds that do not lie within one cell, or within the block.
    pub half_bonds: Vec<Repeated<HalfBond>>,
    /// The bonds that those are halves of.
    pub bonds: Vec<ImageBond>,
}

impl Repeats {
    /// Its atoms as parts of a file whose first cell an operator places.
    pub fn parts(&self, cell: Cell, first: DAffine3) -> Result<Vec<AssemblyPart>, Stopped> {
        let part = |Repeated { items, cells }: &Repeated<u32>| {
            let runs = items.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len() as u32);
            let operators = cells.iter().map(|&cells| first * cell.translation(cells));
            Ok(AssemblyPart { atoms: runs.try_collect_vec()?, operators: operators.try_collect_vec()? })
        };
        self.atoms.iter().map(part).collect()
    }
}

/// A search for the repeats of some atoms.
pub struct RepeatSearch<'a> {
    /// The frame.
    pub structure: &'a Structure,
    /// Its bonds.
    pub bonds: &'a [Bond],
    /// Its molecules, which are repeated whole.
    pub molecules: &'a Molecules,
    /// The number of cells along each edge of the block.
    pub size: [u32; 3],
    /// What is wanted.
    pub boundary: Boundary,
    /// The atoms that are drawn.
    pub drawn: &'a AtomSet,
    /// The centres of polyhedra, whose ligands are all drawn whatever the boundary.
    pub centres: &'a AtomSet,
}

/// The small block, and where each atom is drawn around it.
struct Block {
    size: IVec3,
    /// The cell that stands for a row of them along each axis.
    middle: IVec3,
    /// How many more cells the real block has.
    surplus: IVec3,
    /// For each atom and axis: 1 if it is repeated after the last cell, −1 if before the first, and else 0.
    sides: Vec<I8Vec3>,
    /// The further cells in which atoms are drawn at the ends of bonds.
    ligands: BTreeMap<u32, Vec<IVec3>>,
}

impl Block {
    fn holds(&self, cell: IVec3) -> bool {
        cell.cmpge(IVec3::ZERO).all() && cell.cmplt(self.size).all()
    }

    /// The first and the last cell in which an atom lies within the block's faces.
    fn span(&self, atom: u32) -> [IVec3; 2] {
        let side = self.sides[atom as usize].as_ivec3();
        [side.min(IVec3::ZERO), self.size - 1 + side.max(IVec3::ZERO)]
    }

    fn is_within_faces(&self, atom: u32, cell: IVec3) -> bool {
        let [first, last] = self.span(atom);
        cell.cmpge(first).all() && cell.cmple(last).all()
    }

    fn ligand_cells(&self, atom: u32) -> &[IVec3] {
        self.ligands.get(&atom).map_or(&[], Vec::as_slice)
    }

    fn is_drawn(&self, atom: u32, cell: IVec3) -> bool {
        self.is_within_faces(atom, cell) || self.ligand_cells(atom).contains(&cell)
    }

    fn cells_of(&self, atom: u32) -> impl Iterator<Item = IVec3> {
        cells_between(self.span(atom)).chain(self.ligand_cells(atom).iter().copied())
    }

    /// Gathers the cells that have the same items, and takes them to the real block.
    fn spread<T: Ord>(&self, by_cell: BTreeMap<[i32; 3], Vec<T>>) -> Result<Vec<Repeated<T>>, Stopped> {
        let mut by_items: BTreeMap<Vec<T>, Vec<IVec3>> = BTreeMap::new();
        for (cell, items) in by_cell {
            let cell = IVec3::from(cell);
            let ends = [cell.cmpgt(self.middle), cell.cmpge(self.middle)];
            let ends = ends.map(|is_past| cell + IVec3::select(is_past, self.surplus, IVec3::ZERO));
            by_items.entry(items).or_default().try_extend(cells_between(ends))?;
        }
        Ok(by_items.into_iter().map(|(items, cells)| Repeated { items, cells }).collect())
    }
}

fn cells_between([first, last]: [IVec3; 2]) -> impl Iterator<Item = IVec3> + use<> {
    let row = move |y, z| (first.x..=last.x).map(move |x| IVec3::new(x, y, z));
    (first.z..=last.z).flat_map(move |z| (first.y..=last.y).flat_map(move |y| row(y, z)))
}

impl RepeatSearch<'_> {
    /// Finds them.
    pub fn repeats(&self, progress: &Progress) -> Result<Repeats, Stopped> {
        let size = UVec3::from(self.size);
        let touching = (size.as_dvec3() + 2.0).element_product() - size.as_dvec3().element_product();
        let is_wanted = self.boundary != Boundary::Off && touching <= MAX_TOUCHING_CELLS;
        let Some(cell) = self.structure.cell.filter(|_| is_wanted) else { return Ok(Repeats::default()) };
        let images = BondImages::new(self.structure);
        let crossing = images.of_all(self.bonds).filter(|image| image.cells != IVec3::ZERO).try_collect_vec()?;
        // A half bond depends on the atom at its end, and that on its own bonds.
        let middle = crossing
            .iter()
            .fold(IVec3::ZERO, |reach, image| reach.max(image.cells.abs()))
            .saturating_mul(IVec3::splat(2));
        let small = (middle.as_uvec3() * 2 + 1).min(size).as_ivec3();
        let surplus = size.as_ivec3() - small;
        let mut block = Block { size: small, middle, surplus, sides: self.sides(cell)?, ligands: BTreeMap::new() };

        let mut outer = AtomSet::from_fn(block.sides.len(), |atom| block.sides[atom] != I8Vec3::ZERO);
        for image in self.outer_bonds(&crossing, &outer)?.into_iter().filter(|image| self.is_completed(image.bond)) {
            progress.check()?;
            let [from, to] = image.bond.atoms;
            for cell in cells_between(block.span(from)).map(|cell| cell + image.cells) {
                if !block.is_drawn(to, cell) {
                    block.ligands.entry(to).or_default().try_push(cell)?;
                }
            }
        }
        block.ligands.keys().for_each(|&atom| outer.insert(atom));

        let mut atoms: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for atom in (outer.clone() & self.drawn).runs().flatten() {
            let mut outside = block.cells_of(atom).filter(|&cell| !block.holds(cell));
            outside.try_for_each(|cell| atoms.entry(cell.to_array()).or_default().try_push(atom))?;
        }
        let mut bonds = self.outer_bonds(&crossing, &outer)?;
        bonds.retain(|image| self.drawn.contains(image.bond.atoms[0] as usize));
        let half_bonds = self.half_bonds(&block, &bonds, progress)?;
        Ok(Repeats { atoms: block.spread(atoms)?, half_bonds, bonds })
    }

    fn sides(&self, cell: Cell) -> Result<Vec<I8Vec3>, Stopped> {
        let to_fractions = cell.to_fractions();
        let tolerance = FACE_TOLERANCE / cell.widths();
        let mut sides = memory::filled(I8Vec3::ZERO, self.structure.len())?;
        for molecule in 0..self.molecules.count() as u32 {
            let positions = self.molecules.atoms_of(molecule).map(|atom| self.structure.positions[atom]);
            let fractions = to_fractions.transform_point3(centroid(positions));
            let is_on = |face: f64| DVec3::from((fractions - face).abs().cmplt(tolerance) & cell.periodic);
            let side = (is_on(0.0) - is_on(1.0)).as_i8vec3();
            self.molecules.atoms_of(molecule).for_each(|atom| sides[atom] = side);
        }
        Ok(sides)
    }

    /// The bonds that cross a face or have one of some atoms, from either end, where they lead to a drawn atom.
    fn outer_bonds(&self, crossing: &[ImageBond], outer: &AtomSet) -> Result<Vec<ImageBond>, Stopped> {
        let images = BondImages::new(self.structure);
        let pairs = self.bonds.chunk_by(|a, b| a.atoms == b.atoms);
        let pairs = pairs.filter(|pair| pair[0].atoms.iter().any(|&atom| outer.contains(atom as usize)));
        let within = pairs.flat_map(|pair| images.of_pair(pair)).filter(|image| image.cells == IVec3::ZERO);
        let both_ways = crossing.iter().copied().chain(within).flat_map(|image| [image, image.reversed()]);
        both_ways.filter(|image| self.drawn.contains(image.bond.atoms[1] as usize)).try_collect_vec()
    }

    /// Whether the second atom of a bond is drawn wherever the first is. An anion does not bring in further cations.
    fn is_completed(&self, Bond { atoms, .. }: Bond) -> bool {
        let [from, to] = atoms.map(|atom| self.structure.elements[atom as usize]);
        let is_any_wanted = self.boundary == Boundary::Bonds && self.drawn.contains(atoms[0] as usize);
        is_any_wanted && (from.is_metal() || !to.is_metal())
            || self.centres.contains(atoms[0] as usize)
                && (from.anion_rank() < to.anion_rank() || !self.centres.contains(atoms[1] as usize))
    }

    fn half_bonds(
        &self,
        block: &Block,
        bonds: &[ImageBond],
        progress: &Progress,
    ) -> Result<Vec<Repeated<HalfBond>>, Stopped> {
        let mut bond_counts = memory::filled(0u8, self.structure.len())?;
        for atom in self.bonds.iter().flat_map(|bond| bond.atoms) {
            bond_counts[atom as usize] = bond_counts[atom as usize].saturating_add(1);
        }
        let has_stubs =
            |atom: u32| bond_counts[atom as usize] <= MAX_STUBS || !self.structure.elements[atom as usize].is_metal();
        let mut halves: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (image, bond) in bonds.iter().zip(0..) {
            progress.check()?;
            let [from, to] = image.bond.atoms;
            let may_be_stub = self.boundary == Boundary::Stubs && has_stubs(from) && has_stubs(to);
            for cell in block.cells_of(from) {
                let other_cell = cell + image.cells;
                let is_stub = !block.is_drawn(to, other_cell);
                let is_wanted = match is_stub {
                    true => may_be_stub && block.is_within_faces(from, cell),
                    false => other_cell != cell && !(block.holds(cell) && block.holds(other_cell)),
                };
                if is_wanted {
                    halves.entry(cell.to_array()).or_default().try_push(HalfBond { bond, is_stub })?;
                }
            }
        }
        block.spread(halves)
    }
}

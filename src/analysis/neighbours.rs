//! The atoms near some places, and those that bonds join.

use glam::Vec3;

use super::IndexedPoint;
use super::periodic::images::{Lattice, wrapped};
use super::search::kd_tree::KdTree;
use crate::model::{AtomSet, Bond, BondKind, Cell, Structure};
use crate::progress::Stopped;
use crate::progress::memory::{Buckets, TryCollect};

/// The space within a distance of some places, or in a periodic cell, of any of their images.
pub struct Neighbourhood {
    tree: KdTree,
    radius: f32,
    cell: Option<Cell>,
}

impl Neighbourhood {
    /// Puts the places into a k-d tree, which serves any number of structures that have this cell.
    pub fn new(places: &[Vec3], radius: f32, cell: Option<Cell>) -> Result<Self, Stopped> {
        let lattice = cell.as_ref().and_then(Lattice::of);
        let point = |&place: &Vec3| IndexedPoint { position: wrapped(lattice.as_ref(), place), index: 0 };
        let mut points = places.iter().map(point).try_collect_vec()?;
        if let Some(lattice) = &lattice {
            lattice.add_images(&mut points, radius)?;
        }
        Ok(Self { tree: KdTree::new(points)?, radius, cell })
    }

    /// The cell that it was made for.
    pub fn cell(&self) -> Option<Cell> {
        self.cell
    }

    /// The distance that it was made for.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// Those candidates that lie in it.
    pub fn select(&self, positions: &[Vec3], candidates: AtomSet) -> AtomSet {
        let lattice = self.cell.as_ref().and_then(Lattice::of);
        let radius_squared = self.radius * self.radius;
        // Atoms that follow each other lie close together, so the place that was near the last is often near the next.
        candidates.filter(|last_near: &mut Option<Vec3>, atom| {
            let position = wrapped(lattice.as_ref(), positions[atom]);
            let search = || self.tree.any_within(position, radius_squared).map(|found| found.point.position);
            *last_near = last_near.filter(|place| place.distance_squared(position) <= radius_squared).or_else(search);
            last_near.is_some()
        })
    }
}

/// The bonds that hold a molecule together: all but a metal's, unless the file states every bond.
pub fn covalent<'a>(
    structure: &Structure,
    bonds: &'a [Bond],
) -> impl DoubleEndedIterator<Item = &'a Bond> + Clone + use<'a> {
    let are_stated = structure.bonds_complete;
    bonds.iter().filter(move |bond| are_stated || bond.kind != BondKind::Coordination)
}

/// The atoms of a set, and those that are up to so many bonds away from it.
pub fn within_bonds<'a>(
    set: &AtomSet,
    bonds: impl DoubleEndedIterator<Item = &'a Bond> + Clone,
    steps: u32,
) -> Result<AtomSet, Stopped> {
    let adjacency = Adjacency::new(set.universe(), bonds.map(|bond| bond.atoms))?;
    let mut is_visited: Vec<bool> = (0..set.universe()).map(|atom| set.contains(atom)).try_collect_vec()?;
    let mut frontier: Vec<u32> = set.runs().flatten().try_collect_vec()?;
    for _ in 0..steps {
        let partners = frontier.iter().flat_map(|&atom| adjacency.of(atom)).copied();
        frontier =
            partners.filter(|&atom| !std::mem::replace(&mut is_visited[atom as usize], true)).try_collect_vec()?;
        if frontier.is_empty() {
            break;
        }
    }
    Ok(AtomSet::from_fn(is_visited.len(), |atom| is_visited[atom]))
}

/// The covalent molecule of each atom. They are counted from 0, in the order of their first atoms.
pub fn fragments(structure: &Structure, bonds: &[Bond]) -> Result<Vec<u32>, Stopped> {
    // A disjoint-set forest, in which no atom comes before its parent.
    let mut parents = (0..structure.len() as u32).try_collect_vec()?;
    for bond in covalent(structure, bonds) {
        let [a, b] = bond.atoms.map(|mut atom| {
            while parents[atom as usize] != atom {
                parents[atom as usize] = parents[parents[atom as usize] as usize];
                atom = parents[atom as usize];
            }
            atom
        });
        parents[a.max(b) as usize] = a.min(b);
    }
    // Each parent is replaced by the number of its molecule.
    let mut molecules = 0;
    for atom in 0..parents.len() {
        let parent = parents[atom] as usize;
        parents[atom] = if parent == atom { molecules } else { parents[parent] };
        molecules += u32::from(parent == atom);
    }
    Ok(parents)
}

/// The atoms that each atom is linked to.
pub(crate) struct Adjacency {
    partners: Buckets<u32>,
}

impl Adjacency {
    pub fn new(atoms: usize, links: impl DoubleEndedIterator<Item = [u32; 2]> + Clone) -> Result<Self, Stopped> {
        Ok(Self { partners: Buckets::sort(atoms, links.flat_map(|[a, b]| [(a as usize, b), (b as usize, a)]))? })
    }

    #[inline]
    pub fn of(&self, atom: u32) -> &[u32] {
        self.partners.get(atom as usize)
    }
}

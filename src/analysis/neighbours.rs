//! The atoms near some places, and those that bonds join.

use glam::Vec3;

use super::IndexedPoint;
use super::kd_tree::KdTree;
use super::periodic::Lattice;
use crate::model::{AtomSet, Bond, BondKind, Cell, Structure};

/// Those candidates that are at most `radius` from any of some places, or with a cell, from any of their images.
pub fn within(positions: &[Vec3], candidates: AtomSet, places: &[Vec3], radius: f32, cell: Option<&Cell>) -> AtomSet {
    if candidates.is_empty() {
        return candidates;
    }
    let lattice = cell.and_then(Lattice::of);
    let wrap = |position| lattice.as_ref().map_or(position, |lattice| lattice.wrap(position));
    let mut points: Vec<IndexedPoint> =
        places.iter().map(|&place| IndexedPoint { position: wrap(place), index: 0 }).collect();
    if let Some(lattice) = &lattice {
        for &place in places {
            lattice.images(wrap(place), radius.min(lattice.half_diagonal()), |position| {
                points.push(IndexedPoint { position, index: 0 })
            });
        }
    }
    let tree = KdTree::new(points);
    let radius_squared = radius * radius;
    // Atoms that follow each other lie close together, so the place that was near the last is often near the next.
    candidates.filter(|last_near: &mut Option<Vec3>, atom| {
        let position = wrap(positions[atom]);
        let search = || tree.any_within(position, radius_squared).map(|found| found.point.position);
        *last_near = last_near.filter(|place| place.distance_squared(position) <= radius_squared).or_else(search);
        last_near.is_some()
    })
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
) -> AtomSet {
    let adjacency = Adjacency::new(set.universe(), bonds.map(|bond| bond.atoms));
    let mut is_visited: Vec<bool> = (0..set.universe()).map(|atom| set.contains(atom)).collect();
    let mut frontier: Vec<u32> = set.runs().flatten().collect();
    for _ in 0..steps {
        let partners = frontier.iter().flat_map(|&atom| adjacency.of(atom)).copied();
        frontier = partners.filter(|&atom| !std::mem::replace(&mut is_visited[atom as usize], true)).collect();
        if frontier.is_empty() {
            break;
        }
    }
    AtomSet::from_fn(is_visited.len(), |atom| is_visited[atom])
}

/// The atoms that each atom is linked to.
pub(super) struct Adjacency {
    starts: Vec<u32>,
    partners: Vec<u32>,
}

impl Adjacency {
    pub fn new(atoms: usize, links: impl DoubleEndedIterator<Item = [u32; 2]> + Clone) -> Self {
        let mut starts = vec![0; atoms + 1];
        links.clone().flatten().for_each(|atom| starts[atom as usize] += 1);
        (1..=atoms).for_each(|atom| starts[atom] += starts[atom - 1]);
        let mut partners = vec![0; starts[atoms] as usize];
        for (atom, partner) in links.rev().flat_map(|[a, b]| [(a, b), (b, a)]) {
            starts[atom as usize] -= 1;
            partners[starts[atom as usize] as usize] = partner;
        }
        Self { starts, partners }
    }

    pub fn of(&self, atom: u32) -> &[u32] {
        &self.partners[self.starts[atom as usize] as usize..self.starts[atom as usize + 1] as usize]
    }
}

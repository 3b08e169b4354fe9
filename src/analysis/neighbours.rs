//! The atoms near some places, and those that bonds join.

use glam::Vec3;

use super::Point;
use super::nearest::PointTree;
use super::periodic::Lattice;
use crate::model::{AtomSet, Bond, BondKind, Cell, Structure};

/// Those candidates that are at most `radius` from any of some places, or with a cell, from any of their images.
pub fn within(positions: &[Vec3], candidates: AtomSet, places: &[Vec3], radius: f32, cell: Option<&Cell>) -> AtomSet {
    if candidates.is_empty() {
        return candidates;
    }
    let lattice = cell.and_then(Lattice::of);
    let wrap = |position| lattice.as_ref().map_or(position, |lattice| lattice.wrap(position));
    let mut points: Vec<Point> = places.iter().map(|&place| Point { position: wrap(place), index: 0 }).collect();
    if let Some(lattice) = &lattice {
        for &place in places {
            lattice.images(wrap(place), radius.min(lattice.half_diagonal()), |position| {
                points.push(Point { position, index: 0 })
            });
        }
    }
    let (tree, square) = (PointTree::new(points), radius * radius);
    // Atoms that follow each other lie close together, so the place that served the last often serves the next.
    candidates.filter(|served: &mut Option<Vec3>, atom| {
        let position = wrap(positions[atom]);
        let search = || tree.nearest(position, square, true).map(|(_, point)| point.position);
        *served = served.filter(|place| place.distance_squared(position) <= square).or_else(search);
        served.is_some()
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
    let mut is_met: Vec<bool> = (0..set.universe()).map(|atom| set.contains(atom)).collect();
    let mut front: Vec<u32> = set.runs().flatten().collect();
    for _ in 0..steps {
        let partners = front.iter().flat_map(|&atom| adjacency.of(atom)).copied();
        front = partners.filter(|&atom| !std::mem::replace(&mut is_met[atom as usize], true)).collect();
        if front.is_empty() {
            break;
        }
    }
    AtomSet::from_fn(is_met.len(), |atom| is_met[atom])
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

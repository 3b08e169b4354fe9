//! The sites of a crystal that several elements share, or that are not always occupied.

use crate::analysis::bonding::partners::MAX_ROW;
use crate::analysis::{CellList, IndexedPoint};
use crate::model::{AtomSet, Element, Structure, Values};
use crate::progress::Stopped;
use crate::progress::memory::{TryCollect, TryGrow};

/// An occupancy of at least this is full.
const FULL_OCCUPANCY: f32 = 0.98;
/// Atoms that are closer than this, in angstroms, are on one site.
pub(crate) const SAME_SITE: f32 = 0.1;
/// The side of the cell list's cells, in angstroms.
const CELL_SIZE: f32 = 2.0;

/// An atom on a site.
#[derive(Debug, Clone, Copy)]
pub struct Occupant {
    /// Which it is.
    pub atom: u32,
    /// Its occupancy, or its share of them all where they sum to more than 1.
    pub share: f32,
}

/// A site that no one element fills.
#[derive(Debug, Clone)]
pub struct SharedSite {
    /// At least one, and the largest share first.
    pub occupants: Vec<Occupant>,
    /// The share that is empty.
    pub vacancy: f32,
}

/// Those sites of some atoms. A lone hydrogen or alternate location is disorder within a molecule, and is none.
pub fn shared_sites(structure: &Structure, atoms: &AtomSet) -> Result<Vec<SharedSite>, Stopped> {
    let Some(Values::Real(occupancies)) = structure.column("occupancy").map(|column| &column.values) else {
        return Ok(Vec::new());
    };
    let partial = atoms.iter().filter(|&atom| occupancies[atom] > 0.0 && occupancies[atom] < 1.0);
    let points = partial.map(|atom| IndexedPoint { position: structure.positions[atom], index: atom as u32 });
    let points = points.try_collect_vec()?;
    let cell_list = CellList::new(&points, CELL_SIZE)?;
    let mut taken = AtomSet::none(structure.len());
    let mut sites = Vec::new();
    for point in points {
        let mut occupants = Vec::new();
        cell_list.candidates(point.position, SAME_SITE, |row| {
            for &IndexedPoint { position, index: atom } in row.iter().take(MAX_ROW) {
                if position.distance(point.position) < SAME_SITE && !taken.contains(atom as usize) {
                    taken.insert(atom);
                    occupants.push(Occupant { atom, share: occupancies[atom as usize] });
                }
            }
        });
        let total: f32 = occupants.iter().map(|occupant| occupant.share).sum();
        let is_full = total >= FULL_OCCUPANCY;
        let is_shown = match occupants[..] {
            [] => false,
            [Occupant { atom, .. }] => {
                !is_full && structure.altloc(atom as usize) == 0 && structure.elements[atom as usize] != Element::H
            }
            _ => true,
        };
        if is_shown {
            occupants.iter_mut().for_each(|occupant| occupant.share /= if is_full { total } else { 1.0 });
            occupants.sort_by(|a, b| b.share.total_cmp(&a.share).then(a.atom.cmp(&b.atom)));
            sites.try_push(SharedSite { occupants, vacancy: if is_full { 0.0 } else { 1.0 - total } })?;
        }
    }
    Ok(sites)
}

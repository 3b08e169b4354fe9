//! The ligands of some atoms, which are the corners of their coordination polyhedra.

use glam::Vec3;

use super::shared_sites::SAME_SITE;
use crate::analysis::BondImages;
use crate::model::{AtomSet, Bond, Element, Structure};
use crate::progress::Stopped;
use crate::progress::memory::{Buckets, TryGrow};

/// A partner is behind another if the angle at that other, between it and the centre, has a cosine under this: 85°.
const SHIELDING_COSINE: f32 = 0.087;
/// The most ligands of one centre.
const MAX_LIGANDS: usize = 32;

/// An atom that is bonded to a centre.
#[derive(Debug, Clone, Copy)]
pub struct Ligand {
    /// Which it is.
    pub atom: u32,
    /// From the centre to its image.
    pub step: Vec3,
}

/// The partners of some atoms, across the faces of the cell too.
pub struct Coordination<'a> {
    structure: &'a Structure,
    candidates: &'a AtomSet,
    partners: Buckets<Ligand>,
}

impl<'a> Coordination<'a> {
    /// Gathers the bonds of the atoms that may be centres.
    pub fn new(structure: &'a Structure, bonds: &[Bond], candidates: &'a AtomSet) -> Result<Self, Stopped> {
        let images = BondImages::new(structure);
        let is_candidate = |atom: u32| candidates.contains(atom as usize);
        let pairs =
            bonds.chunk_by(|a, b| a.atoms == b.atoms).filter(|pair| pair[0].atoms.into_iter().any(is_candidate));
        let mut partners = Vec::new();
        for image in pairs.flat_map(|pair| images.of_pair(pair)) {
            for image in [image, image.reversed()] {
                let [centre, atom] = image.bond.atoms;
                if is_candidate(centre) {
                    partners.try_push((centre as usize, Ligand { atom, step: image.step }))?;
                }
            }
        }
        Ok(Self { structure, candidates, partners: Buckets::sort(structure.len(), partners.iter().copied())? })
    }

    /// How many bonds a candidate has. It has no more ligands than that.
    pub fn bond_count(&self, centre: u32) -> usize {
        self.partners.get(centre as usize).len()
    }

    /// Lists the ligands of a centre: its partners, but for those behind another, as a sulfate's S is behind its O.
    ///
    /// A candidate that is itself a ligand of another has none, so that of a whole crystal only the cations are centres.
    pub fn ligands(&self, centre: u32, ligands: &mut Vec<Ligand>) {
        let partners = self.partners.get(centre as usize);
        let partners = &partners[..partners.len().min(MAX_LIGANDS)];
        let is_kept = |&(place, partner): &(usize, &Ligand)| {
            partners.iter().enumerate().all(|(other_place, other)| {
                let onward = partner.step - other.step;
                match onward.length() {
                    gap if gap < SAME_SITE => place <= other_place,
                    gap => -other.step.dot(onward) >= SHIELDING_COSINE * gap * other.step.length(),
                }
            })
        };
        ligands.clear();
        ligands.extend(partners.iter().enumerate().filter(is_kept).map(|(_, &partner)| partner));
        let own = self.structure.elements[centre as usize];
        let is_its_centre = |ligand: &Ligand| {
            let other = self.structure.elements[ligand.atom as usize];
            let is_donor = !own.is_metal() && other != Element::H && other.anion_rank() <= own.anion_rank();
            is_donor && self.candidates.contains(ligand.atom as usize)
        };
        if ligands.iter().any(is_its_centre) {
            ligands.clear();
        }
    }
}

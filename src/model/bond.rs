//! Bonds between atoms, and between the atom names of a kind of residue.

use rayon::prelude::*;

/// What joins two atoms.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BondKind {
    /// A single bond, or a covalent bond of unknown order.
    Single,
    /// A double bond.
    Double,
    /// A triple bond.
    Triple,
    /// An aromatic, graphitic or otherwise delocalised bond.
    Aromatic,
    /// A metal and one of its ligands.
    Coordination,
}

impl BondKind {
    /// That of an order from 1 to 3, or of 4, which stands for aromatic.
    pub fn of_order(order: u8) -> Option<Self> {
        [Self::Single, Self::Double, Self::Triple, Self::Aromatic].get(usize::from(order).checked_sub(1)?).copied()
    }
}

/// A bond between two atoms of a structure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bond {
    /// The two atoms.
    pub atoms: [u32; 2],
    /// Its order or kind.
    pub kind: BondKind,
}

impl Bond {
    /// A bond with the lower atom first.
    pub fn new(a: u32, b: u32, kind: BondKind) -> Self {
        Self { atoms: [a.min(b), a.max(b)], kind }
    }

    /// The bonds sorted by their atoms, each pair once with its highest order, and no atom bonded to itself.
    pub fn distinct(mut bonds: Vec<Self>) -> Vec<Self> {
        bonds.retain(|bond| bond.atoms[0] != bond.atoms[1]);
        bonds.par_sort_unstable_by_key(|bond| u64::from(bond.atoms[0]) << 32 | u64::from(bond.atoms[1]));
        bonds.dedup_by(|next, bond| (bond.atoms == next.atoms).then(|| bond.kind = bond.kind.max(next.kind)).is_some());
        bonds
    }
}

/// A bond that every residue of one name has, as a chemical component states it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TemplateBond {
    /// The residue's name.
    pub residue: String,
    /// The names of the two atoms.
    pub atoms: [String; 2],
    /// Its order.
    pub kind: BondKind,
}

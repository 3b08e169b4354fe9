//! A cartoon's levels of detail: the more residues it has, the fewer triangles each one gets.

use super::Motif;

/// How finely a cartoon is divided.
#[derive(Clone, Copy)]
pub struct Tessellation {
    /// It serves up to so many residues.
    max_residues: f32,
    /// The segments along one residue of each motif. They are even.
    coil: usize,
    helix: usize,
    strand: usize,
    nucleic: usize,
    /// The facets around half of a cross-section.
    pub facets: u32,
}

const LEVELS: [Tessellation; 5] = [
    Tessellation { max_residues: 1_500.0, coil: 10, helix: 12, strand: 6, nucleic: 8, facets: 7 },
    Tessellation { max_residues: 4_000.0, coil: 6, helix: 8, strand: 4, nucleic: 6, facets: 5 },
    Tessellation { max_residues: 12_000.0, coil: 4, helix: 6, strand: 2, nucleic: 4, facets: 3 },
    Tessellation { max_residues: 50_000.0, coil: 4, helix: 4, strand: 2, nucleic: 2, facets: 2 },
    Tessellation { max_residues: f32::INFINITY, coil: 2, helix: 2, strand: 2, nucleic: 2, facets: 2 },
];

impl Tessellation {
    /// The finest that serves so many residues.
    pub fn for_residues(residues: f32) -> Self {
        LEVELS[LEVELS.partition_point(|level| level.max_residues < residues)]
    }

    /// The segments along one residue.
    pub fn segments(&self, motif: Motif) -> usize {
        match motif {
            Motif::Loop => self.coil,
            Motif::Helix => self.helix,
            Motif::Strand => self.strand,
            Motif::Nucleic => self.nucleic,
        }
    }
}

//! The secondary structure of a protein.

/// What a residue is part of, as DSSP tells them apart.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Secondary {
    /// None of the others. So are all residues that are not amino acids.
    #[default]
    Loop,
    /// An α helix, or a helix whose kind is not known.
    Helix,
    /// A strand of a β sheet.
    Strand,
    /// A 3₁₀ helix.
    Helix310,
    /// A π helix.
    HelixPi,
    /// A lone β bridge.
    Bridge,
    /// A hydrogen-bonded turn.
    Turn,
}

impl Secondary {
    /// Whether it counts as a helix, a strand or a loop.
    pub fn three_state(self) -> Self {
        match self {
            Self::Helix | Self::Helix310 | Self::HelixPi => Self::Helix,
            Self::Strand => Self::Strand,
            Self::Loop | Self::Bridge | Self::Turn => Self::Loop,
        }
    }
}

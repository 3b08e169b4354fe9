//! The cross-sections that a cartoon's parameters give.

use super::Motif;
use super::sweep::CrossSection;
use crate::shapes::CartoonParameters;

/// How far the normals of a ribbon's faces lean outwards.
const HELIX_CAMBER: f32 = 0.22;
const NUCLEIC_CAMBER: f32 = 0.2;
/// The width of an arrow's head over that of its strand.
const ARROW_WIDENING: f32 = 26.0 / 15.0;
/// The width of the flat faces of a nucleic-acid backbone over its thickness.
const NUCLEIC_FLATNESS: f32 = 13.0 / 9.0;
/// The radius of a thick tube over half the thickness of that backbone.
const TUBE_WIDENING: f32 = 16.0 / 9.0;

/// A ribbon is never narrower than it is thick.
fn ribbon(half_width: f32, half_thickness: f32, camber: f32) -> CrossSection {
    CrossSection { half_flat: (half_width - half_thickness).max(0.0), radius: half_thickness, camber }
}

impl CartoonParameters {
    /// The cross-section of a nucleic acid without bases, and of a residue that is bonded to no other.
    pub(super) fn thick_tube(&self) -> CrossSection {
        CrossSection::round(self.cartoon_tube_radius * TUBE_WIDENING)
    }

    /// The cross-section at some fraction of the way through a residue.
    pub(super) fn section(&self, motifs: &[Motif], index: usize, fraction: f32) -> CrossSection {
        let continues = |other: usize| motifs.get(other) == Some(&motifs[index]);
        let smoothstep = fraction * fraction * (3.0 - 2.0 * fraction);
        let coil = CrossSection::round(self.cartoon_loop_radius);
        let helix = ribbon(self.cartoon_oval_length, self.cartoon_oval_width, HELIX_CAMBER);
        let strand = |widening: f32| ribbon(self.cartoon_rect_length * widening, self.cartoon_rect_width, 0.0);
        match motifs[index] {
            Motif::Loop => coil,
            Motif::Nucleic => CrossSection {
                half_flat: self.cartoon_tube_radius * NUCLEIC_FLATNESS,
                radius: self.cartoon_tube_radius,
                camber: NUCLEIC_CAMBER,
            },
            Motif::Helix if !continues(index.wrapping_sub(1)) => coil.mix(helix, smoothstep),
            Motif::Helix if !continues(index + 1) => helix.mix(coil, smoothstep),
            Motif::Helix => helix,
            Motif::Strand if !continues(index + 1) => strand(ARROW_WIDENING).mix(coil, fraction),
            Motif::Strand => strand(1.0),
        }
    }
}

//! The cross-sections that a cartoon's parameters give.

use super::Form;
use super::sweep::Section;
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
fn ribbon(half_width: f32, half_thickness: f32, camber: f32) -> Section {
    Section { flat: (half_width - half_thickness).max(0.0), radius: half_thickness, camber }
}

impl CartoonParameters {
    /// The cross-section of a nucleic acid without bases, and of a residue that is bonded to no other.
    pub(super) fn thick_tube(&self) -> Section {
        Section::round(self.cartoon_tube_radius * TUBE_WIDENING)
    }

    /// The cross-section at some share of the way through a residue.
    pub(super) fn section(&self, forms: &[Form], index: usize, share: f32) -> Section {
        let continues = |other: usize| forms.get(other) == Some(&forms[index]);
        let eased = share * share * (3.0 - 2.0 * share);
        let coil = Section::round(self.cartoon_loop_radius);
        let helix = ribbon(self.cartoon_oval_length, self.cartoon_oval_width, HELIX_CAMBER);
        let strand = |widening: f32| ribbon(self.cartoon_rect_length * widening, self.cartoon_rect_width, 0.0);
        match forms[index] {
            Form::Loop => coil,
            Form::Nucleic => Section {
                flat: self.cartoon_tube_radius * NUCLEIC_FLATNESS,
                radius: self.cartoon_tube_radius,
                camber: NUCLEIC_CAMBER,
            },
            Form::Helix if !continues(index.wrapping_sub(1)) => coil.mix(helix, eased),
            Form::Helix if !continues(index + 1) => helix.mix(coil, eased),
            Form::Helix => helix,
            Form::Strand if !continues(index + 1) => strand(ARROW_WIDENING).mix(coil, share),
            Form::Strand => strand(1.0),
        }
    }
}

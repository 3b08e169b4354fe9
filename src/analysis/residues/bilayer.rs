//! Whether lipids form a flat membrane, and which way it faces.

use glam::DVec3;

use crate::analysis::{Metric, ResidueClass};
use crate::model::Structure;

/// Fewer lipids are ligands, or a protein's belt.
const MIN_LIPIDS: usize = 24;
/// The mean squared cosine between the lipids and a membrane's normal is about 0.8, and a third in a vesicle.
const MIN_ALIGNMENT: f64 = 0.55;

/// The axis along which the lipids of a flat membrane lie, if a structure has one.
///
/// Force fields list a lipid from its head to the end of a tail.
pub fn bilayer_normal(structure: &Structure, classes: &[ResidueClass]) -> Option<DVec3> {
    let metric = Metric::of(structure);
    let lipids = (0..classes.len()).filter(|&residue| classes[residue] == ResidueClass::Lipid);
    let squared_cosines = |residue| {
        let atoms = structure.residue_atoms(residue);
        // By way of its middle, since a box may be less than twice as high as a lipid is long.
        let [head, middle, tail] = [atoms.start, atoms.start.midpoint(atoms.end), atoms.end - 1];
        (metric.step(head, middle) + metric.step(middle, tail)).as_dvec3().normalize_or_zero().powf(2.0)
    };
    let count = Some(lipids.clone().count()).filter(|&count| count >= MIN_LIPIDS)?;
    let alignment = lipids.map(squared_cosines).sum::<DVec3>() / count as f64;
    (alignment.max_element() > MIN_ALIGNMENT).then(|| DVec3::AXES[alignment.max_position()])
}

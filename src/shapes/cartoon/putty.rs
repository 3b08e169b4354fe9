//! How thick putty is at each residue, by PyMOL's default scale.

use crate::analysis::residues::polymers::Monomer;
use crate::model::Structure;

/// The scale is (1 + z / RANGE) to the POWER, where z is the standard score of a B-factor.
const RANGE: f32 = 2.0;
const POWER: f32 = 1.5;
const MIN_SCALE: f32 = 0.6;
const MAX_SCALE: f32 = 4.0;

/// The spread of a file's B-factors over its trace atoms.
pub struct PuttyScale {
    mean: f64,
    /// The standard deviation, which is negative where the values are confidences.
    deviation: f64,
}

impl PuttyScale {
    pub fn new(structure: &Structure, monomers: &[Monomer]) -> Self {
        let column = structure.column("b_factor");
        let values = monomers.iter().filter_map(|monomer| column?.number(monomer.trace as usize));
        let values = values.filter(|value| value.is_finite());
        let count = values.clone().count() as f64;
        let mean = values.clone().sum::<f64>() / count;
        let deviation = (values.map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
        Self { mean, deviation: if structure.is_predicted { -deviation } else { deviation } }
    }

    /// What the radius is multiplied by at an atom. It is 1 where there are no B-factors, or all are the same.
    pub fn at(&self, structure: &Structure, atom: u32) -> f32 {
        let value = structure.column("b_factor").and_then(|column| column.number(atom as usize));
        let score = value.map(|value| ((value - self.mean) / self.deviation) as f32).filter(|score| score.is_finite());
        (1.0 + score.unwrap_or(0.0) / RANGE).max(0.0).powf(POWER).clamp(MIN_SCALE, MAX_SCALE)
    }
}

/// The quadratic B-spline over the scales of a residue and its neighbours, at some fraction of the way through it.
pub fn blend([before, own, after]: [f32; 3], fraction: f32) -> f32 {
    let start = before.midpoint(own);
    let end = own.midpoint(after);
    start * (1.0 - fraction).powi(2) + own * 2.0 * fraction * (1.0 - fraction) + end * fraction.powi(2)
}

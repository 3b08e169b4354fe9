//! Fourier synthesis: ρ(x) = Σ F(h) exp(−2πi h·x) / V over a whole cell, from the reflections of one asymmetric unit.
//!
//! Only the rows that hold reflections are stored and transformed, which is a quarter of them along c and a third along b.
//! Sections that are symmetry images of others are copied.

use std::f32::consts::TAU;

use glam::{DAffine3, DMat3, DVec3, IVec3, USizeVec3, Vec3};
use rayon::prelude::*;
use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;
use rustfft::FftPlanner;

use super::sections::SectionImage;
use crate::formats::reading::{ReadError, Result, fail};
use crate::model::{Cell, Map};
use crate::progress::{Progress, memory};

/// How many voxels make the finest spacing of the data, and the same where that would give over `MAX_FINE_VOXELS`.
const FINE_SAMPLING: f64 = 3.0;
const COARSE_SAMPLING: f64 = 2.2;
const MAX_FINE_VOXELS: f64 = (1 << 27) as f64;
/// The most voxels, which take 4 GB, and the most along an edge.
const MAX_VOXELS: f64 = (1 << 30) as f64;
const MAX_EDGE: f64 = (1 << 14) as f64;
/// No crystal diffracts to a finer spacing, in angstroms, so an index that asks for one is damaged.
const FINEST_RESOLUTION: f64 = 0.2;
/// The translations of all space groups are whole numbers of so many parts of an edge.
const SHIFT_PARTS: i32 = 24;

/// A structure factor.
pub struct Reflection {
    /// Its Miller indices, which are whole.
    pub index: Vec3,
    pub amplitude: f32,
    /// In radians.
    pub phase: f32,
}

/// The coefficients with h ≥ 0, in rows along l.
struct Spectrum {
    /// The greatest size of each index.
    reach: IVec3,
    /// The grid of the map.
    size: USizeVec3,
    /// By h, then by k from its least, then by l modulo the row's length.
    rows: Vec<Complex32>,
}

impl Spectrum {
    /// The number of sections is a multiple of `section_factor`, which is even.
    fn new(reflections: &[Reflection], cell: Cell, section_factor: usize) -> Result<Self> {
        let reciprocal = cell.vectors.inverse().transpose();
        let lengths = reflections.iter().map(|reflection| (reciprocal * reflection.index.as_dvec3()).length_squared());
        let resolution = lengths.fold(0.0, f64::max).sqrt().recip();
        if resolution < FINEST_RESOLUTION {
            fail!("a reflection lies at {resolution:.3} Å, so its indices or the cell are damaged");
        }
        let periods = DVec3::from([0, 1, 2].map(|edge| cell.vectors.col(edge).length())) / resolution;
        let is_large = (periods * FINE_SAMPLING).element_product() > MAX_FINE_VOXELS;
        let reach = periods.ceil();
        let least = (periods * if is_large { COARSE_SAMPLING } else { FINE_SAMPLING }).max(2.0 * reach + 1.0).ceil();
        if !(least.element_product() <= MAX_VOXELS && least.max_element() <= MAX_EDGE) {
            fail!("at {resolution:.2} Å the map would have over {MAX_VOXELS} voxels, or {MAX_EDGE} along an edge");
        }
        let least = least.as_usizevec3();
        let size =
            USizeVec3::new(quick_length(least.x, 2), quick_length(least.y, 2), quick_length(least.z, section_factor));
        let reach = reach.as_ivec3();
        let count = (reach.x + 1) as usize * (2 * reach.y + 1) as usize * size.z;
        Ok(Self { reach, size, rows: memory::filled(Complex32::ZERO, count)? })
    }

    /// Where the row of some h and k begins.
    fn row_start(&self, h: i32, k: i32) -> usize {
        (h * (2 * self.reach.y + 1) + k + self.reach.y) as usize * self.size.z
    }

    /// Sets a coefficient and its Friedel mate. An inverse FFT has the other sign in its exponent, so it gets conjugates.
    fn set(&mut self, index: IVec3, value: Complex32) {
        for (index, value) in [(index, value.conj()), (-index, value)] {
            if index.x >= 0 {
                let place = self.row_start(index.x, index.y) + index.z.rem_euclid(self.size.z as i32) as usize;
                self.rows[place] = value;
            }
        }
    }

    /// Transforms along c, and then each section along b and a.
    fn transform(mut self, operators: &[DAffine3], progress: &Progress) -> Result<Vec<f32>> {
        let Self { reach, size, .. } = self;
        let mut planner = FftPlanner::new();
        let [along_b, along_c] = [size.y, size.z].map(|length| planner.plan_fft_inverse(length));
        let along_a = RealFftPlanner::new().plan_fft_inverse(size.x);
        let plane = self.row_start(1, -reach.y);
        self.rows.par_chunks_mut(plane).try_for_each(|rows| progress.check().map(|()| along_c.process(rows)))?;

        let mut values = memory::zeroed(size.element_product())?;
        let images = SectionImage::all(operators, size);
        let (mut transformed, copied): (Vec<_>, Vec<_>) =
            values.chunks_mut(size.x * size.y).enumerate().partition(|&(z, _)| images[z].is_none());
        transformed.par_iter_mut().try_for_each(|(z, section)| {
            progress.check()?;
            let mut columns = memory::filled(Complex32::ZERO, (reach.x + 1) as usize * size.y)?;
            for (h, column) in (0..).zip(columns.chunks_mut(size.y)) {
                for k in -reach.y..=reach.y {
                    column[k.rem_euclid(size.y as i32) as usize] = self.rows[self.row_start(h, k) + *z];
                }
            }
            along_b.process(&mut columns);
            let mut half = along_a.make_input_vec();
            let mut scratch = along_a.make_scratch_vec();
            for (y, row) in section.chunks_mut(size.x).enumerate() {
                half.fill(Complex32::ZERO);
                half.iter_mut().zip(columns[y..].iter().step_by(size.y)).for_each(|(to, from)| *to = *from);
                // It is zero but for rounding.
                half[0].im = 0.0;
                along_a.process_with_scratch(&mut half, row, &mut scratch).map_err(ReadError::new)?;
            }
            Result::<()>::Ok(())
        })?;
        copied.into_par_iter().for_each(|(z, section)| {
            if let Some(image) = images[z] {
                let (_, source) = &transformed[transformed.partition_point(|&(z, _)| z < image.source)];
                image.copy(source, section, size);
            }
        });
        Ok(values)
    }
}

/// The least multiple of a factor from some length up that has no prime factor above 5.
fn quick_length(least: usize, factor: usize) -> usize {
    let without = |mut length: usize, prime: usize| {
        while length.is_multiple_of(prime) {
            length /= prime;
        }
        length
    };
    let mut lengths = (least.next_multiple_of(factor)..).step_by(factor);
    lengths.find(|&length| [2, 3, 5].into_iter().fold(length, without) == 1).unwrap_or(least)
}

/// The map of some reflections, of which there must be one, in their units per Å³. Operators act on fractions of the cell.
pub fn map(reflections: &[Reflection], cell: Cell, operators: &[DAffine3], progress: &Progress) -> Result<Map> {
    progress.begin("Computing the map")?;
    // Each operator's rotation of indices, and its translation in parts of an edge.
    let on_indices = |operator: &DAffine3| {
        let parts = operator.translation.fract_gl() * f64::from(SHIFT_PARTS);
        (operator.matrix3.transpose().as_mat3(), parts.round().as_ivec3())
    };
    let on_indices: Vec<_> = operators.iter().map(on_indices).collect();
    let keeps_sections = |&factor: &i32| on_indices.iter().all(|(_, shift)| shift.z * factor % SHIFT_PARTS == 0);
    let section_factor = [2, 4, 6, 12].into_iter().find(keeps_sections).unwrap_or(2);
    let mut spectrum = Spectrum::new(reflections, cell, section_factor as usize)?;
    let scale = cell.volume().recip() as f32;
    let phase_shifts =
        Vec::from_iter((0..SHIFT_PARTS).map(|parts| Complex32::cis(-TAU * parts as f32 / SHIFT_PARTS as f32)));
    for &Reflection { index, amplitude, phase } in reflections {
        let value = Complex32::from_polar(amplitude * scale, phase);
        for &(rotation, shift) in &on_indices {
            let mate = rotation * index;
            if !mate.abs().cmple(spectrum.reach.as_vec3()).all() {
                fail!("the symmetry operators do not fit the cell");
            }
            let parts = index.as_ivec3().dot(shift).rem_euclid(SHIFT_PARTS);
            spectrum.set(mate.as_ivec3(), value * phase_shifts[parts as usize]);
        }
        progress.check()?;
    }
    let size = spectrum.size.as_uvec3();
    let to_space = DAffine3::from_mat3(cell.vectors * DMat3::from_diagonal(size.as_dvec3().recip()));
    Ok(Map::new(size, spectrum.transform(operators, progress)?, to_space, Some(size)))
}

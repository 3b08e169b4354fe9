//! Files that hold a simulation's numbers in whatever units it used, as those of LAMMPS do.
//!
//! Their readers leave the numbers as written and say so in [`NativeUnits`]. The first frames of a source's files then
//! decide one [`Conversion`] for all its frames: to angstroms and picoseconds where units of atomic scale are stated, and
//! by a power of ten where the particles are far from the size of atoms.

use std::ops::Range;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::Format;
use super::box_origin::moved_onto_atoms;
use super::reading::{FITTED_RADIUS_PER_DISTANCE, NativeUnits, Result, UnitScale, UnitStyle, neighbour_distance};
use super::validate::validate;
use crate::geometry::box_around;
use crate::model::{Cell, Element, LengthUnit, Structure, Values};

/// Particles whose radius is in this range are drawn as they are. Others are scaled to at least [`SCALED_RADIUS`].
const USUAL_RADII: Range<f64> = 0.1..30.0;
const SCALED_RADIUS: f64 = 0.5;
/// The same for the distance between neighbours, where there are no radii.
const USUAL_DISTANCES: Range<f64> = 0.3..100.0;
const USUAL_ATOMIC_DISTANCES: Range<f64> = 0.6..f64::INFINITY;
const SCALED_DISTANCE: f64 = 0.8;
/// Particles with more room than this each are not small, even if they come in close pairs such as cores and shells.
const ROOMY_SPACING: f64 = 1.0;
/// The same for the box, where it has no particles yet.
const USUAL_BOX_EDGES: Range<f64> = 3.0..1e4;
const SCALED_BOX_EDGE: f64 = 30.0;
/// Beyond this, single precision cannot hold the squares of the file's lengths.
const MAX_EXPONENT: i32 = 15;
/// Particles that are further apart are a gas, and not large.
pub(super) const MAX_FITTED_RADIUS: f32 = 3.0;
/// No step of atoms is so many picoseconds long, nor so few femtoseconds.
const MIN_STEP_IN_FEMTOSECONDS: f64 = 0.05;
const PICOSECONDS_PER_FEMTOSECOND: f64 = 1e-3;
/// The columns that hold lengths.
const LENGTH_COLUMNS: [&str; 5] = ["radius", "diameter", "xu", "yu", "zu"];

/// The best measure of a frame's scale, as written.
#[derive(Clone, Copy)]
enum ParticleSize {
    Radius(f64),
    Distance {
        /// To the nearest neighbour.
        nearest: f64,
        /// The edge of a cube with each particle's share of the room.
        spacing: f64,
    },
    BoxEdge(f64),
}

impl ParticleSize {
    fn of(structure: &Structure, has_elements: bool) -> Option<Self> {
        const SAMPLES: usize = 100;
        if !structure.radii.is_empty() && !has_elements {
            let step = structure.radii.len().div_ceil(SAMPLES);
            let mut radii: Vec<f32> = structure.radii.iter().copied().step_by(step).collect();
            radii.sort_by(f32::total_cmp);
            return Some(Self::Radius(radii[radii.len() / 2].into()));
        }
        let box_edge = structure.cell.map(|cell| cell.widths().max_element());
        if structure.is_empty() {
            return box_edge.map(Self::BoxEdge);
        }
        let spacing =
            box_edge.unwrap_or_else(|| longest_extent(&structure.positions)) / (structure.len() as f64).cbrt();
        let nearest = match structure.bead_radius {
            Some(radius) => Some(f64::from(radius / FITTED_RADIUS_PER_DISTANCE)),
            // No search is needed to see that these have a usual size.
            None if structure.len() > 1 && (ROOMY_SPACING..USUAL_DISTANCES.end).contains(&spacing) => Some(spacing),
            None => neighbour_distance(&structure.positions).map(f64::from),
        };
        let nearest = nearest.filter(|nearest| nearest.is_finite()).unwrap_or(spacing);
        (nearest > 0.0).then_some(Self::Distance { nearest, spacing })
    }

    /// The power of ten that brings it near the size of atoms, once it has been multiplied by `factor`.
    fn exponent(self, factor: f64, has_elements: bool) -> i32 {
        let exponent = |size: f64, usual: Range<f64>, least: f64| match size * factor {
            size if usual.contains(&size) => 0,
            size => ((least / size).log10().ceil() as i32).clamp(-MAX_EXPONENT, MAX_EXPONENT),
        };
        match self {
            Self::Radius(radius) => exponent(radius, USUAL_RADII, SCALED_RADIUS),
            Self::BoxEdge(edge) => exponent(edge, USUAL_BOX_EDGES, SCALED_BOX_EDGE),
            Self::Distance { nearest, spacing } => {
                let usual = if has_elements { USUAL_ATOMIC_DISTANCES } else { USUAL_DISTANCES };
                let exponent = exponent(nearest, usual, SCALED_DISTANCE);
                if spacing * factor >= ROOMY_SPACING { exponent.min(0) } else { exponent }
            }
        }
    }
}

fn longest_extent(positions: &[Vec3]) -> f64 {
    let [low, high] = box_around(positions.iter().copied());
    (high - low).max_element().into()
}

/// What the first frame of a file settles for all the frames of its source.
#[derive(Clone, Copy, Default)]
pub(super) struct FirstFrame {
    /// None if the reader gives angstroms and picoseconds.
    units: Option<NativeUnits>,
    /// It is measured only in native units.
    size: Option<ParticleSize>,
    has_elements: bool,
    bead_radius: Option<f32>,
    /// The cell, if the file or its atoms say where that lies.
    placed_cell: Option<Cell>,
}

impl FirstFrame {
    pub fn of(structure: &Structure, units: Option<NativeUnits>, format: Format) -> Self {
        let is_coordinates_only = format.is_coordinates_only();
        let has_elements = !is_coordinates_only && structure.elements.iter().any(|&element| element != Element::X);
        let is_placed = |cell: &Cell| units.is_some() && !is_coordinates_only || cell.origin != DVec3::ZERO;
        let around_atoms =
            || moved_onto_atoms(structure.cell.filter(|_| format.descriptor().lacks_box_origin)?, &structure.positions);
        Self {
            units,
            size: units.and_then(|_| ParticleSize::of(structure, has_elements)),
            has_elements,
            bead_radius: structure.bead_radius,
            placed_cell: structure.cell.filter(is_placed).or_else(around_atoms),
        }
    }

    /// The same for a file that is taken to have these units.
    pub fn in_units(self, units: Option<NativeUnits>) -> Self {
        Self { units, ..self }
    }
}

/// From the numbers in a source's files to those of the scene.
pub(super) struct Conversion {
    style: Option<&'static UnitStyle>,
    has_elements: bool,
    /// That of the frames.
    unit: LengthUnit,
    shown_per_native: f64,
    /// For a file in angstroms. It is 1 unless the atoms that it moves are in native units.
    scene_per_angstrom: f64,
    /// In scene lengths.
    bead_radius: Option<f32>,
    placed_cell: Option<Cell>,
}

impl Conversion {
    /// `moving` is of the first file with frames, and `topology` of the file that describes its atoms, if another does.
    pub fn new(topology: Option<FirstFrame>, moving: FirstFrame) -> Self {
        let atoms = topology.unwrap_or(moving);
        let files = [atoms, moving];
        let style = files.iter().find_map(|file| file.units?.style);
        let has_elements = atoms.has_elements;
        let (symbol, shown_per_native, is_atomic) = match style {
            Some(UnitStyle { angstroms, scale: UnitScale::Atomic { .. }, .. }) => (Some("Å"), *angstroms, true),
            Some(UnitStyle { scale: UnitScale::Other { symbol }, .. }) => (Some(*symbol), 1.0, false),
            None => (None, 1.0, false),
        };
        let size = files.iter().find_map(|file| file.size).filter(|_| !(is_atomic && has_elements));
        let exponent = size.map_or(0, |size| size.exponent(shown_per_native, has_elements));
        let shown_per_angstrom = shown_per_native / style.map_or(1.0, |style| style.angstroms);
        let unit = match (atoms.units, moving.units) {
            (None, None) => LengthUnit::ANGSTROM,
            (_, None) => LengthUnit::new(symbol, exponent, shown_per_angstrom),
            (_, Some(_)) => LengthUnit::new(symbol, exponent, shown_per_native),
        };
        let mut conversion = Self {
            style,
            has_elements,
            unit: if has_elements { unit.of_atoms() } else { unit },
            shown_per_native,
            scene_per_angstrom: unit.to_scene(shown_per_angstrom),
            bead_radius: None,
            placed_cell: None,
        };
        conversion.bead_radius = moving.bead_radius.map(|radius| radius * conversion.factor(moving.units) as f32);
        conversion.placed_cell = files.iter().find_map(|file| file.placed_cell?.scaled(conversion.factor(file.units)));
        conversion
    }

    /// Converts the frame of a trajectory, or of a file alone.
    pub fn frame(&self, structure: &mut Structure, units: Option<NativeUnits>) -> Result<()> {
        self.lengths(structure, units, self.factor(units))?;
        structure.bead_radius = self.bead_radius.map(|radius| radius.min(MAX_FITTED_RADIUS)).or(structure.bead_radius);
        if let Some(units) = units {
            structure.time = structure.time.zip(self.picoseconds(units)).map(|(time, picoseconds)| time * picoseconds);
        }
        Ok(())
    }

    /// Converts the file that describes the atoms.
    pub fn topology(&self, structure: &mut Structure, units: Option<NativeUnits>) -> Result<()> {
        self.lengths(structure, units, if units.is_some() { self.factor(units) } else { 1.0 })
    }

    /// Puts the cell of a trajectory that has only its edges where the data file has it.
    pub fn place(&self, cell: Cell) -> Cell {
        let Some(placed) = self.placed_cell else { return cell };
        // A barostat dilates the box about the middle of its bounds.
        let growth = cell.vectors - placed.vectors;
        let origin = placed.origin - DVec3::new(growth.x_axis.x, growth.y_axis.y, growth.z_axis.z) / 2.0;
        Cell { origin, periodic: placed.periodic, ..cell }
    }

    /// From the lengths that a reader gives to the scene's.
    fn factor(&self, units: Option<NativeUnits>) -> f64 {
        if units.is_some() { self.unit.to_scene(self.shown_per_native) } else { self.scene_per_angstrom }
    }

    /// The picoseconds in the unit of time, if that is known and of atomic scale.
    fn picoseconds(&self, units: NativeUnits) -> Option<f64> {
        match self.style.map(|style| &style.scale) {
            Some(UnitScale::Atomic { picoseconds }) => Some(*picoseconds),
            Some(UnitScale::Other { .. }) => None,
            // Atoms in angstroms are in the style real or metal, whose steps differ a thousandfold.
            None if self.has_elements && !self.unit.symbol().is_empty() => {
                Some(if units.time_step? >= MIN_STEP_IN_FEMTOSECONDS { PICOSECONDS_PER_FEMTOSECOND } else { 1.0 })
            }
            None => None,
        }
    }

    fn lengths(&self, structure: &mut Structure, units: Option<NativeUnits>, factor: f64) -> Result<()> {
        let scale = |values: &mut [f32], factor: f64| {
            values.par_iter_mut().for_each(|value| *value = (f64::from(*value) * factor) as f32)
        };
        structure.unit = self.unit;
        structure.bead_radius = structure.bead_radius.map(|radius| (radius * factor as f32).min(MAX_FITTED_RADIUS));
        // Columns are only ever shown, and never drawn.
        for column in structure.columns.iter_mut().filter(|_| units.is_some() && self.shown_per_native != 1.0) {
            if let Values::Real(values) = &mut column.values
                && LENGTH_COLUMNS.contains(&&*column.name)
            {
                scale(values, self.shown_per_native);
            }
        }
        if factor == 1.0 {
            return Ok(());
        }
        scale(bytemuck::cast_slice_mut(&mut structure.positions), factor);
        scale(&mut structure.radii, factor);
        structure.cell = structure.cell.and_then(|cell| cell.scaled(factor));
        validate(structure)
    }
}

//! The solvent-excluded surface: the boundary of the space that a probe rolling over the atoms cannot reach.
//!
//! The distance to the nearest place for the probe's centre is known exactly at any point. So a grid decides only how
//! the vertices are joined: away from creases, each lies on the true surface and has the true normal.

mod accessible;
mod caps;
mod excluded;
mod nearest;
mod refine;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::{Level, dispatch};
use glam::Vec4;
use rayon::prelude::*;

pub(super) use self::accessible::MAX_NEIGHBOURS;
use self::accessible::{AccessibleSphere, AccessibleSphereBuilder};
use self::excluded::ExcludedSurfaceField;
use super::contour::surface_nets;
use super::{Error, Mesh};
use crate::analysis::{CellList, IndexedPoint};
use crate::model::{AssemblyPart, Structure};
use crate::progress::Progress;
use crate::progress::memory::TryCollect;

/// The most atoms under one surface.
pub(super) const MAX_ATOMS: usize = 4_000_000;
/// The radius of the probe, in angstroms.
const PROBE_RADIUS: f32 = 1.4;
/// The finest grid, in angstroms.
const MIN_SPACING: f32 = 0.2;
/// The grid is so fine that the cubes of the atoms' radii come to this many cells.
const GRID_CELLS: f32 = 375_000.0;
/// On a coarser grid, only chains get crisp borders, as those of atoms would cut most triangles.
const MAX_CRISP_SPACING: f32 = 0.55;
/// Single precision cannot place a surface more cells than this from the origin.
const MAX_CELL: f32 = 4e6;
/// The size of the cell list's cells over the radius of the largest accessible sphere.
const CELL_SIZE_IN_RADII: f32 = 1.4;
/// A part counts by the square root of its number of copies, up to this.
const MAX_COPY_WEIGHT: f64 = 2.0;
/// Progress is reported after so many atoms.
const ATOMS_PER_TASK: usize = 64;

/// Makes the surfaces of some parts of a structure, all on one grid.
pub struct MolecularSurface<'a> {
    structure: &'a Structure,
    spacing: f32,
}

impl<'a> MolecularSurface<'a> {
    /// Chooses a grid that is coarser the more the parts hold.
    pub fn new(structure: &'a Structure, parts: &[AssemblyPart]) -> Self {
        let cubes = |part: &AssemblyPart| {
            let cubes: f64 = part.atom_indices().map(|atom| f64::from(structure.radius(atom)).powi(3)).sum();
            cubes * (part.operators.len() as f64).sqrt().min(MAX_COPY_WEIGHT)
        };
        let spacing = (parts.iter().map(cubes).sum::<f64>() / f64::from(GRID_CELLS)).cbrt() as f32;
        Self { structure, spacing: spacing.max(MIN_SPACING) }
    }

    /// The surface of one copy of a part, as if no other atom were there.
    pub fn mesh(&self, part: &AssemblyPart, progress: &Progress) -> Result<Mesh, Error> {
        if part.atom_count() > MAX_ATOMS {
            return Err(Error::TooLarge);
        }
        let grown = |atom: usize| self.structure.positions[atom].extend(self.structure.radius(atom) + PROBE_RADIUS);
        let is_in_reach = |&atom: &usize| grown(atom).abs().max_element() < MAX_CELL * self.spacing;
        let atoms = part.atom_indices().filter(is_in_reach).map(|atom| atom as u32).try_collect_vec()?;
        let centres_and_radii = atoms.iter().map(|&atom| grown(atom as usize)).try_collect_vec()?;
        let max_radius = centres_and_radii.iter().map(|sphere| sphere.w).fold(PROBE_RADIUS, f32::max);
        let point = |(sphere, index): (&Vec4, u32)| IndexedPoint { position: sphere.truncate(), index };
        let points = centres_and_radii.iter().zip(0..).map(point);
        let cell_list = CellList::new(&points.try_collect_vec()?, CELL_SIZE_IN_RADII * max_radius)?;

        progress.begin("Rolling the probe")?;
        let done = AtomicUsize::new(0);
        let mut spheres = atoms.iter().map(|_| AccessibleSphere::default()).try_collect_vec()?;
        spheres.par_chunks_mut(ATOMS_PER_TASK).enumerate().try_for_each_init(
            || AccessibleSphereBuilder::new(&centres_and_radii, &cell_list, max_radius),
            |builder, (run, spheres)| {
                progress.report(done.fetch_add(ATOMS_PER_TASK, Relaxed) as f32 / atoms.len() as f32)?;
                for (sphere, index) in spheres.iter_mut().zip(run * ATOMS_PER_TASK..) {
                    *sphere = dispatch!(Level::new(), simd => builder.sphere(simd, index as u32, atoms[index]))?;
                }
                Ok::<_, Error>(())
            },
        )?;

        progress.begin("Making the surface")?;
        // The surface lies within the accessible spheres.
        let around = |sphere: &Vec4| [-sphere.w, sphere.w].map(|reach| (sphere.truncate() + reach) / self.spacing);
        let blocks = surface_nets::blocks_around(centres_and_radii.par_iter().map(around))?;
        let field = ExcludedSurfaceField { spheres, cell_list, max_radius, spacing: self.spacing };
        let mut mesh = surface_nets::isosurface(field, &blocks, progress)?;
        refine::smooth_creases(&mut mesh)?;
        refine::split_at_colour_borders(&mut mesh, self.structure, |atom| self.colour_group(atom))?;
        Ok(mesh)
    }

    /// Atoms of different groups are likely to get different colours.
    fn colour_group(&self, atom: u32) -> u32 {
        let Structure { chains, elements, .. } = self.structure;
        if self.spacing > MAX_CRISP_SPACING {
            return chains.starts.partition_point(|&start| start <= atom) as u32;
        }
        let residue = self.structure.residue_of(atom).map(|residue| residue as u32);
        residue.or(self.structure.numeric_type(atom as usize)).unwrap_or(0) << u8::BITS
            | elements[atom as usize].index() as u32
    }
}

//! The solvent-excluded surface: the boundary of the space that a probe rolling over the atoms cannot reach.
//!
//! The distance to the nearest place for the probe's centre is known exactly at any point. So a grid decides only how
//! the vertices are joined: away from creases, each lies on the true surface and has the true normal.

mod accessible;
mod caps;
mod excluded;
mod finish;
mod nearest;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::{Level, dispatch};
use glam::{Vec3, Vec4};
use rayon::prelude::*;

pub(super) use self::accessible::MAX_NEIGHBOURS;
use self::accessible::{Ball, Roller};
use self::excluded::Excluded;
use super::contour::nets;
use super::{Error, Mesh};
use crate::analysis::{Grid, Point};
use crate::model::{AssemblyPart, Structure};
use crate::progress::Progress;

/// The most atoms under one surface.
pub(super) const MAX_ATOMS: usize = 4_000_000;
/// About what the ball of a protein's atom takes, with its caps and arcs.
const ATOM_BYTES: usize = 700;
/// A denser solid takes up to half as much again, so memory is asked for anew after so many atoms.
const ATOMS_PER_REQUEST: usize = 512 * RUN;
/// The radius of the probe, in angstroms.
const PROBE: f32 = 1.4;
/// The finest grid, in angstroms.
const MIN_SPACING: f32 = 0.2;
/// The grid is so fine that the cubes of the atoms' radii come to this many cells.
const CELLS: f32 = 375_000.0;
/// On a coarser grid, only chains get crisp borders, as those of atoms would cut most triangles.
const MAX_CRISP_SPACING: f32 = 0.55;
/// Single precision cannot place a surface more cells than this from the origin.
const MAX_CELL: f32 = 4e6;
/// Progress is reported after so many atoms.
const RUN: usize = 64;

/// Makes the surfaces of some parts of a structure, all on one grid.
pub struct Surface<'a> {
    structure: &'a Structure,
    spacing: f32,
}

impl<'a> Surface<'a> {
    /// Chooses a grid that is coarser the more the parts hold.
    pub fn new(structure: &'a Structure, parts: &[AssemblyPart]) -> Self {
        let cubes = |part: &AssemblyPart| {
            let cubes: f64 = part.atom_indices().map(|atom| f64::from(structure.radius(atom)).powi(3)).sum();
            cubes * (part.operators.len() as f64).sqrt().min(2.0)
        };
        let spacing = (parts.iter().map(cubes).sum::<f64>() / f64::from(CELLS)).cbrt() as f32;
        Self { structure, spacing: spacing.max(MIN_SPACING) }
    }

    /// The surface of one copy of a part, as if no other atom were there.
    pub fn mesh(&self, part: &AssemblyPart, progress: &Progress) -> Result<Mesh, Error> {
        if part.atom_count() > MAX_ATOMS {
            return Err(Error::TooLarge);
        }
        progress.require(part.atom_count() * ATOM_BYTES)?;
        let sphere = |atom: usize| self.structure.positions[atom].extend(self.structure.radius(atom) + PROBE);
        let is_in_reach = |&atom: &usize| sphere(atom).abs().max_element() < MAX_CELL * self.spacing;
        let atoms: Vec<u32> = part.atom_indices().filter(is_in_reach).map(|atom| atom as u32).collect();
        let spheres: Vec<Vec4> = atoms.iter().map(|&atom| sphere(atom as usize)).collect();
        let largest = spheres.iter().fold(PROBE, |largest, sphere| sphere.w.max(largest));
        let points = spheres.iter().zip(0..).map(|(sphere, index)| Point { position: sphere.truncate(), index });
        let grid = Grid::new(&points.collect::<Vec<_>>(), 1.4 * largest);

        progress.begin("Rolling the probe")?;
        let done = AtomicUsize::new(0);
        let mut balls: Vec<Ball> = atoms.iter().map(|_| Ball::default()).collect();
        balls.par_chunks_mut(RUN).enumerate().try_for_each_init(
            || Roller::new(&spheres, &grid, largest),
            |roller, (run, balls)| {
                let before = done.fetch_add(RUN, Relaxed);
                progress.report(before as f32 / atoms.len() as f32)?;
                if before.is_multiple_of(ATOMS_PER_REQUEST) {
                    progress.require(ATOMS_PER_REQUEST.min(atoms.len() - before) * ATOM_BYTES * 3 / 2)?;
                }
                for (ball, index) in balls.iter_mut().zip(run * RUN..) {
                    *ball = dispatch!(Level::new(), simd => roller.ball(simd, index as u32, atoms[index]))?;
                }
                Ok::<_, Error>(())
            },
        )?;

        progress.begin("Making the surface")?;
        // The surface lies within the balls.
        let around =
            |sphere: &Vec4| [-sphere.w, sphere.w].map(|reach| (sphere.truncate() + Vec3::splat(reach)) / self.spacing);
        let blocks = nets::blocks_around(spheres.par_iter().map(around));
        let mut mesh = nets::isosurface(Excluded { balls, grid, largest, spacing: self.spacing }, &blocks, progress)?;
        // Cuts along the borders may make the mesh double.
        progress.require(mesh.positions.len() * Mesh::VERTEX_BYTES)?;
        finish::blunt_creases(&mut mesh);
        finish::sharpen_borders(&mut mesh, self.structure, |atom| self.kind(atom));
        Ok(mesh)
    }

    /// Atoms of different kinds are likely to get different colours.
    fn kind(&self, atom: u32) -> u32 {
        let Structure { chains, elements, .. } = self.structure;
        if self.spacing > MAX_CRISP_SPACING {
            return chains.starts.partition_point(|&start| start <= atom) as u32;
        }
        let residue = self.structure.residue_of(atom).map(|residue| residue as u32);
        residue.or(self.structure.numeric_type(atom as usize)).unwrap_or(0) << 8
            | elements[atom as usize].index() as u32
    }
}

//! The solvent-excluded surface: the boundary of the space that a probe rolling over the atoms cannot reach.
//!
//! The distance to the nearest place for the probe's centre is known exactly at any point. So a grid decides only how
//! the vertices are joined: away from creases, each lies on the true surface and has the true normal.

mod accessible;
mod caps;
mod colour_borders;
mod creases;
mod edges;
mod excluded;
mod exposed;
mod nearest;
mod patch;
mod spheres;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::dispatch;
use rayon::prelude::*;

use self::accessible::ArcFinder;
pub(super) use self::accessible::MAX_NEIGHBOURS;
use self::excluded::ExcludedSurfaceField;
pub(super) use self::exposed::exposed_points;
pub(super) use self::patch::surroundings;
use self::spheres::{AccessibleSpheres, Bin, accessible_sphere};
use super::contour::surface_nets;
use super::mesh::ITEMS_PER_TASK;
use super::{Error, Mesh};
use crate::analysis::Neighbourhood;
use crate::model::{AssemblyPart, AtomSet, Structure};
use crate::progress::Progress;
use crate::progress::memory::{ParTryCollect, TryCollect};
use crate::shapes::Wires;

/// The most atoms under one surface.
pub(super) const MAX_ATOMS: usize = 4_000_000;
/// The radius of the probe, in angstroms.
const PROBE_RADIUS: f32 = 1.4;
/// A pocket lies below the reach of a probe of this radius, by more than this depth. Both are in angstroms.
const POCKET_PROBE_RADIUS: f32 = 7.0;
const POCKET_DEPTH: f32 = 3.0 * PROBE_RADIUS;
/// The finest grid, in angstroms.
const MIN_SPACING: f32 = 0.2;
/// The same for a net of lines, which must be seen through.
const MIN_WIRE_SPACING: f32 = 0.7;
/// The grid is so fine that the cubes of the atoms' radii come to this many cells.
const GRID_CELLS: f32 = 375_000.0;
/// On a coarser grid, only chains get crisp borders, as those of atoms would cut most triangles.
const MAX_CRISP_SPACING: f32 = 0.55;
/// Single precision cannot place a surface more cells than this from the origin.
const MAX_CELL: f32 = 4e6;
/// A part counts by the square root of its number of copies, up to this.
const MAX_COPY_WEIGHT: f64 = 2.0;
/// A task takes up to so many bins of spheres.
const BINS_PER_TASK: usize = 16;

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
        self.divided_mesh(part, |_| false, progress).map(|(mesh, _)| mesh)
    }

    /// The share of that which lies nearest to some of its atoms, as a thin shell.
    pub fn patch(&self, part: &AssemblyPart, atoms: &AtomSet, progress: &Progress) -> Result<Mesh, Error> {
        let (mesh, first_cut) = self.divided_mesh(part, |atom| atoms.contains(atom as usize), progress)?;
        Ok(patch::shell(&mesh, |vertex| atoms.contains(mesh.atoms[vertex] as usize), first_cut)?)
    }

    /// What of that share lines pockets and cavities.
    pub fn pockets(&self, part: &AssemblyPart, atoms: &AtomSet, progress: &Progress) -> Result<Mesh, Error> {
        let (mesh, _) = self.divided_mesh(part, |atom| atoms.contains(atom as usize), progress)?;
        let outside = exposed_points(self.structure, part, POCKET_PROBE_RADIUS, progress)?;
        let outside = outside.iter().map(|point| point.position).try_collect_vec()?;
        let probes = mesh.positions.iter().zip(&mesh.normals).map(|(&place, &normal)| place + normal * PROBE_RADIUS);
        let probes = probes.try_collect_vec()?;
        let shallow = Neighbourhood::new(&outside, POCKET_PROBE_RADIUS + POCKET_DEPTH, None)?;
        let shallow = shallow.select(&probes, AtomSet::all(probes.len()));
        Ok(patch::shell(&mesh, |vertex| !shallow.contains(vertex) && atoms.contains(mesh.atoms[vertex] as usize), 0)?)
    }

    /// A surface that is also cut around the atoms that are `apart`, and the index of the first vertex on any cut.
    fn divided_mesh(
        &self,
        part: &AssemblyPart,
        is_apart: impl Fn(u32) -> bool + Sync,
        progress: &Progress,
    ) -> Result<(Mesh, u32), Error> {
        let spheres = self.spheres(part)?;
        let mut mesh = self.isosurface(&spheres, progress)?;
        creases::smooth(&mut mesh)?;
        let group = |&atom: &u32| self.colour_group(atom) << 1 | u32::from(is_apart(atom));
        let groups = spheres.atoms.par_iter().map(group).try_collect_vec()?;
        let first_cut = mesh.positions.len() as u32;
        colour_borders::split(&mut mesh, &spheres.spheres, &groups)?;
        let sphere_indices = mesh.atoms.par_iter_mut().with_min_len(ITEMS_PER_TASK);
        sphere_indices.for_each(|index| *index = spheres.atoms[*index as usize]);
        Ok((mesh, first_cut))
    }

    /// The same share as a coarser net of lines, and the atom of each of their ends.
    pub fn wires(&self, part: &AssemblyPart, atoms: &AtomSet, progress: &Progress) -> Result<(Wires, Vec<u32>), Error> {
        let coarse = Self { spacing: self.spacing.max(MIN_WIRE_SPACING), ..*self };
        let spheres = coarse.spheres(part)?;
        let Mesh { positions, atoms: mut owners, triangles, .. } = coarse.isosurface(&spheres, progress)?;
        owners.iter_mut().for_each(|index| *index = spheres.atoms[*index as usize]);
        let wires = Wires::of_quads(positions, &mut owners, &triangles, |atom| atoms.contains(atom as usize))?;
        Ok((wires, owners))
    }

    fn spheres(&self, part: &AssemblyPart) -> Result<AccessibleSpheres, Error> {
        if part.atom_count() > MAX_ATOMS {
            return Err(Error::TooLarge);
        }
        let is_in_reach =
            |&atom: &usize| accessible_sphere(self.structure, atom).abs().max_element() < MAX_CELL * self.spacing;
        let atoms = part.atom_indices().filter(is_in_reach).map(|atom| atom as u32).try_collect_vec()?;
        Ok(AccessibleSpheres::new(self.structure, &atoms)?)
    }

    /// A mesh whose vertices name spheres in place of atoms.
    fn isosurface(&self, spheres: &AccessibleSpheres, progress: &Progress) -> Result<Mesh, Error> {
        progress.begin("Rolling the probe")?;
        let done = AtomicUsize::new(0);
        let find_arcs = |finder: &mut ArcFinder, bin: &Bin| {
            progress.report(done.fetch_add(bin.indices.len(), Relaxed) as f32 / spheres.spheres.len() as f32)?;
            dispatch!(crate::simd::level(), simd => finder.arcs(simd, spheres, bin, progress))
        };
        let bins = spheres.bins.par_iter().with_max_len(BINS_PER_TASK);
        let arcs: Vec<_> = bins.map_init(ArcFinder::default, find_arcs).collect::<Result<_, _>>()?;

        progress.begin("Making the surface")?;
        // The surface lies within the accessible spheres.
        let around = |bin: &Bin| [bin.bounds.low / self.spacing, bin.bounds.high / self.spacing];
        let blocks = surface_nets::blocks_around(spheres.bins.par_iter().map(around))?;
        surface_nets::isosurface(
            &ExcludedSurfaceField { spheres, arcs: &arcs, spacing: self.spacing },
            &blocks,
            progress,
        )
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

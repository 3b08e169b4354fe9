//! Contours of density maps, as surfaces or as wires.

pub(super) mod cases;
pub(super) mod crossings;
mod density;
mod gradients;
mod mates;
pub(super) mod packet;
mod quads;
pub(super) mod surface_nets;
pub(super) mod table;

use glam::{UVec3, Vec3};
use rayon::prelude::*;

use self::density::{CUT, DensityField};
use super::mesh::{from_runs, retain_branchless};
use super::{Error, Mesh};
use crate::model::Map;
use crate::progress::Progress;
use crate::progress::memory::{self, TryCollect};

/// The space within a distance of some points.
#[derive(Debug, Clone, Copy)]
pub struct Zone<'a> {
    /// The points.
    pub points: &'a [Vec3],
    /// The distance, in angstroms.
    pub radius: f32,
}

/// Lines that share their ends.
#[derive(Debug, Clone, Default)]
pub struct Wires {
    /// The ends.
    pub points: Vec<Vec3>,
    /// The indices of the two ends of each line.
    pub lines: Vec<[u32; 2]>,
}

/// Where a map has a certain value.
#[derive(Debug, Clone, Copy)]
pub struct Contour<'a> {
    /// The map.
    pub map: &'a Map,
    /// The value. Greater ones are enclosed; or lesser ones, if it is below both zero and the mean.
    pub level: f32,
    /// The only part to show. The map of a crystal fills it by its symmetry.
    pub zone: Option<Zone<'a>>,
    /// With no zone, how many cells of a periodic computed map are drawn along each edge.
    pub cells: UVec3,
}

impl Contour<'_> {
    /// A surface, closed where the map or the zone ends. It may be empty.
    pub fn mesh(&self, progress: &Progress) -> Result<Mesh, Error> {
        Ok(Mesh { atoms: Vec::new(), ..self.marked_mesh(progress)? })
    }

    /// The lines of a wire mesh, open where the map or the zone ends.
    pub fn wires(&self, progress: &Progress) -> Result<Wires, Error> {
        let Mesh { positions: mut points, atoms: marks, triangles, .. } = self.marked_mesh(progress)?;
        // Each line is the edge of two quads, which run along it in opposite directions.
        let is_wire = |[a, b]: [u32; 2]| (a < b) & (marks[a as usize] != CUT) & (marks[b as usize] != CUT);
        let mut lines = from_runs(&triangles, |triangles| {
            let mut lines = triangles.iter().map(|&[a, b, c]| [[a, b], [b, c]]).try_collect_vec()?.into_flattened();
            retain_branchless(&mut lines, is_wire);
            memory::cloned(&lines)
        })?;

        // Vertices on no line are left out, and the others move up.
        let mut is_end = memory::zeroed::<bool>(points.len())?;
        lines.as_flattened().iter().for_each(|&end| is_end[end as usize] = true);
        let mut places = marks;
        let mut count = 0;
        for (vertex, place) in places.iter_mut().enumerate() {
            *place = count as u32;
            points[count] = points[vertex];
            count += usize::from(is_end[vertex]);
        }
        points.truncate(count);
        points.shrink_to_fit();
        lines.par_iter_mut().for_each(|ends| *ends = ends.map(|end| places[end as usize]));
        Ok(Wires { points, lines })
    }

    fn marked_mesh(&self, progress: &Progress) -> Result<Mesh, Error> {
        progress.begin("Contouring")?;
        let density = DensityField::new(self)?;
        let blocks = density.blocks()?;
        let mut mesh = surface_nets::isosurface(&density, &blocks, progress)?;
        if self.map.to_space().matrix3.determinant() < 0.0 {
            mesh.triangles.par_iter_mut().for_each(|triangle| triangle.reverse());
        }
        Ok(mesh)
    }
}

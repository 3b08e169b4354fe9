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

use glam::Vec3;
use rayon::prelude::*;

use self::density::{CUT, DensityField};
use super::mesh::from_runs;
use super::{Error, Mesh};
use crate::model::Map;
use crate::progress::Progress;
use crate::progress::memory::TryGrow;

/// The space within a distance of some points.
#[derive(Debug, Clone, Copy)]
pub struct Zone<'a> {
    /// The points.
    pub points: &'a [Vec3],
    /// The distance, in angstroms.
    pub radius: f32,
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
}

impl Contour<'_> {
    /// A surface, closed where the map or the zone ends. It may be empty.
    pub fn mesh(&self, progress: &Progress) -> Result<Mesh, Error> {
        Ok(Mesh { atoms: Vec::new(), ..self.marked_mesh(progress)? })
    }

    /// The lines of a wire mesh, open where the map or the zone ends.
    pub fn wires(&self, progress: &Progress) -> Result<Vec<[Vec3; 2]>, Error> {
        let mesh = self.marked_mesh(progress)?;
        // Each line is the edge of two quads, which run along it in opposite directions.
        let is_wire = |ends: &[u32; 2]| ends[0] < ends[1] && ends.iter().all(|&end| mesh.atoms[end as usize] != CUT);
        let line = |ends: [u32; 2]| ends.map(|end| mesh.positions[end as usize]);
        Ok(from_runs(&mesh.triangles, |triangles, lines| {
            triangles
                .iter()
                .try_for_each(|&[a, b, c]| lines.try_extend([[a, b], [b, c]].into_iter().filter(is_wire).map(line)))
        })?)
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

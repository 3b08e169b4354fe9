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
use super::{Error, Mesh, Wires};
use crate::model::Map;
use crate::progress::Progress;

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
        let Mesh { positions, atoms: mut marks, triangles, .. } = self.marked_mesh(progress)?;
        Ok(Wires::of_quads(positions, &mut marks, &triangles, |mark| mark != CUT)?)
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

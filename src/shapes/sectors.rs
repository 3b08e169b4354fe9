//! A shared site of a crystal as a ball of sectors: one for each element, as wide as its occupancy, and a pale one
//! for what is vacant. They are meshes that just cover the spheres of the site's atoms.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use glam::Vec3;

use super::Error;
use super::instanced::InstancedBody;
use super::mesh::{Mesh, Vertex};
use super::mesh_body::VertexOrder;
use super::paint::Tint;
use super::styles::StyleInput;
use crate::analysis;
use crate::progress::Stopped;
use crate::progress::memory::TryGrow;

/// The bands from pole to pole. A whole turn has twice as many steps.
const BANDS: u32 = 16;
/// The radius of the vertices over that of the sphere, which the triangles between them must clear.
const COVERING_SCALE: f32 = 1.015;
/// The sectors meet along this line. It is oblique to x, y and z, so that a view along any of those shows them all.
const POLE: Vec3 = Vec3::new(0.8, 0.46, 0.385);

/// The sectors of the atoms of a crystal, whose spheres have a radius.
pub(super) fn bodies(input: &StyleInput, radius: impl Fn(u32) -> f32 + Sync) -> Result<Vec<InstancedBody>, Error> {
    if input.repeats.is_none() {
        return Ok(Vec::new());
    }
    let sites = analysis::shared_sites(input.structure, &input.atoms())?;
    input.for_each_part(|part, _| {
        let mut occupied = Mesh::default();
        let mut vacant = Mesh::default();
        for site in sites.iter().filter(|site| part.contains(site.occupants[0].atom)) {
            input.progress.check()?;
            let main = site.occupants[0].atom;
            let position = |atom: u32| input.structure.positions[atom as usize];
            let reaches =
                site.occupants.iter().map(|own| radius(own.atom) + position(own.atom).distance(position(main)));
            let ball = Ball { centre: position(main), radius: COVERING_SCALE * reaches.fold(0.0, f32::max) };
            let mut start = 0.0;
            for occupant in &site.occupants {
                ball.add_sector(&mut occupied, start..start + occupant.share, occupant.atom)?;
                start += occupant.share;
            }
            if site.vacancy > 0.0 {
                ball.add_sector(&mut vacant, start..1.0, main)?;
            }
        }
        let body = |mesh| InstancedBody::of_mesh(mesh, VertexOrder::Compact, input.progress);
        let vacant = body(vacant)?.map(|body| InstancedBody { tint: Tint::Vacant, ..body });
        Ok(body(occupied)?.into_iter().chain(vacant))
    })
}

struct Ball {
    centre: Vec3,
    radius: f32,
}

impl Ball {
    /// Adds the surface between two meridians, given in turns.
    fn add_sector(&self, mesh: &mut Mesh, turns: Range<f32>, atom: u32) -> Result<(), Stopped> {
        let pole = POLE.normalize();
        let top = Vec3::Z.reject_from_normalized(pole).normalize();
        let width = turns.end - turns.start;
        let steps = (width * 2.0 * BANDS as f32).ceil().max(1.0) as u32;
        let first = mesh.positions.len() as u32;
        mesh.make_room(((steps + 1) * (BANDS + 1)) as usize)?;
        for step in 0..=steps {
            let (sine, cosine) = (TAU * (turns.start + width * step as f32 / steps as f32)).sin_cos();
            let outward = top * cosine + pole.cross(top) * sine;
            for band in 0..=BANDS {
                let (across, along) = (PI * band as f32 / BANDS as f32).sin_cos();
                let normal = pole * along + outward * across;
                mesh.push(Vertex { position: self.centre + normal * self.radius, normal, atom });
            }
        }
        for (step, band) in (0..steps).flat_map(|step| (0..BANDS).map(move |band| (step, band))) {
            let own = first + step * (BANDS + 1) + band;
            let next = own + BANDS + 1;
            // At a pole, one of the two has no area.
            let lower = (band + 1 < BANDS).then_some([own, own + 1, next + 1]);
            let upper = (band > 0).then_some([own, next + 1, next]);
            mesh.triangles.try_extend(lower.into_iter().chain(upper))?;
        }
        Ok(())
    }
}

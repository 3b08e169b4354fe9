//! The scene shown when no file is given: a close-packed sheet of fullerenes, pierced by boron nitride nanotubes.

use std::f32::consts::TAU;

use glam::{DVec3, EulerRot, Quat, Vec2, Vec3, dvec3};

use super::CameraPose;
use crate::formats;
use crate::model::Structure;

/// Close enough that much of the sheet is out of view, so that there is culling to watch.
pub(super) const CAMERA: CameraPose =
    CameraPose { eye: dvec3(13.0, 148.0, 48.0), target: dvec3(0.0, 2.0, 0.0), up: DVec3::Y };

/// From one fullerene to the next, in angstroms.
const SPACING: f32 = 10.02;
/// The length of the tube in `nanotube.xyz`, which repeats along z.
const PERIOD: f32 = 2.5115;
/// How near a fullerene's centre may come to a tube's axis.
const CLEARANCE: f32 = 13.4;
/// From the middle of the hexagonal sheet to its sides.
const RADIUS: f32 = 280.0;

pub(super) fn structure() -> Result<Structure, formats::Error> {
    let fullerene = formats::parse("fullerene.xyz", include_bytes!("../../assets/fullerene.xyz"))?;
    let ring = formats::parse("nanotube.xyz", include_bytes!("../../assets/nanotube.xyz"))?;
    let mut scene = Structure { title: "Fullerenes and boron nitride nanotubes".into(), ..Structure::default() };
    let mut place = |part: &Structure, turn: Quat, floor: Vec2, height: f32| {
        let centre = Vec3::new(floor.x, height, floor.y);
        scene.positions.extend(part.positions.iter().map(|&position| centre + turn * position));
        scene.elements.extend_from_slice(&part.elements);
    };

    let tubes: Vec<Vec2> = hexagon(4.0 * SPACING, RADIUS - 30.0).collect();
    for &tube in &tubes {
        let top = 34.0 - 0.06 * tube.length();
        for period in -6..(top / PERIOD) as i32 {
            place(&ring, Quat::from_rotation_x(TAU / 4.0), tube, period as f32 * PERIOD);
        }
    }
    for site in hexagon(SPACING, RADIUS).filter(|&site| tubes.iter().all(|tube| tube.distance(site) > CLEARANCE)) {
        // At room temperature the molecules tumble, so each is turned another way.
        place(&fullerene, Quat::from_euler(EulerRot::XYZ, site.x, site.y, 0.0), site, 0.0);
    }
    Ok(scene)
}

/// The sites of a triangular lattice that lie in a hexagon whose sides are `radius` from the origin.
fn hexagon(spacing: f32, radius: f32) -> impl Iterator<Item = Vec2> {
    let slant = Vec2::from_angle(TAU / 6.0);
    let rings = (radius / (spacing * slant.y)) as i32;
    (-rings..=rings)
        .flat_map(move |a| (-rings..=rings).map(move |b| (a, b)))
        .filter(move |(a, b)| (a + b).abs() <= rings)
        .map(move |(a, b)| (a as f32 * Vec2::X + b as f32 * slant) * spacing)
}

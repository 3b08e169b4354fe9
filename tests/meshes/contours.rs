//! Contours of maps whose values are known functions.

use std::collections::HashSet;
use std::f32::consts::PI;

use glam::{DAffine3, DMat3, DVec3, UVec3, Vec3};
use lozenge::model::{Map, MapKind};
use lozenge::progress::Progress;
use lozenge::shapes::{Contour, Error, Mesh, Wires, Zone};

use crate::{area, assert_closed, assert_edges_pair_up, assert_within, pieces, volume};

const SIZE: u32 = 40;
const CUBIC: DAffine3 = DAffine3::IDENTITY;

fn map(to_space: DAffine3, period: Option<UVec3>, mut value: impl FnMut(Vec3) -> f32) -> Map {
    let voxels = (0..SIZE.pow(3)).map(|index| UVec3::new(index % SIZE, index / SIZE % SIZE, index / SIZE / SIZE));
    let values = voxels.map(|voxel| value(to_space.transform_point3(voxel.as_dvec3()).as_vec3())).collect();
    Map::new(UVec3::splat(SIZE), values, to_space, period)
}

fn mesh(map: &Map, level: f32, zone: Option<Zone>) -> Mesh {
    Contour { map, level, zone, cells: UVec3::ONE }.mesh(&Progress::default()).unwrap()
}

/// The ends of each wire. No point may be left that is on none.
fn wires(map: &Map, level: f32, zone: Option<Zone>) -> Vec<[Vec3; 2]> {
    let Wires { points, lines } = Contour { map, level, zone, cells: UVec3::ONE }.wires(&Progress::default()).unwrap();
    assert_eq!(lines.as_flattened().iter().collect::<HashSet<_>>().len(), points.len());
    lines.iter().map(|line| line.map(|end| points[end as usize])).collect()
}

#[test]
fn a_ball_is_round_on_any_grid_and_in_any_unit() {
    let skewed = DMat3::from_cols(DVec3::X * 0.9, DVec3::new(-0.5, 0.9, 0.0), DVec3::new(0.1, 0.2, 1.1));
    let mirrored = DMat3::from_cols(skewed.y_axis, skewed.x_axis, skewed.z_axis);
    for (steps, unit) in [(DMat3::IDENTITY, 1.0), (skewed, 1e-25), (mirrored, 1e25), (skewed, -1.0)] {
        let to_space = DAffine3::from_mat3_translation(steps, DVec3::new(100.0, -3.0, 7.0));
        let centre = to_space.transform_point3(DVec3::splat(19.3)).as_vec3();
        let map = map(to_space, None, |point| unit * (14.0 - point.distance(centre)).max(0.0));
        let ball = mesh(&map, 3.0 * unit, None);
        assert_closed(&ball);
        assert_within(area(&ball), 4.0 * PI * 121.0, 0.01);
        assert_within(volume(&ball), 4.0 / 3.0 * PI * 1331.0, 0.01);
        let is_radial = |(&position, normal): (&Vec3, &Vec3)| normal.dot((position - centre).normalize()) > 0.9995;
        assert!(ball.positions.iter().zip(&ball.normals).all(is_radial) && ball.atoms.is_empty());
    }
}

#[test]
fn a_surface_closes_at_the_edge_and_wires_stay_open() {
    let slope = map(CUBIC, None, |point| point.z);
    let slab = mesh(&slope, 19.5, None);
    assert_closed(&slab);
    assert_within(volume(&slab), 39.0 * 39.0 * 19.5, 0.001);

    let wires = wires(&slope, 19.5, None);
    assert_eq!(wires.len(), 2 * 39 * 38);
    assert!(wires.iter().all(|[a, b]| a.z == 19.5 && b.z == 19.5 && a.distance(*b) == 1.0));
    assert_eq!(mesh(&slope, 40.0, None), Mesh::default());
}

#[test]
fn noise_is_closed_too() {
    let mut random = fastrand::Rng::with_seed(2);
    let noise = mesh(&map(CUBIC, None, |_| random.f32()), 0.5, None);
    assert_edges_pair_up(&noise);
    assert!((0.0..39.0f32.powi(3)).contains(&volume(&noise)));
}

#[test]
fn a_zone_cuts_out_what_is_near_its_points() {
    let slope = map(CUBIC, None, |point| point.z);
    let zone = Zone { points: &[Vec3::new(14.0, 15.5, 19.5), Vec3::splat(1e4)], radius: 10.0 };
    let dome = mesh(&slope, 19.5, Some(zone));
    assert_closed(&dome);
    assert_within(volume(&dome), 2.0 / 3.0 * PI * 1000.0, 0.03);
    let wires = wires(&slope, 19.5, Some(zone));
    assert!(wires.as_flattened().iter().all(|end| end.z == 19.5 && end.distance(zone.points[0]) < 10.0));
    assert_within(wires.len() as f32, 2.0 * PI * 9.0 * 9.0, 0.1);
    assert_eq!(mesh(&slope, 19.5, Some(Zone { points: &[], ..zone })), Mesh::default());
    assert_eq!(mesh(&slope, 19.5, Some(Zone { radius: 1e9, ..zone })), mesh(&slope, 19.5, None));
}

#[test]
fn only_a_crystal_repeats_to_reach_a_zone() {
    let peaks = |point: Vec3| 8.0 - (point - (point / 40.0).round() * 40.0).length();
    let zone = Zone { points: &[Vec3::new(-80.0, 40.0, 400.0)], radius: 9.0 };
    let crystal = map(CUBIC, Some(UVec3::splat(SIZE)), peaks);
    let ball = mesh(&crystal, 1.0, Some(zone));
    assert_closed(&ball);
    assert!(
        pieces(&ball) == 1 && ball.positions.iter().all(|point| (point.distance(zone.points[0]) - 7.0).abs() < 0.1)
    );
    assert_eq!(mesh(&map(CUBIC, None, peaks), 1.0, Some(zone)), Mesh::default());

    let boundless = Contour { map: &crystal, level: 1.0, zone: Some(Zone { radius: 1e6, ..zone }), cells: UVec3::ONE };
    assert_eq!(boundless.mesh(&Progress::default()), Err(Error::TooFine));
}

#[test]
fn a_periodic_computed_map_fills_whole_cells() {
    let peaks = |point: Vec3| 8.0 - (point - (point / 40.0).round() * 40.0).length();
    let density = map(CUBIC, Some(UVec3::splat(SIZE)), peaks).with_kind(MapKind::Charge);
    let mesh = |cells| Contour { map: &density, level: 1.0, zone: None, cells }.mesh(&Progress::default());
    for (cells, lattice_points) in [(UVec3::ONE, 8), (UVec3::new(2, 1, 3), 24)] {
        let balls = mesh(cells).unwrap();
        assert_closed(&balls);
        assert_eq!(pieces(&balls), lattice_points);
        assert_within(volume(&balls), cells.element_product() as f32 * 4.0 / 3.0 * PI * 343.0, 0.05);
    }
    assert_eq!(mesh(UVec3::splat(1000)), Err(Error::TooFine));
}

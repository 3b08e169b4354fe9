//! Assemblies and periodic copies, against making every copy.

use glam::{BVec3, DAffine3, DQuat, DVec3};
use lozenge::model::{Assembly, AssemblyPart, Cell, CopiesError, Extent, Structure, bounding_box};

fn structure() -> Structure {
    let mut random = fastrand::Rng::with_seed(8);
    let mut point = || DVec3::new(random.f64(), random.f64(), random.f64()) * 20.0;
    let positions = (0..50).map(|_| point().as_vec3()).collect();
    let mut part = |atoms| {
        let operator = |_| DAffine3::from_rotation_translation(DQuat::from_scaled_axis(point()), point() * 3.0);
        AssemblyPart { atoms, operators: (0..20).map(operator).collect() }
    };
    let parts = vec![part(vec![0..10, 30..50]), part(vec![5..9, 11..12]), part(vec![0..10, 30..50])];
    let cell = Cell::from_parameters(DVec3::new(30.0, 40.0, 50.0), DVec3::new(90.0, 90.0, 120.0), BVec3::TRUE);
    Structure { cell, assemblies: Vec::from_iter(Assembly::new("1", parts)), ..Structure::from_positions(positions) }
}

#[test]
fn extent_and_box_are_those_of_every_copy() {
    let structure = structure();
    let edges = [DVec3::new(30.0, 0.0, 0.0), DVec3::new(-20.0, 1200f64.sqrt(), 0.0)];
    let mut points = Vec::new();
    for (part, shift) in structure.assemblies[0].parts.iter().flat_map(|part| (0..6).map(move |shift| (part, shift))) {
        let shift = edges[0] * f64::from(shift % 2) + edges[1] * f64::from(shift / 2);
        for by in &part.operators {
            points
                .extend(part.atom_indices().map(|atom| by.transform_point3(structure.positions[atom].into()) + shift));
        }
    }

    let parts = structure.copies(Some("1"), [2, 3, 1]).unwrap();
    let extent = Extent::of(&structure, &parts);
    let [low, high] = bounding_box(&structure, &parts);
    assert_eq!((parts.len(), extent.atoms), (2, points.len() as u64));
    assert!(extent.centroid.abs_diff_eq(points.iter().sum::<DVec3>() / points.len() as f64, 1e-9));
    assert!(low.abs_diff_eq(points.iter().copied().reduce(DVec3::min).unwrap(), 1e-9));
    assert!(high.abs_diff_eq(points.iter().copied().reduce(DVec3::max).unwrap(), 1e-9));
}

#[test]
fn copies_that_cannot_be_made_are_refused() {
    let structure = structure();
    assert_eq!(structure.copies(None, [1; 3]).unwrap()[0].operators, [DAffine3::IDENTITY]);
    assert_eq!(
        structure.copies(Some("2"), [1; 3]).unwrap_err().to_string(),
        "there is no assembly \"2\"; the file has 1"
    );
    assert_eq!(structure.copies(Some("1"), [100, 100, 2]), Err(CopiesError::Count(1_200_000)));
    assert!(structure.copies(None, [u32::MAX; 3]).is_err() && structure.copies(None, [0, 1, 1]).is_err());
    assert_eq!(Structure { cell: None, ..structure }.copies(None, [2, 1, 1]), Err(CopiesError::NoCell));
}

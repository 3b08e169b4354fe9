//! Solvent-excluded surfaces, against the formulas for one and two spheres and against a search for probes.

use std::f32::consts::PI;

use glam::Vec3;
use lozenge::model::{Element, Structure};
use lozenge::progress::{Progress, Stopped};
use lozenge::shapes::{Error, Mesh, MolecularSurface};

use crate::polymers::{ALPHA, peptide, protein};
use crate::{area, assert_closed, assert_edges_pair_up, assert_within, corners, pieces, volume, whole};

const PROBE: f32 = 1.4;

fn spheres(spheres: &[(Vec3, f32)]) -> Structure {
    let (positions, radii) = spheres.iter().copied().unzip();
    Structure { radii, ..Structure::from_positions(positions) }
}

fn try_surface(structure: &Structure, progress: &Progress) -> Result<Mesh, Error> {
    let parts = whole(structure);
    MolecularSurface::new(structure, &parts).mesh(&parts[0], progress)
}

fn surface(structure: &Structure) -> Mesh {
    let mesh = try_surface(structure, &Progress::default()).unwrap();
    assert_closed(&mesh);
    mesh
}

/// The area and volume for two spheres, by turning their outline about the line that joins them.
fn exact(first: f32, second: f32, distance: f32) -> (f32, f32) {
    let a = first + PROBE;
    let b = second + PROBE;
    let along = (distance * distance + a * a - b * b) / (2.0 * distance);
    let out = (a * a - along * along).sqrt();
    let circle = |radius: f32, offset: f32| (radius * radius - offset * offset).max(0.0).sqrt();
    let outline = |x: f32| match x {
        _ if x < along * first / a => circle(first, x),
        _ if x > distance - (distance - along) * second / b => circle(second, x - distance),
        _ => (out - circle(PROBE, x - along)).max(0.0),
    };
    let step = (first + distance + second) / 4000.0;
    (0..4000).fold((0.0, 0.0), |(area, volume), slice| {
        let [r, s] = [slice, slice + 1].map(|slice| outline(slice as f32 * step - first));
        (area + PI * (r + s) * step.hypot(r - s), volume + PI * step * (r * r + r * s + s * s) / 3.0)
    })
}

#[test]
fn one_sphere_is_itself() {
    for radius in [1.2, 1.7, 2.5, 30.0] {
        let mesh = surface(&spheres(&[(Vec3::new(0.3, -7.0, 2.21), radius)]));
        assert_within(area(&mesh), 4.0 * PI * radius * radius, 0.02);
        assert_within(volume(&mesh), 4.0 / 3.0 * PI * radius.powi(3), 0.02);
    }
}

#[test]
fn two_spheres_are_joined_by_a_saddle() {
    for (first, second, distance) in
        [(1.7, 1.7, 1.5), (1.7, 1.2, 1.1), (1.7, 1.5, 3.2), (1.8, 1.5, 4.5), (1.7, 1.7, 5.9)]
    {
        for direction in [Vec3::X, Vec3::new(1.0, -2.0, 3.0).normalize()] {
            let mesh = surface(&spheres(&[(Vec3::ZERO, first), (direction * distance, second)]));
            let (exact_area, exact_volume) = exact(first, second, distance);
            assert_within(area(&mesh), exact_area, 0.02);
            assert_within(volume(&mesh), exact_volume, 0.02);
            assert_eq!(pieces(&mesh), if distance < 5.0 { 1 } else { 2 });
        }
    }
}

#[test]
fn a_probe_touches_each_vertex_and_fits_there() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut atom = |_| (Vec3::new(random.f32(), random.f32(), random.f32()) * 11.0, 1.2 + 0.7 * random.f32());
    let cloud = spheres(&(0..60).map(&mut atom).collect::<Vec<_>>());
    let cube = (0..27).map(|index| (Vec3::from([1, 3, 9].map(|step| (index / step % 3) as f32 * 2.5)), 1.4));
    // Vertices on creases are rounded off. A porous cloud has many creases, and a solid cube none.
    for (structure, creased) in
        [(cloud, 0.04), (spheres(&cube.collect::<Vec<_>>()), 0.0), (protein(&peptide(&[ALPHA; 10])), 0.01)]
    {
        let mesh = surface(&structure);
        let gap = |point: Vec3, atom: usize| point.distance(structure.positions[atom]) - structure.radius(atom);
        let clearance = |point: Vec3| (0..structure.len()).map(|atom| gap(point, atom)).fold(f32::INFINITY, f32::min);
        let mut misfits = 0;
        for ((&position, &normal), &atom) in mesh.positions.iter().zip(&mesh.normals).zip(&mesh.atoms) {
            misfits += usize::from((clearance(position + normal * PROBE) - PROBE).abs() > 0.02);
            assert!(clearance(position) > -0.1);
            // Where three colours meet, an atom may reach a triangle too far.
            assert!(gap(position, atom as usize) < clearance(position) + 0.3);
        }
        assert!(misfits as f32 <= creased * mesh.positions.len() as f32, "{misfits} of {}", mesh.positions.len());

        // No probe that fits anywhere reaches past a vertex.
        let anywhere = (0..4000).map(|_| Vec3::new(random.f32(), random.f32(), random.f32()) * 20.0 - 4.5);
        for probe in anywhere.filter(|&probe| (PROBE..PROBE + 0.5).contains(&clearance(probe))) {
            assert!(mesh.positions.iter().all(|position| position.distance(probe) > PROBE - 0.1));
        }
    }
}

#[test]
fn a_coarse_grid_is_closed_and_exact_and_the_same_on_any_number_of_cores() {
    // A porous ball of atoms, many blocks across, and a large one far away that makes the grid coarse.
    let mut random = fastrand::Rng::with_seed(5);
    let points = std::iter::repeat_with(|| Vec3::new(random.f32(), random.f32(), random.f32()) * 60.0 - 30.0);
    let mut atoms: Vec<_> = points.filter(|point| point.length() < 30.0).take(5000).map(|point| (point, 1.7)).collect();
    atoms.push((Vec3::X * 200.0, 60.0));
    let structure = spheres(&atoms);
    let on_cores = |cores| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(cores).build().unwrap();
        pool.install(|| try_surface(&structure, &Progress::default()).unwrap())
    };
    let mesh = on_cores(1);
    assert!(mesh == on_cores(5));
    assert_closed(&mesh);

    let clearance =
        |point: Vec3| atoms.iter().map(|&(centre, radius)| point.distance(centre) - radius).fold(f32::MAX, f32::min);
    let of_ball = mesh.positions.iter().zip(&mesh.normals).filter(|(position, _)| position.length() < 40.0);
    let probes: Vec<Vec3> = of_ball.step_by(100).map(|(&position, &normal)| position + normal * PROBE).collect();
    // The rest are on creases.
    let exact = probes.iter().filter(|&&probe| (clearance(probe) - PROBE).abs() < 0.001).count();
    assert!(probes.len() > 300 && 10 * exact > 8 * probes.len(), "{exact} of {}", probes.len());
}

#[test]
fn colours_meet_where_atoms_are_equally_far() {
    let centres = vec![Vec3::ZERO, Vec3::new(0.7, 0.9, 0.5), Vec3::new(-1.0, 0.6, 0.4)];
    let structure = Structure::from_atoms("", centres, vec![Element::C, Element::O, Element::N], Vec::new());
    let mesh = surface(&structure);
    let gap = |point: Vec3, atom: usize| point.distance(structure.positions[atom]) - structure.radius(atom);
    let mut strays = 0;
    for (triangle, corners) in mesh.triangles.iter().zip(corners(&mesh)) {
        let [a, b, c] = triangle.map(|vertex| mesh.atoms[vertex as usize] as usize);
        assert!(a == b && b == c);
        strays +=
            corners.iter().filter(|&&corner| (0..3).any(|other| gap(corner, other) < gap(corner, a) - 0.01)).count();
    }
    // Only the two triangles in which all three meet are not cut exactly.
    assert!(strays <= 12, "{strays}");
}

#[test]
fn hidden_repeated_and_stray_atoms_do_no_harm() {
    let atoms =
        [(Vec3::ZERO, 2.0), (Vec3::ZERO, 2.0), (Vec3::X * 0.2, 1.0), (Vec3::splat(1e4), 2.0), (Vec3::splat(1e9), 2.0)];
    let mesh = surface(&spheres(&atoms));
    assert_within(area(&mesh), 2.0 * 16.0 * PI, 0.02);
    assert_eq!(pieces(&mesh), 2);
}

#[test]
fn a_surface_stays_closed_where_coordinates_are_coarse() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut atom = |_| (Vec3::new(random.f32(), random.f32(), random.f32()) * 25.0, 1.2 + 1.5 * random.f32());
    let atoms: Vec<_> = (0..500).map(&mut atom).collect();
    let far: Vec<_> = atoms.iter().map(|&(centre, radius)| (centre + Vec3::new(6e5, -6e5, 0.0), radius)).collect();
    let mesh = try_surface(&spheres(&far), &Progress::default()).unwrap();
    // Rounding may put two vertices in one place, so edges are matched by their numbers.
    assert_edges_pair_up(&mesh);
    assert_within(volume(&mesh), volume(&surface(&spheres(&atoms))), 0.02);
}

#[test]
fn a_selection_has_its_own_surface() {
    let structure = spheres(&[(Vec3::ZERO, 1.7), (Vec3::X, 1.7)]);
    let mut parts = whole(&structure);
    parts[0].atoms[0].start = 1;
    let mesh = MolecularSurface::new(&structure, &parts).mesh(&parts[0], &Progress::default()).unwrap();
    assert!(mesh.atoms.iter().all(|&atom| atom == 1));
    assert_within(area(&mesh), 4.0 * PI * 1.7 * 1.7, 0.02);
}

#[test]
fn coincident_atoms_are_refused_and_a_job_can_be_cancelled() {
    let collapsed: Vec<_> = (0..5000).map(|index| (Vec3::X * index as f32 * 1e-4, 1.7)).collect();
    let progress = Progress::default();
    assert_eq!(try_surface(&spheres(&collapsed), &progress), Err(Error::Crowded));
    assert_eq!(try_surface(&Structure::from_positions(vec![Vec3::ZERO; 4_000_001]), &progress), Err(Error::TooLarge));
    progress.cancel();
    assert_eq!(try_surface(&spheres(&collapsed[..2]), &progress), Err(Stopped::Cancelled.into()));
}

#[test]
fn patches_are_thin_closed_shells_that_share_out_the_whole_surface() {
    let structure = crate::polymers::protein(&crate::polymers::peptide(&[crate::polymers::ALPHA; 10]));
    let parts = whole(&structure);
    let surface = MolecularSurface::new(&structure, &parts);
    let first = lozenge::model::AtomSet::from_fn(structure.len(), |atom| atom < 17);
    let areas = [first.clone(), !first].map(|atoms| {
        let patch = surface.patch(&parts[0], &atoms, &Progress::default()).unwrap();
        assert_closed(&patch);
        assert!(patch.atoms.iter().all(|&atom| atoms.contains(atom as usize)));
        assert_within(volume(&patch), 0.04 * area(&patch) / 2.0, 0.05);
        area(&patch) / 2.0
    });
    assert_within(areas[0] + areas[1], area(&surface.mesh(&parts[0], &Progress::default()).unwrap()), 0.02);
}

#[test]
fn pockets_are_the_walls_of_a_hollow_and_not_the_outside() {
    // A hollow ball of atoms, whose wall is 6 Å thick.
    let lattice =
        (0..21 * 21 * 21).map(|index| Vec3::from([1, 21, 441].map(|step| (index / step % 21 - 10) as f32 * 1.5)));
    let atoms: Vec<_> =
        lattice.filter(|place| (7.0..13.0).contains(&place.length())).map(|place| (place, 1.7)).collect();
    let structure = spheres(&atoms);
    let parts = whole(&structure);
    let all = lozenge::model::AtomSet::all(atoms.len());
    let walls = MolecularSurface::new(&structure, &parts).pockets(&parts[0], &all, &Progress::default()).unwrap();
    assert!(walls.positions.iter().all(|position| position.length() < 7.0));
    // A shell has two sides.
    let closed = surface(&structure);
    let is_inner = |triangle: &&[u32; 3]| closed.positions[triangle[0] as usize].length() < 7.0;
    let inner = Mesh { triangles: closed.triangles.iter().filter(is_inner).copied().collect(), ..surface(&structure) };
    assert!(area(&inner) > 4.0 * PI * 5.3 * 5.3);
    assert_within(area(&walls) / 2.0, area(&inner), 0.01);
}

//! The sizes that a style's parameters set, for all atoms or for some, against measurements of the shapes.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec3};
use lozenge::model::{AtomSet, Bond, BondKind, Element, Structure};
use lozenge::parameter::{Domain, Parameter, Parameters, Value};
use lozenge::progress::Progress;
use lozenge::select::Expression;
use lozenge::shapes::{
    Cartoon, CartoonParameters, Figure, FigureLayer, Mesh, Override, Representation, Shapes, Style, Varying,
};

use crate::cartoons::spread;
use crate::polymers::{ALPHA, POLYPROLINE, atom_lines, hairpin, nucleic_acid, parse, peptide, protein};
use crate::{assert_closed, assert_within, corners, pieces, whole};

/// What `set NAME, VALUE, SELECTION` asks for.
struct Setting {
    name: &'static str,
    value: Value,
    atoms: AtomSet,
}

fn set(structure: &Structure, name: &'static str, value: f32, selection: &str) -> Setting {
    let atoms = Expression::parse(selection).unwrap().evaluate(structure).unwrap();
    Setting { name, value: Value::Number(value.into()), atoms }
}

fn overrides(settings: &[Setting]) -> Vec<Override<'_>> {
    settings
        .iter()
        .map(|Setting { name, value, atoms }| Override { name, value: Some(value), atoms: atoms.clone() })
        .collect()
}

#[track_caller]
fn cartoon(structure: &Structure, settings: &[Setting]) -> Mesh {
    let sizes = Varying::new(&AtomSet::all(structure.len()), &overrides(settings)).unwrap();
    let parts = whole(structure);
    let mesh = Cartoon::new(structure, &parts, &sizes).unwrap().mesh(&parts[0], &Progress::default()).unwrap();
    assert_closed(&mesh);
    mesh
}

/// Checks half the width and half the thickness of the cross-section in the middle of a residue, counted from 0.
#[track_caller]
fn assert_section(structure: &Structure, mesh: &Mesh, residue: usize, half_width: f32, half_thickness: f32) {
    // At the finest detail a ring has 16 vertices. A base's vertices belong to another atom, and come later.
    const RING: usize = 16;
    let first = mesh.atoms.iter().position(|&atom| structure.residue_of(atom) == Some(residue)).unwrap();
    let count = mesh.atoms[first..].iter().take_while(|&&atom| atom == mesh.atoms[first]).count();
    let ring = &mesh.positions[first + count / RING / 2 * RING..][..RING];
    // The width is the greatest extent in the ring's plane, and the thickness the least.
    let centre = ring.iter().sum::<Vec3>() / RING as f32;
    let x_axis = (ring[0] - centre).normalize();
    let y_axis = (ring[RING / 4] - centre).reject_from(x_axis).normalize();
    let half_extent = |step: u16| {
        let (sin, cos) = (f32::from(step) / 10.0).to_radians().sin_cos();
        spread(ring.iter().map(|point| point.dot(x_axis * cos + y_axis * sin))) / 2.0
    };
    assert_within((0..1800).map(half_extent).fold(0.0, f32::max), half_width, 0.03);
    assert_within((0..1800).map(half_extent).fold(f32::MAX, f32::min), half_thickness, 0.03);
}

/// Checks the defaults, and other sizes on all of a chain of 16 residues and on its second half.
#[track_caller]
fn assert_follows(structure: &Structure, values: &[(&'static str, f32)], default: [f32; 2], changed: [f32; 2]) {
    for (selection, expected) in
        [("none", [default, default]), ("all", [changed, changed]), ("resi 9-16", [default, changed])]
    {
        let settings: Vec<_> = values.iter().map(|&(name, value)| set(structure, name, value, selection)).collect();
        let mesh = cartoon(structure, &settings);
        for (residue, [half_width, half_thickness]) in [4, 11].into_iter().zip(expected) {
            assert_section(structure, &mesh, residue, half_width, half_thickness);
        }
    }
}

fn strand() -> Structure {
    let atoms = atom_lines("ALA", &peptide(&[[-139.0, 135.0]; 16]));
    parse(&format!("SHEET    1   A 2 ALA A   2  ALA A  15  0\n{atoms}"))
}

#[test]
fn helices_strands_loops_and_nucleic_acids_take_their_sizes() {
    let helix = protein(&peptide(&[ALPHA; 16]));
    assert_follows(&helix, &[("cartoon_oval_length", 1.9), ("cartoon_oval_width", 0.5)], [1.22, 0.22], [1.9, 0.5]);
    assert_follows(&helix, &[("cartoon_oval_length", 0.1)], [1.22, 0.22], [0.22, 0.22]);
    assert_follows(&helix, &[("cartoon_rect_length", 3.0), ("cartoon_loop_radius", 0.6)], [1.22, 0.22], [1.22, 0.22]);
    assert_follows(&strand(), &[("cartoon_rect_length", 2.0), ("cartoon_rect_width", 0.1)], [1.05, 0.27], [2.0, 0.1]);
    let coil = protein(&peptide(&[POLYPROLINE; 16]));
    assert_follows(&coil, &[("cartoon_loop_radius", 0.7)], [0.27, 0.27], [0.7, 0.7]);
    let dna = parse(&atom_lines("DC", &nucleic_acid(16)));
    assert_follows(&dna, &[("cartoon_tube_radius", 0.9)], [1.1, 0.45], [2.2, 0.9]);
}

/// The area of the triangles whose vertices' normals point to their back.
fn inverted_area(mesh: &Mesh) -> f32 {
    let inverted = |(triangle, [a, b, c]): (&[u32; 3], [Vec3; 3])| {
        let face = (b - a).cross(c - a);
        let is_inverted = triangle.iter().any(|&vertex| face.dot(mesh.normals[vertex as usize]) < 0.0);
        if is_inverted { face.length() / 2.0 } else { 0.0 }
    };
    mesh.triangles.iter().zip(corners(mesh)).map(inverted).sum()
}

#[test]
fn a_step_between_sizes_faces_outwards_and_belongs_to_the_residue_that_juts_out() {
    let strand = strand();
    let along = (strand.positions[4 * 9 + 1] - strand.positions[4 * 5 + 1]).normalize();
    for selection in ["resi 1-8", "resi 9-16"] {
        // Larger, smaller, narrower but thicker, and wider but thinner.
        for [half_width, half_thickness] in [[2.0, 0.6], [0.5, 0.1], [0.8, 0.8], [2.0, 0.1]] {
            let width = set(&strand, "cartoon_rect_length", half_width, selection);
            let mesh = cartoon(&strand, &[width, set(&strand, "cartoon_rect_width", half_thickness, selection)]);
            assert_eq!(pieces(&mesh), 1);
            assert!(inverted_area(&mesh) < 1e-3, "{half_width} {half_thickness}: {}", inverted_area(&mesh));
            for (&atom, normal) in mesh.atoms.iter().zip(&mesh.normals) {
                match strand.residue_of(atom) {
                    Some(7) => assert!(normal.dot(along) > -0.9),
                    Some(8) => assert!(normal.dot(along) < 0.9),
                    _ => {}
                }
            }
        }
    }
}

#[test]
fn a_helix_that_swells_to_a_thick_loop_is_lit_as_a_cone() {
    let structure = protein(&peptide(&[&[POLYPROLINE; 3][..], &[ALPHA; 9], &[POLYPROLINE; 3]].concat()));
    let mesh = cartoon(&structure, &[set(&structure, "cartoon_loop_radius", 1.2, "all")]);
    let mut error = 0.0;
    let mut area = 0.0;
    for (triangle, [a, b, c]) in mesh.triangles.iter().zip(corners(&mesh)) {
        let face = (b - a).cross(c - a);
        let normal: Vec3 = triangle.iter().map(|&vertex| mesh.normals[vertex as usize]).sum();
        if structure.residue_of(mesh.atoms[triangle[0] as usize]) == Some(3) {
            error += face.angle_between(normal).to_degrees() * face.length();
            area += face.length();
        }
    }
    assert!(error / area < 10.0, "{}", error / area);
}

#[test]
fn any_sizes_leave_a_cartoon_closed() {
    let mut random = Rng::with_seed(3);
    let structure = protein(&[hairpin(), peptide(&[&[ALPHA; 8][..], &[POLYPROLINE; 3]].concat())].concat());
    let chains = pieces(&cartoon(&structure, &[]));
    let is_size = |parameter: &&Parameter| matches!(parameter.domain, Domain::Number { .. });
    let sizes: Vec<_> = CartoonParameters::ALL.iter().filter(is_size).collect();
    for _ in 0..40 {
        let setting = |_| {
            let name = random.choice(&sizes).unwrap().name();
            let largest = if name.ends_with("length") { 1.8 } else { 0.8 };
            let selection = format!("resi {}-{}", random.u32(1..13), random.u32(13..26));
            set(&structure, name, 0.01 + largest * random.f32(), &selection)
        };
        assert_eq!(pieces(&cartoon(&structure, &(0..6).map(setting).collect::<Vec<_>>())), chains);
    }
}

#[test]
fn each_atom_has_the_last_value_that_was_given_to_it() {
    const ATOMS: usize = 150;
    let mut random = Rng::with_seed(4);
    let names = ["cartoon_oval_length", "cartoon_loop_radius", "CARTOON_LOOP_RADIUS", "sphere_scale"];
    let values = [None, Some(Value::Number(0.5)), Some(Value::Number(2.0)), Some(Value::Number(3.0))];
    for count in 0..200 {
        let drawn = AtomSet::from_atoms(ATOMS, (0..ATOMS as u32).filter(|_| random.u8(..4) > 0));
        let mut random_override = |_| {
            let run = if random.u8(..4) == 0 { 0..ATOMS as u32 } else { random.u32(..150)..random.u32(..150) };
            let atoms = AtomSet::from_runs(ATOMS, [run]) & &drawn;
            Override { name: random.choice(names).unwrap(), value: random.choice(&values).unwrap().as_ref(), atoms }
        };
        let overrides: Vec<Override> = (0..count % 12).map(&mut random_override).collect();
        let varying: Varying<CartoonParameters> = Varying::new(&drawn, &overrides).unwrap();
        for atom in drawn.iter() {
            let last = |name: &str, default: f32| {
                let last =
                    overrides.iter().rfind(|one| one.name.eq_ignore_ascii_case(name) && one.atoms.contains(atom));
                last.and_then(|one| one.value).map_or(default, |value| value.to_string().parse().unwrap())
            };
            let expected = CartoonParameters {
                cartoon_oval_length: last("cartoon_oval_length", 1.22),
                cartoon_loop_radius: last("cartoon_loop_radius", 0.27),
                ..CartoonParameters::default()
            };
            assert_eq!(*varying.at(atom as u32), expected);
        }
    }
}

/// A stick as it is drawn, in the file's coordinates.
struct DrawnStick {
    atoms: [usize; 2],
    ends: [Vec3; 2],
    radius: f32,
}

/// The radius of each atom's ball, and the sticks.
fn solids(structure: &Structure, style: Style, settings: &[Setting]) -> (Vec<f32>, Vec<DrawnStick>) {
    let style = Representation::new(style, &AtomSet::all(structure.len()), &overrides(settings)).unwrap();
    let figure =
        figure(Shapes::build(structure, &whole(structure), &structure.bonds, style, &Progress::default()).unwrap());
    let world = &figure.composite_layers()[0].world;
    let body = world.bodies().next().unwrap();
    let origin = world.origin().as_vec3();
    let atom_of = |sphere: usize| {
        let centre = body.sphere(0, sphere).truncate() + origin;
        structure.positions.iter().position(|position| position.distance(centre) < 1e-3).unwrap()
    };
    let mut balls = vec![f32::NAN; structure.len()];
    (0..body.sphere_count()).for_each(|sphere| balls[atom_of(sphere)] = body.sphere(0, sphere).w);
    let sticks = (0..body.stick_count()).map(|index| body.stick(index)).map(|stick| DrawnStick {
        atoms: stick.joins.map(|sphere| atom_of(sphere as usize)),
        ends: stick.ends.map(|end| end + origin),
        radius: stick.radius,
    });
    (balls, sticks.collect())
}

fn figure(shapes: Shapes) -> Figure {
    let layer = FigureLayer { shapes: Arc::new(shapes), paint: Arc::default(), opacity: 1.0 };
    Figure::new(vec![layer], Default::default()).unwrap()
}

/// H-C≡C-C=O, whose oxygen holds a zinc ion, which holds a lone oxygen; and an oxygen that has no bond.
fn molecule() -> Structure {
    let zinc = Element::all().find(|element| element.symbol() == "Zn").unwrap();
    let elements = vec![Element::H, Element::C, Element::C, Element::C, Element::O, zinc, Element::O, Element::O];
    let positions = (0..8u8).map(|atom| Vec3::new(1.3 * f32::from(atom), 0.6 * f32::from(atom % 2), 0.0)).collect();
    let kinds = [BondKind::Single, BondKind::Triple, BondKind::Single, BondKind::Double];
    let kinds = kinds.into_iter().chain([BondKind::Coordination; 2]);
    let bonds = (0..).zip(kinds).map(|(atom, kind)| Bond::new(atom, atom + 1, kind)).collect();
    Structure::from_atoms("", positions, elements, bonds)
}

#[test]
fn spheres_and_sticks_take_their_radii() {
    let molecule = molecule();
    let radius_of = |sticks: &[DrawnStick], atoms| sticks.iter().find(|stick| stick.atoms == atoms).unwrap().radius;

    let (balls, _) = solids(&molecule, Style::Spacefill, &[set(&molecule, "sphere_scale", 0.5, "elem C")]);
    assert_eq!([balls[1], balls[4]], [0.85, 1.52]);

    let settings = [set(&molecule, "sphere_scale", 0.5, "all"), set(&molecule, "stick_radius", 0.4, "index 0-2")];
    let (balls, sticks) = solids(&molecule, Style::BallAndStick, &settings);
    assert_eq!([balls[1], balls[7]], [0.85, 0.76]);
    assert_eq!([radius_of(&sticks, [0, 1]), radius_of(&sticks, [2, 3])], [0.4, 0.15]);

    let (balls, sticks) = solids(&molecule, Style::Sticks, &settings);
    assert_eq!([balls[2], balls[3], balls[7]], [0.4, 0.25, 0.38]);
    assert_eq!([radius_of(&sticks, [0, 1]), radius_of(&sticks, [2, 3])], [0.4, 0.25]);
    assert_within(radius_of(&sticks, [4, 5]), 0.35 * 0.25, 1e-6);
}

#[test]
fn every_bond_is_drawn_and_ends_inside_its_balls() {
    let mut random = Rng::with_seed(5);
    let molecule = molecule();
    for trial in 0..400 {
        let setting = |_| {
            let name = random.choice(["sphere_scale", "stick_radius"]).unwrap();
            let selection = format!("index {}-{}", random.u32(..5), random.u32(3..8));
            set(&molecule, name, 0.01 * 1000f32.powf(random.f32()), &selection)
        };
        let settings: Vec<Setting> = (0..trial % 5).map(setting).collect();
        for style in [Style::Sticks, Style::BallAndStick] {
            let (balls, sticks) = solids(&molecule, style, &settings);
            let count = |atom: usize| sticks.iter().filter(|stick| stick.atoms == [atom, atom + 1]).count();
            assert_eq!((0..7).map(count).collect::<Vec<_>>(), [1, 3, 1, 2, 1, 1, 0]);
            for stick in &sticks {
                for (atom, end) in stick.atoms.into_iter().zip(stick.ends) {
                    let rim = end.distance(molecule.positions[atom]) + stick.radius;
                    assert!(rim <= balls[atom] + 1e-4, "{style:?}: {rim} from atom {atom}, of radius {}", balls[atom]);
                }
            }
        }
    }
}

#[test]
fn transformed_shapes_move_and_share_their_geometry() {
    let molecule = molecule();
    let shapes = Shapes::build(&molecule, &whole(&molecule), &[], Style::Spacefill, &Progress::default()).unwrap();
    let transform = DAffine3::from_translation(DVec3::Y * 9.0) * DAffine3::from_rotation_z(1.0);
    let [moved, still] = [shapes.transformed(transform), shapes].map(figure);
    let [moved, still] = [&moved, &still].map(|figure| &figure.composite_layers()[0].world);
    assert!(moved.origin().distance(transform.transform_point3(still.origin())) < 1e-9);
    assert!(std::ptr::eq(moved.bodies().next().unwrap(), still.bodies().next().unwrap()));
}

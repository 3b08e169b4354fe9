//! The compact shape of a skewed box, and an Amber run in one.

use fastrand::Rng;
use glam::{BVec3, DMat3, DVec3, Vec3};
use lozenge::analysis::{CellShape, CompactCell};
use lozenge::model::Cell;

use crate::amber::{TopologyAtom, Variable, netcdf, prmtop, water};
use crate::helix::alanine;
use crate::periodic::{nearest_distance, vector, wrapped, xyz};
use crate::{Desk, Viewer, repository};

const EDGE: f64 = 40.0;
const OCTAHEDRON: [f64; 3] = [109.471_22; 3];
const DODECAHEDRON: [f64; 3] = [60.0, 60.0, 90.0];
const HEXAGONAL_PRISM: [f64; 3] = [90.0, 90.0, 120.0];

fn cell(angles: [f64; 3]) -> Cell {
    Cell::from_parameters(DVec3::splat(EDGE), angles.into(), BVec3::TRUE).unwrap()
}

/// Whether no image of a step is shorter.
fn is_shortest(edges: DMat3, step: DVec3) -> bool {
    step.length() < nearest_distance(edges, step) + 1e-3
}

fn positions(viewer: &mut Viewer, line: &str) -> Vec<DVec3> {
    viewer.run(line).files[0].structure.positions.iter().map(|position| position.as_dvec3()).collect()
}

#[test]
fn the_compact_cells_have_the_edges_of_their_polyhedra() {
    let shapes = [
        (OCTAHEDRON, vec![(EDGE / 6f64.sqrt(), 36)]),
        (DODECAHEDRON, vec![(EDGE * 6f64.sqrt() / 4.0, 24)]),
        ([60.0, 90.0, 60.001], vec![(EDGE * 6f64.sqrt() / 4.0, 24)]),
        (HEXAGONAL_PRISM, vec![(EDGE / 3f64.sqrt(), 12), (EDGE, 6)]),
    ];
    for (angles, lengths) in shapes {
        let cell = cell(angles);
        let edges = CompactCell::of(&cell).unwrap().edges();
        assert_eq!(edges.len(), lengths.iter().map(|(_, count)| count).sum::<usize>(), "{angles:?}");
        for (length, count) in lengths {
            assert_eq!(edges.iter().filter(|[start, end]| (start.distance(*end) - length).abs() < 0.01).count(), count);
        }
        for corner in edges.as_flattened().iter().map(|corner| corner - cell.centre()) {
            assert!(is_shortest(cell.vectors, 0.999 * corner) && !is_shortest(cell.vectors, 1.001 * corner));
        }
    }
    assert!(CompactCell::of(&cell([90.0; 3])).is_none());
}

#[test]
fn wrapping_gives_the_shape_that_is_named_or_else_the_one_that_was_written() {
    let desk = Desk::new();
    let mut random = Rng::with_seed(1);
    for angles in [OCTAHEDRON, DODECAHEDRON, HEXAGONAL_PRISM, [70.0, 100.0, 65.0]] {
        let cell = cell(angles);
        let edges = cell.vectors;
        let atoms = Vec::from_iter((0..600).map(|_| ("Ar", 100.0 * vector(&mut random))));
        desk.write("gas.xyz", xyz(edges, &atoms).repeat(2));
        let mut viewer = desk.open(&["gas.xyz"]);
        let is_triclinic = |positions: Vec<DVec3>| positions.iter().all(|&at| wrapped(edges, at).distance(at) < 1e-3);
        assert!(is_triclinic(positions(&mut viewer, "wrap on")));
        let compact = positions(&mut viewer, "frame 1; wrap compact");
        for (found, (_, written)) in compact.iter().zip(&atoms) {
            assert!(is_shortest(edges, found - cell.centre()) && nearest_distance(edges, found - written) < 1e-3);
        }
        assert_eq!(positions(&mut viewer, "wrap on"), compact);
        viewer.refuses("wrap round", "compact or triclinic");

        desk.write("compact.xyz", xyz(edges, &Vec::from_iter(compact.iter().map(|&at| ("Ar", at)))).repeat(2));
        let mut viewer = desk.open(&["compact.xyz"]);
        let outline = viewer.picture("hide everything");
        assert!(viewer.picture("wrap on") == outline);
        assert_eq!(viewer.app.document().files[0].modifiers.wrap, Some(CellShape::Compact));
        assert!(viewer.picture("wrap triclinic") != outline);
        assert!(is_triclinic(positions(&mut viewer, "")));
    }
}

const RESIDUES: usize = 12;
const PEPTIDE_ATOMS: usize = 5 * RESIDUES;
const WATERS: usize = 200;
const FRAMES: usize = 4;

pub fn topology() -> String {
    let peptide = (0..RESIDUES).flat_map(|_| alanine(0.0)).map(|(name, _)| TopologyAtom {
        name,
        mass: [("N", 14.01), ("O", 16.0)].iter().find(|(own, _)| *own == name).map_or(12.01, |&(_, mass)| mass),
        charge: 0.0,
        begins: (name == "N").then_some("ALA"),
    });
    let residue_bonds = |first: usize| [[0, 1], [1, 2], [2, 3], [1, 4], [2, 5]].map(|ends| ends.map(|end| first + end));
    let peptide_bonds = (0..PEPTIDE_ATOMS).step_by(5).flat_map(residue_bonds).filter(|&[_, end]| end < PEPTIDE_ATOMS);
    let waters = || (0..WATERS).map(|index| water(PEPTIDE_ATOMS + 3 * index));
    let atoms = Vec::from_iter(peptide.chain(waters().flat_map(|(atoms, _)| atoms)));
    let bonds = Vec::from_iter(peptide_bonds.chain(waters().flat_map(|(_, bonds)| bonds)));
    prmtop("Helix", &atoms, &bonds, Some([OCTAHEDRON[0], EDGE, EDGE, EDGE]))
}

/// The helix grows by a fiftieth in each frame.
fn helix(frame: usize) -> Vec<Vec3> {
    let atoms = (0..RESIDUES).flat_map(|residue| alanine(residue as f32));
    atoms.map(|(_, position)| position * (1.0 + frame as f32 / 50.0)).collect()
}

/// Frames 2.5 ps apart, in which the helix drifts through the faces and each atom has been wrapped by itself.
pub fn trajectory() -> Vec<u8> {
    let mut random = Rng::with_seed(1);
    let frame = |frame: usize| {
        let mut atoms = Vec::from_iter(helix(frame).iter().map(|atom| atom + Vec3::splat(7.0 * frame as f32)));
        for oxygen in (0..WATERS).map(|_| (100.0 * vector(&mut random)).as_vec3()) {
            atoms.extend([oxygen, oxygen + Vec3::new(0.76, 0.58, 0.0), oxygen + Vec3::new(-0.76, 0.58, 0.0)]);
        }
        atoms.iter().map(|atom| wrapped(cell(OCTAHEDRON).vectors, atom.as_dvec3()).as_vec3()).collect()
    };
    let variables = [
        Variable::of_frames("time", (0..FRAMES).map(|frame| vec![100.0 + 2.5 * frame as f64]).collect()),
        Variable::of_vectors("coordinates", &Vec::from_iter((0..FRAMES).map(frame))),
        Variable::of_frames("cell_lengths", vec![vec![EDGE; 3]; FRAMES]),
        Variable::of_frames("cell_angles", vec![OCTAHEDRON.into(); FRAMES]),
    ];
    netcdf(2, PEPTIDE_ATOMS + 3 * WATERS, Some(0), &variables)
}

#[test]
fn the_example_of_an_amber_run() {
    let desk = Desk::new();
    desk.write("system.prmtop", topology());
    desk.write("run.nc", trajectory());
    desk.render(&["system.prmtop", "run.nc", "--script", &repository("examples/amber.txt")]);

    let trace = Vec::from_iter(helix(0).into_iter().skip(1).step_by(5));
    let middle = trace.iter().sum::<Vec3>() / RESIDUES as f32;
    let gyration = (trace.iter().map(|atom| atom.distance_squared(middle)).sum::<f32>() / RESIDUES as f32).sqrt();
    let table = std::fs::read_to_string(desk.path("amber.csv")).unwrap();
    assert_eq!(table.lines().count(), 1 + FRAMES);
    for (frame, row) in table.lines().skip(1).enumerate() {
        let growth = frame as f32 / 50.0;
        let ends = (1.0 + growth) * trace[0].distance(trace[RESIDUES - 1]);
        let expected = [frame as f32, 100.0 + 2.5 * frame as f32, ends, growth * gyration];
        let found = Vec::from_iter(row.split(',').map(|value| value.parse::<f32>().unwrap()));
        assert!(found.len() == 4 && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 2e-3), "{table}");
    }

    let mut viewer = desk.open(&["amber.lozenge"]);
    let atoms = positions(&mut viewer, "");
    let edges = viewer.run("").files[0].structure.cell.unwrap().vectors;
    let centroid = |atoms: &[DVec3]| atoms.iter().sum::<DVec3>() / atoms.len() as f64;
    let (peptide, waters) = atoms.split_at(PEPTIDE_ATOMS);
    for water in waters.chunks(3) {
        assert!(water[1].distance(water[2]) < 1.53 && is_shortest(edges, centroid(water) - centroid(peptide)));
    }
    assert!(viewer.picture("") != viewer.picture("hide everything, water"));
}

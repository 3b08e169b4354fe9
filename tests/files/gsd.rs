//! GSD files: what later frames take from frame 0, sizes, boxes, and files that grow or are replaced.

use fastrand::Rng;
use glam::{BVec3, DVec3};
use lozenge::formats::Format;
use lozenge::progress::Progress;

use crate::writers::Sample;
use crate::writers::run_files::{Chunk, gsd, gsd_of_waters};
use crate::{Folder, assert_near, assert_refused, bond_list, numbers, parse, read_all};

/// Particles in a row, 1 apart.
fn row(particles: u32) -> Vec<Chunk> {
    let positions: Vec<f32> = (0..particles).flat_map(|x| [x as f32, 0.0, 0.0]).collect();
    vec![Chunk::integers("particles/N", 1, &[particles]), Chunk::reals("particles/position", 3, &positions)]
}

fn pair_with(chunks: impl IntoIterator<Item = Chunk>) -> Vec<u8> {
    gsd(&[row(2).into_iter().chain(chunks).collect()])
}

#[test]
fn a_frame_takes_what_it_lacks_from_frame_0_if_it_has_as_many_particles() {
    let first = [
        Chunk::texts("particles/types", &["head", "tail"]),
        Chunk::integers("particles/typeid", 1, &[1, 0]),
        Chunk::reals("particles/mass", 1, &[2.0, 3.0]),
        Chunk::integers("bonds/N", 1, &[1]),
        Chunk::integers("bonds/group", 2, &[1, 0]),
    ];
    let heavier = vec![Chunk::doubles("particles/mass", 1, &[4.0, 5.0])];
    let moved = vec![Chunk::doubles("particles/position", 3, &[0.0, 0.0, 0.0, 0.0, 1.5, 0.0])];
    let (frames, _) = read_all("a.gsd", gsd(&[[&row(2)[..], &first].concat(), heavier, moved, row(3)]));
    let masses: Vec<_> = frames.iter().map(|frame| numbers(frame, "mass")).collect();
    assert_eq!(masses, [vec![2.0, 3.0], vec![4.0, 5.0], vec![2.0, 3.0], vec![1.0; 3]]);
    assert_eq!(frames.iter().map(|frame| frame.names.get(0)).collect::<Vec<_>>(), ["tail", "tail", "tail", "head"]);
    assert_eq!(frames[2].types, [2, 1]);
    assert_near(frames[1].positions[1], [1.0, 0.0, 0.0]);
    assert_near(frames[2].positions[1], [0.0, 1.5, 0.0]);
    assert!(frames.iter().all(|frame| bond_list(frame) == "0-1"));
}

#[test]
fn types_and_bonds_that_change_are_those_of_their_own_frame() {
    let bonded = [Chunk::integers("bonds/N", 1, &[1]), Chunk::integers("bonds/group", 2, &[0, 1])];
    let unbonded = vec![Chunk::integers("bonds/N", 1, &[0])];
    let retyped = vec![Chunk::integers("particles/typeid", 1, &[0, 2])];
    let (frames, _) = read_all("a.gsd", gsd(&[[&row(2)[..], &bonded].concat(), row(2), unbonded, retyped, row(2)]));
    assert_eq!(frames.iter().map(|frame| frame.bonds.len()).collect::<Vec<_>>(), [1, 1, 0, 1, 1]);
    assert_eq!(frames.iter().map(|frame| frame.types[1]).collect::<Vec<_>>(), [1, 1, 1, 3, 1]);
}

#[test]
fn the_step_and_the_logged_numbers_are_the_values_of_a_frame() {
    let bytes = pair_with([
        Chunk::integers("configuration/step", 1, &[4_000_000_001]),
        Chunk::doubles("log/md/compute/ThermodynamicQuantities/pressure", 1, &[0.5]),
        Chunk::doubles("log/md/pair/LJ/energy", 1, &[-3.0]),
        Chunk::doubles("log/md/bond/Harmonic/energy", 1, &[2.0]),
        Chunk::doubles("log/particles/md/pair/LJ/energies", 1, &[-1.5, -1.5]),
    ]);
    let structure = parse("a.gsd", bytes);
    let values: Vec<_> = structure.frame_values.iter().map(|value| (&*value.name, value.value)).collect();
    assert_eq!(values, [("step", 4_000_000_001.0), ("pressure", 0.5), ("LJ_energy", -3.0), ("Harmonic_energy", 2.0)]);
}

#[test]
fn the_box_is_centred_and_its_tilts_are_factors() {
    let cell = |numbers| parse("a.gsd", pair_with([Chunk::reals("configuration/box", 1, numbers)])).cell.unwrap();
    let tilted = cell(&[10.0, 8.0, 4.0, 0.5, 0.25, -0.5]);
    assert_eq!(tilted.vectors.to_cols_array_2d(), [[10.0, 0.0, 0.0], [4.0, 8.0, 0.0], [1.0, -2.0, 4.0]]);
    assert_eq!(tilted.origin, DVec3::new(-7.5, -3.0, -2.0));
    assert_eq!(cell(&[10.0, 8.0, 0.0, 0.0, 0.0, 0.0]).periodic, BVec3::new(true, true, false));
}

#[test]
fn radii_come_from_spherical_shapes_or_else_from_diameters() {
    let radius = |shape| {
        let chunks =
            [Chunk::reals("particles/diameter", 1, &[0.8, 1.2]), Chunk::texts("particles/type_shapes", &[shape])];
        parse("a.gsd", pair_with(chunks)).radius(1)
    };
    assert_eq!(radius(r#"{"type": "Sphere", "diameter": 3.0}"#), 1.5);
    assert_eq!(radius("{}"), 0.6);
    assert_eq!(parse("a.gsd", pair_with([])).radius(1), 0.5);
}

#[test]
fn chunks_that_do_not_fit_are_refused() {
    assert_refused("a.gsd", pair_with([Chunk::reals("particles/mass", 1, &[1.0])]), "has 1 rows, but there are 2");
    assert_refused("a.gsd", pair_with([Chunk::reals("particles/velocity", 1, &[0.0; 2])]), "should have 3");
    assert_refused("a.gsd", pair_with([Chunk::integers("particles/typeid", 1, &[0, 70_000])]), "65535 types");
    assert_refused("a.gsd", gsd(&[vec![Chunk::integers("particles/N", 1, &[900_000_000])]]), "but no positions");
}

#[test]
fn a_file_may_grow_though_its_index_changes_but_may_not_be_replaced() {
    let folder = Folder::new();
    let progress = Progress::default();
    let run = |seed| Sample::new(Format::GSD, 5, 4, &mut Rng::with_seed(seed)).frames;
    let source = folder.open("a.gsd", gsd_of_waters(&run(1)[..2])).unwrap();
    assert_eq!(source.frames(&progress).unwrap(), 2);

    folder.write("a.gsd", gsd_of_waters(&run(1)));
    assert_eq!(source.refresh(&progress).unwrap(), 4);
    assert_near(source.read(3, &progress).unwrap().positions[7], run(1)[3][7]);

    folder.write("a.gsd", gsd_of_waters(&run(2)));
    assert!(source.read(1, &progress).unwrap_err().to_string().contains("has been rewritten"));
}

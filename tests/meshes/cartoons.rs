//! Cartoons of ideal peptides and nucleic acids.

use std::collections::BTreeSet;

use glam::{BVec3, DMat3, DVec3, Vec3};
use lozenge::model::{AtomSet, Cell, Column, Structure, Values};
use lozenge::progress::Progress;
use lozenge::select::Expression;
use lozenge::shapes::{Cartoon, CartoonParameters, CartoonShape, Mesh, Varying};

use crate::polymers::{
    ALPHA, BETA, POLYPROLINE, atom_lines, hairpin, nucleic_acid, only, parse, peptide, protein, ring, wrapped,
};
use crate::{assert_closed, assert_within, corners, pieces, volume, whole};

fn cartoon_of(structure: &Structure, selection: &str) -> Mesh {
    let parts = Expression::parse(selection).unwrap().evaluate(structure).unwrap().cut(&whole(structure));
    Cartoon::new(structure, &parts, &CartoonParameters::default().into())
        .unwrap()
        .mesh(&parts[0], &Progress::default())
        .unwrap()
}

fn cartoon(structure: &Structure) -> Mesh {
    let mesh = cartoon_of(structure, "all");
    assert_closed(&mesh);
    mesh
}

fn cartoon_with(structure: &Structure, sizes: Varying<CartoonParameters>) -> Mesh {
    let parts = whole(structure);
    let mesh = Cartoon::new(structure, &parts, &sizes).unwrap().mesh(&parts[0], &Progress::default()).unwrap();
    assert_closed(&mesh);
    mesh
}

/// The vertices of a residue, counted from 0.
fn vertices<'a>(structure: &'a Structure, mesh: &'a Mesh, residue: usize) -> impl Iterator<Item = Vec3> {
    let own =
        mesh.positions.iter().zip(&mesh.atoms).filter(move |(_, atom)| structure.residue_of(**atom) == Some(residue));
    own.map(|(&position, _)| position)
}

pub fn spread(values: impl Iterator<Item = f32>) -> f32 {
    let (low, high) =
        values.fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)));
    high - low
}

#[test]
fn a_helix_lies_flat_on_a_cylinder() {
    let helix = peptide(&[ALPHA; 16]);
    let alpha = |index: usize| helix[index][1].1;
    let inward = |index: usize| (alpha(index - 1) + alpha(index + 1) - 2.0 * alpha(index)).normalize();
    let axis = inward(5).cross(inward(6)).normalize();
    let radius = (alpha(6) - alpha(5)).reject_from(axis).length() / inward(5).distance(inward(6));
    for structure in [protein(&helix), protein(&only("CA", helix.clone()))] {
        let mesh = cartoon(&structure);
        let from_axis = |point: Vec3| (point - alpha(5) - inward(5) * radius).reject_from(axis).length();
        let middle = || (4..12).flat_map(|residue| vertices(&structure, &mesh, residue));
        assert!(middle().all(|point| (from_axis(point) - radius).abs() < 0.3));
        assert!(spread(vertices(&structure, &mesh, 8).map(|point| point.dot(axis))) > 3.5);
        assert_eq!(pieces(&mesh), 1);
    }
}

#[test]
fn a_strand_has_no_pleats_and_ends_in_an_arrow() {
    let strand = peptide(&[[-139.0, 135.0]; 9]);
    let alpha = |index: usize| strand[index][1].1;
    let along = (alpha(6) - alpha(2)).normalize();
    let pleat = (alpha(4) - alpha(3).midpoint(alpha(5))).normalize();
    let structure = parse(&format!("SHEET    1   A 2 ALA A   2  ALA A   7  0\n{}", atom_lines("ALA", &strand)));
    let mesh = cartoon(&structure);
    let extent =
        |residue, direction: Vec3| spread(vertices(&structure, &mesh, residue).map(|point| point.dot(direction)));
    let middle = |residue| {
        vertices(&structure, &mesh, residue).map(|point| point.dot(pleat)).sum::<f32>()
            / vertices(&structure, &mesh, residue).count() as f32
    };
    assert!(spread((3..6).map(|residue| alpha(residue).dot(pleat))) > 1.5 && spread((3..6).map(middle)) < 0.2);
    let [shaft, head, tail] = [4, 6, 8].map(|residue| extent(residue, along.cross(pleat)));
    assert!(head > 1.5 * shaft && shaft > 2.0 * tail, "{shaft} {head} {tail}");
}

#[test]
fn each_triangle_has_one_colour() {
    let structure = protein(&[hairpin(), peptide(&[&[ALPHA; 8][..], &[POLYPROLINE; 3]].concat())].concat());
    let mesh = cartoon(&structure);
    assert!(
        mesh.triangles.iter().all(|triangle| triangle
            .map(|vertex| mesh.atoms[vertex as usize])
            .windows(2)
            .all(|pair| pair[0] == pair[1]))
    );
    let atoms: BTreeSet<u32> = mesh.atoms.iter().copied().collect();
    assert_eq!(atoms, (0..25).map(|residue| 4 * residue + 1).collect());
}

#[test]
fn a_selection_is_a_closed_piece_of_the_whole() {
    let structure = protein(&hairpin());
    let all = cartoon(&structure);
    let some = cartoon_of(&structure, "resi 3+6-9");
    assert_closed(&some);
    assert_eq!(pieces(&some), 2);
    assert!(vertices(&structure, &some, 6).eq(vertices(&structure, &all, 6)));
    assert_eq!(cartoon_of(&structure, "name O"), Mesh::default());
}

#[test]
fn only_dashes_span_a_gap_and_nothing_spans_a_box() {
    let mut gapped = peptide(&[ALPHA; 13]);
    gapped[6].clear();
    for structure in [protein(&gapped), protein(&only("CA", gapped))] {
        let sizes = CartoonParameters { cartoon_gaps: false, ..CartoonParameters::default() };
        assert_eq!(pieces(&cartoon_with(&structure, sizes.into())), 2);
        // The ends are over 4 Å apart, and there is a dash for each 1.5 Å.
        assert!((4..=5).contains(&pieces(&cartoon(&structure))));
        assert_eq!(pieces(&cartoon_of(&structure, "not resi 8")), 2);
    }

    for mut structure in [protein(&peptide(&[BETA; 12])), parse(&atom_lines("DC", &nucleic_acid(12)))] {
        structure.positions.iter_mut().filter(|position| position.x > 3.0).for_each(|position| position.x -= 60.0);
        assert!(corners(&cartoon(&structure)).all(|[a, b, c]| a.distance(b).max(a.distance(c)) < 7.0));
    }
}

#[test]
fn a_lone_residue_shows_and_ions_do_not() {
    let others = "HETATM    2 CA    CA A 101       9.000   0.000   0.000  1.00  0.00          CA\n\
                  ATOM      3  P   POPC  102      19.000   0.000   0.000  1.00  0.00           P\n";
    let mesh = cartoon(&parse(&(atom_lines("ALA", &peptide(&[ALPHA])) + others)));
    assert!(volume(&mesh) > 1.0 && mesh.atoms.iter().all(|&atom| atom == 1));
}

#[test]
fn force_field_names_and_later_locations_change_nothing() {
    let helix = peptide(&[ALPHA; 8]);
    let text = atom_lines("ALA", &helix);
    let expected = cartoon(&parse(&text)).positions;
    assert_eq!(
        cartoon(&parse(&text.replace("ALA", "HSD").replace(" O   HSD A   8", " OT1 HSD A   8"))).positions,
        expected
    );

    let other = atom_lines("ALA", &peptide(&[BETA; 8])).replace(" ALA A   4", "BSER A   4").replace(" ALA", "BALA");
    let first: Vec<&str> = text.lines().collect();
    let second: Vec<&str> = other.lines().collect();
    let both = first.chunks(4).zip(second.chunks(4)).flat_map(|(first, second)| [first, second].concat());
    assert_eq!(cartoon(&parse(&both.collect::<Vec<_>>().join("\n").replace(" ALA", "AALA"))).positions, expected);
}

#[test]
fn a_nucleotide_has_a_plate_on_a_rod() {
    let structure = parse(&atom_lines("DC", &nucleic_acid(6)));
    let mesh = cartoon(&structure);
    let backbone = cartoon_of(&structure, "backbone");
    assert_eq!((pieces(&mesh), pieces(&backbone)), (13, 1));
    // A hexagon and a rod, both grown by 0.3 Å.
    assert_within((volume(&mesh) - volume(&backbone)) / 6.0, 4.35 + 0.9, 0.1);
    assert_eq!(cartoon(&parse(&atom_lines("DC", &nucleic_acid(6)).replace('\'', "*"))), mesh);
    assert_eq!(pieces(&cartoon(&parse(&atom_lines("DC", &only("P", nucleic_acid(6)))))), 1);
}

#[test]
fn many_copies_get_fewer_triangles_and_coincident_atoms_stay_finite() {
    let mut structure = protein(&[peptide(&[ALPHA; 150]), hairpin()].concat());
    let mut parts = whole(&structure);
    parts[0].operators = parts[0].operators.repeat(1 << 20);
    let coarse = Cartoon::new(&structure, &parts, &CartoonParameters::default().into())
        .unwrap()
        .mesh(&parts[0], &Progress::default())
        .unwrap();
    assert_closed(&coarse);
    assert!(10 * coarse.triangles.len() < cartoon(&structure).triangles.len());

    structure.positions.fill(Vec3::ONE);
    let collapsed = cartoon_of(&structure, "all");
    assert!(collapsed.positions.iter().chain(&collapsed.normals).all(|vector| vector.is_finite()));
}

#[test]
fn a_periodic_box_cuts_a_cartoon_and_is_never_crossed() {
    let cell = Cell::new(DVec3::ZERO, DMat3::IDENTITY * 30.0, BVec3::TRUE).unwrap();
    for structure in [protein(&peptide(&[ALPHA; 16])), protein(&ring(14)), parse(&atom_lines("DC", &nucleic_acid(8)))] {
        for shift in (0..12).map(|step| DVec3::new(1.0, 0.7, -1.3) * f64::from(step)) {
            let mesh = cartoon(&wrapped(&structure, cell, shift));
            assert!(corners(&mesh).all(|[a, b, c]| a.distance(b).max(a.distance(c)) < 9.0), "{shift}");
        }
    }
}

#[test]
fn one_bead_for_each_nucleotide_gives_a_tube() {
    for name in ["C4'", "C3'", "C1'"] {
        let mut beads = only("C4'", nucleic_acid(9));
        assert_eq!(pieces(&cartoon(&parse(&atom_lines("U", &beads).replace("C4'", name)))), 1);
        beads[4].clear();
        let sizes = CartoonParameters { cartoon_gaps: false, ..CartoonParameters::default() };
        assert_eq!(pieces(&cartoon_with(&parse(&atom_lines("U", &beads).replace("C4'", name)), sizes.into())), 2);
    }
}

#[test]
fn a_ring_is_closed() {
    let ring = ring(12);
    let joint = ring[11][2].1.midpoint(ring[0][0].1);
    let gap = |residues| {
        cartoon(&protein(residues)).positions.iter().map(|vertex| vertex.distance(joint)).fold(9.0, f32::min)
    };
    assert!(gap(&ring) < 0.3);
    let mut open = ring.clone();
    open[11][2].1.z += 3.0;
    assert!(gap(&open) > 0.7);
}

#[test]
fn a_cartoon_passes_through_a_chromophore() {
    let line = |(index, line): (usize, &str)| match index / 4 + 1 {
        number @ 4..=6 => {
            let name = format!("{}{}", line[13..16].trim(), number - 3);
            format!("HETATM    1  {name:<3} CRO A   5{}\n", &line[26..])
        }
        _ => format!("{line}\n"),
    };
    let text = atom_lines("ALA", &peptide(&[BETA; 9]));
    let structure = parse(&text.lines().enumerate().map(line).collect::<String>());
    let mesh = cartoon_of(&structure, "polymer");
    assert_eq!((structure.residue_count(), pieces(&mesh)), (7, 1));
    assert!(vertices(&structure, &mesh, 3).count() > 0);
    assert_eq!(Expression::parse("ligand").unwrap().evaluate(&structure).unwrap().count(), 12);
}

#[test]
fn a_tube_is_round_through_side_chains_and_putty_swells_with_the_b_factor() {
    let strand = peptide(&[BETA; 16]);
    let mut structure = protein(&strand);
    // Half of the residues lie one standard deviation above the mean, and half one below.
    let values = (0..structure.len() as u32).map(|atom| if structure.residue_of(atom) < Some(8) { 10.0 } else { 50.0 });
    let values = Values::Real(values.collect::<Vec<f32>>().into());
    structure.columns = vec![Column { name: "b_factor".into(), values }];
    let radius = |structure: &Structure, cartoon_shape, residue: usize| {
        let sizes = Varying::from(CartoonParameters { cartoon_shape, ..CartoonParameters::default() });
        let mesh = cartoon_with(structure, sizes.with_context(AtomSet::all(structure.len())));
        // The ring in the middle of a residue lies about its alpha carbon.
        let alpha = strand[residue][1].1;
        let mut distances: Vec<f32> =
            vertices(structure, &mesh, residue).map(|vertex| vertex.distance(alpha)).collect();
        distances.sort_by(f32::total_cmp);
        distances[8]
    };
    assert_within(radius(&structure, CartoonShape::Tube, 4), 0.45, 0.02);
    assert_within(radius(&structure, CartoonShape::Putty, 4), 0.45 * 0.6, 0.02);
    assert_within(radius(&structure, CartoonShape::Putty, 12), 0.45 * 1.5f32.powf(1.5), 0.02);
    structure.is_predicted = true;
    assert_within(radius(&structure, CartoonShape::Putty, 12), 0.45 * 0.6, 0.02);
}

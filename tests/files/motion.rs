//! Fits, periodic repair and measurements, against motions that are known because the test made them.

use fastrand::Rng;
use glam::{BVec3, DAffine3, DMat3, DQuat, DVec3, Vec3};
use lozenge::analysis::{self, AtomGroup, CellShape, IndexedPoint, Molecules, PairSearch, ReferenceFrame, Repair};
use lozenge::model::{AtomSet, Bond, BondKind, Cell, Element, Structure};
use lozenge::progress::Progress;

use crate::{assert_near, parse};

fn vector(random: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0))
}

fn motion(random: &mut Rng) -> DAffine3 {
    let rotation = DQuat::from_scaled_axis(3.0 * vector(random).as_dvec3());
    DAffine3::from_rotation_translation(rotation, 50.0 * vector(random).as_dvec3())
}

fn moved(points: &[Vec3], motion: DAffine3) -> Vec<Vec3> {
    points.iter().map(|point| motion.transform_point3(point.as_dvec3()).as_vec3()).collect()
}

#[test]
fn a_fit_undoes_any_motion_but_never_mirrors() {
    let mut random = Rng::with_seed(1);
    for count in (1..6).cycle().take(100) {
        let points: Vec<Vec3> = (0..count).map(|_| 20.0 * vector(&mut random)).collect();
        let away = moved(&points, motion(&mut random));
        let back = moved(&away, analysis::superposition(&away, &points));
        back.into_iter().zip(&points).for_each(|(found, &expected)| assert_near(found, expected));
    }
    // The best that a rotation can do for a mirror image is to leave the shortest axis reversed.
    let star = [Vec3::X * 3.0, Vec3::Y * 2.0, Vec3::Z].map(|arm| [arm, -arm]).concat();
    let mirrored: Vec<Vec3> = moved(&star, motion(&mut random)).into_iter().map(|point| -point).collect();
    assert!((analysis::rmsd(&mirrored, &star) - (8.0f64 / 6.0).sqrt()).abs() < 1e-5);
    assert_eq!(analysis::rmsd(&[], &[]), 0.0);
}

#[test]
fn principal_axes_run_from_the_longest_to_the_shortest() {
    let motion = motion(&mut Rng::with_seed(2));
    let star = [Vec3::X, Vec3::Y * 5.0, Vec3::Z * 2.0].map(|arm| [arm, -arm]).concat();
    let (centre, axes) = analysis::principal_axes(&moved(&star, motion));
    assert_near(centre.as_vec3(), motion.translation.as_vec3());
    for (found, expected) in [1, 2, 0].into_iter().enumerate() {
        assert!(axes.col(found).dot(motion.matrix3.col(expected)).abs() > 0.99999);
    }
    assert!(axes.determinant() > 0.99999 && analysis::principal_axes(&[]).1.is_finite());
}

/// Two chains side by side and many pairs, in a skewed box: as they are, and wrapped atom by atom.
fn simulation(random: &mut Rng) -> (Vec<Vec3>, Structure) {
    let vectors = DMat3::from_cols(DVec3::X * 60.0, DVec3::Y * 60.0, DVec3::new(30.0, 30.0, 42.4));
    let cell = Cell::new(DVec3::new(-5.0, 3.0, 0.0), vectors, BVec3::TRUE).unwrap();
    let helix =
        |atom: u32| Vec3::new((atom % 50) as f32, (atom as f32).sin(), (atom / 50 * 6) as f32 + (atom as f32).cos());
    let mut truth = moved(&(0..100).map(helix).collect::<Vec<_>>(), motion(random));
    truth.extend((0..200).flat_map(|_| {
        let first = 90.0 * vector(random);
        [first, first + vector(random)]
    }));
    let wrap = |point: &Vec3| {
        (cell.origin + vectors * (vectors.inverse() * (point.as_dvec3() - cell.origin)).fract_gl()).as_vec3()
    };
    let starts = (0..99).filter(|&atom| atom != 49).chain((100..500).step_by(2));
    let bonds = starts.map(|atom| Bond::new(atom, atom + 1, BondKind::Single)).collect();
    let structure = Structure::from_atoms("", truth.iter().map(wrap).collect(), vec![Element::C; 500], bonds);
    (truth, Structure { cell: Some(cell), ..structure })
}

fn repaired(mut structure: Structure, repair: Repair) -> Structure {
    let molecules = Molecules::new(&structure, &structure.bonds).unwrap();
    repair.apply(&mut structure, &molecules).unwrap();
    structure
}

#[test]
fn molecules_are_made_whole_centred_and_wrapped_in_a_skewed_box() {
    let mut random = Rng::with_seed(3);
    let chains = AtomSet::from_atoms(500, 0..100);
    for _ in 0..20 {
        let (truth, split) = simulation(&mut random);
        let cell = split.cell.unwrap();
        let fractions = |points: &[Vec3]| {
            (cell.vectors.inverse()
                * (points.iter().map(|point| point.as_dvec3()).sum::<DVec3>() / points.len() as f64 - cell.origin))
                .as_vec3()
        };
        let found = repaired(
            split.clone(),
            Repair { whole: true, centre: Some(&chains), wrap: Some(CellShape::Triclinic), ..Repair::default() },
        )
        .positions;
        for [a, b] in split.bonds.iter().map(|bond| bond.atoms.map(|atom| atom as usize)).chain([[0, 99]]) {
            assert_near(found[a] - found[b], truth[a] - truth[b]);
        }
        assert_near(fractions(&found[..100]), [0.5; 3]);
        assert!(found[100..].chunks(2).all(|pair| (fractions(pair) - 0.5).abs().max_element() < 0.5001));

        let unwrapped = Structure { positions: truth.into(), ..split.clone() };
        let wrapped = repaired(unwrapped, Repair { wrap: Some(CellShape::Triclinic), ..Repair::default() }).positions;
        wrapped.iter().zip(&split.positions).for_each(|(&found, &expected)| assert_near(found, expected));
    }
}

#[test]
fn a_fit_holds_a_split_complex_still_and_turns_the_cell_with_it() {
    let mut random = Rng::with_seed(4);
    let chains = AtomSet::from_atoms(500, 0..100);
    let (_, first) = simulation(&mut random);
    let reference = ReferenceFrame::new(&first, &Molecules::new(&first, &first.bonds).unwrap(), &chains).unwrap();
    for _ in 0..10 {
        let (truth, split) = simulation(&mut random);
        let fitted = repaired(split, Repair { fit: Some((&chains, &reference)), ..Repair::default() });
        fitted.positions.iter().zip(reference.positions()).for_each(|(&found, &expected)| assert_near(found, expected));
        for atom in (100..500).step_by(2) {
            let edges = fitted.cell.unwrap().vectors;
            let step = fitted.positions[atom + 1] - fitted.positions[atom];
            let nearest = step - (edges * (edges.inverse() * step.as_dvec3()).round()).as_vec3();
            assert!((nearest.length() - truth[atom].distance(truth[atom + 1])).abs() < 1e-3);
        }
    }
}

#[test]
fn a_virtual_site_stays_with_its_water() {
    let water = parse(
        "a.gro",
        "\n4\n    1SOL     OW    1   0.010   0.500   0.500\n    1SOL    HW1    2   2.950   0.570   0.500\n    1SOL    HW2    3   2.950   0.430   0.500\n    1SOL     MW    4   2.995   0.500   0.500\n3 3 3\n",
    );
    let bonds = analysis::bonds(&water, &Progress::default()).unwrap().into();
    let whole = repaired(Structure { bonds, ..water }, Repair { whole: true, ..Repair::default() });
    assert_near(whole.positions[1], [-0.5, 5.7, 5.0]);
    assert_near(whole.positions[3], [-0.05, 5.0, 5.0]);
}

#[test]
fn angles_have_their_textbook_values_and_signs() {
    let tetrahedral = analysis::angle([DVec3::ONE, DVec3::ZERO, DVec3::new(1.0, -1.0, -1.0)]);
    assert!((tetrahedral - 109.471_22).abs() < 1e-4);
    // Seen along +z, a turn from +x to +y is clockwise.
    for degrees in [-179.0f64, -60.0, 0.0, 35.0, 120.0] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let points = [DVec3::new(1.0, 0.0, -0.4), DVec3::ZERO, DVec3::Z * 1.5, DVec3::new(cos, sin, 2.0)];
        assert!((analysis::dihedral(points) - degrees).abs() < 1e-9);
    }
    assert_eq!((analysis::angle([DVec3::ZERO; 3]), analysis::dihedral([DVec3::ZERO; 4])), (0.0, 0.0));
}

#[test]
fn the_closest_pair_is_that_of_a_full_search() {
    let mut random = Rng::with_seed(5);
    let closest = |a: &[Vec3], b: &[Vec3]| {
        let [a, b] = [a, b].map(|all| all.iter().zip(0..).map(|(&position, index)| IndexedPoint { position, index }));
        analysis::closest_pair(&a.collect::<Vec<_>>(), b.collect(), f32::MAX, |_, _| true).unwrap()
    };
    for gap in [0.0, 10.0, 45.0, 3000.0] {
        let [a, b] = [0.0, gap].map(|x| (0..400).map(|_| 20.0 * vector(&mut random) + Vec3::X * x).collect::<Vec<_>>());
        let least = a.iter().flat_map(|a| b.iter().map(|b| a.distance(*b))).fold(f32::INFINITY, f32::min);
        let [first, second] = closest(&a, &b).unwrap().indices.map(|index| index as usize);
        assert_eq!(a[first].distance(b[second]), least);
    }
    assert_eq!(closest(&[Vec3::ZERO], &[]), None);
}

#[test]
fn polar_contacts_need_a_donor_an_acceptor_and_room_between_them() {
    let contacts = |rows: &[&str]| {
        let structure = parse("a.xyz", format!("{}\n\n{}\n", rows.len(), rows.join("\n")));
        let bonds = analysis::bonds(&structure, &Progress::default()).unwrap();
        let atoms = AtomSet::all(rows.len());
        let side = AtomGroup { structure: &structure, bonds: &bonds, atoms: &atoms };
        let search = PairSearch { groups: [side; 2], frame: None, cutoff: analysis::POLAR_REACH, limit: usize::MAX };
        search.polar_contacts().unwrap().iter().map(|pair| pair.atoms).collect::<Vec<_>>()
    };
    let with_carbonyl = |rows: &[&str]| contacts(&[&["C -1.22 0 0", "O 0 0 0"], rows].concat());
    assert_eq!(with_carbonyl(&["O 2.8 0 0"]), [[1, 2]]);
    assert_eq!(with_carbonyl(&["N 2.9 0 0", "C 3.6 1.2 0"]), [[1, 2]]);
    assert_eq!(with_carbonyl(&["O 2.8 0 0", "H 1.85 0 0", "H 3.05 0.92 0"]), [[1, 2]]);
    let too_far = &["O 3.6 0 0"][..];
    let second_carbonyl = &["O 2.8 0 0", "C 4.02 0 0"][..];
    let behind = &["O -1.5 2.7 0"][..];
    let turned_away = &["O 2.8 0 0", "H 3.38 0.76 0", "H 3.38 -0.76 0"][..];
    for rows in [too_far, second_carbonyl, behind, turned_away, &["N 2.9 0 0", "Fe 4.9 0 0"]] {
        assert!(with_carbonyl(rows).is_empty(), "{rows:?}");
    }
}

//! Sets against lists of flags, and distances against trying every pair.

use fastrand::Rng;
use glam::{BVec3, DAffine3, DMat3, DVec3, IVec3, Vec3};
use lozenge::model::{AssemblyPart, AtomSet, Cell, Structure};
use lozenge::select::{Environment, Expression};

#[test]
fn sets_behave_like_lists_of_flags() {
    let mut random = Rng::with_seed(1);
    for atoms in [0, 1, 63, 64, 65, 128, 500].repeat(20) {
        let mut runs = || (0..4).map(|_| random.u32(..=atoms + 9)..random.u32(..=atoms + 9)).collect::<Vec<_>>();
        let first = runs();
        let second = runs();
        let [a, b] = [&first, &second].map(|runs| AtomSet::from_runs(atoms as usize, runs.clone()));
        let holds = |set: AtomSet, rule: fn(bool, bool) -> bool| {
            let flags = |atom: &u32| [&first, &second].map(|runs| runs.iter().any(|run| run.contains(atom)));
            let expected: Vec<u32> = (0..atoms).filter(|atom| rule(flags(atom)[0], flags(atom)[1])).collect();
            assert_eq!(set.runs().flatten().collect::<Vec<_>>(), expected);
            assert_eq!((set.count(), set.is_empty()), (expected.len(), expected.is_empty()));
            assert_eq!(set, AtomSet::from_fn(atoms as usize, |atom| expected.contains(&(atom as u32))));
            assert_eq!(set.runs().count(), expected.chunk_by(|a, b| a + 1 == *b).count());
        };
        holds(a.clone() & &b, |a, b| a && b);
        holds(a.clone() | &b, |a, b| a || b);
        holds(a.clone() - &b, |a, b| a && !b);
        holds(!a.clone(), |a, _| !a);
        holds(a.clone().filter(|(): &mut (), atom| b.contains(atom)), |a, b| a && b);
        let cut = a.cut(&[AssemblyPart { atoms: b.runs().collect(), operators: vec![DAffine3::IDENTITY] }]);
        assert_eq!(b.runs().any(|run| a.meets(run)), cut[0].atom_count() > 0);
        holds(AtomSet::from_runs(atoms as usize, cut[0].atoms.clone()), |a, b| a && b);
    }
}

#[test]
fn distances_find_what_trying_every_pair_finds() {
    let mut random = Rng::with_seed(2);
    let vectors = DMat3::from_cols(DVec3::X * 50.0, DVec3::new(15.0, 45.0, 0.0), DVec3::new(-10.0, 20.0, 40.0));
    let mut positions: Vec<Vec3> =
        (0..1500).map(|_| (vectors * DVec3::from([(); 3].map(|()| random.f64()))).as_vec3()).collect();
    let cell = Cell::new(DVec3::ZERO, vectors, BVec3::TRUE);
    let images = (0..27).map(|n| (vectors * (IVec3::new(n % 3, n / 3 % 3, n / 9) - 1).as_dvec3()).as_vec3());
    for (keyword, shifts) in [("pbwithin", images.collect()), ("within", vec![Vec3::ZERO])] {
        let structure = Structure { cell, ..Structure::from_positions(positions.clone()) };
        for (targets, radius) in [(1, 0.0), (1, 30.0), (40, 0.5), (40, 4.0), (40, 13.0), (400, 3.0), (3, 1e6)] {
            let expression = Expression::parse(&format!("{keyword} {radius} of index < {targets}")).unwrap();
            let is_near = |atom: usize, target: &Vec3| {
                shifts.iter().any(|shift| positions[atom].distance(target + shift) <= radius)
            };
            let expected =
                AtomSet::from_fn(1500, |atom| positions[..targets].iter().any(|target| is_near(atom, target)));
            assert_eq!(expression.evaluate(&structure).unwrap(), expected, "{}", expression.text());
        }
        // An outlier must not upset the grid.
        positions[2] = Vec3::splat(-3e7);
    }
}

#[test]
fn distances_reach_across_many_files_each_in_its_own_cell() {
    let mut random = Rng::with_seed(3);
    let mut file = |_| {
        let side = random.choice([None, None, Some(30.0), Some(30.0), Some(24.0)]).unwrap();
        let cell = side.and_then(|side| Cell::new(DVec3::ZERO, DMat3::IDENTITY * side, BVec3::TRUE));
        let positions = (0..10).map(|_| Vec3::from([(); 3].map(|()| 24.0 * random.f32()))).collect();
        Structure { cell, ..Structure::from_positions(positions) }
    };
    let files: Vec<Structure> = (0..100).map(&mut file).collect();
    let environments: Vec<&dyn Environment> = files.iter().map(|file| file as &dyn Environment).collect();
    for (keyword, is_periodic) in [("within", false), ("pbwithin", true)] {
        let expression = Expression::parse(&format!("{keyword} 3 of index 0")).unwrap();
        for (file, found) in files.iter().zip(expression.evaluate_all(&environments).unwrap()) {
            let side = file.cell.filter(|_| is_periodic).map(|cell| cell.vectors.x_axis.x as f32);
            let is_near = |atom: usize, other: &Structure| {
                let step = file.positions[atom] - other.positions[0];
                side.map_or(step, |side| step - (step / side).round() * side).length() <= 3.0
            };
            assert_eq!(found, AtomSet::from_fn(10, |atom| files.iter().any(|other| is_near(atom, other))));
        }
    }
}

//! Atoms and columns that a program gives the library's `Viewer` from its memory.

use std::fs;

use lozenge::glam::{BVec3, DMat3, DVec3, Vec3};
use lozenge::{Atoms, CancelToken, Cell, CellKind, Column, Trajectory, TrajectoryError, Values, Viewer};

use crate::Desk;

const BOX_EDGE: f64 = 20.0;

/// Two argon atoms on either side of the origin, which move apart in a box that grows.
struct Pair(CellKind);

impl Trajectory for Pair {
    fn frames(&self) -> usize {
        3
    }

    fn read(&self, frame: usize) -> Result<Atoms, TrajectoryError> {
        let reach = 2.0 + frame as f32;
        let vectors = DMat3::IDENTITY * (BOX_EDGE + frame as f64);
        Ok(Atoms {
            positions: vec![Vec3::splat(-reach), Vec3::splat(reach)],
            columns: Vec::from_iter((frame == 0).then(|| Column { name: "elem".into(), values: vec![18, 18].into() })),
            cell: Some(Cell { origin: DVec3::ZERO, vectors, periodic: BVec3::TRUE }),
            cell_kind: self.0,
            ..Atoms::default()
        })
    }
}

fn pair(kind: CellKind) -> Viewer {
    let mut viewer = Viewer::new(64, 48).unwrap();
    viewer.add(Pair(kind), Some("pair")).unwrap();
    viewer
}

#[test]
fn a_box_that_has_only_edges_is_centred_on_its_atoms_in_every_frame() {
    for (kind, wrapped) in [(CellKind::Box, 18.0), (CellKind::BoxEdges, -4.0)] {
        let mut viewer = pair(kind);
        viewer.run("frame 2; wrap on").unwrap();
        assert_eq!(viewer.positions("elem Ar").unwrap(), [Vec3::splat(wrapped), Vec3::splat(4.0)]);
    }
}

#[test]
fn a_column_can_be_undone_and_stays_with_its_atoms_when_others_are_removed() {
    let mut viewer = pair(CellKind::Box);
    viewer.set_column("spin", "all", vec![3, 5].into()).unwrap();
    viewer.run("remove index 0").unwrap();
    assert_eq!(viewer.column("spin", "all").unwrap(), Some(Values::from(vec![5])));
    assert_eq!(viewer.indices("spin > 0").unwrap(), [1]);
    viewer.run("undo; undo").unwrap();
    assert_eq!(viewer.column("spin", "all").unwrap(), None);
}

#[test]
fn a_token_cancels_calls_until_it_is_replaced() {
    let mut viewer = pair(CellKind::Box);
    let token = CancelToken::default();
    viewer.set_cancel_token(token.clone());
    token.cancel();
    assert!(viewer.set_frame(1).unwrap_err().to_string().contains("cancelled"));
    viewer.set_cancel_token(CancelToken::default());
    assert_eq!(viewer.frame(), 0);
    viewer.set_frame(1).unwrap();
}

#[test]
fn a_file_of_saved_atoms_that_is_cut_is_refused_and_one_that_is_damaged_never_panics() {
    let desk = Desk::new();
    let mut viewer = pair(CellKind::Box);
    viewer.save(desk.path("pair.lozenge")).unwrap();
    let mut paths = fs::read_dir(desk.path("")).unwrap().map(|entry| entry.unwrap().path());
    let path = paths.find(|path| path.extension().is_some_and(|extension| extension == "lzatoms")).unwrap();
    let whole = fs::read(&path).unwrap();
    let mut last_positions = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        viewer.open([&path]).and_then(|()| viewer.set_frame(2)).and_then(|()| viewer.positions("all"))
    };
    assert_eq!(last_positions(&whole).unwrap(), [Vec3::splat(-4.0), Vec3::splat(4.0)]);
    for place in (0..whole.len()).step_by(3) {
        assert!(last_positions(&whole[..place]).is_err());
        let mut damaged = whole.clone();
        damaged[place] = b'9';
        assert!(last_positions(&damaged).iter().flatten().all(|position| position.is_finite()));
    }
}

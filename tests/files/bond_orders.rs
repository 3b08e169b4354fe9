//! Bond orders, on molecules that are built from the textbook's lengths and angles.

use std::f32::consts::TAU;

use glam::{BVec3, DMat3, DVec3, Vec2, Vec3, vec3};
use lozenge::analysis;
use lozenge::model::{Bond, BondKind, Cell, Element, Structure};
use lozenge::progress::Progress;

use crate::{bond_list, parse};

#[derive(Clone, Default)]
struct Sketch(Structure);

impl Sketch {
    fn add(mut self, symbol: &str, position: Vec3) -> Self {
        self.0.elements.push(Element::from_symbol(symbol.as_bytes()).unwrap());
        self.0.positions.push(position);
        self
    }

    /// A regular ring about the origin, whose atoms are in turn above and below its plane.
    fn ring(symbols: &str, side: f32, height: f32) -> Self {
        let turn = TAU / symbols.len() as f32;
        let radius = (side * side - 4.0 * height * height).sqrt() / 2.0 / (turn / 2.0).sin();
        symbols.chars().zip(0..).fold(Self::default(), |sketch, (symbol, place)| {
            let position = (Vec2::from_angle(turn * place as f32) * radius).extend(height * (-1f32).powi(place));
            sketch.add(&symbol.to_string(), position)
        })
    }

    /// Adds an atom to another, in the plane and at an angle to the direction from the origin.
    fn attach(self, atom: usize, symbol: &str, length: f32, degrees: f32) -> Self {
        let from = self.0.positions[atom];
        let direction = Vec2::from_angle(degrees.to_radians()).rotate(from.truncate().normalize());
        self.add(symbol, from + direction.extend(0.0) * length)
    }

    fn bonds(&self) -> Vec<Bond> {
        analysis::bonds(&self.0, &Progress::default()).unwrap()
    }

    fn multiple(&self) -> String {
        bond_list(&self.0).split(' ').filter(|bond| !bond.contains('-')).collect::<Vec<_>>().join(" ")
    }

    fn doubles(&self) -> usize {
        self.bonds().iter().filter(|bond| bond.kind == BondKind::Double).count()
    }
}

fn benzene() -> Sketch {
    Sketch::ring("CCCCCC", 1.39, 0.0)
}

#[test]
fn rings_are_told_by_their_shape() {
    assert!(["0=1 2=3 4=5", "0=5 1=2 3=4"].contains(&&*benzene().multiple()));
    assert_eq!(Sketch::ring("CCCCCC", 1.53, 0.25).multiple(), "");
    assert_eq!(Sketch::ring("NCCCC", 1.38, 0.0).multiple(), "1=2 3=4");
}

#[test]
fn a_length_or_a_hydrogen_tells_tautomers_apart() {
    let pyridine = Sketch::ring("NCCCCC", 1.38, 0.0);
    assert_eq!(pyridine.clone().attach(1, "O", 1.23, 0.0).multiple(), "1=6 2=3 4=5");
    assert!(!pyridine.attach(1, "O", 1.36, 0.0).multiple().contains("=6"));
    let diamine = Sketch::ring("CCCCCC", 1.41, 0.0).attach(0, "N", 1.33, 0.0).attach(3, "N", 1.33, 0.0);
    assert_eq!(diamine.doubles(), 3);
    let imidazole = Sketch::ring("NCNCC", 1.35, 0.0);
    assert_eq!(imidazole.clone().attach(0, "H", 1.0, 0.0).multiple(), "1=2 3=4");
    assert_eq!(imidazole.attach(2, "H", 1.0, 0.0).multiple(), "0=1 3=4");
}

#[test]
fn nitriles_nitro_groups_and_phosphates() {
    assert!(benzene().attach(0, "C", 1.44, 0.0).attach(6, "N", 1.15, 0.0).multiple().ends_with("6#7"));
    let nitro = benzene().attach(0, "N", 1.47, 0.0).attach(6, "O", 1.22, 60.0).attach(6, "O", 1.23, -60.0);
    assert!(nitro.multiple().ends_with("6=7") && nitro.doubles() == 4);
    let corners = [vec3(0.9, 0.9, 0.9), vec3(0.86, -0.86, -0.86), vec3(-0.9, 0.9, -0.9), vec3(-0.9, -0.9, 0.9)];
    let around = |centre| corners.iter().fold(Sketch::default().add(centre, Vec3::ZERO), |ion, &at| ion.add("O", at));
    assert_eq!((&*around("P").multiple(), around("S").doubles()), ("0=2", 2));
}

#[test]
fn a_molecule_that_the_box_splits_keeps_its_orders() {
    let mut split = benzene();
    split.0.positions.iter_mut().for_each(|position| *position = position.rem_euclid(Vec3::splat(12.0)));
    split.0.cell = Cell::new(DVec3::ZERO, DMat3::IDENTITY * 12.0, BVec3::TRUE);
    assert_eq!(split.doubles(), 3);
}

#[test]
fn networks_get_none() {
    let edges = [vec3(2.46, 0.0, 0.0), vec3(1.23, 2.13, 0.0), vec3(0.0, 0.0, 20.0)];
    for (cells, is_periodic) in [(1, true), (3, true), (7, false)] {
        let corners =
            (0..cells * cells).map(|cell| edges[0] * (cell % cells) as f32 + edges[1] * (cell / cells) as f32);
        let mut sheet =
            corners.fold(Sketch::default(), |sheet, at| sheet.add("C", at).add("C", at + (edges[0] + edges[1]) / 3.0));
        let [a, b, c] = edges.map(|edge| edge.as_dvec3() * f64::from(cells));
        sheet.0.cell = Cell::new(DVec3::ZERO, DMat3::from_cols(a, b, c), BVec3::TRUE).filter(|_| is_periodic);
        assert!(sheet.bonds().len() >= 3 && sheet.multiple().is_empty(), "{cells}");
    }
}

#[test]
fn stated_orders_stay_and_aromatic_bonds_take_a_kekule_form() {
    let stated = |kind| {
        let bonds = (0..6).map(|atom| Bond::new(atom, (atom + 1) % 6, kind)).collect();
        Sketch(Structure { bonds, bonds_complete: true, ..benzene().0 })
    };
    assert_eq!((stated(BondKind::Single).doubles(), stated(BondKind::Aromatic).doubles()), (0, 3));
    let one_stated = Structure { bonds: vec![Bond::new(1, 2, BondKind::Double)].into(), ..benzene().0 };
    assert_eq!(Sketch(one_stated).multiple(), "1=2");
}

#[test]
fn each_alternate_location_has_its_own_orders() {
    let ring = benzene().0;
    let line = |(index, (location, Vec3 { x, y, z })): (usize, (char, Vec3))| {
        format!(
            "HETATM{index:5}  C{} {location}BNZ A   1    {x:8.3}{y:8.3}{z:8.3}  0.50  0.00           C\n",
            index % 6
        )
    };
    let atoms =
        [('A', 0.0), ('B', 0.3)].map(|(letter, shift)| ring.positions.iter().map(move |at| (letter, *at + shift)));
    let text: String = atoms.into_iter().flatten().enumerate().map(line).collect();
    assert_eq!(Sketch(parse("a.pdb", text)).doubles(), 6);
}

#[test]
fn a_poorly_refined_fatty_acid_is_known_by_its_names() {
    // A zigzag whose third bond is as short as a double one.
    let chain = [("O1", 1.25), ("C1", 1.52), ("C2", 1.3), ("C3", 1.52), ("C4", 0.0)];
    let pdb = |residue: &str, rename: fn(&str) -> &str| {
        let mut at = Vec2::ZERO;
        let line = |((name, length), turn): ((&str, f32), f32)| {
            let Vec2 { x, y } = at;
            at += Vec2::from_angle(turn.to_radians()) * length;
            format!("HETATM    1  {:<3} {residue} A   1    {x:8.3}{y:8.3}   0.000\n", rename(name))
        };
        let lines = chain.into_iter().zip([30.0, -30.0].into_iter().cycle()).map(line);
        Sketch(parse("a.pdb", lines.collect::<String>())).multiple()
    };
    assert_eq!(pdb("PLM", |name| name), "0=1");
    assert_eq!(pdb("LIG", |name| name), "0=1 2=3");
    assert_eq!(pdb("PLM", |name| if name == "C3" { "C9" } else { name }), "0=1 2=3");
}

//! Peptides and nucleic acids of ideal geometry, written as PDB files.

use std::fmt::Write;

use glam::{DVec3, Quat, Vec3};
use lozenge::formats;
use lozenge::model::{Cell, Structure};

pub const ALPHA: [f32; 2] = [-60.0, -45.0];
pub const BETA: [f32; 2] = [-135.0, 135.0];
pub const POLYPROLINE: [f32; 2] = [-75.0, 145.0];

/// The name and place of each atom.
pub type Residue = Vec<(&'static str, Vec3)>;

/// A backbone with these torsions φ and ψ, in degrees.
pub fn peptide(torsions: &[[f32; 2]]) -> Vec<Residue> {
    let place = |[a, b, c]: [Vec3; 3], length: f32, angle: f32, torsion: f32| {
        let axis = (c - b).normalize();
        let normal = (b - a).cross(c - b).normalize();
        let bent = Quat::from_axis_angle(normal, (180.0 - angle).to_radians()) * axis;
        c + Quat::from_axis_angle(axis, torsion.to_radians()) * bent * length
    };
    let mut before = Vec3::new(-0.7, 1.13, 0.0);
    let mut nitrogen = Vec3::ZERO;
    let mut alpha = Vec3::X * 1.458;
    let residue = |&[phi, psi]: &[f32; 2]| {
        let carbon = place([before, nitrogen, alpha], 1.525, 111.0, phi);
        let oxygen = place([nitrogen, alpha, carbon], 1.231, 120.5, psi + 180.0);
        let atoms = vec![("N", nitrogen), ("CA", alpha), ("C", carbon), ("O", oxygen)];
        let next = place([nitrogen, alpha, carbon], 1.329, 116.2, psi);
        before = carbon;
        nitrogen = next;
        alpha = place([alpha, carbon, next], 1.458, 121.7, 180.0);
        atoms
    };
    torsions.iter().map(residue).collect()
}

/// Two strands of six residues about a turn of type I′.
pub fn hairpin() -> Vec<Residue> {
    let [inward, outward] = [[-124.0, 138.0], [-99.0, 128.0]];
    let turn = [[-154.0, 144.0], [59.0, 30.0], [81.0, -30.0], [-91.0, 142.0]];
    let strand = [outward, inward, outward, inward, outward];
    peptide(&[&strand[..], &turn, &strand].concat())
}

/// One strand of a helix with the rise and twist of B-DNA, whose bases are regular hexagons 1.4 Å on a side.
pub fn nucleic_acid(length: usize) -> Vec<Residue> {
    let residue = |index: usize| {
        let at =
            |radius: f32, angle: f32, z: f32| Quat::from_rotation_z(angle.to_radians()) * Vec3::new(radius, 0.0, z);
        let ring = |corner: usize| at(3.0, 0.0, 0.0) + at(1.4, 60.0 * corner as f32, 0.0);
        let backbone = [
            ("P", at(8.9, -24.0, -1.9)),
            ("C4'", at(7.6, 2.0, 0.4)),
            ("O3'", at(8.5, 4.0, 1.2)),
            ("C1'", at(5.9, 0.0, 0.0)),
        ];
        let base =
            ["N1", "C2", "N3", "C4", "C5", "C6"].into_iter().enumerate().map(|(corner, name)| (name, ring(corner)));
        let screw = |position| {
            Quat::from_rotation_z((36.0 * index as f32).to_radians()) * position + Vec3::Z * 3.4 * index as f32
        };
        backbone.into_iter().chain(base).map(|(name, position)| (name, screw(position))).collect()
    };
    (0..length).map(residue).collect()
}

/// Only the atoms of one name.
pub fn only(name: &str, mut residues: Vec<Residue>) -> Vec<Residue> {
    residues.iter_mut().for_each(|atoms| atoms.retain(|atom| atom.0 == name));
    residues
}

/// The atom lines of chain A, numbered from 1.
pub fn atom_lines(kind: &str, residues: &[Residue]) -> String {
    let mut text = String::new();
    for (number, atoms) in (1..).zip(residues) {
        for (name, Vec3 { x, y, z }) in atoms {
            let element = &name[..1];
            writeln!(
                text,
                "ATOM      1  {name:<3} {kind:>3} A{number:4}    {x:8.3}{y:8.3}{z:8.3}  1.00  0.00           {element}"
            )
            .unwrap();
        }
    }
    text
}

pub fn parse(text: &str) -> Structure {
    formats::parse("model.pdb", text.as_bytes()).unwrap()
}

pub fn protein(residues: &[Residue]) -> Structure {
    parse(&atom_lines("ALA", residues))
}

/// The structure in a periodic cell at the origin, shifted and with each atom put back into the cell.
pub fn wrapped(structure: &Structure, cell: Cell, shift: DVec3) -> Structure {
    let wrap = |position: &Vec3| cell.vectors * (cell.vectors.inverse() * (position.as_dvec3() + shift)).fract_gl();
    let positions = structure.positions.iter().map(|position| wrap(position).as_vec3()).collect();
    Structure { positions, cell: Some(cell), ..structure.clone() }
}

/// A ring of peptides about z, each bonded to the next and the last to the first.
pub fn ring(length: usize) -> Vec<Residue> {
    let radius = 3.8 * length as f32 / std::f32::consts::TAU;
    let residue = |index: usize| {
        let at = |along: f32, z: f32| {
            Quat::from_rotation_z((3.8 * index as f32 + along) / radius) * Vec3::new(radius, 0.0, z)
        };
        vec![("N", at(-1.25, -0.4)), ("CA", at(0.0, 0.0)), ("C", at(1.4, 0.3)), ("O", at(1.5, 1.5))]
    };
    (0..length).map(residue).collect()
}

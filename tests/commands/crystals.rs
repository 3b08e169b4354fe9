//! Crystals whose structure factors are known, and the files of their maps.

use std::collections::HashSet;
use std::f64::consts::TAU;

use glam::{DMat3, DVec3, IVec3};
use lozenge::model::{Cell, parse_operator};

use crate::fixtures::sites;

/// The finest spacing of all data, in Å.
const RESOLUTION: f64 = 3.0;

/// Gaussian atoms in a cell.
pub struct Crystal {
    pub lengths: DVec3,
    pub angles: DVec3,
    pub operators: &'static [&'static str],
    pub atoms: Vec<DVec3>,
    /// Those that the difference map shows.
    pub omitted: Vec<DVec3>,
}

impl Crystal {
    /// That of `protein.pdb`, with its ligand left out of the phases.
    pub fn of_protein() -> Self {
        let atoms: Vec<_> = sites().iter().map(|site| site.position.as_dvec3()).collect();
        Self {
            lengths: DVec3::splat(40.0),
            angles: DVec3::splat(90.0),
            operators: &["X,Y,Z", "-X+1/2,-Y,Z+1/2", "X+1/2,-Y+1/2,-Z", "-X,Y+1/2,-Z+1/2"],
            omitted: atoms[140..144].to_vec(),
            atoms,
        }
    }

    pub fn cell(&self) -> DMat3 {
        Cell::vectors_of(self.lengths, self.angles)
    }

    /// The whole sphere of indices, each with its reciprocal vector.
    fn indices(&self) -> impl Iterator<Item = (IVec3, DVec3)> {
        let reciprocal = self.cell().inverse().transpose();
        let span = || -14..=14;
        let all = span().flat_map(move |h| span().flat_map(move |k| span().map(move |l| IVec3::new(h, k, l))));
        all.map(move |index| (index, reciprocal * index.as_dvec3()))
            .filter(|(index, vector)| *index != IVec3::ZERO && vector.length() * RESOLUTION < 1.0)
    }

    /// Some atoms with all their images in one cell.
    fn filled(&self, atoms: &[DVec3]) -> Vec<DVec3> {
        let cell = self.cell();
        let operators = self.operators.iter().map(|text| parse_operator(text).unwrap());
        operators
            .flat_map(|own| atoms.iter().map(move |&atom| cell * own.transform_point3(cell.inverse() * atom)))
            .collect()
    }

    /// The density of some atoms at a place, by a direct sum that uses no symmetry of the reflections.
    pub fn density(&self, atoms: &[DVec3], place: DVec3) -> f64 {
        let atoms = self.filled(atoms);
        let wave = |(_, vector): (IVec3, DVec3)| {
            scattering(vector) * atoms.iter().map(|&atom| (TAU * vector.dot(atom - place)).cos()).sum::<f64>()
        };
        self.indices().map(wave).sum::<f64>() / self.cell().determinant()
    }

    /// An MTZ file of one asymmetric unit, with four columns of these labels and types after the indices.
    pub fn mtz(&self, columns: [&str; 4], to_bytes: fn(u32) -> [u8; 4]) -> Vec<u8> {
        let rotations: Vec<_> = self.operators.iter().map(|text| parse_operator(text).unwrap().matrix3).collect();
        let filled = [&self.atoms, &self.omitted].map(|atoms| self.filled(atoms));
        let mut seen = HashSet::new();
        let mut table = Vec::new();
        for (index, vector) in self.indices() {
            if seen.contains(&index) {
                continue;
            }
            let mates = rotations.iter().map(|rotation| (rotation.transpose() * index.as_dvec3()).as_ivec3());
            seen.extend(mates.flat_map(|mate| [mate, -mate]));
            table.extend(index.as_vec3().to_array());
            for atoms in &filled {
                let sum: glam::DVec2 = atoms.iter().map(|&atom| glam::DVec2::from_angle(TAU * vector.dot(atom))).sum();
                table.extend([(scattering(vector) * sum.length()) as f32, sum.to_angle().to_degrees() as f32]);
            }
        }
        // A reflection that was not measured.
        table.extend([1.0, 2.0, 40.0, f32::NAN, f32::NAN, f32::NAN, f32::NAN]);

        let numbers = [self.lengths, self.angles].map(|DVec3 { x, y, z }| format!("{x} {y} {z}")).join(" ");
        let mut records =
            vec!["VERS MTZ:V1.1".into(), format!("NCOL 7 {} 0", table.len() / 7), format!("CELL {numbers}")];
        records.extend(self.operators.iter().map(|operator| format!("SYMM {operator}")));
        records.extend(["H H", "K H", "L H"].iter().chain(&columns).map(|column| format!("COLUMN {column} 0 0 1")));
        records.push("END".into());
        let stamp = if to_bytes(1)[0] == 1 { [0x44, 0x41, 0, 0] } else { [0x11, 0x11, 0, 0] };
        let mut bytes = [*b"MTZ ", to_bytes(21 + table.len() as u32), stamp].concat();
        bytes.resize(80, 0);
        bytes.extend(table.iter().flat_map(|value| to_bytes(value.to_bits())));
        bytes.extend(records.iter().flat_map(|record| format!("{record:<80}").into_bytes()));
        bytes
    }
}

pub const REFMAC: [&str; 4] = ["FWT F", "PHWT P", "DELFWT F", "PHDELWT P"];

/// That of six electrons with a B-factor of 30 Å².
fn scattering(vector: DVec3) -> f64 {
    6.0 * (-30.0 / 4.0 * vector.length_squared()).exp()
}

/// An OpenDX grid as APBS writes it, whose value is linear: `slope` times the position, plus `offset`. It holds the protein.
pub fn potential(slope: DVec3, offset: f64) -> String {
    let mut text = "# POTENTIAL (kT/e)\nobject 1 class gridpositions counts 9 7 6\norigin -5 -4 -10\n\
        delta 6 0 0\ndelta 0 8 0\ndelta 0 0 11\nobject 2 class gridconnections counts 9 7 6\n\
        object 3 class array type double rank 0 items 378 data follows\n"
        .to_owned();
    for index in 0..378 {
        let place = IVec3::new(-5 + index / 42 * 6, -4 + index / 6 % 7 * 8, -10 + index % 6 * 11);
        text += &format!("{:e}{}", slope.dot(place.as_dvec3()) + offset, if index % 3 == 2 { '\n' } else { ' ' });
    }
    text + "attribute \"dep\" string \"positions\"\n"
}

//! Columns that together hold a vector for each atom, such as `fx`, `fy` and `fz`.

use glam::Vec3;
use rayon::prelude::*;

use super::{Column, Structure, Values};
use crate::progress::Stopped;
use crate::progress::memory::ParTryCollect;

/// What follows a vector's name in the names of its columns.
const SUFFIXES: [[&str; 3]; 4] = [["_x", "_y", "_z"], ["x", "y", "z"], ["[1]", "[2]", "[3]"], ["X", "Y", "Z"]];
/// A LAMMPS compute may give a vector and its length. One that has this column too gives something else.
const BEYOND_A_VECTOR: &str = "[5]";
/// What programs call the same vector. It is listed by the first.
const SYNONYMS: [&[&str]; 2] = [&["force", "forces", "f"], &["velocity", "velocities", "velo", "vel", "v", "speed"]];
/// Fewer atoms are not worth sharing between cores.
const MIN_TASK: usize = 1 << 15;

/// The components of a vector for each atom.
#[derive(Debug, Clone, Copy)]
pub struct VectorColumns<'a> {
    x: &'a [f32],
    y: &'a [f32],
    /// A simulation in two dimensions may have none.
    z: Option<&'a [f32]>,
}

impl VectorColumns<'_> {
    /// That of an atom, as it is written.
    #[inline]
    pub fn get(&self, atom: usize) -> Vec3 {
        Vec3::new(self.x[atom], self.y[atom], self.z.map_or(0.0, |z| z[atom]))
    }

    /// A value for each atom's vector.
    pub fn map<T: Send>(&self, value: impl Fn(Vec3) -> T + Sync) -> Result<Vec<T>, Stopped> {
        (0..self.x.len()).into_par_iter().with_min_len(MIN_TASK).map(|atom| value(self.get(atom))).try_collect_vec()
    }

    /// Their lengths, as a column of a name.
    pub fn lengths(&self, name: &str) -> Result<Column, Stopped> {
        Ok(Column { name: name.into(), values: Values::Real(self.map(vector_length)?.into()) })
    }
}

/// The length of a vector whose square may be beyond single precision, as in SI units.
#[inline]
pub fn vector_length(vector: Vec3) -> f32 {
    vector.as_dvec3().length() as f32
}

/// The name by which a vector is listed.
pub fn vector_name(typed: &str) -> &str {
    synonyms(typed).first().copied().unwrap_or(typed)
}

fn synonyms(name: &str) -> &'static [&'static str] {
    let has_name = |names: &&[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    SYNONYMS.into_iter().find(has_name).unwrap_or_default()
}

impl Structure {
    /// The vector of a name or a synonym; or that of any three columns, whose names have spaces between them.
    pub fn vector(&self, name: &str) -> Option<VectorColumns<'_>> {
        if let [x, y, z] = name.split_whitespace().collect::<Vec<_>>()[..] {
            return Some(VectorColumns { x: self.reals(x)?, y: self.reals(y)?, z: Some(self.reals(z)?) });
        }
        let name = vector_name(name);
        let mut stems = self.vector_stems().filter(|(stem, _)| vector_name(stem) == name);
        stems.find_map(|(stem, suffixes)| self.vector_of(stem, suffixes))
    }

    /// The names of its vectors, with forces and velocities first.
    pub fn vector_names(&self) -> Vec<&str> {
        let stems = self.vector_stems().filter(|&(stem, suffixes)| self.vector_of(stem, suffixes).is_some());
        let mut names = Vec::new();
        for name in stems.map(|(stem, _)| vector_name(stem)) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        names.sort_by_key(|name| synonyms(name).is_empty());
        names
    }

    /// Each column that is named like a first component: what its name begins with, and the endings of all three.
    fn vector_stems(&self) -> impl Iterator<Item = (&str, [&'static str; 3])> {
        self.columns.iter().filter_map(|column| {
            let stem = |suffixes: [&'static str; 3]| Some((column.name.strip_suffix(suffixes[0])?, suffixes));
            SUFFIXES.into_iter().find_map(stem).filter(|(stem, _)| !stem.is_empty())
        })
    }

    fn vector_of(&self, stem: &str, suffixes: [&str; 3]) -> Option<VectorColumns<'_>> {
        let component = |suffix: &str| self.reals(&format!("{stem}{suffix}"));
        let [x, y, z] = suffixes.map(component);
        // Two numbered values are seldom a vector in a plane.
        let is_numbered = suffixes[0].starts_with('[');
        let is_vector = !is_numbered || z.is_some() && component(BEYOND_A_VECTOR).is_none();
        is_vector.then_some(VectorColumns { x: x?, y: y?, z })
    }

    fn reals(&self, name: &str) -> Option<&[f32]> {
        if let Values::Real(values) = &self.column(name)?.values { Some(values) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_are_found_by_the_names_of_their_columns() {
        let names = "magmoms_x magmoms_y magmoms_z vx vy c_d[1] c_d[2] c_d[3] c_d[4] flux c_two[1] c_two[2] \
                     c_s[1] c_s[2] c_s[3] c_s[4] c_s[5] c_s[6] forces_x forces_y forces_z";
        let column = |(name, value): (&str, u8)| Column {
            name: name.into(),
            values: Values::Real(vec![f32::from(value)].into()),
        };
        let columns = names.split_whitespace().zip(0..).map(column).collect();
        let structure = Structure { columns, ..Structure::from_positions(vec![Vec3::ZERO]) };
        assert_eq!(structure.vector_names(), ["velocity", "force", "magmoms", "c_d"]);
        let vector = |name| structure.vector(name).map(|columns| columns.get(0).to_array());
        assert_eq!(vector("speed"), Some([3.0, 4.0, 0.0]));
        assert_eq!(vector("f"), Some([18.0, 19.0, 20.0]));
        assert_eq!(vector("c_s[4] c_s[5] flux"), Some([15.0, 16.0, 9.0]));
        assert_eq!([vector("c_s"), vector("flu"), vector("")], [None; 3]);
    }
}

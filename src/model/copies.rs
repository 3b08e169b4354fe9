//! Assemblies and periodic images: sets of atoms, and the operators that place copies of them.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DAffine3, I16Vec3, IVec3, UVec3};

use super::Structure;
use crate::progress::Stopped;
use crate::progress::memory::{TryCollect, TryGrow, bytes_of};

/// The most copies that can be shown, summed over all parts.
pub const MAX_COPIES: usize = 1 << 20;
/// The ID of the assembly that non-crystallographic symmetry makes: a crystal's whole asymmetric unit.
pub const NCS: &str = "ncs";
/// An operator that is nearer than this to the identity makes no new copy.
const SAME_OPERATOR: f64 = 1e-4;

/// Copy numbers from this one on name a cell by its three indices, of 16 bits each.
const FIRST_CELL_COPY: usize = 1 << 48;

/// The copy number that stands for the image so many edges from the first cell, whether that is replicated or not.
pub fn copy_in_cell(cell: I16Vec3) -> usize {
    cell.as_u16vec3().to_array().into_iter().fold(0, |bits, index| bits << 16 | usize::from(index)) + FIRST_CELL_COPY
}

/// The cell that such a number stands for.
pub fn cell_of_copy(copy: usize) -> Option<IVec3> {
    (copy >= FIRST_CELL_COPY).then(|| I16Vec3::from([32, 16, 0].map(|shift| (copy >> shift) as i16)).as_ivec3())
}

/// A biological assembly.
#[derive(Debug, Clone, PartialEq)]
pub struct Assembly {
    /// What the file calls it.
    pub id: String,
    /// What it is made of.
    pub parts: Vec<AssemblyPart>,
}

impl Assembly {
    /// An assembly of those parts that show something, if any does.
    pub fn new(id: &str, mut parts: Vec<AssemblyPart>) -> Option<Self> {
        parts.retain(|part| !part.atoms.is_empty() && !part.operators.is_empty());
        (!parts.is_empty()).then(|| Self { id: id.to_owned(), parts })
    }

    /// The assembly [`NCS`] of so many atoms as written and their copies by some operators, if those make any.
    pub fn of_ncs(atoms: usize, mut operators: Vec<DAffine3>) -> Option<Self> {
        operators.retain(|operator| !operator.abs_diff_eq(DAffine3::IDENTITY, SAME_OPERATOR));
        operators.first()?;
        operators.insert(0, DAffine3::IDENTITY);
        Self::new(NCS, vec![AssemblyPart { atoms: std::iter::once(0..atoms as u32).collect(), operators }])
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        self.id.capacity() + bytes_of(&self.parts) + self.parts.iter().map(AssemblyPart::bytes).sum::<usize>()
    }
}

/// Some atoms, shown once for each operator.
#[derive(Debug, Clone, PartialEq)]
pub struct AssemblyPart {
    /// Sorted, disjoint runs of atoms.
    pub atoms: Vec<Range<u32>>,
    /// From the file's coordinates to those of each copy.
    pub operators: Vec<DAffine3>,
}

impl AssemblyPart {
    /// The number of atoms in one copy.
    pub fn atom_count(&self) -> usize {
        self.atoms.iter().map(ExactSizeIterator::len).sum()
    }

    /// Whether it holds an atom.
    #[inline]
    pub fn contains(&self, atom: u32) -> bool {
        self.atoms.get(self.atoms.partition_point(|run| run.end <= atom)).is_some_and(|run| run.start <= atom)
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        bytes_of(&self.atoms) + bytes_of(&self.operators)
    }

    /// The atoms of one copy.
    pub fn atom_indices(&self) -> impl Iterator<Item = usize> {
        self.atoms.iter().flat_map(|run| run.start as usize..run.end as usize)
    }
}

/// The number of atoms in all copies together.
pub fn atoms_in(parts: &[AssemblyPart]) -> u64 {
    parts.iter().map(|part| part.atom_count() as u64 * part.operators.len() as u64).sum()
}

/// Why the copies that were asked for cannot be made.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CopiesError {
    /// The file has other assemblies.
    #[error("there is no assembly {wanted:?}; the file has {}", .known.join(", "))]
    UnknownAssembly {
        /// What was asked for.
        wanted: String,
        /// What there is.
        known: Vec<String>,
    },
    /// The file has no assembly at all.
    #[error("the file defines no assembly")]
    NoAssembly,
    /// Periodic copies need a cell.
    #[error("the file has no cell to replicate")]
    NoCell,
    /// None, or too many.
    #[error("that makes {0} copies; from 1 to {MAX_COPIES} can be shown")]
    Count(u128),
    /// There is no memory for their operators.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl Structure {
    /// What to show for an assembly (or the atoms as written) in `replicate` cells along a, b and c.
    pub fn copies(&self, assembly: Option<&str>, replicate: [u32; 3]) -> Result<Vec<AssemblyPart>, CopiesError> {
        let all = std::iter::once(0..self.len() as u32).collect();
        let as_written = [AssemblyPart { atoms: all, operators: vec![DAffine3::IDENTITY] }];
        let parts = match assembly.map(|id| (id, self.assembly_parts(id))) {
            // The file holds its whole asymmetric unit already.
            Some((id, Err(_))) if id.eq_ignore_ascii_case(NCS) => &as_written[..],
            Some((_, parts)) => parts?,
            None => &as_written[..],
        };

        let operators: u128 = parts.iter().map(|part| part.operators.len() as u128).sum();
        let count = replicate.iter().fold(operators, |count, &cells| count.saturating_mul(cells.into()));
        if !(1..=MAX_COPIES as u128).contains(&count) {
            return Err(CopiesError::Count(count));
        }
        let shifts = self.cell_shifts(replicate)?;

        let mut merged: Vec<AssemblyPart> = Vec::new();
        let mut places = HashMap::new();
        for part in parts {
            let place = *places.entry(&part.atoms).or_insert_with(|| {
                merged.push(AssemblyPart { atoms: part.atoms.clone(), operators: Vec::new() });
                merged.len() - 1
            });
            let placed = shifts.iter().flat_map(|&shift| part.operators.iter().map(move |&operator| shift * operator));
            merged[place].operators.make_room(shifts.len() * part.operators.len())?;
            merged[place].operators.extend(placed);
        }
        Ok(merged)
    }

    fn assembly_parts(&self, id: &str) -> Result<&[AssemblyPart], CopiesError> {
        match self.assemblies.iter().find(|assembly| assembly.id.eq_ignore_ascii_case(id)) {
            Some(assembly) => Ok(&assembly.parts),
            None if self.assemblies.is_empty() => Err(CopiesError::NoAssembly),
            None => {
                let known = self.assemblies.iter().map(|assembly| assembly.id.clone()).collect();
                Err(CopiesError::UnknownAssembly { wanted: id.to_owned(), known })
            }
        }
    }

    fn cell_shifts(&self, [a, b, c]: [u32; 3]) -> Result<Vec<DAffine3>, CopiesError> {
        if [a, b, c] == [1; 3] {
            return Ok(vec![DAffine3::IDENTITY]);
        }
        let cell = self.cell.ok_or(CopiesError::NoCell)?;
        let cells = (0..a * b * c).map(|index| UVec3::new(index % a, index / a % b, index / (a * b)));
        Ok(cells.map(|cells| cell.translation(cells.as_ivec3())).try_collect_vec()?)
    }
}

//! Vectors for each atom, and the columns that no file holds but that are worked out when they are named.

use std::sync::Arc;

use glam::Vec3;

use super::atoms::{ModifiedAtoms, TypedAtoms};
use super::{Keyed, OpenFiles, Query, QueryContext};
use crate::analysis::{self, LocalStructure};
use crate::model::{Column, Labels, Structure, Values, vector_length};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect};
use crate::scene::Error;

/// The name of each atom's step from frame 0. With `_12` after it, that is from frame 12.
pub const DISPLACEMENT: &str = "displacement";
/// The name of what each atom's neighbours form: a [`LocalStructure`].
pub const LATTICE: &str = "lattice";

/// The frame that a displacement is from, if a name is that of one.
pub fn displacement_frame(name: &str) -> Option<usize> {
    match name.strip_prefix(DISPLACEMENT)? {
        "" => Some(0),
        rest => rest.strip_prefix('_')?.parse().ok(),
    }
}

/// Whether a column of this name can be worked out for a structure that does not hold one.
pub fn is_computed(structure: &Structure, name: &str) -> bool {
    structure.column(name).is_none() && (name == LATTICE || has_vector(structure, name))
}

/// Such a column with no work done: it has the right kind of value, and all the words that it may hold.
pub fn blank_column(structure: &Structure, name: &str) -> Result<Column, Stopped> {
    match name {
        LATTICE => lattice_column(memory::filled(0, structure.len())?),
        _ => Ok(Column { name: name.into(), values: Values::Real(memory::filled(f32::NAN, structure.len())?.into()) }),
    }
}

fn lattice_column(codes: Vec<u32>) -> Result<Column, Stopped> {
    let labels = Labels::from_codes(&LocalStructure::ALL.map(LocalStructure::name), codes)?;
    Ok(Column { name: LATTICE.into(), values: Values::Text(labels) })
}

/// Whether a structure has vectors of this name, or they can be worked out.
pub fn has_vector(structure: &Structure, name: &str) -> bool {
    structure.vector(name).is_some() || displacement_frame(name).is_some()
}

impl ModifiedAtoms<'_> {
    /// The vectors of a name, turned as the atoms are by a fit. There are none if the frame lacks them.
    pub(in crate::scene) fn vectors(self, context: QueryContext, name: &str) -> Result<Keyed<Vec<Vec3>>, Error> {
        context.keyed(&Vectors { atoms: self, name })
    }

    /// The column of a name, if it is one that is worked out.
    pub fn computed_column(self, context: QueryContext, name: &str) -> Result<Option<Arc<Column>>, Error> {
        let column = || match name {
            LATTICE => context.get(&LatticeColumn(self.typed)),
            _ => context.get(&VectorLengths { atoms: self, name }),
        };
        is_computed(&*self.get(context)?, name).then(column).transpose()
    }

    /// A structure of these atoms that also holds those of some columns that are worked out.
    pub fn with_columns<'n>(
        self,
        context: QueryContext,
        structure: Arc<Structure>,
        names: impl IntoIterator<Item = &'n str>,
    ) -> Result<Arc<Structure>, Error> {
        let mut computed = Vec::new();
        for name in names {
            computed.extend(self.computed_column(context, name)?.map(|column| column.try_clone()).transpose()?);
        }
        if computed.is_empty() {
            return Ok(structure);
        }
        let mut structure = structure.try_clone()?;
        structure.columns.append(&mut computed);
        Ok(Arc::new(structure))
    }
}

/// No modifier changes an atom's neighbours, so it is of the atoms before those.
#[derive(Hash)]
struct LatticeColumn<'a>(TypedAtoms<'a>);

impl Query for LatticeColumn<'_> {
    type Output = Column;

    fn compute(&self, context: QueryContext) -> Result<Column, Error> {
        let found = analysis::local_structures(&*self.0.get(context)?, context.progress)?;
        Ok(lattice_column(found.into_iter().map(|structure| structure as u32).try_collect_vec()?)?)
    }

    fn bytes(column: &Column) -> usize {
        column.bytes()
    }

    fn frame(&self) -> Option<usize> {
        self.0.frame()
    }
}

#[derive(Hash)]
struct VectorLengths<'a> {
    atoms: ModifiedAtoms<'a>,
    name: &'a str,
}

impl Query for VectorLengths<'_> {
    type Output = Column;

    fn compute(&self, context: QueryContext) -> Result<Column, Error> {
        let Self { atoms, name } = *self;
        if let Some(vector) = atoms.get(context)?.vector(name) {
            return Ok(vector.lengths(name)?);
        }
        let lengths = atoms.vectors(context, name)?.value.iter().copied().map(vector_length).try_collect_vec()?;
        Ok(Column { name: name.into(), values: Values::Real(lengths.into()) })
    }

    fn bytes(column: &Column) -> usize {
        column.bytes()
    }

    fn frame(&self) -> Option<usize> {
        self.atoms.frame()
    }
}

#[derive(Hash)]
struct Vectors<'a> {
    atoms: ModifiedAtoms<'a>,
    name: &'a str,
}

impl Query for Vectors<'_> {
    type Output = Vec<Vec3>;

    fn compute(&self, context: QueryContext) -> Result<Vec<Vec3>, Error> {
        let structure = self.atoms.get(context)?;
        Ok(match (structure.vector(self.name), displacement_frame(self.name)) {
            (Some(columns), _) => columns.map(|vector| structure.fit_rotation * vector)?,
            (None, Some(frame)) => {
                let reference = context.get(&KeptFrame(self.atoms.at(frame)))?;
                analysis::displacements(&structure, &reference)?
            }
            (None, None) => Vec::new(),
        })
    }

    fn bytes(vectors: &Vec<Vec3>) -> usize {
        memory::bytes_of(vectors)
    }

    fn frame(&self) -> Option<usize> {
        self.atoms.frame()
    }
}

/// A frame that all others refer to, so that it is kept while they play.
#[derive(Hash)]
struct KeptFrame<'a>(ModifiedAtoms<'a>);

impl Query for KeptFrame<'_> {
    type Output = Arc<Structure>;

    fn compute(&self, context: QueryContext) -> Result<Arc<Structure>, Error> {
        let written = self.0.typed.written;
        if written.frame > 0 && OpenFiles(written.source).get(context)?.is_none() {
            return Err(written.source.refuse("it has only one frame"));
        }
        self.0.get(context)
    }

    fn bytes(structure: &Arc<Structure>) -> usize {
        structure.bytes()
    }

    fn frame(&self) -> Option<usize> {
        None
    }
}

//! The shape in which a file's cell is drawn.

use glam::DVec3;

use super::atoms::TypedAtoms;
use super::{PlacedAtoms, Query, QueryContext};
use crate::analysis::{CellShape, CompactCell};
use crate::scene::Error;

#[derive(Hash)]
struct WrittenShape<'a>(TypedAtoms<'a>);

impl Query for WrittenShape<'_> {
    type Output = CellShape;

    fn compute(&self, context: QueryContext) -> Result<CellShape, Error> {
        Ok(CellShape::filled_by(&*self.0.get(context)?))
    }

    fn bytes(shape: &CellShape) -> usize {
        size_of_val(shape)
    }

    fn frame(&self) -> Option<usize> {
        None
    }
}

impl PlacedAtoms<'_> {
    /// The shape that the atoms are wrapped into, or else the one that they fill in frame 0.
    pub fn cell_shape(&self, context: QueryContext) -> Result<CellShape, Error> {
        match self.modified.modifiers.wrap {
            Some(shape) => Ok(shape),
            None => Ok(*context.get(&WrittenShape(self.modified.typed.at(0)))?),
        }
    }

    /// The edges of the cell, if it has a compact shape that is no parallelepiped.
    pub fn compact_edges(&self, context: QueryContext) -> Result<Option<Vec<[DVec3; 2]>>, Error> {
        let Some(compact) = self.cell(context)?.as_ref().and_then(CompactCell::of) else { return Ok(None) };
        Ok((self.cell_shape(context)? == CellShape::Compact).then(|| compact.edges()))
    }
}

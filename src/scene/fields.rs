//! The values of a field at each sphere and vertex of some shapes, and their colours.

use rayon::prelude::*;

use super::atom_colours::ramp_colours;
use super::query::{FileFrame, Keyed, MapData, Query, QueryContext};
use super::{Error, Field, FieldColouring, FrameEvaluator, Transform};
use crate::analysis::Charges;
use crate::model::{AtomSet, MapKind};
use crate::progress::memory::{ParTryCollect, bytes_of};
use crate::shapes::{Leaf, Paint, Shapes};

/// A potential is read this far outside a mesh, in angstroms: at the centre of a water that touches it.
const POTENTIAL_OFFSET: f32 = 1.4;

/// A value for each leaf of some shapes, which is NaN where there is none.
pub(super) type LeafValues = Keyed<Vec<f32>>;

/// A field's values on the shapes of atoms.
#[derive(Hash)]
pub(super) enum FieldSamples {
    PerLeaf(LeafValues),
    PerAtom(Keyed<Vec<f32>>),
}

impl FieldSamples {
    pub fn at(&self, leaf: Leaf) -> f32 {
        match self {
            Self::PerLeaf(values) => values.value[leaf.index],
            Self::PerAtom(values) => values.value[leaf.atom],
        }
    }
}

#[derive(Hash)]
enum FieldSource<'a> {
    /// A map, with its transform and that of the shapes.
    Map { map: MapData<'a>, of_map: Transform, of_shapes: Transform },
    /// The charges of a file's polymers, and of those of its atoms that are coloured, in all its copies.
    Charges { file: FileFrame<'a>, coloured: &'a AtomSet },
}

#[derive(Hash)]
struct FieldValues<'a> {
    shapes: &'a Keyed<Shapes>,
    source: FieldSource<'a>,
}

impl Query for FieldValues<'_> {
    type Output = Vec<f32>;

    fn compute(&self, context: QueryContext) -> Result<Vec<f32>, Error> {
        match self.source {
            FieldSource::Map { map, of_map, of_shapes } => {
                let map = &context.get(&map)?.map;
                let offset = if map.kind() == MapKind::Potential { POTENTIAL_OFFSET } else { 0.0 };
                let to_map = of_map.matrix().inverse() * of_shapes.matrix();
                let points = self.shapes.value.leaf_positions(offset)?;
                let values = points.par_iter().map(|point| map.value_at(to_map.transform_point3(point.as_dvec3())));
                Ok(values.map(|value| value.unwrap_or(f64::NAN) as f32).try_collect_vec()?)
            }
            FieldSource::Charges { file, coloured } => {
                let mut parts = file.parts(context)?;
                // Each mate has the potential of the model, whichever others are shown.
                if file.is_mates() {
                    parts[0].operators.truncate(1);
                }
                let charges = Charges::of(&*file.structure(context)?, &parts, coloured)?;
                Ok(charges.potentials(&self.shapes.value.leaf_positions(POTENTIAL_OFFSET)?, context.progress)?)
            }
        }
    }

    fn bytes(values: &Vec<f32>) -> usize {
        bytes_of(values)
    }

    fn frame(&self) -> Option<usize> {
        self.shapes.frame
    }
}

impl FrameEvaluator<'_> {
    /// A field's values on the shapes of some atoms, unless it is one of the atoms themselves.
    pub(super) fn field_on_atoms(
        self,
        field: &Field,
        shapes: &Keyed<Shapes>,
        file: FileFrame,
        coloured: &AtomSet,
    ) -> Result<Option<FieldSamples>, Error> {
        Ok(match field {
            Field::Hydrophobicity => None,
            Field::Deviation => self.deviations(file.id())?.map(FieldSamples::PerAtom),
            Field::Map(_) => self.map_on_shapes(field, shapes, file.placed.transform)?.map(FieldSamples::PerLeaf),
            Field::Coulomb => {
                // The charges move with the shapes.
                let source = FieldSource::Charges { file: file.untransformed(), coloured };
                Some(FieldSamples::PerLeaf(self.context.keyed(&FieldValues { shapes, source })?))
            }
        })
    }

    /// A field's values on shapes that have a transform, if it is an open map.
    pub(super) fn map_on_shapes(
        self,
        field: &Field,
        shapes: &Keyed<Shapes>,
        of_shapes: Transform,
    ) -> Result<Option<LeafValues>, Error> {
        let view = self.document.maps.iter().find(|view| matches!(field, Field::Map(name) if *name == view.name));
        let source = view.map(|view| FieldSource::Map { map: MapData::of(view), of_map: view.transform, of_shapes });
        source.map(|source| self.context.keyed(&FieldValues { shapes, source })).transpose()
    }
}

/// The colours of a contour by some values on it.
#[derive(Hash)]
pub(super) struct ContourPaint<'a> {
    pub shapes: &'a Keyed<Shapes>,
    pub values: &'a LeafValues,
    pub colouring: &'a FieldColouring,
}

impl Query for ContourPaint<'_> {
    type Output = Paint;

    fn compute(&self, _: QueryContext) -> Result<Paint, Error> {
        let (map, range) = self.colouring.ramp();
        let colour = ramp_colours(map, range);
        Ok(self.shapes.value.paint_leaves(|leaf| colour(self.values.value[leaf.index]), |_| false)?)
    }

    fn bytes(paint: &Paint) -> usize {
        paint.bytes()
    }

    fn frame(&self) -> Option<usize> {
        self.shapes.frame
    }
}

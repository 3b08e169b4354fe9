//! The queries that give shapes: of atoms, of a map's contour, and of lines.

use std::sync::Arc;

use glam::Vec3;

use super::{FileFrame, Floats, Keyed, MapData, Query, QueryContext};
use crate::analysis::{Boundary, Repeats};
use crate::model::AtomSet;
use crate::parameter::Colour;
use crate::scene::{Arrows, Error, MapParameters, MapStyle, Transform};
use crate::shapes::{
    AtomInput, ColourSource, Contour, Exemption, Paint, Representation, Shapes, Style, VectorField, Zone,
};

/// How many radii of a mesh's wire make the side of a voxel.
const WIRES_PER_VOXEL: f32 = 24.0;

/// Implements [`Query`] for a struct that gives shapes, by its methods `build` and `own_frame`.
macro_rules! shapes_query {
    ($query:ident) => {
        impl Query for $query<'_> {
            type Output = Shapes;

            fn compute(&self, context: QueryContext) -> Result<Shapes, Error> {
                self.build(context)
            }

            fn bytes(shapes: &Shapes) -> usize {
                shapes.bytes()
            }

            fn frame(&self) -> Option<usize> {
                self.own_frame()
            }
        }
    };
}

/// Some atoms of a file in one style.
#[derive(Hash)]
pub struct AtomShapes<'a> {
    pub file: FileFrame<'a>,
    pub atoms: &'a AtomSet,
    pub representation: &'a Representation,
    /// What arrows show.
    pub arrows: Option<&'a ArrowInput<'a>>,
    /// The same atoms in an earlier frame, whose chunks may be refitted.
    pub earlier: Option<&'a Keyed<Shapes>>,
}

/// The vector of each atom, and how large its arrow is.
#[derive(Hash)]
pub struct ArrowInput<'a> {
    pub vectors: Keyed<Vec<Vec3>>,
    pub arrows: &'a Arrows,
}

shapes_query!(AtomShapes);

impl AtomShapes<'_> {
    fn own_frame(&self) -> Option<usize> {
        Some(self.file.frame())
    }

    fn build(&self, context: QueryContext) -> Result<Shapes, Error> {
        let structure = self.file.structure(context)?;
        let parts = self.atoms.cut(&self.file.parts(context)?);
        let needs_bonds = self.representation.style().traits().needs_bonds;
        let bonds = if needs_bonds { self.file.drawn_bonds(context, self.atoms)? } else { Arc::default() };
        let earlier = self.earlier.map(|earlier| earlier.value.clone()).unwrap_or_default();
        let replicate = if self.file.assembly.is_none() { self.file.replicate } else { [1; 3] };
        let vectors = self.arrows.as_ref().map_or_else(VectorField::default, |ArrowInput { vectors, arrows }| {
            VectorField { vectors: &vectors.value, scale: arrows.scale, radius: arrows.radius }
        });
        let repeats = self.repeats(context)?;
        let input = AtomInput {
            structure: &structure,
            parts: &parts,
            bonds: &bonds,
            replicate,
            vectors,
            repeats: repeats.as_ref(),
        };
        let shapes = earlier.refit(input, self.representation, context.progress);
        shapes.map_err(|error| self.file.typed().written.source.refuse(error))
    }

    /// What is drawn around the cells of a crystal, if the style shows single atoms.
    fn repeats(&self, context: QueryContext) -> Result<Option<Repeats>, Error> {
        let file = match self.representation.style() {
            style if !style.traits().shows_atoms => return Ok(None),
            Style::Polyhedra => FileFrame { boundary: self.file.boundary.min(Boundary::Atoms), ..self.file },
            _ => self.file,
        };
        file.repeats(context, self.atoms, self.representation.context())
    }
}

/// The contour of a map, in the map's coordinates.
#[derive(Hash)]
pub struct ContourShapes<'a> {
    pub map: MapData<'a>,
    pub level: Floats<f32>,
    pub style: MapStyle,
    pub parameters: MapParameters,
    pub zone: Option<ZonePoints<'a>>,
    pub cells: [u32; 3],
}

/// The points that a contour is kept near, and how near.
#[derive(Clone, Copy, Hash)]
pub struct ZonePoints<'a> {
    pub points: Floats<&'a [Vec3]>,
    pub radius: Floats<f32>,
}

shapes_query!(ContourShapes);

impl ContourShapes<'_> {
    fn own_frame(&self) -> Option<usize> {
        None
    }

    fn build(&self, context: QueryContext) -> Result<Shapes, Error> {
        let map = &context.get(&self.map)?.map;
        let zone = self.zone.map(|ZonePoints { points, radius }| Zone { points: *points, radius: *radius });
        let contour = Contour { map, level: *self.level, zone, cells: self.cells.into() };
        let voxel = map.to_space().matrix3.determinant().abs().cbrt() as f32;
        let wire = voxel / WIRES_PER_VOXEL * self.parameters.mesh_width;
        Ok(match self.style {
            MapStyle::Surface => Shapes::from_mesh(contour.mesh(context.progress)?, context.progress)?,
            MapStyle::Mesh => Shapes::wires(contour.wires(context.progress)?, wire, context.progress)?,
        })
    }
}

/// Lines with round ends.
#[derive(Hash)]
pub struct LineShapes<'a> {
    pub lines: Floats<&'a [[Vec3; 2]]>,
    pub radius: Floats<f32>,
    pub exemption: Exemption,
}

shapes_query!(LineShapes);

impl LineShapes<'_> {
    fn own_frame(&self) -> Option<usize> {
        None
    }

    fn build(&self, context: QueryContext) -> Result<Shapes, Error> {
        Ok(Shapes::lines(*self.lines, *self.radius, context.progress)?.exempt(self.exemption))
    }
}

/// Shapes after a rigid transform, with an exemption.
#[derive(Hash)]
struct TransformedShapes<'a> {
    shapes: &'a Keyed<Shapes>,
    transform: Transform,
    exemption: Exemption,
}

shapes_query!(TransformedShapes);

impl TransformedShapes<'_> {
    fn own_frame(&self) -> Option<usize> {
        self.shapes.frame
    }

    fn build(&self, _: QueryContext) -> Result<Shapes, Error> {
        Ok(self.shapes.value.transformed(self.transform.matrix()).exempt(self.exemption))
    }
}

/// Shapes whose copies can each have colours of their own.
#[derive(Hash)]
pub struct SeparatedShapes<'a>(pub &'a Keyed<Shapes>);

shapes_query!(SeparatedShapes);

impl SeparatedShapes<'_> {
    fn own_frame(&self) -> Option<usize> {
        self.0.frame
    }

    fn build(&self, _: QueryContext) -> Result<Shapes, Error> {
        Ok(self.0.value.separated())
    }
}

impl Keyed<Shapes> {
    /// The shapes where a transform puts them, with an exemption. No geometry is built anew.
    pub fn placed(
        &self,
        context: QueryContext,
        transform: Transform,
        exemption: Exemption,
    ) -> Result<Arc<Shapes>, Error> {
        if transform == Transform::default() && exemption == Exemption::None {
            return Ok(self.value.clone());
        }
        context.get(&TransformedShapes { shapes: self, transform, exemption })
    }
}

/// One colour for all of some shapes.
#[derive(Hash)]
pub struct UniformPaint<'a> {
    pub shapes: &'a Keyed<Shapes>,
    pub colour: Colour,
}

impl Query for UniformPaint<'_> {
    type Output = Paint;

    fn compute(&self, _: QueryContext) -> Result<Paint, Error> {
        Ok(self.shapes.value.paint(|_| ColourSource::Rgb(self.colour.0))?)
    }

    fn bytes(paint: &Paint) -> usize {
        paint.bytes()
    }

    fn frame(&self) -> Option<usize> {
        self.shapes.frame
    }
}

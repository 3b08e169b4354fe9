//! Model to spheres, sticks and meshes, and their colours. The two are made apart, so a recolour rebuilds no geometry.

mod bond_sticks;
mod cartoon;
mod contour;
mod copy_bonds;
mod figure;
mod hull;
mod instanced;
mod mesh;
mod mesh_body;
mod paint;
mod point_runs;
mod sectors;
mod solids;
mod styles;
mod surface;
mod wires;

use std::borrow::Cow;
use std::sync::Arc;

use glam::{DAffine3, Vec3};

pub use cartoon::Cartoon;
pub use contour::{Contour, Zone};
pub use figure::{ColourRamps, CompositeLayer, Figure, FigureLayer, Pick};
pub use mesh::Mesh;
pub(crate) use paint::BodyColours;
pub use paint::{ColourSource, Leaf, Paint};
pub use solids::{SolidAtom, Solids};
pub use styles::{CartoonParameters, CartoonShape, Override, Representation, Style, Varying, VectorField};
pub use surface::MolecularSurface;
pub use wires::Wires;

use self::instanced::InstancedBody;
use self::mesh_body::VertexOrder;
use self::styles::StyleInput;
use crate::analysis::Repeats;
use crate::cull::{TooManyCopies, WorldError};
use crate::model::{AssemblyPart, AtomSet, Bond, Structure};
use crate::progress::memory::{self, TryCollect};
use crate::progress::{Progress, Stopped};

/// Copies are painted one by one while they have at most so many spheres and vertices in all, and while that number
/// times their own leaves enough ids for the other layers.
const MAX_SEPARATE_LEAVES: usize = 1 << 23;
const MAX_SEPARATE_IDS: usize = 1 << 28;

/// Why shapes could not be built.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Each opacity takes a render pass of its own.
    #[error("transparent layers can have at most {} different opacities", Figure::MOST_TRANSPARENT)]
    TooManyTransparent,
    /// A surface or a contour would take too much memory.
    #[error(
        "the mesh would have over {} vertices; show less, or choose a higher level",
        contour::surface_nets::MAX_VERTICES
    )]
    TooFine,
    /// Making the surface would take too much memory.
    #[error("a surface can cover at most {} atoms; select fewer", surface::MAX_ATOMS)]
    TooLarge,
    /// Too many atoms overlap.
    #[error("an atom has over {} others within reach of the probe, so no surface is made", surface::MAX_NEIGHBOURS)]
    Crowded,
    /// The scene is too large.
    #[error(transparent)]
    TooManyCopies(#[from] TooManyCopies),
    /// The job was cancelled, or memory is short.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl From<WorldError> for Error {
    fn from(error: WorldError) -> Self {
        match error {
            WorldError::TooManyCopies(cause) => cause.into(),
            WorldError::Stopped(cause) => cause.into(),
        }
    }
}

/// The geometry of one layer, in chunks. There may be none.
#[derive(Debug, Default)]
pub struct Shapes {
    bodies: Vec<InstancedBody>,
    /// The atoms under a surface. They are not drawn, but colour its caps.
    interior: Vec<InstancedBody>,
    exemption: Exemption,
}

/// What passes some shapes by. Each kind but the first costs a render pass of its own.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Exemption {
    /// Nothing.
    #[default]
    None,
    /// The slab and the free plane.
    FromClipping,
    /// Those, shade and outlines, as suits the edges of a cell.
    FromClippingAndLight,
}

/// What a style is to draw.
#[derive(Clone, Copy)]
pub struct AtomInput<'a> {
    /// The frame.
    pub structure: &'a Structure,
    /// Some of its atoms, and their copies.
    pub parts: &'a [AssemblyPart],
    /// Only styles that draw bonds look at them.
    pub bonds: &'a [Bond],
    /// Where the parts are a cell's copies, their number along each edge. Bonds then join them.
    pub replicate: [u32; 3],
    /// What arrows show.
    pub vectors: VectorField<'a>,
    /// What is drawn around those copies, if they are a crystal's.
    pub repeats: Option<&'a Repeats>,
}

impl<'a> AtomInput<'a> {
    /// Atoms and bonds alone.
    pub fn new(structure: &'a Structure, parts: &'a [AssemblyPart], bonds: &'a [Bond]) -> Self {
        Self { structure, parts, bonds, replicate: [1; 3], vectors: VectorField::default(), repeats: None }
    }
}

impl Shapes {
    /// Makes one body of each part, which its copies share. Only styles that draw bonds look at `bonds`.
    pub fn build(
        structure: &Structure,
        parts: &[AssemblyPart],
        bonds: &[Bond],
        style: impl Into<Representation>,
        progress: &Progress,
    ) -> Result<Self, Error> {
        Self::default().refit(AtomInput::new(structure, parts, bonds), &style.into(), progress)
    }

    /// The same as [`Shapes::build`], but where the atoms are these shapes' own and have moved little, it keeps their
    /// chunks and only refits the bounds. Two surfaces at exactly one depth may then come out in the other order.
    pub fn refit(&self, input: AtomInput, style: &Representation, progress: &Progress) -> Result<Self, Error> {
        let AtomInput { structure, parts, bonds, replicate, vectors, repeats } = input;
        progress.begin("Sorting into chunks")?;
        let mut parts = Cow::Borrowed(parts);
        if let Some((repeats, cell)) = repeats.zip(structure.cell) {
            parts.to_mut().extend(repeats.parts(cell, DAffine3::IDENTITY)?);
        }
        let earlier = &self.bodies;
        let input = StyleInput { structure, parts: &parts, bonds, replicate, vectors, repeats, earlier, progress };
        let mut bodies = style.bodies(&input)?;
        // Repeats are further copies of the one part.
        for body in bodies.iter_mut().filter(|body| body.part > 0) {
            let Some(repeats) = repeats else { break };
            body.copies = Some(copy_bonds::copy_numbers(&repeats.atoms[body.part - 1].cells, replicate)?);
            body.part = 0;
        }
        let interior = style.interior(&StyleInput { earlier: &self.interior, ..input })?;
        Ok(Self { bodies, interior, exemption: Exemption::None })
    }

    /// One copy of a mesh, such as a map's contour. If it names no atoms, it is painted as atom 0.
    pub fn from_mesh(mesh: Mesh, progress: &Progress) -> Result<Self, Error> {
        Ok(Self::single(InstancedBody::of_mesh(mesh, VertexOrder::Scattered, progress)?))
    }

    /// Lines with round ends, painted as if each were an atom.
    pub fn lines(lines: &[[Vec3; 2]], radius: f32, progress: &Progress) -> Result<Self, Error> {
        let points = memory::cloned(lines.as_flattened())?;
        let lines = (0..lines.len() as u32).map(|line| [2 * line, 2 * line + 1]).try_collect_vec()?;
        let mut shapes = Self::wires(Wires { points, lines }, radius, progress)?;
        let sources = shapes.bodies.iter_mut().flat_map(|instanced| Arc::make_mut(&mut instanced.sources));
        sources.for_each(|end| *end /= 2);
        Ok(shapes)
    }

    /// Lines with round ends that they share, painted as if each end were an atom.
    pub fn wires(wires: Wires, radius: f32, progress: &Progress) -> Result<Self, Error> {
        Ok(Self::single(wires.body(&[], |_| radius, progress)?))
    }

    fn single(instanced: Option<InstancedBody>) -> Self {
        Self {
            bodies: instanced.map(|instanced| instanced.placed(0, &[DAffine3::IDENTITY])).into_iter().collect(),
            ..Self::default()
        }
    }

    /// The same after a rigid transform. They share their geometry, and take the same paint.
    pub fn transformed(&self, transform: DAffine3) -> Self {
        let moved = |instanced: &InstancedBody| InstancedBody {
            operators: instanced.operators.iter().map(|&operator| transform * operator).collect(),
            ..instanced.clone()
        };
        Self {
            bodies: self.bodies.iter().map(moved).collect(),
            interior: self.interior.iter().map(moved).collect(),
            ..*self
        }
    }

    /// Whether any body has several copies, which then share its colours.
    pub fn has_copies(&self) -> bool {
        self.bodies.iter().any(|instanced| instanced.operators.len() > 1)
    }

    /// Whether its copies are few and small enough for [`Self::separated`].
    pub fn can_separate(&self) -> bool {
        let copies: usize = self.bodies.iter().map(|instanced| instanced.operators.len()).sum();
        let leaves: usize =
            self.bodies.iter().map(|instanced| instanced.operators.len() * instanced.sources.len()).sum();
        leaves <= MAX_SEPARATE_LEAVES && leaves.saturating_mul(copies) <= MAX_SEPARATE_IDS
    }

    /// The same with a body for each copy, so that each has colours of its own.
    pub fn separated(&self) -> Self {
        let separate = |bodies: &[InstancedBody]| bodies.iter().flat_map(InstancedBody::each_copy).collect();
        Self { bodies: separate(&self.bodies), interior: separate(&self.interior), ..*self }
    }

    /// The same, with an exemption.
    pub fn exempt(self, exemption: Exemption) -> Self {
        Self { exemption, ..self }
    }

    /// Whether there is nothing to draw.
    pub fn is_empty(&self) -> bool {
        self.bodies.is_empty()
    }

    /// The atoms that they show, of a structure that has so many.
    pub fn atoms(&self, count: usize) -> AtomSet {
        AtomSet::from_runs(count, self.bodies.iter().flat_map(InstancedBody::atoms))
    }

    /// About how much memory they hold.
    pub fn bytes(&self) -> usize {
        let bytes = |instanced: &InstancedBody| {
            instanced.body.bytes() + size_of_val(&instanced.sources[..]) + size_of_val(&*instanced.operators)
        };
        self.bodies.iter().chain(&self.interior).map(bytes).sum()
    }
}

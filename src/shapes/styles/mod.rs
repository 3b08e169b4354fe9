//! The styles. Each has a file with its parameters and the shapes that they give, and a row in the list below.

mod arrows;
mod ball_and_stick;
mod cartoon;
mod dots;
mod lines;
mod mesh;
mod nb_spheres;
mod nonbonded;
mod polyhedra;
mod ribbon;
mod spacefill;
mod sticks;
mod surface;
mod varying;

pub use arrows::{ArrowParameters, VectorField};
pub use ball_and_stick::BallAndStickParameters;
pub use cartoon::{CartoonParameters, CartoonShape};
pub use dots::DotParameters;
pub use lines::LineParameters;
pub use mesh::MeshParameters;
pub use nb_spheres::NbSphereParameters;
pub use nonbonded::NonbondedParameters;
pub use polyhedra::PolyhedronParameters;
use rayon::prelude::*;
pub use ribbon::RibbonParameters;
pub use spacefill::SpacefillParameters;
pub use sticks::StickParameters;
pub use surface::SurfaceParameters;
pub use varying::{Override, Varying};

use super::Error;
use super::instanced::InstancedBody;
use crate::analysis::Repeats;
use crate::cull::{Body, Spheres};
use crate::model::{AssemblyPart, AtomSet, Bond, Structure};
use crate::parameter::{Parameter, Parameters, choices};
use crate::progress::{Progress, Stopped};

/// Declares [`Style`] and [`Representation`]. A row is a variant, its parameters, its names and a line about it.
macro_rules! styles {
    ($($variant:ident($parameters:ty) $names:literal $about:literal,)*) => {
        choices! {
            /// How atoms and bonds are drawn.
            Style "style" { $($variant $names $about,)* }
        }

        impl Style {
            /// Its parameters. Styles may have one of the same name, each with a default of its own.
            pub fn parameters(self) -> &'static [Parameter] {
                match self { $(Self::$variant => <$parameters>::ALL,)* }
            }

            /// What other layers of the program need to know of it.
            pub fn traits(self) -> StyleTraits {
                match self { $(Self::$variant => <$parameters>::TRAITS,)* }
            }
        }

        /// A style with the values of its parameters at each atom. With the atoms, it decides their shapes.
        #[derive(Debug, Clone, Hash)]
        pub enum Representation { $(#[doc = $about] $variant(Varying<$parameters>),)* }

        /// A style with its defaults.
        impl From<Style> for Representation {
            fn from(style: Style) -> Self {
                match style { $(Style::$variant => Self::$variant(<$parameters>::default().into()),)* }
            }
        }

        impl Representation {
            /// A style whose parameters are overridden, oldest first, for some of the atoms that it will draw.
            pub fn new(style: Style, drawn: &AtomSet, overrides: &[Override]) -> Result<Self, Stopped> {
                Ok(match style { $(Style::$variant => Self::$variant(Varying::new(drawn, overrides)?),)* })
            }

            /// The same with the atoms that bear on its shapes, as [`Varying`] has them.
            pub fn with_context(self, context: AtomSet) -> Self {
                match self { $(Self::$variant(values) => Self::$variant(values.with_context(context)),)* }
            }

            /// Those atoms.
            pub fn context(&self) -> &AtomSet {
                match self { $(Self::$variant(values) => &values.context,)* }
            }

            /// Which style it is.
            pub fn style(&self) -> Style {
                match self { $(Self::$variant(_) => Style::$variant,)* }
            }

            pub(super) fn bodies(&self, input: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
                match self { $(Self::$variant(values) => <$parameters>::bodies(values, input),)* }
            }

            pub(super) fn interior(&self, input: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
                match self { $(Self::$variant(_) => <$parameters>::interior(input),)* }
            }
        }
    };
}

styles! {
    Cartoon(CartoonParameters) "cartoon" "Helices, strands and nucleic-acid backbones",
    Sticks(StickParameters) "sticks stick licorice" "Bonds alone",
    BallAndStick(BallAndStickParameters) "ball-and-stick ball_and_stick" "Small spheres joined by bonds",
    Spacefill(SpacefillParameters) "spacefill spheres sphere vdw" "Spheres of van der Waals radius",
    Surface(SurfaceParameters) "surface" "The solvent-excluded surface",
    Arrows(ArrowParameters) "arrows arrow vectors" "An arrow at each atom, for its force, velocity or displacement",
    Lines(LineParameters) "lines line wire" "Bonds as thin lines",
    Ribbon(RibbonParameters) "ribbon" "A thin trace through alpha carbons and phosphorus atoms",
    Nonbonded(NonbondedParameters) "nonbonded" "A cross at each atom that has no bond",
    NbSpheres(NbSphereParameters) "nb_spheres" "A small sphere at each atom that has no bond",
    Mesh(MeshParameters) "mesh" "The solvent-excluded surface as a net of thin lines",
    Dots(DotParameters) "dots dot" "Points on the van der Waals surface",
    Polyhedra(PolyhedronParameters) "polyhedra polyhedron" "The coordination polyhedron about each cation",
}

/// What other layers of the program need to know of a style.
#[derive(Debug, Clone, Copy)]
pub struct StyleTraits {
    /// What its settings of colour and transparency begin with, as in `stick_color`.
    pub prefix: &'static str,
    /// Whether it draws bonds.
    pub needs_bonds: bool,
    /// Whether it shows single atoms, so that colours by element suit it better than colours by chain.
    pub shows_atoms: bool,
    /// Whether layers in this style share their shapes, so that bonds and ribbons run from one to the other.
    pub joins_layers: bool,
}

/// The parameters of a style, which know how to make its shapes.
trait StyleParameters: Parameters {
    const TRAITS: StyleTraits;

    fn bodies(values: &Varying<Self>, input: &StyleInput) -> Result<Vec<InstancedBody>, Error>;

    /// Spheres that fill its meshes, and give their caps their colours.
    fn interior(_: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
        Ok(Vec::new())
    }
}

/// The atoms that a style is to draw.
pub(super) struct StyleInput<'a> {
    pub structure: &'a Structure,
    pub parts: &'a [AssemblyPart],
    pub bonds: &'a [Bond],
    /// How many copies of the cell the one part has along each edge, if bonds are to join them.
    pub replicate: [u32; 3],
    /// What arrows show.
    pub vectors: VectorField<'a>,
    /// What is drawn around the block, if it is a crystal's. Its atoms are the parts after the first.
    pub repeats: Option<&'a Repeats>,
    /// The bodies of an earlier frame, in the order of their parts. They may be refitted.
    pub earlier: &'a [InstancedBody],
    pub progress: &'a Progress,
}

impl StyleInput<'_> {
    /// The atoms of all parts.
    pub fn atoms(&self) -> AtomSet {
        AtomSet::from_runs(self.structure.len(), self.parts.iter().flat_map(|part| part.atoms.iter().cloned()))
    }

    /// A sphere at each atom of each part. `body` is as for [`InstancedBody::of_spheres`].
    fn spheres(
        &self,
        radius: impl Fn(u32) -> f32 + Sync + Copy,
        body: impl Fn(Spheres, &[u32]) -> Result<Body, Stopped> + Sync,
    ) -> Result<Vec<InstancedBody>, Error> {
        let positions = &self.structure.positions;
        self.for_each_part(|part, earlier| {
            Ok(InstancedBody::of_spheres(positions, &part.atoms, earlier, radius, &body, self.progress)?)
        })
    }

    /// The same with no sticks.
    fn spheres_alone(&self, radius: impl Fn(u32) -> f32 + Sync + Copy) -> Result<Vec<InstancedBody>, Error> {
        let positions = &self.structure.positions;
        self.for_each_part(|part, earlier| {
            Ok(InstancedBody::of_spheres_alone(positions, &part.atoms, earlier, radius, self.progress)?)
        })
    }

    /// The bodies of each part, which its copies share. `build` is given the first of any earlier bodies of it.
    pub fn for_each_part<B: IntoIterator<Item = InstancedBody>>(
        &self,
        build: impl Fn(&AssemblyPart, Option<&InstancedBody>) -> Result<B, Error> + Sync,
    ) -> Result<Vec<InstancedBody>, Error> {
        let place = |(index, part): (usize, &AssemblyPart)| {
            let earlier = self.earlier.get(self.earlier.partition_point(|instanced| instanced.part < index));
            let earlier = earlier.filter(|instanced| instanced.part == index);
            Ok(build(part, earlier)?.into_iter().map(|instanced| instanced.placed(index, &part.operators)).collect())
        };
        let shown = self.parts.par_iter().enumerate().filter(|(_, part)| !part.operators.is_empty());
        let bodies: Vec<Vec<_>> = shown.map(place).collect::<Result<_, Error>>()?;
        Ok(bodies.into_iter().flatten().collect())
    }
}

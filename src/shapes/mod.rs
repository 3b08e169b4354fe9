//! Model to spheres, sticks and meshes, and their colours. The two are made apart, so a recolour rebuilds no geometry.

mod cartoon;
mod contour;
mod figure;
mod mesh;
mod paint;
mod piece;
mod sticks;
mod surface;

use glam::{DAffine3, Vec3};
use rayon::prelude::*;

pub use cartoon::Cartoon;
pub use contour::{Contour, Zone};
pub use figure::{CompositeLayer, Figure, FigureLayer, Pick, Ramps};
pub use mesh::Mesh;
pub use paint::{ColourSource, Paint};
pub use surface::Surface;

use self::piece::Piece;
use self::sticks::Skeleton;
use crate::cull::{Body, Stick, TooMany};
use crate::model::{AssemblyPart, Bond, Structure};
use crate::progress::{Progress, Stopped};

/// How atoms and bonds are drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Style {
    /// Spheres of van der Waals radius.
    Spacefill,
    /// Spheres of a quarter of that, and thin sticks.
    BallAndStick,
    /// Thick sticks with round ends. An atom with no bond is a ball.
    Sticks,
    /// Ribbons along proteins and nucleic acids. Other atoms are not shown.
    Cartoon,
    /// The solvent-excluded surface.
    Surface,
}

impl Style {
    /// Whether it needs bonds.
    pub fn has_sticks(self) -> bool {
        matches!(self, Self::BallAndStick | Self::Sticks)
    }

    fn stick_radius(self) -> f32 {
        if self == Self::Sticks { 0.25 } else { 0.15 }
    }
}

/// Why shapes could not be built.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Each transparent layer takes a picture of its own.
    #[error("at most {} layers can be transparent at once", Figure::MOST_TRANSPARENT)]
    TooManyTransparent,
    /// A surface or a contour would take too much memory.
    #[error("the mesh would have over {} vertices; show less, or choose a higher level", contour::nets::MAX_VERTICES)]
    TooFine,
    /// Making the surface would take too much memory.
    #[error("a surface can cover at most {} atoms; select fewer", surface::MAX_ATOMS)]
    TooLarge,
    /// The atoms lie in a heap.
    #[error("an atom has over {} others within reach of the probe, so no surface is made", surface::MAX_NEIGHBOURS)]
    Crowded,
    /// The scene is too large.
    #[error(transparent)]
    TooMany(#[from] TooMany),
    /// The job was cancelled, or memory is short.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

/// The geometry of one layer, in chunks. There may be none.
#[derive(Debug, Default)]
pub struct Shapes {
    pieces: Vec<Piece>,
    /// Whether the slab and the free plane pass them by.
    is_uncut: bool,
}

impl Shapes {
    /// Makes one body of each part, which its copies share. Only styles that have sticks look at `bonds`.
    pub fn build(
        structure: &Structure,
        parts: &[AssemblyPart],
        bonds: &[Bond],
        style: Style,
        progress: &Progress,
    ) -> Result<Self, Error> {
        Self::default().refit(structure, parts, bonds, style, progress)
    }

    /// The same as [`Shapes::build`], but where the atoms are these shapes' own and have moved little, it keeps their
    /// chunks and only refits the bounds. Two surfaces at exactly one depth may then come out in the other order.
    pub fn refit(
        &self,
        structure: &Structure,
        parts: &[AssemblyPart],
        bonds: &[Bond],
        style: Style,
        progress: &Progress,
    ) -> Result<Self, Error> {
        progress.begin("Sorting into chunks")?;
        if matches!(style, Style::Cartoon | Style::Surface) {
            // The meshes ask for their own.
            progress.require(100 * structure.residue_count())?;
        } else {
            let atoms: usize = parts.iter().map(AssemblyPart::atom_count).sum();
            let (all, sticks) = if style.has_sticks() { (structure.len(), bonds.len()) } else { (0, 0) };
            // The spheres with their paint; the skeleton; and the sticks, of which sorting takes two copies.
            progress.require(30 * atoms + 16 * all + 12 * sticks + 120 * sticks * atoms / all.max(1))?;
        }
        let skeleton = style.has_sticks().then(|| Skeleton::new(structure, bonds));
        let radius = |atom: u32| match &skeleton {
            None => structure.radius(atom as usize),
            Some(skeleton) if style == Style::Sticks && skeleton.is_bonded(atom) => style.stick_radius(),
            Some(_) => structure.radius(atom as usize) / 4.0,
        };
        let body = |spheres, atoms: &[u32], origin: Vec3| {
            let sticks = skeleton.as_ref().map(|skeleton| skeleton.sticks(atoms, origin, style.stick_radius()));
            Body::new(spheres, sticks.unwrap_or_default())
        };
        let cartoon = (style == Style::Cartoon).then(|| Cartoon::new(structure, parts));
        let surface = (style == Style::Surface).then(|| Surface::new(structure, parts));
        let build = |(index, part): (usize, &AssemblyPart)| {
            let earlier = self.pieces.iter().find(|piece| piece.part == index);
            let piece = match (&cartoon, &surface) {
                (Some(cartoon), _) => Piece::of_mesh(cartoon.mesh(part, progress)?, progress),
                (_, Some(surface)) => Piece::of_mesh(surface.mesh(part, progress)?, progress),
                _ => Piece::of_points(&structure.positions, &part.atoms, earlier, radius, body, progress),
            }?;
            Ok(piece.map(|piece| piece.placed(index, &part.operators)))
        };
        let shown = parts.par_iter().enumerate().filter(|(_, part)| !part.operators.is_empty());
        let pieces: Vec<_> = shown.map(build).collect::<Result<_, Error>>()?;
        Ok(Self { pieces: pieces.into_iter().flatten().collect(), is_uncut: false })
    }

    /// One copy of a mesh, such as a map's contour. If it names no atoms, it is painted as atom 0.
    pub fn from_mesh(mesh: Mesh, progress: &Progress) -> Result<Self, Error> {
        Ok(Self::single(Piece::of_mesh(mesh, progress)?))
    }

    /// Lines with round ends, painted as if each were an atom.
    pub fn lines(lines: &[[Vec3; 2]], radius: f32, progress: &Progress) -> Result<Self, Error> {
        progress.require(200 * lines.len())?;
        let points = lines.as_flattened();
        let body = |ends, order: &[u32], origin: Vec3| {
            let joins = piece::places(order);
            let stick = |(ends, &joins): (&[Vec3; 2], _)| Stick { ends: ends.map(|end| end - origin), radius, joins };
            let sticks = lines.iter().zip(joins.as_chunks().0).map(stick);
            Body::of_lines(ends, sticks.filter(|stick| stick.ends[0] != stick.ends[1]).collect())
        };
        let all = 0..points.len() as u32;
        let piece = Piece::of_points(points, std::slice::from_ref(&all), None, |_| radius, body, progress)?;
        Ok(Self::single(piece.map(|piece| Piece {
            sources: piece.sources.iter().map(|end| end / 2).collect(),
            of_atoms: false,
            ..piece
        })))
    }

    fn single(piece: Option<Piece>) -> Self {
        Self {
            pieces: piece.map(|piece| piece.placed(0, &[DAffine3::IDENTITY])).into_iter().collect(),
            is_uncut: false,
        }
    }

    /// The same, but never clipped. That costs a picture of their own.
    pub fn uncut(self) -> Self {
        Self { is_uncut: true, ..self }
    }

    /// Whether there is nothing to draw.
    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    /// About how much memory they hold.
    pub fn bytes(&self) -> usize {
        let bytes = |piece: &Piece| piece.body.bytes() + size_of_val(&*piece.sources) + size_of_val(&*piece.operators);
        self.pieces.iter().map(bytes).sum()
    }
}

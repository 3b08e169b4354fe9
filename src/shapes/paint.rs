//! A colour for every sphere, vertex, LOD proxy and half of a stick.

use std::ops::Range;

use glam::{U8Vec4, Vec3, Vec4};
use rayon::prelude::*;

use super::Shapes;
use super::instanced::InstancedBody;
use crate::cull::{Body, LANES};
use crate::progress::Stopped;
use crate::progress::memory::{self, PaletteArray, ParTryCollect};

/// An atom's colour, or a rule that gives one for each of its copies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ColourSource {
    /// As sRGB.
    Rgb([u8; 3]),
    /// From [`super::ColourRamps::copies`].
    ByCopy,
    /// From [`super::ColourRamps::distance`].
    ByDistance,
}

/// How the colours of a body differ from those of its atoms.
#[derive(Debug, Clone, Copy)]
pub enum Tint {
    None,
    /// As the edges of polyhedra are.
    Darker,
    /// It stands for the empty share of a site.
    Vacant,
}

impl Tint {
    #[inline]
    fn apply(self, colour: ColourSource) -> ColourSource {
        const VACANCY: [u8; 3] = [0xf4; 3];
        match (self, colour) {
            (Self::Darker, ColourSource::Rgb(channels)) => ColourSource::Rgb(channels.map(|channel| channel / 2)),
            (Self::Vacant, _) => ColourSource::Rgb(VACANCY),
            _ => colour,
        }
    }
}

/// A sphere or a vertex.
#[derive(Debug, Clone, Copy)]
pub struct Leaf {
    /// What it stands for.
    pub atom: usize,
    /// Its place among all those of its shapes.
    pub index: usize,
}

/// Red, green, blue, and the flags that `shaders/shade.frag` reads.
type Texel = [u8; 4];

const BY_COPY: u8 = 1;
const BY_DISTANCE: u8 = 2;
const LOD_PROXY: u8 = 4;
/// Its caps have the colours of the atoms that are cut.
const SOLID: u8 = 8;
const SELECTED: u8 = 16;
/// It is part of a map or a line, and so gets no outline where it passes in front of the selection.
const NO_ATOM: u8 = 32;

/// Keeps the weights of a mesh's vertices, which have no radius, above zero.
const MIN_AREA: f32 = 1e-6;
/// Fewer LOD proxies are not worth sharing between cores.
const MIN_TASK: usize = 512;

/// The colours of some shapes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Paint {
    pub(crate) bodies: Vec<BodyColours>,
    pub(super) interior: Vec<BodyColours>,
    /// Whether any colour goes by copy or by distance.
    pub(crate) has_rules: bool,
    /// Whether anything is outlined as selected.
    pub(crate) has_selection: bool,
}

/// The colours of one body.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct BodyColours {
    /// One for each sphere or vertex. A half of a stick has its sphere's.
    leaves: PaletteArray<Texel>,
    /// One for each LOD proxy, level by level.
    proxies: Vec<Texel>,
}

impl BodyColours {
    /// Those of a run of slots: the spheres or vertices, and then the LOD proxies, level by level.
    pub fn spheres(&self, run: Range<usize>) -> Vec<Texel> {
        let count = self.leaves.len();
        let leaves = (run.start..run.end.min(count)).map(|leaf| self.leaves.get(leaf));
        leaves
            .chain(self.proxies[run.start.saturating_sub(count)..run.end.saturating_sub(count)].iter().copied())
            .collect()
    }

    /// That of a sphere.
    pub(super) fn rgb(&self, sphere: usize) -> [u8; 3] {
        let [colour @ .., _] = self.leaves.get(sphere);
        colour
    }

    /// Two for each of a run of the body's sticks.
    pub fn sticks(&self, body: &Body, run: Range<usize>) -> Vec<Texel> {
        body.stick_joins()[run].as_flattened().iter().map(|&leaf| self.leaves.get(leaf as usize)).collect()
    }
}

impl Paint {
    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        self.bodies.iter().chain(&self.interior).map(|body| body.leaves.bytes() + memory::bytes_of(&body.proxies)).sum()
    }
}

impl Shapes {
    /// Colours each atom, and whatever stands for it.
    pub fn paint(&self, colour_of: impl Fn(usize) -> ColourSource + Sync) -> Result<Paint, Stopped> {
        self.paint_leaves(|leaf| colour_of(leaf.atom), |_| false)
    }

    /// Where each [`Leaf`] lies in the first copy of its body, by its index. A vertex is moved along its normal by `offset`.
    pub fn leaf_positions(&self, offset: f32) -> Result<Vec<Vec3>, Stopped> {
        let of_body = |InstancedBody { body, sources, operators, .. }: &InstancedBody| {
            let operator = operators.first().copied().unwrap_or_default().as_affine3a();
            let normal =
                |leaf: usize| body.normals().get(leaf).map_or(Vec3::ZERO, |own| own.as_vec3().normalize_or_zero());
            let position =
                |leaf: usize| operator.transform_point3(body.sphere(0, leaf).truncate() + offset * normal(leaf));
            (0..sources.len()).into_par_iter().with_min_len(MIN_TASK).map(position).try_collect_vec()
        };
        memory::concat(self.bodies.iter().chain(&self.interior).map(of_body).collect::<Result<_, _>>()?)
    }

    /// Colours each sphere and vertex, with an outline around the atoms that are selected.
    pub fn paint_leaves(
        &self,
        colour_of: impl Fn(Leaf) -> ColourSource + Sync,
        is_selected: impl Fn(usize) -> bool + Sync,
    ) -> Result<Paint, Stopped> {
        let mut painted = 0;
        let mut paint_body = |instanced: &InstancedBody| {
            let first = painted;
            painted += instanced.sources.len();
            let solid = if instanced.body.has_spheres_alone() || !self.interior.is_empty() { SOLID } else { 0 };
            let no_atom = if instanced.sources_are_atoms { 0 } else { NO_ATOM };
            paint(instanced, |leaf| {
                let atom = instanced.sources[leaf] as usize;
                let selected = if is_selected(atom) { SELECTED } else { 0 };
                match instanced.tint.apply(colour_of(Leaf { atom, index: first + leaf })) {
                    ColourSource::Rgb([red, green, blue]) => [red, green, blue, selected | solid | no_atom],
                    ColourSource::ByCopy => [0, 0, 0, selected | BY_COPY],
                    ColourSource::ByDistance => [0, 0, 0, selected | BY_DISTANCE],
                }
            })
        };
        let mut paint_all =
            |bodies: &[InstancedBody]| bodies.iter().map(&mut paint_body).collect::<Result<Vec<_>, _>>();
        let bodies = paint_all(&self.bodies)?;
        let flags = bodies.iter().flat_map(|body| body.leaves.entries()).fold(0, |all, &[.., flags]| all | flags);
        Ok(Paint {
            bodies,
            interior: paint_all(&self.interior)?,
            has_rules: flags & (BY_COPY | BY_DISTANCE) != 0,
            has_selection: flags & SELECTED != 0,
        })
    }
}

fn paint(
    InstancedBody { body, sources, .. }: &InstancedBody,
    texel_of: impl Fn(usize) -> Texel + Sync,
) -> Result<BodyColours, Stopped> {
    let leaves = PaletteArray::new(sources.len(), texel_of)?;
    let mut proxies: Vec<Texel> = memory::zeroed(body.level_lengths().skip(1).sum())?;
    let mut rest = &mut proxies[..];
    let mut below: &[Texel] = &[];
    for (level, length) in body.level_lengths().skip(1).enumerate() {
        let above = rest.split_off_mut(..length).unwrap_or_default();
        above.par_iter_mut().enumerate().with_min_len(MIN_TASK).for_each(|(node, texel)| {
            let first = node * LANES;
            *texel = if level == 0 {
                let children = leaves.aligned::<LANES>(first);
                proxy_colour(&children[..LANES.min(leaves.len() - first)], body.radii(level, node))
            } else {
                proxy_colour(&below[first..below.len().min(first + LANES)], body.radii(level, node))
            };
        });
        below = above;
    }
    Ok(BodyColours { leaves, proxies })
}

/// An LOD proxy has the mean colour of its children, weighted by their areas, and the flags of the first.
#[inline]
fn proxy_colour(children: &[Texel], radii: [f32; LANES]) -> Texel {
    // The weights are summed in `w`.
    let mut sum = Vec4::ZERO;
    for (&child, radius) in children.iter().zip(radii) {
        sum += U8Vec4::from(child).with_w(1).as_vec4() * (radius * radius + MIN_AREA);
    }
    let [.., flags] = children[0];
    (sum / sum.w + 0.5).as_u8vec4().with_w(flags | LOD_PROXY).to_array()
}

//! A colour for every sphere, vertex, LOD proxy and half of a stick.

use std::ops::Range;

use glam::Vec3;
use rayon::prelude::*;

use super::Shapes;
use super::instanced::InstancedBody;
use crate::cull::{Body, LANES};
use crate::progress::Stopped;
use crate::progress::memory::{self, ParTryCollect};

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

/// Red, green, blue, and the flags that `shaders/shade.frag` reads.
type Texel = [u8; 4];

const BY_COPY: u8 = 1;
const BY_DISTANCE: u8 = 2;
const LOD_PROXY: u8 = 4;

/// Keeps the weights of a mesh's vertices, which have no radius, above zero.
const MIN_AREA: f32 = 1e-6;
/// Fewer spheres or sticks are not worth sharing between cores.
const MIN_TASK: usize = 4096;

/// The colours of some shapes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Paint {
    pub(crate) bodies: Vec<BodyColours>,
    /// Whether any colour goes by copy or by distance.
    pub(crate) has_rules: bool,
}

/// The colours of one body.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct BodyColours {
    /// One for each sphere or vertex, and then for each LOD proxy, level by level.
    spheres: Vec<Texel>,
    /// Two for each stick.
    sticks: Vec<Texel>,
}

impl BodyColours {
    /// Those of a run of slots: the spheres or vertices, and then the LOD proxies, level by level.
    pub fn spheres(&self, run: Range<usize>) -> Vec<Texel> {
        self.spheres[run].to_vec()
    }

    /// Two for each of a run of the body's sticks.
    pub fn sticks(&self, _body: &Body, run: Range<usize>) -> Vec<Texel> {
        self.sticks[2 * run.start..2 * run.end].to_vec()
    }
}

impl Paint {
    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        self.bodies.iter().map(|body| memory::bytes_of(&body.spheres) + memory::bytes_of(&body.sticks)).sum()
    }
}

impl Shapes {
    /// Colours each atom, and whatever stands for it.
    pub fn paint(&self, colour_of: impl Fn(usize) -> ColourSource + Sync) -> Result<Paint, Stopped> {
        let bodies: Vec<_> =
            self.bodies.iter().map(|instanced| paint(instanced, &colour_of)).collect::<Result<_, _>>()?;
        let texels = bodies.iter().flat_map(|body| &body.spheres);
        let [.., flags] = texels.fold(0, |union, texel| union | u32::from_le_bytes(*texel)).to_le_bytes();
        Ok(Paint { bodies, has_rules: flags & !LOD_PROXY != 0 })
    }
}

fn paint(
    InstancedBody { body, sources, .. }: &InstancedBody,
    colour_of: impl Fn(usize) -> ColourSource + Sync,
) -> Result<BodyColours, Stopped> {
    let mut spheres: Vec<Texel> = memory::zeroed(body.level_lengths().sum())?;
    let mut rest = &mut spheres[..];
    let mut levels = body.level_lengths().filter_map(move |length| rest.split_off_mut(..length));
    let leaves = levels.next().unwrap_or_default();
    leaves.par_iter_mut().zip(&sources[..]).with_min_len(MIN_TASK).for_each(|(texel, &source)| {
        *texel = match colour_of(source as usize) {
            ColourSource::Rgb([red, green, blue]) => [red, green, blue, 0],
            ColourSource::ByCopy => [0, 0, 0, BY_COPY],
            ColourSource::ByDistance => [0, 0, 0, BY_DISTANCE],
        };
    });
    let halves = |stick: usize| body.stick(stick).joins.map(|sphere| leaves[sphere as usize]);
    let sticks: Vec<_> =
        (0..body.stick_count()).into_par_iter().with_min_len(MIN_TASK).map(halves).try_collect_vec()?;

    // An LOD proxy has the mean colour of its children, weighted by their areas, and the flags of the first.
    let mut below = &*leaves;
    for (level, proxies) in levels.enumerate() {
        let nodes = proxies.par_iter_mut().zip(below.par_chunks(LANES)).enumerate();
        nodes.with_min_len(MIN_TASK / LANES).for_each(|(node, (texel, children))| {
            let mut sum = Vec3::ZERO;
            let mut total_area = 0.0;
            for (&[red, green, blue, _], child) in children.iter().zip(node * LANES..) {
                let area = body.sphere(level, child).w.powi(2) + MIN_AREA;
                sum += Vec3::new(red.into(), green.into(), blue.into()) * area;
                total_area += area;
            }
            let [.., flags] = children[0];
            *texel = (sum / total_area + 0.5).as_u8vec3().extend(flags | LOD_PROXY).to_array();
        });
        below = proxies;
    }
    Ok(BodyColours { spheres, sticks: sticks.into_flattened() })
}

//! A colour for every sphere, vertex, stand-in and half of a stick.

use glam::Vec3;
use rayon::prelude::*;

use super::Shapes;
use super::piece::Piece;
use crate::cull::LANES;

/// An atom's colour, or a rule that gives one for each of its copies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ColourSource {
    /// As sRGB.
    Rgb([u8; 3]),
    /// From [`super::Ramps::copies`].
    ByCopy,
    /// From [`super::Ramps::distance`].
    ByDistance,
}

/// Red, green, blue, and the flags that `shaders/shade.frag` reads.
type Texel = [u8; 4];

const BY_COPY: u8 = 1;
const BY_DISTANCE: u8 = 2;
const STAND_IN: u8 = 4;

/// The colours of some shapes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Paint {
    /// For each body, those of its spheres and stand-ins, and two for each of its sticks.
    pub(crate) bodies: Vec<[Vec<Texel>; 2]>,
    /// Whether any ink is a rule.
    pub(crate) has_rules: bool,
}

impl Shapes {
    /// Colours each atom, and whatever stands for it.
    pub fn paint(&self, ink: impl Fn(usize) -> ColourSource + Sync) -> Paint {
        let bodies: Vec<_> = self.pieces.iter().map(|piece| paint(piece, &ink)).collect();
        let flags = bodies.iter().flat_map(|body| &body[0]).fold(0, |flags, texel| flags | u32::from_le_bytes(*texel));
        Paint { bodies, has_rules: flags.to_le_bytes()[3] & !STAND_IN != 0 }
    }
}

fn paint(Piece { body, sources, .. }: &Piece, ink: impl Fn(usize) -> ColourSource + Sync) -> [Vec<Texel>; 2] {
    let mut spheres: Vec<Texel> = bytemuck::zeroed_vec(body.row_lengths().sum());
    let mut rest = &mut spheres[..];
    let mut rows = body.row_lengths().filter_map(move |length| rest.split_off_mut(..length));
    let own = rows.next().unwrap_or_default();
    own.par_iter_mut().zip(&sources[..]).with_min_len(4096).for_each(|(texel, &source)| {
        *texel = match ink(source as usize) {
            ColourSource::Rgb([red, green, blue]) => [red, green, blue, 0],
            ColourSource::ByCopy => [0, 0, 0, BY_COPY],
            ColourSource::ByDistance => [0, 0, 0, BY_DISTANCE],
        };
    });
    let halves = |stick: usize| body.stick(stick).joins.map(|sphere| own[sphere as usize]);
    let sticks: Vec<_> = (0..body.stick_count()).into_par_iter().with_min_len(4096).map(halves).collect();

    // A stand-in has the mean colour of its children, weighted by their areas, and the rule of the first.
    let mut below = &*own;
    for (level, row) in rows.enumerate() {
        row.par_iter_mut().zip(below.par_chunks(LANES)).enumerate().with_min_len(512).for_each(
            |(node, (texel, children))| {
                let (mut sum, mut area) = (Vec3::ZERO, 0.0);
                for (&[red, green, blue, _], child) in children.iter().zip(node * LANES..) {
                    let weight = body.sphere(level, child).w.powi(2) + 1e-6;
                    (sum, area) = (sum + Vec3::new(red.into(), green.into(), blue.into()) * weight, area + weight);
                }
                *texel = (sum / area + 0.5).as_u8vec3().extend(children[0][3] | STAND_IN).to_array();
            },
        );
        below = row;
    }
    [spheres, sticks.into_flattened()]
}

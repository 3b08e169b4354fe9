//! All that a picture shows: layers, gathered into the worlds that are culled and drawn.

use std::sync::Arc;

use glam::DVec3;

use super::{Error, Exemption, Paint, Shapes};
use crate::cull::{Clip, PlacedSphere, World, WorldError};
use crate::geometry::Sphere;

/// How often the opaque layers may be halved. Each part costs a pass, and light of its own.
const MAX_SPLITS: u32 = 4;

/// Some shapes as they are shown.
#[derive(Debug, Clone)]
pub struct FigureLayer {
    /// The geometry.
    pub shapes: Arc<Shapes>,
    /// Colours that were made for it.
    pub paint: Arc<Paint>,
    /// From 0 to 1.
    pub opacity: f32,
}

/// The colour ramps of the [`super::ColourSource`]s that differ from one copy to the next.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ColourRamps {
    /// Taken in turn by the copies of each part.
    pub copies: Vec<[u8; 3]>,
    /// A colour map, spread evenly over `range`.
    pub distance: Vec<[u8; 3]>,
    /// Where distances are measured from, in the file's coordinates.
    pub centre: DVec3,
    /// The distances of the colour map's two ends.
    pub range: [f32; 2],
}

/// Layers that hide one another: the opaque ones that have the same exemption, or one that is transparent, or
/// among many transparent ones, those that are alike.
#[derive(Debug)]
pub struct CompositeLayer {
    /// Their bodies, layer after layer.
    pub world: World,
    /// The layers.
    pub layers: Vec<FigureLayer>,
    /// Their places in the figure.
    places: Vec<usize>,
}

/// What lies under a pixel.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pick {
    /// The layer's place in the figure.
    pub layer: usize,
    /// The atom, unless it is a line or a map.
    pub atom: Option<u32>,
    /// The part's place among those that the layer was built from.
    pub part: usize,
    /// The copy's place among that part's operators.
    pub copy: usize,
    /// The centre of the sphere, or the mesh's nearest vertex, in the file's coordinates.
    pub point: DVec3,
}

/// Layers, ready to draw. There may be none.
#[derive(Debug, Default)]
pub struct Figure {
    composite_layers: Vec<CompositeLayer>,
    ramps: ColourRamps,
}

/// Each transparent layer by itself; or where they are too many for that, those of one opacity and exemption together.
fn transparent_groups(places: Vec<usize>, layers: &[FigureLayer]) -> Vec<Vec<usize>> {
    let is_crowded = places.len() > Figure::MOST_TRANSPARENT;
    let kind = |place: usize| (layers[place].opacity, layers[place].shapes.exemption);
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for place in places {
        match groups.iter_mut().find(|group| is_crowded && kind(group[0]) == kind(place)) {
            Some(group) => group.push(place),
            None => groups.push(vec![place]),
        }
    }
    groups
}

impl Figure {
    /// How many composite layers may be transparent.
    pub const MOST_TRANSPARENT: usize = 15;

    /// Shares the layers' geometry, so it costs no more than their copies do.
    pub fn new(layers: Vec<FigureLayer>, ramps: ColourRamps) -> Result<Self, Error> {
        let shown = (0..layers.len()).filter(|&place| layers[place].opacity > 0.0 && !layers[place].shapes.is_empty());
        let (opaque, transparent): (Vec<_>, Vec<_>) = shown.partition(|&place| layers[place].opacity >= 1.0);
        let transparent = transparent_groups(transparent, &layers);
        if transparent.len() > Self::MOST_TRANSPARENT {
            return Err(Error::TooManyTransparent);
        }
        let [clipped, spared, unlit] =
            [Exemption::None, Exemption::FromClipping, Exemption::FromClippingAndLight].map(|exemption| {
                Vec::from_iter(opaque.iter().copied().filter(|&place| layers[place].shapes.exemption == exemption))
            });
        let mut composite_layers = Vec::new();
        for places in [&clipped, &spared].into_iter().chain(&transparent).chain([&unlit]) {
            let Some(&first) = places.first() else { continue };
            let splits = if layers[first].opacity >= 1.0 { MAX_SPLITS } else { 0 };
            composite_layers.extend(CompositeLayer::split(&layers, places, splits)?);
        }
        Ok(Self { composite_layers, ramps })
    }

    /// The opaque ones that are clipped and those that are not, then the transparent ones, and last any that is unlit.
    pub fn composite_layers(&self) -> &[CompositeLayer] {
        &self.composite_layers
    }

    /// A measure of how much there is to draw, in spheres.
    pub fn primitive_count(&self) -> u64 {
        self.composite_layers.iter().map(|composite| composite.world.primitive_count()).sum()
    }

    /// Whether anything is outlined as selected.
    pub fn has_selection(&self) -> bool {
        self.composite_layers.iter().flat_map(|composite| &composite.layers).any(|layer| layer.paint.has_selection)
    }

    /// The colours by copy and by distance.
    pub fn ramps(&self) -> &ColourRamps {
        &self.ramps
    }

    /// A sphere that holds everything, about the centroid of the first composite layer.
    pub fn bounds(&self) -> Option<Sphere> {
        self.composite_layers
            .iter()
            .map(|composite| composite.world.bounds())
            .reduce(|all, one| Sphere { radius: all.radius.max(all.centre.distance(one.centre) + one.radius), ..all })
    }
}

impl CompositeLayer {
    /// One of some layers; or if its world would run out of ids, those of each half, which needs a quarter as many.
    fn split(layers: &[FigureLayer], places: &[usize], splits: u32) -> Result<Vec<Self>, Error> {
        let bodies = places.iter().flat_map(|&place| &layers[place].shapes.bodies);
        match World::new(bodies.map(|instanced| (instanced.body.clone(), &instanced.operators[..])).collect()) {
            Err(WorldError::TooManyCopies(_)) if splits > 0 && places.len() > 1 => {
                let (front, back) = places.split_at(places.len() / 2);
                let mut halves = Self::split(layers, front, splits - 1)?;
                halves.extend(Self::split(layers, back, splits - 1)?);
                Ok(halves)
            }
            world => {
                let layers = places.iter().map(|&place| layers[place].clone()).collect();
                Ok(vec![Self { world: world?, layers, places: places.into() }])
            }
        }
    }

    /// How much of what lies behind it is hidden.
    pub fn opacity(&self) -> f32 {
        self.layers[0].opacity.min(1.0)
    }

    /// Whether no slab or plane cuts it.
    pub fn is_unclipped(&self) -> bool {
        self.layers[0].shapes.exemption != Exemption::None
    }

    /// Whether it has and casts shade, and can have outlines.
    pub fn is_lit(&self) -> bool {
        self.layers[0].shapes.exemption != Exemption::FromClippingAndLight
    }

    /// Whether it is of thin shells alone. Each back face of those lies just behind a front face.
    pub fn is_shell(&self) -> bool {
        self.layers.iter().flat_map(|layer| &layer.shapes.bodies).all(|instanced| instanced.is_shell)
    }

    /// What is cut away from it, in a view that asks for `clip`.
    pub fn clip(&self, clip: Clip) -> Clip {
        if self.is_unclipped() { Clip::default() } else { clip }
    }

    /// The number among its part's copies of each copy in the world, in the order of their ids.
    pub fn copy_numbers(&self) -> impl Iterator<Item = usize> {
        let bodies: Vec<_> = self.layers.iter().flat_map(|layer| &layer.shapes.bodies).collect();
        self.world.given_places().map(move |(body, operator)| bodies[body].copy_number(operator))
    }

    /// What a sphere of its world stands for.
    pub fn pick(&self, found: PlacedSphere) -> Option<Pick> {
        let layers = self.layers.iter().zip(&self.places);
        let mut bodies =
            layers.flat_map(|(layer, &place)| layer.shapes.bodies.iter().map(move |instanced| (place, instanced)));
        let (layer, instanced) = bodies.nth(found.body)?;
        let atom = instanced.sources_are_atoms.then(|| instanced.sources[found.sphere]);
        Some(Pick { layer, atom, part: instanced.part, copy: instanced.copy_number(found.copy), point: found.centre })
    }
}

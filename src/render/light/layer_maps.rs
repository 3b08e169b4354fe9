//! The depth maps that shade one composite layer, and when each is drawn.

use std::time::{Duration, Instant};

use glam::{DMat3, FloatExt};

use super::depth_maps::{DepthMaps, MapLayout, OccluderKey, Occluders};
use super::enclosure::enclosure;
use super::lattice::Lattice;
use super::region::detail_region;
use crate::cull::ViewProjection;
use crate::geometry::{Camera, Sphere};
use crate::render::lighting::LAMP_DIRECTION;
use crate::render::lighting::LightQuality;
use crate::render::opengl::gl::Gl;
use crate::render::{Error, Lighting, View};
use crate::shapes::{CompositeLayer, Figure};

/// How many maps a set has, and how fine they are.
#[derive(Clone, Copy)]
struct Resolution {
    count: u32,
    side: u32,
    lod_radius: f32,
}

/// For a first picture, and for a scene that changes in each frame.
const ROUGH: Resolution = Resolution { count: 32, side: 80, lod_radius: 1.0 };

/// For quick lighting, and for transparent layers.
const QUICK: Resolution = Resolution { count: 64, side: 160, lod_radius: 0.7 };

const FINE: Resolution = Resolution { count: 128, side: 224, lod_radius: 0.5 };

/// Fine maps grow with the picture, by half at each of these numbers of rows.
const LARGE_PICTURES: [u32; 2] = [1000, 1700];

/// The lamp's maps, and its angular radius.
const LAMP_COUNT: u32 = 32;
const LAMP_RADIUS: f64 = 11f64.to_radians();

/// Rough maps cover this much more than the scene, so that they can be kept while it plays.
const ROUGH_MARGIN: f64 = 1.08;

/// How long a frame of a scene that changes may spend on them.
const ROUGH_BUDGET: Duration = Duration::from_millis(6);

/// From this enclosure on, the finer maps are local.
const LOCAL_ENCLOSURE: f32 = 0.75;

/// How much light passes through occluders while the eye is wholly shut in: in local maps, and in others.
const LOCAL_LEAK: f32 = 0.2;
const LEAK: f32 = 0.55;

/// The part of a layer that is looked at.
#[derive(Clone, Copy)]
struct Focus {
    region: Sphere,
    is_local: bool,
}

/// The maps of a whole layer, and perhaps finer ones of the part that is looked at.
#[derive(Default)]
struct Cascade {
    whole: Option<DepthMaps>,
    detail: Option<DepthMaps>,
}

impl Cascade {
    fn maps(&self) -> impl Iterator<Item = &DepthMaps> {
        self.whole.iter().chain(&self.detail)
    }

    fn maps_mut(&mut self) -> impl Iterator<Item = &mut DepthMaps> {
        self.whole.iter_mut().chain(&mut self.detail)
    }

    fn lay_out(&mut self, gl: &Gl, whole: MapLayout, focus: Option<Focus>) -> Result<(), Error> {
        DepthMaps::lay_out(gl, &mut self.whole, whole)?;
        match focus {
            Some(Focus { region, is_local }) => {
                DepthMaps::lay_out(gl, &mut self.detail, MapLayout { region, is_local, ..whole })?;
            }
            None => self.detail = None,
        }
        Ok(())
    }

    /// Its maps, and the lamp's. Those cover the same region as the finest.
    fn sources<'a>(&'a self, lamp: Option<&'a DepthMaps>, enclosure: f32) -> Vec<LightSource<'a>> {
        let detail = self.detail.as_ref().map(|maps| maps.layout.region);
        let source =
            |maps: &'a DepthMaps, role| LightSource { maps, role, detail, leak: leak(enclosure, maps.layout.is_local) };
        let of_sky = |maps: &'a DepthMaps| {
            let has_lamp = lamp.is_some_and(|lamp| lamp.layout.region == maps.layout.region);
            source(maps, if has_lamp { Role::Sky } else { Role::SkyAndLamp })
        };
        self.maps().map(of_sky).chain(lamp.map(|maps| source(maps, Role::Lamp))).collect()
    }

    fn shows(&self, occluders: &OccluderKey) -> bool {
        self.whole.is_some() && self.maps().all(|maps| maps.show(occluders))
    }
}

impl Resolution {
    fn layout(self, region: Sphere) -> MapLayout {
        let Self { count, side, lod_radius } = self;
        MapLayout { lattice: Lattice::sky(count), region, is_local: false, side, lod_radius }
    }
}

/// A composite layer in a view.
pub struct LitLayer<'a> {
    pub layer: &'a CompositeLayer,
    pub view: &'a View,
    pub occluders: Occluders<'a>,
}

impl<'a> LitLayer<'a> {
    /// A layer is shaded by itself and by what is opaque.
    pub fn new(figure: &'a Figure, index: usize, view: &'a View) -> Self {
        let layer = &figure.composite_layers()[index];
        let casts_shade =
            |other: &&CompositeLayer| std::ptr::eq(*other, layer) || other.opacity() == 1.0 && other.is_lit();
        let layers = figure.composite_layers().iter().filter(casts_shade).collect();
        Self { layer, view, occluders: Occluders { layers, cuts: view.clip.planes(&view.camera) } }
    }
}

/// A set of maps that light is gathered from.
pub struct LightSource<'a> {
    pub maps: &'a DepthMaps,
    pub role: Role,
    /// The region in which finer maps take over from those of the whole layer.
    pub detail: Option<Sphere>,
    /// The share of its light that passes through occluders.
    pub leak: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Sky,
    Lamp,
    /// The sky's maps that are near the lamp stand for that too.
    SkyAndLamp,
}

#[derive(Default)]
pub struct LayerMaps {
    sky: Cascade,
    lamp: Option<DepthMaps>,
    /// They stand in for the sky's while those are out of date.
    rough: Cascade,
    /// Whether the last draft used the rough ones, which are then at most a few frames old.
    was_rough: bool,
    /// That of the last view at rest, if it gains from finer maps.
    focus: Option<Focus>,
    /// How far the eye of the last view is shut in.
    enclosure: f32,
}

impl LayerMaps {
    /// Readies for a view. The finer maps are fitted only to one that rests.
    pub fn adapt(&mut self, lit: &LitLayer) {
        let is_ambient = lit.view.effects.lighting == Lighting::Ambient;
        self.enclosure = if is_ambient { 0.0 } else { enclosure(&lit.occluders, &lit.view.camera) };
        if !lit.view.moving {
            let is_local = self.enclosure >= LOCAL_ENCLOSURE;
            self.focus = detail_region(lit.layer, lit.view).map(|region| Focus { region, is_local });
        }
    }

    /// Whether the next draft of a view may keep some rough maps of earlier frames.
    pub fn may_lag(&self, view: &View) -> bool {
        self.was_rough && view.moving
    }

    /// Readies maps for a draft at once. While the scene or its slab changes in each frame, the oldest rough ones are
    /// drawn in each, as far as there is time.
    pub fn draft(&mut self, gl: &Gl, lit: &LitLayer) -> Result<Vec<LightSource<'_>>, Error> {
        let is_rough = !self.sky.shows(&lit.occluders.key());
        let may_lag = self.may_lag(lit.view);
        self.was_rough = is_rough;
        if !is_rough {
            return Ok(self.sky.sources(None, self.enclosure));
        }
        let bounds = lit.layer.world.bounds();
        let fits = |region: &Sphere| {
            let room = region.radius - region.centre.distance(bounds.centre);
            room >= bounds.radius && region.radius < ROUGH_MARGIN.powi(2) * bounds.radius
        };
        let kept = self.rough.whole.as_ref().map(|maps| maps.layout.region).filter(fits);
        let region = kept.unwrap_or(Sphere { radius: ROUGH_MARGIN * bounds.radius, ..bounds });
        self.rough.lay_out(gl, ROUGH.layout(region), self.focus)?;
        let deadline = Instant::now() + ROUGH_BUDGET;
        for maps in self.rough.maps_mut() {
            maps.refresh(&lit.occluders, (may_lag && maps.are_drawn()).then_some(deadline));
        }
        Ok(self.rough.sources(None, self.enclosure))
    }

    /// Works on the maps of a finished picture until the deadline, and gives them once they are ready. They depend on
    /// the figure and the view alone.
    pub fn finish(
        &mut self,
        gl: &Gl,
        lit: &LitLayer,
        quality: LightQuality,
        deadline: Option<Instant>,
    ) -> Result<Option<Vec<LightSource<'_>>>, Error> {
        let rows = lit.view.picture_size().y;
        let halves = 2 + LARGE_PICTURES.iter().filter(|&&large| rows >= large).count() as u32;
        let fine = Resolution { side: FINE.side * halves / 2, ..FINE };
        let resolution = if quality == LightQuality::Fine { fine } else { QUICK };
        let sky = resolution.layout(lit.layer.world.bounds());
        self.sky.lay_out(gl, sky, self.focus)?;
        if lit.view.effects.casts_shadows() {
            let finest = self.sky.detail.as_ref().map_or(sky, |maps| maps.layout);
            let lamp = MapLayout { lattice: lamp_lattice(&lit.view.camera), ..finest };
            DepthMaps::lay_out(gl, &mut self.lamp, lamp)?;
        } else {
            self.lamp = None;
        }
        let key = lit.occluders.key();
        for maps in self.sky.maps_mut().chain(&mut self.lamp) {
            maps.refresh(&lit.occluders, deadline);
            if !maps.show(&key) {
                return Ok(None);
            }
        }
        Ok(Some(self.sky.sources(self.lamp.as_ref(), self.enclosure)))
    }
}

/// All light passes at the enclosure where the finer maps turn local, so that the change is not seen.
fn leak(enclosure: f32, is_local: bool) -> f32 {
    if enclosure < LOCAL_ENCLOSURE {
        return (enclosure / LOCAL_ENCLOSURE).powi(2);
    }
    enclosure.remap(LOCAL_ENCLOSURE, 1.0, 1.0, if is_local { LOCAL_LEAK } else { LEAK })
}

/// The lamp turns with the camera.
fn lamp_lattice(camera: &Camera) -> Lattice {
    let pole = ViewProjection::eye_to_file(camera).transform_vector3(LAMP_DIRECTION).normalize();
    let east = camera.basis().up.cross(pole).normalize();
    Lattice { frame: DMat3::from_cols(east, pole.cross(east), pole), min_cosine: LAMP_RADIUS.cos(), count: LAMP_COUNT }
}

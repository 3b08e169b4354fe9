//! The colours of caps: a power diagram, in each plane that cuts, of the atoms that it passes through or near.
//!
//! A texel holds the atom whose cell its centre lies in. `shaders/caps.glsl` chooses among those of four texels, so
//! borders are straight and sharp from any distance and angle.

use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat3, DMat4, DVec3, UVec2, Vec2, Vec3Swizzles};

use crate::cull::ViewProjection;
use crate::geometry::{Camera, Plane};
use crate::render::opengl::array_texture::{ArrayTexture, RGBA32F};
use crate::render::opengl::gl::Gl;
use crate::render::opengl::program::Program;
use crate::render::{Error, View};
use crate::shapes::{CompositeLayer, Paint, Shapes, SolidAtom, Solids};

/// The most texels along a map's side. Beyond them, a cap has the colour of the primitive that is hit.
const MAX_SIDE: u32 = 512;

/// Texels are no finer than this part of an atom's radius, or of the picture's height at the target.
const MIN_TEXEL_IN_RADII: f64 = 0.35;
const MIN_TEXEL_IN_HEIGHTS: f64 = 1.0 / 200.0;

/// A map's centre is rounded to so many texels, so that the map outlasts small moves.
const CENTRE_STEP: f64 = 32.0;

/// No point under a surface is farther from an atom than this part of the largest radius.
const MAX_GAP_IN_RADII: f32 = 1.0;

/// The texture unit in `shade.frag`, past that of the light map.
const UNIT: u32 = 8;

/// An atom, in texels from the map's centre.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Site {
    centre: Vec2,
    /// The square of the radius of its section, which is negative if the plane misses it.
    weight: f32,
    /// Red, green and blue as the bytes of a whole number.
    colour: f32,
}

const NO_SITE: Site = Site { centre: Vec2::ZERO, weight: -1e30, colour: 0.0 };

/// Where a map lies, and which atoms it has.
#[derive(Clone, Copy, PartialEq)]
struct Section {
    /// To the plane's own space, in which it is z = 0.
    from_file: DAffine3,
    solids: Solids,
    /// The greatest distance from an atom to a point that takes its colour.
    max_gap: f32,
}

/// All that a layer's maps depend on, but for its shapes and paint.
#[derive(Clone, Copy, PartialEq)]
struct Layout {
    /// The free plane's, and that of the slab's front.
    sections: [Option<Section>; 2],
    texel: f64,
    side: u32,
}

impl Layout {
    fn new(layer: &CompositeLayer, view: &View) -> Option<Self> {
        let clip = layer.clip(view.clip);
        let camera = &view.camera;
        let bounds = layer.world.bounds();
        let max_radius = layer.max_solid_radius(Solids::All)?;
        let height = 2.0 * Camera::HALF_FIELD.tan() * camera.distance();
        let coarsening = (MIN_TEXEL_IN_HEIGHTS * height / (MIN_TEXEL_IN_RADII * f64::from(max_radius))).max(1.0);
        let texel = MIN_TEXEL_IN_RADII * f64::from(max_radius) * coarsening.log2().ceil().exp2();
        let whole_side = (2.0 * bounds.radius / texel + CENTRE_STEP) as u32;
        let side = whole_side.min(MAX_SIDE).next_multiple_of(CENTRE_STEP as u32);
        let middle = if whole_side <= MAX_SIDE { bounds.centre } else { camera.target };
        let section = |plane: Option<Plane>, solids| {
            let plane = plane.filter(|plane| plane.offset.is_finite() && layer.max_solid_radius(solids).is_some())?;
            let (across, along) = plane.normal.any_orthonormal_pair();
            let rotation = DMat3::from_cols(across, along, plane.normal).transpose();
            let centre = (rotation * middle / (CENTRE_STEP * texel)).round() * CENTRE_STEP * texel;
            let from_file = DAffine3::from_mat3_translation(rotation, (-centre).with_z(plane.offset));
            let gap = layer.max_solid_radius(Solids::UnderSurfaces).unwrap_or(0.0) * MAX_GAP_IN_RADII;
            Some(Section { from_file, solids, max_gap: gap })
        };
        // A slab is seen head on, and there the spheres themselves give the right colours.
        let slab_front = clip.slab_planes(camera).map(|[front, _]| front);
        let sections = [section(clip.plane, Solids::All), section(slab_front, Solids::UnderSurfaces)];
        sections.iter().any(Option::is_some).then_some(Self { sections, texel, side })
    }

    fn draw(&self, layer: &CompositeLayer, section: Section) -> Vec<Site> {
        let side = self.side as usize;
        let half_side = self.side as f32 / 2.0;
        let texel = self.texel as f32;
        let mut sites = vec![NO_SITE; side * side];
        let mut powers = vec![f32::INFINITY; side * side];
        let half_size = Vec2::splat(half_side * texel).extend(0.0) + section.max_gap;
        layer.visit_solid_atoms(
            section.solids,
            section.from_file,
            half_size,
            |SolidAtom { centre, radius, colour }| {
                let centre = centre / texel;
                let [red, green, blue] = colour;
                let site = Site {
                    centre: centre.xy(),
                    weight: (radius / texel).powi(2) - centre.z * centre.z,
                    colour: u32::from_le_bytes([red, green, blue, 0]) as f32,
                };
                let reach = (((radius + section.max_gap) / texel).powi(2) - centre.z * centre.z).max(0.0).sqrt() + 1.0;
                let low = (site.centre + half_side - reach).as_usizevec2();
                let high = (site.centre + half_side + reach + 1.0).as_usizevec2().min([side; 2].into());
                for row in low.y..high.y {
                    for column in low.x..high.x {
                        let point = Vec2::new(column as f32, row as f32) + 0.5 - half_side;
                        let power = point.distance_squared(site.centre) - site.weight;
                        if power < powers[row * side + column] {
                            powers[row * side + column] = power;
                            sites[row * side + column] = site;
                        }
                    }
                }
            },
        );
        sites
    }
}

/// The maps of one composite layer.
pub struct CapMaps {
    texture: ArrayTexture,
    layout: Layout,
    shown: Vec<(Weak<Shapes>, Weak<Paint>)>,
}

impl CapMaps {
    /// Those of a view, unless it cuts no solid. What is still true of `earlier` ones is kept.
    pub fn new(gl: &Gl, layer: &CompositeLayer, view: &View, earlier: Option<Self>) -> Result<Option<Self>, Error> {
        let Some(layout) = Layout::new(layer, view) else { return Ok(None) };
        let shown: Vec<_> =
            layer.layers.iter().map(|layer| (Arc::downgrade(&layer.shapes), Arc::downgrade(&layer.paint))).collect();
        let addresses = |(shapes, paint): &(Weak<Shapes>, Weak<Paint>)| (shapes.as_ptr(), paint.as_ptr());
        let (texture, drawn) = match earlier.filter(|earlier| earlier.layout.side == layout.side) {
            Some(earlier) => {
                let is_same = earlier.shown.iter().map(addresses).eq(shown.iter().map(addresses));
                let drawn = is_same && earlier.layout.texel == layout.texel;
                (earlier.texture, if drawn { earlier.layout.sections } else { [None; 2] })
            }
            None => (ArrayTexture::new(gl, RGBA32F, UVec2::splat(layout.side), 2)?, [None; 2]),
        };
        for ((section, drawn), index) in layout.sections.into_iter().zip(drawn).zip(0..) {
            if let Some(section) = section.filter(|&section| Some(section) != drawn) {
                texture.write_layer(index, bytemuck::cast_slice(&layout.draw(layer, section)));
            }
        }
        Ok(Some(Self { texture, layout, shown }))
    }

    /// Sets the uniforms of `caps.glsl` in the active program.
    pub fn bind(&self, program: &Program, camera: &Camera) {
        self.texture.bind(UNIT);
        program.sampler("cap_maps", UNIT).float("cap_side", self.layout.side as f32);
        for (section, name) in self.layout.sections.iter().zip(["plane", "slab"]) {
            let scale = DMat4::from_scale(DVec3::splat(self.layout.texel.recip()));
            // With no map, every point is off its edge.
            let nowhere =
                DMat4::from_translation(DVec3::splat(self.layout.side.into())) * DMat4::from_scale(DVec3::ZERO);
            let from_eye =
                section.map_or(nowhere, |section| scale * section.from_file * ViewProjection::eye_to_file(camera));
            program
                .floats(&format!("{name}_cap_x"), from_eye.row(0).as_vec4().as_ref())
                .floats(&format!("{name}_cap_y"), from_eye.row(1).as_vec4().as_ref());
        }
    }
}

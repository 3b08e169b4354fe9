//! A sheet and its colours as tables that shaders read. They are uploaded once; a frame sends only ids.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec4};

use super::Error;
use super::gl::{Gl, Table};
use super::program::{Program, defines};
use crate::cull::{Body, ViewProjection, World};
use crate::shapes::{CompositeLayer, FigureLayer, Ramps};

/// Texels that are converted and sent at a time, so that no second copy of a large world is made.
const PIECE: usize = 1 << 13;

/// The steps of a colour map.
const STEPS: usize = 256;

pub struct Store {
    /// The lines that specialise `solids.glsl` to what the world holds.
    pub defines: String,
    pub has_rules: bool,
    layers: Vec<FigureLayer>,
    /// Solids, operators and triangles.
    geometry: Rc<[Table; 3]>,
    colours: Rc<Table>,
    inks: Table,
}

impl Store {
    /// Shares what it can with `earlier` stores.
    pub fn new(gl: &Gl, sheet: &CompositeLayer, ramps: &Ramps, earlier: &[Self]) -> Result<Self, Error> {
        let CompositeLayer { world, layers, .. } = sheet;
        let alike = |same: fn(&FigureLayer, &FigureLayer) -> bool| {
            let lists = earlier.iter().filter(|store| store.layers.len() == layers.len());
            lists.into_iter().find(|store| store.layers.iter().zip(layers).all(|(a, b)| same(a, b)))
        };
        let geometry = match alike(|a, b| Arc::ptr_eq(&a.shapes, &b.shapes)) {
            Some(store) => store.geometry.clone(),
            None => Rc::new(geometry(gl, world)?),
        };
        let colours = match alike(|a, b| Arc::ptr_eq(&a.paint, &b.paint)) {
            Some(store) => store.colours.clone(),
            None => {
                let kind =
                    |kind: usize| layers.iter().flat_map(|layer| &layer.paint.bodies).map(move |body| &body[kind]);
                Rc::new(Table::new(gl, glow::RGBA8UI, texels(world), kind(0).chain(kind(1)))?)
            }
        };

        let ink = |colour: Option<&[u8; 3]>| colour.map_or([128; 4], |&[red, green, blue]| [red, green, blue, 0]);
        let by_distance = (0..STEPS).map(|step| ramps.distance.get(step * ramps.distance.len() / STEPS));
        let by_copy = world.numbers().map(|copy| ramps.copies.get(copy as usize % ramps.copies.len().max(1)));
        let inks: Vec<_> = by_distance.chain(by_copy).map(ink).collect();
        Ok(Self {
            defines: defines([
                ("STICKS", !world.stick_slots().is_empty()),
                ("MESHES", !world.triangle_slots().is_empty()),
                ("COPIES", world.operators().any(|operator| operator != Affine3A::IDENTITY)),
            ]),
            has_rules: layers.iter().any(|layer| layer.paint.has_rules),
            layers: layers.clone(),
            geometry,
            colours,
            inks: Table::new(gl, glow::RGBA8UI, inks.len(), [inks].iter())?,
        })
    }

    /// Activates a program that includes `solids.glsl`, and gives it the tables and the lens. Unit 0 stays free.
    pub fn feed<'a>(&self, program: &'a Program, world: &World, lens: &ViewProjection) -> &'a Program {
        program.activate(lens);
        let tables = self.geometry.iter().chain([&*self.colours, &self.inks]);
        for ((table, name), unit) in tables.zip(["solids", "operators", "triangles", "colours", "inks"]).zip(1..) {
            table.bind(unit);
            program.sampler(name, unit);
        }
        program
            .floats("projection", lens.projection.as_ref())
            .floats("modelview", lens.modelview.as_ref())
            .floats("near", &[lens.near])
            .floats("far", &[lens.far])
            .floats("plane", lens.plane.as_ref())
            .unsigned("insides", lens.insides.into())
            .unsigned("slot_bits", world.slot_bits())
            .unsigned("first_stick_slot", world.stick_slots().start)
            .unsigned("first_triangle_slot", world.triangle_slots().start)
    }
}

fn texels(world: &World) -> usize {
    world.stick_slots().end as usize + world.stick_slots().len()
}

fn pieces(length: usize) -> impl Iterator<Item = Range<usize>> {
    (0..length).step_by(PIECE).map(move |first| first..length.min(first + PIECE))
}

fn geometry(gl: &Gl, world: &World) -> Result<[Table; 3], Error> {
    let spheres = world.bodies().flat_map(|body| {
        let row = move |(row, length)| pieces(length).map(move |run| spheres(body, row, run));
        body.row_lengths().enumerate().flat_map(row)
    });
    let sticks = world.bodies().flat_map(|body| {
        let ends = |index| body.stick(index).ends.map(|end| end.extend(body.stick(index).radius));
        pieces(body.stick_count()).map(move |run| run.flat_map(ends).collect())
    });
    let triangles = world.bodies().zip(world.first_slots()).flat_map(|(body, first)| {
        let texel = move |&[a, b, c]: &[u32; 3]| [first + a, first + b, first + c, 0];
        body.triangles().chunks(PIECE).map(move |run| run.iter().map(texel).collect::<Vec<_>>())
    });
    let rows = |operator: Affine3A| [0, 1, 2].map(|row| Mat4::from(operator).row(row));
    let operators: Vec<Vec4> = world.operators().flat_map(rows).collect();
    Ok([
        Table::new(gl, glow::RGBA32F, texels(world), spheres.chain(sticks))?,
        Table::new(gl, glow::RGBA32F, operators.len(), [operators].iter())?,
        Table::new(gl, glow::RGBA32UI, world.triangle_slots().len(), triangles)?,
    ])
}

/// A vertex has its normal where a sphere has its radius, as three bytes.
fn spheres(body: &Body, row: usize, run: Range<usize>) -> Vec<Vec4> {
    let mut texels = body.spheres(row, run.clone());
    for (texel, normal) in texels.iter_mut().zip(body.normals().get(run).filter(|_| row == 0).unwrap_or_default()) {
        texel.w = (normal.as_ivec3() + 128).dot([1, 1 << 8, 1 << 16].into()) as f32;
    }
    texels
}

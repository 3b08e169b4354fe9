//! Seeded scenes and cameras, and a renderer to draw them with.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DMat3, DQuat, DVec3, Vec2, Vec3};
use lozenge::cull::Level;
use lozenge::geometry::{Camera, Sphere};
use lozenge::model::{AssemblyPart, Bond, BondKind, Element, Structure};
use lozenge::progress::Progress;
use lozenge::render::{Headless, Renderer, Report, View};
use lozenge::shapes::{ColourRamps, ColourSource, Figure, FigureLayer, Mesh, Shapes, Style};

pub const SIZE: [u32; 2] = [200, 150];

const KINDS: [Element; 5] = [Element::O, Element::N, Element::C, Element::S, Element::H];

pub struct Scene {
    pub structure: Structure,
    pub parts: Vec<AssemblyPart>,
}

impl Scene {
    /// Neighbours in the list have different elements, so that a wrong id shows as a wrong colour.
    pub fn new(positions: Vec<Vec3>, bonds: Vec<Bond>) -> Self {
        let elements = KINDS.into_iter().cycle().take(positions.len()).collect();
        let structure = Structure::from_atoms("", positions, elements, bonds);
        Self { parts: structure.copies(None, [1; 3]).unwrap(), structure }
    }

    /// A chain with bonds of every kind, which wanders in a box of these half sides.
    pub fn chain(random: &mut Rng, atoms: u32, half_sides: DVec3) -> Self {
        let step = |at: &mut DVec3, _| {
            *at = (*at + direction(random) * 1.5).clamp(-half_sides, half_sides);
            Some(at.as_vec3())
        };
        let positions = (0..atoms).scan(DVec3::ZERO, step).collect();
        let kinds = [BondKind::Single, BondKind::Double, BondKind::Single, BondKind::Triple, BondKind::Coordination];
        Self::new(positions, (1..atoms).map(|atom| Bond::new(atom - 1, atom, kinds[atom as usize % 5])).collect())
    }

    /// A cubic lattice with a bond along each row, which is full of equal depths.
    pub fn lattice(side: u32) -> Self {
        let site = |i: u32| Vec3::new((i % side) as f32, (i / side % side) as f32, (i / side / side) as f32) * 2.0;
        let bonds = (0..side.pow(3)).filter(|i| i % side > 0).map(|i| Bond::new(i - 1, i, BondKind::Single));
        Self::new((0..side.pow(3)).map(site).collect(), bonds.collect())
    }

    /// Changes each position, given its atom.
    pub fn moved(mut self, mut to: impl FnMut(usize, Vec3) -> Vec3) -> Self {
        self.structure.positions.iter_mut().enumerate().for_each(|(atom, position)| *position = to(atom, *position));
        self
    }

    /// Two overlapping parts in random copies. Some coincide, and some are stretched or mirrored.
    pub fn copied(mut self, random: &mut Rng, copies: usize, spread: f64) -> Self {
        let atoms = self.structure.len() as u32;
        let mut part = |atoms: std::ops::Range<u32>| {
            let operator = |copy: usize| {
                let turn = DMat3::from_quat(DQuat::from_scaled_axis(direction(random) * 2.0));
                let stretch = DMat3::from_diagonal(DVec3::new([1.0, 1.3, -1.0][copy % 3], 1.0, 1.0));
                DAffine3::from_mat3_translation(turn * stretch, point(random) * spread)
            };
            let mut operators: Vec<_> = (0..copies).map(operator).collect();
            operators.push(operators[0]);
            AssemblyPart { atoms: std::iter::once(atoms).collect(), operators }
        };
        self.parts = vec![part(0..atoms * 2 / 3), part(atoms / 2..atoms)];
        self
    }

    /// Oxygen is red and nitrogen blue.
    pub fn layer(&self, style: Style) -> FigureLayer {
        let shapes = Shapes::build(&self.structure, &self.parts, &self.structure.bonds, style, &Progress::default());
        let colours = [[240, 60, 60], [70, 110, 240], [150; 3], [240, 210, 60], [240; 3]];
        layer(shapes.unwrap(), |atom| {
            ColourSource::Rgb(colours[KINDS.iter().position(|&kind| kind == self.structure.elements[atom]).unwrap()])
        })
    }
}

pub fn layer(shapes: Shapes, colour: impl Fn(usize) -> ColourSource + Sync) -> FigureLayer {
    FigureLayer { paint: shapes.paint(colour).unwrap().into(), shapes: shapes.into(), opacity: 1.0 }
}

pub fn figure(layers: impl Into<Vec<FigureLayer>>) -> Arc<Figure> {
    Arc::new(Figure::new(layers.into(), ColourRamps::default()).unwrap())
}

/// A globe of `rings` rings, with slivers at its poles. Each vertex is an atom of its own.
pub fn globe(centre: Vec3, radius: f32, rings: u32) -> Mesh {
    let around = 2 * rings;
    let step = std::f32::consts::PI / rings as f32;
    let normal = |vertex: u32| {
        let latitude = (vertex / around) as f32 * step;
        let longitude = (vertex % around) as f32 * step;
        (Vec2::from_angle(longitude) * latitude.sin().abs()).extend(latitude.cos())
    };
    let normals: Vec<Vec3> = (0..around * (rings + 1)).map(normal).collect();
    let quad = |vertex: u32| {
        let next = vertex - vertex % around + (vertex + 1) % around;
        [[vertex, vertex + around, next], [next, vertex + around, next + around]]
    };
    Mesh {
        positions: normals.iter().map(|&normal| centre + normal * radius).collect(),
        atoms: (0..normals.len() as u32).collect(),
        triangles: (0..around * rings).flat_map(quad).collect(),
        normals,
    }
}

pub fn mesh_layer(mesh: Mesh, colour: impl Fn(usize) -> ColourSource + Sync) -> FigureLayer {
    layer(Shapes::from_mesh(mesh, &Progress::default()).unwrap(), colour)
}

/// In the cube from −1 to 1.
pub fn point(random: &mut Rng) -> DVec3 {
    DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0
}

pub fn direction(random: &mut Rng) -> DVec3 {
    point(random).normalize()
}

/// A camera that looks at about `centre` from about `distance`, rolled at random.
pub fn camera(random: &mut Rng, centre: DVec3, distance: f64) -> Camera {
    let eye = centre + direction(random) * distance;
    let target = centre + point(random) * distance * 0.1;
    Camera { eye, target, up: direction(random), orthographic: random.u8(..3) == 0 }
}

/// A renderer with a context of its own.
pub struct TestRenderer {
    pub renderer: Renderer,
    _context: Headless,
}

impl TestRenderer {
    pub fn new() -> Self {
        let context = Headless::new().unwrap();
        Self { renderer: Renderer::new(context.gl()).unwrap(), _context: context }
    }

    /// Gives the bounds of what is shown.
    pub fn show(&mut self, scene: &Scene, style: Style) -> Sphere {
        self.show_layers([scene.layer(style)])
    }

    pub fn show_layers(&mut self, layers: impl Into<Vec<FigureLayer>>) -> Sphere {
        let figure = figure(layers);
        self.renderer.show(&figure).unwrap();
        figure.bounds().unwrap()
    }

    pub fn draw(&mut self, view: &View) -> (Vec<[u8; 4]>, Report) {
        let report = self.renderer.draw(view).unwrap();
        (self.renderer.pixels().unwrap().as_chunks().0.to_vec(), report)
    }

    pub fn draw_at(&mut self, camera: Camera, level: Level) -> (Vec<[u8; 4]>, Report) {
        self.draw(&View { cull: Some(level), ..View::new(camera, SIZE) })
    }
}

pub fn covered(pixels: &[[u8; 4]]) -> usize {
    pixels.iter().filter(|pixel| pixel[3] > 0).count()
}

pub fn differing(a: &[[u8; 4]], b: &[[u8; 4]]) -> usize {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).filter(|(a, b)| a != b).count()
}

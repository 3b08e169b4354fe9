//! The bases of nucleic acids: a plate in the shape of the rings, on a rod from the backbone.

use glam::Vec3;

use super::sweep::Sweep;
use crate::analysis::residues::polymers::{AtomFinder, Monomer};
use crate::model::Structure;
use crate::progress::Stopped;

/// Half the thickness of a plate, in angstroms.
const PLATE_RADIUS: f32 = 0.3;
/// A little less than the plate's, so that the rod's end does not z-fight with it.
const ROD_RADIUS: f32 = 0.97 * PLATE_RADIUS;
/// A thicker backbone hides the end of a rod, however it bends and twists.
const MIN_HIDING_RADIUS: f32 = 1.3 * ROD_RADIUS;
/// The corners of a plate are rounded where half a cross-section has more vertices than this.
const MAX_SHARP_VERTICES: usize = 4;
/// No side of a ring is longer, in angstroms.
const MAX_SIDE: f32 = 2.0;

/// Finds the bases of a structure.
pub struct Bases<'a> {
    structure: &'a Structure,
    finder: AtomFinder<'a, 10>,
}

/// The rings of a purine or pyrimidine.
pub struct Base {
    /// A carbon, which gives it its colour.
    pub atom: u32,
    outline: Vec<Vec3>,
    /// The corner that is bonded to the sugar.
    pub root: Vec3,
}

impl<'a> Bases<'a> {
    pub fn new(structure: &'a Structure) -> Self {
        let names = ["N9", "C8", "N7", "C5", "C6", "N1", "C2", "N3", "C4", "C1' C1*"];
        Self { structure, finder: AtomFinder::new(structure, names) }
    }

    /// The base of a nucleotide, if its rings are whole.
    pub fn of(&self, monomer: &Monomer) -> Option<Base> {
        let position = |atom: u32| self.structure.positions[atom as usize];
        let [purine @ .., sugar] = self.finder.find_whole(monomer);
        let outline = |atoms: &[Option<u32>]| {
            let corners: Vec<Vec3> = atoms.iter().map(|&atom| atom.map(position)).collect::<Option<_>>()?;
            let is_whole = sides(&corners).all(|[from, to]| from.distance(to) < MAX_SIDE);
            is_whole.then_some(corners)
        };
        let [_n9, _c8, _n7, pyrimidine @ ..] = purine;
        let [_c5, _c6, _n1, c2, ..] = pyrimidine;
        let outline = outline(&purine).or_else(|| outline(&pyrimidine))?;
        let sugar = position(sugar.unwrap_or(monomer.trace));
        let root = outline.iter().copied().min_by(|a, b| a.distance(sugar).total_cmp(&b.distance(sugar)))?;
        Some(Base { atom: c2?, outline, root })
    }
}

impl Base {
    /// Adds the plate, and the rod to it from the middle of a backbone that is twice `backbone_radius` thick.
    pub fn draw(&self, backbone: Vec3, backbone_radius: f32, sweep: &mut Sweep) -> Result<(), Stopped> {
        sweep.atom = self.atom;
        sweep.rod([backbone, self.root], ROD_RADIUS, backbone_radius > MIN_HIDING_RADIUS)?;

        let centre = self.outline.iter().sum::<Vec3>() / self.outline.len() as f32;
        let areas = sides(&self.outline).map(|[from, to]| (from - centre).cross(to - centre));
        let up = areas.sum::<Vec3>().normalize_or(Vec3::Z);
        let outward: Vec<Vec3> =
            sides(&self.outline).map(|[from, to]| (to - from).cross(up).normalize_or_zero()).collect();
        let mut rim = Vec::new();
        for (&corner, [before, after]) in self.outline.iter().cycle().skip(1).zip(sides(&outward)) {
            let middle = (before + after).normalize_or_zero();
            let is_rounded = sweep.semicircle.len() > MAX_SHARP_VERTICES && before.cross(after).dot(up) > 0.0;
            let directions = if is_rounded { &[before, middle, after][..] } else { &[middle] };
            rim.extend(directions.iter().map(|&direction| (corner, direction)));
        }

        let face = |normal: Vec3| rim.iter().map(move |_| (centre + normal * PLATE_RADIUS, normal));
        sweep.break_strip();
        sweep.vertices(face(-up))?;
        for at in sweep.semicircle.clone() {
            let normals = rim.iter().map(|&(corner, direction)| (corner, direction * at.x + up * at.y));
            sweep.vertices(normals.map(|(corner, normal)| (corner + normal * PLATE_RADIUS, normal)))?;
        }
        sweep.vertices(face(up))
    }
}

/// Each point with the next, round to the first.
fn sides(points: &[Vec3]) -> impl Iterator<Item = [Vec3; 2]> {
    points.iter().zip(points.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

//! Where atoms lie once their copies are made, and the camera that frames them.

use glam::{DAffine3, DVec3};

use super::moment::FrameEvaluator;
use super::{Error, words};
use crate::analysis;
use crate::geometry::{Basis, Camera};
use crate::model::{AssemblyPart, Cell, Structure, atoms_in};
use crate::select::AtomSet;

/// How many atoms stand for all, when a view is framed.
const SAMPLE: usize = 8192;
/// What is left free at the picture's edges, as a share of its half.
const MARGIN: f64 = 0.06;

/// The operators of an atom's copies, in the order in which those are numbered.
pub(super) fn operators(parts: &[AssemblyPart], atom: u32) -> impl Iterator<Item = &DAffine3> {
    let holds = move |part: &&AssemblyPart| {
        part.atoms.get(part.atoms.partition_point(|run| run.end <= atom)).is_some_and(|run| run.contains(&atom))
    };
    parts.iter().filter(holds).flat_map(|part| &part.operators)
}

/// The corners around all periodic copies of a cell. Each bit of an index stands for an edge.
pub(super) fn corners(cell: Cell, replicate: [u32; 3]) -> [DVec3; 8] {
    std::array::from_fn(|bits| {
        let cells = [0, 1, 2].map(|axis| f64::from(replicate[axis]) * (bits >> axis & 1) as f64);
        cell.origin + cell.vectors * DVec3::from_array(cells)
    })
}

/// The places of all atoms of some parts, or of about [`SAMPLE`] that are spread over them.
pub(super) fn sample(structure: &Structure, parts: &[AssemblyPart]) -> Vec<DVec3> {
    let (stride, mut points) = (atoms_in(parts).div_ceil(SAMPLE as u64).max(1), Vec::new());
    for part in parts {
        let (copies, mut runs, mut passed) = (part.operators.len() as u64, part.atoms.iter().peekable(), 0);
        let total = part.atom_count() as u64 * copies;
        for start in (0..total).step_by(stride as usize) {
            // Even steps could fall on one plane of a lattice.
            let pick = start + (start.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 24) % stride.min(total - start);
            while let Some(run) = runs.next_if(|run| passed + run.len() as u64 <= pick / copies) {
                passed += run.len() as u64;
            }
            let atom = runs.peek().map(|run| run.start as usize + (pick / copies - passed) as usize);
            let operator = part.operators[(pick % copies) as usize];
            points.extend(atom.map(|atom| operator.transform_point3(structure.positions[atom].as_dvec3())));
        }
    }
    points
}

/// An atom in one of its copies.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Atom {
    /// Its file's place in the document.
    pub file: usize,
    /// Its place in that file.
    pub index: u32,
    /// Which copy of it this is, from 0.
    pub copy: usize,
    /// Where that copy lies.
    pub position: DVec3,
}

impl FrameEvaluator<'_> {
    /// The atoms of a selection, each in the copy that it names, or in its first. One that has no such copy is left out.
    pub(super) fn atoms(self, selection: &str) -> Result<Vec<Atom>, Error> {
        let (copy, mut atoms) = (words::without_copy(selection).1.unwrap_or(0), Vec::new());
        for (file, set) in self.select_kept(selection)?.iter().enumerate() {
            self.place(file, set, copy, &mut atoms)?;
        }
        Ok(atoms)
    }

    pub(super) fn place(self, file: usize, set: &AtomSet, copy: usize, atoms: &mut Vec<Atom>) -> Result<(), Error> {
        let open = &self.document.files[file];
        let (structure, parts) = (self.structure(open)?, self.parts(open)?);
        // The list doubles as it grows, and a measurement then searches among its places.
        self.progress.require(2 * size_of::<Atom>() * set.count())?;
        atoms.extend(set.runs().flatten().filter_map(|index| {
            let position = structure.positions[index as usize].as_dvec3();
            Some(Atom { file, index, copy, position: operators(&parts, index).nth(copy)?.transform_point3(position) })
        }));
        Ok(())
    }

    /// Places that stand for a selection in the copy that it names, or in all.
    pub(super) fn outline(self, selection: &str) -> Result<Vec<DVec3>, Error> {
        if words::without_copy(selection).1.is_some() {
            return Ok(self.atoms(selection)?.iter().map(|atom| atom.position).collect());
        }
        let mut points = Vec::new();
        for (file, set) in self.document.files.iter().zip(self.select(selection)?.iter()) {
            points.extend(sample(&*self.structure(file)?, &set.cut(&self.parts(file)?)));
        }
        Ok(points)
    }
}

/// Places that are to fill the picture, whatever its shape.
#[derive(Debug, Clone)]
pub struct Framing {
    pub(super) points: Vec<DVec3>,
    /// The room around each, in angstroms.
    pub(super) padding: f64,
    /// Whether their very middle is to be the target, even where perspective then leaves more room on one side.
    pub(super) is_centred: bool,
}

impl Framing {
    /// The camera that looks the way `camera` does, at a picture whose width is `aspect` times its height.
    pub fn camera(&self, camera: Camera, aspect: f64) -> Camera {
        let Basis { right, up, back } = camera.basis();
        let middle = self.middle(camera);
        // How far out along an axis the points reach, as seen at the depth of the middle by an edge of this slope.
        let reach = |axis: DVec3, slope: f64| {
            let out = |point: DVec3| point.dot(axis) + slope * point.dot(back).max(0.0);
            self.points.iter().map(|point| out(point - middle)).fold(0.0, f64::max) + self.padding
        };
        let (mut target, mut distance) = (middle, 3.0f64);
        for (axis, stretch) in [(right, aspect), (up, 1.0)] {
            let slope = stretch * Camera::HALF_FIELD.tan() * (1.0 - MARGIN);
            let [ahead, behind] = [axis, -axis].map(|axis| reach(axis, if camera.orthographic { 0.0 } else { slope }));
            let [ahead, behind] = if self.is_centred { [ahead.max(behind); 2] } else { [ahead, behind] };
            target += axis * (ahead - behind) / 2.0;
            distance = distance.max((ahead + behind) / (2.0 * slope));
        }
        Camera { eye: target + back * distance.max(reach(back, 0.0) + Camera::NEAR), target, up, ..camera }
    }

    /// The middle of the box around the points that is square to a camera.
    pub(super) fn middle(&self, camera: Camera) -> DVec3 {
        let Basis { right, up, back } = camera.basis();
        let along = |axis: DVec3| {
            let depths = self.points.iter().map(|point| point.dot(axis));
            axis * depths.clone().fold(f64::MAX, f64::min).midpoint(depths.fold(f64::MIN, f64::max))
        };
        along(right) + along(up) + along(back)
    }

    /// A camera that has the longest extent across the picture, and the shortest along its view.
    ///
    /// What is round has no such axes, and is seen from +z.
    pub(super) fn principal(&self, camera: Camera) -> Camera {
        let points: Vec<_> = self.points.iter().map(|point| point.as_vec3()).collect();
        let (centre, axes) = analysis::principal_axes(&points);
        let spread = |axis: DVec3| self.points.iter().map(|point| (point - centre).dot(axis).powi(2)).sum::<f64>();
        let is_round = spread(axes.x_axis) <= 1.2 * spread(axes.z_axis);
        let (up, back) = if is_round { (DVec3::Y, DVec3::Z) } else { (axes.y_axis, axes.z_axis) };
        Camera { eye: camera.target + back, up, ..camera }
    }
}

//! Positions in a periodic box: brought into it, and repeated just outside its faces.

use glam::{Affine3A, DAffine3, IVec3, Vec3, Vec3A};

use super::IndexedPoint;
use crate::model::Cell;
use crate::progress::Stopped;
use crate::progress::memory::TryGrow;

/// A cell that is thinner than this, in angstroms, is too thin to be periodic that way.
const MIN_WIDTH: f32 = 1.5;
/// Images are made up to so many cells away.
const MAX_SHIFT: IVec3 = IVec3::splat(3);
/// A cell and those that touch it.
const NEIGHBOUR_CELLS: i32 = 27;

/// The periodic edges of a cell.
pub(super) struct Lattice {
    to_cartesian: Affine3A,
    to_fractional: Affine3A,
    /// 1 along the edges that are periodic, and 0 along the others.
    periodic: Vec3A,
    widths: Vec3A,
}

impl Lattice {
    /// The lattice of a cell, if bonds cross any of its faces.
    pub fn of(cell: &Cell) -> Option<Self> {
        let widths = cell.widths().as_vec3();
        let periodic = cell.periodic & widths.cmpge(Vec3::splat(MIN_WIDTH));
        let to_cartesian = DAffine3::from_mat3_translation(cell.vectors, cell.origin);
        periodic.any().then(|| Self {
            to_cartesian: to_cartesian.as_affine3a(),
            to_fractional: to_cartesian.inverse().as_affine3a(),
            periodic: periodic.into(),
            widths: widths.into(),
        })
    }

    /// The image of a position that lies in the box.
    #[inline]
    pub fn wrap(&self, position: Vec3) -> Vec3 {
        let cells = self.to_fractional.transform_point3a(position.into()).floor() * self.periodic;
        position - Vec3::from(self.to_cartesian.matrix3 * cells)
    }

    /// Adds to some points in the box those of their other images that lie within `reach` of the box.
    pub fn add_images(&self, points: &mut Vec<IndexedPoint>, reach: f32) -> Result<(), Stopped> {
        (0..points.len()).try_for_each(|place| self.add_images_of(points[place], points, reach))
    }

    #[inline]
    fn add_images_of(&self, point: IndexedPoint, points: &mut Vec<IndexedPoint>, reach: f32) -> Result<(), Stopped> {
        let IndexedPoint { position, index } = point;
        let fractions = self.to_fractional.transform_point3a(position.into());
        let margin = reach / self.widths;
        let low = ((-margin - fractions).ceil() * self.periodic).as_ivec3().clamp(-MAX_SHIFT, IVec3::ZERO);
        let high = ((1.0 + margin - fractions).floor() * self.periodic).as_ivec3().clamp(IVec3::ZERO, MAX_SHIFT);
        if low == high {
            return Ok(());
        }
        let shifts = (low.z..=high.z)
            .flat_map(|z| (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec3::new(x, y, z))));
        let image = |shift: IVec3| position + self.to_cartesian.transform_vector3(shift.as_vec3());
        points.try_extend(
            shifts.filter(|&shift| shift != IVec3::ZERO).map(|shift| IndexedPoint { position: image(shift), index }),
        )
    }

    /// No place is further than this from the nearest image of another, along the edges that are periodic.
    pub fn half_diagonal(&self) -> f32 {
        let edges = self.to_cartesian.matrix3;
        (edges.x_axis.abs() + edges.y_axis.abs() + edges.z_axis.abs()).length() / 2.0
    }

    /// Whether a step is long enough to go half way across the box in some direction.
    #[inline]
    pub fn may_be_crossed_by(&self, step: Vec3) -> bool {
        4.0 * step.length_squared() > self.widths.min_element().powi(2)
    }

    /// The whole cells in a step. Less those, a step that can be under half the box's width is so.
    pub fn whole_cells(&self, step: Vec3) -> Vec3 {
        let cells = (self.to_fractional.transform_vector3a(step.into()) + 0.5).floor() * self.periodic;
        self.to_cartesian.transform_vector3a(cells).into()
    }

    /// The minimum image of a step.
    pub fn minimum_image(&self, step: Vec3) -> Vec3 {
        let step = step - self.whole_cells(step);
        // In a skewed box, a long step may be shorter still by way of a neighbouring cell.
        let shifts = (0..if self.may_be_crossed_by(step) { NEIGHBOUR_CELLS } else { 0 })
            .map(|n| IVec3::new(n % 3, n / 3 % 3, n / 9) - 1);
        let images =
            shifts.map(|shift| step + Vec3::from(self.to_cartesian.matrix3 * (shift.as_vec3a() * self.periodic)));
        images.fold(step, |best, image| if image.length_squared() < best.length_squared() { image } else { best })
    }

    /// Whether a step goes more than half way across the box.
    pub fn is_crossed_by(&self, step: Vec3) -> bool {
        (self.to_fractional.transform_vector3a(step.into()) * self.periodic).abs().max_element() > 0.5
    }
}

/// The image of a position that lies in the box, if there is one.
#[inline]
pub(super) fn wrapped(lattice: Option<&Lattice>, position: Vec3) -> Vec3 {
    lattice.map_or(position, |lattice| lattice.wrap(position))
}

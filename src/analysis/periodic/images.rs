//! Positions in a periodic box: brought into it, and repeated just outside its faces.

use std::f32::consts::TAU;

use glam::{Affine3A, BVec3, BVec3A, DAffine3, IVec3, Mat3A, Vec3, Vec3A};

use crate::analysis::IndexedPoint;
use crate::model::Cell;
use crate::progress::Stopped;
use crate::progress::memory::TryGrow;

/// No bond is perceived across an edge that is shorter than this, in angstroms: none between heavy atoms is so short.
const MIN_BONDED_EDGE: f64 = 1.1;
/// A cell that is thinner than this is not periodic that way.
const MIN_WIDTH: f32 = 0.5;
/// Images are made up to so many cells away.
const MAX_SHIFT: IVec3 = IVec3::splat(4);
/// Wrapped positions are spread over no more than this many times the size of their cell.
const WRAPPED_SPREAD: f32 = 1.25;
/// A cell and those that touch it.
const NEIGHBOUR_CELLS: i32 = 27;
/// A step or an edge counts as shortened if its square falls below this share, which rounding alone never does.
const SHORTENED: f32 = 1.0 - 1e-5;
/// Edges whose cosine is under this are at right angles.
const RIGHT_ANGLE_COSINE: f32 = 1e-5;
/// With right angles, the nearest image is within half a cell. A hair less spares the images of a plane in the middle.
const NEARLY_HALF: f32 = 0.5 - 1e-6;

/// The periodic edges of a cell.
pub(crate) struct Lattice {
    to_cartesian: Affine3A,
    to_fractional: Affine3A,
    /// 1 along the edges that are periodic, and 0 along the others.
    periodic: Vec3A,
    widths: Vec3A,
    /// Short edges that span the same lattice. Those that are not periodic are zero.
    reduced: Mat3A,
    /// The square of half the least periodic width. No shorter step has an image that is shorter still.
    safe_step_squared: f32,
}

impl Lattice {
    /// The lattice in which bonds are perceived, if they can cross any face of a cell.
    pub fn for_bonds(cell: &Cell) -> Option<Self> {
        let is_long = BVec3::from([0, 1, 2].map(|axis| cell.vectors.col(axis).length() >= MIN_BONDED_EDGE));
        Self::of(&Cell { periodic: cell.periodic & is_long, ..*cell })
    }

    /// The lattice of a cell, if it is periodic along any edge.
    pub fn of(cell: &Cell) -> Option<Self> {
        let widths = cell.widths().as_vec3();
        let periodic = cell.periodic & widths.cmpge(Vec3::splat(MIN_WIDTH));
        let to_cartesian = DAffine3::from_mat3_translation(cell.vectors, cell.origin);
        periodic.any().then(|| Self {
            to_cartesian: to_cartesian.as_affine3a(),
            to_fractional: to_cartesian.inverse().as_affine3a(),
            periodic: periodic.into(),
            widths: widths.into(),
            reduced: reduced(Mat3A::from(cell.vectors.as_mat3()) * Mat3A::from_diagonal(periodic.into())),
            safe_step_squared: (Vec3::select(periodic, widths, Vec3::INFINITY).min_element() / 2.0).powi(2),
        })
    }

    /// The image of a position that lies in the box.
    #[inline]
    pub fn wrap(&self, position: Vec3) -> Vec3 {
        let cells = self.to_fractional.transform_point3a(position.into()).floor() * self.periodic;
        position - Vec3::from(self.to_cartesian.matrix3 * cells)
    }

    /// Adds to some points in the box those of their other images that lie within `reach` of the box, or as many as
    /// can be the nearest to a place in it.
    pub fn add_images(&self, points: &mut Vec<IndexedPoint>, reach: f32) -> Result<(), Stopped> {
        let edges = self.to_cartesian.matrix3;
        let half_diagonal = (edges.x_axis.abs() + edges.y_axis.abs() + edges.z_axis.abs()).length() / 2.0;
        let most = if self.has_right_angles() { Vec3A::splat(NEARLY_HALF) } else { half_diagonal / self.widths };
        self.add_images_within(points, (reach / self.widths).min(most))
    }

    /// The same with all that lie within `reach`.
    pub fn add_all_images(&self, points: &mut Vec<IndexedPoint>, reach: f32) -> Result<(), Stopped> {
        self.add_images_within(points, reach / self.widths)
    }

    /// The margin around the box is in cells.
    fn add_images_within(&self, points: &mut Vec<IndexedPoint>, margin: Vec3A) -> Result<(), Stopped> {
        (0..points.len()).try_for_each(|place| self.add_images_of(points[place], points, margin))
    }

    #[inline]
    fn add_images_of(&self, point: IndexedPoint, points: &mut Vec<IndexedPoint>, margin: Vec3A) -> Result<(), Stopped> {
        let IndexedPoint { position, index } = point;
        let fractions = self.to_fractional.transform_point3a(position.into());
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

    /// A step in units of the periodic edges.
    #[inline]
    fn fractions(&self, step: Vec3) -> Vec3A {
        self.to_fractional.transform_vector3a(step.into()) * self.periodic
    }

    /// A step that is given in units of the edges.
    pub fn cartesian(&self, fractions: Vec3A) -> Vec3 {
        (self.to_cartesian.matrix3 * fractions).into()
    }

    /// The most cells that a step crosses along any periodic edge.
    pub fn cells_in(&self, step: Vec3) -> f32 {
        self.fractions(step).abs().max_element()
    }

    /// The part of a step that runs along some of the edges.
    pub fn along(&self, step: Vec3, edges: BVec3A) -> Vec3 {
        self.cartesian(Vec3A::select(edges, self.fractions(step), Vec3A::ZERO))
    }

    /// How many cells some positions are spread over, along each periodic edge.
    pub fn spread(&self, positions: impl Iterator<Item = Vec3>) -> Vec3A {
        extent(positions.map(|position| self.fractions(position)))
    }

    /// The mean of some steps whose whole cells are unknown. It is under half a cell along each periodic edge.
    pub fn circular_mean(&self, steps: impl Iterator<Item = Vec3>) -> Vec3 {
        let angles = steps.map(|step| self.fractions(step) * TAU);
        let (sines, cosines) = angles.fold((Vec3A::ZERO, Vec3A::ZERO), |(sines, cosines), angle| {
            (sines + angle.map(f32::sin), cosines + angle.map(f32::cos))
        });
        self.cartesian(Vec3A::from([0, 1, 2].map(|axis| sines[axis].atan2(cosines[axis]))) / TAU)
    }

    /// Whether it is periodic along all three edges.
    pub fn is_periodic_all_round(&self) -> bool {
        self.periodic == Vec3A::ONE
    }

    /// The lattice vectors to a cell itself and to those that touch it, by its short edges.
    #[inline]
    pub fn neighbours(&self) -> impl Iterator<Item = Vec3> {
        neighbour_cells().map(|shift| Vec3::from(self.reduced * shift.as_vec3a()))
    }

    pub fn has_right_angles(&self) -> bool {
        let [a, b, c] = [0, 1, 2].map(|axis| self.to_cartesian.matrix3.col(axis).normalize());
        [a.dot(b), b.dot(c), c.dot(a)].iter().all(|cosine| cosine.abs() < RIGHT_ANGLE_COSINE)
    }

    /// Whether some positions are spread so far that they cannot have been wrapped into any one cell.
    pub fn is_exceeded_by(&self, positions: impl Iterator<Item = Vec3>) -> bool {
        if self.has_right_angles() {
            return self.spread(positions).max_element() > WRAPPED_SPREAD;
        }
        // A skewed cell may be wrapped as a brick or as its Wigner-Seitz cell. Neither is longer than the cell itself.
        let [a, b, c] = [0, 1, 2].map(|axis| Vec3::from(self.to_cartesian.matrix3.col(axis)));
        let diagonals = [a + b + c, a + b - c, a - b + c, a - b - c].map(Vec3::length);
        extent(positions.map(Vec3A::from)).max_element() > WRAPPED_SPREAD * diagonals.into_iter().fold(0.0, f32::max)
    }

    /// Whether a step is long enough to go half way across the box in some direction.
    #[inline]
    fn may_be_crossed_by(&self, step: Vec3) -> bool {
        step.length_squared() > self.safe_step_squared
    }

    /// The lattice vector by which a step exceeds its minimum image. It is exactly zero for the minimum image itself.
    #[inline]
    pub fn excess(&self, step: Vec3) -> Vec3 {
        if self.may_be_crossed_by(step) { self.excess_of_long(step) } else { Vec3::ZERO }
    }

    fn excess_of_long(&self, step: Vec3) -> Vec3 {
        let mut cells = (self.fractions(step) + 0.5).floor();
        // In a skewed box, the step may be shorter still by way of a neighbouring cell.
        loop {
            let rest = step - self.cartesian(cells);
            if !self.may_be_crossed_by(rest) {
                break;
            }
            let length = |shift: &Vec3| (rest - *shift).length_squared();
            let nearest = self.neighbours().min_by_key(|shift| length(shift).to_bits());
            let Some(shift) = nearest.filter(|shift| length(shift) < SHORTENED * rest.length_squared()) else { break };
            let moved = cells + self.fractions(shift).round();
            // Far from the box, rounding may swallow the shift.
            if (step - self.cartesian(moved)).length_squared() >= rest.length_squared() {
                break;
            }
            cells = moved;
        }
        self.cartesian(cells)
    }

    /// The minimum image of a step.
    #[inline]
    pub fn minimum_image(&self, step: Vec3) -> Vec3 {
        step - self.excess(step)
    }

    /// The cells that take a step to its minimum image, or none if that is no shorter.
    #[inline]
    pub fn cells_to_shorter(&self, step: Vec3) -> IVec3 {
        let excess = self.excess(step);
        let is_shorter = (step - excess).length_squared() < SHORTENED * step.length_squared();
        if is_shorter { -self.fractions(excess).round().as_ivec3() } else { IVec3::ZERO }
    }

    /// The cells that take a step to its images around the minimum one, from the shortest to the longest.
    pub fn nearest_images(&self, step: Vec3) -> Vec<IVec3> {
        let nearest = -self.excess(step);
        let shifts = self.neighbours().map(|shift| nearest + shift);
        let mut cells: Vec<_> = shifts.map(|shift| self.fractions(shift).round().as_ivec3()).collect();
        cells.sort_by_cached_key(|cells| {
            ((step + self.cartesian(cells.as_vec3a())).length_squared().to_bits(), cells.to_array())
        });
        cells.dedup();
        cells
    }
}

/// The sides of the box around some points.
fn extent(points: impl Iterator<Item = Vec3A>) -> Vec3A {
    let (low, high) =
        points.fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(low, high), at| (low.min(at), high.max(at)));
    high - low
}

/// The shifts to a cell itself and to those that touch it.
fn neighbour_cells() -> impl Iterator<Item = IVec3> {
    (0..NEIGHBOUR_CELLS).map(|cell| IVec3::new(cell % 3, cell / 3 % 3, cell / 9) - 1)
}

/// Shortens each edge by whole multiples of the others, for as long as that helps.
fn reduced(mut edges: Mat3A) -> Mat3A {
    const OTHERS: [[usize; 2]; 6] = [[0, 1], [0, 2], [1, 0], [1, 2], [2, 0], [2, 1]];
    loop {
        let shorter = OTHERS.into_iter().find_map(|[own, other]| {
            let [edge, other] = [own, other].map(|axis| edges.col(axis));
            let shorter = edge - other * (edge.dot(other) / other.length_squared()).round();
            (shorter.length_squared() < SHORTENED * edge.length_squared()).then_some((own, shorter))
        });
        let Some((axis, edge)) = shorter else { return edges };
        *edges.col_mut(axis) = edge;
    }
}

/// The image of a position that lies in the box, if there is one.
#[inline]
pub(crate) fn wrapped(lattice: Option<&Lattice>, position: Vec3) -> Vec3 {
    lattice.map_or(position, |lattice| lattice.wrap(position))
}

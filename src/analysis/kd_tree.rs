//! A k-d tree. Unlike a cell list, it answers as quickly for a hundred angstroms as for three.

use glam::{Vec3, Vec3A};

use super::IndexedPoint;
use crate::progress::{Stopped, memory};

/// The most points in a leaf.
const LEAF_POINTS: usize = 24;
/// Fewer points are not worth sharing between cores.
const MIN_TASK: usize = 1 << 13;

/// Points, split at the median of their longest side again and again.
pub(super) struct KdTree {
    points: Vec<IndexedPoint>,
    /// The box around each node's points, in preorder: its own, those of its first half, and those of its second.
    boxes: Vec<BoundingBox>,
}

/// A point that a search has found.
#[derive(Clone, Copy)]
pub(super) struct Neighbour {
    pub point: IndexedPoint,
    pub distance_squared: f32,
}

#[derive(Clone, Copy, Default)]
struct BoundingBox {
    low: Vec3A,
    high: Vec3A,
}

impl KdTree {
    pub fn new(mut points: Vec<IndexedPoint>) -> Result<Self, Stopped> {
        let leaves = points.len().div_ceil(LEAF_POINTS).next_power_of_two();
        let mut boxes = memory::filled(BoundingBox::default(), 2 * leaves - 1)?;
        boxes[0] = BoundingBox::around(&points);
        split(&mut points, &mut boxes);
        Ok(Self { points, boxes })
    }

    /// The nearest point within some distance of a place, of those whose index passes a test.
    #[inline]
    pub fn nearest(&self, place: Vec3, limit_squared: f32, test: impl Fn(u32) -> bool) -> Option<Neighbour> {
        self.search(TreeSearch { place: place.into(), limit_squared, test, takes_any: false, found: None })
    }

    /// Any point within some distance of a place.
    #[inline]
    pub fn any_within(&self, place: Vec3, limit_squared: f32) -> Option<Neighbour> {
        self.search(TreeSearch { place: place.into(), limit_squared, test: |_| true, takes_any: true, found: None })
    }

    #[inline]
    fn search(&self, mut search: TreeSearch<impl Fn(u32) -> bool>) -> Option<Neighbour> {
        if self.boxes[0].distance_squared(search.place) <= search.limit_squared {
            search.visit(&self.points, &self.boxes);
        }
        search.found
    }
}

impl BoundingBox {
    const EMPTY: Self = Self { low: Vec3A::INFINITY, high: Vec3A::NEG_INFINITY };

    fn around(points: &[IndexedPoint]) -> Self {
        let positions = points.iter().map(|point| Vec3A::from(point.position));
        positions.fold(Self::EMPTY, |all, position| all.union(Self { low: position, high: position }))
    }

    fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline]
    fn distance_squared(&self, place: Vec3A) -> f32 {
        // Summed as the distances to points are, so that rounding never puts a box beyond its own point.
        Vec3::from(place.max(self.low).min(self.high) - place).length_squared()
    }
}

/// The first box comes as any that holds the points, and is left as the least.
fn split(points: &mut [IndexedPoint], boxes: &mut [BoundingBox]) {
    let [own, below @ ..] = boxes else { return };
    if below.is_empty() {
        *own = BoundingBox::around(points);
        return;
    }
    let half = points.len() / 2;
    let axis = (own.high - own.low).max_position();
    // Measured from the low corner, no coordinate is negative, so their bits sort as they do.
    let low = own.low[axis];
    let (_, median, _) =
        points.select_nth_unstable_by_key(half, |point| (point.position.as_ref()[axis] - low).to_bits());
    let (first_boxes, second_boxes) = below.split_at_mut(below.len() / 2);
    first_boxes[0] = *own;
    first_boxes[0].high[axis] = median.position[axis];
    second_boxes[0] = *own;
    second_boxes[0].low[axis] = median.position[axis];
    let (first, second) = points.split_at_mut(half);
    if half < MIN_TASK {
        split(first, first_boxes);
        split(second, second_boxes);
    } else {
        rayon::join(|| split(first, first_boxes), || split(second, second_boxes));
    }
    *own = first_boxes[0].union(second_boxes[0]);
}

struct TreeSearch<Test> {
    place: Vec3A,
    /// How near a point must be to count. It is negative once the search is over.
    limit_squared: f32,
    /// Whether the point of an index counts.
    test: Test,
    /// Whether the first point that is found will do.
    takes_any: bool,
    found: Option<Neighbour>,
}

impl<Test: Fn(u32) -> bool> TreeSearch<Test> {
    fn visit(&mut self, points: &[IndexedPoint], boxes: &[BoundingBox]) {
        if boxes.len() == 1 {
            return self.visit_leaf(points);
        }
        let (first, second) = points.split_at(points.len() / 2);
        let (first_boxes, second_boxes) = boxes[1..].split_at(boxes.len() / 2);
        let distances = [first_boxes, second_boxes].map(|boxes| boxes[0].distance_squared(self.place));
        let nearer = usize::from(distances[1] < distances[0]);
        for half in [nearer, 1 - nearer] {
            if distances[half] <= self.limit_squared {
                self.visit([first, second][half], [first_boxes, second_boxes][half]);
            }
        }
    }

    #[inline]
    fn visit_leaf(&mut self, points: &[IndexedPoint]) {
        // With the bits of the distance above the index, the least is found without a branch.
        let key = |(point, index): (&IndexedPoint, u64)| {
            u64::from(point.position.distance_squared(self.place.into()).to_bits()) << u32::BITS | index
        };
        let counted = points.iter().zip(0..).filter(|(point, _)| (self.test)(point.index));
        let Some(least) = counted.map(key).min() else { return };
        let distance_squared = f32::from_bits((least >> u32::BITS) as u32);
        if distance_squared <= self.limit_squared {
            self.found = Some(Neighbour { point: points[least as u32 as usize], distance_squared });
            self.limit_squared = if self.takes_any { -1.0 } else { distance_squared.next_down() };
        }
    }
}

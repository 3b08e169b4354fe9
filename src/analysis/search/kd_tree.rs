//! A k-d tree. Unlike a cell list, it answers as quickly for a hundred angstroms as for three.

use glam::{Vec3, Vec3A};

use crate::analysis::IndexedPoint;
use crate::progress::memory::TryGrow;
use crate::progress::{Stopped, memory};

/// The most points in a leaf.
const LEAF_POINTS: usize = 24;
/// Fewer points are not worth sharing between cores.
const MIN_TASK: usize = 1 << 13;

/// Points, split at the median of their longest side again and again.
pub(crate) struct KdTree {
    points: Vec<IndexedPoint>,
    /// The box around each node's points, in preorder: its own, those of its first half, and those of its second.
    boxes: Vec<BoundingBox>,
}

/// A point that a search has found.
#[derive(Clone, Copy)]
pub(crate) struct Neighbour {
    pub point: IndexedPoint,
    pub distance_squared: f32,
}

/// An axis-aligned box.
#[derive(Clone, Copy, Default)]
pub(crate) struct BoundingBox {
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

    /// The number of points.
    pub fn len(&self) -> usize {
        self.points.len()
    }

    /// The points of each leaf. Those that follow each other mostly lie close together.
    pub fn leaves(&self) -> Result<Vec<&[IndexedPoint]>, Stopped> {
        let mut leaves = Vec::new();
        self.visit_leaves(|_| true, |points| leaves.try_push(points))?;
        Ok(leaves)
    }

    /// Visits the leaves whose boxes pass a test, as do those of all the nodes above them.
    #[inline]
    pub fn visit_leaves<'a>(
        &'a self,
        test: impl Fn(&BoundingBox) -> bool,
        mut visit: impl FnMut(&'a [IndexedPoint]) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        visit_leaves(&self.points, &self.boxes, &test, &mut visit)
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

    pub fn around(points: &[IndexedPoint]) -> Self {
        let positions = points.iter().map(|point| Vec3A::from(point.position));
        positions.fold(Self::EMPTY, |all, position| all.union(Self { low: position, high: position }))
    }

    fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn diagonal(&self) -> f32 {
        self.low.distance(self.high)
    }

    /// The square of the gap between two boxes.
    #[inline]
    pub fn gap_squared(&self, other: &Self) -> f32 {
        (self.low - other.high).max(other.low - self.high).max(Vec3A::ZERO).length_squared()
    }

    #[inline]
    pub fn distance_squared(&self, place: Vec3A) -> f32 {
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

fn visit_leaves<'a>(
    points: &'a [IndexedPoint],
    boxes: &[BoundingBox],
    test: &impl Fn(&BoundingBox) -> bool,
    visit: &mut impl FnMut(&'a [IndexedPoint]) -> Result<(), Stopped>,
) -> Result<(), Stopped> {
    if boxes.len() == 1 {
        return visit(points);
    }
    let mut passed = halves(points, boxes).into_iter().filter(|(_, boxes)| test(&boxes[0]));
    passed.try_for_each(|(points, boxes)| visit_leaves(points, boxes, test, visit))
}

/// The points and the boxes of a node's two children.
#[inline]
fn halves<'a, 'b>(
    points: &'a [IndexedPoint],
    boxes: &'b [BoundingBox],
) -> [(&'a [IndexedPoint], &'b [BoundingBox]); 2] {
    let (first, second) = points.split_at(points.len() / 2);
    let (first_boxes, second_boxes) = boxes[1..].split_at(boxes.len() / 2);
    [(first, first_boxes), (second, second_boxes)]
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
        let halves = halves(points, boxes);
        let distances = halves.map(|(_, boxes)| boxes[0].distance_squared(self.place));
        let nearer = usize::from(distances[1] < distances[0]);
        for half in [nearer, 1 - nearer] {
            if distances[half] <= self.limit_squared {
                let (points, boxes) = halves[half];
                self.visit(points, boxes);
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

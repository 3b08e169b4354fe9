//! Labels in a movie, which would jump and blink if each picture placed and hid them by itself.

use std::ops::Range;

use super::shots::Shot;
use crate::session::{Export, PlacedLabel, Shots};

/// A label takes twice so many seconds to slide to a new place, to fade or to appear.
const REACH_SECONDS: f64 = 0.25;

/// The labels of the pictures around the one that is drawn, as each would have them by itself.
pub(super) struct NearbyLabels<'a> {
    shots: &'a [Shot],
    /// How many pictures to each side count.
    reach: usize,
    /// The numbers of those that are known.
    numbers: Range<usize>,
    labels: Vec<Vec<PlacedLabel>>,
}

impl<'a> NearbyLabels<'a> {
    /// Only the document's movie is sure to move smoothly. A picture of any other export has no neighbours.
    pub fn new(request: &Export, shots: &'a [Shot]) -> Self {
        let reach = if request.shots == Shots::Movie { (REACH_SECONDS * f64::from(request.rate)) as usize } else { 0 };
        Self { shots, reach, numbers: 0..0, labels: Vec::new() }
    }

    /// Those around a picture, as far as they have its texts. It must be asked for one picture after another.
    pub fn around(&mut self, number: usize, labels_of: impl Fn(&Shot) -> Vec<PlacedLabel>) -> &[Vec<PlacedLabel>] {
        let is_near = |other: &usize| self.shots[*other].has_texts_of(&self.shots[number]);
        let before = (0..number).rev().take(self.reach).take_while(is_near).count();
        let after = (number + 1..self.shots.len()).take(self.reach).take_while(is_near).count();
        let wanted = number - before..number + 1 + after;
        self.labels.drain(..(wanted.start - self.numbers.start).min(self.labels.len()));
        self.labels.extend(self.shots[self.numbers.end.max(wanted.start)..wanted.end].iter().map(labels_of));
        self.numbers = wanted;
        &self.labels
    }
}

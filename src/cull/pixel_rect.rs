//! A rectangle of pixels.

use glam::UVec2;

/// The pixels from `low` up to, but not including, `high`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct PixelRect {
    /// The bottom left pixel.
    pub low: UVec2,
    /// Just past the top right one.
    pub high: UVec2,
}

impl PixelRect {
    /// All of a picture.
    pub fn of(size: UVec2) -> Self {
        Self { low: UVec2::ZERO, high: size }
    }

    /// The smallest that holds both.
    pub fn union(self, other: Self) -> Self {
        match [self.is_empty(), other.is_empty()] {
            [_, true] => self,
            [true, _] => other,
            _ => Self { low: self.low.min(other.low), high: self.high.max(other.high) },
        }
    }

    /// The pixels that are in both.
    pub fn intersection(self, other: Self) -> Self {
        let low = self.low.max(other.low);
        Self { low, high: self.high.min(other.high).max(low) }
    }

    /// Whether it has no pixel.
    pub fn is_empty(&self) -> bool {
        self.size().min_element() == 0
    }

    /// Width and height.
    pub fn size(&self) -> UVec2 {
        self.high - self.low
    }
}

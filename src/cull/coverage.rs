//! The part of a picture that may show something.

use glam::UVec2;

use super::PixelRect;

/// Rectangles that do not overlap, from the bottom up. The passes that follow culling skip all other pixels.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Coverage(Vec<PixelRect>);

impl Coverage {
    /// Rows to a band, which gets one rectangle.
    const BAND: u32 = 64;

    /// One that holds all these rectangles.
    pub fn of(rects: impl Iterator<Item = PixelRect>) -> Self {
        let mut bands: Vec<PixelRect> = Vec::new();
        for rect in rects.filter(|rect| !rect.is_empty()) {
            for band in rect.low.y / Self::BAND..rect.high.y.div_ceil(Self::BAND) {
                let low = rect.low.max(UVec2::new(0, band * Self::BAND));
                let high = rect.high.min(UVec2::new(u32::MAX, (band + 1) * Self::BAND));
                bands.resize(bands.len().max(band as usize + 1), PixelRect::default());
                bands[band as usize] = bands[band as usize].union(PixelRect { low, high });
            }
        }
        bands.retain(|band| !band.is_empty());
        bands.dedup_by(|above, below| {
            let continues = above.low == below.low.with_y(below.high.y) && above.high.x == below.high.x;
            below.high = if continues { above.high } else { below.high };
            continues
        });
        Self(bands)
    }

    /// Each rectangle changed in a way that keeps them apart. Those that are left empty are dropped.
    pub fn map(&self, change: impl Fn(PixelRect) -> PixelRect) -> Self {
        Self(self.rects().map(change).filter(|rect| !rect.is_empty()).collect())
    }

    /// The rectangles.
    pub fn rects(&self) -> impl Iterator<Item = PixelRect> + Clone {
        self.0.iter().copied()
    }

    /// Whether it is all of a picture of this size.
    pub fn is_whole(&self, size: UVec2) -> bool {
        self.0 == [PixelRect::of(size)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_each_pixel_of_its_rectangles_once() {
        let mut random = fastrand::Rng::with_seed(1);
        let holds = |rect: PixelRect, pixel: UVec2| rect.low.cmple(pixel).all() && pixel.cmplt(rect.high).all();
        for count in (0..5).cycle().take(40) {
            let mut corner = || UVec2::new(random.u32(..4) * 10, random.u32(..200));
            let mut rect = || Some([corner(), corner()]).map(|[a, b]| PixelRect { low: a.min(b), high: a.max(b) });
            let rects: Vec<_> = std::iter::from_fn(&mut rect).take(count).collect();
            let coverage = Coverage::of(rects.iter().copied());
            for pixel in (0..200 * 6).map(|index| UVec2::new(index % 6 * 5, index / 6)) {
                let times = coverage.rects().filter(|&rect| holds(rect, pixel)).count();
                assert!(times == 1 || times == 0 && !rects.iter().any(|&rect| holds(rect, pixel)));
            }
        }
        let size = UVec2::new(30, 200);
        assert!(Coverage::of([PixelRect::of(size)].into_iter()).is_whole(size));
    }
}

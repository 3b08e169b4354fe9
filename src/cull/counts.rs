//! How much culling has left out.

use std::ops::Add;

/// What became of one kind of thing: `total = outside + occluded + drawn`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    /// In all copies.
    pub total: u64,
    /// Culled by the frustum.
    pub outside: u64,
    /// In the frustum, but visible at no pixel.
    pub occluded: u64,
    /// Handed to GL.
    pub drawn: u64,
}

/// A figure for each kind of thing that is counted: by default, what became of it in a frame.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts<T = Tally> {
    /// Runs of 64 atoms with the bonds inside them, or of 64 vertices with their triangles.
    pub chunks: T,
    /// Bundles of bonds between two chunks.
    pub lozenges: T,
    /// The spheres.
    pub atoms: T,
    /// The triangles of cartoons, surfaces and maps.
    pub triangles: T,
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            total: self.total + other.total,
            outside: self.outside + other.outside,
            occluded: self.occluded + other.occluded,
            drawn: self.drawn + other.drawn,
        }
    }
}

impl<T: Add<Output = T>> Add for Counts<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip_with(other, T::add)
    }
}

impl<T> Counts<T> {
    pub(super) fn zip_with<U, V>(self, other: Counts<U>, combine: impl Fn(T, U) -> V) -> Counts<V> {
        Counts {
            chunks: combine(self.chunks, other.chunks),
            lozenges: combine(self.lozenges, other.lozenges),
            atoms: combine(self.atoms, other.atoms),
            triangles: combine(self.triangles, other.triangles),
        }
    }
}

//! What is worked out from a document, as queries whose results are cached.
//!
//! A query is a struct that holds all the inputs of its result, and its hash is the cache's key. It cannot see the
//! document, so a result that needs another input does not compile until that input is part of the key.

mod atoms;
mod cache;
mod cell_shape;
mod changes;
mod columns;
mod drawn;
mod geometry;
mod reading;
mod selected;

use std::any::{Any, type_name};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

pub(super) use atoms::{Bonds, FileFrame, PlacedAtoms};
pub use cache::Cache;
pub use columns::{DISPLACEMENT, LATTICE, displacement_frame};
pub(super) use columns::{has_vector, is_computed};
pub(super) use geometry::{
    ArrowInput, AtomShapes, ContourShapes, LineShapes, SeparatedShapes, UniformPaint, ZonePoints,
};
pub(super) use reading::{MapData, OpenFiles, WrittenAtoms};
pub(super) use selected::{SelectedAtoms, check_names, select};

use super::Error;
use crate::progress::Progress;

/// All the inputs of a result.
pub(super) trait Query: Hash + Sized {
    type Output: Any + Send + Sync;

    /// Works the result out.
    fn compute(&self, context: QueryContext) -> Result<Self::Output, Error>;

    /// About how much memory a result holds.
    fn bytes(output: &Self::Output) -> usize;

    /// The one frame that the result is of use for, unless it is of use for all.
    fn frame(&self) -> Option<usize>;

    /// What the cache knows it by.
    fn key(&self) -> CacheKey {
        CacheKey::of(&(type_name::<Self>(), self))
    }
}

/// The hash of some inputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CacheKey(u64);

impl CacheKey {
    pub fn of(inputs: &impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        inputs.hash(&mut hasher);
        Self(hasher.finish())
    }
}

/// All that a query can reach beside its own fields.
#[derive(Clone, Copy)]
pub struct QueryContext<'a> {
    /// Where results are kept.
    pub cache: &'a Cache,
    /// Where long work reports, and learns that it is to stop.
    pub progress: &'a Progress,
}

impl QueryContext<'_> {
    /// The result of a query, worked out if need be.
    pub(super) fn get<Q: Query>(self, query: &Q) -> Result<Arc<Q::Output>, Error> {
        Ok(self.keyed(query)?.value)
    }

    /// The same, in a form that can be an input of another query.
    pub(super) fn keyed<Q: Query>(self, query: &Q) -> Result<Keyed<Q::Output>, Error> {
        let key = query.key();
        let frame = query.frame();
        let value = self.cache.get(key, frame, || query.compute(self), Q::bytes)?;
        Ok(Keyed { key, frame, value })
    }
}

/// A query's result, which is hashed by its key.
pub(super) struct Keyed<T> {
    key: CacheKey,
    /// The one frame that it is of use for, unless it is of use for all.
    pub frame: Option<usize>,
    pub value: Arc<T>,
}

impl<T> Clone for Keyed<T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), ..*self }
    }
}

impl<T> Hash for Keyed<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key.hash(hasher);
    }
}

/// Floats as an input of a query. They are hashed by their bits.
#[derive(Clone, Copy)]
pub(super) struct Floats<T>(pub T);

impl Hash for Floats<f32> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.to_bits().hash(hasher);
    }
}

impl<T: bytemuck::Pod> Hash for Floats<&[T]> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        bytemuck::cast_slice::<T, u8>(self.0).hash(hasher);
    }
}

impl<T> Deref for Floats<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

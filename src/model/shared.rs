//! A copy-on-write value, for what the frames of a trajectory have in common.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use crate::progress::{Stopped, memory};

/// A value whose clones cost nothing once [`Self::share`] has been called. A change makes it its own again.
///
/// Unlike an `Arc`, it costs a reader no atomic operation for each row that it adds.
#[derive(Clone, Default)]
pub struct Shared<T> {
    own: T,
    shared: Option<Arc<T>>,
}

impl<T: Clone + Default> Shared<T> {
    /// Makes later clones refer to this value.
    pub fn share(&mut self) {
        self.shared.get_or_insert_with(|| Arc::new(std::mem::take(&mut self.own)));
    }

    /// The value, if it has been shared and not changed since.
    pub fn as_shared(&self) -> Option<&Arc<T>> {
        self.shared.as_ref()
    }

    /// Takes the value out, and leaves an empty one.
    pub fn take(&mut self) -> T {
        std::mem::take(&mut **self)
    }

    #[cold]
    fn unshare(&mut self) {
        self.own = self.shared.take().map(Arc::unwrap_or_clone).unwrap_or_default();
    }
}

impl<T: Clone> Shared<Vec<T>> {
    /// A clone, if there is memory for it. That of a shared value takes none.
    pub fn try_clone(&self) -> Result<Self, Stopped> {
        Ok(Self { own: memory::cloned(&self.own)?, shared: self.shared.clone() })
    }

    /// The values, to be changed. If others share them they are copied first, should there be memory for that.
    pub fn try_make_mut(&mut self) -> Result<&mut Vec<T>, Stopped> {
        if self.shared.as_ref().is_some_and(|shared| Arc::strong_count(shared) > 1) {
            *self = memory::cloned(self)?.into();
        }
        Ok(self)
    }

    /// Gives back spare capacity, unless the values are shared.
    pub fn shrink_to_fit(&mut self) {
        self.own.shrink_to_fit();
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.shared.as_deref().unwrap_or(&self.own)
    }
}

impl<T: Clone + Default> DerefMut for Shared<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        if self.shared.is_some() {
            self.unshare();
        }
        &mut self.own
    }
}

impl<T> From<T> for Shared<T> {
    fn from(own: T) -> Self {
        Self { own, shared: None }
    }
}

impl<T> FromIterator<T> for Shared<Vec<T>> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<'a, T> IntoIterator for &'a Shared<Vec<T>> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: PartialEq> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(&**self, &**other) || **self == **other
    }
}

impl<T: PartialEq, const N: usize> PartialEq<[T; N]> for Shared<Vec<T>> {
    fn eq(&self, other: &[T; N]) -> bool {
        **self == *other
    }
}

impl<T: fmt::Debug> fmt::Debug for Shared<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(formatter)
    }
}

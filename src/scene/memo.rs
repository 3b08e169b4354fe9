//! Results that are worked out once and shared, found again by everything that they depend on.

use std::any::Any;
use std::collections::HashMap;
use std::fmt::{self, Debug, Write};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use crate::progress::lock;

/// How much is kept of what the latest scene does not use, so that undo is quick.
const SPARE_BYTES: usize = 96 << 20;
/// What an entry counts as at least, which bounds their number.
const LEAST_BYTES: usize = 64 << 10;

/// Stands for all the inputs of a result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key(u64);

impl Key {
    /// The key of small values, which may hold floats and other keys.
    pub fn of(inputs: impl Debug) -> Self {
        struct Sink(DefaultHasher);
        impl Write for Sink {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0.write(text.as_bytes());
                Ok(())
            }
        }
        let mut sink = Sink(DefaultHasher::new());
        let _ = write!(sink, "{inputs:?}");
        Self(sink.0.finish())
    }

    /// The key of a large value.
    pub fn hashing(input: &impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        input.hash(&mut hasher);
        Self(hasher.finish())
    }
}

/// A result and its size in bytes. It is locked while it is worked out, so that no other thread does the same.
type Slot = Mutex<Option<(Arc<dyn Any + Send + Sync>, usize)>>;

#[derive(Clone, Default)]
struct Entry {
    slot: Arc<Slot>,
    /// The tick of its last use.
    used: u64,
    /// The one frame that it is good for, unless it is good for all.
    frame: Option<usize>,
}

#[derive(Clone, Default)]
struct Entries {
    tick: u64,
    by_key: HashMap<Key, Entry>,
}

/// Open files, and all that has lately been made from them. Any thread may use it, but no task of rayon's.
#[derive(Default)]
pub struct Cache(Mutex<Entries>);

impl Cache {
    /// Another memo that starts with the same results.
    pub fn fork(&self) -> Self {
        Self(Mutex::new(lock(&self.0).clone()))
    }

    /// The result for a key, made if need be. `make` gives its size in bytes too.
    pub(super) fn get<T: Any + Send + Sync, E>(
        &self,
        key: Key,
        frame: Option<usize>,
        make: impl FnOnce() -> Result<(T, usize), E>,
    ) -> Result<Arc<T>, E> {
        let slot = {
            let Entries { tick, by_key } = &mut *lock(&self.0);
            *tick += 1;
            let entry = by_key.entry(key).or_default();
            (entry.used, entry.frame) = (*tick, frame);
            entry.slot.clone()
        };
        let mut slot = lock(&slot);
        if let Some(known) = slot.as_ref().and_then(|(known, _)| known.clone().downcast().ok()) {
            return Ok(known);
        }
        let (made, bytes) = make()?;
        let made = Arc::new(made);
        *slot = Some((made.clone(), bytes));
        Ok(made)
    }

    /// Does some work on a frame, and then forgets most of what neither it nor anyone else has a use for.
    pub(crate) fn tidily<T>(&self, frame: usize, work: impl FnOnce() -> T) -> T {
        let start = lock(&self.0).tick;
        let outcome = work();
        let mut entries = lock(&self.0);
        let idle = |(key, entry): (&Key, &Entry)| {
            let slot = entry.slot.try_lock().ok().filter(|_| entry.used <= start)?;
            let (held, bytes) =
                slot.as_ref().map_or((false, 0), |(value, bytes)| (Arc::strong_count(value) > 1, *bytes));
            (!held).then_some((entry.used, *key, bytes.max(LEAST_BYTES), entry.frame.is_none_or(|own| own == frame)))
        };
        let mut idle: Vec<_> = entries.by_key.iter().filter_map(idle).collect();
        idle.sort_unstable_by_key(|&(used, ..)| std::cmp::Reverse(used));
        let (mut room, mut forgotten) = (SPARE_BYTES, Vec::new());
        for (_, key, bytes, wanted) in idle {
            match room.checked_sub(bytes).filter(|_| wanted) {
                Some(left) => room = left,
                None => forgotten.extend(entries.by_key.remove(&key)),
            }
        }
        drop(entries);
        outcome
    }
}

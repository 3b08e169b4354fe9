//! Results that are worked out once and shared.

use std::any::Any;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::CacheKey;

/// How much is kept of what the latest scene does not use, so that undo is quick.
const SPARE_BYTES: usize = 96 << 20;
/// What a result counts as at least, which bounds their number.
const LEAST_BYTES: usize = 4 << 10;

struct Stored {
    value: Arc<dyn Any + Send + Sync>,
    bytes: usize,
}

#[derive(Clone, Default)]
struct CacheEntry {
    /// It is locked while its result is worked out, so that no other thread does the same.
    slot: Arc<Mutex<Option<Stored>>>,
    /// The tick of its last use.
    used: u64,
    /// The one frame that it is of use for, unless it is of use for all.
    frame: Option<usize>,
}

#[derive(Clone, Default)]
struct Entries {
    tick: u64,
    by_key: HashMap<CacheKey, CacheEntry>,
}

/// An entry that nothing uses.
struct Idle {
    key: CacheKey,
    used: u64,
    bytes: usize,
    is_for_this_frame: bool,
}

/// Open files, and all that has lately been made from them. Any thread may use it, but no task of rayon's.
#[derive(Default)]
pub struct Cache(Mutex<Entries>);

impl Cache {
    /// Another cache that starts with the same results.
    pub fn fork(&self) -> Self {
        Self(Mutex::new(self.0.lock().clone()))
    }

    /// The result for a key, made if need be.
    pub(super) fn get<T: Any + Send + Sync, E>(
        &self,
        key: CacheKey,
        frame: Option<usize>,
        make: impl FnOnce() -> Result<T, E>,
        bytes: fn(&T) -> usize,
    ) -> Result<Arc<T>, E> {
        let slot = {
            let Entries { tick, by_key } = &mut *self.0.lock();
            *tick += 1;
            let entry = by_key.entry(key).or_default();
            entry.used = *tick;
            entry.frame = frame;
            entry.slot.clone()
        };
        let mut slot = slot.lock();
        if let Some(known) = slot.as_ref().and_then(|stored| stored.value.clone().downcast().ok()) {
            return Ok(known);
        }
        let made = Arc::new(make()?);
        *slot = Some(Stored { value: made.clone(), bytes: bytes(&made) });
        Ok(made)
    }

    /// The result for a key, if it is there. It stays for as long as it is held.
    pub(super) fn peek(&self, key: CacheKey) -> Option<Arc<dyn Any + Send + Sync>> {
        Some(self.0.lock().by_key.get(&key)?.slot.try_lock()?.as_ref()?.value.clone())
    }

    /// Does some work on a frame, and then evicts most of what neither it nor anyone else has a use for.
    pub fn evict_after<T>(&self, frame: usize, work: impl FnOnce() -> T) -> T {
        let start = self.0.lock().tick;
        let outcome = work();
        let mut entries = self.0.lock();
        let if_idle = |(&key, entry): (&CacheKey, &CacheEntry)| {
            let slot = entry.slot.try_lock().filter(|_| entry.used <= start)?;
            let is_held = slot.as_ref().is_some_and(|stored| Arc::strong_count(&stored.value) > 1);
            let bytes = slot.as_ref().map_or(0, |stored| stored.bytes).max(LEAST_BYTES);
            let is_for_this_frame = entry.frame.is_none_or(|own| own == frame);
            (!is_held).then_some(Idle { key, used: entry.used, bytes, is_for_this_frame })
        };
        let mut idle: Vec<_> = entries.by_key.iter().filter_map(if_idle).collect();
        idle.sort_unstable_by_key(|entry| Reverse(entry.used));
        let mut room = SPARE_BYTES;
        // They are freed once the lock is released.
        let mut evicted = Vec::new();
        for entry in idle {
            match room.checked_sub(entry.bytes).filter(|_| entry.is_for_this_frame) {
                Some(left) => room = left,
                None => evicted.extend(entries.by_key.remove(&entry.key)),
            }
        }
        drop(entries);
        outcome
    }
}

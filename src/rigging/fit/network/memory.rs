//! Keeps the network's looks, for a caller that fits one mesh again and again with other markers.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A fit takes 14 to 68 looks.
const MOST_KEPT: usize = 128;

/// Results by a hash of all that they depend on, so remembering never changes one. Clones share them.
pub struct Memory<T>(Arc<Mutex<VecDeque<(blake3::Hash, T)>>>);

impl<T: Clone> Memory<T> {
    pub fn recall(&self, key: blake3::Hash, make: impl FnOnce() -> T) -> T {
        if let Some((_, known)) = self.entries().iter().find(|(own, _)| *own == key) {
            return known.clone();
        }
        let made = make();
        let mut entries = self.entries();
        entries.push_front((key, made.clone()));
        entries.truncate(MOST_KEPT);
        made
    }

    fn entries(&self) -> MutexGuard<'_, VecDeque<(blake3::Hash, T)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Default for Memory<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Clone for Memory<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> fmt::Debug for Memory<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Memory")
    }
}

//! A map that drops what has long gone unused, a little each frame, by the clock algorithm.

use std::collections::VecDeque;
use std::hash::Hash;

use foldhash::HashMap;

/// Long enough to look all round.
const FRAMES_KEPT: u64 = 1200;
/// Each frame looks at this many values, and at one more for each that was added.
const LOOKS_A_FRAME: usize = 4;

struct Used<V> {
    value: V,
    frame: u64,
}

pub(super) struct Cache<K, V> {
    values: HashMap<K, Used<V>>,
    /// Every key, in the order that they will be looked at.
    round: VecDeque<K>,
    added: usize,
    frame: u64,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self { values: HashMap::default(), round: VecDeque::new(), added: 0, frame: 0 }
    }
}

impl<K: Copy + Eq + Hash, V> Cache<K, V> {
    #[inline]
    pub fn get(&mut self, key: K) -> Option<&mut V> {
        let used = self.values.get_mut(&key)?;
        used.frame = self.frame;
        Some(&mut used.value)
    }

    pub fn insert(&mut self, key: K, value: V) {
        if self.values.insert(key, Used { value, frame: self.frame }).is_none() {
            self.round.push_back(key);
            self.added += 1;
        }
    }

    /// Starts a frame. A value that `is_shared` is kept, however old.
    pub fn age(&mut self, is_shared: impl Fn(&V) -> bool) {
        self.frame += 1;
        for _ in 0..(LOOKS_A_FRAME + std::mem::take(&mut self.added)).min(self.round.len()) {
            let Some(key) = self.round.pop_front() else { return };
            match self.values.get(&key) {
                Some(used) if self.frame - used.frame < FRAMES_KEPT || is_shared(&used.value) => {
                    self.round.push_back(key);
                }
                _ => _ = self.values.remove(&key),
            }
        }
    }
}

//! A cache of recent short answers. The key includes the generation, so an entry never goes stale.

use std::collections::HashMap;
use std::mem::take;
use std::sync::Mutex;

use axum::body::Bytes;

use crate::base::sync::Locked;

/// The size of each of the two halves.
const HALF_BYTES: usize = 16 << 20;
/// What an entry takes besides its body.
const ENTRY_BYTES: usize = 256;

/// A media type and a body.
pub type Answer = (&'static str, Bytes);

#[derive(Default)]
pub struct Answers(Mutex<Halves>);

/// Approximates LRU. A full young half replaces the old one, and a hit moves an entry to the young half.
#[derive(Default)]
struct Halves {
    young: HashMap<blake3::Hash, Answer>,
    young_bytes: usize,
    old: HashMap<blake3::Hash, Answer>,
}

impl Answers {
    pub fn get(&self, key: &blake3::Hash) -> Option<Answer> {
        let mut halves = self.0.locked();
        if let Some(answer) = halves.old.remove(key) {
            halves.insert(*key, answer);
        }
        halves.young.get(key).cloned()
    }

    pub fn insert(&self, key: blake3::Hash, answer: Answer) {
        self.0.locked().insert(key, answer);
    }
}

impl Halves {
    fn insert(&mut self, key: blake3::Hash, answer: Answer) {
        if self.young_bytes > HALF_BYTES {
            (self.old, self.young_bytes) = (take(&mut self.young), 0);
        }
        self.young_bytes += ENTRY_BYTES + answer.1.len();
        self.young.insert(key, answer);
    }
}

//! The transposition table. It starts small, so that a small search pays little to clear it.

/// The most entries by default, which take 512 MiB.
pub(super) const USUAL_SIZE: usize = 1 << 24;
const FIRST_SIZE: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub key: u64,
    pub depth: u32,
    /// The place of the best move.
    pub best: u16,
    /// The least and greatest that the value can be.
    pub bounds: [f64; 2],
}

/// No move has this place, and nothing is known of the value, so it is harmless whatever key finds it.
const BLANK: Entry = Entry { key: 0, depth: 0, best: u16::MAX, bounds: [f64::NEG_INFINITY, f64::INFINITY] };

/// Each key has one slot, and the newest entry takes it.
pub(super) struct Table {
    slots: Vec<Entry>,
    kept: usize,
    most: usize,
}

impl Table {
    /// A table of at most 0 entries keeps nothing.
    pub fn new(most: usize) -> Self {
        Self { slots: vec![BLANK; most.min(FIRST_SIZE)], kept: 0, most }
    }

    pub fn clear(&mut self) {
        if self.kept > 0 {
            *self = Self::new(self.most);
        }
    }

    fn slot(&self, key: u64) -> usize {
        let mixed = (key ^ key >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((u128::from(mixed) * self.slots.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    pub fn find(&self, key: impl FnOnce() -> u64) -> Option<Entry> {
        let key = (self.most > 0).then(key)?;
        Some(self.slots[self.slot(key)]).filter(|entry| entry.key == key)
    }

    #[inline(always)]
    pub fn keep(&mut self, entry: impl FnOnce() -> Entry) {
        if self.most > 0 {
            self.kept += 1;
            if 8 * self.kept > self.slots.len() && self.slots.len() < self.most {
                self.grow();
            }
            self.put(entry());
        }
    }

    fn put(&mut self, entry: Entry) {
        let slot = self.slot(entry.key);
        self.slots[slot] = entry;
    }

    fn grow(&mut self) {
        let larger = vec![BLANK; (4 * self.slots.len()).min(self.most)];
        std::mem::replace(&mut self.slots, larger)
            .into_iter()
            .filter(|entry| entry.key != 0)
            .for_each(|entry| self.put(entry));
    }
}

//! A site's few nearest candidates, which spare most later searches.

use entry::{ID, bound};

use super::{NONE, Near};

/// An entry is the high half of a bound, which rounds it down, above a site's id. Entries order as
/// integers.
pub(crate) mod entry {
    pub(crate) const ID: u64 = super::NONE as u64;
    /// After every other.
    pub(crate) const NOTHING: u64 = f64::MAX.to_bits() | ID;

    #[inline(always)]
    pub(crate) fn new(bound: f64, id: u32) -> u64 {
        (if bound > 0.0 { bound.to_bits() & !ID } else { 0 }) | u64::from(id)
    }

    #[inline(always)]
    pub(crate) fn bound(entry: u64) -> f64 {
        f64::from_bits(entry & !ID)
    }

    /// The greatest bound that comes before an entry, if its id is low enough.
    #[inline(always)]
    pub(crate) fn ceiling(entry: u64) -> f64 {
        f64::from_bits(entry | ID)
    }
}

/// The [entries](entry) of the `K` lowest bounds seen, in order. No site outside the list lies below
/// the last of them.
#[derive(Clone, Copy)]
pub(crate) struct Shortlist<const K: usize>(pub(super) [u64; K]);

impl<const K: usize> Shortlist<K> {
    /// Ready to be filled.
    pub(crate) const EMPTY: Self = Self([entry::NOTHING; K]);
    /// A list that rules out nothing.
    pub(crate) const UNKNOWN: Self = Self([ID; K]);

    /// Enters a candidate, and returns the bound that a further one must beat.
    #[inline(always)]
    pub(crate) fn offer(&mut self, bound: f64, id: u32) -> f64 {
        let mut moving = entry::new(bound, id);
        if K.is_multiple_of(16) {
            // Each place chooses from its own entry, the one before and the new one, so all move at once.
            let old = self.0;
            let mut before = [0; K];
            before[1..].copy_from_slice(&old[..K - 1]);
            for at in 0..K {
                self.0[at] = old[at].min(before[at].max(moving));
            }
        } else {
            for entry in &mut self.0 {
                (*entry, moving) = (moving.min(*entry), moving.max(*entry));
            }
        }
        self.floor()
    }

    /// A lower bound on every site outside the list.
    #[inline(always)]
    pub(crate) fn floor(&self) -> f64 {
        bound(self.0[K - 1])
    }

    /// The greatest bound that could still enter the list, if its id is low enough.
    #[inline(always)]
    pub(crate) fn ceiling(&self) -> f64 {
        entry::ceiling(self.0[K - 1])
    }

    /// The bounds and sites listed.
    #[inline]
    pub(crate) fn entries(&self) -> impl Iterator<Item = (f64, u32)> {
        self.0.iter().map(|&entry| (bound(entry), entry as u32)).take_while(|&(_, id)| id != NONE)
    }

    /// The nearest of what `measure` makes of the listed sites. It is the nearest of all if its
    /// value lies below [`Self::floor`].
    #[inline]
    pub(crate) fn nearest(&self, measure: impl Fn(u32) -> Option<Near>) -> Near {
        let mut best = Near::NOTHING;
        for (bound, id) in self.entries() {
            if bound > best.value {
                break;
            }
            if let Some(near) = measure(id) {
                best.offer(near.value, near.id);
            }
        }
        best
    }
}

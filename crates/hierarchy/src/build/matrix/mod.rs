//! Clusters held as one condensed matrix, for any distances and any agglomerative linkage.
//!
//! A column of the upper triangle costs a cache miss for each entry, so one sweep over the rows both
//! updates and searches a whole round's columns. O(n²) time, 4 n² bytes.
//!
//! Invariant: entry (i, j) is current for live slots i < j, unless j has merged since the last sweep.
//! Slots ascend with the clusters' ids.

mod fill;

use std::sync::{
    Mutex,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use fearless_simd::{Level, dispatch};
use memmap2::MmapMut;

use super::Clusters;
use crate::{
    Error, Linkage, Result,
    search::{NONE, Near},
    tree::numbering::Link,
    work::Work,
};

/// The rows that one task of a sweep takes.
const BAND: usize = 128;

pub(super) struct Matrix {
    memory: MmapMut,
    /// Where each slot's row starts. It holds the entries for the later slots.
    starts: Vec<usize>,
    ids: Vec<u32>,
    slots: Vec<u32>,
    sizes: Vec<f64>,
    /// Infinite for slots that are gone, otherwise 0.
    penalties: Vec<f64>,
    live: Vec<u32>,
    /// By id, whether a cluster has merged.
    merged: Vec<bool>,
    /// The pairs whose rows are joined and whose columns are not, in order of `a`.
    pending: Vec<Pair>,
    linkage: Linkage,
}

impl Matrix {
    /// A matrix whose [rows](Self::rows) are yet to be filled.
    pub(super) fn empty(sizes: Vec<f64>, linkage: Linkage) -> Result<Self> {
        let count = sizes.len();
        let bytes = 4 * count * (count - 1);
        let memory = MmapMut::map_anon(bytes.max(8))
            .map_err(|_| Error::Allocation { needed: bytes as u64 })?;
        // Large pages halve the cost of first touching the matrix. It works without them.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        let starts = (0..count).map(|row| row * (2 * count - row - 1) / 2).collect();
        let ids: Vec<u32> = (0..count as u32).collect();
        let (slots, live) = (ids.clone(), ids.clone());
        Ok(Self {
            memory,
            starts,
            ids,
            slots,
            sizes,
            penalties: vec![0.0; count],
            live,
            merged: vec![false; count],
            pending: Vec::new(),
            linkage,
        })
    }

    /// Every slot's row.
    pub(super) fn rows(&mut self) -> Vec<&mut [f64]> {
        let (mut rest, mut passed): (&mut [f64], _) =
            (bytemuck::cast_slice_mut(&mut self.memory), 0);
        let rows = self.starts.iter().zip((0..self.starts.len()).rev()).map(|(&start, length)| {
            let row;
            (row, rest) = std::mem::take(&mut rest)[start - passed..].split_at_mut(length);
            passed = start + length;
            row
        });
        rows.collect()
    }

    /// Closes the gaps within each row. Rows stay where they are, so threads can share the work.
    fn compact(&mut self, work: &Work) -> Result<()> {
        let live = std::mem::take(&mut self.live);
        let mut rows = self.rows();
        let effort = BAND * live.len() / 2;
        work.each(
            rows.chunks_mut(BAND).zip((0..u32::MAX).step_by(BAND)).collect::<Vec<_>>(),
            effort,
            0.0,
            |(rows, first)| {
                let (from, end) =
                    (live.partition_point(|&slot| slot < first), first + rows.len() as u32);
                for (at, &slot) in
                    live.iter().enumerate().skip(from).take_while(|&(_, &slot)| slot < end)
                {
                    let row = &mut *rows[(slot - first) as usize];
                    live[at + 1..]
                        .iter()
                        .enumerate()
                        .for_each(|(to, &other)| row[to] = row[(other - slot - 1) as usize]);
                }
            },
        )?;
        self.starts = live.iter().map(|&slot| self.starts[slot as usize]).collect();
        self.sizes = live.iter().map(|&slot| self.sizes[slot as usize]).collect();
        self.ids = live.iter().map(|&slot| self.ids[slot as usize]).collect();
        self.ids.iter().zip(0..).for_each(|(&id, slot)| self.slots[id as usize] = slot);
        self.penalties = vec![0.0; live.len()];
        self.live = (0..live.len() as u32).collect();
        Ok(())
    }
}

impl Matrix {
    /// Joins the pending columns, and finds the nearest cluster to each of the slots `wanted`.
    fn sweep(
        &mut self,
        wanted: &[u32],
        nearest: &mut [Near],
        work: &Work,
        share: f64,
    ) -> Result<()> {
        let pairs = std::mem::take(&mut self.pending);
        let Self { memory, starts, ids, sizes, penalties, live, linkage, .. } = self;
        let is_pending =
            |&slot: &u32| pairs.binary_search_by_key(&(slot as usize), |pair| pair.a).is_ok();
        let (changed, unchanged): (Vec<u32>, Vec<u32>) =
            wanted.iter().copied().partition(is_pending);
        let (mut rest, mut end): (&mut [f64], _) = (bytemuck::cast_slice_mut(memory), 0);
        let columns = wanted.len() + 2 * pairs.len();
        let band = BAND.max(16 * BAND / columns.max(1));
        let bands = live.chunks(band).map(|slots| {
            let last = slots[slots.len() - 1] as usize;
            let start = std::mem::replace(&mut end, starts[last] + starts.len() - last - 1);
            (slots, start, rest.split_off_mut(..end - start).expect("rows ascend"))
        });
        let nearest = Mutex::new(nearest);
        let lock = || nearest.lock().expect("no task panics");
        work.each(bands, band * (columns + 4), share, |(slots, start, cells)| {
            let [mut unchanged, mut changed] =
                [&unchanged, &changed].map(|wanted| Searches::new(wanted, slots[0], ids, &lock()));
            let mut pairs = &pairs[pairs.partition_point(|pair| pair.a < slots[0] as usize)..];
            let mut gone = Vec::with_capacity(pairs.len());
            for &slot in slots {
                let next = slot as usize + 1;
                let row = &mut cells[starts[next - 1] - start..][..starts.len() - next];
                // These reads ascend, so they bring in the row faster than the pairs' would.
                unchanged.meet(slot, row, ids);
                pairs = &pairs[usize::from(pairs.first().is_some_and(|pair| pair.a < next))..];
                gone.clear();
                gone.extend(pairs.iter().map(|pair| row[pair.b - next]));
                for (pair, &gone) in pairs.iter().zip(&gone) {
                    let kept = &mut row[pair.a - next];
                    *kept = pair.join(*linkage, [*kept, gone], sizes[next - 1]);
                }
                changed.meet(slot, row, ids);
                if let Some(own) = unchanged.of(slot).or(changed.of(slot)) {
                    let near = search_row(row, &penalties[next..], &ids[next..]);
                    own.offer(near.value, near.id);
                }
            }
            let mut nearest = lock();
            for (slot, near) in unchanged.found.into_iter().chain(changed.found) {
                nearest[ids[slot as usize] as usize].offer(near.value, near.id);
            }
        })?;
        if 3 * self.live.len() < 2 * self.starts.len() { self.compact(work) } else { Ok(()) }
    }
}

/// The nearest of the clusters in a row.
fn search_row(row: &[f64], penalties: &[f64], ids: &[u32]) -> Near {
    let near =
        dispatch!(Level::new(), simd => Near::least_marked(simd, row, Some((penalties, 0.0))));
    Near { id: ids.get(near.id as usize).copied().unwrap_or(NONE), ..near }
}

/// The searches that a band of rows adds to.
struct Searches {
    /// By ascending slot.
    found: Vec<(u32, Near)>,
    /// The number of those whose rows have been met.
    passed: usize,
}

impl Searches {
    fn new(wanted: &[u32], first: u32, ids: &[u32], nearest: &[Near]) -> Self {
        let later = wanted[wanted.partition_point(|&slot| slot < first)..].iter();
        let found = later.map(|&slot| (slot, nearest[ids[slot as usize] as usize])).collect();
        Self { found, passed: 0 }
    }

    /// Offers a row's cluster to the later slots. Rows must come in order.
    #[inline]
    fn meet(&mut self, slot: u32, row: &[f64], ids: &[u32]) {
        self.passed += usize::from(self.found.get(self.passed).is_some_and(|next| next.0 == slot));
        for (other, best) in &mut self.found[self.passed..] {
            let value = row[(*other - slot - 1) as usize];
            if value <= best.value {
                std::hint::cold_path();
                best.offer(value, ids[slot as usize]);
            }
        }
    }

    /// The search from the slot that was met last, if there is one.
    fn of(&mut self, slot: u32) -> Option<&mut Near> {
        let (last, near) = self.found[..self.passed].last_mut()?;
        (*last == slot).then_some(near)
    }
}

impl Clusters for Matrix {
    fn search(&mut self, ids: &[u32], nearest: &mut [Near], work: &Work, share: f64) -> Result<()> {
        // The heap needs each pair watched from one side only, so a single point can skip its
        // column.
        if let &[id] = ids
            && self.linkage.can_invert()
            && self.pending.is_empty()
            && !self.merged[id as usize]
        {
            let (cells, next) =
                (bytemuck::cast_slice(&self.memory), self.slots[id as usize] as usize + 1);
            let row = &cells[self.starts[next - 1]..][..self.starts.len() - next];
            nearest[id as usize] = search_row(row, &self.penalties[next..], &self.ids[next..]);
            return work.spend(self.ids.len() / 4);
        }
        ids.iter().for_each(|&id| nearest[id as usize] = Near::NOTHING);
        let wanted = Vec::from_iter(ids.iter().map(|&id| self.slots[id as usize]));
        self.sweep(&wanted, nearest, work, share)
    }

    fn merge(&mut self, pairs: &mut [Link], work: &Work) -> Result<()> {
        if !self.pending.is_empty() {
            self.sweep(&[], &mut [], work, 0.0)?;
        }
        let pair = |link: &Link| {
            let [a, b] = [link.a, link.b].map(|id| self.slots[id as usize] as usize);
            Pair { a, b, between: link.value, sizes: [self.sizes[a], self.sizes[b]] }
        };
        let mut pairs: Vec<Pair> = pairs.iter().map(pair).collect();
        pairs.sort_unstable_by_key(|pair| pair.a);
        let values: &mut [u64] = bytemuck::cast_slice_mut(&mut self.memory);
        // SAFETY: `AtomicU64` has the size and bit patterns of `u64`, a mapping is aligned to a
        // page, and the exclusive borrow rules out any other access while this one lives.
        let cells = unsafe { &*(std::ptr::from_mut(values) as *const [AtomicU64]) };
        let update = Update { cells, starts: &self.starts, pairs: &pairs, linkage: self.linkage };
        let band = (2 * BAND).max(16 * BAND / pairs.len().max(1));
        work.each(self.live.chunks(band), 2 * band * pairs.len(), 0.0, |columns| {
            update.join_between(columns, &self.sizes)
        })?;
        let effort = self.starts.len() / 2;
        work.each(&pairs, effort, 0.0, |pair| update.join_beyond(pair, &self.sizes))?;
        for pair in &pairs {
            self.sizes[pair.a] += self.sizes[pair.b];
            self.merged[self.ids[pair.a] as usize] = true;
            self.penalties[pair.b] = f64::INFINITY;
        }
        self.live.retain(|&slot| self.penalties[slot as usize] == 0.0);
        self.pending = pairs;
        Ok(())
    }
}

struct Pair {
    a: usize,
    b: usize,
    between: f64,
    sizes: [f64; 2],
}

impl Pair {
    /// The value from the union to a cluster, given those from the parts.
    #[inline(always)]
    fn join(&self, linkage: Linkage, [kept, gone]: [f64; 2], other_size: f64) -> f64 {
        linkage.update([kept, gone, self.between], [self.sizes[0], self.sizes[1], other_size])
    }
}

/// One round's updates. The new entry between two clusters is made in the row of the first, from
/// the old entries between their parts. Nothing else touches those, so bands can run in any order.
struct Update<'a> {
    cells: &'a [AtomicU64],
    starts: &'a [usize],
    /// In order of `a`.
    pairs: &'a [Pair],
    linkage: Linkage,
}

impl Update<'_> {
    #[inline(always)]
    fn cell(&self, row: usize, column: usize) -> &AtomicU64 {
        &self.cells[self.starts[row] + column - row - 1]
    }

    #[inline(always)]
    fn join(&self, pair: &Pair, kept: &AtomicU64, gone: u64, other_size: f64) {
        let values = [kept.load(Relaxed), gone].map(f64::from_bits);
        kept.store(pair.join(self.linkage, values, other_size).to_bits(), Relaxed);
    }

    /// Joins each pair's entries for those of a band of slots that lie between its parts. A band's
    /// rows fit the processor's page tables.
    fn join_between(&self, slots: &[u32], sizes: &[f64]) {
        let mut slots = Vec::from_iter(slots.iter().map(|&slot| slot as usize));
        let mut gone = Vec::with_capacity(slots.len());
        for pair in self.pairs {
            // From here on, the entries of this part are for its own pair's row to update.
            if let Ok(at) = slots.binary_search(&pair.b) {
                slots.remove(at);
            }
            let [from, to] = [pair.a, pair.b].map(|end| slots.partition_point(|&slot| slot <= end));
            // A loop of nothing but loads keeps many cache misses in flight.
            gone.clear();
            gone.extend(
                slots[from..to].iter().map(|&other| self.cell(other, pair.b).load(Relaxed)),
            );
            for (&other, &gone) in slots[from..to].iter().zip(&gone) {
                self.join(pair, self.cell(pair.a, other), gone, sizes[other]);
            }
        }
    }

    /// Joins a pair's entries for the slots after both parts. It overwrites some that
    /// [`Self::join_between`] reads, so it comes second.
    fn join_beyond(&self, pair: &Pair, sizes: &[f64]) {
        let [kept, gone] =
            [pair.a, pair.b].map(|row| &self.cells[self.starts[row] + pair.b - row..]);
        for ((kept, gone), &size) in kept.iter().zip(gone).zip(&sizes[pair.b + 1..]) {
            self.join(pair, kept, gone.load(Relaxed), size);
        }
    }
}

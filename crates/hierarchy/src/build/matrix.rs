//! Clusters held as one condensed matrix, for any distances and any agglomerative linkage.
//!
//! A column of the upper triangle costs a cache miss for each entry, so searches and updates take a
//! whole round's columns in one sweep over the rows. O(n²) time, 4 n² bytes.
//!
//! Invariant: entry (i, j) is current for live slots i < j. Slots ascend with the clusters' ids.

use std::sync::{
    Mutex,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use fearless_simd::{Level, dispatch};
use memmap2::MmapMut;

use super::{Clusters, Problem, members::Group};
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
    /// For each slot, the slot that it has merged into, or itself.
    leads: Vec<u32>,
    live: Vec<u32>,
    linkage: Linkage,
}

impl Matrix {
    fn empty(sizes: Vec<f64>, linkage: Linkage) -> Result<Self> {
        let count = sizes.len();
        let bytes = 4 * count * (count - 1);
        let memory = MmapMut::map_anon(bytes.max(8))
            .map_err(|_| Error::Allocation { needed: bytes as u64 })?;
        // Large pages halve the cost of first touching the matrix. It works without them.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        let starts = (0..count).map(|row| row * (2 * count - row - 1) / 2).collect();
        let ids: Vec<u32> = (0..count as u32).collect();
        let (slots, leads, live) = (ids.clone(), ids.clone(), ids.clone());
        Ok(Self {
            memory,
            starts,
            ids,
            slots,
            sizes,
            penalties: vec![0.0; count],
            leads,
            live,
            linkage,
        })
    }

    /// The matrix between single points.
    pub(super) fn new(problem: &Problem, work: &Work) -> Result<Self> {
        let (count, weights, linkage) = (problem.len(), &problem.weights, problem.linkage);
        let mut matrix = Self::empty(weights.clone(), linkage)?;
        let targets = problem.targets(matrix.ids.clone());
        let weighted = linkage == Linkage::Ward && weights.iter().any(|&weight| weight != 1.0);
        let band = (50_000_000 / (count * problem.effort())).clamp(4, 32) / 4 * 4;
        let mut rows = matrix.rows();
        let tasks = rows.chunks_mut(band).zip(targets.ids.chunks(band));
        work.try_each(tasks, band * count * problem.effort() / 2, 0.5, |(rows, ids)| {
            // The corner between the band's own rows, then the rectangle beyond it.
            let (first, end) = (ids[0] as usize, ids[0] as usize + ids.len());
            let mut corner = vec![0.0; ids.len() * ids.len()];
            targets.fill(ids, first..end, &mut corner.chunks_mut(ids.len()).collect::<Vec<_>>())?;
            let mut beyond = Vec::with_capacity(ids.len());
            for (i, (row, corner)) in rows.iter_mut().zip(corner.chunks(ids.len())).enumerate() {
                let (near, far) = row.split_at_mut(ids.len() - i - 1);
                near.copy_from_slice(&corner[i + 1..]);
                beyond.push(far);
            }
            targets.fill(ids, end..count, &mut beyond)?;
            for (i, row) in (first..).zip(rows).filter(|_| weighted) {
                row.iter_mut()
                    .zip(&weights[i + 1..])
                    .for_each(|(x, &other)| *x = linkage.start(*x, weights[i], other));
            }
            Ok(())
        })?;
        Ok(matrix)
    }

    /// The matrix between groups of points, under complete, average or weighted linkage.
    pub(super) fn of_groups(problem: &Problem, groups: &[Group], work: &Work) -> Result<Self> {
        const STRETCH: usize = 512;
        let mut matrix =
            Self::empty(groups.iter().map(|group| group.weight).collect(), problem.linkage)?;
        let targets =
            problem.targets(groups.iter().flat_map(|group| group.points.iter().copied()).collect());
        let (count, complete) = (targets.ids.len(), problem.linkage == Linkage::Complete);
        let gather = |total: f64, value: f64, share: f64| match complete {
            true if value > total => value,
            true => total,
            false => total + value * share,
        };
        let effort = count * count / groups.len() * problem.effort() / 2;
        work.try_each(matrix.rows().into_iter().enumerate(), effort, 0.8, |(at, row)| {
            let (own, later) = (&groups[at], &groups[at + 1..]);
            let first = count - later.iter().map(|group| group.points.len()).sum::<usize>();
            let mut totals = vec![0.0; count - first];
            let mut buffer = [[0.0; STRETCH]; 4];
            for (start, totals) in (first..).step_by(STRETCH).zip(totals.chunks_mut(STRETCH)) {
                for (points, shares) in own.points.chunks(4).zip(own.shares.chunks(4)) {
                    targets.fill(points, start..start + totals.len(), &mut buffer.each_mut().map(|out| &mut out[..]))?;
                    dispatch!(Level::new(), _ => for (values, &share) in buffer.iter().zip(shares) {
                        totals.iter_mut().zip(values).for_each(|(total, &value)| *total = gather(*total, value, share));
                    });
                }
                work.spend(0)?;
            }
            let mut totals = totals.into_iter();
            for (entry, group) in row.iter_mut().zip(later) {
                *entry = group.shares.iter().zip(&mut totals).fold(0.0, |total, (&share, value)| gather(total, value, share));
            }
            Ok(())
        })?;
        Ok(matrix)
    }

    /// Every slot's row.
    fn rows(&mut self) -> Vec<&mut [f64]> {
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
        self.leads.clone_from(&self.live);
        Ok(())
    }
}

impl Clusters for Matrix {
    fn search(&mut self, ids: &[u32], nearest: &mut [Near], work: &Work, share: f64) -> Result<()> {
        let values: &[f64] = bytemuck::cast_slice(&self.memory);
        let wanted: Vec<u32> = ids.iter().map(|&id| self.slots[id as usize]).collect();
        let found = Mutex::new(vec![Near::NOTHING; wanted.len()]);
        let found_so_far = || found.lock().expect("no task panics");
        let band = BAND.max(16 * BAND / wanted.len().max(1));
        work.each(self.live.chunks(band), band * (wanted.len() + 4), share, |rows| {
            let first = wanted.partition_point(|&slot| slot < rows[0]);
            let (wanted, mut best) = (&wanted[first..], found_so_far()[first..].to_vec());
            let mut passed = 0;
            dispatch!(Level::new(), simd => for &slot in rows {
                let after = slot as usize + 1;
                let row = &values[self.starts[slot as usize]..][..self.starts.len() - after];
                if wanted.get(passed) == Some(&slot) {
                    let near = Near::least_sum(simd, row, Some(&self.penalties[after..]));
                    if near.id != NONE {
                        best[passed].offer(near.value, after as u32 + near.id);
                    }
                    passed += 1;
                }
                for (best, &other) in best[passed..].iter_mut().zip(&wanted[passed..]) {
                    let value = row[other as usize - after];
                    if value <= best.value {
                        std::hint::cold_path();
                        best.offer(value, slot);
                    }
                }
            });
            found_so_far()[first..]
                .iter_mut()
                .zip(best)
                .for_each(|(found, best)| _ = found.offer(best.value, best.id));
        })?;
        for (&id, near) in ids.iter().zip(found_so_far().iter()) {
            nearest[id as usize] = Near { value: near.value, id: self.ids[near.id as usize] };
        }
        Ok(())
    }

    fn merge(&mut self, pairs: &mut [Link], work: &Work) -> Result<()> {
        let slot = |id: u32| self.slots[id as usize];
        let mut pairs: Vec<Link> =
            pairs.iter().map(|pair| Link { a: slot(pair.a), b: slot(pair.b), ..*pair }).collect();
        pairs.sort_unstable_by_key(|pair| pair.a);
        pairs.iter().for_each(|pair| self.leads[pair.b as usize] = pair.a);
        let values: &mut [u64] = bytemuck::cast_slice_mut(&mut self.memory);
        // SAFETY: `AtomicU64` has the size and bit patterns of `u64`, a mapping is aligned to a page,
        // and the exclusive borrow rules out any other access while this one lives.
        let cells = unsafe { &*(std::ptr::from_mut(values) as *const [AtomicU64]) };
        let Self { starts, sizes, leads, live, linkage, .. } = self;
        let update = Update { cells, starts, sizes, leads, live, pairs: &pairs, linkage: *linkage };
        let band = BAND.max(16 * BAND / pairs.len().max(1));
        work.each(live.chunks(band), band * (4 * pairs.len() + 8), 0.0, |rows| update.rows(rows))?;
        for pair in &pairs {
            self.sizes[pair.a as usize] += self.sizes[pair.b as usize];
            self.penalties[pair.b as usize] = f64::INFINITY;
        }
        self.live.retain(|&slot| self.leads[slot as usize] == slot);
        if 3 * self.live.len() < 2 * self.starts.len() { self.compact(work) } else { Ok(()) }
    }
}

/// One round's updates. The new entry between two clusters is made by the row of the first, from the
/// old entries between their parts. No other row touches those, so rows can run in any order.
struct Update<'a> {
    cells: &'a [AtomicU64],
    starts: &'a [usize],
    sizes: &'a [f64],
    leads: &'a [u32],
    live: &'a [u32],
    pairs: &'a [Link],
    linkage: Linkage,
}

impl Update<'_> {
    #[inline(always)]
    fn cell(&self, row: u32, column: u32) -> &AtomicU64 {
        &self.cells[self.starts[row as usize] + (column - row - 1) as usize]
    }

    #[inline(always)]
    fn join(&self, kept: &AtomicU64, gone: &AtomicU64, pair: &Link, other_size: f64) {
        let values =
            [f64::from_bits(kept.load(Relaxed)), f64::from_bits(gone.load(Relaxed)), pair.value];
        let sizes = [self.sizes[pair.a as usize], self.sizes[pair.b as usize], other_size];
        kept.store(self.linkage.update(values, sizes).to_bits(), Relaxed);
    }

    fn rows(&self, rows: &[u32]) {
        let mut pairs = &self.pairs[self.pairs.partition_point(|pair| pair.a < rows[0])..];
        for &row in rows.iter().filter(|&&row| self.leads[row as usize] == row) {
            let mut size = self.sizes[row as usize];
            if let Some(own) = pairs.first().filter(|pair| pair.a == row) {
                let later = &self.live[self.live.partition_point(|&slot| slot <= row)..];
                for &other in later.iter().filter(|&&other| self.leads[other as usize] > row) {
                    let gone = self.cell(own.b.min(other), own.b.max(other));
                    self.join(self.cell(row, other), gone, own, self.sizes[other as usize]);
                }
                size += self.sizes[own.b as usize];
                pairs = &pairs[1..];
            }
            pairs.iter().for_each(|pair| {
                self.join(self.cell(row, pair.a), self.cell(row, pair.b), pair, size)
            });
        }
    }
}

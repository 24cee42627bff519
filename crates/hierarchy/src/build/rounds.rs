//! The driver for reducible linkages: single, complete, average, weighted and Ward.
//!
//! Under these a merge never brings a cluster nearer to a third. So all pairs that are each other's
//! nearest can merge at once, and only clusters whose neighbour merged must search again (Sumengen
//! et al., arXiv 2105.11653). Where a round yields little, a nearest-neighbour chain takes over for
//! long enough to pay for it, which keeps the total at O(n) searches.
//!
//! Invariant: a cluster's recorded neighbour is a nearest one for as long as neither has merged.

use super::Clusters;
use crate::{
    Result,
    search::{NONE, Near},
    tree::numbering::Link,
    work::Work,
};

/// A round must merge one in this many of the live clusters, or the chain takes over.
const POOR_ROUND: usize = 256;
/// Clusters that are not always sure give up sooner.
const POOR_UNSURE_ROUND: usize = 64;
const GONE: u32 = u32::MAX;

/// Times count the merges made so far.
#[derive(Clone, Copy, Default)]
struct History {
    searched: u32,
    changed: u32,
}

struct Driver<'a> {
    clusters: &'a mut dyn Clusters,
    nearest: Vec<Near>,
    history: Vec<History>,
    links: Vec<Link>,
    work: &'a Work<'a>,
}

/// Merges `count` points until at most `until` clusters remain, or too few are sure, as `share` of
/// the job.
pub(super) fn link(
    clusters: &mut dyn Clusters,
    count: usize,
    until: usize,
    (work, share): (&Work, f64),
) -> Result<Vec<Link>> {
    let (nearest, history) = (vec![Near::NOTHING; count], vec![History::default(); count]);
    let mut driver =
        Driver { clusters, nearest, history, links: Vec::with_capacity(count - 1), work };
    let mut live: Vec<u32> = (0..count as u32).collect();
    let mut stale = live.clone();
    let mut first_search = 0.3 * share;
    while live.len() > until {
        let before = driver.links.len();
        driver.search(&stale, std::mem::take(&mut first_search))?;
        driver.round(&live)?;
        let merged = driver.links.len() - before;
        if merged * POOR_UNSURE_ROUND < live.len() && !driver.clusters.is_always_sure() {
            break;
        } else if merged * POOR_ROUND < live.len() {
            driver
                .chain(&live, (live.len() / 8).min((live.len() - merged).saturating_sub(until)))?;
        }
        work.advance(0.7 * share * (driver.links.len() - before) as f64 / count as f64);
        // Without branches, which would be mispredicted half of the time.
        let (mut kept, mut waiting) = (0, 0);
        stale.resize(live.len(), 0);
        for at in 0..live.len() {
            let id = live[at];
            (live[kept], stale[waiting]) = (id, id);
            kept += usize::from(driver.is_live(id));
            waiting += usize::from(driver.is_live(id) & driver.is_stale(id));
        }
        live.truncate(kept);
        stale.truncate(waiting);
    }
    Ok(driver.links)
}

impl Driver<'_> {
    fn is_live(&self, id: u32) -> bool {
        self.history[id as usize].changed != GONE
    }

    fn is_stale(&self, id: u32) -> bool {
        let (own, other) =
            (self.history[id as usize], self.history[self.nearest[id as usize].id as usize]);
        own.changed.max(other.changed) > own.searched
    }

    fn search(&mut self, ids: &[u32], share: f64) -> Result<()> {
        self.clusters.search(ids, &mut self.nearest, self.work, share)?;
        for &id in ids {
            debug_assert_ne!(self.nearest[id as usize].id, NONE);
            self.history[id as usize].searched = self.links.len() as u32;
        }
        Ok(())
    }

    /// Whether a cluster's neighbour has nothing nearer. Asking for no more than a tie lets a
    /// lattice merge in one round, and means that no cycle of neighbours can stall.
    fn is_mutual(&self, id: u32) -> bool {
        let near = self.nearest[id as usize];
        (self.nearest[near.id as usize].value >= near.value) & (near.id != id)
    }

    fn record(&mut self, id: u32) {
        let near = self.nearest[id as usize];
        let link = Link { a: id.min(near.id), b: id.max(near.id), value: near.value };
        self.links.push(link);
        self.history[link.a as usize].changed = self.links.len() as u32;
        self.history[link.b as usize].changed = GONE;
    }

    fn round(&mut self, live: &[u32]) -> Result<()> {
        let before = self.links.len();
        for &id in live {
            if self.is_mutual(id) & !self.is_stale(id) {
                self.record(id);
            }
        }
        self.clusters.merge(&mut self.links[before..], self.work)
    }

    /// Follows neighbours, each strictly nearer than the last, to make `merges` merges one by one.
    fn chain(&mut self, live: &[u32], merges: usize) -> Result<()> {
        let goal = self.links.len() + merges;
        // The first cluster outlives every merge, so the chain always has a foot.
        let mut chain = vec![live[0]];
        while self.links.len() < goal {
            let top = chain[chain.len() - 1];
            if !self.is_live(top) {
                chain.pop();
                continue;
            }
            let next = self.neighbour(top)?;
            self.neighbour(next)?;
            if self.is_mutual(top) {
                let before = self.links.len();
                self.record(top);
                self.clusters.merge(&mut self.links[before..], self.work)?;
                chain.truncate((chain.len() - 1).max(1));
            } else {
                chain.push(next);
            }
        }
        Ok(())
    }

    fn neighbour(&mut self, id: u32) -> Result<u32> {
        if self.is_stale(id) {
            self.search(&[id], 0.0)?;
        }
        Ok(self.nearest[id as usize].id)
    }
}

/// Raises each value that rounding put below a child's, so that sorting keeps children first.
pub(super) fn raise(links: &mut [Link]) {
    let mut tops = vec![0.0_f64; links.len() + 1];
    for link in links {
        link.value = link.value.max(tops[link.a as usize]).max(tops[link.b as usize]);
        tops[link.a as usize] = link.value;
    }
}

//! The first merges of complete, average and weighted linkage under any distances, without a
//! matrix.
//!
//! One pass over the pairs gives each point its nearest few and a floor under all the rest. Those
//! bound the distance from a small cluster to every other, which is often enough to be sure of its
//! nearest. Merging only where it is sure leaves a matrix several times smaller, for O(n) memory.
//!
//! Invariant: a cluster that is not sure names itself as its neighbour, with a lower bound as the
//! value.

pub(super) mod lists;

use fearless_simd::{Level, dispatch};
use lists::List;

use super::{Clusters, Problem, members::Group};
use crate::{
    Linkage, Result,
    search::{Near, squared_gap},
    tree::numbering::Link,
    work::Work,
};

/// The lists seldom settle a larger cluster's nearest neighbour, and it is costly to measure.
const LARGEST: usize = 32;
/// Takes a floor below what rounding can add to it.
const UNDER: f64 = 1.0 - 1e-12;
/// A search that would measure more than this leaves its cluster to the matrix.
const MOST_EFFORT: usize = 3000;
/// The searches in one task.
const BATCH: usize = 256;

pub(super) struct Listed<'a> {
    problem: &'a Problem<'a>,
    lists: Vec<List>,
    groups: Vec<Group>,
    /// Each point's cluster, and its share of that.
    owners: Vec<(u32, f64)>,
}

impl<'a> Listed<'a> {
    pub(super) fn new(problem: &'a Problem, lists: Vec<List>) -> Self {
        let group = |(&weight, id)| Group { id, weight, points: vec![id], shares: vec![1.0] };
        let groups: Vec<Group> = problem.weights.iter().zip(0..).map(group).collect();
        Self {
            problem,
            lists,
            owners: groups.iter().map(|group| (group.id, 1.0)).collect(),
            groups,
        }
    }

    pub(super) fn into_groups(self) -> Vec<Group> {
        self.groups.into_iter().filter(|group| !group.points.is_empty()).collect()
    }

    /// The value between two points. One Euclidean pair is summed in lanes, which is far quicker.
    #[inline(always)]
    fn between(&self, i: u32, j: u32) -> f64 {
        if !self.problem.job.is_geometric() {
            return self.problem.value(i, j);
        }
        let points = self.problem.points();
        let gap = squared_gap(points.row(i as usize), points.row(j as usize));
        if self.problem.is_squared() { gap } else { gap.sqrt() }
    }

    /// The rough cost of [`Self::between`], where that of a Euclidean pair is 1.
    fn pair_effort(&self) -> usize {
        if self.problem.job.is_geometric() { 1 } else { 6 }
    }

    /// The value between two clusters, the same from either side, or anything above `limit` if it is.
    #[inline(always)]
    fn value(&self, a: u32, b: u32, limit: f64) -> f64 {
        let (first, second) = (&self.groups[a.min(b) as usize], &self.groups[a.max(b) as usize]);
        let (linkage, mut total) = (self.problem.linkage, 0.0);
        for (&i, &share) in first.points.iter().zip(&first.shares) {
            for (&j, part) in second.points.iter().zip(&second.shares) {
                total = linkage.gather(total, self.between(i, j), share * part);
            }
            if total > limit {
                break;
            }
        }
        total
    }

    /// Lists the clusters that may lie below the floor of `own`, each after a lower bound. A mean
    /// distance is at least the mean floor, less what the listed pairs save on that. `savings` has a
    /// zero for each cluster, before and after.
    #[inline(never)]
    fn bound_means(&self, own: &Group, floor: f64, savings: &mut [f64], bounds: &mut Vec<Near>) {
        for (&point, share) in own.points.iter().zip(&own.shares) {
            let list = &self.lists[point as usize];
            let (mut count, top) = (bounds.len(), list.floor());
            bounds.resize(count + list.entries().len(), Near::NOTHING);
            for (bound, other) in list.entries() {
                let (owner, part) = self.owners[other as usize];
                bounds[count].id = owner;
                count += usize::from(savings[owner as usize] == 0.0);
                savings[owner as usize] += share * part * (top - bound);
            }
            bounds.truncate(count);
        }
        for near in bounds {
            near.value = floor * UNDER - std::mem::take(&mut savings[near.id as usize]);
        }
    }

    /// The same for the farthest pair. Such a cluster has all its points in the list with the highest
    /// floor.
    fn bound_farthest(&self, own: &Group, counts: &mut [f64], bounds: &mut Vec<Near>) {
        let lists = own.points.iter().map(|&point| &self.lists[point as usize]);
        let Some(list) = lists.max_by(|a, b| a.floor().total_cmp(&b.floor())) else { return };
        for (value, other) in list.entries() {
            let id = self.owners[other as usize].0;
            counts[id as usize] += 1.0;
            if counts[id as usize] == self.groups[id as usize].points.len() as f64 {
                bounds.push(Near { value, id });
            }
        }
        list.entries().for_each(|(_, other)| counts[self.owners[other as usize].0 as usize] = 0.0);
    }

    #[inline(always)]
    fn nearest(&self, id: u32, zeros: &mut [f64], bounds: &mut Vec<Near>) -> Near {
        let (own, linkage) = (&self.groups[id as usize], self.problem.linkage);
        if own.points.len() > LARGEST {
            return Near { value: 0.0, id };
        }
        let floor = own.fold(linkage, |point| self.lists[point as usize].floor());
        bounds.clear();
        if linkage == Linkage::Complete {
            self.bound_farthest(own, zeros, bounds);
        } else {
            self.bound_means(own, floor, zeros, bounds);
        }
        let mut best = Near { value: floor, id };
        // Once one is found, those that could only tie with it are of no use.
        let may_be_nearer =
            |bound: f64, best: Near| best.id == id || bound < best.value.min(floor * UNDER);
        let by_bound = |a: &Near, b: &Near| a.value.total_cmp(&b.value);
        bounds.retain(|near| near.id != id);
        // The likeliest goes first, and leaves few to sort.
        if let Some(at) = (0..bounds.len()).min_by(|&a, &b| by_bound(&bounds[a], &bounds[b])) {
            let other = bounds.swap_remove(at).id;
            best.offer(self.value(id, other, best.value), other);
        }
        bounds.retain(|near| may_be_nearer(near.value, best));
        bounds.sort_by(by_bound);
        let mut pairs = 0;
        for near in bounds {
            pairs += own.points.len() * self.groups[near.id as usize].points.len();
            if !may_be_nearer(near.value, best) {
                break;
            } else if pairs * self.pair_effort() > MOST_EFFORT {
                return Near { value: near.value.max(0.0), id };
            }
            best.offer(self.value(id, near.id, best.value), near.id);
        }
        best
    }
}

impl Clusters for Listed<'_> {
    fn search(&mut self, ids: &[u32], nearest: &mut [Near], work: &Work, share: f64) -> Result<()> {
        let mut found = vec![Near::NOTHING; ids.len()];
        let batches = ids.chunks(BATCH).zip(found.chunks_mut(BATCH));
        work.each(batches, 1000 * BATCH, share, |(ids, found)| {
            let (mut zeros, mut bounds) = (vec![0.0; self.groups.len()], Vec::new());
            dispatch!(Level::new(), _ => for (&id, found) in ids.iter().zip(found) {
                *found = self.nearest(id, &mut zeros, &mut bounds);
            });
        })?;
        ids.iter().zip(found).for_each(|(&id, found)| nearest[id as usize] = found);
        Ok(())
    }

    fn merge(&mut self, pairs: &mut [Link], _: &Work) -> Result<()> {
        for pair in pairs {
            let gone = std::mem::take(&mut self.groups[pair.b as usize]);
            let kept = &mut self.groups[pair.a as usize];
            let parts = self.problem.linkage.shares(kept.weight, gone.weight);
            kept.weight += gone.weight;
            kept.points.extend(gone.points);
            kept.shares.iter_mut().for_each(|share| *share *= parts[0]);
            kept.shares.extend(gone.shares.iter().map(|share| share * parts[1]));
            kept.points
                .iter()
                .zip(&kept.shares)
                .for_each(|(&point, &share)| self.owners[point as usize] = (pair.a, share));
        }
        Ok(())
    }

    fn is_always_sure(&self) -> bool {
        false
    }
}

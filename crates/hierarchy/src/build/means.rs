//! Clusters held as their means, in linear memory, for Euclidean geometry.
//!
//! With g the distance between two means, a and b the weights, and v a cluster's mean squared
//! distance to its own mean, the squared height is 2ab / (a + b) g² under Ward and g² under
//! centroid and median, and the mean squared distance is g² + vA + vB. That last is a lower bound
//! for complete linkage, as g is for average, and [`Members`] then gives the value itself.
//!
//! Invariant: the index holds exactly the live clusters.

use super::{
    Clusters, Problem,
    members::{Group, Members},
};
use crate::{
    Linkage, Result,
    search::{FEW_COLUMNS, Index, Kind, Near, PLAIN, Shortlist, Sites, loosened},
    tree::numbering::Link,
    work::Work,
};

type List = Shortlist<8>;

pub(super) struct Means<'a> {
    sites: Sites<'static>,
    /// What rounding took from each mean, which matters for tight clusters far from the origin.
    residues: Vec<f64>,
    weights: Vec<f64>,
    linkage: Linkage,
    index: Index,
    live: usize,
    /// The number of clusters when the index was built.
    indexed: usize,
    /// The cluster that each has merged into, or itself.
    heirs: Vec<u32>,
    /// Each cluster's nearest few. Empty unless searches are costly and the linkage is reducible.
    lists: Vec<List>,
    members: Option<Members<'a>>,
}

impl<'a> Means<'a> {
    pub(super) fn new(problem: &'a Problem, mut index: Index, work: &'a Work) -> Result<Self> {
        let (count, linkage) = (problem.len(), problem.linkage);
        let mut sites = Sites::plain(problem.points().clone());
        sites.terms = first_terms(problem);
        let heirs: Vec<u32> = (0..count as u32).collect();
        index.load(&sites, work)?;
        let members = problem.job.needs_members().then(|| Members::new(problem, work));
        let (residues, weights) =
            (vec![0.0; sites.centres.values().len()], problem.weights.clone());
        let mut means = Self {
            sites,
            residues,
            weights,
            linkage,
            index,
            live: count,
            indexed: count,
            heirs,
            lists: Vec::new(),
            members,
        };
        means.start_lists();
        Ok(means)
    }

    fn start_lists(&mut self) {
        if self.index.kind() == Kind::Blocks && self.members.is_none() && !self.linkage.can_invert()
        {
            self.lists.resize(self.heirs.len(), List::UNKNOWN);
        }
    }

    /// The live clusters with their members, in order of id.
    pub(super) fn into_groups(self) -> Vec<Group> {
        let live = (0..self.heirs.len() as u32).filter(|&id| self.heirs[id as usize] == id);
        live.filter_map(|id| Some(self.members.as_ref()?.group(id, self.weights[id as usize])))
            .collect()
    }

    fn scan(&self, ids: &[u32], found: &mut [Near]) {
        let Some(members) = &self.members else {
            return self.index.nearest(&self.sites, ids, found);
        };
        let mut scratch = Default::default();
        self.index.scan(&mut self.sites.queries(ids), |at, id, _| {
            let value = members.value(ids[at], id, found[at].value, &mut scratch);
            loosened(found[at].offer(value, id))
        });
    }

    /// Answers what the lists can, and returns the clusters that they leave open.
    fn consult(&self, ids: &[u32], nearest: &mut [Near], work: &Work) -> Result<Vec<u32>> {
        let mut found = vec![Near::NOTHING; ids.len()];
        let effort = ids.len().min(64) * (100 + 2 * self.sites.centres.columns());
        work.each(ids.chunks(64).zip(found.chunks_mut(64)), effort, 0.0, |(ids, found)| {
            for (&own, found) in ids.iter().zip(found) {
                *found = self.lists[own as usize].nearest(|mut id| {
                    while self.heirs[id as usize] != id {
                        id = self.heirs[id as usize];
                    }
                    Some(Near { value: self.sites.value(own, id), id })
                });
            }
        })?;
        ids.iter().zip(found).for_each(|(&id, found)| nearest[id as usize] = found);
        Ok(ids
            .iter()
            .copied()
            .filter(|&id| nearest[id as usize].value >= self.lists[id as usize].floor())
            .collect())
    }

    /// Moves a mean to that of the pair, and gives the pair its value from the unrounded means.
    fn join(&mut self, pair: &mut Link) {
        let (a, b, columns) = (pair.a as usize, pair.b as usize, self.sites.centres.columns());
        let weights = [self.weights[a], self.weights[b]];
        let shares = self.linkage.shares(weights[0], weights[1]);
        let (centres, mut gap) = (self.sites.centres.values_mut(), 0.0);
        for (kept, gone) in (a * columns..(a + 1) * columns).zip(b * columns..) {
            let difference =
                (centres[gone] - centres[kept]) + (self.residues[gone] - self.residues[kept]);
            let step = self.residues[kept] + shares[1] * difference;
            let centre = centres[kept] + step;
            (centres[kept], self.residues[kept]) = (centre, step - (centre - centres[kept]));
            gap += difference * difference;
        }
        self.weights[a] += self.weights[b];
        if let Ok([kept, gone]) = self.sites.terms.get_disjoint_mut([a, b]) {
            let value = (gap + (kept[0] + gone[0])) / (kept[1] + gone[1]);
            *kept = joint_terms(self.linkage, weights, [*kept, *gone], gap);
            gap = value;
        }
        match &mut self.members {
            Some(members) => members.merge(pair.a, pair.b, shares),
            None => pair.value = gap,
        }
        self.heirs[b] = pair.a;
        if let Some(list) = self.lists.get_mut(a) {
            *list = List::UNKNOWN;
        }
    }

    /// Puts neighbours together, which keeps a batch's sites in the cache.
    fn arranged(&self, ids: &[u32]) -> Vec<u32> {
        if ids.len() < 64 || ids.len() * 32 < self.indexed {
            return ids.to_vec();
        }
        let mut wanted = vec![false; self.heirs.len()];
        ids.iter().for_each(|&id| wanted[id as usize] = true);
        let (mut all, mut kept) = (self.index.ids(), 0);
        for at in 0..all.len() {
            all[kept] = all[at];
            kept += usize::from(wanted[all[at] as usize]);
        }
        all.truncate(kept);
        all
    }
}

impl Clusters for Means<'_> {
    fn search(&mut self, ids: &[u32], nearest: &mut [Near], work: &Work, share: f64) -> Result<()> {
        let mut open = if self.lists.is_empty() {
            self.arranged(ids)
        } else {
            self.arranged(&self.consult(ids, nearest, work)?)
        };
        let mut share = share;
        if !self.lists.is_empty() {
            let fill =
                |ids: &[u32], lists: &mut [List]| self.index.shortlist(&self.sites, ids, lists);
            let lists =
                self.index.map(&open, List::EMPTY, (work, std::mem::take(&mut share)), fill)?;
            open.iter().zip(lists).for_each(|(&id, list)| self.lists[id as usize] = list);
            open = self.consult(&open, nearest, work)?;
        }
        let found = self
            .index
            .map(&open, Near::NOTHING, (work, share), |ids, found| self.scan(ids, found))?;
        open.iter().zip(found).for_each(|(&id, found)| nearest[id as usize] = found);
        Ok(())
    }

    fn merge(&mut self, pairs: &mut [Link], work: &Work) -> Result<()> {
        pairs.iter_mut().for_each(|pair| self.join(pair));
        self.live -= pairs.len();
        // A kd-tree prunes less as the clusters thin out and their weights come to differ, so it is
        // soon put to a new trial.
        let is_on_trial = self.index.kind() == Kind::KdTree
            && self.members.is_none()
            && self.sites.centres.columns() > FEW_COLUMNS;
        if 10 * self.live < self.indexed * if is_on_trial { 7 } else { 4 } && self.indexed > 64 {
            let mut live = self.index.ids();
            live.retain(|&id| self.heirs[id as usize] == id);
            self.index = match is_on_trial {
                true => Index::suited(&self.sites, &live, work)?,
                false => Index::new(self.index.kind(), &self.sites, &live, work)?,
            };
            self.indexed = self.live;
            self.start_lists();
        } else {
            self.index.merge(&self.sites, pairs, work)?;
        }
        Ok(())
    }
}

/// Each point's spread and ease, or none if the value is always the squared distance.
fn first_terms(problem: &Problem) -> Vec<[f64; 2]> {
    match problem.linkage {
        Linkage::Ward => problem.weights.iter().map(|weight| [0.0, 0.5 / weight]).collect(),
        linkage if problem.is_squared() && linkage.pools_pairs() => vec![PLAIN; problem.len()],
        _ => Vec::new(),
    }
}

/// The spread and ease of the union of two clusters whose means are `gap` apart, squared.
fn joint_terms(linkage: Linkage, [a, b]: [f64; 2], terms: [[f64; 2]; 2], gap: f64) -> [f64; 2] {
    match linkage {
        Linkage::Ward => [0.0, 0.5 / (a + b)],
        _ if linkage.pools_pairs() => {
            [joint_spread(linkage.shares(a, b), [terms[0][0], terms[1][0]], gap), 0.5]
        }
        _ => PLAIN,
    }
}

/// What the value between two clusters needs beside the gap between their means.
pub(super) struct Terms {
    linkage: Linkage,
    weights: Vec<f64>,
    terms: Vec<[f64; 2]>,
}

impl Terms {
    pub(super) fn new(problem: &Problem) -> Self {
        let mut terms = first_terms(problem);
        terms.resize(problem.len(), PLAIN);
        Self { linkage: problem.linkage, weights: problem.weights.clone(), terms }
    }

    /// A cluster's spread and ease.
    #[inline]
    pub(super) fn of(&self, id: u32) -> [f64; 2] {
        self.terms[id as usize]
    }

    #[inline]
    pub(super) fn value(&self, a: u32, b: u32, gap: f64) -> f64 {
        let (a, b) = (self.of(a), self.of(b));
        (gap + (a[0] + b[0])) / (a[1] + b[1])
    }

    pub(super) fn shares(&self, pair: &Link) -> [f64; 2] {
        self.linkage.shares(self.weights[pair.a as usize], self.weights[pair.b as usize])
    }

    pub(super) fn joint(&self, pair: &Link, gap: f64) -> [f64; 2] {
        let weights = [pair.a, pair.b].map(|id| self.weights[id as usize]);
        joint_terms(self.linkage, weights, [self.of(pair.a), self.of(pair.b)], gap)
    }

    pub(super) fn join(&mut self, pair: &Link, gap: f64) {
        self.terms[pair.a as usize] = self.joint(pair, gap);
        self.weights[pair.a as usize] += self.weights[pair.b as usize];
    }
}

/// The mean squared distance to the mean of two clusters whose own means are `gap` apart, squared.
pub(super) fn joint_spread(shares: [f64; 2], spreads: [f64; 2], gap: f64) -> f64 {
    shares[0] * spreads[0] + shares[1] * spreads[1] + shares[0] * shares[1] * gap
}

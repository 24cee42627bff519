//! Divisive clustering: DIANA (Kaufman and Rousseeuw 1990, chapter 6).
//!
//! The point farthest on average from the rest starts a splinter group, and points follow one by
//! one while some point is nearer on average to the splinter than to the rest. The height of a
//! split is the diameter. Each point keeps its sums of distances to both groups, so a move costs
//! O(m); a part that keeps most of its cluster inherits those sums, so peeling off outliers stays
//! O(n²) in all.
//!
//! Invariant: `sum` is a point's weighted distance to its own cluster, and `farthest` is at least
//! its greatest distance to the cluster's points of no higher rank. Outliers rank high and leave
//! early, so few other points lose their farthest.

use std::collections::BinaryHeap;

use super::{Problem, problem::Targets};
use crate::{Result, search::Near, sort::sort_key, space::dot, tree::numbering::Link, work::Work};

/// Gains within this share of the diameter are tied, whatever rounding did to their sums.
const TIED: f64 = 1e-11;

#[derive(Clone, Copy)]
struct Member {
    id: u32,
    sum: f64,
    /// The sum when it was last made afresh.
    rank: f64,
    farthest: Near,
}

struct Cluster {
    /// In order of id.
    members: Vec<Member>,
    /// The diameter when the sums were last made afresh, or infinity if that is due.
    summed_at: f64,
}

pub(super) fn link(problem: &Problem, work: &Work) -> Result<Vec<Link>> {
    let members = (0..problem.len() as u32)
        .map(|id| Member { id, sum: 0.0, rank: 0.0, farthest: Near::NOTHING })
        .collect();
    let mut pending = vec![Cluster { members, summed_at: f64::INFINITY }];
    let mut links = Vec::with_capacity(problem.len() - 1);
    let share = work.remaining();
    while let Some(mut cluster) = pending.pop() {
        let count = cluster.members.len();
        let targets = problem.targets(cluster.members.iter().map(|member| member.id).collect());
        let weights: Vec<f64> =
            targets.ids.iter().map(|&id| problem.weights[id as usize]).collect();
        let value = cluster.diameter(&targets, &weights, problem.effort(), work)?;
        let parts = cluster.split(&targets, &weights, value, problem.effort(), work)?;
        links.push(Link { a: parts[0][0].id, b: parts[1][0].id, value });
        let parted = 2.0 * (parts[0].len() * parts[1].len()) as f64;
        work.advance(parted / (problem.len() * problem.len()) as f64 * share);
        for members in parts.into_iter().filter(|members| members.len() > 1) {
            let summed_at =
                if 4 * members.len() > 3 * count { cluster.summed_at } else { f64::INFINITY };
            pending.push(Cluster { members, summed_at });
        }
    }
    links.reverse();
    Ok(links)
}

/// The farthest target, given the negated distances to all of them.
fn farthest(targets: &Targets, negated: &[f64]) -> Near {
    let far = Near::least(negated);
    Near { value: -far.value, id: targets.ids[far.id as usize] }
}

impl Member {
    fn measure(&mut self, targets: &Targets, weights: &[f64], values: &mut [f64]) -> Result<()> {
        targets.fill(&[self.id], 0..weights.len(), &mut [values])?;
        self.sum = dot(values, weights);
        values.iter_mut().for_each(|value| *value = -*value);
        (self.rank, self.farthest) = (self.sum, farthest(targets, values));
        Ok(())
    }
}

impl Cluster {
    /// The diameter, measuring again only those points whose farthest has left.
    fn inherited_diameter(&mut self, targets: &Targets, effort: usize, work: &Work) -> Result<f64> {
        let ranks: Vec<f64> = self.members.iter().map(|member| member.rank).collect();
        let mut values = vec![0.0; ranks.len()];
        let mut heap: BinaryHeap<_> =
            self.members.iter().map(|member| sort_key(member.farthest.value)).zip(0..).collect();
        while let Some((_, at)) = heap.pop() {
            let member: &mut Member = &mut self.members[at];
            if targets.ids.binary_search(&member.farthest.id).is_ok() {
                return Ok(member.farthest.value);
            }
            targets.fill(&[member.id], 0..ranks.len(), &mut [&mut values])?;
            for (value, &rank) in values.iter_mut().zip(&ranks) {
                *value = if rank <= member.rank { -*value } else { f64::INFINITY };
            }
            member.farthest = farthest(targets, &values);
            heap.push((sort_key(member.farthest.value), at));
            work.spend(ranks.len() * effort)?;
        }
        Ok(0.0)
    }

    fn diameter(
        &mut self,
        targets: &Targets,
        weights: &[f64],
        effort: usize,
        work: &Work,
    ) -> Result<f64> {
        let mut diameter = if self.summed_at.is_finite() {
            self.inherited_diameter(targets, effort, work)?
        } else {
            0.0
        };
        // Sums that lost much larger terms have lost their digits too.
        if 64.0 * diameter < self.summed_at {
            work.try_each(
                self.members.chunks_mut(16),
                16 * weights.len() * effort,
                0.0,
                |members| {
                    let mut values = vec![0.0; weights.len()];
                    members
                        .iter_mut()
                        .try_for_each(|member| member.measure(targets, weights, &mut values))
                },
            )?;
            diameter = self.members.iter().map(|member| member.farthest.value).fold(0.0, f64::max);
            self.summed_at = diameter;
        }
        Ok(diameter)
    }

    /// The rest and the splinter group.
    fn split(
        &self,
        targets: &Targets,
        weights: &[f64],
        diameter: f64,
        effort: usize,
        work: &Work,
    ) -> Result<[Vec<Member>; 2]> {
        let count = weights.len();
        let totals: Vec<f64> = self.members.iter().map(|member| member.sum).collect();
        let (mut to_splinter, mut moved) = (vec![0.0; count], vec![false; count]);
        let (mut rest, mut splinter) = (weights.iter().sum::<f64>(), 0.0_f64);
        let mut values = vec![0.0; count];
        for step in 1..count {
            let per_splinter = if step == 1 { 0.0 } else { splinter.recip() };
            for i in 0..count {
                // A point stands for its repeats, and only one of them is left out of its own mean.
                let others = (rest - weights[i].min(1.0)).max(f64::MIN_POSITIVE);
                let loss = to_splinter[i] * per_splinter - (totals[i] - to_splinter[i]) / others;
                values[i] = if moved[i] { f64::INFINITY } else { loss };
            }
            let least = Near::least(&values).value;
            if step > 1 && least >= -TIED * diameter {
                break;
            }
            let at = values.iter().position(|&loss| loss <= least + TIED * diameter).unwrap_or(0);
            targets.fill(&[targets.ids[at]], 0..count, &mut [&mut values])?;
            to_splinter
                .iter_mut()
                .zip(&values)
                .for_each(|(sum, value)| *sum += value * weights[at]);
            (moved[at], rest, splinter) = (true, rest - weights[at], splinter + weights[at]);
            work.spend(count * (effort + 1))?;
        }
        let mut parts = [Vec::new(), Vec::new()];
        for ((member, moved), to_splinter) in self.members.iter().zip(moved).zip(to_splinter) {
            let sum = if moved { to_splinter } else { member.sum - to_splinter };
            parts[usize::from(moved)].push(Member { sum, ..*member });
        }
        Ok(parts)
    }
}

//! Distances between clusters that take their members: the farthest pair, and the mean over pairs.
//!
//! The merges made so far are a tree over each cluster. With a box on every node, the farthest pair
//! is a branch-and-bound descent of both trees, which in few columns opens only their far ends.
//!
//! Invariant: a node's box holds every point below it.

use super::Problem;
use crate::{Linkage, Points, search::squared_gap};

/// A cluster's points, each with its share of the cluster.
#[derive(Default)]
pub(super) struct Group {
    pub(super) id: u32,
    pub(super) weight: f64,
    pub(super) points: Vec<u32>,
    pub(super) shares: Vec<f64>,
}

/// Nodes below the number of points are points; each merge adds one.
pub(super) struct Members<'a> {
    points: &'a Points<'static>,
    complete: bool,
    /// Each cluster's top node.
    tops: Vec<u32>,
    children: Vec<[u32; 2]>,
    /// For each merge, its children's shares or, under complete linkage, its low and high corners.
    facts: Vec<f64>,
}

/// Buffers that one search after another reuses.
#[derive(Default)]
pub(super) struct Scratch {
    pairs: Vec<(f64, u32, u32)>,
    nodes: Vec<(u32, f64)>,
    groups: [Group; 2],
}

impl<'a> Members<'a> {
    pub(super) fn new(problem: &'a Problem) -> Self {
        let (points, complete) = (problem.points(), problem.linkage == Linkage::Complete);
        let facts =
            Vec::with_capacity(2 * if complete { points.values().len() } else { points.rows() });
        Self {
            points,
            complete,
            tops: (0..points.rows() as u32).collect(),
            children: Vec::with_capacity(points.rows()),
            facts,
        }
    }

    pub(super) fn merge(&mut self, kept: u32, gone: u32, shares: [f64; 2]) {
        let children = [self.tops[kept as usize], self.tops[gone as usize]];
        self.tops[kept as usize] = (self.points.rows() + self.children.len()) as u32;
        self.children.push(children);
        if !self.complete {
            return self.facts.extend(shares);
        }
        for side in 0..2 {
            for column in 0..self.points.columns() {
                let [a, b] = children.map(|child| self.corners(child)[side][column]);
                self.facts.push(if side == 0 { a.min(b) } else { a.max(b) });
            }
        }
    }

    pub(super) fn group(&self, id: u32, weight: f64) -> Group {
        let mut group = Group { id, weight, ..Group::default() };
        self.list(id, &mut group, &mut Vec::new());
        group
    }

    /// The squared height at which two clusters would merge, or anything above `limit` if it is.
    pub(super) fn value(&self, a: u32, b: u32, limit: f64, scratch: &mut Scratch) -> f64 {
        if self.complete {
            return self.farthest(
                self.tops[a as usize],
                self.tops[b as usize],
                limit,
                &mut scratch.pairs,
            );
        }
        let [first, second] = &mut scratch.groups;
        self.list(a.min(b), first, &mut scratch.nodes);
        self.list(a.max(b), second, &mut scratch.nodes);
        let row = |point: u32| self.points.row(point as usize);
        let mean = |group: &Group, value: &dyn Fn(u32) -> f64| -> f64 {
            group.points.iter().zip(&group.shares).map(|(&point, share)| share * value(point)).sum()
        };
        mean(first, &|i| mean(second, &|j| squared_gap(row(i), row(j)).sqrt())).powi(2)
    }

    #[inline]
    fn merge_of(&self, node: u32) -> Option<usize> {
        (node as usize).checked_sub(self.points.rows())
    }

    fn list(&self, id: u32, group: &mut Group, pending: &mut Vec<(u32, f64)>) {
        group.points.clear();
        group.shares.clear();
        pending.push((self.tops[id as usize], 1.0));
        while let Some((node, share)) = pending.pop() {
            if let Some(merge) = self.merge_of(node) {
                let part = |side: usize| {
                    if self.complete { share } else { share * self.facts[2 * merge + side] }
                };
                pending.extend([0, 1].map(|side| (self.children[merge][side], part(side))));
            } else {
                group.points.push(node);
                group.shares.push(share);
            }
        }
    }

    #[inline]
    fn corners(&self, node: u32) -> [&[f64]; 2] {
        let columns = self.points.columns();
        match self.merge_of(node) {
            Some(merge) => {
                self.facts[2 * merge * columns..][..2 * columns].split_at(columns).into()
            }
            None => [self.points.row(node as usize); 2],
        }
    }

    /// The greatest squared distance between two nodes' boxes. For two points it is theirs.
    #[inline]
    fn reach(&self, a: u32, b: u32) -> (f64, u32, u32) {
        let ([a_low, a_high], [b_low, b_high]) = (self.corners(a), self.corners(b));
        let sides = a_low.iter().zip(a_high).zip(b_low.iter().zip(b_high));
        let widths =
            sides.map(|((a_low, a_high), (b_low, b_high))| (a_high - b_low, b_high - a_low));
        // The later node is the one to split, which is usually the larger.
        (widths.map(|(x, y)| if x > y { x * x } else { y * y }).sum(), a.max(b), a.min(b))
    }

    fn farthest(&self, a: u32, b: u32, limit: f64, pending: &mut Vec<(f64, u32, u32)>) -> f64 {
        let mut farthest = 0.0;
        pending.clear();
        pending.push(self.reach(a, b));
        while let Some(mut pair) = pending.pop() {
            while pair.0 > farthest {
                let Some(merge) = self.merge_of(pair.1) else {
                    farthest = pair.0;
                    break;
                };
                let [left, right] = self.children[merge].map(|child| self.reach(child, pair.2));
                let (near, far) = if left.0 > right.0 { (right, left) } else { (left, right) };
                pending.push(near);
                pair = far;
            }
            if farthest > limit {
                break;
            }
        }
        farthest
    }
}

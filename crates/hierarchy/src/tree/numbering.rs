//! Turns the merges that an algorithm found into a numbered tree.

use std::hint::select_unpredictable;

use super::{Merge, Tree};
use crate::work::vec_of;

/// The links whose points are looked up together.
const BATCH: usize = 64;

/// A merge as an algorithm finds it: of the clusters that hold the points `a` and `b`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub(crate) a: u32,
    pub(crate) b: u32,
    pub(crate) value: f64,
}

/// Disjoint sets of points, each named by its lowest member.
pub(crate) struct Sets(Vec<u32>);

impl Sets {
    pub(crate) fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub(crate) fn find(&mut self, mut point: u32) -> u32 {
        loop {
            let parent = self.0[point as usize];
            if parent == point {
                return point;
            }
            let above = self.0[parent as usize];
            self.0[point as usize] = above;
            point = above;
        }
    }

    /// Each point's set, numbered from 0, and the number of sets.
    pub(crate) fn into_numbers(mut self) -> (Vec<u32>, usize) {
        let mut count = 0;
        for point in 0..self.0.len() {
            // A parent comes before its child, so it already holds its number.
            let parent = self.0[point] as usize;
            self.0[point] = select_unpredictable(parent == point, count, self.0[parent]);
            count += u32::from(parent == point);
        }
        (self.0, count as usize)
    }

    /// Joins the sets of two points and returns their former names, the surviving one first.
    pub(crate) fn join(&mut self, a: u32, b: u32) -> (u32, u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
        (a.min(b), a.max(b))
    }
}

/// A point as a member of a cluster. Only a root's node and size hold.
#[derive(Clone, Copy)]
struct Member {
    parent: u32,
    node: u32,
    size: u32,
}

fn root(members: &mut [Member], point: u32) -> usize {
    // The first steps are taken blindly, since most paths end there and a branch would be a guess.
    let mut root = (0..3).fold(point, |point, _| members[point as usize].parent);
    while members[root as usize].parent != root {
        root = members[root as usize].parent;
    }
    members[point as usize].parent = root;
    root as usize
}

/// Numbers links, given in their final order and with heights as values. Point i is row `rows[i]`.
pub(crate) fn number(rows: &[u32], mut links: impl Iterator<Item = Link>) -> Tree {
    let mut members =
        vec_of(rows.len(), |point| Member { parent: point as u32, node: rows[point], size: 1 });
    let mut merges = vec_of(rows.len() - 1, |_| Merge { left: 0, right: 0, height: 0.0, size: 0 });
    let mut node = rows.len() as u32;
    for merges in merges.chunks_mut(BATCH) {
        // A loop of nothing but loads keeps many cache misses in flight.
        let mut ends = [[0; 2]; BATCH];
        for ((ends, merge), link) in ends.iter_mut().zip(&mut *merges).zip(&mut links) {
            (*ends, merge.height) = ([link.a, link.b], link.value);
        }
        for _ in 0..2 {
            let points = ends[..merges.len()].as_flattened_mut().iter_mut();
            points.for_each(|point| *point = members[*point as usize].parent);
        }
        for (merge, ends) in merges.iter_mut().zip(ends) {
            let [a, b] = ends.map(|point| root(&mut members, point));
            let (first, second) = (members[a], members[b]);
            let (kept, gone) = select_unpredictable(first.size < second.size, (b, a), (a, b));
            members[kept] = Member { parent: kept as u32, node, size: first.size + second.size };
            members[gone].parent = kept as u32;
            merge.left = first.node.min(second.node) as usize;
            merge.right = first.node.max(second.node) as usize;
            (merge.size, node) = (members[kept].size as usize, node + 1);
        }
    }
    Tree { merges }
}

//! Turns the merges that an algorithm found into a numbered tree.

use super::{Merge, Tree};
use crate::work::vec_of;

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
            self.0[point] = std::hint::select_unpredictable(parent == point, count, self.0[parent]);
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

/// Numbers links, given in their final order and with heights as values. Point i is row `rows[i]`.
pub(crate) fn number(rows: &[u32], links: impl Iterator<Item = Link>) -> Tree {
    let mut sets = Sets::new(rows.len());
    let mut tops = vec_of(rows.len(), |point| (rows[point], 1_u32));
    let mut merges = vec_of(rows.len() - 1, |_| Merge { left: 0, right: 0, height: 0.0, size: 0 });
    links.enumerate().for_each(|(at, link)| {
        let (a, b) = sets.join(link.a, link.b);
        let ((first, some), (second, more)) = (tops[a as usize], tops[b as usize]);
        tops[a as usize] = ((rows.len() + at) as u32, some + more);
        let (left, right) = (first.min(second) as usize, first.max(second) as usize);
        merges[at] = Merge { left, right, height: link.value, size: (some + more) as usize };
    });
    Tree { merges }
}

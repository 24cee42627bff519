//! Flat clusters from a tree.

use super::Tree;
use crate::{Error, Result};

impl Tree {
    /// Each row's cluster after undoing the last `clusters - 1` merges. There are exactly that many
    /// clusters, numbered from 0 in order of first appearance.
    pub fn cut(&self, clusters: usize) -> Result<Vec<usize>> {
        if !(1..=self.rows()).contains(&clusters) {
            return Err(Error::ClusterCount { clusters, rows: self.rows() });
        }
        Ok(self.label(|merge| merge < self.rows() - clusters))
    }

    /// Each row's cluster, keeping the merges that have nothing above `height` in or below them.
    pub fn cut_at(&self, height: f64) -> Vec<usize> {
        let kept = self.kept_at(height);
        self.label(|merge| kept[merge])
    }

    /// Whether the cut into `clusters` keeps one merge and undoes another of the same height, up to
    /// rounding.
    pub fn splits_tie(&self, clusters: usize) -> bool {
        (2..self.rows()).contains(&clusters) && {
            let undone = self.rows() - clusters;
            let (below, above) = (self.merges[undone - 1].height, self.merges[undone].height);
            (above - below).abs() <= 1e-12 * above
        }
    }

    fn kept_at(&self, height: f64) -> Vec<bool> {
        let mut kept = Vec::with_capacity(self.merges.len());
        for merge in &self.merges {
            let whole = |node: usize| node.checked_sub(self.rows()).is_none_or(|child| kept[child]);
            kept.push(merge.height <= height && whole(merge.left) && whole(merge.right));
        }
        kept
    }

    fn label(&self, kept: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut tops: Vec<usize> = (0..=self.root()).collect();
        for (i, merge) in self.merges.iter().enumerate().rev().filter(|&(i, _)| kept(i)) {
            let top = tops[self.rows() + i];
            (tops[merge.left], tops[merge.right]) = (top, top);
        }
        let mut numbers = vec![usize::MAX; tops.len()];
        let mut seen = 0;
        let number = |&top: &usize| {
            if numbers[top] == usize::MAX {
                numbers[top] = seen;
                seen += 1;
            }
            numbers[top]
        };
        tops[..self.rows()].iter().map(number).collect()
    }
}

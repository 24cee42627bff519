//! The one tree type that every algorithm ends in, and what is read off it.

mod cut;
mod newick;
pub(crate) mod numbering;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// One merge. With n rows, nodes below n are rows and merge i makes node n + i, as in scipy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Merge {
    /// The node drawn first.
    pub left: usize,
    /// The node drawn second.
    pub right: usize,
    /// The distance between the two when they merged.
    pub height: f64,
    /// The number of rows below, whatever their weights.
    pub size: usize,
}

/// A binary tree over two or more rows. It is saved as scipy's linkage matrix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<[f64; 4]>", into = "Vec<[f64; 4]>")]
pub struct Tree {
    merges: Vec<Merge>,
}

impl Tree {
    /// Reads a linkage matrix, refusing what scipy's `is_valid_linkage` refuses and heights that
    /// are not finite. Sizes are counted afresh.
    pub fn from_linkage(matrix: &[[f64; 4]]) -> Result<Self> {
        let rows = matrix.len() + 1;
        if matrix.is_empty() {
            return Err(Error::TooFewRows { rows });
        }
        let mut merges: Vec<Merge> = Vec::with_capacity(matrix.len());
        let mut used = vec![false; rows + matrix.len()];
        for (row, &[left, right, height, count]) in matrix.iter().enumerate() {
            let bad = |reason| Err(Error::BadLinkage { row, reason });
            let mut size = 0;
            for node in [left, right] {
                if node < 0.0 || node.fract() != 0.0 {
                    return bad("a cluster's number must be a whole number from 0");
                } else if node >= (rows + row) as f64 {
                    return bad("it uses a cluster before that is formed");
                } else if std::mem::replace(&mut used[node as usize], true) {
                    return bad("it uses a cluster that is already merged");
                }
                size += (node as usize).checked_sub(rows).map_or(1, |merge| merges[merge].size);
            }
            if !(0.0..f64::INFINITY).contains(&height) {
                return bad("its height must be finite and not negative");
            } else if !(0.0..=rows as f64).contains(&count) {
                return bad("its count must lie between 0 and the number of rows");
            }
            merges.push(Merge { left: left as usize, right: right as usize, height, size });
        }
        Ok(Self { merges })
    }

    /// scipy's linkage matrix: left, right, height and size of each merge.
    pub fn to_linkage(&self) -> Vec<[f64; 4]> {
        self.merges
            .iter()
            .map(|m| [m.left as f64, m.right as f64, m.height, m.size as f64])
            .collect()
    }

    /// The merges, children before parents.
    pub fn merges(&self) -> &[Merge] {
        &self.merges
    }

    /// The number of rows, which are the leaves.
    pub fn rows(&self) -> usize {
        self.merges.len() + 1
    }

    /// The node that holds every row.
    pub fn root(&self) -> usize {
        2 * self.merges.len()
    }

    /// The merge that made a node, or `None` for a row.
    pub fn merge(&self, node: usize) -> Option<&Merge> {
        self.merges.get(node.checked_sub(self.rows())?)
    }

    /// The number of rows below a node.
    pub fn size(&self, node: usize) -> usize {
        self.merge(node).map_or(1, |merge| merge.size)
    }

    /// A node's height: 0 for a row.
    pub fn height(&self, node: usize) -> f64 {
        self.merge(node).map_or(0.0, |merge| merge.height)
    }

    /// For each node, the stretch of [`Self::leaves`] that lies below it.
    pub fn spans(&self) -> Vec<Range<usize>> {
        let mut spans = vec![0..self.rows(); self.root() + 1];
        for (i, merge) in self.merges.iter().enumerate().rev() {
            let Range { start, end } = spans[self.rows() + i];
            let middle = start + self.size(merge.left);
            (spans[merge.left], spans[merge.right]) = (start..middle, middle..end);
        }
        spans
    }

    /// The rows from left to right, as a dendrogram draws them.
    pub fn leaves(&self) -> Vec<usize> {
        let mut leaves = vec![0; self.rows()];
        self.spans()[..self.rows()]
            .iter()
            .enumerate()
            .for_each(|(row, span)| leaves[span.start] = row);
        leaves
    }

    /// The same tree with children swapped so that [`Self::leaves`] gives `order`.
    pub fn with_leaf_order(&self, order: &[usize]) -> Result<Self> {
        let mut places = vec![0; self.rows()];
        for (place, &row) in order.iter().enumerate() {
            *places.get_mut(row).ok_or(Error::BadLeafOrder)? = place;
        }
        let mut tree = self.clone();
        for merge in &mut tree.merges {
            if places[merge.right] < places[merge.left] {
                std::mem::swap(&mut merge.left, &mut merge.right);
            }
            places.push(places[merge.left]);
        }
        if tree.leaves() == order { Ok(tree) } else { Err(Error::BadLeafOrder) }
    }

    /// The height at which each pair of rows first shares a cluster, in condensed order.
    pub fn cophenetic(&self) -> Result<Vec<f64>> {
        let (rows, spans) = (self.rows(), self.spans());
        let (mut distances, pairs) = (Vec::new(), rows * (rows - 1) / 2);
        distances
            .try_reserve_exact(pairs)
            .map_err(|_| Error::Allocation { needed: 8 * pairs as u64 })?;
        let mut parents = vec![0; self.root()];
        for (node, merge) in (rows..).zip(&self.merges) {
            (parents[merge.left], parents[merge.right]) = (node, node);
        }
        let mut by_place = vec![0.0; rows];
        for row in 0..rows {
            let mut node = row;
            while let Some(&parent) = parents.get(node) {
                let merge = &self.merges[parent - rows];
                by_place[spans[merge.left + merge.right - node].clone()].fill(merge.height);
                node = parent;
            }
            distances.extend(spans[row + 1..rows].iter().map(|span| by_place[span.start]));
        }
        Ok(distances)
    }

    /// The mean over rows of 1 - (height of the row's first merge) / (height of the root). This is
    /// the divisive coefficient of a divisive tree, and the agglomerative one of any other.
    pub fn divisive_coefficient(&self) -> f64 {
        let top = self.height(self.root());
        let leaves = |merge: &Merge| {
            [merge.left, merge.right].iter().filter(|&&node| node < self.rows()).count()
        };
        let sum: f64 =
            self.merges.iter().map(|merge| leaves(merge) as f64 * (1.0 - merge.height / top)).sum();
        if top > 0.0 { sum / self.rows() as f64 } else { 0.0 }
    }
}

impl TryFrom<Vec<[f64; 4]>> for Tree {
    type Error = Error;

    fn try_from(matrix: Vec<[f64; 4]>) -> Result<Self> {
        Self::from_linkage(&matrix)
    }
}

impl From<Tree> for Vec<[f64; 4]> {
    fn from(tree: Tree) -> Self {
        tree.to_linkage()
    }
}

//! A few clusters held as a square matrix, where a search or an update is a handful of vectors.
//!
//! O(n²) time and memory. Invariant: the entries between live clusters are current both ways.

use fearless_simd::{Level, dispatch};

use super::{Clusters, Problem};
use crate::{Linkage, Result, search::Near, tree::numbering::Link, work::Work};

pub(super) struct Square {
    values: Vec<f64>,
    /// Rows are padded to whole vectors.
    width: usize,
    sizes: Vec<f64>,
    /// Infinite for the padding and for clusters that are gone, otherwise 0.
    penalties: Vec<f64>,
    live: Vec<u32>,
    linkage: Linkage,
    simd: Level,
}

impl Square {
    pub(super) fn new(problem: &Problem) -> Result<Self> {
        let (count, linkage) = (problem.len(), problem.linkage);
        let width = count.next_multiple_of(8);
        let targets = problem.targets((0..count as u32).collect());
        let mut values = vec![0.0; count * width];
        targets.fill(&targets.ids, 0..count, &mut values.chunks_mut(width).collect::<Vec<_>>())?;
        let (mut sizes, mut penalties) = (vec![1.0; width], vec![0.0; width]);
        sizes[..count].copy_from_slice(&problem.weights);
        penalties[count..].fill(f64::INFINITY);
        let weighted = linkage == Linkage::Ward && sizes.iter().any(|&size| size != 1.0);
        for (i, row) in values.chunks_mut(width).enumerate() {
            if weighted {
                row.iter_mut()
                    .zip(&sizes)
                    .for_each(|(value, &size)| *value = linkage.start(*value, sizes[i], size));
            }
            row[i] = f64::INFINITY;
        }
        Ok(Self { values, width, sizes, penalties, live: targets.ids, linkage, simd: Level::new() })
    }
}

impl Clusters for Square {
    fn search(&mut self, ids: &[u32], nearest: &mut [Near], _: &Work, _: f64) -> Result<()> {
        dispatch!(self.simd, simd => {
            for &id in ids {
                let row = &self.values[id as usize * self.width..][..self.width];
                nearest[id as usize] = Near::least_sum(simd, row, Some(&self.penalties));
            }
        });
        Ok(())
    }

    fn merge(&mut self, pairs: &mut [Link], _: &Work) -> Result<()> {
        let width = self.width;
        dispatch!(self.simd, _ => {
            for pair in pairs {
                let (a, b) = (pair.a as usize, pair.b as usize);
                let (above, below) = self.values.split_at_mut(b * width);
                let kept = &mut above[a * width..][..width];
                self.linkage.update_row(kept, &below[..width], pair.value, [self.sizes[a], self.sizes[b]], &self.sizes);
                kept[a] = f64::INFINITY;
                self.sizes[a] += self.sizes[b];
                self.penalties[b] = f64::INFINITY;
                for &other in &self.live {
                    self.values[other as usize * width + a] = self.values[a * width + other as usize];
                }
            }
        });
        self.live.retain(|&id| self.penalties[id as usize] == 0.0);
        Ok(())
    }
}

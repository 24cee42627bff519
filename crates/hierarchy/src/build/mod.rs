//! From a space to its tree.

use std::ops::ControlFlow;

use crate::{
    Error, Linkage, Metric, Progress, Result, Space, Tree,
    points::compare_rows,
    space::Source,
    tree::numbering::{Link, number},
    work::Work,
};

/// A way to build a tree. [`build`] picks one from the data; tests force each in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    /// The closest pair of a square matrix, over and over.
    Direct,
}

/// The settings of [`build`] that most calls leave alone.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// A weight above 0 for each row. Whole numbers count as repeats; other weights are rescaled to
    /// a mean of 1.
    pub weights: Option<&'a [f64]>,
    /// The bytes that the job may allocate. Only asked if it needs more than 256 kB.
    pub memory: &'a (dyn Fn() -> u64 + Sync),
    /// An algorithm to use in place of the planned one.
    pub algorithm: Option<Algorithm>,
    /// Told how far the job is, and able to cancel it.
    pub progress: Progress<'a>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            weights: None,
            memory: &|| u64::MAX,
            algorithm: None,
            progress: &|_| ControlFlow::Continue(()),
        }
    }
}

/// Builds the exact tree of a space's rows.
pub fn build(space: &Space, linkage: Linkage, options: &Options) -> Result<Tree> {
    let n = space.len();
    if n < 2 {
        return Err(Error::TooFewRows { rows: n });
    }
    if let Some(measure) = space.measure()
        && linkage.needs_euclidean()
        && measure.metric() != Metric::Euclidean
    {
        return Err(Error::NeedsEuclidean { linkage, metric: measure.metric() });
    }
    let weights = counts(options.weights, n)?;
    let needed = 8 * (n * n) as u64;
    if needed > 256_000
        && let available = (options.memory)()
        && needed > available
    {
        return Err(Error::Memory {
            needed,
            available,
            rows_that_fit: (available / 8).isqrt() as usize,
        });
    }
    let mut order: Vec<usize> = (0..n).collect();
    if let Source::Rows(rows) = &space.source {
        order.sort_by(|&a, &b| compare_rows(rows.points.row(a), rows.points.row(b)));
    }
    let (sorted, work) = (space.select(&order), Work::new(options.progress));
    let mut sizes: Vec<f64> = order.iter().map(|&row| weights[row]).collect();
    let mut matrix = vec![vec![0.0; n]; n];
    for (i, row) in matrix.iter_mut().enumerate() {
        sorted.distances(i, 0..n, row);
        if let Some(j) = row.iter().position(|x| !x.is_finite()) {
            return Err(space.undefined(order[i], order[j]));
        }
        if linkage.needs_euclidean() {
            row.iter_mut()
                .zip(&sizes)
                .for_each(|(x, &size)| *x = linkage.start(*x * *x, sizes[i], size));
        }
    }
    let mut links = Vec::new();
    if linkage == Linkage::Divisive {
        let mut pending = vec![(0..n).collect::<Vec<_>>()];
        while let Some(mut rest) = pending.pop() {
            let value = rest
                .iter()
                .flat_map(|&i| rest.iter().map(move |&j| (i, j)))
                .fold(0.0, |m, (i, j)| matrix[i][j].max(m));
            let mean = |i: usize, group: &[usize]| {
                let others = || group.iter().filter(|&&j| j != i);
                others().map(|&j| matrix[i][j]).sum::<f64>() / others().count().max(1) as f64
            };
            let mut splinter = Vec::new();
            while rest.len() > 1 {
                let gains = rest.iter().map(|&i| mean(i, &rest) - mean(i, &splinter)).enumerate();
                match gains.rev().max_by(|a, b| a.1.total_cmp(&b.1)) {
                    Some((at, gain)) if gain > 0.0 || splinter.is_empty() => {
                        splinter.push(rest.remove(at))
                    }
                    _ => break,
                }
                work.spend(rest.len() * rest.len())?;
            }
            links.push(Link { a: rest[0] as u32, b: splinter[0] as u32, value });
            pending.extend([rest, splinter].into_iter().filter(|group| group.len() > 1));
        }
        links.reverse();
        links.sort_by(|a, b| a.value.total_cmp(&b.value));
    } else {
        let mut live: Vec<usize> = (0..n).collect();
        let nearest = |row: &[f64], i: usize, live: &[usize]| {
            live.iter()
                .filter(|&&j| j != i)
                .map(|&j| (row[j], j))
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .unwrap_or((0.0, i))
        };
        let mut best: Vec<(f64, usize)> = (0..n).map(|i| nearest(&matrix[i], i, &live)).collect();
        while live.len() > 1 {
            let i =
                live.iter().copied().min_by(|&i, &j| best[i].0.total_cmp(&best[j].0)).unwrap_or(0);
            let (a, b, value) = (i.min(best[i].1), i.max(best[i].1), best[i].0);
            links.push(Link { a: a as u32, b: b as u32, value: linkage.height(value) });
            live.retain(|&c| c != b);
            for &c in live.iter().filter(|&&c| c != a) {
                matrix[a][c] = linkage
                    .update([matrix[a][c], matrix[b][c], value], [sizes[a], sizes[b], sizes[c]]);
                matrix[c][a] = matrix[a][c];
            }
            sizes[a] += sizes[b];
            for &c in &live {
                if c == a || best[c].1 == a || best[c].1 == b || matrix[a][c] < best[c].0 {
                    best[c] = nearest(&matrix[c], c, &live);
                }
            }
            work.advance(1.0 / n as f64);
            work.spend(10 * live.len())?;
        }
    }
    Ok(number(&order.iter().map(|&row| row as u32).collect::<Vec<_>>(), links.into_iter()))
}

/// How many rows each row counts as.
pub(crate) fn counts(weights: Option<&[f64]>, rows: usize) -> Result<Vec<f64>> {
    let Some(weights) = weights else { return Ok(vec![1.0; rows]) };
    Error::check_length("weights", rows, weights.len())?;
    if let Some(row) = weights.iter().position(|&weight| !(weight > 0.0 && weight <= 1e30)) {
        return Err(Error::BadWeight { row, value: weights[row] });
    }
    if weights.iter().all(|weight| weight.fract() == 0.0) {
        return Ok(weights.to_vec());
    }
    // Summed in sorted order, so that the order of the rows leaves no trace.
    let mut sorted = weights.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let mean = sorted.iter().sum::<f64>() / rows as f64;
    Ok(weights.iter().map(|weight| (weight / mean).max(1e-100)).collect())
}

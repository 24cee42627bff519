//! Filling the matrix, between points or between groups of them. Each pair is measured once.

use std::sync::Mutex;

use fearless_simd::{Level, dispatch};

use super::Matrix;
use crate::{
    Linkage, Result,
    build::{Problem, members::Group},
    space::Given,
    work::Work,
};

impl Matrix {
    /// The matrix between single points.
    pub(in crate::build) fn new(problem: &Problem, work: &Work) -> Result<Self> {
        let (weights, linkage) = (&problem.weights, problem.linkage);
        let mut matrix = Self::empty(weights.clone(), linkage)?;
        let mut rows = matrix.rows();
        problem.fill_triangle(&mut rows, work)?;
        if problem.starts_weighted() {
            work.each(rows.into_iter().enumerate(), weights.len() / 2, 0.0, |(i, row)| {
                row.iter_mut()
                    .zip(&weights[i + 1..])
                    .for_each(|(x, &other)| *x = linkage.start(*x, weights[i], other));
            })?;
        }
        Ok(matrix)
    }

    /// The matrix between groups of points, under complete, average or weighted linkage. It puts the
    /// groups in its own order.
    pub(in crate::build) fn of_groups(
        problem: &Problem,
        groups: &mut [Group],
        work: &Work,
    ) -> Result<Self> {
        if problem.given().is_none() {
            groups.sort_by_key(|group| std::cmp::Reverse(group.points.len()));
        }
        let mut matrix =
            Self::empty(groups.iter().map(|group| group.weight).collect(), problem.linkage)?;
        match problem.given() {
            Some(given) => matrix.sum_given(given, groups, work)?,
            None => matrix.sum_points(problem, groups, work)?,
        }
        Ok(matrix)
    }

    /// The groups come largest first, so the k-th points of all that have so many are a layer, whose
    /// places are those of a row's entries.
    fn sum_points(&mut self, problem: &Problem, groups: &[Group], work: &Work) -> Result<()> {
        const STRETCH: usize = 128;
        const TILE: usize = 16;
        let (linkage, count) = (self.linkage, groups.len());
        let layer = |k: usize| {
            let groups = groups.iter().take_while(move |group| group.points.len() > k);
            let (points, shares): (_, Vec<f64>) =
                groups.map(|group| (group.points[k], group.shares[k])).unzip();
            (problem.targets(points), shares)
        };
        let layers = Vec::from_iter((0..groups[0].points.len()).map(layer));
        let (mut rows, effort) = (self.rows(), problem.len() * problem.effort());
        let bands = rows.chunks_mut(TILE).zip(groups.chunks(TILE)).enumerate();
        work.try_each(bands, TILE * effort, 0.7 * work.remaining(), |(band, (rows, groups))| {
            let points = Vec::from_iter(groups.iter().flat_map(|group| group.points.iter().copied()));
            let places = groups.iter().enumerate();
            let places = places.flat_map(|(at, group)| group.shares.iter().map(move |&share| (at, share)));
            let (places, mut buffer) = (Vec::from_iter(places), vec![0.0; TILE * STRETCH]);
            let mut outs: Vec<&mut [f64]> = buffer.chunks_mut(STRETCH).collect();
            for start in (band * TILE..count).step_by(STRETCH) {
                let mut totals = [[0.0; STRETCH]; TILE];
                for (targets, shares) in layers.iter().take_while(|layer| layer.1.len() > start) {
                    let range = start..shares.len().min(start + STRETCH);
                    for (points, places) in points.chunks(TILE).zip(places.chunks(TILE)) {
                        targets.fill(points, range.clone(), &mut outs)?;
                        dispatch!(Level::new(), _ => for (&(at, own), values) in places.iter().zip(&outs) {
                            let (totals, shares) = (&mut totals[at], &shares[range.clone()]);
                            // Each arm names its rule, so that its loop vectorises.
                            match linkage {
                                Linkage::Complete => gather(Linkage::Complete, totals, values, own, shares),
                                _ => gather(Linkage::Average, totals, values, own, shares),
                            }
                        });
                    }
                    work.spend(points.len() * range.len() * problem.effort())?;
                }
                for ((row, totals), next) in rows.iter_mut().zip(&totals).zip(band * TILE + 1..) {
                    let (from, to) = (start.max(next), count.min(start + STRETCH));
                    row[from - next..to - next].copy_from_slice(&totals[from - start..to - start]);
                }
            }
            Ok(())
        })
    }

    fn sum_given(&mut self, given: &Given, groups: &[Group], work: &Work) -> Result<()> {
        const BAND: usize = 32;
        let (linkage, count) = (self.linkage, groups.len());
        let mut places = vec![(0, 0.0); given.rows];
        for (at, group) in groups.iter().enumerate() {
            group
                .points
                .iter()
                .zip(&group.shares)
                .for_each(|(&point, &share)| places[point as usize] = (at, share));
        }
        let rows = Mutex::new(self.rows());
        work.each(
            groups.chunks(BAND).enumerate(),
            BAND * given.rows,
            0.7 * work.remaining(),
            |(at, band)| {
                // Only rows of the given triangle are read, so an entry gets one part from each of
                // its two groups. Two terms give the same sum in either order.
                let mut parts = vec![0.0; band.len() * count];
                for (group, parts) in band.iter().zip(parts.chunks_mut(count)) {
                    for (&point, share) in group.points.iter().zip(&group.shares) {
                        for (&value, &(other, part)) in
                            given.after(point as usize).iter().zip(&places[point as usize + 1..])
                        {
                            parts[other] = linkage.gather(parts[other], value, share * part);
                        }
                    }
                }
                let (first, mut rows) = (at * BAND, rows.lock().expect("no task panics"));
                let add =
                    |(entry, &part): (&mut f64, &f64)| *entry = linkage.gather(*entry, part, 1.0);
                for (own, parts) in (first..).zip(parts.chunks(count)) {
                    rows[own].iter_mut().zip(&parts[own + 1..]).for_each(add);
                }
                for other in 0..first + band.len() - 1 {
                    let from = first.max(other + 1);
                    let column = parts[(from - first) * count + other..].iter().step_by(count);
                    rows[other][from - other - 1..].iter_mut().zip(column).for_each(add);
                }
            },
        )
    }
}

/// Takes one point's values into the totals, given its share and those of the others.
#[inline(always)]
fn gather(linkage: Linkage, totals: &mut [f64], values: &[f64], own: f64, shares: &[f64]) {
    for (total, (&value, share)) in totals.iter_mut().zip(values.iter().zip(shares)) {
        *total = linkage.gather(*total, value, own * share);
    }
}

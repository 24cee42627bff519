//! The nearest stored row to each of many new rows.

use super::{Rows, Source, Space};
use crate::{Error, Points, Progress, Result, work::Work};

/// The stored row that is nearest to a new one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// The stored row's index: the lowest, if several are equally near.
    pub row: usize,
    /// Its distance from the new row.
    pub distance: f64,
}

impl Space<'_> {
    /// Finds the nearest row of this space to each of `queries`, exactly.
    ///
    /// A query gets `None` if it cannot be measured: it has an infinite value, a missing one that the
    /// measure cannot skip, or no distance to any stored row.
    pub fn nearest(&self, queries: &Points, progress: Progress) -> Result<Vec<Option<Neighbour>>> {
        let Source::Rows(rows) = &self.source else { return Err(Error::NoMeasure) };
        Error::check_length("columns", rows.points.columns(), queries.columns())?;
        let raw = rows
            .unprepared
            .as_ref()
            .map(|points| Rows::new(points.view(), rows.measure.clone(), true))
            .transpose()?;
        let mut found = vec![None; queries.rows()];
        let tasks = found.chunks_mut(64).zip(queries.values().chunks(64 * queries.columns()));
        Work::new(progress).each(
            tasks,
            16 * rows.points.values().len(),
            1.0,
            |(found, values)| {
                let mut out = vec![0.0; self.len()];
                for (found, query) in found.iter_mut().zip(values.chunks(queries.columns())) {
                    let gaps = rows.kernel.gaps || query.iter().any(|x| x.is_nan());
                    let rows = raw.as_ref().filter(|_| gaps).unwrap_or(rows);
                    let mut query = query.to_vec();
                    if query.iter().any(|x| x.is_infinite())
                        || gaps && !rows.measure.is_pairwise()
                        || !rows.measure.prepare(&mut query, gaps)
                    {
                        continue;
                    }
                    query.iter_mut().for_each(|x| *x /= rows.scale);
                    rows.measure.kernel(gaps).0.fill(
                        &[&query],
                        rows.panels(),
                        0..out.len(),
                        &mut [&mut out],
                    );
                    let best = out
                        .iter()
                        .enumerate()
                        .filter(|(_, d)| d.is_finite())
                        .min_by(|a, b| a.1.total_cmp(b.1));
                    *found = best
                        .map(|(row, distance)| Neighbour { row, distance: distance * rows.unit });
                }
            },
        )?;
        Ok(found)
    }
}

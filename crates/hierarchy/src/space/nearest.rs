//! The nearest stored row to each of many new rows.

use super::{
    Rows, Source, Space,
    kernel::{Formula, Kernel, angle},
    sphere,
};
use crate::{
    Cells, Error, Points, Progress, Result, Vectors,
    search::{Index, Kind, NONE, Near, Query, Sites},
    work::Work,
};

/// The stored row that is nearest to a new one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// The stored row's index: the lowest, if several are equally near.
    pub row: usize,
    /// Its distance from the new row.
    pub distance: f64,
}

impl Space<'_> {
    /// Finds the nearest row of this space to each of `queries`, exactly. The index that makes this
    /// fast is built on first need and kept.
    ///
    /// A query gets `None` if it cannot be measured: it has an infinite value, a missing one that
    /// the measure cannot skip, or no finite distance to any stored row.
    pub fn nearest(&self, queries: &Points, progress: Progress) -> Result<Vec<Option<Neighbour>>> {
        if let Source::Sparse(_) = self.source {
            let cells = Cells::Doubles(queries.values().into());
            return self.nearest_vectors(
                &Vectors::new(cells, queries.rows(), queries.columns())?,
                progress,
            );
        }
        let rows = self.doubles().ok_or(Error::NoMeasure)?;
        let vectors =
            (rows.kernel.formula == Formula::Arc).then(|| sphere::vectors(queries)).transpose()?;
        let (queries, columns) = (vectors.as_ref().unwrap_or(queries), rows.points.columns());
        Error::check_length("columns", columns, queries.columns())?;
        let work = Work::new(progress);
        let index = rows.index(queries.rows(), &work)?;
        let raw = rows.unprepared.as_ref().filter(|_| queries.values().iter().any(|x| x.is_nan()));
        let raw = raw
            .map(|points| Rows::new(points.view(), rows.measure.clone(), true, &work))
            .transpose()?;
        let (batch, effort) = index
            .map_or((16, rows.points.values().len() / 4), |index| (index.batch(), index.effort()));
        let mut found = vec![None; queries.rows()];
        let tasks = found.chunks_mut(batch).zip(queries.values().chunks(batch * columns));
        work.each(tasks, batch * effort, 1.0, |(found, values)| {
            let mut values = values.to_vec();
            let (mut whole, mut holed) = (Vec::new(), Vec::new());
            for (found, query) in found.iter_mut().zip(values.chunks_mut(columns)) {
                let gaps = rows.kernel.gaps || query.iter().any(|x| x.is_nan());
                if rows.prepare(query, gaps) {
                    if gaps { &mut holed } else { &mut whole }.push((found, &*query));
                }
            }
            match index {
                Some(index) => rows.search(index, &mut whole),
                None => rows.sweep(false, &mut whole),
            }
            raw.as_ref().unwrap_or(rows).sweep(true, &mut holed);
        })?;
        Ok(found)
    }

    /// [`Space::nearest`] for queries that are sparse or in single precision.
    pub fn nearest_vectors(
        &self,
        queries: &Vectors,
        progress: Progress,
    ) -> Result<Vec<Option<Neighbour>>> {
        if let Source::Sparse(sparse) = &self.source {
            Error::check_length("columns", sparse.columns, queries.columns())?;
            return sparse.nearest(queries, &Work::new(progress));
        }
        let (all, mut found) = (Vec::from_iter(0..queries.rows()), Vec::new());
        for block in all.chunks((1_usize << 21).div_ceil(queries.columns())) {
            let share =
                |share: f64| (block[0] as f64 + share * block.len() as f64) / all.len() as f64;
            found.extend(
                self.nearest(&queries.select(block).into_points(), &|done| progress(share(done)))?,
            );
        }
        Ok(found)
    }
}

/// A prepared query and the place for its answer.
type Pending<'a> = (&'a mut Option<Neighbour>, &'a [f64]);

impl Rows<'_> {
    fn index(&self, queries: usize, work: &Work) -> Result<Option<&Index>> {
        let euclidean = self.kernel.without_root() == Kernel::SQUARED;
        if euclidean && self.index.get().is_none() && queries.min(self.points.rows()) >= 64 {
            let ids: Vec<u32> = (0..self.points.rows() as u32).collect();
            let index = Index::suited(&Sites::plain(self.points.view()), &ids, work)?;
            self.index.get_or_init(|| index);
        }
        Ok(self.index.get())
    }

    /// Prepares a query as the stored rows were. False if it cannot be measured.
    fn prepare(&self, query: &mut [f64], gaps: bool) -> bool {
        let usable = (!gaps || self.measure.pairwise) && !query.iter().any(|x| x.is_infinite());
        let prepared = usable && (!self.measure.prepares() || self.measure.prepare(query, gaps));
        if let Some(gap) = self.gap {
            query.iter_mut().for_each(|x| *x = gap.narrow(*x));
        }
        if self.scale != 1.0 {
            query.iter_mut().for_each(|x| *x /= self.scale);
        }
        prepared && (gaps || query.iter().all(|x| x.is_finite()))
    }

    fn search(&self, index: &Index, pending: &mut [Pending]) {
        let mut queries: Vec<Query> =
            pending.iter().map(|(_, query)| Query::outside(query)).collect();
        let mut best = vec![Near::NOTHING; pending.len()];
        index.scan(&mut queries, |at, id, bound| {
            let exact = || Kernel::SQUARED.pair(pending[at].1, self.points.row(id as usize));
            best[at].offer(if index.kind() == Kind::KdTree { bound } else { exact() }, id)
        });
        pending.iter_mut().zip(best).for_each(|((found, _), best)| **found = self.neighbour(best));
    }

    fn sweep(&self, gaps: bool, pending: &mut [Pending]) {
        const STRETCH: usize = 256;
        if pending.is_empty() {
            return;
        }
        let kernel = self.measure.kernel(gaps).0.without_root();
        let queries: Vec<&[f64]> = pending.iter().map(|&(_, query)| query).collect();
        let mut best = vec![Near::NOTHING; pending.len()];
        let mut buffer = vec![0.0; STRETCH * pending.len()];
        let mut outs: Vec<&mut [f64]> = buffer.chunks_mut(STRETCH).collect();
        for start in (0..self.points.rows()).step_by(STRETCH) {
            let range = start..self.points.rows().min(start + STRETCH);
            kernel.fill(&queries, self.panels(), range.clone(), &mut outs);
            for (best, out) in best.iter_mut().zip(&outs) {
                let near = Near::least(&out[..range.len()]);
                if near.id != NONE {
                    best.offer(near.value, start as u32 + near.id);
                }
            }
        }
        pending.iter_mut().zip(best).for_each(|((found, _), best)| **found = self.neighbour(best));
    }

    fn neighbour(&self, near: Near) -> Option<Neighbour> {
        let distance = match self.kernel.formula {
            Formula::Euclidean => near.value.sqrt(),
            Formula::Arc => angle(near.value),
            _ => near.value,
        };
        (near.id != NONE).then_some(Neighbour {
            row: near.id as usize,
            distance: self.widen(distance * self.unit),
        })
    }
}

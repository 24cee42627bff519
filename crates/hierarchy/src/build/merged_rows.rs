//! Rows of the square matrix, kept only for clusters that have merged, so that a search or an
//! update runs along one row. The values between single points stay in their triangle, unwritten.
//!
//! Each pair is stored once: a merged cluster's row holds its values to all that lived when it was
//! made, and a point's holds those to the points after it. A search sees only the pairs in its own
//! row, which is enough for the [heap](super::heap), and for no other driver.
//! About O(n²) time, O(n³) if every merge makes most
//! clusters search again, and at most 4 n² bytes beside the triangle.
//!
//! Invariant: the entry for y in x's row is current if y was born no later than x.

use std::borrow::Cow;

use fearless_simd::{Level, Simd, dispatch};
use rayon::iter::ParallelExtend;

use super::{Clusters, Problem, square::Lanes};
use crate::{
    Error, Linkage, Result,
    search::Near,
    space::kernel::LANES,
    tree::numbering::Link,
    work::{Meter, Work, worth_sharing},
};

/// A cluster's birth is the number of merges made when it formed. This one marks a cluster as gone.
const NEVER: f64 = f64::INFINITY;
/// The rows before the first cluster's: sizes, births and one to work in.
const OWN_ROWS: usize = 3;

/// The values between single points.
struct Triangle<'a> {
    values: Cow<'a, [f64]>,
    /// Where each point's values to the later points start.
    starts: Vec<usize>,
    /// If these are distances to be squared, what to multiply them by first.
    scale: Option<f64>,
}

impl<'a> Triangle<'a> {
    fn new(problem: &'a Problem, work: &Work) -> Result<Self> {
        let count = problem.len();
        if let Some(given) = problem.given() {
            let starts = (0..count).map(|point| given.start(point)).collect();
            return Ok(Self { values: given.values().into(), starts, scale: problem.squaring() });
        }
        // A band of points is measured from its own first point on, in whole panels.
        let (mut starts, mut size) = (Vec::with_capacity(count), 0);
        for point in 0..count {
            starts.push(size + point % LANES + 1);
            size += count - point / LANES * LANES;
        }
        let (mut values, targets) = (vec![0.0; size], problem.all_targets());
        let mut rest = &mut values[..];
        let bands = targets.ids.chunks(LANES).map(|ids| {
            let length = ids.len() * (count - ids[0] as usize);
            (ids, rest.split_off_mut(..length).expect("the bands add up to the size"))
        });
        work.try_each(bands, LANES * count * problem.effort() / 2, 0.5, |(ids, band)| {
            let range = ids[0] as usize..count;
            targets.fill(ids, range.clone(), &mut band.chunks_mut(range.len()).collect::<Vec<_>>())
        })?;
        Ok(Self { values: values.into(), starts, scale: None })
    }

    #[inline(always)]
    fn after(&self, point: usize) -> &[f64] {
        &self.values[self.starts[point]..][..self.starts.len() - point - 1]
    }

    #[inline(always)]
    fn working(&self, value: f64) -> f64 {
        self.scale.map_or(value, |scale| (value * scale) * (value * scale))
    }

    /// Writes the working values from `point` to the points after it and to those `before` it.
    #[inline(always)]
    fn read(&self, point: usize, before: &[u32], row: &mut [f64]) {
        let (values, starts) = (&*self.values, &self.starts[..]);
        for other in before.iter().map(|&other| other as usize) {
            row[other] = self.working(values[starts[other] + point - other - 1]);
        }
        row[point + 1..].iter_mut().zip(self.after(point)).for_each(|(x, &y)| *x = self.working(y));
    }
}

pub(super) struct MergedRows<'a> {
    triangle: Triangle<'a>,
    lanes: Vec<Lanes>,
    /// The values in the rows that have been given out.
    used: usize,
    /// The length of a row: an odd number of cache lines, so that a column spreads over the cache.
    width: usize,
    /// Where each merged cluster's row starts.
    places: Vec<usize>,
    /// The live points, ascending, and the live merged clusters, oldest first.
    singles: Vec<u32>,
    merged: Vec<u32>,
    /// The merges made. A point is born at 0.
    time: f64,
    /// Whether the value between two points depends on their weights.
    weighted: bool,
    meter: Meter,
    linkage: Linkage,
    simd: Level,
}

impl<'a> MergedRows<'a> {
    pub(super) fn new(problem: &'a Problem, work: &Work) -> Result<Self> {
        let (count, linkage, triangle) =
            (problem.len(), problem.linkage, Triangle::new(problem, work)?);
        let lines = count.div_ceil(8) | 1;
        // Only a merge of two points takes a new row.
        let (mut lanes, room) = (Vec::new(), (OWN_ROWS + count / 2) * lines);
        lanes
            .try_reserve_exact(room)
            .map_err(|_| Error::Allocation { needed: 64 * room as u64 })?;
        lanes.resize(OWN_ROWS * lines, Lanes([1.0; 8]));
        let (sizes, births) = bytemuck::cast_slice_mut(&mut lanes).split_at_mut(8 * lines);
        sizes[..count].copy_from_slice(&problem.weights);
        births[..count].fill(0.0);
        births[count..8 * lines].fill(NEVER);
        Ok(Self {
            triangle,
            lanes,
            used: OWN_ROWS * 8 * lines,
            width: 8 * lines,
            places: vec![0; count],
            singles: (0..count as u32).collect(),
            merged: Vec::with_capacity(count / 2),
            time: 0.0,
            weighted: problem.starts_weighted(),
            meter: Meter::default(),
            linkage,
            simd: Level::new(),
        })
    }

    /// Writes a point's values to the later points, and to the first `before` live ones, at `place`.
    #[inline(always)]
    fn read_point(&mut self, point: usize, before: usize, place: usize) {
        let (sizes, rest) = bytemuck::cast_slice_mut(&mut self.lanes).split_at_mut(place);
        let (row, own) = (&mut rest[..self.width], sizes[point]);
        self.triangle.read(point, &self.singles[..before], row);
        if self.weighted {
            let first = if before == 0 { point } else { 0 };
            let pairs = row[first..].iter_mut().zip(&sizes[first..]);
            pairs.for_each(|(value, &size)| *value = Linkage::Ward.start(*value, own, size));
        }
    }

    /// Takes a cluster off its list, and returns the place of its values to every live cluster. A
    /// point's are written at `spare`.
    #[inline(always)]
    fn open(&mut self, id: usize, spare: usize) -> usize {
        let births: &[f64] = &bytemuck::cast_slice(&self.lanes)[self.width..];
        let (place, younger) = if births[id] == 0.0 {
            let before = self.singles.partition_point(|&other| (other as usize) < id);
            self.singles.remove(before);
            self.read_point(id, before, spare);
            (spare, 0)
        } else {
            let older = self.merged.partition_point(|&other| births[other as usize] < births[id]);
            self.merged.remove(older);
            (self.places[id], older)
        };
        let values: &mut [f64] = bytemuck::cast_slice_mut(&mut self.lanes);
        for other in self.merged[younger..].iter().map(|&other| other as usize) {
            values[place + other] = values[self.places[other] + id];
        }
        place
    }

    /// Threads share a large table's next few rows, since touching fresh memory is slow.
    fn add_row(&mut self) {
        self.used += self.width;
        let (blank, length) = (Lanes([1.0; 8]), self.lanes.len());
        let more = (self.lanes.capacity() - length).min(length / 4).min(1 << 19);
        if self.used > 8 * length && worth_sharing(4 * more) {
            self.lanes.par_extend(rayon::iter::repeat_n(blank, more));
        }
        self.lanes.resize(self.lanes.len().max(self.used / 8), blank);
    }

    #[inline(always)]
    fn join(&mut self, link: Link) {
        let (width, a, b) = (self.width, link.a as usize, link.b as usize);
        // The part with the later row lends it to the union. Of two points, one gets a new row.
        let (kept, gone) = if self.places[a] >= self.places[b] { (a, b) } else { (b, a) };
        let end = self.used;
        if self.places[kept] == 0 {
            self.add_row();
        }
        let (place, other) = (self.open(kept, end), self.open(gone, 2 * width));
        let (earlier, row) = bytemuck::cast_slice_mut(&mut self.lanes).split_at_mut(place);
        let sizes = [earlier[kept], earlier[gone]];
        let (row, other) = (&mut row[..width], &earlier[other..][..width]);
        self.linkage.update_row(row, other, link.value, sizes, &earlier[..width]);
        row[a] = f64::INFINITY;
        self.time += 1.0;
        (earlier[a], earlier[width + a], earlier[width + b]) =
            (sizes[0] + sizes[1], self.time, NEVER);
        self.places[a] = place;
        self.merged.push(link.a);
    }

    #[inline(always)]
    fn nearest<S: Simd>(&mut self, simd: S, id: usize) -> Near {
        let (width, count, place) = (self.width, self.places.len(), self.places[id]);
        if place == 0 && self.weighted {
            self.read_point(id, 0, 2 * width);
        }
        let values: &[f64] = bytemuck::cast_slice(&self.lanes);
        let births = &values[width..][..width];
        let (first, row) = match place {
            0 if self.weighted => (id + 1, &values[2 * width..][id + 1..count]),
            0 => (id + 1, self.triangle.after(id)),
            _ => (0, &values[place..][..count.next_multiple_of(8)]),
        };
        let near = Near::least_marked(simd, row, Some((&births[first..], births[id])));
        let raw = place == 0 && !self.weighted;
        Near {
            value: if raw { self.triangle.working(near.value) } else { near.value },
            id: near.id.saturating_add(first as u32),
        }
    }
}

impl Clusters for MergedRows<'_> {
    fn search(&mut self, ids: &[u32], nearest: &mut [Near], work: &Work, share: f64) -> Result<()> {
        dispatch!(self.simd, simd => for &id in ids {
            nearest[id as usize] = self.nearest(simd, id as usize);
        });
        self.meter.add(work, ids.len() * self.width, share)
    }

    fn merge(&mut self, pairs: &mut [Link], _: &Work) -> Result<()> {
        dispatch!(self.simd, _ => for &mut link in pairs {
            self.join(link);
        });
        Ok(())
    }
}

//! The rows as the algorithms see them: sorted, distinct and weighted.
//!
//! Sorting makes the tree independent of the order of the rows. Identical rows merge first under
//! every linkage, so they become one heavier point, which also removes the worst ties.

mod targets;

use std::cmp::Ordering;

pub(super) use targets::Targets;

use super::plan::Job;
use crate::{
    Error, Linkage, Points, Result, Space, Tree,
    search::{Index, Kind},
    sort::{compare_rows, order_by},
    space::{
        Given, Source,
        dense::{Dense, Reader},
        dot,
        kernel::{Formula, Kernel, angle},
        largest_size, safe_scale,
        sparse::Sparse,
    },
    tree::numbering::{Link, number},
    work::{Work, vec_of},
};

/// Algorithms compare working values: distances or their squares, in a unit safe from overflow.
pub(super) struct Problem<'a> {
    space: &'a Space<'a>,
    values: Values<'a>,
    pub(super) linkage: Linkage,
    pub(super) job: Job,
    pub(super) weights: Vec<f64>,
    /// The weight within a core distance: 1, which makes that 0, except under HDBSCAN.
    pub(super) min_samples: usize,
    working: Working,
    /// What heights are multiplied by.
    unit: f64,
    /// What a distance is multiplied by before it is squared or summed, against overflow.
    shrink: f64,
    /// The row of each point, followed by the rows that repeat one.
    rows: Vec<u32>,
    /// The point that each of those repeats.
    repeats: Vec<u32>,
}

enum Values<'a> {
    Points(Points<'static>, Kernel),
    /// These two are the space's own rows, which a point finds through [`Problem::rows`].
    Dense(&'a Dense<'a>, Kernel),
    Sparse(&'a Sparse, Formula),
    Given(Given<'a>),
}

/// How working values relate to distances.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Working {
    Distances,
    /// The kernel gives their squares.
    Squares,
    /// Each distance is measured or read, and then squared. No geometry helps with these.
    SquaredAfter,
    /// The kernel gives the squared chord of an arc, which orders pairs alike.
    Chords,
}

impl Working {
    /// The working values of a linkage on rows of so many columns, and the kernel that measures them.
    pub(super) fn of(kernel: Kernel, columns: usize, linkage: Linkage) -> (Self, Kernel) {
        let on_a_line = columns == 1 && !kernel.gaps && kernel.formula.is_norm();
        match kernel.formula {
            _ if linkage.sums_distances() => (Self::Distances, kernel),
            Formula::Euclidean => (Self::Squares, kernel.without_root()),
            _ if linkage.squares() && on_a_line => (Self::Squares, Kernel::SQUARED),
            _ if linkage.squares() => (Self::SquaredAfter, kernel),
            Formula::Arc => (Self::Chords, kernel.without_root()),
            _ => (Self::Distances, kernel),
        }
    }
}

/// The rows in the order of `compare`, and then of their weights.
fn sorted(
    weights: &[f64],
    key: impl Fn(usize) -> f64 + Sync,
    compare: impl Fn(usize, usize) -> Ordering + Sync,
) -> Vec<u32> {
    order_by(weights.len(), key, |a, b| compare(a, b).then(weights[a].total_cmp(&weights[b])))
}

/// What to multiply squared distances between these values by, so that they can be squared again.
fn against_squaring_twice(values: &[f64]) -> f64 {
    safe_scale(largest_size(values).powi(2)).recip()
}

/// The fields of a [`Problem`] that say which rows are its points.
#[derive(Default)]
struct Distinct {
    rows: Vec<u32>,
    repeats: Vec<u32>,
    weights: Vec<f64>,
}

impl Distinct {
    /// From sorted rows. `is_repeat` gets a position, and the rows of the last point and of it.
    fn of(
        mut rows: Vec<u32>,
        weights: Vec<f64>,
        is_repeat: impl Fn(usize, [u32; 2]) -> bool,
    ) -> Self {
        let mut weights: Vec<f64> = if weights.iter().all(|&weight| weight == 1.0) {
            weights
        } else {
            rows.iter().map(|&row| weights[row as usize]).collect()
        };
        let (mut repeats, mut repeating, mut distinct) = (Vec::new(), Vec::new(), 1);
        for at in 1..rows.len() {
            if is_repeat(at, [rows[distinct - 1], rows[at]]) {
                weights[distinct - 1] += weights[at];
                repeats.push(distinct as u32 - 1);
                repeating.push(rows[at]);
            } else {
                (rows[distinct], weights[distinct]) = (rows[at], weights[at]);
                distinct += 1;
            }
        }
        rows[distinct..].copy_from_slice(&repeating);
        weights.truncate(distinct);
        Self { rows, repeats, weights }
    }
}

impl<'a> Problem<'a> {
    /// The problem with dense rows as points.
    pub(super) fn new(space: &'a Space<'a>, linkage: Linkage, weights: Vec<f64>) -> Self {
        let mut problem = Self::in_place(space, linkage, weights);
        problem.copy_rows();
        problem
    }

    /// The problem with long dense rows left where they are. Only [`Self::reader`] reads those.
    pub(super) fn in_place(space: &'a Space<'a>, linkage: Linkage, weights: Vec<f64>) -> Self {
        let (mut distinct, mut shrink) = (Distinct::default(), 1.0);
        let (values, working, unit) = match &space.source {
            Source::Given(given) => {
                let squares = linkage.squares() && !given.are_squares;
                let working = if squares { Working::SquaredAfter } else { Working::Distances };
                let may_overflow = squares || linkage == Linkage::Divisive;
                let unit = if may_overflow { safe_scale(given.largest) } else { 1.0 };
                (distinct.rows, distinct.weights) = ((0..given.rows as u32).collect(), weights);
                shrink = unit.recip();
                (Values::Given(given.view()), working, unit)
            }
            Source::Rows(source) => {
                let all = &source.points;
                let compare = |a: usize, b: usize| {
                    compare_rows(all.row(a), all.row(b))
                        .then_with(|| source.fingerprints.get(a).cmp(&source.fingerprints.get(b)))
                };
                let order = sorted(&weights, |row| all.row(row)[0], compare);
                let mut points = all.gather(&order);
                distinct = Distinct::of(order, weights, |at, _| {
                    compare_rows(points.row(at - 1), points.row(at)).is_eq()
                });
                if !distinct.repeats.is_empty() {
                    points = all.gather(&distinct.rows[..distinct.weights.len()]);
                }
                let (working, kernel) = Working::of(source.kernel, all.columns(), linkage);
                if working == Working::SquaredAfter && kernel.formula == Formula::Squared {
                    shrink = against_squaring_twice(points.values());
                }
                (Values::Points(points, kernel), working, source.unit / shrink)
            }
            Source::Dense(dense) => {
                let reader = dense.reader(&[]);
                let compare = |a: usize, b: usize| {
                    reader.compare(a as u32, b as u32).then_with(|| dense.compare_stored(a, b))
                };
                let order = sorted(&weights, |row| reader.value(row as u32, 0), compare);
                distinct = Distinct::of(order, weights, |_, [a, b]| reader.compare(a, b).is_eq());
                let (kernel, unit) = dense.kernel();
                let (working, kernel) = Working::of(kernel, reader.columns, linkage);
                if working == Working::SquaredAfter {
                    shrink = against_squaring_twice(&[reader.largest]);
                }
                (Values::Dense(dense, kernel), working, unit / shrink)
            }
            Source::Sparse(sparse) => {
                let by_values = |a: usize, b: usize| {
                    let (a, b) = (sparse.csr.row(a), sparse.csr.row(b));
                    a.0.cmp(b.0).then_with(|| compare_rows(a.1, b.1))
                };
                let compare = |a: usize, b: usize| {
                    by_values(a, b).then(sparse.fingerprints[a].cmp(&sparse.fingerprints[b]))
                };
                let first =
                    |row| sparse.csr.row(row).0.first().map_or(-1.0, |&column| column.into());
                let order = sorted(&weights, first, compare);
                distinct = Distinct::of(order, weights, |_, [a, b]| {
                    by_values(a as usize, b as usize).is_eq()
                });
                let (working, kernel) = Working::of(sparse.kernel, usize::MAX, linkage);
                if working == Working::SquaredAfter && kernel.formula == Formula::Squared {
                    shrink = against_squaring_twice(&sparse.csr.values);
                }
                (Values::Sparse(sparse, kernel.formula), working, sparse.unit / shrink)
            }
        };
        let (job, Distinct { rows, repeats, weights }) = (Job::of(space, linkage), distinct);
        Self {
            space,
            values,
            linkage,
            job,
            weights,
            min_samples: 1,
            working,
            unit,
            shrink,
            rows,
            repeats,
        }
    }

    /// Makes points of dense rows that were left in place.
    pub(super) fn copy_rows(&mut self) {
        if let Values::Dense(dense, kernel) = self.values {
            self.values = Values::Points(dense.gather(&self.rows[..self.len()]), kernel);
        }
    }

    /// The dense rows by point, wherever they lie.
    pub(super) fn reader(&self) -> Reader<'_> {
        match self.values {
            Values::Dense(dense, _) => dense.reader(&self.rows),
            _ => Reader::of(self.points()),
        }
    }

    pub(super) fn sparse(&self) -> Option<&'a Sparse> {
        if let Values::Sparse(sparse, _) = self.values { Some(sparse) } else { None }
    }

    /// Takes out each column's offset where that is exact (Sterbenz), so that means keep their
    /// digits.
    pub(super) fn centre(&mut self) {
        let Values::Points(points, _) = &mut self.values else { return };
        let offset = |(low, high): (f64, f64)| {
            if high <= 2.0 * low || low >= 2.0 * high { low } else { 0.0 }
        };
        let offsets: Vec<f64> = points.ranges().into_iter().map(offset).collect();
        if offsets.iter().any(|&offset| offset != 0.0) {
            points
                .values_mut()
                .iter_mut()
                .zip(offsets.iter().cycle())
                .for_each(|(x, offset)| *x -= offset);
        }
    }

    /// From now on measures by [`Formula::Expanded`], if the points are Euclidean and long enough.
    pub(super) fn expand(&mut self) {
        if !matches!(&self.values, Values::Points(points, Kernel::ROOTED) if points.columns() >= 16)
        {
            return;
        }
        self.centre();
        let (rows, columns) = (self.len(), self.points().columns());
        let mut values = Vec::with_capacity(rows * (columns + 1));
        for point in self.points().iter() {
            values.extend(point);
            values.push(dot(point, point));
        }
        let points = Points::new(values, rows, columns + 1).expect("each row is one longer");
        self.values = Values::Points(points, Kernel::EXPANDED);
    }

    /// Lays out an index of the points, and renumbers them so that neighbours in space are neighbours
    /// in memory.
    pub(super) fn index(&mut self, kind: Kind, work: &Work) -> Result<Index> {
        let ids = vec_of(self.len(), |point| point as u32);
        let mut index = Index::lay_out(kind, self.points(), &ids, work)?;
        self.reorder(&index.renumber());
        Ok(index)
    }

    /// Renumbers the points, so that the first is the former `order[0]`.
    fn reorder(&mut self, order: &[u32]) {
        if let Values::Points(points, _) = &mut self.values {
            *points = points.gather(order);
        }
        if self.weights.iter().any(|&weight| weight != 1.0) {
            self.weights = order.iter().map(|&point| self.weights[point as usize]).collect();
        }
        let rows: Vec<u32> = vec_of(order.len(), |at| self.rows[order[at] as usize]);
        self.rows[..order.len()].copy_from_slice(&rows);
        if !self.repeats.is_empty() {
            let mut places = vec![0; order.len()];
            order.iter().zip(0..).for_each(|(&point, place)| places[point as usize] = place);
            self.repeats.iter_mut().for_each(|point| *point = places[*point as usize]);
        }
    }

    /// Makes each repeated row a point of its own again. `weights` are those of the rows.
    pub(super) fn part_repeats(&mut self, weights: &[f64]) {
        if let Values::Points(points, _) = &mut self.values
            && !self.repeats.is_empty()
        {
            let all = (0..points.rows() as u32).chain(self.repeats.iter().copied());
            *points = points.gather(&Vec::from_iter(all));
        }
        self.repeats.clear();
        self.weights = self.rows.iter().map(|&row| weights[row as usize]).collect();
    }

    /// The row of each point, followed by the rows that repeat one.
    pub(super) fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// The start of an algorithm's links. Given core distances, the repeats of a point join it at its
    /// own. Otherwise [`Self::into_tree`] joins them at 0.
    pub(super) fn repeats_at(&self, cores: &[f64]) -> Vec<Link> {
        let mut links = Vec::with_capacity(self.rows.len() - 1);
        let repeats = self.repeats.iter().zip(self.len() as u32..);
        links.extend(
            repeats.map_while(|(&a, b)| Some(Link { a, b, value: *cores.get(a as usize)? })),
        );
        links
    }

    /// The number of distinct points.
    pub(super) fn len(&self) -> usize {
        self.weights.len()
    }

    /// The points, which the plan has made sure of.
    pub(super) fn points(&self) -> &Points<'static> {
        match &self.values {
            Values::Points(points, _) => points,
            _ => unreachable!("only points are planned onto a geometric algorithm"),
        }
    }

    pub(super) fn given(&self) -> Option<&Given<'a>> {
        if let Values::Given(given) = &self.values { Some(given) } else { None }
    }

    /// Whether the value between two points must first be scaled by their weights.
    pub(super) fn starts_weighted(&self) -> bool {
        self.linkage == Linkage::Ward
            && !self.given().is_some_and(|given| given.between_clusters)
            && self.weights.iter().any(|&weight| weight != 1.0)
    }

    /// If given distances are squared into working values, what they are multiplied by first.
    pub(super) fn squaring(&self) -> Option<f64> {
        (self.working == Working::SquaredAfter).then_some(self.shrink)
    }

    /// Turns distances that were measured or read into working values.
    #[inline]
    fn convert(&self, values: &mut [f64]) {
        let shrink = self.shrink;
        if self.working == Working::SquaredAfter {
            values.iter_mut().for_each(|x| *x = (*x * shrink) * (*x * shrink));
        } else if shrink != 1.0 {
            values.iter_mut().for_each(|x| *x *= shrink);
        }
    }

    /// Whether the value between two points is their squared Euclidean distance.
    pub(super) fn is_squared(&self) -> bool {
        match self.values {
            Values::Points(_, kernel) | Values::Dense(_, kernel) => {
                kernel.formula == Formula::Squared
            }
            Values::Sparse(_, formula) => formula == Formula::Squared,
            Values::Given(_) => false,
        }
    }

    /// The rough cost of one value, in nanoseconds.
    pub(super) fn effort(&self) -> usize {
        self.job.effort
    }

    /// Measures every pair now, and from then on looks them up.
    pub(super) fn tabulate(&mut self, work: &Work) -> Result<()> {
        let mut values = vec![0.0; self.len() * (self.len() - 1) / 2];
        let mut rest = &mut values[..];
        let mut rows: Vec<&mut [f64]> =
            (0..self.len()).rev().filter_map(|length| rest.split_off_mut(..length)).collect();
        self.fill_triangle(&mut rows, work)?;
        self.values = Values::Given(Given::condensed(values.into())?);
        self.shrink = 1.0;
        self.job.effort = 2;
        Ok(())
    }

    /// The value between two points, for a linkage that does not square given distances.
    #[inline]
    pub(super) fn value(&self, i: u32, j: u32) -> f64 {
        match &self.values {
            Values::Points(points, kernel) => {
                kernel.pair(points.row(i as usize), points.row(j as usize))
            }
            Values::Sparse(sparse, formula) => sparse.pair(*formula, self.row(i), self.row(j)),
            Values::Given(given) => given.get(i as usize, j as usize),
            Values::Dense(..) => unreachable!("the rows were copied"),
        }
    }

    #[inline]
    fn row(&self, point: u32) -> usize {
        self.rows[point as usize] as usize
    }

    /// Numbers an algorithm's links, after sorting them by value unless they are `in_order`.
    pub(super) fn into_tree(self, mut links: Vec<Link>, in_order: bool) -> Result<Tree> {
        if !in_order && !links.is_sorted_by(|a, b| a.value <= b.value) {
            let order = order_by(
                links.len(),
                |at| links[at].value,
                |a, b| links[a].value.total_cmp(&links[b].value),
            );
            links = vec_of(order.len(), |at| links[order[at] as usize]);
        }
        let repeats =
            self.repeats.iter().zip(self.len() as u32..).map(|(&a, b)| Link { a, b, value: 0.0 });
        let repeats = repeats.take(self.rows.len() - 1 - links.len());
        let height = |value: f64| match self.working {
            Working::Distances => (value + 0.0) * self.unit,
            Working::Squares | Working::SquaredAfter => value.max(0.0).sqrt() * self.unit,
            Working::Chords => angle(value) * self.unit,
        };
        let tree = number(
            &self.rows,
            repeats.chain(
                links
                    .iter()
                    .map(|&link| Link { value: self.space.widen(height(link.value)), ..link }),
            ),
        );
        if tree.merges().iter().all(|merge| merge.height.is_finite()) {
            Ok(tree)
        } else {
            Err(Error::Overflow)
        }
    }
}

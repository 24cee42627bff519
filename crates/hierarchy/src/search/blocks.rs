//! Nearest sites among many columns: single-precision dot products as a filter.
//!
//! Each site lies in the cell of its nearest pivot and is stored relative to that, which keeps the
//! rounding small. A query skips the cells that are too far by their radius, or by the plane halfway
//! between their pivot and its own, and meets the rest in register tiles. A search costs O(n d) at
//! worst.
//!
//! Invariant: every bound offered lies at or below the true value, however the products were
//! rounded. Only the filter fuses multiplications, so processors differ in what they offer, never
//! in the result.

use std::cmp::Reverse;

use fearless_simd::{Level, Simd, dispatch, prelude::*};

use super::{NONE, Near, Query, Sites, squared_gap};
use crate::{
    Points, Result,
    space::{
        kernel::{Kernel, Panels},
        largest_size, power_of_two_near,
    },
    tree::numbering::Link,
    work::Work,
};

const LANES: usize = 32;
/// The queries in a tile. With two vectors each, their sums fit in 16 registers.
const TILE: usize = 6;
const SITES_PER_CELL: usize = 192;
/// Covers what underflow loses, in scaled units.
const TINY: f64 = 1e-30;
/// A site or a query with a greater base is too far out for single precision, and always passes.
const FAR: f64 = 1e36;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Lanes([f32; LANES]);

#[derive(Clone, Debug, Default)]
struct Cell {
    /// For each 32 sites: their columns, then minus half of their squared length and spread, then
    /// ease.
    panels: Vec<Lanes>,
    ids: Vec<u32>,
    marks: Vec<u32>,
    /// The mark that all the sites share, if known.
    mark: Option<u32>,
    radius: f64,
    /// For each 32 sites, the greatest ease from there on. Loading puts the greatest first, so that a
    /// far query can stop early.
    eases: Vec<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Blocks {
    pivots: Points<'static>,
    pivot_panels: Panels,
    /// For each two pivots, half of one over their distance.
    closeness: Vec<f64>,
    cells: Vec<Cell>,
    /// Each site's cell and its position there.
    places: Vec<(u32, u32)>,
    count: usize,
    /// Powers of two that bring coordinates and eases into the range of `f32`.
    scale: f64,
    ease_scale: f64,
    /// The most that rounding can take from a squared distance, as a share of both squared lengths.
    slack: f64,
    simd: Level,
}

/// A query as one cell sees it. A site passes if `dot + reach * ease >= least`.
#[derive(Clone, Copy, Default)]
struct Probe {
    at: usize,
    base: f64,
    ease: f64,
    reach: f32,
    least: f32,
}

impl Probe {
    #[inline(always)]
    fn passes<S: Simd>(&self, dots: S::f32s, eases: S::f32s) -> <S::f32s as SimdBase<S>>::Mask {
        eases.mul_add(self.reach, dots).simd_ge(self.least)
    }
}

impl Blocks {
    pub(super) fn lay_out(centres: &Points, ids: &[u32], work: &Work) -> Result<Self> {
        let step = SITES_PER_CELL.max(2 * ids.len().isqrt()).min(ids.len());
        let pivots =
            centres.gather(&ids[step / 2..].iter().step_by(step).copied().collect::<Vec<_>>());
        let mut blocks = Self {
            pivot_panels: Panels::of(&pivots),
            cells: pivots.iter().map(|_| Cell::default()).collect(),
            pivots,
            closeness: Vec::new(),
            places: vec![(NONE, NONE); centres.rows()],
            count: ids.len(),
            scale: 1.0,
            ease_scale: 1.0,
            slack: (centres.columns() + 16) as f64 * f64::from(f32::EPSILON),
            simd: Level::new(),
        };
        blocks.closeness = blocks.pivot_gaps(blocks.pivots.iter());
        blocks.closeness.iter_mut().for_each(|gap| *gap = 0.5 / gap.sqrt());
        let homes = blocks.homes(centres, ids, work)?;
        ids.iter().zip(homes).for_each(|(&id, home)| blocks.cells[home].ids.push(id));
        Ok(blocks)
    }

    /// The nearest pivot to each of some sites.
    fn homes(&self, centres: &Points, ids: &[u32], work: &Work) -> Result<Vec<usize>> {
        let mut homes = vec![0; ids.len()];
        let effort = ids.len().min(64) * (self.pivots.values().len() / 8 + self.cells.len());
        work.each(ids.chunks(64).zip(homes.chunks_mut(64)), effort, 0.0, |(ids, homes)| {
            let gaps = self.pivot_gaps(ids.iter().map(|&id| centres.row(id as usize)));
            let gaps = gaps.chunks(self.cells.len());
            homes.iter_mut().zip(gaps).for_each(|(home, gaps)| *home = nearest(gaps).0);
        })?;
        Ok(homes)
    }

    pub(super) fn load(&mut self, sites: &Sites, work: &Work) -> Result<()> {
        let (mut sizes, mut most_ease) = (Vec::with_capacity(self.count), 0.0_f64);
        for (home, cell) in (0..).zip(&mut self.cells) {
            cell.ids.sort_by_key(|&id| Reverse(sites.query(id).terms[1].to_bits()));
            for (position, &id) in (0..).zip(&cell.ids) {
                let site = sites.query(id);
                sizes.push(largest_size(site.centre).max(site.terms[0].sqrt()));
                most_ease = most_ease.max(site.terms[1]);
                self.places[id as usize] = (home, position);
            }
        }
        // A few sites that lie far out must not cost all the others their digits.
        let (largest, middle) = (largest_size(&sizes), sizes.len() / 2);
        let usual = *sizes.select_nth_unstable_by(middle, f64::total_cmp).1;
        let size = if usual > 0.0 { largest.min(usual * 2_f64.powi(36)) } else { largest };
        self.scale = 2_f64.powi(36) / power_of_two_near(size.max(1e-100));
        self.ease_scale = power_of_two_near(most_ease).recip();
        let (mut cells, width) = (std::mem::take(&mut self.cells), self.pivots.columns() + 2);
        let effort = 2 * width * self.count / cells.len();
        work.each(cells.iter_mut().enumerate(), effort, 0.0, |(home, cell)| {
            (cell.radius, cell.eases) = (0.0, Vec::new());
            cell.fit(width);
            (0..cell.ids.len()).for_each(|position| self.write(sites, home, cell, position));
        })?;
        self.cells = cells;
        Ok(())
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = u32> {
        self.cells.iter().flat_map(|cell| cell.ids.iter().copied())
    }

    pub(super) fn renumber(&mut self) {
        self.cells
            .iter_mut()
            .flat_map(|cell| &mut cell.ids)
            .zip(0..)
            .for_each(|(id, new)| *id = new);
    }

    pub(super) fn effort(&self) -> usize {
        self.count * (self.pivots.columns() + 8) / 100 + 200
    }

    /// The squared distances from each row to each pivot.
    fn pivot_gaps<'r>(&self, rows: impl Iterator<Item = &'r [f64]>) -> Vec<f64> {
        let (rows, cells) = (rows.collect::<Vec<_>>(), self.pivots.rows());
        let mut gaps = vec![0.0; rows.len() * cells];
        Kernel::SQUARED.fill(
            &rows,
            &self.pivot_panels,
            0..cells,
            &mut gaps.chunks_mut(cells).collect::<Vec<_>>(),
        );
        gaps
    }

    /// Half of a squared length and spread, scaled, less all that rounding can cost.
    #[inline(always)]
    fn base(&self, gap: f64, spread: f64) -> f64 {
        0.5 * (gap + spread) * self.scale * self.scale * (1.0 - self.slack) - TINY
    }

    fn write(&self, sites: &Sites, home: usize, cell: &mut Cell, position: usize) {
        let (site, pivot) = (sites.query(cell.ids[position]), self.pivots.row(home));
        let (width, gap) = (pivot.len() + 2, squared_gap(site.centre, pivot));
        let (lane, panel) =
            (position % LANES, &mut cell.panels[position / LANES * width..][..width]);
        let base = self.base(gap, site.terms[0]);
        let (scale, base) = if base < FAR { (self.scale, base) } else { (0.0, f64::NEG_INFINITY) };
        for ((lanes, x), origin) in panel.iter_mut().zip(site.centre).zip(pivot) {
            lanes.0[lane] = ((x - origin) * scale) as f32;
        }
        panel[width - 2].0[lane] = -base as f32;
        panel[width - 1].0[lane] = (site.terms[1] * self.ease_scale).max(TINY) as f32;
        cell.marks[position] = site.mark;
        cell.radius = cell.radius.max(gap.sqrt() * (1.0 + self.slack));
        let earlier = cell.eases[..=position / LANES].iter_mut().rev();
        earlier.take_while(|most| **most < site.terms[1]).for_each(|most| *most = site.terms[1]);
    }

    pub(super) fn merge(&mut self, sites: &Sites, pairs: &[Link], work: &Work) -> Result<()> {
        let kept = Vec::from_iter(pairs.iter().map(|pair| pair.a));
        let width = self.pivots.columns() + 2;
        for (pair, home) in pairs.iter().zip(self.homes(&sites.centres, &kept, work)?) {
            self.remove(pair.b);
            if self.places[pair.a as usize].0 as usize != home {
                self.remove(pair.a);
                let cell = &mut self.cells[home];
                self.places[pair.a as usize] = (home as u32, cell.ids.len() as u32);
                cell.ids.push(pair.a);
                cell.fit(width);
            }
        }
        self.count -= pairs.len();
        if 8 * pairs.len() > self.count {
            return self.load(sites, work);
        }
        for (home, position) in kept.into_iter().map(|id| self.places[id as usize]) {
            let mut cell = std::mem::take(&mut self.cells[home as usize]);
            self.write(sites, home as usize, &mut cell, position as usize);
            self.cells[home as usize] = cell;
        }
        Ok(())
    }

    /// Takes a site from its cell, whose last one fills the gap.
    fn remove(&mut self, id: u32) {
        let (home, position) = self.places[id as usize];
        let (cell, width) = (&mut self.cells[home as usize], self.pivots.columns() + 2);
        let (to, from) = (position as usize, cell.ids.len() - 1);
        self.places[cell.ids[from] as usize].1 = position;
        cell.ids.swap_remove(to);
        cell.marks[to] = cell.marks[from];
        for column in 0..width {
            cell.panels[to / LANES * width + column].0[to % LANES] =
                cell.panels[from / LANES * width + column].0[from % LANES];
        }
    }

    pub(super) fn remark(&mut self, sites: &Sites) {
        for cell in &mut self.cells {
            cell.marks.iter_mut().zip(&cell.ids).for_each(|(mark, &id)| *mark = sites.mark(id));
            let marks = &cell.marks[..cell.ids.len()];
            cell.mark =
                marks.first().copied().filter(|first| marks.iter().all(|mark| mark == first));
        }
    }

    /// Each query meets its own cell first, so that its limit is tight for the others.
    pub(super) fn scan(
        &self,
        queries: &mut [Query],
        offer: &mut dyn FnMut(usize, u32, f64) -> f64,
    ) {
        let (count, columns) = (self.cells.len(), self.pivots.columns());
        let gaps = self.pivot_gaps(queries.iter().map(|query| query.centre));
        let homes = Vec::from_iter(gaps.chunks(count).map(nearest));
        let mut own = Vec::from_iter(homes.iter().map(|&(cell, _)| (cell, true)));
        own.sort_unstable();
        own.dedup();
        let visits = own.into_iter().chain((0..count).map(|cell| (cell, false)));
        let visits = visits.filter(|&(cell, _)| !self.cells[cell].ids.is_empty());
        let (mut rows, mut probes) = (vec![0.0_f32; TILE * columns], [Probe::default(); TILE]);
        let mut waiting = vec![(0.0, 0); queries.len()];
        dispatch!(self.simd, simd => for (index, at_home) in visits {
            let (cell, closeness) = (&self.cells[index], &self.closeness[index * count..]);
            let rounding = 1e-9 * cell.radius * cell.radius + 1e-300;
            let mut near = 0;
            for (at, (query, &(home, least))) in queries.iter().zip(&homes).enumerate() {
                let farther = gaps[at * count + index] * (1.0 - 1e-9) - rounding - least;
                let to_plane = larger(farther * closeness[home], 0.0);
                let is_beyond = query.least_gap(to_plane) > query.limit * (query.terms[1] + cell.eases[0]);
                waiting[near] = (to_plane, at);
                near += usize::from(((home == index) == at_home) & !is_beyond);
            }
            // Each of those with the ease that a site needs to interest it.
            let mut passed = 0;
            for next in 0..near {
                let (to_plane, at) = waiting[next];
                let (query, to_pivot) = (&queries[at], gaps[at * count + index].sqrt());
                let clear = larger(to_pivot * (1.0 - 1e-9) - cell.radius, to_plane);
                let ease = larger(query.least_gap(clear) / query.limit - query.terms[1], 0.0);
                waiting[passed] = (ease, at);
                passed += usize::from((ease <= cell.eases[0]) & (cell.mark != Some(query.mark)));
            }
            if cell.eases[0] > cell.eases[cell.eases.len() - 1] {
                waiting[..passed].sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            }
            for tile in waiting[..passed].chunks(TILE) {
                for (i, &(_, at)) in tile.iter().enumerate() {
                    let row = &mut rows[i * columns..][..columns];
                    probes[i] = self.probe(at, &queries[at], index, gaps[at * count + index], row);
                }
                let least = tile.iter().fold(f64::INFINITY, |least, &(ease, _)| least.min(ease));
                let part = (cell, cell.eases.partition_point(|&most| most >= least));
                let probes = &mut probes[..tile.len()];
                if tile.len() > 2 {
                    self.meet::<_, TILE>(simd, part, &rows, probes, queries, offer);
                } else {
                    for (row, probe) in rows.chunks(columns).zip(probes.chunks_mut(1)) {
                        self.meet::<_, 1>(simd, part, row, probe, queries, offer);
                    }
                }
            }
        });
    }

    #[inline(always)]
    fn probe(&self, at: usize, query: &Query, cell: usize, gap: f64, row: &mut [f32]) -> Probe {
        let mut base = self.base(gap, query.terms[0]);
        if base < FAR {
            for ((out, x), origin) in row.iter_mut().zip(query.centre).zip(self.pivots.row(cell)) {
                *out = ((x - origin) * self.scale) as f32;
            }
        } else {
            row.fill(0.0);
            base = f64::NEG_INFINITY;
        }
        self.aim(
            Probe { at, base, ease: query.terms[1] * self.ease_scale, reach: 0.0, least: 0.0 },
            query.limit,
        )
    }

    #[inline(always)]
    fn aim(&self, probe: Probe, limit: f64) -> Probe {
        let reach =
            limit * (0.5 * self.scale * self.scale / self.ease_scale * (1.0 + self.slack)) + TINY;
        Probe { reach: reach as f32, least: (probe.base - reach * probe.ease) as f32, ..probe }
    }

    /// Meets up to `R` probes with the sites in the first `panels` of a cell.
    #[inline(always)]
    fn meet<S: Simd, const R: usize>(
        &self,
        simd: S,
        (cell, panels): (&Cell, usize),
        rows: &[f32],
        probes: &mut [Probe],
        queries: &mut [Query],
        offer: &mut dyn FnMut(usize, u32, f64) -> f64,
    ) {
        let (columns, len) = (self.pivots.columns(), S::f32s::LEN);
        let unscale = 2.0 * self.ease_scale / (self.scale * self.scale) * (1.0 - self.slack);
        let mut dots = [Lanes([0.0; LANES]); R];
        let rows: [&[f32]; R] = std::array::from_fn(|r| &rows[r * columns..][..columns]);
        for (first, panel) in (0..cell.ids.len())
            .step_by(LANES)
            .zip(cell.panels.chunks_exact(columns + 2).take(panels))
        {
            let eases = &panel[columns + 1];
            let mut any = S::f32s::splat(simd, 0.0).simd_lt(0.0);
            for lane in (0..LANES).step_by(2 * len) {
                let mut sums = [panel[columns].load(simd, lane); R];
                for column in 0..columns {
                    let [low, high] = panel[column].load(simd, lane);
                    for r in 0..R {
                        let x = S::f32s::splat(simd, rows[r][column]);
                        sums[r] = [low.mul_add(x, sums[r][0]), high.mul_add(x, sums[r][1])];
                    }
                }
                let ease = eases.load(simd, lane);
                for r in 0..R {
                    let Some(probe) = probes.get(r) else { break };
                    for half in 0..2 {
                        sums[r][half].store_slice(&mut dots[r].0[lane + half * len..][..len]);
                        any |= probe.passes::<S>(sums[r][half], ease[half]);
                    }
                }
            }
            if !any.any_true() {
                continue;
            }
            let present = u32::MAX >> LANES.saturating_sub(cell.ids.len() - first);
            for (probe, dots) in probes.iter_mut().zip(&dots) {
                let mut passed = 0;
                for lane in (0..LANES).step_by(len) {
                    let [dots, eases] = [dots, eases].map(|all| &all.0[lane..][..len]);
                    let (dots, eases) =
                        (S::f32s::from_slice(simd, dots), S::f32s::from_slice(simd, eases));
                    passed |= (probe.passes::<S>(dots, eases).to_bitmask() as u32) << lane;
                }
                if passed == 0 {
                    continue;
                }
                let query = &mut queries[probe.at];
                let mut waiting =
                    passed & present & other_marks(simd, &cell.marks[first..][..LANES], query.mark);
                while waiting != 0 {
                    let lane = waiting.trailing_zeros() as usize;
                    waiting &= waiting - 1;
                    let bound = (probe.base - f64::from(dots.0[lane])) * unscale
                        / (probe.ease + f64::from(eases.0[lane]));
                    if bound <= query.limit {
                        query.limit = offer(probe.at, cell.ids[first + lane], bound);
                    }
                }
                *probe = self.aim(*probe, query.limit);
            }
        }
    }
}

impl Cell {
    /// Makes room for all the sites, whose panels have `width` rows.
    fn fit(&mut self, width: usize) {
        let panels = self.ids.len().div_ceil(LANES);
        self.panels.resize(panels * width, Lanes([0.0; LANES]));
        self.marks.resize(panels * LANES, NONE);
        self.eases.resize(panels, 0.0);
    }
}

impl Query<'_> {
    /// A little less than the squared distance and spreads of any site that is this far away.
    #[inline(always)]
    fn least_gap(&self, distance: f64) -> f64 {
        (distance * distance + self.terms[0]) * (1.0 - 1e-9)
    }
}

/// The second, if the first is NaN.
#[inline(always)]
fn larger(x: f64, y: f64) -> f64 {
    if x > y { x } else { y }
}

impl Lanes {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, lane: usize) -> [S::f32s; 2] {
        let (low, high) = self.0[lane..][..2 * S::f32s::LEN].split_at(S::f32s::LEN);
        [S::f32s::from_slice(simd, low), S::f32s::from_slice(simd, high)]
    }
}

#[inline(always)]
fn other_marks<S: Simd>(simd: S, marks: &[u32], own: u32) -> u32 {
    let mut others = 0;
    for (i, marks) in marks.chunks_exact(S::u32s::LEN).enumerate() {
        others |= S::u32s::from_slice(simd, marks).simd_ne(own).to_bitmask() << (i * S::u32s::LEN);
    }
    others as u32
}

/// The nearest pivot and its gap. Any will do for a query whose gaps all overflow.
fn nearest(gaps: &[f64]) -> (usize, f64) {
    let home = (Near::least(gaps).id as usize).min(gaps.len() - 1);
    (home, gaps[home])
}

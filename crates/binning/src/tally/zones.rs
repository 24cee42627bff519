//! The later passes over numbers. Edges divide the line into zones, each either summed or listed.
//!
//! A summed zone gives one span for each binade in it, so that its sum is exact. A listed zone gives
//! each distinct value, or if they are too many the finest grid that fits, which the next pass looks into.
//! Cost: O(rows), and a sort of the listed rows. Heavy ties are counted in place and escape the sort.

use serde::{Deserialize, Serialize};

use super::{Grid, crowd::Crowd};
use crate::{
    counts::{Counts, Layout, add},
    key::{self, BINADES, FRACTION},
    locate::{CHUNK, Locator, odd_places},
    target::OutcomeRows,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ZonePlan {
    pub specials: Vec<f64>,
    /// The first key of each zone after the first, ascending.
    pub edges: Vec<u64>,
    pub listed: Vec<bool>,
    /// The listed zones that hold more rows than `most`.
    pub crowded: Vec<usize>,
    /// The most cells of a listed zone.
    pub most: usize,
    /// Whether anything but the listed zones is wanted. If not, those are the odd ones.
    pub summed: bool,
}

/// The values of one zone within one binade.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Span {
    pub low: u64,
    pub high: u64,
    /// The weighted sum of the values, in units of the binade.
    pub units: u128,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Zone {
    Summed(Vec<(Span, Vec<u64>)>),
    Listed(Grid),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Zones {
    most: usize,
    pub zones: Vec<Zone>,
    /// Missing, minus infinity, plus infinity, then each special code.
    pub others: Counts,
}

/// Counts the rows of one zone within one binade.
#[derive(Clone, Copy)]
struct Slot {
    span: Span,
    /// All ones in a listed zone, where the slot counts only the first value that reached it.
    exclusive: u64,
}

struct Counter<'a> {
    values: &'a [f64],
    outcomes: OutcomeRows<'a>,
    layout: Layout,
    plan: &'a ZonePlan,
    /// Made when a crowded zone first meets a second value.
    crowds: Vec<Option<Crowd>>,
    crowded: Vec<bool>,
    /// A zone and a binade both rise with the key, so their sum tells each pair apart. 0 is no slot yet.
    slot_of: Vec<u32>,
    slots: Vec<Slot>,
    counts: Counts,
    /// The listed rows' keys. Where a cell holds more than rows, `spilled_rows` has the rows too.
    spilled_keys: Vec<u64>,
    spilled_rows: Vec<(u64, usize)>,
}

impl<'a> Counter<'a> {
    fn new(
        values: &'a [f64],
        outcomes: OutcomeRows<'a>,
        layout: Layout,
        plan: &'a ZonePlan,
    ) -> Self {
        let (zones, others) = (plan.listed.len(), 3 + plan.specials.len());
        let mut slot_of = vec![0; zones + others + BINADES];
        slot_of[zones + BINADES..].iter_mut().zip(1..).for_each(|(entry, slot)| *entry = slot);
        let spills = if plan.listed == [true] { values.len() } else { 0 };
        let plain = layout.width() == 1;
        let mut crowded = vec![false; zones];
        plan.crowded.iter().for_each(|&zone| crowded[zone] = true);
        Counter {
            values,
            outcomes,
            layout,
            plan,
            crowds: (0..zones).map(|_| None).collect(),
            crowded,
            slot_of,
            slots: vec![
                Slot { span: Span { low: 0, high: 0, units: 0 }, exclusive: 0 };
                1 + others
            ],
            counts: Counts::zeros(layout.width(), 1 + others),
            spilled_keys: Vec::with_capacity(if plain { spills } else { 0 }),
            spilled_rows: Vec::with_capacity(if plain { 0 } else { spills }),
        }
    }

    /// `layout` is passed by value so that a constant one compiles to a loop without its branches.
    #[inline(always)]
    fn count(&mut self, layout: Layout, zones: usize, rows: impl Iterator<Item = (usize, i64)>) {
        let (values, outcomes) = (self.values, self.outcomes);
        for (row, zone) in rows {
            let (value, zone, weight) =
                (values[row], zone as usize, layout.weight_of_row(outcomes, row));
            if weight == 0 {
                continue;
            }
            let key = key::key(value);
            let entry = zone
                + std::hint::select_unpredictable(
                    zone < zones,
                    (key >> FRACTION) as usize,
                    BINADES,
                );
            let index = self.slot_of[entry] as usize;
            if index == 0 && self.open(entry, zone, key, row) {
                continue;
            }
            let index = if index == 0 { self.slots.len() - 1 } else { index };
            let Slot { span, exclusive } = &mut self.slots[index];
            if (key ^ span.low) & *exclusive != 0 {
                self.spill(layout, zone, key, row);
                continue;
            }
            (span.low, span.high) = (span.low.min(key), span.high.max(key));
            span.units += u128::from(key::units(value)) * u128::from(weight);
            layout.add_row(self.counts.get_mut(index), outcomes, row);
        }
    }

    /// Makes a slot. A listed one spills its first row, so that the list has its key. Returns whether it did.
    #[cold]
    fn open(&mut self, entry: usize, zone: usize, key: u64, row: usize) -> bool {
        let listed = self.plan.listed[zone];
        self.slot_of[entry] = self.slots.len() as u32;
        self.slots.push(Slot {
            span: Span { low: key, high: key, units: 0 },
            exclusive: if listed { u64::MAX } else { 0 },
        });
        (0..self.layout.width()).for_each(|_| self.counts.push(&[0]));
        if listed {
            self.spill_to_list(self.layout, key, row);
        }
        listed
    }

    #[inline(always)]
    fn spill(&mut self, layout: Layout, zone: usize, key: u64, row: usize) {
        if !self.crowded[zone] {
            return self.spill_to_list(layout, key, row);
        }
        let crowd =
            self.crowds[zone].get_or_insert_with(|| Crowd::new(self.plan.most, layout.width()));
        layout.add_row(crowd.cell(key), self.outcomes, row);
    }

    #[inline(always)]
    fn spill_to_list(&mut self, layout: Layout, key: u64, row: usize) {
        if layout.width() == 1 {
            self.spilled_keys.push(key)
        } else {
            self.spilled_rows.push((key, row))
        }
    }

    /// The distinct values among the spilled rows whose keys lie from `first` to before `end`.
    fn list(&self, first: u64, end: u64) -> Grid {
        let [start, stop] =
            [first, end].map(|edge| self.spilled_keys.partition_point(|&key| key < edge));
        let keys = &self.spilled_keys[start..stop];
        let [start, stop] =
            [first, end].map(|edge| self.spilled_rows.partition_point(|row| row.0 < edge));
        let rows = &self.spilled_rows[start..stop];
        let mut grid = Grid::new(0, self.layout.width(), keys.len() + rows.len());
        for run in keys.chunk_by(|a, b| a == b) {
            grid.keys.push(run[0]);
            grid.counts.push(&[run.len() as u64]);
        }
        let mut cell = vec![0; self.layout.width()];
        for run in rows.chunk_by(|a, b| a.0 == b.0) {
            run.iter().for_each(|&(_, row)| self.layout.add_row(&mut cell, self.outcomes, row));
            grid.keys.push(run[0].0);
            cell.iter_mut().for_each(|word| grid.counts.push(&[std::mem::take(word)]));
        }
        grid
    }

    fn finish(mut self) -> Zones {
        let plan = self.plan;
        self.spilled_keys.sort_unstable();
        self.spilled_rows.sort_unstable_by_key(|row| row.0);
        let mut others = Counts::with_capacity(self.layout.width(), 3 + plan.specials.len());
        self.counts.iter().skip(1).take(3 + plan.specials.len()).for_each(|cell| others.push(cell));
        let mut slots: Vec<(Span, &[u64])> = self
            .slots
            .iter()
            .map(|slot| slot.span)
            .zip(self.counts.iter())
            .skip(1 + others.len())
            .collect();
        slots.sort_unstable_by_key(|slot| slot.0.low);
        let mut slots = slots.into_iter().peekable();
        let mut zones = Vec::with_capacity(plan.listed.len());
        for ((&listed, crowd), (first, end)) in
            plan.listed.iter().zip(&self.crowds).zip(plan.bounds())
        {
            let inside = std::iter::from_fn(|| slots.next_if(|slot| slot.0.low < end));
            zones.push(if listed {
                let mut grid = self.list(first, end);
                inside.for_each(|(span, cell)| {
                    add(grid.counts.get_mut(grid.keys.partition_point(|&key| key < span.low)), cell)
                });
                if let Some(crowd) = crowd {
                    grid.merge(crowd.grid(), 0);
                }
                grid.limit(plan.most);
                Zone::Listed(grid)
            } else {
                Zone::Summed(inside.map(|(span, cell)| (span, cell.to_vec())).collect())
            });
        }
        Zones { most: plan.most, zones, others }
    }
}

impl ZonePlan {
    /// Each zone's first key, and the key after its last.
    pub(crate) fn bounds(&self) -> impl Iterator<Item = (u64, u64)> {
        [0].into_iter()
            .chain(self.edges.iter().copied())
            .zip(self.edges.iter().copied().chain([u64::MAX]))
    }
}

impl Zones {
    pub(super) fn of(
        values: &[f64],
        outcomes: OutcomeRows<'_>,
        layout: Layout,
        plan: &ZonePlan,
    ) -> Self {
        const PLAIN: Layout = Layout { weighted: false, classes: 0, numeric: false };
        const BINARY: Layout = Layout { classes: 2, ..PLAIN };
        let zones = plan.listed.len();
        let other = |place: usize| if plan.summed { (zones + place) as i32 } else { 0 };
        let exceptions = [f64::NEG_INFINITY, f64::INFINITY]
            .iter()
            .chain(&plan.specials)
            .copied()
            .zip((1..).map(other));
        let locator = Locator::new(
            plan.edges.iter().map(|&edge| key::value(edge)).collect(),
            exceptions.collect(),
            other(0),
        );
        let mut counter = Counter::new(values, outcomes, layout, plan);
        let (mut found, mut picked) = ([0; CHUNK], Vec::with_capacity(CHUNK));
        for (start, chunk) in (0..).step_by(CHUNK).zip(values.chunks(CHUNK)) {
            locator.locate_chunk(chunk, &mut found);
            let rows = (start..).zip(found[..chunk.len()].iter().copied());
            match layout {
                _ if !plan.summed => {
                    found[chunk.len()..].fill(0);
                    odd_places(&found, &mut picked);
                    let rows = picked.iter().map(|&row| (start + row, found[row]));
                    if layout == PLAIN {
                        counter.count(PLAIN, zones, rows)
                    } else {
                        counter.count(layout, zones, rows)
                    }
                }
                PLAIN => counter.count(PLAIN, zones, rows),
                BINARY => counter.count(BINARY, zones, rows),
                _ => counter.count(layout, zones, rows),
            }
        }
        counter.finish()
    }

    pub(crate) fn is_like(&self, other: &Zones) -> bool {
        let listed = |zone: &Zone| matches!(zone, Zone::Listed(_));
        (self.others.len(), self.others.width()) == (other.others.len(), other.others.width())
            && self.zones.iter().map(listed).eq(other.zones.iter().map(listed))
    }

    pub(super) fn merge(&mut self, other: Zones) {
        self.others.add_all(&other.others);
        for pair in self.zones.iter_mut().zip(other.zones) {
            match pair {
                (Zone::Listed(grid), Zone::Listed(more)) => {
                    grid.merge(more, 0);
                    grid.limit(self.most);
                }
                (Zone::Summed(spans), Zone::Summed(more)) => {
                    more.into_iter().for_each(|span| merge_span(spans, span))
                }
                _ => {}
            }
        }
    }
}

fn merge_span(spans: &mut Vec<(Span, Vec<u64>)>, (new, cell): (Span, Vec<u64>)) {
    match spans.binary_search_by_key(&(new.low >> FRACTION), |(span, _)| span.low >> FRACTION) {
        Ok(place) => {
            let (span, counts) = &mut spans[place];
            *span = Span {
                low: span.low.min(new.low),
                high: span.high.max(new.high),
                units: span.units + new.units,
            };
            add(counts, &cell);
        }
        Err(place) => spans.insert(place, (new, cell)),
    }
}

//! Nearest sites among few columns: a kd-tree (Bentley 1975) read eight children at a time.
//!
//! Sites are ordered by median splits, and each eight make a node of the level above. A node keeps
//! its children's boxes side by side, so one vector gives all eight bounds. Building costs
//! O(n log n) and a search about O(log n).
//!
//! Invariant: a child's lanes bound every site below it. Rounding is monotone, so they do so bit
//! for bit.

mod packet;

use fearless_simd::{Level, Simd, dispatch, f64x8, prelude::*};

use super::{NONE, Near, Query, Sites};
use crate::{
    Points,
    tree::numbering::Link,
    work::{vec_of, worth_sharing},
};

const WIDE: usize = 8;
/// Enough levels for 2^32 sites.
const DEEPEST: usize = 12;
/// The mark of a child whose sites have several.
const MIXED: f64 = -1.0;
/// Takes a value just below itself. Any nearest site will do, and on a lattice most of the boxes
/// within reach could only tie.
const UNDER: f64 = 1.0 - f64::EPSILON / 2.0;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Lanes([f64; WIDE]);

/// A leaf is its sites' coordinates; a higher node is its children's low corners, then their high
/// ones. Both end with the least spread and greatest ease, or for plain sites with the mark.
#[derive(Clone, Debug)]
pub(crate) struct KdTree {
    levels: Vec<Vec<Lanes>>,
    /// The site in each slot of the leaves.
    ids: Vec<u32>,
    slots: Vec<u32>,
    columns: usize,
    plain: bool,
    simd: Level,
}

/// A node's children that a search has yet to rule out.
#[derive(Clone, Copy)]
struct Open<S: Simd> {
    bounds: f64x8<S>,
    waiting: u64,
    node: usize,
}

impl KdTree {
    pub(super) fn lay_out(centres: &Points, ids: &[u32]) -> Self {
        let mut words: Vec<u64> = vec_of(ids.len(), |at| ids[at].into());
        arrange(centres, &mut words);
        let (ids, slots) =
            (words.iter().map(|&word| word as u32).collect(), vec![NONE; centres.rows()]);
        Self {
            levels: Vec::new(),
            ids,
            slots,
            columns: centres.columns(),
            plain: true,
            simd: Level::new(),
        }
    }

    pub(super) fn load(&mut self, sites: &Sites) {
        self.plain = sites.terms.is_empty();
        let mut children = self.ids.len();
        while self.levels.is_empty() || children > 1 {
            children = children.div_ceil(WIDE);
            self.levels.push(vec_of(children * self.width(self.levels.len()), |_| {
                Lanes([f64::INFINITY; WIDE])
            }));
        }
        for slot in 0..self.ids.len().next_multiple_of(WIDE) {
            self.write(sites, slot, self.ids.get(slot).copied().unwrap_or(NONE));
        }
        self.refit_all();
    }

    #[inline(always)]
    fn width(&self, level: usize) -> usize {
        self.columns * (1 + usize::from(level > 0)) + 2 - usize::from(self.plain)
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = u32> {
        self.ids.iter().copied().filter(|&id| id != NONE)
    }

    pub(super) fn renumber(&mut self) {
        self.ids = (0..self.ids.len() as u32).collect();
    }

    pub(super) fn effort(&self) -> usize {
        (20 * self.columns * self.columns).min(self.ids.len() * self.columns / 4) + 50
    }

    /// Puts a site in a slot. An empty slot lies at infinity.
    #[inline]
    fn write(&mut self, sites: &Sites, slot: usize, id: u32) {
        let (width, lane) = (self.width(0), slot % WIDE);
        let (place, rest) =
            self.levels[0][slot / WIDE * width..][..width].split_at_mut(self.columns);
        let (terms, mark) = if id == NONE {
            place.iter_mut().for_each(|lanes| lanes.0[lane] = f64::INFINITY);
            ([f64::INFINITY, 0.0], MIXED)
        } else {
            let site = sites.query(id);
            place.iter_mut().zip(site.centre).for_each(|(lanes, &x)| lanes.0[lane] = x);
            self.slots[id as usize] = slot as u32;
            (site.terms, site.mark.into())
        };
        match rest {
            [marks] => marks.0[lane] = mark,
            _ => rest.iter_mut().zip(terms).for_each(|(lanes, term)| lanes.0[lane] = term),
        }
    }

    pub(super) fn merge(&mut self, sites: &Sites, pairs: &[Link]) {
        for &Link { a: kept, b: gone, .. } in pairs {
            let freed = self.slots[gone as usize] as usize;
            self.write(sites, self.slots[kept as usize] as usize, kept);
            self.write(sites, freed, NONE);
            self.ids[freed] = NONE;
        }
        if 4 * WIDE * pairs.len() > self.ids.len() {
            return self.refit_all();
        }
        dispatch!(self.simd, simd => {
            for id in pairs.iter().flat_map(|pair| [pair.a, pair.b]) {
                let (mut level, mut node) = (0, self.slots[id as usize] as usize / WIDE);
                while level + 1 < self.levels.len() && self.refit(simd, level, node) {
                    (level, node) = (level + 1, node / WIDE);
                }
            }
        });
    }

    /// For renumbered sites, whose ids are their slots.
    pub(super) fn remark(&mut self, sites: &Sites) {
        let mut marks: Vec<f64> = Vec::new();
        for level in 0..self.levels.len() {
            let width = self.width(level);
            let nodes = self.levels[level].chunks_exact_mut(width).enumerate();
            let mark = |child: usize| match level {
                0 => sites.marks.get(child).map(|&mark| mark.into()),
                _ => marks.get(child).copied(),
            };
            let write = |(node, lanes): (usize, &mut [Lanes])| {
                let own: [f64; WIDE] =
                    std::array::from_fn(|lane| mark(node * WIDE + lane).unwrap_or(MIXED));
                lanes[width - 1] = Lanes(own);
                if own.iter().fold(true, |same, &mark| same & (mark == own[0])) {
                    own[0]
                } else {
                    MIXED
                }
            };
            marks = nodes.map(write).collect();
        }
    }

    fn refit_all(&mut self) {
        dispatch!(self.simd, simd => {
            for level in 0..self.levels.len() - 1 {
                for node in 0..self.levels[level].len() / self.width(level) {
                    self.refit(simd, level, node);
                }
            }
        });
    }

    /// Sums up a node in its parent's lanes, and says whether they changed.
    #[inline(always)]
    fn refit<S: Simd>(&mut self, simd: S, level: usize, node: usize) -> bool {
        let (columns, width, above) = (self.columns, self.width(level), self.width(level + 1));
        let (lower, upper) = self.levels.split_at_mut(level + 1);
        let (own, parent) =
            (&lower[level][node * width..][..width], &mut upper[0][node / WIDE * above..][..above]);
        let mut changed = false;
        let mut set = |at: usize, value| {
            changed |= std::mem::replace(&mut parent[at].0[node % WIDE], value) != value
        };
        let present = own[0].load(simd).simd_lt(f64::INFINITY);
        let nothing = f64x8::splat(simd, f64::NEG_INFINITY);
        for column in 0..columns {
            let high = own[column + if level > 0 { columns } else { 0 }].load(simd);
            set(column, own[column].load(simd).reduce_min());
            set(columns + column, present.select(high, nothing).reduce_max());
        }
        let last = own[width - 1];
        if self.plain {
            set(above - 1, MIXED);
        } else {
            set(above - 2, own[width - 2].load(simd).reduce_min());
            set(above - 1, present.select(last.load(simd), f64x8::splat(simd, 0.0)).reduce_max());
        }
        changed
    }

    #[inline(always)]
    fn open<S: Simd>(&self, simd: S, query: &Query, level: usize, node: usize) -> Open<S> {
        let width = self.width(level);
        let lanes = &self.levels[level][node * width..][..width];
        let mut bounds = f64x8::splat(simd, 0.0);
        if level == 0 {
            for (place, &x) in lanes.iter().zip(query.centre) {
                let gap = place.load(simd) - x;
                bounds += gap * gap;
            }
        } else {
            for ((low, high), &x) in lanes.iter().zip(&lanes[self.columns..]).zip(query.centre) {
                let gap = low.load(simd).max(high.load(simd).min(x)) - x;
                bounds += gap * gap;
            }
        }
        let last = lanes[width - 1].load(simd);
        if self.plain {
            return Open {
                bounds,
                waiting: last.simd_ne(f64::from(query.mark)).to_bitmask(),
                node,
            };
        }
        let bounds =
            (bounds + (lanes[width - 2].load(simd) + query.terms[0])) / (last + query.terms[1]);
        Open { bounds, waiting: 0xff, node }
    }

    /// Searches for each query, and returns the number of nodes opened. A site starts in its own
    /// leaf and climbs, so that its limit is tight before any box is tried.
    pub(super) fn scan(
        &self,
        queries: &mut [Query],
        mut offer: impl FnMut(usize, u32, f64) -> f64,
    ) -> usize {
        dispatch!(self.simd, simd => {
            let mut path = [Open { bounds: f64x8::splat(simd, 0.0), waiting: 0, node: 0 }; DEEPEST];
            let mut opened = 0;
            for (at, query) in queries.iter_mut().enumerate() {
                let home = self.slots.get(query.id as usize).map(|&slot| slot as usize);
                for top in if home.is_some() { 0 } else { self.levels.len() - 1 }..self.levels.len()
                {
                    let child = home.map(|slot| slot >> (3 * top));
                    let (mut level, mut open) =
                        (top, self.open(simd, query, top, child.unwrap_or(0) / WIDE));
                    open.waiting &= !child.map_or(0, |child| 1 << (child % WIDE));
                    loop {
                        open.waiting &= open.bounds.simd_le(query.limit).to_bitmask();
                        if open.waiting == 0 {
                            if level == top {
                                break;
                            }
                            level += 1;
                            open = path[level];
                            continue;
                        }
                        let (lane, bound) = open.take_nearest(simd);
                        let child = open.node * WIDE + lane;
                        if level == 0 {
                            query.limit = offer(at, self.ids[child], bound);
                        } else {
                            path[level] = open;
                            level -= 1;
                            open = self.open(simd, query, level, child);
                            opened += 1;
                        }
                    }
                }
            }
            opened
        })
    }

    /// The share of the nodes that a search for a site's nearest neighbour opens.
    pub(super) fn share_visited(&self, sites: &Sites) -> f64 {
        let mut queries: Vec<Query> =
            self.ids().step_by(self.ids.len().div_ceil(64)).map(|id| sites.query(id)).collect();
        let mut found = vec![Near::NOTHING; queries.len()];
        let opened = self.scan(&mut queries, |at, id, value| UNDER * found[at].offer(value, id));
        (opened * WIDE) as f64 / (queries.len() * self.ids.len()) as f64
    }
}

impl Lanes {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> f64x8<S> {
        f64x8::load_array_ref(simd, &self.0)
    }
}

impl<S: Simd> Open<S> {
    #[inline(always)]
    fn take_nearest(&mut self, simd: S) -> (usize, f64) {
        if self.waiting.is_power_of_two() {
            let lane = std::mem::take(&mut self.waiting).trailing_zeros() as usize % WIDE;
            return (lane, self.bounds[lane]);
        }
        let waiting = <f64x8<S> as SimdBase<S>>::Mask::from_bitmask(simd, self.waiting);
        let least = waiting.select(self.bounds, f64x8::splat(simd, f64::INFINITY)).reduce_min();
        let lane =
            (self.bounds.simd_eq(least).to_bitmask() & self.waiting).trailing_zeros() as usize;
        self.waiting &= !(1 << lane);
        (lane, least)
    }
}

/// Orders ids, held in the low half of each word, so that every aligned run of 8^k is one cell.
fn arrange(points: &Points, words: &mut [u64]) {
    if words.len() <= WIDE {
        return;
    }
    let (values, columns) = (points.values(), points.columns());
    let value = |word: u64, column: usize| values[word as u32 as usize * columns + column];
    let step = words.len().div_ceil(if columns > 3 { 32 } else { 16 });
    let spread = |column: usize| {
        let origin = value(words[0], column);
        let offsets = words.iter().step_by(step).map(|&word| value(word, column) - origin);
        let (sum, squares) =
            offsets.fold((0.0, 0.0), |(sum, squares), x| (sum + x, squares + x * x));
        (squares - sum * sum / words.len().div_ceil(step) as f64, column)
    };
    let (squares, column) =
        (0..columns).map(spread).fold((0.0, 0), |a, b| if b.0 > a.0 { b } else { a });
    let (origin, scale) = (value(words[0], column), squares.sqrt().max(1e-150).recip());
    for word in words.iter_mut() {
        let bits = (((value(*word, column) - origin) * scale) as f32).to_bits();
        let key = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
        *word = u64::from(key) << 32 | u64::from(*word as u32);
    }
    let cell = WIDE.pow((words.len() - 1).ilog(WIDE));
    let split = words.len().div_ceil(cell) / 2 * cell;
    words.select_nth_unstable(split);
    let shared = worth_sharing(50 * words.len());
    let (low, high) = words.split_at_mut(split);
    if shared {
        rayon::join(|| arrange(points, low), || arrange(points, high));
    } else {
        arrange(points, low);
        arrange(points, high);
    }
}

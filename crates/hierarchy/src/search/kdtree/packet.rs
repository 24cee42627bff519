//! Searches from up to eight neighbouring sites at once, one in each lane.
//!
//! Neighbours open much the same nodes, so they can share one walk and its mispredicted branches,
//! and a leaf's sites enter their results without any branch.

use fearless_simd::{Simd, dispatch, f64x8, prelude::*};

use super::{DEEPEST, KdTree, Lanes, UNDER, WIDE};
use crate::search::{NONE, Near, Shortlist, Sites, entry::ID};

/// What a packet keeps of the sites that it meets.
trait Keep<S: Simd> {
    fn limits(&self) -> f64x8<S>;
    fn offer(&mut self, values: f64x8<S>, id: u32);
}

struct Best<S: Simd> {
    simd: S,
    values: f64x8<S>,
    ids: f64x8<S>,
}

impl<S: Simd> Keep<S> for Best<S> {
    #[inline(always)]
    fn limits(&self) -> f64x8<S> {
        self.values * UNDER
    }

    #[inline(always)]
    fn offer(&mut self, values: f64x8<S>, id: u32) {
        let id = f64x8::splat(self.simd, id.into());
        let tied = values.simd_eq(self.values).select(id.min(self.ids), self.ids);
        self.ids = values.simd_lt(self.values).select(id, tied);
        self.values = values.min(self.values);
    }
}

/// The entries of eight [`Shortlist`]s. Read as doubles they order the same, and compare faster.
impl<S: Simd, const K: usize> Keep<S> for [f64x8<S>; K] {
    #[inline(always)]
    fn limits(&self) -> f64x8<S> {
        f64x8::from_bits(self[K - 1].to_bits() & !ID)
    }

    #[inline(always)]
    fn offer(&mut self, values: f64x8<S>, id: u32) {
        let entry = f64x8::from_bits(values.to_bits() & !ID | u64::from(id));
        let mut moving = values.simd_le(f64::MAX).select(entry, self[K - 1]);
        for entry in self {
            (*entry, moving) = (moving.min(*entry), moving.max(*entry));
        }
    }
}

/// Each lane's site. Spare lanes repeat the last.
struct Packet {
    centres: Vec<Lanes>,
    spreads: Lanes,
    eases: Lanes,
    slots: Lanes,
    /// The leaves that hold the sites, as bits, and the node that holds those.
    leaves: u64,
    node: usize,
}

impl KdTree {
    pub(in crate::search) fn nearest(&self, sites: &Sites, ids: &[u32], mut found: &mut [Near]) {
        let mut packet = Packet::new(if ids.len() > 2 { self.columns } else { 0 });
        for ids in self.packets(ids) {
            let here;
            (here, found) = found.split_at_mut(ids.len());
            if ids.len() <= 2 {
                for (&id, found) in ids.iter().zip(here) {
                    self.scan(&mut [sites.query(id)], |_, id, value| {
                        UNDER * found.offer(value, id)
                    });
                }
                continue;
            }
            packet.hold(self, sites, ids);
            dispatch!(self.simd, simd => {
                let mut best = Best {
                    simd,
                    values: f64x8::splat(simd, f64::MAX),
                    ids: f64x8::splat(simd, NONE.into()),
                };
                self.walk(simd, &packet, &mut best);
                for (lane, found) in here.iter_mut().enumerate() {
                    *found = Near { value: best.values[lane], id: best.ids[lane] as u32 };
                }
            });
        }
    }

    pub(in crate::search) fn shortlist<const K: usize>(
        &self,
        sites: &Sites,
        ids: &[u32],
        lists: &mut [Shortlist<K>],
    ) {
        let (mut packet, mut lists) = (Packet::new(self.columns), lists.iter_mut());
        for ids in self.packets(ids) {
            packet.hold(self, sites, ids);
            dispatch!(self.simd, simd => {
                let mut entries = [f64x8::splat(simd, f64::from_bits(Shortlist::<K>::EMPTY.0[0])); K];
                self.walk(simd, &packet, &mut entries);
                for (lane, list) in (0..ids.len()).zip(&mut lists) {
                    list.0.iter_mut().zip(&entries).for_each(|(entry, lanes)| *entry = lanes[lane].to_bits());
                }
            });
        }
    }

    /// Runs of sites whose leaves share a parent.
    fn packets<'i>(&self, ids: &'i [u32]) -> impl Iterator<Item = &'i [u32]> {
        let node = |id: u32| self.slots[id as usize] as usize / (WIDE * WIDE);
        ids.chunk_by(move |&a, &b| node(a) == node(b)).flat_map(|ids| ids.chunks(WIDE))
    }

    /// Meets the packet's own leaves, then climbs and descends into each sibling within a limit.
    #[inline(always)]
    fn walk<S: Simd>(&self, simd: S, packet: &Packet, keep: &mut impl Keep<S>) {
        let mut leaves = packet.leaves;
        while leaves != 0 {
            self.meet(simd, packet, packet.node * WIDE + leaves.trailing_zeros() as usize, keep);
            leaves &= leaves - 1;
        }
        let mut path = [(0, 0); DEEPEST];
        let mut bounds = [[f64x8::splat(simd, 0.0); WIDE]; DEEPEST];
        let (mut ancestor, mut seen) = (packet.node, packet.leaves);
        for top in 1..self.levels.len() {
            let (mut level, mut node) = (top, ancestor);
            let mut waiting =
                self.reached(simd, packet, (top, node), keep.limits(), &mut bounds[top]) & !seen;
            while waiting != 0 || level < top {
                if waiting == 0 {
                    level += 1;
                    (node, waiting) = path[level];
                    continue;
                }
                let lane = waiting.trailing_zeros() as usize % WIDE;
                waiting &= waiting - 1;
                if !bounds[level][lane].simd_le(keep.limits()).any_true() {
                    continue;
                }
                if level == 1 {
                    self.meet(simd, packet, node * WIDE + lane, keep);
                } else {
                    path[level] = (node, waiting);
                    (level, node) = (level - 1, node * WIDE + lane);
                    waiting = self.reached(
                        simd,
                        packet,
                        (level, node),
                        keep.limits(),
                        &mut bounds[level],
                    );
                }
            }
            (ancestor, seen) = (ancestor / WIDE, 1 << (ancestor % WIDE));
        }
    }

    /// The bounds from the packet to each child of a node, or to each site of a leaf.
    #[inline(always)]
    fn bounds<S: Simd>(
        &self,
        simd: S,
        packet: &Packet,
        level: usize,
        node: usize,
    ) -> [f64x8<S>; WIDE] {
        let width = self.width(level);
        let lanes = &self.levels[level][node * width..][..width];
        let mut bounds = [f64x8::splat(simd, 0.0); WIDE];
        for (column, centres) in packet.centres.iter().enumerate() {
            let (x, low, high) =
                (centres.load(simd), &lanes[column], &lanes[column + level.min(1) * self.columns]);
            for (child, bound) in bounds.iter_mut().enumerate() {
                let gap = if level == 0 {
                    x - low.0[child]
                } else {
                    x - x.min(high.0[child]).max(low.0[child])
                };
                *bound += gap * gap;
            }
        }
        if !self.plain {
            let (spreads, eases) = (packet.spreads.load(simd), packet.eases.load(simd));
            for (child, bound) in bounds.iter_mut().enumerate() {
                *bound = (*bound + (spreads + lanes[width - 2].0[child]))
                    / (eases + lanes[width - 1].0[child]);
            }
        }
        bounds
    }

    /// The children of a node that lie within some lane's limit, as bits.
    #[inline(always)]
    fn reached<S: Simd>(
        &self,
        simd: S,
        packet: &Packet,
        (level, node): (usize, usize),
        limits: f64x8<S>,
        bounds: &mut [f64x8<S>; WIDE],
    ) -> u64 {
        *bounds = self.bounds(simd, packet, level.max(1), node);
        let mut reached = 0;
        for (child, bound) in bounds.iter().enumerate() {
            reached |= u64::from(bound.simd_le(limits).any_true()) << child;
        }
        reached
    }

    #[inline(always)]
    fn meet<S: Simd>(&self, simd: S, packet: &Packet, leaf: usize, keep: &mut impl Keep<S>) {
        let (values, nowhere) =
            (self.bounds(simd, packet, 0, leaf), f64x8::splat(simd, f64::INFINITY));
        let own = packet.slots.load(simd) - (leaf * WIDE) as f64;
        for (lane, values) in values.into_iter().enumerate() {
            let id = self.ids.get(leaf * WIDE + lane).copied().unwrap_or(NONE);
            keep.offer(own.simd_eq(lane as f64).select(nowhere, values), id);
        }
    }
}

impl Packet {
    fn new(columns: usize) -> Self {
        let zeros = Lanes([0.0; WIDE]);
        Self {
            centres: vec![zeros; columns],
            spreads: zeros,
            eases: zeros,
            slots: zeros,
            leaves: 0,
            node: 0,
        }
    }

    #[inline]
    fn hold(&mut self, tree: &KdTree, sites: &Sites, ids: &[u32]) {
        self.leaves = 0;
        for lane in 0..WIDE {
            let site = sites.query(ids[lane.min(ids.len() - 1)]);
            let slot = tree.slots[site.id as usize] as usize;
            self.centres.iter_mut().zip(site.centre).for_each(|(centres, &x)| centres.0[lane] = x);
            [self.spreads.0[lane], self.eases.0[lane]] = site.terms;
            self.slots.0[lane] = slot as f64;
            self.leaves |= 1 << (slot / WIDE % WIDE);
            self.node = slot / (WIDE * WIDE);
        }
    }
}

//! The driver for centroid and median linkage, where a merge can bring a cluster nearer to a third.
//!
//! Clusters wait in a heap under the value of their last search, and search again only if they
//! reach the top after their neighbour has merged (Müllner, arXiv 1109.2378). That takes a few
//! searches a merge.
//!
//! Invariant: of any two clusters, one waits under a value no greater than the value between them.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::Clusters;
use crate::{Result, search::Near, sort::sort_key, tree::numbering::Link, work::Work};

pub(super) fn link(clusters: &mut dyn Clusters, count: usize, work: &Work) -> Result<Vec<Link>> {
    let ids: Vec<u32> = (0..count as u32).collect();
    let mut nearest = vec![Near::NOTHING; count];
    clusters.search(&ids, &mut nearest, work, 0.2 * work.remaining())?;
    let share = work.remaining() / count as f64;
    // An entry is a value, a cluster and the number of merges made before its search.
    let entry = |near: Near, id: u32, time: usize| Reverse((sort_key(near.value), id, time as u32));
    let mut heap: BinaryHeap<_> =
        nearest.iter().zip(ids).map(|(&near, id)| entry(near, id, 0)).collect();
    let mut changed = vec![0; count];
    let mut links = Vec::with_capacity(count - 1);
    while let Some(Reverse((_, mut id, searched))) = heap.pop() {
        if changed[id as usize] > searched {
            continue;
        }
        let near = nearest[id as usize];
        if changed[near.id as usize] <= searched {
            let mut pair = [Link { a: id.min(near.id), b: id.max(near.id), value: near.value }];
            clusters.merge(&mut pair, work)?;
            let [link] = pair;
            links.push(link);
            if links.len() == count - 1 {
                break;
            }
            (changed[link.a as usize], changed[link.b as usize]) = (links.len() as u32, u32::MAX);
            work.advance(share);
            id = link.a;
        }
        clusters.search(&[id], &mut nearest, work, 0.0)?;
        heap.push(entry(nearest[id as usize], id, links.len()));
    }
    Ok(links)
}

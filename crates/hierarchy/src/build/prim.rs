//! Single linkage under any distances: Prim's minimum spanning tree (Gower and Ross 1969).
//!
//! Each pair is measured once, in O(n²) time and O(n) memory.
//!
//! Invariant: each point outside the spanning tree knows its nearest point inside.

use fearless_simd::{Level, dispatch};

use super::Problem;
use crate::{Result, search::Near, tree::numbering::Link, work::Work};

pub(super) fn link(problem: &Problem, work: &Work) -> Result<Vec<Link>> {
    let count = problem.len();
    let mut outside = problem.targets((1..count as u32).collect());
    let (mut gaps, mut sources) = (vec![f64::MAX; count - 1], vec![0_u32; count - 1]);
    let mut values = vec![0.0; count - 1];
    let mut links = Vec::with_capacity(count - 1);
    let mut newest = 0;
    for left in (1..count).rev() {
        let effort = left * problem.effort();
        let stretch = if crate::work::worth_sharing(effort) {
            left.div_ceil(8).next_multiple_of(16)
        } else {
            left
        };
        let tasks = values[..left]
            .chunks_mut(stretch)
            .zip(gaps.chunks_mut(stretch))
            .zip(sources.chunks_mut(stretch));
        let share = 2.0 * left as f64 / (count * count) as f64;
        work.try_each(
            tasks.enumerate(),
            stretch * problem.effort(),
            share,
            |(at, ((values, gaps), sources))| {
                outside.fill(
                    &[newest],
                    at * stretch..at * stretch + values.len(),
                    &mut [values],
                )?;
                dispatch!(Level::new(), _ => for ((&value, gap), source) in
                    values.iter().zip(gaps).zip(sources)
                {
                    (*gap, *source) = if value < *gap { (value, newest) } else { (*gap, *source) };
                });
                Ok(())
            },
        )?;
        let at = Near::least(&gaps).id as usize;
        newest = outside.swap_remove(at);
        links.push(Link { a: sources.swap_remove(at), b: newest, value: gaps.swap_remove(at) });
    }
    Ok(links)
}

//! Sorting by a floating-point key at the speed of sorting integers.
//!
//! Each key's high bits are packed with its index into one word. Only runs whose high bits agree
//! are left to a comparison.

use std::cmp::Ordering;

use rayon::prelude::*;

use crate::work::{vec_of, worth_sharing};

/// An integer that sorts as the value does, with both zeros equal and every NaN last.
#[inline]
pub(crate) fn sort_key(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    if value.is_nan() { u64::MAX } else { bits ^ (((bits as i64 >> 63) as u64) | 1 << 63) }
}

/// Orders rows by their first differing value.
pub(crate) fn compare_rows(a: &[f64], b: &[f64]) -> Ordering {
    a.iter()
        .zip(b)
        .map(|(&a, &b)| sort_key(a).cmp(&sort_key(b)))
        .find(|order| order.is_ne())
        .unwrap_or(Ordering::Equal)
}

/// A hash of a row's values that is the same on every machine.
pub(crate) fn fingerprint(row: &[f64]) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    row.iter().fold(0, |hash, &value| (hash ^ sort_key(value)).wrapping_mul(ODD).rotate_left(29))
}

/// The indexes below `count` in the order of `compare`, which must agree with the keys where they
/// differ.
/// Equal items stay in the order of their indexes.
pub(crate) fn order_by(
    count: usize,
    key: impl Fn(usize) -> f64 + Sync,
    compare: impl Fn(usize, usize) -> Ordering + Sync,
) -> Vec<u32> {
    let low = count.next_power_of_two() as u64 - 1;
    let mut words = vec_of(count, |index| sort_key(key(index)) & !low | index as u64);
    sort_words(&mut words, 3);
    let tied = |a: &u64, b: &u64| a ^ b <= low;
    let settle =
        |run: &mut [u64]| run.sort_by(|a, b| compare((a & low) as usize, (b & low) as usize));
    if worth_sharing(10 * words.len()) {
        words.par_chunk_by_mut(tied).for_each(settle);
    } else {
        words.chunk_by_mut(tied).for_each(settle);
    }
    vec_of(count, |at| (words[at] & low) as u32)
}

/// The standard sort on a few parts at once, which is faster than rayon's own.
fn sort_words(words: &mut [u64], splits: u32) {
    if splits == 0 || !worth_sharing(10 * words.len()) || words.is_sorted() {
        return words.sort_unstable();
    }
    let (low, _, high) = words.select_nth_unstable(words.len() / 2);
    rayon::join(|| sort_words(low, splits - 1), || sort_words(high, splits - 1));
}

//! Sums that do not depend on the order of their terms.
//!
//! Problem: a mean that moves by one bit when rows are shuffled can break a tie the other way.
//! Source: fixed-point accumulation. Each term is cut to a multiple of 2^-88 and added as an
//! integer.
//! Cost: two conversions and one 128-bit addition a term.
//! Invariant: terms are below 4 in size, which leaves room for 2^37 of them.

use serde::{Deserialize, Serialize};

const HALF_BITS: u32 = 44;
const HALF: f64 = (1u64 << HALF_BITS) as f64;

/// An exact, mergeable sum of terms that the caller has brought near 1 with [`unit`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sum(i128);

impl Sum {
    pub(crate) const ZERO: Self = Self(0);

    #[inline]
    pub(crate) fn add(&mut self, term: f64) {
        // Two 64-bit conversions are instructions; one to 128 bits is a library call.
        let high = (term * HALF) as i64;
        let low = ((term * HALF - high as f64) * HALF) as i64;
        self.merge(Self((i128::from(high) << HALF_BITS) + i128::from(low)));
    }

    /// Adds the unrounded product, so that a whole weight does what repeating the term does.
    #[inline]
    pub(crate) fn add_product(&mut self, term: f64, weight: f64) {
        let product = term * weight;
        self.add(product);
        if weight != 1.0 {
            self.add(term.mul_add(weight, -product));
        }
    }

    #[inline]
    pub(crate) fn merge(&mut self, other: Self) {
        self.0 = self.0.wrapping_add(other.0);
    }

    pub(crate) fn value(self) -> f64 {
        self.0 as f64 / HALF / HALF
    }
}

/// The power of two that brings `largest` into [1, 2) when it divides it, as far as doubles reach.
pub(crate) fn unit(largest: f64) -> f64 {
    const EXPONENT: u64 = 0x7ff << 52;
    f64::from_bits(largest.to_bits() & EXPONENT).clamp(f64::MIN_POSITIVE, 2f64.powi(1023))
}

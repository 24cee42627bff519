//! Minkowski's distance under any power, in steps that vectorise.
//!
//! A call of `powf` for each cell would take nearly all the time, so the powers come from two series.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// The distances from rows to the lanes of a panel, over the columns that both have. Differences are
/// divided by the largest, so that no power overflows.
#[inline(always)]
pub(super) fn tile<const R: usize, const L: usize>(
    rows: [&[f64]; R],
    panel: &[[f64; L]],
    power: f64,
) -> [[f64; L]; R] {
    let mut distances = [[0.0; L]; R];
    for (distances, row) in distances.iter_mut().zip(rows) {
        let (mut largest, mut shared, mut sums) = ([0.0; L], [0.0; L], [0.0; L]);
        for (a, lanes) in row.iter().zip(panel) {
            for l in 0..L {
                let gap = (a - lanes[l]).abs();
                largest[l] = if gap > largest[l] { gap } else { largest[l] };
                shared[l] += if gap.is_nan() { 0.0 } else { 1.0 };
            }
        }
        for (a, lanes) in row.iter().zip(panel) {
            let mut ratios = [0.0; L];
            (0..L).for_each(|l| ratios[l] = (a - lanes[l]).abs() / largest[l]);
            let terms = powers(ratios, power);
            (0..L).for_each(|l| sums[l] += terms[l]);
        }
        for l in (0..L).filter(|&l| largest[l] > 0.0) {
            let sum = sums[l] * (panel.len() as f64 / shared[l]);
            distances[l] = largest[l] * sum.powf(power.recip());
        }
    }
    distances
}

/// Numbers from 0 to 1 to a positive power, to within 1e-15. NaN gives 0.
#[inline(always)]
fn powers<const L: usize>(numbers: [f64; L], power: f64) -> [f64; L] {
    /// Adding this leaves the nearest whole number in the low bits of a double.
    const ROUNDER: f64 = 1.5 * (1_u64 << 52) as f64;
    const ONE: u64 = 1_f64.to_bits();
    // A number is 2^e m, with m within a factor √2 of 1, and ln m = 2 atanh((m - 1) / (m + 1)).
    let (mut exponents, mut ratios, mut sums) = ([0.0; L], [0.0; L], [0.0; L]);
    for l in 0..L {
        let bits = numbers[l].to_bits();
        let biased = bits.wrapping_add(ONE - FRAC_1_SQRT_2.to_bits()) >> 52;
        let m = f64::from_bits(bits.wrapping_sub(biased << 52).wrapping_add(ONE));
        exponents[l] = f64::from_bits(ROUNDER.to_bits() + biased) - (ROUNDER + 1023.0);
        ratios[l] = (m - 1.0) / (m + 1.0);
    }
    for k in (0..11).rev() {
        let coefficient = 2.0 * LOG2_E / f64::from(2 * k + 1);
        (0..L).for_each(|l| sums[l] = sums[l] * (ratios[l] * ratios[l]) + coefficient);
    }
    // Its power is 2^n e^r, with n whole and r at most half of ln 2.
    let (mut twos, mut rests) = ([0.0; L], [0.0; L]);
    for l in 0..L {
        let log = power * (exponents[l] + ratios[l] * sums[l]);
        let log = if log > -1022.0 { log } else { -1022.0 };
        let whole = log + ROUNDER;
        let two = f64::from_bits((whole.to_bits() << 52).wrapping_add(ONE));
        twos[l] = if numbers[l] > 0.0 { two } else { 0.0 };
        rests[l] = if numbers[l] > 0.0 { (log - (whole - ROUNDER)) * LN_2 } else { 0.0 };
    }
    sums = [0.0; L];
    for coefficient in INVERSE_FACTORIALS.into_iter().rev() {
        (0..L).for_each(|l| sums[l] = sums[l] * rests[l] + coefficient);
    }
    (0..L).for_each(|l| sums[l] *= twos[l]);
    sums
}

const INVERSE_FACTORIALS: [f64; 14] = {
    let (mut all, mut k) = ([1.0; 14], 1);
    while k < all.len() {
        all[k] = all[k - 1] / k as f64;
        k += 1;
    }
    all
};

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::powers;

    #[test]
    fn powers_agree_with_the_standard_library() {
        let mut rng = StdRng::seed_from_u64(1);
        for _ in 0..100_000 {
            let number = rng.random::<f64>().powi(rng.random_range(1..20));
            let power = 10_f64.powf(rng.random_range(-2.0..3.0));
            let [found] = powers([number], power);
            assert!((found - number.powf(power)).abs() < 1e-15, "{number} to the {power}");
        }
        assert_eq!(powers([0.0, 1.0, f64::NAN, 0.25], 0.5), [0.0, 1.0, 0.0, 0.5]);
    }
}

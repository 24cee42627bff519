//! Numbers as people write them: printing, arithmetic by hand, and the shortest cut that will do.

use std::{fmt, ops::RangeInclusive};

use crate::Closed;

/// Displays a number in the fewest digits that read back as the same number.
#[derive(Clone, Copy, Debug)]
pub struct Decimal(pub f64);

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = self.0 + 0.0;
        if number == 0.0 || (1e-5..1e16).contains(&number.abs()) {
            write!(f, "{number}")
        } else {
            write!(f, "{number:e}")
        }
    }
}

/// The shortest decimal of a finite number, as digits × 10^exponent.
fn digits(number: f64) -> (i128, i32) {
    let text = format!("{:e}", number.abs());
    let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
    let figures = mantissa.bytes().filter(u8::is_ascii_digit);
    let (digits, count) = figures.fold((0, 0), |(digits, count), figure| {
        (digits * 10 + i128::from(figure - b'0'), count + 1)
    });
    (if number < 0.0 { -digits } else { digits }, exponent.parse().unwrap_or(0) - (count - 1))
}

fn number(digits: i128, exponent: i32) -> f64 {
    // Both factors are exact here, so one operation rounds correctly.
    if digits.abs() < 1 << 53 && exponent.abs() <= 18 {
        let power = 10i64.pow(exponent.unsigned_abs()) as f64;
        return if exponent < 0 {
            digits as i64 as f64 / power
        } else {
            digits as i64 as f64 * power
        };
    }
    format!("{digits}e{exponent}").parse().unwrap_or(f64::NAN)
}

/// low + (high - low) × part / whole on the decimals that the ends print as, rounded once.
/// So three tenths of the way from 0 to 1 is 0.3, and nothing overflows. `whole` is under 2^24.
pub(crate) fn between(low: f64, high: f64, part: usize, whole: usize) -> f64 {
    let ends = [digits(low), digits(high)];
    let top =
        ends.iter().filter(|end| end.0 != 0).map(|end| end.1 + end.0.abs().ilog10() as i32).max();
    // Thirty digits of the larger end leave room for the products.
    let mut exponent = top.unwrap_or(0) - 29;
    let [first, second] = ends.map(|(digits, own)| match own - exponent {
        _ if digits == 0 => 0,
        up @ 0.. => digits * 10i128.pow(up as u32),
        down => digits / 10i128.pow(down.unsigned_abs().min(38)),
    });
    let mut sum = first * (whole - part) as i128 + second * part as i128;
    while sum != 0 && sum.abs() < 10i128.pow(36) {
        (sum, exponent) = (sum * 10, exponent - 1);
    }
    number(sum / whole as i128, exponent).clamp(low, high)
}

/// The cuts that put `left` in one bin and the greater `right` in the next.
pub(crate) fn separating(left: f64, right: f64, closed: Closed) -> RangeInclusive<f64> {
    match closed {
        Closed::Left => left.next_up()..=right,
        Closed::Right => left..=right.next_down(),
    }
}

/// Of the decimals in `allowed` with the fewest significant digits, the one nearest to `aim`.
pub(crate) fn shortest(allowed: RangeInclusive<f64>, aim: f64) -> f64 {
    if allowed.contains(&0.0) {
        return 0.0;
    }
    let aim = aim.clamp(*allowed.start(), *allowed.end());
    let (all, exponent) = digits(aim);
    for dropped in (1..=all.abs().ilog10()).rev() {
        let step = 10i128.pow(dropped);
        let (below, rest) = (all.div_euclid(step), all.rem_euclid(step));
        let nearest_first = if 2 * rest <= step { [below, below + 1] } else { [below + 1, below] };
        let mut candidates =
            nearest_first.into_iter().map(|digits| number(digits, exponent + dropped as i32));
        if let Some(found) = candidates.find(|candidate| allowed.contains(candidate)) {
            return found;
        }
    }
    aim
}

/// The shortest cut between two neighbouring values, nearest their middle.
pub(crate) fn separate(left: f64, right: f64, closed: Closed) -> f64 {
    let allowed = separating(left, right, closed);
    let cut = shortest(allowed.clone(), between(left, right, 1, 2));
    // 0.5 and 1 have one significant digit each, but 1 is shorter, and so is 0.1 than 0.05.
    let (figures, exponent) = digits(cut);
    let shorter = number(figures.signum(), exponent + 1);
    if exponent < 0 && figures.abs() < 10 && allowed.contains(&shorter) { shorter } else { cut }
}

/// The edges of at most about `bars` bars that cover a range. Their width is 1, 2 or 5 times a
/// power of ten, so that each spans equally many whole or rounded numbers.
pub(crate) fn round_edges((min, max): (f64, f64), bars: usize) -> Vec<f64> {
    let least = max / bars as f64 - min / bars as f64;
    if !least.is_normal() {
        return vec![min, max];
    }
    let exponent = digits(least).1 + digits(least).0.ilog10() as i32;
    let step = [1, 2, 5].into_iter().find(|&step| number(step, exponent) >= least).unwrap_or(10);
    let first = (min / number(step, exponent)).floor() as i128 - 1;
    let multiples = (first..first + bars as i128 + 4).map(|i| number(i * step, exponent));
    let mut edges: Vec<f64> = multiples.filter(|edge| edge.is_finite()).collect();
    edges.dedup();
    let start = edges.iter().rfind(|&&edge| edge <= min).unwrap_or(&min);
    let end = edges.iter().find(|&&edge| edge > max).unwrap_or(&max);
    let inner = edges.iter().filter(|&&edge| min < edge && edge <= max && edge < *end);
    [start].into_iter().chain(inner).chain([end]).copied().collect()
}

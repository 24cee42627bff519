//! Converts a column of plain numbers, such as `-123.45`, several cells at a time.
//!
//! The last 16 bytes of each cell are taken as two integers. Masks find the sign and the mark and
//! close up the digits, and three multiplications convert eight digits (Lemire, "Number Parsing at
//! a Gigabyte per Second", 2021). Nothing branches on a cell, so the compiler makes vector code of
//! the loop. Up to 15 digits and a power of ten up to 10^15 are exact doubles, so their quotient is
//! correctly rounded (Clinger, 1990): the bits are those of [`super::number::read`], which is the
//! whole grammar and takes every cell that is left over.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

/// What a cell says about its column, as bits. An empty cell has none.
pub(crate) mod shape {
    pub(crate) const WHOLE: u8 = 1;
    /// Its mark cannot be one that groups digits.
    pub(crate) const DECIMAL: u8 = 2;
    /// Like `1.234`.
    pub(crate) const AMBIGUOUS: u8 = 4;
    pub(crate) const ZERO_PADDED: u8 = 8;
    /// It was not converted.
    pub(crate) const OTHER: u8 = 16;
}

const BATCH: usize = 64;
const ONES: u64 = u64::MAX / 255;

/// The value and [`shape`] of each of the `cells` of `bytes`. An empty cell is NaN.
pub(crate) fn convert(
    bytes: &[u8],
    mut cells: impl ExactSizeIterator<Item = Range<usize>>,
    mark: u8,
) -> (Vec<f64>, Vec<u8>) {
    let (mut values, mut shapes) =
        (Vec::with_capacity(cells.len()), Vec::with_capacity(cells.len()));
    let mut batch = Batch {
        words: [[0; BATCH]; 2],
        lens: [0; BATCH],
        values: [0.0; BATCH],
        shapes: [0; BATCH],
    };
    let (level, mut ends) = (Level::new(), [0; BATCH]);
    while let count @ 1.. = cells.len().min(BATCH) {
        let (mut shortest, mut longest) = (usize::MAX, 0);
        for (index, cell) in (0..count).zip(&mut cells) {
            let window = bytes[..cell.end]
                .last_chunk()
                .copied()
                .unwrap_or_else(|| padded(&bytes[..cell.end]));
            let window = u128::from_le_bytes(window);
            (batch.words[0][index], batch.words[1][index]) = (window as u64, (window >> 64) as u64);
            (batch.lens[index], ends[index]) = (cell.len() as u64, cell.end);
            (shortest, longest) = (shortest.min(cell.len()), longest.max(cell.len()));
        }
        if shortest <= 15 {
            dispatch!(level, _simd => batch.convert(mark));
        }
        for index in
            (0..if longest > 15 { count } else { 0 }).filter(|&index| batch.lens[index] > 15)
        {
            let cell = ends[index] - batch.lens[index] as usize..ends[index];
            let value = long(&bytes[cell], mark);
            batch.values[index] = value.unwrap_or(f64::NAN);
            batch.shapes[index] = value.map_or(shape::OTHER, |_| shape::DECIMAL).into();
        }
        values.extend_from_slice(&batch.values[..count]);
        shapes.extend(batch.shapes[..count].iter().map(|&shape| shape as u8));
    }
    (values, shapes)
}

#[cold]
fn padded(start: &[u8]) -> [u8; 16] {
    let mut window = [0; 16];
    window[16 - start.len()..].copy_from_slice(start);
    window
}

/// Everything is 64 bits wide, so that one vector of each array covers the same cells.
struct Batch {
    /// The earlier and the later half of each cell's window. The first byte is the lowest.
    words: [[u64; BATCH]; 2],
    lens: [u64; BATCH],
    values: [f64; BATCH],
    shapes: [u64; BATCH],
}

impl Batch {
    #[inline(always)]
    fn convert(&mut self, mark: u8) {
        for i in 0..BATCH {
            (self.values[i], self.shapes[i]) =
                one(Window(self.words[0][i], self.words[1][i]), self.lens[i], mark);
        }
    }
}

/// Sixteen bytes. Unlike a `u128`, this becomes vector code.
#[derive(Clone, Copy)]
struct Window(u64, u64);

impl Window {
    #[inline(always)]
    fn map(self, change: impl Fn(u64) -> u64) -> Window {
        Window(change(self.0), change(self.1))
    }

    #[inline(always)]
    fn and(self, other: Window) -> Window {
        Window(self.0 & other.0, self.1 & other.1)
    }

    #[inline(always)]
    fn without(self, other: Window) -> Window {
        Window(self.0 & !other.0, self.1 & !other.1)
    }

    #[inline(always)]
    fn any(self) -> bool {
        self.0 | self.1 != 0
    }

    /// Each byte moves one place later.
    #[inline(always)]
    fn later(self) -> Window {
        Window(self.0 << 8, self.1 << 8 | self.0 >> 56)
    }

    /// Whether each byte under `mask` is `byte`.
    #[inline(always)]
    fn has(self, byte: u8, mask: Window) -> bool {
        !self.map(|word| word ^ (ONES * u64::from(byte))).and(mask).any()
    }

    /// The number whose digits the bytes are.
    #[inline(always)]
    fn number(self) -> f64 {
        // Adding to the bits of 2^52 converts without an instruction that only AVX-512 has.
        const BIG: f64 = (1u64 << 52) as f64;
        let eight = |digits: u64| f64::from_bits(BIG.to_bits() + eight_digits(digits)) - BIG;
        eight(self.0) * 1e8 + eight(self.1)
    }
}

#[inline(always)]
fn one(text: Window, len: u64, mark: u8) -> (f64, u64) {
    let when = |condition: bool, word: u64| if condition { word } else { 0 };
    let cell = Window(last_bytes(len.saturating_sub(8)), last_bytes(len));
    let sign = cell.without(cell.later());
    let negative = text.has(b'-', sign);
    let body = cell.without(sign.map(|word| when(negative, word)));
    let values = text.map(|word| word ^ (ONES * u64::from(b'0'))).and(body);

    // The mark as a 1 among zeros: read as digits, that is the power of ten to divide by.
    let others = values.map(non_digits);
    let marks = others.map(|word| (word << 8).wrapping_sub(word));
    let marked = others.any();
    let several =
        others.map(|word| word & word.wrapping_sub(1)).any() | ((others.0 != 0) & (others.1 != 0));
    let before = Window(
        when(marked, others.0.wrapping_sub(1)),
        when(others.1 != 0, others.1.wrapping_sub(1)),
    );
    let (moved, kept) = (values.and(before).later(), values.without(before).without(marks));
    let size = Window(moved.0 | kept.0, moved.1 | kept.1).number()
        / if marked { others.number() } else { 1.0 };

    let first = body.without(body.later());
    let zero = text.has(b'0', first);
    let ambiguous = (others.1 == 1 << 32) & (len.wrapping_sub(5 + u64::from(negative)) < 3) & !zero;
    let padded = zero & first.later().without(marks).any();
    let plain = (len <= 15) & !several & text.has(mark, marks) & body.without(marks).any();
    let kind = if ambiguous {
        u64::from(shape::AMBIGUOUS)
    } else {
        u64::from(shape::WHOLE) << u64::from(marked)
    };
    let shape = if plain {
        kind | when(padded, shape::ZERO_PADDED.into())
    } else {
        when(len > 0, shape::OTHER.into())
    };
    (if plain { f64::from_bits(size.to_bits() | when(negative, 1 << 63)) } else { f64::NAN }, shape)
}

/// A number with a mark and more than 15 bytes: a double printed in full, as Python and R print
/// them.
fn long(cell: &[u8], mark: u8) -> Option<f64> {
    let digits = cell.strip_prefix(b"-").unwrap_or(cell);
    let [first @ b'0'..=b'9', second, ..] = *digits else { return None };
    let at = digits.iter().position(|&byte| byte == mark)?;
    if (first == b'0' && second != mark) || digits.len() > 31 {
        return None;
    }
    let value: f64 = if mark == b'.' {
        fast_float2::parse(cell).ok()?
    } else {
        let mut copy = [0; 32];
        copy[..cell.len()].copy_from_slice(cell);
        copy[cell.len() - digits.len() + at] = b'.';
        fast_float2::parse(&copy[..cell.len()]).ok()?
    };
    value.is_finite().then_some(value)
}

/// A mask of a word's last `count` bytes.
#[inline(always)]
fn last_bytes(count: u64) -> u64 {
    !if count < 8 { u64::MAX >> (count.wrapping_mul(8) & 63) } else { 0 }
}

/// A 1 in each byte that is above 9.
#[inline(always)]
fn non_digits(word: u64) -> u64 {
    (((word & (ONES * 0x7f)) + ONES * 0x76) | word) >> 7 & ONES
}

/// The number whose digits the bytes are.
#[inline(always)]
fn eight_digits(digits: u64) -> u64 {
    let pairs = digits.wrapping_mul(10).wrapping_add(digits >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100).wrapping_add(pairs >> 16);
    (fours & 0xffff) * 10_000 + (fours >> 32 & 0xffff)
}

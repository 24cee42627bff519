//! Numbers as people spell them.
//!
//! [`read`] is the whole grammar. [`plain`] is a shortcut for `-123.45` that has no branch on the number's length:
//! it treats the cell's last 16 bytes as one integer and converts eight digits with three multiplications (Lemire,
//! "Number Parsing at a Gigabyte per Second", 2021). Digits below 2^53 and a power of ten up to 10^15 are both exact
//! doubles, so their quotient is correctly rounded (Clinger, 1990). Both functions give the same bits.

use crate::Decimal;

/// Doubles hold every whole number up to this.
pub(crate) const EXACT: f64 = (1u64 << 53) as f64;

const CURRENCIES: [&str; 36] = [
    "$", "€", "£", "¥", "￥", "₹", "₩", "₽", "₺", "₫", "฿", "₱", "₦", "₪", "元", "円", "Rp.", "Rp",
    "R$", "US$", "S$", "A$", "C$", "HK$", "USD", "EUR", "GBP", "IDR", "CNY", "JPY", "INR", "CHF",
    "kr.", "kr", "zł", "Kč",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Number {
    pub value: f64,
    /// It is spelled without a decimal mark or an exponent.
    pub whole: bool,
    /// It is whole, and the double differs from it.
    pub inexact: bool,
    /// Like `007`, `+6281234` or a card number, it would not come back the same from a spreadsheet's number.
    pub code_like: bool,
}

/// The readings with a decimal point and with a decimal comma.
pub(crate) fn read_both(cell: &str) -> [Option<Number>; 2] {
    let point = read(cell, Decimal::Point);
    [point, if cell.contains(['.', ',', '．', '，']) { read(cell, Decimal::Comma) } else { point }]
}

/// Of [`read_both`], the reading with the mark `decimal`, or else the other: some real columns mix `8,97` and `8.97`.
pub(crate) fn prefer(readings: [Option<Number>; 2], decimal: Decimal) -> Option<Number> {
    readings[decimal as usize].or(readings[1 - decimal as usize])
}

/// Reads a cell without padding: a sign or parentheses, a currency, grouped digits, an exponent, a percent sign.
pub(crate) fn read(cell: &str, decimal: Decimal) -> Option<Number> {
    // Chinese and Japanese keyboards type full-width forms, which mirror ASCII.
    let narrow = |c: char| {
        if ('！'..='～').contains(&c) { char::from((c as u32 - 0xfee0) as u8) } else { c }
    };
    if !cell.is_ascii() && cell.chars().any(|c| narrow(c) != c) {
        return read(&cell.chars().map(narrow).collect::<String>(), decimal);
    }
    let Affixes { body, negative, percent } = Affixes::strip(cell)?;
    let sign = if negative { -1.0 } else { 1.0 };
    if !body.starts_with(|c: char| c.is_ascii_digit() || c == '.' || c == ',') {
        let infinite = ["inf", "infinity", "∞"].iter().any(|word| word.eq_ignore_ascii_case(body));
        return infinite.then_some(Number {
            value: sign * f64::INFINITY,
            whole: false,
            inexact: false,
            code_like: false,
        });
    }
    let (mantissa, exponent) = match body.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, Some(exponent.parse::<i16>().ok()?)),
        None => (body, None),
    };
    let (integer, fraction) = match mantissa.split_once(decimal.byte() as char) {
        Some((integer, fraction)) => (integer, Some(fraction)),
        None => (mantissa, None),
    };
    if !is_digits(fraction.unwrap_or_default())
        || !(is_digits(integer) || exponent.is_none() && is_grouped(integer, decimal))
    {
        return None;
    }
    let whole = fraction.is_none() && exponent.is_none() && !percent;
    let value: f64 =
        if !percent && is_digits(integer) && (decimal == Decimal::Point || fraction.is_none()) {
            fast_float2::parse(body).ok()?
        } else {
            let exponent = i32::from(exponent.unwrap_or(0)) - if percent { 2 } else { 0 };
            fast_float2::parse(format!(
                "{}.{}e{exponent}",
                digits(integer),
                fraction.unwrap_or_default()
            ))
            .ok()?
        };
    let inexact = whole && value >= EXACT && digits(integer).parse() != Ok(value as u128);
    let code_like = (integer.len() > 1 && integer.starts_with('0'))
        || (whole && (value >= 1e15 || cell.starts_with('+')));
    // A code such as 12E999 is no infinity.
    value.is_finite().then_some(Number { value: sign * value, whole, inexact, code_like })
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn digits(text: &str) -> String {
    text.chars().filter(char::is_ascii_digit).collect()
}

/// Whether this is like `1,234,567`, or the Indian `12,34,567`.
fn is_grouped(integer: &str, decimal: Decimal) -> bool {
    let Some(mark) = integer.chars().find(|c| !c.is_ascii_digit()) else { return false };
    let other = if decimal == Decimal::Point { ',' } else { '.' };
    if mark != other && !matches!(mark, ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’') {
        return false;
    }
    let mut groups = integer.split(mark);
    let (Some(first), Some(last)) = (groups.next(), groups.next_back()) else { return false };
    let middle = |size: usize| {
        (1..=size).contains(&first.len()) && groups.clone().all(|group| group.len() == size)
    };
    integer.split(mark).all(is_digits)
        && !first.starts_with('0')
        && last.len() == 3
        && (middle(3) || mark == ',' && middle(2))
}

/// What stands around a number's digits.
struct Affixes<'a> {
    body: &'a str,
    negative: bool,
    percent: bool,
}

impl<'a> Affixes<'a> {
    fn strip(cell: &'a str) -> Option<Self> {
        const MINUS: [char; 3] = ['-', '−', '–'];
        let (mut body, mut minuses, mut signs, mut units, mut percent) = (cell, 0, 0, 0, false);
        // Rupiah and kroner are written `1.000,-`.
        body = body.strip_suffix(",-").unwrap_or(body);
        while !(body.starts_with(|c: char| c.is_ascii_digit())
            && body.ends_with(|c: char| c.is_ascii_digit()))
        {
            let parenthesised = || body.strip_prefix('(')?.strip_suffix(')');
            let currency =
                |sign: &&str| body.strip_prefix(sign).or_else(|| body.strip_suffix(sign));
            // A minus at the end is SAP's; it needs decimals, or the age group `18-` would be a number.
            let trailing = || body.strip_suffix('-').filter(|rest| rest.contains(['.', ',']));
            if let Some(rest) = body.strip_prefix(MINUS).or_else(parenthesised).or_else(trailing) {
                (body, minuses, signs) = (rest, minuses + 1, signs + 1);
            } else if let Some(rest) = body.strip_prefix('+') {
                (body, signs) = (rest, signs + 1);
            } else if let Some(rest) = body.strip_suffix('%') {
                (body, units, percent) = (rest, units + 1, true);
            } else if let Some(rest) = CURRENCIES.iter().find_map(currency) {
                (body, units) = (rest, units + 1);
            } else {
                break;
            }
            if signs > 1 || units > 1 {
                return None;
            }
            body = body.trim();
        }
        Some(Affixes { body, negative: minuses == 1, percent })
    }
}

/// What a plain number says about its column, as bits.
pub(crate) mod shape {
    pub(crate) const WHOLE: u8 = 1;
    /// The mark cannot be one that groups digits.
    pub(crate) const DECIMAL: u8 = 2;
    /// Like `1.234`.
    pub(crate) const AMBIGUOUS: u8 = 4;
    pub(crate) const ZERO_PADDED: u8 = 8;
}

/// The value and [`shape`] of `bytes[start..end]`, if it is a minus, digits and a mark, and nothing else. `None`
/// decides nothing: ask [`read`].
#[inline(always)]
pub(crate) fn plain(bytes: &[u8], start: usize, end: usize, mark: u8) -> Option<(f64, u8)> {
    const ONES: u128 = u128::MAX / 255;
    const POWERS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    /// The last `n` of 16 bytes, for each `n`.
    const LAST: [u128; 17] = {
        let (mut masks, mut n) = ([0; 17], 1);
        while n <= 16 {
            masks[n] = u128::MAX << (128 - 8 * n);
            n += 1;
        }
        masks
    };
    let negative = *bytes.get(start)? == b'-';
    let first = start + usize::from(negative);
    let len = end.wrapping_sub(first);
    if !(1..=15).contains(&len) {
        return long(bytes.get(start..end)?, mark);
    }
    let window = u128::from_le_bytes(*bytes.get(..end)?.last_chunk()?);
    let values = (window ^ (ONES * u128::from(b'0'))) & LAST[len];
    // The top bit of each byte above 9. A carry can only come from such a byte, and then two bits are set.
    let others = (values.wrapping_add(ONES * 0x76) | values) & (ONES * 0x80);
    let marked = others != 0;
    let from_mark = 16 - others.trailing_zeros() as usize / 8;
    let decimals = from_mark.saturating_sub(1);
    let is_mark = bytes[end - from_mark.max(1)] == mark;
    if (others & others.wrapping_sub(1) != 0) | (marked & (!is_mark | (len == 1))) {
        return None;
    }
    let closed_up = (values & LAST[decimals]) | ((values << 8) & !LAST[decimals]);
    let digits = std::hint::select_unpredictable(marked, closed_up, values);
    let integer = eight_digits(digits as u64) * 100_000_000 + eight_digits((digits >> 64) as u64);
    let value = integer as i64 as f64 / POWERS[decimals & 15];

    let (before, zero) = (len - from_mark, bytes[first] == b'0');
    let ambiguous = (decimals == 3) & (1..=3).contains(&before) & !zero;
    let shape = (if ambiguous { shape::AMBIGUOUS } else { shape::WHOLE << u8::from(marked) })
        | (u8::from(zero & (before > 1)) * shape::ZERO_PADDED);
    Some((f64::from_bits(value.to_bits() | (u64::from(negative) << 63)), shape))
}

/// The first digit is in the lowest byte.
#[inline(always)]
fn eight_digits(digits: u64) -> u64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// [`plain`] for doubles printed in full, as Python and R print them.
fn long(cell: &[u8], mark: u8) -> Option<(f64, u8)> {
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
    value.is_finite().then_some((value, shape::DECIMAL))
}

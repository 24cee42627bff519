//! Numbers as people spell them: the whole grammar. [`super::plain`] is the fast way through the
//! commonest form.

use crate::Decimal;

/// Doubles hold every whole number up to this.
pub(crate) const EXACT: f64 = (1u64 << 53) as f64;

const MINUS: [char; 3] = ['-', '−', '–'];

#[rustfmt::skip]
pub(super) fn is_currency(word: &str) -> bool {
    matches!(
        word,
        "$" | "€" | "£" | "¥" | "￥" | "₹" | "₩" | "₽" | "₺" | "₫" | "฿" | "₱" | "₦" | "₪"
            | "元" | "円" | "Rp" | "R$" | "US$" | "S$" | "A$" | "C$" | "HK$" | "USD" | "EUR"
            | "GBP" | "IDR" | "CNY" | "JPY" | "INR" | "CHF" | "kr" | "zł" | "Kč"
    )
}

/// The text without a currency at one end.
fn strip_currency(text: &str) -> Option<&str> {
    let is_part = |c: char| {
        c == '$'
            || c.is_ascii_alphabetic()
            || !(c.is_ascii() || c.is_whitespace() || MINUS.contains(&c))
    };
    let (after, before) = (text.trim_start_matches(is_part), text.trim_end_matches(is_part));
    match &text[..text.len() - after.len()] {
        // These are abbreviations, and may have a point.
        "Rp" | "kr" => Some(after.strip_prefix('.').unwrap_or(after)),
        word if is_currency(word) => Some(after),
        _ => is_currency(&text[before.len()..]).then_some(before),
    }
}

/// Whether it is a number with a percent sign or a currency, and so no code.
pub(crate) fn is_amount(cell: &str) -> bool {
    let unsigned = cell.trim_start_matches(MINUS).trim_matches(['(', ')']);
    (cell.ends_with('%') || strip_currency(unsigned).is_some())
        && read(cell, Decimal::Point).is_some()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Number {
    pub value: f64,
    /// It is spelled without a decimal mark or an exponent.
    pub whole: bool,
    /// It is whole, and the double differs from it.
    pub inexact: bool,
    /// Like `007`, `+6281234` or a card number, it would not come back the same from a
    /// spreadsheet's number.
    pub code_like: bool,
}

/// The readings with a decimal point and with a decimal comma.
pub(crate) fn read_both(cell: &str) -> [Option<Number>; 2] {
    let point = read(cell, Decimal::Point);
    [point, if cell.contains(['.', ',', '．', '，']) { read(cell, Decimal::Comma) } else { point }]
}

/// Of [`read_both`], the reading with the mark `decimal`, or else the other: some real columns mix
/// `8,97` and `8.97`.
pub(crate) fn prefer(readings: [Option<Number>; 2], decimal: Decimal) -> Option<Number> {
    readings[decimal as usize].or(readings[1 - decimal as usize])
}

/// Reads a cell without padding: a sign or parentheses, a currency, grouped digits, an exponent, a
/// percent sign.
pub(crate) fn read(cell: &str, decimal: Decimal) -> Option<Number> {
    // Chinese and Japanese keyboards type full-width forms, which mirror ASCII.
    let narrow = |c: char| {
        if ('！'..='～').contains(&c) { char::from((c as u32 - 0xfee0) as u8) } else { c }
    };
    if !cell.is_ascii() && cell.chars().any(|c| narrow(c) != c) {
        return read(&cell.chars().map(narrow).collect::<String>(), decimal);
    }
    let Affixes { body, negative, percent } = Affixes::strip(cell)?;
    // The accounting format shows zero as a currency and a dash.
    if body.is_empty()
        && negative
        && cell.chars().any(|c| !MINUS.contains(&c) && !"()% ".contains(c))
        && cell.contains(MINUS)
    {
        return Some(Number { value: 0.0, whole: true, inexact: false, code_like: false });
    }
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
        let (mut body, mut minuses, mut signs, mut units, mut percent) = (cell, 0, 0, 0, false);
        // Rupiah and kroner are written `1.000,-`.
        body = body.strip_suffix(",-").unwrap_or(body);
        while !(body.starts_with(|c: char| c.is_ascii_digit())
            && body.ends_with(|c: char| c.is_ascii_digit()))
        {
            let parenthesised = || body.strip_prefix('(')?.strip_suffix(')');

            // A minus at the end is SAP's; it needs decimals, or the age group `18-` would be a
            // number.
            let trailing = || body.strip_suffix('-').filter(|rest| rest.contains(['.', ',']));
            if let Some(rest) = body.strip_prefix(MINUS).or_else(parenthesised).or_else(trailing) {
                (body, minuses, signs) = (rest, minuses + 1, signs + 1);
            } else if let Some(rest) = body.strip_prefix('+') {
                (body, signs) = (rest, signs + 1);
            } else if let Some(rest) = body.strip_suffix('%') {
                (body, units, percent) = (rest, units + 1, true);
            } else if let Some(rest) = strip_currency(body) {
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

//! Dates as people spell them. A time of day is recognised and set aside: the date is the one
//! written.

use jiff::SignedDuration;
use jiff::civil::Date;

const EPOCH: Date = Date::constant(1970, 1, 1);

/// Month names, in English, Indonesian, German, French and Spanish. Three letters or more of one
/// will do.
const MONTHS: [&[&str]; 12] = [
    &["january", "januari", "janvier", "enero"],
    &["february", "februari", "février", "febrero"],
    &["march", "maret", "märz", "mars", "marzo", "mrz"],
    &["april", "avril", "abril"],
    &["may", "mei", "mai", "mayo"],
    &["june", "juni", "juin", "junio"],
    &["july", "juli", "juillet", "julio"],
    &["august", "agustus", "août", "agosto", "agt"],
    &["september", "septembre", "septiembre"],
    &["october", "oktober", "octobre", "octubre"],
    &["november", "novembre", "noviembre"],
    &["december", "desember", "dezember", "décembre", "diciembre"],
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dated {
    /// The day number if the day comes first, and if the month does. At least one is known.
    pub days: [Option<i32>; 2],
    /// It has a time of day.
    pub timed: bool,
    /// It names a month and no day.
    pub month_only: bool,
}

pub(crate) fn from_days(days: i32) -> Option<Date> {
    EPOCH.checked_add(SignedDuration::from_hours(24 * i64::from(days))).ok()
}

pub(crate) fn to_days(date: Date) -> i32 {
    (date.duration_since(EPOCH).as_hours() / 24) as i32
}

/// Whether this is spelled as `2024-03-31`.
pub(crate) fn is_iso(text: &str) -> bool {
    matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _]) && text.parse::<Date>().is_ok()
}

#[derive(Clone, Copy)]
enum Part {
    /// A number and its count of digits.
    Digits(i16, usize),
    Month(i16),
}

/// Reads a cell without padding.
pub(crate) fn read(cell: &str) -> Option<Dated> {
    use Part::{Digits, Month};
    if !(6..=48).contains(&cell.len()) {
        return None;
    }
    let (date, timed) = without_time(cell)?;
    let (parts, mark) = split(date)?;
    let day = |year: i16, month: i16, day: i16| {
        Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok().map(to_days)
    };
    // Two digits name a year from 1969 to 2068, as in POSIX.
    let year = |year: i16, digits: usize| match digits {
        2 => Some(year + if year < 69 { 2000 } else { 1900 }),
        4 if year >= 1000 => Some(year),
        _ => None,
    };
    let recent = |year: i16| (1900..2200).contains(&year);
    let days = match parts {
        [Some(Digits(y, 4)), Some(Digits(m, 1..=2) | Month(m)), Some(Digits(d, 1..=2))]
            if mark != ' ' =>
        {
            [day(y, m, d); 2]
        }
        [Some(Digits(a, 1..=2)), Some(Digits(b, 1..=2)), Some(Digits(y, n))] if mark != ' ' => {
            // With points the day always comes first; and 1.2.10 is a version.
            let (y, is_version) = (year(y, n)?, mark == '.' && n == 2 && date.len() < 8);
            let day_first = day(y, b, a).filter(|_| !is_version);
            [day_first, if mark == '.' { day_first } else { day(y, a, b) }]
        }
        [Some(Digits(d, 1..=2)), Some(Month(m)), Some(Digits(y, n))]
        | [Some(Month(m)), Some(Digits(d, 1..=2)), Some(Digits(y, n))] => {
            [day(year(y, n)?, m, d); 2]
        }
        [Some(Month(m)), Some(Digits(y, n)), None] if n == 4 || mark == '-' => {
            [day(year(y, n)?, m, 1); 2]
        }
        [Some(Digits(y, 4)), Some(Digits(m, 2) | Month(m)), None]
        | [Some(Digits(m, 1..=2)), Some(Digits(y, 4)), None]
            if recent(y) && matches!(mark, '-' | '/' | '年') =>
        {
            [day(y, m, 1); 2]
        }
        _ => return None,
    };
    (days != [None; 2]).then_some(Dated { days, timed, month_only: parts[2].is_none() })
}

/// Takes off an ending such as ` 9:30 PM` or `T09:30:00.5+07:00`.
fn without_time(cell: &str) -> Option<(&str, bool)> {
    let Some((before, after)) = cell.split_once(':') else { return Some((cell, false)) };
    let date = before.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_time = (1..=2).contains(&(before.len() - date.len()))
        && after.starts_with(|c: char| c.is_ascii_digit())
        && after.chars().all(|c| c.is_ascii_alphanumeric() || ":.,+- \u{202f}".contains(c));
    is_time.then_some((date.strip_suffix(['T', ' ', ':'])?.trim_end_matches([' ', ',']), true))
}

/// Up to three numbers or month names, and the mark after the first. Marks between numbers must
/// agree.
fn split(date: &str) -> Option<([Option<Part>; 3], char)> {
    let is_mark = |c: char| matches!(c, '-' | '/' | '.' | ' ' | ',' | '年' | '月' | '日');
    let (mut parts, mut marks, mut rest) = ([None; 3], [None; 3], date);
    for (part, mark) in parts.iter_mut().zip(&mut marks) {
        let Some(first) = rest.chars().next() else { break };
        let ends = |c: char| {
            if first.is_ascii_digit() {
                !c.is_ascii_digit()
            } else {
                is_mark(c) || c.is_ascii_digit()
            }
        };
        let (word, after) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
        *part = Some(if first.is_ascii_digit() {
            Part::Digits(word.parse().ok()?, word.len())
        } else {
            Part::Month(month(word)?)
        });
        *mark = after.chars().next().filter(|&c| is_mark(c));
        rest = after.trim_start_matches(is_mark);
    }
    let named = parts.iter().any(|part| matches!(part, Some(Part::Month(_))));
    let mark = marks[0].unwrap_or('-');
    let regular =
        named || mark == '年' || (mark != ',' && (parts[2].is_none() || marks[1] == marks[0]));
    (rest.is_empty() && regular).then_some((parts, mark))
}

pub(super) fn month(word: &str) -> Option<i16> {
    if word.len() < 3 {
        return None;
    }
    let begins = |name: &&str| {
        let mut letters = name.chars();
        word.chars().flat_map(char::to_lowercase).all(|letter| letters.next() == Some(letter))
    };
    let initial = word.as_bytes()[0].to_ascii_lowercase();
    let names =
        |names: &&[&str]| names.iter().filter(|name| name.as_bytes()[0] == initial).any(begins);
    MONTHS.iter().position(names).map(|index| index as i16 + 1)
}

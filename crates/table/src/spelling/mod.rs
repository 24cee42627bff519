//! How people spell numbers, dates and missing values, and how a whole column settles which
//! spelling it uses.

pub(crate) mod date;
pub(crate) mod inference;
pub(crate) mod markers;
pub(crate) mod number;
pub(crate) mod plain;

/// What is missing in a text column. `None`, `-` and `?` are not: there they can be categories.
pub const MISSING_TEXT: [&str; 11] =
    ["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N"];
const WORDS: [&str; 15] = [
    "na", "n/a", "n.a.", "n.a", "<na>", "nan", "-nan", "nat", "null", "(null)", "none", "nil",
    "missing", "\\n", "#n/a",
];
/// The commonest of those that [`is_spreadsheet_error`] knows.
const SPREADSHEET_ERRORS: [&str; 9] =
    ["#CALC!", "#SPILL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV"];

pub(crate) fn is_missing_text(cell: &str) -> bool {
    cell.len() <= 4 && MISSING_TEXT.contains(&cell)
}

/// Whether a cell of a column of numbers or dates is missing.
pub(crate) fn is_missing_value(cell: &str) -> bool {
    let is_mark = |c| matches!(c, '-' | '.' | '?' | '–' | '—' | '…');
    is_spreadsheet_error(cell)
        || cell.len() <= 7
            && (cell.chars().all(is_mark)
                || without_flag(cell).unwrap_or(cell) == ":"
                || WORDS.iter().any(|word| word.eq_ignore_ascii_case(cell)))
}

/// Like `#DIV/0!`, `#SPILL!` or `#NAME?`, in any language.
fn is_spreadsheet_error(cell: &str) -> bool {
    cell.strip_prefix('#').is_some_and(|name| {
        (name.ends_with(['!', '?']) && !name.contains(char::is_lowercase))
            || ["NV", "N/D", "GETTING_DATA"].contains(&name)
    })
}

/// A cell without the flag that Eurostat puts after it: `1.7 p` is provisional.
pub(crate) fn without_flag(cell: &str) -> Option<&str> {
    let (value, flag) = cell.rsplit_once(' ')?;
    let is_flag = (1..=3).contains(&flag.len()) && flag.chars().all(|c| "bcdefnprsuz".contains(c));
    is_flag.then_some(value.trim_end())
}

/// A cell such as `39.1 mm` without its unit of measure, and that unit.
pub(crate) fn without_unit(cell: &str) -> Option<(&str, &'static str)> {
    #[rustfmt::skip]
    const UNITS: [&str; 30] = [
        "mg", "g", "kg", "t", "lb", "lbs", "oz", "µm", "mm", "cm", "m", "km", "ft", "m2", "m²", "km2",
        "km²", "ha", "ml", "mL", "l", "L", "ms", "min", "h", "°C", "°F", "km/h", "kW", "kWh",
    ];
    let (value, unit) = cell.rsplit_once(' ')?;
    Some((value.trim_end(), UNITS.into_iter().find(|&known| known == unit)?))
}

/// The seconds in a duration as pandas, Python or R spell it: `3 days 04:30:00` or `3 days`.
pub(crate) fn duration(cell: &str) -> Option<f64> {
    let (days, time) = cell.split_once(" day")?;
    let time = time.strip_prefix('s').unwrap_or(time).trim_start_matches([',', ' ', '+']);
    let days = f64::from(days.parse::<i32>().ok()?) * 86_400.0;
    let part = |part: &str| part.parse::<f64>().ok().filter(|x| (0.0..60.0).contains(x));
    match Vec::from_iter(time.split(':').map(part))[..] {
        [Some(hours), Some(minutes), Some(seconds)] => {
            Some(days + hours * 3600.0 + minutes * 60.0 + seconds)
        }
        _ => time.is_empty().then_some(days),
    }
}

/// The cells that are missing among numbers and dates, but for the rarer runs of marks.
pub fn missing_values() -> impl Iterator<Item = &'static str> {
    ["", "-", "--", ".", "..", "?", ":"].into_iter().chain(WORDS).chain(SPREADSHEET_ERRORS)
}

/// Whether a cell is like `SKU-1043`: it has digits, but begins with letters that begin no value. This
/// is much quicker to tell than that it fits no spelling.
pub(crate) fn is_code(cell: &str) -> bool {
    let (letters, rest) = cell.split_at(cell.bytes().take_while(u8::is_ascii_alphabetic).count());
    !letters.is_empty()
        && rest.starts_with(|c: char| c.is_ascii() && c != '$')
        && rest.bytes().any(|byte| byte.is_ascii_digit())
        && !number::is_currency(letters)
        && date::month(letters).is_none()
}

/// Whether a cell is a number or a date in any spelling.
pub(crate) fn is_value(cell: &str) -> bool {
    number::read_both(cell).iter().any(Option::is_some) || date::read(cell).is_some()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

    use super::{duration, is_code, is_missing_value, is_value, without_flag, without_unit};

    #[test]
    fn a_code_fits_no_spelling() {
        let pieces = [
            "k", "US", "$", "USD", "Rp", "z", "ł", "Mar", "märz", "inf", "NA", "e", "T", "1", "12",
            "2024", " ", ".", ",", "-", "/", ":", "%", " kg", " p", " days", "１",
        ];
        let (mut rng, mut codes) = (StdRng::seed_from_u64(1), 0);
        for _ in 0..100_000 {
            let length = rng.random_range(1..6);
            let cell = String::from_iter((0..length).map(|_| *pieces.choose(&mut rng).unwrap()));
            if is_code(&cell) {
                codes += 1;
                let bare = [Some(&*cell), without_flag(&cell), without_unit(&cell).map(|it| it.0)];
                assert!(!bare.into_iter().flatten().any(is_value), "{cell}");
                assert!(!is_missing_value(&cell) && duration(&cell).is_none(), "{cell}");
            }
        }
        assert!(codes > 1000 && is_code("SKU-1043"));
    }
}

//! Column names: making them unique, finding them, and telling an identifier's.

use foldhash::{HashMap, HashSet};

use crate::{Error, Field, Kind, Notice, Result, Role};

/// Fields with unique names. A header that is unique keeps its name, whatever names are made up for
/// the others.
pub(crate) fn fields(
    columns: Vec<(Option<String>, Kind)>,
    notices: &mut Vec<Notice>,
) -> Vec<Field> {
    let mut taken: HashSet<String> =
        columns.iter().filter_map(|(header, _)| header.clone()).collect();
    let mut last_suffix = HashMap::<String, usize>::default();
    let mut fields = Vec::new();
    for (index, (header, kind)) in columns.into_iter().enumerate() {
        let given = header.as_ref().filter(|header| !header.is_empty());
        let stem = given.cloned().unwrap_or_else(|| format!("x{index}"));
        let mut name = stem.clone();
        if given.is_none() || last_suffix.contains_key(&stem) {
            while !taken.insert(name.clone()) {
                let suffix =
                    last_suffix.entry(stem.clone()).and_modify(|suffix| *suffix += 1).or_insert(2);
                name = format!("{stem}_{suffix}");
            }
            notices.extend(
                given.map(|header| Notice::Renamed { header: header.clone(), name: name.clone() }),
            );
        } else {
            last_suffix.insert(stem, 1);
        }
        let role =
            if name.starts_with("__index_level_") { Role::Identifier } else { Role::Feature };
        fields.push(Field { header, role, ..Field::new(name, kind) });
    }
    fields
}

/// Whether names that differ only in case are different names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    /// They are, as in a data frame.
    Matters,
    /// They are not, as in a spreadsheet and most databases.
    Ignored,
}

/// Names for new columns that differ from those `taken` and from each other. One that would not
/// gets the ending `_2`, `_3` and so on, and a notice.
pub fn unused_names(
    taken: impl IntoIterator<Item = impl AsRef<str>>,
    wanted: impl IntoIterator<Item = impl AsRef<str>>,
    case: Case,
) -> (Vec<String>, Vec<Notice>) {
    let key = if case == Case::Matters { str::to_owned } else { str::to_lowercase };
    let mut taken: HashSet<String> = taken.into_iter().map(|name| key(name.as_ref())).collect();
    let wanted = Vec::from_iter(wanted);
    taken.reserve(wanted.len());
    let (mut names, mut notices) = (Vec::new(), Vec::new());
    for wanted in wanted {
        let wanted = wanted.as_ref();
        let (mut name, mut suffix) = (wanted.to_owned(), 1);
        while !taken.insert(key(&name)) {
            suffix += 1;
            name = format!("{wanted}_{suffix}");
        }
        if suffix > 1 {
            notices.push(Notice::NameTaken { wanted: wanted.to_owned(), name: name.clone() });
        }
        names.push(name);
    }
    (names, notices)
}

/// The index of the name `given`, or else of the only one that matches it despite case and padding.
/// The error suggests the nearest.
pub fn find_name<'a>(names: impl IntoIterator<Item = &'a str>, given: &str) -> Result<usize> {
    let names: Vec<&str> = names.into_iter().collect();
    if let Some(exact) = names.iter().position(|&name| name == given) {
        return Ok(exact);
    }
    let loose = |name: &str| name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let (wanted, all): (_, Vec<_>) = (loose(given), names.iter().copied().map(loose).collect());
    let name = |index: usize| names[index].to_owned();
    let matches: Vec<usize> = (0..all.len()).filter(|&index| all[index] == wanted).collect();
    match matches[..] {
        [only] => Ok(only),
        [] => {
            let scores =
                all.iter().map(|name| strsim::jaro_winkler(name, &wanted)).enumerate().rev();
            let nearest =
                scores.filter(|&(_, score)| score > 0.75).max_by(|a, b| a.1.total_cmp(&b.1));
            let (nearest, columns) =
                (nearest.map(|(index, _)| name(index)), (0..all.len()).map(name).collect());
            Err(Error::UnknownColumn { given: given.to_owned(), nearest, columns })
        }
        _ => Err(Error::AmbiguousColumn {
            given: given.to_owned(),
            matches: matches.into_iter().map(name).collect(),
        }),
    }
}

/// Whether a header is like `ID`, `customer_id`, `CustomerID`, `SK_ID_CURR`, `No.`, `entrez` or
/// pandas's `Unnamed: 0`.
pub fn is_id_like(header: &str) -> bool {
    const WHOLE: [&str; 18] = [
        "",
        "no",
        "nr",
        "nomor",
        "index",
        "idx",
        "key",
        "row",
        "rownames",
        "rownumber",
        "rowid",
        "unnamed0",
        "indexlevel0",
        "序号",
        "编号",
        "identifier",
        "gene",
        "probe",
    ];
    const LAST: [&str; 3] = ["no", "nr", "key"];
    let lower = header.to_lowercase();
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let camel = |stem: &str| stem.ends_with(|c: char| !c.is_uppercase());
    WHOLE.contains(&words.concat().as_str())
        || words.contains(&"id")
        || lower.starts_with("entrez")
        || words.last().is_some_and(|word| LAST.contains(word))
        || ["ID", "Id"].iter().any(|ending| header.strip_suffix(ending).is_some_and(camel))
        || [
            "customer", "cust", "user", "client", "loan", "account", "member", "patient", "sample",
            "order", "gene", "probe",
        ]
        .iter()
        .any(|owner| lower.strip_suffix("id") == Some(owner))
}

/// Whether a header is a variable's, such as `x` or `Y2`. The letters that count things are not.
pub(crate) fn is_variable(header: &str) -> bool {
    let letter = header.trim().trim_end_matches(|c: char| c.is_ascii_digit()).to_ascii_lowercase();
    matches!(letter.as_bytes(), [letter @ b'a'..=b'z'] if !b"in".contains(letter))
}

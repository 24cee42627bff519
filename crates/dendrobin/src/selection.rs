//! Which of a table's columns a job uses.

use std::collections::HashSet;

use table::Kind;

use crate::{Error, Result, Run, Source};

/// The user's choice of columns. A name matches despite case and padding where that is unambiguous.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// The columns to use, in this order. By default, all but dates and identifiers.
    pub columns: Option<Vec<String>>,
    /// Columns to leave out.
    pub exclude: Vec<String>,
    /// The column of row weights.
    pub weights: Option<String>,
}

/// Columns by their place in a [`Source`].
pub(crate) struct Chosen {
    pub columns: Vec<usize>,
    pub weights: Option<usize>,
    /// What was left out, and why.
    pub notices: Vec<String>,
}

impl Selection {
    /// `reserved` columns have another role in the job. `usable` says which kinds the job can work
    /// on: identifiers are left out only where another such column remains.
    pub(crate) fn choose(
        &self,
        source: &Source,
        reserved: &[usize],
        usable: &[Kind],
        run: &Run,
    ) -> Result<Chosen> {
        let fields = source.fields();
        let find_all = |names: &[String]| -> Result<Vec<usize>> {
            names.iter().map(|name| Ok(source.find(name)?)).collect()
        };
        let weights = self.weights.as_deref().map(|name| source.find(name)).transpose()?;
        let mut taken = vec![false; fields.len()];
        for &column in find_all(&self.exclude)?.iter().chain(reserved).chain(&weights) {
            taken[column] = true;
        }
        let mut columns = match &self.columns {
            Some(names) => find_all(names)?,
            None => (0..fields.len()).collect(),
        };
        columns.retain(|&column| !std::mem::replace(&mut taken[column], true));

        let name = |column: usize| &fields[column].name;
        let dates = columns.extract_if(.., |column| fields[*column].kind == Kind::Dates);
        let reason = "dates are neither numbers nor categories";
        let mut notices = Vec::from_iter(left_out(dates.map(name), reason));
        if self.columns.is_none() {
            let mut identifiers = HashSet::new();
            for &column in &columns {
                if source.is_identifier(column, run.progress)? {
                    identifiers.insert(column);
                }
            }
            notices.extend(leave_out_identifiers(&mut columns, &identifiers, usable, source));
        }
        if columns.is_empty() {
            let why = notices.iter().map(|notice| format!("; {notice}")).collect::<String>();
            return Err(Error::Data(format!("no column is left to work on{why}")));
        }
        Ok(Chosen { columns, weights, notices })
    }
}

/// Takes the identifiers out of `columns`, if another column of a `usable` kind remains.
pub(crate) fn leave_out_identifiers(
    columns: &mut Vec<usize>,
    identifiers: &HashSet<usize>,
    usable: &[Kind],
    source: &Source,
) -> Option<String> {
    let fields = source.fields();
    columns.iter().find(|c| usable.contains(&fields[**c].kind) && !identifiers.contains(c))?;
    let taken = columns.extract_if(.., |column| identifiers.contains(column));
    let reason = "an identifier is used only if `columns` names it";
    left_out(taken.map(|column| &fields[column].name), reason)
}

/// The notice for columns that a job does not use, if there are any.
pub(crate) fn left_out(
    names: impl IntoIterator<Item = impl AsRef<str>>,
    reason: &str,
) -> Option<String> {
    let names = listed(names);
    (!names.is_empty()).then(|| format!("left out {names}: {reason}"))
}

/// The first few names, quoted, and how many more there are.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    render::some_of(names.into_iter().map(|name| format!("{:?}", name.as_ref())), 12)
}

/// How the file was read, leaving out what concerns only columns that the job does not use.
pub(crate) fn reading_notices(source: &Source, used: &[usize]) -> Vec<String> {
    let used: HashSet<&str> = used.iter().map(|&column| &*source.fields()[column].name).collect();
    let is_used = |name: &str| used.contains(name);
    let relevant = source.notices().iter().filter(|notice| notice.column().is_none_or(is_used));
    relevant.map(ToString::to_string).collect()
}

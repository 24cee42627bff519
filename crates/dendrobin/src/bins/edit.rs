//! Changes one column's bins by hand, and counts them again.

use std::fmt;

use binning::{Bins, Code, ColumnKind, Decimal, Fit, Options, Rule};

use super::fit::{fit_columns, target_notices};
use super::pass::{Fits, Read, Roles};
use super::show::changed_limits;
use super::{BinColumn, BinModel};
use crate::selection::reading_notices;
use crate::{Error, Noted, Result, Run, Source};

/// A change to one column. Bins are given by their index in the table; -1 is the missing bin.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Fits the column again under these options. [`BinColumn::options`] has the last ones.
    Refit(Options),
    /// Keeps the cuts, and counts again under these options' special codes and closed side.
    Recount(Options),
    /// Sets the cuts.
    Cuts(Vec<f64>),
    /// Makes one bin of two.
    Merge(i32, i32),
    /// Moves a category to a bin, or to a new one if the index is the number of regular bins.
    Move(String, i32),
    /// Joins the missing values to a bin.
    JoinMissing(i32),
    /// Joins a special code to a bin.
    JoinSpecial(Code, i32),
    /// Names the regular bins.
    Labels(Vec<String>),
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Edit::Refit(_) => write!(f, "fitted again"),
            Edit::Recount(_) => write!(f, "kept the cuts"),
            Edit::Cuts(cuts) => {
                let cuts: Vec<_> = cuts.iter().map(|&cut| Decimal(cut).to_string()).collect();
                write!(
                    f,
                    "set the cuts to {}",
                    if cuts.is_empty() { "none".into() } else { cuts.join(", ") }
                )
            }
            Edit::Merge(first, second) => write!(f, "merged bins {first} and {second}"),
            Edit::Move(category, to) => write!(f, "moved {category:?} to bin {to}"),
            Edit::JoinMissing(to) => write!(f, "joined the missing values to bin {to}"),
            Edit::JoinSpecial(code, to) => write!(f, "joined {code} to bin {to}"),
            Edit::Labels(labels) => write!(f, "named the bins {}", labels.join(", ")),
        }
    }
}

impl BinColumn {
    /// The options that a refit starts from: the last ones, without cuts given by hand and their
    /// labels. One method's limits need not suit another, so a new method keeps only the special
    /// codes and the side.
    pub fn refit_options(&self, new_method: bool) -> Options {
        let labels = self.options.labels.clone().filter(|_| self.options.cuts.is_none());
        let old = Options { cuts: None, labels, ..self.options.clone() };
        match new_method {
            true => Options { special: old.special, closed: old.closed, ..Options::default() },
            false => old,
        }
    }

    /// The edit for a change of options, which `set` makes to whatever options it is given.
    ///
    /// Special codes are added to the column's, but an empty list removes them all. Cuts that were
    /// set by hand stay, unless a method or a limit asks for new ones.
    pub fn edit_for<E>(&self, set: impl Fn(Options) -> Result<Options, E>) -> Result<Edit, E> {
        let given = set(Options::default())?;
        let mut options = set(self.refit_options(given.method.is_some()))?;
        if !options.special.is_empty() {
            let old = &self.options.special;
            options.special.retain(|code| !old.contains(code));
            options.special.splice(..0, old.iter().cloned());
        }
        let Options { closed, special, labels, extras, .. } = given.clone();
        let places_cuts =
            given != Options { closed, special, labels, extras, ..Options::default() };
        if places_cuts || !self.has_cuts_by_hand() {
            return Ok(Edit::Refit(options));
        }
        let Options { closed, special, .. } = options;
        Ok(Edit::Recount(Options { closed, special, extras, ..self.options.clone() }))
    }

    pub(super) fn has_cuts_by_hand(&self) -> bool {
        self.table().method.is_none() && self.bins().kind() == ColumnKind::Numbers
    }

    /// What an edit does that its author may not have meant.
    fn surprise(&self, edit: &Edit) -> Option<String> {
        let name = &self.name;
        match (edit, self.bins().rule()) {
            (Edit::Refit(_), _) if self.table().method.is_none() => {
                Some(format!("{name}: the new fit replaces the bins that were set by hand"))
            }
            (Edit::Recount(_), _) => Some(format!(
                "{name}: the cuts stay as they were set by hand; a method or limit fits them again"
            )),
            (Edit::Move(category, _), Rule::Text { groups })
                if !groups.iter().flatten().any(|known| known == category) =>
            {
                Some(format!(
                    "{name}: {category:?} was in no bin, so it is added as a new category"
                ))
            }
            _ => None,
        }
    }
}

impl BinModel {
    /// Makes the edits in turn and counts the column over `source`, which needs the model's target
    /// and weights. The other columns keep their bins and tables. A failure changes nothing.
    pub fn edit(
        &self,
        column: &str,
        edits: &[Edit],
        source: &Source,
        run: &Run,
    ) -> Result<Noted<BinModel>> {
        let position = self.position(column)?;
        let old = &self.columns[position];
        let find =
            |name: &Option<String>| name.as_deref().map(|name| source.find(name)).transpose();
        let roles = Roles::new(source, find(&self.target)?, find(&self.weights)?);
        let target = roles.target_as(&self.outcome, source, run)?;
        let at = source.find(&old.name)?;
        let read = Read::new(source, (at, old.kind()));
        let failed = Error::in_column(&old.name);

        let mut new = old.clone();
        for edit in edits {
            let mut options = match edit {
                Edit::Refit(options) | Edit::Recount(options) => options.clone(),
                _ => new.options.clone(),
            };
            options.extras.medians |= old.table().bins.iter().any(|bin| bin.median.is_some());
            options.extras.histogram |= old.table().histogram.is_some();
            if options.labels == old.options.labels {
                // The old labels give way to a new number of bins.
                options.labels.take_if(|labels| options.bins.is_some_and(|k| k != labels.len()));
            }
            let mut fitted = match changed(new.bins(), edit).map_err(failed)? {
                None => {
                    fit_columns(source, &roles, &target, &[(read.clone(), options.clone())], run)?
                }
                Some(bins) => {
                    let columns = vec![(read.clone(), Fit::recount(&bins, &target, &options))];
                    Fits { roles: &roles, target: &target, columns }.run(source, run)?
                }
            };
            let changes = changed_limits(&new.options, &options, &self.outcome);
            new.edits.push(match changes.is_empty() {
                true => edit.to_string(),
                false => format!("{edit}, with {}", changes.join(" and ")),
            });
            new = BinColumn {
                edits: new.edits,
                ..BinColumn::new(new.name, options, fitted.remove(0))
            };
        }
        if old.table().iv.is_some() && new.table().iv.is_none() {
            return Err(Error::Data(
                "these rows hold only one class of the target: edit with the fitted rows".into(),
            ));
        }

        let mut notices = [
            reading_notices(source, &[at]),
            target_notices(&target),
            new.remarks(),
            new.unused_codes(&old.options.special),
        ]
        .concat();
        notices.extend(edits.iter().filter_map(|edit| old.surprise(edit)));
        if new.table().rows != self.rows {
            let [now, then] = [new.table().rows, self.rows].map(render::count);
            notices.push(format!(
                "{}: counted on {now} rows, but the model was fitted on {then}",
                old.name
            ));
        }
        let mut model = self.clone();
        model.columns[position] = new;
        model.group_correlated(source, &roles, run)?;
        Ok(Noted { value: model, notices })
    }
}

/// `None` if the bins must be fitted again.
fn changed(bins: &Bins, edit: &Edit) -> Result<Option<Bins>, binning::Error> {
    Ok(Some(match edit {
        Edit::Refit(_) => return Ok(None),
        Edit::Recount(options) => bins.with_side_and_codes(options.closed, &options.special)?,
        Edit::Cuts(cuts) => bins.with_cuts(cuts)?,
        Edit::Merge(first, second) => bins.merge(*first, *second)?,
        Edit::Move(category, to) => bins.move_category(category, *to)?,
        Edit::JoinMissing(to) => bins.join_missing(*to)?,
        Edit::JoinSpecial(code, to) => bins.join_special(code, *to)?,
        Edit::Labels(labels) => bins.with_labels(labels)?,
    }))
}

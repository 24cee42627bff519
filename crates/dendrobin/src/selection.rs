//! Which of a table's columns a job uses.

use std::collections::HashSet;

use table::{Field, Kind, Markers, Role};

use vocab::{Class, Message, NonExhaustive, Options, Pairs, Say};

use crate::messages::{Fault, Remark};
use crate::{Result, Run, Source};

/// The user's choice of columns. A name matches despite case and padding where that is unambiguous.
#[derive(Clone, Debug, Default, PartialEq, Options)]
#[option(heading = "Columns")]
pub struct Selection {
    /// The columns to use, in this order. By default, all but identifiers and dates.
    #[option(columns, placeholder = "A,B")]
    pub columns: Option<Vec<String>>,
    /// Columns to leave out.
    #[option(columns, placeholder = "A,B")]
    pub exclude: Vec<String>,
    /// The column of row weights.
    #[option(columns)]
    pub weights: Option<String>,
    /// Columns whose numbers are codes for categories.
    #[option(columns, placeholder = "A,B")]
    pub categories: Vec<String>,
    /// Columns of categories that have an order, each with its categories from the lowest.
    #[option(placeholder = "COL=LOW,MID,HIGH")]
    pub ordered: Pairs<Vec<String>>,
    /// More spellings of missing and of zero.
    #[option(flatten)]
    pub markers: Markers,
    #[doc(hidden)]
    pub _non_exhaustive: NonExhaustive,
}

/// Columns by their place in a [`Source`].
pub(crate) struct Chosen {
    pub columns: Vec<usize>,
    pub weights: Option<usize>,
    /// What was left out, and why.
    pub notices: Vec<Message>,
}

impl Selection {
    /// `source` with the kinds that the user gave, its weights, and the job's other `role`.
    pub(crate) fn declare<'a>(
        &self,
        source: &Source<'a>,
        role: (&Option<String>, Role),
    ) -> Result<Source<'a>> {
        let kinds = (self.categories.iter().map(|name| Field::new(name, Kind::Text))).chain(
            self.ordered.iter().map(|(name, levels)| Field {
                levels: levels.clone(),
                ..Field::new(name, Kind::Ordered)
            }),
        );
        let mut source = source.clone().with_markers(&self.markers)?.declare(kinds)?;
        for (name, role) in [role, (&self.weights, Role::Weight)] {
            let Some(name) = name else { continue };
            source = with_role(&source, source.find(name)?, role)?;
        }
        Ok(source)
    }

    /// The features of a source from [`Self::declare`]. `usable` says which kinds of values the job
    /// can work on: identifiers are left out only where another such column remains, and dates are
    /// used only if they are named.
    pub(crate) fn choose(&self, source: &Source, usable: &[Kind], run: &Run) -> Result<Chosen> {
        let fields = source.fields();
        let find_all = |names: &[String]| -> Result<Vec<usize>> {
            names.iter().map(|name| Ok(source.find(name)?)).collect()
        };
        let weights = self.weights.as_deref().map(|name| source.find(name)).transpose()?;
        let has_part = |field: &Field| !matches!(field.role, Role::Feature | Role::Identifier);
        let mut taken = Vec::from_iter(fields.iter().map(has_part));
        for column in find_all(&self.exclude)? {
            taken[column] = true;
        }
        let mut columns = match &self.columns {
            Some(names) => find_all(names)?,
            None => (0..fields.len()).collect(),
        };
        columns.retain(|&column| !std::mem::replace(&mut taken[column], true));

        let name = |column: usize| &fields[column].name;
        let takes_dates = self.columns.is_some() && usable.contains(&Kind::Dates);
        let dates = columns.extract_if(.., |c| fields[*c].kind == Kind::Dates && !takes_dates);
        let mut notices =
            Vec::from_iter(about(dates.map(name), |names| match usable.contains(&Kind::Dates) {
                true => Remark::DatesNotNamed { names },
                false => Remark::DatesLeftOut { names },
            }));
        if self.columns.is_none() {
            let identifiers = HashSet::from_iter(source.identifiers(&columns, run.progress)?);
            notices.extend(leave_out_identifiers(&mut columns, &identifiers, usable, source));
        }
        if columns.is_empty() {
            let why =
                notices.iter().fold(Message::new("", Class::Data), |why, n| why.text("; ").say(n));
            return Err(Fault::NoColumns { why }.into());
        }
        Ok(Chosen { columns, weights, notices })
    }
}

pub(crate) fn with_role<'a>(source: &Source<'a>, column: usize, role: Role) -> Result<Source<'a>> {
    let field = source.fields()[column].clone();
    // A weight is the number that a cell spells, never its rank or its day.
    let kind = if role == Role::Weight { Kind::Numbers } else { field.kind };
    Ok(source.declare([Field { kind, role, ..field }])?)
}

/// Takes the identifiers out of `columns`, if another column of a `usable` kind remains.
pub(crate) fn leave_out_identifiers(
    columns: &mut Vec<usize>,
    identifiers: &HashSet<usize>,
    usable: &[Kind],
    source: &Source,
) -> Option<Message> {
    let fields = source.fields();
    columns
        .iter()
        .find(|c| usable.contains(&fields[**c].kind.held_as()) && !identifiers.contains(c))?;
    let taken = columns.extract_if(.., |column| identifiers.contains(column));
    about(taken.map(|column| &fields[column].name), |names| Remark::IdentifiersLeftOut { names })
}

/// A notice about some columns, if there are any.
pub(crate) fn about<N: Say>(
    names: impl IntoIterator<Item = impl Into<String>>,
    notice: impl FnOnce(Vec<String>) -> N,
) -> Option<Message> {
    let names = Vec::from_iter(names.into_iter().map(Into::into));
    (!names.is_empty()).then(|| notice(names).message())
}

/// How the file was read, leaving out what concerns only columns that the job does not use.
pub(crate) fn reading_notices(source: &Source, used: &[usize]) -> Vec<Message> {
    let names =
        || HashSet::<_>::from_iter(used.iter().map(|&column| &source.fields()[column].name));
    let used = std::cell::LazyCell::new(names);
    source.notices().iter().filter_map(|notice| notice.about(|name| used.contains(name))).collect()
}

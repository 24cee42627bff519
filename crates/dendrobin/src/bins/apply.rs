//! Gives rows their bins, in memory or in a file.

use std::path::Path;
use std::sync::Mutex;

use binning::{Closed, Code, Encoding, Indexes, Lookup, PerBin, Rule, UNSEEN, Unplaced};
use table::{Block, Case, Entries, Kind, NewColumn, unused_names};

use super::fit::each_column;
use super::pass::lend;
use super::{BinColumn, BinModel, Encode};
use crate::selection::reading_notices;
use crate::{Column, Error, Noted, Result, Run, Source, Staged, Table, Values};

/// One-hot output has a full column for each bin, so a column may have only this many.
const MOST_HOT: usize = 1_000;

/// A new column, and each row's place among its entries.
type CodedColumn = (NewColumn, Vec<u32>);

/// Gives each new column's codes for the rows of a block.
type Coder<'a> = &'a (dyn Fn(Block) -> Result<Vec<Vec<u32>>> + Sync);

impl BinModel {
    /// Each column's bin indexes, in the narrowest type that holds them. Columns are matched by
    /// name.
    pub fn assign(&self, source: &Source, run: &Run) -> Result<Noted<Vec<Indexes>>> {
        self.for_each_column(source, run, |_, indexes, _| Ok(indexes))
    }

    /// The encoded columns, under the names of [`BinModel::encoded_names`].
    pub fn transform(
        &self,
        source: &Source,
        encode: impl Into<Encode>,
        run: &Run,
    ) -> Result<Noted<Table<'static>>> {
        let encode = encode.into();
        self.check_dense(&encode)?;
        let encodings = self.encodings(encode)?;
        let Noted { value, notices } =
            self.for_each_column(source, run, |i, indexes, values| {
                let (column, encoding) = (&self.columns[i], encodings[i]);
                let lookup = column.lookup(encoding)?;
                let new = column
                    .new_columns(encoding, &lookup)
                    .into_iter()
                    .zip(codes(&lookup, &indexes, values));
                Ok(new
                    .map(|(new, codes)| Column::new(new.name, gather(new.entries, codes)))
                    .collect::<Vec<_>>())
            })?;
        let mut columns: Vec<_> = value.into_iter().flatten().collect();
        let names = distinct(columns.iter().map(|column| &column.name));
        columns.iter_mut().zip(names).for_each(|(column, name)| column.name = name);
        Ok(Noted { value: Table::new(columns)?, notices })
    }

    /// Writes every row and column of `source`, then the encoded columns, beside `path`. The ending
    /// picks the format. Rows are streamed.
    pub fn write(
        &self,
        source: &Source,
        encode: impl Into<Encode>,
        path: &Path,
        run: &Run,
    ) -> Result<Noted<Staged>> {
        let mut written = self.in_blocks(source, encode.into(), |wanted, new, codes| {
            source.write(path, wanted, new, run.progress, codes)
        })?;
        written.notices.extend(written.value.notices().iter().map(ToString::to_string));
        Ok(written)
    }

    /// What [`BinModel::transform`] gives, in four bytes for each new cell: each column's possible
    /// values, and each row's place among them. The rows of `source` are streamed.
    pub fn coded(
        &self,
        source: &Source,
        encode: impl Into<Encode>,
        run: &Run,
    ) -> Result<Noted<Vec<CodedColumn>>> {
        self.in_blocks(source, encode.into(), |wanted, new, codes| {
            let all = Mutex::new(Vec::from_iter(new.iter().map(|_| vec![0; source.rows()])));
            let fill = |(): &mut (), block: Block| {
                let codes = codes(block)?;
                for (all, codes) in all.lock().expect("copying cannot panic").iter_mut().zip(codes)
                {
                    all[block.first_row..][..block.rows].copy_from_slice(&codes);
                }
                Ok::<_, Error>(())
            };
            source.scan(wanted, run.progress, || (), fill, |(), ()| ())?;
            let names = distinct(new.iter().map(|column| &column.name));
            let new = new.iter().zip(names).map(|(new, name)| NewColumn { name, ..new.clone() });
            Ok(new.zip(all.into_inner().expect("copying cannot panic")).collect())
        })
    }

    /// Gives `pass` the columns to read, the new columns, and the function that codes a block.
    fn in_blocks<T>(
        &self,
        source: &Source,
        encode: Encode,
        pass: impl FnOnce(&[(usize, Kind)], &[NewColumn], Coder) -> Result<T>,
    ) -> Result<Noted<T>> {
        self.check_dense(&encode)?;
        let lookups = self.lookups(encode)?;
        let new = lookups
            .iter()
            .flat_map(|(column, encoding, lookup)| column.new_columns(*encoding, lookup));
        let new: Vec<_> = new.collect();
        let unplaced = Mutex::new(vec![Unplaced::default(); lookups.len()]);
        let assigners = Vec::from_iter(self.columns.iter().map(|column| column.bins().assigner()));
        let value = pass(&self.wanted(source)?, &new, &|block| {
            let mut all = Vec::with_capacity(new.len());
            for (i, (column, _, lookup)) in lookups.iter().enumerate() {
                let (indexes, more) = assigners[i]
                    .assign(lend(&block.columns[i]))
                    .map_err(Error::in_column(&column.name))?;
                unplaced.lock().expect("adding cannot panic")[i] += more;
                all.extend(codes(lookup, &indexes, &block.columns[i]));
            }
            Ok(all)
        })?;
        let unplaced = unplaced.into_inner().expect("adding cannot panic");
        Ok(Noted { value, notices: self.applying_notices(source, unplaced)? })
    }

    /// The names of the encoded columns: `age_bin`, `age_woe`, or for one-hot `age_[25, 40)`. One
    /// that would stand twice gets the ending `_2`.
    pub fn encoded_names(&self, encode: impl Into<Encode>) -> Result<Vec<String>> {
        let lookups = self.lookups(encode.into())?.into_iter();
        Ok(distinct(
            lookups.flat_map(|(column, encoding, lookup)| column.encoded_names(encoding, &lookup)),
        ))
    }

    /// Refuses one-hot columns that are too many to be written out in full.
    pub fn check_dense(&self, encode: &Encode) -> Result<()> {
        for column in &self.columns {
            let (name, bins) = (&column.name, column.bins().regular());
            if bins > MOST_HOT && encode.of(name) == Encoding::Onehot {
                let [bins, most] = [bins, MOST_HOT].map(|bins| render::count(bins as u64));
                return Err(Error::Usage(format!(
                    "one-hot output would give {name:?} {bins} columns, and the most is {most}: \
                     encode it as index"
                )));
            }
        }
        Ok(())
    }

    pub(super) fn lookups(&self, encode: Encode) -> Result<Vec<(&BinColumn, Encoding, Lookup)>> {
        let columns = self.columns.iter().zip(self.encodings(encode)?);
        columns.map(|(column, encoding)| Ok((column, encoding, column.lookup(encoding)?))).collect()
    }

    fn for_each_column<T: Send>(
        &self,
        source: &Source,
        run: &Run,
        then: impl Fn(usize, Indexes, &Values) -> Result<T> + Sync,
    ) -> Result<Noted<Vec<T>>> {
        let loaded = source.load(&self.wanted(source)?, run.progress)?;
        let results = each_column(self.columns.len(), source.rows(), |i| {
            let values = &loaded.columns()[i].values;
            let BinColumn { name, binned, .. } = &self.columns[i];
            let (indexes, unplaced) =
                binned.bins().assign(lend(values)).map_err(Error::in_column(name))?;
            Ok((then(i, indexes, values)?, unplaced))
        })?;
        let (value, unplaced) = results.into_iter().unzip();
        Ok(Noted { value, notices: self.applying_notices(source, unplaced)? })
    }

    fn applying_notices(&self, source: &Source, unplaced: Vec<Unplaced>) -> Result<Vec<String>> {
        let used: Vec<_> = self.wanted(source)?.into_iter().map(|(column, _)| column).collect();
        let mut notices = reading_notices(source, &used);
        for (column, unplaced) in self.columns.iter().zip(unplaced) {
            notices.extend(column.named(&column.binned.notices_for(unplaced)));
        }
        Ok(notices)
    }
}

impl BinColumn {
    /// For each index, a value that gets it: the bin's mean, its first category or its special
    /// code.
    pub fn members(&self) -> PerBin<Option<Code>> {
        let bins = self.bins();
        let regular = |index: usize| match bins.rule() {
            Rule::Text { groups } => groups[index].first().cloned().map(Code::Text),
            Rule::Numbers { cuts, closed } => {
                let (low, high) = (cuts.get(index.wrapping_sub(1)), cuts.get(index));
                let mean = self.table().bin(index as i32).and_then(|bin| bin.mean);
                let value = mean.or(low.or(high).map(|end| end.midpoint(*high.unwrap_or(end))))?;
                // An empty end bin has only its cut, which may belong to its neighbour.
                let (low, high) = (*low.unwrap_or(&f64::MIN), *high.unwrap_or(&f64::MAX));
                Some(Code::Number(match closed {
                    Closed::Left => value.min(high.next_down()).max(low),
                    Closed::Right => value.max(low.next_up()).min(high),
                }))
            }
        };
        let special = |index: usize| {
            let found = bins.specials().iter().find(|special| special.index == index as i32);
            found.map(|special| special.code.clone())
        };
        let members = (0..bins.regular()).map(regular);
        let members = members.chain((bins.regular()..bins.count()).map(special));
        PerBin { bins: members.collect(), missing: None, unseen: None }
    }

    pub(super) fn encoded_names(&self, encoding: Encoding, lookup: &Lookup) -> Vec<String> {
        let name = &self.name;
        match lookup {
            Lookup::Label(_) | Lookup::Index(_) => vec![format!("{name}_bin")],
            Lookup::Onehot { labels, .. } => {
                labels.iter().map(|label| format!("{name}_{label}")).collect()
            }
            _ => vec![format!("{name}_{encoding}")],
        }
    }

    /// The new columns, each with the values that [`codes`] points to.
    fn new_columns(&self, encoding: Encoding, lookup: &Lookup) -> Vec<NewColumn> {
        let entries = || match lookup {
            Lookup::Label(labels) => Entries::Text(slots(labels).cloned().collect()),
            Lookup::Index(indexes) => {
                Entries::Integers(slots(indexes).map(|&index| index.into()).collect())
            }
            Lookup::Number(values) => {
                Entries::Numbers(slots(values).map(|x| x.unwrap_or(f64::NAN)).collect())
            }
            Lookup::Boundary(ends) => Entries::Numbers(
                slots(ends)
                    .flat_map(|ends| ends.map_or([f64::NAN; 2], |ends| [ends.low, ends.high]))
                    .collect(),
            ),
            Lookup::Onehot { .. } => Entries::Integers(vec![0, 1]),
        };
        let names = self.encoded_names(encoding, lookup).into_iter();
        names.map(|name| NewColumn { name, entries: entries() }).collect()
    }
}

fn distinct(names: impl Iterator<Item = impl AsRef<str>>) -> Vec<String> {
    unused_names([""; 0], names, Case::Matters).0
}

/// The values in order of their indexes, from -2.
fn slots<T>(values: &PerBin<T>) -> impl Iterator<Item = &T> {
    [&values.unseen, &values.missing].into_iter().chain(&values.bins)
}

/// For each new column, each row's place among its entries.
fn codes(lookup: &Lookup, indexes: &Indexes, values: &Values) -> Vec<Vec<u32>> {
    let slot = |index: i32| (index - UNSEEN) as u32;
    match lookup {
        Lookup::Onehot { labels, columns } => (0..labels.len())
            .map(|hot| indexes.map(|index| u32::from(*columns.get(index) == Some(hot))))
            .collect(),
        Lookup::Boundary(ends) => {
            let code = |(row, &value): (usize, &f64)| {
                let index = indexes.get(row);
                2 * slot(index)
                    + u32::from(ends.get(index).is_some_and(|ends| ends.nearest(value) != ends.low))
            };
            vec![values.as_numbers().unwrap_or_default().iter().enumerate().map(code).collect()]
        }
        _ => vec![indexes.map(slot)],
    }
}

fn gather(entries: Entries, codes: Vec<u32>) -> Values<'static> {
    let numbers = match entries {
        Entries::Text(names) => return Values::Text { codes: codes.into(), names: names.into() },
        Entries::Numbers(numbers) => numbers,
        Entries::Integers(integers) => integers.into_iter().map(|integer| integer as f64).collect(),
    };
    codes.into_iter().map(|code| numbers[code as usize]).collect::<Vec<_>>().into()
}

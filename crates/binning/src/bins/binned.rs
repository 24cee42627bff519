//! A rule together with its table: what a model keeps of one column.

use crate::{Assigner, Bin, BinKind, BinTable, Bins, Error, MISSING, Notice, UNSEEN, Unplaced};

/// One column's bins and their table. The two always agree.
#[derive(Clone, Debug, PartialEq)]
pub struct Binned {
    pub(crate) bins: Bins,
    pub(crate) table: BinTable,
}

impl Binned {
    /// Checks that the table is one of these bins.
    pub fn new(bins: Bins, table: BinTable) -> Result<Self, Error> {
        let indexes: Vec<i32> = table.bins.iter().map(|bin| bin.index).collect();
        let listed = |index: &i32| indexes.contains(index);
        let first = if table.lacks_regular_bin(&bins) { 1 } else { 0 };
        let expected =
            (first..bins.count() as i32).chain([MISSING, UNSEEN].into_iter().filter(listed));
        let labels = bins.all_labels();
        if !expected.eq(indexes.iter().copied())
            || table.bins.iter().any(|bin| {
                bin.label != labels[bins.place(bin.index)] || bin.kind != bins.kind_of(bin.index)
            })
        {
            return Err(Error::Damaged { fault: "the table does not list the bins of the rule" });
        }
        table.check()?;
        Ok(Binned { bins, table })
    }

    /// The rule.
    pub fn bins(&self) -> &Bins {
        &self.bins
    }

    /// The table.
    pub fn table(&self) -> &BinTable {
        &self.table
    }

    /// As [`Bins::assigner`], and it also counts the special codes that no fitted row held.
    pub fn assigner(&self) -> Assigner<'_> {
        let is_new = |bin: &&Bin| bin.kind == BinKind::Special && bin.rows == 0;
        let mut assigner = self.bins.assigner();
        let bins = if self.bins.specials.is_empty() { &[][..] } else { &self.table.bins };
        assigner.watched = bins.iter().filter(is_new).map(|bin| bin.index).collect();
        assigner
    }

    /// What to tell a user about rows that [`Bins::assign`] could not place as the fit did.
    pub fn notices_for(&self, unplaced: Unplaced) -> Vec<Notice> {
        let new_missing = unplaced.missing > 0 && self.table.bin(MISSING).is_none();
        let missing = new_missing.then_some(Notice::NewMissing { rows: unplaced.missing });
        let unseen = (unplaced.unseen > 0).then_some(Notice::Unseen { rows: unplaced.unseen });
        let labels = unplaced.new_codes.keys().filter_map(|&index| self.table.bin(index));
        let codes = Vec::from_iter(labels.map(|bin| bin.label.clone()));
        let rows = unplaced.new_codes.values().sum();
        let codes = (rows > 0).then_some(Notice::NewCode { codes, rows });
        missing.into_iter().chain(unseen).chain(codes).collect()
    }
}

//! The passes of a summarized fit, over a source or over the parts of a table held elsewhere.

use clusters::{Request, Tally};
use serde::{Deserialize, Serialize};
use table::Block;

use super::columns::Reading;
use crate::packing::{pack, unpack};
use crate::{Result, Run, Source};

/// What one pass over the rows must count.
#[derive(Debug, Serialize, Deserialize)]
pub struct ClusterPass {
    pub(super) reading: Reading,
    pub(super) request: Request,
}

/// What a [`ClusterPass`] counted in some of the rows. The default is the tally of none.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ClusterTally(pub(super) Tally);

impl ClusterPass {
    /// The columns that the pass reads.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.reading
            .columns
            .iter()
            .map(|read| read.name.as_str())
            .chain(self.reading.weights.as_deref())
    }

    /// Counts the rows of `source`.
    pub fn over(&self, source: &Source, run: &Run) -> Result<ClusterTally> {
        self.over_noting(source, None, run)
    }

    /// Also puts each row's cell in `cells`, in the pass that finds them.
    pub(super) fn over_noting(
        &self,
        source: &Source,
        cells: Option<&mut Vec<i32>>,
        run: &Run,
    ) -> Result<ClusterTally> {
        let noting = cells.is_some();
        let add = |(tally, blocks): &mut (Tally, Vec<_>), block: Block| -> Result<()> {
            let cells = self.request.add(
                tally,
                &self.reading.lend(block.columns, block.first_row),
                &table::silent,
            )?;
            blocks.extend(noting.then_some((block.first_row, cells)));
            Ok(())
        };
        let merge = |all: &mut (Tally, Vec<_>), (tally, blocks)| {
            all.0.merge(tally);
            all.1.extend(blocks);
        };
        let (tally, blocks) = source.scan(
            &self.reading.wanted(source)?,
            run.progress,
            Default::default,
            add,
            merge,
        )?;
        if let Some(cells) = cells {
            *cells = joined(blocks);
        }
        Ok(ClusterTally(tally))
    }

    /// The pass as bytes, for the same version of this crate on another machine.
    pub fn to_bytes(&self) -> Vec<u8> {
        pack(self)
    }

    /// Reads what [`ClusterPass::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        unpack(bytes)
    }
}

impl ClusterTally {
    /// Adds the tally of other rows.
    pub fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }

    /// The tally as bytes, for the same version of this crate on another machine.
    pub fn to_bytes(&self) -> Vec<u8> {
        pack(self)
    }

    /// Reads what [`ClusterTally::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        unpack(bytes)
    }
}

/// One value for each row, from each block's first row and values.
pub(super) fn joined(mut blocks: Vec<(usize, Vec<i32>)>) -> Vec<i32> {
    blocks.sort_unstable_by_key(|&(first_row, _)| first_row);
    blocks.into_iter().flat_map(|(_, values)| values).collect()
}

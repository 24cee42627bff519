//! Short blocks, joined end to end into a long one.

use crate::values::Interner;
use crate::{Block, Values};

#[derive(Default)]
pub(crate) struct Joined {
    pub rows: usize,
    first_row: usize,
    columns: Vec<(Values<'static>, Interner)>,
}

impl Joined {
    /// The first block makes room for `capacity` rows.
    pub(crate) fn push(&mut self, block: Block, capacity: usize) {
        if self.columns.is_empty() {
            let empty = |values: &Values| {
                (Values::with_capacity(values.kind(), capacity), Interner::default())
            };
            self.columns = block.columns.iter().map(empty).collect();
        }
        if self.rows == 0 {
            self.first_row = block.first_row;
        }
        self.rows += block.rows;
        for ((all, dictionary), more) in self.columns.iter_mut().zip(block.columns) {
            all.append(more, dictionary);
        }
    }

    /// Shows `visit` the rows, if there are any, and forgets them. Numbers keep their room.
    pub(crate) fn drain<E>(&mut self, visit: impl FnOnce(Block) -> Result<(), E>) -> Result<(), E> {
        if self.rows == 0 {
            return Ok(());
        }
        let columns: Vec<_> =
            self.columns.drain(..).map(|(values, dictionary)| values.named(dictionary)).collect();
        visit(Block {
            first_row: self.first_row,
            rows: std::mem::take(&mut self.rows),
            columns: &columns,
        })?;
        let emptied = |values: Values<'static>| match values {
            Values::Numbers(mut numbers) => {
                numbers.to_mut().clear();
                Values::Numbers(numbers)
            }
            other => Values::missing(other.kind(), 0),
        };
        self.columns =
            columns.into_iter().map(|values| (emptied(values), Interner::default())).collect();
        Ok(())
    }
}

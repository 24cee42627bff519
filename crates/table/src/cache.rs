//! Parsed columns, kept between passes while they fit.
//!
//! The first to come are kept and nothing is evicted: passes are cyclic, so evicting would only
//! ever drop what is needed next.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use crate::parallel::lock;
use crate::reader::{Form, Reader, Visit};
use crate::{Kind, Result, Values};

/// One column of one segment, block by block.
type Blocks = Arc<[Values<'static>]>;

pub(crate) struct Cache {
    segments: Vec<Mutex<HashMap<(usize, Form), Blocks>>>,
    room: AtomicUsize,
    /// The whole budget, of which the cache takes half.
    pub memory: usize,
}

/// What an entry costs besides its values.
const ENTRY_BYTES: usize = 96;

impl Cache {
    pub(crate) fn new(segments: usize, memory: Option<usize>) -> Self {
        let memory = memory.unwrap_or(usize::MAX);
        Cache {
            segments: (0..segments).map(|_| Mutex::default()).collect(),
            room: (memory / 2).into(),
            memory,
        }
    }

    /// A cache that keeps nothing.
    pub(crate) fn none() -> Self {
        Cache::new(0, None)
    }

    fn reserve(&self, values: &Values) -> bool {
        let bytes = values.bytes() + ENTRY_BYTES;
        self.room.try_update(Relaxed, Relaxed, |room| room.checked_sub(bytes)).is_ok()
    }

    fn release(&self, blocks: &[Values]) {
        self.room
            .fetch_add(blocks.iter().map(|values| values.bytes() + ENTRY_BYTES).sum(), Relaxed);
    }

    /// Keeps the column of a segment of one block, if there is room.
    pub(crate) fn offer(&self, segment: usize, key: (usize, Form), values: Values<'static>) {
        if self.reserve(&values) {
            lock(&self.segments[segment]).insert(key, Arc::new([values]));
        }
    }

    /// Gives each column a new index, or forgets it.
    pub(crate) fn renumber(&self, new_index: &[Option<usize>]) {
        for segment in &self.segments {
            let mut kept = lock(segment);
            for ((column, form), blocks) in std::mem::take(&mut *kept) {
                match new_index[column] {
                    Some(column) => drop(kept.insert((column, form), blocks)),
                    None => self.release(&blocks),
                }
            }
        }
    }

    /// Like [`Reader::read`], but reads only the columns that are not kept.
    pub(crate) fn read(
        &self,
        reader: &dyn Reader,
        segment: usize,
        wanted: &[(usize, Form)],
        visit: Visit,
    ) -> Result<()> {
        let Some(kept) = self.segments.get(segment) else {
            return reader.read(segment, wanted, visit);
        };
        let hit = |&(column, form): &(usize, Form)| {
            let get = |form| lock(kept).get(&(column, form)).cloned();
            let has_nan = |block: &Values| {
                block
                    .as_numbers()
                    .is_none_or(|all| all.iter().fold(false, |any, x| any | x.is_nan()))
            };
            match form {
                Form::Verbatim if reader.has_doubles(column) => {
                    get(Form::As(Kind::Numbers)).filter(|blocks| !blocks.iter().any(has_nan))
                }
                _ => get(form),
            }
        };
        let hits: Vec<Option<Blocks>> = wanted.iter().map(hit).collect();
        let misses: Vec<_> = wanted
            .iter()
            .zip(&hits)
            .filter(|(_, hit)| hit.is_none())
            .map(|(&key, _)| key)
            .collect();
        let mut visit_block = |block: usize, rows: usize, fresh: &[Values]| {
            let mut fresh = fresh.iter();
            let columns = hits
                .iter()
                .filter_map(|hit| hit.as_ref().map_or_else(|| fresh.next(), |all| all.get(block)));
            visit(rows, columns.map(|values| values.slice(0..rows)).collect())
        };
        if let (true, Some(Some(first))) = (misses.is_empty(), hits.first()) {
            return first
                .iter()
                .enumerate()
                .try_for_each(|(block, values)| visit_block(block, values.len(), &[]));
        }

        let mut keeping: Vec<_> =
            misses.iter().map(|&(_, form)| matches!(form, Form::As(_)).then(Vec::new)).collect();
        let mut block = 0;
        let result = reader.read(segment, &misses, &mut |rows, fresh| {
            visit_block(block, rows, &fresh)?;
            block += 1;
            for (slot, values) in keeping.iter_mut().zip(fresh) {
                match slot {
                    Some(blocks) if self.reserve(&values) => blocks.push(values.into_owned()),
                    _ => self.release(&slot.take().unwrap_or_default()),
                }
            }
            Ok(())
        });
        for (key, blocks) in
            misses.into_iter().zip(keeping).filter_map(|(key, blocks)| Some((key, blocks?)))
        {
            let unused = if result.is_ok() {
                lock(kept).insert(key, blocks.into())
            } else {
                Some(blocks.into())
            };
            self.release(unused.as_deref().unwrap_or_default());
        }
        result
    }
}

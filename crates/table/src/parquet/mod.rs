//! Parquet files, read page by page. Each row group is a segment.

mod column;
pub(crate) mod declared;
mod lists;
mod parts;

use std::io::BufReader;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use arrow_schema::{DataType as Arrow, FieldRef};
use bytes::Bytes;
use parquet::column::page::{Page, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::TypePtr;

use self::column::{Decoder, Meaning};
use self::parts::{Held, Part};
use crate::cache::Cache;
use crate::convert::convert;
use crate::opened::Opened;
use crate::parallel::Meter;
use crate::reader::{Form, Reader, Storage, Visit};
use crate::store::{Cursor, Store};
use crate::values::Interner;
use crate::{
    Detected, Error, Format, Kind, Matrix, Notice, Place, Progress, ReadOptions, Result, Role,
    Values, names,
};

pub(crate) struct Parquet {
    pub parts: Vec<Part>,
    groups: Vec<Group>,
    columns: Vec<Described>,
    block_rows: usize,
}

struct Group {
    part: usize,
    index: usize,
    /// Rows before it in its file.
    first_row: usize,
}

struct Described {
    name: String,
    kind: Kind,
    storage: Storage,
    /// Every part gives it the same type.
    is_uniform: bool,
}

/// A store as the Parquet library reads it.
pub(crate) struct Chunks(Arc<Store>);

impl Length for Chunks {
    fn len(&self) -> u64 {
        self.0.len
    }
}

impl ChunkReader for Chunks {
    type T = BufReader<Cursor<Arc<Store>>>;

    fn get_read(&self, at: u64) -> parquet::errors::Result<Self::T> {
        Ok(BufReader::with_capacity(1 << 15, Cursor { store: self.0.clone(), at }))
    }

    fn get_bytes(&self, start: u64, len: usize) -> parquet::errors::Result<Bytes> {
        let bytes =
            self.0.bytes(start, len).map_err(|error| ParquetError::External(error.into()))?;
        if bytes.len() == len {
            Ok(bytes.into())
        } else {
            Err(ParquetError::EOF("the file is cut short".into()))
        }
    }
}

impl Chunks {
    /// Calls the Parquet library, which panics on some kinds of damage.
    fn guarded<T>(&self, call: impl FnOnce() -> parquet::errors::Result<T>) -> Result<T> {
        let result = catch_unwind(AssertUnwindSafe(call))
            .map_err(|_| Error::damaged(&self.0.path, "a page is malformed"))?;
        result.map_err(|error| match error {
            ParquetError::External(cause) => cause
                .downcast()
                .map_or_else(|cause| Error::damaged(&self.0.path, cause), |ours| *ours),
            error => Error::damaged(&self.0.path, error),
        })
    }
}

pub(crate) fn open(
    root: &Path,
    stores: Vec<Store>,
    options: &ReadOptions,
    progress: Progress,
) -> Result<Opened<'static>> {
    let meter = Meter::new(progress, stores.len());
    let (mut parts, mut groups, mut segments) = (Vec::<Part>::new(), Vec::new(), Vec::new());
    for store in stores {
        let mut part = Part::open(root, store)?;
        parts.first().map_or(Ok(()), |first| part.align(first))?;
        let Part { bytes, metadata, .. } = &part;
        let mut first_row = 0;
        for (index, group) in
            metadata.row_groups().iter().enumerate().filter(|(_, group)| group.num_rows() != 0)
        {
            let rows = rows_of(group, bytes.len()).ok_or_else(|| {
                Error::damaged(&bytes.0.path, "a row group's sizes are impossible")
            })?;
            groups.push(Group { part: parts.len(), index, first_row });
            segments.push(rows);
            first_row += rows;
        }
        parts.push(part);
        meter.advance(1)?;
    }

    let unified = (0..parts[0].columns.len()).map(|column| parts::unify(&mut parts, column));
    let unified = unified.collect::<Result<Vec<_>>>()?;
    let headers = parts[0]
        .columns
        .iter()
        .zip(&unified)
        .map(|((name, _), &(kind, ..))| (Some(name.clone()), kind));
    let mut notices = Vec::new();
    let mut fields = names::fields(headers.collect(), &mut notices);
    let columns =
        Vec::from_iter(fields.iter().zip(unified).map(|(field, (kind, storage, is_uniform))| {
            Described { name: field.name.clone(), kind, storage, is_uniform }
        }));
    let block_rows = options
        .block_bytes
        .map_or(((1 << 18) / columns.len().max(1)).clamp(1 << 10, 1 << 15), |bytes| {
            bytes.div_ceil(8).max(1)
        });
    let file = Parquet { parts, groups, columns, block_rows };
    notices.extend(file.lost_precision());
    let pandas = declared::json(&file.parts[0].metadata, "pandas");
    for (column, field) in fields.iter_mut().enumerate() {
        if pandas["index_columns"]
            .as_array()
            .is_some_and(|index| index.iter().any(|name| *name == field.name))
        {
            field.role = Role::Identifier;
        }
        if let (_, Held::Chunks { arrow: Some(arrow), .. }) = &file.parts[0].columns[column]
            && matches!(arrow.data_type(), Arrow::Dictionary(..))
        {
            let stored = || arrow.dict_is_ordered()?.then(|| file.levels(column))?;
            (field.kind, field.levels) = match declared::enum_levels(arrow).or_else(stored) {
                Some(levels) => (Kind::Ordered, levels),
                None if field.kind == Kind::Numbers => (Kind::Text, Vec::new()),
                None => continue,
            };
        }
    }
    let (cache, detected) = (
        Cache::new(segments.len(), options.memory),
        Detected { format: Format::Parquet, ..Detected::default() },
    );
    Ok(Opened { reader: Box::new(file), cache, segments, totals: 0, fields, detected, notices })
}

/// A row group's rows, if its sizes can be true of a file of `len` bytes.
fn rows_of(group: &RowGroupMetaData, len: u64) -> Option<usize> {
    let sound = group.columns().iter().all(|chunk| {
        let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
        let within = start >= 0
            && chunk.compressed_size() >= 0
            && start as u64 + chunk.compressed_size() as u64 <= len;
        within && chunk.num_values() >= group.num_rows()
    });
    u32::try_from(group.num_rows()).ok().filter(|_| sound).map(|rows| rows as usize)
}

impl Parquet {
    /// A segment's file and row group.
    pub(crate) fn group(&self, segment: usize) -> (&Part, &RowGroupMetaData) {
        let Group { part, index, .. } = self.groups[segment];
        (&self.parts[part], self.parts[part].metadata.row_group(index))
    }

    /// The leaves of a column in a segment's row group, and what they mean, unless it is constant there.
    fn chunks(&self, segment: usize, column: usize) -> Option<(Range<usize>, Meaning)> {
        let (_, Held::Chunks { leaves, meaning, .. }) = &self.group(segment).0.columns[column]
        else {
            return None;
        };
        Some((leaves.clone(), *meaning))
    }

    /// If a column's chunks can be copied as they are, its type for Parquet and for Arrow.
    pub(crate) fn uniform_type(&self, column: usize) -> Option<(&TypePtr, Option<&FieldRef>)> {
        let (_, Held::Chunks { declared, arrow, .. }) = &self.parts[0].columns[column] else {
            return None;
        };
        self.columns[column].is_uniform.then_some((declared, arrow.as_ref()))
    }

    /// The places of a column's chunks in a segment's row group.
    pub(crate) fn leaves(&self, segment: usize, column: usize) -> Range<usize> {
        self.chunks(segment, column).map_or(0..0, |(leaves, _)| leaves)
    }

    fn locate(&self, segment: usize, row: usize) -> Place {
        let file = (self.parts.len() > 1).then(|| self.group(segment).0.bytes.0.path.clone());
        Place { file, ..Place::row(self.groups[segment].first_row + row) }
    }

    /// The categories of an ordered column. Arrow's writers keep their order in each row group's
    /// dictionary page.
    fn levels(&self, column: usize) -> Option<Vec<String>> {
        let mut levels = Interner::default();
        for segment in 0..self.groups.len() {
            let (Part { bytes, .. }, group) = self.group(segment);
            let Some((leaves, meaning)) = self.chunks(segment, column) else { continue };
            let (chunk, rows) = (group.column(leaves.start), group.num_rows() as usize);
            let first =
                || SerializedPageReader::new(bytes.clone(), chunk, rows, None)?.get_next_page();
            let Page::DictionaryPage { buf, .. } = bytes.guarded(first).ok()?? else { return None };
            for entry in meaning.entries(chunk.column_type(), &buf)? {
                levels.code(&entry);
            }
        }
        Some(levels.into_names())
    }

    /// Notices for the integer columns whose statistics reach past 2^53.
    fn lost_precision(&self) -> impl Iterator<Item = Notice> {
        self.columns.iter().enumerate().filter_map(|(index, column)| {
            let value = (0..self.groups.len()).find_map(|segment| {
                let (leaves, meaning) = self.chunks(segment, index)?;
                meaning.beyond_doubles(self.group(segment).1.column(leaves.start).statistics()?)
            })?;
            Some(Notice::LostPrecision { column: column.name.clone(), value: value.to_string() })
        })
    }
}

impl Reader for Parquet {
    fn read(&self, segment: usize, wanted: &[(usize, Form)], visit: Visit) -> Result<()> {
        let (Part { bytes, columns: held, .. }, group) = self.group(segment);
        let total = group.num_rows() as usize;
        let lists = |&(column, form): &(usize, Form)| {
            (form == Form::Verbatim).then(|| self.lists(segment, column)).flatten().transpose()
        };
        let mut lists = wanted.iter().map(lists).collect::<Result<Vec<_>>>()?;
        let decoder = |(&(column, _), lists): (&(usize, Form), &Option<_>)| {
            if lists.is_some() {
                return Ok(None);
            }
            self.check(column, Kind::Text)?;
            let Some((leaves, meaning)) = self.chunks(segment, column) else { return Ok(None) };
            let chunk = group.column(leaves.start);
            let pages =
                bytes.guarded(|| SerializedPageReader::new(bytes.clone(), chunk, total, None))?;
            Ok(Some(Decoder::new(chunk.column_descr_ptr(), Box::new(pages), meaning)))
        };
        let mut decoders = wanted.iter().zip(&lists).map(decoder).collect::<Result<Vec<_>>>()?;
        for start in (0..total).step_by(self.block_rows) {
            let rows = self.block_rows.min(total - start);
            let columns = wanted.iter().zip(decoders.iter_mut().zip(&mut lists));
            let columns = columns.map(|(&(column, form), (decoder, lists))| {
                if let Some(lists) = lists {
                    return bytes.guarded(|| lists.spelled(rows));
                }
                let Described { name, kind, .. } = &self.columns[column];
                let place = |row| self.locate(segment, start + row);
                let values = match (decoder, &held[column].1) {
                    (Some(decoder), _) => bytes.guarded(|| decoder.next(rows, form))?,
                    (_, Held::Constant(Some(value))) => {
                        let text = Values::Text {
                            codes: vec![0; rows].into(),
                            names: vec![value.clone()].into(),
                        };
                        let is_number = form == Form::Lossless && *kind == Kind::Numbers;
                        if is_number { convert(text, Form::As(*kind), name, &place)? } else { text }
                    }
                    _ => Values::missing(Kind::Text, rows),
                };
                convert(values, form, name, &place)
            });
            visit(rows, columns.collect::<Result<_>>()?)?;
        }
        Ok(())
    }

    fn storage(&self, column: usize) -> Storage {
        self.columns[column].storage
    }

    fn has_doubles(&self, column: usize) -> bool {
        let is_double = |(_, meaning)| meaning == Meaning::Float { single: false };
        self.columns[column].is_uniform && self.chunks(0, column).is_some_and(is_double)
    }

    fn check(&self, column: usize, _: Kind) -> Result<()> {
        match self.parts[0].columns[column].1 {
            Held::Chunks { meaning: Meaning::Opaque(what), .. } => {
                Err(Error::Opaque { column: self.columns[column].name.clone(), what })
            }
            _ => Ok(()),
        }
    }

    fn place(&self, segment: usize, row: usize) -> Option<Place> {
        Some(self.locate(segment, row))
    }

    fn matrix_bytes(&self, column: Option<usize>) -> Option<u64> {
        self.list_bytes(column?)
    }

    fn matrix(&self, column: Option<usize>, meter: &Meter) -> Option<Result<Matrix>> {
        self.list_matrix(column?, meter)
    }

    fn file(&self) -> Option<&dyn std::any::Any> {
        Some(self)
    }
}

//! Splits text into rows and cells.
//!
//! As in simdjson (Langdale and Lemire, 2019), vector code first lists where the separators, line
//! ends and quotes are, and the grammar then runs over that list alone. The grammar is RFC 4180 as
//! spreadsheets read it: a quote is special only at the start of a cell, and a line ends in LF, CR
//! or both. Time is linear.

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use crate::spelling::plain;
use crate::values::map_once;
use crate::{Decimal, Separator};

/// Where a cell is, with its quotes and padding.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    /// The row without its line end.
    pub span: Span,
    first_cell: u32,
    pub cells: u32,
    /// Line ends before the row.
    pub line: u32,
}

/// Some whole rows of text. The buffers are reused from block to block.
#[derive(Default)]
pub(crate) struct Records {
    pub bytes: Vec<u8>,
    pub rows: Vec<Row>,
    /// The line ends in `bytes`.
    pub lines: u32,
    /// The line on which a quote opens that is never closed. Its row is left out.
    pub open_quote: Option<u32>,
    cells: Vec<Span>,
    marks: Vec<u32>,
}

impl Records {
    /// Splits `self.bytes`. Line ends within quotes count as lines unless the text stands for a
    /// `sheet`.
    pub(crate) fn split(&mut self, separator: Separator, sheet: bool) {
        self.split_at(separator.0, separator, sheet);
    }

    /// Finds the rows alone, each as one cell.
    pub(crate) fn split_rows(&mut self, separator: Separator) {
        self.split_at(b'"', separator, false);
    }

    fn split_at(&mut self, cut: u8, separator: Separator, sheet: bool) {
        let Records { bytes, rows, cells, marks, .. } = self;
        let (bytes, spaced) = (&bytes[..], separator == Separator::SPACE);
        let mut marks = find(bytes, [cut, b'"', b'\n', b'\r'], marks).iter();
        rows.clear();
        cells.clear();
        cells.reserve(marks.len() + 1);
        let (mut start, mut row_start, mut first_cell, mut line, mut row_line) = (0, 0, 0, 0, 0);
        self.open_quote = None;
        loop {
            // Most marks end a cell and nothing else.
            let run = if spaced {
                0
            } else {
                marks.clone().take_while(|&&at| bytes[at as usize] == separator.0).count()
            };
            let (ends, rest) = marks.as_slice().split_at(run);
            cells.extend(
                ends.iter().map(|&end| Span { start: std::mem::replace(&mut start, end + 1), end }),
            );
            marks = rest.iter();
            let at = marks.next().map_or(bytes.len() as u32, |&at| at);
            let byte = bytes.get(at as usize).copied();
            if byte == Some(b'"') {
                if opens_cell(bytes, at as usize, separator) {
                    let Some((_, line_ends)) = close(bytes, &mut marks) else {
                        self.open_quote = Some(line);
                        break;
                    };
                    line += if sheet { 0 } else { line_ends };
                }
                continue;
            }
            if !spaced || at > start {
                cells.push(Span { start, end: at });
            }
            start = at + 1;
            if byte == Some(separator.0) {
                continue;
            }
            if byte.is_some() || at > row_start {
                let span = Span { start: row_start, end: at };
                rows.push(Row {
                    span,
                    first_cell,
                    cells: cells.len() as u32 - first_cell,
                    line: row_line,
                });
            }
            if byte.is_none() {
                break;
            }
            if byte == Some(b'\r') && bytes.get(start as usize) == Some(&b'\n') {
                marks.next();
                start += 1;
            }
            line += 1;
            (row_start, first_cell, row_line) = (start, cells.len() as u32, line);
        }
        self.lines = line;
    }

    /// A row's cell, which is empty if the row is too short.
    #[inline(always)]
    pub(crate) fn span(&self, row: &Row, column: usize) -> Span {
        if column < row.cells as usize {
            self.cells[row.first_cell as usize + column]
        } else {
            Span::default()
        }
    }

    pub(crate) fn is_quoted(&self, span: Span) -> bool {
        self.bytes[span.range()].first() == Some(&b'"')
    }

    /// [`plain::convert`] of a column, whose cells may be quoted or follow a space. A `sheet`'s
    /// quoted cells are left to the whole grammar, since their mark need not be that of its own
    /// numbers, which have a point.
    pub(crate) fn plain(
        &self,
        column: usize,
        decimal: Decimal,
        sheet: bool,
    ) -> (Vec<f64>, Vec<u8>) {
        let bytes = &self.bytes[..];
        let cells = self.rows.iter().map(|row| {
            let Range { start, end } = self.span(row, column).range();
            match bytes.get(start) {
                Some(b'"') if !sheet && end > start + 1 && bytes[end - 1] == b'"' => {
                    start + 1..end - 1
                }
                Some(b' ') if end > start => start + 1..end,
                _ => start..end,
            }
        });
        plain::convert(bytes, cells, if sheet { b'.' } else { decimal.byte() })
    }

    /// A cell's content, without its quotes but with its padding.
    pub(crate) fn verbatim(&self, span: Span) -> Cow<'_, str> {
        // The file was valid when it was opened. If it has changed since, the caller is about to
        // find out.
        let cell = std::str::from_utf8(&self.bytes[span.range()]).unwrap_or_default();
        let Some(inside) = cell.trim_start_matches(' ').strip_prefix('"') else {
            return cell.into();
        };
        let inside = inside.trim_end_matches(' ');
        if let Some(simple) = inside.strip_suffix('"').filter(|simple| !simple.contains('"')) {
            return simple.into();
        }
        let (mut content, mut rest) = (String::new(), inside);
        while let Some((before, after)) = rest.split_once('"') {
            content.push_str(before);
            let Some(after) = after.strip_prefix('"') else { return (content + after).into() };
            content.push('"');
            rest = after;
        }
        (content + rest).into()
    }

    /// A cell's content without quotes or padding.
    pub(crate) fn text(&self, span: Span) -> Cow<'_, str> {
        let is_padding =
            |c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}' | '\u{1a}');
        let is_bare = |byte: &u8| byte.is_ascii_graphic() && *byte != b'"';
        let bytes = &self.bytes[span.range()];
        if bytes.first().is_some_and(is_bare) && bytes.last().is_some_and(is_bare) {
            return std::str::from_utf8(bytes).unwrap_or_default().into();
        }
        match self.verbatim(span) {
            Cow::Borrowed(cell) => cell.trim_matches(is_padding).into(),
            Cow::Owned(cell) => cell.trim_matches(is_padding).to_owned().into(),
        }
    }

    /// What `read` makes of each cell, reading those that are written alike just once.
    pub(crate) fn read_once<T: Copy>(
        &self,
        cells: impl Iterator<Item = Span>,
        read: impl FnMut(Span) -> T,
    ) -> Vec<T> {
        map_once(cells, |span| &self.bytes[span.range()], read)
    }

    /// The [`Records::text`] of each cell of a row.
    pub(crate) fn texts(&self, row: Row) -> impl Iterator<Item = Cow<'_, str>> {
        (0..row.cells as usize).map(move |column| self.text(self.span(&row, column)))
    }

    pub(crate) fn is_blank(&self, row: Row) -> bool {
        let obvious = self.bytes[row.span.range()]
            .iter()
            .take(4)
            .fold(false, |any, byte| any | byte.is_ascii_alphanumeric());
        !obvious && self.texts(row).all(|cell| cell.is_empty())
    }
}

/// The length of the whole rows at the start of `bytes`, which must begin a row. More text follows
/// them.
pub(crate) fn whole_rows(
    bytes: &[u8],
    separator: Separator,
    marks: &mut Vec<u32>,
) -> Option<usize> {
    // The last byte could be half of a CRLF or of a doubled quote.
    let known = &bytes[..bytes.len().saturating_sub(1)];
    let mut quotes = find(known, [b'"'; 4], marks).iter();
    let mut quoted = Vec::new();
    while let Some(&at) = quotes.next() {
        if opens_cell(known, at as usize, separator) {
            quoted.push(at as usize..close(bytes, &mut quotes).map_or(known.len(), |(end, _)| end));
        }
    }
    let is_quoted = |at: &usize| {
        quoted
            .get(quoted.partition_point(|cell| cell.end <= *at))
            .is_some_and(|cell| cell.contains(at))
    };
    let end = memchr::memrchr2_iter(b'\n', b'\r', known).find(|at| !is_quoted(at))?;
    Some(end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 })
}

/// Whether the quote at `at`, which is not within quotes, has only spaces before it in its cell.
#[inline]
fn opens_cell(bytes: &[u8], at: usize, separator: Separator) -> bool {
    let before = bytes[..at].iter().rev().find(|&&byte| byte != b' ' || byte == separator.0);
    before.is_none_or(|&byte| byte == separator.0 || byte == b'\n' || byte == b'\r')
}

/// Skips the marks within quotes. Gives the place of the closing quote and the count of line ends
/// skipped.
#[inline]
fn close(bytes: &[u8], marks: &mut std::slice::Iter<u32>) -> Option<(usize, u32)> {
    let mut line_ends = 0;
    loop {
        let at = *marks.next()? as usize;
        match (bytes[at], bytes.get(at + 1)) {
            (b'"', Some(b'"')) => drop(marks.next()),
            (b'"', _) => return Some((at, line_ends)),
            (b'\r', Some(b'\n')) => {}
            (b'\r' | b'\n', _) => line_ends += 1,
            _ => {}
        }
    }
}

/// The places of the `wanted` bytes, none of which is NUL.
fn find<'m>(bytes: &[u8], wanted: [u8; 4], marks: &'m mut Vec<u32>) -> &'m [u32] {
    let count = dispatch!(Level::new(), simd => find_with(simd, bytes, wanted, marks));
    &marks[..count]
}

#[inline(always)]
fn find_with<S: Simd>(simd: S, bytes: &[u8], wanted: [u8; 4], marks: &mut Vec<u32>) -> usize {
    let (chunks, rest) = bytes.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    let mut count = 0;
    for index in 0..=chunks.len() {
        let chunk = u8x64::from_slice(simd, chunks.get(index).unwrap_or(&last));
        let found = chunk.simd_eq(wanted[0])
            | chunk.simd_eq(wanted[1])
            | chunk.simd_eq(wanted[2])
            | chunk.simd_eq(wanted[3]);
        let mut bits = found.to_bitmask();
        if marks.len() < count + 72 {
            marks.resize(2 * count + 72, 0);
        }
        // Twelve places are written whether or not there are so many: a loop of varying length
        // would be mispredicted.
        let mut next = count;
        count += bits.count_ones() as usize;
        while next < count {
            for mark in &mut marks[next..next + 12] {
                *mark = 64 * index as u32 + bits.trailing_zeros();
                bits &= bits.wrapping_sub(1);
            }
            next += 12;
        }
    }
    count
}
